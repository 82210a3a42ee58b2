"""Held-out scores with their standard errors, intervals and comparisons.

Rows (or groups) are the units of evidence, not folds: five fold scores say little about their own spread.
The constants are checked by simulation in benchmarks/verdict.py.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from swarmsift.assessment.resampling import OuterFold
from swarmsift.data import Dataset, Table
from swarmsift.data.association import associate
from swarmsift.scoring import Metric, score_chance

LEVEL = 0.95
# Each held-out row also trains the other folds, and each fold chooses other columns. So scores vary more than
# independent rows would make them (Bates, Hastie and Tibshirani, JASA 2024), by about this factor.
WIDENING = 1.35
# The delivered selection learns from more rows than any fold's, so it tends to do better than they did. The
# upper end reaches further by this much times the share of rows held out: half as far again with five folds.
LEARNING = 2.5

# One lucky column wins in every fold, so noise passes a bar more often than its level says. Signal is
# therefore claimed at this level, and not at the interval's.
SIGNAL_LEVEL = 0.98
# Probabilities show a signal that seldom changes the likeliest class. As a second try, they must go further.
SECOND_TRY = 1.15
# Fewer groups say too little of their own spread, so the rows' spread is measured beside it.
FEW_GROUPS = 10

_MOST_BLOCKS, _FEWEST_BLOCKS, _ROWS_TO_RESCORE = 120, 20, 2_000_000
_SCALE_WORDS = dict.fromkeys(("share", "correlation"), "with Wilson's bounds") | dict.fromkeys(
    ("loss", "skill"), "with bounds that allow for the skew of the error"
)


class Difference(NamedTuple):
    """The selection's score minus a baseline's on the same rows, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Scores:
    """`Assessment` describes these."""

    score: float = math.nan
    interval: tuple[float, float] = (math.nan, math.nan)
    interval_words: str = ""
    baseline_score: float = math.nan
    filter_score: float = math.nan
    chance_score: float = math.nan
    covariate_score: float = math.nan
    differences: dict[str, Difference] = field(default_factory=dict)
    beats_chance: bool = False
    has_signal: bool = False


@dataclass(frozen=True)
class _Estimate:
    """`replicates` has, for each way of cutting the rows into blocks, the score without each block."""

    score: float
    fold_scores: np.ndarray
    replicates: list[np.ndarray]


