import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families
from scipy import stats

from betawatch.service.deciding import Proposal, decide
from storage.ingestion import positions
from tests.web.rig import NOON, Api, counts, pairs

ROOT = Path(__file__).resolve().parents[2]
RULES = ROOT / "config" / "prometheus-rules.yml"
ODD_NAME = 'a "quoted"\\name\nwith a line'


def scrape(api):
    """By name, then by the values of the labels in the order of their names."""
    response, found = api.http.get("/metrics"), {}
    assert response.status_code == 200
    for family in text_string_to_metric_families(response.text):
        for name, labels, value, *_ in family.samples:
            found.setdefault(name.removeprefix("betawatch_"), {})[tuple(labels[key] for key in sorted(labels))] = value
    return found


def fill(api):
    api.send(pairs(100, 60, 2, 10), experiment=ODD_NAME)
    api.http.post("/v1/events", content="nonsense")
    with api.runtime.database.write() as transaction:
        positions.write_lag(transaction, [positions.Lag("t", 3, 100, 7, NOON)])
    api.publish()
    return api


def promtool(*arguments, text=None):
    if not shutil.which("promtool"):
        pytest.skip("install promtool, which comes with Prometheus")
    done = subprocess.run(["promtool", *map(str, arguments)], input=text, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr


def test_any_process_reports_the_figures_in_the_database(api):
    fill(api)
    other = Api(api.runtime.database, probes_only=True)
    other.now += 4
    found, pair = scrape(other), ("a", "b", ODD_NAME)
    assert found["model_successes"] == {(ODD_NAME, "a"): 160, (ODD_NAME, "b"): 102}
    assert found["paired_confidence"] == {pair: pytest.approx(stats.beta(61, 3).cdf(0.5))}
    assert (found["verdict"], found["materially_worse"]) == ({(*pair, "worse"): 1}, {pair: 1})
    assert found["alerts_firing"] == {(ODD_NAME, "worse", "warning"): 1}
    assert (found["events_accepted_total"], found["events_rejected_total"]) == ({(): 344}, {(): 1})
    assert found["consumer_lag"] == {("3", "t"): 7}
    assert (found["last_publication_age_seconds"], found["publisher_alive"]) == ({(): 4}, {(): 1})
    assert (found["commit_seconds_count"], scrape(api)["commit_seconds_count"]) == ({(): 0}, {(): 2})


def test_a_regression_has_no_right_or_wrong_answers(sqlite):
    api = Api(sqlite, defaults={"task": "regression"})
    api.send([{"model": "a", "prediction": 1.5, "label": 2}, {"model": "a", "example_id": 1, "prediction": 1.5}])
    found = scrape(api)
    assert found["model_pending"] == {("default", "a"): 1} and not found.get("model_failures")


def test_the_series_follow_the_metric_and_the_guardrails_until_the_challenger_is_retired(sqlite):
    chosen = {"baseline": "a", "metric": "helpful", "guardrails": ["safe"], "metrics": {"helpful": {"range": [1, 5]}}}
    api = Api(sqlite, defaults=chosen)
    api.send(
        [
            {"model": model, "example_id": i, "scores": {"helpful": grade, "safe": i % 2 < safe, "brief": True}}
            for i in range(400)
            for model, grade, safe in (("a", 3, 2), ("b", 4, 1))
        ]
    )
    api.publish()
    found, pair = scrape(api), ("a", "b", "default")
    values = {("helpful", "a"): 3, ("helpful", "b"): 4, ("safe", "a"): 1, ("safe", "b"): 0.5}
    assert found["metric_value"] == {("default", *key): pytest.approx(value) for key, value in values.items()}
    assert found["difference"] == {pair: pytest.approx(1, abs=0.02)}
    assert (found["materially_worse"], found["guardrail_worse"]) == ({pair: 0}, {(*pair, "safe"): 1})
    decide(api.runtime, api.runtime.settings, "default", Proposal(action="retire", model="b"), "test")
    api.now += 10
    api.publish()
    assert scrape(api)["guardrail_worse"] == {(*pair, "safe"): 0}


@pytest.mark.parametrize(("topic", "ages"), [("t", {("3", "t"): 300}), ("another", None)])
def test_an_unread_topic_has_series_only_while_the_settings_name_it(sqlite, topic, ages):
    api = fill(Api(sqlite, kafka={"bootstrap_servers": "127.0.0.1:9092", "topics": [topic]}))
    api.now += 300  # the rules about a partition need seven minutes
    assert scrape(api).get("consumer_report_age_seconds") == ages


def test_metrics_answer_while_the_database_is_away(absent):
    api = Api(absent)
    api.runtime.checks["consumer"] = lambda: None
    found = scrape(api)
    assert found["ready"] == {("database",): 0, ("consumer",): 1}
    assert "events_accepted_total" not in found


def test_a_flood_of_names_adds_no_series_and_displaces_none(sqlite):
    api = Api(sqlite, http={"metrics_models": 4}, experiments={"configured": {}})
    for name in ("first", *(f"flood{i}" for i in range(10)), "configured"):
        api.send([counts("a", 450, 50), counts("b", 0, 500)], experiment=name)
    api.publish()
    found = scrape(api)
    assert {experiment for experiment, _ in found["model_successes"]} == {"first", "configured"}
    assert found["experiments_omitted"] == {(): 10}
    assert {labels[0]: n for labels, n in found["alerts_firing"].items()} == {
        "first": 1,
        "configured": 1,
        "__other__": 10,
    }


def test_promtool_accepts_the_metrics_and_the_rules(sqlite):
    promtool("check", "metrics", text=fill(Api(sqlite)).http.get("/metrics").text)
    promtool("check", "rules", RULES)


def test_the_rules_and_the_manual_name_the_metrics_that_exist(sqlite):
    text = fill(Api(sqlite)).http.get("/metrics").text
    families = {name for name in re.findall(r"# TYPE (betawatch_\w+)", text) if not name.endswith("_created")}
    assert set(re.findall(r"betawatch_\w+", RULES.read_text())) <= set(re.findall(r"^betawatch_\w+", text, re.M))
    assert set(re.findall(r"betawatch_\w+", (ROOT / "docs" / "metrics.md").read_text())) == families


def test_the_rules_fire_once_however_many_processes_report(tmp_path):
    def series(name, values, labels=""):
        return [{"series": f'{name}{{job="betawatch",instance="{i}"{labels}}}', "values": values} for i in "xy"]

    def firing(time, name, labels):
        query = f'count by (severity) (ALERTS{{alertname="{name}",alertstate="firing"}})'
        return {"expr": query, "eval_time": time, "exp_samples": [{"labels": one, "value": 1} for one in labels]}

    critical = ['{severity="critical"}']
    case = {
        "interval": "1m",
        "input_series": [
            *series("up", "1x9 stale"),
            *series("betawatch_publisher_alive", "1x9 0x20"),
            *series("betawatch_alerts_firing", "1x9 stale", ',experiment="e",kind="worse",severity="critical"'),
            *series("betawatch_alerts_firing", "1x30", ',experiment="e",kind="better",severity="info"'),
        ],
        "promql_expr_test": [
            firing("12m", "BetawatchNoPublisher", []),
            firing("20m", "BetawatchNoPublisher", critical),
            firing("12m", "BetawatchAbsent", []),
            firing("20m", "BetawatchAbsent", critical),
            firing("12m", "BetawatchAlert", critical),
            firing("20m", "BetawatchAlert", []),
        ],
    }
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": [case]}))
    promtool("test", "rules", tmp_path / "test.yml")
