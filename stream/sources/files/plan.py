"""From a command's arguments to sources. Whatever needs a choice is asked here, before anything is counted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from stream.events.limits import Limits
from stream.sources.files import lm_eval, words
from stream.sources.files.content import STDIN, Content
from stream.sources.files.formats import open_file
from stream.sources.files.layout import find_columns
from stream.sources.files.logs import Log
from stream.sources.files.options import Ambiguous, FileError, ReadOptions, checked_name, listed
from stream.sources.files.source import Source, table_source
from stream.sources.files.table import Table
from stream.sources.files.users import in_both_arms, user_columns

_EXTENSION = re.compile(r"\.(csv|tsv|json|jsonl|ndjson|parquet|pq|xlsx|xlsm|eval)(\.gz)?$", re.IGNORECASE)
_INDEXES = {"logs.json", "listing.json", "eval-set.json"}  # Inspect writes these beside its logs


@dataclass
class File:
    name: str
    content: Content
    source: Source


def plan(
    arguments: Sequence[str],
    options: ReadOptions,
    models: Sequence[str],
    scratch: Path,
    limits: Limits,
    *,
    may_grow: bool = False,
) -> list[File]:
    """`models` has one name for all the arguments, or one for each, or none. `scratch` must outlive the files.

    `may_grow` says that later files may be counted together with these.
    """
    if len(models) not in (0, 1, len(arguments)):
        raise FileError(f"--model is given {len(models)} times for {len(arguments)} files; give it once, or for each")
    models = [checked_name(model, "--model", limits) for model in models]
    each = models if len(models) > 1 else [next(iter(models), "")] * len(arguments)
    given = [(name, model) for argument, model in zip(arguments, each, strict=True) for name in _expanded(argument)]
    if not given:
        raise FileError("lm-eval's results hold only averages; run it with --log_samples and give the samples files")
    opened = []
    for name, _ in given:
        with about(name):
            content = Content(name, scratch, limits, options.encoding)
            found = open_file(content, options)
        opened.append((name, content, _with_partitions(found, content.path) if isinstance(found, Table) else found))
    has_verdicts = all(found.verdict for _, _, found in opened if isinstance(found, Log))
    check_named_columns([found for _, _, found in opened], options)
    files, is_alone = [], len(given) == 1 and not models
    for name, content, found in opened:
        with about(name):
            if isinstance(found, Table):
                found = table_source(found, options, is_alone=is_alone)
            elif isinstance(found, Log):
                found = found.source(options, has_verdict=has_verdicts)
        files.append(File(shown_name(name), content, found))
    tables = [(own, file) for (_, _, own), file in zip(opened, files, strict=True) if isinstance(own, Table)]
    tables = [] if options.named("unit_id") else tables
    users = user_columns([(table, file.source.layout) for table, file in tables], may_grow=may_grow)
    by_user = [(table, file, user) for (table, file), user in zip(tables, users, strict=True) if user]
    for table, file, user in by_user:
        with about(file.name):
            file.source = table_source(table, options.adding([("unit_id", user)]), is_alone=is_alone)
    _name_models(files, [model for _, model in given])
    if by_user:
        by_user[0][1].source.caveats += in_both_arms(
            [(own, one.source.layout, one.source.model) for own, one, _ in by_user]
        )
    _check_labels(files, options)
    return files


@contextmanager
def about(name: str) -> Iterator[None]:
    """Put the file's name before whatever goes wrong with it."""
    try:
        yield
    except FileError as error:
        raise FileError(f"{shown_name(name)}: {error}") from None
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise FileError(f"cannot read {shown_name(name)}: {error.strerror or error}") from None


def shown_name(name: str) -> str:
    return "stdin" if name == STDIN else name


def _expanded(argument: str) -> list[str]:
    path = Path(argument)
    with about(argument):
        if argument == STDIN or not path.is_dir():
            return [] if lm_eval.is_summary(path) else [argument]
        found = [
            str(file)
            for file in sorted(path.rglob("*"))
            if _EXTENSION.search(file.name)
            and file.is_file()
            and file.name not in _INDEXES
            and not lm_eval.is_summary(file)
            and not any(
                part.startswith((".", "~$", "_delta_log", "_temporary")) for part in file.relative_to(path).parts
            )
        ]
        if not found:
            raise FileError("the folder holds no tables or sample logs")
    return found


