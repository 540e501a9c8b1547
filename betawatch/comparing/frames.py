"""`betawatch.compare`: the command of that name, for data frames."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import polars as pl

from betawatch.comparing.answering import Answer, answer
from betawatch.comparing.question import Question, Range
from betawatch.errors import BadInput
from betawatch.results.reading import Query
from betawatch.settings.loading import load_settings
from stream.sources.files.options import FileError, ReadOptions

Names = str | Sequence[str]
_KEYWORDS = {"--column": "columns", "--guardrail": "guardrails", "--set": "settings"}


def compare(
    data: Any,
    *,
    baseline: str | None = None,
    challenger: str | None = None,
    require: str = "non-inferior",
    once: bool = False,
    columns: Mapping[str, Names | None] | None = None,
    model: Names = (),
    metric: Names = (),
    guardrails: Names = (),
    task: str | None = None,
    positive: object = None,
    threshold: float | Mapping[str, float] | None = None,
    range: Range | Mapping[str, Range] | None = None,
    better: str | Mapping[str, str] | None = None,
    accept: Names = (),
    tolerance: float | None = None,
    margins: Sequence[float] = (),
    prior: Sequence[float] | None = None,
    experiment: str | None = None,
    segment: str | None = None,
    segment_by: Names = (),
    only: Names = (),
    window: str | None = None,
    until: str | None = None,
    date_format: str | None = None,
    sheet: str | None = None,
    filter: Names = (),
    encoding: str | None = None,
    unscored: str | None = None,
    latest: bool = False,
    settings: Mapping[str, Any] | None = None,
    config: str | os.PathLike[str] | None = None,
) -> Answer:
    """Compare the models in a pandas, Polars or Arrow table, a list of dicts or a path, or in a list of these.

    In a dict of tables, each key names a model. The keywords are the flags of `betawatch compare`, and `columns` maps
    a role to its column or columns, or to None. `settings` stands for `--set`.
    With `challenger`, the answer has the gate's decision too.
    Raises `ValueError` where the data cannot be read, or not in one way only.

    >>> rows = [{"model": name, "correct": i < right} for name, right in (("v1", 2), ("v2", 4)) for i in (0, 1, 2, 3)]
    >>> compare(rows, baseline="v1").to_dict()["models"]["v2"]["successes"]
    4
    """
    if isinstance(data, Mapping) and data and all(map(_is_table, data.values())):
        data, model = list(data.values()), list(map(str, data))
    tables = list(data) if isinstance(data, list | tuple) and not _are_records(data) else [data]
    roles = tuple((role, name) for role, own in (columns or {}).items() for name in _names(own) or [""])
    query = Query(None if baseline is None else str(baseline), window, until, segment, margins, prior, tolerance)
    ranges = range if isinstance(range, Mapping) else {"": range} if range else {}
    with TemporaryDirectory(prefix="betawatch-") as folder:
        try:
            options = ReadOptions(
                roles, _names(segment_by), date_format, sheet, _names(filter), _names(metric),
                encoding=encoding, unscored=unscored, latest=latest, guardrails=_names(guardrails), only=_names(only),
            )  # fmt: skip
            question = Question(
                query, options, _names(model), experiment, False, positive, threshold, ranges,
                challenger is not None, None if challenger is None else str(challenger), require,
                {"": better} if isinstance(better, str) else better or {}, _names(accept), settings or {}, once, task,
            )  # fmt: skip
            if not tables:
                raise BadInput("there is nothing to compare")
            paths = [_saved(own, Path(folder, f"data{i}" if tables[1:] else "data")) for i, own in enumerate(tables, 1)]
            found = answer(paths, question, load_settings(Path(config) if config else None), Path(folder))
        except (BadInput, FileError) as error:
            raise BadInput(_in_keywords(str(error), folder)) from None
    found.reword(lambda message: _in_keywords(message, folder))
    return found


def _names(given: object) -> tuple[str, ...]:
    return tuple(map(str, given)) if isinstance(given, list | tuple) else () if given is None else (str(given),)


def _are_records(data: object) -> bool:
    return isinstance(data, list | tuple) and bool(data) and all(isinstance(own, Mapping) for own in data)


def _is_table(data: object) -> bool:
    return isinstance(data, str | os.PathLike | pl.LazyFrame) or hasattr(data, "columns") or _are_records(data)


def _saved(data: Any, path: Path) -> str:
    """As a file, so that it is read by the very rules of the command."""
    if isinstance(data, str | os.PathLike):
        return os.fspath(data)
    if isinstance(data, Mapping) or _are_records(data):
        encoder = msgspec.json.Encoder(enc_hook=_plain)
        path.write_bytes(encoder.encode(data) if isinstance(data, Mapping) else encoder.encode_lines(data))
    elif hasattr(data, "to_csv") and hasattr(data, "columns"):  # pandas, which needs no Arrow this way
        flat = data.set_axis(
            [".".join(map(str, own)) if isinstance(own, tuple) else own for own in data.columns], axis=1
        )
        flat.to_csv(path, index=any(name is not None and name not in data.columns for name in data.index.names))
    elif isinstance(data, pl.LazyFrame) or hasattr(data, "__arrow_c_stream__"):
        (data.collect() if isinstance(data, pl.LazyFrame) else pl.DataFrame(data)).write_parquet(path)
    else:
        raise BadInput(f"data is a pandas, Polars or Arrow table, a list of dicts or a path, not {type(data).__name__}")
    return str(path)


def _plain(value: Any) -> Any:
    """NumPy's and pandas' own numbers, arrays, times and blanks."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return dict(value) if isinstance(value, Mapping) else None if str(value) in ("<NA>", "NaT") else str(value)


def _in_keywords(message: str, folder: str) -> str:
    """
    >>> _in_keywords("if so: --column model=a --column 'model=b c' --column example_id= --latest", "/scratch")
    "if so: columns={'model': ['a', 'b c'], 'example_id': None}, latest=True"
    """

    def keywords(flags: re.Match[str]) -> str:
        words, given = iter(shlex.split(flags[0])), dict[str, Any]()
        for flag in words:
            keyword = _KEYWORDS.get(flag, flag[2:].replace("-", "_"))
            name, _, rest = (value := "" if flag in ("--latest", "--once") else next(words)).partition("=")
            if flag == "--column":
                roles = given.setdefault(keyword, {})
                roles[name] = [*_names(roles[name]), rest] if name in roles else rest or None
            elif flag in ("--better", "--set"):
                given.setdefault(keyword, {})[name] = rest
            else:
                given[keyword] = [*_names(given[keyword]), value] if keyword in given else value or True
        return ", ".join(f"{keyword}={own!r}" for keyword, own in given.items())

    value = r"""(?:(?:'[^'\n]*'|"'")+|[\w@%+=:./-]*[\w=])"""
    named = "task|column|only|unscored|positive|filter|date-format|sheet|metric|better|set|accept|guardrail"
    flag = f"--(?:latest|once|(?:{named}) {value})"
    return re.sub(f"{flag}(?: {flag})*", keywords, message.replace(folder + os.sep, ""))
