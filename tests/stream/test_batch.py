import json

import pytest

from stream.events.batch import Batch
from stream.events.fields import Origin
from stream.events.limits import Limits
from stream.events.reader import Says
from tests.fuzz.decoding import contents
from tests.rig import DAY, NOON

GOOD = b'{"model": "m", "correct": true}'


def read(data, summing=True, **limits):
    batch = Batch(Limits(**limits), NOON, summing=summing)
    batch.add_json(data if isinstance(data, bytes) else json.dumps(data).encode(), Origin("test", NOON))
    return batch


def one(**fields):
    batch = read({"model": "m", **fields})
    assert batch.rejects == []
    return batch.events[0]


def reason(data, **limits):
    [(_, reject)] = read(data, **limits).rejects
    return reject.reason


@pytest.mark.parametrize("sent", [True, 1, 1.0, "true", "TRUE", " Yes ", "1", "1.0"])
def test_spellings_of_right(sent):
    assert one(correct=sent).says == Says.RIGHT


@pytest.mark.parametrize("sent", [False, 0, 0.0, "False", "no", "0", "0.0"])
def test_spellings_of_wrong(sent):
    assert one(correct=sent).says == Says.WRONG


@pytest.mark.parametrize("sent", [None, float("nan"), "NaN", 0.5, 2, "", "maybe", [], {}])
def test_an_unclear_outcome_is_rejected_and_never_counts_as_wrong(sent):
    assert "correct" in reason({"model": "m", "correct": sent})


@pytest.mark.parametrize(
    ("prediction", "label", "right"),
    [
        ("1", 1, 1), (1.0, "1", 1), (True, "1.0", 1), ("TRUE", True, 1), (" cat ", "cat", 1), (0.5, "0.50", 1),
        ("cafe\u0301", "caf\u00e9", 1),
        ("007", "7", 0), ("Cat", "cat", 0), (None, "cat", 0), ("", "cat", 0), ("10", "1", 0), ("100.0", 100, 1),
        ("x" * 999 + "a", "x" * 999 + "a", 1), ("x" * 999 + "a", "x" * 999 + "b", 0), (2**63 + 1, 2**63, 0),
    ],
)  # fmt: skip
def test_a_prediction_is_right_when_it_is_the_same_class(prediction, label, right):
    event = one(prediction=prediction, label=label)
    assert (event.prediction == event.label) == right


def test_correct_decides_beside_prediction_and_label_unless_it_is_null():
    assert one(correct=False, prediction="a", label="a").says == Says.WRONG
    assert one(correct=None, prediction="a", label="a").says == Says.PREDICTION


@pytest.mark.parametrize(
    "sent",
    [
        "2026-01-01T07:00+07:00", "2026-01-01T00:00Z", "2026-01-01 00:00:00", "2026-01-01", "20260101",
        "2026-01-01t00:00:00z", "2026-01-01 00:00:00 UTC", 1767225600, 1767225600000, "1767225600", 1767225600.0,
        1767225600 * 10**6, 1767225600 * 10**9, str(1767225600 * 10**9), "2026-01-01T00:00:00.000000001Z",
        "2026-01-01T01:00+01:00[Europe/Paris]", "2026-01-01T01:00[Europe/Paris]", "2026-01-01T00:00Z[UTC]",
    ],
)  # fmt: skip
def test_spellings_of_one_moment(sent):
    assert one(correct=True, timestamp=sent).time == 1767225600
    twice = (json.dumps({"model": "m", "correct": True, "timestamp": sent}) + "\n").encode() * 2
    [(_, block)] = read(twice * 4).blocks
    assert (block.time.tolist(), block.weight.tolist()) == ([1767225600], [8])


