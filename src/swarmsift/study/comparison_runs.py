"""One run of a comparison: search on the training rows, and judge the choice on the others."""

import math
import time
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from swarmsift.assessment.baselines import tuned
from swarmsift.assessment.resampling import Contender, resample, score_contenders
from swarmsift.data import Dataset
from swarmsift.data.names import cause_of
from swarmsift.data.plain import as_plain
from swarmsift.scoring import Metric
from swarmsift.search.pareto import hypervolume, non_dominated
from swarmsift.selection.candidates import Candidates, find_candidates
from swarmsift.selection.front import Subset
from swarmsift.selection.job import Selection
from swarmsift.selection.methods import make_method
from swarmsift.selection.run import select
from swarmsift.selection.selector import DEFAULTS
from swarmsift.selection.settings import Settings
from swarmsift.selection.setup import set_up
from swarmsift.study.datasets import digest_of
from swarmsift.study.methods import ComparedMethod
from swarmsift.study.protocol import Protocol, hold_out
from swarmsift.study.runner import Study, data_part, raise_if_interrupted


class SearchSettings(NamedTuple):
    """What one method searches with on one data set."""

    settings: Settings
    identifiers: dict[str, str]


@dataclass(frozen=True)
class PreparedDataset:
    """A data set, checked and audited once for all its runs. `settings` are the study's, which judge."""

    data: Dataset
    settings: Settings
    candidates: Candidates
    entries: dict[str, SearchSettings]
    second_metric: Metric | None
    model_name: str
    digest: str

    @property
    def width(self) -> int:
        return int(self.candidates.allowed.sum())


def prepare(
    name: str,
    given: tuple[Any, ...],
    given_settings: dict[str, Any],
    methods: dict[str, ComparedMethod],
    second_scoring: Any,
) -> PreparedDataset:
    """Without an estimator in `given_settings`, it is the papers' 5-NN, or Cox's model for survival."""
    arguments, where = DEFAULTS | given_settings | {"n_jobs": 1}, f"Data set {name!r}"
    try:
        setup = set_up(arguments, *given, is_protocol=True)
        settings, data = setup.settings, setup.data
        candidates = _checked_candidates(settings, data)
        second = None if second_scoring is None else Metric(second_scoring, data.target)
        if second is not None:
            second.output_from(settings.model.outputs(data.target))
        entries = dict.fromkeys(methods, SearchSettings(settings, candidates.identifiers))
        for label, method in methods.items():
            if method.settings:
                where = f"{label!r} on {name!r}"
                own = set_up(
                    arguments | {"task": data.target.task} | method.settings, *given, is_protocol=True
                )
                entries[label] = SearchSettings(
                    own.settings, _checked_candidates(own.settings, data).identifiers
                )
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from error
    model = (
        settings.model.name if isinstance(arguments["estimator"], str) else as_plain(arguments["estimator"])
    )
    return PreparedDataset(
        data, settings, candidates, entries, second, model, digest_of(setup.given.labelled())
    )


def method_part(label: str) -> str:
    return f"method {label!r}"


