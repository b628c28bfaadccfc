"""Parts, their options, and the registries that pages, `--help`, validation and the docs all read.

Entries name their code as text and import it on first use, so that reading a registry costs no time.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Generic, Literal, TypeVar

from lodmine.errors import InputError, unknown

Task = Literal["classification", "regression", "outliers"]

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
    refers_to: Literal["column", "class", "predicate"] | None = None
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
        if self.kind in (int, float) and not self.minimum <= value <= self.maximum:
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
        return resolve_name(self.code)

    def option(self, name: str) -> Option:
        by_name = {option.name: option for option in self.options}
        if name not in by_name:
            raise unknown(f"option of {self.name} called", name, by_name)
        return by_name[name]

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for every option: the given one, checked, or else the default."""
        defaults = {option.name: option.default for option in self.options}
        return defaults | {name: self.option(name).checked(value) for name, value in given.items()}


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
