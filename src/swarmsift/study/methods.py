"""The methods of a comparison, from names, objects or a user's file, each with a label of its own."""

import ast
import copy
import inspect
import pkgutil
import re
import runpy
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from swarmsift.data.names import cause_of, unique_names
from swarmsift.search import STRATEGIES, Strategy, get_strategy
from swarmsift.selection.fingerprint import fingerprint
from swarmsift.selection.job import Method
from swarmsift.selection.methods import METHODS
from swarmsift.selection.selector import FeatureSelector

_SPELLING = re.compile(r"(?:(?P<home>[^=]+):)?(?P<name>[\w-]+)\s*(?P<settings>\(.*\))?")
_Plain = str | int | float | None
_NAME_OF = {kind: name for name, kind in (METHODS | STRATEGIES).items()}
# A study has its own seeds and workers, and takes the rows and their counts as they are.
IGNORED = {"dependence", "depth", "device", "n_jobs", "random_state", "verbose"}


@dataclass(frozen=True)
class ComparedMethod:
    """A method of a comparison.

    Attributes:
        search: A strategy, a method that sees the data, or a scikit-learn selector.
        digest: Covers its settings and, for a user's own, its code.
        name: Its label, unless it is given another.
        settings: Those that a `FeatureSelector` brought along. They replace the study's in its search.
    """

    search: Any
    digest: str
    name: str
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def judged_apart(self) -> bool:
        """Whether its search scores subsets otherwise than the study does."""
        return bool(self.settings.keys() & {"estimator", "param_grid", "scoring", "cv"})


def resolve_methods(searches: Any) -> dict[str, ComparedMethod]:
    """Label -> method, from a list of searches or a dict of them by label. "all" stands for every name."""
    if isinstance(searches, Mapping):
        labels, methods = list(map(str, searches)), list(map(_compared_method, searches.values()))
    else:
        given = [searches] if isinstance(searches, str | type) or _is_method(searches) else list(searches)
        is_all = [isinstance(search, str) and search.strip().lower() == "all" for search in given]
        listed = [_compared_method(search) for search, every in zip(given, is_all, strict=True) if not every]
        everything = map(_compared_method, [*METHODS, *STRATEGIES]) if any(is_all) else ()
        digests = {method.digest for method in listed}
        methods = [method for method in everything if method.digest not in digests] + listed
        labels = [method.name for method in methods]
    if not methods:
        raise ValueError('There is no search to compare; name some, such as "psoco1" and "random".')
    return dict(zip(unique_names(labels), methods, strict=True))


def label_of_control(control: Any, methods: dict[str, ComparedMethod]) -> str | None:
    """A control is given by its label, or in any way in which a method can be."""
    if control is None or (isinstance(control, str) and control in methods):
        return control
    with suppress(ValueError, OSError, ImportError):
        digest = _compared_method(control).digest
        if found := [label for label, method in methods.items() if method.digest == digest]:
            return found[0]
    raise ValueError(f"The control {control!r} is not being compared; choose from: {', '.join(methods)}.")


def defaults_of(thing: Any) -> dict[str, Any]:
    return {name: item.default for name, item in inspect.signature(type(thing)).parameters.items()}


def _compared_method(search: Any) -> ComparedMethod:
    source = None
    if isinstance(search, str):
        search, source = _from_text(search.strip())
    if isinstance(search, type) and _is_method(search):
        search = search()
    if isinstance(search, FeatureSelector):
        inner = _compared_method(search.search)
        own = {name: value for name, value in _changed(search).items() if name not in {*IGNORED, "search"}}
        name = f"{inner.name} with {_spelled_settings(own)}"
        return (
            ComparedMethod(inner.search, fingerprint(inner.digest, own, source)[:16], name, own)
            if own
            else inner
        )
    if type(search) is METHODS["auto"]:
        return ComparedMethod(search, "auto", "auto")
    if isinstance(search, Strategy) or not _is_method(search):
        search = get_strategy(search, METHODS)
    code = [
        {name: value for name, value in vars(kind).items() if inspect.isfunction(value) or name[0] != "_"}
        for kind in type(search).__mro__[:-1]
        if kind.__module__.split(".")[0] not in ("swarmsift", "sklearn")
    ]
    return ComparedMethod(
        search, fingerprint(type(search), _changed(search), source or code)[:16], _spelled(search)
    )


