"""What the rest of the package may ask of a model."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from swarmsift.data import Dataset, Table, Target
from swarmsift.data.citation import Description
from swarmsift.data.schema import Schema
from swarmsift.data.target import Output
from swarmsift.models.formula import LinearFormula
from swarmsift.models.plan import Plan, Predictor
from swarmsift.models.ranking import Ranking, RankingTask


class FittedModel:
    """A model that has learnt from some rows. It is shown tables with the same columns and codes."""

    outputs: tuple[Output, ...]
    keeps_training_rows = False

    def respond(self, table: Table, output: Output, device: str = "cpu") -> np.ndarray:
        """One subset's predictions, as `Predictor.predict` describes them."""
        raise NotImplementedError

    def respond_each(self, table: Table, outputs: Iterable[Output], device: str = "cpu") -> list[np.ndarray]:
        return [self.respond(table, output, device) for output in outputs]

    def as_estimator(self, table: Table) -> tuple[Any, Any] | None:
        """The scikit-learn estimator inside, if there is one, and the table as that takes it."""
        return None

    def formula(self, schema: Schema, target: Target) -> LinearFormula | None:
        """What it works out, if that is a weighted sum. The arguments name columns and classes."""
        return None


class AddsUpEvidence(FittedModel):
    """One whose outputs all follow from the same sums, which are so worked out only once."""

    def evidence(self, table: Table) -> np.ndarray:
        raise NotImplementedError

    def output(self, evidence: np.ndarray, output: Output) -> np.ndarray:
        raise NotImplementedError

    def respond(self, table: Table, output: Output, device: str = "cpu") -> np.ndarray:
        return self.output(self.evidence(table), output)

    def respond_each(self, table: Table, outputs: Iterable[Output], device: str = "cpu") -> list[np.ndarray]:
        evidence = self.evidence(table)
        return [self.output(evidence, output) for output in outputs]


class Model:
    """An unfitted model with its settings.

    Attributes:
        name: What the output calls it.
        tasks: The kinds of target that it can predict; None for any.
        default_cv: The folds on which a search scores it unless told otherwise.
        is_cheap: Whether a search may ask for thousands of fits. This rests on the model alone, so that a
            table or a metric which rules out the fast path changes the time and not the answer.
        appetite: Above 1 where its own penalty tames weak columns, so that it gains from more of them.
        guides_smoothly: Whether the default method judges it by its probabilities, whatever the metric.
        prepares_columns_alone: Whether its fast path costs so much a column that unused ones are best left
            out.
        votes: Whether the nearest rows vote on the class, so that identical rows are a risk.
    """

    name: str
    tasks: tuple[str, ...] | None = None
    default_cv: str | int = 5
    is_cheap = False
    appetite = 1.0
    guides_smoothly = False
    prepares_columns_alone = False
    votes = False
    runs_on_gpu = False

    def configured(self, params: dict[str, Any], seed: int) -> Self:
        """A copy with these parameters, and with a seed wherever it had none."""
        raise NotImplementedError

    def parameter_names(self) -> set[str]:
        return set()

    def for_grid(self, names: set[str], task: str) -> Model:
        """The model to use where a grid sets these parameters."""
        return self

    def choosing_among(self, n_rows: int, n_columns: int) -> Model:
        """The model to use on columns that are picked from so many, by so many rows."""
        return self

    def guide(self) -> Model:
        """The model that ranks and searches in its place. It then only settles a few finalists."""
        return self

    def hastened(self) -> Model:
        """A quicker version that orders subsets much as it does, for comparing many of them."""
        return self

    def as_rival(self) -> Model:
        """The version that challenges another model's choice, and so scores only a few subsets."""
        return self.hastened()

    def rankings(self, task: RankingTask) -> list[Ranking]:
        """Its favourite first. By default, what nearest neighbours and a ridge regression make of the
        columns.
        """
        from swarmsift.models.knn.ranking import eliminations

        return eliminations(task)

    def most_columns(self, n_rows: int) -> int:
        """How many it can be fitted on in a moment, where nobody has asked for it by name."""
        return 2**62

    def widths(self, table: Table) -> np.ndarray:
        """What each column counts for toward `most_columns`."""
        return np.ones(table.shape[1], np.int64)

    def outputs(self, target: Target) -> tuple[Output, ...]:
        """What it can give, its plain prediction first."""
        return tuple(output for output in target.outputs if output not in ("decision", "margins"))

    def train(self, data: Dataset) -> FittedModel:
        """Learn from all rows and columns. Each row has a label."""
        raise NotImplementedError

    def predictor(self, plan: Plan, needs_estimator: bool = False) -> Predictor | None:
        """The fast path, if there is one: what `train` would predict, for many subsets at once.

        `needs_estimator` says that the metric may look inside a fitted scikit-learn estimator.
        """
        return None

    def describe(self) -> Description:
        """A phrase for a methods paragraph."""
        raise NotImplementedError


def with_params(estimator: Any, params: dict[str, Any], seed: int) -> Any:
    """A clone of a scikit-learn estimator, as `Model.configured` describes it."""
    from sklearn.base import clone

    known = estimator.get_params()
    seeds = {name: seed for name, value in known.items() if _leaf(name) == "random_state" and value is None}
    named = {_full_name(name, known): value for name, value in params.items()}
    return clone(estimator).set_params(**seeds | named)


def _leaf(name: str) -> str:
    return name.rpartition("__")[2]


def _full_name(name: str, known: dict[str, Any]) -> str:
    """``C`` may stand for ``svc__C`` where only one step has it."""
    matches = [name] if name in known else [full for full in known if _leaf(full) == name]
    if len(matches) != 1:
        raise ValueError(f"the model has no single parameter {name!r}; it has {', '.join(matches or known)}")
    return matches[0]
