"""The commands that work on a process."""

import os
import sys
import tomllib
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lodmine.cli.bars import progress_bars
from lodmine.errors import InputError, plural
from lodmine.evaluation.cluster import on_cluster
from lodmine.evaluation.results import Finding, Results
from lodmine.features.choice import Choice
from lodmine.features.registry import STRATEGIES
from lodmine.process import apply
from lodmine.process.description import Process
from lodmine.process.inputs import READING_KEYS
from lodmine.process.pipeline import Pipeline
from lodmine.process.plan import choices
from lodmine.process.project_file import opened
from lodmine.process.similar import recommendations
from lodmine.store import file_digest
from lodmine.table.read import read_table
from lodmine.table.write import check_format, write_table

_MOST_PRINTED = 15
_RUN_TABLES = ("results.csv", "outliers.csv", "clusters.csv")


def run(options: Namespace) -> None:
    from lodmine.export.report import report, tables, write_run  # only this command needs Plotly
    from lodmine.export.score_table import ScoreTable

    _check_folder(options.out)
    with on_cluster(options.scheduler), _opened(options) as (pipeline, get_results):
        results = get_results()
        shown = tables(pipeline, results)
        write_run(results, report(pipeline, results, options.process.stem, shown), options.out)
    _tell([*results.notes, *_kept_out(results.findings), *results.failures])
    if len(results.judged):
        print(ScoreTable.of(results, results.metric).text(), end="\n\n")
    for title, frame in shown.items():
        print(title, frame.head(_MOST_PRINTED).to_string(index=False, na_rep=""), "", sep="\n")
    print(results.verdict.sentence, *results.verdict.details, sep="\n")
    _tell([f"Wrote the scores, summary and report to {options.out}"])


def link(options: Namespace) -> None:
    _check_table_path(options.out)
    with _opened(options) as (pipeline, _):
        table, notes = apply.linked_table(pipeline), list(pipeline.input_notes())
        write_table(table, options.out, pipeline.table)
    _tell([*notes, f"Wrote {plural(len(table), 'row')} to {options.out}"])


def features(options: Namespace) -> None:
    _check_table_path(options.out)
    name, strategy = Choice(options.set).set, options.strategy and STRATEGIES[options.strategy].name
    with _opened(options) as (pipeline, _):
        in_file = (
            choice.options for _, _, choice in choices(pipeline.process.features) if choice.set == name
        )
        choice = Choice(name, {**next(in_file, {}), **dict(map(_setting, options.option))})
        table = apply.enriched_table(pipeline, choice, strategy)
        notes = [*pipeline.input_notes(), *_kept_out(pipeline.preview_leaks.findings)]
        write_table(table, options.out, pipeline.table)
    _tell(
        [
            *notes,
            f"Wrote {plural(len(table.frame), 'row')} with {plural(len(table.names), 'feature')} to {options.out}",
        ]
    )


def predict(options: Namespace) -> None:
    _check_table_path(options.out)
    new = read_table(options.rows, **{key: getattr(options, key) for key in READING_KEYS})
    for path in options.graph:
        file_digest(path)  # refuses an unreadable file now, and not after the grid
    with on_cluster(options.scheduler), _opened(options) as (pipeline, get_results):
        results = get_results()
        table = apply.predict(pipeline, apply.recommended(results), new, options.graph)
    write_table(table, options.out, new)
    written = f"Wrote {plural(len(table), 'row')}, {table['linked'].sum():,} of them linked, to {options.out}"
    _tell([*new.notes, *_kept_out(results.findings), results.verdict.sentence, written])


def similar(options: Namespace) -> None:
    _check_table_path(options.out)
    with _opened(options) as (pipeline, _):
        spec = pipeline.process.similar
        spec = spec.changed(
            like=options.like or spec.like, top=spec.top if options.top is None else options.top
        )
        table = recommendations(pipeline, spec.like, spec.top)
    write_table(table, options.out)
    _tell([f"Wrote the similar rows, with the facts that they share, to {options.out}"])


@contextmanager
def _opened(options: Namespace) -> Iterator[tuple[Pipeline, Callable[[], Results]]]:
    with progress_bars() as progress, opened(options.process, progress) as (pipeline, get_results):
        _check_no_input(options, pipeline.process)
        endpoints = [pipeline.endpoint(spec) for spec in pipeline.process.graph if spec.endpoint]
        for endpoint in endpoints:
            if options.refresh:
                endpoint.refresh()
            elif endpoint.fetched_at:
                since = f"{endpoint.fetched_at:%Y-%m-%d %H:%M} UTC"
                _tell([f"Using answers of {endpoint.address} cached since {since}; --refresh asks anew."])
        yield pipeline, get_results


def _check_no_input(options: Namespace, process: Process) -> None:
    """Writing over a table would lose its other sheets, or all of it."""
    written = [options.out / name for name in _RUN_TABLES] if options.out.is_dir() else [options.out]
    read = [getattr(options, "rows", None), process.table.path and process.path(process.table.path)]
    for path in filter(os.path.exists, written):
        if any(given and os.path.exists(given) and path.samefile(given) for given in read):
            raise InputError(f'"{path}" is a table that this command reads. Choose another --out.')


def _check_table_path(path: Path) -> None:
    check_format(path.suffix)
    _check_folder(path.parent)


def _check_folder(folder: Path) -> None:
    """Refuse a place that cannot be written before the work is done, not after it."""
    nearest = next(filter(os.path.exists, [folder, *folder.absolute().parents]))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f'"{nearest}" is no folder that can be written to. Choose another --out.')


def _setting(written: str) -> tuple[str, Any]:
    key, _, value = written.partition("=")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:  # text, whose quotes the shell has taken
        return key.strip(), value.strip()


def _kept_out(findings: Iterable[Finding]) -> list[str]:
    return [f"Kept out of the features: {finding.what}. {finding.evidence}" for finding in findings]


def _tell(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr)
