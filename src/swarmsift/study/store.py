"""A study's file: one line of JSON for its settings, and one more for each run as it ends."""

import json
import math
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

from swarmsift import __version__
from swarmsift.data import atomic_write, check_output
from swarmsift.data.names import listing
from swarmsift.data.plain import as_plain
from swarmsift.search.checkpoint import json_object
from swarmsift.selection.fingerprint import fingerprint

FORMAT, VERSION = "swarmsift-study", 2
_WAY_OUT = "choose another output folder, or empty this one to start again."

Key = tuple[str | int, ...]


class Store:
    """The results of finished runs by key, kept in a file if there is a folder.

    Args:
        name: The stem of the file.
        settings: What every run depends on. A file that was begun with other settings is refused.
        parts: Name -> digest of each data set and method. More may join later, but none may change.
        outputs: The stems of the files that the study will write; it never replaces a stranger's.

    Attributes:
        first_version: The format in which the study was begun. An older file is left as it is until it gains
            a run.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None,
        name: str,
        settings: dict[str, Any],
        parts: dict[str, str],
        outputs: Collection[str] = (),
    ) -> None:
        self.results: dict[Key, Any] = {}
        self.first_version = VERSION
        self._old_header: dict[str, Any] | None = None
        self._path = None if folder is None else Path(folder).expanduser() / f"{name}.jsonl"
        if self._path is None:
            return
        # Unset settings are left out, so that a later release may add some and still resume this file.
        digests = {name: fingerprint(value)[:16] for name, value in settings.items() if value is not None}
        if not self._path.exists() or _has_no_runs(self._path):
            header = {"format": FORMAT, "version": VERSION, "swarmsift": __version__}
            _begin(self._path, header | {"settings": settings, "digests": digests}, outputs)
        check_output(self._path)
        known = self._load(self._path, digests)
        if changed := [part for part, digest in parts.items() if known.get(part, digest) != digest]:
            raise ValueError(f"The {changed[0]} has changed since {str(self._path)!r} was begun; {_WAY_OUT}")
        self._new_parts = {part: digest for part, digest in parts.items() if part not in known}

    def add(self, key: Key, result: Any, parts: Collection[str]) -> None:
        """Keep a run. Its `parts` are pinned only now, so a method that never ran can still be mended."""
        result = as_plain(result)
        if self._path is not None:
            if self._old_header is not None:
                _replace_header(self._path, self._old_header | {"version": VERSION, "first_version": 1})
                self._old_header = None
            pinned = {part: self._new_parts.pop(part) for part in parts if part in self._new_parts}
            entries = [{"parts": pinned}] * bool(pinned) + [{"key": key, "result": result}]
            with self._path.open("ab") as file:
                file.write(b"".join(map(_line, entries)))
        self.results[key] = _with_nan(result)

    def _load(self, path: Path, digests: dict[str, str]) -> dict[str, str]:
        content = path.read_bytes()
        header, *entries = map(json_object, content.split(b"\n"))
        shown = repr(str(path))
        if header.get("format") != FORMAT:
            raise ValueError(f"{shown} is not a swarmsift study; choose another output folder.")
        if header.get("version") not in (1, VERSION):
            raise ValueError(f"{shown} is of study format {header.get('version')}, not {VERSION}; {_WAY_OUT}")
        self.first_version = header.get("first_version", header["version"])
        self._old_header = None if header["version"] == VERSION else header
        stored = header.get("digests", {})
        if other := [name for name in digests | stored if digests.get(name) != stored.get(name)]:
            raise ValueError(f"{shown} holds a study with another {listing(other)}; {_WAY_OUT}")
        if not content.endswith(b"\n"):  # killed while writing; that run is done again
            with path.open("ab") as file:
                file.write(b"\n")
        parts: dict[str, str] = {}
        for entry in entries:
            parts |= entry.get("parts", {})
            if "key" in entry and "result" in entry:
                self.results[tuple(entry["key"])] = _with_nan(entry["result"])
        return parts


def _begin(path: Path, header: dict[str, Any], outputs: Collection[str]) -> None:
    folder = path.parent
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{str(folder)!r} is a file; name a folder for the output.")
    folder.mkdir(parents=True, exist_ok=True)
    if taken := sorted(
        file.name for file in folder.iterdir() if file.stem.lower() in outputs and file != path
    ):
        raise FileExistsError(
            f"{str(folder)!r} holds {listing(taken)}, which the study may replace; choose another folder."
        )
    check_output(path)
    with atomic_write(path) as temporary:
        temporary.write_bytes(_line(header))


def _replace_header(path: Path, header: dict[str, Any]) -> None:
    with atomic_write(path) as temporary:
        temporary.write_bytes(_line(header) + path.read_bytes().partition(b"\n")[2])


def _line(entry: dict[str, Any]) -> bytes:
    return json.dumps(as_plain(entry)).encode() + b"\n"


def _has_no_runs(path: Path) -> bool:
    """As when the first run failed. Other settings may then take the file over."""
    with path.open("rb") as file:
        header = json_object(file.readline())
        return (header.get("format"), header.get("version")) == (FORMAT, VERSION) and not file.read(1)


def _with_nan(value: Any) -> Any:
    """JSON has null where a score is NaN."""
    if isinstance(value, dict):
        return {name: _with_nan(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_nan(item) for item in value]
    return math.nan if value is None else value
