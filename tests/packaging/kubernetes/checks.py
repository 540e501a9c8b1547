"""The Helm chart and the canary examples, against a real API server. `make test-kubernetes` runs these.

There is no kubelet and no controller, so no pod starts. The chart's commands run as local processes instead.
"""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import yaml

from tests.kafka.rig import outcome
from tests.servers import PostgresServer, Process, free_port

CONFIG = Path(__file__).parents[3] / "config"
TOOLS = Path(os.environ.get("KUBERNETES_TOOLS", "")).absolute()
CHART = CONFIG / "helm" / "betawatch"
VALUES = {
    "image": {"repository": "example.com/betawatch", "pullSecrets": [{"name": "registry"}]},
    "kafka": {"bootstrapServers": "kafka-1:9092,kafka-2:9092"},
    "settings": '[experiments.fraud]\nbaseline = "v2"\n',
    "env": [{"name": "BETAWATCH_INTERVAL", "value": "1"}],
    "volumes": [{"name": "ca", "secret": {"secretName": "kafka-ca"}}],
    "volumeMounts": [{"name": "ca", "mountPath": "/etc/kafka"}],
    "consumer": {"nodeSelector": {"pool": "stream"}},
    "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
}


def program(name):
    return TOOLS / "programs" / "bin" / name


def run(*command, text=None):
    done = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True, timeout=180)
    if done.returncode:
        raise ValueError(done.stderr)
    return done.stdout


def rendered(values):
    text = run(program("helm"), "template", "betawatch", CHART, "--values", "-", text=json.dumps(values))
    return {(one["kind"], one["metadata"]["name"]): one for one in yaml.safe_load_all(text) if one}


@pytest.fixture(scope="module")
def kubeconfig(tmp_path_factory):
    folder, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex()
    store, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    run("openssl", "genrsa", "-out", folder / "accounts.key", 2048)
    (folder / "tokens.csv").write_text(f"{token},test,test,system:masters\n")
    etcd = {"data-dir": folder / "etcd", "listen-client-urls": store, "advertise-client-urls": store}
    server = {
        "etcd-servers": store,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "secure-port": port,
        "endpoint-reconciler-type": "none",
        "cert-dir": folder,
        "token-auth-file": folder / "tokens.csv",
        "service-account-issuer": "https://127.0.0.1",
        "service-account-key-file": folder / "accounts.key",
        "service-account-signing-key-file": folder / "accounts.key",
        "disable-admission-plugins": "ServiceAccount",  # its controller does not run
    }
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "apiserver.crt")}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(yaml.safe_dump(config))
    ready = [program("kubectl"), "--kubeconfig", folder / "config", "get", "--raw", "/readyz"]
    with ExitStack() as stack:
        for name, flags in (("etcd", etcd | {"listen-peer-urls": peers}), ("kube-apiserver", server)):
            command = [program(name), *(f"--{flag}={value}" for flag, value in flags.items())]
            process = stack.enter_context(Process(command, folder / f"{name}.log"))
        process.wait_until(lambda: subprocess.run(ready, capture_output=True).returncode == 0, 180)
        yield folder / "config"


