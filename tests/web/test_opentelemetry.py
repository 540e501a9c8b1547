"""OpenTelemetry's own SDK and exporter, against a running service."""

import socket

import httpx
import numpy as np
import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import Resource

from tests.web.test_access import TOKENS, bearer

SETTINGS = """
[http]
upload_timeout = 2
[otlp]
segments = ["user.language"]
[experiments.assistant]
baseline = "small"
metric = "helpful"
guardrails = ["safe"]
metrics.helpful = { range = [1, 5], tolerance = 0.1 }
metrics.safe = { tolerance = 0.1 }
"""


def test_the_gate_decides_on_what_the_exporter_sends(spawn, tmp_path):
    (tmp_path / "otlp.toml").write_text(SETTINGS)
    tokens = {f"BETAWATCH_HTTP__{name.upper()}": token for name, token in TOKENS.items()}
    service = spawn("serve", "--config", "otlp.toml", env=tokens).wait_ready()
    slow = socket.create_connection(("127.0.0.1", httpx.URL(service.url).port), timeout=60)
    head = f"Host: localhost\r\nAuthorization: Bearer {TOKENS['write_token']}\r\nContent-Type: application/json"
    slow.sendall(f"POST /v1/logs HTTP/1.1\r\n{head}\r\nContent-Length: 9\r\n\r\n".encode())
    exporter = OTLPLogExporter(
        f"{service.url}/v1/logs", headers=bearer(TOKENS["write_token"]), compression=Compression.Gzip, timeout=60
    )
    provider = LoggerProvider(Resource.create({"service.name": "assistant"}))
    provider.add_log_record_processor(BatchLogRecordProcessor(exporter))
    logger, random = provider.get_logger("judge"), np.random.default_rng(0)
    grades = {model: 1 + random.binomial(4, p, 200) for model, p in {"small": 0.6, "large": 0.8, "tiny": 0.3}.items()}
    for i in range(200):
        logger.emit(body="a line that is no evaluation")
        for model, own in grades.items():
            about = {"gen_ai.request.model": model, "gen_ai.response.id": f"{model}-{i}", "user.language": "de"}
            helpful = {"gen_ai.evaluation.name": "helpful", "gen_ai.evaluation.score.value": float(own[i])}
            for score in (helpful, {"gen_ai.evaluation.name": "safe", "gen_ai.evaluation.score.label": "pass"}):
                logger.emit(event_name="gen_ai.evaluation.result", attributes=about | score)
    provider.force_flush()
    wordy = about | score | {"gen_ai.evaluation.explanation": "word " * 3400, "service.name": "wordy"}
    for i in range(512):  # one batch, of the default size
        logger.emit(event_name="gen_ai.evaluation.result", attributes=wordy | {"gen_ai.response.id": str(i)})
    provider.shutdown()

    def read(path, **params):
        return httpx.get(service.url + path, params=params, headers=bearer(TOKENS["read_token"]), timeout=60).json()

    assert read("/v1/rejects")["rejects"] == []
    assert (
        read("/v1/comparisons", experiment="wordy", metric="safe")["metrics"]["safe"]["models"]["tiny"]["count"] == 512
    )
    with slow:
        assert slow.recv(1000).startswith(b"HTTP/1.1 503")  # which exporters retry, unlike 408
    found = read("/v1/comparisons", experiment="assistant", segment="user.language=de")["metrics"]["helpful"]["models"]
    assert {model: (one["count"], one["value"]) for model, one in found.items()} == {
        model: (200, pytest.approx(own.mean())) for model, own in grades.items()
    }
    gates = [read("/v1/gate", experiment="assistant", challenger=model) for model in ("large", "tiny")]
    assert [gate["decision"] for gate in gates] == ["pass", "fail"], gates
