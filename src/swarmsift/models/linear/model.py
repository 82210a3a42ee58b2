"""The built-in linear model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple

import numpy as np

from swarmsift.data import Dataset, Table, Target
from swarmsift.data.association import count_evident
from swarmsift.data.citation import Citation, Description
from swarmsift.data.schema import Schema
from swarmsift.data.target import Output
from swarmsift.models.built_in import BuiltIn
from swarmsift.models.formula import LinearFormula, Meaning
from swarmsift.models.linear.hazards import held_out_risks
from swarmsift.models.linear.ranking import forward_ridge, moderated_score_test
from swarmsift.models.linear.solver import Solution, solve
from swarmsift.models.losses import Loss, loss_for
from swarmsift.models.model import AddsUpEvidence
from swarmsift.models.per_fold import MOST_BYTES, FoldByFold
from swarmsift.models.plan import Plan, Predictor, Split
from swarmsift.models.preprocessor import Preprocessor, feature_counts, features_of
from swarmsift.models.ranking import Ranking, RankingTask

_COX = Citation(
    "Cox",
    1972,
    "Regression models and life-tables",
    "Journal of the Royal Statistical Society B 34, 187–220.",
)
_FEW_SUMS = 200
_GIVES: dict[str, Meaning] = {
    "classification": "log-odds",
    "regression": "amount",
    "survival": "log hazard ratio",
}


class PenalisedLinear(BuiltIn):
    """Ridge regression, or logistic regression under a ridge penalty, on standardised columns.

    A numeric gap takes the mean, and a far outlier counts as a near one. A nominal column becomes indicators.

    Args:
        alpha: Weighs half the coefficients' squares against the summed loss; None tunes it on the training
            rows, by leave-one-out.
    """

    name = "penalised_linear"
    tasks: tuple[str, ...] = ("classification", "regression")
    appetite = 1.1
    guides_smoothly = prepares_columns_alone = True

    def __init__(self, alpha: float | None = None) -> None:
        self.alpha = alpha

    def most_columns(self, n_rows: int) -> int:
        return max(2000, 20_000_000 // n_rows) if n_rows < 2000 else max(50, min(1000, 100_000_000 // n_rows))

    def widths(self, table: Table) -> np.ndarray:
        return feature_counts(table)

    def train(self, data: Dataset) -> FittedLinear:
        preprocessor, problem = _prepare(data)
        solution = problem.solve(problem.features, self._checked_alpha())
        return FittedLinear(preprocessor, solution, problem.loss, self.outputs(data.target))

    def predictor(self, plan: Plan, needs_estimator: bool = False) -> Predictor | None:
        if len(plan.splits) * len(plan.data) * feature_counts(plan.table).sum() * 8 > MOST_BYTES:
            return None
        return self._predictor(plan, self._checked_alpha())

    def _predictor(self, plan: Plan, alpha: float | None) -> Predictor:
        return _LinearPredictor(plan, alpha, self.outputs(plan.target))

    def rankings(self, task: RankingTask) -> list[Ranking]:
        return [forward_ridge(task)]

    def describe(self) -> Description:
        penalty = "tuned by leave-one-out" if self.alpha is None else f"of {self.alpha:g}"
        return Description(f"a linear model on standardised features, with a ridge penalty {penalty}")

    def _checked_alpha(self) -> float | None:
        if self.alpha is not None and not (isinstance(self.alpha, Real) and 0 <= self.alpha < np.inf):
            raise ValueError(f"alpha must be None or a number of at least 0, not {self.alpha!r}")
        return self.alpha


class Cox(PenalisedLinear):
    """Cox's proportional hazards under a ridge penalty, as scikit-survival's on standardised columns.

    `predict` gives the log of a row's hazard over that of an average row.
    """

    name = "cox"
    tasks = ("survival",)
    appetite = 1.33

    def choosing_among(self, n_rows: int, n_columns: int) -> Cox:
        """Columns picked from more than there are rows fit by luck, which tuning would take for signal."""
        return Cox(float(n_rows)) if self.alpha is None and n_columns > n_rows else self

    def _predictor(self, plan: Plan, alpha: float | None) -> Predictor:
        return _CoxPredictor(plan, alpha, self.outputs(plan.target))

    def rankings(self, task: RankingTask) -> list[Ranking]:
        """In a wide table, censored times cannot tell what a column adds, unless a few stand far out."""
        n_certain, n_likely = (count_evident(task.relevance, rate) for rate in (0.001, 0.2))
        if len(task.relevance) <= len(task.data) or (n_certain and n_likely <= 3 * n_certain + 2):
            return super().rankings(task)
        return [moderated_score_test(task)]

    def describe(self) -> Description:
        return Description(super().describe().text.replace("a linear", "a proportional hazards"), _COX)


@dataclass(eq=False)
class FittedLinear(AddsUpEvidence):
    preprocessor: Preprocessor
    solution: Solution
    loss: Loss
    outputs: tuple[Output, ...]

    def evidence(self, table: Table) -> np.ndarray:
        blocks = _feature_blocks(self.preprocessor, table)
        return np.hstack([_evidence(self.solution, np.ascontiguousarray(block)) for _, block in blocks])

    def output(self, evidence: np.ndarray, output: Output) -> np.ndarray:
        return self.loss.output(evidence, output)

    def formula(self, schema: Schema, target: Target) -> LinearFormula:
        (coefficients, intercept, penalty), loss = self.solution, self.loss
        is_score = "label" in self.outputs and "proba" not in self.outputs
        gives: Meaning = "score" if is_score else _GIVES[target.task]
        return LinearFormula.of(
            gives, loss.unit * coefficients, loss.centre + loss.unit * intercept,
            self.preprocessor, schema, target.decode(loss.codes).tolist(), bool(penalty > 0),
        )  # fmt: skip


class _Problem(NamedTuple):
    features: np.ndarray
    truth: np.ndarray
    weights: np.ndarray
    loss: Loss

    def solve(self, features: np.ndarray, alpha: float | None) -> Solution:
        return solve(features, self.truth, self.weights, self.loss, alpha)


def _prepare(data: Dataset) -> tuple[Preprocessor, _Problem]:
    preprocessor, loss = Preprocessor.fit(data.table, "robust"), loss_for(data.target, data.weights)
    weights = np.ones(len(data)) if data.weights is None else data.weights / data.weights.mean()
    return preprocessor, _Problem(_features(preprocessor, data.table), loss.truth(data.target), weights, loss)


def _features(preprocessor: Preprocessor, table: Table) -> np.ndarray:
    """(features, rows), made a block of rows at a time so that a long table is copied only once."""
    features = np.empty((preprocessor.widths.sum(), table.shape[0]))
    for rows, block in _feature_blocks(preprocessor, table):
        features[:, rows] = block
    return features


def _feature_blocks(preprocessor: Preprocessor, table: Table) -> Iterator[tuple[slice, np.ndarray]]:
    n_rows, step = table.shape[0], max(2000, 2**18 // int(preprocessor.widths.sum()))
    for start in range(0, n_rows, step):
        rows = slice(start, start + step)
        block = table if n_rows <= step else replace(table, matrix=table.matrix[rows])
        yield rows, preprocessor.transform(block).T


def _evidence(solution: Solution, features: np.ndarray) -> np.ndarray:
    """Feature by feature, so that a row's result is the same on any machine and beside any other rows."""
    evidence = np.repeat(solution.intercept[:, None], features.shape[1], axis=1)
    if evidence.size < _FEW_SUMS:  # the same sums in the same order, without a call for each feature
        terms = solution.coefficients[:, :, None] * features
        return np.concatenate([evidence[:, None], terms], axis=1).cumsum(axis=1)[:, -1]
    for coefficients, values in zip(solution.coefficients.T, features, strict=True):
        evidence += coefficients[:, None] * values
    return evidence


