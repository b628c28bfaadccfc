"""The pages in a real browser: an example, a run, and every click that starts none."""

import time
from collections.abc import Iterator
from statistics import median

import psutil
from playwright.sync_api import Locator, Page, expect, sync_playwright

from benchmarks.made_up import ROWS, write_process, write_world
from benchmarks.measuring import Setting, judged, peak_of, show
from tests.workbench import driving

PAGES = ("Data", "Link", "Features", "Compare", "Results", "Explain", "Apply")
MOST_CLICK_SECONDS, MOST_EXAMPLE_SECONDS = 0.3, 3
READING_SECONDS = 10
"""A person reads the Start page for this long, while the server warms up."""

# From the press until the server has answered, nothing is pending, and the browser has painted.
_STOPWATCH = """() => {
    window.stopwatch = new Promise(done => addEventListener("pointerdown", press => {
        const state = () => document.querySelector("[data-test-script-state]").dataset.testScriptState;
        let asked = false;
        const observer = new MutationObserver(() => {
            asked ||= state() !== "notRunning";
            if (!asked || state() !== "notRunning" || document.querySelector("[data-testid=stProgress]")) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => done((performance.now() - press.timeStamp) / 1000)));
        });
        observer.observe(document.body, {attributes: true, childList: true, subtree: true});
        setTimeout(() => asked || done(null), 2000);
    }, {once: true, capture: true}));
}"""

Clicks = Iterator[tuple[str, float | None]]


def timed_click(page: Page, target: Locator) -> float | None:
    """None if the browser handles it alone."""
    page.evaluate(_STOPWATCH)
    target.click()
    seconds = page.evaluate("window.stopwatch")
    driving.settle(page)
    return seconds


def list_clicks(page: Page, place: str) -> Clicks:
    """Pick the second entry of each list, and then the first."""
    fields = page.get_by_test_id("stSelectbox").get_by_role("combobox").filter(visible=True)
    for at in range(fields.count()):
        for entry in (1, 0):
            if at >= fields.count():
                return
            name = fields.nth(at).get_attribute("aria-label")
            fields.nth(at).scroll_into_view_if_needed()
            page.wait_for_timeout(200)  # scrolling would close the list again
            fields.nth(at).click()
            options = page.get_by_role("option")
            options.first.wait_for()
            if options.count() > entry:
                yield f"{place}: list “{name}”", timed_click(page, options.nth(entry))
            else:
                page.keyboard.press("Escape")


def clicks(page: Page) -> Clicks:
    """Every page and tab, the lists that only choose a view, and a box that changes the process."""
    for name in PAGES:
        yield name, timed_click(page, page.get_by_test_id("stTopNavLink").filter(has_text=name))
        tabs = page.get_by_role("tab")
        for at in [*range(1, tabs.count()), 0] if tabs.count() else []:
            yield f"{name}: tab “{tabs.nth(at).inner_text()}”", timed_click(page, tabs.nth(at))
        if name in ("Features", "Results", "Explain", "Apply"):
            yield from list_clicks(page, name)
        for metric in ("AUC", "Accuracy") if name == "Results" else ():
            button = page.get_by_test_id("stButtonGroup").get_by_text(metric, exact=True)
            yield "Results: another metric", timed_click(page, button)
        for _ in range(2 * (name == "Compare")):
            box = page.get_by_test_id("stCheckbox").get_by_text("k-NN", exact=True)
            yield "Compare: ticking a learner", timed_click(page, box)


def waited_for(target: Locator) -> float:
    started = time.perf_counter()
    expect(target).to_be_attached(timeout=600_000)
    return time.perf_counter() - started


def at_size(setting: Setting, page: Page, size: int) -> dict[str, tuple[float, float]]:
    """For each click, its first time, which may compute what it shows, and its usual time after that."""
    folder = write_world(setting.folder(), size, setting.seed)
    driving.visit(page, "Start")
    driving.upload(
        page, "project-file", write_process(folder, "p"), folder / "things.csv", folder / "things.ttl"
    )
    driving.visit(page, "Compare")
    page.get_by_role("button", name="Run", exact=False).filter(has_not_text="cluster").first.click()
    print(
        f"Six cells on {size * ROWS:,} rows, from click to verdict: {waited_for(page.locator('.lm-sentence')):.1f} s"
    )
    driving.settle(page)
    times: dict[str, list[float]] = {}
    for _ in range(4):
        for name, seconds in clicks(page):
            if seconds is not None:
                times.setdefault(name, []).append(seconds)
    return {name: (each[0], median(each[1:] or each)) for name, each in times.items()}


def pages_part(setting: Setting) -> None:
    """An example, a run, and each page, tab and list in a real browser, at each size."""
    setting.empty_cache()
    with driving.serving(XDG_DATA_HOME=str(setting.folder())) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=driving.chromium(), args=driving.QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.goto(address)
        time.sleep(READING_SECONDS)
        page.get_by_role("button", name="Life expectancy").click()
        seconds = waited_for(page.locator(".barlayer .point").first)
        print(
            f"An example, from click to charts: {seconds:.1f} s.",
            judged("3 s", seconds < MOST_EXAMPLE_SECONDS),
        )
        by_size = [at_size(setting, page, size) for size in setting.sizes]
        print(f"The server's peak: {peak_of(server_id(address)):,.0f} MB\n")

    def row(name: str) -> list[str]:
        shown = (
            "{1:.2f} s (first {0:.2f})".format(*times[name]) if name in times else "" for times in by_size
        )
        return [name, *shown, judged("0.3 s", by_size[-1][name][1] < MOST_CLICK_SECONDS)]

    show(["Click", *(f"{size * ROWS:,} rows" for size in setting.sizes), "Target"], map(row, by_size[-1]))


def server_id(address: str) -> int:
    port = address.rpartition(":")[2]
    return next(child.pid for child in psutil.Process().children() if port in child.cmdline())
