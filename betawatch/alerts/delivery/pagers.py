"""PagerDuty, Opsgenie and Splunk On-Call. Apprise reads their URLs, but cannot acknowledge and close by a key of ours.

Each function gives the requests for one notice. A key that the URL sets becomes the start of ours.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from apprise.plugins import opsgenie, pagerduty, splunk

from betawatch.alerts.delivery.wording import body_of, links_of, summary_of, title_of
from betawatch.alerts.incidents import Notice

_SOURCE = "betawatch"


class Call(NamedTuple):
    url: str
    body: Mapping[str, Any]
    headers: Mapping[str, str] | None = None


def calls_of(plugin: Any, notice: Notice) -> Iterator[Call]:
    own = _PAGERS[type(plugin)]
    yield from own(plugin, notice)
    # The new incident is opened first, so a failure between the two leaves one open.
    if notice.replaces:
        yield from own(plugin, Notice("close", notice.alerts, notice.replaces))


def is_pager(plugin: Any) -> bool:
    """Not where the URL chooses actions of its own. Apprise carries those out."""
    if type(plugin) not in _PAGERS:
        return False
    mapping = getattr(plugin, "opsgenie_message_map", None) or getattr(plugin, "splunk_message_map", None)
    usual = "map", plugin.template_args.get("action", {}).get("default")
    return getattr(plugin, "action", None) in usual and getattr(plugin, "mapping", None) == mapping


def _pagerduty(plugin: Any, notice: Notice) -> Iterator[Call]:
    """Events API v2."""
    if not _concerns_a_pager(notice):
        return
    event: dict[str, Any] = {
        "routing_key": plugin.integration_key,
        "event_action": {"open": "trigger", "acknowledge": "acknowledge", "close": "resolve"}[notice.action],
        "dedup_key": _prefixed(getattr(plugin, "dedup", None), notice),
    }
    if notice.action == "open":
        payload = {
            "summary": f"{title_of(notice)}: {summary_of(notice)}"[:1024],
            "severity": plugin.severity or notice.alerts[0].severity,
            "source": _set_in_url(plugin, "source") or _SOURCE,
            "component": _set_in_url(plugin, "component") or notice.alerts[0].experiment,
            "group": plugin.group,
            "class": plugin.class_id,
            "custom_details": {"alerts": body_of(notice), **plugin.details},
        }
        links = [{"href": link, "text": name} for name, link in links_of(notice).items()]
        links += [{"href": plugin.click}] if plugin.click else []
        event |= {"payload": _given(payload), "links": links, "client": _SOURCE}
    yield Call(pagerduty.PAGERDUTY_API_LOOKUP[plugin.region_name], event)


def _opsgenie(plugin: Any, notice: Notice) -> Iterator[Call]:
    """Alert API v2."""
    if not _concerns_a_pager(notice):
        return
    first = notice.alerts[0]
    url, alias = opsgenie.OPSGENIE_API_LOOKUP[plugin.region_name], _prefixed(plugin.alias, notice)
    body = {"source": _SOURCE, "user": plugin.user}
    if notice.action == "open":
        tags = parse_qs(urlsplit(plugin.url()).query).get("tags")  # the plugin keeps them to itself
        body |= {
            "message": title_of(notice)[:130],
            "alias": alias,
            "description": body_of(notice)[:15_000],
            "priority": f"P{plugin.priority}",
            "responders": plugin.targets,
            "tags": tags[0].split(",") if tags else None,
            "entity": plugin.entity,
            "details": {"type": "failure" if first.severity == "critical" else first.severity, **plugin.details},
        }
    else:
        url += f"/{quote(alias, safe='')}/{notice.action}?identifierType=alias"
        body["note"] = summary_of(notice)
    yield Call(url, _given(body), {"Authorization": f"GenieKey {plugin.apikey}"})


def _splunk(plugin: Any, notice: Notice) -> Iterator[Call]:
    """The REST endpoint. With no key, the incident may be one that Apprise opened, under the URL's own entity."""
    kinds = {"open": notice.alerts[0].severity.upper(), "acknowledge": "ACKNOWLEDGEMENT", "close": "RECOVERY"}
    body = {
        "entity_id": _prefixed(plugin.entity_id, notice) if notice.key else plugin.entity_id,
        "message_type": kinds[notice.action],
        "entity_display_name": title_of(notice),
        "state_message": body_of(notice),
        "monitoring_tool": _SOURCE,
    }
    yield Call(plugin.notify_url.format(apikey=plugin.apikey, routing_key=plugin.routing_key), body)


def _concerns_a_pager(notice: Notice) -> bool:
    """PagerDuty and Opsgenie open an incident whatever the severity, and good news should wake nobody."""
    first = notice.alerts[0]
    return notice.key is not None and (first.severity != "info" or first.kind == "test")


def _set_in_url(plugin: Any, name: str) -> str | None:
    """Apprise fills in words about itself."""
    value: str = getattr(plugin, name)
    return None if value == plugin.template_tokens[name]["default"] else value


def _prefixed(prefix: str | None, notice: Notice) -> str:
    return f"{prefix[:200]}-{notice.key}" if prefix else str(notice.key)


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


_PAGERS: dict[type, Callable[[Any, Notice], Iterator[Call]]] = {
    pagerduty.NotifyPagerDuty: _pagerduty,
    opsgenie.NotifyOpsgenie: _opsgenie,
    splunk.NotifySplunk: _splunk,
}
