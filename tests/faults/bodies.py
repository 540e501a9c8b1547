"""Simulated request bodies of a given size that are valid, and as costly as each can be in its own way."""

import random
import time
from itertools import count

import msgspec

_encode = msgspec.json.Encoder().encode


def _keys(draw, keys=16):
    return {chr(ord("a") + key): str(draw.randrange(1000)) for key in range(keys)}


def _examples(models, of_example=lambda draw: {}, of_answer=lambda draw: {"correct": draw.random() < 0.8}):
    def events(draw):
        for number in count():
            shared = {"example_id": number, **of_example(draw)}
            yield from ({"model": f"m{model}", **shared, **of_answer(draw)} for model in range(models))

    return events


def _alone(of_event):
    return lambda draw: ({"model": f"m{draw.randrange(20)}", **of_event(draw)} for _ in count())


def _scores(names):
    return lambda draw: {"scores": {f"s{name}": draw.randrange(100) / 100 for name in range(names)}}


def _in_segments(draw):
    return {"segments": _keys(draw)}


def _any_time(draw):
    return {"timestamp": int(time.time()) - draw.randrange(10**8)}


SHAPES = {
    "20 models, 16 keys": _examples(20, _in_segments),
    "20 models": _examples(20),
    "200 models, 16 keys": _examples(200, _in_segments),
    "20 models, 16 keys, 32 scores": _examples(20, _in_segments, _scores(32)),
    "5 models, 16 keys": _examples(5, _in_segments),
    "1 model, 16 keys": _examples(1, _in_segments),
    "1 model": _examples(1),
    "1 model, any time": _examples(1, _any_time),
    "1 model, a score": _examples(1, of_answer=_scores(1)),
    "2 models, 32 scores": _examples(2, of_answer=_scores(32)),
    "2 models, units": _examples(2, lambda draw: {"unit_id": draw.randrange(10**6)}),
    "labels": lambda draw: ({"example_id": number, "label": 1} for number in count()),
    "no ids, 16 keys": _alone(lambda draw: {"correct": True, **_in_segments(draw)}),
    "no ids, any time": _alone(lambda draw: {"correct": True, **_any_time(draw)}),
    "no ids, probabilities": _alone(lambda draw: {"probability": draw.randrange(10**5) / 10**5, "label": 1}),
    "no ids, units": _alone(lambda draw: {"correct": True, "unit_id": draw.randrange(10**6)}),
}


def body(shape, size):
    """JSON Lines, and the number of events."""
    lines = []
    for event in SHAPES[shape](random.Random(1)):
        if (size := size - len(line := _encode(event)) - 1) < 0:
            break
        lines.append(line)
    return b"\n".join(lines), len(lines)
