"""The seed of a run, and the checkpoint that belongs to it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from swarmsift.scoring.folds import as_seed
from swarmsift.search import Checkpoint
from swarmsift.search.checkpoint import stored_version
from swarmsift.selection.fingerprint import contents, fingerprint
from swarmsift.selection.setup import Setup

# Settings that may change between a run and its resumption: they end or speed a search, but change no score.
_FREE_ON_RESUME = {"max_evals", "time_limit", "patience", "callback", "checkpoint", "device", "random_state"}


def choose_seed(random_state: Any, checkpoint: Any) -> int:
    """The number that repeats a run. With a checkpoint there is always one, as resuming retraces the path."""
    return 0 if random_state is None and checkpoint is not None else as_seed(random_state)


def is_of_version_1(checkpoint: Any) -> bool:
    """Such a file was written when the papers' protocol was the default, and so resumes under it."""
    return checkpoint is not None and stored_version(checkpoint) == 1


def open_checkpoint(
    arguments: Mapping[str, Any], defaults: Mapping[str, Any], setup: Setup, seed: int
) -> Checkpoint | None:
    if (path := arguments["checkpoint"]) is None:
        return None
    data, rule, version = setup.given.labelled(), setup.settings.folds.rule, stored_version(path)
    # Settings at their defaults are left out, so that a release which adds one still opens older checkpoints.
    fixed = {
        name: value
        for name, value in arguments.items()
        if name not in _FREE_ON_RESUME | {"cv"} and fingerprint(value) != fingerprint(defaults[name])
    }
    fixed["cv"] = setup.settings.folds.split(replace(data, weights=None)) if isinstance(rule, list) else rule
    if (timeline := setup.data.timeline) is not None and timeline.past_only:
        fixed["time"] = timeline.steps, timeline.gap
    if version != 1:
        return Checkpoint(path, fingerprint(contents(data), fixed, seed))
    # What version 1 had as defaults may now be spelled out.
    implied = [
        ("estimator", "knn"),
        ("dependence", "ignore"),
        ("depth", "ignore"),
        ("scoring", data.target.default_metric),
    ]
    plain = {
        name: value
        for name, value in fixed.items()
        if not (isinstance(value, str) and (name, value) in implied)
    }
    with suppress(ValueError):
        return Checkpoint(path, fingerprint(contents(data), plain, seed), 1)
    named_metric = {"scoring": fixed["scoring"]} if "scoring" in fixed else {}
    return Checkpoint(path, fingerprint(contents(data), plain | named_metric, seed), 1)
