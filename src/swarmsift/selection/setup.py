"""From a selector's arguments and the user's data to what a selection works on."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from swarmsift.data import Dataset
from swarmsift.data.audit.dependence import Dependence, find_dependence
from swarmsift.data.audit.serial import with_gap
from swarmsift.data.column_finder import ColumnFinder
from swarmsift.data.depth import DepthCorrection, find_depth
from swarmsift.data.intake import as_meant, check_audits, times_of, unpacked
from swarmsift.data.names import counted, listing
from swarmsift.data.target import Amounts
from swarmsift.data.timeline import Timeline
from swarmsift.models import Model, make_model, task_of
from swarmsift.models.registry import auto_models
from swarmsift.scoring import Folds, Metric
from swarmsift.scoring.metric import task_of_metric
from swarmsift.scoring.scorer import grid_points
from swarmsift.search.checks import check_number
from swarmsift.selection.methods import make_method
from swarmsift.selection.settings import Settings


@dataclass(frozen=True)
class Setup:
    """`given` has every row as it was passed, and `data` the usable ones as the folds treat them."""

    settings: Settings
    given: Dataset
    dependence: Dependence
    depth: DepthCorrection | None = None

    @property
    def data(self) -> Dataset:
        return self.dependence.data

    def reading(self, dependence: Dependence) -> Setup:
        """Under another view of how the rows depend on each other."""
        return replace(
            self, settings=replace(self.settings, left_out=dependence.left_out), dependence=dependence
        )


def set_up(
    arguments: Mapping[str, Any],
    X: Any,
    y: Any,
    groups: Any = None,
    sample_weight: Any = None,
    time: Any = None,
    gap: int | None = None,
    *,
    is_protocol: bool = False,
    has_outer_folds: bool = False,
) -> Setup:
    """Check and type a selector's arguments and what was passed to its `fit`, and fill in the defaults.

    Under a protocol, the defaults are the papers' and do not look at the data: a 5-NN, accuracy or R², and
    independent rows.
    """
    check_audits(dependence=arguments["dependence"], depth=arguments["depth"])
    audits_rows = arguments["dependence"] == "auto" and not is_protocol
    X, groups = unpacked(X, y, groups, arguments["covariates"], time, finds_subjects=audits_rows)
    given = _typed(arguments, X, y, groups, sample_weight, is_protocol)
    method, folds = make_method(arguments["search"]), Folds.of(arguments["cv"], given)
    data = given.usable()
    data.target.check_learnable()
    depth = None
    if arguments["depth"] == "auto" and not is_protocol:
        depth = find_depth(data, ColumnFinder(data.table.names).mask(arguments["covariates"], "covariates"))
        data = data if depth is None else data.with_table(depth.transform(data.table))
    models = _models(arguments, data, method.chooses_model and not is_protocol)
    metric = _metric(arguments["scoring"], data, models[0], is_protocol)
    settings = Settings(
        models=_models(arguments, data, len(models) > 1, metric.needs_proba),
        method=method,
        folds=folds,
        metric=metric,
        **{field.name: arguments[field.name] for field in fields(Settings) if field.name in arguments},
    )
    if time is not None:
        dependence = _in_time(given, data, X, time, gap)
    elif gap is not None:
        raise ValueError("gap needs time: name the column that orders the rows.")
    elif audits_rows and groups is None and (has_outer_folds or folds.follows_the_data):
        dependence = find_dependence(data)
    else:
        dependence = Dependence(data)
    return Setup(settings, given, dependence, depth).reading(dependence)


def _typed(
    arguments: Mapping[str, Any], X: Any, y: Any, groups: Any, sample_weight: Any, is_protocol: bool
) -> Dataset:
    tasks = (arguments["task"], task_of(arguments["estimator"]), task_of_metric(arguments["scoring"]))
    task = next((task for task in tasks if task != "auto"), "auto")
    data = Dataset.of(X, y, groups, sample_weight, task=task)
    if not isinstance(data.table.source, np.ndarray):  # bad names fail before the search
        validate_data(BaseEstimator(), data.table.source, skip_check_array=True)
    positive = arguments["positive"]
    if is_protocol:
        return data if positive is None else replace(data, target=data.target.with_positive(positive))
    is_open = task == "auto" and arguments["scoring"] is None and _does_amounts(arguments["estimator"])
    return as_meant(data, y, positive, is_task_open=is_open)


def _does_amounts(estimator: Any) -> bool:
    try:
        return make_model(estimator, Amounts(np.empty(0))) is not None
    except ValueError:
        return False


def _models(
    arguments: Mapping[str, Any], data: Dataset, may_choose: bool, needs_proba: bool = False
) -> tuple[Model, ...]:
    """ "auto" is narrowed to the models that the grid and the device apply to."""
    estimator, cv = arguments["estimator"], arguments["cv"]
    tuned = set().union(*grid_points(arguments["param_grid"]))
    # Only nearest neighbours leave one row out at no cost.
    if may_choose and isinstance(estimator, str) and estimator == "auto" and cv not in ("loo", "train"):
        fitting = tuple(
            model
            for model in auto_models(data.target)
            if tuned <= model.parameter_names() and (arguments["device"] == "cpu" or model.runs_on_gpu)
        )
        if fitting:
            return fitting
    return (make_model(estimator, data.target, needs_proba).for_grid(tuned, data.target.task),)


def _metric(scoring: Any, data: Dataset, model: Model, is_protocol: bool) -> Metric:
    target = data.target
    if is_protocol:
        return Metric(scoring, target)
    if scoring is None:
        metrics = [Metric(name, target) for name in target.fitting_metrics()]
        return next((metric for metric in metrics if metric.can_read(model.outputs(target))), metrics[-1])
    metric = Metric(scoring, target)
    if metric.reads_positive and target.chosen_positive is None:
        raise ValueError(
            f"The {metric.name} is that of one class, and neither of "
            f"{listing(np.unique(target.as_given()))} is "
            "evidently the one to detect; name it with positive (--positive)."
        )
    return metric


def _in_time(given: Dataset, data: Dataset, X: Any, time: Any, gap: int | None) -> Dependence:
    """`time` is a column's name or position, or a date or number for each row."""
    left_out = {}
    if isinstance(time, str | Integral):
        time = ColumnFinder(given.table.names).one(time, "time")
        left_out = {given.table.names[time]: "is the time"}
    times = times_of(given, data.row_numbers, X, time)
    if gap is not None:
        check_number("gap", gap, whole=True)
    timeline = Timeline.of(times, gap or 0, past_only=True)
    timeline = with_gap(timeline, data.target) if gap is None else timeline
    finding = (
        f"each model trains on the past only, up to {counted(timeline.gap, 'step')} before its test rows"
    )
    return Dependence(replace(data, timeline=timeline), (finding,), left_out)
