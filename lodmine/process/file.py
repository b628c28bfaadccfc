"""The process file."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import tomli_w

from lodmine.errors import InputError, unreadable
from lodmine.process.description import FORMAT, LinkSpec, Process
from lodmine.table.layout import plain_name
from lodmine.table.text import decode

MOST_BYTES = 20_000_000

_LINE_LENGTH = 100
_DEEP_KEY = r"""(?m)(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){200}"""
_BACKSLASHED = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
"""To TOML, the middle of "data\\towns.csv" is a tab."""


def read_process(path: Path) -> Process:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    _check_size(path.name, len(content))
    process = parse_process(decode(content, path.name), path.name, path.resolve().parent)
    table = process.table.changed(path=process.table.path and _as_on_disk(process, process.table.path))
    graphs = [
        spec.changed(files=[_as_on_disk(process, each) for each in spec.files]) for spec in process.graph
    ]
    return process.changed(table=table, graph=graphs)


def _as_on_disk(process: Process, name: str) -> str:
    """A path that was written on Windows, where backslashes part folders and case does not matter."""
    if os.path.exists(process.path(name)):
        return name
    found = PurePosixPath()
    for part in PurePosixPath(name.translate(_BACKSLASHED)).parts:
        folder = process.path(str(found))
        there = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
        alike = [each for each in there if plain_name(each).casefold() == plain_name(part).casefold()]
        found /= alike[0] if len(alike) == 1 else part
    return str(found)


def _check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f'"{name}" is larger than {MOST_BYTES // 10**6} MB, the limit for a process file. '
            "Is it a table or a graph? Name those in a process file."
        )


def parse_process(text: str, name: str, folder: Path) -> Process:
    _check_size(name, len(text))
    try:
        if re.search(_DEEP_KEY, text):  # the parser's work grows with the square of a key's parts
            raise RecursionError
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
    if re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        return "Write true and false in lower case."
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
