import pytest

from betawatch import simulation
from betawatch.alerts.listing import read_alerts
from betawatch.alerts.watcher import Watcher
from betawatch.cli.story import story
from betawatch.service.deciding import Proposal, decide, read_log
from betawatch.service.publisher import Publisher
from tests.rig import Rig
from tests.web.rig import scratch_database

pytestmark = pytest.mark.slow


@pytest.fixture
def rig(tmp_path):
    with scratch_database(tmp_path) as database:
        yield Rig(database, experiments=simulation.SETTINGS)


def play(rig, seconds):
    """The lines that each step shows."""
    traffic = simulation.Traffic(rig.now)
    rig.send(*traffic.history())
    steps = story(rig.runtime, traffic)
    for _ in range(int(seconds / simulation.STEP)):
        rig.now += simulation.STEP
        rig.send(*traffic.step(rig.now))
        yield next(steps, ())


def test_within_a_minute_the_demo_promotes_one_model_and_a_guardrail_stops_another(rig):
    lines = [line for step in play(rig, 45) for line in step if line]
    publisher = Publisher(rig.runtime)
    publisher.tick()
    Watcher(rig.runtime).tick(publisher.lease)
    with rig.database.read() as snapshot:
        _, promoted, retired = read_log(snapshot, simulation.SHADOW, rig.runtime.settings, 9).decisions
        firing = {(one.kind, one.model, one.segment) for one in read_alerts(snapshot)}
    assert (promoted.action, promoted.model, promoted.forced) == ("promote", "v2", False)
    assert (retired.action, retired.model) == ("retire", "v3") and "worse than 'v2' on 'fast'" in retired.note
    assert len(lines) == 10 and retired.note in lines[6] and "http://" in lines[-1]
    assert firing == {("worse", "v4", "country=BR")}


def test_the_story_goes_on_when_someone_decides_first(rig):
    steps = play(rig, 4)
    next(steps)
    decide(rig.runtime, rig.runtime.settings, simulation.SHADOW, Proposal(action="retire", model="v2"), "a visitor")
    assert any(line.startswith("v3 now runs beside v1.") for step in steps for line in step)
