"""The commands that messages suggest, ready to paste into a shell, and the same as data for the dashboard's buttons."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from betawatch.client.gate import Remedy, Suggestion
from betawatch.formats import printable
from betawatch.settings.assignments import setting, unsetting
from betawatch.settings.table import Key, dotted, leaves

# A name in quotes is a user's text, and is passed over whatever it holds.
_NAME_OR_COMMAND = re.compile(
    r"""(?<!\w)(['"])(?:\\.|(?!\1).)*\1"""
    r"""|`betawatch experiments (?P<words>(?:'[^']*'|"'"|[^`'"])+)`"""
)
_BLANK = re.compile(r"(?:\W*(?:CLASS|HIGH|LOW|MODEL|SHARE))+\W*")


def command(experiment: str, verb: str, *arguments: str) -> str:
    """
    >>> print(command("my search", "set", "label_delay=2h"))
    `betawatch experiments set 'my search' label_delay=2h`
    >>> print(command("e", "restore", "-v2"))
    `betawatch experiments restore -- e -v2`
    """
    flags = arguments if verb == "exclude" else ()
    names = [experiment, *arguments[len(flags) :]]
    # After two hyphens, a name that begins with one is not taken for a flag.
    words = (
        [verb, *flags, "--", *names] if any(name.startswith("-") for name in names) else [verb, experiment, *arguments]
    )
    return f"`betawatch experiments {printable(shlex.join(words))}`"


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


def remedies_in(message: str, experiment: str) -> tuple[Remedy, ...]:
    """The reverse of `command`. They are read from the message, so the two cannot differ.

    >>> [one.settings[0].value for one in remedies_in(f"Run {command('e', 'set', 'a=1')}.", "e")]
    ['1']
    """
    found: list[Remedy] = []
    for match in _NAME_OR_COMMAND.finditer(message):
        with suppress(ValueError):  # it only names a command, or a name in it could not be printed
            verb, named, first, *more = (word for word in shlex.split(match["words"] or "") if word != "--")
            if named == experiment:
                found += _remedies(verb, [first, *more])
    return tuple(found)


def _remedies(verb: str, arguments: list[str]) -> Iterator[Remedy]:
    if verb == "set":
        yield Remedy(verb, settings=tuple(one for text in arguments for one in _suggested(text)))
    elif verb in ("restore", "retire"):
        yield Remedy(verb, None if _BLANK.fullmatch(arguments[0]) else arguments[0])


def _suggested(text: str) -> Iterator[Suggestion]:
    key, _, value = text.partition("=")
    patch = unsetting([key]) if _BLANK.fullmatch(value) else setting([text])
    return (Suggestion(*leaf) for leaf in leaves(patch))
