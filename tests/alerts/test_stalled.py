"""A consumer that makes no progress."""

from storage.ingestion.positions import Lag, write_lag
from tests.alerts.site import DAY, MINUTE

KAFKA = {"kafka": {"bootstrap_servers": "127.0.0.1:9092", "topics": ["events"]}}


def minutes(site, count, report=lambda minute: None):
    """The kinds that fire after this many minutes. In each, a consumer may report a position and a lag."""
    for minute in range(count):
        if progress := report(minute):
            with site.database.write() as transaction:
                write_lag(transaction, [Lag("events", 2, *progress, site.now)])
        site.tick(MINUTE // 2)
        firing = site.tick(MINUTE // 2)
    return firing


def test_a_position_that_stands_still_with_records_waiting_fires_until_it_moves(any_site):
    site = any_site
    assert minutes(site, 4, lambda minute: (7, 10 + minute)) == []
    assert minutes(site, 2, lambda minute: (7, 20)) == ["stalled"]
    assert "events[2] has not got past offset 7" in site.alerts()[0].message
    site.restart()
    assert minutes(site, 1, lambda minute: (7, 30)) == ["stalled"]
    assert (minutes(site, 1, lambda minute: (8, 29)), len(site.alerts())) == ([], 1)


def test_a_quiet_topic_a_burst_after_it_and_a_long_backlog_are_no_stall(site):
    site.restart(KAFKA)
    minutes(site, 10, lambda minute: (7, 0))
    minutes(site, 10, lambda minute: (7 + minute, 10**6))
    assert site.alerts() == []


def test_a_partition_that_nobody_reports_on_fires_while_its_topic_is_meant_to_be_read(site):
    site.restart(KAFKA)
    minutes(site, 1, lambda minute: (7, 0))
    assert minutes(site, 6) == ["stalled"]
    assert "No consumer reports" in site.alerts()[0].message
    site.restart({"kafka": KAFKA["kafka"] | {"topics": ["others"]}})
    assert minutes(site, 1) == []


def test_a_service_that_starts_after_a_long_stop_gives_its_consumers_time(site):
    minutes(site, 1, lambda minute: (7, 3))
    site.now += DAY
    site.restart(KAFKA)
    assert minutes(site, 2) == []
