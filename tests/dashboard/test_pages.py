"""The dashboard in Chromium, against a real service: addresses, freshness, tokens, names and charts."""

import re
import shlex
import subprocess
import time
from contextlib import closing
from functools import partial
from itertools import pairwise

import httpx
import mpmath
import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

from betawatch.runtime import Runtime
from betawatch.service.tokens import Need, create_token, revoke_token
from betawatch.settings import Settings
from storage.database import Database
from tests.dashboard.rig import (
    QUICK,
    address,
    call,
    confirm,
    counts,
    follow,
    pairs,
    place_of,
    post,
    prefixing_proxy,
    traces,
)
from tests.servers.process import wait_until

SMALL_TARGETS = """[...document.querySelectorAll('.button, select, .search, .switcher a, nav a, th a, .facts a')]
    .filter((one) => one.offsetParent && one.getBoundingClientRect().height < 43.5).map((one) => one.textContent)"""
HOSTILE = [
    '<img src=x onerror="console.error(1)"><b>bold</b>',
    '<a href="/healthz">%{x}</a> &amp; $x$ <br>',
    "__proto__",
]


def test_advice_of_the_first_page_works_as_printed_and_an_outage_is_announced(spawn, visit, tmp_path):
    service = spawn(*QUICK, "--db", "elsewhere.db").wait_ready()
    page = visit(f"{service.url}/", allow=["net::ERR_"])
    httpx.post(f"{service.url}/v1/events", content='{\n "model": "v1",\n "correct": true,\n}', trust_env=False)
    expect(page.locator("h1")).to_have_text("1 event arrived, and none could be used")
    expect(page.locator(".reason")).to_contain_text("trailing comma")
    _, *ingest = shlex.split(page.locator("#ingest").inner_text())
    subprocess.run(["bash", "-c", page.locator("#curl").inner_text()], check=True, capture_output=True)
    (tmp_path / "results.csv").write_text("experiment,model,correct\nfiled,v1,1\n")
    assert spawn(*ingest).wait(60) == 0
    expect(page.locator(".entry h3")).to_have_text(["default", "filed"])
    follow(page, "default")
    # P(Beta(2, 1) > Beta(1, 2)) is 5/6.
    expect(page.locator("#answer")).to_contain_text("v2 is better than v1 with probability 0.8333")
    expect(page.locator(".pulse")).to_have_text("Live")

    service.stop()
    expect(page.get_by_role("status")).to_contain_text("betawatch cannot be reached. These figures are stale")
    expect(page.locator("#answer")).to_contain_text("0.8333")

    again = spawn(
        *QUICK, "--db", "elsewhere.db", "--port", service.url.rpartition(":")[2], "--role", "api"
    ).wait_ready()
    post(again, [{"model": "v2", "correct": True}])
    expect(page.locator("#answer")).to_contain_text("0.9000")
    expect(page.get_by_role("status")).to_be_empty()
    expect(page.locator("main > .notice")).to_contain_text("No publisher is running")


def test_tokens_are_asked_for_kept_forgotten_in_every_tab_and_never_in_an_address(spawn, visit):
    tokens = {"BETAWATCH_HTTP__READ_TOKEN": "reader-secret", "BETAWATCH_HTTP__WRITE_TOKEN": "writer-secret"}
    service = spawn(*QUICK, env=tokens).wait_ready()
    page, other = (visit(f"{service.url}/", allow=["status of 401", "status of 403"]) for _ in range(2))
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    enter_token(other, "reader-secret")
    expect(other.locator("#curl")).to_be_visible()
    expect(other.locator("main")).to_be_focused()

    page.get_by_label("Remember on this device").check()
    for token, reason in [("mistyped", "The token is wrong"), ("writer-secret", "may not read")]:
        enter_token(page, token)
        expect(page.get_by_role("alert")).to_contain_text(reason)
    expect(page.get_by_label("Remember on this device")).to_be_checked()
    enter_token(page, " reader-secret ")

    subprocess.run(["bash", "-c", f"BETAWATCH_TOKEN=writer-secret\n{page.locator('#curl').inner_text()}"], check=True)
    page.reload()
    follow(page, "default")
    expect(page.locator("#log")).to_contain_text("Nothing has been decided")
    expect(page.locator("main button")).to_have_count(0)

    with closing(Database(str(service.log_path.parent / "betawatch.db"))) as database:
        manager = create_token(Runtime(Settings(), database), "release-team", [Need.MANAGE])
    follow(page, "Manage")
    enter_token(page, "reader-secret")
    expect(page.get_by_role("alert")).to_contain_text("may not manage")
    enter_token(page, manager)
    confirm(page, "Add a note", "Add", **{"It marks the timeline": "looked"})
    expect(page.locator("#log li")).to_contain_text(["release-team"])
    assert not re.search(f"-secret|{manager}", page.content() + page.url + "".join(urls))

    with closing(Database(str(service.log_path.parent / "betawatch.db"))) as database:
        revoke_token(Runtime(Settings(), database), "release-team")
    expect(page.get_by_role("alert")).to_contain_text("token")
    page.get_by_role("button", name="Forget token").click()
    for tab in (page, other):
        expect(tab.get_by_label("Token")).to_be_focused()
        assert not re.search(f"-secret|{manager}", tab.evaluate("JSON.stringify([sessionStorage, localStorage])"))


