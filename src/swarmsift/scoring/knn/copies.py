"""Thinning out rows that a subset cannot tell apart.

On a few discrete columns, thousands of rows are copies of each other, and all of them tie. Copies of one fold
get the same prediction, and k + 1 of them fill any neighbourhood, so the last of those can vote for the rest.
"""

import numpy as np
import pandas as pd

from swarmsift.scoring.batch import Batch
from swarmsift.scoring.knn.space import INTERVAL, Space, fill_group
from swarmsift.scoring.lanes import LANES, aligned_zeros

# Thinning pays once a row is expected to have this many copies, and all rows together this many.
_LEAST_COPIES, _LEAST_PAIRS = 40, 60_000

_NONE = np.empty(0, np.int64)


class Copies:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._is_one_out = (
            not space.first_reference and (np.diff(space.query_fold[: space.n_queries]) > 0).all()
        )
        n_rows = len(space.row)
        self._least_sameness = np.log(max(_LEAST_COPIES, _LEAST_PAIRS / n_rows) / n_rows)
        # Left out one at a time, copies with different amounts get different means of all the others.
        differ = self._is_one_out and space.ties_vote and not space.n_classes
        self._may_thin = not differ and space.sameness.max() >= self._least_sameness
        self._codes: dict[int, np.ndarray] = {}

    def crowded(self, batch: Batch) -> np.ndarray:
        """The subsets that would have many copies if their columns were independent."""
        if not self._may_thin:
            return _NONE
        change = self._space.sameness.copy()
        inherited = change[batch.parent].sum()
        change[batch.parent] *= -1
        totals = np.append(0, change[batch.flips[batch.starts[0] : batch.starts[-1]]].cumsum())
        return np.flatnonzero(
            inherited + np.diff(totals[batch.starts - batch.starts[0]]) >= self._least_sameness
        )

    def thinned(self, columns: np.ndarray) -> tuple[Space, np.ndarray]:
        """The space of these columns alone, and for each query the one there that predicts for it."""
        space = self._space
        slots = np.flatnonzero(space.padding == 0)
        slots = slots[np.argsort(space.row[slots], kind="stable")]
        keys = self._keys(columns, slots)
        order = np.argsort(keys, kind="stable")
        slots, sizes = slots[order], np.bincount(keys)
        first = np.repeat(np.cumsum(sizes) - sizes, sizes)
        place = np.arange(len(slots))
        voter = slots[np.minimum(place, first + space.k)]
        # Left out itself, a slot that votes for others would take their votes along.
        twin = np.empty(len(space.row), np.int64)
        twin[slots] = slots[first] if space.ties_vote else voter
        kept = np.sort(slots[place <= first + space.k])
        thin = _cut(space, columns, kept)
        if space.ties_vote:
            new_slot = _fill_groups(space, kept)

            def total(weights: np.ndarray) -> np.ndarray:
                return np.bincount(voter, weights[slots], len(space.row))[new_slot]

            amount = np.column_stack([total(space.amount[::2]), total(space.amount[1::2])])
            thin = thin._replace(copies=total(space.copies).astype(np.float32), amount=amount.ravel())
        return thin, np.searchsorted(kept, twin[: space.n_queries])

    def _keys(self, columns: np.ndarray, slots: np.ndarray) -> np.ndarray:
        """Small numbers, equal for slots that can stand in for each other."""
        space = self._space
        parts = [self._column_codes(column) for column in columns.tolist()]
        parts.append(np.arange(len(space.row)) < space.first_reference * LANES)
        if not self._is_one_out:
            parts.append(space.reference_fold + 1)
        if space.ties_vote:
            parts.append(space.label)
        keys, span = np.zeros(len(space.row), np.int64), 1
        for codes in parts:
            n_codes = int(codes.max()) + 1
            if span * n_codes >= 2**62:
                keys, span = pd.factorize(keys)[0], len(keys)
            keys, span = keys * n_codes + codes, span * n_codes
        keys, distinct = pd.factorize(keys[slots])
        # Narrow integers are sorted in linear time.
        return keys.astype(np.min_scalar_type(len(distinct)))

    def _column_codes(self, column: int) -> np.ndarray:
        if column not in self._codes:
            values = self._space.values[column :: self._space.width][self._space.row]
            codes, distinct = pd.factorize(values, use_na_sentinel=False)
            self._codes[column] = codes.astype(np.min_scalar_type(len(distinct)))
        return self._codes[column]


def _fill_groups(space: Space, kept: np.ndarray) -> np.ndarray:
    """The old slot of each new one, spare slots included."""
    sides = np.split(kept, [np.searchsorted(kept, space.n_queries)])
    return np.concatenate([fill_group(side) for side in sides if len(side)])


def _cut(space: Space, columns: np.ndarray, kept: np.ndarray) -> Space:
    slots, n_queries = _fill_groups(space, kept), int(np.searchsorted(kept, space.n_queries))
    n_query_groups, ranged = -(-n_queries // LANES), space.kind[columns] == INTERVAL
    sources = np.append(columns, space.upper_plane[columns[ranged]])
    planes = aligned_zeros((len(sources), len(slots)))
    planes[:] = space.planes.reshape(-1, len(space.row))[sources][:, slots]
    per_column = "kind", "low", "high", "grain", "exact", "sameness"
    per_slot = "reference_fold", "row", "label", "copies"
    return space._replace(
        **{name: getattr(space, name)[columns] for name in per_column},
        **{name: getattr(space, name)[slots] for name in per_slot},
        planes=planes.ravel(),
        upper_plane=np.where(ranged, len(columns) - 1 + np.cumsum(ranged), np.arange(len(columns))),
        padding=np.where(np.diff(slots, prepend=-1) > 0, np.float32(0), np.float32(np.inf)),
        query_fold=space.query_fold[slots[: n_query_groups * LANES]],
        values=space.values.reshape(-1, space.width)[:, columns].ravel(),
        amount=space.amount.reshape(-1, 2)[slots].ravel(),
        width=len(columns),
        n_queries=n_queries,
        first_reference=n_query_groups if space.first_reference else 0,
        n_groups=len(slots) // LANES,
    )
