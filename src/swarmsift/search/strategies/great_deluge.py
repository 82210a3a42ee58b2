"""The great deluge algorithm."""

import math
from dataclasses import dataclass

from swarmsift.search.operators.local import Scale, ThresholdWalk
from swarmsift.search.strategy import added_after_format_1, choice, number

# The share of its way that a non-linear level has left at the end.
_LAST_GAP = 0.01


@dataclass(kw_only=True)
class GreatDeluge(ThresholdWalk):
    """Accepts a random neighbour that scores at least the current subset, or the rising water level.

    After Dueck (1993). Our readings: the level rises linearly over the budget, from the first score to
    `target`. That is 1 by default, or the best score seen where the scores leave [0, 1].
    It takes 2,000 steps without `max_evals`.

    `rise="nonlinear"` is after Jaddi and Abdullah (2013), whose formula was not available. Our reading: the
    level's gap to `target`, by default the best score seen, shrinks geometrically to a hundredth.
    """

    target: float | None = number(None, low=-math.inf)
    rise: str = added_after_format_1(choice("linear", "nonlinear"))

    def threshold(self, progress: float, start: float, current: float, scale: Scale, luck: float) -> float:
        if self.rise == "linear":
            risen, target = progress, scale.top
        else:
            risen, target = 1 - _LAST_GAP**progress, scale.highest
        return start + risen * ((target if self.target is None else self.target) - start)
