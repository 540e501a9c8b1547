"""`drop` holds a promoted model against its predecessor's reference."""

import pytest

from betawatch.experiments.changes import record_file
from betawatch.service.deciding import Proposal, change_settings, decide
from tests.alerts.site import DAY, HOUR, counts

pytestmark = pytest.mark.slow


def serve(site, hours, **accuracies):
    times, site.now = range(site.now, site.now + hours * HOUR, HOUR), site.now + hours * HOUR
    site.send(
        *(
            counts(model, round(1000 * accuracy), 1000, timestamp=time, segments={"k": "v"})
            for time in times
            for model, accuracy in accuracies.items()
        )
    )


def promote(site, model):
    decide(site.runtime, site.runtime.settings, "default", Proposal(action="promote", model=model, force=True), "")


def by_setting(site, model):
    change_settings(site.runtime, site.runtime.settings, "default", {"baseline": model}, "", None)


def in_the_file(site, model):
    site.restart(baseline=model)
    with site.database.write() as transaction:
        record_file(transaction, site.runtime.settings, site.now)


def drops(site):
    site.tick()
    return {(alert.model, alert.segment): alert for alert in site.alerts("drop", state="firing")}


@pytest.mark.parametrize(("change", "hours"), [(promote, 20 * 24), (by_setting, 24), (in_the_file, 0)])
def test_a_collapse_on_the_first_day_is_a_drop_at_once(site, change, hours):
    in_the_file(site, "v1")
    if hours:
        serve(site, hours, v1=0.9)
    serve(site, 1, v1=0.9, v2=0.92)
    change(site, "v2")
    assert not drops(site)
    serve(site, 1, v2=0.7)
    found = drops(site)
    assert set(found) == {("v2", None), ("v2", "k=v")}
    assert "700/1,000 right, 70.00%" in found["v2", None].message
    assert "against 90.00% in the reference period of its predecessor 'v1'" in found["v2", None].message
    assert found["v2", None].details["worst_segments"][0]["before"] == pytest.approx(0.9)


def test_a_collapse_never_becomes_the_reference_unless_it_is_accepted(site):
    site.restart(baseline="v1")
    serve(site, 24, v1=0.9)
    serve(site, 1, v1=0.9, v2=0.89)
    promote(site, "v2")
    for hours, accuracy, is_firing in ((20 * 24, 0.7, True), (24, 0.7, True), (48, 0.89, False), (2, 0.8, True)):
        serve(site, hours, v2=accuracy)
        assert (("v2", None) in drops(site)) == is_firing
    site.restart(alerts={"reference_from": site.now - 2 * HOUR})
    serve(site, 48, v2=0.8)
    assert not drops(site)


def test_small_losses_over_daily_promotions_add_up(site):
    site.restart(baseline="v0")
    serve(site, 24, v0=0.9)
    for day in range(1, 12):
        old, new = {f"v{day - 1}": 0.9 - 0.0045 * (day - 1)}, {f"v{day}": 0.9 - 0.0045 * day}
        serve(site, 1, **old, **new)
        promote(site, f"v{day}")
        serve(site, 23, **new)
        if day == 6:
            assert not drops(site)
    assert drops(site)["v11", None].details["predecessor"] == "v0"


def test_a_model_may_collapse_to_the_level_of_its_predecessor(site):
    site.restart(baseline="v1")
    serve(site, 24, v1=0.7)
    serve(site, 3, v1=0.7, v2=0.92)
    promote(site, "v2")
    serve(site, 3, v2=0.7)
    assert drops(site)["v2", None].details["value_before"] == pytest.approx(0.92)


def test_an_earlier_model_of_the_same_name_does_not_count(site):
    site.restart(baseline="v1")
    serve(site, 24, v1=0.9, v2=0.5)
    serve(site, 48, v1=0.9)
    serve(site, 2, v1=0.9, v2=0.9)
    promote(site, "v2")
    assert not drops(site)


def test_a_guardrail_where_less_is_better_is_held_too(site):
    site.restart(baseline="v1", guardrails=["ms"], metrics={"ms": {"range": [0, 1000], "better": "lower"}})

    def timed(model, ms, ago):
        return [{"model": model, "correct": True, "scores": {"ms": ms}, "timestamp": site.now - ago}] * 300

    site.send(*timed("v1", 200, DAY), *timed("v1", 200, 2 * HOUR), *timed("v2", 205, 2 * HOUR))
    promote(site, "v2")
    assert not drops(site)
    site.send(*timed("v2", 700, HOUR))
    details = drops(site)["v2", None].details
    assert (details["metric"], details["value_before"], details["value_since"]) == (
        "ms",
        *map(pytest.approx, (200, 700)),
    )
