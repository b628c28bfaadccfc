"""DBpedia's unit datatypes, each as a multiple of one unit for its dimension."""

from typing import NamedTuple

UNIT_NAMESPACE = "http://dbpedia.org/datatype/"


class Conversion(NamedTuple):
    """`value * factor + offset` is the value in `unit`."""

    unit: str
    factor: float = 1.0
    offset: float = 0.0


_FOOT, _MILE, _POUND, _DAY = 0.3048, 1609.344, 0.45359237, 86400.0
_PREFIXES = {
    "nano": 1e-9,
    "micro": 1e-6,
    "milli": 1e-3,
    "centi": 1e-2,
    "deci": 1e-1,
    "": 1.0,
    "hecto": 1e2,
    "kilo": 1e3,
    "mega": 1e6,
    "giga": 1e9,
    "tera": 1e12,
}


def _prefixed(unit: str, size: float = 1.0) -> dict[str, float]:
    return {prefix + unit: factor * size for prefix, factor in _PREFIXES.items()}


_LENGTHS = _prefixed("metre") | {
    "inch": _FOOT / 12,
    "hand": _FOOT / 3,
    "foot": _FOOT,
    "yard": 3 * _FOOT,
    "fathom": 6 * _FOOT,
    "rod": 16.5 * _FOOT,
    "chain": 66 * _FOOT,
    "furlong": _MILE / 8,
    "mile": _MILE,
    "nauticalMile": 1852.0,
    "nautialMile": 1852.0,  # DBpedia's own spelling
    "astronomicalUnit": 149_597_870_700.0,
    "lightYear": 9_460_730_472_580_800.0,
}


def _lengths_raised(word: str, power: int) -> dict[str, float]:
    return {word + name[0].upper() + name[1:]: size**power for name, size in _LENGTHS.items()}


_FACTORS = {
    "metre": _LENGTHS,
    "squareMetre": _lengths_raised("square", 2) | {"hectare": 1e4, "acre": 43560 * _FOOT**2},
    "cubicMetre": _lengths_raised("cubic", 3)
    | _prefixed("litre", 1e-3)
    | {"usGallon": 0.003785411784, "imperialGallon": 0.00454609, "usBarrelOil": 0.158987294928},
    "kilogram": _prefixed("gram", 1e-3)
    | {"tonne": 1e3, "pound": _POUND, "ounce": _POUND / 16, "stone": 14 * _POUND, "carat": 2e-4},
    "second": _prefixed("second") | {"minute": 60.0, "hour": 3600.0, "day": _DAY},
    "metrePerSecond": {
        "kilometrePerSecond": 1e3,
        "kilometrePerHour": 1 / 3.6,
        "milePerHour": _MILE / 3600,
        "footPerSecond": _FOOT,
        "footPerMinute": _FOOT / 60,
        "knot": 1852 / 3600,
    },
    "watt": _prefixed("watt")
    | {"horsepower": 745.69987158227, "brakeHorsepower": 745.69987158227, "pferdestaerke": 735.49875},
    "joule": _prefixed("joule") | _prefixed("wattHour", 3600.0) | _prefixed("calorie", 4.184),
    "newton": _prefixed("newton") | _prefixed("pond", 0.00980665),
    "newtonMetre": {"newtonMillimetre": 1e-3, "newtonCentimetre": 1e-2, "poundFoot": 1.3558179483314},
    "pascal": _prefixed("pascal")
    | _prefixed("bar", 1e5)
    | {"standardAtmosphere": 101_325.0, "poundPerSquareInch": 6894.757293168},
    "hertz": _prefixed("hertz"),
    "volt": _prefixed("volt"),
    "ampere": _prefixed("ampere"),
    "byte": _prefixed("byte") | _prefixed("bit", 1 / 8),
    "kilogramPerCubicMetre": {
        "kilogramPerLitre": 1e3,
        "gramPerCubicCentimetre": 1e3,
        "gramPerMillilitre": 1e3,
    },
    "cubicMetrePerSecond": {
        "cubicFeetPerSecond": _FOOT**3,
        "cubicMetrePerYear": 1 / (365.25 * _DAY),
        "cubicFeetPerYear": _FOOT**3 / (365.25 * _DAY),
    },
    "inhabitantsPerSquareKilometre": {
        "inhabitantsPerSquareMile": (1e3 / _MILE) ** 2,
        "inhabitantsPerHectare": 100.0,
        "inhabitantsPerAcre": 1e6 / (43560 * _FOOT**2),
    },
}

CONVERSIONS = {
    name: Conversion(unit, factor)
    for unit, factors in _FACTORS.items()
    for name, factor in ({unit: 1.0} | factors).items()
} | {
    "kelvin": Conversion("kelvin"),
    "degreeCelsius": Conversion("kelvin", 1.0, 273.15),
    "degreeFahrenheit": Conversion("kelvin", 5 / 9, 273.15 - 32 * 5 / 9),
    "degreeRankine": Conversion("kelvin", 5 / 9),
}
"""By the datatype's last name. Currencies are not here: no fixed rate joins them."""
