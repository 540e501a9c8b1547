"""How soon an experiment's page shows its decision and its first chart."""

import json
import random
import shutil
import statistics
import time

from playwright.sync_api import sync_playwright

from benchmarks.lab import cpu_seconds, heading, row
from stream.events.fields import Origin
from tests.dashboard.rig import OFFLINE

_HOURS, _SEGMENTS = 14 * 24, 20
# The page's own clock starts with its navigation. A frame that holds the element has been drawn by the next one.
_WATCH = """
window.shown = {};
new MutationObserver(() => {
  for (const part of [".answer", "#trend .trace"])
    if (!(part in shown) && document.querySelector(part)) {
      shown[part] = null;
      requestAnimationFrame(() => setTimeout(() => (shown[part] = performance.now())));
    }
}).observe(document, { childList: true, subtree: true });
"""


def dashboard(lab):
    """Chromium with an empty cache opens an experiment of two weeks, two models and 20 segments, over loopback."""
    heading("Decision", "First chart", "CPU of the service until then", "CPU of the browser")
    rng, now = random.Random(0), time.time()
    events = [
        {"model": model, "successes": (right := rng.randint(84, 96)), "failures": 100 - right}
        | {"timestamp": now - 3600 * hour, "segments": {"shop": str(shop)}}
        for hour in range(_HOURS)
        for shop in range(_SEGMENTS)
        for model in ("v1", "v2")
    ]
    with lab.runtime("SQLite") as runtime, sync_playwright() as playwright:
        runtime.committer().commit(lambda batch: batch.add_json(json.dumps(events).encode(), Origin("bench", now)))
        service = lab.command(runtime, "serve")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[*OFFLINE, "--disable-gpu"])
        try:
            service.wait_ready().wait_until(lambda: service.get("/v1/comparisons").json()["revision"])
            browser.new_context().request.patch(f"{service.url}/v1/settings", data={"baseline": "v1"})
            loads = [_load(browser, service) for _ in range(max(3, lab.rounds))]
        finally:
            browser.close()
            service.kill()
    row(*(f"{statistics.median(own):.2f} s" for own in zip(*loads, strict=True)))


def _load(browser, service):
    def spent():
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        return cpu_seconds(service.pid), sum(one["cpuTime"] for one in processes)

    session, page = browser.new_browser_cdp_session(), browser.new_page()  # a new context has nothing cached
    page.add_init_script(_WATCH)
    before = spent()
    page.goto(f"{service.url}/?experiment=default", wait_until="commit")
    shown = page.wait_for_function("() => shown['.answer'] && shown['#trend .trace'] && shown", timeout=120_000)
    cpu = [after - first for first, after in zip(before, spent(), strict=True)]
    times = [own / 1000 for own in map(shown.json_value().get, (".answer", "#trend .trace"))]
    page.context.close()
    return *times, *cpu
