"""Times the product through Python, the command line and the pages, beside what one would do without it.

python -m benchmarks.speed ../shared/data [loading] [grid] [pages]
"""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdflib
from playwright.sync_api import Page, expect, sync_playwright
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, Normalizer
from sklearn.tree import DecisionTreeClassifier

import lodmine
from lodmine.examples import EXAMPLES
from tests.workbench import driving

PAGES = ("Data", "Link", "Features", "Compare", "Results", "Explain", "Apply")
SETS = ("types", "values", "rel_in", "rel_out")
_PEAK = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)"


def seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def python(code: str) -> str:
    """The time and peak memory of a program of its own."""
    started = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", f"{code}\n{_PEAK}"], text=True)
    return f"{time.perf_counter() - started:.1f} s, {float(peak):.2f} GB"


def command(*arguments: object) -> str:
    line = [sys.executable, "-m", "lodmine", *map(str, arguments)]
    return f"{seconds(lambda: subprocess.run(line, check=True, capture_output=True)):.2f} s"


def empty_cache(folder: Path) -> None:
    os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(dir=folder)


def loading(data: Path) -> None:
    path = str(data / "dbpedia" / "graph.ttl.gz")
    load = f"import lodmine; lodmine.load_graph({path!r})"
    peer = f"import gzip, pyoxigraph as ox; file = gzip.open({path!r})"
    peer += "; ox.Store().bulk_load(file, ox.RdfFormat.TURTLE, lenient=True)"
    print("Loading DBpedia:", python(load), "| again:", python(load), "| Store.bulk_load:", python(peer))


def plain_grid(folder: Path) -> None:
    """What a careful person would write with rdflib and scikit-learn."""
    table, graph = pd.read_csv(folder / "table.csv"), rdflib.Graph()
    graph.parse(data=gzip.decompress((folder / "graph.nt.gz").read_bytes()), format="nt")
    facts: list[Callable[[rdflib.URIRef], Any]] = [
        lambda node: graph.objects(node, rdflib.RDF.type),
        lambda node: (p + o for p, o in graph.predicate_objects(node) if isinstance(o, rdflib.URIRef)),
        lambda node: graph.predicates(None, node),
        lambda node: graph.predicates(node),
    ]
    for find in facts:
        counts = DictVectorizer().fit_transform(
            Counter(map(str, find(rdflib.URIRef(iri)))) for iri in table["iri"]
        )
        counts.indices, counts.indptr = counts.indices.astype(np.int32), counts.indptr.astype(np.int32)
        for weighting in (Binarizer(), "passthrough", Normalizer("l1"), TfidfTransformer()):
            for learner in (
                MultinomialNB(),
                KNeighborsClassifier(3),
                DecisionTreeClassifier(criterion="entropy"),
            ):
                cross_val_score(make_pipeline(weighting, learner), counts, table["label"], cv=10)


def grid(data: Path, scratch: Path) -> None:
    folder, path = data / "aaup", scratch / "aaup.toml"
    sets = "".join(
        f'[[features]]\nset = "{name}"\nstrategies = ["binary", "count", "relative", "tfidf"]\n'
        for name in SETS
    )
    path.write_text(
        f'[table]\npath = "{folder}/table.csv"\ntarget = "label"\n[[graph]]\nfiles = ["{folder}/graph.nt.gz"]\n'
        f'[[link]]\ncolumn = "iri"\nmethod = "iri"\n{sets}'
    )
    lodmine.run(EXAMPLES["income"].path)  # imports and compiled code count on neither side
    ours, plain = seconds(lambda: lodmine.run(path).scores), seconds(lambda: plain_grid(folder))
    print(
        f"AAUP's 48 cells in Python: {ours:.1f} s | plain script: {plain:.1f} s | {plain / ours:.1f} times as fast"
    )
    empty_cache(scratch)
    run = partial(command, "run", path, "--out", scratch / "out")
    print("lodmine run:", run(), "| again:", run(), "| --help:", command("--help"))
    print("lodmine link:", command("link", path, "--out", scratch / "l.csv"), end=" | ")
    print("features:", command("features", path, "--set", "values", "--out", scratch / "f.csv"), end=" | ")
    print("predict:", command("predict", path, folder / "table.csv", "--out", scratch / "p.csv"))


