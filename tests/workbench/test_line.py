"""Jobs take turns fairly, and let go of what they hold."""

import gc
import queue
import threading
import weakref

import pytest

from lodmine.ui.jobs import Job
from lodmine.ui.line import Line
from lodmine.ui.visitor import Visitor, jobs_of

PATIENCE = 60


class Work:
    """Work that takes one step each time it is told to, so that no test depends on time."""

    def __init__(self, line, owner):
        self.attempts = 0
        self._orders = queue.Queue()
        self._working = threading.Event()
        self._done = threading.Semaphore(0)
        self.job = Job(None, self._run, line, owner)

    def _run(self, job):
        self.attempts += 1
        self._working.set()
        try:
            while (order := self._orders.get(timeout=PATIENCE)) != "end":
                if order != "report":
                    job.kept(order)
                job.progress("Working", 0, 0)
                self._done.release()
        finally:
            self._working.clear()
            threading.Thread(target=self._when_over, args=(threading.current_thread(),)).start()

    def _when_over(self, thread):
        thread.join()
        self._done.release()

    def do(self, order):
        """Report progress, with a number of finished parts if one is given; or end."""
        assert self._working.wait(PATIENCE)
        self._orders.put(order)
        assert self._done.acquire(timeout=PATIENCE)


def positions(*works):
    return [work.job.position for work in works]


def line(**changes):
    return Line(**{"places": 2, "long_places": 1, "each": 1, "turn": 10**6} | changes)


def test_the_first_to_come_is_served_first_and_each_sees_their_place():
    runs = line()
    works = [Work(runs, owner) for owner in "abcde"]
    assert positions(*works) == [0, 0, 1, 2, 3]
    assert works[3].job.step == "Waiting for a turn: number 2 in the line"
    works[1].do("end")
    assert positions(*works) == [0, 0, 0, 1, 2]
    for at in (0, 2, 3, 4):
        works[at].do("end")
    assert [(work.attempts, work.job.running) for work in works] == [(1, False)] * 5


def test_one_visitors_many_runs_take_one_place_and_one_turn_at_a_time():
    runs = line()
    many = [Work(runs, "a") for _ in range(3)]
    second, third = Work(runs, "b"), Work(runs, "c")
    assert positions(second, third) == [0, 2]
    many[0].do("end")
    assert positions(third, many[1], many[2]) == [0, 1, 2]
    for work in (second, third, many[1], many[2]):
        work.do("end")


def test_a_cancelled_job_leaves_the_line_at_once_but_frees_its_place_only_when_it_has_stopped():
    runs = line(places=1)
    first, second, third = (Work(runs, owner) for owner in "abc")
    second.job.cancel()
    assert positions(second, third) == [0, 1]
    first.job.cancel()
    assert (first.job.running, third.job.position) == (False, 1)
    first.do("report")
    third.do("end")
    assert [work.attempts for work in (first, second, third)] == [1, 0, 1]


def test_long_runs_leave_a_place_to_short_ones_and_take_turns_at_the_other():
    runs = line(turn=0)
    first, second = Work(runs, "a"), Work(runs, "b")
    for work in (first, second):
        work.do("report")
    assert positions(first, second) == [0, 0]  # nobody waits

    short = Work(runs, "c")
    for work in (first, second):
        work.do("report")
    assert positions(first, second, short) == [0, 1, 0]
    short.do("end")
    first.do("report")
    assert positions(first, second) == [0, 1]  # it would lose work by stopping here

    first.do(1)
    assert positions(first, second) == [1, 0]
    second.do("end")
    first.do("end")
    assert [(work.attempts, work.job.error) for work in (first, second)] == [(2, "")] * 2


@pytest.mark.parametrize("failure", [MemoryError, KeyError("/a/folder/of/the/server")])
def test_a_failed_job_frees_its_place_and_tells_nothing_of_the_server(failure):
    def fail(_):
        raise failure

    runs = line(places=1)
    failed, following = Job(None, fail, runs, "a"), Job(None, lambda _: 42, runs, "b")
    for job in (failed, following):
        job.wait(PATIENCE)
    assert following.value == 42
    assert failed.error
    assert "folder" not in failed.error


def test_a_project_and_its_jobs_are_let_go_once_no_tab_or_running_job_has_them(tmp_path):
    visitor, proceed, threads = Visitor(tmp_path), threading.Event(), queue.Queue()

    def work(_):
        threads.put(threading.current_thread())
        proceed.wait(PATIENCE)

    job = weakref.ref(jobs_of(visitor.empty()).ensure("run", None, work, line(), visitor))
    project = weakref.ref(visitor.latest())
    gc.collect()
    assert project() is None
    assert jobs_of(visitor.latest()).running == ["run"]
    proceed.set()
    threads.get(timeout=PATIENCE).join()
    gc.collect()
    assert job() is None


def test_deleting_a_project_cancels_its_jobs(tmp_path):
    visitor = Visitor(tmp_path)
    project = visitor.empty()
    waiting = jobs_of(project).ensure("run", None, print, line(places=0), visitor)
    visitor.delete(project)
    assert waiting.cancelled
    assert not waiting.position
