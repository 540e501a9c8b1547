"""From canary to promotion and rollback, on PostgreSQL, with the api and the publisher in processes of their own."""

import json
import random
from contextlib import closing

import httpx
import pytest

from betawatch import Client
from tests.alerts.inbox import Inbox
from tests.cli.test_commands import run as run
from tests.servers import free_port

SECRET = "s3cret-path"
# Only the publisher has the file. Without its `min_events`, the first question would pass.
FILE = """
interval = 0.1
[experiments.fraud]
min_events = 1000
floor = 0.85
[[notify]]
type = "apprise"
url = "json://{inbox}/{secret}"
group_wait = 0.5
kinds = ["worse", "recently_worse", "below_floor", "drop"]
"""


class Company:
    def __init__(self, run, spawn, database, file):
        self.run, self._spawn, self.database, self._file, self._port = run, spawn, database, file, free_port()
        self.token = run("tokens", "create", "ci", "--can", "manage", "--db", database)[1].strip()
        self.processes, self._draw, self._requests = [], random.Random(1), 0
        self.start()
        self.client = Client(self.url, self.token)

    def start(self):
        api = self._spawn("serve", "--role", "api", "--db", self.database, "--port", self._port)
        publishing = ("serve", "--role", "publisher", "--db", self.database, "--config", self._file)
        self.publisher = self._spawn(*publishing, env={"BETAWATCH_HTTP__PUBLIC_URL": api.url})
        self.processes += [api.wait_ready(), self.publisher]
        self.publisher.wait_until(lambda: "fraud" in self.publisher.log)
        self.url = api.url

    def serve(self, requests, **accuracies):
        """Gives which models were right, by example."""
        outcomes = {
            str(number): {model: self._draw.random() < accuracy for model, accuracy in accuracies.items()}
            for number in range(self._requests, self._requests + requests)
        }
        self._requests += requests
        for example, own in outcomes.items():
            for model, correct in own.items():
                self.client.log(experiment="fraud", model=model, example_id=example, correct=correct)
        self.client.flush()
        return outcomes

    def do(self, *arguments, status=0):
        ended, out, err = self.run(*arguments, "--json", "--url", self.url)
        assert ended == status, err
        return json.loads(out) if out else err

    def gate(self, challenger):
        """The decision, which all four ways of asking must share, with its reason."""
        asked = ("gate", "fraud", "--challenger", challenger, "--json")
        (status, out, _), remote = self.run(*asked, "--db", self.database), self.run(*asked, "--url", self.url)
        query = {"experiment": "fraud", "challenger": challenger}
        http = httpx.get(f"{self.url}/v1/gate", params=query, headers={"Authorization": f"Bearer {self.token}"})
        answers = json.loads(out), json.loads(remote[1]), http.json()
        client = self.client.gate("fraud", challenger=challenger)
        assert {(one["decision"], one["reason"]) for one in answers} == {(client.decision, client.reason)}
        assert status == remote[0] == {"pass": 0, "fail": 1, "wait": 3}[client.decision]
        return client.decision

    def answers(self):
        """What each command prints, which is the same from the database as from the service."""
        commands = [
            ("report", "fraud"), ("explain", "fraud"), ("examples", "fraud", "--model", "v3"), ("alerts", "list"),
            ("experiments", "list"), ("experiments", "show", "fraud"), ("experiments", "log", "fraud", "--json"),
            ("gate", "fraud", "--challenger", "v3"),
        ]  # fmt: skip
        printed = [self.run(*command, "--url", self.url) for command in commands]
        assert printed == [self.run(*command, "--db", self.database) for command in commands]
        assert all(out for _, out, _ in printed)
        return printed


@pytest.fixture
def inbox():
    with closing(Inbox()) as opened:
        yield opened


def test_from_canary_to_promotion_and_rollback(run, spawn, postgres_url, inbox, tmp_path, monkeypatch):
    (file := tmp_path / "publisher.toml").write_text(FILE.format(inbox=inbox.address, secret=SECRET))
    company = Company(run, spawn, postgres_url, file)
    monkeypatch.setenv("BETAWATCH_TOKEN", company.token)
    do, publisher = company.do, company.publisher

    def heard():
        return [letter.json["title"].partition(":")[0] for letter in inbox.letters]

    do("experiments", "set", "fraud", "baseline=v1")
    publisher.wait_until(lambda: do("experiments", "show", "fraud")["sources"]["min_events"] == "file")
    company.serve(900, v1=0.88, v2=0.97)
    assert company.gate("v2") == "wait"
    assert "the gate says wait" in do("experiments", "promote", "fraud", "v2", status=1)
    company.serve(900, v1=0.88, v2=0.97)
    assert company.gate("v2") == "pass"
    do("experiments", "promote", "fraud", "v2", "--note", "release 42")

    outcomes = company.serve(1500, v2=0.97, v3=0.75)
    assert company.gate("v3") == "fail"
    publisher.wait_until(heard)
    firing = do("alerts", "list", "--state", "firing")["alerts"]
    assert {(one["kind"], one["model"]) for one in firing} >= {("worse", "v3"), ("below_floor", "v3")}
    assert (
        f"{company.url}/?experiment=fraud&baseline=v2&challenger=v3&metric=accuracy&model=v3#examples"
        in inbox.letters[0].json["message"]
    )
    failures = do("examples", "fraud", "--model", "v3")["examples"]
    regressions = [example for example, own in reversed(outcomes.items()) if own == {"v2": True, "v3": False}]
    assert {one["example_id"] for one in failures} == set(regressions[:100])
    assert do("alerts", "ack", firing[0]["id"], "--note", "rolling back")["acknowledged"]["by"] == "ci"
    do("experiments", "retire", "fraud", "v3", "--note", "misses too much")
    publisher.wait_until(lambda: len(heard()) > 1 and not do("alerts", "list", "--state", "firing")["alerts"])
    log = do("experiments", "log", "fraud")["decisions"]
    assert [(one["action"], one["model"], one["by"], one["note"]) for one in log[-2:]] == [
        ("promote", "v2", "ci", "release 42"),
        ("retire", "v3", "ci", "misses too much"),
    ]

    before = company.answers()
    assert [process.stop() for process in company.processes] == [0, 0]
    assert do("gate", "fraud", "--challenger", "v3", status=3)["decision"] == "wait"
    company.start()
    assert company.answers() == before
    assert heard() == ["Firing", "Resolved"]
    for text in (*(process.log for process in company.processes), repr(before)):
        assert SECRET not in text and company.token not in text
    company.client.close()
