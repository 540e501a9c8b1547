"""Simulated traffic for docs/guides/canary.md: `python examples/canary.py REQUESTS MODEL=ACCURACY...`.

Every model answers each request. The service is the one in BETAWATCH_URL and BETAWATCH_TOKEN.
"""

import random
import sys

import betawatch

requests, *given = sys.argv[1:]
accuracies = {model: float(accuracy) for model, _, accuracy in (one.partition("=") for one in given)}
draw, run = random.Random(0), list(accuracies)[-1]

with betawatch.Client() as client:
    for number in range(int(requests)):
        label, other = draw.sample(["fraud", "ok"], 2)
        for model, accuracy in accuracies.items():
            prediction = label if draw.random() < accuracy else other
            client.log(
                experiment="fraud", model=model, example_id=f"{run}-{number}", prediction=prediction, label=label
            )
