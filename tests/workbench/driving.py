"""Starting the workbench's server, and working its pages as a person would."""

import os
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from functools import partial

from playwright.sync_api import expect

from tests.servers import free_ports

QUIET = ["--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=90_000)


def chromium():
    """The path of the browser, or None."""
    found = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    return os.environ.get("LODMINE_BROWSER") or next(filter(None, found), None)


@contextmanager
def serving(*arguments, command=(sys.executable, "-m", "lodmine"), cwd=None, **environment):
    """The address of a running `lodmine app`. It is killed, not asked to stop, at the end."""
    [port] = free_ports(1)
    address = f"http://127.0.0.1:{port}"
    started = [*command, "app", "--port", str(port), "--no-browser", *arguments]
    server = subprocess.Popen(started, env=os.environ | environment, cwd=cwd, stdout=subprocess.DEVNULL)
    try:
        for _ in range(600):
            assert server.poll() is None, "the server ended"
            try:
                urllib.request.urlopen(f"{address}/_stcore/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.2)
        yield address
    finally:
        server.kill()
        server.wait()


def settle(page):
    """Wait until the page has been drawn and nothing runs."""
    for _ in range(2):  # one drawing may ask for another
        page.wait_for_timeout(250)
        expect(page.locator("[data-test-script-state=notRunning]")).to_have_count(1)
        expect(page.locator("[data-testid=stProgress], nav button[data-state=running]")).to_have_count(0)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def box(page, name):
    """A box of the process diagram."""
    return page.locator(f'nav button[data-id^="{name}"]').first


def visit(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    settle(page)


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    settle(page)


def tick(page, label):
    page.get_by_test_id("stCheckbox").get_by_text(label, exact=True).click()
    settle(page)


def choose(page, label, option):
    fields = partial(page.get_by_role, "combobox", name=label)
    field = (fields(exact=True) if fields(exact=True).count() else fields()).first
    field.click()
    field.fill(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def type_in(page, label, text):
    page.get_by_role("textbox", name=label).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def upload(page, key, *paths):
    page.locator(f'[class*="st-key-{key}"] input[type=file]').set_input_files(paths)
    page.wait_for_timeout(500)
    settle(page)


def download(page, label, folder, within=None):
    with page.expect_download() as started:
        (within or page).get_by_role("button", name=label).first.click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def bring(page, address, folder, target="trade"):
    """From a fresh browser to linked rows."""
    page.goto(f"{address}/data")
    upload(page, "table-file", folder / "table.csv")
    upload(page, "graph-files", folder / "villages.ttl")
    choose(page, "Target", target)
    press(page, "Link the rows")
