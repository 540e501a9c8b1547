import pytest

from betawatch import simulation
from betawatch.alerts.listing import read_alerts
from betawatch.alerts.watcher import Watcher
from betawatch.cli.story import story
from betawatch.results.rollouts import read_shares
from betawatch.service.deciding import read_log
from betawatch.service.publisher import Publisher
from betawatch.service.rolling import RolloutRequest, direct
from betawatch.simulation import ASSISTANT
from tests.rig import MINUTE, Rig
from tests.web.rig import scratch_database

pytestmark = pytest.mark.slow


@pytest.fixture
def rig(tmp_path):
    with scratch_database(tmp_path) as database:
        yield Rig(database, experiments=simulation.SETTINGS)


class Stage:
    """Plays the story a minute at a time, and stands in for the application's client."""

    def __init__(self, rig):
        self.rig, self.application, self.publisher = rig, simulation.Application(self), Publisher(rig.runtime)

    def assign(self, experiment, unit, default):
        return self.shares.assign(unit)

    def log(self, **event):
        self.events.append(event)

    def lines(self):
        for lines in story(self.rig.runtime, self.application):
            yield from lines
            self.rig.now += MINUTE
            with self.rig.database.read() as snapshot:
                self.shares, self.events = read_shares(snapshot, self.rig.runtime.settings, ASSISTANT), []
            for _ in range(4):
                self.application.step(self.rig.now)
            self.rig.send(*self.events)
            self.publisher.tick()


def test_the_demo_promotes_one_model_stops_one_at_its_first_step_and_takes_one_back(rig):
    lines = list(Stage(rig).lines())
    with rig.database.read() as snapshot:
        _, *entries = read_log(snapshot, ASSISTANT, rig.runtime.settings, 99).decisions
    assert {model: [one.action for one in entries if one.model == model] for model in ("v2", "v3", "v4")} == {
        "v2": ["start", "step", "step", "promote", "finish"],
        "v3": ["start", "rollback"],
        "v4": ["start", "step", "step", "promote", "rollback"],
    }
    assert [line.strip() for line in lines[:-1] if line.startswith(" ")] == [one.summary for one in entries]


def test_the_story_goes_on_when_someone_decides_first(rig):
    lines = Stage(rig).lines()
    next(lines)
    direct(rig.runtime, rig.runtime.settings, ASSISTANT, RolloutRequest(action="abort"), "a visitor")
    assert any("Started to roll out 'v3' at 5%, beside 'v1'" in line for line in lines)


def test_the_most_accurate_model_of_the_other_experiment_is_worse_in_one_country(rig):
    traffic, publisher = simulation.Traffic(rig.now), Publisher(rig.runtime)
    rig.send(*traffic.history(), *(event for step in range(40) for event in traffic.step(rig.now + step)))
    rig.now += MINUTE
    publisher.tick()
    Watcher(rig.runtime, budget=60).tick(publisher.lease)
    with rig.database.read() as snapshot:
        worse = {(one.model, one.segment) for one in read_alerts(snapshot, kind="worse")}
    assert worse == {("v3", "country=BR")}
