"""When a search has to stop."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

from swarmsift.search.batches import Mask
from swarmsift.search.checks import check_number
from swarmsift.search.progress import ProgressBar


@dataclass(frozen=True)
class Progress:
    """What a callback is told: the best mask so far, its score, and the subsets and seconds spent."""

    best: Mask
    score: float
    n_evals: int
    elapsed: float


class Budget:
    """The limits of a search. Several engines may share one; its clock starts when it is made.

    Args:
        max_evals: The number of distinct subsets to score.
        time_limit: Seconds.
        patience: Stop after this many subsets in a row that do not raise the best fitness.
        callback: Called with a `Progress` after each batch that scored something new. A true result stops
            the search.
        verbose: Show a progress bar if standard error is a terminal.
    """

    def __init__(
        self,
        max_evals: int | None = None,
        time_limit: float | None = None,
        patience: int | None = None,
        callback: Callable[[Progress], object] | None = None,
        verbose: bool = False,
    ) -> None:
        for name, count in (("max_evals", max_evals), ("patience", patience)):
            if count is not None:
                check_number(name, count, 1, whole=True)
        if time_limit is not None:
            check_number("time_limit", time_limit)
        if callback is not None and not callable(callback):
            raise ValueError(f"callback must be a function of one argument, not {callback!r}.")
        self.max_evals, self.time_limit, self.patience = max_evals, time_limit, patience
        self.callback, self.verbose = callback, verbose
        self.n_evals = 0
        self._reason: str | None = None
        self._started = time.monotonic()
        self._expected: int | None = None
        self._bar = ProgressBar() if verbose else None

    @property
    def remaining(self) -> int | None:
        """The subsets left of `max_evals`, or None without one."""
        return None if self.max_evals is None else max(0, self.max_evals - self.n_evals)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def stop_reason(self) -> str | None:
        """None, "max_evals", "time_limit", "patience", "callback" or "interrupted"."""
        if self._reason is None:
            if self.max_evals is not None and self.n_evals >= self.max_evals:
                self._reason = "max_evals"
            elif self.time_limit is not None and self.elapsed >= self.time_limit:
                self._reason = "time_limit"
        return self._reason

    def stop(self, reason: str) -> None:
        """End the search. The first reason stands, except that an interruption always shows."""
        if self._reason is None or reason == "interrupted":
            self._reason = reason

    def announce(self, n_subsets: int, message: str) -> None:
        """State how many more subsets the search is going to score."""
        self._expected = self.n_evals + n_subsets
        if self.verbose:
            print(message, file=sys.stderr)

    def spend(self, n_subsets: int, best_score: float) -> None:
        self.n_evals += n_subsets
        if self._bar is not None:
            total = min(filter(None, (self.max_evals, self._expected)), default=None)
            self._bar.update(self.n_evals, total, best_score)

    def report(self, best: Mask, score: float) -> None:
        if self.callback is not None and self.callback(
            Progress(best.copy(), score, self.n_evals, self.elapsed)
        ):
            self.stop("callback")

    def close(self) -> None:
        """Take the progress bar off the screen; it comes back if the search goes on."""
        if self._bar is not None:
            self._bar.close()
