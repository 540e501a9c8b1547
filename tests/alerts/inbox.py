"""An HTTP server on loopback that keeps what it is sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Letter(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Inbox:
    """`answer(letter)` gives (status, headers). While `answering` is clear, requests are kept and left hanging."""

    def __init__(self):
        self.letters, self.answer, self.answering = [], lambda letter: (200, {}), threading.Event()
        self.answering.set()
        inbox = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                headers = {name.lower(): value for name, value in self.headers.items()}
                letter = Letter(self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
                inbox.letters.append(letter)
                inbox.answering.wait(60)
                status, extra = inbox.answer(letter)
                self.send_response(status)
                for name, value in {"content-length": "0", **extra}.items():
                    self.send_header(name, value)
                self.end_headers()

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # the sender may have been killed
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}/hook"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()
