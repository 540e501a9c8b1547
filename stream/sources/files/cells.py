"""What a cell's text stands for. Whatever is not understood is passed on as it is, for the event's checks to name."""

import math
import re
from unicodedata import normalize

MISSING = {"NA", "N/A", "n/a", "#N/A", "#NV", "<NA>", "NaN", "nan", "NaT", "null", "NULL", "\\N"}
# Spreadsheets write booleans in the language of their menus.
_BOOLEANS = {
    **dict.fromkeys(("WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "VERO", "WAAR"), "true"),
    **dict.fromkeys(("FALSCH", "FAUX", "FALSO", "ONWAAR"), "false"),
}
_OUTCOMES = {
    **dict.fromkeys(("true", "t", "yes", "y", "ja", "pass", "passed", "correct", "success", "resolved"), True),
    **dict.fromkeys(
        ("false", "f", "no", "n", "nein", "fail", "failed", "incorrect", "wrong", "failure", "unresolved"), False
    ),
}
# A verdict with its reason, such as "[PASS] fine" or "FAIL(TIMEOUT)".
_VERDICT = re.compile(r"\[(pass|fail|error)\]|(pass|fail)(?:ed)?\s*(?:[(:]|- )|([✅✓✔❌✗✘])")
_FAILURE = re.compile(r"[a-z]+_fail(ed|ure)?|(fail(ed)?|wrong)_[a-z_]+")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
_ZERO_OR_ONE = re.compile(r"(1)([.,]0+)?(e[+-]?0+)?|-?0([.,]0+)?(e[+-]?\d+)?")
_EXPONENT = re.compile(r"-?\d\.\d+[eE][+-]\d\d")
_DECIMAL_COMMA = re.compile(r"-?\d+,(\d\d?|\d{4,})")  # three digits could be thousands
_COUNT = re.compile(r"([1-9]\d{0,2}(?:[, \xa0']\d{3})+|\d{1,18})(?:[.,]0{1,2})?")
_WHOLE = re.compile(r"(0|-?[1-9]\d*)\.0")


def name_cell(text: str) -> str:
    """An accent is one character or two, depending on the system that saved it."""
    return normalize("NFC", text).strip()


def optional_cell(text: str) -> str:
    """Empty where pandas, R, SQL or a spreadsheet says that there is no value."""
    name = name_cell(text)
    return "" if name in MISSING else name


def id_cell(text: str) -> str:
    """pandas turns a whole column of numbers into floats if one is missing.

    >>> id_cell("7.0"), id_cell("007")
    ('7', '007')
    """
    name = optional_cell(text)
    return name[:-2] if name.endswith(".0") and _WHOLE.fullmatch(name) else name


def outcome_cell(text: str) -> bool | str | None:
    """
    >>> [outcome_cell(text) for text in ("1,0", "FALSCH", " Pass", "NA", "0.5")]
    [True, False, True, None, '0.5']
    """
    name = optional_cell(text)
    word = normalize("NFKC", _BOOLEANS.get(name.upper(), name)).lower()
    if number := _ZERO_OR_ONE.fullmatch(word):
        return number[1] == "1"
    if verdict := _VERDICT.match(word):
        return verdict[verdict.lastindex or 0] in "pass✅✓✔"
    return False if _FAILURE.fullmatch(word) else _OUTCOMES.get(word, name or None)


def number_cell(text: str) -> float:
    """NaN where it is none.

    >>> number_cell("0,25"), number_cell("1,250"), number_cell("n/a")
    (0.25, 1.25, nan)
    """
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text := text.strip()) else math.nan


def count_cell(text: str) -> int | None:
    """
    >>> count_cell("12,500"), count_cell("7.0"), count_cell("0.5")
    (12500, 7, None)
    """
    return int(re.sub(r"\D", "", whole[1])) if (whole := _COUNT.fullmatch(text.strip())) else None


def score_cell(text: str) -> bool | float | str | None:
    return number if (number := number_cell(text)) == number else outcome_cell(text)


def class_cell(text: str, decimal_comma: bool = False) -> str:
    """
    >>> class_cell("2,0", decimal_comma=True), class_cell("3.000000e+00"), class_cell("WAHR")
    ('2.0', '3.0', 'true')
    """
    name = optional_cell(text)
    if decimal_comma and _DECIMAL_COMMA.fullmatch(name):
        return name.replace(",", ".")
    return repr(float(name)) if _EXPONENT.fullmatch(name) else _BOOLEANS.get(name, name)
