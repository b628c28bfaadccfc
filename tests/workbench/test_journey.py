"""The whole job, in a real browser against a real server."""

import re
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from distributed import Client
from playwright.sync_api import expect

import lodmine
from lodmine.examples import EXAMPLES
from tests import villages
from tests.servers import StandIn, dask_cluster
from tests.workbench.driving import (
    box,
    bring,
    choose,
    download,
    press,
    serving,
    settle,
    tick,
    type_in,
    upload,
    visit,
)


def alert(page, text):
    return page.get_by_test_id("stAlert").filter(has_text=text)


def run(page):
    visit(page, "Compare")
    press(page, "Run")
    expect(page.locator(".lm-sentence")).to_be_visible()


def test_uploaded_files_reach_the_charts_and_a_change_marks_only_what_follows(page, address, files):
    bring(page, address, files)
    expect(page.get_by_text("60 of 61")).to_be_visible()
    box(page, "features").click()
    tick(page, "Types")
    tick(page, "Outgoing relations")
    expect(page.get_by_text("Keep out livesOn")).to_be_visible()
    expect(page.locator(".lm-strategy")).to_have_count(4)
    run(page)

    expect(page.locator(".lm-sentence")).to_contain_text(re.compile(r"on Types.*accuracy 0\.[78]"))
    expect(page.locator(".scores td.number")).to_have_count(7 * 3)
    expect(page.locator("[class*=st-key-bars] .barlayer .point")).to_have_count(7 * 3)
    expect(page.get_by_text("Confusion matrix")).to_be_visible()
    expect(box(page, "results")).to_have_attribute("data-state", "done")

    visit(page, "Compare")
    tick(page, "Logistic regression")
    page.reload()
    expect(page.get_by_role("checkbox", name="Logistic regression")).to_be_checked()
    expect(box(page, "results")).to_have_attribute("data-state", "out of date")
    for earlier in ("table", "graph", "link", "features"):
        expect(box(page, earlier)).to_have_attribute("data-state", "done")

    run(page)
    choose(page, "Run", "Run 1")
    expect(page.locator("table.scores")).to_have_count(3)


@pytest.mark.parametrize("example", EXAMPLES.names)
def test_an_example_link_opens_its_results_and_every_page_works(page, address, example):
    page.goto(f"{address}/?example={example}")
    expect(page.locator("[class*=st-key-bars] .barlayer .point").first).to_be_visible()
    for name in ("Data", "Link", "Features", "Compare", "Apply", "Explain"):
        visit(page, name)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    for tab in page.get_by_role("tab").all():
        tab.click()
        settle(page)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    expect(page.locator(".scatterlayer .point").first).to_be_visible()


def test_a_project_survives_a_killed_server_and_opens_elsewhere_to_score_new_rows(new_page, files, tmp_path):
    page = new_page()
    with serving(XDG_DATA_HOME=str(tmp_path / "here")) as address:
        bring(page, address, files)
        visit(page, "Features")
        tick(page, "Types")
        run(page)
        scores = page.locator("table.scores").inner_text()
        visit(page, "Apply")
        project = download(page, "Save the project", tmp_path)

    with serving(XDG_DATA_HOME=str(tmp_path / "here"), XDG_CACHE_HOME=str(tmp_path / "empty")) as address:
        page.goto(f"{address}/results")
        expect(page.locator("table.scores")).to_have_text(scores, use_inner_text=True)

        stranger = new_page()
        stranger.goto(address)
        settle(stranger)
        expect(stranger.get_by_text("Your projects")).to_have_count(0)
        upload(stranger, "project-file", project)
        expect(stranger.locator("table.scores")).to_have_text(scores, use_inner_text=True)
        visit(stranger, "Apply")
        upload(stranger, "new-rows", files / "new.csv")
        stranger.reload()
        expect(alert(stranger, "1 row of 12 did not link")).to_be_visible()
        predicted = pd.read_csv(download(stranger, re.compile(r"^download CSV$|^CSV$"), tmp_path))

    assert list(predicted["village"]) == [*villages.NEW, villages.UNKNOWN]
    assert list(predicted["prediction"][:-1]) == [["fishing", "farming"][at % 2] for at in range(60, 71)]
    assert list(predicted["linked"]) == [True] * 11 + [False]
    assert predicted.filter(like="probability_").sum(axis=1).round(6).eq(1).all()


