"""Turn the user's ways of naming columns (names, positions, masks, groups, costs) into positions."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np


class ColumnFinder:
    """Looks columns up in one table, and words the error when one is not there."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def position(self, name: str) -> int | None:
        return self._positions.get(name)

    def one(self, column: Any, option: str) -> int:
        width = len(self.names)
        if isinstance(column, Integral) and not isinstance(column, bool):
            if not -width <= int(column) < width:
                raise ValueError(f"{option} names column {column}, but positions run from 0 to {width - 1}.")
            return int(column) % width
        if str(column) in self._positions:
            return self._positions[str(column)]
        close = get_close_matches(str(column), self.names, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "give a column's name or position."
        raise ValueError(f"{option} names {column!r}, which is not a column; {hint}")

    def mask(self, columns: Any, option: str) -> np.ndarray:
        """A mask from None, one name or position, several of them, or a mask."""
        mask = np.zeros(len(self.names), bool)
        if columns is None:
            return mask
        items = list(columns) if _is_collection(columns) else [columns]
        if items and all(isinstance(item, bool | np.bool_) for item in items):
            self._check_length(items, option)
            return np.array(items)
        mask[[self.one(item, option) for item in items]] = True
        return mask

    def groups(self, feature_groups: Any) -> tuple[np.ndarray, dict[Any, int]]:
        """For each column the first column of its group (else itself), and the same for each group's name."""
        leader = np.arange(len(self.names))
        grouped = np.zeros(len(self.names), bool)
        named = {}
        for name, columns in self._as_groups(feature_groups).items():
            members = self.mask(columns, "feature_groups")
            if (members & grouped).any():
                twice = self.names[int(np.argmax(members & grouped))]
                raise ValueError(f"feature_groups has {twice!r} in two groups; merge them or keep it in one.")
            if members.any():
                grouped |= members
                leader[members] = named[name] = int(np.argmax(members))
        return leader, named

    def costs(self, costs: Any, group_leaders: Mapping[Any, int]) -> np.ndarray:
        """Each column's cost, from a list or a mapping. A group's cost falls on its first column."""
        if hasattr(costs, "items"):
            result = np.zeros(len(self.names))
            for key, cost in costs.items():
                is_group = isinstance(key, str) and key in group_leaders and key not in self._positions
                result[group_leaders[key] if is_group else self.one(key, "costs")] += _amount(cost)
        else:
            result = np.array([_amount(cost) for cost in (costs if _is_collection(costs) else [costs])])
            self._check_length(result, "costs")
        return result

    def _as_groups(self, feature_groups: Any) -> Mapping[Any, Any]:
        if feature_groups is None:
            return {}
        if isinstance(feature_groups, Mapping):
            return feature_groups
        if not _is_collection(feature_groups):
            raise ValueError('feature_groups must be a list of groups, such as [["a", "b"], ["c", "d"]].')
        items = list(feature_groups)
        if not items or any(map(_is_collection, items)):
            return dict(enumerate(items))
        if len(items) != len(self.names):
            raise ValueError(
                'feature_groups must be a list of groups, such as [["a", "b"]], or one label for each column.'
            )
        by_label: dict[Any, list[int]] = {}
        for j, label in enumerate(items):
            if label is not None:
                by_label.setdefault(label, []).append(j)
        return by_label

    def _check_length(self, items: Any, option: str) -> None:
        if len(items) != len(self.names):
            raise ValueError(
                f"{option} has {len(items)} entries for {len(self.names)} columns; give one each."
            )


def _amount(cost: Any) -> float:
    with suppress(TypeError, ValueError):
        if 0 <= float(cost) < np.inf:
            return float(cost)
    raise ValueError(f"costs must be finite numbers that are not negative, unlike {cost!r}.")


def _is_collection(value: Any) -> bool:
    return not isinstance(value, str) and np.iterable(value)
