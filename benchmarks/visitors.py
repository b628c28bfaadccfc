"""A shared server's memory, as visitors come one after the other with data of their own."""

from collections.abc import Iterator

from playwright.sync_api import Browser, sync_playwright

from benchmarks.made_up import write_process, write_world
from benchmarks.measuring import Setting, peak_of, show
from benchmarks.pages import server_id, waited_for
from tests.workbench import driving

VISITORS, STEP = 60, 10
LIMIT = "600MB"
"""So low that the store fills up within the first visitors."""


def visit(setting: Setting, browser: Browser, address: str, number: int) -> None:
    folder = write_world(setting.folder(), 1, setting.seed + number)
    process = write_process(folder, "p", features=[{"set": "values"}, {"set": "paths"}])
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        driving.upload(page, "project-file", process, folder / "things.csv", folder / "things.ttl")
        driving.visit(page, "Compare")
        page.get_by_role("button", name="Run").first.click()
        waited_for(page.locator(".lm-sentence"))
        driving.visit(page, "Apply")
        driving.download(page, "Report", folder)


def peaks(setting: Setting) -> Iterator[list[object]]:
    setting.empty_cache()
    shared = driving.serving(
        "--public-name", "localhost", "--memory", LIMIT, XDG_DATA_HOME=str(setting.folder())
    )
    with shared as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=driving.chromium(), args=driving.QUIET)
        for number in range(1, VISITORS + 1):
            visit(setting, browser, address, number)
            if number % STEP == 0:
                yield [number, f"{peak_of(server_id(address)):,.0f} MB"]


def visitors_part(setting: Setting) -> None:
    """A shared server's peak of memory, as ever more visitors have used it."""
    show(["Visitors so far", "Peak"], peaks(setting))
