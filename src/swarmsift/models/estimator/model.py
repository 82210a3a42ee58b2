"""A scikit-learn estimator behind the `Model` interface."""

import inspect
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import ConvergenceWarning

from swarmsift.data import Dataset, Table, Target
from swarmsift.data.citation import Description
from swarmsift.data.schema import Schema
from swarmsift.data.target import Output
from swarmsift.models.estimator.boosters import tamed
from swarmsift.models.estimator.fast_paths import fast_predictor, has_fast_path
from swarmsift.models.estimator.formula import formula_of
from swarmsift.models.estimator.frames import FrameForm
from swarmsift.models.estimator.parts import (
    BOOSTERS,
    all_parts,
    fresh,
    is_estimator,
    last_step,
    library_of,
    settings_of,
)
from swarmsift.models.estimator.restrict import Restriction, unread_columns
from swarmsift.models.estimator.trees import TreeAdapter, adapted, is_tree_ensemble
from swarmsift.models.estimator.unseen import SeenLevels
from swarmsift.models.evidence import ABSENT
from swarmsift.models.formula import LinearFormula
from swarmsift.models.model import FittedModel, Model, with_params
from swarmsift.models.plan import Plan, Predictor
from swarmsift.models.preprocessor import Preprocessor

_NAME_READERS = ("ColumnTransformer", "FunctionTransformer")


