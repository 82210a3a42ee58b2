"""What several commands do with their options: read the files, check the paths, and parse the values."""

import csv
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from swarmsift.cli import console
from swarmsift.cli.declarations import READING

if TYPE_CHECKING:
    from swarmsift.data import LoadedFile

# A sample sheet's column is joined where one of these options names it.
_NAMING = ("covariates", "include", "groups", "weights", "time", "event")


def load(
    path: str,
    target: Any,
    options: dict[str, Any],
    needed: Sequence[str] = (),
    categories: Sequence[str] = (),
) -> LoadedFile:
    """Read a file with the reading options, which are taken out of `options`.

    Other columns than the `needed` ones may hold anything. For a file without a target, the sample sheets
    supply those too. Any of the `categories` that it has are read as spelled, though they look like 01.
    """
    from swarmsift.data import load_file

    reading = {name: options.pop(name) for name in READING}
    given = [click.get_current_context().params.get(option) or () for option in _NAMING]
    typed = [value for values in given for value in ([values] if isinstance(values, str) else values)]
    wanted = [*typed, *split_list(typed), *(needed if target is False else ())]
    lists = {"nominal": split_list(reading["nominal"]), "from_labels": wanted}
    return load_file(path, target, **reading | lists, needed=needed, _categories=categories)


def feature(loaded: LoadedFile, typed: str, option: str) -> str:
    """The file's own spelling of a column that an option names."""
    try:
        name = loaded.column(typed)
    except ValueError as error:
        raise ValueError(f"{option}: {error}") from None
    if name in loaded.set_aside:
        raise ValueError(f"{option} names {name!r}, which names the rows or is marked as no feature.")
    if name not in loaded.X:
        raise ValueError(f"{option} names the target {name!r}; name another column, or set --target.")
    return name


def features(loaded: LoadedFile, values: Iterable[str], option: str) -> list[str]:
    return [feature(loaded, name, option) for name in _names(loaded, values)]


def excluded(loaded: LoadedFile, values: Iterable[str]) -> list[str]:
    """Those that the file has not set aside already."""
    from swarmsift.data.names import spelled_in

    aside = loaded.set_aside.columns
    return [
        feature(loaded, name, "--exclude")
        for name in _names(loaded, values)
        if not spelled_in(aside, name) or name in loaded.X
    ]


def _names(loaded: LoadedFile, values: Iterable[str]) -> list[str]:
    return [name for value in values for name in ([value] if value in loaded.X else split_list([value]))]


def tell_what_was_read(loaded: LoadedFile, quiet: bool) -> None:
    if not quiet:
        console.say(loaded.summary)
    for note in loaded.notes:
        console.note(note)


def check_outputs(outputs: dict[str, str | None], *inputs: str) -> None:
    """Fail before any work unless each option's path is writable and its own."""
    from swarmsift.data import check_output, check_table_output

    inputs += click.get_current_context().params.get("labels", ())
    owners: dict[Path, str] = {}
    for option, path in outputs.items():
        if path is not None:
            (check_table_output if option == "--out" else check_output)(path, *inputs)
            if (owner := owners.setdefault(Path(path).expanduser().resolve(), option)) != option:
                raise ValueError(f"{owner} and {option} name the same file; give each its own.")


def check_scoring_options(model: str, cv: Any, scoring: str | None, device: str = "cpu") -> None:
    """Refuse a mistyped name before a large file is read."""
    from swarmsift.models import check_model
    from swarmsift.models.knn.gpu.device import check_device
    from swarmsift.scoring.folds import check_cv
    from swarmsift.scoring.metric import check_scoring

    check_model(model)
    check_cv(cv)
    check_device(device)
    if scoring is not None:
        check_scoring(scoring)


def write_outputs(writers: dict[str, Callable[[str], object]], quiet: bool) -> list[str]:
    """Write each path, whatever becomes of the others. Returns a sentence for each that failed."""
    failures = []
    for path, write in writers.items():
        try:
            write(path)
        except Exception as error:  # a format's library may wrap a full disk in an error of its own
            cause = getattr(error, "strerror", None) or console.describe(error)
            failures.append(f"Cannot write {path!r}: {cause.rstrip('.')}.")
        else:
            if not quiet:
                console.say(f"Wrote {path}.")
    return failures


def split_list(values: Iterable[str]) -> list[str]:
    """The items of a repeatable, comma-separated option. Double quotes protect a comma."""
    rows = csv.reader((value.replace("\n", " ") for value in values), skipinitialspace=True)
    return [item for row in rows for item in row if item.strip()]


def split_pair(text: str, option: str, shape: str) -> tuple[str, str]:
    name, sign, value = text.rpartition("=")
    if not (name and sign and value):
        raise click.UsageError(f"{option} takes {shape}, not {text!r}.")
    return name.strip(), value.strip()


def parse_grid(param: Iterable[str]) -> dict[str, list[Any]]:
    pairs = (split_pair(item, "--param", "NAME=VALUE,VALUE") for item in param)
    return {name: parse_values(values) for name, values in pairs}


def parse_values(text: str) -> list[Any]:
    """Comma-separated numbers, words, true, false, none, or lists in brackets."""
    try:
        return json.loads(f"[{text}]")
    except ValueError:
        return [parse_value(item) for item in split_list([text])]


def parse_value(text: str) -> Any:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return {"true": True, "false": False, "none": None}.get(text.lower(), text)
