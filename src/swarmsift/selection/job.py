"""What a method is given, and what it hands back."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from swarmsift.data import Dataset
from swarmsift.data.association import associate
from swarmsift.data.citation import Description
from swarmsift.data.names import cause_of, counted
from swarmsift.models import Model
from swarmsift.models.ranking import Ranking
from swarmsift.scoring import SubsetScorer
from swarmsift.search import Budget, Checkpoint, Constraints, Engine, SearchResult
from swarmsift.selection.account import Account
from swarmsift.selection.fingerprint import fingerprint
from swarmsift.selection.front import Front, as_support, support_at
from swarmsift.selection.settings import Settings


@dataclass(frozen=True, eq=False)
class Selection:
    """A finished search, in terms of the input columns. It holds no data.

    Attributes:
        model: The unfitted model that the columns were chosen for, at `best_params`.
        ranking: For each input column its place from 1, the chosen ones first; those that were no
            candidates share the last. A feature group shares one.
        is_nested: Whether the head of `ranking` is the method's answer for any size.
        remark: What the search did not look for.
        failure: The cause, if most subsets failed.
        account: Where the method did not simply score subsets as the settings say.
    """

    support: np.ndarray
    search: SearchResult
    front: Front
    model: Model
    best_params: dict[str, Any]
    ranking: np.ndarray
    is_nested: bool
    remark: str
    n_splits: int
    notes: list[str]
    failure: str | None
    account: Account | None = None

    def support_at(self, size: int) -> np.ndarray | None:
        return support_at(size, self.support, self.front, self.ranking if self.is_nested else None)


class Method:
    """A way of choosing columns. Unless it `chooses_model`, the estimator "auto" is the papers' 5-NN."""

    default_size_penalty = 0.0
    chooses_model = False

    def select(self, job: Job) -> Selection:
        raise NotImplementedError

    def describe(self, n_rows: int) -> Description:
        """A phrase for a methods paragraph."""
        raise NotImplementedError


