"""The methods paragraph of a selection, ready to paste into a paper."""

import math
from typing import Any

from swarmsift.assessment.result import Assessment
from swarmsift.assessment.verdict import format_score
from swarmsift.data.names import counted, quote
from swarmsift.report import references
from swarmsift.report.references import Bibliography
from swarmsift.report.wording import joined, metric_label, model_name

_PROGRAMS = {"python": "Python", "numpy": "NumPy", "numba": "Numba"}


def methods_paragraph(result: Assessment) -> tuple[str, list[str]]:
    """The paragraph, and the references that it cites."""
    sources = Bibliography()
    versions = [
        f"{_PROGRAMS.get(name, name)} {version}"
        for name, version in result.versions.items()
        if name != "swarmsift"
    ]
    sentences = [
        *_problem(result),
        *_search(result, sources),
        *_limits(result),
        *_model(result, sources),
        *_folds(result, sources),
        *_held_out(result, sources),
        *_test(result),
        f"The random seed was {result.seed}, and the software {joined(versions)}"
        f"{sources.cite(references.SCIKIT_LEARN)}.",
    ]
    return " ".join(sentences), sources.entries


def _problem(result: Assessment) -> list[str]:
    samples = counted(result.rows, "weighted sample" if result.weighted else "sample")
    positive = "" if result.positive is None else f" (positive class {quote(result.positive)})"
    sentences = [
        f"We chose {len(result.columns):,} of {counted(result.n_candidates, 'candidate feature')} to predict "
        f"{result.target}{positive} in {samples}, with swarmsift {result.versions['swarmsift']}."
    ]
    if result.covariates:
        sentences.append(
            f"Every model, and every baseline but the constant guess, also had {joined(result.covariates)} "
            f"as {'a covariate' if len(result.covariates) == 1 else 'covariates'}."
        )
    if result.model.earlier_steps_:
        sentences.append(
            "The features came from a pipeline's earlier steps, fitted on training samples only."
        )
    if result.selector.prefilter is not None:
        sentences.append("A filter first narrowed the candidates to the most relevant.")
    return sentences


def _search(result: Assessment, sources: Bibliography) -> list[str]:
    account = result.account
    if not (account.ranking or result.has_strategy):
        return [f"The selection method was {sources.named(result.method_words)}."]
    score = "share of variance explained by" if account.is_smooth else f"{metric_label(result)} of"
    model = "the model" if account.guide is None else sources.named(account.guide)
    sample = f", on a sample of {account.n_rows:,}" * (account.n_rows < result.rows)
    scored = f"the {score} {model} {_inner_folds(result)}{sample}"
    if result.has_strategy:
        return [
            f"This was a wrapper selection{sources.cite(references.WRAPPERS)}, in which "
            f"{sources.named(result.method_words)} scored {counted(result.selector.n_evals_, 'subset')} "
            f"by {scored}."
        ]
    size = ", and that score was weighed against their size" * (result.settings["tolerance"] is None)
    return [
        f"The features were ranked by {account.ranking}{f'; {result.remark}' * bool(result.remark)}.",
        f"Subsets of the top-ranked features were scored by {scored}{size}.",
    ]


def _inner_folds(result: Assessment) -> str:
    cv, n_splits = result.settings["cv"], result.account.n_splits
    if cv == "train":
        return "on its own training samples"
    if n_splits >= result.account.n_rows:
        return "under leave-one-out cross-validation"
    if isinstance(cv, str) and cv != "loo":
        return f"on {counted(n_splits, 'split')} ({cv})"
    return f"under {n_splits}-fold cross-validation"


def _limits(result: Assessment) -> list[str]:
    settings = result.settings
    limits = {
        f"at least {settings['min_features']} features": settings["min_features"] > 1,
        f"at most {counted(settings['max_features'] or 0, 'feature')}": settings["max_features"],
        f"a total cost of at most {settings['max_cost']}": settings["max_cost"] is not None,
        "the features fixed in advance": settings["include"],
        "whole feature groups": settings["feature_groups"],
    }
    held = [limit for limit, applies in limits.items() if applies]
    sentences = [f"Every subset had {joined(held)}."] if held else []
    if (tolerance := settings["tolerance"]) is not None:
        sentences.append(f"The smallest subset that scored within {tolerance:g} of all features was sought.")
    return sentences


