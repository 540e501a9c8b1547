"""Simulated traffic for the demo and the Compose stack: `python -m betawatch.simulation --kafka HOSTS --topic T`."""

import random
import time
import uuid
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import typer

Event = dict[str, Any]

SHADOW, CANARY = "simulated-fraud", "simulated-search"
SETTINGS: dict[str, dict[str, Any]] = {
    SHADOW: {
        "label_delay": 0,
        "guardrails": ["fast"],
        "metrics": {"fast": {"score": "latency_ms", "at_most": 200, "tolerance": 0.01}},
    },
    CANARY: {"baseline": "ranker-7"},
}
STEP = 0.5  # seconds of traffic to a message
LABEL_LAG = 4.0
_COUNTRIES = {"US": 34, "DE": 20, "IN": 18, "JP": 12, "FR": 10, "BR": 6}
_DEVICES = {"web": 45, "android": 32, "ios": 23}
_EXAMPLES_A_SECOND = 150


class _Model(NamedTuple):
    accuracy: float
    slow: float = 0.002  # the share of its answers that come late
    weak_in: str | None = None


_MODELS = {
    "v1": _Model(0.89),
    "v2": _Model(0.91),
    "v3": _Model(0.94, slow=0.03),
    "v4": _Model(0.95, weak_in="BR"),
}


class Traffic:
    """In one experiment each of `models` answers every request, and labels come late. In the other, nothing differs."""

    def __init__(self, start: float, seed: int = 7) -> None:
        self.models = ["v1", "v2"]
        self._start = start
        self._random = random.Random(seed)
        self._labels: deque[tuple[float, Event]] = deque()

    def history(self, minutes: int = 180) -> Iterator[Event]:
        """Thin traffic before the start, so that the charts have a past."""
        for age in range(minutes, 0, -1):
            then = self._start - 60 * age
            for _ in range(3):
                yield from self._example(then)
            yield from self._canary(then, 200)

    def step(self, now: float) -> list[Event]:
        """The events of the `STEP` seconds that end now."""
        events = list(self._canary(now, 60))
        for _ in range(int(_EXAMPLES_A_SECOND * STEP)):
            *predictions, label = self._example(now)
            events += predictions
            self._labels.append((now + LABEL_LAG, label))
        while self._labels and self._labels[0][0] <= now:
            events.append(self._labels.popleft()[1])
        return events

    def _example(self, now: float) -> list[Event]:
        draw = self._random
        segments = {"country": self._pick(_COUNTRIES), "device": self._pick(_DEVICES)}
        truth, lie = ("fraud", "ok") if draw.random() < 0.2 else ("ok", "fraud")
        common = {"experiment": SHADOW, "example_id": uuid.uuid4().hex, "timestamp": now}
        difficulty = draw.random()  # shared most of the time, since real models tend to fail on the same examples
        events = []
        for name in self.models:
            model = _MODELS[name]
            accuracy = 0.6 if segments["country"] == model.weak_in else model.accuracy
            right = (difficulty if draw.random() < 0.7 else draw.random()) < accuracy
            latency = draw.randint(300, 900) if draw.random() < model.slow else draw.randint(20, 120)
            answer = {"model": name, "prediction": truth if right else lie, "scores": {"latency_ms": latency}}
            events.append({**common, **answer, "segments": segments})
        return [*events, {**common, "label": truth}]

    def _canary(self, now: float, events: int) -> Iterator[Event]:
        for model, share in (("ranker-7", 0.9), ("ranker-8", 0.1)):
            count = round(events * share)
            right = sum(self._random.random() < 0.72 for _ in range(count))
            yield {
                "experiment": CANARY,
                "model": model,
                "successes": right,
                "failures": count - right,
                "timestamp": now,
            }

    def _pick(self, weights: dict[str, int]) -> str:
        return self._random.choices(list(weights), list(weights.values()))[0]


def _produce(kafka: str = "localhost:9092", topic: str = "model-events") -> None:
    """Send simulated events to a topic until stopped."""
    from stream.sources.kafka.options import KafkaOptions
    from stream.sources.kafka.output import Output, OutputError

    output, traffic = Output(KafkaOptions(bootstrap_servers=kafka)), Traffic(time.time())
    traffic.models = ["v1", "v2", "v4"]
    print(f"Sending simulated traffic to {topic}", flush=True)
    while True:
        try:
            output.send(topic, [(uuid.uuid4().bytes, msgspec.json.encode(traffic.step(time.time())))])
        except OutputError as error:
            print(error, flush=True)
        time.sleep(STEP)


if __name__ == "__main__":
    typer.run(_produce)
