"""Print an hour of simulated events from two models that predict delivery times. v2 is more exact, but can be slow."""

import json
import random
import time

random.seed(1)
start = time.time() - 3600
for order in range(3000):
    model, minutes = random.choice(["v1", "v2"]), random.lognormvariate(3.4, 0.3)
    prediction = minutes + random.gauss(0, 6 if model == "v1" else 4)
    latency = random.lognormvariate(4, 0.3) * (5 if model == "v2" and random.random() < 0.1 else 1)
    answer = {"model": model, "example_id": order, "prediction": round(prediction, 1), "timestamp": start + order}
    print(json.dumps(answer | {"scores": {"latency_ms": round(latency)}}))
    print(json.dumps({"example_id": order, "label": round(minutes, 1)}))
