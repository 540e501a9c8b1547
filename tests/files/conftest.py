"""The two commands, run in this process, in a folder of the test's own."""

import io
import json
import shutil
import sys
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from sqlalchemy import text
from typer.main import get_command

from betawatch.cli import main as cli
from storage.database import Database


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def result(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def counts(self):
        """(right, total) by model."""
        models = self.result["models"].items()
        return {name: (own["successes"], own["successes"] + own["failures"]) for name, own in models}

    @property
    def table(self):
        """The first comparison's 2x2 table."""
        paired = self.result["comparisons"][0]["paired"]
        return paired and tuple(paired[cell] for cell in ("both", "baseline_only", "challenger_only", "neither"))

    @property
    def refusal(self):
        assert (self.status, self.out) == (2, ""), self.err
        return self.err


@cache
def built_once(*names, build=cli.build):
    """Building a command's options takes as long as comparing a small file."""
    return get_command(build(names))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cli, "build", lambda names: built_once(*names))
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["betawatch", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return Run(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def compare(run):
    return lambda *arguments, **options: run("compare", "--json", *arguments, **options)


@pytest.fixture
def write(tmp_path):
    def write(content, name="results.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Path(name)

    return write


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "betawatch.db"
    with closing(Database(str(path))) as database:
        database.upgrade()
    return path


@pytest.fixture
def stored(empty_database, tmp_path):
    """(right, total) by model, from the public view. The usual database is copied in, which spares its migrations."""
    shutil.copy(empty_database, tmp_path)

    def stored(url="betawatch.db"):
        with closing(Database(url)) as database, database.read() as snapshot:
            rows = snapshot.execute(text("SELECT model, successes, failures FROM model_counts"))
            return {model: (right, right + wrong) for model, right, wrong in rows}

    return stored