def large_table(folder: Path, rows: int) -> list[Path]:
    """Made-up things with a kind, a maker and a few parts."""
    random = np.random.default_rng(0)
    kinds, makers, parts = (
        random.integers(30, size=rows),
        random.zipf(1.5, rows) % 5_000,
        random.integers(rows, size=(rows, 3)),
    )
    lines = (
        f':t{at} a :Kind{kind} ; rdfs:label "Thing {at}" ; :maker :m{maker} ; '
        f":part {', '.join(f':t{part}' for part in some)} ."
        for at, (kind, maker, some) in enumerate(zip(kinds, makers, parts, strict=True))
    )
    head = "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    (folder / "things.ttl").write_text(head + "\n".join(lines))
    good = np.where(kinds + random.normal(0, 10, rows) > 15, "good", "poor")
    pd.DataFrame({"iri": [f"http://example.org/t{at}" for at in range(rows)], "grade": good}).to_csv(
        folder / "things.csv", index=False
    )
    (folder / "things.toml").write_text(
        '[table]\npath = "things.csv"\ntarget = "grade"\n[[graph]]\nfiles = ["things.ttl"]\n[[link]]\ncolumn = "iri"\n'
        'method = "iri"\n[[features]]\nset = "values"\n[evaluate]\nlearners = ["naive_bayes"]\n'
    )
    return [folder / f"things.{suffix}" for suffix in ("toml", "csv", "ttl")]


def click(page: Page, name: str) -> float:
    """From a click on a page's link until the server has drawn that page."""
    return page.evaluate(
        """name => new Promise(done => {
            const started = performance.now();
            const links = [...document.querySelectorAll("[data-testid=stTopNavLink]")];
            links.find(link => link.innerText.includes(name)).click();
            const check = () => document.querySelector(".lm-heading h2")?.textContent === name
                && document.querySelector("[data-test-script-state=notRunning]")
                ? done((performance.now() - started) / 1000) : setTimeout(check, 5);
            check();
        })""",
        name,
    )


def clicks(page: Page, title: str) -> None:
    for name in PAGES:  # the first visit computes what the page shows
        driving.visit(page, name)
    times = np.median(
        [[(click(page, name), driving.settle(page))[0] for name in PAGES] for _ in range(3)], axis=0
    )
    print(
        f"Opening a page, {title}:",
        " | ".join(f"{name} {each:.2f} s" for name, each in zip(PAGES, times, strict=True)),
    )


def pages(scratch: Path) -> None:
    empty_cache(scratch)
    with driving.serving(XDG_DATA_HOME=str(scratch)) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=driving.QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.goto(address)
        time.sleep(8)  # a person reads the Start page, while the server warms up
        page.get_by_role("button", name="Life expectancy").click()
        print(
            f"An example, from click to charts: {seconds(page.locator('.barlayer .point').first.wait_for):.1f} s"
        )
        clicks(page, "142 rows")
        driving.visit(page, "Start")
        driving.upload(page, "project-file", *large_table(scratch, 100_000))
        driving.visit(page, "Compare")
        page.get_by_role("button", name="Run").click()
        waited = seconds(expect(page.locator(".lm-sentence")).to_be_visible)
        print(f"3 cells on 100,000 rows, from click to verdict: {waited:.1f} s")
        clicks(page, "100,000 rows")


def main(data: Path, parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        empty_cache(scratch)
        timed = {
            "loading": partial(loading, data),
            "grid": partial(grid, data, scratch),
            "pages": partial(pages, scratch),
        }
        for name in parts or timed:
            timed[name]()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
