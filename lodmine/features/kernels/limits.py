"""Refusing a kernel that would not fit in memory, with the settings that would."""

from collections.abc import Sequence

import numpy as np

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError, plural
from lodmine.features.kernels.walk import Walk
from lodmine.graph.names import labels

MOST_WALKS = 60_000_000
"""Paths, or words, over all rows. One takes about 70 bytes while they are counted."""
MOST_LABELS = 200_000_000
"""Vertices and edges over all rows and rounds. Rows share them, so one takes about 24 bytes."""


def too_deep(
    walk: Walk, total: float, resources: Ints, visits: Floats | Ints, steps: int, more: Sequence[str] = ()
) -> InputError:
    """The error for leaving `resources`, which lie `steps` out and are each visited so many times."""
    ways = [f'set "depth" to {steps}'] if steps else []
    ways += more
    if "in" in walk.directions:
        ways.append('turn "incoming" off')
    if not steps:
        return _refusal(walk, total, steps, [*ways, "use fewer rows"])
    hub = resources[[np.argmax(visits * walk.degrees(resources, steps))]]
    degree, name = walk.stated_degrees[hub[0]], labels(walk.graph, hub)[0]
    if degree > 1:
        ways.append(f'set "max_degree" below {degree}, so as not to walk through hubs such as "{name}"')
    return _refusal(walk, total, steps, ways)


def check_words(walk: Walk, total: float, depth: int, language: str | None) -> None:
    """Refuse to count `total` words if that is too many."""
    if total > MOST_WALKS:
        ways = ['turn "words" off', *([] if language else ['set "language"'])]
        raise _refusal(walk, total, depth - 1, ways + ([f'set "depth" to {depth - 1}'] if depth > 1 else []))


def _refusal(walk: Walk, total: float, steps: int, ways: Sequence[str]) -> InputError:
    advice = ", or ".join(ways)
    return InputError(
        f"At depth {steps + 1}, {plural(len(walk.entities), 'entity', 'entities')} would give about "
        f"{total / 1e6:,.0f} million counts, which is too many to hold. {advice[0].upper()}{advice[1:]}."
    )
