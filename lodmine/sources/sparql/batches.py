"""Asking one query about many values, a few batches at once, in sizes that the server turns out to bear."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from lodmine.errors import Cancelled, listing
from lodmine.progress import Progress
from lodmine.sources.http import POLL, ServiceError, TooMuch
from lodmine.sources.sparql.answers import Row

AT_ONCE = 3
FIRST_SIZE = 200
LARGEST_SIZE = 1_000
MOST_FAILURES = 10

T = TypeVar("T")


class FetchFailed(ServiceError):
    """Some values could not be asked about. The others' rows are in `found`, and in the cache."""

    def __init__(self, failed: Sequence[str], reason: str, found: Mapping[str, list[Row]]) -> None:
        shown = listing((value.strip('<>"') for value in failed), most=MOST_FAILURES)
        super().__init__(f"Could not fetch {shown}. {reason} What was fetched is kept, so try again.")
        self.failed = tuple(failed)
        self.reason = reason
        self.found = found


def in_batches(
    values: Sequence[str],
    ask: Callable[[Sequence[str], Progress], T],
    progress: Progress,
    step: str,
    size: int = FIRST_SIZE,
) -> Iterator[tuple[Sequence[str], T]]:
    """Each batch with its answer. A batch that is too much is halved; what fails alone is reported last."""
    waiting = deque(values)
    halves: list[Sequence[str]] = []
    running: dict[Future[T], Sequence[str]] = {}
    failed: dict[str, TooMuch] = {}
    stopped = threading.Event()
    done = 0

    def obey(*_: object) -> None:  # the caller's own callback stays on the caller's thread
        if stopped.is_set():
            raise Cancelled

    with ThreadPoolExecutor(AT_ONCE) as pool:
        try:
            while running or ((waiting or halves) and len(failed) < MOST_FAILURES):
                progress(step, done, len(values))
                while len(running) < AT_ONCE and (waiting or halves) and len(failed) < MOST_FAILURES:
                    batch = (
                        halves.pop()
                        if halves
                        else [waiting.popleft() for _ in range(min(size, len(waiting)))]
                    )
                    running[pool.submit(ask, batch, obey)] = batch
                for future in wait(running, POLL, FIRST_COMPLETED).done:
                    batch = running.pop(future)
                    try:
                        answer = future.result()
                    except TooMuch as error:
                        if len(batch) == 1:
                            failed[batch[0]] = error
                        else:
                            middle = len(batch) // 2
                            halves += [batch[middle:], batch[:middle]]
                            size = min(size, middle)
                        continue
                    done += len(batch)
                    size = min(max(size, len(batch) + len(batch) // 4 + 1), LARGEST_SIZE)
                    yield batch, answer
        finally:
            stopped.set()
    if failed:
        untried = [*(value for batch in halves for value in batch), *waiting]
        raise FetchFailed([*sorted(failed), *untried], str(failed[min(failed)]), {})
