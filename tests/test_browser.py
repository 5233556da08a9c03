"""A learner's first minutes, in real JupyterLab."""

import os

import pytest

if not os.environ.get("CI"):
    pytest.importorskip("playwright")

from playwright.sync_api import expect

from tools.lab import find_browser, open_notebook, run_all

PIXELS = """async image => {
    await image.decode();
    const canvas = Object.assign(document.createElement('canvas'), {width: 200, height: 100});
    canvas.getContext('2d').drawImage(image, 0, 0, 200, 100);
    return canvas.toDataURL();
}"""


@pytest.mark.skipif(not os.environ.get("CI") and not find_browser(), reason="needs Chromium")
def test_run_all_then_a_slider_changes_the_picture():
    with open_notebook("01_svm.ipynb") as page:
        cell = page.locator(".jp-CodeCell", has_text="def soft_margin")
        expect(cell.locator(".jp-RenderedImage img")).to_have_count(1, timeout=60_000)

        run_all(page)
        expect(page.locator("img.widget-image")).to_have_count(5, timeout=60_000)
        expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
        expect(page.locator("mjx-merror")).to_have_count(0)

        picture = cell.locator("img.widget-image")
        picture.scroll_into_view_if_needed()
        source, pixels = picture.get_attribute("src"), picture.evaluate(PIXELS)
        height = cell.bounding_box()["height"]
        cell.locator(".noUi-handle").press("ArrowRight")
        expect(picture).not_to_have_attribute("src", source, timeout=30_000)
        assert picture.evaluate(PIXELS) != pixels
        assert cell.bounding_box()["height"] == height
