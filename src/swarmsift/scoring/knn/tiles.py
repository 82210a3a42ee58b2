"""Where a cohort's tiles are kept, and the second look at those that hold candidates."""

from typing import NamedTuple

from swarmsift.scoring.batch import Batch
from swarmsift.scoring.jit import inlined, subroutine
from swarmsift.scoring.knn.bound import Bound
from swarmsift.scoring.knn.cohort import Packing
from swarmsift.scoring.knn.distances import STRETCH_GROUPS, measure, next_stretch
from swarmsift.scoring.knn.shortlist import clear, lower_limit
from swarmsift.scoring.knn.space import Space
from swarmsift.scoring.knn.vote import Ballot, vote
from swarmsift.scoring.knn.workspace import AHEAD, Workspace, place_of
from swarmsift.scoring.lanes import LANES, TILE, lane_bits, load, load_tile, row_of, store
from swarmsift.scoring.loops import rolled
from swarmsift.scoring.networks import transpose

# What is kept of a cohort's tiles: those just measured, those of the next few groups, or all.
STRETCH, STRIP, TRIANGLE = 0, 1, 2


class Cohort(NamedTuple):
    """A packed cohort at work."""

    packing: Packing
    rate: float
    first_subset: int
    keeps: int


@inlined
def bound_of(space: Space, cohort: Cohort, member: int) -> Bound:
    return Bound(cohort.rate, cohort.packing.largest, cohort.packing.grain, member * space.n_groups * LANES)


@inlined
def fetch(
    space: Space, work: Workspace, cohort: Cohort, member: int, query: int, first: int, last: int
) -> int:
    """Where a member's tiles for these groups of references start, once any missing ones are measured."""
    at, room = _place(space, cohort, query, first), _room(space, work, cohort)
    if first < query or cohort.keeps == STRETCH:
        measure(space, work, cohort.packing.n_chains, 1 << member, query, first, last, work.tiles, at, room)
    return at + member * room


@inlined
def measure_ahead(space: Space, work: Workspace, cohort: Cohort, query: int, first: int, last: int) -> None:
    """At every few of the query groups from ``first`` up to ``last``, measure them against all later groups.

    They share each stretch of references while it is in the cache.
    """
    if cohort.keeps == STRETCH or (query - first) % AHEAD:
        return
    everyone, room = (1 << cohort.packing.n_members) - 1, _room(space, work, cohort)
    for start in rolled(max(query, space.first_reference), space.n_groups, STRETCH_GROUPS):
        end = min(start + STRETCH_GROUPS, space.n_groups)
        for own in rolled(query, min(query + AHEAD, last)):
            stop = max(start, own)
            while stop < end:
                begin, stop = next_stretch(space, own, stop, end)
                at = _place(space, cohort, own, begin)
                measure(
                    space, work, cohort.packing.n_chains, everyone, own, begin, stop, work.tiles, at, room
                )


@inlined
def _place(space: Space, cohort: Cohort, query: int, reference: int) -> int:
    if cohort.keeps == TRIANGLE:
        return (place_of(space.n_groups, query, reference) if query <= reference else reference) * TILE
    return 0 if cohort.keeps == STRETCH else (query % AHEAD * space.n_groups + reference) * TILE


@inlined
def _room(space: Space, work: Workspace, cohort: Cohort) -> int:
    return work.triangle_room if cohort.keeps == TRIANGLE else AHEAD * space.n_groups * TILE


@subroutine
def look_again_and_vote(
    space: Space,
    work: Workspace,
    cohort: Cohort,
    member: int,
    batch: Batch,
    query: int,
    known_from: int,
    n_hits: int,
    ballot: Ballot,
) -> None:
    """Shortlist the rows within the limits, from the groups in ``work.hits``.

    The groups from ``known_from`` up to the query's own measured their tiles with it, the other way round.
    """
    limit, end, start = load(work.limit, 0), 0, member * _room(space, work, cohort)
    for index in rolled(n_hits):
        reference = work.hits[index]
        is_mirrored = known_from <= reference < query
        if is_mirrored and cohort.keeps == TRIANGLE:
            tile = transpose(load_tile(work.tiles, start + _place(space, cohort, reference, query)))
        elif is_mirrored or cohort.keeps == STRETCH:
            tile = load_tile(work.tiles, fetch(space, work, cohort, member, query, reference, reference + 1))
        else:
            tile = load_tile(work.tiles, start + _place(space, cohort, query, reference))
        for row in range(LANES):
            distances = row_of(tile, row)
            store(work.distance, end * LANES, distances)
            work.reference[end] = reference * LANES + row
            end += lane_bits(distances <= limit) != 0
    clear(work, 0)
    store(work.limit, 0, limit)
    work.end[0] = end
    bound = bound_of(space, cohort, member)
    lower_limit(work, 0, query, space.k, bound)
    vote(space, work, bound, query, batch, cohort.first_subset + member, ballot)