class HeldOutStatistics:
    """Held-out predictions, and what follows from them. `is_external` rows trained no fold."""

    def __init__(
        self, folds: Sequence[OuterFold], data: Dataset, metric: Metric, is_external: bool = False
    ) -> None:
        self._folds, self._metric, self._data = folds, metric, data
        self._tested = np.searchsorted(data.row_numbers, np.concatenate([fold.test for fold in folds]))
        self._test_share = 0.0 if is_external else len(self._tested) / len(folds) / len(data)
        self._widening = 1.0 if is_external else WIDENING
        self._truth = data.target.values[self._tested]
        self._weights = None if data.weights is None else data.weights[self._tested]
        self._fold_of = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
        units = data.units[self._tested]
        self._blocks = [self._into_blocks(units)]
        if data.timeline is None and len(np.unique(units)) < min(FEW_GROUPS, len(data)):
            self._blocks.append(self._into_blocks(self._tested))
        self._estimate = cache(self._make_estimate)

    def scores(self) -> Scores:
        names = [
            name for name in ("all", "filter", "chance", "covariates") if name in self._folds[0].outcomes
        ]
        differences = {name: self.difference(name) for name in names}
        interval, learnt = self.interval(), self._estimate("chance").score
        # Training rows can mislead a constant guess, which would make it easy to beat.
        chance = max(learnt, self._metric.blind_score)
        hurdle = max(chance, self._chance_with_hindsight())
        level = SIGNAL_LEVEL if self._test_share else LEVEL
        lowest = self.interval(level)[0]
        # Pairing sharpens the test where a constant guess errs on the same rows, and blunts it elsewhere.
        is_paired = self._metric.scale != "skill" and self.difference("chance", level).low > hurdle - learnt
        beats_chance = bool(lowest > hurdle or is_paired)
        if not beats_chance and interval[0] > hurdle:  # or the interval would say more than the sentence
            interval = lowest, interval[1]
        # Folds that fit noise do worse than a constant, which the final model may well come close to.
        if self._test_share and interval[1] < hurdle:
            interval = interval[0], hurdle
        return Scores(
            score=self._estimate("selection").score,
            interval=interval,
            interval_words=self._interval_words(),
            baseline_score=self._estimate("all").score,
            filter_score=self._estimate("filter").score,
            chance_score=chance,
            covariate_score=self._estimate("covariates").score,
            differences=differences,
            beats_chance=beats_chance,
            has_signal=beats_chance or self._shows_signal(),
        )

    def interval(self, level: float = LEVEL) -> tuple[float, float]:
        """Where the score of the selection made on all rows lies, on new rows."""
        estimate = self._estimate("selection")
        error, reach = self._error(estimate, level)
        upward = reach * (1 + LEARNING * self._test_share)
        best = estimate.score
        # A stretch of time varies less than the whole, so a share of its variance is the harder to explain.
        if self._data.timeline is not None and estimate.replicates and best > self._metric.blind_score:
            best = max(best, np.median(estimate.replicates[0]))
        return float(self._bound(estimate.score, error, -reach)), float(self._bound(best, error, upward))

    def difference(self, baseline: str, level: float = LEVEL) -> Difference:
        ours, theirs = self._estimate("selection"), self._estimate(baseline)
        paired = [one - other for one, other in zip(ours.replicates, theirs.replicates, strict=False)]
        gain = _Estimate(ours.score - theirs.score, ours.fold_scores - theirs.fold_scores, paired)
        margin = math.prod(self._error(gain, level))
        return Difference(gain.score, gain.score - margin, gain.score + margin)

    def _shows_signal(self) -> bool:
        """Whether the predictions go with the truth, whatever the metric."""
        outcomes = [fold.outcomes["selection"] for fold in self._folds]
        pairs = self._data.target.holding(self._truth).beside(
            np.concatenate([one.predicted for one in outcomes])
        )
        clear = self._widening * special.ndtri((1 + SIGNAL_LEVEL) / 2)
        if self._association(pairs) > clear:
            return True
        known = [one.proba for one in outcomes if one.proba is not None]
        if len(known) < len(outcomes):
            return False
        proba = np.concatenate(known)
        pairs = [(self._truth == code, proba[:, code]) for code in np.unique(self._truth)]
        return bool(self._association(pairs) > SECOND_TRY * clear)

    def _association(self, pairs: list[tuple[np.ndarray, np.ndarray]]) -> float:
        """In standard errors above none."""
        # Centred within each fold: its training rows are the other folds', which alone makes a negative tie.
        fold_of = self._fold_of * (len(self._folds) * 4 <= len(self._fold_of))
        agreement = np.zeros(len(fold_of))
        for pair in pairs:
            truth, guess = (
                side - (np.bincount(fold_of, side) / np.bincount(fold_of))[fold_of] for side in pair
            )
            agreement += truth * guess
        sums = np.bincount(self._blocks[0], agreement if self._weights is None else agreement * self._weights)
        spread = math.sqrt(sums @ sums)
        return float(sums.sum() / spread) if spread > 0 else 0.0

    def _interval_words(self) -> str:
        has_groups = self._data.groups is not None
        units = "stretches" if self._data.timeline else "groups" if has_groups else "samples"
        steps = [f"a jackknife over the {units}, in {self._blocks[0].max() + 1} blocks"]
        if not self._estimate("selection").replicates:
            steps = ["the folds' scores, with Nadeau and Bengio's correction"]
        elif self._widening > 1:
            steps.append(f"widened by a factor of {self._widening:g}")
        if self._test_share:
            further = f"{LEARNING * self._test_share:.0%} further"
            steps.append(f"reaching {further} upward because the final model learns from more samples")
        return ", ".join(filter(None, [*steps, _SCALE_WORDS.get(self._metric.scale)]))

    def _into_blocks(self, units: np.ndarray) -> np.ndarray:
        distinct, unit = np.unique(units, return_inverse=True)
        most = _ROWS_TO_RESCORE // len(unit) if self._metric.formula else 0
        n_blocks = min(len(distinct), int(np.clip(most, _FEWEST_BLOCKS, _MOST_BLOCKS)))
        return (np.random.default_rng(0).permutation(len(distinct)) % n_blocks)[unit]

    def _chance_with_hindsight(self) -> float:
        """The best constant for the held-out rows themselves: one for each fold, if a constant can drift."""
        is_by_fold = self._metric.reads_amounts and min(len(fold.test) for fold in self._folds) >= 5
        parts = (
            [self._tested[self._fold_of == at] for at in range(len(self._folds))]
            if is_by_fold
            else [self._tested]
        )
        data = self._data.select([0])
        try:
            scores = np.array(
                [score_chance(rows, rows, self._metric).score for rows in map(data.take, parts)]
            )
        except Exception:  # a user's scorer that needs the real model
            return -math.inf
        return -math.inf if np.isnan(scores).all() else float(np.nanmean(scores))

    def _make_estimate(self, name: str) -> _Estimate:
        outcomes = [fold.outcomes[name] for fold in self._folds if name in fold.outcomes]
        if len(outcomes) < len(self._folds):
            return _Estimate(math.nan, np.full(len(self._folds), math.nan), [])
        scores = np.array([outcome.score for outcome in outcomes])
        defined = scores[np.isfinite(scores)]
        mean = float(defined.mean()) if len(defined) else math.nan
        response = np.concatenate([outcome.response for outcome in outcomes])
        first = np.arange(len(self._folds[0].test))
        # A callable may read more than the predictions; then only its fold scores are known.
        if not self._metric.is_named and not np.isclose(self._rescore(response, first), scores[0]):
            return _Estimate(mean, scores, [])
        if len(defined) < len(scores) or min(len(fold.test) for fold in self._folds) == 1:
            mean = self._rescore(response, slice(None))
        replicates = [
            np.array([self._rescore(response, blocks != block) for block in range(blocks.max() + 1)])
            for blocks in self._blocks
        ]
        return _Estimate(mean, scores, replicates)

    def _rescore(self, response: np.ndarray, rows: np.ndarray | slice) -> float:
        weights = None if self._weights is None else self._weights[rows]
        try:
            return self._metric.score(self._truth[rows], response[rows], weights)
        except Exception:  # undefined on these rows, or a user's scorer that needs the real model
            return math.nan

    def _error(self, estimate: _Estimate, level: float) -> tuple[float, float]:
        """A standard error, and how many of them reach the ends of an interval."""
        samples = [values[np.isfinite(values)] for values in estimate.replicates or [estimate.fold_scores]]
        count = len(samples[0])
        if count < 2:
            return math.nan, math.nan
        reach = float(special.stdtrit(count - 1, (1 + level) / 2))
        if not estimate.replicates:
            # Nadeau and Bengio's correction for folds with shared training rows (Machine Learning 52, 2003).
            overlap = self._test_share / (1 - self._test_share)
            return math.sqrt((1 / count + overlap) * samples[0].var(ddof=1)), reach
        # The jackknife, leaving out one block of units at a time.
        by_unit, *by_row = ((len(values) - 1) * values.var() for values in samples)
        if not by_row:
            return self._widening * math.sqrt(by_unit), reach
        # Only what the groups add to the rows' own spread is as uncertain as their number makes it.
        normal = float(special.ndtri((1 + level) / 2))
        added = max(by_unit - by_row[0], 0) * (reach / normal) ** 2
        return math.sqrt(self._widening**2 * by_row[0] + added), normal

    def _bound(self, score: float, error: float, reach: float) -> float:
        """The score moved by `reach` standard errors, on a scale that suits the metric's range."""
        scale = self._metric.scale
        if math.isnan(score) or math.isnan(error):
            return math.nan
        if scale == "share":
            return self._wilson(score, error, reach)
        if scale == "correlation":
            return 2 * self._wilson((1 + score) / 2, error / 2, reach) - 1
        ceiling = 0.0 if scale == "loss" else 1.0
        if scale in ("loss", "skill") and score < ceiling:
            # A loss is skewed, and its logarithm less so. One outlier would blow that up, unlike its root.
            loss = ceiling - score
            growth = -reach * error / loss
            return ceiling - loss * (math.exp(growth) if growth < 0 else (1 + growth / 2) ** 2)
        return score + reach * error

    def _wilson(self, share: float, error: float, reach: float) -> float:
        """Wilson's bound for as many independent trials as give this error, so it stays within 0 and 1."""
        plain = self._n_effective / self._widening**2
        trials = share * (1 - share) / error**2 if error > 1e-9 and 0 < share < 1 else plain
        if self._metric.counts_rows_alike:
            # Repeated folds average out the luck of the choice, but the delivered model is one such choice.
            trials = min(trials, plain)
        else:
            # These hang on the rarest class, whose few rows may agree by luck and so show no spread.
            sizes = np.unique(self._data.target.strata[self._tested], return_counts=True)[1]
            trials = min(trials, plain * len(sizes) ** 2 * sizes.min() / sizes.sum())
        pull = reach**2 / trials
        margin = math.copysign(math.sqrt(pull * max(share * (1 - share), 0) + pull**2 / 4), reach)
        bound = (share + pull / 2 + margin) / (1 + pull)
        return float(np.clip(bound, 0, share) if reach < 0 else np.clip(bound, share, 1))

    @cached_property
    def _n_effective(self) -> float:
        """The rows that were tested, or fewer where the rows of a unit share their target."""
        rows = np.unique(self._tested)
        distinct, unit = np.unique(self._data.units[rows], return_inverse=True)
        if len(distinct) == len(rows):
            return len(rows)
        shared = associate(
            Table.from_values(unit[:, None], [len(distinct)]), self._data.target.take(rows)
        ).explained
        return len(rows) / (
            1 + (len(rows) / len(distinct) - 1) * np.clip(np.nan_to_num(shared[0], nan=1), 0, 1)
        )
