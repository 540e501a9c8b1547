"""How often the gate's checks for bias hold a good challenger, and how often a biased one slips past them.

Simulated events go through the commit path, and the gate is asked after every step. `python -m benchmarks.holds`.
"""

import argparse
import json
import tempfile
from contextlib import closing
from itertools import product

import numpy as np

from betawatch.results.gate import decide_gate
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from storage.database import Database
from stream.events.fields import Origin

START, STEP, STEPS = 1_780_000_020, 600, 12
BIAS = "coverage", "selection", "classes"


def run(seed, coverage, *, late=False, later=False, accuracy=0.97, wrong_labelled=1.0):
    """Gives whether a check for bias ever waited, and whether the gate ever passed."""
    random, now, due = np.random.default_rng(seed), START, [[] for _ in range(STEPS + 3)]
    size = int(25 / coverage**0.7)
    with tempfile.TemporaryDirectory() as folder, closing(Database(f"{folder}/holds.db", durable=False)) as database:
        runtime = Runtime(Settings(defaults={"baseline": "A"}), database, lambda: now)
        committer, held, passed = runtime.committer(), False, False
        for step in range(STEPS):
            now = START + step * STEP
            for model, chance in {"A": 0.9, "B": accuracy}.items():
                if model == "B" and later and step < 3:
                    continue
                truth, right = random.random(size) < 0.3, random.random(size) < chance
                comes = random.random(size) < coverage * np.where(right | (model == "A"), 1, wrong_labelled)
                for i, delay in enumerate(random.integers(0, 4 if late else 1, size)):
                    example = {"example_id": f"{model}{step}.{i}"}
                    due[step].append({**example, "model": model, "prediction": int(truth[i] == right[i])})
                    if comes[i]:
                        due[step + delay].append({**example, "label": int(truth[i])})
            data = json.dumps(due[step]).encode()
            committer.commit(lambda batch, data=data: batch.add_json(data, Origin("simulated", batch.now)))
            with database.read() as snapshot:
                answer = decide_gate(snapshot, runtime.settings, now, experiment="default", challenger="B")
            held |= any(check.name in BIAS and check.decision != "pass" for check in answer.checks)
            passed |= answer.decision == "pass"
    return held, passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30, help="for each of 20 kinds of traffic")
    runs, seeds = parser.parse_args().runs, iter(range(10**9))
    print("labelled  runs  held  passed")
    for coverage in (0.01, 0.1, 0.5, 0.9, 0.99):
        kinds = product((False, True), (False, True), range(runs))
        found = np.array([run(next(seeds), coverage, late=late, later=later) for late, later, _ in kinds])
        print(f"{coverage:8.0%}  {len(found):4}  {found[:, 0].sum():4}  {found[:, 1].sum():6}", flush=True)
    for accuracy in (0.9, 0.85):
        found = np.array([run(next(seeds), 1.0, accuracy=accuracy, wrong_labelled=0.2) for _ in range(4 * runs)])
        print(
            f"{accuracy} against 0.9, a fifth of its errors labelled: {found[:, 1].sum()} of {len(found)} ever passed"
        )


if __name__ == "__main__":
    main()
