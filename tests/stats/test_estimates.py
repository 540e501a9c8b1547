"""The formulas' values, and quick seeded forms of benchmarks/estimates.py."""

import numpy as np
import pytest
from scipy.stats import beta, norm

from benchmarks import estimates_streams as simulate
from benchmarks.estimates_streams import HARDER, SURE, USUAL
from betawatch.stats import estimates


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_the_estimate_from_certainty():
    found = estimates.from_certainty(estimates.calibrated([60, 190], [40, 10], [0.625, 0.875]), [500, 500])
    a, b = 60.875 / 101.5, 191.125 / 201.5
    of_bins = (601 * a * (1 - a) / 102 + 701 * b * (1 - b) / 202) * 500 / 1000**2
    mean = (60.625 / 101 + 190.875 / 201) / 2
    variance = of_bins + (0.15 * (0.5 / 101 + 0.5 / 201)) ** 2 + (0.02 * (1 / 2 - 1 / 3)) ** 2
    right, wrong = (mean * (1 - mean) / variance - 1) * np.array([mean, 1 - mean])
    ends = beta.ppf(0.025, right, wrong + 1), beta.ppf(0.975, right + 1, wrong)
    assert (found.mean, *found.interval()) == pytest.approx((mean, *ends), abs=1e-6)


def test_the_estimate_from_an_audit():
    bins, judged = estimates.audited([76, 4], [6, 14]), [8200, 1800]
    found = estimates.from_audit(bins, judged)
    assert (found.mean, *found.interval()) == pytest.approx((0.798415, 0.737386, 0.853249), abs=1e-6)
    assert estimates.agreement(bins, judged).mean == pytest.approx(0.82 * 76.5 / 83 + 0.18 * 14.5 / 19)
    assert estimates.leniency(bins, judged).mean == pytest.approx(0.82 - 0.798415, abs=1e-6)


def test_the_evidence_of_favour_is_a_ratio_of_two_normal_densities():
    found = estimates.log_favour(estimates.Estimate(0.15, 0.001), estimates.Estimate(0.02, 0.0006))
    assert found == pytest.approx(norm.logpdf(0.13, scale=0.0116**0.5) - norm.logpdf(0.13, scale=0.04))


def test_one_pending_prediction_may_be_right_or_wrong():
    assert estimates.from_certainty(estimates.calibrated([700], [300]), [1]).interval() == (0, 1)


@pytest.mark.parametrize("model", simulate.MODELS)
@pytest.mark.parametrize(("before", "after"), [(USUAL, USUAL), (USUAL, HARDER), (SURE, SURE)])
def test_intervals_from_certainty_cover_and_narrow_as_labels_come(random, model, before, after):
    for labels, widest in ((20, 0.5), (100, 0.27), (100_000, 0.035)):
        held, width = simulate.certainty_coverage(random, model, before, after, labels, max(labels, 2000), 1500)
        assert held >= 0.935
        assert width <= widest


def test_a_few_sure_predictions_may_all_be_right(random):
    assert simulate.certainty_coverage(random, "calibrated", SURE, SURE, 2000, 20, 2000)[0] >= 0.93


def test_a_fall_at_unchanged_certainty_is_not_seen(random):
    assert simulate.certainty_coverage(random, "calibrated", USUAL, USUAL, 2000, 2000, 500, hidden_fall=0.05)[0] < 0.05


@pytest.mark.parametrize("accuracy", [0.5, 0.8, 0.95])
@pytest.mark.parametrize("checked", [100, 2000])
def test_intervals_from_an_audit_cover(random, accuracy, checked):
    assert 0.93 <= simulate.audit_coverage(random, accuracy, checked, 4000) <= 0.97


def test_a_fair_judge_is_seldom_said_to_favour_a_model_however_often_one_looks(random):
    assert np.mean([simulate.checks_until_favour(random, (0.3, 0.3)) is not None for _ in range(200)]) <= 0.05
    assert all(simulate.checks_until_favour(random, (0.3, 0.8)) for _ in range(20))


@pytest.mark.parametrize("pattern", ["steady", "nights", "weekends", "noisy days"])
@pytest.mark.parametrize(("rate", "delay"), [(20, 168), (10**6, 168), (1000, 2)])
def test_hourly_looks_warn_only_once_the_inputs_are_harder(random, pattern, rate, delay):
    traffic = simulate.hours_of_traffic(random, pattern, 34, rate, harder_from=30)
    assert simulate.first_warning(*traffic, delay) > 30 * 24


def test_a_model_that_grows_surer_has_not_met_harder_inputs():
    noisy = estimates.calibrated([950, 3], [50, 7], [0.925, 0.975])
    assert not estimates.hardening(noisy, [[1000, 10]], [0, 5000]).exceeds(0.1)
