"""The few subsets that a user's model scores, after another model has searched in its place."""

import numpy as np

from swarmsift.data.association import count_evident
from swarmsift.search import Engine
from swarmsift.selection.job import Job
from swarmsift.selection.methods.auto.path import Prefixes
from swarmsift.selection.methods.auto.search import HANDICAP, BestSubset
from swarmsift.selection.methods.auto.sizing import BEYOND_DOUBT, SizeRule


def settle_finalists(job: Job, engine: Engine, found: BestSubset, relevance: np.ndarray) -> np.ndarray:
    """The guide's choice, it doubled with evident columns, and four times as many from the guide's ranking.

    The middle one is the favourite: the guide's choice was fitted to these rows and to another model, so its
    score is flattered, and it leaves out weak columns from which the user's model still gains.
    """
    constraints, bits = job.constraints, found.path.ranking.bits
    is_evident = np.zeros(len(relevance))
    is_evident[np.argsort(-relevance, kind="stable")[: count_evident(relevance, BEYOND_DOUBT)]] = 1
    order = np.r_[bits[found.mask[bits]], bits[(~found.mask & (job.by_bit(is_evident) > 0))[bits]]]
    path = Prefixes(constraints, engine.evaluate, found.path.ranking._replace(bits=order))
    size = int(constraints.sizes(found.mask))
    masks, scores = engine.evaluate(
        np.array([path.mask_near(2 * size), found.mask, found.path.mask_near(4 * size)])
    )
    if not np.isfinite(scores).any():
        return found.mask
    rule = SizeRule.of(job, relevance)
    worths = rule.worth(constraints.sizes(masks), scores, scores.max())
    worths[0] += HANDICAP * rule.error(scores.max())
    return masks[worths.argmax()]
