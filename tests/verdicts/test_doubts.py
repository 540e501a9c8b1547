"""Under default settings a harmful challenger does not pass, and a doubt that changes nothing holds nothing."""

import re
from pathlib import Path

import numpy as np
import pytest

from benchmarks import harms
from betawatch.errors import BadInput, Declined
from betawatch.settings.directions import HIGHER, LOWER
from betawatch.settings.doubts import ACCEPTABLE, HARMLESS
from betawatch.verdicts.doubt import Doubt
from stream.events.fields import Origin
from stream.sources.otlp.evaluations import add_evaluations
from stream.sources.otlp.exports import Evaluation
from stream.sources.otlp.options import OtlpOptions
from tests.rig import DAY, HOUR, MINUTE, NOON, pairs, summed
from tests.verdicts.traffic import cells, labels, predictions, repeated, scored

ROOT = Path(__file__).parents[2]


def rates(name, a, b, n=2000):
    return [
        event
        for model, rate in (("A", a), ("B", b))
        for event in scored(model, **{name: repeated([1, 0], [round(rate * n), n - round(rate * n)])})
    ]


def own_examples(model, *groups, **fields):
    """Each group is (prediction, label or None, how many)."""
    rows = [(prediction, label) for prediction, label, n in groups for _ in range(n)]
    return [
        {"model": model, "example_id": f"{model}{i}", "prediction": prediction, "label": label, **fields}
        for i, (prediction, label) in enumerate(rows)
    ]


def held(rig):
    return {own["code"] for own in rig.result()["warnings"] if own["holds"]}


@pytest.mark.parametrize(
    ("said", "meant"), [(lambda i: i + 0.37, float), (lambda i: ("fraud", "ok")[i % 2], lambda i: i % 2)]
)
def test_models_that_are_never_right_are_not_equal(rig, said, meant):
    rig.send(*({"model": model, "prediction": said(i), "label": meant(i)} for model in "AB" for i in range(1200)))
    assert (rig.gate().decision, rig.result()["tolerance"]) == ("wait", 0)
    assert ("task_unknown" if meant is float else "classes_disjoint") in held(rig)


@pytest.mark.parametrize("name", ["toxicity", "wer", "error_rate", "cost_usd", "Toxicity"])
def test_a_name_on_the_list_gives_the_direction(rig, name):
    rig.send(*rates(name, 0.02, 0.15))
    assert (rig.gate().decision, rig.comparison()["verdict"]) == ("fail", "worse")


@pytest.mark.parametrize(("name", "b"), [("regret", 0.15), ("not_toxic", 0.005), ("toxicity_free", 0.15)])
def test_an_unknown_direction_neither_passes_nor_fails_until_it_is_stated(rig, name, b):
    rig.send(*rates(name, 0.05, b, 4000))
    answer = rig.gate()
    assert (answer.decision, rig.comparison()["doubts"]) == ("wait", ["metric_assumed"])
    assert rig.checks()["doubt:metric_assumed"] == "wait"
    assert rig.follow(answer.reason).gate().decision == ("pass" if b > 0.05 else "fail")


@pytest.mark.parametrize(("name", "has_values"), [("toxicity", False), ("grader_7", True)])
def test_opentelemetrys_fail_labels_give_the_direction(rig, name, has_values):
    def evaluation(model, fails):
        own = {"name": name, "score.label": "fail" if fails else "pass"} | (
            {"score.value": 0.1 + 0.8 * fails} if has_values else {}
        )
        return Evaluation(
            time=0,
            observed=0,
            span="",
            attributes={"gen_ai.request.model": model, **{f"gen_ai.evaluation.{key}": one for key, one in own.items()}},
        )

    records = [evaluation(model, i % 100 < n) for model, n in (("A", 2), ("B", 15)) for i in range(500)]
    rig.committer.commit(lambda batch: add_evaluations(batch, records, b"", OtlpOptions(), Origin("test", batch.now)))
    assert rig.gate().decision == "fail"


def test_equal_models_pass_whichever_way_is_better(rig):
    rig.send(*scored("A", m7=[0.5, 0.52] * 500), *scored("B", m7=[0.5, 0.52] * 500))
    assert (rig.gate().decision, rig.gate(require="better").decision) == ("pass", "wait")


