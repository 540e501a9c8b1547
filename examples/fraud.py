"""Prints three weeks of simulated payments as events. Two models score each, and only fraud ever gets a label."""

import json
import random
import time

DAY, PAYMENTS = 86400, 12_000
chance, now = random.Random(1), time.time()
for payment in range(PAYMENTS):
    # None is about a week old, so the guide's figures do not depend on when it is run.
    age = DAY * (chance.uniform(7.1, 21) if payment % 3 else chance.uniform(0, 6.9))
    is_fraud = chance.random() < 0.03
    risk = chance.gauss(2.5 if is_fraud else 0, 1)
    for model, noise in (("v1", 0.8), ("v2", 0.2)):
        probability = 1 / (1 + 2 ** (-3 * (risk + chance.gauss(0, noise) - 2)))
        event = {"model": model, "example_id": payment, "probability": round(probability, 3), "timestamp": now - age}
        print(json.dumps(event))
    if is_fraud and age > 3 * DAY:
        print(json.dumps({"example_id": payment, "label": 1}))
