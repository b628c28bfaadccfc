"""The bundled examples: one ready process for each task, on real facts and with no need of a network."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from lodmine.options import Part, Registry, Task

FOLDER = Path(__file__).resolve().parent

_GAPMINDER = "Gapminder (CC BY 4.0)"
_GRAPHS = "GeoNames (CC BY 4.0), Unicode CLDR (Unicode License v3)"


@dataclass(frozen=True, kw_only=True)
class Example(Part):
    """A process that comes with its table and graphs."""

    task: Task
    question: str
    """One short line for a card."""
    credit: str
    """Who made the data, and under which licence."""

    @property
    def path(self) -> Path:
        """The example's process file."""
        return FOLDER / self.name / "process.toml"

    @property
    def table(self) -> Path:
        """Its table, which it may share with another example."""
        return self.path.parent / tomllib.loads(self.path.read_text("utf-8"))["table"]["path"]


EXAMPLES: Registry[Example] = Registry(
    "example",
    Example(
        name="countries",
        title="Life expectancy",
        task="regression",
        question="How long do people live, given only their country's name?",
        help="Gapminder's countries in 2007, linked by name to a graph of their continents, neighbours, "
        "languages, currencies and cities.",
        credit=f"{_GAPMINDER}, {_GRAPHS}",
    ),
    Example(
        name="income",
        title="Rich and poor",
        task="classification",
        question="Can an atlas tell rich countries from poor ones?",
        help="Gapminder's countries in 2007, in three equal bands of GDP per head. "
        "The graph knows their geography, languages and currencies, but no economic figure.",
        credit=f"{_GAPMINDER}, {_GRAPHS}",
    ),
    Example(
        name="wrong-links",
        title="Wrong links",
        task="outliers",
        question="Georgia the country, or Georgia the US state?",
        help="Unicode's countries and territories, linked naively to GeoNames places of the same name. "
        "The two sources' country codes tell which links are wrong.",
        credit=_GRAPHS,
    ),
    Example(
        name="families",
        title="Families of countries",
        task="clustering",
        question="Which countries belong together, and why?",
        help="Gapminder's countries, sorted into six groups by what the graph says of them, with no target at all.",
        credit=f"{_GAPMINDER}, {_GRAPHS}",
    ),
)
