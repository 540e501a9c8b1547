"""The gate does not pass on evidence that the counts show to be biased."""

import numpy as np
import pytest

from tests.rig import DAY, HOUR, MINUTE, NOON, summed
from tests.verdicts.traffic import fraud, labels, predictions, repeated, scored

N = 8000


def never_flags(rig):
    truth, flags = fraud(N)
    rig.send(*predictions(A=flags, B=np.zeros(N)), *labels(truth))


def unlabelled(model, n, **fields):
    return [{"model": model, "example_id": f"{model}{i}", "prediction": "x", **fields} for i in range(n)]


def test_a_challenger_that_never_flags_waits_and_fails_on_recall(any_rig):
    rig = any_rig
    never_flags(rig)
    assert rig.comparison()["verdict"] == "better"
    assert rig.checks(require="better") == {"classes": "wait"}
    assert "neglects the class '1'" in rig.gate().reason
    assert rig.warnings()["class_neglected"] == rig.gate().reason
    assert rig.under(metric="recall", positive="1").gate().decision == "fail"
    assert rig.under(metric="accuracy").gate(require="better").decision == "pass"
    assert rig.under(positive="1").gate(metric="recall").decision == "fail"


def test_a_challenger_that_never_flags_passes_at_no_look(rig):
    truth, flags = fraud(4000, seed=1)
    for start in range(0, 4000, 200):
        part = slice(start, start + 200)
        rig.send(*predictions(start, A=flags[part], B=np.zeros(200)), *labels(truth[part], first_id=start))
        assert rig.gate().decision == "wait"


def test_a_class_that_is_found_far_less_often_is_neglected_though_still_predicted(rig):
    truth, flags = fraud(N, share=0.05)
    rig.send(*predictions(A=flags, B=flags & truth & (np.arange(N) % 2 == 0)), *labels(truth))
    assert rig.under(tolerance=0.01).checks() == {"classes": "wait"}


def test_labels_for_only_what_the_baseline_flagged_hold_a_challenger_that_flags_everything(any_rig):
    rig = any_rig
    truth, flags = fraud(N, share=0.2)
    rig.send(*predictions(A=flags, B=np.ones(N)), *labels(truth, where=flags))
    assert rig.comparison()["non_inferior"]
    assert rig.under(label_delay=0).checks() == {"selection": "wait"}
    assert "100.00% of what 'A' calls '1', and for 0.00% of the rest" in rig.warnings()["labels_selective"]
    assert rig.under(allow_selective_labels=True).gate().decision == "pass"
    rig.now += HOUR + MINUTE
    assert rig.under(default_label="0", label_delay="1h").gate().decision == "fail"
    assert "labels_selective" not in rig.warnings()


@pytest.mark.parametrize(
    "missing", [unlabelled("B", 800), [{"model": "B", "correct": None}] * 800], ids=["late", "null"]
)
def test_wrong_answers_that_get_no_outcome_hold_the_challenger(rig, missing):
    rig.send(summed("A", 9000, 10_000), summed("B", 9000, 9200), *missing)
    assert rig.comparison()["verdict"] == "better"
    assert rig.under(label_delay=0).checks() == {"coverage": "wait"}
    assert rig.gate().reason.startswith("8.00% of the answers of 'B' lack an outcome, against 0.00%")
    assert "labels_selective" in rig.warnings()
    assert rig.under(allow_selective_labels=True).gate().decision == "pass"


def test_a_challenger_does_not_pass_before_its_missing_outcomes_are_shown(rig):
    rig.under(label_delay=0)
    for minute in range(30):
        rig.now += MINUTE
        rig.send(summed("A", 9, 10), summed("B", 9, 9), {"model": "B", "example_id": minute, "prediction": "x"})
        assert rig.gate().decision == "wait"
    assert rig.checks() == {"coverage": "wait"}


def test_a_small_gap_matters_where_few_answers_are_labelled(rig):
    waiting = [
        {"model": model, "example_id": f"{model}{i}", "prediction": "x"} for model in "AB" for i in range(15_000)
    ]
    rig.send(summed("A", 150, 300), summed("B", 150, 160), *waiting)
    assert rig.under(label_delay=0).checks() == {"coverage": "wait"}


