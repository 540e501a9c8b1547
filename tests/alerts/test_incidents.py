"""What people hear of a regression. Every service is played by an inbox on loopback."""

import json
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
import requests
from typer.testing import CliRunner

from betawatch.alerts.acknowledging import Acknowledge, acknowledge
from betawatch.alerts.delivery.courier import Courier
from betawatch.cli.alerts import app
from storage.publishing.deliveries import add_deliveries
from tests.alerts.site import HOUR, MINUTE, counts
from tests.alerts.test_delivery import drain

pytestmark = pytest.mark.slow

PAGERDUTY, OPSGENIE, SPLUNK = "pagerduty://route@key", "opsgenie://key", "splunk://route@key"


@pytest.fixture(autouse=True)
def all_to_the_inbox(inbox, monkeypatch):
    stream, request = httpx.Client.stream, requests.Session.request

    def moved(url):
        return f"http://{inbox.address}/{str(url).partition('://')[2].removeprefix(inbox.address + '/')}"

    monkeypatch.setattr(httpx.Client, "stream", lambda self, how, url, **rest: stream(self, how, moved(url), **rest))
    monkeypatch.setattr(
        requests.Session, "request", lambda self, method, url, **rest: request(self, method, moved(url), **rest)
    )


class Desk:
    """A site whose challenger B is held against A and a floor of one half."""

    def __init__(self, site, inbox, url=None, *others, **options):
        self.site, self._inbox = site, inbox
        self._settings = {
            "notify": [{"type": "apprise", "url": url or f"json://{inbox.address}/chat", **options}, *others]
        }
        self.restart()

    def restart(self, **alerts):
        self.site.restart(self._settings, baseline="A", floor=0.5, alerts=alerts)
        self.lanes = Courier(self.site.runtime).lanes

    def send(self, right, total=500, model="B", **fields):
        self.site.send(counts("A", total * 0.9, total, **fields), counts(model, right, total, **fields))
        self.site.tick()

    def hear(self, after=MINUTE):
        """The letters that come once this much time has passed."""
        before = len(self._inbox.letters)
        self.site.tick(after)
        for lane in self.lanes:
            drain(lane)
        return self._inbox.letters[before:]

    def titles(self, after=MINUTE):
        return [letter.json["title"] for letter in self.hear(after)]

    def acknowledge(self, length=None):
        [worse] = [alert for alert in self.site.alerts("worse", state="firing") if not alert.segment]
        return acknowledge(
            self.site.runtime, self.site.runtime.settings, Acknowledge(worse.id, length, "rolling back"), "on-call"
        )

    def fail_on_a_segment(self, country="DE"):
        self.site.send(counts("A", 85_000, 100_000), counts("B", 85_000, 100_000))
        self.send(300, segments={"country": country})


def test_one_regression_is_one_notification_and_one_resolution_while_a_webhook_gets_each_alert(any_site, inbox):
    desk = Desk(any_site, inbox, None, {"type": "webhook", "url": inbox.url})
    desk.send(300, segments={"country": "DE"})
    assert [letter.path for letter in desk.hear(5)] == ["/hook"] * 2
    desk.send(0, 1000)
    [chat, hook] = desk.hear(10)
    alerts = {(alert.kind, alert.segment): alert for alert in any_site.alerts()}
    worse = alerts["worse", None]
    assert (len(alerts), {alert.incident for alert in alerts.values()}) == (3, {hook.json["incident"]})
    assert (chat.json["title"], chat.json["type"]) == ("Firing: worse, below_floor in default", "failure")
    assert chat.json["message"].splitlines() == [
        worse.message,
        "Evidence: http://127.0.0.1:8420/?experiment=default&baseline=A&challenger=B&metric=accuracy",
        "Failing examples: http://127.0.0.1:8420/?experiment=default&baseline=A&challenger=B&metric=accuracy"
        "&model=B#examples",
        f"To acknowledge: betawatch alerts ack {worse.id}",
        f"Also below_floor: {alerts['below_floor', None].message}",
        f"Also worse: {alerts['worse', 'country=DE'].message}",
    ]
    desk.restart(off=["below_floor"])
    assert [letter.path for letter in desk.hear()] == ["/hook"]
    desk.restart(retired=["B"])
    assert [letter.json.get("title") for letter in desk.hear()] == [
        "Resolved: worse, below_floor in default",
        None,
        None,
    ]
    assert any_site.undelivered() == 0


@pytest.mark.parametrize(("later", "titles"), [(HOUR, []), (4 * HOUR, ["Firing: below_floor in default"])])
def test_a_later_alert_of_the_same_model_is_news_only_after_hours(site, inbox, later, titles):
    desk = Desk(site, inbox)
    desk.restart(off=["below_floor", "silent"])
    desk.send(100)
    assert desk.titles() == ["Firing: worse in default"]
    site.now += later
    desk.restart(off=["silent"])
    assert site.tick() == ["below_floor", "worse"]
    assert desk.titles() == titles


