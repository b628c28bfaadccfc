"""A small made-up world for the tests of the pages, projects and exports.

A village's trade mostly follows from its type, and the graph also states it outright, as a leak.
"""

import csv
import random
from pathlib import Path

EX = "http://example.org/"
ODD_NAME = "=<b>Odd</b> *one* ![x](http://127.0.0.1:9/x) :smile: $x$"

_STARTS = ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Rowan"]
_ENDS = ["ford", "wick", "combe", "thorpe", "minster", "haven", "borough"]
NAMES = [ODD_NAME, *(start + end for end in _ENDS for start in _STARTS)]
KNOWN, NEW = NAMES[:60], NAMES[60:]
UNKNOWN = "Qzzyx Vvult"


def trade(name):
    at = NAMES.index(name)
    return "fishing" if (at % 2 == 0) != (at % 7 == 3) else "farming"


def turtle():
    rng = random.Random(0)
    lines = [f"@prefix ex: <{EX}> .", "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    for at, name in enumerate(NAMES):
        kind = "Inland" if at % 2 else "Coastal"
        roads = ", ".join(f"ex:v{other}" for other in rng.sample(range(len(NAMES)), rng.randint(1, 4)))
        lines.append(
            f'ex:v{at} a ex:Village, ex:{kind} ; rdfs:label "{name}" ; ex:road {roads} ; '
            f'ex:people {rng.randint(50, 900)} ; ex:livesOn "{trade(name)}" .'
        )
    return "\n".join(lines)


def write(folder: Path) -> Path:
    """The graph, the table and some new rows. Gives the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "villages.ttl").write_text(turtle(), encoding="utf-8")
    rows = [[name, trade(name), 100 + 40 * (at % 2) + at % 11] for at, name in enumerate(KNOWN)]
    _csv(folder / "table.csv", [["village", "trade", "rain"], *rows, [UNKNOWN, "farming", 120]])
    _csv(folder / "new.csv", [["village"], *([name] for name in NEW), [UNKNOWN]])
    return folder


def described(folder: Path, **changes):
    """A whole process over the written files, as `Process.of` takes it."""
    return {
        "folder": folder,
        "table": {"path": "table.csv", "target": "trade"},
        "graph": [{"files": ["villages.ttl"]}],
        "link": [{"column": "village"}],
        "features": [{"set": "types"}, {"set": "rel_out"}],
        "evaluate": {"learners": ["naive_bayes", "c45"], "folds": 5},
    } | changes


def _csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