@dataclass
class Job:
    """The labelled rows and candidate columns of a fit, with its bounds and budget.

    Searches work on bits and scorers on columns. A feature group is one bit, and every other column has its
    own. `bit_of_input` is -1 for an input column that is no candidate.
    """

    data: Dataset
    settings: Settings
    bit_of_input: np.ndarray
    constraints: Constraints
    budget: Budget
    seed: int
    rng: np.random.Generator
    checkpoint: Checkpoint | None = None

    @cached_property
    def bit_of_column(self) -> np.ndarray:
        """`mask[bit_of_column]` turns a mask over bits into one over the columns of `data`."""
        return self.bit_of_input[self.bit_of_input >= 0]

    @cached_property
    def scorer(self) -> SubsetScorer:
        return self.settings.scorer(self.data, self.seed)

    @cached_property
    def relevance(self) -> np.ndarray:
        return associate(self.data.table, self.data.target).relevance

    @cached_property
    def good_enough(self) -> float:
        """The score of all columns, less the tolerance."""
        score = self.scorer.score(np.ones(len(self.bit_of_column), bool))[0]
        return score - (self.settings.tolerance or 0)

    def for_model(self, model: Model) -> Job:
        return replace(self, settings=replace(self.settings, models=(model,)))

    def by_bit(self, by_column: np.ndarray) -> np.ndarray:
        """The highest value among each bit's columns."""
        highest = np.full(self.constraints.n_bits, -np.inf)
        np.maximum.at(highest, self.bit_of_column, by_column)
        return highest

    def engine(self, stage: str) -> Engine:
        """`stage` names its part of the checkpoint, together with all that a score rests on."""
        objective: Any = self.scorer
        if not np.array_equal(self.bit_of_column, np.arange(len(self.bit_of_column))):
            objective = _OverBits(objective, self.bit_of_column)
        penalty = self.settings.size_penalty
        return Engine(
            objective,
            self.constraints,
            self.budget,
            size_penalty=self.settings.method.default_size_penalty if penalty is None else penalty,
            checkpoint=None if self.checkpoint is None else self.checkpoint.part(stage, self._digest()),
            relevance=lambda: self.by_bit(self.relevance),
            rng=self.rng,
        )

    def finish(self, result: SearchResult, ranking: Ranking | None = None) -> Selection:
        scorer = self.scorer
        if self.settings.tolerance is not None:
            result = self._smallest_good_enough(result)
        if math.isnan(result.score):
            raise scorer.first_failure or ValueError(
                "Every subset failed or scored NaN; check the model and metric."
            )
        model, params = scorer.best_model(result.best[self.bit_of_column])
        if result.params:
            model, params = model.configured(result.params, self.seed), result.params
        return Selection(
            support=as_support(result.best, self.bit_of_input),
            search=result,
            front=Front(result.front, self.bit_of_input, self.constraints.include),
            model=model,
            best_params=params,
            ranking=self._places(result.best, ranking),
            is_nested=ranking is not None and not self.constraints.limits.has_costs,
            remark="" if ranking is None else ranking.remark,
            n_splits=len(scorer.splits),
            notes=_notes(result, scorer),
            failure=cause_of(cause)
            if (cause := scorer.first_failure) and 2 * result.n_failed > result.n_evals + result.n_probes
            else None,
        )

    def _smallest_good_enough(self, result: SearchResult) -> SearchResult:
        """The next larger size must pass too, since one score may pass by luck."""
        passes = {size: score >= self.good_enough for size, (_, score) in result.front.items()}
        sizes = list(passes)
        for size, larger in zip(sizes, sizes[1:] + sizes[-1:], strict=True):
            if passes[size] and passes[larger]:
                best, score = result.front[size]
                return replace(result, best=best, score=score, params=result.front_params.get(size, {}))
        return result

    def _places(self, best: np.ndarray, ranking: Ranking | None) -> np.ndarray:
        merit = self.by_bit(self.relevance) if ranking is None else np.full(len(best), -np.inf)
        if ranking is not None:
            merit[ranking.bits] = -np.arange(len(ranking.bits))
        places = np.empty(len(best) + 1, np.int64)
        places[np.lexsort((-merit, ~best, ~self.constraints.include))] = np.arange(1, len(best) + 1)
        places[-1] = len(best) + 1
        return places[self.bit_of_input]

    def _digest(self) -> str:
        settings, scorer = self.settings, self.scorer
        splits = [scorer.splits[at] for at in np.linspace(0, len(scorer.splits) - 1, 10).astype(int)]
        metric = settings.metric.name, settings.metric.positive
        rows = self.data.row_numbers, self.data.weights
        return fingerprint(settings.model, settings.param_grid, metric, splits, rows, self.bit_of_input)[:16]


class _OverBits:
    """A scorer of columns, seen through the bits that stand for them."""

    def __init__(self, scorer: SubsetScorer, bit_of_column: np.ndarray) -> None:
        self._scorer, self._bit_of_column, self.tunable = scorer, bit_of_column, scorer.tunable

    @property
    def batch_size(self) -> int:
        return self._scorer.batch_size

    def score(self, masks: np.ndarray) -> np.ndarray:
        return self._scorer.score(masks[:, self._bit_of_column])

    def score_at(self, masks: np.ndarray, params: list[dict[str, Any]]) -> np.ndarray:
        return self._scorer.score_at(masks[:, self._bit_of_column], params)


def _notes(result: SearchResult, scorer: SubsetScorer) -> list[str]:
    notes = []
    if n_failed := max(result.n_failed, scorer.n_failed):
        cause = scorer.first_failure
        first = "" if cause is None else f" {cause_of(cause)}"
        notes.append(f"{counted(n_failed, 'subset')} failed or scored NaN, and ranked last.{first}")
    if result.stop_reason == "time_limit" and result.n_evals + result.n_probes <= 1:
        notes.append(
            "The time limit left no time to compare subsets, so the choice is a guess; allow longer."
        )
    if result.stop_reason == "interrupted":
        kept = (
            "the best subset so far is kept"
            if result.n_evals + result.n_probes > 1
            else "the choice is a mere guess"
        )
        notes.append(f"The search was interrupted; {kept}.")
    return notes
