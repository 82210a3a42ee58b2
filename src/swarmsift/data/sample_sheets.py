"""Join the columns of sample sheets to a table, by the samples' names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from swarmsift.data.audit.identifiers import is_named_as_a_measure, named_columns
from swarmsift.data.columns import spell_cells
from swarmsift.data.contents import Contents, whole_as_integers
from swarmsift.data.names import counted, find_column, fold, listing, quote, spelled_in
from swarmsift.data.options import ReadOptions
from swarmsift.data.readers import read_contents
from swarmsift.data.row_names import are_whole, subject_column

# A key stands among so many first columns, unless its name or its words give it away.
LEADING_COLUMNS = 10


class Match(NamedTuple):
    """For each row of the table, the first row of the sheet with its name, or -1."""

    key: str
    sheet_key: str
    names: pd.Series
    sheet_names: pd.Series
    rows: np.ndarray

    @property
    def size(self) -> int:
        return len(np.unique(self.rows[self.rows >= 0]))


@dataclass
class SampleSheet:
    name: str
    contents: Contents

    @classmethod
    def read(cls, path: str | Path, options: ReadOptions) -> SampleSheet:
        """The options that describe the table's layout say nothing about a sheet's."""
        own = replace(options.for_part(), header=None, delimiter=None, decimal=None, sheet=None)
        try:
            return cls(quote(Path(path).name), read_contents(path, replace(own, transpose=False)))
        except ValueError as error:
            raise ValueError(f"In {quote(Path(path).name)}: {error}") from None

    def column(self, typed: object) -> str | None:
        return spelled_in(self.contents.frame.columns, typed)

    def match(self, frame: pd.DataFrame, ids: Sequence[str]) -> Match | None:
        """The pair of columns that shares the most names, if any is evidently a key."""
        sheet = self.contents.frame
        ours, theirs = _possible_keys(frame, ids), _possible_keys(sheet.drop_duplicates(), ids, distinct=True)
        are_named = (
            any(spelled_in(frame.columns, name) and spelled_in(sheet.columns, name) for name in ids)
            or len(ids) > 1
        )
        found = []
        for sheet_key in theirs:
            sheet_names = _names_in(sheet[sheet_key])
            for key in ours:
                is_same = fold(key) == fold(sheet_key) and not re.fullmatch(r"x\d+", key)
                # Two files that merely number their rows would be paired by position.
                if are_named or is_same or not (_is_crowded(frame[key]) and _is_crowded(sheet[sheet_key])):
                    match = _pair(key, sheet_key, _names_in(frame[key]), sheet_names)
                    fewest = min(match.names.nunique(), sheet_names.nunique())
                    is_evident = are_named or is_same or not are_whole(frame[key]) or 2 * match.size >= fewest
                    found += [match] * (is_evident and match.size > 0)
        best = max(found, key=lambda match: match.size, default=None)
        for other in found:
            assert best is not None
            if 2 * other.size > best.size and ((other.rows != best.rows) & (other.rows >= 0)).any():
                raise ValueError(
                    f"The rows of {self.name} could be matched by {quote(best.sheet_key)} to "
                    f"{quote(best.key)} or by {quote(other.sheet_key)} to {quote(other.key)}; "
                    "name the key with the id option."
                )
        return best

    def names_columns_of(self, frame: pd.DataFrame) -> bool:
        """Whether the table has a column for each sample."""
        header = pd.DataFrame({"": pd.Categorical(frame.columns)})
        match = self.match(header, ())
        return match is not None and 2 * match.size >= max(6, min(len(header), len(self.contents.frame)))

    def cells(self, column: str, match: Match | None, n_rows: int) -> pd.Series:
        cells = self.contents.frame[column]
        if match is not None:
            used = match.sheet_names.isin(match.sheet_names.iloc[match.rows[match.rows >= 0]])
            values = cells[used].groupby(match.sheet_names[used]).nunique(dropna=False)
            if len(unclear := values.index[values > 1]):
                raise ValueError(
                    f"In {self.name}, {listing(unclear)} has several rows that differ in {quote(column)}; "
                    "keep one row for each name."
                )
        return cells.reindex(np.full(n_rows, -1) if match is None else match.rows).reset_index(drop=True)


def join(contents: Contents, sheets: list[SampleSheet], options: ReadOptions) -> Contents:
    """The table with the sheets' target, subjects and named columns. A row that no sheet has gets gaps."""
    frame, notes = contents.frame, contents.notes
    matches = [sheet.match(frame, options.id) for sheet in sheets]
    matched = [(sheet, match) for sheet, match in zip(sheets, matches, strict=True) if match is not None]
    if not matched and options.target is not False:
        raise ValueError(
            f"No column of the table evidently has the sample names of {sheets[0].name}; give both files the "
            "same names, or name each file's key with the id option."
        )
    for sheet, match in zip(sheets, matches, strict=True):
        for line in _account(sheet, match):
            notes.add(line)
    keys = list(dict.fromkeys(match.key for _, match in matched))
    target = _only_column(matched) if options.target is None else options.target
    subjects = next((name for sheet, match in matched if (name := _subjects_in(sheet, match))), None)
    joined: dict[str, pd.Series] = {}
    for typed in dict.fromkeys([target, *options.from_labels, subjects]):
        # A name as it is spelled comes before one in other letters, whichever file has it.
        is_exact = any(typed in sheet.contents.frame for sheet in sheets) or typed in frame
        owners = [
            (sheet, match, name)
            for sheet, match in zip(sheets, matches, strict=True)
            if (name := sheet.column(typed)) and (name == typed or not is_exact)
            if match is None or name != match.sheet_key or name not in frame
        ]
        if owners and owners[0][2] not in keys:
            parts = [sheet.cells(name, match, len(frame)) for sheet, match, name in owners]
            joined[owners[0][2]] = _merged(parts)
            for sheet, match, name in owners:
                for line in sheet.contents.notes.about(name) if match else ():
                    notes.add(line, name)
    if isinstance(target, str) and not (spelled_in(frame.columns, target) or spelled_in(joined, target)):
        raise ValueError(f"There is no column {quote(target)}; the sheets have {_offered(matched)}.")
    frame = frame.copy(deep=False)
    own, width, replaced = contents.spelled, frame.shape[1], frame.columns.intersection(list(joined))
    for key in keys:  # a name is no amount, whatever it looks like
        if not frame[key].is_unique:
            j = frame.columns.get_loc(key)
            cells = None if frame[key].dtype == "category" else own([j]).get(j)
            as_typed = (
                frame[key] if cells is None else pd.Series(cells, frame.index).where(frame[key].notna())
            )
            frame[key] = pd.Categorical(_names_in(as_typed))
    for name in replaced:
        notes.add("taken from the sample sheet, though the table has such a column too.", name)
        frame[name] = joined.pop(name)
    frame = pd.concat([frame, pd.DataFrame(joined, index=frame.index)], axis=1)
    names = frame.columns.tolist()
    return replace(
        contents,
        frame=frame,
        spelled=lambda positions: {
            j: cells
            for j, cells in own([j for j in positions if j < width]).items()
            if names[j] not in replaced
        },
        target=find_column(names, target) if isinstance(target, str) else None,
        set_aside=[*contents.set_aside, *([] if subjects is None else [names.index(subjects)])],
        row_names=[names.index(key) for key in keys] or contents.row_names,
    )


