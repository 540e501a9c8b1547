"""The experiment's page in Chromium: the decision, its figures, and changing things."""

import re
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.dashboard.rig import (
    address,
    assistant,
    call,
    change,
    confirm,
    counts,
    decide,
    follow,
    log_of,
    pairs,
    place_of,
    post,
    press,
    settings_of,
    traces,
)


def test_guardrail_stops_one_challenger_and_another_is_promoted(service, visit):
    assistant(service, "chat")
    page = visit(address(service, experiment="chat"))
    expect(page.locator("#decision h2")).to_have_text("May rude replace v1?")
    expect(page.locator(".answer")).to_have_text("No")
    expect(page.locator(".checks .fail strong")).to_have_text(["Guardrail: safe"])
    expect(page.locator("#metrics tbody th a")).to_have_text(["accuracy", "latency", "safe"])
    expect(page.locator("#metrics tbody tr").last).to_contain_text(re.compile("99.00%70.00%.*5 pointsWorse"))
    expect(page.locator("#models .pill")).to_have_text(["Fails a guardrail", "Better", "Baseline"])

    alert = page.locator("#firing li").first
    confirm(alert, "Acknowledge", Why="rolling back")
    expect(alert).to_contain_text("acknowledged by anonymous: rolling back")
    expect(alert.locator(":focus")).to_have_count(1)
    alert.get_by_role("link", name="Examples").click()
    expect(page.locator("#examples h2")).to_have_text("Examples that rude failed on safe")
    expect(page.locator("#examples h2")).to_be_in_viewport()
    expect(page.locator("#examples tbody th")).to_have_text([re.compile(r"^q(\d?[012])?\d$")] * 10)
    confirm(page, "Retire", Why="unsafe")
    # The result and the gate are renewed apart, and each brings a button.
    expect(page.get_by_role("button", name="Restore")).to_have_text(["Restore", "Restore\u00a0rude"])

    page.get_by_label("Challenger", exact=True).select_option("good")
    page.get_by_label("Metric", exact=True).select_option("latency")
    expect(page.locator("#answer .value").first).to_have_text("400")
    expect(page.locator("#answer .value").nth(1)).to_have_text("300")
    expect(page.locator("#segments tbody tr")).to_contain_text(["400300"])
    assert traces(page, "values")[2]["y"][0] == pytest.approx(400)
    latency = page.locator("#metrics tr[aria-current]")
    assert latency.locator(".dot").bounding_box()["x"] > latency.locator(".zero").bounding_box()["x"]

    expect(page.locator(".answer")).to_have_text("Yes")
    confirm(page, "Promote")
    expect(page.locator("#decision h2")).to_have_text("good is the baseline")
    expect(page.locator("#log li").first).to_contain_text("Promoted good to baseline, and retired v1")
    assert place_of(page) == {"experiment": "chat", "baseline": "v1", "challenger": "good", "metric": "latency"}
    page.reload()
    expect(page.locator("#decision h2")).to_have_text("good is the baseline")
    expect(page.locator("#answer .tile dt .name")).to_have_text(["v1", "good"])
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator("#models .narrow:visible")).to_have_text(["Better", "Retired", "Baseline"])
    follow(page, "Experiments")
    promoted = "good replaced v1. Its accuracy was 80.00% against 70.00% (+10.0 points)"
    stopped = "rude was stopped beside v1. Its safe was 70.00% against 99.00%"
    expect(page.locator("#week li", has_text="chat")).to_contain_text([promoted, stopped])
    assert [(one["action"], one["model"], one["note"], one["forced"]) for one in log_of(service, "chat")[1:]] == [
        ("retire", "rude", "unsafe", False),
        ("promote", "good", None, False),
    ]


def test_chosen_challenger_and_ranking_survive_reload_and_back(service, visit):
    post(service, [counts("five", f"m{n}", 800 + 10 * n, 200 - 10 * n) for n in range(5)])
    page = visit(address(service, experiment="five"))
    question = page.locator("#decision h2")
    expect(question).to_have_text("May m4 replace m0?")
    post(service, [counts("five", "m1", 0, 5000)])
    page.reload()
    expect(question).to_have_text("May m4 replace m0?")

    expect(page.locator("#models tbody th")).to_have_text(["m4", "m3", "m2", "m0", "m1"])
    page.locator("#models").get_by_role("link", name="Scored").click()
    expect(page.locator("#models tbody th").first).to_have_text("m1")
    page.locator("#models").get_by_role("link", name="m2").click()
    expect(question).to_have_text("May m2 replace m0?")
    assert place_of(page) == {"experiment": "five", "baseline": "m0", "challenger": "m2", "sort": "count"}
    page.go_back()
    expect(question).to_have_text("May m4 replace m0?")

    page.goto(address(service, experiment="five", challenger="m9"))
    expect(page.locator("#decision")).to_contain_text(re.compile("May m9 replace m0.*Not yet.*no model m9"))


