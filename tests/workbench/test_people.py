"""What a newcomer, a publisher and an analyst come for, in a real browser."""

import re

import pandas as pd
from playwright.sync_api import expect

from scripts.pictures import IMAGES, walk
from tests import villages
from tests.workbench.driving import box, bring, choose, download, press, settle, tick, upload, visit


def test_the_tutorial_can_be_followed_and_shows_what_it_says(page, address, tmp_path):
    shown = {name: page.get_by_test_id("stMain").inner_text() for name, _ in walk(page, address, tmp_path)}

    pictured = re.findall(r"\(images/(\w+)\.png\)", (IMAGES.parent / "tutorial.md").read_text("utf-8"))
    assert pictured == list(shown)
    assert all((IMAGES / f"{name}.png").is_file() for name in pictured)
    assert "countries.csv" in shown["data"]
    assert "138 of 142 rows" in shown["link"]
    assert "df = 16" in shown["features"]
    assert "Use Linear regression on Values, weighted by Binary" in shown["results"]
    assert re.search(r"to k-NN on Values: RMSE 6\.\d+ with Binary, but 12\.\d with TF-IDF", shown["results"])
    predicted = pd.read_csv(download(page, re.compile(r"^download CSV$|^CSV$"), tmp_path))
    assert list(predicted["country"]) == ["Estonia", "Laos", "South Sudan"]
    assert list(predicted["prediction"].round(-1)) == [80, 70, 50]


def crossed_links(folder):
    """Two graphs with 60 links between them, of which the last joins a town to a river."""
    kinds = [("Stadt", "Town"), ("Fluss", "River")] * 29 + [("Fluss", "River"), ("Stadt", "River")]
    for at, side in enumerate(("ours", "theirs")):
        lines = [f"<http://e/{side}{row}> a <http://e/{pair[at]}> ." for row, pair in enumerate(kinds)]
        lines += [f'<http://e/{side}59> <http://www.w3.org/2000/01/rdf-schema#label> "<i>Avon</i>" .']
        (folder / f"{side}.ttl").write_text("\n".join(lines))
    return pd.DataFrame({side: [f"http://e/{side}{row}" for row in range(60)] for side in ("ours", "theirs")})


def test_a_publisher_leaves_with_suspects_and_their_reasons(page, address, tmp_path):
    pairs = crossed_links(tmp_path).to_numpy().tolist()
    written = [*pairs[:50], *(pair[::-1] for pair in pairs[40:]), ["http://e/ours0", "http://e/theirs-gone"]]
    same = (f"<{one}> <http://www.w3.org/2002/07/owl#sameAs> <{other}> ." for one, other in written)
    (tmp_path / "links.nt").write_text("\n".join(same))
    page.goto(address)
    upload(page, "link-files", *(tmp_path / name for name in ("links.nt", "ours.ttl", "theirs.ttl")))

    expect(page.locator(".lm-suspects tbody tr").first).to_contain_text(
        re.compile("<i>Avon</i>Stadt<i>Avon</i>RiverThe .* end has “type: ")
    )
    first = pd.read_csv(download(page, "Download the suspects", tmp_path)).iloc[0]
    assert (first["iri 1"], first["iri 2"]) == ("http://e/ours59", "http://e/theirs59")
    assert "lacks" in first["reason"]
    expect(page.get_by_text("Of 60 links with two known ends")).to_be_visible()
    expect(page.get_by_test_id("stAlert").filter(has_text="Not checked")).to_contain_text("theirs-gone")


def test_the_combination_that_was_explained_is_the_one_that_is_applied(page, address):
    page.goto(f"{address}/?example=countries")
    press(page, "See why")
    choose(page, "Combination", "Values · TF-IDF · k-NN")
    press(page, "Use it")
    page.reload()
    expect(page.get_by_role("combobox", name="Combination")).to_have_value(
        re.compile("Values · TF-IDF · k-NN")
    )


def test_a_table_of_links_gets_both_its_ends_linked(page, address, tmp_path):
    crossed_links(tmp_path).to_csv(tmp_path / "links.csv", index=False)
    page.goto(address)
    upload(page, "link-files", tmp_path / "links.csv")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Choose the RDF files about both ends")
    press(page, "New project")
    upload(page, "table-file", tmp_path / "links.csv")
    upload(page, "graph-files", tmp_path / "ours.ttl", tmp_path / "theirs.ttl")
    page.get_by_text("Find outliers").click()
    settle(page)
    press(page, "Link the rows")
    expect(box(page, "link 1")).to_contain_text("100% linked")


def test_what_the_graph_lacks_or_garbles_is_said_and_fails_nothing(page, address, files):
    bring(page, address, files)
    depths = ", ".join(f'"{text}"^^<http://www.w3.org/2001/XMLSchema#integer>' for text in (3, 4, "about 40"))
    (files / "more.ttl").write_text(f"<{villages.EX}v1> <http://e/depth> {depths} .")
    visit(page, "Data")
    upload(page, "more-", files / "more.ttl")
    visit(page, "Features")
    tick(page, "Numbers and dates")
    expect(page.get_by_role("button", name="1 value left out")).to_be_visible()

    visit(page, "Compare")
    press(page, "Ristoski and Paulheim")
    expect(page.get_by_text(re.compile("Left out, as the graph has none.*Categories"))).to_be_visible()
    press(page, "Run")
    expect(page.locator("table.scores")).to_contain_text("Outgoing relations")
    expect(page.locator(".scores .failed")).to_have_count(0)
