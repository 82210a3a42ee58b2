"""`swarmsift reproduce`"""

from typing import Any

import click

from swarmsift.cli.options import split_list
from swarmsift.cli.studies import publish, work_options

_HELD_OUT_RUNS = 5


@click.command("reproduce", short_help="Rerun the experiments of the PSOCO or the BANB paper.")
@click.argument("paper", type=click.Choice(["psoco", "banb"], case_sensitive=False))
@click.option(
    "--data", required=True, metavar="DIR", help="The data files; missing ones are named and skipped."
)
@click.option(
    "--published", metavar="DIR", help="The paper's tables. [default: 'published' beside or above --data]"
)
@click.option("--runs", type=click.IntRange(1), default=20, metavar="N", help="Of each method. [default: 20]")
@click.option("--held-out", is_flag=True, help="Add held-out accuracies, and a row for auto.")
@click.option(
    "--held-out-runs",
    type=click.IntRange(1),
    metavar="N",
    help="Runs of those. [default: 5, or --runs if fewer]",
)
@click.option("--datasets", multiple=True, metavar="NAMES", help="psoco: only these, such as zoo,iris.")
@work_options
def command(
    paper: str,
    held_out: bool,
    held_out_runs: int | None,
    datasets: tuple[str, ...],
    scheduler: str | None,
    **options: Any,
) -> None:
    """Rerun a paper's experiments under its own protocol, and print them beside its figures."""
    if datasets:
        if paper == "banb":
            raise click.UsageError("--datasets is for psoco; the BANB paper has only Glass.")
        options["datasets"] = split_list(datasets)

    from swarmsift.scoring import on_cluster
    from swarmsift.study import reproduce_banb, reproduce_psoco

    reproduce: Any = reproduce_psoco if paper == "psoco" else reproduce_banb
    with on_cluster(scheduler):
        result = reproduce(
            held_out_runs=held_out_runs or held_out * min(_HELD_OUT_RUNS, options["runs"]), **options
        )
    plots = {"figure1": "plot_window_ratio"} if result.window_ratio else {}
    publish(result, options["out"], paper, plots, options["verbose"])