def test_unlabelled_model_gets_no_all_clear_and_waiting_examples_are_not_added_up(service, visit):
    waiting = [
        {"experiment": "waits", "example_id": n, "model": model, "prediction": "cat", "certainty": 0.8}
        for n in range(300)
        for model in ("v1", "v2")
    ]
    post(service, [counts("waits", "v1", 0, 97), *waiting])
    page = visit(address(service, experiment="waits"))
    expect(page.locator("#failures")).to_contain_text("has no outcomes here")
    expect(page.locator(".tile")).to_contain_text(["300 waiting for a label"] * 2)
    expect(page.locator(".answer")).to_have_text("Not yet")
    assert not re.search(r"\b600 waiting|0\.9899", page.locator("main").inner_text())


def test_tiles_agree_with_the_verdict_when_examples_are_partly_shared(service, visit):
    change(service, "partly", design="paired", accept=["pairs_selective"])
    post(service, [*pairs("partly", (100, 10, 60, 30)), counts("partly", "v1", 800, 0)])
    page = visit(address(service, experiment="partly"))
    expect(page.locator("#answer")).to_contain_text("v2 is better than v1")
    expect(page.locator(".tile:has(.role) .value")).to_have_text(["55.00%", "80.00%"])
    expect(page.locator(".tile").first).to_contain_text("on 200 shared examples; 91.00% on all 1,000")
    expect(page.locator("#pairs th:has(.name)")).to_have_text(["challengerv2", "baselinev1"])


def test_falls_and_dips_of_both_models_are_told(service, visit):
    start = 1_700_000_000 // 3600 * 3600
    rights = {"v1": [900] * 10 + [500] * 3 + [900] * 17, "v2": [800] * 10 + [930] * 10 + [860] * 10}
    post(
        service,
        [
            counts("dips", model, right, 1000 - right, timestamp=start + 3600 * hour)
            for model, own in rights.items()
            for hour, right in enumerate(own)
        ],
    )
    page = visit(address(service, experiment="dips"))
    fall = r"accuracy of v2 fell from 9[23]\.\d+% to 8[56]\.\d+%, most likely at 16 Nov 2023, 03:00"
    dip = r"baseline v1 dipped from .* to (50|49)\.\d+%.*recovered at 15 Nov 2023, 20:00"
    expect(page.locator("#failures .notice")).to_contain_text([re.compile(fall), re.compile(dip)])


def test_small_worst_segment_of_many_heads_the_list_on_its_axis_and_the_period_is_told(service, visit):
    def both(value, old, new):
        return [counts("many", *own, segments={"shop": value}) for own in [("v1", *old), ("v2", *new)]]

    large = [event for n in range(220) for event in both(f"large-{n}", (9000, 1000), (9000, 1000))]
    post(service, [*large, *both("small", (48, 2), (5, 45))])
    page = visit(address(service, experiment="many", window="15m"))
    worst = page.locator("#segments tbody tr").first
    expect(worst).to_contain_text("shop=small")
    expect(worst.locator(".dot")).to_be_visible()
    starts = [
        service.get(f"/v1/{route}", experiment="many", window="15m").json()["from"]
        for route in ("segments", "comparisons")
    ]
    assert starts[0] <= starts[1]
    expect(page.locator("#segments header")).to_contain_text(re.compile(r"Since .*\d\d:00"))
    page.get_by_label("Find a segment").fill("LARGE-219")
    expect(page.locator("#segments tbody th")).to_have_text(["shop=large-219"])


def refused(page, button, reason):
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name=button).click()
    expect(dialog.get_by_role("alert")).to_contain_text(reason)


