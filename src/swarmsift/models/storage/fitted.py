"""What each kind of fitted model keeps."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from swarmsift.data import Dataset, Table, Target
from swarmsift.data.schema import Schema
from swarmsift.models.bayes.likelihood import entry_starts
from swarmsift.models.bayes.model import FittedBayes
from swarmsift.models.boosting.bins import Binner
from swarmsift.models.boosting.kernels import Trees
from swarmsift.models.boosting.model import MOST_LEAVES, FittedBoosting
from swarmsift.models.built_in import TrainingRows
from swarmsift.models.linear.model import FittedLinear
from swarmsift.models.linear.solver import Solution
from swarmsift.models.losses import LOSSES, Loss
from swarmsift.models.model import FittedModel, Model
from swarmsift.models.preprocessor import UNUSED, Preprocessor
from swarmsift.models.registry import MODELS, make_model
from swarmsift.models.storage.fields import Fields, are_indices

# scikit-learn's models that are a weighted sum of prepared columns.
_NAMED_LINEAR = ("logistic", "lda", "linear")
_PREPARATION = ("low", "high", "fill", "shift", "scale")
# A bin is kept in one byte.
_MOST_BINS = 256


class _Kind(NamedTuple):
    pack: Callable[[Any], dict[str, Any]]
    unpack: Callable[[Fields, Model, Schema, Target], FittedModel]


def check_storable(model: Model, task: str) -> None:
    if not _is_storable(model, task):
        raise ValueError(
            f"Cannot save {model.describe().text}; choose one of {', '.join(_KINDS)} with its own "
            "parameters, or keep the model from Python with joblib."
        )


def as_storable(model: Model, fitted: Any, schema: Schema, target: Target) -> FittedModel:
    """A named linear model as our own, whose sums do not depend on the machine. Any other stays as it is."""
    if model.name not in _NAMED_LINEAR or (formula := fitted.formula(schema, target)) is None:
        return fitted
    coefficients = np.atleast_2d(fitted.estimator.coef_)
    intercept = np.broadcast_to(fitted.estimator.intercept_, len(coefficients))
    loss = LOSSES[target.task](np.zeros(len(intercept)), target.numbered()[1], target.n_classes)
    solution = Solution(coefficients, intercept, float(formula.is_penalised))
    return FittedLinear(fitted.preprocessor, solution, loss, fitted.outputs)


def pack(model: Model, fitted: FittedModel, task: str) -> dict[str, Any]:
    """`fitted` is as `as_storable` leaves it."""
    check_storable(model, task)
    own, usual = _parameters(model), _parameters(MODELS[model.name](task, False))
    changed = {name: value for name, value in own.items() if value != usual[name]}
    return {"name": model.name, "parameters": changed, **_KINDS[model.name].pack(fitted)}


def unpack(fields: Fields, schema: Schema, target: Target) -> tuple[Model, FittedModel]:
    """`target` has a row of each class that was trained on."""
    name, parameters = fields.value("name", str), fields.value("parameters", dict)
    fields.require(name in _KINDS, "name")
    model = make_model(name, target).configured(parameters, 0)
    return model, _KINDS[name].unpack(fields, model, schema, target)


def _is_storable(model: Model, task: str) -> bool:
    """A name is not enough: scikit-learn's booster can stand in for ours."""
    return model.name in _KINDS and type(model) is type(MODELS[model.name](task, False))


def _parameters(model: Any) -> dict[str, Any]:
    return getattr(model, "estimator", model).get_params()


def _pack_loss(loss: Loss) -> dict[str, Any]:
    return {"start": loss.start, "codes": loss.codes, "centre": loss.centre, "unit": loss.unit}


def _unpack_loss(fields: Fields, target: Target) -> Loss:
    present = target.numbered()[1]
    codes = fields.indices("codes", present.shape, target.n_classes)
    fields.require(set(codes) == set(present), "codes")
    start = fields.numbers("start", (len(codes) if len(codes) > 2 else 1,))
    return LOSSES[target.task](
        start, codes, target.n_classes, fields.numbers("centre"), fields.numbers("unit")
    )


def _pack_linear(fitted: FittedLinear) -> dict[str, Any]:
    preparation = {name: getattr(fitted.preprocessor, name) for name in (*_PREPARATION, "indicated")}
    return preparation | fitted.solution._asdict() | _pack_loss(fitted.loss)