class _LinearPredictor(FoldByFold):
    def __init__(self, plan: Plan, alpha: float | None, outputs: tuple[Output, ...]) -> None:
        self._alpha, self._widths = alpha, feature_counts(plan.table)
        self._is_numeric = (self._widths == 1).all()
        super().__init__(plan, outputs, 5e-4 + len(plan.data) * self._widths.sum() * 1e-8)

    def _features_of(self, columns: np.ndarray) -> np.ndarray:
        return columns if self._is_numeric else features_of(self._widths, columns)

    def prepare(self, split: Split) -> tuple[_Problem, np.ndarray]:
        preprocessor, problem = _prepare(self.plan.data.take(split[0]))
        return problem, _features(preprocessor, self.plan.table.take(split[1]))

    def answer(
        self, prepared: tuple[_Problem, np.ndarray], columns: np.ndarray, output: Output
    ) -> np.ndarray:
        (problem, test), features = prepared, self._features_of(columns)
        solution = problem.solve(problem.features[features], self._alpha)
        return problem.loss.output(_evidence(solution, test[features]), output)


class _CoxPredictor(_LinearPredictor):
    def prepare(self, split: Split) -> tuple[_Problem, np.ndarray]:
        latest_first = np.argsort(-self.plan.target.values[split[0], 0], kind="stable")
        return super().prepare((split[0][latest_first], split[1]))

    def answer(
        self, prepared: tuple[_Problem, np.ndarray], columns: np.ndarray, output: Output
    ) -> np.ndarray:
        (problem, test), features = prepared, self._features_of(columns)
        # Past so many features, a Hessian costs more than the plain solver's many small steps.
        if self._alpha is None or not 0 < len(features) <= min(len(problem.weights), 150):
            return super().answer(prepared, columns, output)
        return held_out_risks(
            problem.features, test, features, problem.truth, problem.weights, float(self._alpha)
        )
