"""Whether two publishers get through many large experiments, and keep a small one fresh meanwhile."""

import json
import statistics
import time

from sqlalchemy import text

from benchmarks.lab import heading, row
from stream.events.fields import Origin

_MODELS, _PATIENCE = 200, 1200


def publishers(lab):
    """Two services share PostgreSQL and 250 experiments of 200 models, while a small experiment keeps changing."""
    heading("Experiments", "All published in", "Small one's delay, median", "Longest", "Terms of the lease")
    large = lab.sized(250)
    with lab.runtime("PostgreSQL") as runtime:
        committer = runtime.committer()

        def send(experiment, models):
            events = [{"model": f"v{n}", "successes": 800 + n % 50, "failures": 200} for n in range(models)]
            body = json.dumps(events).encode()
            committer.commit(lambda batch: batch.add_json(body, Origin("benchmark", batch.now, experiment)))

        def ask(query):
            with runtime.database.read() as snapshot:
                return snapshot.execute(text(query)).scalar()

        for number in range(large):
            send(f"large{number}", _MODELS)
        services = [lab.command(runtime, "serve") for _ in range(2)]
        try:
            for service in services:
                service.wait_ready()
            started, delays = time.monotonic(), []
            revision = "SELECT revision FROM results WHERE experiment = 'small'"
            while ask("SELECT count(*) FROM results") <= large:
                if time.monotonic() - started > _PATIENCE:
                    raise SystemExit(f"not everything was published in {_PATIENCE} seconds")
                before, sent = ask(revision), time.monotonic()
                send("small", 2)
                services[0].wait_until(lambda before=before: ask(revision) != before, _PATIENCE)
                delays.append(time.monotonic() - sent)
            seconds = time.monotonic() - started, statistics.median(delays), max(delays)
            row(large, *(f"{one:.1f} s" for one in seconds), ask("SELECT epoch FROM leases WHERE name = 'publisher'"))
        finally:
            for service in services:
                service.kill()
