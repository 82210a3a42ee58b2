"""A selection as a small JSON file, to pick the same columns from other tables."""

import json
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from swarmsift.data import LoadedFile, atomic_write, check_output
from swarmsift.data.names import counted, fold, listing, quote
from swarmsift.selection.front import check_size
from swarmsift.selection.stored import open_stored

FORMAT = "swarmsift-selection"
VERSION = 1
# Larger subsets of the front are not saved: on a wide table they would add up to millions of names.
LARGEST_SAVED_SIZE = 100
_ABOUT = (
    "verdict",
    "metric",
    "held_out_score",
    "interval",
    "baseline_score",
    "rows",
    "settings",
    "versions",
    "seed",
)


@dataclass(frozen=True)
class SavedSelection:
    """The names of the chosen columns and of the target, and the best subset found at other sizes.

    `covariates` and `event` go with any size. `about` says how they were chosen; it is for the reader,
    and nothing depends on it.
    """

    selected: list[str]
    target: str | None = None
    front: dict[int, list[str]] = field(default_factory=dict)
    about: dict[str, Any] = field(default_factory=dict)
    covariates: list[str] = field(default_factory=list)
    event: str | None = None

    @classmethod
    def of(cls, result: Any, event: str | None = None) -> Self:
        """From what `assess` returned."""
        sizes = [size for size in result.front if size <= LARGEST_SAVED_SIZE]
        subsets = [[result.names[j] for j in np.flatnonzero(result.front[size].support)] for size in sizes]
        subsets = [[name for name in names if name not in result.covariates] for names in subsets]
        front, everything = {len(names): names for names in subsets if names}, result.to_dict()
        about = {key: everything[key] for key in _ABOUT}
        return cls(result.selected, result.target, front, about, result.covariates, event)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        shown, stored = quote(Path(path).name), open_stored(path, FORMAT, VERSION, "--save")
        selected, target, front = stored.get("selected"), stored.get("target"), stored.get("front", {})
        is_sound = isinstance(front, dict) and all(map(_are_names, [selected, *front.values()]))
        covariates, event = stored.get("covariates", []), stored.get("event")
        is_sound = is_sound and (covariates == [] or _are_names(covariates))
        if not (is_sound and isinstance(target, str | None) and isinstance(event, str | None)):
            raise ValueError(f"{shown} is damaged: it should hold lists of column names; save it again.")
        return cls(
            stored["selected"],
            target,
            {len(names): names for names in front.values()},
            stored.get("about", {}),
            covariates,
            event,
        )

    def save(self, path: str | Path) -> None:
        check_output(path)
        stored = {"format": FORMAT, "version": VERSION, **vars(self)}
        with atomic_write(path) as temporary:
            temporary.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")

    def columns(self, size: int | None = None) -> list[str]:
        """The chosen names, or those of the best subset found at another size."""
        subsets = self.front | {len(self.selected): self.selected}
        size = len(self.selected) if size is None else size
        check_size(size, subsets)
        return subsets[size]

    @property
    def outcome(self) -> list[str]:
        return [name for name in (self.event, self.target) if name]

    def find_in(self, file: LoadedFile, size: int | None = None) -> list[str]:
        """The covariates, the chosen columns and any outcome, as a file without a target spells them."""
        found = require_names([*self.covariates, *self.columns(size)], file.X.columns, "chosen column")
        return [*found, *find_names(self.outcome, file.X.columns.difference(found)).values()]


def find_names(wanted: Sequence[str], present: Iterable[str]) -> dict[str, str]:
    """How the wanted names are spelled among those present, if need be in another letter case or spacing."""
    present = set(present)
    loose: dict[str, list[str]] = {}
    for name in present.difference(wanted):
        loose.setdefault(fold(name), []).append(name)
    found = {name: [name] if name in present else loose.pop(fold(name), []) for name in wanted}
    return {name: alike[0] for name, alike in found.items() if len(alike) == 1}


def require_names(wanted: Sequence[str], present: Iterable[str], noun: str, clause: str = "") -> list[str]:
    """Like `find_names`, but each has to be there. `noun` and `clause` say what they are."""
    found = find_names(wanted, present)
    if missing := [name for name in wanted if name not in found]:
        lacking = f"{counted(len(missing), noun)}{clause}: {listing(missing, 50)}"
        raise ValueError(f"The file lacks {lacking}; add or rename them.")
    if respelled := [spelled for name, spelled in found.items() if spelled != name]:
        warnings.warn(f"{listing(respelled)}: matched despite another letter case or spacing.", stacklevel=3)
    return list(found.values())


def _are_names(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(name, str) for name in value)