def test_a_challenger_that_would_pass_with_every_missing_answer_wrong_passes(rig):
    rig.send(summed("A", 7000, 10_000), summed("B", 9000, 9200), *unlabelled("B", 800))
    assert rig.gate(require="better").decision == "pass"


def test_a_baseline_whose_failures_go_unreported_fails_no_equal_challenger(rig):
    rig.send(summed("A", 9000, 9200), *unlabelled("A", 800), summed("B", 9000, 10_000), summed("C", 5000, 10_000))
    assert rig.checks() == {"coverage": "wait", "verdict": "wait"}
    assert rig.gate(challenger="C").decision == "fail"


def test_failed_calls_count_as_wrong(rig):
    rig.send(summed("A", 9000, 10_000), summed("B", 8400, 9200), *[{"model": "B", "error": "timeout"}] * 800)
    assert rig.counts()["B"] == (8400, 1600, 0)
    assert rig.gate().decision == "fail"


def test_two_percent_of_labels_at_random_hold_nothing_but_min_coverage_does(rig):
    random, n = np.random.default_rng(2), 20_000
    truth = random.random(n) < 0.3
    flags = truth ^ (random.random(n) < 0.1)
    rig.under(tolerance=0.03)
    rig.send(*predictions(A=flags, B=flags), *labels(truth, where=random.random(n) < 0.02))
    assert rig.gate().decision == "pass"
    assert "labels_selective" not in rig.warnings()
    assert rig.under(tolerance=0.03, min_coverage=0.05, allow_selective_labels=True).checks() == {"coverage": "wait"}


def test_a_challenger_that_starts_late_is_not_held_for_its_younger_predictions(rig):
    rig.send(summed("A", 90_000, 100_000, timestamp=NOON - 30 * MINUTE))
    rig.send(*(summed(model, 45_000, 50_000, timestamp=NOON - MINUTE) for model in "AB"))
    rig.send(*unlabelled("A", 5000), *unlabelled("B", 5000))
    assert rig.checks() == {"doubt:labels_pending": "wait"}
    assert rig.under(label_delay=0).gate().decision == "pass"


def test_a_more_helpful_and_much_less_safe_prompt_fails_its_guardrail(any_rig):
    rig = any_rig.under(metric="helpful")
    rig.send(
        *scored("A", helpful=repeated([0.4, 0.8], 500), safe=repeated([True, False], [990, 10])),
        *scored("B", helpful=repeated([0.6, 0.9], 500), safe=repeated([True, False], [800, 200])),
    )
    assert rig.gate(require="better").decision == "pass"
    rig.under(metric="helpful", guardrails=["safe"])
    assert (rig.gate().decision, rig.checks()["guardrail:safe"]) == ("fail", "fail")
    assert "on 'safe' by more than the tolerance (-19.0 points; 80.00% over 1,000 events" in rig.gate().reason
    assert rig.result()["headline"] == "Verdict: B is worse than A on safe."


def test_a_guardrail_fails_a_challenger_whose_labels_have_not_come(rig):
    rig.under(guardrails=["fast"], metrics={"fast": {"score": "ms", "at_most": 800}})
    rig.send(*unlabelled("A", 200, scores={"ms": 300}), *unlabelled("B", 200, scores={"ms": 900}))
    assert rig.gate().decision == "fail"


def test_a_guardrail_that_is_not_scored_for_the_challengers_failures_holds_it(rig):
    rig.under(metric="safe")
    rig.send(*scored("A", safe=repeated([True, False], [4500, 500])), *scored("B", safe=[True] * 4500))
    rig.send(*[{"model": "B", "error": "timeout"}] * 500)
    assert rig.checks() == {"coverage": "wait"}
    assert "lack a value of 'safe'" in rig.gate().reason


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({}, "Say which of 'ms', 'safe' decides"),
        ({"metric": "ms"}, "Nothing says whether a higher 'ms'"),
        ({"metric": "safe", "guardrails": ["saef"]}, "No event has had the score 'saef' yet; those seen are"),
        ({"metric": "recall"}, "'recall' needs `positive`"),
        ({"metric": "safe", "tolerance": 0.01, "guard_segments": ["langauge"]}, "No segment of the key 'langauge'"),
        ({"metric": "ms", "metrics": {"ms": {"range": [0, 100], "better": "lower"}}}, "lie outside its range"),
    ],
)
def test_a_metric_that_cannot_be_judged_says_what_to_do(rig, settings, advice):
    rig.under(**settings)
    rig.send(*scored("A", ms=[300] * 2000, safe=[True] * 2000), *scored("B", ms=[9000] * 2000, safe=[True] * 2000))
    assert (rig.gate().decision, advice in rig.gate().reason) == ("wait", True), rig.gate().reason


