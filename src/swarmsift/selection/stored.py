"""Opening one of our JSON files."""

import json
from pathlib import Path
from typing import Any

from swarmsift.data.names import quote


def open_stored(path: str | Path, form: str, version: int, option: str) -> dict[str, Any]:
    """The file's fields, if it has this format and version. `option` is the one that writes it."""
    shown, raw = quote(Path(path).name), Path(path).expanduser().read_bytes()
    try:
        stored = json.loads(raw)
    except ValueError, RecursionError:
        if form.encode() in raw[:100]:
            raise ValueError(f"{shown} is damaged or cut short; copy or save it again.") from None
        stored = None
    if not isinstance(stored, dict) or stored.get("format") != form:
        kind = form.removeprefix("swarmsift-")
        raise ValueError(f"{shown} is not a saved {kind}; make one with `swarmsift select {option}`.")
    if stored.get("version") != version:
        raise ValueError(
            f"{shown} is of version {quote(stored.get('version'))}, not {version}; upgrade swarmsift."
        )
    return stored
