"""The manual says what the product does: its examples run, its reference is current, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import lodmine
from lodmine.examples import FOLDER
from lodmine.process.file import parse_process
from scripts.reference import PAGE, reference

ROOT = Path(__file__).resolve().parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_reference_is_what_the_registries_say():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run `make docs`"


@pytest.mark.parametrize(("page", "printed"), [("README.md", "expect RMSE"), ("docs/python.md", "Estonia")])
def test_the_python_examples_run(page, printed, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert printed in capsys.readouterr().out


def test_the_example_process_runs():
    results = lodmine.run(
        parse_process(blocks("docs/process.md", "toml")[0], "process.md", FOLDER / "countries")
    )
    assert results.failures == []
    assert results.verdict.beats_baseline


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_between_pages_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
