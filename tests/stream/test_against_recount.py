"""Any events, in any order and batches, with pruning in between, give the counts of a recount from scratch."""

from collections import Counter, defaultdict
from itertools import combinations, count

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from betawatch.experiments.totals import Shared
from storage.aggregates.buckets import OVERALL, enclosing
from storage.examples.states import key_of
from storage.experiments import names
from stream.aggregation.statistics.outcomes import model_counts
from stream.aggregation.statistics.unmatched import unmatched_label_counts
from stream.aggregation.sums import pair_sums
from tests.rig import DAY, HOUR, NOON, Rig

pytestmark = pytest.mark.slow

MODEL, CLASS, EXAMPLE = st.sampled_from("ABC"), st.sampled_from(["x", "y", None]), st.integers(0, 2)
COMMON = {
    "timestamp": st.sampled_from([NOON - age for age in (0, 30, 90, HOUR, 2 * HOUR + 60, 3 * DAY)]),
    "segments": st.dictionaries(st.sampled_from("kl"), st.sampled_from("uv"), max_size=2),
}
EVENT = st.one_of(
    st.fixed_dictionaries({**fields, **COMMON}, optional=optional)
    for fields, optional in [
        ({"model": MODEL, "example_id": EXAMPLE, "correct": st.booleans()}, {"label": CLASS}),
        ({"model": MODEL, "example_id": EXAMPLE, "prediction": CLASS}, {"label": CLASS}),
        ({"model": MODEL, "example_id": EXAMPLE, "prediction": CLASS}, {}),
        ({"example_id": EXAMPLE, "label": CLASS}, {}),
        ({"model": MODEL, "correct": st.booleans()}, {"event_id": EXAMPLE}),
        ({"model": MODEL, "prediction": CLASS, "label": st.just("x")}, {}),
        ({"model": MODEL, "successes": st.integers(0, 3), "failures": st.integers(0, 3)}, {"event_id": EXAMPLE}),
    ]
)


def outcomes(events):
    """One example's segments, and for each model its time and whether it is right (None: no label)."""
    ordered = sorted(events, key=lambda event: event["timestamp"])  # stable, so arrival breaks ties
    found = {}
    for model in {event["model"] for event in events if "model" in event}:
        own = [event for event in ordered if event.get("model") == model]
        labels = [event["label"] for event in ordered if event.get("model", model) == model and event.get("label")]
        scored = own[-1].get("prediction") == labels[-1] if labels else None
        found[model] = own[0]["timestamp"], own[-1].get("correct", scored)
    return {key: value for event in ordered for key, value in event["segments"].items()}, found


def recount(examples, segment, start, end):
    tally = Counter()
    for events, expired in examples:
        segments, found = outcomes(events)
        if segment and segment not in segments.items():
            continue
        for model, (time, right) in found.items():
            if start <= time < end and "successes" in events[0]:
                tally.update({(model, True): events[0]["successes"], (model, False): events[0]["failures"]})
            elif start <= time < end:
                tally[model, ("expired" if expired else "pending") if right is None else right] += 1
        for (a, (time_a, right_a)), (b, (time_b, right_b)) in combinations(sorted(found.items()), 2):
            tally[a, b, right_a, right_b] += None not in (right_a, right_b) and start <= max(time_a, time_b) < end
    return +tally


def stored(snapshot, experiment, models, segment, span):
    tally = Counter()
    for model, own in model_counts(snapshot, [experiment], [segment], span)[experiment, segment].items():
        values = {True: own.successes, False: own.failures, "pending": own.pending, "expired": own.expired}
        tally.update({(models[model], kind): n for kind, n in values.items()})
    pairs = pair_sums(snapshot, [experiment], [segment], [span])[experiment, segment]
    for a, b in combinations(sorted(models, key=models.get), 2):
        shared = Shared(*pairs.get((min(a, b), max(a, b)), ()))
        pair = (shared if a < b else shared.swapped()).table
        cells = {(1, 1): pair.both, (1, 0): pair.baseline_only, (0, 1): pair.challenger_only, (0, 0): pair.neither}
        tally.update({(models[a], models[b], *cell): n for cell, n in cells.items()})
    return {key: n for key, n in tally.items() if n}


def test_counts_equal_a_recount_from_scratch(database, layout):
    serial = count()

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.rig, self.name = Rig(database, retention={"hours": "45d"}), f"e{next(serial)}"
            self.sent, self.live, self.closed = [], defaultdict(list), []

        def teardown(self):
            assert self.rig.differences() == []
            self.rig.sql("DELETE FROM example_states")
            self.rig.sql("UPDATE experiments SET name_hash = NULL")

        def states(self):
            return dict(self.rig.sql("SELECT key, updated + 1893456000 FROM example_states"))

        @rule(events=st.lists(EVENT, min_size=1, max_size=8))
        def send(self, events):
            assert self.rig.send(*({**event, "experiment": self.name} for event in events)).rejected == []
            self.sent += events
            for event in events:
                if "example_id" in event:
                    self.live[str(event["example_id"])].append(event)
                elif "event_id" in event:
                    self.live.setdefault(f"{event['model']}\0{event['event_id']}", [event])
                else:
                    self.closed.append([event])

        @precondition(lambda self: self.sent)
        @rule(data=st.data())
        def send_again(self, data):
            self.send(data.draw(st.lists(st.sampled_from(self.sent), min_size=1, max_size=4)))

        @rule(days=st.sampled_from([16, 31]))
        def wait_and_prune(self, days):
            self.rig.now += days * DAY
            old = {key for key, updated in self.states().items() if updated <= self.rig.now - 30 * DAY}
            self.rig.prune()
            self.closed += [self.live.pop(key) for key in list(self.live) if key_of(key) in old]
            assert self.states().keys() == set(map(key_of, self.live))

        @invariant()
        def agrees(self):
            examples = [(events, False) for events in self.live.values()] + [(events, True) for events in self.closed]
            with database.read() as snapshot:
                if (experiment := names.find_experiment(snapshot, self.name)) is None:
                    return
                known = names.read_names(snapshot, [experiment.id], names.MODEL, names.SEGMENT)[experiment.id]
                models = {name.number: name.value for name in known if name.kind == names.MODEL}
                segments = [(name.number, (name.key, name.value)) for name in known if name.kind == names.SEGMENT]
                for number, segment in [(OVERALL, None), *segments[:2]]:
                    for edges in ((None, None), (NOON - 2 * HOUR - 60, NOON - 60)):
                        span = enclosing(experiment, number, *edges)
                        assert stored(snapshot, experiment.id, models, number, span) == recount(
                            examples, segment, *span
                        )
                lonely = Counter(
                    expired
                    for events, expired in examples
                    if not any("model" in event for event in events) and any(event["label"] for event in events)
                )
                unmatched = unmatched_label_counts(snapshot, [experiment.id])
                assert +Counter({not waiting: n for (_, waiting), n in unmatched.items()}) == lonely

    run_state_machine_as_test(
        Machine, settings=settings(max_examples=12, stateful_step_count=10, phases=[Phase.generate])
    )
