import shutil

import pytest
from playwright.sync_api import sync_playwright

from ghostlap.reports.report import write_report

# Without these, Chromium itself calls home.
QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on PATH; scripts/test installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def open_report(browser, tmp_path):
    """Gives a report's page. The test fails if the page complains, or asks for anything."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE_MS)
    path = tmp_path / "a réport.html"
    complaints, requests = [], []

    def opened(*sources, width=1280, **options):
        write_report(sources, path, **options)
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector(".main-svg")
        return page

    yield opened
    context.close()
    assert complaints == []
    assert set(requests) == {path.as_uri()}
