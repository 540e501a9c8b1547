"""Figures and names as text for people."""

from collections.abc import Iterable
from math import floor, log10

from stream.events.values import shown


def printable(text: str) -> str:
    """
    >>> print(printable("v1\\x1b[2J\\n"))
    v1\\x1b[2J\\n
    """
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def probability(p: float) -> str:
    """Never rounded to certainty.

    >>> probability(0.83258), probability(1.0)
    ('0.8326', '>0.9999')
    """
    return ">0.9999" if p > 0.9999 else "<0.0001" if p < 0.0001 else f"{p:.4f}"


def percent(rate: float | None) -> str:
    """
    >>> percent(0.9012), percent(0.99995), percent(None)
    ('90.12%', '99.995%', '-')
    """
    if rate is None:
        return "-"
    return f"{rate * 100:.{2 if not 0 < min(rate, 1 - rate) < 0.001 else 3 if min(rate, 1 - rate) > 1e-5 else 6}f}%"


def points(difference: float) -> str:
    """A difference in accuracy, in percentage points.

    >>> points(0.2), points(-0.0042), points(0.000012), points(0)
    ('+20.0', '-0.42', '+0.0012', '0.0')
    """
    size = abs(difference) * 100
    return f"{difference * 100:+.1f}" if size >= 0.995 else "0.0" if size < 1e-9 else number(difference * 100, 2, "+")


def number(value: float | None, digits: int = 4, sign: str = "") -> str:
    """With this many digits that count, however small it is, and never an exponent.

    >>> number(4.48123), number(0.0000412), number(31250.7), number(0.2, sign="+")
    ('4.481', '0.0000412', '31,251', '+0.2')
    """
    if value is None:
        return "-"
    if abs(value) < 1e-15:
        return "0"
    text = f"{value:{sign},.{max(0, digits - 1 - floor(log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def roughly(count: float) -> str:
    """
    >>> roughly(12_345)
    '12,000'
    """
    return f"{float(f'{count:.2g}'):,.0f}"


def listed(values: Iterable[str], most: int = 8) -> str:
    """
    >>> listed("abc", most=2)
    "'a', 'b' and 1 more"
    """
    every = list(values)
    return ", ".join(map(shown, every[:most])) + (f" and {len(every) - most:,} more" if len(every) > most else "")
