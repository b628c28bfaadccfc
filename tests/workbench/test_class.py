"""A class at one server: ten browsers at once, and a proxy with a login in front of it."""

import re
import shutil
import subprocess
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import AsyncMock

import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import lodmine
from lodmine.process.description import Process
from lodmine.process.file import process_text
from lodmine.ui.polls import LatePolls
from lodmine.ui.server import COOKIE
from tests import villages
from tests.servers import free_ports
from tests.workbench.driving import box, download, press, serving, settle, upload, visit

MANUAL = Path(__file__).parents[2] / "docs" / "serving.md"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


@pytest.fixture(scope="module")
def shared(browser):
    with serving("--public-name", "localhost") as address:
        yield address


def homework(folder, number, **evaluate):
    """Files under the same names for all, but with other rows for each pupil."""
    table = villages.write(folder) / "table.csv"
    pd.read_csv(table).head(40 + 2 * number).to_csv(table, index=False)
    described = villages.described(
        folder, features=[{"set": "types"}], evaluate={"learners": ["naive_bayes"], "folds": 5} | evaluate
    )
    process = folder / f"pupil-{number}.toml"
    process.write_text(process_text(Process.of(described)))
    return process, table, folder / "villages.ttl"


def ready_to_run(page, address, files):
    page.goto(address)
    upload(page, "project-file", *files)
    visit(page, "Compare")


def test_ten_browsers_wait_their_turn_and_each_gets_its_own_results(new_page, shared, tmp_path):
    work = [homework(tmp_path / str(number), number) for number in range(10)]
    pages = [new_page() for _ in work]
    for page in pages:
        page.goto(shared, wait_until="commit")
    for page, files in zip(pages, work, strict=True):
        page.locator('[class*="st-key-project-file"] input[type=file]').set_input_files(files)
    for page in pages:
        page.wait_for_url("**/data")
        page.get_by_test_id("stTopNavLink").filter(has_text="Compare").click()
    for page in pages:
        page.get_by_role("button", name="Run").first.click()

    sentences = [lodmine.run(files[0]).verdict.sentence for files in work]
    assert len(set(sentences)) == 10
    for page, sentence in zip(pages, sentences, strict=True):
        expect(page.locator(".lm-sentence")).to_have_text(sentence)
    visit(pages[3], "Start")
    expect(pages[3].get_by_text(re.compile(r"pupil-\d"))).to_have_text(["pupil-3"])


def test_a_second_run_of_one_visitor_shows_its_place_and_lets_others_pass(new_page, shared, tmp_path):
    first, other = new_page(), new_page()
    ready_to_run(first, shared, homework(tmp_path / "a", 0, learners=["random_forest"], repeats=100))
    second = first.context.new_page()
    ready_to_run(second, shared, homework(tmp_path / "b", 1, seed=1))
    ready_to_run(other, shared, homework(tmp_path / "c", 2, seed=1))
    for page in (first, second, other):
        page.get_by_role("button", name="Run").first.click()
        expect(box(page, "compare")).to_have_attribute("data-state", re.compile("running|done"))
    expect(box(other, "results")).to_have_attribute("data-state", "done")
    expect(second.get_by_text("number 1 in the line").first).to_be_visible()
    press(first, "Cancel")
    expect(box(second, "results")).to_have_attribute("data-state", "done")


def test_large_downloads_that_differ_in_one_cell_reach_their_own_visitors(new_page, shared, tmp_path):
    pages = {"mine": new_page(), "hers": new_page()}
    for secret, page in pages.items():
        files = homework(tmp_path / secret, 0)
        table = pd.read_csv(files[1]).assign(remark="x" * 40_000, secret="none")
        table.loc[10, "secret"] = secret  # in none of the samples by which Streamlit tells files apart
        table.to_csv(files[1], index=False)
        page.goto(shared)
        upload(page, "project-file", *files)
        visit(page, "Apply")
    for secret, page in pages.items():  # with no drawing between them, which would clear the first away
        assert pd.read_csv(download(page, "Links as CSV", tmp_path))["secret"][10] == secret


@contextmanager
def proxy(folder, upstream):
    """nginx with the manual's own configuration, in which only ports and folders are changed."""
    [port] = free_ports(1)
    site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/lodmine", str(folder))
    site = site.replace("http://127.0.0.1:8501", upstream)
    drafts = "".join(
        f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {drafts} {site} }}"
    )
    (folder / "logins").write_text("ada:{PLAIN}one\nbob:{PLAIN}two\n")
    request = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    server = subprocess.Popen([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"])
    try:
        while not (folder / "pid").exists():
            assert server.poll() is None, "nginx ended"
            time.sleep(0.05)
        yield f"https://localhost:{port}"
    finally:
        server.kill()
        server.wait()


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_the_manuals_proxy_asks_for_a_login_and_carries_uploads_and_downloads(browser, shared, tmp_path):
    def logged_in(name, password, cookies=()):
        login = {"username": name, "password": password}
        context = browser.new_context(ignore_https_errors=True, http_credentials=login)
        context.set_default_timeout(90_000)
        context.add_cookies(cookies)
        return context

    files = homework(tmp_path / "work", 7)
    with files[2].open("a") as graph:
        graph.write("\n# past the megabyte that nginx takes by default" * 50_000)
    with proxy(tmp_path, shared) as address:
        with logged_in("ada", "wrong") as context:
            assert context.request.get(address).status == 401

        with logged_in("ada", "one") as context:
            page = context.new_page()
            page.goto(address)
            upload(page, "project-file", *files)
            page.goto(f"{address}/apply")
            with zipfile.ZipFile(download(page, "Save the project", tmp_path)) as saved:
                assert files[2].read_bytes() in map(saved.read, saved.namelist())
            [cookie] = [each for each in context.cookies() if each["name"] == COOKIE]
            assert (cookie["secure"], cookie["httpOnly"]) == (True, True)

        with logged_in("bob", "two", [cookie]) as context:  # the next pupil at the same computer
            page = context.new_page()
            page.goto(address)
            settle(page)
            expect(page.get_by_role("button", name="New project")).to_be_visible()
            expect(page.get_by_text("pupil-7")).to_have_count(0)


def test_a_poll_for_a_page_that_was_left_never_arrives():
    def poll(page):
        return BackMsg(rerun_script={"page_script_hash": page, "fragment_id": "bar", "is_auto_rerun": True})

    click = BackMsg(rerun_script={"page_script_hash": "compare"})
    sent = iter([click, poll("data"), poll("compare"), poll("compare"), poll("results")])
    arrived = []

    async def browser_sends():
        return {"bytes": next(sent).SerializeToString()}

    async def streamlit(_scope, receive, send):
        arrived.extend([await receive(), await receive()])
        await send({"bytes": ForwardMsg(navigation={"page_script_hash": "results"}).SerializeToString()})
        arrived.append(await receive())

    with pytest.raises(StopIteration):  # nothing waits, so it needs no event loop beside Playwright's
        LatePolls(streamlit)({"type": "websocket"}, browser_sends, AsyncMock()).send(None)
    assert [BackMsg.FromString(each["bytes"]) for each in arrived] == [
        click,
        poll("compare"),
        poll("results"),
    ]
