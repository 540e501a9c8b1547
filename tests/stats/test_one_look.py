import re

import numpy as np
import pytest
from scipy.stats import binomtest, multinomial

import betawatch
from betawatch.stats.evidence import Paired
from betawatch.stats.one_look import OneLook
from tests.rig import pairs


@pytest.mark.parametrize(("only_a", "only_b"), [(0, 5), (3, 10), (20, 35), (400, 460)])
def test_pairs_get_the_p_value_of_mcnemars_exact_test(only_a, only_b):
    exact = binomtest(only_b, only_a + only_b, alternative="greater").pvalue
    assert np.exp(-OneLook.of(Paired(only_a, only_b, 900)).log_e(0)) == pytest.approx(exact, rel=0.12)


@pytest.mark.parametrize(
    ("n", "loses", "wins"), [(40, 0.2, 0.2), (200, 0.01, 0.0), (200, 0.03, 0.02), (100, 0.3, 0.25), (99, 0.02, 0.01)]
)
def test_the_exact_chance_of_a_false_claim_is_within_alpha(n, loses, wins):
    a, b = (own.ravel() for own in np.triu_indices(n + 1))
    cells = np.column_stack([a, b - a, n - b])
    is_claimed = OneLook.of(Paired(*cells.T)).log_e(wins - loses) >= np.log(20)
    assert multinomial.pmf(cells[is_claimed], n, [loses, wins, 1 - loses - wins]).sum() <= 0.05


def gate(scale, **more):
    rows = pairs(*(scale * n for n in (170, 4, 7, 19)))
    return betawatch.compare(rows, baseline="A", challenger="B", require="better", **more).gate


@pytest.mark.parametrize(("once", "enough"), [(False, 11), (True, 4)])
def test_a_wait_says_how_many_more_examples_it_takes(once, enough):
    reason = gate(1, once=once).reason
    more = int(re.search(r"take roughly ([\d,]+) more examples", reason)[1].replace(",", ""))
    assert enough - 2 <= more / 200 <= enough - 1
    assert ("`once=True`" in reason) != once
    assert [gate(scale, once=once).decision for scale in (enough - 1, enough)] == ["wait", "pass"]
