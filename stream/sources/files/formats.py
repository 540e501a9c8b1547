"""Telling a file's format from its first bytes. Its name may be wrong, and stdin has none."""

from stream.events.fields import FIELD_NAMES
from stream.sources.files import deepeval, evalplus, inspect_log, lm_eval, promptfoo, words
from stream.sources.files.content import AS_IT_IS, Content, open_zip, utf8_blocks
from stream.sources.files.delimited import read_delimited
from stream.sources.files.failures import may_mark
from stream.sources.files.logs import Log, part
from stream.sources.files.options import FileError, ReadOptions
from stream.sources.files.records import Records, document_of, is_json, read_records
from stream.sources.files.sample import columns_of
from stream.sources.files.source import Source
from stream.sources.files.table import Table

_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook; save it as xlsx with no password, or as CSV",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard; unpack it, or pipe it in: zstdcat FILE | betawatch ... -",
    b"\xfd7zXZ\0": "packed with xz; unpack it, or pipe it in: xzcat FILE | betawatch ... -",
    b"BZh91AY": "packed with bzip2; unpack it, or pipe it in: bzcat FILE | betawatch ... -",
    b"ARROW1\0": "in Arrow's format; save it as Parquet",
    b"version https://git-lfs": "a Git LFS pointer; fetch the file itself with `git lfs pull`",
}


def open_file(content: Content, options: ReadOptions) -> Table | Log | Source:
    """A table, whose columns are yet to be understood, or a file that explains itself."""
    for magic, what in _UNREAD.items():
        if content.head.startswith(magic):
            raise FileError(f"it is {what}")
    if content.head.startswith(b"PAR1\x15"):
        from stream.sources.files.parquet import read_parquet

        return read_parquet(content.stored)
    if content.head.startswith(b"PK\x03\x04"):
        return _open_archive(content, options)
    head = next(utf8_blocks(content, AS_IT_IS), b"").lstrip()
    if head[:1000].count(0) > len(head[:1000]) / 8:
        raise FileError("it is not text; save it as CSV or JSON in UTF-8, as Parquet or as xlsx")
    if not is_json(head):
        return promptfoo.read_table(table := read_delimited(content)) or table
    if evalplus.START.match(head):
        return evalplus.read_results(document_of(content), options)
    if inspect_log.START.match(head):
        return inspect_log.read_json_log(content, options)
    if promptfoo.START.match(head):
        return promptfoo.read_results(part(document_of(content), "results").get("results") or ())
    if deepeval.START.search(head):
        return deepeval.read_run(document_of(content))
    records = read_records(content, head)
    if not records.sample:
        raise FileError("it holds no JSON objects")
    if any("doc_id" in record and "filtered_resps" in record for record in records.sample[:3]):
        return lm_eval.read_lm_eval(records, content.path, options)
    if records.sample[0].keys() >= {"promptIdx", "testIdx", "success"}:
        return promptfoo.read_results(own[1] for own in records.parsed())
    table = records.as_table()
    return _events(records) if _are_events(table, options) else table


def _open_archive(content: Content, options: ReadOptions) -> Table | Log:
    path = content.stored
    with open_zip(path) as archive:
        members = archive.namelist()
    if set(members) & set(inspect_log.HEADERS):
        return inspect_log.read_archived_log(path, options, content.limits)
    if not any(name.startswith("xl/") for name in members):
        raise FileError("it is a zip archive, but neither xlsx nor an Inspect log; unpack it, or save it as CSV")
    from stream.sources.files.workbook import read_workbook

    return read_workbook(path, options, content.limits)


def _are_events(table: Table, options: ReadOptions) -> bool:
    """Our own events may mix kinds, and are read exactly as Kafka's are, unless something in them needs a look."""
    columns = {own.name: own for own in columns_of(table)}
    asked = {*(name for _, name in options.columns), *options.segment_by, *options.segment_if_found}
    asked |= {*options.metrics, *options.guardrails} - {"correct"}
    is_asked = "" in asked or set(map(words.key, asked)) & set(map(words.key, columns))
    if is_asked or options.date_format or options.only or options.unscored == "wrong":
        return False
    others = [own for name, own in columns.items() if name.partition(".")[0] not in FIELD_NAMES]
    lacking = {"example_id", "timestamp", "label"} - columns.keys()
    usual = {name for role in lacking for group in words.USUAL[role] for name in group}
    usual |= {f"{case}id" for case in words.CASES if "example_id" in lacking}
    meanings = (words.SETUPS, words.GROUPS, words.CRITERIA, words.WEIGHTS, words.REPEATS, words.UNITS)
    if any(words.key(own.name) in usual or own.means(*meanings) for own in others):
        return False
    if "unit_id" not in columns and any(map(words.is_user, columns)):
        return False
    # As a table, a file shows its failed calls, but cannot mix counts, audits or late scores with its outcomes.
    has_late_scores = any(name.startswith("scores.") for name in columns) and "correct" in columns
    is_mixed = columns.keys() & {"metric", "audited", "successes"} or (
        has_late_scores and "" in columns["correct"].cells
    )
    if not is_mixed and (any(map(may_mark, others)) or {"correct", "error"} <= columns.keys()):
        return False
    if "model" not in columns:  # the other fields beside a label may be the predictions of several models
        has_labels = {"example_id", "label"} <= columns.keys() and "prediction" not in columns
        return has_labels and not any(own.predicts(columns["label"]) or own.is_binary for own in others)
    if "correct" in columns:
        return columns["correct"].is_binary or not columns["correct"].numbers
    if "prediction" in columns:
        has_other_label = "label" not in columns and any(own.says(words.LABELS, words.VERDICTS) for own in others)
        return not columns["prediction"].is_fractional and not has_other_label
    has_scores = any(name.startswith("scores.") or name == "probability" for name in columns)
    return has_scores or {"successes", "failures"} <= columns.keys()


def _events(records: Records) -> Source:
    source = Source(records.format, records.unit, "betawatch events", records.blocks, lambda _, at: records.pieces(at))
    source.segment_keys = {key for record in records.sample for key in part(record, "segments")}
    source.is_table = False
    if any(part(record, "scores") for record in records.sample):
        for own in records.parsed():
            for name, value in part(own[1], "scores").items():
                if isinstance(value, int | float) and abs(value) < 1e300:
                    low, high = source.spans.get(name, (value, value))
                    source.spans[name] = min(low, value), max(high, value)
    return source
