"""What the engine and each strategy cost, apart from the scoring.

    python benchmarks/engine.py          # microseconds per subset on 60 bits, beside one cross_val_score
    python benchmarks/engine.py --wide   # seconds and memory of the population methods on 50,000 bits

Own settings means no max_evals. Times are CPU time on one thread.
The objective's own time is measured apart and subtracted.
"""

import argparse
import time
import tracemalloc
import warnings

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from swarmsift.search import STRATEGIES, Budget, Constraints, Engine, optimize
from swarmsift.search.operators.initialisation import PopulationStrategy

SEEDS = 5


class AccuracyLike:
    """A cheap stand-in for an accuracy on 200 rows: a trend, noise that differs by subset, and many ties."""

    batch_size = 4096

    def __init__(self, n_bits):
        self.weights = np.random.default_rng(0).normal(size=(n_bits, 2)).astype(np.float32) / np.sqrt(n_bits)
        self.calls = None

    def score(self, masks):
        return self._record(self._of_masks, masks)

    def score_flips(self, parent, flips):
        return self._record(self._of_flips, parent, flips)

    def _record(self, method, *arguments):
        if self.calls is not None:
            self.calls.append((method, arguments))
        return method(*arguments)

    def _of_masks(self, masks):
        return self._accuracy(masks @ self.weights)

    def _of_flips(self, parent, flips):
        signs = np.where(parent[flips], -1, 1) * (flips >= 0)
        return self._accuracy(parent @ self.weights + (signs[..., None] * self.weights[flips]).sum(axis=1))

    def _accuracy(self, sums):
        return np.rint(200 * (0.75 + 0.04 * sums[:, 0] + 0.02 * np.sin(60 * sums[:, 1]))) / 200


def cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


class CountingEngine(Engine):
    """Also counts the proposals, most of which are repeats once a swarm has converged."""

    n_proposed = 0

    def answer(self, proposal):
        batch, scores = super().answer(proposal)
        self.n_proposed += len(scores)
        return batch, scores


def overhead(name, seed, max_evals, n_bits=60):
    """Seconds that are not the objective's, per proposed subset and per distinct one."""
    objective = AccuracyLike(n_bits)

    def run(kind):
        engine = kind(objective, Constraints(n_bits), Budget(max_evals), rng=np.random.default_rng(seed))
        return engine, engine.run(name)

    objective.calls = calls = []
    engine, result = run(CountingEngine)
    objective.calls = None
    total = min(cpu_seconds(lambda: run(Engine)) for _ in range(2))
    scoring = min(cpu_seconds(lambda: [method(*arguments) for method, arguments in calls]) for _ in range(2))
    return (total - scoring) / np.array([engine.n_proposed, result.n_evals + result.n_probes])


def peer_seconds():
    """One subset the usual way: 5-NN under cross_val_score on 208 rows and 30 columns."""
    X, y = make_classification(208, 30, random_state=0)
    return min(cpu_seconds(lambda: cross_val_score(KNeighborsClassifier(), X, y, cv=5)) for _ in range(10))


def small():
    peer = peer_seconds()
    print(f"cross_val_score: {peer * 1e6:,.0f} µs a subset\n")
    print(
        "| Method | Own settings | 2,000 subsets | The same, per proposal | cross_val_score / 2,000 subsets |"
    )
    print("|---|---|---|---|---|")
    for name in STRATEGIES:
        if name in ("exhaustive", "branch_and_bound"):  # too long on 60 bits without a budget
            own = "-"
        else:
            own = f"{np.median([overhead(name, seed, None)[1] for seed in range(SEEDS)]) * 1e6:.1f}"
        proposed, distinct = np.median([overhead(name, seed, 2000) for seed in range(SEEDS)], axis=0)
        print(f"| `{name}` | {own} | {distinct * 1e6:.1f} | {proposed * 1e6:.1f} | {peer / distinct:,.0f} |")


def wide(n_bits=50_000, max_evals=2000):
    print("| Method | Seconds, scoring included | Peak MB |\n|---|---|---|")
    objective = AccuracyLike(n_bits)
    for name, strategy in STRATEGIES.items():
        if issubclass(strategy, PopulationStrategy):
            optimize(objective, n_bits, name, 200, 0)  # loads Numba and the compiled steps
            tracemalloc.start()
            optimize(objective, n_bits, name, max_evals, 0)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            seconds = cpu_seconds(lambda name=name: optimize(objective, n_bits, name, max_evals, 0))
            print(f"| {name} | {seconds:.1f} | {peak / 1e6:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--wide", action="store_true", help="run the population methods on 50,000 bits")
    warnings.filterwarnings("ignore", "The relevant-features vector is empty")
    with threadpool_limits(1):
        wide() if parser.parse_args().wide else small()