def test_new_rows_have_reading_controls_too_and_keep_their_text(page, address, files, tmp_path):
    bring(page, address, files)
    visit(page, "Features")
    tick(page, "Types")
    run(page)
    visit(page, "Apply")
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        for sheet, names in {"spring": villages.NEW[:2], "autumn": villages.NEW[2:5]}.items():
            pd.DataFrame({"village": names, "price": "1.50"}).to_excel(book, sheet_name=sheet, index=False)
    upload(page, "new-rows", tmp_path / "new.xlsx")
    expect(alert(page, "autumn")).to_be_visible()
    choose(page, "Sheet", "autumn")
    page.reload()
    settle(page)
    predicted = pd.read_csv(download(page, re.compile(r"^download CSV$|^CSV$"), tmp_path), dtype=str)
    assert list(predicted["village"]) == list(villages.NEW[2:5])
    assert set(predicted["price"]) == {"1.50"}


def test_a_run_goes_to_the_cluster_that_the_page_names(page, address, files):
    pd.read_csv(files / "table.csv").head(47).to_csv(files / "table.csv", index=False)  # rows no cache knows
    bring(page, address, files, target="rain")
    visit(page, "Features")
    tick(page, "Types")
    visit(page, "Compare")
    page.get_by_text("Run on a cluster").click()
    with dask_cluster() as cluster, Client(cluster.address, set_as_default=False) as client:
        type_in(page, "Dask scheduler", cluster.address)
        press(page, "Run")
        expect(page.locator(".lm-sentence")).to_be_visible()
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


def test_downloads_open_offline_and_give_the_same_numbers(page, address, files, tmp_path):
    bring(page, address, files, target="rain")
    visit(page, "Features")
    tick(page, "Types")
    run(page)
    sentence = page.locator(".lm-sentence").inner_text()
    visit(page, "Apply")
    zipfile.ZipFile(download(page, "Script, process file and data", tmp_path)).extractall(tmp_path / "taken")
    printed = subprocess.run(
        [sys.executable, tmp_path / "taken" / "analysis.py"], capture_output=True, text=True
    )
    assert sentence in printed.stdout

    report = download(page, "Report", tmp_path)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report.as_uri())
    expect(page.locator(".barlayer .point").first).to_be_visible()
    expect(page.locator(".verdict")).to_have_text(sentence)
    assert [url for url in asked if url.startswith("http")] == []


def test_a_correction_is_saved_and_survives_relinking(page, address, files):
    bring(page, address, files)
    expect(page.get_by_role("heading", name=villages.UNKNOWN)).to_be_visible()
    type_in(page, "Search the graph", villages.NEW[0])
    press(page, "Accept")
    expect(page.get_by_text("61 of 61")).to_be_visible()
    choose(page, "Type", "Village")
    page.reload()
    expect(page.get_by_text("61 of 61")).to_be_visible()


def test_a_persons_text_stays_text(page, address, files):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    bring(page, address, files)
    type_in(page, "Find a cell", "odd")
    heading = page.get_by_role("heading", name="Odd")
    assert heading.inner_text().replace("\u2060", "").strip() == villages.ODD_NAME
    expect(page.locator(".lm-candidate a").first).to_have_text(villages.ODD_NAME)
    visit(page, "Features")
    expect(page.locator(".annotation-text")).to_contain_text("=<b>Odd</b>")
    assert [url for url in asked if not url.startswith((address, "data:", "blob:"))] == []


def test_bad_input_is_explained_and_loses_no_choice(page, address, files):
    page.goto(f"{address}/results")
    expect(alert(page, "There is no table yet")).to_be_visible()
    bring(page, address, files)
    visit(page, "Data")
    (files / "broken.xlsx").write_text("no workbook")
    upload(page, "table-file", files / "broken.xlsx")
    expect(alert(page, "broken.xlsx")).to_be_visible()
    expect(box(page, "table")).to_have_attribute("data-state", "failed")
    press(page, "Go back to table.csv")
    expect(box(page, "link")).to_contain_text("98% linked")

    (files / "broken.ttl").write_text("<a> <b> <c> .\nnonsense")
    upload(page, "more-", files / "broken.ttl")
    expect(alert(page, "line 2")).to_be_visible()
    page.get_by_role("button", name="Remove").last.click()
    expect(box(page, "link")).to_contain_text("98% linked")

    visit(page, "Compare")
    page.get_by_role("spinbutton", name="Folds").fill("100")
    page.keyboard.press("Enter")
    expect(alert(page, "too few for 100 folds")).to_be_visible()