def test_settings_are_forms_that_question_mistakes_and_can_be_undone(service, visit):
    assistant(service, "forms")
    page = visit(address(service, page="settings", experiment="forms"), allow=["status of 40"])
    dialog = page.get_by_role("dialog")

    def row(key):
        return page.locator(".settings li", has=page.get_by_role("heading", name=key, exact=True))

    def open_form(key, **fields):
        press(row(key), f"Change {key}")
        for label, text in fields.items():
            dialog.get_by_label(label, exact=True).fill(text)

    def save(button="Change"):
        dialog.get_by_role("button", name=button).click()
        dialog.wait_for(state="hidden")

    expect(row("stale_after")).to_contain_text(re.compile("The gate waits when.*1h"))
    expect(page.locator(".settings li:not(.inner) h3").nth(len(settings_of(service, "forms")))).to_be_attached()
    open_form("tolerance", tolerance="false")
    refused(page, "Change", "takes a number")
    dialog.get_by_label("tolerance").fill("2")
    refused(page, "Change", "give a number below 1")
    dialog.get_by_label("tolerance").fill("0.02")
    change(service, "forms", tolerance=0.03)
    refused(page, "Change", "Changed the settings: tolerance = 0.03")
    save("Change anyway")
    expect(row("tolerance").locator(".set")).to_have_text("0.02")
    confirm(row("tolerance"), "Undo tolerance", "Undo")
    expect(row("tolerance").locator(".set")).to_have_text("0.03")

    for key, misspelt, meant in [("baseline", "god", "good"), ("metric", "latncy", "latency")]:
        open_form(key, **{key: misspelt})
        refused(page, "Change", f"Did you mean '{meant}'?")
        page.keyboard.press("Escape")

    row("metrics").get_by_role("button", name="Add a metric").click()
    for label, text in {"Name": "fast", "score": "latency", "at_most": "350"}.items():
        dialog.get_by_label(label).fill(text)
    save("Add")
    expect(row("metrics.fast")).to_contain_text("at_most: 350")
    open_form("guardrails")
    dialog.get_by_label("latency").uncheck()
    dialog.get_by_label("Another metric").fill("fast")
    save()
    open_form("split", **{"split of v1": "0.9", "split of good": "0.1"})
    save()
    open_form("label_delay", label_delay="90m")
    save()
    expect(row("label_delay").locator(".set")).to_have_text("1h30m")
    assert [one["changes"] for one in log_of(service, "forms")[1:]] == [
        {"tolerance": 0.03}, {"tolerance": 0.02}, {"tolerance": 0.03},
        {"metrics": {"fast": {"score": "latency", "at_most": 350}}}, {"guardrails": ["safe", "fast"]},
        {"split": {"v1": 0.9, "good": 0.1}}, {"label_delay": 5400},
    ]  # fmt: skip

    decide(service, "forms", action="promote", model="good", force=True)
    expect(row("baseline").locator(".set")).to_have_text("good")
    confirm(row("baseline"), "Undo baseline", "Undo")
    settings = settings_of(service, "forms")
    assert (settings["baseline"], settings["alerts"]["retired"]) == ("v1", [])


def test_baseline_and_doubt_are_settled_beside_their_messages_and_periods_stay_apart(service, visit):
    start = time.time() // 3600 * 3600 - 5 * 3600
    hours = [(start + 3600 * hour, wrong) for hour, wrong in enumerate([10, 70, 70, 70, 10, 10])]
    post(
        service,
        [
            {"experiment": "kept", "model": model, "timestamp": at, "scores": {"regret": n < wrong + extra}}
            for at, wrong in hours
            for model, extra in (("new", 25), ("old", 0))
            for n in range(100)
        ],
    )
    page = visit(address(service, experiment="kept"))
    expect(page.locator("#decision h2")).to_have_text("May old replace new?")
    confirm(page, "Name the baseline", "Change", baseline="old")
    expect(page.locator("#decision h2")).to_have_text("May new replace old?")
    expect(page.locator("#answer .pill")).to_have_text("In doubt")
    expect(page.locator("main .good:not(.checks *)")).to_have_count(0)
    confirm(page.locator(".checks li", has_text="Doubt: metric_assumed"), "Set better to lower", "Change")
    expect(page.locator(".answer")).to_have_text("No")
    old = page.locator("#answer .value").first
    expect(old).to_have_text("40.00%")

    def in_tokyo(hour):
        return time.strftime("%Y-%m-%dT%H:%M", time.gmtime(start + 3600 * (hour + 9)))

    confirm(page, "Exclude a period", "Exclude", From=in_tokyo(1), Until=in_tokyo(3))
    decide(service, "kept", action="exclude", **{"from": start + 2 * 3600, "until": start + 4 * 3600})
    expect(old).to_have_text("10.00%")
    expect(page.locator(".periods li")).to_have_count(2)
    expect(page.locator("#trend .legend")).to_contain_text("decision or noteexcluded")
    assert not re.search(r"\dT\d\d:|`|non_inferior", page.locator("main").inner_text())
    confirm(page.locator(".periods li").first, "Include again", "Include")
    expect(old).to_have_text("25.00%")


