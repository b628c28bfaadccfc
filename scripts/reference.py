"""Writes docs/reference.md from the process's description and the registries."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from lodmine.evaluation.registry import METRICS
from lodmine.features.registry import FEATURE_SETS, STRATEGIES
from lodmine.learners.registry import LEARNERS
from lodmine.linking.registry import LINKERS
from lodmine.options import Option, Part
from lodmine.process import description

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"

_SECTIONS = {
    "[table]": description.TableSpec,
    "[[graph]]": description.GraphSpec,
    "[[link]]": description.LinkSpec,
    "corrections": description.Correction,
    "[[features]]": description.FeatureSpec,
    "[evaluate]": description.EvaluateSpec,
    "[leaks]": description.LeakSpec,
    "[similar]": description.SimilarSpec,
}


def reference() -> str:
    intro = "Every key of the [process file](process.md), and every part. `make docs` writes this page from the code."
    return "\n\n".join(["# Reference", intro, *_keys(), *_parts()]) + "\n"


def _keys() -> Iterator[str]:
    yield "## Keys"
    for title, section in _SECTIONS.items():
        yield f"### `{title}`"
        rows = (
            (f"`{name}`", "required" if key.is_required() else _value(key.default), key.description or "")
            for name, key in section.model_fields.items()
        )
        yield _table(("Key", "Default", "Meaning"), rows)


def _parts() -> Iterator[str]:
    yield from _kind("Linking methods", LINKERS)
    yield from _kind("Feature sets", FEATURE_SETS, ("Usual strategies", "strategies"))
    yield "## Strategies"
    formulas = ((f"`{each.name}`", f"${each.formula}$", each.help) for each in STRATEGIES)
    yield _table(("Name", "Formula", "Meaning"), formulas)
    yield from _kind("Learners", LEARNERS, ("Tasks", "tasks"))
    yield from _kind("Metrics", METRICS, ("Tasks", "tasks"))


def _kind(title: str, parts: Iterable[Part], *lists: tuple[str, str]) -> Iterator[str]:
    yield f"## {title}"
    rows = (
        (f"`{part.name}`", *(", ".join(getattr(part, name)) for _, name in lists), part.help)
        for part in parts
    )
    yield _table(("Name", *(heading for heading, _ in lists), "Meaning"), rows)
    users: dict[Option, list[str]] = {}
    for part in parts:
        for option in part.options:
            users.setdefault(option, []).append(f"`{part.name}`")
    if users:
        options = (
            (
                f"`{option.name}`",
                "all" if len(names) == len(list(parts)) else ", ".join(names),
                _value(option.default),
                option.help
                + (f" One of {', '.join(map(_value, option.choices))}." if option.choices else ""),
            )
            for option, names in users.items()
        )
        yield _table(("Option", "Of", "Default", "Meaning"), options)


def _value(value: Any) -> str:
    return "" if value in (None, ()) else f"`{json.dumps(value, ensure_ascii=False)}`"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
