"""Parts, their options, and the registries that pages, `--help`, validation and the docs all read.

Entries name their code as text and import it on first use, so that reading a registry costs no time.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from pkgutil import resolve_name
from typing import Any, Generic, Literal, TypeVar, cast

from lodmine.errors import InputError, unknown

Task = Literal["classification", "regression", "outliers", "clustering"]
UNSUPERVISED = ("outliers", "clustering")
"""These tasks learn from all rows at once, and use a target only to judge the result."""

MOST_CELLS = 5_000

_resolved = cache(resolve_name)
_KIND_WORDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


@dataclass(frozen=True)
class Option:
    """One setting of a part. A default of None means "not set"."""

    name: str
    kind: type
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    minimum: float = -math.inf
    maximum: float = math.inf
    many: bool = False
    """The value is a list in itself, so a list is no sweep."""
    advanced: bool = False
    """Pages keep it out of sight until asked."""
    refers_to: Literal["column", "class", "predicate", "graph"] | None = None
    """What the text names, so that a page can offer a list to pick from."""

    def checked(self, value: Any) -> Any:
        """The value in its plain form, or an error that says what would be right."""
        if value is None and self.default is None:
            return None
        if self.many:
            return tuple(map(self._checked_item, value if isinstance(value, list | tuple) else [value]))
        return self._checked_item(value)

    def _checked_item(self, value: Any) -> Any:
        if hasattr(value, "item"):  # a NumPy scalar, as scikit-learn's searches pass
            value = value.item()
        if self.kind is float and type(value) is int:
            value = float(value)
        if type(value) is not self.kind:
            raise InputError(f'"{self.name}" must be {_KIND_WORDS[self.kind]}, not {value!r}.')
        if self.choices and value not in self.choices:
            raise unknown(self.name, value, self.choices)
        if self.kind in (int, float) and not self.minimum <= cast(float, value) <= self.maximum:
            upper = f" and at most {self.maximum:g}" if self.maximum < math.inf else ""
            raise InputError(f'"{self.name}" must be at least {self.minimum:g}{upper}, not {value}.')
        return value


@dataclass(frozen=True, kw_only=True)
class Part:
    """A linker, feature set, strategy, learner or metric."""

    name: str
    title: str
    help: str
    code: str = ""
    """Where it is written, as "module:name"."""
    options: tuple[Option, ...] = ()

    def load(self) -> Any:
        return _resolved(self.code)

    @property
    def options_by_name(self) -> dict[str, Option]:
        return {option.name: option for option in self.options}

    def option(self, name: str) -> Option:
        if name not in self.options_by_name:
            raise unknown(f"option of {self.name} called", name, self.options_by_name)
        return self.options_by_name[name]

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for every option: the given one, checked, or else the default."""
        defaults = {option.name: option.default for option in self.options}
        return defaults | {name: self.option(name).checked(value) for name, value in given.items()}


def swept(known: Mapping[str, Option], given: Mapping[str, Any]) -> list[str]:
    """The options that hold a list of values to try, in the registry's order."""
    return [name for name in known if isinstance(given.get(name), list | tuple) and not known[name].many]


def sweep(known: Mapping[str, Option], given: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The given options once for each combination of the swept values. They are checked at the call."""
    tried = _tried(known, given)
    return (dict(zip(tried, values, strict=True)) for values in product(*tried.values()))


def sweep_size(known: Mapping[str, Option], given: Mapping[str, Any]) -> int:
    return math.prod(map(len, _tried(known, given).values()))


def _tried(known: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, dict[Any, None]]:
    lists = swept(known, given)
    if empty := [name for name in lists if not given[name]]:
        raise InputError(f'"{empty[0]}" is an empty list. Give it a value, or leave it out.')
    tried = {
        name: dict.fromkeys(map(option.checked, given[name] if name in lists else [given[name]]))
        for name, option in known.items()
        if name in given
    }
    if math.prod(map(len, tried.values())) > MOST_CELLS:
        raise InputError(f"This sweep has more than {MOST_CELLS:,} combinations. Try fewer values.")
    return tried


P = TypeVar("P", bound=Part)


class Registry(Generic[P]):
    """All parts of one kind, in the order in which they are shown."""

    def __init__(self, kind: str, *parts: P) -> None:
        self.kind = kind
        self._parts = {part.name: part for part in parts}

    def __getitem__(self, name: str) -> P:
        if name not in self._parts:
            raise unknown(self.kind, name, self._parts)
        return self._parts[name]

    def __contains__(self, name: object) -> bool:
        return name in self._parts

    def __iter__(self) -> Iterator[P]:
        return iter(self._parts.values())

    @property
    def names(self) -> list[str]:
        return list(self._parts)
