import json
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.database import Database
from stream.commit import Committer
from stream.events.batch import Batch
from stream.events.limits import Limits
from tests.fuzz.decoding import NOW, ORIGIN, check_message, check_messages

pytestmark = pytest.mark.slow

# Values are kept as JSON text, to reach spellings that no encoder would choose.
ODD = r"""
    null true false 0 1 -0 -0.0 1.0 1e0 0.5 2 -1 1e400 1e-400 1e22 9007199254740993 9007199254740992.0 NaN -Infinity
    18446744073709551616 1000000000000 "" "\t" "1" "1.0" "007" "yes" "NaN" "a" "a\n" "a=b" "__other__" "\u0000"
    "\ud800" "\ud83d\ude00" "é" "İ" [] {} [[[[[]]]]] {"a":{"b":{"c":{}}}}
""".split()  # noqa: SIM905
TIMES = """
    1767268800 1767268799.9999 1767268800000 99999999999 100000000000 -1 -100000000000 -62135596800000 1767355200
    1767355201 "2026-01-01" "2026-01-01T07:00+07:00" "2026-01-01t00:00z" "2026-01-01T00:00:00UTC"
    "0001-01-01T00:00+23:59"
    "9999-12-31" "20260101" "2026-W01-1" "01-09-2018" "1767268800" "2026-01-01T00:00:59.9999999" "2026-01-01\\u000000"
""".split()  # noqa: SIM905
odd = st.one_of(
    st.sampled_from([*ODD, '"' + "x" * 600 + '"', "9" * 5000]),
    st.text(max_size=5).map(json.dumps),
    st.floats().map(json.dumps),
)


def objects(required, optional):
    fields = st.fixed_dictionaries(required, optional=optional)
    return fields.map(lambda own: "{" + ",".join(f'"{key}":{value}' for key, value in own.items()) + "}")


names, truths = st.sampled_from(['"a"', '"b"', '" a"']), st.sampled_from(["true", "false", "1", "0.0", '"No"'])
classes = st.sampled_from(["1", "1.0", "true", '"1"', '"cat"', "null", '""', "9007199254740992", "9007199254740992.0"])
usual = {
    "experiment": names,
    "timestamp": st.sampled_from(TIMES),
    "segments": objects({}, {"k": names, " k": names, "j": names}),
}
plain = objects({"model": names, "correct": truths}, usual) | objects(
    {"model": names, "prediction": classes, "label": classes}, usual
)
FIELDS = ["model", "correct", "prediction", "label", "successes", "failures", "experiment", "timestamp", "segments"]
FIELDS += ["example_id", "event_id", "unknown"]


@st.composite
def events(draw):
    """A plain event, often with a field or two added or said again."""
    event = draw(plain)
    for field in draw(st.lists(st.sampled_from(FIELDS), max_size=2)):
        value = draw(objects({}, {"k": odd, "": odd, r"\u0000": odd}) | odd if field == "segments" else odd)
        event = f'{event[:-1]},"{field}":{value}}}'
    return event.encode()


@st.composite
def messages(draw):
    own = draw(st.lists(events(), min_size=1, max_size=4))
    before, between, after = draw(st.sampled_from([(b"", b"\n", b""), (b"", b"\r\n", b"\n"), (b"[", b",\n", b"]")]))
    data = before + between.join(own) + after
    at = draw(st.integers(0, len(data)))
    damage = draw(st.just(b"") | st.sampled_from([b"\n", b"\n{", b'"', b"\xff", b"]", b"\x0b"]) | st.binary(max_size=3))
    return data[:at] + damage + data[at:]


@settings(max_examples=300)
@given(messages() | st.binary())
def test_no_message_raises_and_summing_changes_neither_counts_nor_rejects(data):
    check_message(data)


@settings(max_examples=150)
@given(st.lists(events() | messages(), max_size=3))
def test_a_batch_of_messages_counts_as_they_would_one_by_one(values):
    check_messages(values)


@pytest.fixture
def committer(postgres_url):
    with closing(Database(postgres_url)) as database:
        yield Committer(database, clock=lambda: NOW)


def commits_as_decoded(committer, data):
    batch = Batch(Limits(), NOW)
    batch.add_json(data, ORIGIN)
    receipt = committer.commit(lambda own: own.add_json(data, ORIGIN))
    assert (receipt.accepted, receipt.rejected) == (batch.accepted, batch.rejects)
    return receipt


@settings(max_examples=60)
@given(messages())
def test_whatever_is_accepted_commits_on_postgresql(committer, data):
    commits_as_decoded(committer, data)


@pytest.mark.parametrize(
    "rest", ['"correct":1', '"prediction":1,"label":2,"example_id":7', '"successes":1,"failures":2']
)
def test_every_odd_value_in_every_field_commits_on_postgresql(committer, rest):
    changes = [f'"{field}":{value}' for field in FIELDS for value in (*ODD, *TIMES)]
    changes += [f'"segments":{{"k":{value}}}' for value in ODD]
    lines = [f'{{"model":"a",{rest},{change}}}'.encode() for change in changes]
    for line in lines:
        check_message(line + b"\n" + line)
    receipt = commits_as_decoded(committer, b"\n".join(lines))
    assert receipt.accepted + len(receipt.rejected) == len(lines)
    assert min(receipt.accepted, len(receipt.rejected)) > 100
