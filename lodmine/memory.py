"""How much memory the process may take, and how much of that is left for data."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from lodmine.errors import InputError

MEMORY_VARIABLE = "LODMINE_MEMORY"
PROGRAM_BYTES = 300_000_000
"""What Python and the libraries take before any data is read."""
LEAST_ROOM = 100_000_000

_MOST_PIECE_BYTES = 32_000_000


class PastLimit(InputError):
    """Some work was refused, since it would take more memory than is allowed."""


def memory_bytes(text: str) -> int:
    """The bytes that a limit such as "500MB" or "2 GB" stands for."""
    from pydantic import ByteSize, TypeAdapter, ValidationError  # too slow to import for `--help`

    least = PROGRAM_BYTES + LEAST_ROOM
    try:
        size = int(TypeAdapter(ByteSize).validate_python(text))
    except (ValidationError, OverflowError):
        size = 0
    # The library reads "2,5GB" as 2 bytes, which this refuses too.
    if size < least:
        raise InputError(
            f'"{text}" will not do as a memory limit ({MEMORY_VARIABLE}). '
            f'Give a size of at least {in_words(least)} with its unit, such as "500MB" or "2.5 GB".'
        )
    return size


def limit() -> int:
    """The stated limit or, if it is lower, that of the machine."""
    return _limit(os.environ.get(MEMORY_VARIABLE, "").strip())


def room() -> int:
    return max(limit() - PROGRAM_BYTES, LEAST_ROOM)


def piece_bytes() -> int:
    """How much to work on at once. The work makes several copies of it."""
    return min(room() // 80, _MOST_PIECE_BYTES)


def check_room(needed: int, what: str, way_out: str) -> None:
    """Refuse work before it breaks the limit."""
    if needed > max(room(), LEAST_ROOM):
        ample = PROGRAM_BYTES + 2 * needed  # often, only the need so far is known
        raise PastLimit(
            f"{what} would take more than the memory limit of {in_words(limit())}. "
            f"{way_out}, or raise the limit with --memory or {MEMORY_VARIABLE}: try {in_words(ample)}."
        )


def release() -> None:
    """Near the limit, give back to the system what the allocators keep of freed memory."""
    import psutil
    import pyarrow as pa

    if psutil.Process().memory_info().rss > limit() / 2:
        pa.default_memory_pool().release_unused()
        # Arrow's own allocator is faster, but holds on to much. The C library's is NumPy's too.
        pa.set_memory_pool(pa.system_memory_pool())
        pa.system_memory_pool().release_unused()


def in_words(size: int) -> str:
    """Rounded up, so that it can be given as a limit."""
    return f"{-(-size // 10**6)} MB" if size < 10**9 else f"{-(-size // 10**8) / 10:g} GB"


@cache
def _limit(stated: str) -> int:
    import psutil

    limits = [psutil.virtual_memory().total, *container_limits(Path("/"))]
    if hasattr(psutil, "RLIMIT_DATA") and (cap := psutil.Process().rlimit(psutil.RLIMIT_DATA)[0]) > 0:
        limits.append(cap * 2 // 3)  # `ulimit -d` also counts what is reserved and never used
    return min(*limits, memory_bytes(stated)) if stated else min(limits)


def container_limits(root: Path) -> Iterator[int]:
    """The limits of the process's control groups and of those above them, which psutil does not see."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, kind, name = line.split(":", 2)
            file = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(kind)
            group = PurePosixPath(name.lstrip("/"))
            for each in (group, *group.parents) if file else ():
                with suppress(OSError, ValueError):  # absent, or "max"
                    yield int(Path(root, "sys/fs/cgroup", kind, each, file or "").read_text())