def _partitions(path: Path) -> dict[str, str]:
    return {
        own[1]: unquote(own[2]) for name in path.absolute().parent.parts if (own := re.fullmatch(r"(\w+)=(.*)", name))
    }


def _with_partitions(table: Table, path: Path) -> Table:
    """Hive's folders, such as `region=north/`, stand for columns. One that holds the model names the file instead."""
    cells = {name: cell for name, cell in _partitions(path).items() if not find_columns(table.header, name)}
    return table.with_constants({name: cell for name, cell in cells.items() if not words.ARMS.make(name)})


def check_named_columns(opened: Sequence[Table | Log | Source], options: ReadOptions) -> None:
    """A flag applies to the files that have its column, so a misspelt one would otherwise apply to none, unseen."""
    headers = [found.header for found in opened if isinstance(found, Table)]
    keys = {key for found in opened if isinstance(found, Source) for key in found.segment_keys}
    keys |= {key for found in opened if isinstance(found, Log) for key in found.answers[0].segments}
    keys |= {name.removeprefix("segments.") for header in headers for name in header}
    for name in [
        *(name for _, name in options.columns if name),
        *(own.partition("=")[0].removesuffix("!") for own in options.only),
        *(k for k in options.segment_by if k not in keys),
    ]:
        if not any(find_columns(header, name) for header in headers):
            known = dict.fromkeys(own for header in headers for own in header if own)
            raise FileError(f"there is no column {name!r}" + (f"; choose from {listed(known, 30)}" if known else ""))


def _name_models(files: Sequence[File], given: Sequence[str]) -> None:
    lone = Counter(name for file in files if len(file.source.layout.models) == 1 for name in file.source.layout.models)
    nameless = []
    for file, model in zip(files, given, strict=True):
        layout = file.source.layout
        # A lone column of predictions names its model, unless other files have that column too.
        if len(layout.models) == 1 and (model or lone[next(iter(layout.models))] > 1):
            layout.roles[layout.wide or ""], layout.models, layout.wide = list(layout.models.values()), {}, None
            file.source.needs_model = True
        if file.source.needs_model:
            folders = (cell for name, cell in _partitions(file.content.path).items() if words.ARMS.make(name))
            file.source.model = model or file.source.model or "/".join(folders)
            nameless += [] if file.source.model else [file]
    if any(given) and not any(file.source.needs_model for file in files):
        raise FileError("--model is for files that name no model; to ignore a model column, add --column model=")
    # Files of one name in several folders are told apart by as many folders as it takes.
    paths = {_whole(file.content.path): 1 for file in nameless}
    for _ in range(max((len(path.parts) for path in paths), default=0)):
        alike = Counter(_stem(path, depth) for path, depth in paths.items())
        paths = {path: depth + (alike[_stem(path, depth)] > 1) for path, depth in paths.items()}
    for file in nameless:
        path = _whole(file.content.path)
        is_twin = paths[path] > len(path.parts)  # as a.csv is of a.tsv
        file.source.model = "stdin" if file.name == "stdin" else file.name if is_twin else _stem(path, paths[path])


def _whole(path: Path) -> Path:
    """The numbered parts that Spark and its like write are one file, which has their folder's name."""
    path = path.absolute()
    if re.match(r"(part|chunk|shard)[-_.]\d|data_\d+\.p|.*-\d{5}-of-\d{5}", path.name):
        return next(folder for folder in path.parents if "=" not in folder.name)
    return path


def _stem(path: Path, depth: int) -> str:
    return re.sub(r"(?i)([._]eval_results)?(\.txt)?(\.gz)?$", "", _EXTENSION.sub("", "/".join(path.parts[-depth:])))


def _check_labels(files: Sequence[File], options: ReadOptions) -> None:
    """Beside a file of labels, columns of 0 and 1 are more likely predictions than outcomes."""
    layouts = [file.source.layout for file in files]
    if options.named("correct") or not any(layout.only_labels and layout.roles for layout in layouts):
        return
    for file, layout in zip(files, layouts, strict=True):
        if layout.wide == "correct":
            readings = {
                held: [(role, name) for name in layout.models]
                for held, role in (("outcomes", "correct"), ("predictions", "prediction"))
            }
            raise Ambiguous(f"{file.name}: {listed(layout.models)} may hold outcomes or predictions", {**readings})