@pytest.fixture(scope="module")
def kubectl(kubeconfig):
    def call(*arguments, text=None):
        own = "--kubeconfig", kubeconfig, "--cache-dir", kubeconfig.with_name("cache")
        return run(program("kubectl"), *own, *arguments, text=text)

    call("create", "--filename", TOOLS / "definitions")
    call("wait", "--for", "condition=established", "customresourcedefinitions", "--all", "--timeout", "120s")
    call("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
    return call


def try_to_create(kubectl, text):
    return kubectl("create", "--dry-run=server", "--validate=strict", "--filename", "-", text=text)


def test_the_chart_installs_and_upgrades_and_its_pods_meet_the_restricted_standard(kubectl, kubeconfig):
    run(program("helm"), "lint", "--strict", CHART, "--values", "-", text=json.dumps(VALUES))
    try_to_create(kubectl, yaml.safe_dump_all(rendered(VALUES).values()))
    upgrade = [program("helm"), "--kubeconfig", kubeconfig, "upgrade", "--install", "betawatch", CHART, "--values", "-"]
    for values, roles in [({"image": VALUES["image"]}, 2), (VALUES, 3)]:
        run(*upgrade, text=json.dumps(values))
        deployments = json.loads(kubectl("get", "deployments", "--output", "json"))["items"]
        assert len(deployments) == roles
    for one in deployments:
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one"}, "spec": one["spec"]["template"]["spec"]}
        try_to_create(kubectl, json.dumps(pod))
    assert "betawatch-metrics" in kubectl("get", "services", "--selector", "app.kubernetes.io/component=metrics")
    assert "betawatch" in kubectl("get", "servicemonitors", "--selector", "release=prometheus")


@pytest.mark.parametrize(("name", "key"), [("argo-rollouts.yaml", "failureLimit"), ("flagger.yaml", "maxWeight")])
def test_each_canary_example_fits_its_own_definitions_and_a_misspelt_one_would_not(kubectl, name, key):
    text = (CONFIG / name).read_text()
    assert "created" in try_to_create(kubectl, text)
    with pytest.raises(ValueError, match="unknown field"):
        try_to_create(kubectl, text.replace(f"{key}:", f"{key}s:"))


def test_argo_finds_no_fault_in_the_rollout_but_would_without_its_count():
    template, rollout = yaml.safe_load_all((CONFIG / "argo-rollouts.yaml").read_text())

    def faults():
        return run(TOOLS / "validate_rollout", text=json.dumps({"rollout": rollout, "template": template}))

    assert faults() == ""
    del template["spec"]["metrics"][0]["count"]
    assert "runs indefinitely" in faults()


def test_the_charts_commands_count_events_and_the_gate_stays_in_service_through_an_outage(kafka, spawn, tmp_path):
    topic, services, probes = kafka.create_topic(), {}, {}
    own = {"bootstrapServers": kafka.bootstrap, "topics": [topic], "outputTopic": f"{topic}-results"}
    objects = rendered(VALUES | {"kafka": own})
    (tmp_path / "betawatch.toml").write_text(objects["ConfigMap", "betawatch"]["data"]["betawatch.toml"])
    local = {"0.0.0.0": "127.0.0.1", "/etc/betawatch/betawatch.toml": "betawatch.toml"}

    def passes(role, probe):
        answer = services[role].get(probes[role][f"{probe}Probe"]["httpGet"]["path"])
        return answer is not None and answer.status_code == 200

    def read(role, path):
        headers = {"Authorization": f"Bearer {secret['read-token']}"}
        return httpx.get(services[role].url + path, headers=headers, trust_env=False, timeout=60)

    with PostgresServer(durable=False) as postgres:
        secret = {"database-url": postgres.create_database()}
        secret |= {"read-token": secrets.token_hex(), "write-token": secrets.token_hex()}
        for role in ("api", "consumer", "publisher"):
            [probes[role]] = objects["Deployment", f"betawatch-{role}"]["spec"]["template"]["spec"]["containers"]
            given = {
                one["name"]: one.get("value") or secret.get(one["valueFrom"]["secretKeyRef"]["key"])
                for one in probes[role]["env"]
            }
            arguments = [(local | {"8420": free_port()}).get(part, part) for part in probes[role]["args"]]
            services[role] = spawn(*arguments, env={name: value for name, value in given.items() if value})
        kafka.produce(topic, [outcome(model, experiment="fraud") for model in ("v1", "v2")])
        for role, service in services.items():
            service.wait_until(lambda r=role: all(passes(r, each) for each in ("startup", "readiness", "liveness")))
            service.wait_until(lambda r=role: 'baseline="v2",challenger="v1"' in read(r, "/metrics").text)
        postgres.stop()
        assert [passes(role, "readiness") for role in services] == [True, False, False]
        assert all(passes(role, "liveness") for role in services)
        gate = read("api", "/v1/gate?experiment=fraud&challenger=v1")
        assert (gate.status_code, gate.json()["decision"]) == (200, "wait")
