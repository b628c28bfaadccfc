"""The manual says what the product does: its examples run, its reference is current, and its links lead somewhere.

tests/manual.py says how to write an example.
"""

import gzip
import re
import socket
import tomllib
from importlib.util import find_spec
from pathlib import Path

import pytest

import lodmine
from lodmine.cli import main
from lodmine.cli.arguments import parser
from lodmine.process.file import read_process
from lodmine.process.project import file_names
from scripts.reference import PAGE, reference
from tests.manual import COUNTRIES, GRAPH, PAGES, ROOT, arguments, blocks, commands, provide, workplace
from tests.servers import StandIn

PYTHON_PAGES = [page for page in PAGES if blocks(page, "python")]
PROCESSES = [block for page in PAGES for block in blocks(page, "toml")]
COMMANDS = list({" ".join(each.text.split()): each for page in PAGES for each in commands(page)}.values())


@pytest.fixture(scope="module")
def endpoint():
    with StandIn(gzip.decompress(GRAPH.read_bytes())) as server:
        yield server


@pytest.fixture
def here(tmp_path, monkeypatch, endpoint):
    """The folder that an example runs in, from where it can reach the one endpoint."""
    look_up = socket.getaddrinfo

    def only_the_endpoint(host, port, *more, **named):
        if (host, port) != endpoint.server_address:
            pytest.fail(f"An example tried to reach {host}:{port}. See tests/manual.py.")
        return look_up(host, port, *more, **named)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_endpoint)
    monkeypatch.chdir(workplace(tmp_path))
    return Path.cwd()


def test_the_reference_is_what_the_registries_say():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run `make docs`"


def test_no_example_is_overlooked():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert text.count("```toml") == len(PROCESSES)
    assert text.count("```python") == sum(len(blocks(page, "python")) for page in PAGES)
    assert set(re.findall(r"(?m)^lodmine (\w+) .*--", text)) <= {arguments(each)[0] for each in COMMANDS}


@pytest.mark.parametrize("page", PYTHON_PAGES, ids=lambda page: page.name)
def test_the_python_examples_run(page, here, endpoint):
    names = {}
    for block in [blocks(ROOT / "docs" / "python.md", "python")[0], *blocks(page, "python")]:
        text = re.sub(r'http://(localhost|127\.0\.0\.1)[^"]*', endpoint.address, block.text)
        code = compile("\n" * (block.line - 1) + text, block.page, "exec")
        if block.runs:
            for name in re.findall(r'"([\w./-]+\.\w+)"', text):
                provide(Path(name))
            exec(code, names)


@pytest.mark.parametrize("block", PROCESSES, ids=str)
def test_the_example_process_runs(block, here):
    process = lodmine.Process.of(COUNTRIES | tomllib.loads(block.text) | {"folder": here})
    if block.runs and not any(graph.endpoint for graph in process.graph):
        for name in file_names(process):
            provide(process.path(name))
        results = lodmine.run(process)
        assert results.failures == []
        assert len(results.ranked)


@pytest.mark.parametrize("command", COMMANDS, ids=str)
def test_the_example_command_runs(command, here, capsys):
    words = arguments(command)
    if "--help" in words or (command.language == "prose" and "--out" not in words and words[0] != "app"):
        # The text only mentions a command, and perhaps some of its options.
        with pytest.raises(SystemExit, match="0"):
            main([words[0], "--help"])
        assert {word for word in words if word.startswith("--")} <= set(capsys.readouterr().out.split())
        return
    options = parser().parse_args(words)
    if words[0] == "app" or not command.runs or getattr(options, "scheduler", None):
        return
    if any(word.startswith("benchmarks/") for word in words):
        read_process(ROOT / options.process)
        return
    for key, value in vars(options).items():
        for path in value if isinstance(value, list) else [value]:
            if isinstance(path, Path) and key != "out":
                provide(path)
    assert main(words) == 0, capsys.readouterr().err
    assert "out" not in options or options.out.exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_scripts_lead_to_files(page):
    text = page.read_text(encoding="utf-8")
    targets = [page.parent / target for target in re.findall(r"\]\((?!https?:)([^)#]+)", text)]
    scripts = re.findall(r"python (?:-m )?((?:benchmarks|scripts)[./]\w+)", text)
    assert [target for target in targets if not target.exists()] == []
    assert [name for name in scripts if not find_spec(name.replace("/", "."))] == []
