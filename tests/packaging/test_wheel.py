"""The built wheels, away from the checkout."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from importlib.metadata import distributions
from pathlib import Path

import pytest

from tests.client.relay import Relay
from tests.web.rig import scratch_database

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path):
    def run(*command):
        env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "BETAWATCH_"))}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def install(run, folder, project):
    """Into a new environment, with no dependency. Gives its Python, its folder of packages and what is required."""
    venv.create(folder / "env")
    python, [packages] = folder / "env/bin/python", folder.glob("env/lib/*/site-packages")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", project)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *folder.glob("dist/*.whl"))
    [installed] = distributions(path=[str(packages)])
    return python, packages, {re.match(r"[\w-]+", one)[0] for one in installed.requires}


USE = """
import sys
from betawatch_client import Client

with Client(sys.argv[1]) as client:
    for model, right in {"a": 900, "b": 700}.items():
        client.log(model=model, successes=right, failures=1000 - right)
    print(client.flush().accepted, client.result().models["b"].successes)
    print(client.gate("default", "b", baseline="a").decision, client.decide("default", "retire", model="b")["model"])
"""


def test_the_clients_wheel_works_with_httpx_and_msgspec_alone(run, tmp_path):
    python, packages, required = install(run, tmp_path, ROOT / "client")
    assert required == {"httpx", "msgspec"}
    for name in (*required, "certifi", "h11", "httpcore", "idna"):
        (packages / name).symlink_to(Path(sysconfig.get_path("purelib"), name))
    with scratch_database(tmp_path) as database, closing(Relay(database)) as relay:
        assert run(python, "-c", USE, relay.url).split() == ["2", "700", "fail", "b"]


def test_the_wheel_installs_migrates_and_counts_outside_the_checkout(run, tmp_path):
    python, packages, required = install(run, tmp_path, ROOT)
    assert "betawatch-client" not in required  # pip would look for it on an index, where the name is anyone's
    # The dependencies are borrowed. Python reads no .pth file in a folder added this way, so the checkout stays hidden.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    code = "import betawatch as a, betawatch_client as b, storage, stream; print(a, b, storage, stream)"
    assert run(python, "-c", code).count(str(packages)) == 4
    assert len(list(packages.glob("betawatch/web/libraries/*"))) == 4

    betawatch = python.with_name("betawatch")
    events = [{"model": model, "correct": index < right} for model, right in [("a", 3), ("b", 4)] for index in range(5)]
    (tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, events)))
    run(betawatch, "db", "upgrade")
    run(betawatch, "ingest", "events.jsonl")

    with closing(sqlite3.connect(tmp_path / "betawatch.db")) as connection:
        rows = connection.execute("SELECT model, successes, failures FROM model_counts ORDER BY model").fetchall()
    assert rows == [("a", 3, 2), ("b", 4, 1)]
    assert json.loads(run(betawatch, "report", "--json"))["models"]["b"]["successes"] == 4


def test_the_pins_are_exact_versions_with_no_urls():
    pins = (ROOT / "constraints.txt").read_text().splitlines()
    assert pins
    assert [pin for pin in pins if "==" not in pin or "/" in pin] == []
