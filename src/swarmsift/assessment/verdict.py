"""An assessment in plain words."""

import math
from typing import TYPE_CHECKING

import numpy as np

from swarmsift.data.names import counted, listing

if TYPE_CHECKING:
    from swarmsift.assessment.result import Assessment

# Nogueira, Sechidis and Brown's scale: agreement below 0.40 is poor, and above 0.75 excellent.
UNSTABLE_BELOW, STABLE_ABOVE = 0.40, 0.75
# A shortfall of up to this share of what all columns gain over chance still counts as a tie.
TIE = 0.08
# Covariates or groups that leave less than this share of a constant guess's error all but decide the outcome.
DECIDES = 0.15


def verdict(result: Assessment) -> str:
    """One sentence, after any on the test table and before any on another reading of the table."""
    others = [
        f"{other.when}, no held-out score can be given."
        if math.isnan(other.score)
        else f"{other.when}, the held-out {result.metric_label} is {format_score(result, other.score)}"
        f"{'' if other.has_signal else ', which is chance'}."
        for other in result.alternatives
    ]
    return " ".join([*_on_test(result), _held_out(result), *_confounding(result), *others])


def _on_test(result: Assessment) -> list[str]:
    if (test := result.test) is None:
        return []
    if math.isnan(test.scores.score):
        rows = counted(len(test.fold.test), "test row")
        return [f"The {rows} leave the {result.metric_label} undefined, so they say nothing of the model."]
    low, high = (format_score(result, end) for end in test.scores.interval)
    sentence = (
        f"On the {counted(len(test.fold.test), 'test row')} the {result.metric_label} is "
        f"{format_score(result, test.scores.score)} (95% interval {low} to {high})"
    )
    if not test.scores.has_signal:
        is_open = result.has_signal and test.scores.interval[1] >= result.score
        sentence += ", which so few rows cannot tell from chance" if is_open else ", no better than chance"
    if _falls_short(result):
        sentence += f", clearly below the held-out estimate of {format_score(result, result.score)}"
    shifted = f"; {listing(test.shifted)} shifted between the tables" if test.shifted else ""
    sentences = [f"{sentence}{shifted}."]
    if count := test.n_in_known_groups:
        sentences.append(
            f"The training table has the groups of {count:,} of these rows, so new groups may score lower."
        )
    return sentences


def _confounding(result: Assessment) -> list[str]:
    sentences = []
    if _covariates_decide(result):
        sentences.append(
            "The covariates all but decide the outcome, so little is left for any column to add."
        )
    if _groups_decide(result):
        groups = counted(len(np.unique(result.design.groups)), "group")
        sentences.append(
            f"The groups all but decide the outcome, so the evidence is that of {groups}, and a column may "
            "only tell those apart."
        )
    return sentences


def _falls_short(result: Assessment) -> bool:
    if result.test is None:
        return False
    scores = result.test.scores
    return result.score - scores.score > math.hypot(
        result.score - result.interval[0], scores.interval[1] - scores.score
    )


def _is_unlike_the_folds(result: Assessment) -> bool:
    """Whether the chosen columns miss the held-out score even on rows that they were chosen on."""
    return result.resubstitution_score < min(result.interval[0], (result.score + result.chance_score) / 2)


def _held_out(result: Assessment) -> str:
    size = len(result.columns)
    chosen = "The chosen column" if size == 1 else f"The {size:,} chosen columns"
    are, carry = ("is", "carries") if size == 1 else ("are", "carry")
    if math.isnan(result.score):
        return (
            f"{chosen} {are} not assessed on held-out rows, so no score can be expected of {_them(size)} yet."
        )
    if math.isnan(result.chance_score) or math.isnan(result.interval[0]):
        return f"{chosen} could not be compared with chance: the held-out rows leave the score undefined."
    if not result.has_signal:
        return f"{chosen} {are} no better than chance on held-out rows; do not rely on {_them(size)}."
    if _is_unlike_the_folds(result):
        return (
            f"The folds chose other columns, and the held-out score is theirs; do not rely on "
            f"{chosen.lower()}."
        )
    if result.covariates and not result.differences["covariates"].low > 0:
        alone = f"which alone score {format_score(result, result.covariate_score)}"
        return f"{chosen} {'adds' if size == 1 else 'add'} nothing clear to the covariates, {alone}."
    if not result.beats_chance:
        return (
            f"{chosen} {carry} some signal, but the {result.metric_label} is not clearly above a "
            f"constant guess."
        )
    if size == result.n_candidates:
        return f"No column could be dropped; the model on {_all(size)} is better than chance."
    standing, is_good = _standing(result)
    if result.covariates:
        chosen += f" {'adds' if size == 1 else 'add'} to the covariates, and"
    return f"{chosen} {are} {standing}{_steadiness(result.stability, is_good)}."


