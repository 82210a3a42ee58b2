"""Finding neighbours by ranking whole groups of references, each by its nearest row.

The k-th of those minima is at least as far as the k-th neighbour, so the second look need open only about k
groups for each query.
"""

from swarmsift.scoring.batch import Batch
from swarmsift.scoring.jit import inlined, subroutine
from swarmsift.scoring.knn.distances import next_stretch
from swarmsift.scoring.knn.shortlist import (
    clear,
    close_if_full,
    is_open,
    lower_limit,
    offer_group,
    take_inbox,
    tighten,
)
from swarmsift.scoring.knn.space import Space
from swarmsift.scoring.knn.tiles import Member, fetch, look_again_and_vote
from swarmsift.scoring.knn.vote import Ballot
from swarmsift.scoring.knn.workspace import Workspace
from swarmsift.scoring.lanes import (
    LANES,
    TILE,
    as_bits,
    as_floats,
    lane_bits,
    least,
    least_across,
    load,
    load_tile,
    store,
)


@subroutine
def predict_by_minima(
    space: Space, work: Workspace, member: Member, batch: Batch, first: int, last: int, ballot: Ballot
) -> None:
    # The groups of a band hand on what they measure to the inboxes of those after them.
    band = band_end = first
    for query in range(first, last):
        if query == band_end:
            band, band_end = query, min(last, query + work.n_inboxes + 1)
            for inbox in range(1, band_end - band):
                clear(work, inbox)
        known_from = query
        if query > band and is_open(work, query - band):
            take_inbox(work, query - band)
            known_from = band
        else:
            clear(work, 0)
        _first_look(space, work, member, query, known_from, band, band_end)
        limit, n_hits = lower_limit(work, 0, query, space.k, member.bound), 0
        for entry in range(work.end[0]):
            work.hits[n_hits] = work.reference[entry]
            n_hits += lane_bits(load(work.distance, entry * LANES) <= limit) != 0
        look_again_and_vote(space, work, member, batch, query, known_from, n_hits, ballot)


@inlined
def _first_look(
    space: Space, work: Workspace, member: Member, query: int, known_from: int, band: int, band_end: int
) -> None:
    """Shortlist the groups of references, except those from ``known_from`` up to the query's own."""
    last = space.first_reference
    while last < space.n_groups:
        last = query if last == known_from else last
        first, last = next_stretch(space, query, last, known_from if last < known_from else space.n_groups)
        at, end, is_due = fetch(space, work, member, query, first, last), work.end[0], False
        for reference in range(first, last):
            tile = as_bits(load_tile(work.tiles, at + (reference - first) * TILE))
            store(work.distance, end * LANES, as_floats(least(tile)))
            work.reference[end] = reference
            end += 1
            if query < reference < band_end:
                is_due |= offer_group(work, reference - band, as_floats(least_across(tile)), query)
        work.end[0] = end
        for reference in range(max(first, query + 1), min(last, band_end) * is_due):
            if work.end[reference - band] >= work.due[reference - band]:
                tighten(work, reference - band, reference, space.k, member.bound)
                close_if_full(work, reference - band)
