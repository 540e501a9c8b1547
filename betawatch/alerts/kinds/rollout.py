"""A rollout has moved, or a promotion was undone. Each move is told once, however soon the next one follows."""

from collections.abc import Iterator
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.rollouts.state import Move
from storage.aggregates.buckets import HOUR
from storage.publishing.alerts import NoteKey


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    subjects = [subject for subject in look.subjects if subject.decided.moves]
    notes = look.recall("rollout", tuple[int, float]) if subjects else {}
    for subject in subjects:
        owner, last = subject.experiment.id, subject.decided.last_move
        told, seen_at = notes.get(key := NoteKey(owner, "rollout"), (0, 0.0))
        if told != last:
            look.note(key, (last, seen_at := look.now))
        # Someone's own promotion, outside a rollout, is news only to a registry.
        has_registry = any(
            one.is_a_registry and one.takes("rollout", subject.experiment.name) for one in look.settings.notify
        )
        for move in subject.decided.moves:
            is_news = move.number > told or (move.number == last and look.now - seen_at < HOUR)
            if is_news and (move.rollout or move.is_a_retreat or has_registry):
                target = Target(owner, move.model, about=f"move {move.number}")
                yield Finding(target, partial(_account, move), severity=None if move.is_a_retreat else "info")


def _account(move: Move) -> Account:
    details = {"action": move.action, "state": move.state, "share": move.share, "by": move.by, "at": move.at}
    return move.message, details | {"baseline": move.baseline, "baseline_changed": move.is_new_baseline}


KIND = Kind(check, {Scope.TOTALS}, "This move is an hour old, or another has followed it.")