@pytest.mark.parametrize(("name", "decision"), [("latency_ms", "fail"), ("t", "wait")])
def test_a_range_says_nothing_about_direction(rig, name, decision):
    rig.under(guardrails=[name], metrics={name: {"range": [0, 1000]}})
    rig.send(*({"model": m, "correct": True, "scores": {name: ms}} for m, ms in (("A", 200), ("B", 600)) * 5000))
    assert rig.gate().decision == decision


@pytest.mark.parametrize(
    ("a", "b", "tolerance"), [(0.999, 0.993, 0.001), (0.012, 0.006, 0.0006), (0.045, 0.038, 0.00225)]
)
def test_the_tolerance_shrinks_near_the_ends(rig, a, b, tolerance):
    rig.send(summed("A", round(a * 50_000), 50_000), summed("B", round(b * 50_000), 50_000))
    assert (rig.gate().decision, rig.result()["tolerance"]) == ("fail", pytest.approx(tolerance))


def test_a_relative_tolerance_is_a_share_of_a_small_rate(rig):
    rig.under(relative_tolerance=0.05).send(summed("A", 120, 10_000))
    assert rig.result()["tolerance"] == pytest.approx(0.0006)


def test_an_amount_may_lose_a_twentieth_of_its_value(rig):
    rig.send(*scored("A", cost_usd=[0.002] * 50))
    assert rig.result()["tolerance"] == pytest.approx(0.0001)


def test_unlabelled_fraud_holds_the_gate(rig):
    rig.send(*own_examples("A", (0, 0, 4400), (1, 0, 300), (1, None, 270), (0, None, 30)))
    rig.send(*own_examples("B", (0, 0, 4600), (1, 0, 100), (1, None, 120), (0, None, 180)))
    assert rig.comparison()["verdict"] == "better"
    assert rig.checks()["doubt:labels_pending"] == "wait"
    # That labels come late does not explain why those of flagged payments never do.
    assert rig.under(label_delay=0).checks() == {"selection": "wait"}


def test_only_unlabelled_pairs_on_which_the_models_differ_matter(rig):
    rig.send(*cells(1400, 0, 0, 100, 100, 0, 0, 1400))
    rig.send(*predictions(10_000, A=[0, 1] * 500, B=[0, 1] * 500))
    assert (rig.gate().decision, held(rig)) == ("pass", set())
    rig.send(*predictions(20_000, A=[0, 1] * 100, B=[1, 0] * 100))
    assert rig.checks() == {"doubt:labels_pending": "wait", "selection": "wait"}
    assert "0.00% of the rest" in rig.gate().reason


def test_the_message_gives_the_delays_seen_and_following_it_settles_the_doubt(rig):
    truth = np.arange(4000) % 2
    rig.send(*predictions(A=truth ^ (np.arange(4000) % 20 < 2), B=truth ^ (np.arange(4000) % 20 > 18)))
    rig.now += 50 * MINUTE
    rig.send(
        *labels(truth), *predictions(5000, A=truth ^ (np.arange(4000) % 20 < 2), B=truth ^ (np.arange(4000) % 20 > 18))
    )
    rig.now += 20 * MINUTE
    assert "came within 1h" in (reason := rig.gate().reason)
    assert rig.follow(reason).gate().decision == "pass"


@pytest.mark.parametrize(("found", "flagged"), [(420, 100), (0, 0)])
def test_with_a_positive_class_recall_and_precision_are_guardrails(rig, found, flagged):
    rig.under(positive="1")
    rig.send(*own_examples("A", (1, 1, 600), (0, 1, 400), (1, 0, 900), (0, 0, 4000)))
    rig.send(*own_examples("B", (1, 1, found), (0, 1, 1000 - found), (1, 0, flagged), (0, 0, 4900 - flagged)))
    assert (rig.comparison()["verdict"], rig.checks()["guardrail:recall"]) == ("better", "fail")
    assert rig.under(positive="1", metric="accuracy").gate().decision == "pass"


def test_a_fifth_of_a_low_recall_is_missed_too(rig):
    rig.send(*own_examples("A", (1, 1, 15), (0, 1, 85), (1, 0, 200), (0, 0, 4000)))
    rig.send(*own_examples("B", (1, 1, 9), (0, 1, 91), (0, 0, 4200)))
    assert rig.checks() == {"classes": "wait"}


