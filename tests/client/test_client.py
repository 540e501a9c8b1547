import logging
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

import httpx
import numpy as np
import pytest

from betawatch import Client
from betawatch.client import batches
from betawatch.service.tokens import create_token
from tests.client.relay import Relay
from tests.servers.process import Process, free_port, wait_until
from tests.web.rig import HOUR, scratch_database

pytestmark = pytest.mark.slow

AWAY = 503, b'{"reason": "the database is away"}'
HANG_UP = None, b""


@pytest.fixture
def sqlite(tmp_path):
    with scratch_database(tmp_path) as database:
        yield database


@pytest.fixture
def relay(sqlite):
    with closing(Relay(sqlite)) as opened:
        yield opened


def test_leaving_the_block_commits_what_many_threads_logged(relay):
    with Client(relay.url) as client, ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: [client.log(model=f"v{n % 2}", correct=i % 4 > 0) for i in range(6000)], range(4)))
    assert relay.api.scores() == {"v0": (9000, 3000), "v1": (9000, 3000)}
    assert len(relay.bodies) > 1 and max(map(len, relay.bodies)) < 2**20
    wait_until(lambda: "betawatch client" not in [thread.name for thread in threading.enumerate()])


def test_events_are_sent_without_a_flush_and_as_they_were_when_logged(relay):
    with Client(relay.url, interval=0.05) as client:
        segments = {"country": "DE"}
        client.log(model="v1", correct=True, segments=segments)
        segments["country"] = "FR"
        wait_until(lambda: relay.api.get("/v1/status")["counters"]["accepted"])
    assert relay.api.scores(segment="country=DE") == {"v1": (1, 0)}


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr(batches, "_LONGEST_BACKOFF", 0.001)


def refusal(status):
    return status, b'{"reason": "no"}'


@pytest.mark.parametrize("second", [HANG_UP, refusal(413), refusal(401)])
def test_a_batch_whose_answer_was_lost_counts_once_whatever_the_retry_is_told(relay, second):
    spoilt = iter([(502, b""), second])
    relay.after = lambda answer: next(spoilt, answer)
    with Client(relay.url) as client:
        client.log(model="v1", correct=True)
        client.log(model="v1", correct="perhaps")
        report = client.flush()
    assert (report.accepted, report.rejected, report.dropped, len(relay.bodies)) == (1, 1, 0, 3)
    assert (relay.api.scores(), report.rejects[0].event["correct"]) == ({"v1": (1, 0)}, "perhaps")


def test_what_may_have_been_counted_stays_pending_while_the_token_is_refused(relay, no_backoff):
    relay.instead, relay.after = lambda body: relay.bodies[1:] and refusal(401), lambda answer: (502, b"")
    with Client(relay.url, interval=0.01) as client:
        client.log(model="v1", correct=True)
        wait_until(lambda: len(relay.bodies) > 10)
        report = client.flush(0)
        assert (report.pending, report.dropped, report.problem) == (1, 0, "no")
        relay.after, relay.instead = lambda answer: answer, lambda body: None
        assert client.flush().accepted == 1


@pytest.mark.parametrize("seed", range(3))
def test_every_event_is_counted_once_or_reported_whatever_a_proxy_does(relay, no_backoff, seed):
    chance, patience = random.Random(seed), 0.2

    def spoil(answer):
        if chance.random() < 0.02:
            time.sleep(1.2 * patience)  # so a request can reach the service after its successors
        return chance.choice([HANG_UP, *map(refusal, (401, 413, 429, 502))]) if chance.random() < 0.3 else answer

    relay.instead, relay.after = lambda body: spoil(None), spoil
    logged, reports = [chance.random() < 0.9 for _ in range(120)], []
    with Client(relay.url, interval=0.002, timeout=patience) as client:
        for number, is_usable in enumerate(logged):
            client.log(model=f"v{number}", correct=is_usable or "perhaps")
            if number % 10 == 9:
                reports.append(client.flush(60))
    accepted, rejected, dropped = (
        sum(getattr(one, fate) for one in reports) for fate in ("accepted", "rejected", "dropped")
    )
    counted = [own for own in relay.api.scores().values() if own != (0, 0)]
    assert (counted, rejected) == ([(1, 0)] * accepted, relay.api.get("/v1/status")["counters"]["rejected"])
    assert accepted + rejected + dropped == len(logged) < 2 * accepted


