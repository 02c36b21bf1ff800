"""Fixtures that put a real JupyterLab in a real browser."""

import os

import pytest

from tests.browser.chromium import NO_CHROMIUM, chromium, find_chromium
from tests.browser.lab import Lab
from tests.browser.server import serve


# Playwright keeps an event loop running while it is open, so it must not outlive the module.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_CHROMIUM)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def shared_lab(browser, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("lab")) as server, Lab(browser, server) as lab:
        yield lab


@pytest.fixture
def lab(shared_lab):
    """One JupyterLab and one kernel for a module's tests that only need `lab.run(*cells)`."""
    shared_lab.outside.clear()
    shared_lab.errors.clear()
    yield shared_lab
    assert shared_lab.outside == []
    # A widget's own script is loaded from a blob.
    assert [error for error in shared_lab.errors if "blob:" in error] == []
