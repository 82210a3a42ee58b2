"""The built-in nearest-neighbour model."""

from numbers import Integral

from swarmsift.data.citation import Citation, Description
from swarmsift.models.built_in import BuiltIn
from swarmsift.models.knn.predictor import weka_neighbours
from swarmsift.models.plan import Plan, Predictor

_SOURCE = Citation(
    "Aha, Kibler and Albert", 1991, "Instance-based learning algorithms", "Machine Learning 6, 37–66."
)


class KNN(BuiltIn):
    """k nearest neighbours, as Weka's IBk; for a numeric target, the neighbours' mean.

    Numeric columns are scaled by their range. Every row tied with the k-th distance votes, unweighted, and a
    tied vote goes to the first class. Sample weights reach the metric alone.
    """

    name = "knn"
    tasks = ("classification", "regression")
    default_cv = "loo"
    votes = True
    runs_on_gpu = True

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def predictor(self, plan: Plan, needs_estimator: bool = False) -> Predictor:
        if not isinstance(self.k, Integral) or self.k < 1:
            raise ValueError(f"k must be a whole number of at least 1, not {self.k!r}")
        return weka_neighbours(plan, int(self.k))

    def as_rival(self) -> KNN:
        return _OnFewColumns(self.k)

    def most_columns(self, n_rows: int) -> int:
        """Its work grows with the rows squared, and among thousands of columns all rows are equally far."""
        return min(5000, 20_000_000 // n_rows, 10**10 // n_rows**2)

    def describe(self) -> Description:
        return Description(f"a {self.k}-nearest-neighbour model on range-scaled features", _SOURCE)


class _OnFewColumns(KNN):
    """The same predictions, without laying out a whole wide table or compiling the kernel for flips."""

    prepares_columns_alone = True