def test_events_outside_the_tokens_experiments_cost_only_themselves(relay):
    with Client(relay.url, create_token(relay.api.runtime, "team", ["write", "read"], ["ours"]), interval=60) as client:
        for number in range(5000):
            client.log(experiment="ours" if number % 5 else "theirs", model="v1", correct=True)
        report = client.flush()
        assert (report.accepted, report.dropped, client.result("ours").models["v1"].successes) == (4000, 1000, 4000)
    assert "not for the experiment 'theirs'" in report.problem
    assert len(relay.bodies) < 10


def test_an_event_that_crashes_the_service_costs_only_itself(relay, no_backoff):
    relay.instead = lambda body: b"poison" in body and refusal(500)
    with Client(relay.url) as client:
        for number in range(9):
            client.log(model="poison" if number == 3 else "v1", correct=True)
        report = client.flush()
    assert (report.accepted, report.dropped, relay.api.scores()) == (8, 1, {"v1": (8, 0)})


def test_a_flood_of_unusable_events_takes_no_other_with_it(relay):
    with Client(relay.url, interval=60) as client:
        for _ in range(10_000):
            client.log(timestamp=1)
        client.log(model="v1", correct=True)
    assert relay.api.scores() == {"v1": (1, 0)}


@pytest.mark.parametrize("blank", [{}, {"timestamp": None}, {"timestamp": ""}, {"timestamp": float("nan")}])
def test_a_late_event_is_filed_under_the_time_at_which_it_was_logged(relay, blank):
    relay.api.now += 3 * HOUR
    with Client(relay.url) as client:
        client.log(model="v1", correct=True, **blank)
        client.log(model="v1", correct=False, timestamp=relay.api.now - 1)
    assert relay.api.scores(window="1h") == {"v1": (0, 1)}
    assert relay.api.scores() == {"v1": (1, 1)}


def test_flush_gives_each_rejected_event_with_its_reason_once(relay):
    circular = {}
    circular["self"] = circular
    with Client(relay.url) as client:
        client.log(model="v1", correct=object())
        client.log(model="v1", correct=np.array([1, 0]))
        client.log(model="v1", correct=True, segments=circular)
        client.log(model="\ud800", correct=True)
        client.log(model="v1", correct=True)
        client.log(model="v2", correct=float("nan"), timestamp=5)
        report = client.flush()
        assert client.flush().rejects == []
        client.log(correct=True)
        assert [reject.reason for reject in client.flush().rejects] == ["model is missing"]
    assert (report.accepted, report.rejected, report.dropped, report.pending) == (1, 5, 0, 0)
    assert report.rejects[0].reason == "the event cannot be written as JSON: it holds a value of type object"
    assert report.rejects[-1].event == {"model": "v2", "correct": None, "timestamp": 5}
    assert report.rejects[-1].reason.startswith("correct must be true/false")


def test_numpy_values_count_as_the_plain_ones_do(relay):
    with Client(relay.url) as client:
        client.log(model=np.str_("v1"), correct=np.float32(2) > 1, timestamp=np.datetime64("2020-01-01T00:00", "ns"))
        client.log(model="v1", prediction=np.array([3]), label=Decimal(3), timestamp=datetime(2020, 1, 1, tzinfo=UTC))
        client.log(model="v1", prediction=np.int64(3), label=np.float64(4))
    assert relay.api.scores(until="2020-01-02") == {"v1": (2, 0)}
    assert relay.api.scores() == {"v1": (2, 1)}


def test_bytes_count_as_their_text(relay):
    with Client(relay.url) as client:
        for prediction in ("zoë".encode(), np.bytes_("zoë".encode()), np.array(["zoë".encode()]), b"\xff"):
            client.log(model=b"v1", prediction=prediction, label="zoë", segments={"country": b"DE"})
    assert relay.api.scores(segment="country=DE") == {"v1": (3, 1)}


def test_a_full_buffer_drops_the_newest_events_and_says_so(relay, caplog):
    relay.instead = lambda body: AWAY
    line = len('{"model":"v1","correct":true,"timestamp":1}\n')
    with Client(relay.url, buffer_bytes=10 * line) as client:
        client.log(model="v1", correct=True, timestamp=1)
        wait_until(lambda: client.flush(0.01).problem == "the database is away")
        for i in range(24):
            client.log(model="v1" if i < 9 else "v2", correct=True, timestamp=1)
        report = client.flush(0)
        assert (report.accepted, report.dropped, report.pending) == (0, 15, 10)
        assert report.problem == "the buffer of 440 bytes is full; the database is away"
        relay.instead = lambda body: None
        assert client.flush().accepted == 10
        client.log(model="v1", correct=True, timestamp=1)
    assert relay.api.scores() == {"v1": (11, 0)}
    assert sum(record.args[0] for record in caplog.records if "were dropped" in record.getMessage()) == 15


