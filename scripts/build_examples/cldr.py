"""The Unicode CLDR's countries and territories, from Babel, as a graph."""

from babel import Locale
from babel.core import get_global

from scripts.build_examples.turtle import Statements, slug, text

ENGLISH = Locale("en")
TERRITORY = "http://example.org/cldr/territory/"

# Groupings and test values that have a two-letter code but are no place.
NOT_PLACES = {"EU", "EZ", "QO", "UN", "XA", "XB", "ZZ"}

PREFIXES = {
    "cldr": "http://example.org/cldr/ontology/",
    "territory": TERRITORY,
    "cldr-language": "http://example.org/cldr/language/",
    "cldr-currency": "http://example.org/cldr/currency/",
    "cldr-zone": "http://example.org/cldr/zone/",
}

LABELS = {
    "cldr:Territory": "Country or territory",
    "cldr:Language": "Language",
    "cldr:Currency": "Currency",
    "cldr:TimeZone": "Time zone",
    "cldr:code": "territory code",
    "cldr:officialLanguage": "official language",
    "cldr:spokenIn": "spoken in",
    "cldr:currency": "currency",
    "cldr:formerCurrency": "former currency",
    "cldr:zoneOf": "time zone of",
}


def territories() -> dict[str, str]:
    """English names by two-letter code."""
    names = sorted(ENGLISH.territories.items())
    return {code: name for code, name in names if code.isalpha() and code not in NOT_PLACES}


def language_name(code: str) -> str:
    """The English name, or the code where the CLDR has none."""
    return ENGLISH.languages.get(code, code)


def currency_name(code: str) -> str:
    """The English name, or the code where the CLDR has none."""
    return ENGLISH.currencies.get(code, code)


def graph() -> Statements:
    out = Statements(
        credit="Data from the Unicode CLDR; see LICENSE.unicode.", prefixes=PREFIXES, labels=LABELS
    )
    for code, name in territories().items():
        territory = out.describe(f"territory:{code}", name, "cldr:Territory")
        out.add(territory, "cldr:code", text(code))
        for tag, use in get_global("territory_languages").get(code, {}).items():
            spoken = tag.split("_")[0]  # one language, whatever its script
            language = out.describe(f"cldr-language:{spoken}", language_name(spoken), "cldr:Language")
            out.add(language, "cldr:spokenIn", territory)
            if use["official_status"] in ("official", "de_facto_official"):
                out.add(territory, "cldr:officialLanguage", language)
        for money, _, end, is_tender in get_global("territory_currencies").get(code, ()):
            if is_tender:
                currency = out.describe(f"cldr-currency:{money}", currency_name(money), "cldr:Currency")
                out.add(territory, "cldr:formerCurrency" if end else "cldr:currency", currency)
        for zone in get_global("territory_zones").get(code, ()):
            out.add(out.describe(f"cldr-zone:{slug(zone)}", zone, "cldr:TimeZone"), "cldr:zoneOf", territory)
    return out
