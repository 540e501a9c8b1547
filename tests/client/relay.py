"""The application behind a loopback server of the test's own, which can spoil requests and answers."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.web.rig import Api


class Relay:
    """`instead(body)` may give a (status, body) in the service's place, and `after(answer)` one after the commit.

    A status of None hangs up.
    """

    def __init__(self, database, **settings):
        self.api = Api(database, **settings)
        self.api.now = time.time()
        self.instead, self.after, self.bodies = lambda body: None, lambda answer: answer, []
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                relay.bodies.append(body)
                if not (answer := relay.instead(body)):
                    with relay._turn:
                        real = relay.api.http.request(self.command, self.path, content=body, headers=dict(self.headers))
                    answer = relay.after((real.status_code, real.content))
                if answer[0] is None:
                    return
                self.send_response(answer[0])
                self.end_headers()
                self.wfile.write(answer[1])

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._turn = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # the client may have stopped waiting
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
