"""The examples' tables: Gapminder's figures, and links made by name alone."""

from collections import defaultdict

import pandas as pd
from plotly.data import gapminder

from scripts.build_examples import cldr
from scripts.build_examples.atlas import Atlas, Record, folded, iri

YEAR = 2007


def as_csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n")


def life_expectancy() -> pd.DataFrame:
    rows = gapminder(year=YEAR)
    return pd.DataFrame({"country": rows["country"], "life_expectancy": rows["lifeExp"].round(3)})


def income_bands() -> pd.DataFrame:
    """Thirds by GDP per head. The figure itself stays out, since it would give the answer away."""
    rows = gapminder(year=YEAR)
    bands = pd.qcut(rows["gdpPercap"], 3, labels=["low", "middle", "high"])
    return pd.DataFrame({"country": rows["country"], "income": bands})


def links_by_name(atlas: Atlas) -> pd.DataFrame:
    """Links from each CLDR territory to the GeoNames country, US state and biggest town of its name."""
    towns = {folded(town["name"]): town for town in sorted(atlas.towns, key=lambda town: town["population"])}
    places: dict[str, list[Record]] = defaultdict(list)
    for place in (*atlas.countries.values(), *atlas.states, *towns.values()):
        places[folded(place["name"])].append(place)
    rows = [
        (name, cldr.TERRITORY + code, iri(place), _is_wrong(code, place))
        for code, name in cldr.territories().items()
        for place in places[folded(name)]
    ]
    table = pd.DataFrame(rows, columns=["name", "cldr", "geonames", "wrong"]).astype({"wrong": "Int8"})
    return table.sort_values(["name", "geonames"])


def _is_wrong(code: str, place: Record) -> bool | None:
    if "iso" in place:
        return place["iso"] != code
    lies_in = place.get("countrycode", "US")  # the only states are those of the US
    # A town in the country of its own name may be all of it (Monaco) or a part (Djibouti): codes cannot tell.
    return None if lies_in == code else True