def _possible_keys(frame: pd.DataFrame, ids: Sequence[str], distinct: bool = False) -> list[str]:
    """A sheet's key is mostly `distinct`. The table's may repeat, as where a patient has several samples."""
    if named := [name for typed in ids if (name := spelled_in(frame.columns, typed))]:
        return named
    names = tuple(frame.columns)
    likely = {*range(LEADING_COLUMNS), *named_columns(names)[:LEADING_COLUMNS], len(names) - 1}
    keys = []
    for j, dtype in enumerate(frame.dtypes):
        if j in likely or (dtype == "category" and 2 * len(dtype.categories) > len(frame)):
            column = frame.iloc[:, j]
            if dtype.kind == "O" or (are_whole(column) and not is_named_as_a_measure(names[j])):
                is_distinct = column.nunique() >= (0.6 if dtype.kind == "O" else 0.9) * len(frame)
                may_repeat = not distinct and (dtype.kind == "O" or bool(named_columns(names[j : j + 1])))
                keys += [names[j]] * (is_distinct or may_repeat)
    return keys


def _is_crowded(column: pd.Series) -> bool:
    """Whether the numbers lie so close together that another such column would share them by chance."""
    return are_whole(column) and column.max() - column.min() < 10 * column.nunique()


def _names_in(column: pd.Series) -> pd.Series:
    spelled = pd.Series(spell_cells(whole_as_integers(column)), dtype=object)
    return spelled.where(column.notna().to_numpy())