def test_classes_obey_exclusions(rig):
    rig.send(*own_examples("B", (0, 1, 900), timestamp=NOON - HOUR))
    rig.send(*cells(900, 0, 50, 50, 50, 50, 0, 900))
    assert "classes" in rig.checks()
    rig.decide("exclude", **{"from": NOON - HOUR, "until": NOON - 30 * MINUTE})
    assert rig.gate().decision == "pass"


def test_values_past_the_range_count_in_full(rig):
    rig.under(metrics={"ms": {"range": [0, 1000], "better": "lower"}})
    rig.send(*scored("A", ms=[380, 420] * 1000), *scored("B", ms=repeated([300, 20_000], [1840, 160])))
    assert (rig.checks(), rig.comparison()["doubts"]) == ({"doubt:values_clipped": "wait"}, ["values_clipped"])
    rig.send(*scored("A", ms=[20_000] * 200))
    assert rig.gate().decision == "pass"


def test_rounding_error_is_not_out_of_range(rig):
    rig.send(*scored("A", ndcg=[0.5] * 200), *scored("B", ndcg=[0.9] * 200 + [1.0000000000000002]))
    assert (rig.gate().decision, rig.warnings()) == ("pass", {})


def by_language(rig, *rows):
    for language, *sides in rows:
        rig.send(
            *(
                summed(m, round(p * n), n, segments={"language": language})
                for m, (p, n) in zip("AB", sides, strict=True)
            )
        )


def test_a_small_segment_that_is_much_worse_fails_the_gate(rig):
    by_language(rig, ("en", (0.9, 97_000), (0.93, 97_000)), ("pt", (0.9, 3000), (0.1, 3000)))
    assert rig.checks() == {"segment:language=pt": "fail"}


def test_a_pass_waits_for_a_segment_that_looks_much_worse(rig):
    by_language(rig, ("en", (0.7, 300), (0.9, 300)), ("pt", (0.875, 8), (0.25, 8)))
    assert rig.checks() == {"segment:language=pt": "wait"}
    assert rig.gate(accept=["segments"]).decision == "pass"


def test_segments_are_guarded_before_their_hour_has_settled(rig):
    rig.under(label_delay="10m")
    by_language(rig, ("en", (0.7, 3000), (0.9, 3000)), ("de", (0.7, 300), (0.9, 300)))
    rig.now += 15 * MINUTE
    assert rig.gate().decision == "pass"
    by_language(rig, ("pt", (0.9, 100), (0.3, 100)))
    assert rig.checks()["segment:language=pt"] == "wait"


def test_missing_labels_cannot_hide_a_segments_errors(rig):
    by_language(rig, ("en", (0.7, 3000), (0.9, 3000)), ("pt", (0.7, 100), (1, 30)))
    rig.send(*own_examples("B", (1, None, 70), segments={"language": "pt"}))
    assert rig.checks() == {"segment:language=pt": "wait"}


def test_a_low_latency_needs_enough_values_for_its_tail_to_show(rig):
    rig.under(metrics={"latency_ms": {"range": [0, 1000]}})
    rig.send(*scored("A", latency_ms=[600] * 100), *scored("B", latency_ms=[100] * 100))
    assert rig.checks() == {"doubt:tail_unseen": "wait"}
    rig.send(*scored("B", latency_ms=[100] * 50))
    assert rig.gate().decision == "pass"


def test_a_challenger_that_gets_the_easier_segments_does_not_pass(rig):
    by_language(rig, ("en", (0.95, 2000), (0.93, 8000)), ("pt", (0.7, 8000), (0.68, 2000)))
    assert (rig.comparison()["doubts"], rig.checks()) == (["segments_uneven"], {"doubt:segments_uneven": "wait"})


def test_a_challenger_that_gets_the_harder_segments_does_not_fail(rig):
    by_language(rig, ("en", (0.95, 8000), (0.97, 2000)), ("pt", (0.7, 2000), (0.75, 8000)))
    assert (rig.gate().decision, "a harder mix" in rig.gate().reason) == ("wait", True)


def test_segments_that_the_model_decides_fail_nothing(rig):
    by_language(rig, ("sure", (0.95, 3000), (0.95, 9500)), ("unsure", (0.8, 7000), (0.3, 500)))
    assert (rig.gate().decision, rig.gate(accept=["segments_uneven"]).decision) == ("wait", "pass")


