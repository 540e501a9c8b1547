import json
import re
import shutil
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from storage.database import Database
from storage.ingestion import positions
from tests.dashboard.rig import QUICK, pairs, post

DASHBOARD = json.loads((Path(__file__).parents[2] / "config/grafana-dashboard.json").read_text())
TARGETS = [target for panel in DASHBOARD["panels"] for target in panel["targets"]]


def test_queries_use_only_metrics_and_labels_that_the_service_has(spawn, tmp_path):
    service = spawn(*QUICK).wait_ready()
    post(service, pairs("grafana", (100, 80, 5, 15)))
    with closing(Database(str(tmp_path / "betawatch.db"))) as database, database.write() as transaction:
        positions.write_lag(transaction, [positions.Lag("events", 0, 5, 7, time.time())])
    service.wait_until(lambda: service.get("/v1/alerts").json()["alerts"])
    families = text_string_to_metric_families(service.get("/metrics").text)
    labels = {sample.name: set(sample.labels) for family in families for sample in family.samples}

    variable = DASHBOARD["templating"]["list"][1]["query"]
    for target in [*TARGETS, {"expr": variable, "legendFormat": "{{experiment}}"}]:
        query = target["expr"]
        metrics = re.findall(r"betawatch_\w+", query)
        used = re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))
        used += re.findall(r"(\w+)(?:=~|!=|=)\"", query) + re.findall(r"{{(\w+)}}", target["legendFormat"])
        assert metrics
        assert set(metrics) <= labels.keys(), query
        assert set(used) <= set.union(*(labels[metric] for metric in metrics)), query


@pytest.mark.parametrize("series", ["betawatch_difference", "betawatch_metric_value"])
def test_figures_in_a_metrics_own_units_are_shown_as_plain_numbers(series):
    [panel] = [panel for panel in DASHBOARD["panels"] if series in panel["targets"][0]["expr"]]
    assert panel["fieldConfig"]["defaults"]["unit"] == "none"


def test_queries_are_valid_promql(tmp_path):
    promtool = shutil.which("promtool") or pytest.skip("install promtool: apt-get install prometheus")
    queries = [target["expr"].replace("$__rate_interval", "5m").replace("$experiment", ".+") for target in TARGETS]
    rules = [{"record": f"panel_{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    checked = subprocess.run([promtool, "check", "rules", tmp_path / "rules.yml"], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