def enter_token(page, token):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


def test_under_a_ramp_every_figure_and_chart_compares_like_with_like(service, visit):
    days = [("v1", 1900, 19000, 2), ("v2", 80, 1000, 2), ("v1", 3000, 10000, 1), ("v2", 2700, 10000, 1)]
    now = time.time()
    post(
        service,
        [
            counts("ramp", model, right, n - right, timestamp=now - ago * 86400, segments={"k": "v"})
            for model, right, n, ago in days
        ],
    )
    page = visit(address(service, experiment="ramp", accuracy="cumulative"))
    expect(page.locator("#answer")).to_contain_text("v2 is worse than v1 with probability >0.9999")
    expect(page.locator("#answer .tile .value")).to_have_text(["28.18%", "25.27%", "\u22122.9 points", "<0.0001"])
    for card in ("#metrics", "#segments"):
        expect(page.locator(f"{card} tbody")).to_contain_text(re.compile("28.18%.*25.27%.*\u22122.9.*Worse"))
    _, line, _ = traces(page, "trend")
    assert line["y"][-2] == pytest.approx(-32 / 11)
    assert [own["y"][-2] for own in traces(page, "values")[2:5:2]] == pytest.approx([310 / 11, 278 / 11])
    baseline, challenger = (own["x"][np.argmax(own["y"])] for own in traces(page, "posteriors"))
    assert (baseline, challenger) == pytest.approx((28.18, 25.27), abs=0.1)


def test_events_change_the_page_without_disturbing_the_reader(service, visit):
    post(service, pairs("live", (1, 1, 3, 3), segments={"country": "DE"}))
    page = visit(address(service, experiment="live"))
    # The paired figure leads: P(Beta(4, 2) > 1/2) is 13/16.
    expect(page.locator("#answer")).to_contain_text("v2 is better than v1 with probability 0.8125")
    expect(page.locator("#answer")).to_contain_text("too few scored events")
    expect(page.locator("#pairs strong")).to_have_text(["1", "1", "3", "3"])
    select = page.get_by_label("Segment", exact=True)
    select.click()

    waiting = [{"experiment": "live", "example_id": "late", "model": "v2", "prediction": "cat"}]
    post(service, pairs("live", (99, 9, 57, 7), prefix="more", segments={"country": "FR"}) + waiting)
    expect(page.locator("#pairs strong")).to_have_text(["100", "10", "60", "10"])
    expect(page.locator("#answer")).to_contain_text("Verdict: v2 is better than v1.")
    expect(page.locator(".tile", has_text="1 waiting for a label")).to_contain_text("v2")
    expect(page.locator("#segments tbody th")).to_have_count(2, timeout=65_000)  # a slow answer is renewed later
    expect(select).to_be_focused()
    assert select.evaluate("select => select.matches(':open')")

    # A chart is drawn a moment after its figures.
    wait_until(lambda: traces(page, "posteriors")[1]["x"][0] > 70)
    for trace, right in zip(traces(page, "posteriors"), (110, 160), strict=True):
        assert trace["y"] == pytest.approx(stats.beta.pdf(np.array(trace["x"]) / 100, right + 1, 181 - right))
    # The history is a request of its own, made after the result has come.
    wait_until(lambda: traces(page, "confidence")[1]["y"][-1] != pytest.approx(13 / 16))
    assert traces(page, "confidence")[1]["y"][-1] == pytest.approx(stats.beta.sf(0.5, 61, 11))

    page.keyboard.press("Escape")
    page.keyboard.press("Tab")  # the list is held for a reader at the keyboard
    french = page.locator("#segments").get_by_role("link", name="country=FR")
    french.focus()
    scrolled = page.evaluate("scrollY")
    post(service, pairs("live", (0, 40, 0, 0), prefix="turn", segments={"country": "DE"}))
    expect(page.locator("#segments tbody tr", has_text="country=DE")).to_contain_text("48")
    expect(page.locator("#segments tbody th")).to_have_text(["country=FR", "country=DE"])
    expect(french).to_be_focused()
    assert scrolled > 500
    expect(french).to_be_in_viewport()
    page.get_by_role("button", name="Update").click()
    expect(page.locator("#segments tbody th")).to_have_text(["country=DE", "country=FR"])


