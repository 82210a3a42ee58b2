"""Sharing the work of kernels that release the GIL between threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# Starting threads takes about a tenth of this, so a shorter job stays on the caller's thread.
_WORTH_A_THREAD = 1e-3


def share(work: Callable[[int, int], object], n_items: int, n_threads: int, seconds: float) -> None:
    """Call ``work(first, last)`` on even shares of ``range(n_items)``; ``seconds`` estimates the whole job.

    No pool outlives the call, which keeps a forked child safe.
    """
    n_shares = min(n_threads, n_items, int(seconds / _WORTH_A_THREAD) + 1)
    if n_shares <= 1:
        work(0, n_items)
        return
    bounds = [n_items * index // n_shares for index in range(n_shares + 1)]
    with ThreadPoolExecutor(n_shares - 1) as pool:
        others = [pool.submit(work, bounds[index], bounds[index + 1]) for index in range(1, n_shares)]
        work(0, bounds[1])
        for other in others:
            other.result()


def each[Result](
    function: Callable[..., Result], tasks: Sequence[tuple[Any, ...]], n_threads: int, seconds: float
) -> list[Result]:
    """``function(*task)`` for each task, in order."""
    results: list[Any] = [None] * len(tasks)

    def work(first: int, last: int) -> None:
        results[first:last] = [function(*task) for task in tasks[first:last]]

    share(work, len(tasks), n_threads, seconds)
    return results
