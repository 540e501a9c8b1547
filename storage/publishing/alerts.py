"""Alerts, and what their checks carry from one look to the next."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Double,
    Integer,
    LargeBinary,
    Table,
    Text,
    bindparam,
    case,
    delete,
    func,
    insert,
    select,
    update,
)

from storage.database import Connection, upsert
from storage.database.tables import digest, experiments, metadata

SERVICE = 0  # stands for the experiment's id where an alert is about the whole service
UNOWNED = -1  # the same, where a database that went back has lost the experiment
SEVERITIES = ("critical", "warning", "info")

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Integer, nullable=False),  # the experiment's id; the alert outlives the experiment
    Column("experiment_hash", LargeBinary, index=True),
    Column("experiment", Text),
    Column("kind", Text, nullable=False),
    Column("model", Text),
    Column("segment", Text),
    Column("baseline", Text),
    Column("about", Text),
    Column("message", Text, nullable=False),
    Column("details", JSON, nullable=False),
    Column("link", Text, nullable=False),
    Column("started", Double, nullable=False),
    Column("resolved", Double, index=True),
    Column("resolution", Text),
    Column("severity", Text, nullable=False, server_default="critical"),
    Column("incident", Text, index=True),  # the id of the first alert that the same regression raised
    Column("examples_link", Text),
    Column("acknowledged", Double),
    Column("acknowledged_by", Text),
    Column("acknowledged_until", Double),
    Column("acknowledged_note", Text),
)

alert_notes = Table(
    "alert_notes",
    metadata,
    Column("owner", Integer, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("segment", Integer, primary_key=True),
    Column("model", Integer, primary_key=True),
    Column("note", LargeBinary, nullable=False),
)


class Alert(NamedTuple):
    id: str
    owner: int
    experiment: str | None
    kind: str
    model: str | None
    segment: str | None
    baseline: str | None
    about: str | None
    message: str
    details: dict[str, Any]
    link: str
    started: float
    resolved: float | None = None
    resolution: str | None = None
    severity: str = "critical"
    incident: str | None = None
    examples_link: str | None = None
    acknowledged: float | None = None
    acknowledged_by: str | None = None
    acknowledged_until: float | None = None
    acknowledged_note: str | None = None


class NoteKey(NamedTuple):
    owner: int
    kind: str
    segment: int = 0
    model: int = 0


def find_alerts(
    snapshot: Connection,
    *,
    experiment: str | None = None,
    firing: bool | None = None,
    limit: int | None = None,
    offset: int = 0,
    **equal: str | None,
) -> list[Alert]:
    """Those that fire come first, the most severe first, and then the newest. Other keywords name columns."""
    column = alerts.c
    rank = case({severity: place for place, severity in enumerate(SEVERITIES)}, value=column.severity)
    order = case((column.resolved.is_(None), rank), else_=len(SEVERITIES)), column.started.desc(), column.id
    query = select(*column[Alert._fields]).where(*_matching(experiment, firing, equal)).order_by(*order)
    return [Alert(*row) for row in snapshot.execute(query.limit(limit).offset(offset))]


def current_alerts(snapshot: Connection, resolved_since: float) -> list[Alert]:
    """Those that fire, and those that resolved lately."""
    query = select(*alerts.c[Alert._fields]).where(alerts.c.resolved.is_(None) | (alerts.c.resolved >= resolved_since))
    return [Alert(*row) for row in snapshot.execute(query)]


def put_back_alerts(transaction: Connection, known: Iterable[Alert]) -> set[str]:
    """Add those that the database has lost, and close those whose end it has lost. Gives the ids of both.

    An experiment's id may have gone to another, so those added are `UNOWNED` until `adopt_alerts`.
    """
    changed: set[str] = set()
    for alert in known:
        row = _row(alert if alert.owner == SERVICE else alert._replace(owner=UNOWNED))
        new = upsert(transaction, alerts).values(row)
        statement = new.on_conflict_do_update(
            index_elements=["id"],
            set_={name: new.excluded[name] for name in ("resolved", "resolution")},
            where=alerts.c.resolved.is_(None) & new.excluded.resolved.is_not(None),
        )
        changed.update(transaction.execute(statement.returning(alerts.c.id)).scalars())
        if alert.acknowledged is not None:
            unheard = update(alerts).filter_by(id=alert.id, acknowledged=None)
            transaction.execute(unheard.values({name: row[name] for name in row if name.startswith("acknowledged")}))
    return changed


def adopt_alerts(transaction: Connection) -> None:
    """Give `UNOWNED` alerts to the experiments of their names, where those exist."""
    owner = select(experiments.c.id).where(experiments.c.name_hash == alerts.c.experiment_hash).scalar_subquery()
    transaction.execute(update(alerts).filter_by(owner=UNOWNED).values(owner=func.coalesce(owner, UNOWNED)))


def _row(alert: Alert) -> dict[str, Any]:
    return {**alert._asdict(), "experiment_hash": digest(alert.experiment) if alert.experiment else None}


def count_alerts(
    snapshot: Connection, *, experiment: str | None = None, firing: bool | None = None, **equal: str | None
) -> int:
    query = select(func.count()).select_from(alerts).where(*_matching(experiment, firing, equal))
    return snapshot.execute(query).scalar_one()


def _matching(
    experiment: str | None, firing: bool | None, equal: Mapping[str, str | None]
) -> list[ColumnElement[bool]]:
    column = alerts.c
    conditions = [column[name] == value for name, value in equal.items() if value is not None]
    if experiment is not None:
        conditions.append(column.experiment_hash == digest(experiment))
    if firing is not None:
        conditions.append(column.resolved.is_(None) if firing else column.resolved.is_not(None))
    return conditions


def firing_counts(snapshot: Connection) -> dict[tuple[str | None, str, str], int]:
    group = alerts.c.experiment, alerts.c.kind, alerts.c.severity
    query = select(*group, func.count()).where(alerts.c.resolved.is_(None)).group_by(*group)
    return {(experiment, kind, severity): n for experiment, kind, severity, n in snapshot.execute(query)}


def save_alerts(transaction: Connection, changed: Iterable[Alert]) -> None:
    """Add those that fire, and close those that have resolved."""
    fired, resolved = [], []
    for alert in changed:
        if alert.resolved is None:
            fired.append(_row(alert))
        else:
            resolved.append({"which": alert.id, "resolved": alert.resolved, "resolution": alert.resolution})
    if fired:
        transaction.execute(insert(alerts), fired)
    if resolved:
        transaction.execute(update(alerts).where(alerts.c.id == bindparam("which")), resolved)


def acknowledge_alert(
    transaction: Connection,
    alert: str,
    now: float,
    by: str,
    until: float | None,
    note: str | None,
    *,
    replace: bool = True,
) -> Alert | None:
    """Gives the alert. None if none with this id is firing, or it has an acknowledgement that is not to be replaced."""
    values = {"acknowledged": now, "acknowledged_by": by, "acknowledged_until": until, "acknowledged_note": note}
    changed = update(alerts).where(alerts.c.id == alert, alerts.c.resolved.is_(None)).values(values)
    changed = changed if replace else changed.where(alerts.c.acknowledged.is_(None))
    row = transaction.execute(changed.returning(*alerts.c[Alert._fields])).first()
    return Alert(*row) if row else None


def end_acknowledgements(transaction: Connection, now: float) -> list[Alert]:
    """Gives the firing alerts whose acknowledgement has run out, which now have none."""
    values = dict.fromkeys(name for name in Alert._fields if name.startswith("acknowledged"))
    ended = update(alerts).where(alerts.c.resolved.is_(None), alerts.c.acknowledged_until <= now).values(values)
    return [Alert(*row) for row in transaction.execute(ended.returning(*alerts.c[Alert._fields]))]


def read_notes(
    snapshot: Connection, owners: Collection[int], kind: str, segments: Collection[int]
) -> dict[NoteKey, bytes]:
    column = alert_notes.c
    query = select(alert_notes).where(column.owner.in_(owners), column.kind == kind, column.segment.in_(segments))
    return {NoteKey(*key): note for *key, note in snapshot.execute(query)}


def save_notes(transaction: Connection, notes: Mapping[NoteKey, bytes]) -> None:
    if notes:
        new = upsert(transaction, alert_notes)
        statement = new.on_conflict_do_update(index_elements=NoteKey._fields, set_={"note": new.excluded.note})
        transaction.execute(statement, [{**key._asdict(), "note": note} for key, note in notes.items()])


def expire_alerts(transaction: Connection, before: float) -> None:
    """Forget the alerts that resolved before this time, and the notes on deleted experiments."""
    transaction.execute(delete(alerts).where(alerts.c.resolved < before))
    live = select(experiments.c.id).where(experiments.c.name_hash.is_not(None))
    transaction.execute(delete(alert_notes).where(alert_notes.c.owner != SERVICE, alert_notes.c.owner.not_in(live)))