def test_cancel_stops_a_run_whose_cells_fill_in(page, address):
    page.goto(f"{address}/?example=income")
    expect(page.locator(".lm-sentence")).to_be_visible()
    visit(page, "Compare")
    tick(page, "Random forest")
    page.get_by_role("spinbutton", name="Repeats").fill("40")
    page.keyboard.press("Enter")
    expect(page.get_by_text("40 times")).to_be_visible()
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".scores .waiting").first).to_be_visible()
    expect(box(page, "compare")).to_have_attribute("data-state", "running")
    press(page, "Cancel")
    expect(alert(page, "Cancelled")).to_be_visible()
    expect(box(page, "compare")).to_have_attribute("data-state", "out of date")


def test_rows_can_come_from_the_graph_alone(page, address, files):
    page.goto(f"{address}/data")
    upload(page, "graph-files", files / "villages.ttl")
    page.get_by_text("A class of the graph").click()
    choose(page, "A row for each", "Village")
    choose(page, "Target", "livesOn")
    expect(box(page, "link")).to_contain_text("100% linked")
    run(page)
    expect(page.get_by_text(re.compile("Kept out.*livesOn"))).to_be_visible()


def test_an_endpoint_serves_as_the_graph_and_can_be_saved(page, address, files, tmp_path):
    with StandIn(villages.turtle()) as endpoint:
        page.goto(f"{address}/data")
        upload(page, "table-file", files / "table.csv")
        choose(page, "Target", "trade")
        page.get_by_role("tab", name="SPARQL endpoint").click()
        type_in(page, "Or any address", endpoint.address)
        expect(page.get_by_text("Its answers are cached")).to_be_visible()
        press(page, "Link the rows")
        press(page, "Link this column")
        expect(page.get_by_text("60 of 61")).to_be_visible()
        visit(page, "Features")
        tick(page, "Types")
        run(page)
        visit(page, "Apply")
        press(page, "Save the graph")
        saved = download(page, "Download endpoint", tmp_path)
    press(page, "Save the project")
    assert zipfile.is_zipfile(download(page, "Download table", tmp_path))
    visit(page, "Data")
    press(page, "Refresh")
    expect(alert(page, "Cannot reach")).to_be_visible()
    expect(box(page, "results")).to_have_attribute("data-state", "done")
    assert len(lodmine.load_graph(saved)) > 60 * 6


def test_a_shared_server_reaches_only_the_endpoints_that_its_operator_named(page, files):
    with StandIn(villages.turtle()) as named, StandIn(villages.turtle()) as other:
        (files / "p.toml").write_text(
            f'[table]\npath = "table.csv"\n[[graph]]\nendpoint = "{other.address}"\n[[link]]\ncolumn = "village"'
        )
        with serving("--allow", named.address) as address:
            page.goto(address)
            upload(page, "project-file", files / "p.toml", files / "table.csv")
            expect(alert(page, "does not let visitors reach").first).to_be_visible()
            assert other.requests == []
            type_in(page, "Endpoint", named.address)
            expect(box(page, "link")).to_contain_text("98% linked")


def test_further_strategies_selection_and_similar_rows_are_there_when_looked_for(page, address, files):
    bring(page, address, files)
    visit(page, "Features")
    tick(page, "Values")
    expect(page.get_by_role("button", name="BM25")).to_be_hidden()
    page.get_by_role("button", name="Options").click()
    page.get_by_text("More", exact=True).click()
    press(page, "BM25")
    choose(page, "Select", "score")
    for _ in ("the list", "the options"):
        page.keyboard.press("Escape")
        settle(page)

    page.get_by_role("tab", name="Similar rows").click()
    choose(page, "Rows that you like", villages.KNOWN[2])
    expect(page.locator(".lm-strategy")).to_contain_text(["Binary", "Relative count", "TF-IDF", "BM25"])
    expect(page.locator(".lm-similar").first).to_contain_text("type → Coastal")
    page.keyboard.press("Escape")
    run(page)
    expect(page.get_by_text("What selection saves, and what it costs")).to_be_visible()
