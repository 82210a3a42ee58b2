"""A *cohort* is a few subsets, its *members*, that are measured together.

Columns that belong to the same members form *runs*. A run is summed once and added to each of its members'
distances, so four random halves of a table cost one pass over its columns instead of two.
"""

from typing import Any, NamedTuple

import numpy as np

from swarmsift.scoring.batch import Batch, list_columns
from swarmsift.scoring.jit import inlined, subroutine
from swarmsift.scoring.knn.bound import RUN_OF_TERMS
from swarmsift.scoring.knn.space import INTERVAL, MISMATCH, N_KINDS, PRODUCT, Space
from swarmsift.scoring.knn.workspace import RUN_FIELDS, Workspace
from swarmsift.scoring.lanes import LANES, fma, least, load, maximum, store, zero_tile

# What it costs to start a run, and to add it to one member, counted in columns.
_RUN_COST, _ADDING_COST = 2, 2


class Packing(NamedTuple):
    """A packed cohort's extent, and what the error bound needs to know of it."""

    n_members: int
    n_runs: int
    n_columns: int
    n_inexact: int
    largest: float
    grain: float


@subroutine
def enlist(work: Workspace, batch: Batch, first: int, most: int) -> tuple[int, int]:
    """Take subsets from ``first`` on while that lowers the cost of each. Returns their columns and number."""
    n_columns = join(work, list_columns(batch, first, work.columns), 0, 0)
    n_members, cost = 1, n_columns + _RUN_COST + _ADDING_COST
    while n_members < min(most, len(batch.starts) - 1 - first):
        size = list_columns(batch, first + n_members, work.columns)
        n_joined = join(work, size, n_columns, n_members)
        new_cost = _cost(work, n_joined, n_members + 1)
        if new_cost * n_members >= cost * (n_members + 1):
            for index in range(size):
                work.pattern[work.columns[index]] ^= 1 << n_members
            break
        n_columns, n_members, cost = n_joined, n_members + 1, new_cost
    return n_columns, n_members


@inlined
def join(work: Workspace, size: int, n_columns: int, member: int) -> int:
    """Add the subset in ``work.columns`` to the cohort, and return how many columns that now has."""
    for index in range(size):
        work.union[n_columns] = column = work.columns[index]
        n_columns += work.pattern[column] == 0
        work.pattern[column] |= 1 << member
    return n_columns


@inlined
def _cost(work: Workspace, n_columns: int, n_members: int) -> int:
    present = 0
    for index in range(n_columns):
        present |= 1 << int(work.pattern[work.union[index]])
    cost = n_columns
    for pattern in range(1, 1 << n_members):
        if present >> pattern & 1:
            cost += _RUN_COST
            for member in range(n_members):
                cost += _ADDING_COST * (pattern >> member & 1)
    return cost


@inlined
def read_run(work: Workspace, run: int) -> tuple[int, int, int, int]:
    """A run's length in one group's panel, its kind, its members, and those whose first run it is."""
    at = run * RUN_FIELDS
    return work.runs[at], work.runs[at + 1], work.runs[at + 2], work.runs[at + 3]


@subroutine
def pack(space: Space, work: Workspace, n_columns: int, n_members: int) -> Packing:
    """Copy the cohort's planes into panels, run by run, and sum each member's squares for each row."""
    n_inexact, grain = _sort_columns(space, work, n_columns, n_members)
    n_slots = space.n_groups * LANES
    for at in range(0, n_members * n_slots, LANES):
        store(work.norm, at, 0)
        store(work.magnitude, at, 0)
    n_runs = panel = first = begun = 0
    for key in range(N_KINDS << n_members):
        members, kind = key // N_KINDS, key % N_KINDS
        while first < work.tally[key]:
            last = min(work.tally[key], first + RUN_OF_TERMS)
            length = _copy_run(space, work, first, last, kind, panel)
            _add_squares(work, n_slots, kind, members)
            at = n_runs * RUN_FIELDS
            work.runs[at], work.runs[at + 1] = length, kind
            work.runs[at + 2], work.runs[at + 3] = members, members & ~begun
            n_runs, panel, first, begun = n_runs + 1, panel + length * space.n_groups, last, begun | members
    largest = load(work.norm, 0) * 0
    for member in range(n_members):
        for slot in range(0, n_slots, LANES):
            at = member * n_slots + slot
            largest = maximum(largest, load(work.magnitude, at))
            store(work.norm, at, load(work.norm, at) + load(space.padding, slot))
    return Packing(n_members, n_runs, n_columns, n_inexact, highest_lane(work, largest), grain)


@inlined
def _sort_columns(space: Space, work: Workspace, n_columns: int, n_members: int) -> tuple[int, float]:
    """Order the columns by members and kind, leave each key's end in the tally, and clear the patterns."""
    n_keys, n_inexact, grain = N_KINDS << n_members, 0, 1.0
    for key in range(n_keys + 1):
        work.tally[key] = 0
    for index in range(n_columns):
        column = work.union[index]
        work.tally[work.pattern[column] * N_KINDS + space.kind[column] + 1] += 1
        n_inexact += not space.exact[column]
        grain = min(grain, space.grain[column])
    for key in range(n_keys):
        work.tally[key + 1] += work.tally[key]
    for index in range(n_columns):
        column = work.union[index]
        key = work.pattern[column] * N_KINDS + space.kind[column]
        work.columns[work.tally[key]] = column
        work.tally[key] += 1
        work.pattern[column] = 0
    return n_inexact, grain


@inlined
def _copy_run(space: Space, work: Workspace, first: int, last: int, kind: int, panel: int) -> int:
    """Returns the run's length, and leaves each row's sum of squares in ``work.squares``."""
    step = LANES * (1 + (kind == INTERVAL))
    length, n_slots = (last - first) * step, space.n_groups * LANES
    for group in range(space.n_groups):
        squares, at = least(zero_tile()), panel + group * length
        for index in range(first, last):
            column = work.columns[index]
            lower = load(space.planes, column * n_slots + group * LANES)
            store(work.panels, at, lower)
            if kind == INTERVAL:
                upper = load(space.planes, space.upper_plane[column] * n_slots + group * LANES)
                store(work.panels, at + LANES, upper)
                lower = maximum(lower * -1, upper)
            squares = fma(lower, lower, squares)
            at += step
        store(work.squares, group * LANES, squares)
    return length


@inlined
def _add_squares(work: Workspace, n_slots: int, kind: int, members: int) -> None:
    start = 0
    while members and kind != MISMATCH:
        for slot in range(0, n_slots * (members & 1), LANES):
            squares = load(work.squares, slot)
            store(work.magnitude, start + slot, load(work.magnitude, start + slot) + squares)
            if kind == PRODUCT:
                store(work.norm, start + slot, load(work.norm, start + slot) + squares)
        members, start = members >> 1, start + n_slots


@inlined
def highest_lane(work: Workspace, vector: Any) -> float:
    store(work.sure, 0, vector)
    highest = -np.inf
    for lane in range(LANES):
        highest = max(highest, work.sure[lane])
    return highest