def _unpack_linear(fields: Fields, model: Model, schema: Schema, target: Target) -> FittedLinear:
    widths, indicated = np.ones(len(schema.names), np.int64), {}
    for j in np.flatnonzero(schema.levels).tolist():
        indicated[j] = fields.part("indicated").indices(str(j), (None,), schema.levels[j], UNUSED)
        widths[j] = len(indicated[j])
    low, high, fill, shift, scale = (
        fields.numbers(name, (len(widths) - len(indicated),), infinite=name in ("low", "high"))
        for name in _PREPARATION
    )
    fields.require((scale > 0).all(), "scale")
    loss = _unpack_loss(fields, target)
    solution = Solution(
        fields.numbers("coefficients", (len(loss.start), int(widths.sum()))),
        fields.numbers("intercept", loss.start.shape),
        fields.numbers("penalty", infinite=True),
    )
    preprocessor = Preprocessor(low, high, fill, shift, scale, indicated, widths)
    return FittedLinear(preprocessor, solution, loss, model.outputs(target))


def _pack_boosting(fitted: FittedBoosting) -> dict[str, Any]:
    return {"bins": vars(fitted.binner), "trees": fitted.trees._asdict()} | _pack_loss(fitted.loss)


def _unpack_boosting(fields: Fields, model: Model, schema: Schema, target: Target) -> FittedBoosting:
    bins, trees, loss = fields.part("bins"), fields.part("trees"), _unpack_loss(fields, target)
    column = bins.indices("column", (None,), len(schema.names))
    level_values = {
        feature: bins.part("level_values").numbers(str(feature), (1 + schema.levels[j],))
        for feature, j in enumerate(column.tolist())
        if schema.levels[j]
    }
    edges = bins.numbers("edges", (len(column), None), infinite=True)
    bins.require(edges.shape[1] < _MOST_BINS, "edges")
    binner = Binner(column, bins.numbers("gap", column.shape, infinite=True), level_values, edges)
    value = trees.numbers("value", (None, None))
    n_trees, n_leaves = value.shape
    trees.require(n_leaves <= MOST_LEAVES and n_trees % len(loss.start) == 0, "value")
    splits = (n_trees, n_leaves - 1)
    grown = Trees(
        trees.indices("leaf", splits, n_leaves).astype(np.uint8),
        trees.indices("feature", splits, len(column), -1).astype(np.int32),
        trees.indices("bin", splits, _MOST_BINS).astype(np.uint8),
        value.astype(np.float32),
        trees.numbers("gain", splits, gaps=True, infinite=True).astype(np.float32),
    )
    return FittedBoosting(binner, grown, loss, model.outputs(target))


def _unpack_bayes(fields: Fields, model: Model, schema: Schema, target: Target) -> FittedBayes:
    shape = (entry_starts(schema.levels)[-1] + 1, target.n_classes)
    return FittedBayes(fields.numbers("entries", shape), schema.levels)


def _pack_rows(fitted: TrainingRows) -> dict[str, Any]:
    return {"rows": fitted.data.table.values, "outcomes": fitted.data.target.values}


def _unpack_rows(fields: Fields, model: Model, schema: Schema, target: Target) -> TrainingRows:
    k = _parameters(model)["k"]
    fields.require(isinstance(k, int) and k >= 1, "parameters.k")
    rows = fields.numbers("rows", (None, len(schema.names)), gaps=True)
    for j in np.flatnonzero(schema.levels):
        fields.require(are_indices(np.nan_to_num(rows[:, j]), schema.levels[j]), "rows")
    if target.n_classes:
        outcomes = fields.indices("outcomes", (len(rows),), target.n_classes)
    else:
        outcomes = fields.numbers("outcomes", (len(rows),))
    table = Table.from_values(rows, schema.levels, schema.names)
    return TrainingRows(model, Dataset(table, target.holding(outcomes), np.arange(len(rows))))


_KINDS = {
    "boosting": _Kind(_pack_boosting, _unpack_boosting),
    "knn": _Kind(_pack_rows, _unpack_rows),
    "nb": _Kind(lambda fitted: {"entries": fitted.entries}, _unpack_bayes),
} | dict.fromkeys(("penalised_linear", "cox", *_NAMED_LINEAR), _Kind(_pack_linear, _unpack_linear))
