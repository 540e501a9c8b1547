"""A class that the challenger loses holds the gate, however the loss is dressed."""

import pytest

from tests.rig import HOUR, NOON, Rig

pytestmark = pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
FAILED = {"error": "timeout"}


def answers(model, common, found, missed, miss=None, timestamp=NOON):
    """`common` of 3,000 are right about the class "c". The rest are of the class "r"."""
    said = [("c", "c")] * common + [("r", "c")] * (3000 - common) + [("r", "r")] * found
    events = [{"prediction": prediction, "label": label} for prediction, label in said]
    events += [{"label": "r", **(miss or {"prediction": "c"})}] * missed
    return [{"model": model, "timestamp": timestamp, **event} for event in events]


def test_failed_calls_count_against_the_recall_of_their_label(database):
    rig = Rig(database).under()
    rig.send(*answers("A", 2700, 85, 15), *answers("B", 2900, 29, 5), *answers("B", 3000, 0, 66, FAILED)[3000:])
    assert rig.checks() == {"classes": "wait"}
    assert "finds 29 of 100" in rig.gate().reason


def test_the_baselines_past_hides_no_loss_of_a_class(database):
    rig = Rig(database).under()
    rig.send(*answers("A", 2700, 0, 300, timestamp=NOON - 50 * HOUR))
    rig.send(*answers("A", 2700, 85, 15), *answers("B", 2900, 50, 50))
    assert rig.checks() == {"classes": "wait"}
    assert "finds 85 of 100" in rig.gate().reason
