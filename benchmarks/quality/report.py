"""Print the tables of docs/quality.md from the stored results.

python -m benchmarks.quality.report
"""

import numpy as np
import pandas as pd

from benchmarks.quality.methods import ABLATIONS
from benchmarks.quality.run import RESULTS
from benchmarks.quality.sets import FILES, FRESH, SET_ASIDE, WIDE

PEERS = ("all", "anova", "mrmr", "boruta", "rfecv", "forward", "genetic", "psoco1", "banb")
DESIGN = tuple(name for name in FILES if name not in SET_ASIDE)


def stored(method):
    return pd.read_csv(RESULTS / f"{method}.csv", index_col=["set", "repeat", "fold"])


def paired(ours, other):
    """Both methods' means for each set, over the folds that both have. Sizes are logarithms."""
    both = stored(ours).join(stored(other).add_suffix("_other"), how="inner")
    both[["size", "size_other"]] = np.log(both[["size", "size_other"]])
    return both.groupby("set").mean(), len(both)


def lead(sets, judge, names=FILES):
    """The mean difference, and its standard error over the sets."""
    gaps = (sets[judge] - sets[f"{judge}_other"])[sets.index.isin(names)]
    return f"{gaps.mean():+.1f} ± {gaps.sem():.1f}"


def both_of(sets, column, finish=float, form=".1f"):
    return " / ".join(format(finish(sets[name].mean()), form) for name in (f"{column}_other", column))


def show(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")


def against_peers():
    for peer in PEERS:
        sets, n_folds = paired("auto", peer)
        leads = [lead(sets, "knn", names) for names in (FILES, WIDE, SET_ASIDE)]
        columns, seconds = both_of(sets, "size", np.exp), both_of(sets, "seconds")
        # Not the package's own time: see genetic.py.
        seconds += " †" * (peer == "genetic")
        yield peer, n_folds, both_of(sets, "knn"), *leads, columns, seconds


def by_set(peers):
    means = {peer: paired("auto", peer)[0] for peer in peers}
    for name in FILES:
        ours = means["all"].loc[name]
        theirs = [means[peer].loc[name] for peer in peers]
        yield (
            name + " *" * (name in SET_ASIDE),
            f"{ours.knn:.1f} ({np.exp(ours['size']):.0f})",
            *(f"{row.knn_other:.1f} ({np.exp(row.size_other):.0f})" for row in theirs),
        )


def fresh_sets():
    everything, anova = (paired("fresh/auto", f"fresh/{peer}")[0] for peer in ("all", "anova"))
    table = everything[["knn", "size", "knn_other", "size_other"]].join(
        anova[["knn_other", "size_other"]], rsuffix="_f"
    )
    for name, row in (*table.loc[list(FRESH)].iterrows(), ("**Mean**", table.mean())):
        yield name, *(f"{score:.1f} ({np.exp(size):.0f})" for score, size in row.to_numpy().reshape(-1, 2))
    yield "**Lead**", "", lead(everything, "knn", FRESH), lead(anova, "knn", FRESH)


def other_models():
    for peer in PEERS:
        row = [peer]
        for judge in ("nb", "logistic"):
            sets, _ = paired(f"auto-{judge}", f"anova-{judge}" if peer == "anova" else peer)
            row += [both_of(sets, judge), lead(sets, judge), both_of(sets, "size", np.exp, ".0f")]
        yield row


def ablations():
    for part in ABLATIONS:
        ours, judge = ("auto-logistic", "logistic") if part == "appetite" else ("auto", "knn")
        sets, _ = paired(ours, f"without-{part}")
        gaps = sets[judge] - sets[f"{judge}_other"]
        most = f"{gaps.max():+.1f}, {gaps.idxmax()}"
        yield (
            part,
            lead(sets, judge, DESIGN),
            lead(sets, judge, SET_ASIDE),
            most,
            both_of(sets, "size", np.exp),
        )


if __name__ == "__main__":
    leads = ("Lead", "Lead, wide", "Lead, set aside")
    show("5-NN", ("Peer", "Folds", "Accuracy", *leads, "Columns", "Seconds"), against_peers())
    show("By set", ("Set", "auto", *PEERS[:4]), by_set(PEERS[:4]))
    show("Fresh sets", ("Fresh set", "auto", "all", "anova"), fresh_sets())
    models = ("Naive Bayes", "Lead", "Columns", "Logistic", "Lead", "Columns")
    show("Other models", ("Peer", *models), other_models())
    gains = ("Gain, design sets", "Gain, set aside", "Largest gain", "Columns without / with")
    show("Ablation", ("Part", *gains), ablations())
