"""GeoNames places as a graph, with classes and categories that follow from their facts."""

from collections import Counter

from scripts.build_examples import cldr
from scripts.build_examples.atlas import CITY_POPULATION, Atlas, Record, iri
from scripts.build_examples.turtle import Statements, slug, text

CREDIT = "Data from GeoNames (CC BY 4.0), with names from tzdata and the Unicode CLDR (see LICENSE.unicode)."
TROPIC = 23.44
MILLION = 1_000_000

PREFIXES = {
    "gn": "http://www.geonames.org/ontology#",
    "geo": "http://www.w3.org/2003/01/geo/wgs84_pos#",
    "ex": "http://example.org/ontology/",
    "category": "http://example.org/category/",
    "currency": "http://example.org/currency/",
    "language": "http://example.org/language/",
    "zone": "http://example.org/zone/",
}

LABELS = {
    "gn:Feature": "Place",
    "ex:Currency": "Currency",
    "ex:Language": "Language",
    "ex:TimeZone": "Time zone",
    "gn:countryCode": "country code",
    "gn:neighbour": "neighbour",
    "gn:parentCountry": "in country",
    "gn:parentADM1": "in state",
    "gn:population": "population",
    "geo:lat": "latitude",
    "geo:long": "longitude",
    "ex:area": "area in km²",
    "ex:callingCode": "calling code",
    "ex:capital": "capital",
    "ex:continent": "continent",
    "ex:currency": "currency",
    "ex:language": "language",
    "ex:postalCodePattern": "postal code pattern",
    "ex:timeZone": "time zone",
    "ex:topLevelDomain": "top-level domain",
    "ex:zoneOf": "time zone of",
}

# Label and superclass.
CLASSES = {
    "ex:Continent": ("Continent", "gn:Feature"),
    "ex:Region": ("Administrative region", "gn:Feature"),
    "ex:State": ("US state", "ex:Region"),
    "ex:Country": ("Country", "ex:Region"),
    "ex:AfricanCountry": ("African country", "ex:Country"),
    "ex:AmericanCountry": ("American country", "ex:Country"),
    "ex:NorthAmericanCountry": ("North American country", "ex:AmericanCountry"),
    "ex:SouthAmericanCountry": ("South American country", "ex:AmericanCountry"),
    "ex:AntarcticTerritory": ("Antarctic territory", "ex:Country"),
    "ex:AsianCountry": ("Asian country", "ex:Country"),
    "ex:EuropeanCountry": ("European country", "ex:Country"),
    "ex:OceanianCountry": ("Oceanian country", "ex:Country"),
    "ex:CountryWithoutNeighbours": ("Country without neighbours", "ex:Country"),
    "ex:TropicalCountry": ("Country with a tropical capital", "ex:Country"),
    "ex:MultilingualCountry": ("Country of four or more languages", "ex:Country"),
    "ex:SharedCurrencyCountry": ("Country that shares its currency", "ex:Country"),
    "ex:VastCountry": ("Country of over a million km²", "ex:Country"),
    "ex:PopulousCountry": ("Country of over 100 million people", "ex:Country"),
    "ex:Settlement": ("Settlement", "gn:Feature"),
    "ex:Town": ("Town", "ex:Settlement"),
    "ex:Capital": ("Capital", "ex:Settlement"),
    "ex:City": ("City", "ex:Settlement"),
    "ex:MillionCity": ("City of over a million people", "ex:City"),
}

CLASS_BY_CONTINENT = {
    "AF": "ex:AfricanCountry",
    "AN": "ex:AntarcticTerritory",
    "AS": "ex:AsianCountry",
    "EU": "ex:EuropeanCountry",
    "NA": "ex:NorthAmericanCountry",
    "OC": "ex:OceanianCountry",
    "SA": "ex:SouthAmericanCountry",
}

# A category needs company: one for each country would only restate its name.
FEWEST_MEMBERS = 3


def graph(atlas: Atlas) -> Statements:
    out = Statements(credit=CREDIT, prefixes=PREFIXES, labels=LABELS)
    for name, (label, parent) in CLASSES.items():
        out.label(name, label)
        out.add(name, "rdfs:subClassOf", parent)
    for continent in atlas.continents.values():
        _add_place(out, continent, ["ex:Continent"])
    for country in atlas.countries.values():
        _add_country(out, country, atlas)
    for state in atlas.states:
        out.add(_add_place(out, state, ["ex:State"]), "gn:parentCountry", _term(atlas.countries["US"]))
    for town in atlas.towns:
        _add_town(out, town, atlas)
    _add_categories(out, atlas)
    return out


def _term(place: Record) -> str:
    return f"<{iri(place)}>"


def _add_place(out: Statements, place: Record, classes: list[str]) -> str:
    """State every superclass too, as DBpedia does: some types are then on all rows, and others rare."""
    for name in classes:
        while name in CLASSES:
            out.add(_term(place), "rdf:type", name)
            name = CLASSES[name][1]
    return out.describe(_term(place), place["name"], "gn:Feature")


