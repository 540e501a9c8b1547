import json
import logging
import shutil
import threading
import time
from base64 import b64encode
from contextlib import contextmanager

import httpx
import pytest
import requests
from pydantic import ValidationError
from standardwebhooks import Webhook

from betawatch.alerts.acknowledging import Acknowledge, acknowledge
from betawatch.alerts.delivery.courier import Courier
from betawatch.errors import BadInput
from betawatch.settings import Settings
from storage.publishing.deliveries import backlogs
from tests.alerts.site import HOUR, MINUTE, counts
from tests.servers import Process, free_port, wait_until

pytestmark = pytest.mark.slow

SECRET = "whsec_" + b64encode(b"a key that is only for tests").decode()


def start(site, *receivers, challenger="B", **settings):
    """Make `worse` fire, and give the receivers' lanes."""
    site.restart({"notify": receivers, **settings})
    site.send(counts("A", 450, 500), counts(challenger, 300, 500))
    assert site.tick() == ["worse"]
    return Courier(site.runtime).lanes


def mend(site, challenger="B"):
    site.now += MINUTE
    site.send(counts("A", 90_000, 100_000), counts(challenger, 90_200, 100_000))
    assert site.tick() == []


def drain(lane):
    while lane.step():
        pass


@contextmanager
def couriers(site, n):
    stop = threading.Event()
    threads = [threading.Thread(target=Courier(site.runtime).run, args=(stop,)) for _ in range(n)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def test_a_webhook_is_signed_afresh_for_each_try_under_one_id(site, inbox):
    site.now = time.time() - 10
    [lane] = start(site, {"type": "webhook", "url": inbox.url, "secret": SECRET, "headers": {"X-Team": "fraud"}})
    inbox.answer = lambda letter: (500 if len(inbox.letters) == 1 else 204, {})
    for _ in range(4):
        lane.step()
        site.now += 2
    first, second = inbox.letters
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert first.headers["webhook-signature"] != second.headers["webhook-signature"]
    assert second.headers["x-team"] == "fraud"
    for letter in inbox.letters:
        assert Webhook(SECRET).verify(letter.body, letter.headers)["message"] == site.alerts()[0].message
    assert site.undelivered() == 0


def test_retries_back_off_and_firing_arrives_before_resolved(any_site, inbox):
    site, tries = any_site, []
    [lane] = start(site, {"type": "webhook", "url": inbox.url})
    mend(site)
    began = site.now
    inbox.answer = lambda letter: (tries.append(site.now - began), (503 if len(tries) <= 5 else 200, {}))[1]
    for _ in range(33):
        drain(lane)
        site.now += 1
    assert tries == [0, 1, 3, 7, 15, 31, 31]
    assert [letter.json["state"] for letter in inbox.letters] == ["firing"] * 6 + ["resolved"]
    assert len({letter.headers["webhook-id"] for letter in inbox.letters}) == 2


def test_retry_after_is_honoured_and_a_redirect_is_not_followed(site, inbox):
    [lane] = start(site, {"type": "webhook", "url": inbox.url})
    inbox.answer = lambda letter: (429, {"retry-after": "120"})
    for wait in (0, 119):
        site.now += wait
        lane.step()
    assert len(inbox.letters) == 1
    inbox.answer = lambda letter: (307, {"location": "/elsewhere"})
    site.now += 1
    lane.step()
    assert ([letter.path for letter in inbox.letters], site.undelivered()) == (["/hook"] * 2, 1)


def test_a_message_that_is_always_refused_holds_up_no_other(site, inbox):
    [lane] = start(site, {"type": "webhook", "url": inbox.url})
    site.send(counts("C", 100, 500))
    site.tick()
    inbox.answer = lambda letter: (400 if letter.json["model"] == "B" else 200, {})
    for _ in range(2):
        lane.step()
        site.now += 1
    assert "C" in [letter.json["model"] for letter in inbox.letters]
    assert site.undelivered() == 1


def test_each_receiver_gets_only_what_is_routed_to_it(site, inbox):
    routes = {
        "all": {},
        "drops": {"kinds": ["drop"]},
        "others": {"experiments": ["other"]},
        "pager": {"kinds": ["worse"], "experiments": ["default"], "send_resolved": False},
    }
    lanes = start(site, *({"type": "webhook", "url": f"{inbox.url}/{name}", **own} for name, own in routes.items()))
    mend(site)
    for lane in lanes:
        drain(lane)
    got = [(letter.path.removeprefix("/hook/"), letter.json["state"]) for letter in inbox.letters]
    assert got == [("all", "firing"), ("all", "resolved"), ("pager", "firing")]


def test_messages_for_a_removed_receiver_are_dropped_after_an_hour(site, inbox):
    start(site, {"type": "webhook", "url": inbox.url}, {"type": "webhook", "name": "old", "url": inbox.url})
    site.restart({"notify": [{"type": "webhook", "url": inbox.url}]})
    site.tick(HOUR + 1)
    with site.database.read() as snapshot:
        assert backlogs(snapshot) == [("webhook", 1, None)]


def test_a_hanging_receiver_delays_no_other_and_two_couriers_send_once(any_site, inbox):
    site, released = any_site, threading.Event()
    inbox.answer = lambda letter: (letter.path == "/hook/slow" and released.wait(30), (200, {}))[1]
    receivers = [{"type": "webhook", "url": f"{inbox.url}/{name}", "timeout": 60} for name in ("slow", "quick")]
    start(site, *receivers, interval=0.05)
    with couriers(site, 2):
        wait_until(lambda: site.undelivered() == 1)
        site.send(counts("C", 100, 500))
        site.tick()
        wait_until(lambda: sum(letter.path == "/hook/quick" for letter in inbox.letters) == 2, 10)
        released.set()
        wait_until(lambda: site.undelivered() == 0)
    assert len(inbox.letters) == 4


def test_no_secret_reaches_a_log_or_the_database(site, inbox, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    inbox.answer = lambda letter: (500, {})
    places = [f"user:hunter2@{address}/hunter2?key=hunter2" for address in (inbox.address, f"127.0.0.1:{free_port()}")]
    receivers = [{"type": "apprise", "url": f"json://{place}", "group_wait": 0} for place in places]
    for place in places:
        receivers.append({"type": "webhook", "url": f"http://{place}", "secret": SECRET, "headers": {"K": "hunter2"}})
        receivers.append({"type": "alertmanager", "url": f"http://{place}"})
    for lane in start(site, *receivers):
        lane.step()
    assert caplog.text.count("will try again") == 6
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("betawatch.db*")).decode("latin-1")
    assert "it answered HTTP 500" in stored
    for text in (caplog.text, stored, repr(site.runtime.settings)):
        assert "hunter2" not in text
        assert SECRET[6:] not in text


@pytest.mark.parametrize(
    ("receiver", "advice"),
    [
        ({"type": "webhook"}, "needs `url`"),
        ({"type": "webhook", "url": "hunter2"}, "http://"),
        ({"type": "webhook", "url": "http://a:hunter2"}, "http://"),
        ({"type": "webhook", "url": "http://a", "secret": "hunter2"}, "base64"),
        ({"type": "webhook", "url": "http://a", "headers": {"K": "hunter2\n"}}, "line break"),
        ({"type": "kafka", "topic": "a", "url": "hunter2"}, "takes no `url`"),
        ({"type": "kafka", "topic": "a"}, "needs brokers"),
        ({"type": "apprise", "url": "nosuch://hunter2"}, "Apprise cannot read"),
    ],
)
def test_a_receiver_that_can_never_work_is_refused_at_the_start_without_its_secret(site, receiver, advice):
    with pytest.raises((ValidationError, BadInput), match=advice) as refusal:
        site.runtime.settings = Settings.model_validate({"notify": [receiver]})
        Courier(site.runtime)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("service", ["slack", "discord", "html"])
def test_a_models_name_pages_nobody_and_stays_text(site, inbox, monkeypatch, service):
    # Apprise's own code formats the message. Whatever it then asks for goes to the inbox.
    request = requests.Session.request
    monkeypatch.setattr(
        requests.Session, "request", lambda self, method, url, **rest: request(self, method, inbox.url, **rest)
    )
    url = {
        "slack": "slack://T00000000/B00000000/abcdefghijklmnopqrstuvwx?image=no",
        "discord": f"discord://{'1' * 24}/{'t' * 64}?format=markdown",
        "html": f"json://{inbox.address}/?format=html",
    }[service]
    [lane] = start(
        site, {"type": "apprise", "url": url, "group_wait": 0}, challenger="<!channel> @everyone <b>x</b> [a](b) &lt;"
    )
    lane.step()
    [letter] = inbox.letters
    text = json.dumps(letter.json, ensure_ascii=False)
    assert all(word in text for word in ("channel", "everyone", "300/500"))
    assert not [markup for markup in ("<!channel", "@everyone", "<b>", "[a](b)", "&lt;") if markup in text]


def test_a_kafka_topic_gets_firing_then_resolved_under_one_key(site, kafka):
    topic = kafka.create_topic(partitions=3)
    [lane] = start(site, {"type": "kafka", "topic": topic}, kafka={"bootstrap_servers": kafka.bootstrap})
    mend(site)
    drain(lane)
    lane.receiver.close()
    records = kafka.read(topic)
    assert [json.loads(record.value)["state"] for record in records] == ["firing", "resolved"]
    assert [json.loads(record.key) for record in records] == [["default", "worse", "B", "A", None, None]] * 2


@pytest.fixture
def alertmanager(tmp_path):
    program = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
    if program is None:
        pytest.skip("install prometheus-alertmanager")
    config, address = tmp_path / "alertmanager.yml", f"127.0.0.1:{free_port()}"
    config.write_text("route: {receiver: nobody}\nreceivers: [{name: nobody}]\n")
    flags = {
        "config.file": config,
        "storage.path": tmp_path,
        "web.listen-address": address,
        "cluster.listen-address": "",
    }

    def is_up():
        try:
            return httpx.get(f"http://{address}/-/ready", trust_env=False).is_success
        except httpx.TransportError:
            return False

    with Process([program, *(f"--{flag}={value}" for flag, value in flags.items())], tmp_path / "am.log") as process:
        process.wait_until(is_up)
        yield f"http://{address}"


def test_an_acknowledged_alert_runs_out_at_alertmanager_and_returns_when_the_acknowledgement_ends(site, alertmanager):
    def ends_after(seconds):
        site.tick(seconds)
        drain(lane)
        return [alert["endsAt"] for alert in httpx.get(f"{alertmanager}/api/v2/alerts", trust_env=False).json()]

    # Our clock starts in Alertmanager's past, so that the first message has two seconds left there.
    site.now = time.time() - 5 * MINUTE
    [lane] = start(site, {"type": "alertmanager", "url": alertmanager})
    site.now = time.time() - 4 * MINUTE + 2
    drain(lane)
    acknowledge(site.runtime, site.runtime.settings, Acknowledge(site.alerts()[0].id, "3m"), "ann")
    wait_until(lambda: not httpx.get(f"{alertmanager}/api/v2/alerts", trust_env=False).json())
    assert [len(ends_after(seconds)) for seconds in (MINUTE, MINUTE, 2 * MINUTE)] == [0, 0, 1]


def test_alertmanager_receives_keeps_and_resolves_an_alert(site, alertmanager):
    def active():
        return httpx.get(f"{alertmanager}/api/v2/alerts", trust_env=False).json()

    # Our clock starts in Alertmanager's past, so that the first message has a minute left and the last ends by now.
    site.now, name = time.time() - 3 * MINUTE, 'org/model "β"-2'
    [lane] = start(site, {"type": "alertmanager", "url": alertmanager}, challenger=name)
    drain(lane)
    [first] = active()
    assert first["labels"] == {
        "alertname": "betawatch_worse",
        "kind": "worse",
        "severity": "warning",  # the baseline is a guess
        "experiment": "default",
        "model": name,
        "baseline": "A",
    }
    assert first["annotations"]["summary"] == site.alerts()[0].message
    site.now += MINUTE
    drain(lane)
    [kept] = active()
    assert kept["startsAt"] == first["startsAt"]
    assert kept["endsAt"] > first["endsAt"]
    mend(site, name)
    drain(lane)
    assert active() == []
