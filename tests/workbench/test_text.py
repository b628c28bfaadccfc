"""Names full of Markdown, HTML, quotes and formulas stay text on every page and in every download."""

import ast
import csv
import json
import re
import zipfile

import openpyxl
import pytest
import rdflib
from playwright.sync_api import expect

from lodmine.process.description import Process
from lodmine.process.file import process_text, read_process
from lodmine.ui.pages import ICONS
from tests.servers import StandIn
from tests.workbench.driving import download, settle, upload, visit

# Each kind of markup would make an element whose whole text is "zq". Charts cut names, so tags come first.
MARKUP = (
    "<b>zq</b> *zq* `zq` $zq$ :red[zq] ~~zq~~ [zq](URL) ![zq](URL) <img src=URL> </script> "
    '"\'\'\'""" \\ %{x} &amp; :smile: :material/home: a -> b -- c URL www.example.org me@example.org'
)
FILE_NAME = "=<b>zq<b> *zq* `zq` $zq$ [zq](x) _zq_ 'q'"

FAULTS = """(listener) => {
    const all = (root) => [...root.querySelectorAll('*')].flatMap(
        (element) => [element, ...(element.shadowRoot ? all(element.shadowRoot) : [])]);
    const own = (element) => [...element.childNodes].map((node) => node.nodeType == 3 ? node.data : '').join('');
    return all(document.body).filter((element) => !element.matches('script, style')).filter((element) =>
        own(element).trim() == 'zq'
        || /\\\\[*<`]|&lt;|&#|&amp;amp;|😄|a → b|b — c/u.test(own(element))
        || (element.getAttribute('src') ?? '').includes(listener)
        || /^(javascript|mailto):|www.example.org|\\/sparql$/.test(element.getAttribute('href') ?? '')
    ).map((element) => element.parentElement.outerHTML.slice(0, 400));
}"""


class World:
    """Thirty rows, in which all that can have a name has an awkward one."""

    def __init__(self, listener):
        self.listener = listener
        self.markup = MARKUP.replace("URL", listener)
        self.column, self.target, self.own = (f"={self.markup} {end}" for end in ("name", "kind", "size"))
        self.rows = [f"={at}{self.markup}" for at in range(30)]
        self.classes = [f"@{at}{MARKUP[:45]}" for at in range(2)]

    def write(self, folder):
        def labelled(iri, label):
            return f"<{iri}> <{rdflib.RDFS.label}> {json.dumps(label)} ; <{rdflib.RDFS.comment}> {json.dumps(label)} ."

        odd = "javascript:alert('zq')//*zq*%3Cb%3Ezq%3Cb%3E"
        lines = [labelled(f"{odd}{name}", f"+{name}{self.markup}") for name in ("t0", "t1", "near", "leak")]
        for at, name in enumerate(self.rows):
            lines += [
                labelled(f"{odd}{at}", name),
                f"<{odd}{at}> a <{odd}t{int(at % 2 != (at % 7 == 3))}> ; <{odd}near> <{odd}{at // 3}> ;",
                f"<{odd}leak> {json.dumps(self.classes[at % 2])} .",
            ]
        graph, table = folder / f"{FILE_NAME}.ttl", folder / f"{FILE_NAME}.csv"
        graph.write_text("\n".join(lines))
        with table.open("w", newline="") as file:
            rows = [
                [name, self.classes[at % 2], at % 5] for at, name in enumerate([*self.rows, "*zq* <b>zq</b>"])
            ]
            csv.writer(file).writerows([[self.column, self.target, self.own], *rows])
        described = {
            "table": {"path": table.name, "target": self.target, "columns": [self.own]},
            "graph": [{"name": name, "files": [graph.name]} for name in (self.markup, "other")],
            "link": [{"column": self.column, "graph": self.markup}],
            "features": [{"set": "types", "strategies": ["binary", "tfidf"]}, {"set": "values"}],
            "evaluate": {"learners": ["c45"], "folds": 3},
            "similar": {"like": self.rows[:1]},
        }
        process = folder / f"{FILE_NAME}.toml"
        process.write_text(process_text(Process.of(described)))
        return process, table, graph


@pytest.fixture
def world():
    with StandIn() as listener:
        yield World(listener.address)
    assert listener.requests == []


def every_tab(page):
    """Opens each tab in turn, also those that another one brings."""
    yield
    seen = set()
    closed = page.locator("[role=tab][aria-selected=false]:visible")
    while names := [name for name in closed.all_inner_texts() if name not in seen]:
        seen.update([names[0], *page.locator("[role=tab][aria-selected=true]").all_inner_texts()])
        closed.nth(closed.all_inner_texts().index(names[0])).click()
        settle(page)
        yield


def test_awkward_names_stay_text_on_every_page_and_in_every_download(page, address, world, tmp_path):
    asked, shown, faults = [], {}, []
    page.on("request", lambda request: asked.append(request.url))
    process, table, graph = world.write(tmp_path)
    page.goto(address)
    upload(page, "project-file", process, table, graph)
    visit(page, "Compare")
    page.get_by_role("button", name="Run").first.click()
    expect(page.locator(".lm-sentence")).to_be_visible()
    for name in ICONS:
        visit(page, name.capitalize())
        if name == "apply":
            upload(page, "new-rows", table)
        for _ in every_tab(page):
            faults += [(name, fault) for fault in page.evaluate(FAULTS, world.listener)]
            shown[name] = shown.get(name, "") + page.locator("body").text_content()
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    assert not faults, "\n".join(map(str, faults))
    assert FILE_NAME in shown["start"]
    assert world.markup in shown["data"]
    assert world.target in shown["features"]
    assert world.classes[0][:20] in shown["results"]
    assert re.search(r"\+t[01]<b>zq</b> \*zq\*", shown["explain"])

    taken = tmp_path / "taken"
    cells = list(openpyxl.load_workbook(download(page, "Excel", taken)).active.iter_rows())
    assert (cells[0][0].value, cells[1][0].value) == (world.column, world.rows[0])
    assert not [cell for row in cells for cell in row if cell.data_type == "f" or cell.hyperlink]
    for label in (re.compile(r"^(download )?CSV$"), "Links as CSV", "Scores as CSV"):
        with download(page, label, taken).open(newline="") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "+", "@"))]
    links = rdflib.Graph().parse(download(page, "Links as owl:sameAs", taken))
    assert rdflib.Literal(world.rows[5]) in links.objects(None, rdflib.RDFS.label)

    zipfile.ZipFile(download(page, "Script, process file and data", taken)).extractall(taken)
    statements = ast.parse((taken / "analysis.py").read_text()).body
    described = ast.literal_eval(next(each.value for each in statements if isinstance(each, ast.Assign)))
    assert described["table"]["target"] == read_process(taken / "process.toml").table.target == world.target

    page.goto(download(page, "Report", taken).as_uri())
    expect(page.locator(".barlayer .point").first).to_be_visible()
    assert page.evaluate(FAULTS, world.listener) == []
    expect(page.locator("body")).to_contain_text(world.target)
    assert [url for url in asked if not url.startswith((address, "data:", "blob:", taken.as_uri()))] == []
