import json
import signal
import socket
import sys
from pathlib import Path

import httpx
import pytest

from betawatch.cli.main import main
from tests.rig import Rig, pairs, summed
from tests.servers import free_port


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run the command in this process, and give its exit status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["betawatch", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run_command


def test_help_lists_every_command(run):
    status, out, _ = run("--help")
    assert status == 0
    assert all(
        f"\n  {name} " in out for name in ("demo", "serve", "examples", "compare", "report", "gate", "rejects", "db")
    )


def test_report_gives_the_document_and_a_sampled_estimate_near_the_exact_one(run, database, db_url):
    rig = Rig(database)
    rig.send(*pairs(1, 1, 3, 3))
    arguments = "report", "--db", db_url, "--json", "--margin", 0.1, "--samples", 200_000, "--seed", 5
    first, again = (json.loads(run(*arguments)[1])["comparisons"][0] for _ in range(2))
    assert first == again == {**rig.comparison(margins=[0.1]), "sampled": first["sampled"]}
    assert first["sampled"]["confidence"] == pytest.approx(184 / 221, abs=0.004)
    assert first["sampled"]["margins"][0]["confidence"] == pytest.approx(0.6905, abs=0.004)


def test_names_stay_text_in_a_terminal(run, database, db_url):
    name = "[red]:smile:\x1b[2J\nv2"
    Rig(database).send(summed("v1", 5, 9), summed(name, 8, 9), {name: 1}, {"model": name, "correct": name})
    for command in (["report"], ["rejects", "list"], ["report", "--baseline", "none"]):
        _, out, err = run(*command, "--db", db_url)
        assert "\x1b" not in out + err
        assert "[red]:smile:\\x1b[2J\\nv2" in out + err


def test_a_mistyped_database_is_an_error_and_no_new_file(run, tmp_path):
    status, out, err = run("report", "--db", "typo.db")
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert "there is no database at typo.db" in err


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("--margin", "between -1 and 1, in the units of accuracy; 0.02 is 2 percentage points"),
        ("--tolerance", "tolerance: give at least 0 and less than 1, in the units of accuracy"),
    ],
)
def test_percentage_points_are_refused_with_the_flag_and_the_unit(run, flag, said):
    status, _, err = run("compare", Path(__file__).parents[2] / "examples" / "results.csv", flag, 5)
    assert status == 2
    assert said in err


def test_the_list_counts_answers_that_have_only_scores(run, database, db_url):
    Rig(database).under(baseline="A").send(*({"model": model, "scores": {"latency_ms": 40}} for model in "AAB"))
    assert run("experiments", "list", "--db", db_url)[1].splitlines()[-1].split()[:4] == ["default", "2", "3", "0"]


def test_rejects_keep_their_exact_bytes(run, database, db_url):
    Rig(database).send(b"\xff\x00")
    [reject] = json.loads(run("rejects", "list", "--json", "--db", db_url)[1])["rejects"]
    assert reject["payload_base64"] == "/wA="
    assert run("rejects", "replay", "--db", db_url)[:2] == (0, "Counted: 0. Still rejected: 1.\n")


def test_verify_exits_with_1_on_a_difference(run, database, db_url):
    rig = Rig(database)
    rig.send(*pairs(1, 0, 0, 0))
    assert run("db", "verify", "--db", db_url)[0] == 0
    rig.sql("UPDATE totals SET n = n + 1 WHERE model = 1")
    status, out, _ = run("db", "verify", "--db", db_url)
    assert status == 1
    assert "the views count 2 outcomes of 'A', not 1" in out


@pytest.mark.parametrize(("typed", "status"), [("default", 0), ("other", 2)])
def test_deleting_needs_the_name_typed(run, database, db_url, monkeypatch, typed, status):
    Rig(database).send(summed("A", 1, 1))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("betawatch.cli.experiments.prompt", lambda *_, **__: typed)
    assert run("experiments", "delete", "default", "--db", db_url)[0] == status
    assert ("default" in run("experiments", "list", "--db", db_url)[1]) == bool(status)


def test_serve_counts_publishes_prunes_and_ends_cleanly(spawn, database, db_url):
    service = spawn(
        "serve", "--db", db_url, "--interval", 0.1, env={"BETAWATCH_RETENTION__EXAMPLES": "1s"}
    ).wait_ready()
    assert httpx.post(f"{service.url}/v1/events", json=pairs(1, 1, 3, 3), trust_env=False).json()["accepted"] == 16
    service.wait_until(lambda: "B > A: 0.8125" in service.log and "expired 8 examples" in service.log)
    assert service.stop() == 0
    assert Rig(database).sql("SELECT confidence FROM comparisons") == [(pytest.approx(184 / 221),)]


def test_serve_waits_for_its_database_and_logs_no_password(spawn):
    service = spawn("serve", "--db", f"postgresql://me:hunter2@127.0.0.1:{free_port()}/db")
    service.wait_until(lambda: service.get("/healthz") and "publisher: database" in service.log)
    answer = service.get("/readyz")
    assert (answer.status_code, service.stop(using=signal.SIGINT)) == (503, 0)
    assert "hunter2" not in service.log + answer.text


def test_serve_names_settings_that_apply_to_no_experiment(spawn, database, db_url, tmp_path):
    Rig(database).send(*({"experiment": name, "model": "A", "correct": True} for name in ("ranking", "spam")))
    (tmp_path / "own.toml").write_text("".join(f"[experiments.{name}]\n" for name in ("rankign", "spam", "spam2")))
    service = spawn("serve", "--db", db_url, "--config", "own.toml").wait_ready()
    assert [line.partition(" WARNING ")[2] for line in service.log.splitlines() if "has settings" in line] == [
        "the experiment 'rankign' has settings but no events yet; did you mean 'ranking'?",
        "the experiment 'spam2' has settings but no events yet",
    ]


def test_a_port_in_use_is_named(spawn):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        service = spawn("serve", "--port", taken.getsockname()[1])
        assert service.wait() == 2
    assert "Address already in use; choose another" in service.log


def test_the_demo_says_that_it_is_simulated_and_leaves_nothing(spawn, tmp_path):
    (tmp_path / "tmp").mkdir()
    demo = spawn("demo", env={"TMPDIR": str(tmp_path / "tmp")})
    demo.wait_until(lambda: "Started to roll out 'v2'" in demo.log and demo.get("/v1/experiments"))
    assert demo.stop() == 0
    assert len(demo.log.splitlines()) < 8 and "WARNING" not in demo.log
    assert f"simulated. Open {demo.url}" in demo.log
    assert [path.name for path in tmp_path.rglob("*") if path.suffix != ".log"] == ["tmp"]
