"""A cell of the grid: its features, strategy and learner, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from lodmine.arrays import Floats, Ints
from lodmine.features.choice import Choice, members
from lodmine.features.registry import STRATEGIES
from lodmine.learners.registry import LEARNERS
from lodmine.store import Arrays

OWN_COLUMNS = "columns"


@dataclass(frozen=True)
class Variant:
    """What a cell learns from: a feature set, the table's own columns, both, or (the baseline) nothing."""

    label: str
    choice: Choice | None = None
    columns: bool = False

    @property
    def title(self) -> str:
        if self.choice is None:
            return "Own columns only" if self.columns else "the baseline"
        sets = " + ".join(member.title for member in members(self.choice.set))
        settings = self.label.removeprefix(self.choice.set).removesuffix(f"+{OWN_COLUMNS}")
        return " ".join(filter(None, [sets, settings, "+ own columns" if self.columns else ""]))


@dataclass(frozen=True)
class LearnerChoice:
    label: str
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def title(self) -> str:
        title = LEARNERS[self.name].title if self.name in LEARNERS else self.name.capitalize()
        return f"{title} {self.label.removeprefix(self.name)}".strip()


@dataclass(frozen=True)
class Cell:
    features: Variant
    strategy: str
    learner: LearnerChoice

    @property
    def names(self) -> dict[str, str]:
        """As in results.csv."""
        return {"features": self.features.label, "strategy": self.strategy, "learner": self.learner.label}

    @property
    def name(self) -> str:
        """No other cell of its grid has it."""
        return " / ".join(self.names.values())

    @property
    def is_baseline(self) -> bool:
        return self.learner.name == "baseline"

    @property
    def title(self) -> str:
        if self.is_baseline:
            return "Baseline"
        strategy = [] if self.strategy == "none" else [STRATEGIES[self.strategy].title]
        return " · ".join([self.features.title, *strategy, self.learner.title])

    @property
    def general_title(self) -> str:
        """The title without the settings of the feature set."""
        choice = self.features.choice
        return (
            replace(self, features=replace(self.features, label=choice.set)).title if choice else self.title
        )

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The inverse of `dataclasses.asdict`."""
        features = data["features"]
        choice = features["choice"] and Choice(**features["choice"])
        variant = Variant(features["label"], choice, features["columns"])
        return cls(variant, data["strategy"], LearnerChoice(**data["learner"]))


BASELINE = Cell(Variant("none"), "none", LearnerChoice("baseline", "baseline"))


@dataclass(frozen=True, eq=False)
class Predictions:
    """For the test rows of every split, one split after another."""

    predicted: Floats
    probabilities: Floats | None = None
    silhouettes: Floats | None = None
    widths: Ints | None = None
    """For each split, how many features the learner was given."""

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.pack().values())

    def pack(self) -> Arrays:
        return {name: array for name, array in vars(self).items() if array is not None}

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        return cls(**{each.name: arrays[each.name] for each in fields(cls) if each.name in arrays})


@dataclass(frozen=True, eq=False)
class CellResult:
    """A cell's predictions, or else why it has none."""

    cell: Cell
    predictions: Predictions | None
    error: str = ""
    seconds: float = 0

    @property
    def width(self) -> float:
        """How many features the learner was given, on average."""
        widths = self.predictions.widths if self.predictions else None
        return float("nan") if widths is None else float(widths.mean())
