import math

import numpy as np
import pytest

from betawatch.stats.bets import choose_bets
from betawatch.stats.blocks import Blocks
from betawatch.stats.evidence import Matched, Paired, always_valid_interval, log_rate_above
from betawatch.stats.verdict import decide, log_recently_worse

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STAKES = [0] + [math.tanh(2.0**-k / 2) for k in range(-1, 11)]
WEIGHTS = np.array([1, 4, 10, 17, 21, 21, 13, 6, 3, 2, 1, 0.5, 0.5]) / 100


def matched(*days):
    """Each day's counts fall in one minute."""
    return Blocks().extend(86400 * np.arange(len(days)), days, 60).matched


def verdict(evidence):
    return decide(evidence, alpha=0.05, tolerance=0.01)


def test_e_values_match_their_published_test_values():
    assert log_rate_above(950, 50, 0.93) == pytest.approx(1.530144, abs=1e-6)
    assert Paired(20, 45, 935).log_e(0) == pytest.approx(3.293012, abs=1e-6)
    assert Matched(25, 1000, 65, 25).log_e(0) == pytest.approx(3.293012, abs=1e-6)
    canary = matched([8550, 950, 470, 30])
    assert canary.log_e(-0.01) == pytest.approx(4.941828, abs=1e-6)
    assert decide(canary, alpha=0.05, tolerance=0.001).log_better == pytest.approx(1.883406, abs=1e-6)


def sums(values, counts):
    return [np.dot(counts, np.power(values, k)) for k in range(4)]


