"""One model's search: score the prefixes of its rankings, and take the worthiest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from swarmsift.data.association import count_evident
from swarmsift.models.knn.ties import tie_risk
from swarmsift.models.ranking import Ranking
from swarmsift.search import Engine, Flips
from swarmsift.selection.job import Job
from swarmsift.selection.methods.auto.path import Prefixes, by_value_for_money
from swarmsift.selection.methods.auto.sizing import SizeRule

# The standard errors by which a later ranking or model must beat the first, and a pruned subset the unpruned.
HANDICAP = 0.75
# A subset's score falls by half of what ties put at risk, and by at most this.
MOST_MARKDOWN = 0.05


@dataclass(frozen=True, eq=False)
class BestSubset:
    """A model's best subset, its score on the guide, and the path that it lies on or was pruned from."""

    mask: np.ndarray
    score: float
    path: Prefixes


class Search:
    """A model that guides by its own noisy metric is cheap, and looks at more sizes than the others."""

    def __init__(self, guide: Job, engine: Engine, relevance: np.ndarray) -> None:
        self.guide, self.engine, self.rule = guide, engine, SizeRule.of(guide, relevance)
        model, constraints = guide.settings.model, guide.constraints
        self._is_thorough = model.is_cheap and not model.guides_smoothly
        # Ties are a reason to keep more relevant columns, never to add noise or to use up a scarce place.
        evident = count_evident(relevance, 0.05)
        has_room = evident <= constraints.max_features and not constraints.limits.has_costs
        is_accuracy = guide.settings.metric.scale in ("share", "correlation") and guide.data.target.n_classes
        self._marked_below = evident if model.votes and has_room and is_accuracy else 0

    def run(self, rankings: Sequence[Ranking]) -> BestSubset:
        """Each ranking holds every free bit."""
        constraints, rule = self.guide.constraints, self.rule
        # A plain ranking has an edge only where a few columns are evident.
        rankings = [one for one in rankings if not one.is_plain or 0 < rule.evident <= rule.ceiling]
        if constraints.limits.has_costs:
            rankings.append(rankings[0]._replace(bits=by_value_for_money(constraints, rankings[0].bits)))
        paths = [Prefixes(constraints, self.evaluate, ranking) for ranking in rankings]
        if rankings[0].is_diffuse:
            paths[0].visit([rule.ceiling])
        else:
            self._climb(paths, 2**0.5 if self._is_thorough else 2)
        if not any(len(path.scores) for path in paths):
            mask = constraints.repair(paths[0].mask_near(rule.floor)[None], self.guide.rng)[0]
            return BestSubset(mask, -np.inf, paths[0])
        path, best = self._worthiest(paths)
        if self._is_thorough:
            path.visit([*path.sizes[best] * 1.1 ** np.arange(-7, 8), *range(1, 51)])
        elif not path.ranking.is_diffuse:
            for ratio in (2**0.5, 2**0.25):
                size = path.sizes[self._worthiest([path])[1]]
                path.visit([size / ratio, size * ratio])
        best = self._worthiest([path])[1]
        found = BestSubset(path.masks[best], path.scores[best], path)
        may_prune = path.ranking.has_copies and found.mask.sum() <= (50 if self._is_thorough else 8)
        return self._pruned(found) if may_prune else found

    def evaluate(self, batch: np.ndarray | Flips) -> tuple[Any, np.ndarray]:
        batch, scores = self.engine.evaluate(batch)
        data, sizes = self.guide.data, self.guide.constraints.sizes(batch)
        for row in np.flatnonzero(np.isfinite(scores) & (sizes < self._marked_below)):
            values = data.table.select(batch[row][self.guide.bit_of_column]).values
            scores[row] -= min(tie_risk(values, data.target.values) / 2, MOST_MARKDOWN)
        return batch, scores

    def _climb(self, paths: list[Prefixes], ratio: float) -> None:
        """Score each path from the floor down, then up to the ceiling and well past the best size."""
        top = self.rule.floor
        for size in top / ratio ** np.arange(np.log(top) / np.log(ratio) + 1):
            for path in paths:
                path.visit([size])
        while top < max(path.largest for path in paths):
            if any(len(path.scores) for path in paths):
                path, best = self._worthiest(paths)
                if round(top) >= (
                    max(4 * path.sizes[best], self.rule.ceiling)
                    if self._is_thorough
                    else max(2 * path.sizes[best], 4)
                ):
                    return
            top *= ratio
            for path in paths:
                path.visit([top])

    def _worthiest(self, paths: list[Prefixes]) -> tuple[Prefixes, int]:
        """The best path, and which of its scored subsets is the best."""
        scored, rule, worths = [path for path in paths if len(path.scores)], self.rule, []
        best = max(path.scores.max() for path in scored)
        for path in scored:
            worth = rule.worth(path.sizes, path.scores, best)
            handicap = (path is not scored[0]) * HANDICAP * rule.error(best)
            worths.append(worth + rule.head_start(best) if path.ranking.is_plain else worth - handicap)
        winner = int(np.argmax([worth.max() for worth in worths]))
        return scored[winner], int(worths[winner].argmax())

    def _pruned(self, found: BestSubset) -> BestSubset:
        """Drop one bit at a time while that clearly pays."""
        constraints, rule, mask, score = self.guide.constraints, self.rule, found.mask, found.score
        while len(members := np.flatnonzero(mask & ~constraints.include)):
            drops = Flips(mask, members[:, None])
            scores = self.evaluate(drops)[1]
            worths = rule.worth(np.maximum(constraints.sizes(drops), 1), scores, score)
            if worths.max() <= rule.worth(constraints.sizes(mask), score, score) + HANDICAP * rule.error(
                score
            ):
                break
            mask, score = drops[int(worths.argmax())], scores[worths.argmax()]
        return BestSubset(mask, score, found.path)
