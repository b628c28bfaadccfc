"""A project as one file, which opens on another machine with no network."""

import errno
import gzip
import io
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, reduce
from operator import or_
from os import PathLike
from pathlib import Path
from typing import IO

from lodmine.errors import InputError
from lodmine.evaluation.leaks import GUARD_NEEDS
from lodmine.evaluation.results import Results
from lodmine.features.needs import needs_of
from lodmine.features.traits import UPWARDS
from lodmine.graph.around import DRAWING
from lodmine.graph.graph import Graph
from lodmine.graph.names import resolve_predicate
from lodmine.graph.needs import Needs
from lodmine.process.description import GraphSpec, Process
from lodmine.process.file import process_text, read_process
from lodmine.process.pipeline import Pipeline
from lodmine.process.plan import choices
from lodmine.process.project import MANIFEST, Project, file_names, saving_project
from lodmine.progress import Progress
from lodmine.saving import drafting
from lodmine.sources.write import neighbourhood, ntriples
from lodmine.table.write import table_bytes

SUFFIX = ".lodmine"
WHOLE_GRAPH_BYTES = 25_000_000
"""Smaller graph files are kept whole, so that new rows can be linked and scored from the project."""
MOST_UNPACKED_BYTES = 2_000_000_000
MOST_MEMBERS = 10_000

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def needed_part(pipeline: Pipeline, spec: GraphSpec) -> Graph:
    """The triples around the linked rows that the process's features, the guard and the drawings read."""
    links = [links for link, links in pipeline.checked_links if pipeline.process.graph_of(link) == spec]
    iris = sorted({iri for each in links for row in each.iris for iri in row})
    chosen = choices(pipeline.feature_specs)
    wanted = [needs_of(choice) for _, _, choice in chosen]
    if any("hierarchy" in spec.strategies or choice.fitted["select"] != "none" for spec, _, choice in chosen):
        wanted += [Needs.along(*route, UPWARDS) for needs in wanted for route in needs.routes]
    return neighbourhood(
        pipeline.source(spec), iris, reduce(or_, wanted, DRAWING | GUARD_NEEDS), pipeline.progress
    )


def graph_bytes(graph: Graph) -> bytes:
    """The graph as compressed Turtle: its prefixes, then one triple a line."""
    prefixes = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in graph.prefixes.items())
    return gzip.compress(prefixes.encode() + ntriples(graph), compresslevel=3, mtime=0)


def saved_in_part(process: Process) -> list[GraphSpec]:
    """The graphs that a project file does not keep whole: endpoints, and large files."""
    return [spec for spec in process.graph if spec.endpoint or _bytes_of(process, spec) > WHOLE_GRAPH_BYTES]


def project_bytes(project: Project, pipeline: Pipeline) -> bytes:
    """The project as a zip archive, with only the needed part of endpoints and large graphs."""
    manifest, process = project.manifest, pipeline.process
    cut = saved_in_part(process)
    if cut and (process.link or process.table.from_graph):
        process = _portable(project, pipeline, cut)
        text = process_text(process)
        links = {
            pipeline.link_title(spec): project.record(process, pipeline.found(spec).pack())
            for spec in pipeline.link_specs
        }
        runs = [
            run.model_copy(update={"process": text}) if project.is_current(run) else run
            for run in manifest.runs
        ]
        manifest = manifest.model_copy(update={"process": text, "links": links, "runs": tuple(runs)})
    records = [*manifest.runs, *manifest.links.values()]
    linked = (name for record in manifest.links.values() for name in file_names(project.read(record.process)))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
        for name in sorted(
            {
                *file_names(process),
                *linked,
                *filter(None, (manifest.new_rows, *manifest.new_graphs)),
                *(record.file for record in records),
            }
        ):
            archive.write(project.inside(name), name)
    return buffer.getvalue()


def open_project(file: Path | IO[bytes], folder: Path) -> Project:
    """Unpack a project file into a new folder, which appears only if all is well."""
    with saving_project(), drafting(folder) as draft:
        try:
            with zipfile.ZipFile(file) as archive:
                _unpack(archive, draft)
        except (OSError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError) as error:
            if getattr(error, "errno", None) in _NO_ROOM:
                raise
            cause = getattr(error, "strerror", None) or error  # which leaves out the server's folders
            what = f'The project "{file.name}"' if isinstance(file, Path) else "The project"
            raise InputError(
                f"{what} cannot be opened: {cause}. Check the file, or save it again."
            ) from error
        Project(draft)
    return Project(folder)


def _unpack(archive: zipfile.ZipFile, folder: Path) -> None:
    """zipfile reads no more of a member than its stated size, makes no links, and keeps all in the folder."""
    members = archive.infolist()
    if len(members) > MOST_MEMBERS:
        raise InputError(f"This project has more than {MOST_MEMBERS:,} files, the limit.")
    if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
        raise InputError(f"This project unpacks to more than {MOST_UNPACKED_BYTES // 10**9} GB, the limit.")
    archive.extractall(folder)


@contextmanager
def opened(
    given: Process | str | PathLike[str], progress: Progress
) -> Iterator[tuple[Pipeline, Callable[[], Results]]]:
    """The pipeline of a process, a process file or a project file, and the way to its results."""
    if isinstance(given, Process) or Path(given).suffix.lower() != SUFFIX:
        pipeline = Pipeline(
            given if isinstance(given, Process) else read_process(Path(given)), progress=progress
        )
        yield pipeline, pipeline.results
        return
    with tempfile.TemporaryDirectory() as folder:
        project = open_project(Path(given), Path(folder, "project"))
        pipeline, run = project.pipeline(progress=progress), project.run
        yield pipeline, partial(project.results, run) if run and project.is_current(run) else pipeline.results


def _bytes_of(process: Process, spec: GraphSpec) -> int:
    return sum(process.path(name).stat().st_size for name in spec.files)


def _portable(project: Project, pipeline: Pipeline, cut: list[GraphSpec]) -> Process:
    process = pipeline.process
    graphs = [_saved(project, pipeline, spec) if spec in cut else spec for spec in process.graph]
    if not pipeline.graph_rows or pipeline.home not in cut:
        return process.changed(graph=graphs)
    # A part of the graph would give other rows, so they become a file.
    path = project.add_file("rows.parquet", table_bytes(pipeline.table.frame, ".parquet"))
    table = process.table.changed(path=path, instances=None, query=None, target=pipeline.target_column)
    return process.changed(graph=graphs, table=table, link=pipeline.link_specs)


def _saved(project: Project, pipeline: Pipeline, spec: GraphSpec) -> GraphSpec:
    graph = needed_part(pipeline, spec)
    excluded = []
    for name in pipeline.excluded(spec):
        with suppress(InputError):  # the part may have no triple of it
            excluded.append(resolve_predicate(graph, name))
    return GraphSpec(
        name=spec.name,
        files=(project.add_file(f"{spec.name}.ttl.gz", graph_bytes(graph)),),
        exclude=tuple(excluded),
        partial=True,
        saved_from=spec.endpoint or spec.saved_from,
    )
