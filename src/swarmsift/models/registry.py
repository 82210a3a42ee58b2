"""The `estimator` argument: the models that have a name, and everyone else's."""

from collections.abc import Callable
from typing import Any

from swarmsift.data import Target
from swarmsift.models.bayes.model import NaiveBayes
from swarmsift.models.boosting.model import Boosting
from swarmsift.models.estimator import named
from swarmsift.models.estimator.model import EstimatorModel
from swarmsift.models.estimator.parts import BOOSTERS
from swarmsift.models.knn.model import KNN
from swarmsift.models.linear.model import Cox, PenalisedLinear
from swarmsift.models.model import Model

# Each is told the task, and whether the metric needs probabilities.
MODELS: dict[str, Callable[[str, bool], Model]] = {
    "knn": lambda *_: KNN(),
    "nb": lambda *_: NaiveBayes(),
    "penalised_linear": lambda *_: PenalisedLinear(),
    "cox": lambda *_: Cox(),
    "logistic": named.logistic,
    "linear": named.linear,
    "lda": named.lda,
    "svm": named.svm,
    "forest": named.forest,
    "boosting": lambda *_: Boosting(),
    "mlp": named.mlp,
    "lightgbm": named.lightgbm,
    "xgboost": named.xgboost,
}


# What "auto" chooses from. An earlier one wins a tie.
AUTO = ("penalised_linear", "cox", "boosting", "knn")


def check_model(estimator: Any) -> None:
    if isinstance(estimator, str):
        if estimator not in (*MODELS, "auto"):
            raise ValueError(f"unknown model {estimator!r}; choose one of {', '.join(MODELS)}")
        if estimator in BOOSTERS:
            named.installed(estimator)
    elif isinstance(estimator, type) or not (
        isinstance(estimator, Model) or (hasattr(estimator, "fit") and hasattr(estimator, "get_params"))
    ):
        raise ValueError(f"estimator must be a scikit-learn estimator or one of {', '.join(MODELS)}")


def auto_models(target: Target) -> list[Model]:
    models = (MODELS[name](target.task, False) for name in AUTO)
    return [model for model in models if target.task in (model.tasks or ())]


def make_model(estimator: Any, target: Target, needs_proba: bool = False) -> Model:
    """Where one model is needed and "auto" cannot choose, it is the papers' own, if that does the task."""
    check_model(estimator)
    if isinstance(estimator, str) and estimator == "auto":
        return auto_models(target)[-1]
    if isinstance(estimator, str):
        estimator = MODELS[estimator](target.task, needs_proba)
    model = estimator if isinstance(estimator, Model) else EstimatorModel(estimator)
    if model.tasks is not None and target.task not in model.tasks:
        raise ValueError(f"{model.name} does not do {target.task}; choose another model, or set the task")
    return model


def task_of(estimator: Any) -> str:
    """The task that a user's own estimator implies, or "auto"."""
    tasks = None if isinstance(estimator, str | type | Model) else EstimatorModel(estimator).tasks
    return tasks[0] if tasks and len(tasks) == 1 else "auto"
