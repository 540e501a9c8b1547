"""A real server in the test's process, with room for few connections."""

import asyncio
import gzip
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from betawatch.web.connections import bounded_protocol
from stream.events.batch import Batch
from tests.servers import wait_until
from tests.web.rig import Api

pytestmark = pytest.mark.slow

EVENT = b'{"model":"a","correct":true}\n'
UNFINISHED = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\nX-Slow: "
STALLED = b"POST /v1/events HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n" + EVENT


@contextmanager
def serving(app, most=20, header_seconds=60):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, http=bounded_protocol(most, header_seconds)))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60) as http:
                yield http
        finally:
            server.should_exit = True
            thread.join()


def connect(http, start):
    connection = socket.create_connection(("127.0.0.1", http.base_url.port), timeout=30)
    connection.sendall(start)
    return connection


def is_closed(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionResetError:
        return True


@pytest.mark.parametrize("start", [b"", UNFINISHED, STALLED], ids=["nothing", "headers", "body"])
def test_silent_connections_make_room_for_new_ones(sqlite, start):
    api = Api(sqlite)
    with serving(api.app) as http, ExitStack() as stack:
        silent = [stack.enter_context(connect(http, start)) for _ in range(30)]
        assert http.get("/healthz").status_code == 200
        assert http.post("/v1/events", content=EVENT).status_code == 200
        assert is_closed(silent[0])
    assert api.scores() == {"a": (1, 0)}


@pytest.mark.parametrize("first", [b"", UNFINISHED + b"no\r\n\r\n"], ids=["new", "used"])
def test_headers_that_never_end_are_cut_off(sqlite, first):
    with serving(Api(sqlite).app, header_seconds=0.3) as http, connect(http, first) as connection:
        while first and not connection.recv(4096).endswith(b"}"):
            pass
        connection.sendall(UNFINISHED)
        assert is_closed(connection)


def test_a_request_that_is_being_worked_on_keeps_its_connection(sqlite):
    api, begun, may_end = Api(sqlite), threading.Event(), threading.Event()

    @api.app.get("/slow")
    async def slow():
        begun.set()
        await asyncio.sleep(0.4)
        await asyncio.to_thread(may_end.wait, 30)

    with serving(api.app, most=1, header_seconds=0.3) as http, ThreadPoolExecutor() as pool:
        answer = pool.submit(http.get, "/slow")
        assert begun.wait(30)
        with connect(http, b"") as newcomer:
            assert newcomer.recv(12) == b"HTTP/1.1 503"
        may_end.set()
        assert answer.result().status_code == 200


def test_small_bodies_are_counted_while_large_ones_are_being_read(database, monkeypatch):
    api, add_json, reading, may_end = Api(database), Batch.add_json, [], threading.Event()

    def slowly(batch, data, origin):
        if len(data) > 2**20:
            reading.append(data)
            may_end.wait(60)
        add_json(batch, data, origin)

    monkeypatch.setattr(Batch, "add_json", slowly)
    large, zipped = EVENT * 40_000, {"Content-Encoding": "gzip"}
    with serving(api.app) as http, ThreadPoolExecutor(5) as pool:
        held = [pool.submit(http.post, "/v1/events", content=gzip.compress(large), headers=zipped)]
        wait_until(lambda: reading)
        held += [pool.submit(http.post, "/v1/events", content=large) for _ in range(4)]
        assert [http.post("/v1/events", content=EVENT * n).json()["accepted"] for n in (1, 30_000)] == [1, 30_000]
        assert http.post("/v1/events", content=gzip.compress(b" " * 2**20) * 33, headers=zipped).status_code == 413
        assert len(reading) == 1
        may_end.set()
        assert [one.result().status_code for one in held] == [200] * 5
    assert api.scores() == {"a": (230_001, 0)}
