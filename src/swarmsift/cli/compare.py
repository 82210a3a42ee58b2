"""`swarmsift compare`"""

import re
from pathlib import Path
from typing import Any

import click

from swarmsift.cli.declarations import COUNT, READING, takes
from swarmsift.cli.options import parse_grid, parse_value
from swarmsift.cli.studies import model_options, publish, reading, work_options

# A comma between two searches, not between the settings of one.
_SEPARATOR = re.compile(r",(?![^()]*\))")


class _SearchList(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let `--search` take every word up to the next option or file, which click's options cannot."""
        spread: list[str] = []
        for word in args:
            if spread[-2:-1] == ["--search"] and not word.startswith("-") and not _is_data(word):
                spread.append("--search")
            spread += word.split("=", 1) if word.startswith("--search=") else [word]
        return super().parse_args(ctx, spread)


@click.command("compare", cls=_SearchList, short_help="Compare search methods on data files, at one budget.")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--search",
    "searches",
    multiple=True,
    required=True,
    metavar="NAME...",
    help="The methods: names, all, 'psoco1(window=0.3)', your own as mine.py:Rule, or a selector as "
    "'sklearn.feature_selection:SelectKBest(k=5)'.",
)
@click.option("--runs", **COUNT, default=20, show_default=True)
@takes("max_evals")
@click.option("--iterations", **COUNT)
@click.option("--population", type=click.IntRange(2), metavar="N")
@click.option("--folds", type=click.IntRange(2), metavar="N")
@click.option("--test-size", type=float, metavar="SHARE")
@click.option("--control", metavar="NAME")
@click.option("--second-scoring", metavar="NAME")
@model_options
@takes("param", "min_features", "max_features", "size_penalty", "prefilter")
@work_options
@takes(*READING)
def command(
    files: tuple[str, ...],
    searches: tuple[str, ...],
    target: str | None,
    groups: str | None,
    prefilter: str | None,
    param: tuple[str, ...],
    scheduler: str | None,
    **options: Any,
) -> None:
    """Run each search on each FILE with shared splits and seeds, and test their held-out scores."""
    from swarmsift.scoring import on_cluster
    from swarmsift.study import compare
    from swarmsift.study.datasets import name_of_file
    from swarmsift.study.summary import OUTPUTS

    if (out := options["out"]) is not None:
        _check_apart(files, out, OUTPUTS)
    names = [name for text in searches for name in _SEPARATOR.split(text) if name.strip()]
    options["param_grid"] = parse_grid(param) or None
    with on_cluster(scheduler), reading(files, target, groups, options) as datasets:
        named = list(zip(map(name_of_file, files), datasets, strict=True))
        result = compare(named, names, prefilter=prefilter and parse_value(prefilter), **options)
    plots = {"convergence": "plot_convergence", "critical_difference": "plot_critical_difference"}
    plots["box_plots"] = "plot_boxes"
    if any(run.front for run in result.runs):
        plots["pareto_fronts"] = "plot_pareto_fronts"
    publish(result, out, "report", plots, options["verbose"])


def _is_data(word: str) -> bool:
    """No search is a file, or ends in an extension other than .py."""
    return not word.endswith(".py") and (bool(re.search(r"\.\w+$", word)) or Path(word).is_file())


def _check_apart(files: tuple[str, ...], out: str, stems: tuple[str, ...]) -> None:
    for file in files:
        path = Path(file).expanduser().resolve()
        if path.parent == Path(out).expanduser().resolve() and path.stem.lower() in stems:
            raise ValueError(f"{file!r} is an input, which the study may replace; choose another --out.")
