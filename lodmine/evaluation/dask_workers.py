"""A Dask cluster as joblib's workers.

joblib's own Dask backend would not do. It scatters large arguments, which are lost with the worker that holds
them; it waits for ever for a task that the scheduler has given up; and a cancelled run goes on in the cluster.
"""

import pickle
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from distributed import Client, Future, KilledWorker
from distributed.client import FutureCancelledError
from joblib import Parallel, ParallelBackendBase
from threadpoolctl import threadpool_limits

from lodmine.errors import InputError
from lodmine.store import code_digest

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 60
_KEPT = "The finished cells are kept for the next run."

warnings.filterwarnings("ignore", message="Sending large graph", module="distributed")


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(
            f'No Dask scheduler answers at "{address}". Give the address that "dask scheduler" printed, such as '
            "tcp://127.0.0.1:8786, or give none to run on this machine."
        ) from error
    cluster = Cluster(client, address)
    try:
        yield cluster
    finally:
        cluster.close()


class Cluster:
    remote = True

    def __init__(self, client: Client, address: str) -> None:
        self.client, self._address = client, address
        self.ahead = self._threads()
        self._closed, self._deserted = threading.Event(), False
        threading.Thread(target=self._watch, daemon=True).start()

    def share(self, value: Any) -> Future:
        # As a task's argument it crosses the wire once, and the scheduler can give it to another worker.
        return self.client.submit(pickle.loads, pickle.dumps(value, protocol=5), pure=False)

    def start(self, tasks: Iterable[Any]) -> Generator[Any]:
        parallel = Parallel(-1, _Backend(self), return_as="generator", pre_dispatch="all", batch_size=1)
        return parallel(tasks)

    def close(self) -> None:
        """The scheduler drops all unfinished work of a client that leaves."""
        self._closed.set()
        self.client.close(timeout=CONNECT_SECONDS)

    def explained(self, error: BaseException) -> InputError:
        if isinstance(error, InputError):
            return error
        if self._deserted:
            cause = f"has had no worker for {WORKERLESS_SECONDS} seconds. Start some with: dask worker {self._address}"
        elif isinstance(error, KilledWorker):
            cause = "lost several workers to one task. Give them more memory, or choose smaller feature sets"
        elif isinstance(error, FutureCancelledError):
            cause = "dropped this run's work. Check that its scheduler still runs"
        else:
            reason = str(error).strip().partition("\n")[0]
            cause = (
                f"failed ({type(error).__name__}: {reason}). Check that it still runs, and that its scheduler "
                "and workers have this release of lodmine"
            )
        return InputError(f'The cluster at "{self._address}" {cause}. {_KEPT}')

    def _threads(self) -> int:
        return sum(self.client.nthreads().values())

    def _watch(self) -> None:
        """Dask would wait for workers without end."""
        last_seen = time.monotonic()
        while not self._closed.wait(1):
            with suppress(Exception):  # a scheduler that is gone fails the tasks by itself
                self.ahead = self._threads()
                last_seen = time.monotonic() if self.ahead else last_seen
                if time.monotonic() - last_seen > WORKERLESS_SECONDS:
                    self._deserted = True
                    self.client.cancel([Future(key, self.client) for key in list(self.client.futures)])


class _Backend(ParallelBackendBase):
    supports_retrieve_callback = True

    def __init__(self, cluster: Cluster) -> None:
        super().__init__()
        self._cluster = cluster

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, self._cluster.ahead)  # with one, joblib would do the work here

    def submit(self, func: Any, callback: Callable[[Future], None]) -> Future:
        [(function, arguments, _)] = func.items
        future = self._cluster.client.submit(_checked_call, code_digest(), function, *arguments, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future) -> list[Any]:
        try:
            return [future.result()]
        except BaseException as error:  # a cancelled future raises no plain Exception
            raise self._cluster.explained(error) from error


def _checked_call(code: str, function: Callable[..., Any], *arguments: Any) -> Any:
    if code != code_digest():
        raise InputError(
            "A worker of the cluster has another release of lodmine, whose scores might differ. "
            "Install this one there, and start the worker again."
        )
    _use_one_blas_thread()
    return function(*arguments)


@cache
def _use_one_blas_thread() -> None:
    """As a local run does, and Dask's own nanny too: sums split over threads differ in their last digits."""
    threadpool_limits(1, "blas")