@dataclass
class ComparisonStudy(Study):
    datasets: dict[str, PreparedDataset]
    methods: dict[str, ComparedMethod]
    protocol: Protocol
    seed: int

    def __post_init__(self) -> None:
        self.folds = self.protocol.folds

    def parts_of(self, key: tuple[str, str, int]) -> list[str]:
        return [data_part(key[0]), method_part(key[1])]

    def split(self, data: Dataset, run: int) -> tuple[np.ndarray, np.ndarray]:
        if self.protocol.test_size is None:
            return super().split(data, run)
        return hold_out(data, self.protocol.test_size, np.random.default_rng([self.seed, run, 2]))

    def run(self, key: tuple[str, str, int]) -> dict[str, Any]:
        name, label, run = key
        try:
            return self._run(self.datasets[name], label, run)
        except Exception as error:  # a user's rule or model may raise anything
            raise ValueError(f"{label!r} failed on {name!r}. {cause_of(error)}") from error

    def _run(self, prepared: PreparedDataset, label: str, run: int) -> dict[str, Any]:
        judge, seed, split = prepared.settings, self.seed_of(run), self.split(prepared.data, run)
        is_multi_objective = getattr(self.methods[label].search, "multi_objective", False)

        def choose(data: Dataset) -> tuple[Any, dict[Any, Contender]]:
            every = find_candidates(judge, data, prepared.candidates.identifiers)
            chosen, seconds = self._search(prepared, label, data, every, seed)
            front = _front_of(chosen) if is_multi_objective else {}
            narrowed = replace(
                judge, models=(judge.model.choosing_among(len(data), int(every.allowed.sum())),)
            )
            supports = {"selection": chosen.support} | {size: one.support for size, one in front.items()}
            contenders: dict[Any, Contender] = {
                "all": Contender(tuned(judge, data, every.allowed, seed), every.allowed)
            }
            for key, support in supports.items():
                keeps_model = key == "selection" and not self.methods[label].judged_apart
                model = chosen.model if keeps_model else tuned(narrowed, data, support, seed)
                contenders[key] = Contender(model, support)
            if judge.metric.scale == "loss":
                contenders["chance"] = Contender()
            return (chosen, seconds, front, contenders["selection"]), contenders

        result = resample(choose, prepared.data, split, judge.metric)
        chosen, seconds, front, winner = result.found
        if "selection" in result.failures:
            raise result.failures["selection"]
        # A model may fail on all columns together, or on a point of the front, and still serve on others.
        scores = dict.fromkeys(result.failures, math.nan) | {
            key: one.score for key, one in result.outcomes.items()
        }
        points: list[Any] = [
            (size, one.score, scores[size], np.flatnonzero(one.support)) for size, one in front.items()
        ]
        search, size = chosen.search, int(chosen.support.sum())
        corners = points or [(size, search.score, scores["selection"], None)]
        # A loss has no least value, so its area is measured from the constant guess.
        floor = float(np.nan_to_num(scores.get("chance", 0)))
        return {
            "columns": np.flatnonzero(chosen.support),
            "size": size,
            "search_score": search.score,
            "held_out_score": scores["selection"],
            "baseline_score": scores["all"],
            "n_evals": search.n_evals,
            "n_probes": search.n_probes,
            "n_failed": search.n_failed,
            "seconds": seconds,
            "history": search.history[["evals", "score"]],
            "search_hypervolume": hypervolume((one[:2] for one in corners), prepared.width, floor),
            "held_out_hypervolume": hypervolume(((one[0], one[2]) for one in corners), prepared.width, floor),
            "front": points,
        } | _second_score(prepared, split, winner)

    def _search(
        self, prepared: PreparedDataset, label: str, data: Dataset, shared: Candidates, seed: int
    ) -> tuple[Selection, float]:
        """The choice, and the CPU seconds that it took."""
        (own, identifiers), search = prepared.entries[label], self.methods[label].search
        candidates = find_candidates(own, data, identifiers) if self.methods[label].settings else shared
        settings = replace(own, method=make_method(self.protocol.applied_to(search)))
        most = min(filter(None, (self.protocol.max_evals_of(search), own.max_evals)), default=None)
        started = time.thread_time()
        chosen = select(settings, data, candidates, self.budget(most, own.patience), seed)
        raise_if_interrupted(chosen.search)
        return chosen, time.thread_time() - started


def _checked_candidates(settings: Settings, data: Dataset) -> Candidates:
    candidates = find_candidates(settings, data)
    candidates.bits(settings)
    scorer = settings.scorer(data.select(candidates.allowed), 0)
    if scorer.is_fast:  # so that no method is charged for loading the kernels
        scorer.score(np.arange(scorer.table.shape[1]) < 8)
    return candidates


def _front_of(chosen: Selection) -> dict[int, Subset]:
    """Of the best subset at each size, those that no smaller one matches."""
    sizes, scores = np.array([*chosen.front.scores.items()]).reshape(-1, 2).T
    return {int(size): chosen.front[int(size)] for size in sizes[non_dominated(scores, sizes)]}


def _second_score(prepared: PreparedDataset, split: Any, winner: Contender) -> dict[str, float]:
    if prepared.second_metric is None:
        return {}
    train, test = map(prepared.data.take, split)
    outcomes, _ = score_contenders({"selection": winner}, train, test, prepared.second_metric, "cpu")
    return {"second_score": outcomes["selection"].score if outcomes else math.nan}