def test_a_batch_over_the_services_limit_is_sent_in_parts(sqlite):
    with closing(Relay(sqlite, limits={"message_bytes": 1000})) as relay, Client(relay.url) as client:
        for i in range(101):
            client.log(model="v1", correct=True, note="x" * 2000 * (i == 0))
        report = client.flush()
        assert (report.accepted, report.dropped, relay.api.scores()) == (100, 1, {"v1": (100, 0)})
    assert "limits.message_bytes" in report.problem


def test_a_batch_is_given_up_before_the_service_forgets_its_key(relay, monkeypatch):
    def a_day_passes(body):
        monkeypatch.setattr(time, "time", lambda now=time.time(): now + 24 * HOUR)  # noqa: B008
        return AWAY

    relay.instead = a_day_passes
    with Client(relay.url) as client:
        client.log(model="v1", correct=True)
        report = client.flush()
    assert (report.dropped, len(relay.bodies)) == (1, 1)
    assert report.problem.endswith("may have been counted: the database is away")


def test_a_wrong_token_is_reported_and_never_shown(sqlite, caplog, monkeypatch, no_backoff):
    caplog.set_level(logging.INFO)
    with closing(Relay(sqlite, http={"write_token": "right"})) as relay:
        with Client(relay.url, "hunter2") as client:
            client.log(model="v1", correct=True)
            report = client.flush()
            with pytest.raises(ValueError, match="the token is wrong"):
                client.gate("default", "v1")
        assert (report.dropped, report.problem) == (1, "the token is wrong or revoked")
        assert "1 events were dropped" in caplog.text and "hunter2" not in caplog.text + repr(client)
        monkeypatch.setenv("BETAWATCH_URL", relay.url)
        monkeypatch.setenv("BETAWATCH_TOKEN", "right\n")
        with Client() as client:
            client.log(model="v1", correct=True)
            assert client.flush().accepted == 1


@pytest.mark.parametrize("url", ["localhost:8420", "http://me:hunter2@localhost", "http://localhost:port", "ftp://a"])
def test_a_faulty_address_is_refused_at_once(url):
    with pytest.raises(ValueError, match=r"^write the service's address such as http://localhost:8420, with no passw"):
        Client(url)


def test_results_and_decisions_are_those_of_http(relay):
    with Client(relay.url) as client:
        for model, right in {"v1": 900, "v2": 700}.items():
            for ago in (600, 300):
                client.log(
                    experiment="a/b", model=model, successes=right, failures=1000 - right, timestamp=time.time() - ago
                )
        client.flush()
        decision = client.gate("a/b", challenger="v2", baseline="v1")
        over_http = relay.api.get("/v1/gate", experiment="a/b", challenger="v2", baseline="v1")
        assert (decision.decision, decision.reason) == ("fail", over_http["reason"])
        assert client.result("a/b", window="1h").models["v2"].successes == 1400
        with pytest.raises(ValueError, match="no experiment"):
            client.result("other")
        with pytest.raises(ValueError, match="the gate says fail"):
            client.decide("a/b", "promote", model="v2", baseline="v1")
        assert client.decide("a/b", "retire", model="v2")["summary"] == "Retired 'v2'."


@pytest.mark.parametrize("answer", [AWAY, (200, b"<html>Sign in</html>"), (200, b"{}"), (404, b"no backend")])
def test_without_the_services_own_answer_the_gate_waits_and_events_are_kept(relay, answer):
    relay.instead = lambda body: answer
    with Client(relay.url) as client:
        assert client.gate("default", "v2").decision == "wait"
        with pytest.raises(ConnectionError):
            client.result()
        client.log(model="v1", correct=True)
        assert client.flush(0.2).pending == 1
        relay.instead = lambda body: None
        assert client.flush().accepted == 1


