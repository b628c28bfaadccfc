"""Progress on standard error: a bar in a terminal, and a line for each step in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from lodmine.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    logged: set[str] = set()
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(
        total=1, bar_format=layout, leave=False, disable=not sys.stderr.isatty(), miniters=0, delay=0.2
    ) as bar:

        def progress(step: str, done: float, total: float) -> None:
            share = min(done / total, 1) if total else 0
            if bar.disable and step not in logged:
                logged.add(step)
                print(f"{step} …", file=sys.stderr)
            bar.set_description_str(step, refresh=False)
            bar.update(share - bar.n)

        yield progress