@dataclass(frozen=True, eq=False)
class EstimatorModel(Model):
    """A user's estimator sees the user's own table. One that we name has a `key`."""

    estimator: Any
    key: str | None = None
    phrase: str | None = None

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.key or type(self._last_step).__name__

    @property
    def tasks(self) -> tuple[str, ...] | None:  # type: ignore[override]
        if isinstance(self._core, Model):
            return self._core.tasks
        if library_of(self._core) == "sksurv":
            return ("survival",)
        if not hasattr(self.estimator, "__sklearn_tags__"):
            return None
        kinds = {"classification": is_classifier, "regression": is_regressor}
        return tuple(task for task, is_kind in kinds.items() if is_kind(self.estimator)) or None

    @property
    def is_cheap(self) -> bool:  # type: ignore[override]
        return has_fast_path(self.estimator)

    @property
    def appetite(self) -> float:  # type: ignore[override]
        last = self._last_step
        is_linear = (
            type(last).__module__.startswith("sklearn.linear_model") or type(last).__name__ == "LinearSVC"
        )
        return 5 if is_classifier(last) and (is_linear or getattr(last, "kernel", None) == "linear") else 1

    @property
    def votes(self) -> bool:  # type: ignore[override]
        return type(self._last_step).__name__ == "KNeighborsClassifier" and self.is_cheap

    @property
    def runs_on_gpu(self) -> bool:  # type: ignore[override]
        return type(self._last_step).__name__.startswith("KNeighbors") and self.is_cheap

    @property
    def _last_step(self) -> Any:
        return last_step(self.estimator)[1]

    @property
    def _core(self) -> Any:
        """The model inside any pipelines, tuners and calibrators."""
        core = self._last_step
        while is_estimator(core) and not is_tree_ensemble(core):
            if (inner := _inner_model(core)) is None:
                break
            core = last_step(inner)[1]
        return core

    @property
    def _is_prepared(self) -> bool:
        """scikit-learn's models that we name get standardised numbers."""
        return self.key is not None and self.key not in BOOSTERS

    def get_params(self, deep: bool = False) -> dict[str, Any]:
        """What a checkpoint knows it by."""
        return {"estimator": self.estimator, "key": self.key}

    def configured(self, params: dict[str, Any], seed: int) -> Self:
        if not any(library_of(part) == "catboost" for part in all_parts(self.estimator)):
            return replace(self, estimator=with_params(self.estimator, params, seed))
        # CatBoost lists only the settings that it was given, and `clone` may refuse it.
        estimator = fresh(self.estimator)
        prefix, known = last_step(estimator)[0], estimator.get_params()
        seeds = {
            name: seed for name, value in known.items() if name.endswith("random_state") and value is None
        }
        named = {name if "__" in name else prefix + name: value for name, value in params.items()}
        return replace(self, estimator=estimator.set_params(**seeds | named))

    def guide(self) -> Model:
        from swarmsift.models.boosting.model import Boosting
        from swarmsift.models.linear.model import Cox

        if library_of(self._core) == "sksurv":
            return Cox()
        return Boosting() if is_tree_ensemble(self._core) else self

    def unread(self, table: Table) -> np.ndarray:
        """A mask of the columns that its settings tell it to drop."""
        return unread_columns(self.estimator, table.view)[table.view.positions]

    def outputs(self, target: Target) -> tuple[Output, ...]:
        methods = {"proba": "predict_proba", "decision": "decision_function", "margins": "decision_function"}
        # Until it is fitted, a stack hides the methods of its default final model.
        has_all = getattr(self._last_step, "final_estimator", "") is None
        return tuple(
            kind
            for kind in target.outputs
            if has_all or kind not in methods or hasattr(self.estimator, methods[kind])
        )

    def predictor(self, plan: Plan, needs_estimator: bool = False) -> Predictor | None:
        if needs_estimator:
            return None
        return fast_predictor(self.estimator, plan, self.outputs(plan.target), is_prepared=self._is_prepared)

    def train(self, data: Dataset) -> FittedEstimator:
        table, restriction = data.table, Restriction(data)
        estimator = tamed(restriction.apply(self.estimator))
        estimator = fresh(estimator if self._is_prepared else adapted(estimator, data))
        fitted = FittedEstimator(estimator, data.target.take(np.arange(0)))
        fitted.outputs = self.outputs(data.target)
        if self._is_prepared:
            fitted.preprocessor = Preprocessor.fit(table, "standard")
        elif not isinstance(estimator, TreeAdapter):
            fitted.takes_array, fitted.levels = (
                self._ignores_names and _is_numeric(table),
                SeenLevels.of(table),
            )
            fitted.form = None if fitted.takes_array else FrameForm.of(table)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The argument 'eval_set' is deprecated")
            if self.key:  # the user did not choose this model's number of iterations
                warnings.simplefilter("ignore", ConvergenceWarning)
            try:
                _fit(estimator, fitted.features(table), data.target.as_given(), data.weights)
            except Exception as error:
                restriction.blame(error)
                raise
        _drop_idle_adapter(estimator)
        return fitted

    def describe(self) -> Description:
        return Description(self.phrase or f"the model {' '.join(repr(self.estimator).split())}")

    @cached_property
    def _ignores_names(self) -> bool:
        """Whether all its parts are scikit-learn's own, and none can refer to a column by name."""
        return all(
            library_of(part) == "sklearn"
            and not type(part).__name__.startswith(_NAME_READERS)
            and getattr(part, "categorical_features", None) is None
            and not isinstance(getattr(part, "monotonic_cst", None), dict)
            for part in all_parts(self.estimator)
        )


