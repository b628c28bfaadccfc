"""A feature set, or several joined, with a value for each option."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lodmine.errors import unknown
from lodmine.features.registry import FEATURE_SETS, FITTED_OPTIONS, SCOPE_OPTIONS, FeatureSet
from lodmine.options import Option

JOIN = "+"


def members(name: str) -> list[FeatureSet]:
    """The sets behind a name such as "types" or "types+literals"."""
    return [FEATURE_SETS[part.strip()] for part in name.split(JOIN)]


def options_of(name: str) -> dict[str, Option]:
    return {option.name: option for member in members(name) for option in member.options}


def usual_strategies(name: str) -> tuple[str, ...]:
    """The strategies that any of the joined sets is compared under; "none" if all hold plain values."""
    named = dict.fromkeys(strategy for member in members(name) for strategy in member.strategies)
    return tuple(strategy for strategy in named if strategy != "none") or ("none",)


@dataclass(frozen=True)
class Choice:
    """One way to count the graph. An option goes to each of the joined sets that has it."""

    set: str
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        known = options_of(self.set)
        for name in self.options.keys() - known.keys():
            raise unknown(f"option of {self.set} called", name, known)
        checked = {name: known[name].checked(value) for name, value in self.options.items()}
        object.__setattr__(self, "set", JOIN.join(member.name for member in members(self.set)))
        object.__setattr__(self, "options", checked)

    @property
    def settings(self) -> dict[str, Any]:
        """A value for every option."""
        return {name: option.default for name, option in options_of(self.set).items()} | dict(self.options)

    @property
    def fitted(self) -> dict[str, Any]:
        """The settings of the `Weighting`."""
        return {option.name: self.settings.get(option.name, option.default) for option in FITTED_OPTIONS}

    @property
    def scope(self) -> dict[str, Any]:
        return {option.name: self.settings[option.name] for option in SCOPE_OPTIONS}

    def counted(self) -> Iterator[tuple[FeatureSet, dict[str, Any]]]:
        """Each joined set, with the settings that its code takes."""
        for member in members(self.set):
            names = [option.name for option in member.options if option not in FITTED_OPTIONS + SCOPE_OPTIONS]
            yield member, {name: self.settings[name] for name in names}