def test_address_holds_the_view(service, visit):
    old = time.time() - 3 * 3600
    post(
        service,
        [
            counts("views", "v1", 10, 90, timestamp=old, segments={"country": "DE"}),
            counts("views", "v1", 80, 20, segments={"country": "DE"}),
            counts("views", "v1", 5, 5, segments={"country": "FR"}),
            counts("views", "v2", 60, 40, segments={"country": "DE"}),
        ],
    )
    page = visit(address(service, experiment="views", segment="country=DE", baseline="v2"), allow=["status of 404"])
    accuracies = page.locator(".tile:has(.role) .value")
    expect(accuracies).to_have_text(["60.00%", "80.00%"])

    page.get_by_label("Window").select_option("1h")
    page.get_by_label("Baseline", exact=True).select_option("v1")
    expect(accuracies).to_have_text(["80.00%", "60.00%"])
    expect(page.locator("#answer")).to_contain_text("a window has none")
    view = {"experiment": "views", "segment": "country=DE", "baseline": "v1", "challenger": "v2", "window": "1h"}
    assert place_of(page) == view

    page.reload()
    expect(accuracies).to_have_text(["80.00%", "60.00%"])
    page.go_back()
    expect(accuracies).to_have_text(["60.00%", "80.00%"])
    expect(page.get_by_label("Baseline", exact=True)).to_have_value("v2")

    page.goto(address(service, experiment="views", segment="country=XX"))
    page.get_by_role("link", name="Show the whole experiment").click()
    expect(accuracies).to_have_text(["77.27%", "60.00%"])


def test_alert_leads_from_the_overview_to_its_evidence_by_keyboard(service, visit):
    post(service, pairs("keys-ill", (100, 80, 5, 15)))
    post(service, [counts("keys-calm", "v1", 5, 5)])
    page = visit(address(service, search="keys-"))
    expect(page.locator(".group, .entry h3")).to_have_text(["Needs attention", "keys-ill", "Others", "keys-calm"])
    expect(page.locator(".summary").first).to_contain_text("is worse than")

    page.get_by_label("Find an experiment").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#firing")).to_contain_text("is worse than")
    expect(page.locator("main")).to_be_focused()
    expect(page.locator("#values .annotation")).to_have_count(1)

    [alert] = service.get("/v1/alerts", experiment="keys-ill").json()["alerts"]
    page.goto(alert["link"])
    expect(page.locator("#answer")).to_contain_text("Verdict: v2 is worse than v1.")
    page.goto(address(service, page="alerts", experiment="keys-ill"))
    expect(page.locator(".alerts li")).to_contain_text([re.compile(r"At \d+ \w+ 20\d\d, \d\d:\d\d: .*is worse than")])
    follow(page, "Resolved")
    expect(page.locator(".nothing")).to_have_text("No resolved alerts.")


