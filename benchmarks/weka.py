"""Compare C4.5 and M5Rules with Weka's, on the same ten folds of AAUP's binary `values`.

    python -m benchmarks.weka ../shared/data/aaup

Needs Java and Debian's `weka`. Weka's time is the sum of what it reports for building its models, so it
leaves out starting Java, reading files and predicting. lodmine's includes predicting, with its compiled
code loaded. The exit status is 1 if a target is missed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.model_selection import KFold, StratifiedKFold

import lodmine
from lodmine.learners import C45, M5Rules

MOST_ACCURACY_LOST = 0.025
MOST_RMSE_RATIO = 1.05
LEAST_SPEED_UP = 2.0


class Outcome(NamedTuple):
    score: float
    """Accuracy for classes, RMSE for numbers."""
    seconds: float


def run_lodmine(learner: Any, X: Any, y: Any, folds: list[Any]) -> Outcome:
    clone(learner).fit(X[:50], y[:50]).predict(X[:1])
    predicted = np.empty_like(y)
    start = time.perf_counter()
    for train, test in folds:
        predicted[test] = clone(learner).fit(X[train], y[train]).predict(X[test])
    seconds = time.perf_counter() - start
    score = np.mean(predicted == y) if is_classifier(learner) else np.sqrt(np.mean((predicted - y) ** 2))
    return Outcome(float(score), seconds)


def run_weka(jar: Path, scheme: str, X: Any, y: Any, folds: list[Any]) -> Outcome:
    has_classes = y.dtype.kind != "f"
    kind = "{" + ",".join(np.unique(y)) + "}" if has_classes else "numeric"
    total, seconds = 0.0, 0.0
    with tempfile.TemporaryDirectory() as folder:
        for train, test in folds:
            command = ["java", "-cp", str(jar), f"weka.classifiers.{scheme}"]
            for flag, name, rows in ("-t", "train", train), ("-T", "test", test):
                path = Path(folder, f"{name}.arff")
                path.write_text(arff(X[rows], y[rows], kind))
                command += [flag, str(path)]
            report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            seconds += figure(report, "Time taken to build model:")
            if has_classes:
                total += figure(report, "Correctly Classified Instances")
            else:
                total += len(test) * figure(report, "Root mean squared error") ** 2
    return Outcome(total / len(y) if has_classes else (total / len(y)) ** 0.5, seconds)


def arff(X: Any, y: Any, kind: str) -> str:
    """Binary features and a target, as a dense ARFF file."""
    header = ["@relation aaup", *(f"@attribute f{column} numeric" for column in range(X.shape[1]))]
    cells = np.where(X.toarray(), "1", "0").tolist()
    rows = [",".join([*row, str(value)]) for row, value in zip(cells, y, strict=True)]
    return "\n".join([*header, f"@attribute target {kind}", "@data", *rows, ""])


def figure(report: str, label: str) -> float:
    """The last such figure: those for the test rows follow those for the training rows."""
    found = re.findall(rf"{label}\s+([\d.]+)", report)
    if not found:
        raise SystemExit(f'Weka\'s report has no "{label}":\n{report}')
    return float(found[-1])


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare C4.5 and M5Rules with Weka's.")
    parser.add_argument("folder", type=Path, help="holds AAUP's table.csv and graph.nt.gz")
    parser.add_argument("--jar", type=Path, default=Path("/usr/share/java/weka.jar"))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for path in arguments.jar, arguments.folder / "table.csv":
        if not path.is_file():
            parser.error(f"{path} is missing")

    table = lodmine.read_table(arguments.folder / "table.csv")
    graph = lodmine.load_graph(arguments.folder / "graph.nt.gz")
    X = lodmine.GraphFeatures(graph, "values", strategy="binary").fit_transform(table["iri"])
    print(f"{X.shape[0]:,} rows, {X.shape[1]:,} features, 10 folds")

    verdicts = []
    for learner, scheme, y, splitter in (
        (C45(), "trees.J48", table["label"].to_numpy(str), StratifiedKFold),
        (M5Rules(), "rules.M5Rules", table["rating"].to_numpy(float), KFold),
    ):
        folds = list(splitter(10, shuffle=True, random_state=arguments.seed).split(X, y))
        ours, theirs = run_lodmine(learner, X, y, folds), run_weka(arguments.jar, scheme, X, y, folds)
        if is_classifier(learner):
            metric, is_close = "accuracy", ours.score >= theirs.score - MOST_ACCURACY_LOST
        else:
            metric, is_close = "RMSE", ours.score <= theirs.score * MOST_RMSE_RATIO
        speed_up = theirs.seconds / ours.seconds
        verdicts.append(is_close and speed_up >= LEAST_SPEED_UP)
        print(
            f"{learner!r}: {metric} {ours.score:.4g} in {ours.seconds:.2f} s; "
            f"{scheme}: {theirs.score:.4g} in {theirs.seconds:.2f} s; "
            f"{speed_up:.0f} times as fast; {'met' if verdicts[-1] else 'MISSED'}"
        )
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
