"""Read Weka's ARFF (dense and sparse rows, weights, dates and strings), and KEEL's variant of it."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data.columns import ColumnReader, with_long_integers
from swarmsift.data.contents import Contents, build_frame, categorical, code_cells
from swarmsift.data.limits import check_cells
from swarmsift.data.names import quote, unique_names
from swarmsift.data.options import ReadOptions
from swarmsift.data.readers.grid import Grid
from swarmsift.data.readers.typed import apply_options
from swarmsift.data.spelling import PLAIN_NUMBER

# Commas are white space to Weka. A lone quote is one that never closes.
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}'"]|[^\s,{}%'"]+""", re.ASCII)
# Other programs leave `very good` unquoted, and part values by commas alone.
PHRASE = re.compile(TOKEN.pattern + r"""(?: +[^\s,{}%'"]+)*""", re.ASCII)
GAP_TOKENS = ("?", "<null>")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
NEEDS_TOKENS = b"'\"{}% \t\x0b\x0c"
JAVA_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M", "ss": "%S", "s": "%S"},
    **{"SSS": "%f", "a": "%p", "EEEE": "%A", "EEE": "%a", "D": "%j", "DDD": "%j", "z": "%Z", "Z": "%z"},
    **{"X": "%z", "XX": "%z", "XXX": "%z"},
}


@dataclass
class Attribute:
    name: str
    kind: str
    levels: tuple[str, ...] = ()
    date_format: str = "ISO8601"
    default: str = "0"  # what a sparse row leaves out, as a token
    phrases: tuple[str, ...] = ()  # the levels, if only commas part them


def is_arff(data: bytes) -> bool:
    lines = (line.strip() for line in io.BytesIO(data))
    first = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return first.lower().startswith((b"@relation", b"@attribute"))


def read_arff(data: bytes, options: ReadOptions) -> Contents:
    if options.transpose:
        raise ValueError("An ARFF file declares its columns; leave out the transpose option.")
    lines = enumerate(io.BytesIO(data), 1)
    attributes, roles, data_line = _read_header(lines)
    check_cells(max(data.count(b"\n") - data_line, 1), len(attributes))
    body, line_numbers, weights = _read_rows(lines, attributes)
    if not line_numbers:
        raise _fault(data_line, "there are no rows after @data")

    worded = [position for position, attribute in enumerate(attributes) if attribute.kind != "numeric"]
    values, text = Grid(body, len(attributes)).parse(worded, GAP_TOKENS)
    others = {j: _read_column(attributes[j], cells, line_numbers.__getitem__) for j, cells in text.items()}
    names = [attribute.name for attribute in attributes]
    contents = Contents(build_frame(unique_names(names), values, others), "KEEL" if roles else "ARFF")
    outputs, inputs = roles.get("@output", []), set(roles.get("@input", []))
    contents.target = next((j for j, name in enumerate(names) if name in outputs), None)
    if contents.target is not None and inputs.issubset(names):
        contents.set_aside = [
            j for j, name in enumerate(names) if name in outputs or (inputs and name not in inputs)
        ]
    if weights:
        contents.weights = np.ones(len(values))
        contents.weights[list(weights)] = list(weights.values())
    return apply_options(contents, options) if options.missing or options.has_nominal else contents


def _fault(line: int, cause: str) -> ValueError:
    return ValueError(f"ARFF line {line}: {cause}.")


def _tokens(number: int, line: bytes, token: re.Pattern[str] = TOKEN) -> list[str]:
    """The line's tokens without its comment. Quotes stay on, so that '?' and '{' differ from ? and {."""
    tokens = token.findall(line.decode())
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise _fault(number, "a quote never closes; close it, or put other quotes around the value")
    return tokens


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _read_header(lines: Iterator[tuple[int, bytes]]) -> tuple[list[Attribute], dict[str, list[str]], int]:
    """The attributes, the names that KEEL lists as @input and @output, and the line of @data."""
    attributes: list[Attribute] = []
    roles = {}
    number = 1
    for number, line in lines:
        tokens = _tokens(number, line)
        keyword = tokens[0].lower() if tokens else "@relation"
        if keyword == "@attribute":
            attributes.append(_read_attribute(number, tokens[1:]))
            if attributes[-1].kind == "nominal" and "{" in (phrases := _tokens(number, line, PHRASE)):
                attributes[-1].phrases = tuple(
                    dict.fromkeys(map(_unquote, phrases[phrases.index("{") + 1 : -1]))
                )
        elif keyword.removesuffix("s") in ("@input", "@output"):
            roles[keyword.removesuffix("s")] = list(map(_unquote, tokens[1:]))
        elif keyword == "@data" and attributes:
            if len(tokens) > 1:
                raise _fault(number, "the first row must start on the line after @data")
            return attributes, roles, number
        elif keyword != "@relation":
            raise _fault(
                number, f"expected @attribute{' or @data' if attributes else ''}, not {quote(tokens[0])}"
            )
    raise _fault(number, "the file ends before @data")


