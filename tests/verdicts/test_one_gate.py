"""The service, `compare --gate` and `betawatch.compare` give one answer on the same events."""

import json
import time

import pytest
from typer.testing import CliRunner

import betawatch
from benchmarks.worlds import MINUTE, World
from betawatch.cli.main import build
from tests.rig import summed


@pytest.mark.parametrize("seed", range(100, 116))
def test_every_way_of_asking_gives_the_same_checks(rig, tmp_path, seed):
    world, rig.now = World(seed, seed % 2 == 0), time.time()
    # A file's column of users is its unit, and the service is told the same.
    world.user_field = "unit_id"
    events = world.past(rig.now - 30 * MINUTE) if not world.has_labels else []
    events += [event for step in range(4) for event in world.step(5 * step, rig.now - (20 - step) * MINUTE, 400)]
    (tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, events)))
    settings = world.settings()
    (tmp_path / "settings.toml").write_text(
        "[defaults]\n" + "".join(f"{key} = {json.dumps(value).replace(':', ' =')}\n" for key, value in settings.items())
    )
    rig.under(**settings).send(*events)
    served = [(one.name, one.decision) for one in rig.gate(challenger="v2").checks]

    flags = ["--gate", "--challenger", "v2", "--json", "--config", str(tmp_path / "settings.toml")]
    printed = CliRunner().invoke(build(), ["compare", str(tmp_path / "events.jsonl"), *flags])
    assert [(one["name"], one["decision"]) for one in json.loads(printed.stdout)["gate"]["checks"]] == served
    answer = betawatch.compare(events, challenger="v2", settings=settings)
    assert [(one.name, one.decision) for one in answer.gate.checks] == served


def test_compare_names_its_own_flags_and_they_work():
    rows = [{"model": model, "scores": {"regret": i % 10 < n}} for model, n in (("a", 1), ("b", 4)) for i in range(300)]
    assert "better={'regret': 'higher'}" in betawatch.compare(rows, challenger="b").gate.reason
    assert betawatch.compare(rows, challenger="b", better="lower").gate.decision == "fail"
    assert betawatch.compare(rows, challenger="b", accept="metric_assumed").gate.decision == "pass"


def test_compare_obeys_label_delay_only_where_rows_have_timestamps():
    rows = [summed("a", 9000, 10_000), summed("b", 9300, 10_000)]
    for added, decision in (({}, "pass"), ({"timestamp": time.time() - 600}, "wait")):
        answer = betawatch.compare([row | added for row in rows], challenger="b", settings={"label_delay": "1h"})
        assert answer.gate.decision == decision
