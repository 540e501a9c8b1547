"""Simulated events for the speed benchmarks. Seeded, so that every contender reads the same."""

import random
import time
from collections import deque
from datetime import UTC, datetime
from itertools import islice

import msgspec

encode = msgspec.json.Encoder().encode
COUNTRIES = [f"c{i:02}" for i in range(20)]
DEVICES = ["web", "ios", "android"]
LABEL_LAG = 20_000  # examples, so that a label comes several batches after its predictions


def outcomes(count, *, timestamps=False):
    """Events without ids, of two models, a thousand to each second of event time."""
    draw, start = random.Random(1), time.time() - count / 1000
    for i in range(count):
        event = {"model": "v2" if draw.random() < 0.5 else "v1", "correct": draw.random() < 0.9}
        if timestamps:
            event["timestamp"] = datetime.fromtimestamp(start + i / 1000, UTC)
        yield encode(event)


def examples(count, *, per_second=1000):
    """(example id, event): two predictions with two segment keys for each random id, and its label later."""

    def endless():
        draw, waiting, now = random.Random(2), deque(), time.time() - count / per_second - 60
        while True:
            now += 3 / per_second
            key, label = f"{draw.getrandbits(128):032x}", int(draw.random() < 0.3)
            segments = {"country": draw.choice(COUNTRIES), "device": draw.choice(DEVICES)}
            for model in ("v1", "v2"):
                said = label if draw.random() < 0.9 else 1 - label
                event = {"model": model, "example_id": key, "prediction": said, "segments": segments}
                yield key, encode({**event, "timestamp": round(now, 3)})
            waiting.append((key, label))
            if len(waiting) > LABEL_LAG:
                key, label = waiting.popleft()
                yield key, encode({"example_id": key, "label": label, "timestamp": round(now, 3)})

    return islice(endless(), count)


def of_units(count):
    """Outcomes with random ids, of users who each come about ten times and always get the same model."""
    draw, start = random.Random(6), time.time() - count / 1000
    for i in range(count):
        user, key = draw.randrange(count // 10), f"{draw.getrandbits(128):032x}"
        event = {"model": f"v{1 + user % 2}", "correct": draw.random() < 0.9, "example_id": key, "unit_id": f"u{user}"}
        yield encode(event | {"timestamp": round(start + i / 1000, 3)})


def reshaped(events):
    """The same outcomes, under a producer's own names."""
    shapes = {}
    for event in events:
        if event not in shapes:
            fields = msgspec.json.decode(event)
            shapes[event] = encode({"variant": fields["model"], "result": {"ok": fields["correct"]}})
        yield shapes[event]


def scored(count):
    """Outcomes with one score that is true or false, and one that is a number."""
    draw = random.Random(4)
    for _ in range(count):
        scores = {"safe": draw.random() < 0.98, "helpful": round(draw.random(), 4)}
        yield encode({"model": "v2" if draw.random() < 0.5 else "v1", "correct": draw.random() < 0.9, "scores": scores})


def wide(count):
    """Twenty models score each example, which has sixteen segment keys of a thousand values each."""
    draw = random.Random(5)
    for example in range(count // 20):
        segments = {f"k{key}": f"v{draw.randrange(1000)}" for key in range(16)}
        for model in range(20):
            event = {"model": f"m{model}", "example_id": example, "correct": draw.random() < 0.9}
            yield encode(event | {"segments": segments})


def chunks(items, size):
    items = iter(items)
    while chunk := list(islice(items, size)):
        yield chunk
