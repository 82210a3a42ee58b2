"""An append-only journal of scores. Resuming is replay: the same seed walks the same path through it.

The first line is a JSON header. Every other line is `checksum TAB part TAB record`, written in one call and
preceded by a newline, so a line that a kill cut short spoils no other: it fails its checksum and is skipped.

A part's name ends in a digest of whatever its scores rest on. Version 1 has no digests, so its scores are
trusted only once some of them have been scored again with the same result.
"""

import copy
import json
import math
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

FORMAT = "swarmsift-checkpoint"
VERSION = 2


class Checkpoint:
    """A journal file that belongs to one `fingerprint` of the data and settings.

    Making one creates the file or checks its header, so a bad path fails before the search starts.
    It holds no open file, and may be sent to worker processes.
    """

    def __init__(self, path: str | os.PathLike[str], fingerprint: str, version: int = VERSION) -> None:
        self.path = Path(path).expanduser().absolute()
        self._names: tuple[str, ...] = ()
        self.without_digest: Checkpoint | None = None
        self._version = version
        header = (
            json.dumps({"format": FORMAT, "version": version, "fingerprint": fingerprint}).encode() + b"\n"
        )
        try:
            with self.path.open("a+b") as file:
                file.seek(0)
                found = file.readline(len(header) + 4096)
                if found != header and header.startswith(found):  # new, or killed within the header
                    file.truncate(0)
                    file.write(found := header)
        except OSError as error:
            message = (
                f"Cannot write the checkpoint {path}: {error.strerror}. Give the path of a writable file."
            )
            raise type(error)(message) from None
        if found != header:
            raise ValueError(f"{path} {_mismatch(found)}; give another checkpoint path, or delete that file.")

    def part(self, name: str, digest: str | None = None) -> Checkpoint:
        """The section of the same file for one stage or outer fold."""
        part = copy.copy(self)
        part._names = (*self._names, str(name))
        if digest is not None:
            part.without_digest = self.part(name) if self._version == 1 else None
            part._names = (*part._names, digest)
        return part

    def append(self, record: dict[str, Any]) -> None:
        body = self._label() + json.dumps(record, separators=(",", ":")).encode()
        with self.path.open("ab") as file:
            file.write(b"\n%08x\t%s" % (zlib.crc32(body), body))

    def records(self) -> Iterator[dict[str, Any]]:
        """This part's intact records, oldest first."""
        label = self._label()
        with self.path.open("rb") as file:
            for line in file:
                checksum, _, body = line.rstrip(b"\n").partition(b"\t")
                if body.startswith(label) and checksum == b"%08x" % zlib.crc32(body):
                    yield json.loads(body[len(label) :])

    def _label(self) -> bytes:
        return json.dumps(self._names).encode() + b"\t"


def stored_version(path: str | os.PathLike[str]) -> int:
    """The version in which a file is continued: its own, or the present one."""
    with suppress(OSError), Path(path).expanduser().open("rb") as file:
        if json_object(file.readline(4096)).get("version") == 1:
            return 1
    return VERSION


def json_object(line: bytes) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(parsed := json.loads(line), dict):
            return parsed
    return {}


def _mismatch(first_line: bytes) -> str:
    header = json_object(first_line)
    if header.get("format") != FORMAT:
        return "is not a swarmsift checkpoint"
    if header.get("version") not in (1, VERSION):
        return f"is a checkpoint of format version {header.get('version')!r}, not {VERSION}"
    return "is the checkpoint of a run with other data or settings"


class Journal:
    """One engine's scores from earlier runs, and the writing of its new ones."""

    def __init__(self, checkpoint: Checkpoint | None) -> None:
        self.checkpoint = checkpoint
        older = list(checkpoint.without_digest.records()) if checkpoint and checkpoint.without_digest else []
        self.is_unproven = bool(older)
        self._load(older)

    def prove(self, stored: list[float], fresh: list[float]) -> None:
        """Keep the scores of version 1 only if these of them agree with today's."""
        self.is_unproven = False
        if not np.allclose(stored[: len(fresh)], fresh, rtol=1e-9, atol=0, equal_nan=True):
            self._load([])

    def _load(self, older: list[dict[str, Any]]) -> None:
        self.scores: dict[int, float] = {}
        self.n_streamed = 0
        self._streamed: dict[int, float] = {}
        for record in chain(older, self.checkpoint.records() if self.checkpoint else ()):
            if "keys" in record:
                self.scores.update(
                    zip((int(key, 16) for key in record["keys"]), record["scores"], strict=True)
                )
            elif record["start"] <= self.n_streamed:  # a record after a lost one would hide the gap
                self.n_streamed = max(self.n_streamed, record["stop"])
                self._streamed.update(zip(record["positions"], record["scores"], strict=True))

    def write(self, keys: list[int], scores: list[float]) -> None:
        if self.checkpoint:
            self.checkpoint.append({"keys": [f"{key:x}" for key in keys[: len(scores)]], "scores": scores})

    def replay_stream(self, start: int, count: int) -> list[float]:
        """A stream's scores from position `start`, as far as known; -inf where they left no trace."""
        stop = min(start + count, self.n_streamed)
        return [self._streamed.get(position, -math.inf) for position in range(start, stop)]

    def write_stream(self, start: int, scores: list[float], notable: list[int]) -> None:
        if self.checkpoint and (stop := start + len(scores)) > self.n_streamed:
            kept = {"positions": [start + row for row in notable], "scores": [scores[row] for row in notable]}
            self.checkpoint.append({"start": start, "stop": stop, **kept})
