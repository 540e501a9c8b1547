"""The application behind a loopback server of the test's own, which can spoil requests and answers."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.web.rig import Api


class Relay:
    """`instead(body)` may give a (status, body) in the service's place. `lose_answers` hangs up after the commit."""

    def __init__(self, database, **settings):
        self.api = Api(database, **settings)
        self.api.now = time.time()
        self.instead, self.lose_answers, self.bodies = lambda body: None, 0, []
        relay = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                relay.bodies.append(body)
                if not (answer := relay.instead(body)):
                    with relay._turn:
                        real = relay.api.http.request(self.command, self.path, content=body, headers=dict(self.headers))
                    answer = real.status_code, real.content
                if relay.lose_answers:
                    relay.lose_answers -= 1
                    return
                self.send_response(answer[0])
                self.end_headers()
                self.wfile.write(answer[1])

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._turn = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
