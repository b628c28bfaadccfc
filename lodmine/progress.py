"""One callback for both progress and cancelling."""

from typing import Protocol


class Progress(Protocol):
    """Told how far a step has come; `total` is 0 when unknown. It may raise `Cancelled` to stop the work."""

    def __call__(self, step: str, done: float, total: float, /) -> None: ...


def silent(step: str, done: float, total: float, /) -> None:
    """The progress of work that nobody watches."""
