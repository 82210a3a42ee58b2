"""A delivered model as a JSON file. Opening one runs nothing that it holds."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from swarmsift import __version__
from swarmsift.data import Target, atomic_write, check_output
from swarmsift.data.depth import DepthCorrection
from swarmsift.data.names import quote
from swarmsift.data.plain import as_plain
from swarmsift.data.schema import Schema
from swarmsift.data.survival import Survival
from swarmsift.data.target import Amounts, Classes
from swarmsift.models.storage import Fields, as_json, pack, unpack
from swarmsift.selection.delivered import DeliveredModel
from swarmsift.selection.stored import open_stored

FORMAT = "swarmsift-model"
VERSION = 1
_WITHOUT_CLASSES = {Amounts.task: Amounts(np.empty(0)), Survival.task: Survival(np.empty((0, 2)))}


def save_model(model: DeliveredModel, path: str | Path) -> None:
    check_output(path)
    if model.earlier_steps_ is not None:
        raise ValueError("Cannot save the steps of a pipeline; keep the model with joblib.")
    packed, target = pack(model.model, model.fitted_, model.target_.task), model.target_
    stored = as_json(
        {
            "format": FORMAT,
            "version": VERSION,
            "written_by": f"swarmsift {__version__}",
            "target": {
                "name": target.name,
                "task": target.task,
                "classes": as_plain(target.classes),
                "trained": model.codes_,
            },
            "columns": [_pack_column(model.schema_, j) for j in range(len(model.columns))],
            "reading": model.reading_,
            **({} if model.depth_ is None else {"counts": asdict(model.depth_)}),
            "model": packed | {"parameters": as_plain(packed["parameters"])},
            "inputs": model.inputs_,
        }
    )
    stored["checksum"] = checksum(stored)
    lines = (f"{json.dumps(key)}: {json.dumps(part, allow_nan=False)}" for key, part in stored.items())
    with atomic_write(path) as temporary:
        temporary.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def load_model(path: str | Path) -> DeliveredModel:
    """Open what `result.model.save` or `swarmsift select --save-model` wrote. It predicts as the original."""
    shown, stored = quote(Path(path).name), open_stored(path, FORMAT, VERSION, "--save-model")
    try:
        if stored.get("checksum") != checksum(stored):
            raise ValueError("it was changed after it was saved")
        return _unpack_model(Fields(stored))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{shown} is damaged: {error}; copy or save it again.") from None


def checksum(stored: dict[str, Any]) -> str:
    """Of the contents, so that it outlasts a tool which indents the file, sorts it or writes 1.0 as 1."""
    contents = json.loads(json.dumps(stored | {"checksum": None}), parse_int=float)
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def _unpack_model(fields: Fields) -> DeliveredModel:
    schema, target = _unpack_schema(fields), _unpack_target(fields.part("target"))
    model, fitted = unpack(fields.part("model"), schema, target)
    inputs, reading = tuple(fields.items("inputs", str)), fields.part("reading")
    depth = _unpack_depth(fields.part("counts")) if "counts" in fields.stored else None
    fields.require({*schema.names, *(depth.columns if depth else ())} <= set(inputs), "inputs")
    delivered = DeliveredModel(model, schema.names).adopt(schema, target, fitted, inputs, depth=depth)
    delivered.reading_ = {
        "missing": reading.items("missing", str),
        "date_order": reading.value("date_order", str | None),
    }
    return delivered


def _unpack_depth(fields: Fields) -> DepthCorrection:
    columns, depth = tuple(fields.items("columns", str)), fields.value("depth", int | float)
    fields.require(depth >= 1, "depth")
    return DepthCorrection(columns, int(depth), fields.value("rarefies", bool))


def _pack_column(schema: Schema, j: int) -> dict[str, Any]:
    column: dict[str, Any] = {"name": schema.names[j], "kind": "date" if j in schema.dates else "number"}
    if schema.levels[j]:
        labels = schema.labels.get(j, range(schema.levels[j]))
        column |= {"kind": "category", "levels": list(map(str, labels))}
    return column | ({"blank": schema.blanks[j]} if j in schema.blanks else {})


def _unpack_schema(fields: Fields) -> Schema:
    columns = fields.parts("columns")
    names = tuple(column.value("name", str) for column in columns)
    fields.require(0 < len(names) == len(set(names)), "columns")
    levels, labels, dates, blanks = np.zeros(len(names), np.int64), {}, set(), {}
    for j, column in enumerate(columns):
        kind = column.value("kind", str)
        column.require(kind in ("number", "date", "category"), "kind")
        if kind == "category":
            labels[j] = pd.Index(column.items("levels", str), dtype=object)
            levels[j] = max(len(labels[j]), 1)
        elif kind == "date":
            dates.add(j)
        if "blank" in column.stored:
            blanks[j] = float(column.indices("blank", (), levels[j] or 2))
    return Schema(names, levels, labels, frozenset(dates), blanks)


def _unpack_target(fields: Fields) -> Target:
    name, task = fields.value("name", str), fields.value("task", str)
    if (empty := _WITHOUT_CLASSES.get(task)) is not None:
        return type(empty)(empty.values, name)
    fields.require(task == Classes.task, "task")
    labels = fields.items("classes", str | int | float)
    classes = np.array(labels, object if any(isinstance(label, str) for label in labels) else None)
    return Classes(fields.indices("trained", (None,), len(labels)), name, classes)
