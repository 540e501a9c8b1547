"""Users come back, and at each step some of them change models."""

from betawatch.client.assignment import position
from tests.web.rig import MINUTE, counts

USERS = range(3000)


def serve(team, right, users=USERS):
    """Each user makes 100 requests, of which `right(model, user)` are answered well."""
    team.now += 2 * MINUTE
    rollout, events = team.rollout, []
    for user in users:
        model = "v2" if position("default", rollout["rollout"], user) < rollout["weights"].get("v2", 0) else "v1"
        events.append(counts(model, right(model, user), 100 - right(model, user), unit_id=user))
    team.send(events)
    return team.tick()[0], team.rollout["weights"].get("v2", 0)


def test_with_no_new_users_and_falling_accuracy_an_equal_model_is_promoted_and_kept(team):
    team.patch(tolerance=0.02)
    serve(team, lambda model, user: 95)
    team.now += MINUTE
    team.start(by="unit")
    stages = [serve(team, lambda model, user, level=level: level + user % 2) for level in (90, 80, 70, 60)]
    assert stages == [("ramping", 0.25), ("ramping", 0.5), ("watching", 0.95), ("watching", 0.95)]


def test_rising_accuracy_does_not_promote_a_worse_model(team):
    team.patch(tolerance=0.02)
    team.start(by="unit", steps=[0.25, 0.5])
    assert serve(team, lambda model, user: 60) == ("ramping", 0.5)
    assert serve(team, lambda model, user: 90 - 4 * (model == "v2")) == ("rolled_back", 0)


def test_a_collapse_is_undone_although_its_users_have_had_hours_of_good_answers(team):
    team.start(by="unit", steps=[0.5])
    assert serve(team, lambda model, user: 80 + 10 * (model == "v2")) == ("watching", 0.95)
    for _ in range(4):
        serve(team, lambda model, user: 80 + 10 * (model == "v2"))
        team.now += 60 * MINUTE
    assert serve(team, lambda model, user: 80 - 20 * (model == "v2")) == ("rolled_back", 0)


def test_outcomes_of_which_only_a_few_name_their_user_are_a_doubt(team):
    team.start(by="unit")
    team.now += 2 * MINUTE
    team.send([counts("v1", 8550, 950), counts("v2", 470, 30)])
    assert serve(team, lambda model, user: 90, range(20)) == ("ramping", 0.05)
    assert "`unit_id`" in team.rollout["reason"]
