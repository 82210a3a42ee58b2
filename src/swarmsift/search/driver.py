"""Runs a strategy's generator against an engine, and deals with one that only repeats itself."""

import math
from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from swarmsift.search.enumeration import all_subsets
from swarmsift.search.space import Space
from swarmsift.search.strategy import Strategy

if TYPE_CHECKING:
    from swarmsift.search.engine import Engine

_IDLE_BATCHES = 10
_FRUITLESS_STARTS = 30
# A space counts as nearly spent when it is at most this many times what has been scored.
_NEARLY_SPENT = 4


def drive(strategy: Strategy, engine: "Engine", details: dict[str, Any]) -> None:
    """Run until the strategy ends or the engine stops. Under `max_evals`, restart it whenever it stalls."""
    fruitless = 0
    while not engine.ledger.stopped and fruitless < _FRUITLESS_STARTS:
        before = engine.archive.n_evals
        max_evals = int(engine.ledger.room) if engine.ledger.room < math.inf else None
        space = Space(engine.constraints.limits, engine.budget, max_evals, details, strategy.finite)
        stalled = _run_once(strategy, engine, space)
        if space.max_evals is None or not (stalled or space.open_ended):
            return
        fruitless = 0 if engine.archive.n_evals > before else fruitless + 1
        if fruitless == 3 and _sweep_if_nearly_spent(engine):
            return


def _run_once(strategy: Strategy, engine: "Engine", space: Space) -> bool:
    """Returns whether the strategy stalled: nothing new for long, and no end of its own in sight."""
    # Enough random neighbours to have tried nearly all; far more where stalling ends the search for good.
    idle_limit = min(4 * space.n_bits, 1000) * (1 if space.max_evals else 20)
    idle_batches = idle_rows = 0
    archive, ledger, answer = engine.archive, engine.ledger, None
    steps: Any = strategy.search(space, engine.rng)
    if not isinstance(steps, Generator):
        raise ValueError(
            f"{type(strategy).__name__}.search must be a generator: masks, scores = yield masks."
        )
    with closing(steps):
        while not ledger.stopped:
            try:
                proposal = steps.send(answer)
            except StopIteration:
                break
            before = archive.n_evals
            answer = engine.answer(proposal)
            if archive.n_evals > before or space.finite:
                idle_batches = idle_rows = 0
                continue
            idle_batches += 1
            idle_rows += len(answer[1]) or 1
            if idle_batches >= _IDLE_BATCHES and idle_rows >= idle_limit:
                return True
    return False


def _sweep_if_nearly_spent(engine: "Engine") -> bool:
    """Score the last subsets of a small space in order, since chance takes very long to hit them all."""
    limits, allowed = engine.constraints.limits, _NEARLY_SPENT * engine.archive.n_evals
    blocks = []
    for masks in all_subsets(limits):
        if (allowed := allowed - len(masks)) < 0:
            return False
        blocks.append(masks)
    for masks in blocks:
        engine.answer(masks)
    return True
