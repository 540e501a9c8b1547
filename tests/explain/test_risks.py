from collections import Counter, defaultdict

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from betawatch.experiments.totals import Totals
from betawatch.explain.risks import Risks
from stream.aggregation.statistics.outcomes import Counts

SIZES = {"country": 40, "device": 4, "plan": 3}


def simulate(seed, n, error, planted_error):
    """Simulated traffic with long-tailed values. country=5 holds about 4% of it."""
    random = np.random.default_rng(seed)
    shares = {key: 1 / np.arange(1, size + 1) for key, size in SIZES.items()}
    columns = {key: random.choice(len(own), n, p=own / own.sum()) for key, own in shares.items()}
    return columns, random.random(n) < np.where(columns["country"] == 5, planted_error, error)


def risks_of(columns, wrong, more=()):
    segments = dict(more)
    for key, values in columns.items():
        right, failed = Counter(values[~wrong].tolist()), Counter(values[wrong].tolist())
        segments |= {f"{key}={value}": Totals.counted(right[value], failed[value]) for value in right | failed}
    return Risks(
        Totals.counted(int((~wrong).sum()), int(wrong.sum()) + sum(own.bad for own in dict(more).values())), segments
    )


@pytest.mark.parametrize(("error", "planted_error"), [(0.01, 0.08), (0.1, 0.22), (0.5, 0.7)])
def test_a_planted_bad_segment_ranks_first_ahead_of_three_errors_in_three(error, planted_error):
    for seed in range(40):
        risks = risks_of(*simulate(seed, 10_000, error, planted_error), {"country=tiny": Totals.counted(0, 3)})
        ranked = [risk.segment for risk in risks.ranked(0.95, 10, defaultdict(Counts))]
        assert (ranked[0], "country=tiny" in ranked) == ("country=5", False)


def test_a_small_good_segment_does_not_put_everything_else_on_top():
    segments = {
        "plan=pro": Totals.counted(5000, 0),
        "plan=free": Totals.counted(85_000, 10_000),
        "country=DE": Totals.counted(8500, 1500),
    }
    assert (
        Risks(Totals.counted(90_000, 10_000), segments).ranked(0.95, 10, defaultdict(Counts))[0].segment == "country=DE"
    )


def test_chance_alone_seldom_puts_a_segment_on_the_list():
    listed = sum(
        bool(risks_of(*simulate(seed, 5000, 0.1, 0.1)).ranked(0.95, 10, defaultdict(Counts))) for seed in range(200)
    )
    assert listed <= 10


def test_the_risk_of_a_combination_is_that_of_scikit_learn_where_smoothing_is_slight():
    columns, wrong = simulate(0, 200_000, 0.1, 0.3)
    risks, peer = risks_of(columns, wrong), CategoricalNB().fit(np.column_stack(list(columns.values())), wrong)
    for values in ([5, 0, 0], [5, 3, 2], [0, 1, 1]):
        own = risks.given(dict(zip(SIZES, map(str, values), strict=True)))
        assert own.risk == pytest.approx(peer.predict_proba([values])[0, 1], rel=0.005)


def test_a_combination_that_never_occurred_multiplies_the_odds():
    segments = {"country=DE": Totals.counted(80_000, 20_000), "device=ios": Totals.counted(70_000, 30_000)}
    given = Risks(Totals.counted(900_000, 100_000), segments).given({"country": "DE", "device": "ios", "plan": "new"})
    odds = (2 / 8) * (3 / 7) / (1 / 9)
    assert (given.risk, given.unseen) == (pytest.approx(odds / (1 + odds), rel=1e-3), ["plan=new"])
    assert "count twice" in given.note


def test_a_key_that_few_events_carry_is_held_against_those_without_it():
    [risk] = Risks(Totals.counted(9500, 1500), {"retried=true": Totals.counted(500, 500)}).ranked(
        0.95, 10, defaultdict(Counts)
    )
    assert (risk.risk, risk.elsewhere) == pytest.approx((0.5, 0.1), abs=0.005)
    assert risk.interval[0] < risk.risk < risk.interval[1]
    assert 0.35 < risk.excess < 0.4


def test_a_model_that_is_always_right_or_always_wrong_has_no_risky_segment():
    for overall, own in (
        (Totals.counted(10**15, 0), Totals.counted(50, 0)),
        (Totals.counted(0, 1000), Totals.counted(0, 50)),
    ):
        assert Risks(overall, {"k=v": own}).ranked(0.95, 10, defaultdict(Counts)) == []
