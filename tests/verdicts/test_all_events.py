"""A verdict on shared examples, on the average unit or on one metric must not hide what all the events show."""

import random

import pytest

from tests.rig import HOUR, MINUTE, NOON, pairs, summed


def answers(model, right, total, prefix, **fields):
    return [{"model": model, "example_id": f"{prefix}{i}", "correct": i < right, **fields} for i in range(total)]


@pytest.mark.parametrize("fields", [{}, {"unit_id": "of its own"}], ids=["events", "units"])
def test_a_challenger_that_is_given_only_the_failures_of_the_baseline_does_not_pass(rig, fields):
    events = [*answers("A", 0, 300, "retried"), *answers("B", 120, 300, "retried"), *answers("A", 2700, 2700, "own")]
    rig.send(*(own | dict.fromkeys(fields, own["example_id"]) for own in events))
    assert rig.checks()["doubt:pairs_selective"] == "wait"
    assert "'B' has 40.00% and 'A' has 90.00%" in rig.warnings()["pairs_selective"]


def test_a_challenger_whose_failures_are_retried_on_the_baseline_does_not_fail(rig):
    rig.send(*answers("B", 0, 1100, "retried"), *answers("A", 330, 1100, "retried"))
    rig.send(*answers("B", 900, 900, "b"), *answers("A", 600, 2000, "a"))
    assert rig.gate().decision == "wait"
    assert rig.gate(accept=["pairs_selective"]).decision == "fail"


