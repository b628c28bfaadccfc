"""The process file."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from lodmine.errors import InputError, unreadable
from lodmine.process.description import FORMAT, LinkSpec, Process
from lodmine.table.text import decode

_LINE_LENGTH = 100


def read_process(path: Path) -> Process:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error
    return parse_process(decode(content, path.name), path.name, path.resolve().parent)


def parse_process(text: str, name: str, folder: Path) -> Process:
    try:
        data = tomllib.loads(re.sub("\r\n?", "\n", text))
    except RecursionError:
        raise InputError(f'"{name}" is nested too deeply to be a process file.') from None
    except ValueError as error:
        raise InputError(f'"{name}" is not valid TOML: {error}. {_advice(text, str(error))}') from error
    if not data:
        raise InputError(f'"{name}" is empty. A process needs a [table], a [[graph]] and a [[link]].')
    if str(stated := data.get("format", FORMAT)) != str(FORMAT):
        newer = type(stated) is int and stated > FORMAT
        raise InputError(
            f'"{name}" has format {stated!r}, and this lodmine reads format {FORMAT}. '
            + ("Upgrade lodmine." if newer else f"Write format = {FORMAT}.")
        )
    if "folder" in data:
        raise InputError(f'There is no key "folder". Paths are relative to "{name}".')
    return Process.of({**data, "folder": folder})


def _advice(text: str, fault: str) -> str:
    """The likely cause of a syntax error, from the line that it names."""
    place = re.search(r"at line (\d+)", fault)
    line = re.split("\r\n?|\n", text)[int(place[1]) - 1] if place else ""
    if "\u00a0" in line:
        return "That line has a no-break space, as text from web pages does. Type a plain one."
    if line.startswith("```"):
        return "Remove the lines of the code fence (```)."
    if fault.startswith(("Cannot declare", "Cannot overwrite")):
        return "Give each key once. Each graph, link and feature set has double brackets, as in [[graph]]."
    return 'Text goes in straight quotes ("), and paths are written with forward slashes (/).'


def process_text(process: Process) -> str:
    """The process as TOML, without the keys that have their default."""
    sections = [f"format = {FORMAT}\n"]
    for name, value in process.model_dump(exclude_defaults=True).items():
        header = f"[[{name}]]" if isinstance(value, tuple) else f"[{name}]"
        for table in value if isinstance(value, tuple) else [value]:
            if name == "link":  # a reader looks for the method, even where it is the default
                table = {"column": table["column"], "method": LinkSpec.model_fields["method"].default} | table
            keys = sorted(table, key=lambda key: key == "corrections")
            lines = [_line(key, table[key]) for key in keys if table[key] is not None]
            sections.append("\n".join([header, *lines, ""]))
    return "\n".join(sections)


def _line(key: str, value: Any) -> str:
    """A key on one line; tomli-w alone would give each item of a list its own, and nest tables."""
    if isinstance(value, str):  # in a string of several lines, TOML would drop the \r of a \r\n
        return tomli_w.dumps({key: value}, multiline_strings="\r" not in value).rstrip("\n")
    line = f"{key} = {_inline(value)}"
    if isinstance(value, list | tuple) and len(line) > _LINE_LENGTH:
        return "\n".join([f"{key} = [", *(f"    {_inline(item)}," for item in value), "]"])
    return line


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{key} = {_inline(item)}" for key, item in value.items() if item is not None)
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").rstrip("\n")
