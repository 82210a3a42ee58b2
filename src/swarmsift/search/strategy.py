"""The base class of search strategies, and the declaration of their settings."""

import dataclasses
import inspect
import math
from collections.abc import Generator
from typing import Any, ClassVar, Self

import numpy as np

from swarmsift.search.batches import Proposal, Scores
from swarmsift.search.checks import check_number
from swarmsift.search.space import Space

type Steps = Generator[Proposal, tuple[Any, Scores], Any]


class Strategy:
    """A rule that proposes subsets. Subclass it and write `search`; make it a dataclass to give it settings.

    A strategy keeps no state between searches, so one object may serve many.
    """

    default_size_penalty: ClassVar[float] = 0.0
    finite: ClassVar[bool] = False  # ends by itself, so the engine never cuts it short for repeating
    multi_objective: ClassVar[bool] = False  # seeks the whole front of score against size

    def search(self, space: Space, rng: np.random.Generator) -> Steps:
        """A generator of batches: `masks, scores = yield masks`.

        The masks come back as the constraints repaired them. Higher scores are better, of any range, and a
        failed subset scores -inf. Draw only from `rng`, or the search cannot be repeated or resumed.
        """
        raise NotImplementedError(f"{type(self).__name__} must define search(self, space, rng).")

    def check(self) -> None:
        """Raise ValueError if a setting is out of range."""
        for field in getattr(self, "__dataclass_fields__", {}).values():
            name, value = f"{type(self).__name__}'s {field.name}", getattr(self, field.name)
            if "choices" in field.metadata and value not in field.metadata["choices"]:
                raise ValueError(
                    f"{name} must be one of {', '.join(field.metadata['choices'])}, not {value!r}."
                )
            if "low" in field.metadata and not (value is None and field.default is None):
                limits = {key: limit for key, limit in field.metadata.items() if key != "later"}
                check_number(name, value, **limits)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings. The shallow ones identify a checkpoint, and so leave out an unused `later` one."""
        params = {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}
        for field in () if deep else getattr(self, "__dataclass_fields__", {}).values():
            if "later" in field.metadata and getattr(self, field.name) == field.default:
                params.pop(field.name, None)
        return params

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        for name, value in params.items():
            if name not in known:
                raise ValueError(
                    f"{type(self).__name__} has no setting {name!r}; it has: {', '.join(known)}."
                )
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({settings})"


def count(default: int | None, least: int = 1) -> Any:
    """A setting that is a whole number."""
    return dataclasses.field(default=default, metadata={"low": least, "whole": True})


def number(default: float | None, low: float = 0, high: float = math.inf) -> Any:
    """A setting that is any number in a range."""
    return dataclasses.field(default=default, metadata={"low": low, "high": high})


def share(default: float) -> Any:
    """A setting from 0 to 1."""
    return number(default, 0, 1)


def choice(*choices: str) -> Any:
    """A setting that is one of some names, by default the first."""
    return dataclasses.field(default=choices[0], metadata={"choices": choices})


def added_after_format_1(setting: Any) -> Any:
    """Marks a setting that checkpoints of format 1 were written without, so that they still open."""
    return dataclasses.field(default=setting.default, metadata={**setting.metadata, "later": True})
