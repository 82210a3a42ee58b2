"""The steps of the default method."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from swarmsift.data.association import associate, count_evident
from swarmsift.data.citation import Description
from swarmsift.models import Model
from swarmsift.models.ranking import Ranking, RankingTask
from swarmsift.search import Engine
from swarmsift.selection.account import Account
from swarmsift.selection.job import Job, Method, Selection
from swarmsift.selection.methods.auto.finalists import settle_finalists
from swarmsift.selection.methods.auto.guide import MOST_ROWS, guide_for, ranking_task, without_unread
from swarmsift.selection.methods.auto.search import HANDICAP, BestSubset, Search
from swarmsift.selection.methods.auto.sizing import BEYOND_DOUBT, SizeRule

# Up to so many rows, a model without a smooth guide of its own ranks even if it is not yet ahead.
_FEW_ROWS = 1000
# On fewer rows than this and than columns, a greedy search mostly fits noise, and would always seem to win.
_ENOUGH_ROWS = 200
_LUCKY_COLUMNS = 3
# Each class takes its own trees, so with more than this they rank only where they are already ahead.
_MANY_CLASSES = 8
# Beside the choice, the sizes that are compared after a search on a sample, as multiples of the choice's.
_FINALISTS = (1.5, 0.67, 2.5)


class Auto(Method):
    """Rank, score the rankings' prefixes, and pick a model and a size.

    A subclass may bring its own ranking.
    """

    chooses_model = True

    def rankings(self, model: Model, task: RankingTask) -> list[Ranking]:
        return model.rankings(task)

    def select(self, job: Job) -> Selection:
        # With more threads, the order of a matrix product's sums could depend on the machine.
        with threadpool_limits(1, "blas"):
            if not len(job.constraints.free):
                return finish_with_best_model(job, job.constraints.include)
            try:
                return self._select(job)
            except KeyboardInterrupt:  # between two scores; the engine takes care of one during a score
                job.budget.stop("interrupted")
                best = job.by_bit(job.relevance) == job.relevance.max()
                return job.finish(job.engine("auto").result(job.constraints.repair(best[None], job.rng)[0]))

    def _select(self, job: Job) -> Selection:
        seen = without_unread(job)
        relevance = associate(seen.data.table, job.data.target, robust=True).relevance
        model, searches, found = self._search(seen, relevance)
        account = _account(job, model, searches, found)
        if searches[0].guide is job:
            return replace(_finish(job, searches[0].engine, found, found.mask, 0), account=account)
        if any(search.guide.budget.stop_reason == "interrupted" for search in searches):
            job.budget.stop("interrupted")
        chosen = job.for_model(model)
        engine = chosen.engine("auto")
        settle = _settle if model.guide() is model else settle_finalists
        mask = settle(chosen, engine, found, relevance)
        selection = _finish(chosen, engine, found, mask, sum(one.engine.archive.n_evals for one in searches))
        stopped = selection.search.stop_reason or searches[0].guide.budget.stop_reason
        return replace(selection, search=replace(selection.search, stop_reason=stopped), account=account)

    def describe(self, n_rows: int) -> Description:
        sample = ", on a sample of the rows" if n_rows > 4 * MOST_ROWS else ""
        return Description(
            "the default, in which the model ranked the features, subsets of the top-ranked ones were scored"
            f"{sample}, and their score was weighed against their size"
        )

    def _search(self, job: Job, relevance: np.ndarray) -> tuple[Model, list[Search], BestSubset]:
        """The best model, every search that was made, and the best finding."""
        first, *others = job.settings.models
        guide = guide_for(job, first.guide())
        task, searches = ranking_task(guide, relevance), [Search(guide, guide.engine("auto"), relevance)]
        best, found = first, self._run(searches[0], task)
        n_rows, n_columns = len(job.data), len(relevance)
        rule = searches[0].rule
        # Where no column is beyond doubt, a flexible model must explain more than a few lucky ones would.
        by_luck = np.sqrt(_LUCKY_COLUMNS * 2 * np.log(n_columns) / rule.n_rows)
        least = -np.inf if count_evident(relevance, BEYOND_DOUBT) else by_luck

        def worth(finding: BestSubset) -> float:
            return float(rule.worth(job.constraints.sizes(finding.mask), finding.score, found.score))

        for model in others:
            if guide.budget.stop_reason or model.most_columns(n_rows) < job.constraints.sizes(found.mask):
                continue
            own = guide.for_model(model.as_rival())
            searches.append(search := Search(own, own.engine("auto"), relevance))
            ranks = (
                n_rows >= min(n_columns, _ENOUGH_ROWS) and job.data.target.n_classes <= _MANY_CLASSES
                if model.guides_smoothly
                else n_columns <= n_rows <= _FEW_ROWS
            )
            rival = replace(found, score=search.evaluate(found.mask)[1][0]) if not ranks else None
            # What a more flexible model gains by luck fades with the rows.
            lead = (
                HANDICAP * rule.error(found.score) * (2 if n_columns > n_rows else min(1, _FEW_ROWS / n_rows))
            )
            if ranks or (rival and rival.score > found.score + lead and n_columns <= n_rows):
                searched = self._run(search, task)
                rival = searched if rival is None else max(rival, searched, key=worth)
            if rival and worth(rival) > worth(found) + lead and rival.score > least:
                best, found = model, rival
            elif rival and ranks and rival.path.ranking.remark != found.path.ranking.remark:
                found.path.ranking = found.path.ranking._replace(remark=rival.path.ranking.remark)
        return best, searches, found

    def _run(self, search: Search, task: RankingTask) -> BestSubset:
        try:
            rankings = self.rankings(search.guide.settings.model, task)
        except KeyboardInterrupt:
            search.guide.budget.stop("interrupted")
            rankings = [Ranking(task.by_relevance)]
        return search.run([ranking._replace(bits=task.complete(ranking.bits)) for ranking in rankings])


def finish_with_best_model(job: Job, mask: np.ndarray) -> Selection:
    """For columns that were chosen without a model."""
    models = [model for model in job.settings.models if model.most_columns(len(job.data)) >= mask.sum()]
    if len(models) > 1:
        guide = guide_for(job, models[0])
        scores = [guide.for_model(model).scorer.score(mask[job.bit_of_column])[0] for model in models]
        job = job.for_model(models[int(np.argmax(np.nan_to_num(scores, nan=-np.inf)))])
    return job.finish(job.engine("choice").result(mask))


def _account(job: Job, model: Model, searches: list[Search], found: BestSubset) -> Account:
    guide, rivals = searches[0].guide, (search.guide.settings.model.name for search in searches[1:])
    return Account(
        len(guide.scorer.splits), len(guide.data), (job.settings.model.name, *rivals),
        None if model.guide() is model else guide.settings.model.describe(),
        guide.settings.metric.is_smooth, found.path.ranking.words,
    )  # fmt: skip


def _settle(job: Job, engine: Engine, found: BestSubset, relevance: np.ndarray) -> np.ndarray:
    """Score the guide's choice on all rows with the user's metric, and other sizes where that matters."""
    model, size, path = job.settings.model, int(job.constraints.sizes(found.mask)), found.path
    masks, scores = engine.evaluate(found.mask)
    if model.guides_smoothly:
        if job.settings.wants_front and len(job.data) <= 4 * MOST_ROWS:
            engine.evaluate(np.array([path.mask_near(size * share) for share in (0.25, 0.5, 2)]))
        return found.mask
    others, their_scores = engine.evaluate(np.array([path.mask_near(size * share) for share in _FINALISTS]))
    masks, scores = np.vstack([masks, others]), np.r_[scores, their_scores]
    if not np.isfinite(scores).any():
        return found.mask
    rule = SizeRule.of(job, relevance)
    worths = rule.worth(job.constraints.sizes(masks), scores, scores.max())
    worths[1:] -= HANDICAP * rule.error(scores.max()) / 2
    return masks[worths.argmax()]


def _finish(job: Job, engine: Engine, found: BestSubset, mask: np.ndarray, n_probes: int) -> Selection:
    path = found.path
    if job.settings.tolerance is not None:
        sizes, n_in_a_row = np.unique(np.round(1.15 ** np.arange(np.log(path.largest) / np.log(1.15) + 1))), 0
        for size in sizes:
            n_in_a_row = (n_in_a_row + 1) * (engine.evaluate(path.mask_near(size))[1][0] >= job.good_enough)
            if n_in_a_row == 2 or job.budget.stop_reason:
                break
    result = replace(engine.result(mask), n_probes=n_probes)
    return job.finish(result, path.ranking)
