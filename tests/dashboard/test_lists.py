"""The dashboard's lists in Chromium: what is on top, what can be found, and what holds still."""

import json
import random
import re
import socket
import threading
import time
from contextlib import closing, contextmanager

import httpx
from playwright.sync_api import expect

from storage.database import Database
from tests.dashboard.rig import QUICK, address, change, confirm, counts, decide, follow, pairs, post
from tests.kafka.rig import consume, outcome, write_config


@contextmanager
def producing(service, names, producers=3):
    """Independent producers, each of which sends to one experiment after another, in an order of its own."""
    stop = threading.Event()

    def produce(rng):
        with httpx.Client(base_url=service.url, trust_env=False, timeout=30) as client:
            for _ in range(2000):
                if stop.wait(0.05):
                    return
                client.post("/v1/events", json=counts(rng.choice(names), "v1", 9, 1))

    threads = [threading.Thread(target=produce, args=[random.Random(seed)]) for seed in range(producers)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def test_sixty_busy_experiments_hold_still_and_paging_keeps_position_and_focus(service, visit):
    names = [f"busy-{number}" for number in range(60)]
    post(service, [counts(name, "v1", 900, 100) for name in names])
    page = visit(address(service, search="busy- "))
    titles = page.locator(".entry h3")
    with producing(service, names):
        expect(titles).to_have_text(names[:50])
        follow(page, "Next")
        expect(titles).to_have_text(names[50:])
        expect(page.locator("main")).to_be_focused()
        assert page.evaluate("scrollY") == 0
        page.go_back()

        aimed = page.get_by_role("link", name="busy-30")
        expect(page.get_by_role("link", name="Next")).to_be_focused()
        aimed.hover()
        box, scrolled = aimed.bounding_box(), page.evaluate("scrollY")
        post(service, [counts(name, "v2", 100, 900) for name in ("busy-10", "busy-45", "busy-55")])
        expect(page.locator(".entry.urgent h3")).to_have_text(["busy-10", "busy-45"])
        expect(page.get_by_role("button", name="Update")).to_be_visible()
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        expect(page.locator("h1")).to_have_text("busy-30")

    page.go_back()
    expect(titles.first).to_have_text("busy-10")
    expect(aimed).to_be_focused()
    assert page.evaluate("scrollY") == scrolled > 1000


def test_misspelt_baseline_and_early_silence_need_attention_and_a_retired_challenger_does_not(service, visit):
    change(service, "find-misspelt", baseline="prod")
    change(service, "find-silent", stale_after="1s")
    for name in ("find-misspelt", "find-retired", "find-worse"):
        post(service, [counts(name, "Prod", 900, 100), counts(name, "new", 500, 500)])
    post(service, [counts("find-silent", "Prod", 9, 1)])
    page = visit(address(service, search="find-"))
    rows = page.locator(".group, .entry h3")
    expect(rows).to_have_text(["Needs attention", "find-misspelt", "find-retired", "find-silent", "find-worse"])
    expect(page.locator(".summary").first).to_contain_text("prod has sent no events")

    decide(service, "find-retired", action="retire", model="new")
    expect(rows).to_have_text(
        ["Needs attention", "find-misspelt", "find-silent", "find-worse", "Others", "find-retired"]
    )
    for only in ("Worse", "Silent"):
        page.get_by_role("link", name=f"{only} 1").click()
        expect(page.locator(".entry h3")).to_have_text([f"find-{only.lower()}"])
    expect(page.locator("main")).to_contain_text("hides 3 that the search found")


def test_critical_alerts_stay_on_top_of_many_notices_and_carry_their_time(service, visit):
    change(service, "loud", baseline="v1")
    post(service, [counts("loud", "v1", 900, 100), counts("loud", "v2", 700, 300)])
    service.wait_until(lambda: service.get("/v1/alerts", experiment="loud").json()["total"])
    fine = [
        counts(f"fine-{n}", model, right, 1000 - right)
        for n in range(55)
        for model, right in [("v1", 500), ("v2", 900)]
    ]
    post(service, fine)
    service.wait_until(lambda: service.get("/v1/alerts", kind="better").json()["total"] >= 55)

    page = visit(address(service, page="alerts"))
    expect(page.locator(".alerts li").first).to_contain_text(
        re.compile(r"At \d+ \w+ 20\d\d, \d\d:\d\d: .*loud.*critical")
    )
    page.get_by_label("Kind").select_option("better")
    expect(page.locator(".pager")).to_contain_text("1 to 50 of 55")
    follow(page, "Next")
    expect(page.locator(".alerts li")).to_have_count(5)
    page.get_by_label("Severity").select_option("critical")
    expect(page.locator(".nothing")).to_have_text("No alert matches.")

    # The list of experiments has only the present figure.
    post(service, [counts("loud", "v2", 8100, 900)])
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(address(service, search="loud"))
    expect(page.locator(".entry")).to_contain_text("loud")
    expect(page.locator(".entry")).not_to_contain_text("20.0")


def test_rejects_show_on_the_front_page_and_are_dismissed_by_experiment_and_cause(service, visit):
    long = {"prompt": "x" * 5000, "experiment": "chat", "model": "v1", "correct": True, "timestamp": "noon"}
    flood = [{"experiment": ("new", "chat")[n < 10], "model": "v1", "correct": f"grade {n}"} for n in range(2010)]
    post(
        service, [counts("chat", "v1", 1, 0), long, *flood, {**long, "model": "v" * 5000, "timestamp": None}, flood[0]]
    )
    page = visit(f"{service.url}/")
    expect(page.locator(".notice", has_text="of new")).to_contain_text("2,000 events of new could not be used")
    page.get_by_role("navigation").get_by_role("link", name="Rejects").click()
    expect(page.locator(".cause .many")).to_have_text(["2,000 events", "11 events", "1 event", "1 event"])
    expect(page.locator(".cause").first).to_contain_text(re.compile("experiment new.*Only the sender"))
    expect(page.locator(".cause", has_text="name_length")).to_contain_text("rejects replay")
    expect(page.locator(".cause", has_text="timestamp 'noon'").locator("mark")).to_have_text('"timestamp":"noon"')
    page.get_by_role("link", name="Show each").first.click()
    expect(page.locator(".pager")).to_contain_text("25 of 2,000")
    page.go_back()
    confirm(page.locator(".cause").first, "Dismiss")
    expect(page.locator(".cause .many")).to_have_text(["11 events", "1 event", "1 event"])


def test_lag_a_gap_and_a_failing_receiver_show_with_postgres_and_kafka(kafka, postgres_url, spawn, visit, tmp_path):
    topic = kafka.create_topic()
    kafka.produce(topic, [outcome()] * 10)
    with closing(Database(postgres_url)) as database:
        consume(database, kafka, topic, 10)
    # Reading stops at a record whose schema cannot be fetched, so it and the 40 after it stay behind.
    kafka.produce(topic, [*[outcome()] * 20, b"\0\0\0\0\1", *[outcome()] * 40])
    kafka.delete_records(topic, 25)

    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        nobody = f"http://127.0.0.1:{held.getsockname()[1]}"
        config = write_config(tmp_path, kafka, topic, **{"schema_registry.url": nobody})
        with config.open("a") as file:
            file.write(f'\n[[notify]]\ntype = "webhook"\nname = "on-call"\nurl = {json.dumps(nobody)}\n')
        service = spawn(*QUICK, "--config", config, "--db", postgres_url)
        service.wait_until(lambda: service.get("/healthz"))
        page = visit(address(service, page="service"))
        expect(page.locator("#gaps tbody td").nth(1)).to_have_text("15", timeout=60_000)
        expect(page.locator("#lag")).to_contain_text(re.compile("4[16] behind in all"))
        expect(page.locator(".tile", has_text="Undelivered")).to_contain_text("waiting for on-call")
        expect(page.locator("#receivers tbody tr")).to_contain_text([re.compile("on-call.*Failing .+")])
        follow(page, "Experiments")
        expect(page.locator(".alerts").first).to_contain_text("Data gap")
        expect(page.locator("main > .notice").last).to_contain_text("Alerts are not reaching on-call")


def test_names_that_are_long_or_right_to_left_leave_a_sentence_readable(service, visit):
    baseline, challenger = "מודל 1", "نموذج 2"
    post(service, pairs("rtl-both", (100, 80, 5, 15), models=(baseline, challenger)))
    post(service, pairs("rtl-long", (100, 80, 5, 15), models=["long-" * 30 + end for end in ("old", "new")]))
    page = visit(address(service, search="rtl-"))
    expect(page.locator(".summary").last).to_have_text(re.compile(r"^.{0,40}new is worse than .{0,30}old\.$"))
    names = page.locator(".summary").first.locator("bdi")
    expect(names).to_have_text([challenger, baseline])
    assert names.first.bounding_box()["x"] < names.last.bounding_box()["x"]
    page.goto(address(service, page="alerts", experiment="rtl-long"))
    told = r"new' is worse than '.*old'.*only a warning, since the baseline is a guess"
    expect(page.locator(".alerts li")).to_contain_text([re.compile(told)])


def test_a_challenger_that_has_turned_worse_is_not_green_and_its_alert_opens_its_own_hours(service, visit):
    change(service, "turned", baseline="v1")
    now = time.time() // 3600 * 3600
    post(
        service,
        [
            counts("turned", model, right, 1000 - right, timestamp=now - 3600 * ago, segments={"os": os})
            for ago in range(48)
            for os in ("old", "new")
            for model, right in [("v1", 800), ("v2", 200 if ago < 2 and os == "old" else 900)]
        ],
    )
    page = visit(address(service, search="turned"))
    expect(page.locator(".entry.urgent")).to_contain_text(re.compile("v2 has turned worse.*Worse lately"))
    expect(page.locator("main .good")).to_have_count(0)
    follow(page, "turned")
    expect(page.locator("#answer .pill")).to_have_text("Worse lately")
    expect(page.locator("#answer .headline")).to_contain_text(["v2 has turned worse lately"])
    expect(page.locator("#segments tbody tr")).to_have_count(2)
    expect(page.locator("main .good:not(.checks *)")).to_have_count(0)
    page.locator("#firing li", has_text="Recently worse").get_by_role("link", name="v2").click()
    expect(page.locator("#answer .value")).to_contain_text(["80.00%", "55.00%"])
    expect(page.get_by_role("group", name="Risky segments")).to_contain_text(re.compile(r"os=old20\.0"))
    expect(page.locator("#failures .notice")).to_contain_text(["The probability that it turned worse"])
    change(service, "turned", label_delay="6h")
    expect(page.locator("#failures")).to_contain_text("Predictions younger than label_delay are left out")
