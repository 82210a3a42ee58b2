"""The relevant-features vector of Houassi, Mehdaoui and Maarouk (2018)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from swarmsift.search.batches import Flips, Mask, Scores
from swarmsift.search.checks import check_number
from swarmsift.search.objective import ChunkedObjective, Objective, as_objective


@dataclass(frozen=True, eq=False)
class RelevantFeatures:
    """`mask` marks the features whose removal lowers the score, and `score` is that subset's own.

    `full_score` is the score of all features, and `scores_without[j]` that of all but feature j.
    """

    mask: Mask
    score: float
    full_score: float
    scores_without: Scores

    @property
    def size(self) -> int:
        return int(self.mask.sum())


def leave_one_out(n_bits: int) -> Flips:
    """All features, then all but each one in turn. A lone feature is not left out."""
    return Flips(np.ones(n_bits, dtype=bool), np.arange(-1, n_bits if n_bits > 1 else 0)[:, None])


def relevant(scores: Scores) -> Mask:
    """The vector, from the scores of `leave_one_out`."""
    ranked = np.fmax(scores, -np.inf)
    return ranked[1:] < ranked[0] if len(scores) > 1 else np.ones(1, dtype=bool)


def relevant_features(function: Callable[[Mask], float] | Objective, n_bits: int) -> RelevantFeatures:
    """The relevant-features vector under a `SubsetScorer` or a function of a bit vector.

    A feature is relevant exactly when all the others together score less than all features. Two copies of a
    feature therefore both miss the vector, and on wide tables it is often empty; its score is then NaN.
    """
    check_number("n_bits", n_bits, 1, whole=True)
    caller, flips = ChunkedObjective(as_objective(function), n_bits), leave_one_out(n_bits)
    scores: list[float] = []
    while len(scores) < len(flips):
        scores += caller.score(Flips(flips.parent, flips.bits[len(scores) :][: caller.chunk_size(flips)]))
    mask = relevant(np.array(scores))
    score = caller.score(mask[None])[0] if mask.any() else np.nan
    return RelevantFeatures(mask, score, scores[0], np.array(scores[1:] or [np.nan]))
