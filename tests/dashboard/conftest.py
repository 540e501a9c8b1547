"""One Chromium and one service for all the dashboard's tests. Each test keeps to experiments of its own."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.rig import OFFLINE, QUICK, Visit
from tests.servers import Service


# Playwright keeps an event loop running in this thread, which tests elsewhere must not find there.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """One profile for all pages. It is on disk, since a private window compiles Plotly anew for each."""
    chromium = shutil.which("chromium") or pytest.skip("install Chromium: apt-get install chromium")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=chromium,
            args=[*OFFLINE, "--disable-gpu"],
            timezone_id="Asia/Tokyo",
            locale="en-GB",
        )


@pytest.fixture(scope="module")
def service(browser, tmp_path_factory):
    with Service(*QUICK, folder=tmp_path_factory.mktemp("dashboard")) as started:
        yield started.wait_ready()


@pytest.fixture
def visit(browser):
    """`visit(url)` opens a page. The test fails on any console error, and on any request that leaves `url`."""
    with ExitStack() as stack:
        yield lambda url, **options: stack.enter_context(Visit(browser, url, **options)).page
