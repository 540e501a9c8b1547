"""A real `betawatch serve`, with its default limits and a cap on its memory, is sent more than it should take."""

import gzip
import json
import re
import resource
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

from tests.servers import Service

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")]

MB = 2**20
HEADROOM = 640 * MB
GOOD = {"model": "a", "correct": True}


@contextmanager
def capped(folder, **env):
    with Service("serve", "--role", "api", folder=folder, env=env) as service:
        service.wait_ready()
        used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{service.pid}/status").read_text())[1]) * 1024
        resource.prlimit(service.pid, resource.RLIMIT_DATA, (used + HEADROOM,) * 2)
        with httpx.Client(base_url=service.url, timeout=120, trust_env=False, verify=False) as client:
            yield client
            assert client.get("/readyz").status_code == 200
        assert "Traceback" not in service.log
        assert service.stop() == 0


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with capped(tmp_path_factory.mktemp("limits"), BETAWATCH_LIMITS__REJECTS_BYTES=str(4 * MB)) as client:
        yield client


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    """A second service, which gives an upload three seconds."""
    with capped(tmp_path_factory.mktemp("impatient"), BETAWATCH_HTTP__UPLOAD_TIMEOUT="3") as client:
        yield client


def send(http, events, experiment, **options):
    body = events if isinstance(events, bytes) else json.dumps(events)
    return http.post("/v1/events", content=body, params={"experiment": experiment}, **options)


def begin_upload(http, length, start, experiment):
    connection = socket.create_connection(("127.0.0.1", http.base_url.port), timeout=30)
    head = f"POST /v1/events?experiment={experiment} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + start)
    return connection


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


@pytest.mark.parametrize(
    ("limit", "fits", "over"),
    [
        ("event_bytes", {"note": "x" * (MB - 100)}, {"note": "x" * MB}),
        ("depth", {"note": nested(31)}, {"note": nested(32)}),
        ("name_length", {"model": "m" * 512}, {"model": "m" * 513}),
        ("name_length", {"example_id": "i" * 512}, {"example_id": "i" * 513}),
        ("segment_keys", *({"segments": dict.fromkeys(map(str, range(n)), "v")} for n in (16, 17))),
        ("count", *({"correct": None, "successes": n, "failures": 0} for n in (10**12, 10**12 + 1))),
        ("future_seconds", *({"timestamp": time.time() + hours * 3600} for hours in (23, 26))),
    ],
    ids=["bytes", "depth", "name", "id", "segments", "count", "future"],
)
def test_an_event_past_a_limit_is_refused_by_the_name_of_the_limit(http, limit, fits, over):
    answer = send(http, [GOOD | fits, GOOD | over], "events").json()
    [rejected] = answer["rejected"]
    assert (answer["accepted"], rejected["index"]) == (1, 1)
    assert f"limits.{limit}" in rejected["reason"]


def test_models_past_200_are_refused(http):
    answer = send(http, [GOOD | {"model": f"m{i}"} for i in range(300)], "models").json()
    assert (answer["accepted"], len(answer["rejected"])) == (200, 100)
    assert "limits.models" in answer["rejected"][0]["reason"]


def test_values_and_classes_past_1000_pool_and_still_count(http):
    events = [{"model": "a", "prediction": i, "label": i, "segments": {"user": f"u{i}"}} for i in range(1500)]
    assert send(http, events, "pooled").json() == {"accepted": 1500, "rejected": []}
    result = http.get("/v1/comparisons", params={"experiment": "pooled", "segment": "user=__other__"}).json()
    assert result["models"]["a"]["successes"] == 500
    assert sum("__other__" in warning["message"] for warning in result["warnings"]) == 2
    assert http.get("/v1/explain", params={"experiment": "pooled"}).json()["models"]["a"]["class_count"] == 1000


def test_a_declared_size_past_the_limit_is_refused_before_the_body_is_sent(http):
    with begin_upload(http, 32 * MB + 1, b"", "large") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_many_oversized_streams_and_gzip_bombs_at_once_stay_within_the_cap(http):
    # Each bomb would inflate to 2 GB, and all the streams together hold more than the cap.
    bomb, chunk = gzip.compress(b" " * 4 * MB) * 512, b" " * MB

    def attempt(i):
        if i % 6 == 0:
            return send(http, bomb, "large", headers={"Content-Encoding": "gzip"})
        return http.post("/v1/events", content=(chunk for _ in range(33)))

    with ThreadPoolExecutor(30) as pool:
        responses = list(pool.map(attempt, range(30)))
    assert {response.status_code for response in responses} == {413}
    assert all("limits.message_bytes" in response.json()["reason"] for response in responses)


def test_a_body_of_the_largest_size_is_counted_within_the_cap(http):
    line = b'{"model":"a","correct":true}\n'
    assert send(http, line * (32 * MB // len(line)), "largest").json()["accepted"] == 32 * MB // len(line)


def test_slow_uploads_are_cut_off_count_nothing_and_hold_up_nobody(impatient):
    line = json.dumps(GOOD).encode() + b"\n"
    with ExitStack() as stack:
        starts = [line] * 50 + [line * 10_000] * 4
        stalled = [stack.enter_context(begin_upload(impatient, MB, start, "slow")) for start in starts]
        begin_upload(impatient, MB, line, "slow").close()
        assert send(impatient, [GOOD], "quick").status_code == 200
        stalled[-1].setblocking(False)
        with pytest.raises(BlockingIOError):
            stalled[-1].recv(1)
        stalled[-1].settimeout(30)
        for connection in stalled:
            answer = connection.makefile("rb").read()
            assert answer.startswith(b"HTTP/1.1 408")
            assert b"http.upload_timeout" in answer
    assert impatient.get("/v1/comparisons", params={"experiment": "slow"}).status_code == 404


def test_a_flood_of_bad_events_fills_only_its_own_room_and_shows(http):
    for flood in (b"x\n" * 4 * MB, b"[" + b"0," * MB + b"0]", b"[" * 8 * MB, b"y\n" * 10_000):
        response = send(http, flood, "flood")
        assert (response.status_code, len(response.json()["rejected"]) <= 10_001) == (422, True)
    counters = http.get("/v1/status").json()["counters"]
    assert counters["rejected"] > 30_000
    assert counters["rejects_unstored"] > 0
    assert 0.9 < float(re.search(r"^betawatch_reject_store_used_ratio (.+)", http.get("/metrics").text, re.M)[1]) <= 1


def test_a_flood_of_new_models_in_one_body_is_set_aside_in_one_piece(http):
    answer = send(http, b"\n".join(b'{"model":%d,"correct":1}' % i for i in range(100_000)), "names").json()
    assert (answer["accepted"], len(answer["rejected"])) == (200, 10_001)
    assert all("limits.models" in one["reason"] for one in answer["rejected"])


def test_a_flood_of_new_experiments_stops_at_10000_and_shows(impatient):
    room = 10_000 - impatient.get("/v1/experiments").json()["total"]
    answer = send(impatient, [GOOD | {"experiment": f"e{i}"} for i in range(room + 50)], "").json()
    assert (answer["accepted"], len(answer["rejected"])) == (room, 50)
    assert "limits.experiments" in impatient.get("/v1/rejects").json()["rejects"][0]["reason"]
    listed = impatient.get("/v1/experiments").json()
    assert (listed["total"], len(listed["experiments"])) == (10_000, 100)
    assert "betawatch_experiments_omitted 8000.0" in impatient.get("/metrics").text
