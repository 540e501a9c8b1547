"""Prints simulated events of an assistant whose users are split among three prompts."""

import json
import random

PROMPTS = {"current": (3.4, 0.01), "chatty": (3.9, 0.12), "careful": (3.9, 0.005)}  # mean grade, share unsafe
chance = random.Random(1)
for user in range(3000):
    prompt = list(PROMPTS)[user % 3]
    grade, unsafe = PROMPTS[prompt]
    mood = chance.gauss(0, 0.5)
    for _ in range(chance.randint(1, 5)):
        scores = {
            "helpful": min(5, max(1, round(chance.gauss(grade + mood, 0.7)))),
            "safe": chance.random() > unsafe,
            "latency_ms": round(chance.lognormvariate(5.8, 0.3)),
        }
        print(json.dumps({"model": prompt, "unit_id": f"user-{user}", "scores": scores}))