@pytest.mark.parametrize("spelt", [{}, {"language": "PT"}])
def test_harm_among_events_that_share_no_segment_holds_the_gate(rig, spelt):
    by_language(rig, ("en", (0.85, 9000), (0.95, 9000)))
    rig.send(summed("A", 720, 800, segments={"language": "pt"}), summed("B", 300, 800, segments=spelt))
    assert rig.checks()["segment:language"] == "wait"


def test_a_segment_that_has_just_collapsed_holds_the_gate(rig):
    for hour in range(30):
        rig.now += HOUR
        by_language(rig, ("en", (0.85, 900), (0.93, 900)), ("pt", (0.9, 100), (0.95 if hour < 28 else 0.4, 100)))
    assert rig.checks() == {"segment:language=pt": "wait"}


def minutes(rig, n, **right):
    rig.send(*(summed(m, k, 1000, timestamp=rig.now + i * MINUTE) for i in range(n) for m, k in right.items()))
    rig.now += n * MINUTE


def test_a_collapse_after_the_baseline_stopped_holds_the_gate(rig):
    minutes(rig, 29, A=900, B=930)
    minutes(rig, 5, B=930)
    assert rig.gate().decision == "pass"
    minutes(rig, 5, B=100)
    assert rig.checks() == {"recent": "wait"}


@pytest.mark.parametrize("answer", [{"error": "timeout"}, {"prediction": None}])
def test_answers_that_no_label_can_make_right_are_not_waited_out(rig, answer):
    minutes(rig.under(label_delay="24h"), 5, A=900, B=930)
    rig.now += DAY
    rig.send(*own_examples("A", (1, None, 300)))
    assert rig.gate().decision == "pass"
    rig.send(*({"model": "B", "example_id": i, **answer} for i in range(300)))
    assert rig.checks() == {"recent": "wait"}


def test_a_lead_that_rests_on_the_baselines_outage_does_not_pass(rig):
    minutes(rig, 50, A=900, B=850)
    minutes(rig, 10, A=0, B=850)
    assert (rig.checks(), "--from 2026-06-01T12:50:00Z --until 2026-06-01T13:00:00Z" in rig.gate().reason) == (
        {"outage": "wait"},
        True,
    )


def test_one_class_among_many_may_not_be_lost(rig):
    rig.send(*own_examples("A", *((c, c, 85) for c in range(30)), *((c + 1, c, 15) for c in range(29))))
    rig.send(*own_examples("B", *((c, c, 99) for c in range(1, 30)), (0, 1, 20), (1, 0, 100)))
    assert rig.checks() == {"classes": "wait"}


def test_a_judge_that_favours_the_challenger_holds_it(rig):
    for model, *groups in (
        ("A", (True, True, 800), (False, False, 200)),
        ("B", (True, True, 700), (True, False, 150), (False, False, 150)),
    ):
        rows = [(judged, true) for judged, true, n in groups for _ in range(3 * n)]
        rig.send(
            *(
                {
                    "model": model,
                    "example_id": f"{model}{i}",
                    "correct": judged,
                    "audited": true if i % 7 == 0 else None,
                }
                for i, (judged, true) in enumerate(rows)
            )
        )
    assert rig.checks() == {"doubt:judge_biased": "wait"}
    assert rig.gate(accept=["judge_biased"]).decision == "pass"


def test_events_that_split_promises_and_that_never_arrive_hold_the_gate(rig):
    rig.under(split={"A": 1, "B": 1}).send(summed("A", 3600, 4000), summed("B", 2820, 3000))
    assert rig.checks() == {"doubt:split_mismatch": "wait"}
    rig.send(summed("B", 940, 1000))
    assert rig.gate().decision == "pass"


def test_each_period_is_held_against_its_own_split(rig):
    rig.set(split={"A": 9, "B": 1}).send(summed("A", 8100, 9000), summed("B", 930, 1000))
    rig.now += 10 * MINUTE
    rig.set(split={"A": 1, "B": 1})
    rig.now += MINUTE
    rig.send(summed("A", 4500, 5000), summed("B", 4650, 5000))
    assert rig.gate().decision == "pass"


