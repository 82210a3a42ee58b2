"""When a k-d tree pays. That rests on how the rows lie, so a few groups try it first."""

import numpy as np

from swarmsift.models.batch import Batch
from swarmsift.models.compiler.by_reference import ByReference
from swarmsift.models.compiler.lanes import LANES
from swarmsift.models.compiler.threads import share
from swarmsift.models.knn.brute_force import BruteForce
from swarmsift.models.knn.kd_order import in_tree_order
from swarmsift.models.knn.kd_tree import build_tree, predict_in_tree
from swarmsift.models.knn.points import Points
from swarmsift.models.knn.restrict import restrict
from swarmsift.models.knn.vote import output_arrays
from swarmsift.models.knn.workspace import LONGEST_CHAIN

# Rough seconds to prepare: once, for a row, and for a cell.
_SET_UP_SECONDS, _ROW_SECONDS, _CELL_SECONDS = 2.5e-4, 7e-8, 1e-8
# Rough seconds to open a leaf for one column. Its other work counts as columns, and a family as leaves.
_COLUMN_SECONDS, _LEAF_COST, _FAMILY_COST = 1.8e-10 * LANES, 25, 2
_N_SAMPLED_GROUPS = 12
# A tree that was too slow is thought this much quicker for each subset that goes without it.
_FORGETTING = 0.98


class TreeSearch:
    def __init__(self, brute_force: BruteForce) -> None:
        self._brute_force = brute_force
        # For each number of columns, the seconds that a query has taken of late. Only speed rests on them.
        self._pace = np.zeros(LONGEST_CHAIN + 1)

    def predict(
        self, points: Points, columns: np.ndarray, answers: np.ndarray, to_beat: float, n_threads: int
    ) -> bool:
        """Fill ``answers`` for one subset, unless brute force, at ``to_beat`` seconds, is quicker."""
        if not may_pay(points, len(columns), to_beat) or self._has_been_slow(points, len(columns), to_beat):
            return False
        order = _order(points, columns)
        ordered, own = restrict(points, columns, order), np.empty_like(answers)
        batch, out, tree = Batch.of_all(ordered.width), output_arrays(own), ByReference(build_tree(ordered))

        def search(groups: np.ndarray) -> float:
            n_families, n_leaves = self._brute_force.call(
                predict_in_tree, ordered, ordered.width, batch, groups, out, tree
            )
            return (n_leaves + n_families * _FAMILY_COST) * (ordered.width + _LEAF_COST) * _COLUMN_SECONDS

        groups = np.arange(-(-points.n_queries // LANES))
        is_sampled = groups % -(-len(groups) // _N_SAMPLED_GROUPS) == 0
        seconds = search(groups[is_sampled]) / is_sampled.mean()
        pace = seconds / points.n_queries
        self._pace[len(columns)] = (pace + (self._pace[len(columns)] or pace)) / 2
        if seconds > to_beat:
            return False
        rest = groups[~is_sampled]
        share(lambda first, last: search(rest[first:last]), len(rest), n_threads, seconds)
        answers[0, order[: points.n_queries]] = own[0]
        return True

    def _has_been_slow(self, points: Points, n_columns: int, to_beat: float) -> bool:
        """Goes by the widest subsets so far that were no wider."""
        tried = np.flatnonzero(self._pace[: n_columns + 1])
        if not len(tried) or self._pace[tried[-1]] * points.n_queries + _set_up(points, n_columns) < to_beat:
            return False
        self._pace[tried[-1]] *= _FORGETTING
        return True


def may_pay(points: Points, n_columns: int, to_beat: float) -> bool:
    return n_columns <= LONGEST_CHAIN and 2 * _set_up(points, n_columns) < to_beat


def _set_up(points: Points, n_columns: int) -> float:
    return _SET_UP_SECONDS + len(points.row) * (_ROW_SECONDS + n_columns * _CELL_SECONDS)


def _order(points: Points, columns: np.ndarray) -> np.ndarray:
    slots, planes = np.flatnonzero(points.padding == 0), points.planes.reshape(-1, len(points.row))
    sides = np.split(slots, [points.n_queries])
    return np.concatenate([in_tree_order(planes, columns, side) for side in sides])
