"""The model that is handed over: fitted on all rows, and fed by column name."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import narwhals
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from swarmsift.data import Dataset, Table, Target, as_table
from swarmsift.data.annotated import as_frame
from swarmsift.data.convert import series_from_other
from swarmsift.data.depth import DepthCorrection
from swarmsift.data.names import counted, listing, quote
from swarmsift.data.schema import Schema, spelling, with_blanks_filled
from swarmsift.data.source import cut
from swarmsift.data.target import Output
from swarmsift.models import FittedModel, Model
from swarmsift.models.storage import as_storable
from swarmsift.selection.levels import respelled


class DeliveredModel(BaseEstimator):
    """What `assess` gives as `result.model`.

    It takes a pandas or polars frame that has its columns in any order, with or without others, or an array
    with the columns of the table that it came from, or with only its own. An unseen level counts as a gap.

    Args:
        model: The model, with its parameters.
        columns: The names of the columns that it reads.

    Attributes:
        feature_names_in_: The columns that `predict` needs: all of them, where earlier steps transform them.
        depth_: The correction that it makes to sequencing counts, for which it needs all of them; or None.
        estimator_: A user's own estimator or pipeline as it was fitted, restricted to `columns`.
        classes_: The classes of the training rows, in the order of the columns of `predict_proba`.
        reading_: The options under which the training file was read, and which hold for a new one too.
    """

    def __init__(self, model: Model, columns: tuple[str, ...]) -> None:
        self.model = model
        self.columns = columns

    @classmethod
    def train(
        cls,
        model: Model,
        data: Dataset,
        support: np.ndarray,
        earlier_steps: Any = None,
        depth: DepthCorrection | None = None,
    ) -> Self:
        """`data` is as it leaves any `depth` and `earlier_steps`, which are fitted."""
        chosen = data.select(support)
        parts = Schema.of(chosen.table), data.target, model.train(chosen)
        return cls(model, chosen.table.names).adopt(*parts, data.table.view.names, earlier_steps, depth)

    def adopt(
        self,
        schema: Schema,
        target: Target,
        fitted: FittedModel,
        inputs: tuple[str, ...],
        earlier_steps: Any = None,
        depth: DepthCorrection | None = None,
    ) -> Self:
        """Become fitted. `inputs` names the columns of the user's whole table."""
        self.schema_, self.trained_, self.earlier_steps_ = schema, fitted, earlier_steps
        self.fitted_ = fitted  # what answers: `trained_` itself, or its storable form
        self.reading_: dict[str, Any] = {"missing": [], "date_order": None}
        self.inputs_ = inputs if earlier_steps is None else earlier_steps.inputs
        self.depth_, needed = depth, {*self.columns, *(depth.columns if depth else ())}
        names = [name for name in self.inputs_ if earlier_steps or name in needed]
        self.feature_names_in_ = np.array(names if earlier_steps or depth else self.columns, object)
        self.n_features_in_ = len(self.feature_names_in_)
        self.target_, self.codes_ = target.holding(target.values[:0]), target.numbered()[1]
        if len(self.codes_):
            self.classes_ = target.decode(self.codes_)
        if hasattr(fitted, "estimator"):
            self.estimator_ = fitted.estimator
            self.fitted_ = as_storable(self.model, fitted, schema, target)
        return self

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the same model on the same columns of other rows."""
        task = self.target_.task if hasattr(self, "target_") else "auto"
        data = Dataset.of(X, y, sample_weight=sample_weight, task=task)
        data = data.with_table(with_blanks_filled(data.table)).usable()
        if depth := getattr(self, "depth_", None):
            _positions(data.table.names, depth.columns)
            data = data.with_table(depth.transform(data.table))
        if steps := getattr(self, "earlier_steps_", None):
            steps, data = steps.fit(data.select(_positions(data.table.names, steps.inputs)))
        chosen = data.select(_positions(data.table.names, self.columns))
        parts = Schema.of(chosen.table), data.target, self.model.train(chosen)
        return self.adopt(*parts, data.table.names, steps, depth)

    def predict(self, X: Any) -> np.ndarray:
        return self.target_.decode(self.respond(X, self.fitted_.outputs[0]))

    @property
    def predict_proba(self) -> Any:
        if "proba" not in self.fitted_.outputs:
            raise AttributeError("This model gives no probabilities.")

        def predict_proba(X: Any) -> np.ndarray:
            return self.respond(X, "proba")[:, self.codes_]

        return predict_proba

    def predict_frame(self, X: Any) -> pd.DataFrame:
        """The predictions and any probabilities side by side, as `swarmsift predict` writes them."""
        outputs = [output for output in self.fitted_.outputs if output not in ("decision", "margins")]
        frame = self.as_frame(*self.fitted_.respond_each(self.table_of(X), outputs))
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    def as_frame(self, predicted: np.ndarray, proba: np.ndarray | None = None) -> pd.DataFrame:
        """Responses in the target's codes, under names for a reader."""
        name = "risk" if self.fitted_.outputs[0] == "risk" else "prediction"
        columns = {name: self.target_.decode(predicted)}
        if proba is not None:
            pairs = zip(self.classes_, self.codes_, strict=True)
            columns |= {f"probability_{spelling(label)}": proba[:, code] for label, code in pairs}
        return pd.DataFrame(columns)

    def save(self, path: str | Path) -> None:
        """Write it as JSON, for `swarmsift.load_model` and `swarmsift predict`."""
        from swarmsift.selection.model_file import save_model

        save_model(self, path)
        if self.fitted_.keeps_training_rows:
            warnings.warn(
                f"{quote(Path(path).name)} holds the training rows of the model's columns, with their "
                "target; share it only as you would share those.",
                stacklevel=2,
            )

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        return self.target_.plain_score(y, self.predict(X), sample_weight)

    def respond(self, X: Any, output: Output) -> np.ndarray:
        return self.fitted_.respond(self.table_of(X), output)

    def table_of(self, X: Any) -> Table:
        """The model's columns, in its own codes."""
        needed = tuple(self.feature_names_in_)
        X, steps = as_frame(X, needed), filter(None, [self.depth_, self.earlier_steps_])
        if self.earlier_steps_ is None:
            table = read_columns(X, self.schema_.widened(needed), self.inputs_)
        else:
            table = pick_columns(X, needed, self.inputs_)
        for step in steps:
            table = step.transform(table)
        return table.select(_positions(table.names, self.columns))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if hasattr(self, "classes_") else "regressor"
        tags.input_tags.allow_nan = True
        return tags


