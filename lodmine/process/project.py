"""A person's work in a folder: the process, its files and its runs. Nothing in it is ever evicted."""

import hashlib
import json
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, NoReturn, TypeVar
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from lodmine.errors import InputError
from lodmine.evaluation.results import Results
from lodmine.linking.links import Links
from lodmine.process.description import Process
from lodmine.process.file import parse_process, process_text
from lodmine.process.pipeline import Pipeline
from lodmine.saving import SaveFailed, replacing, save
from lodmine.store import Arrays, Packable, array_digest, default_store, digest, file_digest

P = TypeVar("P", bound=Packable)

PROJECT_FORMAT = 1
MANIFEST = "project.json"


class Record(BaseModel):
    """Arrays in a file of the project, with the text of the process that they came from."""

    model_config = ConfigDict(frozen=True)

    file: str
    process: str
    time: datetime
    seconds: float = 0
    stale: bool = False
    """An endpoint was asked anew since."""


class Manifest(BaseModel):
    """All that changes stands in this one file, so that one atomic write saves any step."""

    model_config = ConfigDict(frozen=True)

    format: int = PROJECT_FORMAT
    title: str
    process: str
    runs: tuple[Record, ...] = ()
    combination: str | None = None
    """The cell of the last run that was chosen to be explained and applied."""
    new_rows: str | None = None
    new_graphs: tuple[str, ...] = ()
    """The files that were last brought to be scored."""
    new_reading: dict[str, str | int | None] = {}
    """How `new_rows` is read, in the keys of [table]."""
    links: dict[str, Record] = {}
    """For graphs saved in part, in which linking again could find less. By column and graph."""


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        try:
            stated = json.loads((folder / MANIFEST).read_bytes())
            if stated["format"] > PROJECT_FORMAT:
                raise InputError(
                    f"This project has format {stated['format']}, and this lodmine reads format "
                    f"{PROJECT_FORMAT}. Upgrade lodmine."
                )
            self.manifest = Manifest.model_validate(stated)
        except (OSError, KeyError, TypeError, UnicodeError, json.JSONDecodeError, ValidationError) as error:
            raise InputError("This is no lodmine project, or it is damaged. Open another copy.") from error
        self.read = lru_cache(maxsize=64)(self._read)
        self.process = self.read(self.manifest.process)

    @classmethod
    def create(cls, folder: Path, title: str) -> "Project":
        manifest = Manifest(title=title, process=process_text(Process.of({})))
        with saving_project():
            save(folder / MANIFEST, manifest.model_dump_json().encode())
        return cls(folder)

    def _read(self, text: str) -> Process:
        """A process of this project. It may refer to the project's own files only."""
        process = parse_process(text, "the project's process", self.folder)
        for name in file_names(process):
            self.inside(name)
        return process

    def inside(self, name: str) -> Path:
        path = (self.folder / name).resolve() if "\0" not in name else Path("/")
        if name.startswith("~") or not path.is_relative_to(self.folder.resolve()):
            raise InputError(f'A project may refer only to its own files, and "{name}" is none of them.')
        return path

    def edit(self, change: Callable[[Process], Process]) -> None:
        """Change the process and save it. If either fails, all stays as it was."""
        with self._lock:
            text = process_text(change(self.process))
            process = self.read(text)
            self.update(process=text)
            self.process = process

    def update(self, **changes: object) -> None:
        with self._lock, saving_project():
            manifest = self.manifest.model_copy(update=changes)
            save(self.folder / MANIFEST, manifest.model_dump_json(indent=1).encode())
            self.manifest = manifest

    def touch(self) -> None:
        """Mark it as the last used, which takes no room on a full disk."""
        with suppress(OSError):
            os.utime(self.folder / MANIFEST)

    def add_file(self, name: str, content: bytes) -> str:
        """Keep a file, and give its path in the project."""
        path = path_for(name, content)
        with saving_project():
            save(self.folder / path, content)
        return path

    def adopt(self, process: Process, content_of: Callable[[str], bytes]) -> None:
        """Take over a process, with a copy of each file that it names."""
        self.edit(lambda _: with_paths(process, lambda name: self.add_file(name, content_of(name))))

    def add_run(self, process: Process, results: Results, seconds: float = 0) -> None:
        """Keep a run, in place of any earlier run of the very same process."""
        record = self.record(process, results.pack()).model_copy(update={"seconds": seconds})
        with self._lock:
            others = [run for run in self.manifest.runs if run.process != record.process or run.stale]
            self.update(runs=(*others, record), combination=None)

    def record(self, process: Process, arrays: Arrays) -> Record:
        name = f"arrays/{digest({key: array_digest(array) for key, array in arrays.items()})}.npz"
        with saving_project(), replacing(self.folder / name) as file:
            np.savez(file, allow_pickle=False, **arrays)
        return Record(file=name, process=process_text(process), time=datetime.now(UTC))

    def is_current(self, run: Record) -> bool:
        return not run.stale and self.read(run.process).changed(similar=self.process.similar) == self.process

    @property
    def run(self) -> Record | None:
        """The run of the process as it stands, or else the latest."""
        runs = self.manifest.runs
        return next(filter(self.is_current, reversed(runs)), runs[-1] if runs else None)

    def results(self, run: Record) -> Results:
        return self._load(run, Results)

    def pipeline(self, process: Process | None = None, **settings: Any) -> Pipeline:
        return Pipeline(process or self.process, saved_links=self._saved_links, **settings)

    def _saved_links(self, key: str) -> Links | None:
        return self._load(self._link_records[key], Links) if key in self._link_records else None

    @cached_property
    def _link_records(self) -> dict[str, Record]:
        """Keys are worked out anew, since another release may make them otherwise."""
        found: dict[str, Record] = {}
        for title, record in self.manifest.links.items():
            pipeline = Pipeline(self.read(record.process), permit=_no_address)
            found |= {
                pipeline.found_key(spec): record
                for spec in pipeline.link_specs
                if pipeline.link_title(spec) == title
            }
        return found

    def _load(self, record: Record, kind: type[P]) -> P:
        path = self.inside(record.file)

        def load() -> P:
            try:
                with np.load(path, allow_pickle=False) as arrays:
                    if sum(member.file_size for member in arrays.zip.infolist()) > path.stat().st_size:
                        raise ValueError("Arrays are never saved compressed, so these may be of any size.")
                    return kind.unpack(dict(arrays))
            except (OSError, ValueError, KeyError, TypeError, EOFError, MemoryError, BadZipFile) as error:
                raise InputError(
                    "A saved result of this project is damaged. Run the comparison again."
                ) from error

        return default_store().remember(digest("saved", kind.__name__, file_digest(path)), load)


@contextmanager
def saving_project() -> Iterator[None]:
    """Words a failed save for a person who knows nothing of the project's files."""
    try:
        yield
    except SaveFailed as error:
        raise InputError(
            f"This step could not be saved: {error.cause}. Your work is as it was before. "
            "Delete a project that you no longer need, or have room made on the disk, and try again."
        ) from error


def _no_address(address: str) -> NoReturn:
    raise InputError(f'This project is damaged: its saved links rest on "{address}", and not on its files.')


def path_for(name: str, content: bytes) -> str:
    """Other content gets another path even under one name, so equal processes have equal inputs."""
    safe = re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(name).name).lstrip(".")[-60:] or "file"
    return f"files/{hashlib.sha256(content).hexdigest()[:12]}/{safe}"


def file_names(process: Process) -> Iterator[str]:
    if process.table.path:
        yield process.table.path
    for graph in process.graph:
        yield from graph.files


def with_paths(process: Process, rename: Callable[[str], str]) -> Process:
    """The process with each of its files under another path."""
    table = process.table.changed(path=process.table.path and rename(process.table.path))
    graphs = [graph.changed(files=list(map(rename, graph.files))) for graph in process.graph]
    return process.changed(table=table, graph=graphs)
