"""Feeds a GPU with subsets, while threads count the votes of those that it has finished."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Any

import numpy as np
import torch

from swarmsift.scoring.batch import Batch
from swarmsift.scoring.knn.gpu import kernels
from swarmsift.scoring.knn.gpu.marks import Marks, vote_marked
from swarmsift.scoring.knn.space import INTERVAL, MISMATCH, PRODUCT, Space
from swarmsift.scoring.knn.vote import ballot_for
from swarmsift.scoring.knn.walks import Walks
from swarmsift.scoring.lanes import LANES

# The cap on the marks, and on the packed cells, of one launch.
MOST_WORDS = 2**26
# The most queries that one thread is given at a time, and the most subsets that CUDA takes in one launch.
_QUERIES_PER_VOTE, _MOST_SUBSETS = 8192, 65_535
_QUERIES, _REFERENCES, _WORD = kernels.QUERIES.value, kernels.REFERENCES.value, kernels.WORD.value
# The bits of a float32 that the matrix units ignore.
_LOST_BITS = 13

# Scorers on several threads take turns, so that their memory does not add up.
_TURN = Lock()


@contextmanager
def _turn_on(device: torch.device) -> Iterator[None]:
    try:
        with _TURN, torch.cuda.device(device):
            yield
    except torch.OutOfMemoryError as error:
        raise OSError("the GPU has too little free memory for this table; use device 'cpu'") from error


class Screen:
    """One space on a GPU."""

    def __init__(self, space: Space, device: str) -> None:
        self._space, self._device = space, torch.device(device)
        # Spare slots at the end let every tile be whole.
        self._n_slots = -(-len(space.row) // _QUERIES) * _QUERIES + _QUERIES
        self._n_tiles = -(-(space.n_groups - space.first_reference) * LANES // _REFERENCES)
        self._n_stretches = -(-self._n_tiles // _WORD)
        planes = space.planes.reshape(-1, len(space.row))
        with _turn_on(self._device):
            self._padding = self._upload(space.padding, np.inf)
            self._folds = self._upload(space.query_fold, 0), self._upload(space.reference_fold, 0)
            # A last plane of zeros fills the lists of subsets that have fewer columns than others.
            self._planes = torch.zeros(
                (len(planes) + 1, self._n_slots), dtype=torch.float32, device=self._device
            )
            self._planes[:-1, : len(space.row)] = torch.from_numpy(planes)
        self._blank = len(planes)

    def predict(self, batch: Batch, answers: np.ndarray, walks: Walks, n_threads: int) -> None:
        ballot, count = ballot_for(answers), partial(walks.call, vote_marked, self._space, 0, batch)
        waiting: list[Future[None]] = []
        with ThreadPoolExecutor(n_threads) as pool:
            for tasks in self._launches(batch):
                earlier = waiting
                waiting = [pool.submit(count, *task, ballot) for task in tasks]
                # Marks must not pile up where the vote is the slower side.
                for future in earlier:
                    future.result()
            for future in waiting:
                future.result()

    def _launches(self, batch: Batch) -> Iterator[list[tuple[int, int, int, Marks]]]:
        """For each launch, its parts as (subset, first group, last group, marks)."""
        n_queries, per_query = self._space.n_queries, self._n_stretches * _REFERENCES
        widest = len(batch.parent) + int(np.diff(batch.starts).max())
        n_cells = max(n_queries * per_query, self._n_slots * (widest + 64))
        n_subsets = int(np.clip(MOST_WORDS // n_cells, 1, _MOST_SUBSETS))
        n_rows = max(1, MOST_WORDS // per_query // _QUERIES) * _QUERIES
        for subset in range(0, batch.n_subsets, n_subsets):
            subsets = range(subset, min(subset + n_subsets, batch.n_subsets))
            with _turn_on(self._device):
                packed, options, limits = self._find_limits([batch.columns(index) for index in subsets])
            for first in range(0, n_queries, n_rows):
                rows = range(first, min(first + n_rows, n_queries))
                with _turn_on(self._device):
                    places, words = self._mark(packed, options, limits, rows)
                yield list(_split(places, words, subsets, rows, per_query))

    def _find_limits(self, subsets: list[np.ndarray]) -> tuple[tuple[Any, ...], dict[str, Any], torch.Tensor]:
        space, kind = self._space, self._space.kind
        products = [columns[kind[columns] == PRODUCT] for columns in subsets]
        others = [columns[kind[columns] != PRODUCT] for columns in subsets]
        n_products, n_others = max(map(len, products)), max(map(len, others))
        # Longer steps through a deep subset would not fit the shared memory of smaller GPUs.
        step = next((step for step in (16, 32, 64) if n_products <= step), 32)
        depth = max(1, -(-n_products // step)) * step
        lists = np.full((len(subsets), depth + 2 * n_others), self._blank)
        for entries, own, other in zip(lists, products, others, strict=True):
            entries[: len(own)] = own
            entries[depth::2][: len(other)] = other
            entries[depth + 1 :: 2][: len(other)] = np.where(
                kind[other] == MISMATCH, -1, space.upper_plane[other]
            )
        listed = torch.from_numpy(lists).to(self._device)

        panels = self._planes[listed[:, :depth]].transpose(1, 2).contiguous()
        panels.view(torch.int32).add_(1 << _LOST_BITS - 1).bitwise_and_(-1 << _LOST_BITS)
        magnitudes = panels.square().sum(2)
        norms = magnitudes + self._padding
        for magnitude, other in zip(magnitudes, others, strict=True):
            if len(ranged := other[kind[other] == INTERVAL]):
                magnitude += float(np.maximum(space.low[ranged] ** 2, space.high[ranged] ** 2).sum())

        first_reference, further = space.first_reference * LANES, listed[:, depth:].contiguous()
        arrays = panels, norms, further, self._planes, *self._folds
        packed = *arrays, self._n_slots, first_reference, self._n_tiles, depth, n_others
        options = {"STEP": step, "IS_DEEP": depth > step, "HAS_OTHERS": n_others > 0, "num_warps": 8}
        limits = torch.empty_like(norms)
        # Matrix units cut their sums off where the processor would round them.
        rate = (n_products + n_others + 16) * 2.0**-22
        grid = -(-space.n_queries // _QUERIES), len(subsets)
        kernels.find_limits[grid](*packed, magnitudes, limits, rate, space.k, **options)
        return packed, options, limits

    def _mark(
        self, packed: tuple[Any, ...], options: dict[str, Any], limits: torch.Tensor, rows: range
    ) -> tuple[np.ndarray, np.ndarray]:
        n_words = len(limits) * len(rows) * self._n_stretches * _REFERENCES
        marks = torch.empty(n_words, dtype=torch.int32, device=self._device)
        grid = -(-len(rows) // _QUERIES), self._n_stretches, len(limits)
        kernels.mark_candidates[grid](*packed, limits, marks, rows.start, len(rows), **options)
        places = marks.nonzero().ravel()
        # A copy that does not block lands in pinned memory, which is several times quicker to fill.
        found = torch.stack([places.int(), marks[places]]).to("cpu", non_blocking=True)
        torch.cuda.current_stream().synchronize()
        return found[0].numpy(), found[1].numpy().view(np.uint32)

    def _upload(self, array: np.ndarray, fill: float) -> torch.Tensor:
        spare = self._n_slots - len(array)
        return torch.nn.functional.pad(torch.from_numpy(array).to(self._device), (0, spare), value=fill)


def _split(
    places: np.ndarray, words: np.ndarray, subsets: range, rows: range, per_query: int
) -> Iterator[tuple[int, int, int, Marks]]:
    for index, subset in enumerate(subsets):
        origin = (index * len(rows) - rows.start) * per_query
        for first in rows[::_QUERIES_PER_VOTE]:
            start = places.searchsorted(np.int32(origin + first * per_query))
            marks = Marks(places[start:], words[start:], origin, per_query, _REFERENCES)
            yield subset, first // LANES, -(-min(first + _QUERIES_PER_VOTE, rows.stop) // LANES), marks
