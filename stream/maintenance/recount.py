"""Keeping the counts up with the settings and the clock: changed definitions, recounts, and default labels."""

from collections.abc import Collection, Sequence
from functools import partial

from storage.database import Connection
from storage.errors import Conflict
from storage.examples import deadlines, states
from storage.experiments import names
from storage.experiments.definitions import move_cursor, recount_cursors
from storage.experiments.names import Experiment
from storage.publishing import leases
from stream.aggregation.catalog import Catalog, load_catalogs
from stream.aggregation.changes import Changes
from stream.aggregation.definitions import Definitions, read_definitions
from stream.aggregation.draft import OF_EXAMPLES, OF_UNITS, Draft
from stream.aggregation.merging import settle_examples
from stream.aggregation.rules import Rules
from stream.commit import Committer
from stream.maintenance.retention import Progress, repeat

PUBLISHER = "publisher"  # the lease of the process whose settings lead


def catch_up(committer: Committer, ids: Collection[int] | None = None, *, leading: bool = False) -> Progress:
    """Adopt the rules of these experiments (None: all), then do all recounting that is due, in small transactions.

    The caller may stop at any step, and anyone may go on later.
    """
    adopt(committer, ids, leading=leading)
    database = committer.database
    with database.read() as snapshot:
        is_recounting, is_due = bool(recount_cursors(snapshot)), deadlines.is_any_due(snapshot, committer.clock())
    if is_due:
        yield from repeat(database, "defaulted", partial(_label_some, committer))
    if is_recounting:
        yield from repeat(database, "recounted", partial(_recount_some, committer))


def adopt(committer: Committer, ids: Collection[int] | None = None, *, leading: bool = False) -> None:
    """Make the definitions of these experiments (None: all) what their rules ask for. It recounts nothing itself.

    The rules of the publisher and of a change of settings are `leading`. Others give way to a running publisher, so
    that two processes with different settings never take turns to change a definition.
    """
    with committer.database.read() as snapshot:
        now = committer.clock()
        if not leading and (leases.expiry(snapshot, PUBLISHER) or 0) > now:
            return
        experiments = names.all_experiments(snapshot, ids)
        rules = committer.rules_of(snapshot, [own.name for own in experiments]) if experiments else {}
        stored = read_definitions(snapshot, [own.id for own in experiments])
    for experiment in experiments:
        if _is_behind(stored[experiment.id], rules[experiment.name], committer, now, leading):
            for _ in repeat(committer.database, "", partial(_adopt_one, committer, experiment, leading)):
                pass


def _is_behind(definitions: Definitions, rules: Rules, committer: Committer, now: float, leading: bool) -> bool:
    """A trial, which needs no lock and no names."""
    trial = Draft(definitions, lambda text: definitions.tokens.get(text, 0), {}, {}, committer.limits, now)
    trial.follow(rules, leading=leading)
    return trial.new != definitions


def _adopt_one(committer: Committer, experiment: Experiment, leading: bool, transaction: Connection) -> int:
    names.lock_names(transaction)
    for catalog in _catalogs(transaction, committer, [experiment.id]):
        catalog.revise(committer.limits, now := committer.clock()).follow(catalog.rules, leading=leading)
        catalog.save_names(transaction)
        Changes(now, by_events=False).write(transaction, [catalog])
    return 0


def _recount_some(committer: Committer, transaction: Connection) -> int:
    cursors = recount_cursors(transaction)
    for catalog in _catalogs(transaction, committer, sorted(cursors)[:1]):
        cursor, changes = cursors[catalog.id], Changes(committer.clock(), by_events=False)
        stage, own = cursor[:1], changes.of(catalog)
        table = states.EXAMPLES if stage == OF_EXAMPLES else states.UNITS
        keys, is_last = states.page_of_keys(transaction, table, catalog.id, cursor[1:])
        if stage == OF_EXAMPLES:
            settle_examples(transaction, keys, own)
        else:
            own.recounted_units = keys
        changes.write(transaction)
        if recount_cursors(transaction).get(catalog.id) != cursor:
            raise Conflict("another process is recounting this experiment")
        following = stage + keys[-1] if not is_last else OF_UNITS if stage == OF_EXAMPLES else None
        move_cursor(transaction, catalog.id, following, catalog.definitions.generation)
        return max(len(keys), 1)
    return 0


def _label_some(committer: Committer, transaction: Connection) -> int:
    changes = Changes(now := committer.clock(), by_events=False)
    taken = deadlines.take_due(transaction, now)
    for catalog in _catalogs(transaction, committer, taken):
        settle_examples(transaction, taken[catalog.id], changes.of(catalog))
    changes.write(transaction)
    return sum(map(len, taken.values()))


def _catalogs(transaction: Connection, committer: Committer, ids: Collection[int]) -> Sequence[Catalog]:
    """With their rules, in the order in which writers lock their examples."""
    experiments = sorted(names.all_experiments(transaction, ids), key=lambda own: own.name)
    if not experiments:
        return []
    rules = committer.rules_of(transaction, [own.name for own in experiments])
    catalogs = load_catalogs(transaction, [own.id for own in experiments])
    for experiment in experiments:
        catalogs[experiment.id].rules = rules[experiment.name]
    return [catalogs[experiment.id] for experiment in experiments]
