"""How fast `betawatch.Client` logs and assigns, and that it loses nothing."""

import threading
import time

from benchmarks.lab import DATABASES, heading, row
from betawatch import Client
from betawatch.service.deciding import change_settings
from betawatch.service.rolling import RolloutRequest, direct
from tests.servers.process import free_port, wait_until


def client(lab):
    """One thread logs as fast as it can, in events a second. A second run kills the service twice."""
    heading("Database", "Kills", "Logged", "Until committed", "Client's CPU an event", "Counts equal")
    for kind in DATABASES:
        for kills in (0, 2):
            with lab.runtime(kind) as runtime:
                row(kind, kills, *_run(lab, runtime, lab.sized(2_000_000), kills))


def assign(lab):
    """The CPU time of one call, during a rollout, with the polling thread's share included."""
    heading("Calls", "CPU a call", "Share of the challenger")
    with lab.runtime("SQLite") as runtime:
        change_settings(runtime, runtime.settings, "fraud", {"baseline": "v1"}, "a benchmark", None)
        direct(runtime, runtime.settings, "fraud", RolloutRequest(action="start", model="v2"), "a benchmark")
        service = lab.command(runtime, "serve", "--role", "api").wait_ready()
        try:
            with Client(service.url) as assigner:
                wait_until(lambda: assigner.assign("fraud", "someone"))
                users = [f"user-{i}" for i in range(lab.sized(1_000_000))]
                started = time.process_time()
                models = [assigner.assign("fraud", user, default="v1") for user in users]
                each = (time.process_time() - started) / len(users)
        finally:
            service.kill()
    row(f"{len(users):,}", f"{each * 1e6:.2f} µs", f"{models.count('v2') / len(users):.2%}")


def _run(lab, runtime, events, kills):
    port = free_port()
    services = [lab.command(runtime, "serve", "--role", "api", "--port", port).wait_ready()]

    def kill_and_restart():
        for _ in range(kills):
            time.sleep(0.5)
            services[-1].kill()
            services.append(lab.command(runtime, "serve", "--role", "api", "--port", port))
            services[-1].wait_ready()

    killer = threading.Thread(target=kill_and_restart)
    try:
        # The buffer has room for all, since at this rate the default one lasts a few seconds.
        with Client(services[0].url, buffer_bytes=200 * events, timeout=600) as logger:
            killer.start()
            started, processor = time.perf_counter(), time.process_time()
            for i in range(events):
                logger.log(experiment="fraud", model="v2" if i % 2 else "v1", correct=i % 10 > 1)
            logged = time.perf_counter() - started
            logger.flush()
            committed, processor = time.perf_counter() - started, time.process_time() - processor
            killer.join()
            counted = {(one.successes, one.failures) for one in logger.result("fraud").models.values()}
    finally:
        services[-1].kill()
    if counted != {(events * 4 // 10, events // 10)}:
        raise SystemExit(f"{events:,} events were logged, and the two models have {counted}")
    return f"{events / logged:,.0f}/s", f"{events / committed:,.0f}/s", f"{processor / events * 1e6:.1f} µs", "yes"
