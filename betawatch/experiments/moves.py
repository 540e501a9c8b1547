"""What a rollout's moves do to an experiment, and what people's decisions do to its rollout. No I/O."""

from dataclasses import replace

from msgspec.structs import replace as revised

from betawatch.errors import Declined
from betawatch.experiments.decided import Decided, Decision, summary_of
from betawatch.experiments.layers import Layers
from betawatch.rollouts.machine import Change, Transition, follow, percent
from betawatch.rollouts.state import Move, Rollout
from stream.events.values import as_time, shown

_MOVES_KEPT = 30


def with_baseline(decided: Decided, model: str, replaced: str | None) -> Decided:
    retired = decided.retired | {model: False} | ({replaced: True} if replaced else {})
    return revised(decided, settings=decided.settings | {"baseline": model}, retired=retired)


def with_move(old: Layers, new: Layers, entry: Decision, transition: Transition | None) -> tuple[Layers, str]:
    """The settings after a decision, with all that it does to the rollout, and its summary for the log.

    `transition` is given where the decision is the rollout's own.
    """
    rollout, summary = old.decided.running, transition.message if transition else summary_of(entry)
    if rollout and not transition:
        if "split" in new.decided.settings and new.decided.settings["split"] != old.decided.settings.get("split"):
            raise Declined(f"the rollout of {shown(rollout.model)} sets `split` for as long as it runs")
        transition = follow(rollout, _change(rollout, old, new, entry), as_time(entry.at))
        if transition:
            summary = f"{summary} {transition.message}"
        elif new.rules != old.rules:
            what = "on the events that now count" if entry.start else "under the new settings"
            summary += f" The rollout of {shown(rollout.model)} goes on at {percent(rollout.share)}, {what}."
    if transition:
        new = replace(new, decided=_applied(new, transition.rollout))
    elif entry.action not in ("promote", "rollback"):
        return new, summary
    after, moves = transition.rollout if transition else None, new.decided.moves
    move = Move(
        number=new.decided.last_move + 1,
        rollout=after.number if after else None,
        at=entry.at,
        by=entry.by,
        action=transition.action if transition else entry.action,
        state=after.state if after else None,
        model=after.model if after else str(entry.model),
        baseline=new.options.baseline,
        share=after.share if after else float(entry.action == "promote"),
        message=summary,
        is_new_baseline=new.options.baseline != old.options.baseline,
    )
    return replace(new, decided=revised(new.decided, moves=[*moves, move][-_MOVES_KEPT:])), summary


def _change(rollout: Rollout, old: Layers, new: Layers, entry: Decision) -> Change:
    newly = {*new.options.alerts.retired} - {*old.options.alerts.retired}
    retired = entry.model if entry.action == "retire" else rollout.model if rollout.model in newly else None
    afresh = None
    if new.options.metric != old.options.metric:
        afresh = "The metric has changed"
    elif entry.action == "restore" and entry.model == rollout.model:
        afresh = "It may be another model now"
    return Change(new.options.baseline, retired, afresh)


def _applied(layers: Layers, rollout: Rollout) -> Decided:
    """The loser is retired. An incumbent is so from the promotion on, or its holdback would page for being worse."""
    decided, model, incumbent = revised(layers.decided, rollout=rollout), rollout.model, rollout.incumbent
    if rollout.state == "watching":
        return with_baseline(decided, model, incumbent)
    if rollout.state == "rolled_back" and layers.options.baseline == model:
        return with_baseline(decided, incumbent, model)
    if rollout.state == "done":
        return revised(decided, retired=decided.retired | {incumbent: True})
    if rollout.state == "rolled_back" or model in layers.options.alerts.retired:
        return revised(decided, retired=decided.retired | {model: rollout.state == "rolled_back"})
    return decided
