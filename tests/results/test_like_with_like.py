import math
import re

import numpy as np
import pytest
from msgspec.structs import asdict
from scipy import integrate, stats

from betawatch.experiments.contests import read_contests
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.subjects import find_subject
from betawatch.experiments.tallies import read_tallies
from betawatch.explain.reading import read_explanation
from betawatch.results.figures import add_sampled
from betawatch.results.history import read_history
from betawatch.results.reading import Query, read_result
from betawatch.results.rendering import as_text
from betawatch.results.report import ranked, report_of
from betawatch.results.segments import read_segment_table
from betawatch.results.sentences import add_sentences
from betawatch.verdicts.judge import judge
from storage.aggregates.buckets import OVERALL, Span
from tests.rig import DAY, MINUTE, NOON, Rig, pairs, summed


def answers(model, tp, fp, fn, tn, ids=False, **fields):
    cells = [("y", "y")] * tp + [("n", "y")] * fn + [("y", "n")] * fp + [("n", "n")] * tn
    return [
        {"model": model, "prediction": said, "label": label, **fields} | ({"example_id": i} if ids else {})
        for i, (said, label) in enumerate(cells)
    ]


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize(
    ("metric", "values"),
    [
        ("accuracy", (0.7, 0.84)),
        ("precision", (0.6, 0.8)),
        ("f1", (2 / 3, 64 / 80)),
        ("false_positive_rate", (1 / 3, 2 / 15)),
    ],
)
def test_the_values_leave_out_the_baselines_past_and_differ_by_the_estimate(database, ids, metric, values):
    rig = Rig(database, defaults={"positive": "y"})
    rig.send(*answers("A", 100, 0, 0, 100, timestamp=NOON - DAY))
    rig.send(*answers("A", 30, 20, 10, 40, ids), *answers("B", 32, 8, 8, 52, ids))
    rig.catch_up()
    with database.read() as snapshot:
        subject = find_subject(snapshot, "default", rig.runtime.settings, metric=metric)
        [contests] = read_contests(snapshot, read_tallies(snapshot, [(subject, OVERALL, Span())]), rig.now)
    [found] = judge(list(contests.values()))
    assert found.contest.values == pytest.approx(values)
    assert found.estimate == pytest.approx(values[1] - values[0])


def ramp(rig, step=DAY, **fields):
    """B is worse in both periods, by 2 and 3 points, and has most of its traffic in the easier one."""
    first, second = {"timestamp": NOON - step, **fields}, {"timestamp": NOON, **fields}
    rig.send(summed("A", 1900, 19000, **first), summed("B", 80, 1000, **first))
    rig.send(summed("A", 3000, 10000, **second), summed("B", 2700, 10000, **second))


RAMP = {"baseline": pytest.approx(3.1 / 11), "challenger": pytest.approx(2.78 / 11)}


def read(rig, reader, *arguments, **options):
    with rig.database.read() as snapshot:
        return reader(snapshot, "default", rig.runtime.settings, *arguments, rig.now, **options)


def report(rig, gate=None, **query):
    return as_text(report_of(read(rig, read_result, Query(**query)), gate))


def chance_of(baseline, challenger):
    """P(challenger > baseline) for two (right, wrong), by quadrature."""
    a, b = (stats.beta(right + 1, wrong + 1) for right, wrong in (baseline, challenger))
    return integrate.quad(lambda x: b.pdf(x) * a.cdf(x), *b.ppf([1e-13, 1 - 1e-13]), epsabs=1e-12)[0]


@pytest.mark.parametrize(
    ("step", "query"),
    [(DAY, {}), (DAY, {"window": "7d"}), (MINUTE, {"window": "1d"}), (DAY, {"segment": "k=v", "window": "7d"})],
)
def test_under_a_ramp_the_figures_rest_on_matched_time(database, step, query):
    rig = Rig(database)
    ramp(rig, step, segments={"k": "v"})
    result = rig.result(margins=[-0.03], **query)
    [found] = result["comparisons"]
    error = math.sqrt((0.1 * 0.9 / 19000 + 0.08 * 0.92 / 1000 + 100 * (0.3 * 0.7 + 0.27 * 0.73) / 10000) / 121)
    assert (found["values"], found["basis"]) == (RAMP, "matched_time")
    assert found["difference"]["interval"] == pytest.approx(stats.norm.interval(0.95, -0.32 / 11, error), abs=4e-4)
    assert found["expected_loss"] == pytest.approx(0.32 / 11, abs=1e-4)
    assert found["margins"][0]["confidence"] == pytest.approx(stats.norm.sf(-0.03, -0.32 / 11, error), abs=0.01)
    assert found["confidence"] == result["models"]["B"]["prob_best"] < 1e-5
    assert found["pooled"]["difference"]["mean"] == pytest.approx(2781 / 11002 - 4901 / 29002)
    assert found["headline"].endswith("It has 25.27% against 28.18% at the same times.")


