"""The rankings of the linear models: forward selection by rank-one updates, and a score test."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from swarmsift.data.association import count_evident
from swarmsift.models.linear.solver import solve
from swarmsift.models.losses import loss_for
from swarmsift.models.preprocessor import Preprocessor
from swarmsift.models.ranking import RANKED_LEVELS, Ranking, RankingTask

MOST_FEATURES, MOST_CELLS, MOST_STEPS = 4000, 2e7, 400
MOST_TESTED = 600
NO_INTERACTIONS = "interactions were not searched"
# The penalty for each standardised column that competes: the more there are, the less is expected of each.
PENALTY = 0.1
# Among many columns some noise always seems to add to the others. So a column competes only if it is evident
# alone at this false discovery rate, or adds beyond doubt, or is among the next most relevant.
FALSE_DISCOVERIES, HEADROOM = 0.02, 1.5


def forward_ridge(task: RankingTask) -> Ranking:
    included, free = task.shortlist(MOST_FEATURES, MOST_CELLS)
    n_evident = count_evident(task.relevance, FALSE_DISCOVERIES)
    columns = np.r_[included, free[: max(n_evident, len(task.data), int(HEADROOM * MOST_STEPS))]]
    table, root = task.data.table.select(columns), np.sqrt(task.row_weights)
    preprocessor = Preprocessor.fit(table, "robust", RANKED_LEVELS)
    features, outcome = (
        (part - task.row_weights @ part / len(root)) * root[:, None]
        for part in (preprocessor.transform(table), task.data.target.outcome_matrix())
    )
    # Halfway between counting each row and counting each class alike.
    outcome /= (outcome**2).sum(axis=0) ** 0.25 + 1e-300
    place = preprocessor.column_of_feature
    bits, member = np.unique(task.bit_of_column[columns[place]], return_inverse=True)
    first_place = np.full(len(bits), len(columns))
    np.minimum.at(first_place, member, place - len(included))

    ridge = _Ridge(
        np.ascontiguousarray(features.T), outcome, PENALTY * min(len(task.relevance), MOST_FEATURES / 2)
    )
    ridge.add(np.flatnonzero(place < len(included)))
    varies = np.ptp(features, axis=0) > 0
    freedom = np.maximum(np.bincount(member, varies) - (np.bincount(member) > 1), 1) * max(
        outcome.shape[1] - 1, 1
    )
    beyond_doubt = chdtri(freedom, FALSE_DISCOVERIES / len(task.relevance)) / freedom
    is_left, ranked, size = first_place >= 0, [], 0
    while is_left.any() and size < task.most and ridge.n_added < MOST_STEPS and not task.is_stopped():
        gains, noise = (np.bincount(member, part) for part in ridge.gains())
        is_open = first_place <= max(n_evident, HEADROOM * (size + 1), first_place[is_left].min())
        # Less twice what noise would gain, or a column of many levels would always lead.
        merit = np.where(is_left & (is_open | (gains > beyond_doubt * noise)), gains - 2 * noise, -np.inf)
        best = int(merit.argmax())
        ridge.add(np.flatnonzero(member == best))
        is_left[best], size = False, size + task.widths[bits[best]]
        ranked.append(bits[best])
    return Ranking(np.array(ranked, np.intp), remark=NO_INTERACTIONS, words="forward ridge regression")


def moderated_score_test(task: RankingTask) -> Ranking:
    """Each column alone, beside the included ones.

    A gene that hardly varies is mostly noise, so its statistic is shrunk as in SAM (Tusher, Tibshirani and
    Chu, PNAS 2001).
    """
    included, free = task.shortlist(MOST_TESTED, MOST_CELLS)
    table, weights = task.data.table.select(np.r_[included, free]), task.row_weights
    preprocessor, loss = Preprocessor.fit(table, "robust", RANKED_LEVELS), loss_for(task.data.target, weights)
    features, place = preprocessor.transform(table).T, preprocessor.column_of_feature
    features -= (features @ weights / len(weights))[:, None]
    fixed, tested, truth = (
        features[place < len(included)],
        features[place >= len(included)],
        loss.truth(task.data.target),
    )
    evidence = np.zeros((1, len(weights)))
    if len(fixed):
        evidence += solve(fixed, truth, weights, loss, 1.0).coefficients @ fixed
        tested -= np.linalg.lstsq(fixed.T, tested.T)[0].T @ fixed
    slope = loss.slope(evidence, truth, weights)
    bends = np.array([slope.bend(feature[None]) for feature in tested])
    statistic = np.abs(tested @ slope.residual[0]) / np.sqrt(np.maximum(bends, 1e-6))
    share = np.full(table.shape[1], 0.5)
    if len(spread := preprocessor.scale):
        share[table.levels == 0] = spread / (spread + np.median(spread))
    place = place[place >= len(included)]
    order = np.argsort(-statistic * share[place], kind="stable")
    bits = pd.unique(task.bit_of_column[free[place[order] - len(included)]])
    return Ranking(
        bits, remark=NO_INTERACTIONS, is_diffuse=True, words="a moderated score test, one at a time"
    )


class _Ridge:
    """What each of the (features, rows) would add to a ridge regression on those added so far."""

    def __init__(self, features: np.ndarray, outcome: np.ndarray, penalty: float) -> None:
        self._features, self._penalty, self.n_added = features, penalty, 0
        self._products, self._left = features @ outcome, float((outcome**2).sum())
        self._spread = np.einsum("fr,fr->f", features, features) + penalty
        self._factor = np.empty((MOST_STEPS, len(features)))
        # One matrix product is quicker than a pass over the table for each step, unless most are never added.
        self._gram = features @ features.T if len(features) <= 3 * MOST_STEPS else None

    def gains(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's, and what a feature of noise would gain in its place."""
        noise = self._left / self._features.shape[1] * (1 - self._penalty / self._spread)
        return (self._products**2).sum(axis=1) / self._spread, noise

    def add(self, chosen: np.ndarray) -> None:
        for feature in chosen[: MOST_STEPS - self.n_added].tolist():
            done, root = self._factor[: self.n_added], np.sqrt(self._spread[feature])
            products = self._features @ self._features[feature] if self._gram is None else self._gram[feature]
            shared = (products - done[:, feature] @ done) / root
            step = self._products[feature] / root
            self._products -= np.outer(shared, step)
            self._spread = np.maximum(self._spread - shared**2, self._penalty)
            self._left -= step @ step
            self._factor[self.n_added], self.n_added = shared, self.n_added + 1
