"""The columns that the rankings look at, as plain numbers."""

from dataclasses import dataclass

import numpy as np

from swarmsift.models.preprocessor import Preprocessor
from swarmsift.models.ranking import RANKED_LEVELS, RankingTask


@dataclass(frozen=True)
class Encoded:
    """Features by rows, centred, and scaled so that squared differences add up to the kNN's distance.

    Attributes:
        features: A numeric column is one feature, with its mean in the gaps; a nominal one has one a level.
        spread: For each feature, the standard deviation of the whole column that it comes from.
        share: How much a feature's coefficient says of its column: less for a rare level.
        bit: For each feature, the bit that selects it.
        outcome: Rows by class indicators, or by one standardised amount.
        weights: How much each row counts.
        groups: Rows with one code may not be each other's neighbours.
    """

    features: np.ndarray
    spread: np.ndarray
    share: np.ndarray
    bit: np.ndarray
    outcome: np.ndarray
    weights: np.ndarray
    groups: np.ndarray


def encode(task: RankingTask, columns: np.ndarray) -> Encoded:
    table, outcome = task.data.table.select(columns), task.data.target.outcome_matrix()
    preprocessor = Preprocessor.fit(table, "minmax", RANKED_LEVELS)
    features, place = preprocessor.transform(table), preprocessor.column_of_feature
    # Two different levels differ in two indicators, and must be at distance 1.
    features = (features - features.mean(axis=0)) * np.where(table.levels[place], np.sqrt(0.5), 1)
    features = np.ascontiguousarray(features.T, np.float32)
    variance = features.var(axis=1)
    whole = np.bincount(place, variance)[place] + 1e-6
    return Encoded(
        features=features,
        spread=np.sqrt(whole).astype(np.float32),
        share=np.minimum(2 * variance / whole, 1),
        bit=task.bit_of_column[columns[place]],
        outcome=(outcome if outcome.shape[1] > 1 else outcome / (outcome.std() or 1)).astype(np.float32),
        weights=task.row_weights.astype(np.float32),
        groups=task.data.units,
    )
