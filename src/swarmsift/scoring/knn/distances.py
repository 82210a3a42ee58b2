"""Approximate float32 distances, a tile at a time.

In a tile, the lanes are the query rows of one group, and each row is one reference.
"""

from typing import Any

import numpy as np

from swarmsift.scoring.jit import inlined, subroutine
from swarmsift.scoring.knn.cohort import read_chain
from swarmsift.scoring.knn.space import MISMATCH, PRODUCT, Space
from swarmsift.scoring.knn.workspace import COHORT, Workspace
from swarmsift.scoring.lanes import (
    LANES,
    TILE,
    each_row,
    fma,
    load,
    load_tile,
    lowest_bit,
    maximum,
    spread,
    store,
    where,
    zero_tile,
)
from swarmsift.scoring.loops import rolled

# How many groups of references are measured at once, so that their tiles stay in the nearest cache.
STRETCH_GROUPS = 128 // LANES


@inlined
def next_stretch(space: Space, query: int, first: int, last: int) -> tuple[int, int]:
    """The first few neighbouring groups in this range that may vote for the query's."""
    while first < last and _never_vote(space, query, first):
        first += 1
    end = first
    while end < min(last, first + STRETCH_GROUPS) and not _never_vote(space, query, end):
        end += 1
    return first, end


@inlined
def _never_vote(space: Space, query: int, reference: int) -> bool:
    """Whether all rows of both groups lie in one fold. Folds ascend with the slots."""
    a, b = query * LANES, reference * LANES
    return (space.query_fold[a] == space.reference_fold[b + LANES - 1]) & (
        space.query_fold[a + LANES - 1] == space.reference_fold[b]
    )


@inlined
def _share_a_fold(space: Space, query: int, first: int, last: int) -> bool:
    return (space.query_fold[query * LANES] <= space.reference_fold[last * LANES - 1]) & (
        space.reference_fold[first * LANES] <= space.query_fold[query * LANES + LANES - 1]
    )


@subroutine
def measure(
    space: Space,
    work: Workspace,
    n_chains: int,
    wanted: int,
    query: int,
    first: int,
    last: int,
    tiles: np.ndarray,
    at: int,
    room: int,
) -> None:
    """Write the tiles for these groups of references, infinite within a fold.

    ``wanted`` has a bit for each member that needs them. Those of member m start at ``at + m * room``.
    """
    panel, n_slots = 0, space.n_groups * LANES
    for chain in rolled(n_chains):
        length, kind, members, beginners = read_chain(work, chain)
        own, weight = panel + query * length, np.float32(-2 if kind == PRODUCT else 1)
        for reference in rolled(first, last):
            other, to = panel + reference * length, at + (reference - first) * TILE
            tile, run, start, staying = zero_tile(), chain * COHORT, 0, members & wanted
            while staying:
                end, leaving = work.run_end[run], work.leaving[run] & staying
                if kind == PRODUCT:
                    tile = _sum_products(tile, work.panels, own, other, start, end)
                elif kind == MISMATCH:
                    tile = _sum_mismatches(tile, work.panels, own, other, start, end)
                else:
                    tile = _sum_intervals(tile, work.panels, own, other, start, end)
                run, start, staying = run + 1, end, staying ^ leaving
                while leaving:
                    member = lowest_bit(leaving)
                    leaving &= leaving - 1
                    place = to + member * room
                    if beginners >> member & 1:
                        norm = load(work.norm, member * n_slots + query * LANES)
                        extras = weight, norm, work.norm, member * n_slots + reference * LANES, tiles, place
                        each_row(_begin_total, tile, extras)
                    else:
                        each_row(_add_to_total, tile, (weight, tiles, place))
        panel += space.n_groups * length
    if first < last and _share_a_fold(space, query, first, last):
        for reference in rolled(first, last):
            if _share_a_fold(space, query, reference, reference + 1):
                bar = fold_bar(space, query, reference)
                for member in range(COHORT):
                    if wanted >> member & 1:
                        place = at + (reference - first) * TILE + member * room
                        store(tiles, place, load_tile(tiles, place) + bar)


@inlined
def fold_bar(space: Space, query: int, reference: int) -> Any:
    """The tile that is infinite within a fold, and otherwise 0."""
    return where(
        load(space.query_fold, query * LANES) == spread(space.reference_fold, reference * LANES), np.inf, 0
    )


@inlined
def mismatch(codes: Any, other: float) -> Any:
    # A gap is NaN, which differs from everything.
    return where(codes != other, 1, 0)


@inlined
def furthest(ends: tuple[Any, Any], other_lower: float, other_upper: float) -> Any:
    """How far apart the ends of two ranges can lie."""
    return maximum(ends[1] - other_lower, other_upper - ends[0])


@inlined
def _sum_products(tile: Any, panels: np.ndarray, a: int, b: int, start: int, end: int) -> Any:
    for at in rolled(start, end, LANES):
        tile = each_row(_add_product, tile, (load(panels, a + at), panels, b + at))
    return tile


@inlined
def _sum_mismatches(tile: Any, panels: np.ndarray, a: int, b: int, start: int, end: int) -> Any:
    for at in rolled(start, end, LANES):
        tile = each_row(_add_mismatch, tile, (load(panels, a + at), panels, b + at))
    return tile


@inlined
def _sum_intervals(tile: Any, panels: np.ndarray, a: int, b: int, start: int, end: int) -> Any:
    for at in rolled(start, end, 2 * LANES):
        ends = load(panels, a + at), load(panels, a + at + LANES)
        tile = each_row(_add_interval, tile, (ends, panels, b + at))
    return tile


@inlined
def _add_product(total: Any, row: int, own: Any, panels: np.ndarray, at: int) -> Any:
    return fma(own, panels[at + row], total)


@inlined
def _begin_total(
    part: Any, row: int, weight: float, own: Any, norm: np.ndarray, at: int, tiles: np.ndarray, place: int
) -> Any:
    store(tiles, place + row * LANES, fma(part, weight, own + norm[at + row]))
    return part


@inlined
def _add_to_total(part: Any, row: int, weight: float, tiles: np.ndarray, place: int) -> Any:
    store(tiles, place + row * LANES, fma(part, weight, load(tiles, place + row * LANES)))
    return part


@inlined
def _add_mismatch(total: Any, row: int, own: Any, panels: np.ndarray, at: int) -> Any:
    return total + mismatch(own, panels[at + row])


@inlined
def _add_interval(total: Any, row: int, ends: tuple[Any, Any], panels: np.ndarray, at: int) -> Any:
    gap = furthest(ends, panels[at + row], panels[at + LANES + row])
    return fma(gap, gap, total)
