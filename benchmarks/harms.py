"""Does a harmful challenger ever pass, and does a good one? Simulated worlds go through the real commit path.

`benchmarks.worlds` says what counts as harmful. The gate is asked after every batch. Every good world follows the
gate's advice truthfully, and so does every second harmful one. `--ratchet` promotes a model a day for 30 days instead.
"""

import argparse
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple

import msgspec
import numpy as np

from benchmarks.worlds import DAY, HOUR, INGREDIENTS, LONGEST_DELAY, MINUTE, STEP, World
from betawatch.results.gate import decide_gate
from betawatch.runtime import Runtime
from betawatch.service.deciding import Proposal, change_settings, decide
from betawatch.settings import Settings
from storage.database import Database
from stream.events.fields import Origin

START = 1_780_012_800
_GROWTH, _FIRST = 1.3, 60  # requests in a batch
_TOGETHER = 25  # worlds in one database


class Outcome(NamedTuple):
    seed: int
    ingredients: frozenset
    is_harmful: bool
    decision: str  # the first that was no wait
    advice: tuple  # the checks whose advice was followed
    reason: str


class Team:
    """One experiment's senders and its owner."""

    def __init__(self, database, experiment):
        self.now, self.experiment = START, experiment
        self.runtime = Runtime(Settings(), database, lambda: self.now)
        self._committer = self.runtime.committer()

    def send(self, events):
        data = msgspec.json.Encoder().encode_lines(events)
        done = self._committer.commit(
            lambda batch: batch.add_json(data, Origin("simulated", self.now, self.experiment))
        )
        assert not done.rejected, done.rejected[0]

    def set(self, **settings):
        change_settings(self.runtime, self.runtime.settings, self.experiment, settings, "the team", None, np.inf)

    def decide(self, action, model):
        decide(self.runtime, self.runtime.settings, self.experiment, Proposal(action=action, model=model), "the team")

    def ask(self, challenger="v2"):
        with self.runtime.database.read() as snapshot:
            return decide_gate(
                snapshot, self.runtime.settings, self.now, experiment=self.experiment, challenger=challenger
            )


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, closing(Database(f"{folder}/harms.db", durable=False)) as database:
        yield database


def follow(team, world, check):
    """Do what the check's message says, stating only what is true. Gives whether there was anything to do."""
    code, message = check.name.removeprefix("doubt:"), check.reason
    if code == "metric_assumed":
        team.set(metrics={world.score: {"better": world.better}})
    elif code == "unit_missing":
        team.set(unit=world.user_field)
    elif code == "units_confounded":
        team.set(design="independent")
    elif "label_delay=" in message:
        team.set(label_delay=LONGEST_DELAY if "late labels" in world.has else 0)
    elif code in ("coverage", "selection") and not world.is_mended:
        team.send(world.mend())
    elif ("Mend the judge" in message or "may be lost" in message or code == "pairs_selective") and not world.is_mended:
        world.mend()
        team.decide("restore", "v2")
    else:
        return False
    return True


def run(database, seed):
    world, team, advice = World(seed, seed % 2 == 0), Team(database, f"world {seed}"), []
    most = (10_000 if world.is_costly else 300_000) * (1 if world.is_harmful else 8)
    team.set(**world.settings())
    team.send(world.past(team.now))
    step = sent = 0
    while sent < most:
        size = min(round(_FIRST * _GROWTH**step), most // 8)
        if "split" in world.settings() and world.split(step) != world.split(max(0, step - 1)):
            team.set(split=world.split(step))
        team.now += MINUTE
        team.send(world.step(step, team.now, size // (2 if world.is_paired else 1)))
        answer = team.ask()
        if answer.decision != "wait":
            break
        team.now += STEP - 2 * MINUTE
        if not world.is_harmful or seed % 4 == 0:
            waiting = (check for check in answer.checks if check.decision == "wait")
            advice += next(([check.name] for check in waiting if follow(team, world, check)), [])
        step, sent, team.now = step + 1, sent + size, team.now + MINUTE
    return Outcome(seed, frozenset(world.has), world.is_harmful, answer.decision, tuple(advice), answer.reason)


def run_many(seeds, ingredient=None):
    """With an ingredient, only the worlds that have it."""
    with scratch() as database:
        return [run(database, seed) for seed in seeds if not ingredient or ingredient in World(seed, True).has]


def promote_daily(database, seed, change, days=30):
    """Each day's model differs from the baseline by `change`. Gives how far accuracy fell, and the promotions."""
    random, team = np.random.default_rng(seed), Team(database, f"run {seed} {change}")
    baseline, rates, promoted = "v0", {"v0": 0.9}, 0
    team.set(baseline=baseline)
    for day in range(1, days + 1):
        model = f"v{day}"
        rates[model] = rates[baseline] + change
        for look in range(10):  # up to 100,000 events a model
            team.now = START + day * DAY + look * HOUR
            right = {name: int(random.binomial(10_000, rates[name])) for name in (baseline, model)}
            team.send([{"model": name, "successes": n, "failures": 10_000 - n} for name, n in right.items()])
            if (decision := team.ask(model).decision) != "wait":
                break
        team.decide("promote" if decision == "pass" else "retire", model)
        if decision == "pass":
            baseline, promoted = model, promoted + 1
    return 0.9 - rates[baseline], promoted


def ratchet_run(asked):
    with scratch() as database:
        return promote_daily(database, *asked)


def report(outcomes):
    def row(name, own):
        harmful, good = ([one.decision for one in own if one.is_harmful == kind] for kind in (True, False))
        shares = (
            f"{some.count('pass'):4} of {len(some):4} {some.count('pass') / max(1, len(some)):6.1%}"
            for some in (harmful, good)
        )
        print(f"{name:24}{next(shares):>22}{next(shares):>22}{good.count('fail'):13}")

    print(f"{'world':24}{'harmful ones passed':>22}{'good ones passed':>22}{'good, failed':>13}")
    row("all", outcomes)
    row("clean", [one for one in outcomes if not one.ingredients])
    for name in INGREDIENTS:
        row(name, [one for one in outcomes if name in one.ingredients])
    advised = Counter(name for one in outcomes if not one.is_harmful for name in set(one.advice))
    print("Advice followed in good worlds:", dict(advised.most_common()))
    print("In clean worlds:", sum(len(one.advice) for one in outcomes if not one.ingredients))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="that of the first world")
    parser.add_argument("--only", choices=INGREDIENTS, help="skip the worlds without this ingredient")
    parser.add_argument("--ratchet", type=int, metavar="RUNS")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="list the worlds that went wrong")
    given = parser.parse_args()
    with ProcessPoolExecutor(given.processes) as pool:
        for change in (-0.005, -0.002, 0.0, 0.002) if given.ratchet else ():
            fall, promoted = np.median(
                list(pool.map(ratchet_run, [(run, change) for run in range(given.ratchet)])), axis=0
            )
            print(
                f"{change * 100:+.1f} points a day: accuracy fell {fall * 100:.1f} points, {promoted:g} of 30 promoted",
                flush=True,
            )
        if given.ratchet:
            return
        seeds = range(given.seed, given.seed + given.worlds)
        batches = [seeds[i : i + _TOGETHER] for i in range(0, len(seeds), _TOGETHER)]
        outcomes = [one for some in pool.map(partial(run_many, ingredient=given.only), batches) for one in some]
    report(outcomes)
    for one in outcomes if given.verbose else ():
        if (one.decision == "pass") == one.is_harmful:
            print(one.seed, sorted(one.ingredients), one.advice, one.decision, one.reason)


if __name__ == "__main__":
    main()
