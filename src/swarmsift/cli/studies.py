"""What the commands `compare`, `reproduce` and `landscape` share."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from swarmsift.cli import console
from swarmsift.cli.declarations import option, takes
from swarmsift.cli.options import check_scoring_options, load, parse_value, tell_what_was_read
from swarmsift.cli.roles import find_roles, split_by_role

if TYPE_CHECKING:
    from swarmsift.study.results import StudyResult


def _lowered(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    return None if text is None else parse_value(text.lower())


model_options = takes(
    "target", "event", "groups", "task", "identifiers", "scoring",
    option("model", "estimator", default=None, callback=_lowered, help="By default knn, or cox."),
    option("cv", callback=_lowered),
)  # fmt: skip
run_options = takes(
    option("seed", "random_state"), "n_jobs", option("quiet", "verbose", flag_value=False, default=True)
)
work_options = takes(
    click.option(
        "--out", metavar="DIR", help="Save runs, tables, plots and a page; the same command resumes."
    ),
    "scheduler",
    run_options,
)


@contextmanager
def reading(
    files: Sequence[str], target: str | None, groups: str | None, options: dict[str, Any]
) -> Iterator[list[tuple[Any, ...]]]:
    """Yield each file's (X, y, groups, weights). The reading options and `event` are taken out of `options`.

    Someone watching hears what was read at once; a log gets either that account or one error line.
    """
    if options["estimator"] is None:
        del options["estimator"]
    check_scoring_options(options.get("estimator", "auto"), options["cv"], options["scoring"])
    event = options.pop("event")
    given, loaded, datasets = dict(options), [], []
    for file in files:
        options |= given
        try:
            loaded.append(one := load(file, target, options))
            roles = find_roles(one, event=event, groups=groups)
        except ValueError as error:
            raise ValueError(f"{file!r}: {error}") from error
        X, y, members, weights = split_by_role(one.X, one.y, one.weights, roles)
        datasets.append((X, y, one.groups if members is None else members, weights))
    if not (is_watched := sys.stderr.isatty()):
        yield datasets
    for one in loaded:
        tell_what_was_read(one, quiet=not given["verbose"])
    if is_watched:
        yield datasets


def publish(result: StudyResult, out: str | None, page: str, plots: dict[str, str], verbose: bool) -> None:
    """Print a study. With `out`, add its page, and the plots that `study_plots` has by these names."""
    click.echo(repr(result))
    if out is None:
        return
    from swarmsift.report import save_plot, study_plots

    folder = Path(out).expanduser()
    for stem, plot in plots.items():
        axes = getattr(study_plots, plot)(result)
        for suffix in ("svg", "pdf", "png"):
            save_plot(axes, folder / f"{stem}.{suffix}")
    result.to_html(folder / f"{page}.html")
    if verbose:
        console.say(f"Wrote the tables to {out}; {folder / page}.html shows it all.")
