"""From what the kinds find in one look to the alerts that fire and resolve."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any
from urllib.parse import urlencode

from betawatch.alerts.incidents import is_symptom
from betawatch.alerts.kind import Finding, Kind, Look, Scope, Target
from betawatch.durations import iso
from betawatch.experiments.advice import assignment
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.subjects import Subject
from betawatch.settings.alerts import KINDS
from betawatch.settings.experiment import ExperimentOptions
from storage.aggregates.buckets import HOUR, floor
from storage.publishing.alerts import SERVICE, Alert
from stream.events.values import as_time, shown

CHECKS: dict[str, Kind] = {name: import_module(f"betawatch.alerts.kinds.{name}").KIND for name in KINDS}
_NEW_BASELINE = "The experiment has another baseline now."


def target_of(alert: Alert) -> Target:
    return Target(alert.owner, alert.model, alert.segment, alert.baseline, alert.about)


def withdrawal(alert: Alert, settings: ExperimentOptions | None) -> str | None:
    """Why an alert is void whatever the counts say. A deleted experiment has no settings."""
    if settings is None:
        return "The experiment was deleted."
    options = settings.alerts
    if alert.kind in options.off or alert.kind not in CHECKS or (alert.segment and not options.max_segments):
        return "This kind of alert was switched off."
    if alert.baseline and settings.baseline not in (None, alert.baseline):
        return _NEW_BASELINE
    if settings.baseline and alert.details.get("baseline_guessed"):
        return "The baseline is no longer a guess, so this is raised anew at its full severity."
    return _retirement(alert) if alert.model in options.retired and alert.kind != "rollout" else None


def changes_of(look: Look, scope: Scope, name: str, firing: Sequence[Alert]) -> Iterator[Alert]:
    """The alerts of one kind that resolve, then those that fire. `firing` holds all those of the look's owners."""
    kind, subjects = CHECKS[name], {subject.experiment.id: subject for subject in look.subjects}
    options = {owner: one.options.alerts for owner, one in subjects.items()} or {SERVICE: look.settings.defaults.alerts}
    if scope not in kind.scopes or all(name in own.off for own in options.values()):
        return
    own, segments = [alert for alert in firing if alert.kind == name], set(look.segments.values())
    within = {target_of(alert): alert for alert in own if alert.segment in segments}
    crowd = Counter(alert.model for alert in own if alert.segment)
    for target, alert in list(within.items()) if kind.is_on_a_metric else ():
        if reason := _other_metric(alert, subjects[alert.owner]):
            crowd[alert.model] -= bool(alert.segment)
            yield within.pop(target)._replace(resolved=look.now, resolution=reason)
    found = {
        finding.target: finding for finding in kind.check(look, within) if name not in options[finding.target.owner].off
    }
    for target, alert in within.items():
        if target not in found:
            crowd[alert.model] -= bool(alert.segment)
            yield alert._replace(resolved=look.now, resolution=_cause(look, alert) or kind.resolution)
    for target, finding in found.items():
        if target not in within and not (target.segment and crowd[target.model] >= options[target.owner].max_segments):
            crowd[target.model] += bool(target.segment)
            yield _fired(look, name, finding, subjects.get(target.owner))


def _other_metric(alert: Alert, subject: Subject) -> str | None:
    """Why the alert's metric is no longer one that it can be about."""
    name = alert.details.get("metric", ACCURACY.name)
    if name not in (subject.main, *subject.options.guardrails):
        return f"The experiment is no longer judged on {shown(name)}."
    if (name == subject.main) == (alert.about in (name, f"mix:{name}")):
        role = "the experiment's metric" if name == subject.main else "a guardrail"
        return f"{shown(name)} is {role} now. If this still holds, it is raised anew."
    return subject.metrics[name].unfit


def _cause(look: Look, alert: Alert) -> str | None:
    for subject in look.subjects:
        if subject.experiment.id == alert.owner and alert.kind != "rollout":
            if alert.baseline and subject.number(alert.baseline) != subject.baseline:
                return _NEW_BASELINE
            if {alert.model, alert.baseline} - {None, *look.watched[alert.owner].values()}:
                return _retirement(alert)
    return None


def _retirement(alert: Alert) -> str:
    return "The model is retired." if alert.baseline is None else "One of the two models is retired."


def _place(experiment: str | None, target: Target, details: Mapping[str, Any], now: float) -> dict[str, str]:
    """The dashboard's view of what an alert is about. Where it has a start, that is the hours until it fired."""
    if experiment is None:
        return {"page": "alerts"}
    place = {"experiment": experiment, "segment": target.segment, "baseline": target.baseline}
    place |= {"challenger": target.model, "metric": details.get("metric")}
    if isinstance(since := details.get("start", details.get("since")), str):
        start, end = floor(as_time(since), HOUR), floor(now, HOUR) + HOUR
        place |= {"window": f"{max(1, (end - start) // HOUR)}h", "until": iso(end)}
    return {key: value for key, value in place.items() if value}


def _fired(look: Look, kind: str, finding: Finding, subject: Subject | None) -> Alert:
    experiment = subject.experiment.name if subject else None
    target, (message, details) = finding.target, finding.account()
    link = f"{look.settings.http.url}/?{urlencode(_place(experiment, target, details, look.now))}"
    severity = "warning" if (target.segment or finding.is_mild) and KINDS[kind] == "critical" else KINDS[kind]
    if severity == "critical" and target.baseline and subject and subject.options.baseline is None:
        # The guess may be the wrong way round, and then the "worse" model is the one in production.
        severity, details = "warning", {**details, "baseline_guessed": True}
        naming = subject.setting(assignment(("baseline",), target.baseline))
        message += f" This is only a warning, since the baseline is a guess. If the guess is right, run {naming}."
    own_id = secrets.token_hex(12)
    alert = Alert(
        id=own_id,
        incident=own_id,
        severity=finding.severity or severity,
        experiment=experiment,
        kind=kind,
        message=message,
        details=details,
        link=link,
        started=look.now,
        **target._asdict(),
    )
    if not (is_symptom(alert) and subject and subject.options.keep_examples):
        return alert
    # The page can ask for a token, and a route cannot.
    return alert._replace(examples_link=f"{link}&{urlencode({'model': target.model})}#examples")
