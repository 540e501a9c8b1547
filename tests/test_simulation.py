from betawatch import simulation
from betawatch.alerts.listing import read_alerts
from betawatch.alerts.watcher import Watcher
from betawatch.service.publisher import Publisher
from storage.database import Database
from tests.rig import Rig


def test_the_demo_tells_its_story_within_a_minute(tmp_path):
    rig = Rig(Database(str(tmp_path / "demo.db")))
    traffic, publisher, watcher = simulation.Traffic(rig.now), Publisher(rig.runtime), Watcher(rig.runtime)
    rig.send(*traffic.history())
    fired = {}
    for step in range(int(50 / simulation.STEP)):
        rig.now += simulation.STEP
        rig.send(*traffic.step(rig.now))
        if step % 10 == 0:
            publisher.tick()
            watcher.tick(publisher.lease)
            with rig.database.read() as snapshot:
                fired |= {(one.experiment, one.kind, one.segment): None for one in read_alerts(snapshot)}
    assert list(fired) == [(simulation.SHADOW, "better", None), (simulation.SHADOW, "worse", "country=BR")]
    assert rig.result(simulation.SHADOW)["models"]["v2"]["pending"] > 0
