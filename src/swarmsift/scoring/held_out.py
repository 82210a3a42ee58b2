"""Scoring a fitted model on rows that played no part in choosing or fitting it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from swarmsift.data import Dataset, Table
from swarmsift.data.target import Output
from swarmsift.models import FittedModel
from swarmsift.scoring.metric import Metric


class HeldOut(NamedTuple):
    """For each test row, ``predicted`` is its class code or amount, and ``response`` is what the metric read:
    the same, or probabilities, or a leaning. ``Metric.score`` scores any rows of it again."""

    score: float
    predicted: np.ndarray
    response: np.ndarray
    proba: np.ndarray | None = None


def score_held_out(
    fitted: FittedModel, test: Dataset, metric: Metric, device: str = "cpu", with_proba: bool = False
) -> HeldOut:
    output = metric.output_from(fitted.outputs)
    gives_proba = with_proba and "proba" in fitted.outputs
    needed = fitted.outputs[0], output, gives_proba and "proba"
    foreseen = [one for one in fitted.outputs if output and one in needed]
    responses = (
        dict(zip(foreseen, fitted.respond_each(test.table, foreseen, device), strict=True))
        if foreseen
        else {}
    )

    def respond(output: Output) -> np.ndarray:
        if output not in responses:
            responses[output] = fitted.respond(test.table, output, device)
        if np.isnan(responses[output]).any():
            raise ValueError("the model predicted NaN")
        return responses[output]

    predicted = respond(fitted.outputs[0])
    if output:
        score = metric.score(test.target.values, respond(output), test.weights)
    elif not metric.is_named and (inner := fitted.as_estimator(test.table)):
        score = metric.call(*inner, test.target.as_given(), test.weights)
    else:
        truth = metric.truth(test.target.values, test.weights)
        score = float(metric.replay(truth, fitted.outputs, respond, lambda _: test.table.source)[0])
    response = responses[output] if output else list(responses.values())[-1]
    return HeldOut(score, predicted, response, respond("proba") if gives_proba else None)


def score_chance(train: Dataset, test: Dataset, metric: Metric) -> HeldOut:
    """The constant answer that does best on the training rows."""
    target, nothing = train.target, Table.from_values(np.zeros((len(test), 1)))
    guesses = {output: target.constant_guesses(output, train.weights) for output in target.outputs}
    read = metric.output_from(target.outputs) or target.outputs[0]
    best = {output: answers[0] for output, answers in guesses.items()}
    if metric.is_named and len(guesses[read]) > 1 and (metric.formula or read == "value"):
        scores = [metric.score(target.values, _repeated(g, len(train)), train.weights) for g in guesses[read]]
        best[read] = guesses[read][int(np.argmax(scores))]
    return score_held_out(_Constant(best), test.with_table(nothing), metric, with_proba=True)


@dataclass
class _Constant(FittedModel):
    answers: dict[Output, Any]

    def __post_init__(self) -> None:
        self.outputs = tuple(output for output in self.answers if output not in ("decision", "margins"))

    def respond(self, table: Table, output: Output, device: str = "cpu") -> np.ndarray:
        return _repeated(self.answers[output], table.shape[0])


def _repeated(answer: Any, n_rows: int) -> np.ndarray:
    answer = np.asarray(answer)
    return np.repeat(answer[None].astype(np.int32 if answer.dtype.kind == "i" else float), n_rows, axis=0)
