"""What a model is given when it is asked to rank columns, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from swarmsift.data import Dataset
from swarmsift.models.plan import Split
from swarmsift.models.preprocessor import feature_counts

# In a ranking, a nominal column's rarer levels get no feature of their own.
RANKED_LEVELS = 24


class Ranking(NamedTuple):
    """The best of the free bits, best first. The others follow by their relevance.

    Attributes:
        has_copies: Whether near copies stand side by side, so that pruning may pay.
        is_plain: Whether each column was judged alone.
        is_diffuse: Whether its scores say too little for a size to be read from them.
        remark: What the ranking did not look for.
        words: How it was made, to follow "ranked by" in a methods paragraph.
    """

    bits: np.ndarray
    has_copies: bool = False
    is_plain: bool = False
    is_diffuse: bool = False
    remark: str = ""
    words: str = ""


@dataclass(frozen=True, eq=False)
class RankingTask:
    """A *bit* stands for a column, or for a feature group.

    Attributes:
        included: A mask of the bits that every subset has; the others are ranked by what they add to them.
        free: The bits to rank.
        most: The most columns that a subset may add to the included ones.
        row_weights: How much each row counts under the metric, with a mean of 1.
        splits: The search's folds.
        is_stopped: Whether time is up. The ranking is then returned as it stands.
    """

    data: Dataset
    relevance: np.ndarray
    bit_of_column: np.ndarray
    included: np.ndarray
    free: np.ndarray
    most: int
    row_weights: np.ndarray
    splits: Sequence[Split]
    rng: np.random.Generator
    is_stopped: Callable[[], object]
    n_threads: int = 1

    @cached_property
    def widths(self) -> np.ndarray:
        return np.bincount(self.bit_of_column)

    @cached_property
    def by_relevance(self) -> np.ndarray:
        """The free bits, in the order of their most relevant columns."""
        bits = pd.unique(self.bit_of_column[np.argsort(-self.relevance, kind="stable")])
        return bits[np.isin(bits, self.free)]

    def shortlist(self, most_features: int, most_cells: float) -> tuple[np.ndarray, np.ndarray]:
        """The included columns, and the free ones, each by falling relevance and cut to these limits."""
        order = np.argsort(-self.relevance, kind="stable")
        room, counts = (
            min(most_features, most_cells // len(self.data)),
            feature_counts(self.data.table, RANKED_LEVELS),
        )
        bits = self.bit_of_column[order]
        included, free = order[self.included[bits]], order[np.isin(bits, self.free)]
        return included[counts[included].cumsum() <= room], free[
            counts[free].cumsum() <= max(room, RANKED_LEVELS)
        ]

    def complete(self, head: np.ndarray) -> np.ndarray:
        return pd.unique(np.append(head, self.by_relevance).astype(np.intp))
