"""PSO with a crossover operator, in its two variants."""

import math
import warnings
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from swarmsift.search.batches import Mask, Probe, Scores
from swarmsift.search.operators.initialisation import PopulationStrategy
from swarmsift.search.operators.swarm import Swarm
from swarmsift.search.operators.variation import round_half_up, splice
from swarmsift.search.rfv import leave_one_out, relevant
from swarmsift.search.space import Space
from swarmsift.search.strategy import Steps, count, share


@dataclass(kw_only=True)
class PSOCO1(PopulationStrategy):
    """Particles take the best splice from the relevant-features vector, their own best or the swarm's.

    Hichem, Rafik and Mesaaoud (2018), "PSO with Crossover Operator Applied to Feature Selection Problem in
    Classification", Informatica. Defaults are the paper's: 20 particles, 20 iterations, a window of 15%.

    Our readings: the window holds `max(1, round(window * d))` bits and is shared by the three splices; ties
    go to the vector, then the personal best; a tie never replaces a best; the last move is scored too.

    `details` of the result: `rfv`, `full_score` (of all features), `global_best`, and `final_position`, where
    the particle that found the global best ended.
    """

    swarm_size: int = count(20)
    window: float = share(0.15)
    follows_bests: ClassVar[bool] = True

    def search(self, space: Space, rng: np.random.Generator) -> Steps:
        size, n_bits = self.swarm_size, space.n_bits
        rfv = yield from self._relevant_features(space)
        width = max(1, round_half_up(self.window * n_bits))
        margin = np.zeros(n_bits - width, dtype=bool)
        all_windows = sliding_window_view(np.r_[margin, np.ones(width, dtype=bool), margin], n_bits)
        donors = np.empty((3 if self.follows_bests else 1, size, n_bits), dtype=bool)
        donors[0] = rfv
        first_moves = np.arange(size) * len(donors)
        x, scores = yield self.first_masks(size, n_bits, rng)
        swarm = _OrderedSwarm(x, scores)
        swarm.note(space.details)
        for _ in space.iterations(self.iterations, 20):
            if self.follows_bests:
                donors[1], donors[2] = swarm.p, swarm.g_as_seen
            starts = (rng.random(size) * len(all_windows)).astype(np.intp)
            moves = splice(swarm.x, donors, all_windows[starts])
            moves, scores = yield moves.swapaxes(0, 1).reshape(-1, n_bits)
            taken = first_moves + scores.reshape(size, -1).argmax(axis=1)
            swarm.land(moves.take(taken, 0), scores[taken])
            swarm.note(space.details)

    def _relevant_features(self, space: Space) -> Steps:
        if "rfv" not in space.details:
            _, scores = yield Probe(leave_one_out(space.n_bits))
            space.details.update(rfv=relevant(scores), full_score=float(scores[0]))
            if not space.details["rfv"].any():
                warnings.warn(
                    "The relevant-features vector is empty, as no single removal lowers the score: "
                    "PSOCO's splices from it can only drop features.",
                    stacklevel=1,
                )
        return space.details["rfv"]


@dataclass(kw_only=True)
class PSOCO2(PSOCO1):
    """Each particle splices only from the relevant-features vector, and so drifts toward it.

    Source, defaults and `details` are those of `PSOCO1`. The result is the best subset scored on the way; the
    sizes that the paper prints match `details["final_position"]` instead.
    """

    follows_bests: ClassVar[bool] = False


class _OrderedSwarm(Swarm):
    """The paper updates g between particles, so each sees the finds of those before it, and its own.

    Those finds date from the previous iteration, which lets a whole iteration be one batch.
    """

    def __init__(self, positions: Mask, scores: Scores) -> None:
        super().__init__(positions, scores)
        self.finder, self.g_as_seen = int(scores.argmax()), self.g

    def land(self, positions: Mask, scores: Scores) -> None:
        self.g_as_seen, record = self.g, self.g_score
        super().land(positions, scores)
        if self.stalls == 0:
            self.g_as_seen = np.tile(self.g_as_seen, (len(scores), 1))
            for particle, score in enumerate(scores.tolist()):
                if score > record:
                    self.finder, record, self.g_as_seen[particle:] = particle, score, positions[particle]

    def note(self, details: dict) -> None:
        if self.g_score >= details.get("global_best_fitness", -math.inf):  # a restart may do worse
            details["global_best"], details["global_best_fitness"] = self.g, float(self.g_score)
            details["final_position"] = self.x[self.finder]
