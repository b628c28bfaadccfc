"""Can a run's verdict be trusted when nothing is excluded by hand?

    python -m benchmarks.honesty DATA_FOLDER [leaks] [shuffles] [held-out] [auto]

Every figure comes out of `lodmine run` or `lodmine predict`.
"""

import argparse
import io
import json
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import tomli_w

from lodmine import cli
from lodmine.graph.names import local_name

SHUFFLES = 20
HELD_OUT_DRAWS = 10
HELD_OUT_SHARE = 1 / 3

AUTO: dict[str, Any] = {}
ONE_CELL = {"features": [{"set": "rel_out", "strategies": ["binary"]}], "evaluate": {"learners": ["knn"]}}
WIDE_GRID = {"features": [{"set": name} for name in ("types", "values", "rel_in", "rel_out", "rel_in_out")]}


@dataclass(frozen=True)
class Case:
    folder: str
    target: str
    graph: str = "graph.nt.gz"
    table: str = "table.csv"

    def __str__(self) -> str:
        return f"{self.folder}, {self.target}"


AIFB = Case("aifb", "affiliation", "graph.n3.gz")
MUTAG = Case("mutag", "mutagenic", "graph.owl.gz")
TENDERS = Case("tenders", "numberOfTenders", "train.ttl.gz")
MULTICONTRACT = Case("multicontract", "multicontract", "train.ttl.gz")
YEARS = Case("films", "year", table="years.csv")
FILMS = Case("films", "label")
ESBM = Case("esbm", "class")
CITIES = (Case("cities", "label"), Case("cities", "rating"))
AAUP = (Case("aaup", "label"), Case("aaup", "rating"))


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path

    def rows(self, case: Case) -> pd.DataFrame:
        return pd.read_csv(self.data / case.folder / case.table)

    def run(self, case: Case, rows: pd.DataFrame, grid: dict[str, Any]) -> dict[str, Any]:
        """The summary of a run on some rows."""
        rows.to_csv(self.scratch / "rows.csv", index=False)
        process = {
            "table": {"path": "rows.csv", "target": case.target},
            "graph": [{"files": [str(self.data / case.folder / case.graph)]}],
            "link": [{"column": "iri", "method": "iri"}],
        }
        (self.scratch / "process.toml").write_text(tomli_w.dumps(process | grid))
        self._command("run", "--out", self.scratch)
        return json.loads((self.scratch / "summary.json").read_text())

    def held_out_score(self, case: Case, rows: pd.DataFrame, metric: str) -> float:
        """How the last run's recommendation does on other rows, whose target it is not given."""
        rows[["iri"]].to_csv(self.scratch / "new.csv", index=False)
        self._command("predict", self.scratch / "new.csv", "--out", self.scratch / "predicted.csv")
        predicted = pd.read_csv(self.scratch / "predicted.csv")["prediction"].to_numpy()
        truth = rows[case.target].to_numpy()
        return float(
            np.sqrt(np.mean((truth - predicted) ** 2)) if metric == "rmse" else np.mean(truth == predicted)
        )

    def _command(self, name: str, *arguments: object) -> None:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors:
            status = cli.main([name, str(self.scratch / "process.toml"), *map(str, arguments)])
        if status:
            raise SystemExit(errors.getvalue())


def leaks(bench: Bench) -> None:
    _head("Data, target", "`leaks`", "Kept out")
    for case in (AIFB, MUTAG, TENDERS, MULTICONTRACT, YEARS, *CITIES, *AAUP):
        summary = bench.run(case, bench.rows(case), ONE_CELL)
        found = (map(local_name, summary["leaks"]), (each["what"] for each in summary["kept_out"]))
        _row(case, *(", ".join(names) or "nothing" for names in found))


def shuffles(bench: Bench) -> None:
    """With a shuffled target nothing can be learnt, so whatever beats chance is luck."""
    _head("Data, target", "Metric", "Chance", "Best cell", "Estimate", "Said to beat the baseline")
    for case, metric in product((ESBM, FILMS, CITIES[0]), ("accuracy", "auc")):
        rows, random = bench.rows(case), np.random.default_rng(0)
        grid = WIDE_GRID | {"evaluate": {"metric": metric}}
        summaries = [
            bench.run(case, rows.assign(**{case.target: random.permutation(rows[case.target])}), grid)
            for _ in range(SHUFFLES)
        ]
        chance = 0.5 if metric == "auc" else rows[case.target].value_counts(normalize=True).max()
        fooled = f"{sum(summary['beats_baseline'] for summary in summaries)} of {SHUFFLES}"
        _row(case, metric, chance, _mean(summaries, "score"), _mean(summaries, "estimate"), fooled)


def held_out(bench: Bench) -> None:
    """Pick and estimate on two thirds of the entities, and score on the third that had no say."""
    _head("Data, target", "Metric", "Best cell", "Estimate", "Held out", "Its standard error")
    for case in (*CITIES, FILMS):
        rows, random = bench.rows(case), np.random.default_rng(0)
        entities = rows["iri"].unique()
        summaries, scores = [], []
        for _ in range(HELD_OUT_DRAWS):
            out = rows["iri"].isin(random.permutation(entities)[: round(HELD_OUT_SHARE * len(entities))])
            summaries.append(bench.run(case, rows[~out], WIDE_GRID))
            metric = summaries[-1]["recommended"]["metric"]
            scores.append(bench.held_out_score(case, rows[out], metric))
        error = np.std(scores, ddof=1) / np.sqrt(len(scores))
        _row(case, metric, _mean(summaries, "score"), _mean(summaries, "estimate"), np.mean(scores), error)


def auto(bench: Bench) -> None:
    """All defaults. Where there is a standard split: its training rows, then predictions for its test rows."""
    _head(
        "Data, target", "Rows", "Recommended", "Best cell", "Estimate", "Test rows", "Wall time", "CPU time"
    )
    for case in (AIFB, MUTAG, *CITIES, FILMS, MULTICONTRACT):
        rows = bench.rows(case)
        test = rows[rows["split"] == "test"] if "split" in rows else rows[:0]
        wall, cpu = time.perf_counter(), time.process_time()
        summary = bench.run(case, rows.drop(test.index), AUTO)
        times = [f"{seconds:.0f} s" for seconds in (time.perf_counter() - wall, time.process_time() - cpu)]
        best = summary["recommended"]
        tested = bench.held_out_score(case, test, best["metric"]) if len(test) else ""
        cell = ", ".join(best[part] for part in ("features", "strategy", "learner"))
        _row(case, summary["rows"], cell, best["score"], best["estimate"], tested, *times)


def _mean(summaries: Sequence[dict[str, Any]], key: str) -> float:
    return float(np.mean([summary["recommended"][key] for summary in summaries]))


def _head(*titles: str) -> None:
    print()
    _row(*titles)
    print("|---" * len(titles) + "|")


def _row(*cells: object) -> None:
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def main() -> None:
    checks = {"leaks": leaks, "shuffles": shuffles, "held-out": held_out, "auto": auto}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("checks", nargs="*", help="by default all")
    options = parser.parse_args()
    if odd := set(options.checks) - checks.keys():
        parser.error(f"there is no check {odd.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch  # earlier results would void the times
        for name in options.checks or checks:
            checks[name](Bench(options.data.resolve(), Path(scratch)))


if __name__ == "__main__":
    main()
