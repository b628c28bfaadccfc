"""One browser's projects."""

import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from weakref import WeakValueDictionary

import platformdirs

from lodmine.errors import InputError
from lodmine.examples import Example
from lodmine.process.description import Process
from lodmine.process.file import read_process
from lodmine.process.project import MANIFEST, Project, path_for, with_paths
from lodmine.process.project_file import open_project
from lodmine.store import digest
from lodmine.ui.jobs import Jobs

UNTITLED = "Untitled"

_in_use: WeakValueDictionary[Path, Project] = WeakValueDictionary()
_jobs: WeakValueDictionary[Path, Jobs] = WeakValueDictionary()
_opening = threading.Lock()


def project_at(folder: Path) -> Project:
    """All tabs and jobs work on one object, so that none saves over another's change."""
    with _opening:
        project = _in_use[folder] = _in_use.get(folder) or Project(folder)
    return project


def jobs_of(project: Project) -> Jobs:
    """They and their values last for as long as a tab has the project open, or one of them runs."""
    with _opening:
        return _jobs.setdefault(project.folder, Jobs())


def projects_folder() -> Path:
    return platformdirs.user_data_path("lodmine") / "projects"


@dataclass(frozen=True)
class Visitor:
    folder: Path

    @classmethod
    def of(cls, secret: str, login: str | None = None) -> "Visitor":
        """Two people who log in at one browser are two visitors."""
        return cls(projects_folder() / (digest(secret, login) if login else digest(secret)))

    def projects(self) -> Iterator[Project]:
        """The last used first."""
        manifests = self.folder.glob(f"[!.]*/{MANIFEST}")  # a draft's name begins with a dot
        for manifest in sorted(manifests, key=lambda path: -path.stat().st_mtime_ns):
            with suppress(InputError):  # one of a later release must not hide the others
                yield project_at(manifest.parent)

    def latest(self) -> Project:
        return next(self.projects(), None) or self.empty()

    def empty(self) -> Project:
        unused = (project for project in self.projects() if is_empty(project))
        return next(unused, None) or project_at(Project.create(self._new_folder(), UNTITLED).folder)

    def adopt(self, title: str, process: Process, content_of: Callable[[str], bytes]) -> Project:
        """A project with a copy of a process and its files: one that is just that already, or a new one."""
        wanted = with_paths(process, lambda name: path_for(name, content_of(name))).model_dump()
        for project in self.projects():
            if project.process.model_dump() == wanted:
                return project
        project = self.empty()
        project.adopt(process, content_of)
        project.update(title=title)
        return project

    def example(self, example: Example) -> Project:
        process = read_process(example.path)
        return self.adopt(example.title, process, lambda name: process.path(name).read_bytes())

    def open(self, file: IO[bytes]) -> Project:
        return project_at(open_project(file, self._new_folder()).folder)

    def delete(self, project: Project) -> None:
        jobs_of(project).drop_all()  # or a run would bring its folder back
        shutil.rmtree(project.folder, ignore_errors=True)

    def _new_folder(self) -> Path:
        return self.folder / secrets.token_hex(8)


def is_empty(project: Project) -> bool:
    return not project.process.model_dump(exclude_defaults=True) and not project.manifest.runs
