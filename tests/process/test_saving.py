"""A disk that takes no more, or a kill in the middle of a save, leaves the last good project."""

import io
import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from lodmine.errors import InputError
from lodmine.process.project import Project
from lodmine.process.project_file import project_bytes
from lodmine.saving import clear_drafts
from lodmine.ui.visitor import Visitor
from tests.process.test_project import finished

KILLED_WHILE_SAVING = """
import os, signal, sys
from pathlib import Path
from lodmine.saving import drafting, replacing

with drafting(Path(sys.argv[1], "opened")) as folder, replacing(Path(sys.argv[1], "project/project.json")) as file:
    folder.mkdir()
    (folder / "project.json").write_bytes(Path(sys.argv[1], "project/project.json").read_bytes())
    file.write(b'{"format": 1, "tit')
    file.flush()
    os.kill(os.getpid(), signal.SIGKILL)
"""


@contextmanager
def no_room():
    """The kernel lets no file grow past 100 bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_kind_of_save_harms_a_project_when_there_is_no_room(tmp_path):
    project, visitor = finished(tmp_path), Visitor(tmp_path)
    process, results, before = project.process, project.results(project.run), contents(tmp_path)
    packed = project_bytes(project, project.pipeline())
    for step in (
        lambda: project.edit(lambda process: process.changed(features=None)),
        lambda: project.add_file("more.csv", bytes(1000)),
        lambda: project.add_run(process, results),
        lambda: visitor.open(io.BytesIO(packed)),
    ):
        with (
            pytest.raises(InputError, match="could not be saved: File too large"),
            no_room(),
        ):
            step()
        assert contents(tmp_path) == before
        assert project.process == process


def test_a_kill_leaves_the_last_good_project_and_its_drafts_are_cleared_later(tmp_path):
    project = finished(tmp_path)
    before = contents(tmp_path)
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, tmp_path])
    assert killed.returncode == -signal.SIGKILL
    assert [each.folder for each in Visitor(tmp_path).projects()] == [project.folder]
    assert Project(project.folder).manifest == project.manifest

    clear_drafts(tmp_path, deep=True)
    drafts = list(tmp_path.rglob("*.draft"))
    assert len(drafts) == 2  # they are new, so another program may still be writing them
    for draft in drafts:
        os.utime(draft, (0, 0))
    project.update()
    assert [draft.parent for draft in tmp_path.rglob("*.draft")] == [tmp_path]
    clear_drafts(tmp_path, deep=True)
    assert contents(tmp_path) == before