def test_dates_before_1970_work():
    assert one(correct=True, timestamp="1969-12-31T23:59:00Z").time == one(correct=True, timestamp=-60).time == -60


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"correct": 1}, "model is missing"),
        ({"model": "m"}, "needs correct"),
        ({"model": "m", "prediction": "a"}, "needs a label"),
        ({"label": "a"}, "needs an example_id"),
        ({"example_id": 1, "label": "a", "prediction": "a"}, "model is missing"),
        ({"model": ["m"], "correct": 1}, "model must be text"),
        ({"model": "m", "correct": 1, "timestamp": "01-09-2018"}, "timestamp '01-09-2018' is ambiguous"),
        ({"model": "m", "correct": 1, "timestamp": NOON + 2 * DAY}, "limits.future_seconds"),
        ({"model": "m", "correct": 1, "timestamp": NOON * 10**12}, "seconds or milliseconds"),
        ({"model": "m", "correct": 1, "timestamp": "2026-01-01T00:00[Mars/Olympus]"}, "cannot be read"),
        ({"model": "m", "scores": {"safe": "maybe"}}, "scores.safe cannot be used"),
        ({"model": "m", "probability": 0.5}, "a probability needs a label"),
        ({"model": "m", "error": ""}, "needs correct"),
        ({"model": "m", "successes": 1}, "failures is missing"),
        ({"model": "m", "successes": -1, "failures": 0}, "successes must be a whole number"),
        ({"model": "m", "successes": 0.5, "failures": 0}, "successes must be a whole number"),
        ({"model": "m", "successes": 10**12 + 1, "failures": 0}, "limits.count"),
        ({"model": "m", "successes": 1, "failures": 0, "example_id": 1}, "use event_id"),
        ({"model": "m" * 513, "correct": 1}, "limits.name_length"),
        ({"model": "m", "correct": 1, "segments": dict.fromkeys("abcdefghijklmnopq", "x")}, "limits.segment_keys"),
        ({"model": "m", "correct": 1, "segments": "DE"}, "segments must be an object"),
        ({"model": "m", "correct": 1, "note": "x" * 2**20}, "limits.event_bytes"),
        ({"model": "m", "correct": 1, "note": json.loads("[" * 32 + "]" * 32)}, "limits.depth"),
    ],
)
def test_a_reason_names_the_cause_and_the_neighbours_count(fields, words):
    bad = json.dumps(fields).encode()
    for message in (b"\n".join([GOOD, bad, GOOD]), b"[%s, %s, %s]" % (GOOD, bad, GOOD)):
        batch = read(message)
        [(index, reject)] = batch.rejects
        assert (batch.accepted, index, reject.payload) == (2, 1, bad)
        assert words in reject.reason


@pytest.mark.parametrize(
    "bad",
    [
        b'{"model": "m", "correct": NaN}',
        b'{"model": "\\ud800", "correct": 1}',
        b'{"model": "\xff,", "correct": 1}',
        b"7",
    ],
)
def test_an_element_that_is_not_strict_json_costs_only_itself(bad):
    batch = read(b"[%s,\n%s, %s]" % (GOOD, bad, GOOD))
    assert batch.accepted == 2
    assert [(index, reject.payload) for index, reject in batch.rejects] == [(1, bad)]


@pytest.mark.parametrize(
    ("message", "events"),
    [
        (b"\xef\xbb\xbf" + GOOD, 1),
        (GOOD + b"\r\n\r\n" + GOOD + b"\r\n", 2),
        (json.dumps(json.loads(GOOD), indent=2).encode(), 1),
        (json.dumps([json.loads(GOOD)] * 3, indent=2).encode(), 3),
        (b'{"model": "m",\r\n "correct": true, "latency": NaN}', 1),
        (b'{"model": "m", "correct": true, "text": "%s"}' % (b"[{" * 99), 1),
        (b"[]", 0),
    ],
)
def test_forms_of_a_message(message, events):
    batch = read(message)
    assert (batch.accepted, batch.rejects) == (events, [])


def test_an_array_that_is_cut_off_is_set_aside_whole():
    batch = read(b"[\n%s,\n%s" % (GOOD, GOOD))
    assert (batch.accepted, len(batch.rejects)) == (0, 1)


def test_the_rest_of_a_message_full_of_junk_is_one_reject_that_loses_nothing():
    batch = read(b"x\n" * 10 + GOOD, message_rejects=3)
    assert [reject.payload for _, reject in batch.rejects] == [b"x"] * 3 + [b"x\n" * 7 + GOOD]


def test_a_message_over_the_limit_is_not_read():
    assert "limits.message_bytes" in reason(GOOD, message_bytes=10)


@pytest.mark.parametrize(
    "own",
    [
        {"correct": True},
        {"example_id": 7, "prediction": "x", "segments": {"k": "v"}, "timestamp": NOON},
        {"correct": 0, "scores": {"safe": True, "ms": 3}, "segments": None},
        {"probability": 0.3, "label": 1, "unit_id": "é ", "user_id": 5, "certainty": 1},
    ],
)
def test_usual_events_go_straight_into_columns_and_say_the_same(own):
    lines = [json.dumps({"model": "m", **own}), '{"example_id": "e", "label": "x"}'] * 4
    whole, singly = read("\n".join(lines).encode()), Batch(Limits(), NOON, summing=False)
    singly.add_json("\n".join(lines).encode(), Origin("test", NOON))
    assert (len(whole.blocks), whole.events, contents(whole)) == (1, [], contents(singly))
