"""A notice as text, in which users' names can neither mention anyone nor become markup."""

from betawatch.alerts.incidents import Notice
from betawatch.formats import printable

_LISTED = 5
_OPENINGS = {"open": "Firing", "acknowledge": "Acknowledged", "close": "Resolved"}
# Escaping cannot do this job: each service has its own markup, and Apprise restores Slack's mentions after escaping.
_LOOK_ALIKES = str.maketrans(
    {
        "<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
        ">": "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}",
        "@": "\N{FULLWIDTH COMMERCIAL AT}",
        "&": "\N{FULLWIDTH AMPERSAND}",
        "[": "\N{FULLWIDTH LEFT SQUARE BRACKET}",
        "]": "\N{FULLWIDTH RIGHT SQUARE BRACKET}",
    }
)


def title_of(notice: Notice) -> str:
    kinds, experiment = ", ".join(dict.fromkeys(alert.kind for alert in notice.alerts)), notice.alerts[0].experiment
    return _inert(f"{_OPENINGS[notice.action]}: {kinds}" + (f" in {experiment}" if experiment else ""))


def summary_of(notice: Notice) -> str:
    """One line."""
    first = notice.alerts[0]
    if notice.action == "acknowledge" and (seen := first.acknowledged):
        until, note = f" until {seen.until}" if seen.until else "", f": {seen.note}" if seen.note else "."
        return _inert(f"Acknowledged by {seen.by}{until}{note}")
    return _inert(f"{first.resolution} It said: {first.message}" if first.resolution else first.message)


def links_of(notice: Notice) -> dict[str, str]:
    """The names in a link are percent-encoded."""
    first = notice.alerts[0]
    examples = {"Failing examples": first.examples_link} if first.examples_link and notice.action == "open" else {}
    return {"Evidence": first.link, **examples}


def body_of(notice: Notice) -> str:
    """What matters most is first, since some services cut a message short."""
    first, *others = notice.alerts
    lines = [summary_of(notice), *(f"{name}: {link}" for name, link in links_of(notice).items())]
    if notice.action == "open":
        lines.append(f"To acknowledge: betawatch alerts ack {first.id}")
        lines += [f"Also {alert.kind}: {_inert(alert.message)}" for alert in others[:_LISTED]]
        if len(others) > _LISTED:
            lines.append(f"And {len(others) - _LISTED} more.")
    return "\n".join(lines)


def _inert(text: str) -> str:
    return printable(text).translate(_LOOK_ALIKES)
