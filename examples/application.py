"""A simulated application, for docs/guides/rollout.md. It serves each user with the model that is assigned."""

import random
import time

from betawatch import Client

ACCURACY = {"v1": 0.9, "v2": 0.7, "v3": 0.96}

with Client() as client:
    while client.assign("fraud") is None:  # a real application would serve its default meanwhile
        time.sleep(0.1)
    for user_id in range(10_000):
        model = client.assign("fraud", user_id, default="v1")
        correct = random.random() < ACCURACY[model]
        client.log(experiment="fraud", model=model, unit_id=user_id, correct=correct)
