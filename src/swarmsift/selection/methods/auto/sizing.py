"""What a subset is worth. A search's own scores are noisy and flatter small subsets, so sizes get a prior."""

from dataclasses import dataclass

import numpy as np

from swarmsift.data.association import count_evident
from swarmsift.selection.job import Job
from swarmsift.selection.methods.auto.guide import row_weights

# The false discovery rates at which a column is evident, and at which it is beyond doubt.
FALSE_DISCOVERIES, BEYOND_DOUBT = 0.2, 0.01
COLUMNS_PER_ROOT_CLASS = 16
# With fewer rows to a class, each column is a noisier guess, and it takes more of them to even that out.
AMPLE_CLASS = 20
# What multiplying the size by e must add to the score. It falls on long tables, where small gains are real.
PRICE = 0.015
_FULL_PRICE_ROWS = 1000
# Whoever caps the size at a short list has accepted that many columns.
CAPPED_PRICE = PRICE / 5
# Straying from the favoured sizes by a factor of e costs as much as getting this many rows wrong.
PRIOR_ROWS = 2.0
# Past the evident columns, a ranking finds noise that fits these rows, the more so the wider the table.
# This is about what that adds to the score for each factor of e in size, with twice as many columns as rows.
SELECTION_BIAS = 0.03


@dataclass(frozen=True)
class SizeRule:
    """Favours subsets of `floor` to `ceiling` columns, the more strongly the fewer rows there are."""

    evident: int
    floor: float
    ceiling: float
    # Kish's effective number: fewer where some rows count for much more than others.
    n_rows: float
    # Whether the score is a share of explained variance, and whether it may be a loss in its own units.
    is_skill: bool
    may_be_loss: bool
    selection_bias: float = 0
    # Under a smooth guide: the share of what is left to explain that the luckiest column of noise explains.
    luck: float = 0
    price: float = PRICE

    @classmethod
    def of(cls, job: Job, relevance: np.ndarray) -> SizeRule:
        evident, metric = count_evident(relevance, FALSE_DISCOVERIES), job.settings.metric
        # Where a few columns stand out, those that just pass are mostly noise, and a smooth guide can tell.
        if metric.is_smooth and evident <= 4 * (certain := count_evident(relevance, BEYOND_DOUBT)):
            evident = certain
        appetite, n_classes = job.settings.model.appetite, max(len(np.unique(job.data.target.strata)), 2)
        appetite *= np.sqrt(max(1, AMPLE_CLASS * n_classes / len(job.data)))
        bounds = job.constraints.min_features, job.constraints.max_features
        ceiling = float(np.clip(appetite * COLUMNS_PER_ROOT_CLASS * np.sqrt(n_classes), *bounds))
        weights = row_weights(job, job.data)
        return cls(
            evident=evident,
            floor=float(np.clip(evident, bounds[0], ceiling)),
            ceiling=ceiling,
            n_rows=float(weights.sum() ** 2 / (weights**2).sum()),
            is_skill=metric.reads_amounts,
            may_be_loss=metric.may_be_loss,
            # With nothing evident, the count says nothing of where the noise begins.
            selection_bias=SELECTION_BIAS * np.log1p(len(relevance) / len(weights)) if evident else 0,
            luck=2 * np.log(len(relevance)) / len(weights) if evident and metric.is_smooth else 0,
            price=CAPPED_PRICE if metric.is_smooth and ceiling == bounds[1] < len(relevance) else PRICE,
        )

    def error(self, best: float) -> float:
        """About one standard error of a score near `best`."""
        unit, right = self._unit(best), self._share(best)
        variance = (1 - right) ** 2 / 4 if self.is_skill else right * (1 - right) + 1 / self.n_rows
        return unit * np.sqrt(variance / self.n_rows)

    def worth(self, sizes: np.ndarray, scores: np.ndarray | float, best: float) -> np.ndarray:
        """The scores, less the charges for their sizes."""
        straying = np.log(sizes / np.clip(sizes, self.floor, self.ceiling))
        beyond = np.log(np.maximum(sizes / max(self.evident, self.floor), 1))
        doubt = PRIOR_ROWS / self.n_rows * straying**2 + self.selection_bias * beyond
        price = self.price * min(1, np.sqrt(_FULL_PRICE_ROWS / self.n_rows))
        if self.luck:
            left = (
                np.maximum(1 - np.square(scores), 0)
                * self.luck
                * np.maximum(sizes - max(self.evident, self.floor), 0)
            )
            scores = scores - left / (2 * max(best, np.sqrt(self.luck)))
        return scores - self._unit(best) * price * np.log(sizes) - self._luck_unit(best) * doubt

    def head_start(self, best: float) -> float:
        """What a ranking by elimination must gain over a plain one, which has less freedom to fit noise."""
        return self._luck_unit(best) * self.selection_bias

    def _luck_unit(self, best: float) -> float:
        """Of a variance, luck can win only a part of what is left to explain."""
        return self._unit(best) * (1 - self._share(best) if self.is_skill else 1)

    def _share(self, best: float) -> float:
        """The score on a scale from 0 to 1."""
        return float(np.clip(best / self._unit(best) + (self.may_be_loss and best <= 0), 0, 1))

    def _unit(self, best: float) -> float:
        """A loss, or a score in its own units, is read as if the best so far were 75% of perfect."""
        if best > 1:
            return best / 0.75
        return -best / 0.25 if self.may_be_loss and best < 0 else 1.0
