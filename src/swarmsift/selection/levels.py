"""A new table's categories, spelled as those that a model knows."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.columns import SYMBOL
from swarmsift.data.convert import factorize
from swarmsift.data.names import fold
from swarmsift.data.schema import spelling
from swarmsift.data.spelling import GAPS


def respelled(column: pd.Series, levels: Iterable[Any], gaps: Collection[str] = ()) -> pd.Categorical:
    """A cell that is no level but resembles just one, as YES does Yes and 1 does 01, becomes that one.

    Any other stays, unless it is one of the lower-case `gaps`.
    """
    exact = {spelling(level): str(level) for level in levels}
    alike: dict[str, list[str]] = {}
    for spelled, level in exact.items():
        alike.setdefault(_loosely(spelled), []).append(level)

    def level_of(cell: str) -> str | None:
        if cell in exact:
            return exact[cell]
        matches = alike.get(_loosely(cell), [])
        if len(matches) == 1:
            return matches[0]
        return None if cell.strip().lower() in gaps else cell

    codes, cells = factorize(column)
    found = pd.Categorical(pd.Series([level_of(spelling(cell)) for cell in cells], dtype=object))
    return pd.Categorical.from_codes(np.append(found.codes, -1)[codes], dtype=found.dtype)


def _loosely(text: str) -> str:
    """Symbols such as AA, Aa and aa stay apart, as they do within one file."""
    key = fold(text).removesuffix(".")
    return re.sub(r"^0+(?=\d+$)", "", text.strip() if SYMBOL.fullmatch(key) else key)


def in_known_levels(column: pd.Series, levels: Iterable[Any]) -> pd.Series:
    """A column that was read as spelled. A word such as NA is a gap unless it is one of the levels."""
    return pd.Series(respelled(column, levels, GAPS), column.index, name=column.name)
