"""Timing work and reading its peak memory, on Linux."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

PROCESSES = Path(__file__).with_name("processes")

# A child's own rusage would start from its parent's peak.
_WITH_PEAK = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
"""


@dataclass(frozen=True)
class Setting:
    """What all parts of one benchmark run share."""

    data: Path
    scratch: Path
    sizes: tuple[int, ...]
    seed: int
    kgextension: Path

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def empty_cache(self) -> None:
        os.environ["XDG_CACHE_HOME"] = str(self.folder())


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The whole process's peak of resident memory meanwhile."""

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, {self.megabytes:,.0f} MB"


def measured(work: Callable[[], object]) -> Cost:
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak anew
    started = time.perf_counter()
    work()
    return Cost(time.perf_counter() - started, peak_of("self"))


def peak_of(process: int | str) -> float:
    return _peak(Path(f"/proc/{process}/status").read_text())


def program(code: str, *arguments: object) -> Cost:
    """The cost of a Python program of its own, with its start."""
    started = time.perf_counter()
    line = [sys.executable, "-c", _WITH_PEAK + code, *map(str, arguments)]
    ended = subprocess.run(line, capture_output=True, text=True)
    if ended.returncode:
        raise SystemExit(f"{code} {arguments} failed:\n{ended.stderr}")
    return Cost(time.perf_counter() - started, _peak(ended.stderr))


def command(*arguments: object) -> Cost:
    return program("from lodmine.cli import main; sys.exit(main())", *arguments)


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """Run in a process of its own, so that peaks of memory do not mix."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def show(header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    header = list(header)
    for cells in (header, ["---"] * len(header)):
        _line(cells)
    for cells in rows:
        _line(cells)
    print()


def judged(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"


def against(ours: float, theirs: float, least: float) -> tuple[str, str]:
    """How many times as fast lodmine is, and whether that meets the target."""
    return f"{theirs / ours:,.1f}", judged(f"{least} times", theirs >= least * ours)


def _line(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _peak(status: str) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[-1]) * 1024 / 1e6
