"""`swarmsift discover`"""

import json
from collections.abc import Callable
from typing import Any

import click

from swarmsift.cli import console
from swarmsift.cli.declarations import READING, takes
from swarmsift.cli.options import (
    check_outputs,
    excluded,
    feature,
    features,
    load,
    tell_what_was_read,
    write_outputs,
)
from swarmsift.cli.roles import find_roles, split_by_role


@click.command("discover", short_help="Find the columns that can be claimed, at a false discovery rate.")
@click.argument("file")
@takes("target", "event", "task", "positive")
@click.option(
    "--fdr", type=click.FloatRange(0, 1, min_open=True, max_open=True), default=0.1, show_default=True
)
@takes("covariates", "groups", "time", "dependence", "depth", "exclude", "seed")
@click.option("--out", metavar="FILE", help="Write the table of all columns.")
@takes("report", "json", "quiet", *READING)
def command(
    file: str, out: str | None, report: str | None, as_json: bool, quiet: bool, **options: Any
) -> None:
    """Find the columns of FILE that matter given the others, with few of them expected to be false.

    FILE is read as `swarmsift select` reads it.
    """
    check_outputs({"--out": out, "--report": report}, file)
    loaded = load(file, options["target"], options)

    from swarmsift.discovery import discover

    roles = find_roles(loaded, event=options["event"], groups=options["groups"])
    covariates = features(loaded, options["covariates"], "--covariates")
    X, y, groups, _ = split_by_role(loaded.X, loaded.y, None, roles, covariates)
    found = discover(
        X,
        y,
        covariates=covariates,
        groups=loaded.groups if groups is None and options["dependence"] == "auto" else groups,
        display_names=loaded.display_names,
        time=options["time"] and feature(loaded, options["time"], "--time"),
        exclude=[name for name in excluded(loaded, options["exclude"]) if name in X],
        random_state=options["seed"],
        **{name: options[name] for name in ("fdr", "task", "positive", "dependence", "depth")},
    )

    def write_page(path: str) -> None:
        from swarmsift.report import write_report

        write_report(found, path, source=loaded)

    tell_what_was_read(loaded, quiet)
    writers: dict[Any, Callable[[str], object]] = {out: found.write, report: write_page}
    failures = write_outputs({path: write for path, write in writers.items() if path is not None}, quiet)
    for note in found.notes + ["The file's row weights were not used."] * (loaded.weights is not None):
        console.note(note)
    click.echo(json.dumps(found.to_dict(), indent=2) if as_json else found.summary(notes=False))
    if failures:
        raise click.ClickException(" ".join(failures))