FAMILY = """
import atexit, sys
atexit.register(lambda: [client.log(model="hook", correct=True) for _ in range(1000)])
import hashlib, multiprocessing, os, pickle, threading, time
import betawatch

def log_late(model):
    threading.main_thread().join()
    for _ in range(2):
        client.log(model=model, correct=True)
        time.sleep(0.1)

def in_pool(_):
    client.log(model="pool", correct=True)

def in_child():
    client.log(model="child", correct=True)
    threading.Thread(target=log_late, args=["child"]).start()

client = pickle.loads(pickle.dumps(betawatch.Client(sys.argv[1], interval=600)))
client.log(model="parent", correct=True)
if not os.fork():
    client.log(model="forked", correct=True)
    sys.exit()
os.wait()
child = multiprocessing.get_context("fork").Process(target=in_child)
child.start()
child.join()
with multiprocessing.get_context("fork").Pool(2) as pool:
    pool.map(in_pool, range(6))
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.apply(in_pool, [0])
    pool.apply_async(hashlib.pbkdf2_hmac, ["sha256", b"", b"", 2**29])  # minutes in one call, which notices no signal
    time.sleep(0.1)
client.gate("default", "parent")
threading.Thread(target=log_late, args=["parent"]).start()
print(*{"numpy", "scipy", "sqlalchemy", "pydantic", "kafka", "fastapi"} & set(sys.modules))
"""


def test_each_process_sends_all_its_own_events_when_it_ends_and_loads_nothing_heavy(relay):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", FAMILY, relay.url]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stdout.strip(), ended.stderr) == (0, "", "")
    assert relay.api.scores() == {
        "parent": (3, 0),
        "forked": (1, 0),
        "child": (3, 0),
        "pool": (7, 0),
        "hook": (2000, 0),
    }


SERVER = """
import sys, betawatch, fastapi, uvicorn
client, app = betawatch.Client(sys.argv[1], interval=600), fastapi.FastAPI()
app.get("/")(lambda: client.log(model="v1", correct=True))
uvicorn.run(app, port=int(sys.argv[2]))
"""


def test_a_model_server_that_is_told_to_stop_sends_what_its_threads_logged(relay, tmp_path):
    with Process([sys.executable, "-c", SERVER, relay.url, port := free_port()], tmp_path / "log") as server:
        server.wait_until(lambda: "Uvicorn running" in server.log)
        httpx.get(f"http://127.0.0.1:{port}", trust_env=False, timeout=30).raise_for_status()
        assert server.stop(60) in (0, -signal.SIGTERM)
    assert relay.api.scores() == {"v1": (1, 0)}


LAST_WORD = """
import betawatch

class Model:
    def __del__(self):
        client.log(model="v1", correct=True)
        client.close()

client, model = betawatch.Client("http://127.0.0.1:1"), Model()
"""


def test_an_event_logged_as_python_shuts_down_is_reported_and_the_process_ends():
    ended = subprocess.run([sys.executable, "-c", LAST_WORD], capture_output=True, text=True, timeout=60)
    assert ended.stderr == "an event was dropped, since it was logged while Python was shutting down\n"


def test_sending_goes_on_after_the_process_was_out_of_files(relay, monkeypatch, tmp_path):
    with Client(relay.url, timeout=5) as client:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "unreadable"))
        client.log(model="v1", correct=True)
        assert client.gate("default", "v1").decision == "wait"
        wait_until(lambda: "No such file" in client.flush(0.01).problem)
        monkeypatch.delenv("SSL_CERT_FILE")
        assert client.flush().accepted == 1


def test_where_no_thread_can_start_a_flush_sends_the_events_itself(relay, monkeypatch):
    def refuse(thread, start=threading.Thread.start):
        if thread.name == "betawatch client":
            raise RuntimeError("can't create new thread at interpreter shutdown")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with Client(relay.url) as client:
        client.log(model="v1", correct=True)
    assert relay.api.scores() == {"v1": (1, 0)}


def test_counts_equal_what_was_logged_though_the_service_is_killed(spawn):
    port, logged = free_port(), 0
    service = spawn("serve", "--role", "api", "--port", port).wait_ready()
    with Client(service.url, interval=0.01, timeout=120) as client:
        for step in range(60):
            for i in range(1000):
                client.log(model="v1", correct=i % 10 > 0)
            logged += 1000
            if step == 20:
                service.wait_until(lambda: service.get("/v1/status").json()["counters"]["accepted"])
            if step == 40:
                service.kill()
        service = spawn("serve", "--role", "api", "--port", port)
        assert client.flush().accepted == logged
        counted = client.result().models["v1"]
    assert (counted.successes, counted.failures) == (54_000, 6000)