def test_explanation_names_the_segment_the_class_and_the_start_of_a_drop(service, visit):
    start = 1_700_000_000 // 3600 * 3600  # 07:00 on 15 November 2023 in Tokyo, where the browser is
    hours = [
        counts("why", "v1", *((950, 50) if hour < 20 else (800, 200)), timestamp=start + 3600 * hour)
        for hour in range(30)
    ]
    end = {"timestamp": start + 3600 * 29}
    segments = [
        counts("why", "v1", 50, 50, segments={"os": "old"}, **end),
        counts("why", "v1", 850, 150, segments={"os": "new"}, **end),
    ]
    pets = [{"experiment": "why", "model": "v1", "label": "cat", "prediction": pet, **end} for pet in ("cat", "dog")]
    post(service, hours + segments + [pets[0]] * 6 + [pets[1]] * 2)
    page = visit(address(service, experiment="why"))
    expect(page.locator("#failures .notice")).to_contain_text("most likely at 16 Nov 2023, 03:00")
    expect(page.get_by_role("group", name="Risky segments").locator("tbody th").first).to_have_text("os=old")
    expect(page.get_by_role("group", name="Classes").get_by_role("row", name="cat")).to_contain_text("75.0%")
    expect(page.get_by_role("group", name="Confusions").locator("tbody tr")).to_contain_text(["catdog2"])
    _, line, *_ = traces(page, "values")
    assert (line["x"][0], line["y"][0], line["y"][25]) == ("2023-11-15T07:00:00.000", 95, 80)


def test_hostile_names_stay_text(service, visit):
    name, challenger, baseline = HOSTILE
    events = pairs(name, (100, 80, 5, 15), models=(baseline, challenger), segments={"<i>": challenger})
    post(service, [*events, {"model": "v1", "correct": name}])
    page = visit(address(service, search="<img"))
    page.get_by_role("link", name=name).click()
    expect(page.locator("h1")).to_have_text(name)
    expect(page.locator("#answer")).to_contain_text(f"{challenger} is worse than {baseline} with")
    expect(page.locator("#segments tbody th")).to_have_text(f"<i>={challenger}")
    expect(page.locator("#values .annotation")).to_have_count(1)
    planted = page.locator("main img, main b, main i, main a[href*=healthz]:not([href^='./']), main svg a")

    page.locator("#values .nsewdrag").hover(force=True)
    expect(page.locator("#values .hovertext")).to_contain_text("Challenger: 52.50% on 200")
    page.locator("#values .annotation").hover(force=True)
    expect(page.locator("#values .hovertext").last).to_contain_text('Worse · <a href="/healthz">%{x}</a> &am')
    expect(planted).to_have_count(0)

    for tab, text in [("Alerts", challenger), ("Rejects", "<img src=x")]:
        page.get_by_role("navigation").get_by_role("link", name=tab).click()
        expect(page.locator("main li").first).to_contain_text(text)
        expect(planted).to_have_count(0)


def test_dates_around_midnight_stay_apart_on_a_phone(service, visit):
    midnight = 1_767_193_200  # in the browser's time zone
    times = range(midnight - 5400, midnight + 5400, 600)
    post(service, [counts("midnight", "v1", 900, 100, timestamp=when) for when in times])
    page = visit(address(service, experiment="midnight"))
    page.set_viewport_size({"width": 320, "height": 740})
    page.wait_for_function("() => document.querySelector('#values .chart')?.layout?.width < 320")
    ticks = page.locator("#values .xtick text")
    expect(ticks.filter(has_text="Dec 31")).to_have_count(1)
    boxes = ticks.evaluate_all("all => all.map((tick) => tick.getBoundingClientRect().toJSON())")
    assert all(right["x"] - left["x"] - left["width"] > 4 for left, right in pairwise(boxes))