def _pair(key: str, sheet_key: str, names: pd.Series, sheet_names: pd.Series) -> Match:
    """By the names as they are, or as `_loosely` spells them if that pairs more and confuses none."""
    found = []
    for spell in (str, _loosely):
        ours, theirs = (side.map(spell, na_action="ignore") for side in (names, sheet_names))
        if (ours.nunique(), theirs.nunique()) == (names.nunique(), sheet_names.nunique()):
            first = theirs.dropna().drop_duplicates()
            rows = np.append(first.index, -1)[pd.Index(first).get_indexer(ours)]
            found.append(Match(key, sheet_key, names, sheet_names, rows))
    return max(found, key=lambda match: match.size)


def _loosely(name: str) -> str:
    """R writes 007-3 as X007.3 above a column, and a spreadsheet makes 7 of 007."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", name.casefold()))


def _account(sheet: SampleSheet, match: Match | None) -> list[str]:
    if match is None:
        return [f"{sheet.name} names none of these samples."]
    is_found = match.rows >= 0
    lines = [
        f"Joined {sheet.name} by its {quote(match.sheet_key)} to {quote(match.key)}: "
        f"{is_found.sum():,} of {counted(len(is_found), 'row')}."
    ]
    used = match.sheet_names.isin(match.sheet_names.iloc[match.rows[is_found]])
    for names, what in (
        (match.names[~is_found].fillna(""), f"in the table but not in {sheet.name}"),
        (match.sheet_names[~used].dropna(), f"in {sheet.name} but not in the table"),
        (match.names[match.names.duplicated() & is_found], "repeated in the table"),
        (match.sheet_names[match.sheet_names.duplicated() & used], f"repeated in {sheet.name}"),
    ):
        if len(names):
            lines.append(f"{counted(names.nunique(), 'name')} {what}: {listing(names.unique())}.")
    return lines


def _offered(matched: list[tuple[SampleSheet, Match]]) -> str:
    return listing(_other_columns(matched), 30) or "only names"


def _other_columns(matched: list[tuple[SampleSheet, Match]]) -> list[str]:
    names = (name for sheet, match in matched for name in sheet.contents.frame if name != match.sheet_key)
    return list(dict.fromkeys(names))


def _only_column(matched: list[tuple[SampleSheet, Match]]) -> str:
    subjects = [_subjects_in(sheet, match) for sheet, match in matched]
    if len(names := [name for name in _other_columns(matched) if name not in subjects]) != 1:
        raise ValueError(f"Name the target with the target option; the sheets have {_offered(matched)}.")
    return names[0]


def _subjects_in(sheet: SampleSheet, match: Match) -> str | None:
    rows = sheet.contents.frame.iloc[np.unique(match.rows[match.rows >= 0])]
    return subject_column(rows.drop(columns=match.sheet_key))


def _merged(parts: list[pd.Series]) -> pd.Series:
    """One column from several sheets, such as one for each cohort."""
    parts = [part for part in parts if part.notna().any()] or parts[:1]
    is_nominal = len(parts) > 1 and any(part.dtype.kind == "O" for part in parts)
    merged, *others = map(_names_in, parts) if is_nominal else parts
    for other in others:
        if (differ := merged.notna() & other.notna() & (merged != other)).any():
            raise ValueError(
                f"The sheets differ on {quote(parts[0].name)} for {counted(differ.sum(), 'sample')}; "
                "correct one, or leave it out."
            )
        merged = merged.fillna(other)
    merged = merged.astype("category") if is_nominal else merged
    return merged.cat.remove_unused_categories() if merged.dtype == "category" else merged
