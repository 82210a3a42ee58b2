"""The finished result of `assess`: plain data, from which any report can be made."""

import math
import platform
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numba
import numpy as np
import pandas as pd
import sklearn

from swarmsift import __version__
from swarmsift.assessment.contribution import ChosenColumn
from swarmsift.assessment.predictions import Predictions, Rate
from swarmsift.assessment.profiles import Profiles
from swarmsift.assessment.resampling import OuterFold
from swarmsift.assessment.second_table import TestResult
from swarmsift.assessment.summary import summarise
from swarmsift.assessment.uncertainty import Difference
from swarmsift.assessment.verdict import verdict
from swarmsift.data import Dataset
from swarmsift.data.citation import Description
from swarmsift.data.names import quote
from swarmsift.data.plain import as_plain
from swarmsift.models.formula import LinearFormula, NominalTerm, NumericTerm
from swarmsift.selection.account import Account
from swarmsift.selection.delivered import DeliveredModel
from swarmsift.selection.front import Front

if TYPE_CHECKING:
    from swarmsift.selection.selector import FeatureSelector

# A report takes the types of a result's parts from here.
__all__ = ["Alternative", "Assessment", "LinearFormula", "NominalTerm", "NumericTerm", "Predictions", "Rate"]


class Alternative(NamedTuple):
    """The held-out score under another reading of the table. `when` says in words which."""

    when: str
    score: float
    interval: tuple[float, float]
    has_signal: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment:
    """A selection made on all rows, and how such a selection does on rows that it has not seen.

    Scores are NaN, and `folds` is empty, where no outer fold was run.

    Attributes:
        selector: The selector fitted on all rows; the chosen columns are its own.
        model: The model fitted on all rows and the chosen columns, ready to predict.
        test: The scores on the test table, if one was given; `test_score` is the first.
        score: The held-out score: the figure to quote.
        interval: Its 95% interval; `interval_words` says how that was made.
        baseline_score: The score of all candidate columns, on the same folds, with `baseline_model`.
        filter_score: The score of as many columns as were chosen, ranked one at a time.
        chance_score: The score of the best constant answer.
        covariate_score: The score of the `covariates` alone.
        differences: `score` minus each of "all", "filter", "chance" and "covariates", with a paired interval.
        resubstitution_score: The chosen columns' score on rows that chose them, from which losses count.
        alternatives: The held-out score where the table could be read in another way.
        p_value: The share of `n_permutations` shuffled targets that scored as well.
        dependence: What was found of dependent rows and done about it, in one line; else empty.
        remark: What the search did not look for.
        positive: Of two classes, the one to be detected; `metric_reads_positive` says whether that matters.
        beats_chance: Whether `score` is clearly above `chance_score`.
        has_signal: Whether the predictions go with the truth at all, even if the metric does not show it.
        frequencies: For each input column, the share of outer folds that chose it.
        stability: Nogueira's index of the folds' choices among the candidate columns.
        columns: The chosen columns: those that `discover` finds too, then the others, each by falling loss.
        profiles: How the target goes with each of them, in a few bins.
        design: The labelled rows without their columns: target, groups, weights and timeline.
        folds: Each outer fold's held-out rows, choice, scores and predictions.
        names: The input columns' names.
        display_names: A second name, such as a gene's symbol, for those that have one.
        classes: The labels that class codes stand for; None for regression.
        rows: The number of labelled rows.
        grouped: Whether the folds follow groups; `has_own_groups` says that the user gave them.
        weighted: Whether `sample_weight` was given.
        notes: What else the reader should know.
        interrupted: Whether Ctrl-C cut the work short.
        settings: The selector's parameters and `outer_cv`, as plain values.
        changed_settings: Those of them that someone needs to repeat the run.
        model_words: A phrase for the model, with any work to cite; `method_words` likewise.
        account: How subsets were ranked and scored.
        has_strategy: Whether a strategy searched step by step, so that `history` is its progress.
        versions: The versions of Python and of the libraries that bear on the result.
        seed: The `random_state` of `assess` that repeats this result.
    """

    selector: FeatureSelector
    model: DeliveredModel
    test: TestResult | None = None
    score: float = math.nan
    interval: tuple[float, float] = (math.nan, math.nan)
    interval_words: str = ""
    baseline_score: float = math.nan
    filter_score: float = math.nan
    chance_score: float = math.nan
    covariate_score: float = math.nan
    resubstitution_score: float = math.nan
    p_value: float = math.nan
    n_permutations: int = 0
    alternatives: list[Alternative] = field(default_factory=list)
    baseline_model: str | None
    covariates: list[str]
    dependence: str
    remark: str
    positive: Any
    metric_scale: str
    metric_reads_positive: bool
    differences: dict[str, Difference] = field(default_factory=dict)
    beats_chance: bool = False
    has_signal: bool = False
    frequencies: np.ndarray
    stability: float
    columns: list[ChosenColumn]
    profiles: Profiles
    design: Dataset
    folds: list[OuterFold]
    names: tuple[str, ...]
    display_names: dict[str, str] = field(default_factory=dict)
    target: str
    classes: np.ndarray | None
    metric: str
    rows: int
    grouped: bool
    has_own_groups: bool = False
    weighted: bool
    notes: list[str]
    interrupted: bool
    settings: dict[str, Any]
    changed_settings: dict[str, Any]
    model_words: Description
    method_words: Description
    account: Account
    has_strategy: bool
    versions: dict[str, str]
    seed: int

    @property
    def verdict(self) -> str:
        """The result in plain words."""
        return verdict(self)

    def shown(self, name: str) -> str:
        """A column's name for a reader."""
        return f"{name} ({self.display_names[name]})" if name in self.display_names else name

    @property
    def is_guess(self) -> bool:
        """Whether Ctrl-C came before any two subsets were compared."""
        return (
            self.selector.stop_reason_ == "interrupted"
            and self.selector.n_evals_ + self.selector.n_probes_ <= 1
        )

    @property
    def support(self) -> np.ndarray:
        return self.selector.support_

    @property
    def selected(self) -> list[str]:
        """The chosen columns' names, in the table's order."""
        return [self.names[j] for j in sorted(column.position for column in self.columns)]

    @property
    def test_score(self) -> float:
        return math.nan if self.test is None else self.test.scores.score

    @property
    def metric_label(self) -> str:
        """With the positive class, where the figure is that class's."""
        return f"{self.metric} of {quote(self.positive)}" if self.metric_reads_positive else self.metric

    @property
    def by_size(self) -> dict[int, float]:
        """The number of columns -> the mean held-out score, for the sizes that every fold could score."""
        is_pooled = any(len(fold.test) == 1 for fold in self.folds)
        if is_pooled and not np.isclose(self.fold_scores.mean(), self.score):  # one row has no R² or AUC
            return {}
        sizes = set.intersection(*(set(fold.by_size) for fold in self.folds)) if self.folds else set()
        means = {
            size: float(np.nanmean([fold.by_size[size] for fold in self.folds])) for size in sorted(sizes)
        }
        return {size - len(self.covariates): mean for size, mean in means.items()}

    @property
    def probabilities(self) -> np.ndarray | None:
        """(held-out rows, classes), in the order of `truth` and `classes`; None if the model gives none."""
        return self.held_out.proba if self.folds else None

    @property
    def held_out(self) -> Predictions:
        return Predictions(self.folds, self.design)

    @property
    def predictions(self) -> pd.DataFrame:
        """Each row's first held-out prediction and probabilities, indexed by its position in the table."""
        if not self.folds:
            raise ValueError("There are no held-out predictions, since no outer fold was run.")
        held_out, rows = self.held_out, self.design.row_numbers
        frame = self.model.as_frame(held_out.predicted, held_out.proba).set_axis(rows[held_out.positions])
        return frame.iloc[held_out.firsts].sort_index()

    @property
    def on_test(self) -> Predictions | None:
        return None if self.test is None else Predictions([self.test.fold], self.test.design, True)

    @property
    def formula(self) -> LinearFormula | None:
        """`model` in the columns' own units; None unless it is linear in them."""
        model = self.model
        formula = None if model.earlier_steps_ else model.fitted_.formula(model.schema_, model.target_)
        return formula and formula.toward(self.positive)

    @property
    def search_score(self) -> float:
        """The search's own score for the chosen columns, which is optimistic."""
        return self.selector.search_score_

    @property
    def front(self) -> Front:
        return self.selector.front_

    @property
    def history(self) -> np.ndarray:
        return self.selector.history_

    @property
    def excluded(self) -> dict[str, str]:
        return self.selector.excluded_

    @property
    def n_candidates(self) -> int:
        return len(self.names) - len(self.excluded) - len(self.covariates)

    @property
    def task(self) -> str:
        return self.selector.task_

    @property
    def fold_masks(self) -> np.ndarray:
        """(folds, input columns): what each outer fold chose."""
        return np.array([fold.support for fold in self.folds], bool).reshape(-1, len(self.names))

    @property
    def fold_scores(self) -> np.ndarray:
        return np.array([fold.outcomes["selection"].score for fold in self.folds])

    @property
    def truth(self) -> np.ndarray:
        """The labels, amounts, or events and times of the held-out rows, fold after fold."""
        parts = [fold.truth for fold in self.folds] or [self.model.target_.values]
        return replace(self.model.target_, values=np.concatenate(parts), classes=self.classes).readable()

    @property
    def predicted(self) -> np.ndarray:
        """The held-out predictions, in the order of `truth`."""
        return self._as_labels([fold.outcomes["selection"].predicted for fold in self.folds])

    def to_dict(self) -> dict[str, Any]:
        """The result in JSON's types, without the predictions; what was not measured is None."""
        folds = [
            {
                "selected": [
                    self.names[j]
                    for j in np.flatnonzero(fold.support)
                    if self.names[j] not in self.covariates
                ],
                "scores": {name: outcome.score for name, outcome in fold.outcomes.items()},
                "search_score": fold.search_score,
                "model": fold.model,
            }
            for fold in self.folds
        ]
        return as_plain(
            {
                "verdict": self.verdict,
                "selected": self.selected,
                "model": self.selector.estimator_name_,
                "formula": (formula := self.formula) and asdict(formula),
                "test_score": self.test_score,
                "test": self.test and _test_facts(self.test),
                "held_out_score": self.score,
                "interval": self.interval if self.folds else None,
                "baseline_score": self.baseline_score,
                "baseline_model": self.baseline_model,
                "covariates": self.covariates,
                "covariate_score": self.covariate_score,
                "p_value": self.p_value,
                "alternatives": [other._asdict() for other in self.alternatives],
                "by_size": [{"size": size, "held_out_score": score} for size, score in self.by_size.items()],
                "dependence": self.dependence or None,
                "remark": self.remark or None,
                "positive": self.positive,
                "filter_score": self.filter_score,
                "chance_score": self.chance_score,
                "search_score": self.search_score,
                "metric": self.metric,
                "differences": {name: gain._asdict() for name, gain in self.differences.items()},
                "beats_chance": self.beats_chance if self.folds else None,
                "stability": self.stability,
                "frequencies": {
                    self.names[j]: self.frequencies[j] for j in np.flatnonzero(self.frequencies > 0)
                },
                "columns": [asdict(column) for column in self.columns],
                "display_names": {
                    name: self.display_names[name] for name in self.selected if name in self.display_names
                },
                "folds": folds,
                "front": [
                    {"size": size - len(self.covariates), "search_score": score}
                    for size, score in self.front.scores.items()
                ],
                "best_params": self.selector.best_params_,
                "n_evals": self.selector.n_evals_,
                "n_probes": self.selector.n_probes_,
                "stop_reason": self.selector.stop_reason_,
                "interrupted": self.interrupted,
                "target": self.target,
                "task": self.task,
                "rows": self.rows,
                "candidates": self.n_candidates,
                "excluded": self.excluded,
                "notes": self.notes,
                "settings": self.settings,
                "versions": self.versions,
                "seed": self.seed,
            }
        )

    def to_html(self, path: str | Path | None = None) -> str | None:
        """Write the report, one offline page; without a path, return it as text."""
        from swarmsift import report

        if path is None:
            return report.report_html(self)
        report.write_report(self, path)
        return None

    def __repr__(self) -> str:
        return summarise(self)

    def _repr_html_(self) -> str:
        from swarmsift.report import notebook_html

        return notebook_html(self)

    def _as_labels(self, parts: list[np.ndarray]) -> np.ndarray:
        values = np.concatenate(parts) if parts else np.empty(0, int)
        return values if self.classes is None else self.classes[values]


def _test_facts(test: TestResult) -> dict[str, Any]:
    differences = {name: gain._asdict() for name, gain in test.scores.differences.items()}
    counts = {"rows": len(test.fold.test), "shared_rows": test.n_shared, "shifted": test.shifted}
    counts["rows_in_known_groups"] = test.n_in_known_groups
    return vars(test.scores) | {"differences": differences} | counts


def versions() -> dict[str, str]:
    return {
        "swarmsift": __version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": numba.__version__,
        "scikit-learn": sklearn.__version__,
    }
