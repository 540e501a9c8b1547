"""What people have decided about an experiment: one entry of its log, and the state that the log has led to."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct, field

from betawatch.rollouts import machine
from betawatch.rollouts.state import Move, Rollout
from betawatch.settings.table import dotted, leaves, written
from storage.aggregates.buckets import Span
from stream.events.values import shown

PROMOTIONS_KEPT = 30
LOG_PAGE = 1000  # entries
Action = Literal["promote", "rollback", "retire", "restore", "exclude", "include", "note"]


class Decision(Struct, kw_only=True):
    """An entry of the log. It is stored as JSON, so fields may be added, never renamed or removed."""

    action: Literal[Action, machine.Action, "set", "unset", "reload"]
    model: str | None = None
    at: str
    by: str
    note: str | None = None
    summary: str = ""  # what was done, as a sentence
    baseline: str | None = None  # the one that a promotion replaced, or that a rollback brought back
    forced: bool = False  # promoted although the gate did not pass
    gate: dict[str, Any] | None = None  # its answer at a promotion
    accepted: list[str] = []  # the doubts that were overruled for a promotion
    start: str | None = field(default=None, name="from")
    until: str | None = None
    changes: dict[str, Any] | None = None  # of settings, as a merge patch
    result: dict[str, Any] | None = None  # as it stood just before a promotion or retirement


class Decisions(Struct):
    """A page of an experiment's log, the oldest entry first."""

    decisions: list[Decision]
    total: int = 0  # the entries of the whole log


class Decided(Struct, omit_defaults=True):
    """It is stored as JSON, so fields may be added, never renamed or removed."""

    settings: dict[str, Any] = {}  # a promotion sets `baseline` here
    retired: dict[str, bool] = {}  # False for a model that was restored, whatever a file says
    exclusions: list[Span] = field(default_factory=list, name="excluded")  # as they were asked for; they may overlap
    # By challenger: the rules that changed after it had `min_events`, each with the value that it had until then.
    began_under: dict[str, dict[str, Any]] = {}
    baselines: list[str] = []  # the latest ones, in the order in which they replaced each other
    forgiven: str | None = None  # the baseline from which the ratchet counts
    restored: dict[str, int] = {}  # by model: the minute from which its events are evidence
    splits: list[tuple[int, dict[str, float]]] = []  # the latest ones, each with the minute from which it held
    version: int = 0  # it rises with each entry of the log
    previous: dict[str, Any] = {}  # by dotted key: what was stored before a setting's latest change, or None
    rollout: Rollout | None = None  # the latest
    moves: list[Move] = []  # the latest

    @property
    def excluded(self) -> list[Span]:
        return joined(self.exclusions)

    @property
    def running(self) -> Rollout | None:
        return self.rollout if self.rollout and self.rollout.is_running else None

    @property
    def is_by_request(self) -> bool:
        """Whether a rollout is running that may give one unit both models."""
        return self.running is not None and self.running.settings.by == "request"

    @property
    def last_move(self) -> int:
        return self.moves[-1].number if self.moves else 0

    def predecessor(self, baseline: str | None) -> str | None:
        """The model that this baseline replaced, if that is known."""
        return self.baselines[-2] if len(self.baselines) > 1 and self.baselines[-1] == baseline else None


def summary_of(entry: Decision) -> str:
    """
    >>> summary_of(Decision(action="set", at="", by="", changes={"alerts": {"off": ["drop"]}, "floor": None}))
    'Changed the settings: alerts.off = ["drop"], floor unset.'
    """
    model = shown(entry.model)
    match entry.action:
        case "promote":
            replaced = f", and retired {shown(entry.baseline)}" if entry.baseline else ""
            despite = f", accepting {', '.join(entry.accepted)}" if entry.accepted else ""
            return f"Promoted {model} to baseline{' by force' if entry.forced else ''}{despite}{replaced}."
        case "rollback":
            return f"Undid the promotion of {model}, and retired it. {shown(entry.baseline)} is the baseline again."
        case "retire" | "restore":
            return f"{entry.action.capitalize()}d {model}."
        case "exclude" | "include":
            return f"{entry.action.capitalize()}d {entry.start} to {entry.until}."
        case "note":
            return "Added a note."
    changes = ", ".join(
        f"{dotted(key)} unset" if value is None else f"{dotted(key)} = {written(value)}"
        for key, value in leaves(entry.changes or {})
    )
    return f"{'The file changed' if entry.action == 'reload' else 'Changed the settings'}: {changes or 'none'}."


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, and apart.

    >>> joined([Span(0, 60), Span(120, 180), Span(600, 660), Span(60, 150)])
    [Span(start=0, end=180), Span(start=600, end=660)]
    """
    found: list[Span] = []
    for span in sorted(spans):
        if found and span.start <= found[-1].end:
            found[-1] = Span(found[-1].start, max(found[-1].end, span.end))
        else:
            found.append(span)
    return found
