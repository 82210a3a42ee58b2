"""Column names: making them unique, finding the one that a user typed, and quoting them in messages."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable, Sequence

LONGEST_QUOTE = 60


def quote(text: object) -> str:
    """A file's text for a message: short, on one line, and with control characters spelled out."""
    text = str(text)
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "...")


def listing(items: Iterable[object], most: int = 5) -> str:
    items = list(items)
    shown = ", ".join(map(quote, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def unique_names(given: Sequence[str]) -> list[str]:
    """Call a nameless column x0, x1, ... by its position, and number repeats as "name (2)"."""
    reserved = set(given)
    copies: dict[str, int] = {}
    names = []
    for position, original in enumerate(given):
        name = stem = original or f"x{position}"
        while name in copies or (name != original and name in reserved):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        copies[name] = 1
        names.append(name)
    return names


def find_column(names: Sequence[str], typed: str | int) -> int:
    """The position of a column, given its position or its name in any letter case and spacing."""
    if not isinstance(typed, str):
        if not -len(names) <= typed < len(names):
            raise ValueError(f"There is no column at position {typed}; the file has {len(names)} columns.")
        return typed % len(names)
    if typed in names:
        return names.index(typed)
    wanted, folded = fold(typed), [fold(name) for name in names]
    matches = [position for position, name in enumerate(folded) if name == wanted]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ValueError(f"{quote(typed)} could be {listing(names[j] for j in matches)}; type it exactly.")
    close = difflib.get_close_matches(wanted, folded, n=1)
    hint = (
        f"did you mean {quote(names[folded.index(close[0])])}?"
        if close
        else f"choose from {listing(names, 12)}."
    )
    raise ValueError(f"There is no column {quote(typed)}; {hint}")


def spelled_in(names: Collection[str], typed: object) -> str | None:
    """The name as it stands among these, if it does in any letter case and spacing."""
    if not isinstance(typed, str):
        return None
    wanted = fold(typed)
    return typed if typed in names else next((name for name in names if fold(name) == wanted), None)


def fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def by_reason(excluded: dict[str, str]) -> dict[str, list[str]]:
    """The names that were left out for each reason."""
    names: dict[str, list[str]] = {}
    for name, reason in excluded.items():
        names.setdefault(reason, []).append(name)
    return names


def left_out_lines(excluded: dict[str, str]) -> list[str]:
    return [f"Left out {listing(names, 10)}: {reason}." for reason, names in by_reason(excluded).items()]


class Notes:
    """Remarks on a file. The same remark on many columns is made once."""

    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, remark: str, column: str | None = None) -> None:
        self._subjects.setdefault(remark, {}).update({} if column is None else {column: None})

    def about(self, column: str) -> list[str]:
        return [remark for remark, names in self._subjects.items() if column in names]

    def lines(self) -> list[str]:
        return [
            f"{listing(names)}: {remark}" if names else remark for remark, names in self._subjects.items()
        ]


def cause_of(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"The cause was {type(error).__name__}: {first_line}"
