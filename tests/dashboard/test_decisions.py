"""The experiment's page in Chromium: the decision, its figures, and acting on it."""

import re
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.dashboard.rig import address, assistant, change, confirm, counts, pairs, place_of, post, traces


def log_of(service, experiment):
    return service.get("/v1/decisions", experiment=experiment).json()["decisions"]


def test_guardrail_stops_one_challenger_and_another_is_promoted(service, visit):
    assistant(service, "chat")
    page = visit(address(service, experiment="chat", challenger="rude"))
    expect(page.locator("#decision h2")).to_have_text("May rude replace v1?")
    expect(page.locator(".answer")).to_have_text("No")
    expect(page.locator(".checks .fail strong")).to_have_text(["Guardrail: safe"])
    expect(page.locator("#metrics tbody th a")).to_have_text(["accuracy", "latency", "safe"])
    expect(page.locator("#metrics tbody tr").last).to_contain_text(re.compile("99.00%70.00%.*5 pointsWorse"))

    confirm(page.locator("#firing li").first, "Acknowledge", Why="rolling back")
    expect(page.locator("#firing")).to_contain_text("acknowledged by anonymous: rolling back")
    page.get_by_role("button", name="Promote").click()
    page.get_by_role("dialog").get_by_role("button", name="Promote").click()
    expect(page.get_by_role("dialog")).to_contain_text("The gate does not pass")
    page.keyboard.press("Escape")
    confirm(page, "Retire", Why="unsafe")
    expect(page.get_by_role("button", name="Restore")).to_be_visible()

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
    assert [(one["action"], one["model"], one["note"], one["forced"]) for one in log_of(service, "chat")[1:]] == [
        ("retire", "rude", "unsafe", False),
        ("promote", "good", None, False),
    ]


def test_promotion_is_refused_if_the_gate_turns_while_the_question_is_open(service, visit):
    change(service, "turning", baseline="v1")
    post(service, pairs("turning", (300, 0, 100, 0)))
    page = visit(address(service, experiment="turning"), allow=["status of 409"])
    expect(page.locator(".answer")).to_have_text("Yes")
    page.get_by_role("button", name="Promote").click()
    post(service, pairs("turning", (0, 500, 0, 0), prefix="late"))
    expect(page.locator(".answer")).to_have_text("No")
    page.get_by_role("dialog").get_by_role("button", name="Promote").click()
    expect(page.get_by_role("alert")).to_contain_text("the gate says fail")
    assert [one["action"] for one in log_of(service, "turning")] == ["set"]


def test_baseline_periods_notes_and_settings_are_changed_and_logged(service, visit):
    start = time.time() // 3600 * 3600 - 5 * 3600
    hours = [(start + 3600 * hour, (0, 100) if hour == 2 else (90, 10)) for hour in range(5)]
    post(service, [counts("kept", model, *own, timestamp=at) for at, own in hours for model in ("v1", "v2")])
    post(service, [counts("kept", model, 90, 10) for model in ("v1", "v2")])
    page = visit(address(service, experiment="kept"), allow=["status of 400"])
    confirm(page, "Confirm the baseline", "Confirm")
    expect(page.locator("#answer .value").first).to_have_text("75.00%")

    def in_tokyo(hour):
        return time.strftime("%Y-%m-%dT%H:%M", time.gmtime(start + 3600 * (hour + 9)))

    confirm(page, "Exclude a period", "Exclude", From=in_tokyo(2), Until=in_tokyo(3))
    expect(page.locator("#answer .value").first).to_have_text("90.00%")
    expect(page.locator("#trend .legend")).to_contain_text("decision or noteexcluded")
    expect(page.locator("#trend .annotation", has_text="◆")).to_have_count(1)
    assert not re.search(r"\dT\d\d:|`|non_inferior", page.locator("main").inner_text())
    confirm(page, "Include again", "Include")
    expect(page.locator("#answer .value").first).to_have_text("75.00%")

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Change tolerance").click()
    page.get_by_label("New value").fill("lots")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("valid number")
    page.keyboard.press("Escape")
    confirm(page, "Change tolerance", "Change", **{"New value": "0.02"})
    confirm(page, "Change alerts.off", "Change", **{"New value": '["silent"]'})
    confirm(page, "Undo tolerance", "Undo")
    assert [one["changes"] or one["action"] for one in log_of(service, "kept")] == [
        {"baseline": "v1"}, "exclude", "include", {"tolerance": 0.02}, {"alerts": {"off": ["silent"]}},
        {"tolerance": None},
    ]  # fmt: skip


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
    assert place_of(page) == {"experiment": "five", "challenger": "m2", "sort": "count"}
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
    expect(page.locator("#failures")).to_contain_text("nothing can be said")
    expect(page.locator(".tile")).to_contain_text(["300 waiting for a label"] * 2)
    expect(page.locator(".answer")).to_have_text("Not yet")
    assert not re.search(r"\b600\b|0\.9899", page.locator("main").inner_text())


def test_tiles_agree_with_the_verdict_when_examples_are_partly_shared(service, visit):
    change(service, "partly", design="paired")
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


def test_right_to_left_names_leave_a_sentence_in_order(service, visit):
    baseline, challenger = "מודל 1", "نموذج 2"
    post(service, pairs("rtl", (100, 80, 5, 15), models=(baseline, challenger)))
    page = visit(address(service, experiment="rtl"))
    names = page.locator("#answer .headline bdi")
    expect(names).to_have_text([challenger, baseline])
    assert names.first.bounding_box()["x"] < names.last.bounding_box()["x"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_no_page_has_a_serious_fault_of_accessibility(service, visit, scheme, width):
    name = f"access-{scheme}"
    assistant(service, name)
    post(service, [counts(name, "v1", 1, 0), {"model": "v1", "correct": "perhaps"}])
    page, faults = visit(f"{service.url}/"), []
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})

    def check():
        found = Axe().run(page).response["violations"]
        faults.extend(
            (page.url, one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")
        )

    for place, ready in [
        ({"search": name}, ".entry .pill"),
        ({"page": "alerts", "experiment": name}, ".alerts"),
        ({"page": "rejects"}, "mark"),
        ({"page": "service"}, ".tiles"),
        ({"page": "token"}, "form"),
        ({"page": "settings", "experiment": name}, "table"),
        ({"experiment": name}, "#confidence .trace"),
    ]:
        page.goto(address(service, **place))
        page.locator(ready).first.wait_for(state="attached")
        expect(page.locator(".loading")).to_have_count(0)
        check()
    page.get_by_role("button", name="Promote").click()
    check()
    assert faults == []
