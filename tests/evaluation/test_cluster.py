"""The grid on a real Dask scheduler with two worker processes."""

import asyncio
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from distributed import Client, get_task_stream

import lodmine
from lodmine.cli import main
from lodmine.errors import Cancelled, InputError
from lodmine.evaluation import dask_workers
from lodmine.evaluation.cells import Predictions
from lodmine.evaluation.cluster import on_cluster
from lodmine.process.description import Process
from lodmine.process.file import process_text
from lodmine.process.pipeline import Pipeline
from lodmine.store import Store
from tests import villages
from tests.servers import dask_cluster, free_ports

pytestmark = pytest.mark.filterwarnings("ignore:.*tasks.*cancelled")

HIERARCHY = "\nex:Coastal rdfs:subClassOf ex:Village . ex:Village rdfs:subClassOf ex:Place ."


@pytest.fixture(scope="module")
def cluster():
    with dask_cluster() as started:
        yield started


@pytest.fixture
def world(tmp_path):
    (villages.write(tmp_path) / "villages.ttl").write_text(villages.turtle() + HIERARCHY, encoding="utf-8")
    return tmp_path


def pipeline(folder, name, progress=lambda *_: None, **changes):
    return Pipeline(Process.of(villages.described(folder, **changes)), Store(folder / name), progress)


def assert_same_predictions(one, other):
    assert [each.cell.name for each in one.cells] == [each.cell.name for each in other.cells]
    assert one.failures == other.failures
    for here, there in zip(one.cells, other.cells, strict=True):
        if here.predictions:
            np.testing.assert_equal(here.predictions.pack(), there.predictions.pack())


def test_every_kind_of_cell_scores_as_it_does_here(cluster, world):
    (world / "copy.ttl").write_bytes((world / "villages.ttl").read_bytes())
    changes = {
        "table": {"path": "table.csv", "target": "trade", "columns": ["rain"]},
        "graph": [{"name": "a", "files": ["villages.ttl"]}, {"name": "b", "files": ["copy.ttl"]}],
        "link": [{"column": "village", "graph": "a"}, {"column": "village", "graph": "b"}],
        "features": [
            {
                "set": "types",
                "strategies": ["tfidf", "hierarchy", "fan_in", "tfrf"],
                "select": ["none", "shsel"],
            },
            {"set": "values+literals", "fuse": "vote", "strategies": ["count"]},
            {"set": "wl"},
            {"set": "categories", "strategies": ["binary"]},
        ],
        "evaluate": {"learners": ["knn", {"name": "svm", "inner_folds": 2}], "folds": 2},
    }
    here = pipeline(world, "here", **changes).results()
    with Client(cluster.address) as client, on_cluster(cluster.address):
        client.get_task_stream()
        there = pipeline(world, "there", **changes).results()
        assert len({task["worker"] for task in client.get_task_stream()}) == 2
    assert_same_predictions(here, there)
    assert 0 < len(here.failures) < len(here.cells) / 4