def _from_text(text: str) -> tuple[Any, bytes | None]:
    """Read `name`, `file.py:Name` or `module:Name`, each perhaps with `(setting=value, ...)`."""
    if text.lower().endswith(".py"):
        raise ValueError(f"Name the strategy in {text!r} too, as in {text + ':Rule'!r}.")
    if not (match := _SPELLING.fullmatch(text)):
        return get_strategy(text, METHODS), None
    home, name, source = match["home"], match["name"], None
    found: Any
    if home is None:
        found = METHODS.get(name.lower()) or type(get_strategy(name, METHODS))
    else:
        contents, source = _load(home, name)
        rules = {key: value for key, value in contents.items() if _is_method(value)}
        if name not in rules:
            has = f"it has {', '.join(rules)}" if rules else "subclass swarmsift.search.Strategy there"
            raise ValueError(f"{home!r} has no strategy or selector {name!r}; {has}.")
        found = rules[name]
    settings = _parse_settings(match["settings"] or "()")
    if not isinstance(found, type):
        return copy.deepcopy(found).set_params(**settings) if settings else found, source
    try:
        inspect.signature(found).bind(**settings)
    except TypeError as error:
        known = ", ".join(inspect.signature(found).parameters) or "none"
        raise ValueError(f"{name}: {error}; its settings are: {known}.") from None
    return found(**settings), source


def _load(home: str, name: str) -> tuple[dict[str, Any], bytes | None]:
    if not home.lower().endswith(".py"):
        module = pkgutil.resolve_name(home)
        return vars(module) | {name: getattr(module, name, None)}, None  # it may be imported on first use
    path = Path(home).expanduser()
    source = path.read_bytes()
    try:
        # It is left out of sys.modules, so its classes travel to workers by value.
        return runpy.run_path(str(path), run_name="user_rules"), source
    except Exception as error:
        raise ValueError(f"{home!r} could not be run. {cause_of(error)}") from error


def _is_method(value: Any) -> bool:
    """Also for their classes."""
    kind = value if isinstance(value, type) else type(value)
    return kind is not Strategy and (issubclass(kind, Strategy | Method) or hasattr(kind, "get_support"))


def _parse_settings(text: str) -> dict[str, Any]:
    """Literal values; a bare word is text, which saves quotes in a shell."""
    try:
        call = ast.parse(f"f{text}", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
            return {
                str(item.arg): item.value.id
                if isinstance(item.value, ast.Name)
                else ast.literal_eval(item.value)
                for item in call.keywords
            }
    except SyntaxError, ValueError:
        pass
    raise ValueError(
        f"Cannot read the settings {text!r}; write them as in psoco1(swarm_size=30, window=0.2)."
    )


def _changed(thing: Any) -> dict[str, Any]:
    """The settings that are not at their default, so that a release which adds one still resumes a study."""
    defaults = defaults_of(thing)
    settings = vars(thing) if isinstance(thing, Strategy | Method) else thing.get_params(deep=False)
    return {
        name: value
        for name, value in settings.items()
        if name[0] != "_"
        and not (isinstance(value, _Plain) and value == defaults.get(name, ...))
        and not (callable(value) and not isinstance(thing, Strategy) and value is defaults.get(name))
    }


def _spelled(value: Any) -> str:
    """The same in every process, unlike a repr. Empty for a value that has no short spelling."""
    if isinstance(value, _Plain):
        return str(value)
    if inspect.isfunction(value):
        return value.__name__
    if isinstance(value, type) or not (isinstance(value, Method) or hasattr(value, "get_params")):
        return ""
    kind, taken = type(value), defaults_of(value)
    shown = {
        name: item
        for name, item in _changed(value).items()
        # The label is the key of saved runs, so a strategy's shows only plain settings.
        if name in taken and (isinstance(item, _Plain) or not isinstance(value, Strategy))
    }
    return _NAME_OF.get(kind, kind.__name__) + f"({_spelled_settings(shown)})" * bool(shown)


def _spelled_settings(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={_spelled(value) or '...'}" for name, value in settings.items())
