import dataclasses
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.naive_bayes import CategoricalNB

import betawatch
from betawatch import Beta, Dirichlet, NaiveBayes


def test_the_package_exports_few_names_and_loads_no_service_code():
    exported = {
        "prob_greater",
        "prob_greater_paired",
        "Beta",
        "Client",
        "Dirichlet",
        "NaiveBayes",
        "compare",
        "__version__",
    }
    assert set(betawatch.__all__) == exported
    script = "import sys, betawatch; assert 'numpy' not in sys.modules; betawatch.Beta; print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())
    assert "betawatch.stats.beta" in loaded
    assert not loaded & {"kafka", "sqlalchemy", "fastapi", "uvicorn", "stream", "storage", "scipy.stats"}


def test_beta_updates_add_and_leave_the_prior_alone():
    prior = Beta(2, 3)
    assert prior.update(1, 2).update(4, 5) == prior.update(5, 7) == Beta(7, 10)
    assert prior == Beta(2, 3)
    with pytest.raises(dataclasses.FrozenInstanceError):
        prior.alpha = 1
    with pytest.raises(ValueError, match="failures must be"):
        prior.update(1, -1)


@pytest.mark.parametrize("shapes", [(3, 7), (1, 1), (0.5, 2), (900, 1), (90_000, 10_000)])
def test_beta_agrees_with_scipy(shapes):
    belief, points = Beta(*shapes), [-1, 1e-9, 0.3, 0.9, 1, 2]
    assert belief.pdf(points) == pytest.approx(stats.beta.pdf(points, *shapes), rel=1e-9)
    assert belief.interval(0.9) == pytest.approx(stats.beta.interval(0.9, *shapes))
    assert belief.predictive(range(12), 10) == pytest.approx(stats.betabinom.pmf(range(12), 10, *shapes))
    assert belief.log_marginal_likelihood(7, 3) == pytest.approx(stats.betabinom.logpmf(7, 10, *shapes) - math.log(120))
    assert belief.sample(20_000, seed=1).mean() == pytest.approx(belief.mean, abs=0.01)


def test_beta_predicts_like_a_binomial_after_a_trillion_events():
    assert Beta(9e11, 1e11).predictive(range(11), 10) == pytest.approx(stats.binom.pmf(range(11), 10, 0.9), rel=1e-8)


@pytest.mark.parametrize(
    ("shapes", "mode"), [((3, 7), 0.25), ((1, 4), 0), ((4, 1), 1), ((1, 0.5), 1), ((1, 1), None), ((0.5, 0.7), None)]
)
def test_beta_has_a_mode_only_where_it_is_unique(shapes, mode):
    assert Beta(*shapes).mode == mode


def test_dirichlet_estimates_agree_with_scipy():
    belief = Dirichlet({"a": 1, "b": 2, "c": 3}).update(["a", "a", "b"]).update({"a": 1})
    assert belief.alphas == {"a": 4, "b": 3, "c": 3}
    assert belief.mle == {"a": 0.75, "b": 0.25, "c": 0}
    assert belief.mode == {"a": 3 / 7, "b": 2 / 7, "c": 2 / 7}
    assert belief.interval()["a"] == pytest.approx(stats.beta.interval(0.95, 4, 6))
    chance = stats.dirichlet_multinomial.pmf([2, 0, 3], [4, 3, 3], 5)
    assert belief.predictive({"a": 2, "c": 3}) == pytest.approx(chance)
    assert belief.log_marginal_likelihood(list("acacc")) == pytest.approx(math.log(chance / 10))
    draws = belief.sample(20_000, seed=1)
    assert {name: shares.mean() for name, shares in draws.items()} == pytest.approx(belief.mean, abs=0.01)


def test_dirichlet_without_data_has_no_point_estimates():
    assert (Dirichlet().mle, Dirichlet().mode, Dirichlet().mean) == (None, None, {})
    assert Dirichlet({"a": 1, "b": 1}).mode is None


def test_dirichlet_refuses_a_class_outside_its_prior_and_a_negative_count():
    with pytest.raises(ValueError, match="'c' is not a class of the prior"):
        Dirichlet({"a": 1, "b": 1}).update(["c"])
    with pytest.raises(ValueError, match="count must be"):
        Dirichlet().update({"a": -1})


def examples(rows=300):
    random = np.random.default_rng(0)
    labels = random.choice(3, rows, p=[0.6, 0.3, 0.1])
    table = np.column_stack([(labels + random.integers(0, size - 1, rows)) % size for size in (3, 4, 7)])
    return table, labels, [(dict(enumerate(row)), label) for row, label in zip(table.tolist(), labels, strict=True)]


@pytest.mark.parametrize(("smoothing", "class_smoothing"), [(1, 0), (0.3, 1), (2, 50)])
def test_naive_bayes_agrees_with_scikit_learn(smoothing, class_smoothing):
    table, labels, pairs = examples()
    ours = NaiveBayes(smoothing, class_smoothing=class_smoothing).update(pairs)
    prior = np.bincount(labels) + class_smoothing
    theirs = CategoricalNB(alpha=smoothing, class_prior=prior / prior.sum()).fit(table, labels)
    probabilities = [[ours.predict_proba(features)[label] for label in range(3)] for features, _ in pairs]
    np.testing.assert_allclose(probabilities, theirs.predict_proba(table), atol=1e-12)
    assert [ours.predict(features) for features, _ in pairs] == theirs.predict(table).tolist()


def test_naive_bayes_batches_add_and_leave_the_earlier_model_alone():
    pairs = examples()[2]
    first = NaiveBayes().update(pairs[:100])
    assert first.update(pairs[100:]) == NaiveBayes().update(pairs)
    assert first == NaiveBayes().update(pairs[:100]) == pickle.loads(pickle.dumps(first))


def test_naive_bayes_leaves_out_what_is_missing_or_unseen():
    model = NaiveBayes().update([({"os": "ios"}, 0), ({"os": "web"}, 1), ({"os": None}, 1), ({"os": math.nan}, 1)])
    assert model == NaiveBayes().update_counts({0: 1, 1: 3}, {"os": {"ios": {0: 1}, "web": {1: 1}}})
    for features in ({}, {"os": None}, {"os": "tv"}, {"country": "DE"}):
        assert model.predict_proba(features) == pytest.approx({0: 1 / 3, 1: 2 / 3})
    with pytest.raises(ValueError, match="no example yet"):
        NaiveBayes().predict({})
