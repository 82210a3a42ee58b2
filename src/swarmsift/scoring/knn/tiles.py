"""Where a cohort's tiles are kept, and the second look at those that hold candidates."""

from typing import NamedTuple

from swarmsift.scoring.batch import Batch
from swarmsift.scoring.jit import inlined, subroutine
from swarmsift.scoring.knn.bound import Bound
from swarmsift.scoring.knn.cohort import Packing
from swarmsift.scoring.knn.distances import measure
from swarmsift.scoring.knn.shortlist import clear, lower_limit
from swarmsift.scoring.knn.space import Space
from swarmsift.scoring.knn.vote import Ballot, vote
from swarmsift.scoring.knn.workspace import Workspace, place_of
from swarmsift.scoring.lanes import LANES, TILE, lane_bits, load, load_tile, row_of, store, transpose


class Member(NamedTuple):
    """One subset of a packed cohort, with its number there and in the batch."""

    packing: Packing
    bound: Bound
    number: int
    subset: int
    keeps_tiles: bool


@inlined
def fetch(space: Space, work: Workspace, member: Member, query: int, first: int, last: int) -> int:
    """Where the tiles for these groups of references start. The first member measures for all."""
    at = _place(space, work, member, query, first) if member.keeps_tiles else 0
    if member.number == 0:
        measure(space, work, member.packing, query, first, last, work.tiles, at)
    return at


@inlined
def _place(space: Space, work: Workspace, member: Member, query: int, reference: int) -> int:
    tile = place_of(space.n_groups, query, reference) if query <= reference else reference
    return member.number * work.tile_room + tile * TILE


@subroutine
def look_again_and_vote(
    space: Space,
    work: Workspace,
    member: Member,
    batch: Batch,
    query: int,
    known_from: int,
    n_hits: int,
    ballot: Ballot,
) -> None:
    """Shortlist the rows within the limits, from the groups in ``work.hits``.

    The groups from ``known_from`` up to the query's own measured their tiles with it, the other way round.
    """
    limit, end = load(work.limit, 0), 0
    for index in range(n_hits):
        reference = work.hits[index]
        if not member.keeps_tiles:
            tile = load_tile(work.tiles, fetch(space, work, member, query, reference, reference + 1))
        elif known_from <= reference < query:
            tile = transpose(load_tile(work.tiles, _place(space, work, member, reference, query)))
        else:
            tile = load_tile(work.tiles, _place(space, work, member, query, reference))
        for row in range(LANES):
            distances = row_of(tile, row)
            store(work.distance, end * LANES, distances)
            work.reference[end] = reference * LANES + row
            end += lane_bits(distances <= limit) != 0
    clear(work, 0)
    store(work.limit, 0, limit)
    work.end[0] = end
    lower_limit(work, 0, query, space.k, member.bound)
    vote(space, work, member.bound, query, batch, member.subset, ballot)
