"""The peers of the speed benchmarks. Runs in their own environment, and prints what it measured as JSON."""

import json
import sys
import tempfile
import time
import uuid


def river(path):
    from river.metrics import Accuracy

    with open(path, "rb") as file:
        lines = file.read().splitlines()
    accuracies = {"v1": Accuracy(), "v2": Accuracy()}
    started = time.perf_counter()
    for line in lines:
        event = json.loads(line)
        accuracies[event["model"]].update(True, event["correct"])
    return len(lines) / (time.perf_counter() - started)


def bayesian_testing(method, events):
    from bayesian_testing.experiments import BinaryDataTest

    events, calls, started = int(events), 100, time.perf_counter()
    for _ in range(calls):
        test = BinaryDataTest()
        test.add_variant_data_agg("v1", events, int(events * 0.9))
        test.add_variant_data_agg("v2", events, int(events * 0.9) + int(events**0.5 / 3))
        getattr(test, method)()
    return calls / (time.perf_counter() - started)


def quix(broker, topic, total):
    from quixstreams import Application

    total, seen, marks = int(total), 0, []

    def count(event, state):
        nonlocal seen
        key = f"{event['model']}:{event['correct']}"
        state.set(key, state.get(key, 0) + 1)
        seen += 1
        if seen in (total // 10, total):
            marks.append((time.perf_counter(), seen, time.process_time()))
        if seen == total:
            app.stop()

    with tempfile.TemporaryDirectory() as folder:
        app = Application(
            broker, consumer_group=uuid.uuid4().hex, auto_offset_reset="earliest", state_dir=folder, loglevel="ERROR"
        )
        app.dataframe(app.topic(topic)).update(count, stateful=True)
        app.run()
    return marks


if __name__ == "__main__":
    measure = {"river": river, "bayesian-testing": bayesian_testing, "quix": quix}[sys.argv[1]]
    print("\n" + json.dumps(measure(*sys.argv[2:])))
