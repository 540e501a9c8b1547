import pytest

from tests.alerts.site import DAY, HOUR, START

KIND = "estimated_drop"


def predictions(time, sure, unsure, labelled):
    """The sure ones are right 95 times in 100, and the others 60."""
    events = []
    for certainty, count, rate in ((0.96, sure, 0.95), (0.62, unsure, 0.6)):
        for i in range(count):
            own = {"model": "A", "certainty": certainty, "timestamp": time, "example_id": f"{time}-{certainty}-{i}"}
            label = {"label": "cat" if i < rate * count else "dog"} if labelled else {}
            events.append({"prediction": "cat", **own, **label})
    return events


def fires(site, after=0):
    return KIND in site.tick(after)


def test_harder_pending_predictions_warn_until_their_labels_come(any_site):
    site = any_site
    site.send(*predictions(START - 9 * DAY, 900, 100, True), *predictions(START - 2 * DAY, 895, 105, False))
    assert not fires(site)
    site.send(*predictions(START, 300, 300, False))
    assert fires(site)
    [alert] = site.alerts(KIND)
    assert (alert.severity, alert.model, alert.details["estimated"]["count"]) == ("warning", "A", 600)
    assert alert.details["estimated"]["value"] == pytest.approx((855.975 / 901 + 60.625 / 101) / 2)
    assert "against 91.50%" in alert.message
    assert "cannot see" in alert.message
    site.restart()
    assert fires(site, HOUR)
    site.send(*predictions(START, 300, 300, True))
    assert not fires(site)
    assert len(site.alerts(KIND)) == 1


def test_it_resolves_when_the_inputs_are_usual_again(site):
    site.send(*predictions(START - DAY, 900, 100, True), *predictions(START, 300, 300, False))
    assert fires(site)
    site.now += 2 * DAY
    site.send(*predictions(site.now, 540, 60, False))
    assert not fires(site)


def test_a_few_unsure_predictions_or_easier_ones_are_no_warning(site):
    site.send(*predictions(START - DAY, 900, 100, True), *predictions(START, 32, 8, False))
    assert not fires(site)
    site.send(*predictions(START + 1, 900, 0, False))
    assert not fires(site)


def test_a_night_is_held_against_other_hours_and_not_against_whole_days(site):
    for hour in range(1, 49):
        site.send(*predictions(START - hour * HOUR, *((60, 40) if hour % 24 < 6 else (95, 5)), True))
    site.send(*predictions(START, 600, 400, False))
    assert not fires(site)
    site.send(*predictions(START + 1, 0, 4000, False))
    assert fires(site)


def test_early_labels_of_bad_news_are_no_reference(site):
    site.restart(label_delay="7d")
    site.send(*predictions(START - DAY, 900, 0, True), *predictions(START, 300, 300, False))
    assert not fires(site)
    site.send(*predictions(START - 8 * DAY, 900, 100, True))
    assert fires(site)
