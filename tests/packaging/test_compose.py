"""docker-compose.yml, as Compose reads it. No container is started."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def services():
    for compose in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(compose[0]) and subprocess.run([*compose, "version"], capture_output=True).returncode == 0:
            done = subprocess.run([*compose, "config", "--format", "json"], cwd=ROOT, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return json.loads(done.stdout)["services"]
    pytest.skip("Docker Compose is needed: install Docker, or docker-compose from conda-forge")


def test_the_service_waits_for_healthy_servers_that_keep_their_data(services):
    for name in ("kafka", "postgres"):
        assert services["betawatch"]["depends_on"][name]["condition"] == "service_healthy"
        assert services[name]["healthcheck"]["test"]
        assert [volume["type"] for volume in services[name]["volumes"]] == ["volume"]


def test_ports_are_published_on_loopback_only(services):
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_traffic_goes_to_the_broker_and_topic_that_the_service_reads(services):
    flags = services["traffic"]["command"]
    assert services["betawatch"]["command"][-len(flags) :] == flags
    assert f"//{flags[flags.index('--kafka') + 1]}" in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
