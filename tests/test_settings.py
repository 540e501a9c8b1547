from pathlib import Path

import pytest

from betawatch.errors import BadInput
from betawatch.settings.loading import load_settings


@pytest.fixture
def load(tmp_path):
    def load_text(text, flags=None, encoding="utf-8"):
        (tmp_path / "settings.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "settings.toml", flags)

    return load_text


def test_the_shipped_example_loads():
    fraud = load_settings(Path(__file__).parent.parent / "config/betawatch.toml").experiment("fraud")
    assert (fraud.baseline, fraud.label_delay, fraud.windows) == ("v1", 7200, ("1h", "24h"))


def test_flags_override_variables_which_override_the_file(load, monkeypatch):
    monkeypatch.setenv("BETAWATCH_HTTP__PORT", "2")
    monkeypatch.setenv("BETAWATCH_INTERVAL", "2")
    monkeypatch.setenv("BETAWATCH_KAFKA__TOPICS", '["a", "b"]')
    settings = load('interval = 1\n[http]\nport = 1\nhost = "::1"', {"interval": "3", "http": {"port": None}})
    assert (settings.http.host, settings.http.port, settings.interval, settings.kafka.topics) == (
        "::1",
        2,
        3,
        ("a", "b"),
    )


def test_an_experiment_overrides_the_defaults_key_by_key(load):
    settings = load(
        "[defaults]\nfloor = 0.5\ntolerance = 0.1\nsplit = {a = 1, b = 1}\n"
        "[experiments.Own]\nfloor = 0.7\nsplit = {c = 1, d = 1}"
    )
    own = settings.experiment("Own")
    assert (own.floor, own.tolerance, set(own.split), settings.experiment("other").floor) == (0.7, 0.1, {"c", "d"}, 0.5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("intreval = 5", "intreval: no such key"),
        ("[experiments.fraud]\nbasline = 'v1'", "experiments.fraud.basline: no such key"),
        ("[limits]\nmodel = 5", "limits.model: no such key"),
        ("[defaults]\nlabel_delay = '2 hours'", "not a duration"),
        ("[defaults]\nwindows = ['10s']", "at least a minute"),
        ("[defaults]\nfloor = 85", "floor must lie between 0 and 1"),
        ("interval = ", "not valid TOML"),
        ("[http]\nwrite_tokn = 'hunter2'", "write_tokn"),
        ("database = ['hunter2']", "database"),
    ],
)
def test_a_mistake_is_named_and_its_value_is_not_shown(load, text, words):
    with pytest.raises(BadInput, match=words) as raised:
        load(text)
    assert "hunter2" not in str(raised.value)


def test_a_misspelt_variable_is_named_but_those_of_kubernetes_are_not_ours(monkeypatch):
    for name, value in {
        "PORT": "tcp://service:8420",
        "SERVICE_HOST": "service",
        "API_PORT_8420_TCP_PORT": "8420",
    }.items():
        monkeypatch.setenv(f"BETAWATCH_{name}", value)
    assert load_settings().http.port == 8420
    monkeypatch.setenv("BETAWATCH_HTTP_PORT", "1")
    with pytest.raises(BadInput, match="BETAWATCH_HTTP_PORT"):
        load_settings()


@pytest.mark.parametrize("name", ["v1→v2", "modèle"])
def test_a_short_utf8_file_is_not_taken_for_another_encoding(load, name):
    assert load(f'[defaults]\nbaseline = "{name}"\n', encoding="utf-8").defaults.baseline == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_loads_as_windows_saves_it(load, encoding):
    assert (
        load('[experiments."prüfung"]\r\nbaseline = "größe"\r\n', encoding=encoding).experiment("prüfung").baseline
        == "größe"
    )
