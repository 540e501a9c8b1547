"""The gate on files: which two models it is about, what reading them leaves in doubt, and the flags that settle it."""

import re
import shlex
from collections.abc import Sequence

from betawatch.errors import BadInput
from betawatch.experiments.advice import command
from betawatch.formats import listed
from betawatch.settings.assignments import setting
from betawatch.settings.table import leaves
from betawatch.verdicts.checks.metrics import KEEP_RUNNING, NOT_YET


def sides(models: Sequence[str], baseline: str | None, challenger: str | None) -> tuple[str | None, str]:
    """Of two models, naming one is enough."""
    others = [name for name in models if name not in (baseline, challenger)]
    if challenger is not None:
        return baseline or (others[0] if len(others) == 1 else None), challenger
    if baseline is None or len(others) != 1:
        raise BadInput(f"--gate needs --challenger MODEL; the files hold {listed(models)}")
    return baseline, others[0]


def of_a_test_set(message: str, *, once: bool) -> str:
    """Files do not keep running, and one look at them needs fewer examples."""
    if NOT_YET not in message:
        return message
    message = message.replace(KEEP_RUNNING, "That would take")
    return message if once else f"{message} For a finished test set that you look at one time, `--once` needs fewer."


def with_flags(message: str, experiment: str) -> str:
    """The service's commands in a message, as the flags that do the same here.

    >>> with_flags("Run `betawatch experiments set e metrics.x.better=lower label_delay=0`.", "e")
    'Add `--better x=lower --set label_delay=0`.'
    """

    def flags(found: re.Match[str]) -> str:
        words = [word for own in shlex.split(found["given"]) for word in _flag(own)]
        return {"Run ": "Add ", "run ": "add ", "": ""}[found["verb"]] + f"`{shlex.join(words)}`"

    start = re.escape(command(experiment, "set")[:-1])
    message = re.sub(rf"(?P<verb>[Rr]un |){start} (?P<given>(?:'[^']*'|[^`'])+)`", flags, message)
    return re.sub(r",? and run `betawatch experiments re\w+ (?:'[^']*'|[^`'])+`[^.]*", "", message)


def _flag(assignment: str) -> list[str]:
    if assignment.startswith("split="):  # it holds placeholders, which are no table yet
        return ["--set", assignment]
    [(key, value)] = leaves(setting([assignment]))
    if key in (("accept",), ("guardrails",)):
        return [word for item in value for word in (f"--{key[0].removesuffix('s')}", item)]
    if key in (("baseline",), ("metric",), ("positive",), ("task",)):
        return [f"--{key[0]}", value]
    if key[0] == "metrics" and key[-1] in ("better", "range"):
        return [f"--{key[-1]}", f"{key[1]}={value if isinstance(value, str) else ','.join(value)}"]
    return ["--set", assignment]
