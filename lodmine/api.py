"""The functions of the Python API."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from lodmine.graph.graph import Graph
from lodmine.graph.names import excluding
from lodmine.linking.link import link_column
from lodmine.progress import Progress, silent
from lodmine.sources.files import read_rdflib, stored_graph
from lodmine.sources.source import Source, check_source
from lodmine.store import default_store
from lodmine.table import read

if TYPE_CHECKING:
    import rdflib

    from lodmine.evaluation.results import Results
    from lodmine.process.description import Process

PathLike = str | os.PathLike[str]


def load_graph(
    source: "PathLike | Iterable[PathLike] | rdflib.Graph", *more: PathLike, exclude: Iterable[str] = ()
) -> Graph:
    """One graph from RDF files or an rdflib graph, less the triples of the predicates in `exclude`."""
    if hasattr(source, "namespaces"):
        graph = read_rdflib(source)  # type: ignore[arg-type]
    else:
        first: Iterable[Any] = [source] if isinstance(source, str | os.PathLike) else source
        paths = [Path(path).expanduser() for path in (*first, *more)]
        graph = stored_graph(paths, default_store().remember)
    return excluding(graph, [exclude] if isinstance(exclude, str) else exclude)


def read_table(path: PathLike, *, text: Iterable[str] = (), **options: Any) -> pd.DataFrame:
    """Read a table. The options are those of a process's table: sheet, encoding, separator, decimal, header.

    The columns in `text` keep their cells as written, even if all are numbers.
    """
    table = read.read_table(Path(path).expanduser(), **options)
    kept = map(table.column, [text] if isinstance(text, str) else text)
    return table.frame.assign(**{name: table.text[name] for name in kept})


def link(
    table: pd.DataFrame, graph: Source, column: str, method: str = "label", **options: Any
) -> pd.DataFrame:
    """The table, with COLUMN_iri, COLUMN_label and COLUMN_score added. The options are the method's."""
    check_source(graph)
    return link_column(read.Table.of(table), graph, column, method, options).added_to(table)


def run(
    process: "PathLike | Process", *, scheduler: str | None = None, progress: Progress = silent
) -> "Results":
    """Run the grid of a process, a process file or a project file, here or at a Dask scheduler's address.

    Cells computed before are not run again.
    """
    from lodmine.evaluation.cluster import on_cluster
    from lodmine.process.project_file import opened

    with on_cluster(scheduler), opened(process, progress) as (_, results):
        return results()


def predict(
    process: "PathLike | Process",
    rows: pd.DataFrame | PathLike,
    *,
    graph_files: Iterable[PathLike] = (),
    scheduler: str | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """New rows with a `prediction`, from the recommended cell fitted on all labelled rows."""
    from lodmine.evaluation.cluster import on_cluster
    from lodmine.process import apply
    from lodmine.process.project_file import opened

    new = read.Table.of(rows) if isinstance(rows, pd.DataFrame) else read.read_table(Path(rows))
    with on_cluster(scheduler), opened(process, progress) as (pipeline, results):
        return apply.predict(pipeline, apply.recommended(results()), new, list(map(Path, graph_files)))