def test_another_model_and_a_graver_alert_are_news(site, inbox):
    desk = Desk(site, inbox)
    desk.fail_on_a_segment()
    assert [letter.json["type"] for letter in desk.hear()] == ["warning"]
    desk.send(60_000, 100_000)
    assert [letter.json["type"] for letter in desk.hear()] == ["failure"]
    desk.send(300, model="C")
    [letter] = desk.hear()
    assert letter.json["message"].startswith("'C' is worse")


@pytest.mark.parametrize("send_resolved", [True, False])
def test_an_incident_that_ends_before_it_is_sent_is_still_told(site, inbox, send_resolved):
    desk = Desk(site, inbox, send_resolved=send_resolved)
    desk.send(300)
    desk.restart(retired=["B"])
    assert desk.titles() == ["Firing: worse in default", "Resolved: worse in default"][: 1 + send_resolved]
    assert site.undelivered() == 0


def test_a_receiver_hears_of_its_own_kind_though_another_opened_the_incident(site, inbox):
    desk = Desk(site, inbox, kinds=["below_floor"])
    desk.send(300)
    assert desk.titles() == []
    desk.send(0, 1000)
    assert desk.titles() == ["Firing: below_floor in default"]
    desk.restart(off=["below_floor"])
    assert desk.titles() == ["Resolved: below_floor in default"]


def test_an_acknowledgement_stops_notifications_until_it_runs_out(any_site, inbox):
    desk = Desk(any_site, inbox, None, {"type": "alertmanager", "url": f"http://{inbox.address}"})
    desk.send(300)
    seen = desk.acknowledge("10m").acknowledged
    assert (seen.by, seen.note, seen.until) == ("on-call", "rolling back", "2026-01-01T00:10:00Z")
    assert desk.hear() == []
    desk.restart()
    assert desk.hear(8 * MINUTE) == []
    assert any_site.alerts()[0].acknowledged == seen
    assert [letter.path for letter in desk.hear()] == ["/chat", "/api/v2/alerts"]
    assert any_site.alerts()[0].acknowledged is None
    assert [letter.path for letter in desk.hear()] == ["/api/v2/alerts"]


def test_an_acknowledged_warning_does_not_hide_a_critical_alert(site, inbox):
    desk = Desk(site, inbox)
    desk.fail_on_a_segment()
    acknowledge(site.runtime, site.runtime.settings, Acknowledge(site.alerts()[0].id), "on-call")
    assert desk.hear() == []
    desk.send(60_000, 100_000)
    assert [letter.json["type"] for letter in desk.hear()] == ["failure"]


def test_the_rest_of_an_acknowledged_incident_stays_quiet_while_it_winds_down(site, inbox):
    desk = Desk(site, inbox)
    desk.send(100)
    assert len(desk.hear()) == 1
    desk.acknowledge()
    assert desk.hear() == []
    desk.restart(off=["worse"])
    assert (desk.hear(), site.tick()) == ([], ["below_floor"])


def pagerduty_event(letter):
    assert (letter.path, letter.json["routing_key"]) == ("/events.pagerduty.com/v2/enqueue", "route")
    actions = {"trigger": "open", "acknowledge": "acknowledge", "resolve": "close"}
    return actions[letter.json["event_action"]], letter.json["dedup_key"]


def opsgenie_event(letter):
    assert letter.headers["authorization"] == "GenieKey key"
    if letter.path == "/api.opsgenie.com/v2/alerts":
        return "open", letter.json["alias"]
    place = urlsplit(letter.path)
    assert parse_qs(place.query) == {"identifierType": ["alias"]}
    alias, action = place.path.removeprefix("/api.opsgenie.com/v2/alerts/").split("/")
    return action, alias


def splunk_event(letter):
    assert letter.path == "/alert.victorops.com/integrations/generic/20131114/alert/key/route"
    actions = {"CRITICAL": "open", "ACKNOWLEDGEMENT": "acknowledge", "RECOVERY": "close"}
    return actions[letter.json["message_type"]], letter.json["entity_id"]


@pytest.mark.parametrize(
    ("url", "event_of"), [(PAGERDUTY, pagerduty_event), (OPSGENIE, opsgenie_event), (SPLUNK, splunk_event)]
)
def test_a_pagers_incident_is_acknowledged_and_closed_by_the_key_that_opened_it(site, inbox, url, event_of):
    def events(after=MINUTE):
        desk.restart(retired=retired)  # a new process knows the keys too
        return list(map(event_of, desk.hear(after)))

    desk, retired = Desk(site, inbox, url), []
    desk.send(100)
    inbox.answer = lambda letter: (503, {})
    [refused] = events()
    inbox.answer = lambda letter: (202, {})
    [(action, first)] = events()
    assert refused == (action, first) == ("open", first)
    desk.send(300, model="C")
    [(_, other)] = events()
    retired = ["C"]
    assert events() == [("close", other)]
    desk.acknowledge("5m")
    assert events() == [("acknowledge", first)]
    assert events() == []
    [(action, second), closed] = events(5 * MINUTE)
    assert (action, closed, len({first, second, other})) == ("open", ("close", first), 3)
    retired = ["B", "C"]
    assert events() == [("close", second)]


