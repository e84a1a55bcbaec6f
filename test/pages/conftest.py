import pytest
from playwright.sync_api import expect
from support.browser import chromium

# Generous, since a loaded machine is no fault.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
