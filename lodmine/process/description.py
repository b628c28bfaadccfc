"""The description of a process: one validated, immutable value. A part that is not chosen yet is empty."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)

from lodmine.errors import InputError, unknown
from lodmine.evaluation.registry import METRICS
from lodmine.features.choice import options_of
from lodmine.features.registry import STRATEGIES
from lodmine.learners.registry import LEARNERS
from lodmine.linking.registry import LINKERS
from lodmine.options import UNSUPERVISED, Option, Task, sweep, swept

FORMAT = 1

_WANTED = {
    "string": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
}

T = TypeVar("T")
Several = Annotated[
    tuple[T, ...], BeforeValidator(lambda one: one if isinstance(one, list | tuple) else [one])
]
"""A list, for which one item alone may stand."""


def _key(default: Any, help: str, **limits: Any) -> Any:
    return Field(default, description=help, **limits)


class Section(BaseModel):
    """A table of the process file. The options of its part, if it has one, stand beside its own keys."""

    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    @classmethod
    def of(cls, data: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(_plain(error)) from None

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})

    def known_options(self) -> Mapping[str, Option]:
        return {}

    def changed(self, **changes: Any) -> Self:
        """A checked copy with some keys changed. None takes a key back to its default."""
        return self.of({key: value for key, value in (dict(self) | changes).items() if value is not None})

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        known = self.known_options()
        for key in self.options:
            if key not in known:
                raise unknown(
                    "key", key, [*(name for name in type(self).model_fields if name != "folder"), *known]
                )
        sweep(known, self.options)
        # One form for each value, so that a section equals itself after saving, and cannot be changed.
        extra = self.model_extra or {}
        for key, value in self.options.items():
            if value is None:
                del extra[key]
            elif key in swept(known, extra):
                extra[key] = tuple(map(known[key].checked, value))
            else:
                extra[key] = known[key].checked(value)
        return self

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_as_number(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and kind is not bool:
            # As text, since a class may well be called true; as a number it then fails.
            return str(value).lower()
        return value


def _at_most_one(section: Section, *keys: str) -> None:
    given = [f'"{key}"' for key in keys if getattr(section, key)]
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} exclude each other. Keep one.")


class TableSpec(Section):
    path: str | None = _key(None, "The table: CSV, TSV, Excel, Parquet or ARFF.")
    instances: str | None = _key(None, "In place of `path`: a class, whose instances are the rows.")
    query: str | None = _key(None, "In place of `path`: a SELECT query, whose answers are the rows.")
    cube: str | None = _key(None, "In place of `path`: an RDF Data Cube, whose observations are the rows.")
    target: str | None = _key(None, "The column to predict; with `instances`, a predicate.")
    task: Task | None = _key(
        None, "`classification`, `regression`, `outliers` or `clustering`; inferred when absent."
    )
    columns: Several[str] = _key((), "The table's own columns to learn from, alone and beside the graph.")
    min_count: int = _key(1, "Drop rows whose target value is rarer than this.", ge=1)
    positive: str | None = _key(
        None, "The class that curves are drawn for; by default the rarest with several rows."
    )
    sheet: str | None = _key(None, "The workbook's sheet.")
    header: int | None = _key(None, "The row with the column names, from 1.", ge=1)
    separator: str | None = _key(None, "The character between cells.", min_length=1, max_length=1)
    decimal: Literal[".", ","] | None = _key(None, "The decimal mark.")
    encoding: str | None = _key(None, "The text's encoding, such as `windows-1250`.")

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        _at_most_one(self, "path", "instances", "query", "cube")
        return self

    @property
    def is_supervised(self) -> bool:
        return bool(self.target) and self.task not in UNSUPERVISED

    @property
    def from_graph(self) -> bool:
        return bool(self.instances or self.query or self.cube)


class GraphSpec(Section):
    name: str = _key("graph", "What links call it; needed with several graphs.")
    files: Several[str] = _key((), "RDF files, plain or compressed.")
    endpoint: str | None = _key(None, "In place of `files`: `dbpedia`, `wikidata` or a SPARQL address.")
    default_graph: str | None = _key(None, "The endpoint's graph to ask.")
    exclude: Several[str] = _key((), "Predicates to keep out of the features.")
    partial: bool = _key(False, "`files` hold only the part of a graph that a project needed.")
    saved_from: str | None = _key(
        None, "The endpoint that `files` were saved from; it is asked about new rows."
    )

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        _at_most_one(self, "files", "endpoint")
        if not self.files and not self.endpoint:
            raise InputError('A graph needs "files" or an "endpoint".')
        return self

    def live(self) -> Self:
        """The endpoint in place of files that were saved from it; any other graph as it is."""
        if not self.saved_from:
            return self
        return self.changed(files=None, endpoint=self.saved_from, saved_from=None, partial=None)


class Correction(Section):
    cell: str = Field(description="The cell's text.")
    iri: str = Field(description="Its entity, or several parted by spaces; empty when it has no match.")
    row: int | None = _key(None, "Correct only this row, from 1; by default all equal cells.", ge=1)


class LinkSpec(Section):
    column: str = Field(description="The column to link.")
    method: str = _key("label", "A linking method. Its options stand beside it.")
    graph: str | None = _key(None, "The graph's name; needed with several graphs.")
    corrections: Several[Correction] = _key((), "A person's corrections, which outrank the method.")

    def known_options(self) -> Mapping[str, Option]:
        return LINKERS[self.method].options_by_name

    @model_validator(mode="after")
    def _no_sweep(self) -> Self:
        LINKERS[self.method].settings(self.options)
        return self


class FeatureSpec(Section):
    set: str = Field(description="A feature set, or several joined by `+`. A list for an option is a sweep.")
    strategies: Several[str] = _key((), "The strategies to compare; by default all that suit the set.")

    def known_options(self) -> Mapping[str, Option]:
        for name in self.strategies:
            STRATEGIES[name]
        return options_of(self.set)


class LearnerSpec(Section):
    name: str

    def known_options(self) -> Mapping[str, Option]:
        return LEARNERS[self.name].options_by_name

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @model_serializer
    def _as_name(self) -> str | dict[str, Any]:
        return {"name": self.name, **self.options} if self.options else self.name


class EvaluateSpec(Section):
    learners: Several[LearnerSpec] = _key((), 'Names, or tables such as `{name = "knn", k = [3, 5]}`.')
    folds: int = _key(10, "The folds of cross-validation.", ge=2, le=1000)
    repeats: int = _key(1, "How often folds or holdouts are drawn anew.", ge=1, le=100)
    seed: int = _key(0, "Fixes all that is random.", ge=0, lt=2**31)
    metric: str | None = _key(
        None, "What is tuned for and ranked by; by default the task's first, or the ARI."
    )
    split: str | None = _key(None, "In place of folds: a column of `train` and `test`.")
    holdout: float | None = _key(None, "In place of folds: the share of rows to test on.", gt=0, lt=1)
    order: str | None = _key(
        None, "A column of numbers or dates: learn from earlier rows, test on later ones."
    )
    group: str | None = _key(None, "A column whose equal rows must stay on one side.")
    entities_together: bool = _key(True, "Keep rows that link to the same entities on one side.")
    class_weights: bool = _key(False, "Let rare classes weigh as much as common ones in learning.")

    @model_validator(mode="after")
    def _one_protocol(self) -> Self:
        _at_most_one(self, "split", "holdout")
        _at_most_one(self, "split", "order")
        if self.metric:
            METRICS[self.metric]
        return self


class LeakSpec(Section):
    guard: bool = _key(True, "Find what restates the target, and keep it out of the features.")
    allow: Several[str] = _key((), "Predicates or own columns that stay in although the guard finds them.")


class SimilarSpec(Section):
    like: Several[str] = _key((), 'The liked rows: each by its name, its linked cell, or as `"#12"`.')
    top: int = _key(10, "How many similar rows to list.", ge=1, le=1000)


class Process(Section):
    format: int = FORMAT
    table: TableSpec = TableSpec()
    graph: Several[GraphSpec] = ()
    link: Several[LinkSpec] = ()
    features: Several[FeatureSpec] = ()
    evaluate: EvaluateSpec = EvaluateSpec()
    leaks: LeakSpec = LeakSpec()
    similar: SimilarSpec = SimilarSpec()
    folder: Path = Field(Path(), exclude=True)
    """What paths are relative to. It is no key of the file."""

    @model_validator(mode="after")
    def _distinct_parts(self) -> Self:
        if len({graph.name for graph in self.graph}) < len(self.graph):
            raise InputError('With several graphs, each needs a "name" of its own.')
        if self.link and not self.graph:
            raise InputError("A [[link]] needs a [[graph]] to link to. Add one.")
        if len({(link.column, self.graph_of(link).name) for link in self.link}) < len(self.link):
            raise InputError("A column is linked to a graph only once. Remove the second [[link]].")
        return self

    def graph_of(self, link: LinkSpec) -> GraphSpec:
        by_name = {graph.name: graph for graph in self.graph}
        if link.graph is None and len(by_name) > 1:
            raise InputError(
                f'There are several graphs, so the link of "{link.column}" must name its "graph".'
            )
        if link.graph is not None and link.graph not in by_name:
            raise unknown("graph named", link.graph, by_name)
        return by_name[link.graph] if link.graph else self.graph[0]

    def path(self, name: str) -> Path:
        # Unlike Path's own, this leaves a name such as "~draft.csv" alone.
        return self.folder / os.path.expanduser(name)


def _plain(error: ValidationError) -> str:
    """The first fault, in the words of the process file."""
    fault = error.errors()[0]
    place = [str(part + 1) if isinstance(part, int) else part for part in fault["loc"]]
    if fault["type"] == "value_error":
        message = str(fault["ctx"]["error"])
    elif fault["type"] == "missing":
        key = place.pop()
        alike = get_close_matches(key, list(fault["input"]), n=1)
        hint = (
            f'Did you mean it by "{alike[0]}"?'
            if alike
            else f"Found: {', '.join(fault['input']) or 'no keys'}."
        )
        message = f'The key "{key}" is missing. {hint}'
    elif fault["type"] == "literal_error":
        message = str(unknown(place.pop(), fault["input"], fault["ctx"]["expected"].split("'")[1::2]))
    elif fault["type"] == "model_type":
        message = (
            "This must be one table of keys, with single brackets around its name."
            if isinstance(fault["input"], list)
            else f"This must be a table of keys, not {fault['input']!r}."
        )
    else:
        while len(place) > 1 and place[-1].isdigit():  # an item of a list
            place.pop()
        kind = _WANTED.get(fault["type"].partition("_")[0]) if "_too_" not in fault["type"] else None
        wanted = f"must be {kind}" if kind else fault["msg"].partition(" ")[2]
        message = f'"{place.pop() if place else "It"}" {wanted}, not {fault["input"]!r}.'
    if not place:
        return message
    section = f"[[{place[0]}]]" if place[1:2] and place[1].isdigit() else f"[{place[0]}]"
    return f"In {' '.join([section, *place[1:]])}: {message}"
