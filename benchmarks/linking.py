"""How well and how fast names link: T2D's web tables, namesake cities, typing errors, and Auto MPG's cars.

Run it as `python -m benchmarks.linking [DATA]`, where DATA is the folder of real data sets.
"""

import hashlib
import random
import string
import sys
import time
from pathlib import Path

import pandas as pd

import lodmine

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SURE = 0.9


def is_development(table: str) -> bool:
    """The half of T2D's tables that the weights were fitted to."""
    return hashlib.sha256(table.encode()).digest()[0] % 2 == 0


def with_typing_error(name: str, chance: random.Random) -> str:
    """The name with one letter dropped, added, replaced, or swapped with the next."""
    while letters := [at for at, letter in enumerate(name) if letter.isalpha()]:
        at, other = chance.choice(letters), chance.choice(string.ascii_lowercase)
        letter, following = name[at], name[at + 1 : at + 2]
        middle = chance.choice([following, other + letter + following, other + following, following + letter])
        if (typed := name[:at] + middle + name[at + 2 :]) != name:
            return typed
    return name


def link_tables(cells: pd.DataFrame, graph: lodmine.Graph) -> tuple[pd.DataFrame, float]:
    """The cells linked table by table, and how many that was for each second of CPU time."""
    started = time.process_time()
    linked = pd.concat(lodmine.link(table, graph, "mention") for _, table in cells.groupby("table"))
    return linked, len(cells) / (time.process_time() - started)


def scores(linked: pd.DataFrame) -> dict[str, float]:
    known = linked["in_graph"] == 1
    made, right = linked["mention_iri"].notna(), linked["mention_iri"] == linked["gold"]
    sure = linked["mention_score"] >= SURE
    return {
        "F1": 2 * right[known].sum() / (made[known].sum() + known.sum()),
        "precision": right[known & made].mean(),
        "recall": right[known].mean(),
        "sure right": right[known & sure].mean(),
        "with absent": right[sure].mean(),
        "absent linked": made[~known].mean(),
    }


def report_t2d(title: str, cells: pd.DataFrame, graph: lodmine.Graph) -> None:
    linked, speed = link_tables(cells, graph)
    development = linked["table"].map(is_development)
    halves = {"all": linked, "development": linked[development], "held out": linked[~development]}
    print(f"\n{title}: {len(cells):,} cells, {speed:,.0f} a second")
    print(pd.DataFrame({name: scores(half) for name, half in halves.items()}).T.round(3).to_string())


def report_namesakes(path: Path, graph: lodmine.Graph) -> None:
    cities = pd.read_csv(path, keep_default_na=False)
    linked = lodmine.link(cities, graph, "City", context=["Region", "Country"])
    known = graph.terms.find(cities["City__URI"].tolist()) >= 0
    right = (linked["City_iri"] == linked["City__URI"])[known].mean()
    others = linked["City_iri"][~known].notna().sum()
    print(f"\nNamesake cities: {right:.3f} of the {known.sum()} that the graph knows are right")
    print(f"Of the {(~known).sum()} others, {others} get a link")


def report_cars(folder: Path) -> None:
    cars = lodmine.read_table(folder / "table.csv")
    graph = lodmine.load_graph(folder / "graph.nt.gz")
    for options in ({}, {"type": "dbo:Automobile"}):
        share = lodmine.link(cars, graph, "name", **options)["name_iri"].notna().mean()
        print(f"Auto MPG, type {options.get('type', 'not given')}: {share:.1%} of {len(cars)} rows linked")


def main(data: Path) -> None:
    graph = lodmine.load_graph(data / "dbpedia" / "graph.ttl.gz", data / "dbpedia" / "ontology.ttl.gz")
    started = time.process_time()
    lodmine.link(pd.DataFrame({"name": ["a name that needs every index"]}), graph, "name")
    print(f"Indexing {len(graph):,} triples: {time.process_time() - started:.1f} s of CPU time")
    print(f'"sure right" is the share of right links among those scored {SURE} or more; "with absent" also')
    print("counts the cells whose entity the graph lacks, for which every link is wrong.")

    cells = pd.read_csv(data / "linking" / "t2d.csv.gz", keep_default_na=False)
    report_t2d("T2D", cells, graph)
    chance = random.Random(0)
    mistyped = cells.assign(mention=[with_typing_error(name, chance) for name in cells["mention"]])
    report_t2d("T2D with a typing error in every cell", mistyped, graph)
    report_namesakes(data / "linking" / "namesakes-cities.csv.gz", graph)
    report_cars(data / "auto-mpg")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA)
