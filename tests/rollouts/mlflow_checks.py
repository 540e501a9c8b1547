"""The MLflow receiver against a real server on loopback. `make test-mlflow` runs this."""

import os
from contextlib import suppress

import httpx

from tests.servers.process import Process, free_port, wait_until


def test_the_alias_is_moved_by_a_promotion_and_back_by_its_rollback(tmp_path, spawn):
    url = f"http://127.0.0.1:{(port := free_port())}"
    flags = ["--host", "127.0.0.1", "--port", str(port), "--workers", "1", "--backend-store-uri", "sqlite:///mlflow.db"]
    quiet = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    server = Process(
        [os.environ["MLFLOW"], "server", *flags], tmp_path / "mlflow.log", cwd=tmp_path, env=os.environ | quiet
    )
    registry = httpx.Client(base_url=f"{url}/api/2.0/mlflow", trust_env=False, timeout=60)

    def is_up():
        with suppress(httpx.TransportError):
            return registry.get("/registered-models/search").is_success

    def champion():
        found = registry.get("/registered-models/alias", params={"name": "detector", "alias": "champion"})
        return found.is_success and found.json()["model_version"]["version"]

    def run(*arguments):
        command = spawn(*arguments, "--config", "betawatch.toml")
        assert command.wait(120) == 0, command.log

    try:
        server.wait_until(is_up, 600)
        registry.post("/registered-models/create", json={"name": "detector"}).raise_for_status()
        training = registry.post("/runs/create", json={"experiment_id": "0"}).json()["run"]["info"]
        version = {"name": "detector", "source": f"{training['artifact_uri']}/model", "run_id": training["run_id"]}
        for _ in range(2):
            registry.post("/model-versions/create", json=version).raise_for_status()
        receiver = f'type = "mlflow"\nurl = "{url}"\nmodel = "detector"\nalias = "champion"'
        (tmp_path / "betawatch.toml").write_text(f'[experiments.fraud]\nbaseline = "1"\n[[notify]]\n{receiver}')
        service = spawn("serve", "--config", "betawatch.toml", "--interval", 0.2).wait_ready()
        run("alerts", "test")
        assert not champion()
        run("rollouts", "start", "fraud", "2")
        events = [{"model": model, "successes": 9, "failures": 1} for model in "12"]
        httpx.post(f"{service.url}/v1/events?experiment=fraud", json=events, trust_env=False).raise_for_status()
        run("experiments", "promote", "fraud", "2", "--force")
        wait_until(lambda: champion() == "2", explain=lambda: service.log)
        run("experiments", "rollback", "fraud")
        wait_until(lambda: champion() == "1", explain=lambda: service.log)
    finally:
        registry.close()
        server.stop()