def test_a_second_person_and_a_turn_of_the_gate_are_noticed_while_a_question_is_open(service, visit):
    change(service, "second", baseline="v1")
    post(service, [counts("second", "v1", 700, 300), counts("second", "v2", 900, 100)])
    page = visit(address(service, experiment="second"), allow=["status of 409"])
    expect(page.locator(".answer")).to_have_text("Yes")
    press(page, "Promote")
    post(service, [counts("second", "v2", 0, 2000)])
    expect(page.locator(".answer")).to_have_text("No")
    refused(page, "Promote", "the gate says fail")
    page.keyboard.press("Escape")

    press(page, "Promote")
    page.get_by_label("Promote it all the same").check()
    page.get_by_label("Why").fill("   ")
    assert not page.locator("dialog form").evaluate("form => form.checkValidity()")
    page.keyboard.press("Escape")

    press(page.locator("#firing li", has=page.get_by_text("Worse", exact=True)), "Acknowledge")
    [alert] = service.get("/v1/alerts", experiment="second", kind="worse").json()["alerts"]
    decide(service, None, "alerts/ack", id=alert["id"], note="mine")
    refused(page, "Acknowledge", "has acknowledged this alert meanwhile: 'mine'")
    page.keyboard.press("Escape")

    press(page, "Retire")
    decide(service, "second", action="retire", model="v2")
    refused(page, "Retire", "Retired 'v2'")
    press(page, "Retire anyway")
    expect(page.locator(".toast", has_text="retired already")).to_be_visible()
    expect(page.locator("#decision")).not_to_contain_text("Retire it")
    assert [one["action"] for one in log_of(service, "second")] == ["set", "retire"]


def test_a_rollout_is_started_held_paused_promoted_and_taken_back(service, visit):
    change(service, "rolling", baseline="v1")
    post(service, [counts("rolling", "v1", 900, 100, timestamp=time.time() - 600)])
    page = visit(address(service, experiment="rolling"))
    press(page, "Start a rollout")
    page.get_by_text("and timing").click()
    for label, text in {"Model": "v2", "rollout.steps": "0.1, 0.4", "rollout.step_time": "0s"}.items():
        page.get_by_role("dialog").get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    card = page.locator("main .card").first
    expect(card).to_contain_text(re.compile("Rollout of v2.*10% v2.*90% v1.*no events yet.*all the traffic to v1"))
    expect(card.locator("[aria-current=step]")).to_have_text("10%step 1")
    sizes, user = {"v1": 900, "v2": 100}, {"experiment": "rolling", "user_id": "ann", "timestamp": time.time()}
    post(service, [{**user, "model": model, "correct": n % 10 > 0} for model in sizes for n in range(sizes[model])])
    expect(card).to_contain_text(re.compile(r"Held.*no unit_id.*accept=\[unit_missing]"))

    follow(page, "Experiments")
    entry = page.locator(".entry.urgent", has_text="rolling")
    expect(entry).to_contain_text(re.compile("no unit_id.*Rollout: held at 10%"))
    entry.get_by_role("link").click()
    confirm(card, "Pause")
    confirm(card, "Resume")
    decide(service, "rolling", action="promote", model="v2", force=True)
    expect(card).to_contain_text(re.compile("Watching.*95% v2.*until the watch ends"))
    # The settings come apart from the rollout. Until they have, the promotion would be news to the question.
    expect(page.locator("#decision h2")).to_have_text("v2 is the baseline")
    confirm(card, "Roll back to v1", "Roll back")
    expect(card).to_contain_text(re.compile("Rolled back.*100% v1"))

    follow(page, "Experiments")
    expect(entry).to_contain_text("Rollout: rolled back")
    expect(page.locator("#week li", has_text="rolling")).to_contain_text(["v2 gave way again to v1", "v2 replaced v1"])


def test_no_page_has_a_fault_of_accessibility(service, visit):
    assistant(service, "access")
    post(service, [counts("access", "v1", 1, 0), {"model": "v1", "correct": "perhaps"}])
    decide(service, "access", "rollouts", action="start", model="next")
    page, faults = visit(address(service, page="token")), []

    def check():
        for scheme, width in [("light", 1280), ("dark", 390)]:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            found = Axe().run(page).response["violations"]
            faults.extend((page.url, scheme, one["id"], one["nodes"][0]["html"]) for one in found)

    for place, ready in [
        ({"page": "token"}, "form"),
        ({}, ".entry .pill"),
        ({"page": "alerts", "experiment": "access"}, ".alerts"),
        ({"page": "rejects"}, "mark"),
        ({"page": "service"}, ".tiles"),
        ({"experiment": "access", "challenger": "rude", "metric": "safe"}, "#confidence .trace"),
        ({"page": "settings", "experiment": "access"}, ".settings"),
    ]:
        call(page, "address.js", "go", [[address(service, **place)]])
        page.locator(ready).first.wait_for(state="attached")
        expect(page.locator(".loading")).to_have_count(0)
        check()
    page.get_by_role("button", name="Add a metric").click()
    check()
    assert faults == []
