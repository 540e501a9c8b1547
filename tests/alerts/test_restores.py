"""What receivers hear when the database goes back in time."""

from contextlib import closing

import pytest

from betawatch.alerts.delivery.courier import Courier
from betawatch.alerts.recollection import Recollection
from betawatch.alerts.watcher import Watcher
from storage.ingestion.positions import Move, move_positions
from tests.alerts.site import HOUR, MINUTE, counts
from tests.backups import Backup

BAD = counts("A", 900, 1000, experiment="e"), counts("B", 500, 1000, experiment="e")
REDEEMED = counts("B", 99_000, 100_000, experiment="e")


@pytest.fixture
def site(any_site, inbox):
    site = any_site
    notify = [{"type": "webhook", "url": inbox.url}, {"type": "apprise", "url": f"json://{inbox.address}/people"}]
    notify[1] |= {"group_wait": 0, "kinds": ["worse"]}
    site.restart({"notify": notify}, baseline="A", alerts={"off": ["better", "drop", "silent", "recently_worse"]})
    recollection = Recollection(site.runtime)
    site.watcher, lanes = Watcher(site.runtime, 60, recollection), Courier(site.runtime, recollection).lanes

    def heard(after=10):
        """The webhook's (kind, state, id) since last asked, and the number of messages to people."""
        for step in (lambda: None, lambda: site.tick(after)):  # a courier may get there before the watcher
            step()
            while any(lane.step() for lane in lanes):
                pass
        letters, inbox.letters = inbox.letters, []
        hooks = [letter.json for letter in letters if letter.path == "/hook"]
        return [(own["kind"], own["state"], own["id"]) for own in hooks], len(letters) - len(hooks)

    site.heard = heard
    site.tick()
    yield site
    for lane in lanes:
        lane.receiver.close()


def from_kafka(site, offset, *events):
    site.send(*events)
    with site.database.write() as transaction:
        move_positions(transaction, [Move("kafka:t", "id/0", offset or None, offset + 1)], site.now)


def assert_only_announced(site):
    [(kind, state, _)], to_people = site.heard()
    assert (kind, state, to_people) == ("restored", "firing", 0)


def test_an_alert_that_was_lost_keeps_its_id_while_kafka_is_read_again(site, db_url):
    with closing(Backup(db_url)) as backup:
        from_kafka(site, 0, *BAD)
        [(_, _, first)], _ = site.heard()
        backup.restore()
    assert_only_announced(site)
    site.send(counts("A", 1, 1, experiment="takes the number"))
    assert site.heard() == ([], 0)
    from_kafka(site, 0, *BAD)
    assert site.heard() == site.heard() == ([], 0)
    from_kafka(site, 1, REDEEMED)
    assert site.heard() == ([("worse", "resolved", first)], 1)
    assert "Repeat the events that came over HTTP" in site.alerts("restored")[0].message
    assert site.tick(HOUR) == []


@pytest.mark.parametrize("wait", [0, 11 * MINUTE], ids=["HTTP", "Kafka that is not read again"])
def test_an_alert_whose_events_are_lost_for_good_resolves(site, db_url, wait):
    with closing(Backup(db_url)) as backup:
        from_kafka(site, 0, *BAD) if wait else site.send(*BAD)
        [(_, _, first)], _ = site.heard()
        backup.restore()
    (early, a), (late, b) = site.heard(), site.heard(wait)
    assert ([own for own in early + late if own[0] != "restored"], a + b) == ([("worse", "resolved", first)], 1)


def test_an_alert_that_has_ended_is_not_sent_again_from_the_restored_queue(site, db_url):
    from_kafka(site, 0, *BAD)
    site.tick()
    with closing(Backup(db_url)) as backup:
        site.heard()
        from_kafka(site, 1, REDEEMED)
        assert site.heard()[0][0][1] == "resolved"
        backup.restore()
    assert_only_announced(site)
    from_kafka(site, 1, REDEEMED)
    assert (site.heard(), site.alerts("worse")[0].state) == (([], 0), "resolved")


def test_a_message_that_was_lost_before_it_was_sent_is_sent(site, db_url):
    with closing(Backup(db_url)) as backup:
        from_kafka(site, 0, *BAD)
        site.tick()
        backup.restore()
    hooks, to_people = site.heard()
    assert (sorted(own[:2] for own in hooks), to_people) == ([("restored", "firing"), ("worse", "firing")], 1)
