"""The process file."""

import tomllib
from pathlib import Path

import tomli_w

from lodmine.errors import InputError
from lodmine.process.description import FORMAT, Process
from lodmine.table.text import decode


def read_process(path: Path) -> Process:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(
            f'Cannot read "{path}": {error.strerror}. Check the file\'s name and folder.'
        ) from error
    return parse_process(decode(content, path.name), path.name, path.resolve().parent)


def parse_process(text: str, name: str, folder: Path) -> Process:
    try:
        data = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'"{name}" is not valid TOML: {error}. '
            'Text goes in straight quotes ("), and paths are written with forward slashes (/).'
        ) from error
    if data.get("format", FORMAT) != FORMAT:
        raise InputError(
            f'"{name}" has format {data["format"]!r}, and this lodmine reads format {FORMAT}. Upgrade lodmine.'
        )
    if "folder" in data:
        raise InputError(f'There is no key "folder". Paths are relative to "{name}".')
    return Process.of({**data, "folder": folder})


def process_text(process: Process) -> str:
    """The process as TOML, without the keys that have their default."""
    data = process.model_dump(exclude_defaults=True)
    # tomli-w would write short tables inline, which is hard to read and to edit.
    sections = [f"format = {FORMAT}\n"]
    for name, value in data.items():
        header = f"[[{name}]]" if isinstance(value, tuple) else f"[{name}]"
        for table in value if isinstance(value, tuple) else [value]:
            body = tomli_w.dumps({name: table}, multiline_strings=False)
            sections.append(f"{header}\n{body.removeprefix(f'[{name}]').lstrip()}")
    return "\n".join(sections)
