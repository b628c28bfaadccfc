"""Conditions, linear formulas and rules, as values that can be applied, printed and drawn."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

from lodmine.arrays import Floats


class Names(Protocol):
    """Any sequence of names. Only those that a model uses are looked up, since there may be millions."""

    def __getitem__(self, position: int, /) -> Any: ...


def name_of(feature: int, names: Names | None) -> str:
    return f"feature {feature}" if names is None else str(names[feature])


@dataclass(frozen=True)
class Condition:
    """A feature is above a threshold, or else at most that."""

    feature: int
    threshold: float
    above: bool

    def describe(self, feature_names: Names | None = None) -> str:
        return f"{name_of(self.feature, feature_names)} {'>' if self.above else '<='} {self.threshold:.6g}"


@dataclass(frozen=True)
class Term:
    """One feature's part in a linear formula."""

    feature: int
    weight: float

    def describe(self, feature_names: Names | None = None) -> str:
        sign = "-" if self.weight < 0 else "+"
        return f"{sign} {abs(self.weight):.4g} * {name_of(self.feature, feature_names)}"


@dataclass(frozen=True)
class Rule:
    """Where all conditions hold, predict the intercept plus the terms, kept within the bounds."""

    conditions: tuple[Condition, ...]
    intercept: float
    terms: tuple[Term, ...]
    bounds: tuple[float, float]
    rows: int
    """How many training rows it covers, of those that earlier rules left."""
    rmse: float
    """Its error on those rows."""

    def in_units(self, zeros: Floats, steps: Floats) -> "Rule":
        conditions = tuple(
            replace(each, threshold=float(zeros[each.feature] + steps[each.feature] * each.threshold))
            for each in self.conditions
        )
        terms = tuple(Term(term.feature, float(term.weight / steps[term.feature])) for term in self.terms)
        shift = sum(term.weight * float(zeros[term.feature]) for term in terms)
        return replace(self, conditions=conditions, terms=terms, intercept=self.intercept - shift)

    def describe(self, feature_names: Names | None = None) -> str:
        lines = [
            f"{'and' if position else 'if'} {condition.describe(feature_names)}"
            for position, condition in enumerate(self.conditions)
        ]
        lines.append(f"{'then ' if lines else ''}predict {self.intercept:.6g}")
        lines += [f"    {term.describe(feature_names)}" for term in self.terms]
        if self.terms:
            lines.append(f"    kept between {self.bounds[0]:.6g} and {self.bounds[1]:.6g}")
        return "\n".join(lines)