GRADES = [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ([8550, 950, 470, 30], (20, 500, 31.363933, -21.017171, 3.071629)),
        ([40, 13, 45, 2], (9.528302, 47, 11.981132, 8.751505, 2.056713)),
        (sums(GRADES, [3, 5, 17, 35, 40]) + sums(GRADES, [1, 2, 7, 20, 50]), (8.2, 80, 8.989444, 2.378144, 1.516696)),
        (sums([1, 0.5, 0], [6, 3, 1]) + sums([1, 0.75], [10, 2]), (2.083333, 10, 1.636364, 1.204782, 0.345553)),
    ],
)
def test_one_block_gives_its_published_test_values(block, expected):
    assert (*matched(block).parts(), matched(block).log_e(0)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("d", [-0.01, 0, 0.02])
def test_e_values_match_their_formulas_at_any_margin(d):
    bets = [stake / (1 + d) for stake in STAKES]
    paired = [(1 + b * (1 - d)) ** 45 * (1 - b * d) ** 935 * (1 - b * (1 + d)) ** 20 for b in bets]
    blocks = [math.exp(b * (50 - d * 1000) + math.log(1 - b * b) * 90 + (math.atanh(b) - b) * 7) for b in STAKES]
    assert Paired(20, 45, 935).log_e(d) == pytest.approx(math.log(np.dot(WEIGHTS, paired)))
    assert Matched(50, 1000, 180, 7).log_e(d) == pytest.approx(math.log(np.dot(WEIGHTS, blocks)))


def test_no_bet_on_one_difference_wins_more_than_its_stake_times_that_difference():
    x = np.linspace(-1, 1, 401)
    assert (np.exp(Matched(x, 1, x**2, x**3).log_wealth(0)) <= 1 + np.outer(x, STAKES) + 1e-12).all()


def test_a_declared_bet_takes_four_fifths_of_the_weight_whatever_is_judged_beside_it():
    evidence, stake = Paired(20, 45, 935), 0.3
    expected = 0.2 * math.exp(3.293012) + 0.8 * (1 + stake) ** 45 * (1 - stake) ** 20
    bets = choose_bets([0.01, 0.01, 0.001], [stake, 0, 0])
    alone = evidence.log_e(0, choose_bets(0.001))
    assert evidence.log_e(0, bets) == pytest.approx([math.log(expected), 3.293012, alone], abs=1e-6)
    assert np.exp(bets.log_weights).sum(axis=1) == pytest.approx(1)
    low, _ = always_valid_interval(Paired(*np.tile([[20], [45], [935]], 3)), 0.05, bets)
    assert evidence.log_e(low, bets) == pytest.approx(math.log(40), abs=1e-5)


@pytest.mark.parametrize("d", [-0.1, 0, 0.1])
def test_one_paired_example_is_a_fair_bet_on_the_boundary(d):
    chances = np.array([0.15 - d / 2, 0.15 + d / 2, 0.7])
    assert chances @ np.exp(Paired(*np.eye(3)).log_e(d)) == pytest.approx(1)


@pytest.mark.parametrize(
    "evidence",
    [
        Paired(*np.transpose([[20, 45, 935], [0, 0, 101], [3, 9, 20], [4e9, 4.1e9, 1e12]])),
        Matched(*np.transpose([[50, 1000, 180, 50], [0, 100, 0, 0], [-3e6, 1e10, 2e9, -1e8]])),
    ],
)
def test_always_valid_interval_ends_where_the_evidence_meets_the_threshold(evidence):
    low, high = always_valid_interval(evidence, 0.05)
    assert ((low < evidence.estimate()) & (evidence.estimate() < high)).all()
    for side, end in ((evidence, low), (evidence.swapped(), -high)):
        assert (side.log_e(end - 1e-8) > math.log(40)).all()
        assert (side.log_e(end + 1e-8) < math.log(40)).all()


@pytest.mark.parametrize("evidence", [Paired(0, 0, 0), Matched(0, 0, 0, 0)])
def test_no_data_shows_nothing(evidence):
    assert always_valid_interval(evidence, 0.05) == (-1, 1)
    decision = verdict(evidence)
    assert (decision.verdict, decision.estimate, decision.non_inferior) == ("undecided", 0, False)
    assert decision.log_better == pytest.approx(0)


def test_a_challenger_that_is_always_wrong_has_an_interval_from_minus_one():
    low, high = always_valid_interval(Paired(500, 0, 0), 0.05)
    assert low == -1
    assert -1 < high < -0.9
    decision = verdict(matched([450, 50, 0, 500]))
    assert (decision.verdict, decision.materially_worse) == ("worse", True)


def test_a_small_certain_loss_is_worse_but_not_materially():
    decision = verdict(matched([180_000, 20_000, 179_000, 21_000]))
    assert (decision.verdict, decision.non_inferior, decision.materially_worse) == ("worse", True, False)


def test_pairs_that_all_agree_have_no_winner_and_become_equivalent():
    assert verdict(Paired(0, 0, np.array([101, 10_000]))).verdict.tolist() == ["undecided", "equivalent"]


def test_a_split_that_moves_does_not_condemn_an_equal_model():
    days = np.array([[8740, 760, 460, 40], [4400, 600, 4400, 600]])
    assert verdict(matched(days.sum(axis=0))).verdict == "worse"
    assert verdict(matched(*days)).verdict == "undecided"


def test_alpha_and_tolerance_broadcast():
    decision = decide(Paired(20, 45, 935), alpha=[[0.1], [0.0001]], tolerance=[0.01, 0.1])
    assert decision.verdict.tolist() == [["better", "better"], ["undecided", "equivalent"]]
    assert decision.estimate.shape == decision.log_threshold.shape == (2, 2)


def test_recently_worse_weighs_each_of_the_latest_1000_starts():
    hours = np.random.default_rng(0).multinomial(50, [0.06, 0.04, 0.9], 1100)
    terms = [math.exp(Paired(*hours[j - 1 :].sum(0)).swapped().log_e(0.01)) / (j * (j + 1)) for j in range(101, 1101)]
    assert log_recently_worse(Paired(*hours.T), 0.01) == pytest.approx(math.log(sum(terms)))
    assert log_recently_worse(Paired(*hours[100:].T), 0.01, first=101) == pytest.approx(math.log(sum(terms)))
    assert log_recently_worse(Paired([], [], []), 0.01) == 0


def test_recently_worse_sees_a_turn_that_a_long_lead_hides():
    hours = np.array([[200, 300, 9500]] * 100 + [[600, 100, 9300]])
    assert verdict(Paired(*hours.sum(axis=0))).verdict == "better"
    assert log_recently_worse(Paired(*hours[:-1].T), 0.01) < 0
    assert log_recently_worse(Paired(*hours.T), 0.01) > math.log(20)
