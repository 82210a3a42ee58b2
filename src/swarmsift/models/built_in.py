"""What the built-in models share. They take nominal columns and gaps as they are."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from swarmsift.data import Dataset, Table, as_table
from swarmsift.data.schema import Schema
from swarmsift.data.target import Output
from swarmsift.models.batch import Batch
from swarmsift.models.model import FittedModel, Model, with_params
from swarmsift.models.plan import Plan


class BuiltIn(Model, ClassifierMixin, BaseEstimator):
    """Also a plain estimator, so that the model which chose the columns can be the one that uses them."""

    is_cheap = True
    __metadata_request__fit: ClassVar = {"sample_weight": True}

    def configured(self, params: dict[str, Any], seed: int) -> Self:
        return with_params(self, params, seed)

    def parameter_names(self) -> set[str]:
        return set(self.get_params())

    def train(self, data: Dataset) -> FittedModel:
        return TrainingRows(self, data)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        task = self.tasks[0] if self.tasks and len(self.tasks) == 1 else "auto"
        data = Dataset.of(X, y, sample_weight=sample_weight, task=task).usable()
        self.schema_, self.target_, self.fitted_ = Schema.of(data.table), data.target, self.train(data)
        self.n_features_in_ = data.table.shape[1]
        self.__dict__.pop("classes_", None)
        if data.target.classes is not None:
            self.classes_ = data.target.classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.target_.decode(self._respond(X, self.fitted_.outputs[0]))

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if "proba" not in self.fitted_.outputs:
            raise ValueError("this model was not fitted on classes, so it gives no probabilities")
        return self._respond(X, "proba")

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy for classes, R² for amounts."""
        return self.target_.plain_score(y, self.predict(X), sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        if hasattr(self, "target_") and not hasattr(self, "classes_"):
            tags.estimator_type, tags.classifier_tags = "regressor", None
        return tags

    def _respond(self, X: Any, output: Output) -> np.ndarray:
        table = as_table(X)
        if table.names != self.schema_.names:
            raise ValueError("the columns differ from those that the model was fitted on, in name or order")
        return self.fitted_.respond(self.schema_.recode(table), output)


@dataclass(eq=False)
class TrainingRows(FittedModel):
    """A model that keeps its training rows, and answers by its fast path."""

    model: Model
    data: Dataset

    keeps_training_rows = True

    def __post_init__(self) -> None:
        self.outputs = self.model.outputs(self.data.target)

    def respond(self, table: Table, output: Output, device: str = "cpu") -> np.ndarray:
        known, (n_new, width) = self.data, table.shape
        both = Dataset(
            Table.from_values(np.vstack([known.table.values, table.values]), known.table.levels),
            known.target.holding(np.pad(known.target.values, (0, n_new))),
            np.arange(len(known) + n_new),
            weights=None if known.weights is None else np.pad(known.weights, (0, n_new)),
        )
        train, new = np.split(both.row_numbers, [len(known)])
        predictor = self.model.predictor(Plan(both, [(train, new)], known=train, device=device))
        assert predictor is not None
        return predictor.predict(Batch.of_all(width), output)[0]
