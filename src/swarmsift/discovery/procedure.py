"""From the user's data to a `Discovery`."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from swarmsift.data import Dataset, Table, Target, audit
from swarmsift.data.audit.dependence import find_dependence
from swarmsift.data.audit.serial import with_gap
from swarmsift.data.column_finder import ColumnFinder
from swarmsift.data.depth import find_depth
from swarmsift.data.intake import as_meant, check_audits, times_of, unpacked
from swarmsift.data.names import counted, listing, quote
from swarmsift.data.timeline import Timeline
from swarmsift.discovery.claims import Claims
from swarmsift.discovery.features import LINE, Design, on_log_scale
from swarmsift.discovery.findings import USUAL_FDR, find
from swarmsift.discovery.grouping import independent_units
from swarmsift.discovery.result import Discovery
from swarmsift.discovery.screening import in_blocks, screen
from swarmsift.models.preprocessor import GAP
from swarmsift.scoring.folds import as_seed

# With fewer independent units, hardly any p-value can be small enough.
FEW_UNITS = 15


def discover(
    X: Any,
    y: Any,
    fdr: float = USUAL_FDR,
    *,
    covariates: Any = None,
    groups: Any = None,
    time: Any = None,
    exclude: Any = None,
    task: str = "auto",
    positive: Any = None,
    dependence: str = "auto",
    depth: str = "auto",
    display_names: Mapping[str, str] | None = None,
    random_state: int | None = 0,
) -> Discovery:
    """Find the columns that matter given all the others, with at most a share `fdr` expected to be false.

    The other arguments mean what they do for `FeatureSelector` and `assess`.

    Args:
        fdr: The share of findings that may be false.
        time: The column of dates or numbers by which close rows count as dependent.
        display_names: Names to show beside the columns' own, such as gene symbols.

    Example:
        >>> from sklearn.datasets import make_regression
        >>> X, y = make_regression(200, 500, n_informative=3, noise=20, shuffle=False, random_state=1)
        >>> sorted(discover(X, y).selected)
        ['x0', 'x1', 'x2']
    """
    if not (isinstance(fdr, Real) and 0 < fdr < 1):
        raise ValueError(f"fdr must be a share between 0 and 1, such as 0.1, not {fdr!r}.")
    check_audits(dependence=dependence, depth=depth)
    X, groups = unpacked(X, y, groups, covariates, time, finds_subjects=dependence == "auto")
    seed = as_seed(random_state)
    given = as_meant(Dataset.of(X, y, groups, task=task), y, positive, is_task_open=task == "auto")
    data = given.usable()
    data.target.check_learnable()

    names = data.table.names
    fixed, unwanted = _positions(names, covariates, "covariates"), _positions(names, exclude, "exclude")
    if both := set(fixed) & set(unwanted):
        raise ValueError(f"{quote(names[min(both)])} is both a covariate and excluded; choose one.")
    counts = find_depth(data, np.isin(np.arange(len(names)), fixed)) if depth == "auto" else None
    if counts is not None:
        data = data.with_table(counts.transform(data.table))
    audited = audit(data.table, data.target)
    reasons, notes = audited.unusable | audited.identifiers, audited.notes
    if time is not None:
        if isinstance(time, str | Integral):
            time = _positions(names, time, "time")[0]
            reasons[time] = "is the time"
        timeline = Timeline.of(times_of(given, data.row_numbers, X, time))
        data = replace(data, timeline=with_gap(timeline, data.target))
    elif groups is None and dependence == "auto":
        among_rows = find_dependence(data)
        data = among_rows.data
        reasons |= {names.index(name): why for name, why in among_rows.left_out.items()}
    reasons |= dict.fromkeys(unwanted, "excluded on request")
    reasons = {j: why for j, why in reasons.items() if j not in fixed}
    columns = np.setdiff1d(np.arange(len(names)), [*reasons, *fixed])
    if not len(columns):
        raise ValueError("No usable columns are left to test; exclude fewer, or name fewer covariates.")

    if counts is not None:
        data = on_log_scale(data, counts)
        notes.append(f"{counts.line} Each is tested as log2(1 + count).")
    found = find(data, columns, np.array(fixed, np.intp), float(fdr), seed)
    alone, claims = found.alone, found.claims
    if found.n_rows < len(data):
        design = Design.of(data, np.array(fixed, np.intp))
        alone = screen(design, in_blocks(design, columns))
        notes.append(f"The findings rest on a sample of {found.n_rows:,} rows; p and q rest on all.")
    if not found.is_steady:
        notes.append(
            "Many subsets of columns fit about equally well, so another seed may give other findings."
        )
    if claims.unconfirmed:
        notes.append(
            f"{listing(names[j] for j in claims.unconfirmed)}: likely to matter given the others, but not "
            "claimed, since a test that allows for wild and dependent rows does not confirm it."
        )
    untested = np.setdiff1d(columns, alone.index).tolist()
    reasons |= dict.fromkeys(untested, "follows from the covariates" if fixed else "constant")
    n_units = min(len(np.unique(units)) for units in independent_units(data))
    if n_units < len(data):
        notes.append(_dependence_note(data, n_units, is_given=groups is not None or time is not None))
    return Discovery(
        selected=[names[j] for j in claims.selected],
        sets=[[names[j] for j in signal.columns] for signal in claims.sets],
        set_evidence=[signal.evidence for signal in claims.sets],
        table=_table(data, alone, claims, float(fdr), display_names or {}),
        fdr=float(fdr),
        names=names,
        target=data.target.name,
        higher_means=_higher_means(data.target),
        rows=len(data),
        covariates=[names[j] for j in fixed],
        excluded={names[j]: reasons[j] for j in sorted(reasons)},
        notes=notes,
        seed=seed,
    )


def _positions(names: tuple[str, ...], columns: Any, option: str) -> list[int]:
    if getattr(columns, "ndim", 1) > 1:
        raise ValueError(f"{option} takes the names of columns of X; join these to X, and name them.")
    return np.flatnonzero(ColumnFinder(names).mask(columns, option)).tolist()


def _dependence_note(data: Dataset, n_units: int, is_given: bool) -> str:
    if data.timeline is None or len(np.unique(independent_units(data)[0])) > n_units:
        kind, cause = "group", "Rows repeat or share a subject"
        advice = " To adjust for a few sites or batches, name them as a covariate instead." * is_given
    else:
        kind, cause, advice = "period", "Rows depend on their neighbours", ""
    return (
        f"{'The' if is_given else f'{cause}, so the'} {counted(len(data), 'row')} count as "
        f"{counted(n_units, f'independent {kind}')}."
        + f" That is too few to claim much, however strong an effect.{advice}"
        * (n_units < FEW_UNITS)
    )


def _higher_means(target: Target) -> str:
    """What the direction "up" says, to follow "higher"."""
    if target.positive >= 0:
        return f"in {quote(target.classes[target.positive])}"
    if target.classes is not None:
        return "in its class than in the others"
    return "with an earlier event" if "risk" in target.outputs else f"as {quote(target.name)} rises"


def _level(table: Table, column: int, kind: int) -> str:
    if kind in (LINE, GAP):
        return "(gap)" * (kind == GAP)
    return str(table.labels[column][kind] if column in table.labels else kind)


def _table(
    data: Dataset, alone: pd.DataFrame, claims: Claims, fdr: float, labels: Mapping[str, str]
) -> pd.DataFrame:
    from scipy.stats import false_discovery_control

    table, target, columns = data.table, data.target, alone.index.to_numpy()
    names = [table.names[j] for j in columns]
    set_of = {j: number for number, signal in enumerate(claims.sets, 1) for j in signal.columns}
    q = false_discovery_control(alone.p.to_numpy())
    is_curved = np.isin(columns, claims.bent) & (q > fdr)
    described: dict[str, Any] = {}
    if any(name in labels for name in names):
        described["label"] = [labels.get(name, name) for name in names]
    if table.levels[columns].any():
        described["level"] = [_level(table, j, kind) for j, kind in alone.kind.items()]
    if target.classes is not None and target.positive < 0:
        described["class"] = target.classes[np.unique(target.values)[alone.contrast]]
    frame = pd.DataFrame(
        described
        | {
            "direction": np.where(is_curved, "curved", np.where(alone.effect > 0, "up", "down")),
            "effect": alone.effect.to_numpy(),
            "correlation": alone.correlation.to_numpy(),
            "p": alone.p.to_numpy(),
            "q": q,
            "evidence": [claims.evidence.get(j, 0.0) for j in columns.tolist()],
            "finding": np.isin(columns, claims.selected),
            "set": pd.Series(set_of, dtype="Int64").reindex(columns).array,
        },
        index=pd.Index(names, name="column"),
    )
    return frame.sort_values(["finding", "set", "p"], ascending=[False, True, True], kind="stable")
