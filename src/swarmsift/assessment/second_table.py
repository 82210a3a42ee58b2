"""The score of the delivered model on a table that had no part in anything."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.assessment.baselines import baselines, keep_best_of_all
from swarmsift.assessment.predictions import without_columns
from swarmsift.assessment.resampling import Contender, OuterFold, score_contenders
from swarmsift.assessment.uncertainty import HeldOutStatistics, Scores
from swarmsift.data import Dataset, Table
from swarmsift.data.annotated import as_frame
from swarmsift.data.association import associate
from swarmsift.data.audit.copies import exact_copies, first_of_identical
from swarmsift.data.audit.dependence import find_dependence
from swarmsift.data.dataset import paired
from swarmsift.data.depth import DepthCorrection
from swarmsift.data.names import counted, listing
from swarmsift.data.schema import Schema, spelling
from swarmsift.data.target import Classes
from swarmsift.selection.candidates import Candidates
from swarmsift.selection.delivered import DeliveredModel, names_in, pick_columns, read_columns
from swarmsift.selection.settings import Settings

# A column has shifted if it tells the two tables apart beyond chance, and by this share of its variance.
CLEAR_SHIFT, LEAST_SHIFT = 3.5, 0.03


@dataclass(frozen=True)
class TestResult:
    """Scores on the test table.

    Attributes:
        fold: The rows that were scored, by their numbers in the test table, and the predictions for them.
        n_shared: The rows left out because the training table has them too.
        shifted: The chosen columns whose values differ between the tables, the most different first.
        design: The scored rows without their columns.
        n_in_known_groups: The scored rows of a group that has training rows too.
    """

    __test__ = False

    scores: Scores
    fold: OuterFold
    n_shared: int
    shifted: list[str]
    design: Dataset
    n_in_known_groups: int = 0


def read_test(
    test: Any, train: Dataset, depth: DepthCorrection | None, groups: Any, sample_weight: Any
) -> Dataset:
    """The usable test rows in the training table's codes, with those of its columns that they have."""
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise ValueError("test must be a pair (X_test, y_test).")
    X, y = as_frame(test[0], train.table.names), test[1]
    present = set(names_in(X) or train.table.names)
    own = train.table.select([j for j, name in enumerate(train.table.names) if name in present])
    if not own.names:
        raise ValueError("The test table has none of the training table's columns; give them the same names.")
    table = read_columns(X, Schema.of(own), train.table.names)
    target = train.target.coding(paired(X, y, "y_test"))
    by_row = paired(X, groups, "test_groups"), paired(X, sample_weight, "test_weight")
    data = Dataset.of(table, target, *by_row).usable()
    if not len(data):
        raise ValueError("The test table has no row with a known target.")
    _require(data, depth.columns if depth else ())
    return data.with_table(depth.transform(data.table)) if depth else data


def check_columns(test: Dataset, names: tuple[str, ...], candidates: Candidates) -> None:
    """Before the search, which the test table has no say in, tell what it may founder on."""
    lacking, every = ~np.isin(names, test.table.names), np.array(names, object)
    _require(test, every[candidates.required | candidates.covariates])
    if (risky := lacking & candidates.allowed).any():
        warnings.warn(
            f"The test table lacks {listing(every[risky])}, so it cannot be scored on all columns, nor at "
            "all if such a one is chosen; exclude them to be safe.",
            stacklevel=3,
        )


def _require(test: Dataset, names: Any) -> None:
    present = set(test.table.names)
    if missing := [name for name in names if name not in present]:
        raise ValueError(
            f"The test table lacks {counted(len(missing), 'column')} that the model needs: "
            f"{listing(missing, 50)}; add them there, or exclude them."
        )


def score_test(
    test: Dataset,
    model: DeliveredModel,
    settings: Settings,
    train: Dataset,
    candidates: Candidates,
    support: np.ndarray,
    seed: int,
    finds_dependence: bool,
) -> TestResult:
    """`train` and `test` are as they leave any earlier steps."""
    _require(test, model.columns)
    whole, chosen = test, test.with_table(pick_columns(test.table, model.columns, ()))
    known = np.isin(train.table.names, test.table.names) & candidates.allowed
    names = tuple(np.array(train.table.names, object)[known])
    test = test.with_table(pick_columns(test.table, names, ()))
    is_new = ~_also_in(train.select(known), test)
    if is_new.sum() < 2:
        raise ValueError("The test table's rows are in the training table too; give rows that it lacks.")
    rows = np.flatnonzero(is_new)
    test, chosen, train = test.take(rows), chosen.take(rows), train.select(known)
    contenders: dict[Any, Contender] = {
        "selection": Contender(model.model, support[known], model.trained_, True)
    }
    rivals = baselines(settings, train, candidates.among(known), model.model, support[known], seed)
    # Only columns that both tables have could stand for "all".
    contenders |= {
        key: one
        for key, one in rivals.items()
        if known[candidates.allowed].all() or key in ("chance", "covariates")
    }
    outcomes, failures = score_contenders(contenders, train, test, settings.metric, settings.device)
    for error in failures.values():
        raise error
    fold = keep_best_of_all([OuterFold(test.row_numbers, test.target.values, support, outcomes)])[0][0]
    # With all its columns, since the one that names the subjects is no candidate.
    units = find_dependence(whole.take(rows)).data if finds_dependence and test.groups is None else test
    scores = HeldOutStatistics([fold], units, settings.metric, is_external=True).scores()
    shifted = _shifted(train.select(support[known]).table, chosen.table)
    n_shared, design = int((~is_new).sum()), without_columns(units)
    return TestResult(scores, fold, n_shared, shifted, design, _count_in_known_groups(train, test))


def _count_in_known_groups(train: Dataset, test: Dataset) -> int:
    if train.groups is None or test.groups is None:
        return 0
    known, new = (pd.Series(np.asarray(data.groups, object)).dropna().map(spelling) for data in (train, test))
    return int(new.isin(known).sum())


def _stacked(first: Table, second: Table) -> Table:
    from scipy import sparse

    if first.is_sparse and second.is_sparse:
        matrix = sparse.vstack([first.matrix, second.matrix], "csr")
    else:
        matrix = np.vstack([first.values, second.values])
    return replace(first, matrix=matrix, origin=matrix)


def _also_in(train: Dataset, test: Dataset) -> np.ndarray:
    """Rows that merely match by chance, as they do where columns have few values, are new rows."""
    both, strata = _stacked(train.table, test.table), np.r_[train.target.strata, test.target.strata]
    first = first_of_identical(Table.from_values(np.column_stack([first_of_identical(both), strata])))
    return exact_copies(both, first, strata)[len(train) :] < len(train)


def _shifted(train: Table, test: Table) -> list[str]:
    both = _stacked(train, test)
    side = Classes(np.repeat([0, 1], [train.shape[0], test.shape[0]]), classes=np.arange(2))
    # As if the tables were equally long.
    balance = 4 * side.values.mean() * (1 - side.values.mean())
    shift = np.zeros(both.shape[1])
    for table in (both, Table.from_values(np.isnan(both.values))):
        found = associate(table, side, robust=True)
        shift = np.fmax(shift, np.where(found.relevance > CLEAR_SHIFT, found.explained / balance, 0))
    return [both.names[j] for j in np.argsort(-shift, kind="stable") if shift[j] >= LEAST_SHIFT]
