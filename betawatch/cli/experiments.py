"""`betawatch experiments`."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, confirm, prompt

from betawatch.cli import flags, terminal
from betawatch.cli.place import Place, all_experiments, database_only, reached
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.errors import BadInput, Declined
from betawatch.experiments.decided import LOG_PAGE, Decision, Decisions
from betawatch.experiments.layers import InForce
from betawatch.experiments.subjects import find_experiment
from betawatch.service.deciding import Proposal, change_settings, decide, read_log, read_settings
from betawatch.settings import assignments
from betawatch.settings.table import Key, dotted, leaves, written
from storage import expiry
from storage.database.history import era_of
from stream.events.values import shown
from stream.maintenance import retention

app = Typer(help="Show and change experiments: settings, promotions, rollbacks and their log.")
Experiment = Annotated[str, Argument(metavar="EXPERIMENT")]
Model = Annotated[str, Argument(metavar="MODEL")]
Note = Annotated[str | None, Option("--note", metavar="TEXT", help="Why, for the log.")]
Start = Annotated[str, Option("--from", metavar="TIME", help="ISO 8601; UTC unless it says otherwise.")]
End = Annotated[str, Option("--until", metavar="TIME", help="The same. Both are widened to whole minutes.")]
Where = tuple[str | None, Path | None, str | None]


@app.command("list")
def list_experiments(url: flags.Url = None, db: flags.Db = None, config: flags.Config = None) -> None:
    """Show every experiment."""
    with reached(url, config, db) as place:
        experiments = all_experiments(place)
    rows = []
    for one in experiments:
        counts = {
            name: (own.successes + own.failures + own.scores_only, own.pending) for name, own in one.models.items()
        }
        seen = [own for name, own in counts.items() if any(own) or name != one.baseline]
        scored, pending = sum(own[0] for own in seen), sum(own[1] for own in seen)
        rows.append((one.name, str(len(seen)), f"{scored:,}", f"{pending:,}", one.updated, one.baseline or "-"))
    print_table(("experiment", "models", "scored", "pending", "last event", "baseline"), rows, (0, 5))


@app.command()
def show(
    experiment: Experiment,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Show each setting in force, and the layer that it comes from."""
    with reached(url, config, db) as place:
        in_force = _in_force(place, experiment)
    _print_settings(in_force, as_json, lambda key: True)