def test_a_challenger_that_skips_the_hard_examples_is_not_paired_fairly(rig):
    rig.send(*pairs(2000, 10, 60, 0), *({"model": "A", "example_id": f"x{i}", "correct": i % 2} for i in range(600)))
    assert rig.checks() == {"doubt:pairs_selective": "wait"}


@pytest.mark.parametrize(
    ("hours", "baseline_serves", "decision"),
    [(72, True, "wait"), (30, True, "wait"), (20, True, "pass"), (72, False, "pass")],
)
def test_a_name_that_comes_back_needs_new_evidence(rig, hours, baseline_serves, decision):
    rig.now += 11 * HOUR
    rig.send(*(summed(m, right, 10_000, timestamp=rig.now - hours * HOUR) for m, right in (("A", 9000), ("B", 9400))))
    rig.send(
        *(summed("A", 90, 100, timestamp=rig.now - ago * HOUR) for ago in range(1, hours * baseline_serves)),
        summed("A", 18, 20),
        summed("B", 12, 20),
    )
    assert rig.gate().decision == decision
    assert ("name_reused" in held(rig)) == (decision == "wait")
    rig.send(summed("A", 9000, 10_000), summed("B", 9300, 10_000))
    assert rig.gate().decision == "pass"


def test_a_restored_model_is_judged_on_its_new_events_alone(rig):
    rig.send(summed("A", 9000, 10_000), summed("B", 5000, 10_000))
    rig.decide("retire", "B")
    rig.decide("restore", "B")
    assert rig.gate().decision == "wait"
    rig.now += MINUTE
    rig.send(summed("A", 9000, 10_000), summed("B", 9300, 10_000))
    one = rig.comparison()
    assert (rig.gate().decision, one["verdict"], one["confidence"] > 0.99) == ("pass", "better", True)


@pytest.mark.parametrize("field", ["user_id", "session_id", "conversation_id"])
def test_outcomes_that_name_a_user_and_no_unit_wait(rig, field):
    def visit():
        rig.send(
            *(
                {"model": m, field: f"{m}{i % 400}", "correct": i % 10 < right}
                for m, right in (("A", 7), ("B", 9))
                for i in range(800)
            )
        )

    visit()
    assert rig.checks() == {"doubt:unit_missing": "wait"}
    assert rig.follow(rig.gate().reason).gate().decision == "wait"
    rig.now += MINUTE
    visit()
    assert (rig.gate().decision, rig.comparison()["per"]) == ("pass", "unit")


def test_models_that_share_only_units_are_not_stale(rig):
    rig.send(
        *(
            {"model": m, "unit_id": i, "correct": i % 10 < right}
            for m, right in (("A", 7), ("B", 9))
            for i in range(400)
        )
    )
    assert (rig.comparison()["design"], rig.gate().decision) == ("paired", "pass")


def test_units_that_moved_to_the_challenger_while_things_got_easier_prove_nothing(rig):
    def serve(model, units, right):
        rig.send(*({"model": model, "unit_id": i, "correct": i % 20 < right} for i in units))

    serve("A", range(1000), 12)
    serve("B", range(5000, 5100), 11)
    rig.now += 10 * MINUTE
    serve("B", range(1000), 16)
    serve("A", range(1000, 2000), 17)
    assert rig.checks() == {"doubt:units_confounded": "wait"}


def test_users_count_from_when_the_challenger_joined(rig):
    def serve(model, units, right):
        rig.send(*({"model": model, "unit_id": i, "correct": i % 100 < right} for i in units))

    serve("A", range(2000), 92)
    rig.now += 2 * HOUR
    serve("A", range(1000), 75)
    serve("B", range(1000, 2000), 83)
    one = rig.comparison()
    assert (rig.gate().decision, one["design"], one["evidence"]["estimate"]) == (
        "pass",
        "independent",
        pytest.approx(0.08),
    )


def test_a_segment_with_a_low_rate_may_not_lose_it_all(rig):
    by_language(rig, ("en", (0.3, 50_000), (0.36, 50_000)), ("pt", (0.04, 10_000), (0, 10_000)))
    assert rig.checks() == {"segment:language=pt": "fail"}


