import pytest
from playwright.sync_api import sync_playwright

from tests import villages
from tests.workbench.driving import QUIET, chromium, serving


@pytest.fixture(scope="session")
def browser():
    path = chromium()
    if not path:
        pytest.skip("no Chromium on the PATH, and none named in LODMINE_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser of its own, with its own cookies."""
    contexts = []

    def open_page():
        contexts.append(browser.new_context(viewport={"width": 1400, "height": 1400}))
        contexts[-1].set_default_timeout(90_000)
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def address(browser):
    with serving() as address:
        yield address


@pytest.fixture
def files(tmp_path):
    return villages.write(tmp_path / "villages")
