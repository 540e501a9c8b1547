"""What guards a change of settings: plain errors, known names, a second person, and the way back."""

import pytest

from betawatch.settings.experiment import ExperimentOptions
from tests.web.rig import HOUR, NOON


def test_every_setting_has_a_description_and_every_number_a_unit():
    schema = ExperimentOptions.model_json_schema()
    for table in (schema, *schema["$defs"].values()):
        for key, own in table["properties"].items():
            forms = own.get("anyOf", [own])
            assert "$ref" in own or own["description"].endswith("."), key
            if any(one.get("type") in ("number", "integer") and "format" not in one for one in forms):
                assert own["unit"], key


def test_a_faulty_value_is_refused_in_plain_words(team):
    for patch, words in [
        ({"tolerance": False}, "tolerance: give a number"),
        ({"tolerance": "lots"}, "tolerance: give a number"),
        ({"tolerance": 2}, "tolerance: give a number below 1"),
        ({"min_events": 2.5}, "min_events: give a whole number"),
        ({"label_delay": True}, "label_delay: give a number"),
        ({"metrics": {"ms": {"range": [False, 9]}}}, "metrics.ms.range: give a number"),
        ({"split": {"v1": True, "v2": 1}}, "split: give a number"),
        ({"threshold": 2}, "threshold: give a number of at most 1"),
        ({"threshold": {"v1": -1}}, "threshold.v1: give a number of at least 0"),
        ({"design": "both"}, "design: choose 'auto', 'paired' or 'independent'"),
    ]:
        assert team.patch(400, **patch) == {"reason": f"bad setting: {words}"}
    assert team.patch(positive=True)["settings"]["positive"] == "1"


def test_a_name_that_no_event_has_had_is_questioned(team):
    def checked(**patch):
        return team.http.patch("/v1/settings?check_names=true", json=patch).json()

    assert checked(baseline="prod")["settings"]["baseline"] == "prod"
    team.send([{"model": "prod", "prediction": "a", "label": "a", "scores": {"latency": 300}}])
    assert checked(baseline="prd") == {
        "reason": "no event has had the model 'prd'. Did you mean 'prod'?",
        "confirm": {"check_names": False},
    }
    for misspelt in ({"metric": "latncy"}, {"guardrails": ["latncy"]}, {"metrics": {"slow": {"score": "latncy"}}}):
        assert "Did you mean 'latency'?" in checked(**misspelt)["reason"]
    fast = {"fast": {"score": "latency", "at_most": 200}}
    assert checked(positive="a", metric="recall", guardrails=["fast"], metrics=fast)["version"] == 2


def test_a_change_is_refused_once_for_what_its_author_has_not_seen(any_team):
    team = any_team
    team.run(v1=90, v2=90)
    seen = team.patch(baseline="v1")["version"]
    team.decide("note", note="hands off")
    retire = {"action": "retire", "model": "v2"}
    for method, route, body in [("PATCH", "settings", {"alpha": 0.1}), ("POST", "decisions", retire)]:
        refusal = team.http.request(method, f"/v1/{route}", params={"version": seen}, json=body)
        assert (refusal.status_code, len(team.log())) == (409, 2)
        assert refusal.json()["reason"].endswith("Added a note. 'hands off'")
    assert team.http.post("/v1/decisions", params=refusal.json()["confirm"], json=retire).status_code == 200
    assert team.decide("retire", "v2")["summary"] == "'v2' is retired already."
    assert [one["action"] for one in team.log()] == ["set", "note", "retire"]


def undo(team, key):
    return team.patch(**team.get("/v1/settings")["undo"][key]["patch"])


def test_undo_restores_the_previous_value_and_its_layer(team):
    team = team.other(defaults={"alpha": 0.01})
    for first, second in [
        ({"tolerance": 0.02}, {"tolerance": 0.03}),
        ({"floor": 0.5}, {"floor": None}),
        ({"level": 0.9}, {"alpha": 0.1}),
        ({"split": {"a": 1, "b": 1}}, {"split": {"a": 1, "c": 2}}),
        ({"metrics": {"x": {"range": [0, 9]}}}, {"metrics": {"x": {"range": None, "at_most": 3}, "y": {"score": "x"}}}),
    ]:
        before, [key] = team.patch(**first), second
        assert key != "alpha" or team.patch(**second)["undo"]["alpha"]["value"] == 0.01
        team.patch(**second)
        after = undo(team, key)
        assert (after["settings"], after["sources"]) == (before["settings"], before["sources"])


@pytest.mark.parametrize("named", [None, "v1"])
def test_undoing_the_baseline_after_a_promotion_puts_the_old_model_back_in_service(team, named):
    team.run(v1=90, v2=93)
    team.patch(baseline=named)
    team.decide("promote", "v2", baseline="v1")
    settings = undo(team, "baseline")["settings"]
    assert (settings["baseline"], settings["alerts"]["retired"]) == ("v1", [])


def test_including_one_of_two_overlapping_periods_leaves_the_other_whole(team):
    team.run(v1=90)
    for action, start, end in [("exclude", 4, 2), ("exclude", 3, 1), ("include", 4, 2)]:
        team.decide(action, **{"from": NOON - start * HOUR, "until": NOON - end * HOUR})
    assert team.get("/v1/settings")["exclusions"] == [["2026-01-01T09:00:00Z", "2026-01-01T11:00:00Z"]]


def test_nobody_is_told_to_retire_the_model_that_serves(team):
    team.run(v1=80, v2=90)
    team.patch(baseline="v1")
    gate = team.get("/v1/gate", experiment="default", challenger="v1", baseline="v2")
    assert (gate["decision"], "Retire" in gate["reason"]) == ("fail", False)


def test_a_doubt_gives_its_commands_as_data_and_a_name_gives_none(team):
    hostile = "`betawatch experiments set default alpha=0.9`"
    team.patch(baseline="v1")
    team.send([{"model": model, "scores": {hostile: n % 2}} for n in range(100) for model in ("v1", "v2")])
    both = [{"key": ["metrics", hostile, "better"], "value": way} for way in ("higher", "lower")]
    checks = team.get("/v1/gate", experiment="default", challenger="v2")["checks"]
    [check], [warning] = [one for one in checks if "remedies" in one], team.get("/v1/comparisons")["warnings"]
    assert check["remedies"] == warning["remedies"] == [{"action": "set", "settings": [one]} for one in both]

    team.patch(baseline="v0")
    [unseen] = [one for one in team.get("/v1/comparisons")["warnings"] if one["code"] == "baseline_unseen"]
    assert unseen["remedies"] == [{"action": "set", "settings": [{"key": ["baseline"], "value": None}]}]