def names_in(X: Any) -> tuple[str, ...] | None:
    """A frame's column names; None for an array."""
    if isinstance(X, Table):
        return X.names
    if isinstance(X, pd.DataFrame):
        return tuple(map(str, X.columns))
    return tuple(narwhals.from_native(X).collect_schema()) if hasattr(type(X), "schema") else None


def pick_columns(X: Any, wanted: tuple[str, ...], inputs: tuple[str, ...]) -> Table:
    """These columns alone are typed, so that nothing in the others can fail."""
    if isinstance(X, Table):
        return X.select(_positions(X.names, wanted))
    return replace(as_table(_cut_out(X, wanted, inputs)), names=wanted)


def read_columns(X: Any, schema: Schema, inputs: tuple[str, ...]) -> Table:
    """The schema's columns in its codes. Its categories stay such, though the new cells look like numbers."""
    if isinstance(X, Table) or hasattr(X, "tocsr") or not schema.labels:
        table = pick_columns(X, schema.names, inputs)
    else:
        own = _cut_out(X, schema.names, inputs)
        frame = _as_pandas(own)
        for j, levels in schema.labels.items():
            frame.isetitem(j, respelled(frame.iloc[:, j], levels))
        table = replace(as_table(frame), names=schema.names, origin=own)
    for j in (schema.dates ^ table.dates) - table.labels.keys():
        if not np.isnan(table.select([j]).values).all():
            was, now = ("dates", "numbers") if j in schema.dates else ("numbers", "dates")
            raise ValueError(
                f"Column {quote(schema.names[j])} held {was} when the model was fitted, but now has {now}; "
                "write it as it was then."
            )
    return schema.recode(table)


def _as_pandas(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame | np.ndarray):
        return pd.DataFrame(X).copy(deep=False)
    columns = narwhals.from_native(X, eager_only=True).iter_columns()
    return pd.DataFrame({column.name: series_from_other(column) for column in columns})


def _cut_out(X: Any, wanted: tuple[str, ...], inputs: tuple[str, ...]) -> Any:
    names = names_in(X)
    if names is None:
        X = X if hasattr(X, "shape") else np.asarray(X, object)
        names = next((names for names in (inputs, wanted) if X.shape[1:] == (len(names),)), None)
        if names is None:
            raise ValueError(
                f"X must have {len(inputs)} columns, or only the model's {len(wanted)}, not shape {X.shape}."
            )
    X = X.collect() if hasattr(type(X), "collect") else X
    return cut(X, _positions(names, wanted), axis=1)


def _positions(names: tuple[str, ...], wanted: tuple[str, ...]) -> np.ndarray:
    position = {name: j for j, name in enumerate(names)}
    if missing := [name for name in wanted if name not in position]:
        raise ValueError(
            f"The table lacks {counted(len(missing), 'column')} that the model needs: {listing(missing, 50)}."
        )
    return np.array([position[name] for name in wanted], np.intp)
