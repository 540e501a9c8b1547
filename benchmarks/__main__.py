"""`python -m benchmarks [--quick] [NAME...]` prints the tables of docs/performance.md. It needs Linux."""

import argparse
import gc
import os
import platform
from pathlib import Path

from benchmarks import client, consumer, counting, dashboard, features, load, publishers, throughput
from benchmarks.lab import Lab

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        consumer.kafka,
        consumer.examples,
        counting.counting,
        throughput.bulk,
        throughput.ids,
        features.features,
        features.files,
        throughput.statistics,
        load.growth,
        load.history,
        load.experiments,
        publishers.publishers,
        load.latency,
        load.consumers,
        client.client,
        client.assign,
        dashboard.dashboard,
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)}; all by default")
parser.add_argument("--quick", action="store_true", help="a fifth of the events, and one round")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(BENCHMARKS):
    parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")

gc.set_threshold(100_000, 20, 20)  # as the betawatch command does
processor = Path("/proc/cpuinfo").read_text().partition("model name")[2].splitlines()[0].strip(":\t ")
print(f"{os.cpu_count()} cores of {processor}, Python {platform.python_version()}. All events are simulated.")
with Lab(*((0.2, 1) if arguments.quick else (1, 5))) as lab:
    for name in arguments.names or BENCHMARKS:
        print(f"\n## {name}\n{BENCHMARKS[name].__doc__}")
        BENCHMARKS[name](lab)