def _model(result: Assessment, sources: Bibliography) -> list[str]:
    sentences, selector = [f"Predictions came from {sources.named(result.model_words)}."], result.selector
    # No search picked or tuned a pipeline's last step.
    if result.model.model.name != selector.estimator_name_:
        return sentences
    if rivals := [model_name(name) for name in result.account.models if name != selector.estimator_name_]:
        sentences.append(
            f"This model was preferred to {joined(rivals)} by cross-validation, as part of the selection."
        )
    if selector.best_params_:
        values = joined([f"{name} = {value}" for name, value in selector.best_params_.items()])
        sentences.append(f"Its parameters, taken from a grid together with the features, were {values}.")
    return sentences


def _folds(result: Assessment, sources: Bibliography) -> list[str]:
    if not result.folds:
        return ["The selection was not assessed on held-out folds."]
    cv, repeats, timeline = result.settings["outer_cv"], result.settings["repeats"], result.design.timeline
    is_ours = isinstance(cv, int) or cv == "loo"
    how = f" ({repeats} repeats of {cv})" if repeats > 1 else "" if isinstance(cv, int) else f" ({cv})"
    sentences = [
        f"To avoid selection bias{sources.cite(references.NESTING)}, the whole selection was repeated on the "
        f"training part of {counted(len(result.folds), 'outer fold')}{how}, and scored only on the samples "
        "held out."
    ]
    if not is_ours:
        return sentences + ["The samples' groups were known to that splitter."] * result.grouped
    if timeline and timeline.past_only:
        sentences.append(
            "Each fold was a stretch of time, and was predicted from earlier samples only, after a gap of "
            f"{counted(timeline.gap, 'time step')}."
        )
    elif result.dependence:
        return [*sentences, f"An audit of the table found that {result.dependence.partition(': ')[2]}"]
    return sentences + ["Samples of one group were always kept in the same fold."] * result.grouped


def _held_out(result: Assessment, sources: Bibliography) -> list[str]:
    if not result.folds:
        return []
    sentences = [f"The held-out {metric_label(result)} was {_against(result, result)}."]
    if not math.isnan(result.interval[0]):
        sentences.append(
            f"Since folds are not independent{sources.cite(references.INTERVAL)}, the interval comes from "
            f"{result.interval_words}."
        )
    sentences += [
        f"{other.when}, the score was {format_score(result, other.score)}."
        for other in result.alternatives
        if not math.isnan(other.score)
    ]
    if result.n_permutations:
        among = " among samples that the covariates predict alike" * bool(result.covariates)
        how = "rotated in time" if result.design.timeline else f"shuffled{among}"
        sentences.append(
            f"Repeating all of this {counted(result.n_permutations, 'time')} with the outcome {how} gave "
            f"p = {result.p_value:.2g}."
        )
    if not math.isnan(result.stability):
        sentences.append(
            f"The stability index of the folds' choices{sources.cite(references.STABILITY)} was "
            f"{result.stability:z.2f}."
        )
    return sentences


def _test(result: Assessment) -> list[str]:
    if (test := result.test) is None:
        return []
    shared = f", without {test.n_shared:,} that the training table had too" * bool(test.n_shared)
    sentences = [
        f"The final model was then scored on {counted(len(test.fold.test), 'sample')} of a separate test "
        f"table{shared}: its {metric_label(result)} was {_against(result, test.scores)}."
    ]
    if not math.isnan(test.scores.interval[0]):
        sentences.append(f"That interval comes from {test.scores.interval_words}.")
    return sentences


def _against(result: Assessment, scores: Any) -> str:
    """A score with its interval and its baselines."""
    is_other = scores is result and result.baseline_model not in (None, result.model.model.name)
    other_model = f" and {model_name(str(result.baseline_model))}" if is_other else ""
    rivals = {
        f"with all features{other_model}": scores.baseline_score,
        "with as many features from a univariate filter": scores.filter_score,
        "with the covariates alone": scores.covariate_score,
        "for a constant guess": scores.chance_score,
    }
    against = [
        f"{format_score(result, score)} {name}" for name, score in rivals.items() if math.isfinite(score)
    ]
    low, high = (format_score(result, end) for end in scores.interval)
    return (
        format_score(result, scores.score)
        + f" (95% interval {low} to {high})" * (not math.isnan(scores.interval[0]))
        + (f", against {joined(against)}" if against else "")
    )