def test_the_command_and_the_function_take_a_scheduler(cluster, world, monkeypatch):
    (world / "p.toml").write_text(process_text(Process.of(villages.described(world))))
    monkeypatch.setattr("lodmine.evaluation.cluster.Threads.start", lambda *_: pytest.fail("it ran here"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(world / "one"))
    assert main(["run", str(world / "p.toml"), "--out", str(world), "--scheduler", cluster.address]) == 0
    monkeypatch.setenv("XDG_CACHE_HOME", str(world / "other"))
    scores = lodmine.run(world / "p.toml", scheduler=cluster.address).scores
    assert pd.read_csv(world / "results.csv")["mean"].tolist() == pytest.approx(scores["mean"].tolist())


@contextmanager
def counting_relay(address):
    """Another address of the scheduler, and the sizes of all that is sent to it there."""
    sent, loop = [], asyncio.new_event_loop()

    async def pipe(source, sink, sizes):
        while data := await source.read(65536):
            sizes.append(len(data))
            sink.write(data)
        sink.close()

    async def relay(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", address.rpartition(":")[2])
        await asyncio.gather(pipe(reader, requests, sent), pipe(answers, writer, []), return_exceptions=True)

    server = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield f"tcp://127.0.0.1:{server.sockets[0].getsockname()[1]}", sent
    loop.call_soon_threadsafe(server.close)


def test_a_matrix_is_sent_once_for_all_its_tasks(cluster, world):
    with (world / "villages.ttl").open("a") as file:
        file.writelines(
            f"\nex:v{at} ex:has ex:p{at * 7 + part} ." for at in range(60) for part in range(1500)
        )
    running = pipeline(world, "there", features=[{"set": "values"}], evaluate={"learners": ["naive_bayes"]})
    [block] = running.split_blocks(running.cells[-1].features)[0]
    size = block.matrix.data.nbytes + block.matrix.indices.nbytes
    with counting_relay(cluster.address) as (address, sent), on_cluster(address):
        assert len(running.results().cells) * len(running.protocol.splits) == 40
    assert size < sum(sent) < 1.5 * size


def test_a_cancelled_run_leaves_no_work_behind(cluster, world):
    def progress(step, done, total):
        if step.startswith("Comparing") and done:
            raise Cancelled

    slow = {"learners": [{"name": "random_forest", "trees": 200}], "repeats": 5}
    with Client(cluster.address) as client, get_task_stream(client) as stream:
        with pytest.raises(Cancelled), on_cluster(cluster.address):
            pipeline(world, "there", progress, evaluate=slow).results()
        while client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)):
            time.sleep(0.05)
    baseline, first_set = 50, 150
    assert 0 < len(stream.data) < baseline + first_set


def test_a_worker_with_other_code_is_refused(cluster, world, monkeypatch):
    monkeypatch.setattr(dask_workers, "code_digest", lambda: "other")
    with pytest.raises(InputError, match="another release"), on_cluster(cluster.address):
        pipeline(world, "there").results()


def test_losing_a_worker_loses_nothing_and_losing_more_ends_with_a_message(world, monkeypatch):
    monkeypatch.setattr(dask_workers, "WORKERLESS_SECONDS", 1)

    def killing(choose):
        """A progress that kills a process once some work is done."""
        victims = []

        def progress(step, done, total):
            if step.startswith("Comparing") and done > 20 and not victims:
                victims.append(choose())
                victims[0].kill()

        return progress, victims

    def holder_of_a_matrix():
        holders = client.run_on_scheduler(
            lambda dask_scheduler: [
                worker.name
                for key, task in dask_scheduler.tasks.items()
                if key.startswith("loads")
                for worker in task.who_has or ()
            ]
        )
        return cluster.workers.pop(holders[-1])

    with dask_cluster() as cluster, on_cluster(cluster.address):
        client = Client(cluster.address, set_as_default=False)
        progress, victims = killing(holder_of_a_matrix)
        assert_same_predictions(pipeline(world, "here").results(), pipeline(world, "one", progress).results())
        assert victims[0].wait() < 0
        client.close()

        progress, _ = killing(lambda: cluster.workers.popitem()[1])
        with pytest.raises(InputError, match="has had no worker"):
            pipeline(world, "two", progress).results()
        kept = pipeline(world, "two")
        assert kept.store.find(kept.cell_key(kept.cells[1]), Predictions)


def test_losing_the_scheduler_ends_with_a_message(world):
    with dask_cluster(workers=0) as cluster, on_cluster(cluster.address):
        threading.Timer(1, cluster.scheduler.kill).start()
        with pytest.raises(InputError, match="Check that its scheduler still runs"):
            pipeline(world, "there").results()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "http://127.0.0.1:{}/status", "127.0.0.1:x"])
def test_a_wrong_address_is_refused_before_any_work(address, monkeypatch):
    monkeypatch.setattr(dask_workers, "CONNECT_SECONDS", 0.3)
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        lodmine.run("absent.toml", scheduler=address.format(*free_ports(1)))


def test_without_the_extra_the_message_names_it():
    code = "import sys; sys.modules['distributed'] = None; from lodmine.cli import main; sys.exit(main())"
    line = [sys.executable, "-c", code, "run", "p.toml", "--out", ".", "--scheduler", "127.0.0.1:1"]
    ended = subprocess.run(line, capture_output=True, text=True)
    assert (ended.returncode, "lodmine[dask]" in ended.stderr) == (2, True)