def _languages(country: Record) -> list[str]:
    """Language codes without their regions, most spoken first."""
    return list(dict.fromkeys(tag.split("-")[0] for tag in country["languages"].split(",") if tag))


def _country_classes(country: Record, atlas: Atlas) -> list[str]:
    capital = atlas.capitals.get(country["iso"])
    users = Counter(other["currencycode"] for other in atlas.countries.values() if other["currencycode"])
    holds = {
        CLASS_BY_CONTINENT[country["continentcode"]]: True,
        "ex:CountryWithoutNeighbours": not country["neighbours"],
        "ex:TropicalCountry": capital is not None and abs(capital["latitude"]) < TROPIC,
        "ex:MultilingualCountry": len(_languages(country)) >= 4,
        "ex:SharedCurrencyCountry": users[country["currencycode"]] > 1,
        "ex:VastCountry": country["areakm2"] > MILLION,
        "ex:PopulousCountry": country["population"] > 100 * MILLION,
    }
    return [name for name, is_member in holds.items() if is_member]


def _add_country(out: Statements, country: Record, atlas: Atlas) -> None:
    code = country["iso"]
    term = _add_place(out, country, _country_classes(country, atlas))
    out.add(term, "skos:altLabel", *(text(name, "en") for name in atlas.other_names[code]))
    out.add(term, "gn:population", country["population"])
    out.add(term, "ex:area", country["areakm2"])
    for predicate, field in (
        ("gn:countryCode", "iso"),
        ("ex:callingCode", "phone"),
        ("ex:postalCodePattern", "postalcoderegex"),
        ("ex:topLevelDomain", "tld"),
    ):
        if country[field].strip():
            out.add(term, predicate, text(country[field]))

    out.add(term, "ex:continent", _term(atlas.continents[country["continentcode"]]))
    if code in atlas.capitals:
        out.add(term, "ex:capital", _term(atlas.capitals[code]))
    for neighbour in country["neighbours"].split(","):
        if neighbour in atlas.countries:
            out.add(term, "gn:neighbour", _term(atlas.countries[neighbour]))
    for tag in _languages(country):
        out.add(term, "ex:language", out.describe(f"language:{tag}", cldr.language_name(tag), "ex:Language"))
    if money := country["currencycode"]:
        currency = out.describe(f"currency:{money}", cldr.currency_name(money), "ex:Currency")
        out.add(term, "ex:currency", currency)
    for zone in atlas.time_zones[code]:
        out.add(out.describe(f"zone:{slug(zone)}", zone, "ex:TimeZone"), "ex:zoneOf", term)


def _add_town(out: Statements, town: Record, atlas: Atlas) -> None:
    code, people = town["countrycode"], town["population"]
    classes = [
        "ex:MillionCity" if people > MILLION else "ex:City" if people >= CITY_POPULATION else "ex:Town"
    ]
    if town is atlas.capitals.get(code):
        classes.append("ex:Capital")
    term = _add_place(out, town, classes)
    out.add(term, "gn:parentCountry", _term(atlas.countries[code]))
    out.add(term, "gn:population", people)
    out.add(term, "geo:lat", town["latitude"])
    out.add(term, "geo:long", town["longitude"])
    out.add(term, "ex:timeZone", f"zone:{slug(town['timezone'])}")
    if code == "US":
        out.add(term, "gn:parentADM1", *(_term(s) for s in atlas.states if s["code"] == town["admin1code"]))


def _categories(country: Record, atlas: Atlas) -> list[tuple[str, str]]:
    """The country's categories, each with its broader one."""
    found = [(f"Countries in {atlas.continents[country['continentcode']]['name']}", "Countries by continent")]
    for tag in _languages(country):
        found.append((f"{cldr.language_name(tag)}-speaking countries", "Countries by language"))
    if money := country["currencycode"]:
        found.append((f"Countries that use the {cldr.currency_name(money)}", "Countries by currency"))
    if capital := atlas.capitals.get(country["iso"]):
        start = int(abs(capital["latitude"]) // 15 * 15)
        side = "north" if capital["latitude"] >= 0 else "south"
        found.append((f"Countries with a capital {start}° to {start + 15}° {side}", "Countries by latitude"))
    return found


def _add_categories(out: Statements, atlas: Atlas) -> None:
    def category(label: str) -> str:
        return out.describe(f"category:{slug(label)}", label, "skos:Concept")

    found = {_term(country): _categories(country, atlas) for country in atlas.countries.values()}
    members = Counter(label for pairs in found.values() for label, _ in pairs)
    for term, pairs in found.items():
        for label, broader in pairs:
            if members[label] >= FEWEST_MEMBERS:
                out.add(term, "dcterms:subject", category(label))
                out.add(category(label), "skos:broader", category(broader))
                out.add(category(broader), "skos:broader", category("Countries"))
