"""Weka's NaiveBayes: what each fold learns, and the exact log-likelihoods that follow from it."""

import math
from typing import NamedTuple

import numpy as np

from swarmsift.models.compiler.jit import inlined, lean_kernel
from swarmsift.models.compiler.threads import share
from swarmsift.models.plan import Plan, Round

_LEAST_LIKELIHOOD = 1e-75
_DEFAULT_PRECISION = 0.01
# The entries of a numeric column. The mean and the deviation are in steps of the precision.
_PRECISION, _MEAN, _DEVIATION = 0, 1, 2


class Likelihoods(NamedTuple):
    """``entries[fold, start[column] + i, class]`` is a level's log-likelihood, or one of a numeric column's
    three figures. The last entry is the log-prior."""

    entries: np.ndarray
    start: np.ndarray
    levels: np.ndarray
    values: np.ndarray
    # The row and the fold of each prediction.
    rows: np.ndarray
    fold: np.ndarray


def entry_starts(levels: np.ndarray) -> np.ndarray:
    return np.cumsum([0, *np.where(levels > 0, levels, 3)])


def learn(plan: Plan) -> Likelihoods:
    levels = np.array(plan.table.levels, np.int64)
    start = entry_starts(levels)
    entries = np.zeros((len(plan.splits), start[-1] + 1, plan.n_classes))
    fold = np.repeat(np.arange(len(plan.splits)), np.diff(plan.bounds))
    values = np.require(plan.table.values, requirements=["C", "W"])
    first = 0
    for round_ in plan.rounds:
        last = first + round_.test_fold[-1] + 1
        _learn_round(plan, round_, start, entries[first:last])
        first = last
    return Likelihoods(entries, start, levels, values, plan.rows.astype(np.int64), fold)


def _learn_round(plan: Plan, round_: Round, start: np.ndarray, entries: np.ndarray) -> None:
    labels, values, levels = plan.target.values[round_.pool], plan.table.values, plan.table.levels
    weights = np.ones(len(labels)) if plan.weights is None else plan.weights[round_.pool]

    def count(codes: np.ndarray, n_codes: int) -> np.ndarray:
        """The training weight of each (fold, code, class), plus one. Code -1 is a gap."""
        shape = (len(entries) + 1, n_codes + 1, plan.n_classes)
        cell = np.ravel_multi_index((round_.pool_fold, codes, labels), shape, mode="wrap")
        held = np.bincount(cell, weights, math.prod(shape)).reshape(shape)[:, :-1]
        return held.sum(axis=0) - held[:-1] + 1

    def learn_columns(first: int, last: int) -> None:
        step = max(1, 2**22 // len(labels))
        for at in range(first, last, step):
            part = slice(at, min(at + step, last))
            columns = np.ascontiguousarray(values[round_.pool, part].T)
            for column in np.flatnonzero(levels[part]):
                counts = count(np.nan_to_num(columns[column], nan=-1).astype(np.int64), levels[at + column])
                entries[:, start[at + column] : start[at + column + 1]] = np.log(
                    counts / counts.sum(axis=1, keepdims=True)
                )
            numeric = levels[part] == 0
            order = np.argsort(columns[numeric], axis=1)
            ascending = np.take_along_axis(columns[numeric], order, axis=1)
            sample = _Sample(ascending, round_.pool_fold[order], labels[order], weights[order])
            scratch = np.empty(len(labels)), np.empty(plan.n_classes)
            _learn_numeric(sample, start[part][numeric], entries, *scratch)

    classes = count(np.zeros(len(labels), np.int64), 1)[:, 0]
    entries[:, -1] = np.log(classes / classes.sum(axis=1, keepdims=True))
    share(learn_columns, len(levels), plan.n_threads, len(entries) * len(labels) * len(levels) * 5e-9)


class _Sample(NamedTuple):
    """(columns, rows) arrays, each column in the order of its own values, with the gaps last."""

    values: np.ndarray
    fold: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


@lean_kernel
def _learn_numeric(
    sample: _Sample, start: np.ndarray, entries: np.ndarray, steps: np.ndarray, totals: np.ndarray
) -> None:
    for column in range(len(start)):
        values, held_out = sample.values[column], sample.fold[column]
        labels, weights = sample.labels[column], sample.weights[column]
        n_present = len(values)
        while n_present and math.isnan(values[n_present - 1]):
            n_present -= 1
        for fold in range(len(entries)):
            figures = entries[fold, start[column] :]
            means, deviations = figures[_MEAN], figures[_DEVIATION]
            precision = _mean_gap(values[:n_present], held_out, fold)
            for code in range(len(totals)):
                totals[code], figures[_PRECISION, code] = 0.0, precision
            for row in range(n_present):
                steps[row] = np.rint(values[row] / precision)
            for row in range(n_present):
                if held_out[row] != fold:
                    totals[np.uint64(labels[row])] += weights[row]
                    means[np.uint64(labels[row])] += weights[row] * steps[row]
            for code in range(len(totals)):
                means[code] = means[code] / totals[code] if totals[code] else 0.0
            for row in range(n_present):
                if held_out[row] != fold:
                    gap = steps[row] - means[np.uint64(labels[row])]
                    deviations[np.uint64(labels[row])] += weights[row] * gap * gap
            for code in range(len(totals)):
                variance = deviations[code] / totals[code] if totals[code] else 0.0
                deviations[code] = max(math.sqrt(variance), 1 / 6)


@inlined
def _mean_gap(ascending: np.ndarray, held_out: np.ndarray, fold: int) -> float:
    # Summed gap by gap, as Weka does: the last bit decides how a value halfway between two steps rounds.
    total, n_gaps, previous = 0.0, 0, np.nan
    for row in range(len(ascending)):
        if held_out[row] != fold:
            if ascending[row] > previous:
                total += ascending[row] - previous
                n_gaps += 1
            previous = ascending[row]
    return total / n_gaps if n_gaps else _DEFAULT_PRECISION


@inlined
def _normal_below(z: float) -> float:
    tail = 0.5 * math.erfc(abs(z) * math.sqrt(0.5))
    return 1 - tail if z > 0 else tail


@inlined
def add_column(model: Likelihoods, position: int, column: int, totals: np.ndarray) -> None:
    """Add each class's log-likelihood of one cell to ``totals``."""
    value = model.values[model.rows[position], column]
    if math.isnan(value):
        return
    figures = model.entries[model.fold[position], model.start[column] :]
    if model.levels[column]:
        for code in range(len(totals)):
            totals[code] += figures[int(value), code]
        return
    precision = figures[_PRECISION, 0]
    step = np.rint(value / precision)
    for code in range(len(totals)):
        gap, deviation = step - figures[_MEAN, code], figures[_DEVIATION, code]
        mass = _normal_below((gap + 0.5) / deviation) - _normal_below((gap - 0.5) / deviation)
        likelihood = mass / precision
        totals[code] += math.log(
            min(likelihood, 1e300) if likelihood > _LEAST_LIKELIHOOD else _LEAST_LIKELIHOOD
        )


@lean_kernel
def tabulate(model: Likelihoods, first: int, table: np.ndarray) -> None:
    """Fill a zeroed (predictions, columns + 1, classes) table from prediction ``first``, the prior last."""
    for index in range(len(table)):
        for column in range(len(model.levels)):
            add_column(model, first + index, column, table[index, column])
        for code in range(table.shape[2]):
            table[index, -1, code] = model.entries[model.fold[first + index], -1, code]
