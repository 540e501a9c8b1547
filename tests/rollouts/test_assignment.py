"""Which model serves whom: the hash, the client and OpenFeature."""

import pickle
import re
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from openfeature import api as openfeature
from openfeature.contrib.provider.ofrep import OFREPProvider
from openfeature.evaluation_context import EvaluationContext
from scipy.stats import chi2_contingency, kstest

from betawatch import Client
from betawatch.client import assigner
from betawatch.client.assignment import Shares, position
from tests.client.relay import Relay
from tests.servers.process import free_port, wait_until
from tests.web.rig import strict

pytestmark = pytest.mark.slow
USERS = [f"user-{i}" for i in range(400)]
TOKENS = {"read_token": "a-token-for-reading", "write_token": "a-token-for-writing"}
FLAGS = "/ofrep/v1/evaluate/flags"


@pytest.fixture
def relay(team):
    with closing(Relay(team.runtime.database, http=TOKENS)) as opened:
        yield opened


def of_v2(client):
    return {user for user in USERS if client.assign("default", user, default="none") == "v2"}


def below(share, rollout=1):
    return {user for user in USERS if position("default", rollout, user) < share}


def test_the_documented_positions_hold():
    page = (Path(__file__).parents[2] / "docs/rollouts.md").read_text()
    rows = re.findall(r"\| `(\w+)` \| (\d) \| `(\S+)` \| `(\w{8})` \| (\S+) \|", page)
    assert len(rows) == 4
    for experiment, rollout, unit, first_bytes, shown in rows:
        assert position(experiment, int(rollout), unit) == int(first_bytes, 16) / 2**32
        assert f"{int(first_bytes, 16) / 2**32:.6f}" == shown


def test_positions_are_uniform_and_independent_between_rollouts_and_experiments():
    draws = [("fraud", 1), ("fraud", 2), ("search", 1)]
    first, *others = (np.array([position(*draw, user) for user in range(30_000)]) for draw in draws)
    for own in (first, *others):
        assert kstest(own, "uniform").pvalue > 0.001
    for own in (*others, np.roll(first, 1)):
        assert chi2_contingency(np.histogram2d(first, own, [[0, 0.05, 0.25, 0.5, 0.95, 1]] * 2)[0]).pvalue > 0.001


def test_spellings_that_count_as_one_unit_get_one_model():
    shares = Shares(experiment="default", rollout=1, model="v2", incumbent="v1", weights={"v1": 0.5, "v2": 0.5})
    for i in range(40):
        assert shares.assign(i) == shares.assign(float(i)) == shares.assign(f" {i}\n")
        assert shares.assign(f"zo\u00eb{i}") == shares.assign(f"zoe\u0308{i}")
    for nobody in (None, " ", float("nan")):
        assert {shares.assign(nobody) for _ in range(60)} == {"v1", "v2"}


@pytest.mark.parametrize("token", TOKENS.values())
def test_a_user_keeps_the_challenger_until_it_is_rolled_back(team, relay, token):
    team.start()
    with Client(relay.url, token, interval=0.01) as client:
        assert client.assign("default", USERS[0], default="none") == "none"
        for share in (0.05, 0.25, 0.5, 0.95):
            wait_until(lambda share=share: of_v2(client) == below(share))
            team.serve()
        team.decide("rollback")
        wait_until(lambda: not of_v2(client))
        team.start()
        with pickle.loads(pickle.dumps(client)) as copy:
            wait_until(lambda: of_v2(client) == of_v2(copy) == below(0.05, rollout=2))


def test_while_the_service_is_away_the_shares_stay_and_then_the_baseline_serves(team, relay, monkeypatch, caplog):
    team.start(steps=[0.5])
    with Client(relay.url, TOKENS["write_token"], interval=0.01) as client:
        wait_until(lambda: of_v2(client))
        relay.instead = lambda body: (200, b"<html>")
        wait_until(lambda: "cannot learn which model serves 'default'" in caplog.text)
        assert (
            of_v2(client) == below(0.5) == {user for user in USERS if client.assign("default", user.encode()) == "v2"}
        )
        monkeypatch.setattr(assigner, "TRUSTED_FOR", 0)
        assert {client.assign("default", user, default="none") for user in USERS} == {"v1"}


def test_assign_never_raises():
    with Client(f"http://127.0.0.1:{free_port()}") as client:
        for experiment, unit in [("fraud", None), (["a list"], 1), ("\ud800", "\ud800"), (None, object())]:
            assert client.assign(experiment, unit, default="v1") == "v1"


def test_openfeatures_sdk_gives_the_clients_assignments(team, relay):
    team.start(steps=[0.5], by="unit")
    openfeature.set_provider(OFREPProvider(relay.url, headers_factory=lambda: {"X-API-Key": TOKENS["read_token"]}))
    flags = openfeature.get_client()
    with Client(relay.url, TOKENS["read_token"], interval=0.05) as client:
        wait_until(lambda: of_v2(client))
        found = {user: flags.get_string_details("default", "none", EvaluationContext(user)) for user in USERS[:30]}
        assert {user: own.value for user, own in found.items()} == {one: client.assign("default", one) for one in found}
    assert {(own.variant, own.reason) for own in found.values()} == {("v1", "SPLIT"), ("v2", "SPLIT")}
    assert flags.get_string_details("default", "none").error_code.value == "TARGETING_KEY_MISSING"
    assert flags.get_string_details("other", "none", EvaluationContext("a")).error_code.value == "FLAG_NOT_FOUND"
    openfeature.clear_providers()


def test_an_answer_is_sent_again_only_once_it_has_changed(team):
    team.http.patch("/v1/settings?experiment=no baseline", json={"floor": 0.5})
    context = {"context": {"targetingKey": min(below(0.05)), "country": "DE"}}
    asks = (
        lambda **headers: team.http.post(FLAGS, json=context, headers=headers),
        lambda **headers: team.http.get("/v1/rollouts", headers=headers),
    )
    assert strict(asks[0]()) == {"flags": [{"key": "default", "value": "v1", "variant": "v1", "reason": "STATIC"}]}
    known = [{"If-None-Match": ask().headers["etag"]} for ask in asks]
    assert [ask(**own).status_code for ask, own in zip(asks, known, strict=True)] == [304, 304]
    team.start()
    assert [ask(**own).status_code for ask, own in zip(asks, known, strict=True)] == [200, 200]
    assert strict(team.http.post(f"{FLAGS}/default", json={"context": []}))["errorCode"] == "INVALID_CONTEXT"
