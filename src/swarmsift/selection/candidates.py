"""Decide which columns a search may choose from, and under which bounds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from swarmsift.data import Dataset, audit
from swarmsift.data.association import associate
from swarmsift.data.column_finder import ColumnFinder
from swarmsift.data.names import listing, quote
from swarmsift.search import Constraints
from swarmsift.search.checks import check_number
from swarmsift.selection.methods.foreign import passed_by
from swarmsift.selection.settings import Settings


@dataclass(frozen=True)
class Candidates:
    """What the settings and the audit say about each column of a table.

    Attributes:
        allowed: Mask of the columns that may be chosen.
        required: Mask of the columns that must be.
        covariates: Mask of those among them that do not count as chosen.
        near_copies: The candidates that all but give the target.
        leader: For each column the first column of its feature group, else itself.
        costs: Each column's cost, or None.
        excluded: Why each column that is not allowed was left out, by position. A prefilter adds no entries.
        identifiers: The part of `excluded` that the audit took for identifiers, by name.
        notes: What else the audit found.
    """

    allowed: np.ndarray
    required: np.ndarray
    leader: np.ndarray
    costs: np.ndarray | None
    excluded: dict[int, str]
    identifiers: dict[str, str]
    notes: list[str]
    covariates: np.ndarray
    near_copies: list[int]

    def among(self, columns: np.ndarray) -> Candidates:
        """The masks for a table of only these columns."""
        return replace(self, allowed=self.allowed[columns], covariates=self.covariates[columns])

    def identifier_notes(self) -> list[str]:
        return [
            f"Left out {quote(name)}: {reason}. Name it in include to bring it back."
            for name, reason in self.identifiers.items()
        ]

    def bits(self, settings: Settings) -> tuple[np.ndarray, Constraints]:
        """The bit of each allowed column, and the constraints over those bits."""
        leaders = self.leader[self.allowed]
        bit_of_column = (_mask_of(leaders, len(self.leader)).cumsum() - 1)[leaders]
        widths, n_fixed = np.bincount(bit_of_column), int(self.covariates.sum())
        if settings.max_features is not None:
            check_number("max_features", settings.max_features, 1, whole=True)
        constraints = Constraints(
            len(widths),
            min_features=max(settings.min_features, 1) + n_fixed,
            max_features=settings.max_features and settings.max_features + n_fixed,
            include=bit_of_column[self.required[self.allowed]].tolist(),
            costs=None if self.costs is None else np.bincount(bit_of_column, self.costs[self.allowed]),
            max_cost=settings.max_cost,
            widths=widths,
        )
        return bit_of_column, constraints

    def prefiltered(self, settings: Settings, data: Dataset, seed: int) -> Candidates:
        """Keep the required columns and those that a filter passes, with their groups."""
        if (prefilter := settings.prefilter) is None:
            return self
        columns = np.flatnonzero(self.allowed)
        if hasattr(prefilter, "get_support"):
            kept = passed_by(prefilter, data.select(columns), seed)
            if not kept.any() and not self.required.any():
                raise ValueError("The prefilter passed no column; loosen it.")
        else:
            count = max(_prefilter_count(prefilter, len(columns)), settings.min_features)
            kept = np.argsort(-associate(data.table, data.target).relevance[columns], kind="stable")[:count]
        passed = self.required.copy()
        passed[columns[kept]] = True
        return replace(self, allowed=_whole(passed, self.leader))


def find_candidates(
    settings: Settings, data: Dataset, known: Mapping[str, str] | None = None, ties_to_target: bool = True
) -> Candidates:
    """Apply a selector's `include`, `exclude`, `feature_groups`, `costs` and `identifiers` to a table.

    In an outer fold, `known` has the identifiers of the whole table, where they are easier to recognise.
    """
    table = data.table
    find = ColumnFinder(table.names)
    leader, group_leaders = find.groups(settings.feature_groups)
    covariates = _whole(find.mask(settings.covariates, "covariates"), leader)
    required = _whole(find.mask(settings.include, "include"), leader) | covariates
    unwanted = find.mask(settings.exclude, "exclude")
    if (required & unwanted).any():
        name = table.names[np.argmax(required & unwanted)]
        raise ValueError(f"Column {name!r} (or its feature group) is both included and excluded; choose one.")
    costs = None if settings.costs is None else find.costs(settings.costs, group_leaders)

    found = audit(table, data.target, ties_to_target)
    named = {j: known[name] for j, name in enumerate(table.names) if name in known} if known else {}
    suspects = found.identifiers | named if settings.identifiers == "drop" else {}
    for_folds = {
        j: why
        for name, why in settings.left_out.items()
        if (j := find.position(name)) is not None and not required[j]
    }
    suspects = {j: reason for j, reason in suspects.items() if j not in for_folds}
    identifiers = {j: reason for j, reason in suspects.items() if not required[j] and not unwanted[j]}
    reasons = (
        identifiers | for_folds | dict.fromkeys(np.flatnonzero(unwanted).tolist(), "excluded on request")
    )
    barred = _whole(_mask_of(list(reasons), len(leader)), leader)
    # A constant column stays with a group that has other members, and makes up a demanded size.
    useful = _whole(~_mask_of(list(found.unusable), len(leader)) | required, leader) & ~barred
    allowed = ~barred if 0 < useful.sum() < settings.min_features else useful
    reasons = {**found.unusable, **reasons}
    excluded = {
        j: reasons.get(j, "in a feature group with a column that is left out")
        for j in np.flatnonzero(~allowed).tolist()
    }
    if not (allowed & ~covariates).any():
        examples = "; ".join(f"{table.names[j]!r}: {excluded[j]}" for j in list(excluded)[:3])
        raise ValueError(f"No usable columns are left to choose from ({examples}); include brings one back.")
    kept = [table.names[j] for j in found.identifiers if allowed[j]]
    caution = [f"{listing(kept)}: kept as asked, but an identifier can make every score too good."] * bool(
        kept
    )
    by_name = {table.names[j]: reason for j, reason in identifiers.items()}
    return Candidates(
        allowed,
        required,
        leader,
        costs,
        excluded,
        by_name,
        found.notes + caution,
        covariates,
        [j for j in found.near_copies if allowed[j]],
    )


def _mask_of(positions: list[int] | np.ndarray, width: int) -> np.ndarray:
    mask = np.zeros(width, bool)
    mask[positions] = True
    return mask


def _whole(mask: np.ndarray, leader: np.ndarray) -> np.ndarray:
    """Widen a mask to every group that it touches."""
    return _mask_of(leader[mask], len(leader))[leader]


def _prefilter_count(prefilter: Any, width: int) -> int:
    if isinstance(prefilter, Integral) and int(prefilter) >= 1:
        return int(prefilter)
    if isinstance(prefilter, Real) and 0 < float(prefilter) <= 1:
        return max(1, round(float(prefilter) * width))
    raise ValueError(
        f"prefilter must be a number of columns, a share up to 1.0 or a selector, not {prefilter!r}."
    )
