"""Points restricted to some columns and some slots."""

import numpy as np

from swarmsift.models.compiler.lanes import LANES, aligned_empty
from swarmsift.models.knn.points import INTERVAL, Points, fill_group


def old_slots(points: Points, kept: np.ndarray) -> np.ndarray:
    """The old slot of each new one, spare slots included."""
    sides = np.split(kept, [np.count_nonzero(kept < points.n_queries)])
    return np.concatenate([fill_group(side) for side in sides if len(side)])


def restrict(points: Points, columns: np.ndarray, kept: np.ndarray) -> Points:
    """``kept`` lists the queries first. Only the k-d tree allows it not to ascend."""
    slots, n_queries = old_slots(points, kept), np.count_nonzero(kept < points.n_queries)
    n_query_groups, ranged = -(-n_queries // LANES), points.kind[columns] == INTERVAL
    sources = np.append(columns, points.upper_plane[columns[ranged]])
    planes = aligned_empty((len(sources), len(slots)))
    points.planes.reshape(-1, len(points.row))[sources].take(slots, 1, planes, "clip")
    per_column = "kind", "low", "high", "middle", "resolution", "exact", "source"
    per_slot = "reference_fold", "row", "label", "multiplicity"
    return points._replace(
        **{name: getattr(points, name)[columns] for name in per_column},
        **{name: getattr(points, name)[slots] for name in per_slot},
        planes=planes.ravel(),
        upper_plane=np.where(ranged, len(columns) - 1 + np.cumsum(ranged), np.arange(len(columns))),
        padding=np.where(np.diff(slots, prepend=-1) != 0, np.float32(0), np.float32(np.inf)),
        query_fold=points.query_fold[slots[: n_query_groups * LANES]],
        amount=points.amount.reshape(-1, 2).take(slots, 0).ravel(),
        width=len(columns),
        n_queries=int(n_queries),
        first_reference=int(n_query_groups) if points.first_reference else 0,
        n_groups=len(slots) // LANES,
    )
