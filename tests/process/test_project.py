"""Projects: saved as they go, whole in one file, and confined to their own folder."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import lodmine
from lodmine.errors import InputError
from lodmine.process import project_file
from lodmine.process.description import Process
from lodmine.process.project import MANIFEST, Project
from lodmine.process.project_file import open_project, project_bytes
from tests import villages
from tests.servers import StandIn

STORED = Path(__file__).with_name("stored")
CORRECTED = [{"column": "village", "corrections": [{"cell": villages.UNKNOWN, "iri": villages.EX + "v61"}]}]


def finished(tmp_path, **changes):
    process = Process.of(villages.described(villages.write(tmp_path / "files"), **changes))
    project = Project.create(tmp_path / "project", "Villages")
    project.adopt(process, lambda name: process.path(name).read_bytes())
    project.add_run(project.process, project.pipeline().results())
    return project


def moved(project, tmp_path):
    return open_project(io.BytesIO(project_bytes(project, project.pipeline())), tmp_path / "elsewhere")


def assert_whole(copy, original):
    saved = original.results(original.run)
    assert copy.is_current(copy.run)
    pd.testing.assert_frame_equal(copy.results(copy.run).scores, saved.scores)
    pd.testing.assert_frame_equal(copy.pipeline().results().scores, saved.scores)


def test_a_project_file_holds_the_process_corrections_and_runs(tmp_path):
    project = finished(tmp_path, link=CORRECTED)
    project.edit(lambda process: process.changed(features=[{"set": "values"}]))
    project.add_run(project.process, project.pipeline().results())
    copy = moved(project, tmp_path)
    assert_whole(copy, project)
    assert copy.process.link[0].corrections[0].cell == villages.UNKNOWN
    assert [copy.is_current(run) for run in copy.manifest.runs] == [False, True]


@pytest.mark.parametrize(
    "table", [None, {"instances": villages.EX + "Village", "target": villages.EX + "livesOn"}]
)
def test_a_project_on_an_endpoint_opens_offline(tmp_path, table):
    with StandIn(villages.turtle()) as endpoint:
        rows = {"table": table, "link": []} if table else {"link": CORRECTED}
        project = finished(tmp_path, graph=[{"endpoint": endpoint.address}], **rows)
        copy = moved(project, tmp_path)
    assert copy.process.graph[0].saved_from == endpoint.address
    assert_whole(copy, project)


def test_only_the_needed_part_of_a_large_graph_is_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(project_file, "WHOLE_GRAPH_BYTES", 100)
    project = finished(tmp_path, graph=[{"files": ["villages.ttl"], "exclude": ["ex:people"]}])
    copy = moved(project, tmp_path)
    sizes = [len(each.pipeline().source(each.process.graph[0])) for each in (copy, project)]
    assert sizes[0] < sizes[1]
    assert_whole(copy, project)


def test_a_stored_project_of_format_1_opens_whole(tmp_path):
    project = open_project(STORED / "format-1.lodmine", tmp_path / "opened")
    results = project.results(project.run)
    expected = pd.read_csv(STORED / "format-1-scores.csv")
    pd.testing.assert_frame_equal(results.scores[expected.columns], expected)
    assert [finding.predicate for finding in results.findings] == [villages.EX + "livesOn"]
    assert project.pipeline().checked_links[0][1].linked.all()
    new = pd.DataFrame({"village": villages.NEW})
    assert lodmine.predict(STORED / "format-1.lodmine", new)["prediction"].tolist()[:2] == [
        "fishing",
        "farming",
    ]


def test_a_stored_part_of_an_endpoint_opens_whole(tmp_path):
    project = open_project(STORED / "format-1-endpoint.lodmine", tmp_path / "opened")
    assert project.is_current(project.run)
    assert project.pipeline(peek=True).found(project.process.link[0]).linked.sum() == 60


def test_a_stored_process_file_of_format_1_runs(tmp_path):
    path = villages.write(tmp_path) / "process.toml"
    path.write_bytes((STORED / "format-1.toml").read_bytes())
    assert lodmine.run(path).summary["recommended"]["features"] == "types"


def rewritten(project, change):
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(project_bytes(project, project.pipeline()))) as old,
        zipfile.ZipFile(buffer, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(
                name, json.dumps(change(json.loads(old.read(name)))) if name == MANIFEST else old.read(name)
            )
    return buffer


@pytest.mark.parametrize("outside", ["../files/table.csv", "{folder}/files/table.csv", "~/table.csv"])
def test_a_project_reaches_no_file_beyond_its_own(tmp_path, outside):
    text = f'[table]\npath = "{outside.format(folder=tmp_path)}"'
    archive = rewritten(finished(tmp_path), lambda manifest: manifest | {"process": text})
    with pytest.raises(InputError, match="only to its own files"):
        open_project(archive, tmp_path / "opened")
    assert not (tmp_path / "opened").exists()


def test_a_later_format_and_a_damaged_file_are_named(tmp_path):
    with pytest.raises(InputError, match="Upgrade lodmine"):
        open_project(rewritten(finished(tmp_path), lambda _: {"format": 2}), tmp_path / "later")
    with pytest.raises(InputError, match="cannot be opened"):
        open_project(io.BytesIO(b"no archive"), tmp_path / "damaged")


def test_credentials_are_never_saved(tmp_path):
    with StandIn(villages.turtle()) as endpoint:
        project = finished(tmp_path, graph=[{"endpoint": endpoint.address}])
        credentials = lodmine.Credentials(token="very-secret-token")
        pipeline = project.pipeline(credentials={endpoint.address: credentials})
        pipeline.results()
        with zipfile.ZipFile(io.BytesIO(project_bytes(project, pipeline))) as archive:
            saved = [archive.read(name) for name in archive.namelist()]
        assert endpoint.requests[-1].headers["Authorization"] == credentials.header
    kept = (
        path
        for folder in (project.folder, pipeline.store.folder)
        for path in folder.rglob("*")
        if path.is_file()
    )
    assert not any(b"very-secret" in content for content in (*saved, *(path.read_bytes() for path in kept)))