def outlook(result: Assessment) -> str:
    """The verdict in a word: "unknown", "bad", "mixed" or "good"."""
    if any(map(math.isnan, (result.score, result.chance_score, result.interval[0]))):
        return "unknown"
    if (
        not result.has_signal
        or _is_unlike_the_folds(result)
        or (result.test and not result.test.scores.has_signal)
    ):
        return "bad"
    adds_nothing = result.covariates and not result.differences["covariates"].low > 0
    has_doubts = (
        adds_nothing
        or result.alternatives
        or _falls_short(result)
        or not result.beats_chance
        or result.stability < UNSTABLE_BELOW
        or result.notes
    )
    return "mixed" if has_doubts or not _standing(result)[1] else "good"


def stability_in_words(stability: float) -> str:
    if stability < UNSTABLE_BELOW:
        return "unstable"
    return "stable" if stability > STABLE_ABOVE else "fairly stable"


def _standing(result: Assessment) -> tuple[str, bool]:
    """How the selection compares with all columns, and whether that is good news."""
    gain, everything = result.differences["all"], _all(result.n_candidates)
    if math.isnan(gain.value):
        return "better than chance", True
    if gain.low > 0 and result.interval[0] > result.chance_score:
        return f"more accurate than {everything}", True
    if gain.high < 0:
        return f"better than chance but less accurate than {everything}", False
    if -gain.value > TIE * abs(result.baseline_score - result.chance_score):
        return f"better than chance but perhaps less accurate than {everything}", False
    return f"as accurate as {everything}", True


def _covariates_decide(result: Assessment) -> bool:
    ceiling = 0 if result.metric_scale == "loss" else 1
    return ceiling - result.covariate_score < DECIDES * (ceiling - result.chance_score)


def _groups_decide(result: Assessment) -> bool:
    """Whether rows of one group hardly differ in their outcome. Groups of one row show nothing either way."""
    if not result.has_own_groups:
        return False
    _, group, sizes = np.unique(result.design.groups, return_inverse=True, return_counts=True)
    if 2 * (sizes[group] > 1).sum() < len(group):
        return False
    outcome = result.design.target.outcome_matrix()
    within = sum(((part - (np.bincount(group, part) / sizes)[group]) ** 2).sum() for part in outcome.T)
    return bool(within / (len(group) - len(sizes)) < DECIDES * outcome.var(axis=0, ddof=1).sum())


def _steadiness(stability: float, after_good_news: bool) -> str:
    if math.isnan(stability):
        return ""
    if stability < UNSTABLE_BELOW:
        link = "but" if after_good_news else "and"
    else:
        link = "and" if after_good_news else "though"
    return f", {link} the panel is {stability_in_words(stability)}"


def _all(count: int) -> str:
    return "the only column" if count == 1 else f"all {counted(count, 'column')}"


def _them(count: int) -> str:
    return "it" if count == 1 else "them"


def format_score(result: Assessment, value: float, sign: str = "") -> str:
    """To three or four digits of the search's score, so that all figures of one result line up."""
    if math.isnan(value):
        return f"{sign}-"
    scale = abs(result.search_score) if result.metric_scale == "loss" else max(abs(result.search_score), 0.1)
    decimals = max(0, 2 - math.floor(math.log10(scale))) if 1e-9 < scale < math.inf else 3
    return f"{value:{sign}z,.{max(decimals, 3) if scale < 10 else decimals}f}"
