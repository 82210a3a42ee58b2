"""The built-in naive Bayes model."""

from dataclasses import dataclass

import numpy as np

from swarmsift.data import Dataset, Table
from swarmsift.data.citation import Citation, Description
from swarmsift.data.target import Output
from swarmsift.models.bayes.likelihood import Likelihoods, entry_starts, learn, tabulate
from swarmsift.models.bayes.predictor import BayesPredictor
from swarmsift.models.built_in import BuiltIn
from swarmsift.models.evidence import normalise
from swarmsift.models.model import AddsUpEvidence
from swarmsift.models.plan import Plan, Predictor

_SOURCE = Citation(
    "John and Langley",
    1995,
    "Estimating continuous distributions in Bayesian classifiers",
    "Uncertainty in Artificial Intelligence 11, 338–345.",
)
_BLOCK_CELLS = 2**18


class NaiveBayes(BuiltIn):
    """Weka's NaiveBayes: counts with Laplace's correction, and normal densities at a column's precision."""

    name = "nb"
    tasks = ("classification",)
    default_cv = 10

    def train(self, data: Dataset) -> FittedBayes:
        rows = np.arange(len(data))
        learnt = learn(Plan(data, [(rows, rows[:1])]))
        return FittedBayes(learnt.entries[0], learnt.levels)

    def predictor(self, plan: Plan, needs_estimator: bool = False) -> Predictor:
        return BayesPredictor(plan)

    def describe(self) -> Description:
        return Description("a naive Bayes model", _SOURCE)


@dataclass(eq=False)
class FittedBayes(AddsUpEvidence):
    """One fold's `Likelihoods`. It keeps no training row."""

    entries: np.ndarray
    levels: np.ndarray

    outputs = BayesPredictor.outputs

    def evidence(self, table: Table) -> np.ndarray:
        """(rows, classes) joint log-likelihoods."""
        (n_rows, width), n_classes = table.shape, self.entries.shape[1]
        values, rows = np.require(table.values, requirements=["C", "W"]), np.arange(n_rows)
        start = entry_starts(self.levels)
        model = Likelihoods(self.entries[None], start, self.levels, values, rows, np.zeros_like(rows))
        totals, step = np.empty((n_rows, n_classes)), max(1, _BLOCK_CELLS // (width + 1) // n_classes)
        for first in range(0, n_rows, step):
            total = totals[first : first + step]
            terms = np.zeros((len(total), width + 1, n_classes))
            tabulate(model, first, terms)
            # In Weka's order, the prior first: the last bit can decide a tie.
            total[:] = terms[:, -1]
            for column in range(width):
                total += terms[:, column]
        return totals

    def output(self, evidence: np.ndarray, output: Output) -> np.ndarray:
        return evidence.argmax(axis=1).astype(np.int32) if output == "label" else normalise(evidence.copy())
