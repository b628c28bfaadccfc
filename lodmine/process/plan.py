"""The cells that a process asks for, or that Auto picks when it asks for none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from lodmine.errors import InputError
from lodmine.evaluation.cells import BASELINE, OWN_COLUMNS, Cell, LearnerChoice, Variant
from lodmine.features.choice import Choice, members, usual_strategies
from lodmine.learners.registry import LEARNERS, PAPER_LEARNERS, make_learner
from lodmine.options import MOST_CELLS, UNSUPERVISED, Task, sweep, sweep_size, swept
from lodmine.process.description import FeatureSpec, LearnerSpec, Process, Section

_KERNELS = ("wl", "paths", "rdf2vec")
_LINEAR = {"classification": "logistic", "regression": "ridge"}
_FEW_ROWS, _MANY_ROWS = 500, 5_000


def plan(
    process: Process, task: Task, features: Sequence[FeatureSpec], rows: int, columns: bool
) -> list[Cell]:
    """The baseline, the table's own columns, and each feature set without and with them."""
    _check_size(_combinations(features) * _combinations(process.evaluate.learners))
    stated = _learners(process.evaluate.learners, task)
    auto = not process.features

    def learners(choice: Choice | None) -> list[LearnerChoice]:
        return stated or [LearnerChoice(name, name) for name in _usual_learners(choice, task, rows, auto)]

    cells = [BASELINE]
    if columns:
        cells += [Cell(Variant(OWN_COLUMNS, None, True), "none", learner) for learner in learners(None)]
    for spec, label, choice in choices(features):
        variants = [Variant(label, choice), *([Variant(f"{label}+{OWN_COLUMNS}", choice, True)] * columns)]
        usual = usual_strategies(choice.set)
        strategies = usual if usual == ("none",) else spec.strategies or usual
        cells += [
            Cell(variant, strategy, learner)
            for variant in variants
            for strategy in strategies
            for learner in learners(choice)
        ]
        _check_size(len(cells))
    return list({cell.name: cell for cell in cells}.values())


def _combinations(specs: Iterable[Section]) -> int:
    return sum(sweep_size(spec.known_options(), spec.options) for spec in specs) or 1


def _check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"This grid has {cells:,} cells or more, and the limit is {MOST_CELLS:,}. Choose fewer."
        )


def choices(features: Sequence[FeatureSpec]) -> list[tuple[FeatureSpec, str, Choice]]:
    """Each combination of each sweep, with its name in results."""
    named = _labelled([(Choice(spec.set).set, spec) for spec in features])
    return [(spec, label, Choice(spec.set, options)) for spec, label, options in named]


def auto_features(task: Task, rows: int, remote: bool, usable: Callable[[Choice], bool]) -> list[FeatureSpec]:
    """The sets that say something about these rows, cheap ones first. Only the data's size sets the grid's."""
    tried: list[dict[str, Any]] = [
        {"set": name} for name in ("types", "categories", "rel_in_out", "literals", "values")
    ]
    if task not in UNSUPERVISED and rows <= _MANY_ROWS:
        # Each step from an endpoint's entities multiplies what must be fetched.
        deepest = 1 if remote else 3 if rows <= _FEW_ROWS else 2
        tried += [{"set": "paths", "depth": [min(deepest, 2)]}]
        tried += [{"set": "wl", "depth": [depth]} for depth in range(min(deepest, 2), deepest + 1)]
    specs = [FeatureSpec.of(each) for each in tried]
    found = [spec for spec in specs if usable(choices([spec])[0][2])]
    if not found:
        raise InputError(
            "The graph states nothing that tells the linked rows apart. Add the RDF files that describe "
            "them, or link another column."
        )
    return found


def _usual_learners(choice: Choice | None, task: Task, rows: int, auto: bool) -> Sequence[str]:
    if task == "clustering":
        return ["kmeans", "agglomerative"][: 2 if rows <= _MANY_ROWS else 1]
    if task == "outliers":
        return PAPER_LEARNERS[task]
    if choice and any(member.name in _KERNELS for member in members(choice.set)):
        return ["svm"]
    if not auto:
        return PAPER_LEARNERS[task]
    return [*PAPER_LEARNERS[task][: 3 if rows <= _MANY_ROWS else 1], _LINEAR[task]]


def _learners(specs: Sequence[LearnerSpec], task: Task) -> list[LearnerChoice]:
    found = [
        LearnerChoice(label, spec.name, options)
        for spec, label, options in _labelled([(LEARNERS[spec.name].name, spec) for spec in specs])
    ]
    for learner in found:
        make_learner(learner.name, task, learner.options, seed=0)  # refuses what does not suit the task
    return found


def _labelled(named: Sequence[tuple[str, Any]]) -> list[tuple[Any, str, dict[str, Any]]]:
    """Each combination with its briefest label that no different one has: the swept options, or else all."""
    _check_size(_combinations(spec for _, spec in named))
    entries = [
        (spec, options, _labels(name, spec, options))
        for name, spec in named
        for options in sweep(spec.known_options(), spec.options)
    ]
    meanings = defaultdict(set)
    for _, _, labels in entries:
        for label in labels:
            meanings[label].add(labels[-1])
    return [
        (spec, next((label for label in labels if len(meanings[label]) == 1), labels[-1]), options)
        for spec, options, labels in entries
    ]


def _labels(name: str, spec: Section, options: Mapping[str, Any]) -> list[str]:
    """With the swept options, with all of them, and with long lists written out too."""

    def label(shown: Iterable[str], whole: bool = False) -> str:
        settings = ", ".join(f"{key}={_written(options[key], whole)}" for key in shown)
        return f"{name}({settings})" if settings else name

    return [label(swept(spec.known_options(), spec.options)), label(options), label(options, whole=True)]


def _written(value: Any, whole: bool) -> str:
    if isinstance(value, tuple):
        items = [_written(item, whole) for item in value]
        return f"[{', '.join(items)}]" if whole or len(items) <= 3 else f"[{items[0]} … {items[-1]}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) and not whole else str(value)
