"""A report as plain text, Markdown or HTML. Users' text stays text in each."""

import re
from collections.abc import Sequence
from html import escape

from betawatch.formats import printable
from betawatch.results.report import Block
from betawatch.tables import table_lines

_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>+=-](?![\d.])|(?<=^\d)[.)](?= )")
# GitHub would notify a person, or link to an issue or a site, even after a backslash.
_LINKS = re.compile(r"@(?=\w)|#(?=\d)|:(?=//)|www(?=\.)", re.IGNORECASE)


def as_text(blocks: Sequence[Block]) -> str:
    parts = (
        map(printable, own) if isinstance(own, list) else table_lines(list(own), zip(*own.values(), strict=True))
        for own in blocks
    )
    return "\n\n".join(map("\n".join, parts))


def as_markdown(blocks: Sequence[Block]) -> str:
    r"""
    >>> print(as_markdown([{"model": ["a|b", "*v_2*"], "right": ["1", "2"]}, ["<b> is best, @all"]]))
    | model | right |
    | :-- | --: |
    | a\|b | 1 |
    | \*v_2\* | 2 |
    <BLANKLINE>
    &lt;b> is best, @&#8203;all
    """
    parts: list[str] = []
    for own in blocks:
        if isinstance(own, list):
            parts += map(_escaped, own)
        else:
            header, *rows = (list(map(_escaped, row)) for row in (own, *zip(*own.values(), strict=True)))
            rule = [":--", *["--:"] * (len(own) - 1)]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)))
    return "\n\n".join(parts)


def as_html(blocks: Sequence[Block]) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        sides = ["left", *["right"] * len(cells)]
        return (
            "<tr>"
            + "".join(
                f'<{tag} style="text-align:{side}">{html_text(cell)}</{tag}>'
                for side, cell in zip(sides, cells, strict=False)
            )
            + "</tr>"
        )

    parts = []
    for own in blocks:
        if isinstance(own, list):
            parts.append(f"<p>{'<br>'.join(map(html_text, own))}</p>")
        else:
            rows = "".join(row("td", cells) for cells in zip(*own.values(), strict=True))
            parts.append(f"<table><thead>{row('th', list(own))}</thead><tbody>{rows}</tbody></table>")
    return "\n".join(parts)


def html_text(text: str) -> str:
    return escape(printable(text))


def _escaped(text: str) -> str:
    plain = printable(text.strip()).replace("&", "&amp;").replace("<", "&lt;")
    return plain if plain == "-" else _LINKS.sub(r"\g<0>&#8203;", _MARKUP.sub(r"\\\g<0>", plain))
