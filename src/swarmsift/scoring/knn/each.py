"""The walk over unrelated subsets, a cohort at a time."""

from swarmsift.scoring.batch import Batch
from swarmsift.scoring.jit import lean_kernel
from swarmsift.scoring.knn.bound import Bound, error_rate
from swarmsift.scoring.knn.cohort import enlist, pack
from swarmsift.scoring.knn.minima import predict_by_minima
from swarmsift.scoring.knn.podium import predict_by_podiums, suits_podiums
from swarmsift.scoring.knn.space import Space
from swarmsift.scoring.knn.tiles import Member
from swarmsift.scoring.knn.vote import Ballot
from swarmsift.scoring.knn.workspace import Workspace
from swarmsift.scoring.lanes import LANES, bare, store

# Where ties spoil the podiums of one subset, this many after it do without them.
_REST = 3
_CACHED_ROWS, _ROWS_PER_COLUMN = 1500, 150


@lean_kernel
def predict_each(
    whole_space: Space, whole_work: Workspace, batch: Batch, first: int, last: int, ballot: Ballot
) -> None:
    """Predict the query groups from ``first`` up to ``last``."""
    space, work = bare(whole_space), bare(whole_work)
    store(work.growth, 0, 0)
    store(work.drop, 0, 0)
    # Only then do all the tiles that a group needs lie in the triangle.
    is_whole = work.n_kept > 0 and first == 0 and (space.first_reference > 0 or last <= work.n_inboxes + 1)
    subset = 0
    while subset < len(batch.starts) - 1:
        n_columns, n_members = enlist(work, batch, subset, work.n_kept * is_whole)
        packing = pack(space, work, n_columns, n_members)
        rate = error_rate(n_columns, 2 * packing.n_runs, packing.n_inexact)
        # With many rows and few columns, measuring some tiles again beats writing all to memory.
        is_narrow = n_members == 1 and space.n_groups * LANES > _CACHED_ROWS + _ROWS_PER_COLUMN * n_columns
        keeps_tiles = work.n_kept > 0 and not is_narrow
        for index in range(n_members):
            bound = Bound(rate, packing.largest, packing.grain, index * space.n_groups * LANES)
            member = Member(packing, bound, index, subset + index, keeps_tiles)
            if is_whole and work.rest[0] == 0 and suits_podiums(space, work, bound):
                n_unclear = predict_by_podiums(space, work, member, batch, last, ballot)
                work.rest[0] = _REST * (3 * n_unclear > last)
            else:
                predict_by_minima(space, work, member, batch, first, last, ballot)
                work.rest[0] = max(work.rest[0] - 1, 0)
        subset += n_members
