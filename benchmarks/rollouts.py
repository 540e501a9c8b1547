"""Rollouts through the real commit path, gate and state machine, with simulated users who come back, under drift.

Three requests in ten come from 500 regulars, who are easier to serve than the rest. Each user has a habit of their own,
and the accuracy of both models swings by about 4 points either way over six hours. The challenger is worse by the same
amount for everyone. A timetable steps up each `step_time` unless the gate has failed, and needs the same pass for the
promotion.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from math import inf
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.special import expit

from benchmarks.harms import Team, scratch
from benchmarks.lab import heading, row
from benchmarks.worlds import HOUR, MINUTE
from betawatch.results.rollouts import read_evidence, read_rollout
from betawatch.service import rolling
from betawatch.service.deciding import Proposal, decide
from storage.publishing import leases
from stream.events.values import as_time

_REGULARS, _OTHERS = 500, 200_000
_LOOK = 5 * MINUTE  # at first. A step that goes on is looked at ever less often, since looks are most of the work.
PLANS = {"by evidence": {}, "a timetable": {}, "50% from the start": {"steps": [0.5]}}


class Outcome(NamedTuple):
    state: str
    is_timed_out: bool
    got_past_the_first_step: bool
    wrong: float  # the answers that were wrong for the challenger's being worse, on average
    requests: int | None  # until the promotion


class Application(Team):
    def __init__(self, database, seed, tolerance, **request):
        super().__init__(database, f"world {seed}")
        self.random = random = np.random.default_rng(seed)
        self.habits = np.append(random.normal(3.0, 0.7, _REGULARS), random.normal(2.2, 0.7, _OTHERS))
        self.phase, self.requests, self.wrong = random.uniform(0, 2 * np.pi), 0, 0.0
        self.now += random.uniform(0, HOUR)
        self.roller = rolling.Roller(self.runtime)
        self.set(baseline="v1", **{"tolerance": tolerance} if tolerance else {})
        self.read()
        self.serve(600, _LOOK)  # so that the regulars have met the baseline before
        start = rolling.RolloutRequest(action="start", model="v2", **request)
        self.rollout = rolling.direct(self.runtime, self.runtime.settings, self.experiment, start, "the team")
        self.requests = 0

    def read(self):
        with self.runtime.database.read() as snapshot:
            self.rollout = read_rollout(snapshot, self.runtime.settings, self.now, experiment=self.experiment)

    def serve(self, size, seconds, loss=0.0):
        """So many requests over so long, and then the publisher's look."""
        random, times = self.random, self.now + np.sort(self.random.uniform(0, seconds, size))
        others = _REGULARS + (random.random(size) ** 2 * _OTHERS).astype(int)
        users = np.where(random.random(size) < 0.3, random.integers(0, _REGULARS, size), others)
        models = np.array([self.rollout.assign(user) for user in users.tolist()])
        drift = 0.45 * np.sin(self.phase + 2 * np.pi * times / (6 * HOUR))
        right = random.random(size) < expit(self.habits[users] + drift) - loss * (models == "v2")
        self.now += seconds
        self.requests, self.wrong = self.requests + size, self.wrong + loss * (models == "v2").sum()
        rows = zip(models.tolist(), users.tolist(), right.tolist(), times.tolist(), strict=True)
        self.send([dict(zip(("model", "unit_id", "correct", "timestamp"), own, strict=True)) for own in rows])
        with self.runtime.database.write() as transaction:
            lease = leases.acquire(transaction, "publisher", "the benchmark", 15, self.now)
        self.roller.tick(lease, inf)
        self.read()


def _by_the_clock(snapshot, subject, rollout, settings, now):
    evidence, gate = read_evidence(snapshot, subject, rollout, settings, now)
    return evidence._replace(decision="pass") if rollout.next_share < 1 and gate.decision == "wait" else evidence, gate


def roll(job):
    seed, plan, loss, tolerance = job
    timing = patch.object(rolling, "read_evidence", _by_the_clock) if plan == "a timetable" else nullcontext()
    each_minute = 100 * (0.03 / (tolerance or 0.01)) ** 2
    with scratch() as database, timing:
        app = Application(database, seed, tolerance, timeout="8h", **PLANS[plan])
        while app.rollout.state == "ramping":
            seconds = max(_LOOK, (app.now - as_time(app.rollout.history[-1].at)) / 3)
            app.serve(round(each_minute * seconds / MINUTE), seconds, loss)
        requests = app.requests if app.rollout.state == "watching" else None
        while app.rollout.state == "watching":
            app.serve(round(10 * each_minute), 4 * HOUR, loss)  # thinner traffic, for the same reason
    is_past = any(move.share > 0.05 for move in app.rollout.history)
    return Outcome(app.rollout.state, app.rollout.decision == "wait", is_past, app.wrong, requests)


def collapse(job):
    """The minutes from a fall of 20 points, two hours after the promotion, to the rollback."""
    seed, hourly = job
    with scratch() as database:
        app = Application(database, seed, None)
        app.serve(400, MINUTE)
        promotion = Proposal(action="promote", model="v2", force=True)
        decide(app.runtime, app.runtime.settings, app.experiment, promotion, "the team")
        app.read()
        app.serve(2 * hourly, 2 * HOUR)
        began, look = app.now, max(MINUTE, HOUR * 100 // hourly)
        while app.rollout.state == "watching":
            app.serve(hourly * look // HOUR, look, 0.2)
    return (app.now - began) / MINUTE if app.rollout.state == "rolled_back" else inf


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rollouts", description=__doc__)
    parser.add_argument("--runs", type=int, default=100, help="of a rollout by evidence; the other plans get a fifth")
    parser.add_argument(
        "--tolerance", type=float, default=0.03, help="0 is the default one, with nine times the traffic"
    )
    parser.add_argument("--only", choices=["ramps", "collapses"])
    parser.add_argument("--workers", type=int, default=2)
    given = parser.parse_args()
    with ProcessPoolExecutor(given.workers) as pool:
        if given.only != "collapses":
            _ramps(pool, given.runs, given.tolerance)
        if given.only != "ramps":
            heading("Requests an hour", "Runs", "Minutes to the rollback", "The slowest")
            for hourly in (300, 3000, 30_000):
                minutes = list(pool.map(collapse, [(seed, hourly) for seed in range(max(3, given.runs // 20))]))
                row(f"{hourly:,}", len(minutes), f"{np.median(minutes):.0f}", f"{max(minutes):.0f}")


def _ramps(pool, runs, tolerance):
    heading(
        "Tolerances worse", "Plan", "Runs", "Ends as the baseline", "Rolled back", "Of those, timed out",
        "Gets past 5%", "Extra wrong answers", "Requests to the promotion",
    )  # fmt: skip
    for times in (0, 1.5, 5):
        for plan in PLANS:
            count = runs if plan == "by evidence" and times < 5 else max(1, runs // 5)
            jobs = [(seed, plan, times * (tolerance or 0.01), tolerance) for seed in range(count)]
            found = list(pool.map(roll, jobs))
            promoted = [one.requests for one in found if one.requests]
            row(
                times, plan, count,
                sum(one.state == "done" for one in found), sum(one.state == "rolled_back" for one in found),
                sum(one.is_timed_out for one in found), sum(one.got_past_the_first_step for one in found),
                f"{np.median([one.wrong for one in found]):.0f}", f"{np.median(promoted):,.0f}" if promoted else "",
            )  # fmt: skip


if __name__ == "__main__":
    main()
