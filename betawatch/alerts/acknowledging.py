"""Saying that somebody has seen an alert, which stops its notifications."""

import re

import msgspec

from betawatch.alerts.listing import AlertDocument, document_of
from betawatch.durations import parse_duration
from betawatch.errors import BadInput, Declined, UnknownName
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from storage.publishing.alerts import acknowledge_alert, find_alerts
from stream.events.values import shown

_NOTE_LENGTH = 2000


class Acknowledge(msgspec.Struct, forbid_unknown_fields=True):
    """`for` is a length of time such as 4h. Without it, the acknowledgement lasts as long as the alert fires."""

    id: str
    length: str | None = msgspec.field(default=None, name="for")
    note: str | None = None
    replace: bool = True  # if false, it is refused where someone has acknowledged the alert already


def acknowledge(runtime: Runtime, settings: Settings, asked: Acknowledge, by: str) -> AlertDocument:
    """Raises `BadInput`."""
    now, note = runtime.clock(), (asked.note or "").strip()
    try:
        until = None if asked.length is None else now + parse_duration(asked.length)
    except ValueError as error:
        raise BadInput(str(error)) from None
    if len(note) > _NOTE_LENGTH or re.search("[\0\ud800-\udfff]", note):
        raise BadInput(f"a note is text of at most {_NOTE_LENGTH:,} characters")
    if re.fullmatch("[0-9a-f]{24}", own_id := asked.id.strip()):
        with runtime.database.write() as transaction:
            if any(settings.covers(one.experiment) for one in find_alerts(transaction, id=own_id)):
                if alert := acknowledge_alert(transaction, own_id, now, by, until, note or None, replace=asked.replace):
                    return document_of(alert)
                for other in find_alerts(transaction, id=own_id, firing=True):
                    why = f": {shown(other.acknowledged_note)}" * bool(other.acknowledged_note)
                    raise Declined(f"{shown(other.acknowledged_by)} has acknowledged this alert meanwhile{why}")
                raise BadInput("this alert has resolved, so there is nothing to acknowledge")
    raise UnknownName(f"there is no alert with the id {shown(asked.id)}; `betawatch alerts list` shows the ids")
