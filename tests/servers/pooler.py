"""PgBouncer in transaction mode, before a PostgreSQL of the tests."""

import shutil
import tempfile
from pathlib import Path

from sqlalchemy import make_url

from tests.servers.postgres import Postgres, unprivileged
from tests.servers.process import Process, Unavailable, free_port


class Pooler(Postgres):
    """It has fewer connections to the server than its clients have to it, so each transaction may get another."""

    def __init__(self, url):
        self._server, self.port = make_url(url), free_port()
        super().__init__(self._server.set(host="127.0.0.1", port=self.port).render_as_string(hide_password=False))

    def start(self):
        self.process = Process([self._program, "pgbouncer.ini"], self._folder / "log", cwd=self._folder, **self._user)
        self.process.wait_until(self.answers)

    def __enter__(self):
        self._program, self._user = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer"), unprivileged()
        if not self._program:
            raise Unavailable("PgBouncer is needed: apt-get install pgbouncer")
        self._folder, server = Path(tempfile.mkdtemp(prefix="betawatch-pooler-")), self._server
        self._folder.chmod(0o755)
        password = f" password={server.password}" if server.password else ""
        (self._folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={server.host} port={server.port or 5432} user={server.username}{password}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.process.kill()
        shutil.rmtree(self._folder)
