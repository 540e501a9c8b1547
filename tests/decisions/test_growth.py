"""An experiment that has had many models."""

import json

import pytest

from betawatch.experiments import series
from tests.rig import DAY, NOON, Rig, summed


def test_the_log_grows_by_the_same_amount_with_each_promotion_and_is_paged(team):
    team.patch(baseline="m0")
    for number in range(1, 9):
        team.run(**{f"m{number - 1}": 70 + number, f"m{number}": 74 + number})
        team.decide("promote", f"m{number}", force=True, note="daily")
    entries = team.log()
    assert list(entries[-1]["result"]["models"]) == ["m7", "m8"]
    assert len(json.dumps(entries[-1]["result"])) < 1.5 * len(json.dumps(entries[2]["result"]))
    assert team.get("/v1/decisions", limit=3, offset=2) == {"decisions": entries[-5:-2], "total": 9}


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_the_gate_reads_no_more_hours_for_more_retired_models(database, monkeypatch):
    read, binned = [], series._binned
    monkeypatch.setattr(series, "_binned", lambda *given: read.append(1) or binned(*given))
    costs = []
    for count in (70, 140):
        retired, name = [f"m{number}" for number in range(count - 2)], f"of {count}"
        rig = Rig(database, defaults={"baseline": f"m{count - 2}", "alerts": {"retired": retired}})
        days = ((model, NOON - (count - 1 - day) * DAY) for day in range(1, count) for model in (day - 1, day))
        rig.send(*(summed(f"m{model}", 90_000, 100_000, timestamp=time, experiment=name) for model, time in days))
        read.clear()
        assert rig.gate(experiment=name, challenger=f"m{count - 1}").decision == "pass"
        costs.append(len(read))
    assert costs[0] == costs[1]