def _read_attribute(number: int, tokens: list[str]) -> Attribute:
    if len(tokens) < 2:
        raise _fault(number, "an attribute needs a name and a type")
    name, kind, rest = _unquote(tokens[0]), tokens[1].lower(), tokens[2:]
    if kind == "{":
        if rest[-1:] != ["}"] or {"{", "}"}.intersection(rest[:-1]):
            raise _fault(
                number, f"the levels of {quote(name)} must stand between one {{ and one }} on this line"
            )
        levels = tuple(dict.fromkeys(map(_unquote, rest[:-1])))
        return Attribute(name, "nominal", levels, default=rest[0] if levels else "?")
    if kind.partition("[")[0] in ("numeric", "real", "integer"):  # some files add a range, as in real [0, 1]
        return Attribute(name, "numeric")
    if kind == "string":
        return Attribute(name, kind, default="?")
    if kind == "date":
        form = _date_format(number, " ".join(map(_unquote, rest))) if rest else "ISO8601"
        epoch = "1970-01-01" if form == "ISO8601" else datetime.fromtimestamp(0, UTC).strftime(form)
        return Attribute(name, kind, date_format=form, default=f"'{epoch}'")
    raise _fault(
        number,
        f"{quote(name)} has the type {quote(tokens[1])}; use numeric, string, date or a list in braces, "
        "and quote a name that has spaces",
    )


def _date_format(number: int, java_pattern: str) -> str:
    def translate(part: re.Match[str]) -> str:
        if part[0].startswith("'"):
            return part[0][1:-1] or "'"
        if part[0] not in JAVA_DATE_FIELDS:
            raise _fault(
                number, f"the date field {quote(part[0])} is not supported; use a pattern like yyyy-MM-dd"
            )
        return JAVA_DATE_FIELDS[part[0]]

    return re.sub(r"'[^']*'|([A-Za-z])\1*", translate, java_pattern.replace("%", "%%"))


def _read_rows(
    lines: Iterator[tuple[int, bytes]], attributes: list[Attribute]
) -> tuple[bytes, list[int], dict[int, float]]:
    """The rows as CSV whose cells are ARFF tokens, the line of each, and the weights by row."""
    body = io.BytesIO()
    line_numbers: list[int] = []
    weights = {}
    defaults = [_as_cell(attribute.default) for attribute in attributes]
    for number, line in lines:
        row = line.strip().replace(b", ", b",")
        is_plain = len(row.translate(None, NEEDS_TOKENS)) == len(row) and b",," not in row
        if not (is_plain and row.count(b",") == len(attributes) - 1 and row.strip(b",") == row != b""):
            tokens = _tokens(number, line)
            if not tokens:
                continue
            is_weighted = len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"
            if tokens[0] != "{" and len(tokens) - 3 * is_weighted > len(attributes):
                phrases = _tokens(number, line, PHRASE)
                tokens = phrases if len(phrases) - 3 * is_weighted == len(attributes) else tokens
            if is_weighted:
                weights[len(line_numbers)] = _weight(number, tokens[-2])
                del tokens[-3:]
            cells = _sparse_row(number, tokens, defaults) if tokens[0] == "{" else list(map(_as_cell, tokens))
            if len(cells) != len(attributes):
                raise _fault(
                    number, f"{len(cells)} values for {len(attributes)} attributes; write a gap as ?"
                )
            row = ",".join(cells).encode()
        body.write(row + b"\n")
        line_numbers.append(number)
    return body.getvalue(), line_numbers, weights


def _as_cell(token: str) -> str:
    return '"' + token.replace('"', '""') + '"' if token[0] in "'\"" else token


def _weight(number: int, token: str) -> float:
    if not PLAIN_NUMBER.fullmatch(token) or not 0 <= float(token) < np.inf:
        raise _fault(number, f"a weight must be a number from 0 up, not {quote(token)}")
    return float(token)


def _sparse_row(number: int, tokens: list[str], defaults: list[str]) -> list[str]:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise _fault(number, "a sparse row must be pairs of index and value between { and }")
    cells = defaults.copy()
    for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not re.fullmatch(r"[0-9]{1,10}", index) or int(index) >= len(cells):
            raise _fault(number, f"{quote(index)} is not an index from 0 to {len(cells) - 1}")
        cells[int(index)] = _as_cell(token)
    return cells


def _read_column(attribute: Attribute, cells: np.ndarray, line_of: Callable[[int], int]) -> Any:
    codes, tokens = code_cells(cells.tolist())
    texts = [None if token in GAP_TOKENS else _unquote(token) for token in tokens]

    def check(is_valid: Any, expected: str) -> None:
        for code, (text, valid) in enumerate(zip(texts, is_valid, strict=True)):
            if text is not None and not valid:
                line = line_of(int(np.argmax(codes == code)))
                raise _fault(line, f"{quote(attribute.name)} needs {expected} or ?, not {quote(text)}")

    if attribute.kind == "numeric":
        numbers = np.array(
            [float(text) if text and PLAIN_NUMBER.fullmatch(text) else np.nan for text in texts]
        )
        check(np.isfinite(numbers) | [text in ("NaN", "nan", "?") for text in texts], "a finite number")
        return with_long_integers(numbers, tokens)[codes]
    # pandas 2 reads no year before 1677, and a date that is finer than Java's is stored as a string.
    is_iso = attribute.kind == "date" and attribute.date_format.startswith(("ISO", "%Y-%m-%d"))
    if is_iso or attribute.kind == "string":
        with suppress(ValueError):
            if (moments := ColumnReader().dates(attribute.name, [text or "" for text in texts])) is not None:
                return moments[codes]
    if attribute.kind == "date":
        try:
            dates = pd.to_datetime(texts, format=attribute.date_format, errors="coerce", utc=True)
        except ValueError, re.error:
            raise _fault(line_of(0), f"the date pattern of {quote(attribute.name)} is not valid") from None
        check(dates.notna(), "a date in its declared pattern")
        return dates.tz_localize(None).to_numpy()[codes]
    levels, used = attribute.levels, {text for text in texts if text is not None}
    if attribute.kind == "string":
        levels = tuple(sorted(used))
    elif used.issubset(attribute.phrases):
        levels = attribute.phrases
    check(map(set(levels).__contains__, texts), "one of its declared levels")
    return categorical(codes, texts, levels)
