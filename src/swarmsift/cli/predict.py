"""`swarmsift predict`"""

from typing import TYPE_CHECKING, Any

import click

from swarmsift.cli import console
from swarmsift.cli.declarations import READING, takes
from swarmsift.cli.options import check_outputs, load, tell_what_was_read, write_outputs

if TYPE_CHECKING:
    import pandas as pd

    from swarmsift.data.schema import Schema


@click.command("predict", short_help="Predict the rows of a file with a saved model.")
@click.argument("model_file", metavar="MODEL")
@click.argument("file")
@click.option(
    "--out", required=True, metavar="FILE", help="Write the predictions: .csv, .xlsx, .parquet, ..."
)
@takes("quiet", *READING)
def command(model_file: str, file: str, out: str, quiet: bool, **options: Any) -> None:
    """Predict each row of FILE with what `select --save-model MODEL` wrote.

    FILE needs the model's columns, in any order. The --missing and --date-order of that run still hold.
    """
    from swarmsift.selection.levels import in_known_levels
    from swarmsift.selection.model_file import load_model
    from swarmsift.selection.saved import require_names

    check_outputs({"--out": out}, file, model_file)
    model = load_model(model_file)
    schema, needed = model.schema_, model.feature_names_in_.tolist()
    options["missing"] = (*options["missing"], *model.reading_["missing"])
    options["date_order"] = options["date_order"] or model.reading_["date_order"]
    loaded = load(file, False, options, needed, [schema.names[j] for j in schema.labels])
    X = loaded.X[require_names(needed, loaded.X.columns, "column", " that the model needs")]
    X = X.set_axis(needed, axis=1)
    for j, levels in schema.labels.items():
        X[schema.names[j]] = in_known_levels(X[schema.names[j]], levels)
    remarks = _remarks(X, schema)
    predictions = model.predict_frame(X)
    tell_what_was_read(loaded, quiet)
    for remark in remarks:
        console.note(remark)
    if failures := write_outputs({out: lambda path: loaded.write_beside_names(path, predictions)}, quiet):
        raise click.ClickException(" ".join(failures))


def _remarks(X: pd.DataFrame, schema: Schema) -> list[str]:
    """What the model will take for gaps, though the user may not."""
    from swarmsift.data.names import counted, listing, quote

    remarks = []
    for j, name in enumerate(schema.names):
        column = X[name]
        if j not in schema.blanks and column.isna().all():
            remarks.append(f"{quote(name)} has only gaps, so the predictions are made without it.")
        elif j in schema.labels:
            unseen = column.cat.categories.difference(list(map(str, schema.labels[j])))
            if count := int(column.isin(unseen).sum()):
                remarks.append(
                    f"{quote(name)} has {listing(unseen)} in {counted(count, 'row')}; "
                    "a level that the model never saw counts as a gap."
                )
    return remarks
