"""Every part through Python, and every command, on made-up data of several sizes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import lodmine
from benchmarks.made_up import EX, ROWS, write_process, write_world
from benchmarks.measuring import Cost, Setting, alone, command, measured, show
from lodmine.errors import InputError
from lodmine.features.choice import Choice
from lodmine.features.labels import Labels
from lodmine.features.registry import FEATURE_SETS, STRATEGIES
from lodmine.features.weighting import Weighting
from lodmine.learners.registry import LEARNERS, make_learner
from lodmine.options import UNSUPERVISED, Task
from lodmine.process.file import read_process
from lodmine.process.pipeline import Pipeline

Costs = dict[str, Cost | str]
LINKS = {
    "iri": {"column": "iri"},
    "pattern": {"column": "code", "pattern": EX + "{}"},
    "same_as": {"column": "twin"},
    "label": {"column": "name"},
    "text": {"column": "review"},
}
OPTIONS = {"rdf2vec": {"walks": 10, "epochs": 1}}
"""With its usual 200 walks and 10 epochs it takes 200 times as long."""


def fit_and_predict(name: str, task: Task, features: object, target: np.ndarray) -> None:
    """Fit on nine tenths of the rows and predict the others, as one fold does."""
    learner, tested = make_learner(name, task, {}, seed=0), np.arange(len(target)) % 10 == 0
    if task in UNSUPERVISED:
        learner.fit(features)
    else:
        learner.fit(features[~tested], target[~tested]).predict(features[tested])


def steps(folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    read = {}
    yield "Read the table", lambda: read.update(table=lodmine.read_table(folder / "things.csv"))
    yield "Load the graph", lambda: read.update(graph=lodmine.load_graph(folder / "things.ttl"))
    table, graph = read.values()
    for method, options in LINKS.items():
        yield f"Link by `{method}`", partial(lodmine.link, table, graph, method=method, **options)
    for part in FEATURE_SETS:
        # A copy of the graph has none of its indexes.
        step = lodmine.GraphFeatures(replace(graph), Choice(part.name, OPTIONS.get(part.name, {})))
        yield f"Count `{part.name}`", partial(step.fit_transform, table["iri"])
    pipeline = Pipeline(read_process(write_process(folder, "steps")))
    assert pipeline.usable_links
    yield "Find leaks", pipeline.leaks
    blocks, labels = pipeline.counts(Choice("values"), pipeline.leaks()), Labels.of(table["grade"])
    for part in STRATEGIES:
        yield (
            f"Weight by `{part.name}`",
            lambda name=part.name: Weighting(blocks, name, labels).transform(blocks),
        )
    for select in ("score", "shsel", "tsel", "top_down"):
        yield f"Select by `{select}`", partial(Weighting, blocks, "binary", labels, select=select)
    features = Weighting(blocks, "binary").transform(blocks)
    for part in LEARNERS:
        for task in part.tasks:
            target = table["price"].to_numpy() if task == "regression" else labels.values
            yield f"`{part.name}`, {task}", partial(fit_and_predict, part.name, task, features, target)
    yield "Run six cells, with the verdict", lambda: pipeline.results().verdict.sentence


def cost_or_refusal(work: Callable[[], object]) -> Cost | str:
    refusals = []

    def tried() -> None:
        try:
            work()
        except InputError as error:
            refusals.append(error)

    with threadpool_limits(1, "blas"):  # as in a grid
        cost = measured(tried)
    return f"refused in {cost.seconds:.2g} s" if refusals else cost


def in_python(folder: Path, warm_up: Path) -> Costs:
    for _, work in steps(warm_up):  # imports and compiling count in no step
        work()
    return {title: cost_or_refusal(work) for title, work in steps(folder)}


def commands(setting: Setting, folder: Path) -> Costs:
    process, out = write_process(folder, "commands"), ["--out", folder / "out.csv"]
    by_name = write_process(folder, "names", link=[{"column": "name"}])
    lines = {
        "`link`, by label": ["link", by_name, *out],
        "`features`, types": ["features", process, "--set", "types", *out],
        "`similar`": ["similar", process, "--like", "#1", *out],
        "`run`, six cells": ["run", process, "--out", folder / "out"],
    }
    costs: Costs = {}
    for title, line in lines.items():
        setting.empty_cache()
        costs[title] = command(*line)
    costs["`run` again"] = command(*lines["`run`, six cells"])
    costs["`predict`, after that"] = command("predict", process, folder / "new.csv", *out)
    return costs


def _show(setting: Setting, by_size: list[Costs]) -> None:
    def growth(*costs: Cost | str) -> str:
        if len(costs) < 2 or any(isinstance(cost, str) for cost in costs):
            return ""
        return f"{costs[1].seconds / costs[0].seconds:.1f}"

    rows = [[title, *(costs[title] for costs in by_size)] for title in by_size[0]]
    header = ["", *(f"{size * ROWS:,} rows" for size in setting.sizes), "Last step's factor of time"]
    show(header, ([*row, growth(*row[1:][-2:])] for row in rows))


def python_part(setting: Setting) -> None:
    """Each linker, feature set, strategy and learner through Python, at each size."""
    by_size = []
    for size in setting.sizes:
        setting.empty_cache()
        worlds = (
            write_world(setting.folder(), size, setting.seed),
            write_world(setting.folder(), 1, setting.seed + 1),
        )
        by_size.append(alone(in_python, *worlds))
    _show(setting, by_size)


def commands_part(setting: Setting) -> None:
    """Each command with Python's start, at each size."""
    worlds = (write_world(setting.folder(), size, setting.seed) for size in setting.sizes)
    _show(setting, [commands(setting, folder) for folder in worlds])