@app.command("set")
def set_settings(
    experiment: Experiment,
    settings: Annotated[list[str], Argument(metavar="KEY=VALUE...", help="Such as baseline=v1 alerts.off=[drop].")],
    note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Store settings, which then hold in every process. It creates the experiment if need be."""
    _patch((url, config, db), experiment, assignments.setting(settings), note, as_json, create=True)


@app.command("unset")
def unset_settings(
    experiment: Experiment,
    keys: Annotated[list[str], Argument(metavar="KEY...")],
    note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Undo stored settings, so that the file's or the default ones hold again."""
    _patch((url, config, db), experiment, assignments.unsetting(keys), note, as_json, create=False)


@app.command()
def promote(
    experiment: Experiment,
    model: Model,
    force: Annotated[bool, Option("--force", help="Whatever the gate says.")] = False,
    baseline: Annotated[
        str | None, Option(metavar="MODEL", help="The model that it replaces. Refused if the baseline is another.")
    ] = None,
    require: flags.Requirement = flags.Require.NON_INFERIOR,
    min_duration: flags.MinDuration = "0",
    accept: flags.Accept = None,
    note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Make a model the baseline, and retire the old one. Exit status 1 unless the gate passes."""
    proposal = Proposal(
        action="promote", model=model, force=force, baseline=baseline,
        require=require.value, min_duration=min_duration, accept=accept or [], note=note,
    )  # fmt: skip
    _decide((url, config, db), experiment, proposal, as_json)


@app.command()
def rollback(
    experiment: Experiment, note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Undo the latest promotion: retire the baseline, and bring back the one that it replaced."""
    _decide((url, config, db), experiment, Proposal(action="rollback", note=note), as_json)


@app.command()
def retire(
    experiment: Experiment, model: Model, note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Roll a challenger back. Its alerts resolve, and its counts stay."""
    _decide((url, config, db), experiment, Proposal(action="retire", model=model, note=note), as_json)


@app.command()
def restore(
    experiment: Experiment, model: Model, note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Make a model a challenger again. Only its events from now on are judged."""
    _decide((url, config, db), experiment, Proposal(action="restore", model=model, note=note), as_json)


@app.command()
def exclude(
    experiment: Experiment, start: Start, until: End, note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Leave a broken period out of all figures, for all models."""
    _decide((url, config, db), experiment, Proposal(action="exclude", start=start, until=until, note=note), as_json)


@app.command()
def include(
    experiment: Experiment, start: Start, until: End, note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Count an excluded period again."""
    _decide((url, config, db), experiment, Proposal(action="include", start=start, until=until, note=note), as_json)


@app.command("note")
def add_note(
    experiment: Experiment, text: Annotated[str, Argument(metavar="TEXT")],
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Mark the timeline."""
    _decide((url, config, db), experiment, Proposal(action="note", note=text), as_json)


@app.command()
def log(
    experiment: Experiment,
    limit: Annotated[int, Option(min=1, max=LOG_PAGE, help="Show this many of the latest entries.")] = LOG_PAGE,
    offset: Annotated[int, Option(min=0, help="Skip this many of the latest entries first.")] = 0,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Show who decided or changed what, when and why, the oldest first."""
    with reached(url, config, db) as place:
        found = place.read(
            Decisions,
            "/v1/decisions",
            {"experiment": experiment, "limit": limit, "offset": offset},
            lambda snapshot, settings, _: read_log(snapshot, experiment, settings, limit, offset),
        )
    if as_json:
        print_json(found)
    elif found.decisions:
        rows = [(one.at, one.by, one.summary, one.note or "") for one in found.decisions]
        print_table(("at", "by", "what", "note"), rows, range(4))
        if (earlier := found.total - offset - len(rows)) > 0:
            say(f"There are {earlier:,} earlier entries. Add --offset {offset + len(rows)} to see them.")
    elif not found.total:
        say("Nothing has been decided yet.")


@app.command()
def delete(
    experiment: Experiment,
    yes: Annotated[bool, Option("--yes", help="Do not ask for confirmation.")] = False,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Delete an experiment's counts, examples, results, stored settings and log for good. An event starts it anew."""
    with database_only("experiments delete", config, db) as runtime:
        with runtime.database.read() as snapshot:
            found, era = find_experiment(snapshot, experiment, runtime.settings), era_of(snapshot)
        if not yes and not sys.stdin.isatty():
            raise BadInput(f"deleting {shown(experiment)} cannot be undone; add --yes to confirm")
        if not yes and prompt(f"Deleting {shown(experiment)} cannot be undone. Type its name", err=True) != experiment:
            raise BadInput("that is another name, so nothing was deleted")
        with runtime.database.write() as transaction:
            era.confirm(transaction)
            expiry.mark_deleted(transaction, found, runtime.clock())
        rows = sum(count for _, count in retention.purge(runtime.database))
    say(f"Deleted {shown(experiment)} ({rows:,} rows).")


def _in_force(place: Place, experiment: str) -> InForce:
    return place.read(
        InForce,
        "/v1/settings",
        {"experiment": experiment},
        lambda snapshot, settings, _: read_settings(snapshot, experiment, settings),
    )


def _is_known(place: Place, experiment: str) -> bool:
    """A change under a misspelt name would otherwise be lost without a word."""
    try:
        _in_force(place, experiment)
    except BadInput:
        return False
    return True


def _patch(
    where: Where, experiment: str, patch: dict[str, Any], note: str | None, as_json: bool, *, create: bool
) -> None:
    with reached(*where, create=create) as place:
        is_new = create and not _is_known(place, experiment)

        def change(check_names: bool) -> InForce:
            return place.change(
                InForce,
                "PATCH /v1/settings",
                {"experiment": experiment, "note": note, "check_names": check_names},
                patch,
                lambda runtime, by: change_settings(
                    runtime, runtime.settings, experiment, patch, by, note, math.inf, check_names=check_names
                ),
            )

        try:
            in_force = change(check_names=True)
        except Declined as question:
            # A pipeline may well name a model before its first event.
            terminal.note(f"Mind that {question}")
            if sys.stdin.isatty() and not confirm("Store it all the same?", err=True):
                raise Declined("nothing was changed") from None
            in_force = change(check_names=False)
    if is_new:
        terminal.note(f"Created the experiment {shown(experiment)}.")
    changed = [key for key, _ in leaves(patch)]
    _print_settings(in_force, as_json, lambda key: any(key[: len(one)] == one[: len(key)] for one in changed))


def _decide(where: Where, experiment: str, proposal: Proposal, as_json: bool) -> None:
    with reached(*where) as place:
        decision = place.change(
            Decision,
            "POST /v1/decisions",
            {"experiment": experiment},
            proposal,
            lambda runtime, by: decide(runtime, runtime.settings, experiment, proposal, by),
        )
    if as_json:
        print_json(decision)
    else:
        say(decision.summary)


def _print_settings(in_force: InForce, as_json: bool, is_wanted: Callable[[Key], bool]) -> None:
    if as_json:
        print_json(in_force)
        return
    rows = [
        (dotted(key), "-" if value is None else written(value), in_force.sources[dotted(key)])
        for key, value in leaves(in_force.settings)
        if is_wanted(key)
    ]
    print_table(("setting", "value", "from"), rows, range(3))