def test_fifty_models_fit_a_phone_in_dark_mode(service, visit):
    names = [f"organisation/{'long-' * 20}{number}" for number in range(50)]
    segments = {"segments": {"key": "value" * 30}}
    post(service, [counts("fifty", name, 800 + n, 200 - n, **segments) for n, name in enumerate(names)])
    page = visit(address(service, experiment="fifty"))
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    page.get_by_role("link", name="Show all 50").click()
    expect(page.locator("#models tbody tr")).to_have_count(50)
    page.locator("#models").get_by_role("link", name=names[7], exact=True).click()
    expect(page.locator("#answer")).to_contain_text(f"{names[7]} is better")
    expect(page.locator("#decision h2")).to_be_in_viewport()
    expect(page.locator("#segments tbody tr")).to_have_count(1)
    expect(page.locator("#choose-challenger option")).to_have_count(49)
    options = page.locator("#choose-challenger option").all_inner_texts()
    assert (len(set(options)), max(map(len, options))) == (49, 28)
    assert len(traces(page, "posteriors")) == 50

    red, green, blue = map(int, re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor")))
    assert max(red, green, blue) < 40
    too_wide = "[...document.querySelectorAll('html, .card, .scroller')].filter(e => e.scrollWidth > e.clientWidth)"
    overflowing = partial(page.evaluate, f"{too_wide}.map(e => e.id || e.ariaLabel || e.className)")
    wait_until(lambda: not overflowing(), explain=lambda: str(overflowing()))  # charts follow a new width in turn
    assert page.evaluate(SMALL_TARGETS) == []
    for tab in ("Experiments", "Alerts", "Rejects", "Service"):
        page.get_by_role("navigation").get_by_role("link", name=tab).click()
        expect(page.locator("h1")).to_contain_text(tab.removesuffix("s"))
        expect(page.locator(".loading")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.evaluate(SMALL_TARGETS) == []


def test_page_works_behind_a_path_prefix(service, visit):
    post(service, pairs("prefixed", (5, 1, 3, 1)))
    with prefixing_proxy(service.url, "/tools/betawatch") as url:
        page = visit(f"{url}/?search=prefixed", allow=["net::ERR_"])
        follow(page, "prefixed")
        assert len(traces(page, "posteriors")) == 2
        assert page.url == f"{url}/?experiment=prefixed&baseline=v1&challenger=v2"


def test_hidden_page_asks_nothing_and_an_idle_one_little(service, visit):
    post(service, pairs("idle", (5, 1, 3, 1)))
    page, asked = visit(address(service, experiment="idle")), []
    traces(page, "trend")
    # The history is asked for first, and again two rounds later if the experiment changed while the page loaded.
    for _ in range(4):
        page.wait_for_event("request", lambda request: "/v1/comparisons" in request.url)
    page.wait_for_load_state("networkidle")
    expect(page.locator("[aria-busy], .loading")).to_have_count(0)
    page.on("request", lambda request: asked.append(httpx.URL(request.url).path))
    # Each request has its own pace, which is slower after a slow answer.
    cheap = {"/v1/status", "/v1/comparisons", "/v1/alerts", "/v1/gate", "/v1/settings", "/v1/rollouts"}
    while asked.count("/v1/comparisons") < 2 or not cheap <= set(asked):
        page.wait_for_event("request")
    assert set(asked) == cheap

    # A headless browser has no hidden tabs.
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    page.wait_for_timeout(200)
    asked.clear()
    page.wait_for_timeout(2200)
    assert asked == []
    with page.expect_request("**/v1/comparisons?*"):
        page.evaluate("delete document.hidden")


def test_density_is_right_from_tiny_to_huge_counts(service, visit):
    shapes = [(1, 1), (0.5, 0.5), (0.01, 30), (3, 7), (1, 1e6), (9e5, 1e5), (1e12, 2), (9e14, 1e14), (3e17, 7e17)]
    curves = call(visit(address(service, page="service")), "charts/density.js", "betaCurve", shapes)
    for (a, b), curve in zip(shapes, curves, strict=True):
        with mpmath.workdps(60):
            a, b, xs = mpmath.mpf(a), mpmath.mpf(b), map(mpmath.mpf, curve["x"])
            exact = [float(x ** (a - 1) * (1 - x) ** (b - 1) / mpmath.beta(a, b)) for x in xs]
        # Beside 1, doubles are too far apart to say exactly where a point of so narrow a curve lies.
        assert curve["y"] == pytest.approx(exact, rel=1e-2 if a / b > 1e9 else 1e-5)
        if min(a, b) >= 1:
            assert np.mean(curve["y"]) * np.ptp(curve["x"]) * 161 / 160 == pytest.approx(1, abs=2e-3)
