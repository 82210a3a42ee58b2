"""One model, one metric, one plan: batches in, fold scores out."""

import numpy as np

from swarmsift.data.target import Output
from swarmsift.models import Model
from swarmsift.models.batch import Batch
from swarmsift.models.plan import Plan, Predictor
from swarmsift.scoring.columns_in_use import predictor_for
from swarmsift.scoring.general import GeneralPredictor
from swarmsift.scoring.metric import Metric

# The cap on the predictions that are held at once.
_MOST_CELLS = 2**23
# A caller who follows `batch_size` can look at the clock about this often.
_SECONDS_PER_CALL = 0.25
# A round trip to a cluster takes about 20 ms, so calls to one are longer.
_SECONDS_PER_REMOTE_CALL = 1.5
# What one call of a scikit-learn scorer roughly costs.
_SCORER_SECONDS = 2e-3


class FoldScorer:
    """Uses a fast predictor where there is one, and the model itself for whatever that one declines."""

    def __init__(self, plan: Plan, model: Model, metric: Metric, n_jobs: int | None) -> None:
        self.plan, self.model, self._metric = plan, model, metric
        # Only the first is kept.
        self.failures: list[Exception] = []
        self._truth = metric.fold_truth(plan)
        self._general = GeneralPredictor(plan, model, metric, n_jobs, self.failures)
        self.predictor: Predictor = predictor_for(model, plan, not metric.is_named) or self._general
        self.is_fast = self.predictor is not self._general
        self.output = metric.output_from(self.predictor.outputs)
        self.chunk = max(
            1, _MOST_CELLS // (len(plan.rows) * (plan.n_classes if self.output == "proba" else 1))
        )

    def predict(self, batch: Batch, output: Output) -> np.ndarray:
        predictions = self.predictor.predict(batch, output)
        if self.predictor.may_fail and self.is_fast:
            for subset in np.flatnonzero(_has_failed(predictions)).tolist():
                predictions[subset] = self._general.predict(batch.part(subset, subset + 1), output)[0]
        return predictions

    def fold_scores(self, batch: Batch) -> np.ndarray:
        """(subsets, folds), with NaN for a subset on which the model or the scorer failed."""
        if batch.n_subsets > self.chunk:
            firsts = range(0, batch.n_subsets, self.chunk)
            return np.concatenate([self.fold_scores(batch.part(at, at + self.chunk)) for at in firsts])
        if self._metric.formula and self.output:
            predictions = self.predict(batch, self.output)
            scores = self._metric.formula.compute(self._truth, predictions)
            if self.predictor.may_fail:
                scores[_has_failed(predictions)] = np.nan
            return scores
        if not (self.is_fast or self._metric.is_named) and len(self._truth.total) == len(self.plan.splits):
            return self._general.call_scorer(batch)
        return np.array([self._replay(batch.part(at, at + 1)) for at in range(batch.n_subsets)])

    def respond(self, subset: Batch, output: Output) -> np.ndarray:
        """The predictions of a batch of one; the model's own error if it fails."""
        predictions = self.predict(subset, output)
        if _has_failed(predictions)[0]:
            raise self.failures[0] if self.failures else ValueError("the model predicted NaN")
        return predictions[0]

    def _replay(self, subset: Batch) -> np.ndarray:
        chosen = self.plan.table.select(subset.columns(0))
        try:
            return self._metric.replay(
                self._truth,
                self.predictor.outputs,
                lambda output: self.respond(subset, output),
                lambda part: chosen.take(self.plan.rows[part]).source,
            )
        except Exception as error:
            self.failures[:] = self.failures or [error]
            return np.full(len(self._truth.total), np.nan)

    @property
    def batch_size(self) -> int:
        """As many subsets as keep all workers busy for a moment."""
        seconds = self.predictor.seconds + (
            0 if self._metric.formula else _SCORER_SECONDS * len(self._truth.total)
        )
        if self.is_fast:
            return _subsets_per_call(_SECONDS_PER_CALL, seconds) * self.plan.n_threads
        per_call = _SECONDS_PER_REMOTE_CALL if self._general.is_remote else _SECONDS_PER_CALL
        return _subsets_per_call(per_call, seconds) * self._general.n_workers


def _subsets_per_call(seconds_in_all: float, seconds_each: float) -> int:
    return int(min(max(seconds_in_all / seconds_each, 1), 4096))


def _has_failed(predictions: np.ndarray) -> np.ndarray:
    if predictions.dtype.kind == "i":
        return predictions[:, 0] < 0
    return np.isnan(predictions.reshape(len(predictions), -1)).any(axis=1)
