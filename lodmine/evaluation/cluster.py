"""Where the grid's work is done: in this machine's threads, or on a Dask cluster."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Any, Protocol

from joblib import Parallel, cpu_count

from lodmine import memory
from lodmine.errors import InputError

_BYTES_A_THREAD = 200_000_000


class Workers(Protocol):
    remote: bool
    ahead: int
    """How many tasks of later feature sets to hand out before those of an earlier one are done."""

    def share(self, value: Any) -> Any:
        """What to give tasks in place of a value that many of them take."""

    def start(self, tasks: Iterable[Any]) -> Generator[Any]:
        """Begin some of joblib's delayed calls. Their results come in order; closing them drops the rest."""


class Threads:
    """They start at once and share the matrices; the learners release the GIL for their heavy work."""

    remote, ahead = False, 0

    def share(self, value: Any) -> Any:
        return value

    def start(self, tasks: Iterable[Any]) -> Generator[Any]:
        threads = min(cpu_count(), max(1, memory.room() // _BYTES_A_THREAD))
        return Parallel(threads, backend="threading", return_as="generator")(tasks)


_chosen: ContextVar[Workers] = ContextVar("workers")


def current_workers() -> Workers:
    return _chosen.get(Threads())


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Grids that this thread runs meanwhile go to the Dask scheduler at an address, if there is one."""
    if not address or not address.strip():
        yield
        return
    if not find_spec("distributed"):
        raise InputError(
            'A scheduler needs the extra "lodmine[dask]". In lodmine\'s folder, run: pip install ".[dask]"'
        )
    from lodmine.evaluation.dask_workers import connected

    with connected(address.strip()) as workers:
        token = _chosen.set(workers)
        try:
            yield
        finally:
            _chosen.reset(token)
