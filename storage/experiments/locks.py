"""The lock on an experiment. Every writer of its counts takes it first, so their rows never deadlock."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import BigInteger, Double, bindparam, case, func, select, update

from storage.database import Connection, among
from storage.database.tables import experiments
from storage.errors import Conflict

_COLUMN, _MINUTE = experiments.c, bindparam("minute", type_=BigInteger)
_LIVE = select(*_COLUMN["id", "edition"]).where(among(_COLUMN.id, "ids"), _COLUMN.name_hash.is_not(None))
_LOCK = _LIVE.order_by(_COLUMN.id).with_for_update(key_share=True)
_TOUCH = (
    update(experiments)
    .where(among(_COLUMN.id, "ids"))
    .values(
        version=_COLUMN.version + 1,
        updated=func.coalesce(bindparam("now", type_=Double), _COLUMN.updated),
        stale_from=case((_COLUMN.stale_from > _MINUTE, _MINUTE), else_=func.coalesce(_COLUMN.stale_from, _MINUTE)),
    )
)


def touch_experiments(transaction: Connection, earliest: Mapping[int, int | None], now: float | None) -> dict[int, int]:
    """Lock the experiments, mark them as changed, and void their checkpoints past the given times.

    `now` is None for a change that no event caused. Returns the edition of each experiment's definitions.
    """
    if not earliest:
        return {}
    editions = {experiment: edition for experiment, edition in transaction.execute(_LOCK, {"ids": list(earliest)})}
    if len(editions) < len(earliest):
        raise Conflict("an experiment was deleted while its events were being counted")
    by_minute = defaultdict(list)
    for experiment, minute in earliest.items():
        by_minute[minute].append(experiment)
    for minute, ids in by_minute.items():
        transaction.execute(_TOUCH, {"ids": ids, "minute": minute, "now": now})
    return editions
