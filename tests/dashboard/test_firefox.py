"""The main path in Firefox. Playwright drives only its own build of it, so Mozilla's driver does."""

import shutil
from contextlib import contextmanager

import pytest
from marionette_driver.marionette import Marionette

from tests.dashboard.rig import QUICK, assistant
from tests.servers.process import free_port, wait_until


@contextmanager
def firefox(folder):
    binary = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("apt-get install firefox-esr")
    driver = Marionette(
        bin=binary, port=free_port(), headless=True, workspace=str(folder), gecko_log=str(folder / "log")
    )
    try:
        driver.start_session()
        driver.timeout.implicit = 30
        yield driver
    finally:
        driver.cleanup()


def test_challenger_is_found_read_and_promoted(spawn, tmp_path):
    service = spawn(*QUICK)
    with firefox(tmp_path) as driver:

        def shows(selector, text):
            script = "return document.querySelector(arguments[0])?.textContent ?? ''"
            wait_until(
                lambda: text in driver.execute_script(script, [selector]), 30, explain=lambda: driver.page_source
            )

        assistant(service.wait_ready(), "chat")
        driver.navigate(service.url)
        driver.find_element("link text", "chat").click()
        shows(".checks .fail", "Guardrail: safe")
        driver.find_element("css selector", "#trend .trace")
        driver.find_element("css selector", "#choose-challenger [value=good]").click()
        shows(".answer", "Yes")
        driver.go_back()
        shows("#decision h2", "May rude")
        driver.go_forward()
        driver.refresh()
        shows(".answer", "Yes")
        driver.find_element("css selector", "#decision .side .primary").click()
        driver.find_element("css selector", "dialog .primary").click()
        shows("#decision h2", "good is the baseline")
    assert service.get("/v1/settings", experiment="chat").json()["settings"]["baseline"] == "good"
