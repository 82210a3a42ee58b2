"""What each chosen column adds, and which other columns could stand in for it."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from swarmsift.data import Dataset, Table
from swarmsift.data.depth import DepthCorrection
from swarmsift.data.names import cause_of
from swarmsift.discovery.features import on_log_scale
from swarmsift.discovery.findings import USUAL_FDR, find
from swarmsift.models.preprocessor import Preprocessor
from swarmsift.scoring import SubsetScorer
from swarmsift.selection.candidates import Candidates
from swarmsift.selection.settings import Settings

MOST_ROWS = 3_000
# How many columns get a loss, and how many of those have swaps scored: with a cheap model, and a slow one.
MOST_DROPPED = {True: 500, False: 40}
MOST_SWAPPED = {True: 100, False: 10}
MOST_STAND_INS = 3
LEAST_SIMILARITY = 0.5
_MOST_LEVELS = 12
# Each subset costs in line with the size of the subset, so a very large one gets fewer.
_MOST_COLUMNS_SCORED = 500_000


@dataclass(frozen=True)
class StandIn:
    """A column that was not chosen, its correlation with one that was, and the score lost by the swap."""

    name: str
    similarity: float
    loss: float


@dataclass(frozen=True)
class ChosenColumn:
    """A chosen column, the share of outer folds that chose it too, and the score lost without it.

    The loss (NaN where it was not measured) is cross-validated on rows that helped to choose the column, so
    it ranks the columns but overstates their worth. A member of a feature group is dropped with its group.
    `is_finding` says that `discover` finds the column too, at its default false discovery rate.
    """

    name: str
    position: int
    frequency: float
    loss: float = math.nan
    stand_ins: tuple[StandIn, ...] = ()
    is_finding: bool = False


def explain(
    columns: list[ChosenColumn],
    settings: Settings,
    rows: Dataset,
    candidates: Candidates,
    support: np.ndarray,
    *,
    score_alone: float,
    seed: int,
    deadline: float,
    notes: list[str],
) -> tuple[list[ChosenColumn], float]:
    """The columns with their losses and stand-ins, the largest loss first, and their score together.

    `score_alone` is the score with no column at all.
    """
    leader, names = candidates.leader, rows.table.names
    if not (is_whole := len(rows) <= MOST_ROWS):
        rows = rows.take(
            np.sort(np.random.default_rng(seed).choice(rows.table.shape[0], MOST_ROWS, replace=False))
        )
    is_cheap = settings.model.is_cheap
    dropped = columns[: min(MOST_DROPPED[is_cheap], max(20, _MOST_COLUMNS_SCORED // max(len(columns), 1)))]
    positions = [column.position for column in dropped]
    similar = _most_similar(rows.table, positions, np.flatnonzero(candidates.allowed & ~support))
    rivals = {
        own: {j: value for j, value in others.items() if leader[j] != leader[own]}
        for own, others in zip(positions, similar, strict=True)
    }
    # The scorer prepares every column that it is given.
    is_used = support | np.isin(leader, leader[[j for others in rivals.values() for j in others]])
    try:
        scorer = settings.scorer(rows.select(is_used), seed)
    except ValueError as error:  # a sample of a large table may miss a rare class
        notes.append(f"The columns' losses could not be measured. {cause_of(error)}")
        return columns, math.nan
    toggles = _Toggles(scorer, support, leader, is_used, score_alone, deadline)

    losses = toggles.losses([[position] for position in positions])
    measured = [replace(column, loss=loss) for column, loss in zip(dropped, losses, strict=True)]
    columns = sorted(measured, key=lambda c: -np.nan_to_num(c.loss, nan=-np.inf)) + columns[len(dropped) :]

    swapped = columns[: min(MOST_SWAPPED[is_cheap], len(dropped))]
    swaps = [[column.position, j] for column in swapped for j in rivals[column.position]]
    swap_losses = iter(toggles.losses(swaps))
    for rank, column in enumerate(swapped):
        # It has to win back half of the loss, unless the swap costs next to nothing anyway.
        bearable = np.fmax(column.loss / 2, toggles.negligible)
        tried = [StandIn(names[j], value, next(swap_losses)) for j, value in rivals[column.position].items()]
        columns[rank] = replace(column, stand_ins=tuple(one for one in tried if one.loss <= bearable))
    return columns, toggles.whole if is_whole else math.nan


def findings_first(
    columns: list[ChosenColumn],
    data: Dataset,
    candidates: Candidates,
    depth: DepthCorrection | None,
    seed: int,
) -> list[ChosenColumn]:
    """The columns, with those that `discover` finds among all candidates marked and moved to the front."""
    data = data if depth is None else on_log_scale(data, depth)
    free, fixed = candidates.allowed & ~candidates.covariates, candidates.covariates
    found = find(data, np.flatnonzero(free), np.flatnonzero(fixed), USUAL_FDR, seed).claims.selected
    marked = [replace(column, is_finding=column.position in found) for column in columns]
    return sorted(marked, key=lambda column: not column.is_finding)


class _Toggles:
    """Scores the chosen subset with some columns toggled, each together with its feature group."""

    def __init__(
        self,
        scorer: SubsetScorer,
        support: np.ndarray,
        leader: np.ndarray,
        is_used: np.ndarray,
        score_alone: float,
        deadline: float,
    ) -> None:
        self._scorer, self._score_alone, self._deadline = scorer, score_alone, deadline
        self._parent = support[is_used]
        self._leader, self._used_leader = leader, leader[is_used]
        self.whole = float(scorer.score(self._parent[None])[0])
        self.negligible = 0.03 * abs(self.whole - score_alone)

    def losses(self, changes: list[list[int]]) -> list[float]:
        losses: list[float] = []
        while len(losses) < len(changes) and time.time() < self._deadline:
            batch = changes[len(losses) : len(losses) + min(self._scorer.batch_size, 64)]
            toggled = np.array(
                [(self._leader[change, None] == self._used_leader).any(axis=0) for change in batch]
            )
            flips = np.full((len(batch), toggled.sum(axis=1).max()), -1)
            flips[np.arange(flips.shape[1]) < toggled.sum(axis=1)[:, None]] = toggled.nonzero()[1]
            is_empty = (toggled == self._parent).all(axis=1)
            scores = np.where(is_empty, self._score_alone, self._scorer.score_flips(self._parent, flips))
            losses += (self.whole - scores).tolist()
        return losses + [math.nan] * (len(changes) - len(losses))


def _most_similar(table: Table, chosen: list[int], others: np.ndarray) -> list[dict[int, float]]:
    """For each chosen column, the few others that correlate with it beyond what chance would give."""
    if not chosen or not len(others):
        return [{} for _ in chosen]
    ours, our_starts, our_shares = _standardised(table.select(chosen))
    parts = []
    for block in np.array_split(others, math.ceil(len(others) / 1000)):
        theirs, their_starts, _ = _standardised(table.select(block))
        # Each level of a nominal column counts by its size, and is matched with the other's nearest level.
        nearest = np.maximum.reduceat(np.abs(ours.T @ theirs), their_starts, axis=1)
        parts.append(np.add.reduceat(nearest * our_shares[:, None], our_starts, axis=0))
    similarity = np.minimum(np.hstack(parts), 1).round(9)
    by_chance = math.tanh(math.sqrt((2 * math.log(len(others)) + 6) / max(table.shape[0] - 3, 1)))
    least = max(LEAST_SIMILARITY, by_chance)
    best = np.argsort(-similarity, axis=1, kind="stable")[:, :MOST_STAND_INS]
    return [
        {int(others[j]): float(row[j]) for j in top if row[j] >= least}
        for row, top in zip(similarity, best, strict=True)
    ]


def _standardised(table: Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Vectors of unit length (one for a numeric column, one for each common level of a nominal one), where
    each column's vectors start, and each vector's share of its column."""
    preprocessor = Preprocessor.fit(table, "standard", _MOST_LEVELS)
    features, widths = preprocessor.transform(table), preprocessor.widths
    shares = np.where(table.levels.repeat(widths) > 0, features.mean(axis=0), 1.0)
    features -= features.mean(axis=0)
    norms = np.linalg.norm(features, axis=0)
    return features / np.where(norms > 0, norms, 1), widths.cumsum() - widths, shares