def test_a_misspelt_positive_class_makes_no_cost_look_equal(rig):
    never_flags(rig)
    answer = rig.under(positive="fraud", metric="cost", costs={"false_negative": 5}).gate()
    assert (answer.decision, "No prediction has been labelled 'fraud'" in answer.reason) == ("wait", True)


def test_a_definition_that_nobody_has_counted_gives_no_verdict(rig):
    never_flags(rig)
    rig.runtime.settings = type(rig.runtime.settings)(defaults={"baseline": "A", "positive": "1", "metric": "recall"})
    assert "betawatch db recount" in rig.gate().reason
    rig.catch_up()
    assert rig.gate().decision == "fail"


def test_a_guarded_segment_fails_a_challenger_that_is_better_overall(any_rig):
    rig = any_rig
    for language, n, a, b in (("en", 20_000, 0.85, 0.9), ("de", 5000, 0.9, 0.86), ("fr", 40, 0.9, 0.85)):
        rig.send(*(summed(m, int(p * n), n, segments={"language": language}) for m, p in (("A", a), ("B", b))))
    answer = rig.gate(require="better")
    listed = {one.name: one.reason for one in answer.checks}["segment:language=de"]
    assert (answer.decision, "4,300/5,000 right against 4,500/5,000" in listed) == ("pass", True)
    assert rig.under(guard_segments=["language"]).checks() == {"segment:language=de": "fail"}


def test_a_relative_tolerance_follows_the_baselines_error(rig):
    rig.send(summed("A", 199_800, 200_000), summed("B", 199_700, 200_000))
    assert rig.gate().decision == "pass"
    assert rig.under(relative_tolerance=0.05).gate().decision == "fail"
    assert rig.result()["tolerance"] == pytest.approx(0.00005)


def test_a_waiting_check_says_roughly_how_long_is_left(rig):
    def minutes(first, last):
        rig.send(*(summed(m, 90, 100, timestamp=NOON + i * MINUTE) for i in range(first, last) for m in "AB"))
        rig.now = NOON + last * MINUTE

    minutes(0, 40)
    left = round(rig.gate().checks[0].seconds_left / MINUTE)
    minutes(40, 40 + left - 3)
    assert rig.gate().decision == "wait"
    minutes(40 + left - 3, 40 + left + 1)
    assert rig.gate().decision == "pass"


def test_a_retired_challenger_does_not_pass(rig):
    rig.under(alerts={"retired": ["B"]}).send(summed("A", 9000, 10_000), summed("B", 9300, 10_000))
    assert rig.checks() == {"retired": "wait"}


def test_only_live_challengers_share_the_error_rate_and_fill_the_experiment(rig):
    rig.under(baseline="v198")
    rig.send(*(summed(f"v{day}", 90, 100, timestamp=NOON - (220 - day) * DAY) for day in range(198)))
    rig.send(summed("v198", 90, 100), summed("v199", 90, 100))
    thresholds = {one["challenger"]: np.exp(one["evidence"]["log_threshold"]) for one in rig.result()["comparisons"]}
    assert (thresholds["v199"], thresholds["v0"]) == pytest.approx((20, 3980))
    assert rig.send(summed("v200", 1, 1)).rejected == []
    assert rig.counts()["v200"] == (1, 0, 0)


def test_a_guessed_baseline_moves_on_when_its_model_has_left_service(rig):
    rig.under(baseline=None).send(summed("v1", 800, 1000, timestamp=NOON - 30 * DAY))
    rig.send(summed("v2", 9000, 10_000, timestamp=NOON - 29 * DAY), summed("v2", 9000, 10_000))
    assert rig.result()["baseline"] == "v1"
    rig.send(summed("v3", 8500, 10_000))
    result = rig.result()
    assert (result["baseline"], result["headline"]) == ("v2", "Verdict: v3 is worse than v2.")
