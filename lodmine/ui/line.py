"""The line in which jobs wait, so that a shared server does only so much at once, and for everyone in turn."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(eq=False)
class Ticket:
    owner: object
    start: Callable[[], None]
    """Called, and must return at once, each time that it gets a place."""
    since: float = 0
    is_long: bool = False


class Line:
    """First come, first served, with two exceptions.

    An owner holds at most `each` of the `places`, and after each turn their other tickets go to the back.
    Work that outlasts `turn` seconds is long. When others wait, it keeps at most `long_places`.
    """

    def __init__(self, *, places: int, long_places: int, each: int, turn: float) -> None:
        self._places, self._long_places, self._each, self._turn = places, long_places, each, turn
        self._waiting: list[Ticket] = []
        self._working: list[Ticket] = []
        self._lock = threading.Lock()

    def join(self, ticket: Ticket) -> None:
        with self._lock:
            self._waiting.append(ticket)
            self._admit()

    def withdraw(self, ticket: Ticket) -> None:
        """Leave the line. Work that has begun keeps its place until it has really stopped."""
        with self._lock:
            if ticket in self._waiting:
                self._waiting.remove(ticket)

    def release(self, ticket: Ticket, *, rejoin: bool = False) -> None:
        with self._lock:
            self._working.remove(ticket)
            self._waiting.sort(key=lambda other: other.owner == ticket.owner)
            if rejoin:
                ticket.is_long = True
                self._waiting.append(ticket)
            self._admit()

    def position(self, ticket: Ticket) -> int:
        """From 1, or 0 if it does not wait. Another owner's many tickets count once, since they take turns."""
        with self._lock:
            if ticket not in self._waiting:
                return 0
            ahead = [other.owner for other in self._waiting[: self._waiting.index(ticket)]]
        return 1 + ahead.count(ticket.owner) + len(set(ahead) - {ticket.owner})

    def must_give_way(self, ticket: Ticket, *, loses_nothing: bool) -> bool:
        """Whether work should stop for now. It loses work at most once, so it always comes to its end."""
        with self._lock:
            now = time.monotonic()
            if ticket not in self._working or now - ticket.since < self._turn:
                return False
            if not ticket.is_long and self._has_long_place(self._working):
                ticket.is_long = True
            others = [other for other in self._working if other is not ticket]
            return (loses_nothing or not ticket.is_long) and any(
                self._may_start(other, others) for other in self._waiting
            )

    def _admit(self) -> None:
        for ticket in list(self._waiting):
            if self._may_start(ticket, self._working):
                self._waiting.remove(ticket)
                self._working.append(ticket)
                ticket.since = time.monotonic()
                ticket.start()

    def _may_start(self, ticket: Ticket, working: list[Ticket]) -> bool:
        return (
            len(working) < self._places
            and sum(other.owner == ticket.owner for other in working) < self._each
            and (not ticket.is_long or self._has_long_place(working))
        )

    def _has_long_place(self, working: list[Ticket]) -> bool:
        return sum(other.is_long for other in working) < self._long_places