@dataclass(eq=False)
class FittedEstimator(FittedModel):
    """`takes_array` spares scikit-learn the check of a small frame, which lasts longer than the fit."""

    predictor: Any
    target: Target
    preprocessor: Preprocessor | None = None
    takes_array: bool = False
    form: FrameForm | None = None
    levels: SeenLevels | None = None

    @property
    def estimator(self) -> Any:
        """Without any adapter around it."""
        return self.predictor.model if isinstance(self.predictor, TreeAdapter) else self.predictor

    def features(self, table: Table) -> Any:
        if self.preprocessor:
            return self.preprocessor.transform(table)
        if isinstance(self.predictor, TreeAdapter):
            return table
        if self.takes_array:
            return table.values.astype(table.view.precision)
        return table.source if self.form is None else self.form.cast(table)

    def as_estimator(self, table: Table) -> tuple[Any, Any]:
        if isinstance(adapter := self.predictor, TreeAdapter):
            is_idle = _is_numeric(table) and not (adapter.changes_labels or adapter.changes_columns)
            return adapter.model if is_idle else adapter, table.source
        features = table.source if self.takes_array else self.features(table)
        replaced = self.levels and self.levels.replaced(table, features, self.predictor.predict)
        return self.predictor, features if replaced is None else replaced

    def respond(self, table: Table, output: Output, device: str = "cpu") -> np.ndarray:
        features = self.features(table)
        try:
            return self._respond(features, output)
        except Exception:
            replaced = self.levels and self.levels.replaced(table, features, self.predictor.predict)
            if replaced is None:
                raise
            return self._respond(replaced, output)

    def _respond(self, features: Any, output: Output) -> np.ndarray:
        predictor = self.predictor
        if output == "value":
            return np.ravel(predictor.predict(features))
        if output == "risk":  # some of scikit-survival's models predict the time instead
            is_risk = getattr(last_step(predictor)[1], "_predict_risk_score", True)
            return np.ravel(predictor.predict(features)) * (1 if is_risk else -1)
        if output == "label":
            return self._codes(np.ravel(predictor.predict(features)))
        codes = self._codes(predictor.classes_)
        if output == "decision":
            return predictor.decision_function(features) * (1 if codes[1] > codes[0] else -1)
        answer = (predictor.predict_proba if output == "proba" else predictor.decision_function)(features)
        by_class = np.full((len(answer), self.target.n_classes), ABSENT[output])
        by_class[:, codes] = answer if answer.ndim == 2 else np.column_stack([-answer, answer])
        return by_class

    def formula(self, schema: Schema, target: Target) -> LinearFormula | None:
        if self.preprocessor is None:
            return None
        labels = getattr(self.estimator, "classes_", None)
        classes = [] if labels is None else target.decode(self._codes(labels)).tolist()
        return formula_of(self.estimator, self.preprocessor, schema, classes)

    def _codes(self, predicted: np.ndarray) -> np.ndarray:
        labels = self.target.labels
        order = np.argsort(labels)
        codes = order[np.searchsorted(labels, predicted, sorter=order) % len(order)]
        if not np.array_equal(labels[codes], predicted):
            raise ValueError("the model predicts something other than the target's classes; set the task")
        return codes


def _is_numeric(table: Table) -> bool:
    return not (table.is_sparse or table.levels.any() or table.dates or table.blanks)


def _drop_idle_adapter(pipeline: Any) -> None:
    """Where earlier steps have left nothing to adapt, the user finds their own model at the end."""
    name, last = getattr(pipeline, "steps", [("", None)])[-1]
    if isinstance(last, TreeAdapter) and not (last.changes_columns or last.changes_labels):
        pipeline.steps[-1] = name, last.model


def _fit(estimator: Any, features: Any, y: np.ndarray, weights: np.ndarray | None) -> None:
    if weights is None or (argument := _weight_argument(estimator)) is None:
        estimator.fit(features, y)
        return
    # Named in full, weights reach the model whatever it has or has not requested.
    with config_context(enable_metadata_routing=False):
        estimator.fit(features, y, **{argument: weights})


def _weight_argument(estimator: Any) -> str | None:
    """What its `fit` calls the weights, if it takes any. A tuner hands keywords on to its model."""
    prefix, last = last_step(estimator)
    parameters = inspect.signature(last.fit).parameters
    if "sample_weight" in parameters:
        return f"{prefix}sample_weight"
    takes_keywords = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    if not takes_keywords or type(last).__module__ == "sklearn.multiclass":  # these do only under routing
        return None
    inner = _inner_model(last)
    argument = "sample_weight" if inner is None else _weight_argument(inner)
    return argument and prefix + argument


def _inner_model(estimator: Any) -> Any:
    settings = settings_of(estimator)
    return settings.get("estimator", settings.get("regressor"))
