"""Work that outlasts one drawing of a page. It runs in threads that never touch Streamlit."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from lodmine.errors import Cancelled, InputError
from lodmine.ui.line import Line, Ticket

RUNS = Line(places=2, long_places=1, each=1, turn=20)
"""For comparisons, each of which can use all cores."""
STEPS = Line(places=8, long_places=5, each=3, turn=20)
"""For all else. Most of it is over in a moment, or waits for an endpoint."""


class Job:
    """One piece of work. `token` says what it was started for.

    It may be stopped to let others go first, and is then begun again. So it should keep what it has done in
    the store.
    """

    def __init__(self, token: object, work: Callable[["Job"], Any], line: Line, owner: object) -> None:
        self.token = token
        self.share = 0.0
        self.value: Any = None
        self.so_far: Any = None
        self.error = ""
        self.cancelled = False
        self.started = time.monotonic()
        self.ended_at = float("inf")
        self._step, self._earlier_seconds = "Working", 0.0
        self._parts_kept, self._just_kept, self._giving_way = 0, False, False
        self._ended = threading.Event()
        self._line = line
        self._work: Callable[[Job], Any] | None = work
        self._ticket = Ticket(owner, lambda: threading.Thread(target=self._run, daemon=True).start())
        line.join(self._ticket)

    @property
    def running(self) -> bool:
        """Whether it works, or waits for its turn."""
        return not self._ended.is_set()

    @property
    def failed(self) -> bool:
        return bool(self.error) and not self.cancelled

    @property
    def position(self) -> int:
        """Its place in the line, from 1; 0 if it does not wait."""
        return self._line.position(self._ticket)

    @property
    def step(self) -> str:
        position = self.position
        return f"Waiting for a turn: number {position} in the line" if position else self._step

    @property
    def seconds(self) -> float:
        """How long it has worked so far, without its waits."""
        return self._earlier_seconds + time.monotonic() - self._ticket.since

    def wait(self, seconds: float) -> None:
        """Wait until it ends, or until it has run this long."""
        self._ended.wait(max(0.0, self.started + seconds - time.monotonic()))

    def cancel(self) -> None:
        """It counts as ended at once; its thread stops at its next report of progress."""
        if self.running:
            self.cancelled, self.error = True, "Cancelled. Starting again goes on from what was finished."
            self._line.withdraw(self._ticket)
            self._end()

    def progress(self, step: str, done: float, total: float) -> None:
        just_kept, self._just_kept = self._just_kept, False
        if self._line.must_give_way(self._ticket, loses_nothing=just_kept):
            self._giving_way = True
        if self.cancelled or self._giving_way:
            raise Cancelled
        self._step = step
        if total:
            self.share = min(done / total, 1.0)

    def kept(self, parts: int) -> None:
        """Tell how many parts of the work are in the store. Just after a new one, stopping costs nothing."""
        if parts > self._parts_kept:
            self._parts_kept, self._just_kept = parts, True

    def _run(self) -> None:
        self._giving_way, again = False, False
        try:
            if work := self._work:
                self.value = work(self)
                self.so_far = None
        except Cancelled:
            again, self._earlier_seconds = not self.cancelled, self.seconds
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = "The server ran out of memory. Try a smaller graph, or less depth."
        except Exception as error:
            logging.getLogger("lodmine").exception("A job failed")
            self.error = (
                f"lodmine met a fault of its own ({type(error).__name__}). The server's log has more."
            )
        finally:
            self._line.release(self._ticket, rejoin=again)
            if not again:
                self._end()

    def _end(self) -> None:
        self._work, self.ended_at = None, time.monotonic()
        self._ended.set()


class Jobs(dict[str, Job]):
    """A project's jobs, one under each name."""

    def ensure(self, name: str, token: object, work: Callable[[Job], Any], line: Line, owner: object) -> Job:
        """The job for this token. One that was started for another is cancelled."""
        job = self.get(name)
        if job is None or job.token != token:
            self.drop(name)
            job = self[name] = Job(token, partial(self._doing, work), line, owner)
        return job

    def _doing(self, work: Callable[[Job], Any], job: Job) -> Any:
        """Through this, unfinished work keeps its project's jobs alive, to be found by a tab that returns."""
        return work(job)

    def drop(self, name: str) -> None:
        if job := self.pop(name, None):
            job.cancel()

    def drop_all(self) -> None:
        for name in list(self):
            self.drop(name)

    @property
    def running(self) -> list[str]:
        return [name for name, job in list(self.items()) if job.running]