def test_no_view_of_a_ramp_speaks_for_the_worse_model(database):
    rig = Rig(database)
    ramp(rig, segments={"k": "v"})
    assert "better" not in report(rig).partition("Warning")[0]
    assert re.search(r"A \(baseline\).* 28.18%\n *B .* 25.27%", report(rig))

    [[segment]] = [one.comparisons for one in read(rig, read_segment_table, Query(), order="worst").segments]
    assert (asdict(segment.values), segment.verdict) == (RAMP, "worse")
    assert segment.confidence < 1e-5 < 0.9999 < segment.pooled.confidence
    [contrast] = read(rig, read_explanation).comparisons
    assert (contrast.wins, [one.segment for one in contrast.losses]) == ([], ["k=v"])

    for query in (Query(), Query(window="7d"), Query(segment="k=v")):
        first, last = (point.comparisons["B"] for point in read(rig, read_history, query).points)
        assert (first.pooled, first.confidence) == (None, pytest.approx(chance_of((1900, 17100), (80, 920))))
        assert (asdict(last.values), last.confidence) == (RAMP, pytest.approx(segment.confidence))

    result = read(rig, read_result, Query())
    add_sampled(result, 1000, 1)
    assert result.comparisons[0].sampled.confidence == 0


def test_a_history_is_matched_beyond_the_minutes_that_it_reads(database):
    rig = Rig(database)
    ramp(rig)
    rig.now += 30 * DAY
    rig.send(summed("A", 10, 20), summed("B", 10, 20))
    old = read(rig, read_history, Query()).points[1].comparisons["B"]
    assert (asdict(old.values), old.always_valid) == (RAMP, None)


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_a_steady_random_split_keeps_the_exact_figures_of_all_events(database, share):
    rig, rng, totals = Rig(database), np.random.default_rng(3), {"A": np.zeros(2), "B": np.zeros(2)}
    events = []
    for minute in range(0, 600, 3):
        own = rng.binomial(40, share)
        for model, n in (("A", 40 - own), ("B", own)):
            totals[model] += (right := rng.binomial(n, 0.9)), n - right
            events += [summed(model, right, n, timestamp=NOON - minute * MINUTE, segments={"k": "v"})] * (n > 0)
    rig.send(*events)
    for query in ({}, {"window": "1d"}, {"segment": "k=v"}):
        found = rig.comparison(**query)
        assert (found["pooled"], found["confidence"]) == (None, pytest.approx(chance_of(*totals.values()), abs=1e-8))
    found = rig.comparison()
    assert found["values"]["challenger"] - found["values"]["baseline"] == pytest.approx(found["evidence"]["estimate"])


@pytest.mark.parametrize("events", [[summed("A", 99_000, 110_000), summed("B", 450, 500)], pairs(450, 0, 0, 50)])
def test_the_baselines_past_does_not_count_against_even_a_small_canary(database, events):
    rig = Rig(database)
    rig.send(summed("A", 990_000, 1_000_000, timestamp=NOON - DAY), *events)
    found = rig.comparison()
    assert found["values"] == pytest.approx({"baseline": 0.9, "challenger": 0.9})
    assert found["pooled"]["confidence"] < 1e-6 < 0.45 < found["confidence"] < 0.55


def test_an_earlier_model_of_the_same_name_is_only_in_the_pooled_figures(database):
    rig = Rig(database).under()
    for days, more in ((4, [summed("B", 9900, 10_000)]), (3, []), (2, []), (1, []), (0, [summed("B", 700, 1000)])):
        rig.send(*(one | {"timestamp": NOON - days * DAY} for one in [summed("A", 900, 1000), *more]))
    for found in (rig.comparison(), rig.comparison(window="7d")):
        assert (found["values"], found["basis"]) == (
            pytest.approx({"baseline": 0.9, "challenger": 0.7}),
            "matched_time",
        )
        assert found["confidence"] < 1e-6 < 0.99 < found["pooled"]["confidence"]
    assert read(rig, read_history, Query()).points[-1].comparisons["B"].values.challenger == pytest.approx(0.7)


