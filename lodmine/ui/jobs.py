"""Work that outlasts one drawing of a page. It runs in threads that never touch Streamlit."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from lodmine.errors import Cancelled, InputError

_RUNS_AT_ONCE = 2
_turns = threading.Semaphore(_RUNS_AT_ONCE)


class Job:
    """One piece of work. `token` says what it was started for."""

    def __init__(self, token: object, work: Callable[["Job"], Any], *, queued: bool = False) -> None:
        self.token = token
        self.step, self.share = "Waiting for other runs to finish" if queued else "Working", 0.0
        self.value: Any = None
        self.so_far: Any = None
        self.error = ""
        self.cancelled = False
        self.started = time.monotonic()
        self._ended = threading.Event()
        threading.Thread(target=self._run, args=(work, queued), daemon=True).start()

    @property
    def running(self) -> bool:
        return not self._ended.is_set()

    def wait(self, seconds: float) -> None:
        """Wait until it ends, or until it has run this long."""
        self._ended.wait(max(0.0, self.started + seconds - time.monotonic()))

    def cancel(self) -> None:
        """It counts as ended at once; its thread stops at its next report of progress."""
        if self.running:
            self.cancelled, self.error = True, "Cancelled. Starting again goes on from what was finished."
            self._ended.set()

    def progress(self, step: str, done: float, total: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.step = step
        if total:
            self.share = min(done / total, 1.0)

    def _run(self, work: Callable[["Job"], Any], queued: bool) -> None:
        try:
            with _turns if queued else nullcontext():
                self.progress("Working", 0, 0)
                self.value = work(self)
        except Cancelled:
            pass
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
            self._ended.set()


class Jobs(dict[str, Job]):
    """A project's jobs, one under each name."""

    def ensure(self, name: str, token: object, work: Callable[[Job], Any], *, queued: bool = False) -> Job:
        """The job for this token. One that was started for another is cancelled."""
        job = self.get(name)
        if job is None or job.token != token:
            self.drop(name)
            job = self[name] = Job(token, work, queued=queued)
        return job

    def drop(self, name: str) -> None:
        if job := self.pop(name, None):
            job.cancel()

    def drop_all(self) -> None:
        for name in list(self):
            self.drop(name)

    @property
    def running(self) -> list[str]:
        return [name for name, job in list(self.items()) if job.running]
