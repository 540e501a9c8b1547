"""As much of Confluent's Schema Registry API as its own serializers and our reader use, on loopback."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class MockRegistry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.schemas = []
        self.failing = None  # a status to answer with instead
        self.authorizations = []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def register(self, subject, body):
        number = len(self.schemas) + 1
        version = 1 + sum(schema["subject"] == subject for schema in self.schemas)
        self.schemas.append({**body, "subject": subject, "id": number, "guid": str(uuid.uuid4()), "version": version})
        return self.schemas[-1]

    def find(self, path):
        for schema in self.schemas:
            versioned = f"/subjects/{schema['subject']}/versions/{schema['version']}"
            if path in (f"/schemas/ids/{schema['id']}", f"/schemas/guids/{schema['guid']}", versioned):
                return schema
        return None

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self._answer(200, self.server.register(unquote(urlsplit(self.path).path.split("/")[2]), body))

    def do_GET(self):
        self.server.authorizations.append(self.headers["Authorization"])
        if self.server.failing:
            self._answer(self.server.failing, {"error_code": self.server.failing, "message": "failing"})
        elif schema := self.server.find(unquote(urlsplit(self.path).path)):
            self._answer(200, schema)
        elif "/guids/" in self.path:  # as from a release that has no such route
            self._answer(404, {"error_code": 404, "message": "HTTP 404 Not Found"})
        else:
            self._answer(404, {"error_code": 40403, "message": "Schema not found"})

    def _answer(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
