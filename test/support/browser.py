"""Headless Chromium for tests of our pages."""

import re
import shutil
from contextlib import contextmanager

import pytest

# Without these, Chromium calls its maker's servers as it starts.
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def chromium():
    """A Playwright browser. Keep it for one module at most: only one can be open at a time."""
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.fail("This test needs Chromium on PATH. Install it, e.g. `apt install chromium`.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_OFFLINE)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def open_page(browser, url, width=1280, height=900):
    """A page with its own cookies. A script error or a request to another site fails the test."""
    home = "file:" if url.startswith("file:") else "/".join(url.split("/")[:3]) + "/"
    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    with browser.new_context(viewport={"width": width, "height": height}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        # A routed request waits until the test next calls Playwright, so ours must not match.
        page.route(re.compile(f"^(?!{re.escape(home)})"), refuse)
        page.goto(url)
        yield page
    assert not faults, faults


def overflows(page):
    """Whether the page scrolls sideways."""
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def badly_placed_labels(page, drawing):
    """The names in an SVG that cover one another, or reach past its edge."""
    return page.locator(drawing).evaluate(
        """(svg) => {
            const frame = svg.getBoundingClientRect();
            const labels = [...svg.querySelectorAll("text")];
            const boxes = labels.map((label) => label.getBoundingClientRect());
            const covers = (a, b) => a !== b
                && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4
                && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
            const isOut = (box) => box.left < frame.left - 1 || box.right > frame.right + 1
                || box.top < frame.top - 2 || box.bottom > frame.bottom + 2;
            return labels
                .filter((_, i) => isOut(boxes[i]) || boxes.some((box) => covers(box, boxes[i])))
                .map((label) => label.textContent);
        }"""
    )
