"""The columns of a file that an option gives another job than predicting."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from swarmsift.cli.options import feature

if TYPE_CHECKING:
    from swarmsift.data import LoadedFile


def find_roles(loaded: LoadedFile, **typed: str | None) -> dict[str, str]:
    """The column of each of `event`, `groups` and `weights` that was given."""
    return {role: feature(loaded, name, f"--{role}") for role, name in typed.items() if name is not None}


def split_by_role(
    X: Any, y: Any, weights: Any, roles: dict[str, str], covariates: Collection[str] = ()
) -> tuple[Any, Any, Any, Any]:
    """The features, the outcome, the groups and the weights. Groups may be a covariate too."""
    if "event" in roles:
        y = X[[roles["event"]]].assign(**{y.name: y})
    if "weights" in roles:
        weights = X[roles["weights"]]
        if weights.dtype.kind != "f":
            raise ValueError(
                f"--weights names {weights.name!r}, which does not hold numbers; name another column."
            )
    groups = X[roles["groups"]] if "groups" in roles else None
    taken = [name for role, name in roles.items() if role != "groups" or name not in covariates]
    return X.drop(columns=taken), y, groups, weights