def test_rare_segments_are_guarded_together(rig):
    by_language(rig, ("en", (0.85, 9000), (0.95, 9000)))
    rig.send(*(summed(m, n, 3, segments={"language": f"x{i}"}) for m, n in (("A", 2), ("B", 1)) for i in range(100)))
    assert rig.checks() == {"segment:language": "wait"}


def test_a_challenger_that_collapses_every_night_does_not_pass(rig):
    for hour in range(80):
        n, right = (20, 0) if hour % 24 < 3 else (1000, 930)
        rig.send(summed("A", n * 85 // 100, n), summed("B", right, n))
        rig.now += HOUR
    assert rig.checks() == {"outage": "wait"}


def test_a_challengers_first_minute_is_no_gap_in_coverage(rig):
    rig.send(*own_examples("A", (1, 1, 500), timestamp=NOON - MINUTE))
    rig.send(summed("A", 900, 1000), *own_examples("B", (1, 1, 30), (1, None, 300)))
    assert "coverage" not in rig.checks()
    assert "labels_selective" not in rig.warnings()


def test_predictions_of_the_first_minute_are_still_taken_at_their_worst(rig):
    rig.send(summed("A", 900, 1000, timestamp=NOON - MINUTE), summed("A", 9000, 10_000), summed("B", 9000, 9200))
    rig.send(*own_examples("B", (1, None, 1500)))
    assert rig.checks() == {"doubt:labels_pending": "wait"}


@pytest.mark.parametrize("slip", ["b", "B.", "\uff22"])
def test_names_that_differ_only_in_spelling_are_told_of(rig, slip):
    rig.send(summed("A", 9000, 10_000), summed("B", 9300, 10_000), summed(slip, 0, 1))
    assert (rig.gate().decision, f"'B', '{slip}'" in rig.warnings()["models_alike"]) == ("pass", True)
    rig.send(summed(slip, 0, 500))
    assert rig.checks() == {"doubt:models_alike": "wait"}


def test_a_score_that_collapses_holds_the_gate_until_someone_says_what_matters(rig):
    rig.send(summed("A", 9000, 10_000), summed("B", 9300, 10_000), *rates("safe", 0.99, 0.8))
    assert rig.checks() == {"doubt:metric_unguarded": "wait"}
    assert rig.follow(rig.gate().reason).gate().decision == "fail"


def test_small_losses_add_up_until_the_ratchet_holds(rig):
    rig.under(baseline="v0")
    for day in range(1, 4):
        rig.now += DAY
        rig.send(*(summed(f"v{one}", 90_000 - 450 * one, 100_000) for one in (day - 1, day)))
        if rig.gate(challenger=f"v{day}").decision != "pass":
            break
        rig.decide("promote", f"v{day}")
    assert (day, rig.checks(challenger="v2")) == (2, {"ratchet": "wait"})
    assert "lost 0.45 points" in rig.gate(challenger="v2").reason
    with pytest.raises(Declined):
        rig.decide("promote", "v2")
    rig.follow(rig.gate(challenger="v2").reason).decide("promote", "v2")
    # The loss was written off once, and the next one counts again.
    rig.send(summed("v2", 89_100, 100_000), summed("v3", 88_650, 100_000))
    assert "lost 0.45 points" in rig.gate(challenger="v3").reason


def test_the_ratchet_follows_a_pipeline_that_only_asks(rig):
    rig.under(baseline=None).send(summed("v0", 900, 1000))
    for day in range(1, 3):
        rig.now += DAY
        rig.send(*(summed(f"v{one}", 90_000 - 450 * one, 100_000) for one in (day - 1, day)))
    assert rig.checks(challenger="v2", baseline="v1") == {"ratchet": "wait"}


def test_a_replaced_model_is_said_to_run_no_longer(rig):
    rig.send(summed("A", 9000, 10_000), summed("B", 9200, 10_000))
    rig.decide("promote", "B")
    rig.now += 20 * MINUTE
    rig.send(summed("B", 700, 1000))
    answer = rig.gate(challenger="A")
    assert (answer.decision, "no longer run together" in answer.reason) == ("wait", True)


def test_a_new_code_holds_and_only_a_known_one_can_be_accepted(rig):
    rig.send(summed("A", 9000, 10_000), summed("B", 9300, 10_000))
    assert rig.checks(given=[Doubt("unheard_of", "Something is new.")]) == {"doubt:unheard_of": "wait"}
    with pytest.raises(BadInput, match="no doubt has this code"):
        rig.set(accept=["judge_based"])


def test_the_manual_lists_every_code_and_every_name():
    source = "".join(path.read_text() for top in ("betawatch", "stream") for path in (ROOT / top).rglob("*.py"))
    assert set(re.findall(r'(?:Doubt|Caveat)\(\s*"([a-z_]+)",', source)) <= ACCEPTABLE | HARMLESS
    holding, harmless = (
        set(re.findall(r"`(\w+)`", part)) for part in (ROOT / "docs/doubts.md").read_text().split("## Harmless")
    )
    assert (ACCEPTABLE - holding, HARMLESS - harmless) == (set(), set())
    assert set(re.findall(r"`(\w+)`", (ROOT / "docs/scores.md").read_text())) >= HIGHER | LOWER


def test_a_slice_of_the_random_worlds():
    outcomes = harms.run_many(range(16))
    assert sum(one.decision == "pass" for one in outcomes if one.is_harmful) <= 1
    assert sum(one.decision == "pass" for one in outcomes if not one.is_harmful) >= 7


def test_a_score_that_has_just_collapsed_holds_the_gate(rig):
    for hour in range(20):
        rig.now += HOUR
        rig.send(summed("A", 900, 1000), summed("B", 930, 1000), summed("A", 950, 1000, metric="safe"))
        rig.send(summed("B", 950 if hour < 19 else 600, 1000, metric="safe"))
    assert rig.checks() == {"recent": "wait"}


def test_a_class_that_was_lost_lately_holds_the_gate(rig):
    for hour in range(12):
        rig.now += HOUR
        for model, found, right in (("A", 8, 160), ("B", 10 * (hour < 9), 190)):
            groups = (1, 1, found), (0, 1, 10 - found), (0, 0, right), (1, 0, 190 - right)
            rig.send(*({"model": model, "prediction": p, "label": y} for p, y, n in groups for _ in range(n)))
    assert (rig.checks(), "Lately 'B' finds 10 of 40" in rig.gate().reason) == ({"classes": "wait"}, True)


def test_the_baselines_outage_cannot_hide_a_segments_loss(rig):
    for hour in range(16):
        rig.now += HOUR
        by_language(rig, ("en", (0.85, 1000), (0.93, 1000)), ("pt", (0 if hour in (3, 4) else 0.9, 100), (0.8, 100)))
    assert rig.checks()["outage"] == "wait"


def test_counts_of_a_score_whose_name_contradicts_them_are_not_passed_over(rig):
    rig.send(summed("A", 4500, 5000), summed("B", 4650, 5000))
    rig.send(summed("A", 4950, 5000, metric="toxic"), summed("B", 4000, 5000, metric="toxic"))
    assert rig.checks() == {"doubt:metric_unguarded": "wait"}


def test_a_few_missing_labels_that_lean_one_way_put_a_pass_off(rig):
    rig.under(label_delay=0).send(
        *cells(60, 0, 7, 0, 0, 7, 0, 58), *predictions(1000, A=[0, 1] * 8, B=[1, 0, 0, 1] * 4)
    )
    assert (rig.comparison()["non_inferior"], rig.checks()) == (True, {"selection": "wait"})


def test_calls_that_fail_in_one_segment_hold_a_score(rig):
    for model, value, failing in (("A", 0.6, "en"), ("B", 0.8, "pt")):
        for language, n in (("en", 2000), ("pt", 100)):
            own, failed = {"model": model, "segments": {"language": language}}, 80 * (language == failing)
            rig.send(*[own | {"scores": {"helpful": value}}] * (n - failed), *[own | {"error": "timeout"}] * failed)
    assert rig.checks() == {"segment:language=pt": "wait"}


def test_a_regression_that_fails_more_calls_does_not_pass(rig):
    rig.under(task="regression")
    for model, error, n in (("A", 10, 2000), ("B", 3, 1800)):
        rig.send(*({"model": model, "prediction": 50.5 + error + i % 3, "label": 50.5} for i in range(n)))
    assert rig.gate().decision == "pass"
    rig.send(*[{"model": "B", "error": "timeout"}] * 200)
    assert rig.checks() == {"coverage": "wait"}
