"""A process for use outside the workbench: as a Python script, and bundled with its files."""

import io
import zipfile
from pathlib import PurePath
from pprint import pformat

from lodmine.process.description import Process
from lodmine.process.file import process_text
from lodmine.process.project import file_names, with_paths

_SCRIPT = '''"""Runs this comparison again, with the same numbers. Keep it beside its table and graph files."""

from pathlib import Path

import lodmine

described = {described}

process = lodmine.Process.of({{**described, "folder": Path(__file__).parent}})
results = lodmine.run(process)
print(results.scores.to_string(index=False))
print(results.verdict.sentence)
'''


def beside_files(process: Process) -> tuple[Process, dict[str, str]]:
    """The process with its files under their bare names where those differ, and each file's new path."""
    paths = list(dict.fromkeys(file_names(process)))
    bare = [PurePath(path).name for path in paths]
    renamed = dict(zip(paths, bare if len(set(bare)) == len(bare) else paths, strict=True))
    return with_paths(process, renamed.__getitem__), renamed


def script(process: Process) -> str:
    described = beside_files(process)[0].model_dump(mode="json", exclude_defaults=True)
    return _SCRIPT.format(described=pformat(described, width=100, sort_dicts=False))


def bundle(process: Process) -> bytes:
    """A zip archive with the script, the process file and the files that they read."""
    moved, renamed = beside_files(process)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("analysis.py", script(process))
        archive.writestr("process.toml", process_text(moved))
        for path, name in renamed.items():
            archive.write(process.path(path), name)
    return buffer.getvalue()
