import pytest

from betawatch.experiments.contests import read_contests
from betawatch.experiments.subjects import find_subject
from betawatch.experiments.tallies import read_tallies
from betawatch.verdicts.judge import judge
from storage.aggregates.buckets import OVERALL, Span
from tests.rig import DAY, NOON, Rig


def answers(model, tp, fp, fn, tn, ids=False, **fields):
    cells = [("y", "y")] * tp + [("n", "y")] * fn + [("y", "n")] * fp + [("n", "n")] * tn
    return [
        {"model": model, "prediction": said, "label": label, **fields} | ({"example_id": i} if ids else {})
        for i, (said, label) in enumerate(cells)
    ]


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize(
    ("metric", "values"),
    [
        ("accuracy", (0.7, 0.84)),
        ("precision", (0.6, 0.8)),
        ("f1", (2 / 3, 64 / 80)),
        ("false_positive_rate", (1 / 3, 2 / 15)),
    ],
)
def test_the_values_leave_out_the_baselines_past_and_differ_by_the_estimate(database, ids, metric, values):
    rig = Rig(database, defaults={"positive": "y"})
    rig.send(*answers("A", 100, 0, 0, 100, timestamp=NOON - DAY))
    rig.send(*answers("A", 30, 20, 10, 40, ids), *answers("B", 32, 8, 8, 52, ids))
    rig.catch_up()
    with database.read() as snapshot:
        subject = find_subject(snapshot, "default", rig.runtime.settings, metric=metric)
        [contests] = read_contests(snapshot, read_tallies(snapshot, [(subject, OVERALL, Span())]), rig.now)
    [found] = judge(list(contests.values()))
    assert found.contest.values == pytest.approx(values)
    assert found.estimate == pytest.approx(values[1] - values[0])
