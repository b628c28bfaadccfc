"""A made-up table and graph of any size, with something for every linker and feature set."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w

ROWS = 1_000
"""At size 1, about as many as AAUP, the largest real table with a graph of its own."""

EX = "http://example.org/"
_HEAD = f"""@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix dct: <http://purl.org/dc/terms/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
_SYLLABLES = np.array([start + vowel for start in "bdfghklmnprstvwz" for vowel in "aeiou"], object)
_KINDS, _ROLES = 40, 25


def write_world(folder: Path, size: int, seed: int) -> Path:
    """Write things.csv, new.csv and things.ttl, with about 20 triples a row. Gives the folder.

    Makers, topics and words are as unequally common as real ones, and there are more of them with more rows.
    """
    random, rows = np.random.default_rng(seed), ROWS * size

    def common_and_rare(among: int, *shape: int) -> np.ndarray:
        return (among ** random.random((rows, *shape))).astype(int) - 1

    def words(count: int) -> np.ndarray:
        return random.choice(_SYLLABLES, (count, 4)).sum(axis=1)

    names = pd.Series(words(rows) + " " + words(rows)).str.title()
    kinds, makers = random.integers(_KINDS, size=rows), common_and_rare(rows // 10)
    topics, notes = common_and_rare(rows // 4, 3), words(rows)[common_and_rare(rows, 6)]
    weights = random.lognormal(3, 1, rows).round(2)
    with (folder / "things.ttl").open("w") as file:
        file.write(_HEAD)
        file.writelines(f":Kind{at} rdfs:subClassOf :Kind{at // 3} .\n" for at in range(1, _KINDS))
        file.writelines(f":topic{at} skos:broader :topic{at // 5} .\n" for at in range(1, rows // 4))
        file.writelines(f":maker{at} a :Maker ; :seat :town{at % 50} .\n" for at in range(rows // 10))
        for at in range(rows):
            ties = zip(
                random.zipf(1.4, random.poisson(9)) % _ROLES, random.integers(rows, size=99), strict=False
            )
            facts = [
                f'a :Thing, :Kind{kinds[at]} ; rdfs:label "{names[at]}"@en ; :maker :maker{makers[at]}',
                f':weight {weights[at]} ; rdfs:comment "{" ".join(notes[at])}" ; owl:sameAs :twin{at}',
                *(f"dct:subject :topic{topic}" for topic in topics[at]),
                *(f":role{role} :t{other}" for role, other in ties),
            ]
            file.write(f":t{at} {' ; '.join(facts)} .\n")
    price = kinds / 4 + 2 * (makers % 3) + np.log(weights) + random.normal(0, 3, rows)
    mistyped = random.random(rows) < 0.1
    table = pd.DataFrame(
        {
            "iri": [f"{EX}t{at}" for at in range(rows)],
            "code": [f"t{at}" for at in range(rows)],
            "twin": [f"{EX}twin{at}" for at in range(rows)],
            "name": names.where(~mistyped, names.str[:-2] + names.str[-1]),
            "review": "We liked " + names + " more than " + np.roll(names, 1) + ".",
            "price": price.round(2),
            "grade": pd.qcut(price, 3, ["low", "middle", "high"]),
        }
    )
    table.to_csv(folder / "things.csv", index=False)
    table.iloc[::10, :-2].to_csv(folder / "new.csv", index=False)
    return folder


def write_process(folder: Path, name: str, **changes: Any) -> Path:
    """A process over a world: by default, six cells of Naive Bayes on linked IRIs."""
    process = {
        "table": {"path": "things.csv", "target": "grade"},
        "graph": [{"files": ["things.ttl"]}],
        "link": [{"column": "iri", "method": "iri"}],
        "features": [{"set": "types"}, {"set": "values"}],
        "evaluate": {"learners": ["naive_bayes"]},
    }
    path = folder / f"{name}.toml"
    path.write_text(tomli_w.dumps(process | changes))
    return path
