"""AIFB made several times as large, by copying it with its instances renamed.

python -m benchmarks.aifb_copies AIFB_FOLDER NEW_FOLDER --copies 10
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import lodmine
from lodmine.graph.hierarchy import classes_of
from lodmine.graph.names import predicates_of

LEAKS = ("affiliation", "employs", "member", "head")
"""The predicates that state the target."""


def write_copies(aifb: Path, folder: Path, copies: int = 10) -> tuple[Path, Path]:
    """Write `graph.nt` and `table.csv`, and give their paths. Classes, predicates and literals are shared."""
    graph = lodmine.load_graph(aifb / "graph.n3.gz")
    table = pd.read_csv(aifb / "table.csv")
    texts = np.array(graph.terms.texts.to_pylist(), object)
    instances = np.setdiff1d(
        np.arange(graph.terms.first_iri, len(texts)), np.r_[classes_of(graph), predicates_of(graph)]
    )

    folder.mkdir(parents=True, exist_ok=True)
    graph_file, table_file = folder / "graph.nt", folder / "table.csv"
    suffixes = [f"_copy{number}" if number else "" for number in range(copies)]
    with graph_file.open("w", encoding="utf-8") as file:
        for suffix in suffixes:
            terms = texts.copy()
            terms[instances] = [_renamed(text, suffix) for text in texts[instances]]
            triples = zip(terms[graph.subjects], terms[graph.predicates], terms[graph.objects], strict=True)
            file.writelines(f"{subject} {predicate} {value} .\n" for subject, predicate, value in triples)
    pd.concat(table.assign(iri=table["iri"] + suffix) for suffix in suffixes).to_csv(table_file, index=False)
    return graph_file, table_file


def _renamed(term: str, suffix: str) -> str:
    return f"{term[:-1]}{suffix}>" if term.startswith("<") else term + suffix


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("aifb", type=Path, help="the folder with graph.n3.gz and table.csv")
    parser.add_argument("folder", type=Path, help="where to write")
    parser.add_argument("--copies", type=int, default=10)
    print(*write_copies(**vars(parser.parse_args())), sep="\n")
