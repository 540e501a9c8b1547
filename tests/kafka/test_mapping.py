"""Topics in their producers' own shapes."""

import json
import time

import pytest

from stream.commit import Committer
from stream.events.fields import FIELD_NAMES
from stream.events.limits import Limits
from stream.sources.kafka.mapping import ABSENT, at_path, mapped, mapped_lines
from stream.sources.kafka.options import TopicOptions
from tests.kafka.rig import consume, counts, set_aside
from tests.rig import Rig


@pytest.mark.parametrize(
    ("path", "found"),
    [("a.b", 1), ("x.y", 2), ("list.1.z", None), ("list.2", ABSENT), ("list.z", ABSENT), ("a.b.c", ABSENT)],
)
def test_a_path_goes_through_objects_arrays_and_dotted_names(path, found):
    assert at_path({"a": {"b": 1}, "x.y": 2, "list": [0, {"z": None}]}, path) == found


def test_mapped_and_fixed_fields_replace_the_producers_own_and_segments_add_to_them():
    options = TopicOptions(
        fields={"label": "truth", "model": "meta.version"}, fixed={"experiment": "e"}, segments={"os": "meta.os"}
    )
    sent = {"label": "a caption", "model": "phone", "experiment": "x", "segments": {"k": "v"}}
    fields, lacking = mapped(sent | {"meta": {"version": "v2", "os": "ios"}}, options, None)
    assert (fields["model"], fields["experiment"], fields["segments"]) == ("v2", "e", {"k": "v", "os": "ios"})
    assert ("label" in fields, lacking) == (False, ["truth"])


@pytest.mark.parametrize("name", FIELD_NAMES)
def test_every_field_of_an_event_can_be_mapped_on_both_paths(name):
    options, sent = TopicOptions(fields={name: "data.x"}), {"data": {"x": 0.5}}
    assert mapped(sent, options, None)[0][name] == 0.5
    assert json.loads(mapped_lines(json.dumps(sent).encode(), 1, options, None)) == {name: 0.5}


def test_scores_are_mapped_by_name_and_add_to_the_records_own_on_both_paths():
    options = TopicOptions(scores={"helpful": "judge.0.value", "fast": "ok", "lacking": "nowhere"})
    sent = {"scores": {"safe": True, "helpful": 0}, "judge": [{"value": 0.8}], "ok": False}
    expected = {"safe": True, "helpful": 0.8, "fast": False}
    assert mapped(sent, options, None)[0]["scores"] == expected
    assert json.loads(mapped_lines(json.dumps(sent).encode(), 1, options, None)) == {"scores": expected}


def test_a_name_with_quotes_is_left_to_the_slow_path():
    assert mapped_lines(b"{}", 1, TopicOptions(segments={'a "b"': "ok"}), None) is None


def test_fields_come_from_paths_the_key_and_headers(sqlite, kafka):
    topic = kafka.create_topic()

    def record(request, ok, key=None):
        value = json.dumps({"result": {"ok": ok}})
        return {"value": value, "key": key or json.dumps({"request": request}), "headers": {"version": "v1"}}

    kafka.produce(topic, [record(1, True), record(1, True), record(2, False), record(3, True, key=b"\xff")])
    fields = {"model": "$header.version", "example_id": "$key.request", "correct": "result.ok"}
    consume(sqlite, kafka, topic, 4, topic_options={"fields": fields, "fixed": {"experiment": "fraud"}})
    assert counts(sqlite, "fraud") == {"v1": (1, 2)}
    assert [reject.reason for reject in set_aside(sqlite)] == ["$key.request is not in JSON"]


def cloud_event(number):
    attributes = {"specversion": "1.0", "id": f"id-{number}", "source": "/scoring", "time": "2026-01-01T00:00:00Z"}
    return attributes | {"type": "scored"}, {"model": "v1", "correct": number > 0}


def test_structured_cloud_events_count_once_each_alone_or_in_a_batch(sqlite, kafka):
    topic, events = kafka.create_topic(), [head | {"data": data} for head, data in map(cloud_event, range(3))]
    kafka.produce(topic, [json.dumps(events[0]), json.dumps(events)])
    fields = {"event_id": "id", "timestamp": "time", "model": "data.model", "correct": "data.correct"}
    consume(sqlite, kafka, topic, 2, topic_options={"fields": fields})
    assert counts(sqlite) == {"v1": (2, 3)}


def test_binary_cloud_events_count_once_each(sqlite, kafka):
    topic = kafka.create_topic()
    records = [
        {"value": json.dumps(data), "headers": {f"ce_{name}": value for name, value in head.items()}}
        for head, data in map(cloud_event, [0, 1, 1, 2])
    ]
    kafka.produce(topic, records)
    fields = {"event_id": "$header.ce_id", "timestamp": "$header.ce_time"}
    consume(sqlite, kafka, topic, 4, topic_options={"fields": fields})
    assert counts(sqlite) == {"v1": (2, 3)}


def test_a_mapped_message_full_of_bad_events_is_set_aside_in_few_pieces(sqlite, kafka):
    topic, committer = kafka.create_topic(), Committer(sqlite, Limits(message_rejects=2))
    kafka.produce(topic, [b'{"ok": 1}\n{"no": 1}\n2\n3\n4'])
    mapping = {"fields": {"correct": "ok"}, "fixed": {"model": "v1"}}
    consume(sqlite, kafka, topic, 1, committer=committer, topic_options=mapping)
    assert counts(sqlite) == {"v1": (1, 1)}
    lacking, _, rest = set_aside(sqlite)
    assert (lacking.origin, lacking.payload) == (f"{topic}[0] offset 0, event 2", b'{"no": 1}')
    assert lacking.reason.endswith("mapping found nothing at ok")
    assert rest.payload == b"3\n4" and "limits.message_rejects" in rest.reason


def test_mapped_numbers_give_a_regressions_error(sqlite, kafka):
    rig, topic = Rig(sqlite).under(task="regression"), kafka.create_topic()
    rig.now = time.time()
    kafka.produce(topic, [json.dumps({"eta": {"said": i / 4, "took": -1}}).encode() for i in range(21)])
    mapping = {"fields": {"prediction": "eta.said", "label": "eta.took"}, "fixed": {"model": "A"}}
    consume(sqlite, kafka, topic, 21, committer=rig.committer, topic_options=mapping)
    assert rig.result()["models"]["A"]["mle"] == pytest.approx(3.5)
