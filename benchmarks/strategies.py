"""Every strategy, and every way to select features, on the real data sets. Prints two Markdown tables.

python -m benchmarks.strategies ../shared/data
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd

import lodmine
from lodmine.features.registry import SELECT, STRATEGIES

TASKS = [
    ("cities", "graph.nt.gz", "label", {"set": "rel_in"}),
    ("cities", "graph.nt.gz", "rating", {"set": "rel_in"}),
    ("cities", "graph.nt.gz", "label", {"set": "qualified_in"}),
    ("aaup", "graph.nt.gz", "label", {"set": "values"}),
    ("aaup", "graph.nt.gz", "rating", {"set": "values"}),
    ("films", "graph.nt.gz", "label", {"set": "categories"}),
    ("aifb", "graph.n3.gz", "affiliation", {"set": "values"}),
    ("mutag", "graph.owl.gz", "mutagenic", {"set": "qualified_out", "superclasses": True}),
]
SELECTED = [
    ("cities", "graph.nt.gz", "label", {"set": "qualified_in", "superclasses": True}),
    ("mutag", "graph.owl.gz", "mutagenic", {"set": "qualified_out", "superclasses": True}),
    ("aaup", "graph.nt.gz", "label", {"set": "values"}),
]


def scores(data: Path, name: str, graph: str, target: str, features: dict[str, Any]) -> pd.DataFrame:
    """k-NN, which feels a weighting most, in 10-fold cross-validation, 5 times."""
    described = {
        "folder": data / name,
        "table": {"path": "table.csv", "target": target},
        "graph": [{"files": [graph]}],
        "link": [{"column": "iri", "method": "iri"}],
        "features": [features],
        "evaluate": {"learners": ["knn"], "repeats": 5},
    }
    results = lodmine.run(lodmine.Process.of(described))
    return results.scores_of(results.metric)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for line in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(line) + " |")
    print()


def main(data: Path) -> None:
    names = [name for name in STRATEGIES.names if name != "none"]
    rows = []
    for name, graph, target, features in TASKS:
        frame = scores(data, name, graph, target, features | {"strategies": names})
        metric, means = frame["metric"][0], frame["mean"].round(3 if frame["metric"][0] == "accuracy" else 1)
        best = means[1:].max() if metric == "accuracy" else means[1:].min()
        shown = [f"**{mean}**" if mean == best else str(mean) for mean in means]
        rows.append([f"{name}, `{target}`", f"`{features['set']}`", metric, *shown])
    print_table(["Data", "Set", "Metric", "Baseline", *(f"`{name}`" for name in names)], rows)

    rows = []
    for name, graph, target, features in SELECTED:
        swept = {"strategies": ["binary"], "select": list(SELECT.choices)}
        frame = scores(data, name, graph, target, features | swept)[1:]
        shown = [f"{row.mean:.3f} ({row.n_features:,.0f})" for row in frame.itertuples()]
        rows.append([f"{name}, `{target}`", f"`{features['set']}`", *shown])
    print_table(["Data", "Set", *(f"`{name}`" for name in SELECT.choices)], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
