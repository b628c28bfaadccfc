"""The workbench as others install it."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.workbench.driving import serving

ROOT = Path(__file__).resolve().parents[2]


def test_a_wheel_carries_the_pages_the_theme_and_the_examples(page, tmp_path):
    # The wheel is built from the source archive, which holds what a git checkout holds.
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    shutil.unpack_archive(wheel, tmp_path / "installed", "zip")
    # Without `site`, the checkout's own editable install is out of reach.
    path = os.pathsep.join([str(tmp_path / "installed"), *site.getsitepackages()])
    with serving(command=(sys.executable, "-S", "-m", "lodmine"), cwd=tmp_path, PYTHONPATH=path) as address:
        page.goto(f"{address}/?example=countries")
        expect(page.locator("[class*=st-key-bars] .barlayer .point").first).to_be_visible()
        expect(page.get_by_role("button", name="See why")).to_have_css("background-color", "rgb(85, 81, 200)")
