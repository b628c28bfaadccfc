"""Follows docs/tutorial.md in a real browser, and takes the pictures for it and for the README.

Run `python -m scripts.pictures`. A test takes the same steps.
"""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.workbench import driving
from tests.workbench.driving import choose, download, press, tick, type_in, upload

IMAGES = Path(__file__).parents[1] / "docs" / "images"
_WIDTH = 1180


def walk(page: Page, address: str, folder: Path) -> Iterator[tuple[str, int]]:
    """Takes the tutorial's steps. Where it has a picture, stops with that picture's name and height."""
    page.goto(address)
    table = download(page, "Table", folder, within=page.locator(".st-key-download-countries-csv"))
    press(page, "New project")
    upload(page, "table-file", table)
    choose(page, "Target", "life_expectancy")
    page.get_by_role("tab", name="Example").click()
    press(page, "GeoNames")
    yield "data", 920

    press(page, "Link the rows")
    choose(page, "Type", "Country (ex:Country)")
    type_in(page, "Find a cell", "Slovak")
    type_in(page, "Search the graph", "Slovakia")
    yield "link", 720
    press(page, "Accept")

    press(page, "Choose features")
    tick(page, "Types")
    tick(page, "Values")
    choose(page, "Row", "France")
    choose(page, "Feature set", "Values")
    choose(page, "Feature", "currency → Euro")
    yield "features", 1000

    press(page, "Compare them")
    tick(page, "Linear regression")
    tick(page, "k-NN")
    press(page, "Run")
    yield "results", 760

    press(page, "See why")
    yield "explain", 620

    press(page, "Use it")
    type_in(page, "Type a country", "Estonia; Laos; South Sudan")
    yield "apply", 720


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        driving.serving(XDG_DATA_HOME=folder) as address,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=driving.chromium(), args=driving.QUIET)
        page = browser.new_page(viewport={"width": _WIDTH, "height": 1000})
        for name, height in walk(page, address, Path(folder)):
            page.locator(".lm-heading h2").click()  # takes the pointer and the focus off the last control
            page.wait_for_timeout(800)
            picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB").crop((0, 0, _WIDTH, height))
            picture.quantize(kmeans=1).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
