"""The commands that messages suggest, ready to paste into a shell."""

import json
import shlex

from betawatch.formats import printable
from betawatch.settings.table import Key, dotted


def command(experiment: str, verb: str, *arguments: str) -> str:
    """
    >>> print(command("my search", "set", "label_delay=2h"))
    `betawatch experiments set 'my search' label_delay=2h`
    """
    return f"`betawatch experiments {printable(shlex.join([verb, experiment, *arguments]))}`"


def assignment(key: Key, value: str | list[str]) -> str:
    """
    >>> print(assignment(("metrics", "p.95", "better"), "lower"), assignment(("guardrails",), ["a", "b,c"]))
    metrics."p.95".better=lower guardrails=["a", "b,c"]
    """
    is_plain = all(item.isidentifier() for item in value)
    text = (
        value
        if isinstance(value, str)
        else f"[{','.join(value)}]"
        if is_plain
        else json.dumps(value, ensure_ascii=False)
    )
    return f"{dotted(key)}={text}"
