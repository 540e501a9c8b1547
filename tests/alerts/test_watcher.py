import logging

import pytest
from pydantic import ValidationError

from betawatch.alerts import changes, watcher
from betawatch.settings import Settings
from storage import expiry
from storage.errors import Fenced, Unavailable
from storage.experiments import names
from storage.publishing.alerts import firing_counts
from tests.alerts.site import DAY, MINUTE, Site, counts

HOOK = {"notify": [{"type": "webhook", "url": "http://127.0.0.1/never-sent"}]}


def worse(experiment="default"):
    return counts("A", 450, 500, experiment=experiment), counts("B", 300, 500, experiment=experiment)


@pytest.mark.parametrize(
    ("settings", "resolution"),
    [
        ({"baseline": "B"}, "The experiment has another baseline now."),
        ({"alerts": {"off": ["worse"]}}, "This kind of alert was switched off."),
        ({"alerts": {"retired": ["B"]}}, "One of the two models is retired."),
    ],
)
def test_a_change_of_settings_resolves_what_it_voids_in_that_experiment_only(site, settings, resolution):
    site.send(*worse(), *worse("other"))
    site.tick()
    site.restart({"experiments": {"default": settings}})
    site.tick()
    assert [alert.resolution for alert in site.alerts("worse")] == [None, resolution]
    assert site.alerts("worse", state="firing")[0].experiment == "other"


def test_a_deleted_experiments_alert_resolves_and_later_expires_with_its_messages(any_site):
    site = any_site
    site.restart(HOOK)
    site.send(*worse())
    site.tick()
    with site.database.write() as transaction:
        assert firing_counts(transaction) == {("default", "worse", "warning"): 1}
        expiry.mark_deleted(transaction, names.find_experiment(transaction, "default"), site.now)
    assert site.tick() == []
    assert site.alerts(experiment="default")[0].resolution == "The experiment was deleted."
    assert site.undelivered() == 2
    site.tick(8 * DAY)
    assert (len(site.alerts()), site.undelivered()) == (1, 0)
    site.tick(83 * DAY)
    assert site.alerts() == []


def test_an_alert_and_its_messages_are_stored_together_or_not_at_all(any_site, monkeypatch):
    def outage(*_):
        raise Unavailable("away")

    site = any_site
    site.restart(HOOK)
    site.send(*worse())
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(watcher, "queue_messages", outage)
        site.tick()
    assert site.alerts() == []
    assert (site.tick(), site.undelivered()) == (["worse"], 1)


def test_a_deposed_watcher_writes_nothing_and_its_successor_repeats_nothing(any_site):
    first, second = any_site, Site(any_site.database)
    first.send(*worse())
    first.tick()
    old = first.lease()
    assert second.lease("second") is None
    second.now = first.now = first.now + MINUTE
    new = second.lease("second")
    first.send(*worse("other"))
    with pytest.raises(Fenced):
        first.watcher.tick(old)
    assert len(first.alerts()) == 1
    second.watcher.tick(new)
    assert [alert.experiment for alert in second.alerts()] == ["other", "default"]


def test_a_fault_in_one_experiments_check_silences_nothing_else(site, monkeypatch, caplog):
    kind = changes.CHECKS["worse"]

    def faulty(look, firing):
        if any(subject.experiment.name == "b" for subject in look.subjects):
            raise ZeroDivisionError
        return kind.check(look, firing)

    monkeypatch.setitem(changes.CHECKS, "worse", kind._replace(check=faulty))
    site.restart(floor=0.8)
    site.send(*worse("a"), *worse("b"), *worse("c"))
    assert site.tick() == site.tick(MINUTE) == ["below_floor"] * 3 + ["worse"] * 2
    assert sum(record.levelno == logging.ERROR for record in caplog.records) == 1
    caplog.clear()


def test_with_no_time_to_spare_busy_experiments_still_take_turns(site):
    site.restart(budget=0, split={"A": 9, "B": 1})
    for done in range(1, 5):
        site.send(*(counts(model, 90, 100, experiment=name) for name in "abcd" for model in "AB"))
        assert site.tick() == ["split_mismatch"] * done


def test_an_unchanged_experiment_is_not_read_again(site, monkeypatch):
    site.send(*worse("a"), *worse("b"))
    site.tick()
    read, original = set(), watcher.read_subjects

    def spy(snapshot, experiments, settings):
        read.update(experiment.name for experiment in experiments)
        return original(snapshot, experiments, settings)

    monkeypatch.setattr(watcher, "read_subjects", spy)
    site.send(*worse("b"))
    site.tick(5)
    assert read == {"b"}


@pytest.mark.parametrize(
    ("alerts", "advice"),
    [
        ({"off": ["wrose"]}, "choose from worse"),
        ({"reference_until": "2026-01-01"}, "needs an earlier reference_from"),
        ({"confidence": 0.5}, "above 0.5"),
    ],
)
def test_bad_settings_say_what_to_mend(alerts, advice):
    with pytest.raises(ValidationError, match=advice):
        Settings.model_validate({"defaults": {"alerts": alerts}})