@pytest.mark.parametrize(
    ("shared", "right", "size", "said"),
    [
        ((5400, 0, 60, 540), 0.81, 3000, "no fair sample"),
        ((272, 0, 14, 14), 0.87, 100, "may hide a loss"),
        ((5400, 0, 60, 540), 0.91, 3000, ""),
    ],
)
def test_a_shared_test_set_does_not_speak_for_live_traffic(rig, shared, right, size, said):
    rig.send(*pairs(*shared), summed("A", size * 9 // 10, size), summed("B", round(size * right), size))
    assert rig.gate(accept=["pairs_selective"]).decision == "pass"
    assert (rig.gate().decision, said in rig.gate().reason) == ("wait" if said else "pass", True)


def test_a_shadow_on_a_random_sample_passes(rig):
    rig.send(*pairs(890, 10, 40, 60), summed("A", 8150, 9000))
    assert rig.gate().decision == "pass"


def users(**fields):
    return [
        {"model": model, "unit_id": f"{model}{i}", "correct": i % 100 < right, **fields}
        for model, right in (("A", 88), ("B", 94))
        for i in range(1500)
    ]


def test_a_loss_for_everybody_who_is_not_logged_in_holds_the_gate(rig):
    crowd = (own for model, right in (("A", 2700), ("B", 2400)) for own in answers(model, right, 3000, model))
    rig.send(*users(), *(own | {"unit_id": "anonymous"} for own in crowd))
    assert rig.checks() == {"doubt:units_busy": "wait"}
    assert "'B' has 84.67% and 'A' has 89.33%" in rig.warnings()["units_busy"]


def test_a_bot_in_one_arm_is_settled_by_one_command(rig):
    rig.send(*users(), *answers("B", 300, 1000, "bot", unit_id="bot"))
    assert rig.checks() == {"doubt:units_busy": "wait"}
    assert rig.follow(rig.gate().reason).gate().decision == "pass"


def test_busy_users_who_differ_by_chance_hold_nothing(rig):
    chance, events = random.Random(5), []
    for model, shift in (("A", 0.0), ("B", 0.08)):
        for i in range(800):
            size, level = (300, 0.9 if model == "A" else 0.55) if i < 3 else (6, chance.choice([0.55, 0.9]))
            events += [
                {"model": model, "unit_id": f"{model}{i}", "correct": chance.random() < level + shift}
                for _ in range(size)
            ]
    rig.send(*events)
    assert rig.gate().decision == "pass"


def grow(rig, periods, *, is_shadow):
    """A thousand users come in every period. Each has B's share of the requests, and the rates of A and B."""
    chance = random.Random(2)
    for share, *rates in periods:
        rig.now += 10 * MINUTE
        events = []
        for i in range(8000):
            request = {"example_id": f"{rig.now}-{i}", "unit_id": chance.randrange(1000)}
            draw, is_new = chance.random(), chance.random() < share
            models = {"A": rates[0]} if is_shadow or not is_new else {}
            models |= {"B": rates[1]} if is_new else {}
            events += [request | {"model": model, "correct": draw < rate} for model, rate in models.items()]
        rig.send(*events)


@pytest.mark.parametrize(("is_shadow", "share", "design"), [(True, 1, "auto"), (False, 0.5, "independent")])
def test_returning_users_do_not_credit_a_growing_challenger_with_easier_times(rig, is_shadow, share, design):
    grow(rig.under(design=design), [(0.05, 0.65, 0.62), (share, 0.95, 0.92)], is_shadow=is_shadow)
    assert rig.checks()["doubt:units_confounded"] == "wait"
    assert rig.gate(accept=["units_confounded"]).checks[0].decision == "pass"


def test_a_good_challenger_that_grew_in_harder_times_passes_once_it_is_restored(rig):
    grow(rig, [(0.05, 0.92, 0.95), (1, 0.62, 0.65)], is_shadow=True)
    assert (rig.gate().decision, "experiments restore default B" in rig.gate().reason) == ("wait", True)
    rig.now += MINUTE
    rig.decide("restore", "B")
    grow(rig, [(1, 0.62, 0.65)], is_shadow=True)
    assert rig.gate().decision == "pass"


def test_users_whose_requests_are_split_stay_paired_though_few_meet_both_models_within_an_hour(rig):
    chance = random.Random(3)
    for _ in range(12):
        rig.now += 2 * HOUR
        drawn = (("A", 0.80) if chance.random() < 0.5 else ("B", 0.88) for _ in range(600))
        rig.send(*({"model": m, "unit_id": chance.randrange(1000), "correct": chance.random() < p} for m, p in drawn))
    assert (rig.comparison()["design"], rig.gate().decision) == ("paired", "pass")


def test_a_ramp_that_has_used_up_its_users_is_told_to_begin_again(rig):
    rig.under(design="independent")
    for moved in (50, 500):
        rig.now += HOUR
        rig.send(*({"model": "AB"[i < moved], "unit_id": i, "correct": i % 10 > 0} for i in range(1000)))
    assert "experiments restore default B" in rig.gate().reason


def test_a_random_shadow_that_grew_in_easier_times_has_skipped_nothing(rig):
    rig.send(*pairs(400, 2, 15, 83), summed("A", 7640, 9500))
    rig.now += 10 * MINUTE
    rig.send(*pairs(4400, 20, 170, 410, first_id=1000), summed("A", 4420, 5000))
    assert rig.gate().decision == "pass"


def timed(model, latency, size, **fields):
    return [{"model": model, "scores": {"latency_ms": latency + i % 10}, **fields} for i in range(size)]


@pytest.mark.parametrize("hours_ago", [0, 9])
@pytest.mark.parametrize("by_unit", [False, True])
def test_calls_that_fail_quickly_do_not_make_a_model_fast(rig, hours_ago, by_unit):
    then = {"timestamp": NOON - hours_ago * HOUR}
    events = [
        *timed("A", 50, 1000, **then),
        *timed("B", 70, 600, **then),
        *timed("B", 1, 400, error="HTTP 500", **then),
    ]
    events += [*timed("A", 50, 50), *timed("B", 50, 50)]
    rig.send(*(own | {"unit_id": i} if by_unit else own for i, own in enumerate(events)))
    assert rig.checks() == {"recent": "wait"}
    assert rig.follow(rig.gate().reason).gate().decision == "pass"


@pytest.mark.parametrize(("failed", "decision"), [(0, "pass"), (1000, "wait")])
def test_failed_calls_do_not_count_as_alarms_that_were_spared(rig, failed, decision):
    rig.under(positive="1", metric="false_positive_rate").now += MINUTE
    for model, alarms, size in (("A", 400, 2000), ("B", 200, 2000 - failed)):
        rig.send(*({"model": model, "label": 0, "prediction": int(i < alarms)} for i in range(size)))
    rig.send(
        *[{"model": "B", "label": 0, "error": "timeout"}] * failed,
        *({"model": m, "label": 1, "prediction": 1} for m in "AB"),
    )
    assert rig.gate().decision == decision
