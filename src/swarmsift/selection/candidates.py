"""Decide which columns a search may choose from, and under which bounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import clone

from swarmsift.data import Table, Target, audit
from swarmsift.data.names import listing, quote
from swarmsift.search import Constraints
from swarmsift.search.checks import check_number
from swarmsift.selection.naming import ColumnFinder
from swarmsift.selection.relevance import relevance
from swarmsift.selection.rows import Rows


@dataclass(frozen=True)
class Candidates:
    """What the settings and the audit say about each column of a table.

    Attributes:
        allowed: Mask of the columns that may be chosen.
        required: Mask of the columns that must be.
        leader: For each column the first column of its feature group, else itself.
        costs: Each column's cost, or None.
        excluded: Why each column that is not allowed was left out, by position. A prefilter adds no entries.
        identifiers: The part of `excluded` that the audit took for identifiers.
        notes: What else the audit found.
    """

    allowed: np.ndarray
    required: np.ndarray
    leader: np.ndarray
    costs: np.ndarray | None
    excluded: dict[int, str]
    identifiers: dict[int, str]
    notes: list[str]

    def identifier_notes(self, names: Sequence[str]) -> list[str]:
        return [
            f"Left out {quote(names[j])}: {reason}. Name it in include to bring it back."
            for j, reason in self.identifiers.items()
        ]

    def bits(self, min_features: int, max_features: Any, max_cost: Any) -> tuple[np.ndarray, Constraints]:
        """The bit of each allowed column, and the constraints over those bits."""
        leaders = self.leader[self.allowed]
        bit_of_column = (_mask_of(leaders, len(self.leader)).cumsum() - 1)[leaders]
        widths = np.bincount(bit_of_column)
        constraints = Constraints(
            len(widths),
            min_features=max(min_features, 1),
            max_features=max_features,
            include=bit_of_column[self.required[self.allowed]].tolist(),
            costs=None if self.costs is None else np.bincount(bit_of_column, self.costs[self.allowed]),
            max_cost=max_cost,
            widths=widths,
        )
        return bit_of_column, constraints

    def prefiltered(self, prefilter: Any, table: Table, target: Target, min_features: int) -> "Candidates":
        """Keep the required columns and those that a filter passes, with their groups."""
        if prefilter is None:
            return self
        columns = np.flatnonzero(self.allowed)
        if hasattr(prefilter, "get_support"):
            labels = target.values if target.classes is None else target.classes[target.values]
            kept = clone(prefilter).fit(table.select(columns).source, labels).get_support()
            if not kept.any() and not self.required.any():
                raise ValueError("The prefilter passed no column; loosen it.")
        else:
            count = max(_prefilter_count(prefilter, len(columns)), min_features)
            kept = np.argsort(-relevance(table, target)[columns], kind="stable")[:count]
        passed = self.required.copy()
        passed[columns[kept]] = True
        return replace(self, allowed=_whole(passed, self.leader))


def find_candidates(settings: Any, rows: Rows, known: Candidates | None = None) -> Candidates:
    """Apply a selector's `include`, `exclude`, `feature_groups`, `costs` and `identifiers` to a table.

    In an outer fold, `known` comes from the whole table, where an identifier is easier to recognise.
    """
    if settings.identifiers not in ("drop", "keep"):
        raise ValueError(f'identifiers must be "drop" or "keep", not {settings.identifiers!r}.')
    check_number("min_features", settings.min_features, whole=True)
    table = rows.table
    find = ColumnFinder(table.names)
    leader, group_leaders = find.groups(settings.feature_groups)
    required = _whole(find.mask(settings.include, "include"), leader)
    unwanted = find.mask(settings.exclude, "exclude")
    if (required & unwanted).any():
        name = table.names[np.argmax(required & unwanted)]
        raise ValueError(f"Column {name!r} (or its feature group) is both included and excluded; choose one.")
    if settings.max_cost is not None and settings.costs is None:
        raise ValueError("max_cost needs costs; say what each column costs.")
    costs = None if settings.costs is None else find.costs(settings.costs, group_leaders)

    found = audit(table, rows.target, grouped=rows.groups is not None)
    suspects = (
        found.identifiers | (known.identifiers if known else {}) if settings.identifiers == "drop" else {}
    )
    identifiers = {j: reason for j, reason in suspects.items() if not required[j] and not unwanted[j]}
    reasons = identifiers | dict.fromkeys(np.flatnonzero(unwanted).tolist(), "excluded on request")
    barred = _whole(_mask_of(list(reasons), len(leader)), leader)
    # A constant column stays with a group that has other members, and makes up a demanded size.
    useful = _whole(~_mask_of(list(found.unusable), len(leader)) | required, leader) & ~barred
    allowed = ~barred if 0 < useful.sum() < settings.min_features else useful
    reasons = {**found.unusable, **reasons}
    excluded = {
        j: reasons.get(j, "in a feature group with a column that is left out")
        for j in np.flatnonzero(~allowed).tolist()
    }
    if not allowed.any():
        examples = "; ".join(f"{table.names[j]!r}: {excluded[j]}" for j in list(excluded)[:3])
        raise ValueError(f"No usable columns are left to choose from ({examples}); include brings one back.")
    kept = [table.names[j] for j in found.identifiers if allowed[j]]
    caution = [f"{listing(kept)}: kept as asked, but an identifier can make every score too good."] * bool(
        kept
    )
    return Candidates(allowed, required, leader, costs, excluded, identifiers, found.notes + caution)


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
