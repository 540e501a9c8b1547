"""Simulated traffic for the demo and the Compose stack: `python -m betawatch.simulation --kafka HOSTS --topic T`."""

import random
import time
import uuid
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
import typer

from betawatch.client import Client

Event = dict[str, Any]

ASSISTANT, SHADOW, CANARY = "simulated-assistant", "simulated-fraud", "simulated-search"
SETTINGS: dict[str, dict[str, Any]] = {
    SHADOW: {
        "baseline": "v1",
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
_SLOW = 0.002  # the share of answers that come late
_USERS, _REQUESTS_A_STEP = 20_000, 400


class _Model(NamedTuple):
    accuracy: float
    weak_in: str | None = None


_MODELS = {
    "v1": _Model(0.89),
    "v2": _Model(0.91),
    "v3": _Model(0.95, weak_in="BR"),
}


class Application:
    """Serves users who come back, with whichever model the client assigns, and logs how each answer went."""

    def __init__(self, client: Client, seed: int = 7) -> None:
        self._client, self._random = client, random.Random(seed)
        self._accuracies = {"v1": 0.75, "v2": 0.84, "v3": 0.55, "v4": 0.92}

    def break_model(self, model: str) -> None:
        self._accuracies[model] = 0.5

    def step(self, now: float) -> None:
        for _ in range(_REQUESTS_A_STEP):
            user = self._random.randrange(_USERS)
            model = self._client.assign(ASSISTANT, user, default="v1")
            # Some users ask harder questions than others. A model that a visitor names is an average one.
            accuracy = self._accuracies.get(str(model), 0.8) + (user % 5 - 2) * 0.03
            is_right = self._random.random() < accuracy
            self._client.log(experiment=ASSISTANT, model=model, unit_id=user, correct=is_right, timestamp=now)


class Traffic:
    """In one experiment each model answers every request, and labels come late. In the other, nothing differs."""

    def __init__(self, start: float, seed: int = 7) -> None:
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
        for name, model in _MODELS.items():
            accuracy = 0.6 if segments["country"] == model.weak_in else model.accuracy
            right = (difficulty if draw.random() < 0.7 else draw.random()) < accuracy
            latency = draw.randint(300, 900) if draw.random() < _SLOW else draw.randint(20, 120)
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
    print(f"Sending simulated traffic to {topic}", flush=True)
    while True:
        try:
            output.send(topic, [(uuid.uuid4().bytes, msgspec.json.encode(traffic.step(time.time())))])
        except OutputError as error:
            print(error, flush=True)
        time.sleep(STEP)


if __name__ == "__main__":
    typer.run(_produce)
