import io
import itertools
import subprocess
import sys
import time
from dataclasses import dataclass

import numpy as np
import pytest

from swarmsift.search import (
    PSOCO1,
    STRATEGIES,
    Budget,
    Constraints,
    Engine,
    Flips,
    Strategy,
    get_strategy,
    optimize,
)
from tests.search.problems import Recorded, all_masks, flat, outcome, planted, rugged, run


def engine_for(function, n_bits, budget=None, size_penalty=0.0, **constraints):
    bounds, rng = Constraints(n_bits, **constraints), np.random.default_rng(0)
    return Engine(Recorded(function), bounds, budget, size_penalty=size_penalty, rng=rng)


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only when told to."""
    now = [0.0]
    for name in ("monotonic", "perf_counter"):
        monkeypatch.setattr(time, name, lambda: now[0])
    return now


def slow(clock, seconds, function=np.sum):
    def tick(mask):
        clock[0] += seconds
        return function(mask)

    return tick


def test_evaluate_repairs_caches_and_stops_at_the_budget():
    engine = engine_for(lambda masks: masks @ [1, 2, 4], 3, Budget(3), include=[0])
    masks, scores = engine.evaluate(all_masks(3))
    assert masks[:, 0].all()
    assert scores.tolist() == [1, 1, 3, 3, 5, 5, -np.inf, -np.inf]
    assert (engine.budget.stop_reason, engine.budget.remaining, engine.result().score) == ("max_evals", 0, 5)


def test_infeasible_flips_are_skipped():
    engine = engine_for(lambda masks: masks @ [1, 2, 4, 8], 4, include=[0], exclude=[3], max_features=2)
    flips = Flips(np.array([1, 0, 0, 0], dtype=bool), np.array([[0, 1], [1, -1], [1, 2], [3, -1]]))
    assert engine.evaluate(flips)[1].tolist() == [-np.inf, 3, -np.inf, -np.inf]
    assert engine.result().n_evals == 1


def test_the_size_penalty_steers_but_is_not_reported():
    engine = engine_for(lambda masks: masks @ [0.8, 0.05], 2, size_penalty=0.2, widths=[1, 3])
    _, fitness = engine.evaluate(all_masks(2)[1:])
    assert fitness == pytest.approx([0.8 * 0.8 + 0.2 * 0.75, 0.8 * 0.05 + 0.2 * 0.25, 0.8 * 0.85])
    result = engine.result()
    assert (result.best.tolist(), result.score, list(result.front)) == ([True, False], 0.8, [1, 3, 4])
    assert {name for name, kind in STRATEGIES.items() if kind.default_size_penalty} == {"bat"}


def test_ties_go_to_the_smaller_then_the_earlier_subset():
    engine = engine_for(flat, 3)
    engine.evaluate(np.array([[1, 1, 0], [0, 0, 1], [1, 0, 0]]))
    assert engine.result().best.tolist() == [False, False, True]


def test_a_procedure_may_choose_the_result():
    engine = engine_for(lambda masks: masks @ [1, 2, 4], 3, Budget(2), max_features=2)
    engine.evaluate(np.eye(3)[:2])
    assert engine.result(best=[1, 0, 0]).score == 1
    unscored = engine.result(best=[1, 0, 1])
    assert (unscored.score, unscored.n_evals, unscored.n_probes) == (5, 2, 1)
    with pytest.raises(ValueError, match="meets the constraints"):
        engine.result(best=[1, 1, 1])


def test_engines_share_a_budget_and_a_run_may_take_part_of_it():
    budget = Budget(100)
    first = engine_for(rugged(20), 20, budget).run("annealing", max_evals=30)
    assert (first.n_evals, first.stop_reason, budget.remaining) == (30, None, 70)
    assert engine_for(rugged(20), 20, budget).run("bpso").n_evals == 70


def test_curve_gives_the_best_score_at_any_count():
    engine = engine_for(lambda masks: masks @ [2, 1, 4], 3)
    engine.evaluate(np.eye(3))
    np.testing.assert_equal(engine.result().curve([0, 1, 2, 3, 9]), [np.nan, 2, 2, 4, 4])


def test_with_every_bit_fixed_the_only_subset_is_scored():
    result = run("psoco1", lambda masks: masks @ [1, 2, 4], 3, include=[0, 2], exclude=[1])
    assert (result.score, result.n_evals) == (5, 1)


@pytest.mark.parametrize("name", ["bpso", "forward", "exhaustive", "annealing"])
def test_patience_is_exact_however_batches_are_cut(name):
    results = [run(name, Recorded(rugged(24), size), 24, budget=Budget(patience=25)) for size in (1, 4, 999)]
    assert outcome(results[0]) == outcome(results[1]) == outcome(results[2])
    history = results[0].history
    last_gain = history["evals"][history["fitness"].argmax()]
    assert (results[0].n_evals, results[0].stop_reason) == (last_gain + 25, "patience")


def test_the_callback_sees_progress_and_may_stop():
    calls = []
    result = optimize(np.sum, 30, "bpso", 999, 0, callback=lambda now: calls.append(now) or len(calls) == 3)
    assert [call.n_evals for call in calls] == [20, 40, 60]
    assert (result.stop_reason, result.score, result.best.sum()) == (
        "callback",
        calls[-1].score,
        calls[-1].best.sum(),
    )


@pytest.mark.parametrize("name", STRATEGIES)
def test_a_time_limit_stops_a_slow_function_promptly_with_a_feasible_subset(name, clock):
    result = optimize(
        slow(clock, 0.3), 25, name, time_limit=1, random_state=0, min_features=3, max_features=5
    )
    assert result.stop_reason == "time_limit"
    assert clock[0] <= 1.5
    assert 3 <= result.best.sum() == result.score <= 5


@pytest.mark.parametrize("name", ["psoco1", "bpso", "forward", "exhaustive"])
@pytest.mark.parametrize("at", [0, 50])
@pytest.mark.parametrize("seconds", [0, 1], ids=["within a chunk", "between chunks"])
def test_ctrl_c_keeps_the_best_so_far(name, at, seconds, clock):
    calls, seen = itertools.count(), []

    def function(mask):
        if next(calls) == at:
            raise KeyboardInterrupt
        seen.append(mask @ np.arange(20))
        return seen[-1]

    result = optimize(slow(clock, seconds, function), 20, name, random_state=0)
    assert (result.stop_reason, result.n_evals + result.n_probes) == ("interrupted", len(seen))
    assert result.score == result.best @ np.arange(20) == max(seen[result.n_probes :])


def test_ctrl_c_in_evaluate_stops_the_budget():
    def interrupt(masks):
        raise KeyboardInterrupt

    engine = engine_for(interrupt, 3)
    assert engine.evaluate(np.eye(3))[1].tolist() == [-np.inf] * 3
    assert engine.budget.stop_reason == "interrupted"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "verbose", "drawn"),
    [(Terminal, True, True), (Terminal, False, False), (io.StringIO, True, False)],
)
def test_the_bar_is_drawn_only_on_a_terminal(stream, verbose, drawn, clock, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", stream())
    optimize(slow(clock, 1), 20, "random", 5, 0, verbose=verbose)
    assert "3 of 5 subsets" in sys.stderr.getvalue() if drawn else sys.stderr.getvalue() == ""


def test_importing_needs_numpy_only():
    heavy = {"rich", "sklearn", "scipy", "numba", "pandas"}
    code = f"import sys, swarmsift.search; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


class Count:
    batch_size = 10_000

    def score(self, masks):
        return masks.sum(axis=1)


def test_exhaustive_states_its_count_and_remembers_only_improvements(capsys):
    engine = Engine(Count(), Constraints(25), Budget(50_000, verbose=True), rng=np.random.default_rng(0))
    result = engine.run("exhaustive")
    assert (result.n_evals, result.details["n_subsets"], list(result.front)) == (
        50_000,
        2**25 - 1,
        [1, 2, 3, 4, 5],
    )
    assert not engine.archive.scores
    assert "33,554,431 subsets" in capsys.readouterr().err


def test_a_full_archive_forgets_the_steps_of_a_greedy_walk(monkeypatch):
    expected = outcome(run("forward", rugged(40), 40))
    monkeypatch.setattr("swarmsift.search.archive.MAX_ENTRIES", 100)
    engine = engine_for(rugged(40), 40)
    assert outcome(engine.run("forward")) == expected
    assert len(engine.archive.scores) <= 100


def test_exhaustive_refuses_a_hopeless_space():
    with pytest.raises(ValueError, match=r"2\^60.*max_features"):
        run("exhaustive", flat, 60)
    assert run("exhaustive", flat, 60, max_features=2).n_evals == 60 + 1770


class Stuck(Strategy):
    def search(self, space, rng):
        while True:
            yield np.ones(space.n_bits)


@dataclass
class Mutation(Strategy):
    rate: float = 0.1

    def search(self, space, rng):
        masks, scores = yield rng.random((10, space.n_bits)) < 0.5
        while True:
            best = masks[scores.argmax()]
            masks, scores = yield np.vstack([best, best ^ (rng.random((9, space.n_bits)) < self.rate)])


@pytest.mark.parametrize("max_evals", [None, 100])
def test_a_strategy_that_only_repeats_itself_is_stopped(max_evals):
    assert run(Stuck, flat, 10, max_evals).n_evals == 1


def test_a_users_strategy_gets_budget_and_constraints():
    result = run(Mutation(rate=0.05), planted(30, [4, 20]), 30, 1000, include=[0], max_features=10)
    assert (np.flatnonzero(result.best).tolist(), result.n_evals) == ([0, 4, 20], 1000)


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        (np.ones((2, 3)), r"shape \(batch, 5\)"),
        (Flips(np.ones(5), np.arange(5)), "one row of bit indices"),
        (Flips(np.ones(5), np.array([[2, 2]])), "one bit twice"),
    ],
)
def test_malformed_batches_are_refused(batch, cause):
    class Wrong(Strategy):
        def search(self, space, rng):
            yield batch

    with pytest.raises(ValueError, match=cause):
        run(Wrong(), flat, 5)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"search": "auto"}, "FeatureSelector"),
        ({"search": "psoko1"}, "did you mean 'psoco1'"),
        ({"search": 3}, "Strategy"),
        ({"search": PSOCO1(swarm_size=0)}, "swarm_size must be a whole number of at least 1"),
        ({"search": PSOCO1(window=15)}, "window must be a number from 0 to 1"),
        ({"search": PSOCO1(init="chaos")}, "logistic, tent, sinusoidal"),
        ({"max_evals": 0}, "max_evals"),
        ({"time_limit": float("nan")}, "time_limit"),
        ({"callback": 3}, "callback"),
        ({"size_penalty": 2}, "size_penalty"),
        ({"n_bits": 0}, "n_bits"),
        ({"function": lambda mask: None}, "one number"),
        ({"function": lambda mask: np.nan}, "NaN for every vector"),
    ],
)
def test_optimize_names_bad_input(settings, cause):
    with pytest.raises(ValueError, match=cause):
        optimize(**{"function": np.sum, "n_bits": 5} | settings)


def test_optimize_allows_the_empty_vector_unless_told_not_to():
    assert optimize(lambda mask: -mask.sum(), 6, "bpso", 100, 0).score == 0
    assert optimize(lambda mask: -mask.sum(), 6, "bpso", 100, 0, min_features=1).score == -1


def test_optimize_counts_nan_in_a_warning():
    with pytest.warns(UserWarning, match="NaN for 4 vectors"):
        assert optimize(lambda mask: np.nan if mask[0] else mask.sum(), 3, "exhaustive").score == 2


def test_a_function_may_overwrite_its_argument():
    def destructive(mask):
        total = mask.sum()
        mask[:] = False
        return total

    assert outcome(optimize(destructive, 20, "bpso", 99, 0)) == outcome(optimize(np.sum, 20, "bpso", 99, 0))


def test_settings_can_be_changed_the_scikit_learn_way():
    assert get_strategy("PSOCO1").set_params(swarm_size=5) == PSOCO1(swarm_size=5)
    with pytest.raises(ValueError, match="no setting 'size'"):
        PSOCO1().set_params(size=5)
