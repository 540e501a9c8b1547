"""The built wheel, away from the checkout."""

import json
import os
import sqlite3
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_installs_migrates_and_counts_outside_the_checkout(tmp_path):
    def run(*command):
        env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "BETAWATCH_"))}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", ROOT)
    venv.create(tmp_path / "env")
    python, betawatch = tmp_path / "env/bin/python", tmp_path / "env/bin/betawatch"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("dist/*.whl"))
    # The dependencies are borrowed. Python reads no .pth file in a folder added this way, so the checkout stays hidden.
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    found = run(
        python, "-c", "import betawatch as a, betawatch_client as b, storage, stream; print(a, b, storage, stream)"
    )
    assert found.count(str(packages)) == 4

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