def test_the_options_of_a_pagers_url_hold(site, inbox):
    urls = [
        f"{PAGERDUTY}/web/api?region=eu&severity=error&group=ml&+team=fraud",
        f"{OPSGENIE}/#ml?region=eu&priority=p2&tags=a,b&alias=models",
        f"{SPLUNK}/models",
        f"{SPLUNK}?action=info",
    ]
    desk = Desk(site, inbox, urls[0], *({"type": "apprise", "url": url} for url in urls[1:]))
    desk.send(300, model="B" * 500)
    pagerduty, opsgenie, splunk, own_action = desk.hear()
    payload = pagerduty.json["payload"]
    assert (pagerduty.path, opsgenie.path) == ("/events.eu.pagerduty.com/v2/enqueue", "/api.eu.opsgenie.com/v2/alerts")
    assert [payload[key] for key in ("source", "component", "severity", "group")] == ["web", "api", "error", "ml"]
    assert payload["custom_details"]["team"] == "fraud"
    assert [link["text"] for link in pagerduty.json["links"]] == ["Evidence", "Failing examples"]
    assert [opsgenie.json[key] for key in ("priority", "tags")] == ["P2", ["a", "b"]]
    assert opsgenie.json["responders"] == [{"type": "team", "name": "ml"}]
    assert opsgenie.json["alias"].startswith("models-") and splunk.json["entity_id"].startswith("models-")
    assert own_action.json["message_type"] == "INFO"


@pytest.mark.parametrize("url", [PAGERDUTY, OPSGENIE])
def test_good_news_opens_no_incident(site, inbox, url):
    desk = Desk(site, inbox, url)
    desk.send(4900, 5000)
    assert (desk.hear(), site.tick(), site.undelivered()) == ([], ["better"], 0)


@pytest.mark.parametrize(("status", "undelivered"), [(302, 1), (307, 0)])
def test_a_message_is_kept_if_a_redirect_leaves_it_behind(site, inbox, status, undelivered):
    inbox.answer = lambda letter: (status, {"location": "/other"}) if letter.path == "/chat" else (200, {})
    desk = Desk(site, inbox)
    desk.send(300)
    assert (bool(desk.hear()[-1].body), site.undelivered()) == (not undelivered, undelivered)


def test_pagerduty_is_told_that_the_source_is_betawatch(site, inbox):
    desk = Desk(site, inbox, PAGERDUTY)
    desk.send(300)
    [letter] = desk.hear()
    assert [letter.json["payload"][key] for key in ("source", "component")] == ["betawatch", "default"]


def test_slack_is_left_alone_for_as_long_as_it_asks(site, inbox):
    desk = Desk(site, inbox, "slack://T00000000/B00000000/abcdefghijklmnopqrstuvwx?image=no")
    desk.send(300)
    inbox.answer = lambda letter: (429, {"Retry-After": "120"})
    assert [len(desk.hear(after)) for after in (MINUTE, 119, 1)] == [1, 0, 1]


def test_the_test_alert_closes_its_incident(inbox, tmp_path):
    (config := tmp_path / "betawatch.toml").write_text(f'[[notify]]\ntype = "apprise"\nurl = "{OPSGENIE}"\n')
    assert CliRunner().invoke(app, ["test", "--config", config]).exit_code == 0
    [(opened, key), closed] = map(opsgenie_event, inbox.letters)
    assert (opened, closed) == ("open", ("close", key))


def test_messages_that_the_first_release_queued_are_delivered(any_site, inbox):
    desk = Desk(any_site, inbox, None, {"type": "webhook", "url": inbox.url})
    firing = {"id": "a" * 24, "kind": "worse", "state": "firing", "severity": "critical", "experiment": "old"}
    firing |= {"message": "It is worse.", "started_at": "2025-12-31T00:00:00Z", "details": {}, "link": "http://a/"}
    resolved = firing | {"state": "resolved", "resolved_at": "2025-12-31T01:00:00Z", "resolution": "It is mended."}
    documents = firing, resolved, firing | {"id": "b" * 24}, resolved | {"id": "c" * 24}
    queued = [
        (name, b"t", json.dumps(one).encode(), any_site.now) for name in ("apprise", "webhook") for one in documents
    ]
    with any_site.database.write() as transaction:
        add_deliveries(transaction, queued, any_site.now)
    heard = [letter.json.get("title") or letter.json["state"] for letter in desk.hear()]
    assert heard == ["Firing: worse in old", "Resolved: worse in old"] * 2 + ["firing", "resolved"] * 2


def test_the_command_acknowledges_the_alert_whose_id_it_lists(site, inbox, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, [*arguments, "--db", tmp_path / "betawatch.db"], catch_exceptions=False).output

    Desk(site, inbox).send(100)
    [worse] = site.alerts("worse")
    assert worse.id in run("list", "--kind", "worse") and "Showing 1 of 2 alerts." in run("list", "--limit", "1")
    assert run("ack", worse.id, "--note", "mine") == f"Acknowledged until it resolves: {worse.message}\n"
    assert run("list").count("firing, acknowledged") == 1
    assert site.alerts("worse")[0].acknowledged.note == "mine"
