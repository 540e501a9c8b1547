"""Two publishers on PostgreSQL are killed at random while a rollout runs."""

import random
import time

import httpx

from betawatch import Client
from betawatch.client.assignment import position
from tests.faults.stack import SEED, SOAK
from tests.servers import wait_until

STEPS = [i / 20 for i in range(1, 11)] if SOAK else [0.05, 0.25, 0.5]
USERS = range(300)


def test_every_move_is_made_once_and_nobody_changes_model_for_a_restart(postgres_url, spawn):
    def publisher():
        return spawn("serve", "--db", postgres_url, "--role", "publisher", "--interval", 0.1)

    api, draw = spawn("serve", "--db", postgres_url, "--role", "api").wait_ready(), random.Random(SEED)
    publishers, moves, ahead = [publisher(), publisher()], [], time.time() + 180
    with httpx.Client(base_url=api.url, trust_env=False, timeout=30) as http, Client(api.url) as client:

        def of_v2():
            return {user for user in USERS if client.assign("default", user, default="v1") == "v2"}

        def serve(share, accuracy):
            """Dated ahead, so that the test need not wait for a whole minute at each step."""
            sizes = {"v1": (round(100_000 * (1 - share)), 0.9), "v2": (round(100_000 * share), accuracy)}
            events = [
                {"model": model, "successes": round(n * own), "failures": n - round(n * own), "timestamp": when}
                for model, (n, own) in sizes.items()
                for when in [max(ahead, time.time() + 75)]
            ]
            http.post("/v1/events", json=events).raise_for_status()

        http.patch("/v1/settings", json={"baseline": "v1", "accept": ["split_mismatch"]}).raise_for_status()
        start = {"action": "start", "model": "v2", "steps": STEPS, "step_time": "1s", "by": "request"}
        rollout, deadline = http.post("/v1/rollouts", json=start).json(), time.monotonic() + (900 if SOAK else 240)
        while rollout["state"] != "rolled_back":
            assert time.monotonic() < deadline, rollout
            share = rollout["weights"]["v2"]
            serve(share, 0.95 if rollout["state"] == "ramping" else 0.1)
            if len(rollout["history"]) > len(moves):
                time.sleep(draw.random() * 1.5)  # about when the next move is due
                victim = draw.randrange(2)
                publishers[victim].kill()
                publishers[victim], moves = publisher(), rollout["history"]
            time.sleep(0.2)
            served, rollout = of_v2(), http.get("/v1/rollouts").json()
            shares = [0, *(move["share"] for move in rollout["history"])]
            assert served in [{user for user in USERS if position("default", 1, user) < own} for own in shares]
        wait_until(lambda: not of_v2(), 10)

        expected = ["start", *["step"] * (len(STEPS) - 1), "promote", "rollback"]
        assert [entry["action"] for entry in http.get("/v1/decisions").json()["decisions"]] == ["set", *expected]

        def alerts():
            return http.get("/v1/alerts", params={"kind": "rollout"}).json()["alerts"]

        wait_until(lambda: "warning" in [one["severity"] for one in alerts()])
        assert sorted(one["details"]["action"] for one in alerts()) == sorted(expected)