def test_models_that_never_ran_together_are_compared_only_in_the_pooled_figures(database):
    rig = Rig(database)
    rig.send(summed("A", 100, 1000, timestamp=NOON - DAY), summed("B", 900, 1000))
    found = rig.comparison()
    assert (found["confidence"], found["pooled"]["confidence"]) == pytest.approx((0.5, 1))
    assert found["values"] == {"baseline": None, "challenger": None}
    assert "B cannot be compared with A" in report(rig)


def test_of_many_models_the_best_is_the_one_that_leads_the_baseline_most(database):
    rig = Rig(database)
    rig.send(summed("A", 5000, 10000, timestamp=NOON - DAY), summed("hard", 5500, 10000, timestamp=NOON - DAY))
    rig.send(summed("A", 9000, 10000), *(summed(name, n, 10000) for name, n in (("B", 8800), ("C", 9100), ("D", 8000))))
    assert rig.result()["models"]["hard"]["prob_best"] > 0.999
    assert ranked(read(rig, read_result, Query())) == ["hard", "C", "A", "B", "D"]
    assert "55.00% against 50.00%" in report(rig)


@pytest.mark.parametrize("is_paired", [False, True])
def test_early_labels_do_not_speak_against_the_verdict(database, is_paired):
    rig = Rig(database, defaults={"label_delay": "2h"})
    for a, b, n, fields in ((900, 800, 1000, {"timestamp": NOON - DAY}), (100, 900, 1000, {})):
        shared = pairs(min(a, b), max(a - b, 0), max(b - a, 0), n - max(a, b), first_id=10 * a, **fields)
        rig.send(*shared if is_paired else [summed("A", a, n, **fields), summed("B", b, n, **fields)])
    found = rig.comparison()
    assert (found["verdict"], found["basis"]) == ("worse", "settled")
    assert found["values"] == pytest.approx({"baseline": 0.9, "challenger": 0.8})
    assert found["headline"].startswith("B is worse than A")
    assert "better" not in report(rig).partition("Warning")[0]


def test_a_report_leaves_out_independent_figures_that_the_shared_examples_dispute(database):
    rig = Rig(database)
    rig.send(*pairs(50, 40, 0, 10), summed("A", 0, 100), summed("B", 90, 90))
    found = rig.comparison()
    assert found["values"] == pytest.approx({"baseline": 0.9, "challenger": 0.5})
    assert found["confidence"] == pytest.approx(chance_of((90, 110), (140, 50)))
    assert "independent" not in report(rig)
    assert report(rig).count("73.68%") == rig.warnings()["pairs_selective"].count("73.68%") == 1


def test_beside_a_gate_only_the_gate_says_how_many_more_outcomes_are_needed(database):
    rig = Rig(database).under()
    rig.send(summed("A", 900, 1000), summed("B", 910, 1000))
    assert [len(re.findall(r"[\d,]+ more", report(rig, gate))) for gate in (None, rig.gate())] == [1, 1]


@pytest.mark.parametrize(
    ("code", "words"), [("judge_biased", "B looks better than A"), ("metric_assumed", "B is higher")]
)
def test_a_doubted_verdict_is_never_stated_plainly(database, code, words):
    rig = Rig(database)
    rig.send(summed("A", 800, 1000), summed("B", 950, 1000))
    result = read(rig, read_result, Query())
    result.comparisons[0].doubts = [code]
    add_sentences(result, {"accuracy": ACCURACY})
    assert result.headline.startswith(words)
    assert result.headline.endswith(f"a doubt holds the verdict: `{code}`.")
    assert "is better" not in as_text(report_of(result))


def test_a_scores_value_is_its_mean_also_past_the_range(database):
    rig = Rig(database).under(metrics={"ms": {"range": [0, 1000], "better": "lower"}})
    rig.send(*({"model": "A", "scores": {"ms": value, "size": value}} for value in [300] * 9 + [20_000]))
    ranged, unbounded = (rig.result()["metrics"][name] for name in ("ms", "size"))
    for own in (ranged, unbounded):
        assert (own["models"]["A"]["value"], own["percent"]) == (pytest.approx(2270), False)
    assert ranged["models"]["A"]["interval"] is None
