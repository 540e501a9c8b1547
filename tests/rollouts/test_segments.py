"""Segments are counted by the hour, and a rollout moves by the minute."""

import pytest

from tests.web.rig import HOUR, MINUTE, counts


def serve(team, accuracy):
    """Two countries send 50,000 requests each, of which the share `accuracy(model, country)` is answered well."""
    team.now += 2 * MINUTE
    events = []
    for model, share in team.rollout["weights"].items():
        for country in ("DE", "FR"):
            size = round(share * 50_000)
            right = round(size * accuracy(model, country))
            events.append(counts(model, right, size - right, segments={"country": country}))
    team.send(events)
    return team.tick()[0], team.rollout["weights"].get("v2", 0)


def test_a_broken_segment_is_not_promoted_although_an_outage_at_the_first_step_hides_it(team):
    def accuracy(model, country):
        return {("v2", "DE"): 0.99, ("v2", "FR"): 0.82}.get((model, country), 0.9)

    team.now += -team.now % HOUR
    team.start(steps=[0.05, 0.5])
    serve(team, lambda model, country: accuracy(model, country) - 0.4 * (country == "FR"))
    assert serve(team, accuracy) == ("ramping", 0.5) and "within the hour" in team.rollout["reason"]
    team.now += HOUR
    assert serve(team, accuracy) == ("rolled_back", 0)


def test_with_steady_outcomes_an_equal_model_is_promoted_within_its_first_whole_hour(team):
    team.now += -team.now % HOUR
    team.start(steps=[0.05, 0.5])
    assert [serve(team, lambda model, country: 0.9) for _ in range(2)] == [("ramping", 0.5), ("watching", 0.95)]


@pytest.mark.parametrize("is_rolled_out", [True, False])
def test_an_outage_of_both_models_fails_no_segment_in_the_hour_that_the_challenger_joins(team, is_rolled_out):
    team.now += -team.now % HOUR
    serve(team, lambda model, country: 0.9)
    team.now += MINUTE
    if is_rolled_out:
        team.start()
    team.now += 2 * MINUTE
    sizes = ("v1", 23_750), ("v2", 1250)
    team.send([counts(model, n, n, segments={"country": country}) for model, n in sizes for country in ("DE", "FR")])
    assert team.http.get("/v1/gate?experiment=default&challenger=v2").json()["decision"] == "wait"
