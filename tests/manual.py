"""Finding the examples in the manual's pages, and the folder in which they run.

For whoever writes a page:

- Examples run in a copy of the checkout's examples. A file that one names and that is not there is made
  from the countries example: a table, a graph, a process or a project, as its name ends.
- A page's `python` blocks run in order, after the first block of docs/python.md. An address that begins
  `http://localhost` leads to an endpoint with the countries' graph. Nothing else can be reached.
- A `toml` block takes the sections that it lacks from the countries example, and runs. One that names an
  endpoint is only validated. If it is no process, fence it as `text`.
- A `lodmine` command runs, in a block or between backticks. Those of servers and benchmarks are only parsed.
- `<!-- not run: why -->` on the line before a block has it only compiled, validated or parsed.
"""

import bz2
import gzip
import lzma
import re
import shlex
import shutil
import textwrap
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox
import tomli_w

import lodmine
from lodmine.examples import FOLDER
from lodmine.process.file import read_process
from lodmine.process.project import Project
from lodmine.process.project_file import project_bytes
from lodmine.sources.files import FORMATS
from lodmine.table.write import WRITERS, write_table

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TABLE, GRAPH = FOLDER / "countries" / "table.csv", FOLDER / "graphs" / "geonames.ttl.gz"
COUNTRIES = {
    "table": {"path": str(TABLE), "target": "life_expectancy"},
    "graph": [{"files": [str(GRAPH)]}],
    "link": [{"column": "country", "type": "ex:Country"}],
    "features": [{"set": "types"}],
    "evaluate": {"learners": ["ridge"], "folds": 2},
}

_BLOCK = re.compile(r"(?ms)(<!-- not run\b[^\n]*\n\s*?)?^[ \t]*```(\w*)[^\n]*\n(.*?)^[ \t]*```")
_PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


class Example(NamedTuple):
    page: Path
    line: int
    language: str
    text: str
    runs: bool = True

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks(page, language=None):
    text = page.read_text(encoding="utf-8")
    return [
        Example(page, text.count("\n", 0, each.start(3)) + 1, each[2], textwrap.dedent(each[3]), not each[1])
        for each in _BLOCK.finditer(text)
        if language in (None, each[2])
    ]


def commands(page):
    """Each `lodmine` command, without its comment and what a shell would do with its output."""
    found = [
        block._replace(line=block.line + at, text=line)
        for block in blocks(page)
        if block.language not in ("python", "toml")
        for at, line in enumerate(block.text.replace("\\\n", " ").splitlines())
    ]
    prose = _BLOCK.sub(lambda each: "\n" * each[0].count("\n"), page.read_text(encoding="utf-8"))
    found += [
        Example(page, prose.count("\n", 0, each.start()) + 1, "prose", each[1])
        for each in re.finditer(r"`([^`]+)`", prose)
    ]
    command = r"(?:^|[$/]|&&)\s*(lodmine\s+[a-z-][^|>&;]*)"
    return [each._replace(text=text) for each in found for text in re.findall(command, each.text)]


def arguments(command):
    return shlex.split(command.text, comments=True)[1:]


def workplace(folder):
    """A folder with what the examples use of a checkout. Its last part lets "../graphs" be found too."""
    shutil.copytree(FOLDER, folder, dirs_exist_ok=True)
    shutil.copytree(FOLDER, folder / "countries" / "lodmine" / "examples")
    return folder / "countries"


def provide(path):
    """Make the file up, unless it is there."""
    if path.exists():
        return
    assert path.resolve().is_relative_to(Path.cwd().parent), f"give {path} as a relative path"
    path.parent.mkdir(parents=True, exist_ok=True)
    pack = _PACKERS.get(path.suffix)
    suffix = Path(path.stem).suffix if pack else path.suffix
    if suffix in WRITERS:
        write_table(lodmine.read_table(TABLE), path)
    elif suffix in FORMATS:
        triples = ox.parse(gzip.decompress(GRAPH.read_bytes()), ox.RdfFormat.TURTLE)
        syntax = ox.RdfFormat.N_TRIPLES if suffix == ".nt" else FORMATS[suffix]
        path.write_bytes((pack or bytes)(ox.serialize(triples, format=syntax)))
    elif suffix == ".toml":
        path.write_text(tomli_w.dumps(COUNTRIES), encoding="utf-8")
    elif suffix == ".lodmine":
        provide(path.with_suffix(".toml"))
        project = Project.create(path.with_suffix(".folder"), path.stem)
        project.adopt(read_process(path.with_suffix(".toml")), lambda name: Path(name).read_bytes())
        path.write_bytes(project_bytes(project, project.pipeline()))
