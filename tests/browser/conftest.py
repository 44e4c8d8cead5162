import re
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import unavailable
from tests.support.serving import serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if found is None:
        unavailable("CHROMIUM IS NOT ON PATH, so the dashboard was not tested in a browser.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


def is_fault(said):
    """The browser itself logs the status of a refusal, which the page then explains."""
    return said.type == "error" and not re.search("status of (409|422)", said.text)


@pytest.fixture
def visit(browser):
    """Starts the real server and opens it. A console error or an outside request fails."""
    faults = []
    with ExitStack() as stack:

        def open_page(*arguments, is_inspected=True):
            link = stack.enter_context(serving(*arguments))
            base = link.partition("/?")[0]
            page = stack.enter_context(browser.new_context(base_url=base)).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda said: is_fault(said) and faults.append(said.text))
            page.on("request", lambda request: request.url.startswith(base) or faults.append(request.url))
            page.goto(link)
            if is_inspected:
                expect(page.get_by_role("link", name="just now")).to_be_visible()
            return page

        yield open_page
    assert faults == []
