"""Which setting holds, for every process."""

import signal

import pytest


def test_each_layer_hides_the_weaker_ones(team):
    team.run(v1=90, v2=88)
    assert team.setting("tolerance") == (None, "default")
    team.other(experiments={"default": {"tolerance": 0.02}}).publish()
    assert team.setting("tolerance") == (0.02, "file")
    own = team.other(defaults={"tolerance": 0.03})
    assert own.setting("tolerance") == (0.03, "local")
    team.patch(tolerance=0.04)
    assert own.setting("tolerance") == (0.04, "stored")
    assert "settings_overridden" in team.warnings()
    team.patch(tolerance=None)
    assert team.setting("tolerance") == (0.02, "file")
    assert "settings_overridden" not in team.warnings()


def test_a_process_without_the_file_gates_as_the_service_does(any_team):
    service = any_team.other(experiments={"default": {"baseline": "v1", "min_events": 50_000}})
    service.run(v1=90, v2=93)
    service.publish()
    assert any_team.get("/v1/gate", experiment="default", challenger="v2", baseline="v1")["decision"] == "wait"


def test_a_change_is_published_in_the_next_round_with_no_new_event(team):
    team.run(v1=90, v2=85)
    team.patch(baseline="v2")
    assert ("better", "v1") in team.firing()
    team.patch(baseline="v1")
    assert team.firing() == {("worse", "v2")}


def test_a_restart_with_the_old_file_keeps_a_promotion(team):
    file = {"experiments": {"default": {"baseline": "v1"}}}
    team.run(v1=90, v2=93)
    team.other(**file).decide("promote", "v2")
    restarted = team.other(**file)
    restarted.publish()
    assert restarted.setting("baseline") == ("v2", "stored")


@pytest.mark.parametrize(
    ("patch", "named"),
    [({"tolerence": 0.1}, "tolerence"), ({"alpha": 2, "floor": 0.5}, "alpha"), ({"flor": None}, "flor")],
)
def test_a_faulty_change_is_refused_whole(team, patch, named):
    team.run(v1=90)
    assert named in team.patch(400, **patch)["reason"]
    assert set(team.get("/v1/settings")["sources"].values()) == {"default"}


@pytest.mark.parametrize("is_published", [False, True])
def test_a_promotion_right_after_a_change_of_definitions_rests_on_the_new_ones(team, is_published):
    team.patch(baseline="v1", allow_selective_labels=True, design="independent")
    team.run(v1=90, v2=90)
    team.send([{"model": "v2", "example_id": i, "prediction": "fraud"} for i in range(900)])
    if is_published:
        team.publish()
    assert team.gate("v2") == "pass"
    team.patch(default_label="ok")
    team.decide("promote", "v2", 409)
    assert team.scores()["v2"] == (18_000, 2_900)


def test_a_change_from_a_process_with_another_file_leaves_the_publishers_threshold(team):
    service = team.other(defaults={"threshold": 0.8})
    service.send([{"model": "v1", "probability": 0.7, "label": 0}])
    service.publish()
    team.other(defaults={"threshold": 0.6}).patch(keep_examples=5)
    assert team.scores() == {"v1": (1, 0)}


def test_sighup_takes_up_the_file_and_a_faulty_one_changes_nothing(spawn, tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text("interval = 0.1\n[experiments.default]\nfloor = 0.5\n")
    service = spawn("serve", "--config", file).wait_ready()

    def floor_after(text, said):
        file.write_text(f"interval = 0.1\n[experiments.default]\n{text}\n")
        service.send_signal(signal.SIGHUP)
        service.wait_until(lambda: said in service.log)
        return service.get("/v1/settings").json()["settings"]["floor"]

    assert floor_after("floor = 0.6", "read the settings again") == 0.6
    assert floor_after("floor = 0.7\nalhpa = 0.1", "the settings stay as they were") == 0.6
    assert service.stop() == 0
