"""Find Chromium, and launch it headless."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NO_CHROMIUM = (
    "Chromium was not found. Install it (sudo apt-get install chromium), "
    "or set GRAPHSTEP_CHROMIUM to its path."
)


def find_chromium():
    if setting := os.environ.get("GRAPHSTEP_CHROMIUM"):
        return shutil.which(setting)
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    if not find_chromium():
        raise RuntimeError(NO_CHROMIUM)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()
