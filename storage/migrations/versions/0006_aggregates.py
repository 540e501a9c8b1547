"""One store of aggregates in place of nine tables, and the states of examples and units as slots and sums by time.

It converts a piece in each transaction and notes how far it has got, so an upgrade that is killed goes on. It shares
no code with the rest of the package, because the formats that it reads and writes must stay as they are here.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, combinations
from operator import add
from struct import pack, unpack
from typing import Any

import msgspec
import numpy as np
import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql, sqlite

from storage.errors import Unfinished

revision = "0006"
down_revision = "0005"

PIECE = 20_000  # rows
STEPS, MINUTE, HOUR, DAY = 63_000, 60, 3600, 86400
ACCURACY, SERVED, CALIBRATION, CONFUSIONS, AGREEMENT, UNMATCHED = 0, 1, -1, -2, -3, -4
RIGHT, WRONG, UNLABELLED, UNUSABLE, SCORES_ONLY = range(0, 10, 2)  # the cells of accuracy, each 1 more within a unit
STATEFUL, BY_THRESHOLD, UNIT_MEANS = 1, 2, 2
UNIT, PROBABILITY, FAILED, UNFILED = -1, -2, -5, DAY * 10**7  # in the old states

_IN_FORCE = """NOT EXISTS (
    SELECT 1 FROM suspensions s WHERE s.experiment_id = b.experiment_id AND s.origin = b.origin AND s.model = b.model
)"""
_NAMED = """JOIN experiments e ON e.id = v.experiment_id AND e.name_hash IS NOT NULL
JOIN names n ON n.experiment_id = e.id AND n.kind = 'model' AND n.number = v.model"""
_OUTCOMES = f"""SELECT experiment_id, model, SUM(n) AS n, SUM(CAST(total AS BIGINT)) AS successes
FROM totals b WHERE statistic = 0 AND {_IN_FORCE} GROUP BY experiment_id, model"""
VIEWS = {
    "model_counts": f"""
SELECT e.name AS experiment, n.value AS model,
       CAST(v.successes AS BIGINT) AS successes, CAST(v.n - v.successes AS BIGINT) AS failures
FROM ({_OUTCOMES}) v {_NAMED}""",
    "metric_values": f"""
SELECT e.name AS experiment, n.value AS model, v.metric, CAST(v.count AS BIGINT) AS count, v.value
FROM (
    SELECT experiment_id, model, 'accuracy' AS metric, n AS count,
           CAST(successes AS DOUBLE PRECISION) / NULLIF(n, 0) AS value
    FROM ({_OUTCOMES}) o
    UNION ALL
    SELECT t.experiment_id, b.model, t.name, ROUND(SUM(count_n * b.n + count_total * b.total)),
           CASE WHEN SUM(lacks_range * b.clipped) = 0
               THEN SUM(above_n * b.n + above_total * b.total)
                   / NULLIF(SUM(below_n * b.n + below_total * b.total), 0) END
    FROM metric_terms t JOIN totals b ON b.experiment_id = t.experiment_id AND b.statistic = t.statistic
    WHERE {_IN_FORCE} GROUP BY t.experiment_id, t.metric, t.name, b.model
) v {_NAMED} WHERE v.count > 0""",
}


def upgrade() -> None:
    connection = op.get_bind()
    if not sa.inspect(connection).has_table("aggregates"):
        _create_tables(connection)
    noted = connection.execute(sa.text("DELETE FROM meta WHERE name = 'upgrade' RETURNING value")).scalar()
    step, after = msgspec.msgpack.decode(bytes.fromhex(noted)) if noted else (0, None)
    converter = _Converter(connection)
    is_empty = connection.execute(sa.text("SELECT id FROM experiments LIMIT 1")).first() is None
    for name, convert in () if is_empty else list(converter.steps().items())[step:]:
        table = converter.table(name)
        size = PIECE // 20 + 1 if name in ("sheets", "due_examples", "names") else PIECE
        query = sa.select(table).order_by(*table.primary_key).limit(size)
        query = query.where(sa.tuple_(*table.primary_key) > sa.tuple_(*map(sa.literal, after))) if after else query
        for row in (rows := connection.execute(query).all()):
            convert(row)
        converter.write()
        if len(rows) == size:
            place = msgspec.msgpack.encode((step, [getattr(rows[-1], key.name) for key in table.primary_key]))
            connection.execute(sa.text("INSERT INTO meta VALUES ('upgrade', :place)"), {"place": place.hex()})
            raise Unfinished(name)
        step, after = step + 1, None
    for name in converter.steps().keys() - {"names"} | {"class_days", "confusions"}:
        op.drop_table(name)
    for name, view in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {view}")


def _create_tables(connection: sa.Connection) -> None:
    def keys(*names: str) -> list[sa.Column[int]]:
        return [sa.Column(name, sa.Integer(), primary_key=True, autoincrement=False) for name in names]

    def columns(kind: Any, *names: str) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=False) for name in names]

    for name, more in (("example_states", ()), ("unit_states", ("last_hour",))):
        key, ages = sa.Column("key", sa.LargeBinary(), primary_key=True), columns(sa.Integer(), "created", "updated")
        rest = *columns(sa.LargeBinary(), "state"), *columns(sa.Integer(), *more)
        op.create_table(name, *keys("experiment_id"), *ages, key, *rest)
        op.create_index(f"{name}_by_creation", name, ["created"])
    any_hour = sa.text("last_hour > -20000000")
    op.create_index(
        "unit_states_by_last_hour", "unit_states", ["experiment_id", "last_hour"], postgresql_where=any_hour
    )
    op.create_table(
        "aggregates",
        *keys("experiment_id", "resolution", "statistic", "part", "segment"),
        sa.Column("bucket", sa.BigInteger(), primary_key=True),
        *keys("origin"),
        *columns(sa.Integer(), "width"),
        *columns(sa.Double(), "written"),
        *columns(sa.LargeBinary(), "cells"),
    )
    sums = *columns(sa.BigInteger(), "n", "clipped", "last_day"), *columns(sa.Double(), "total", "written")
    op.create_table("totals", *keys("experiment_id", "statistic", "model", "origin"), *sums)
    op.create_table("suspensions", *keys("experiment_id", "origin", "model"))
    op.create_table(
        "label_deadlines",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        *columns(sa.Integer(), "experiment_id"),
        sa.Column("due", sa.Double(), nullable=False, index=True),
        *columns(sa.LargeBinary(), "examples"),
        sqlite_autoincrement=True,
    )
    op.add_column("notices", sa.Column("latest", sa.Double()))
    op.add_column("rejects", sa.Column("experiment", sa.Text()))
    for statement in (
        *(f"DROP VIEW {name}" for name in VIEWS),
        "ALTER TABLE schemes RENAME TO definitions",  # which also stops a process of the old release from counting
        "ALTER TABLE kept_examples RENAME TO failure_samples",
        "ALTER TABLE metric_terms RENAME COLUMN measure TO statistic",
        "DELETE FROM notices WHERE code = 'metric_undeclared'",
    ):
        op.execute(statement)
    if connection.dialect.name == "postgresql":
        # Room in each page lets an update stay beside the old row and leave the indexes alone.
        for name in ("unit_states", "aggregates", "totals"):
            op.execute(f"ALTER TABLE {name} SET (fillfactor = 70)")
    for experiment, document, cursor in connection.execute(
        sa.text("SELECT experiment_id, document, cursor FROM definitions")
    ).all():
        new = json.dumps(_definitions(connection, experiment, json.loads(document))).encode()
        connection.execute(
            sa.text("UPDATE definitions SET document = :new, cursor = :cursor WHERE experiment_id = :id"),
            {"new": new, "cursor": None if cursor is None else b"e", "id": experiment},
        )


def _definitions(connection: sa.Connection, experiment: int, old: dict[str, Any]) -> dict[str, Any]:
    same = (
        "edition",
        "generation",
        "metrics",
        "positive",
        "costs",
        "default_label",
        "label_delay",
        "rescored",
        "has_units",
    )
    new = {name: old[name] for name in same if name in old}
    cuts, tokens, own = old.get("cuts", []), old.get("tokens", {}), f"experiment_id = {experiment}"
    for cut in cuts:
        positive = cut["positive"] or "1"
        tokens |= zip((positive, {"1": "0", "0": "1"}.get(positive, f"not {positive}")), cut["classes"], strict=True)
    models = connection.execute(sa.text(f"SELECT value, number FROM names WHERE {own} AND kind = 'model'"))
    in_units = f"SELECT MAX(bucket) + 60 FROM sum_buckets WHERE {own} AND measure = 1 AND scope = 1 AND resolution = 60"
    return new | {
        "statistics": {
            number: {
                "switched": [one.pop("since", 0)],
                "source": {"has_values": one["measure"]["type"] == "Score"},
                **one,
            }
            for number, one in old.get("definitions", {}).items()
        },
        "tokens": {name: _token(token) for name, token in tokens.items()},
        "models": {name: number for name, number in models if any(name in cut["thresholds"] for cut in cuts)},
        "thresholds": [
            {
                "since": cut["since"],
                "positive": cut["positive"],
                "value": cut["threshold"],
                "by_model": cut["thresholds"],
            }
            for cut in cuts
        ],
        "outcomes_from": old.get("accuracy_from"),
        "units_from": connection.execute(sa.text(in_units)).scalar(),
    }


class _Answer(msgspec.Struct, array_like=True):
    minute: int
    time: float
    correct: bool | None
    prediction: int | None
    label: int | None = None
    label_time: float | None = None
    values: dict[int, tuple[Any, float]] | None = None


class _Example(msgspec.Struct, array_like=True):
    answers: dict[int, _Answer]
    segments: dict[int, tuple[int, float]]
    label: int | None = None
    label_time: float | None = None
    baseline: int = 0
    generation: int = 0
    default_label: int | None = None
    unit: tuple[int, float] | None = None
    unusable: dict[int, tuple[int, tuple[int, ...]]] | None = None


_decode_example = msgspec.msgpack.Decoder(_Example).decode


class _Converter:
    """A row of the aggregates may hold one cell in several lines, so new lines are simply appended."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self.table = cache(lambda name: sa.Table(name, sa.MetaData(), autoload_with=connection))
        self._definitions = cache(self._read_definitions)
        self._rows: dict[tuple[int, ...], dict[tuple[int, ...], Sequence[int]]] = defaultdict(dict)
        self._written: dict[tuple[int, ...], float] = {}
        self._counted: Counter[tuple[Any, ...]] = Counter()  # lines for every resolution
        self._totals: list[dict[str, Any]] = []
        self._inserted: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def steps(self) -> dict[str, Callable[[Any], None]]:
        """By old table, what converts one of its rows."""
        tables = "model_buckets", "pair_buckets", "bin_buckets", "sum_buckets", "pair_sum_buckets"
        return {
            **{name: lambda row, kind=kind: self._counts(kind, row._asdict()) for kind, name in enumerate(tables)},
            "sheets": lambda row: self._sheet(row, self.table(tables[row.kind])),
            "unmatched_labels": lambda row: self._count(
                row.experiment_id, UNMATCHED, 0, (), 0, row.stateful, 0, 0, 0, row.n
            ),
            "names": self._classes,
            "due_examples": self._deadline,
            "examples": self._example,
            "units": self._unit,
        }

    def write(self) -> None:
        for (experiment, statistic, part, segments, minute, origin, *line), n in self._counted.items():
            places = [(width, segment) for segment in (0, *segments) for width in (HOUR, DAY, 0)]
            for width, segment in [(MINUTE, 0), *places]:
                key = experiment, width, statistic, part, segment, width and minute // width * width, origin
                self._add(key, tuple(line[:3]), [n * amount for amount in line[3:]], self._written[experiment,])
        dialect = postgresql if self._connection.dialect.name == "postgresql" else sqlite
        aggregates, totals = self.table("aggregates"), self.table("totals")
        self._inserted["aggregates"], self._inserted["totals"] = (
            [
                dict(zip(aggregates.primary_key.c.keys(), key, strict=True))
                | {"width": len(next(iter(lines.values()))), "written": self._written[key]}
                | {"cells": _pack(number for line, sums in lines.items() if any(sums) for number in (*line, *sums))}
                for key, lines in self._rows.items()
            ],
            self._totals,
        )
        for name, rows in self._inserted.items():
            statement = dialect.insert(table := self.table(name))
            if table is aggregates or table is totals:
                old, new = table.c, statement.excluded
                merged = {name: old[name] + new[name] for name in ("n", "total", "clipped") if name in old}
                for latest in {"written", "last_day"} & set(old.keys()):
                    merged[latest] = sa.case((new[latest] > old[latest], new[latest]), else_=old[latest])
                merged |= {"cells": sa.cast(old.cells.op("||")(new.cells), sa.LargeBinary)} if "cells" in old else {}
                statement = statement.on_conflict_do_update(index_elements=table.primary_key.c, set_=merged)
            if rows:
                self._connection.execute(statement, rows)
        for held in (self._rows, self._written, self._counted, self._totals, self._inserted):
            held.clear()

    def _read_definitions(self, experiment: int) -> Any:
        query = sa.text(f"SELECT document FROM definitions WHERE experiment_id = {experiment}")
        return json.loads(self._connection.execute(query).scalar() or '{"statistics": {}, "thresholds": []}')

    def _origin(self, experiment: int, stateful: int) -> int:
        """What an earlier threshold had decided was deleted, so the rest belongs to the latest."""
        return stateful + (len(self._definitions(experiment)["thresholds"]) - 1 if stateful == BY_THRESHOLD else 0)

    def _add(self, key: tuple[int, ...], line: tuple[int, ...], amounts: Sequence[int], written: float) -> None:
        lines = self._rows[key]
        lines[line] = list(map(add, lines[line], amounts)) if line in lines else amounts
        self._written[key] = max(written, self._written.get(key, written))

    def _count(self, experiment: int, *place: Any) -> None:
        """Takes (statistic, part, segments, minute, origin, model, other, cell, *amounts)."""
        self._counted[experiment, *place] += 1
        if (experiment,) not in self._written:
            query = sa.text(f"SELECT updated FROM experiments WHERE id = {experiment}")
            self._written[experiment,] = self._connection.execute(query).scalar() or 0.0

    def _total(self, key: tuple[int, ...], written: float = 0.0, **sums: float) -> None:
        nothing = {"n": 0, "total": 0.0, "clipped": 0, "last_day": -UNFILED, "written": written}
        self._totals.append(
            dict(zip(("experiment_id", "statistic", "model", "origin"), key, strict=True)) | nothing | sums
        )

    def _sheet(self, row: Any, table: sa.Table) -> None:
        fields = [name for name in table.c.keys() if name not in row._fields]  # noqa: SIM118
        numbers = np.frombuffer(row.lines, f"<i{row.lines[0]}", offset=1) if row.lines else np.empty(0)
        for line in numbers.reshape(-1, len(fields)).tolist():
            self._counts(row.kind, row._asdict() | dict(zip(fields, line, strict=True)))

    def _counts(self, kind: int, row: dict[str, Any]) -> None:
        experiment, model, is_pair = row["experiment_id"], row.get("model") or row["model_a"], "model_b" in row
        origin, statistic, part = self._origin(experiment, row["stateful"]), ACCURACY, int(is_pair)
        outcomes = [row.get(name, 0) for name in ("successes", "failures", "unlabelled", "unusable", "scores_only")]
        if kind == 0:
            cells = [(2 * i, [n]) for i, n in enumerate(outcomes)]
        elif kind == 1:
            cells = [(0, [row[name] for name in ("both_right", "only_a", "only_b", "neither")])]
        elif kind == 2:
            statistic, cells = CALIBRATION, [(3 * row["bin"] + i, [n]) for i, n in enumerate(outcomes[:3])]
        else:
            statistic, part, cells = self._sums(row, is_pair)
        key = experiment, row["resolution"], statistic, part, row["segment"], row["bucket"], origin
        for cell, amounts in cells:
            if any(amounts):
                self._add(key, (model, row.get("model_b", 0), cell), amounts, row["written"])
        if row["segment"] or part or not (kind == 0 or statistic > SERVED):
            return
        if row["resolution"] == DAY:
            self._total((experiment, statistic, model, origin), last_day=row["bucket"])
        elif not row["resolution"]:
            n, total = (row["n"], row["total"] / STEPS) if kind else (sum(outcomes[:2]), outcomes[0])
            self._total(
                (experiment, statistic, model, origin), row["written"], n=n, total=total, clipped=row.get("clipped", 0)
            )

    def _sums(self, row: dict[str, Any], is_pair: bool) -> tuple[int, int, list[tuple[int, list[int]]]]:
        """The statistic, the part and the cells for a row of moments."""
        number, scope, n = row["measure"], row["scope"], row["n"]
        powers = [row[name] for name in ("squares_0", "squares_1", "cubes_0", "cubes_1", "cubes_2")]
        moments = [n, row["difference"], *powers, row["total_a"]] if is_pair else [n, row["total"], *powers]
        if scope == UNIT_MEANS:
            return number, 2 + is_pair, [(0, moments)]
        kind = (
            self._definitions(row["experiment_id"])["statistics"][str(number)]["measure"]["type"]
            if number > SERVED
            else ""
        )
        if kind in ("Score", "Brier"):
            return number, is_pair, [(scope, moments + [row.get("clipped"), 0, 0] * (kind == "Score" and not is_pair))]
        counts = {RIGHT: [right := moments[1] // STEPS], WRONG: [n - right]}
        if is_pair:
            only_b = ((powers[0] + (powers[1] << 16)) // STEPS**2 + right) // 2
            a_right, only_a = moments[7] // STEPS, only_b - right
            counts = {0: [a_right - only_a, only_a, only_b, n - a_right - only_b]}
        if kind:
            return number, is_pair, [(cell + scope, own) for cell, own in counts.items()]
        # These were a second count of the answers within units. Why one has no outcome is left to its state to say.
        if not is_pair:
            counts = {SCORES_ONLY: [n]} if number == SERVED else counts | {SCORES_ONLY: [-n]}
        moved = [(cell + 1, own) for cell, own in counts.items()]
        return ACCURACY, is_pair, moved + [(cell, [-n for n in own]) for cell, own in counts.items()]

    def _classes(self, name: Any) -> None:
        """Of what no state explains, each day's predictions and labels are known, and the confusions of all time.

        So each label's confusions are shared among its days, and the rest of a day's predictions had no label.
        """
        own = f"experiment_id = {name.experiment_id} AND model = {name.number} AND stateful != {STATEFUL}"
        if name.kind != "model":
            return
        left: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        for row in self._connection.execute(sa.text(f"SELECT * FROM confusions WHERE {own} AND n > 0")):
            left[row.stateful, row.label][row.prediction] = row.n
        for row in self._connection.execute(sa.text(f"SELECT * FROM class_days WHERE {own}")).all():
            lines, wanted = [(0, row.class_number, row.predictions)], row.labels
            confused = left[row.stateful, row.class_number]
            available = sum(confused.values())
            for prediction, n in confused.items():
                share = wanted * n // available if available else 0
                confused[prediction], wanted, available = n - share, wanted - share, available - n
                lines += [(row.class_number, prediction, share), (0, prediction, -share)] if share else []
            place = CONFUSIONS, 0, (), row.bucket, self._origin(name.experiment_id, row.stateful), name.number, 0
            for label, prediction, n in lines:
                self._count(name.experiment_id, *place, _confusion(label, prediction), n)

    def _deadline(self, row: Any) -> None:
        known = msgspec.msgpack.encode(
            [own if isinstance(own, str) else own[:11] for own in msgspec.msgpack.decode(row.examples)]
        )
        self._inserted["label_deadlines"].append(
            {"experiment_id": row.experiment_id, "due": row.due, "examples": known}
        )

    def _state(self, table: str, row: Any, key: bytes, numbers: Iterable[int], **more: int) -> None:
        ages = {"created": int(row.created) - 1_893_456_000, "updated": int(row.updated) - 1_893_456_000}
        self._inserted[table].append(
            {"experiment_id": row.experiment_id, "key": key, "state": _pack(numbers), **ages, **more}
        )

    def _unit(self, row: Any) -> None:
        shares, generation, baseline = msgspec.msgpack.decode(row.state)
        definitions = self._definitions(row.experiment_id)
        lines = sorted(
            (segment, model, number, cut and cut + 1, 0, minute // MINUTE, 0, *sums)
            for segment, models in shares.items()
            for model, (minute, own) in models.items()
            for (number, cut), sums in own.items()
            if number <= SERVED or str(number) in definitions["statistics"]
        )
        header = generation, baseline, 0, (definitions["units_from"] or 0) // MINUTE, 0, 0, 0, 0, 0
        last_hour = max((line[5] for line in lines), default=0) // 60
        self._state("unit_states", row, row.key[8:], chain(header, *lines), last_hour=last_hour)

    def _example(self, row: Any) -> None:
        example = _decode_example(row.state) if row.state else _Example({}, {})
        if example.unusable:
            self._unusable(row.experiment_id, example, example.unusable)
        self._new_cells(row.experiment_id, example)
        numbers, before = [example.generation, example.baseline, _token(example.default_label or 0), 0], 0
        for model, slot, time, value in (slots := sorted(_slots(example))):
            numbers += model, slot, (at := round(time * 10**6)) - before, value
            before = at
        self._state("example_states", row, row.key[:11], numbers if slots else ())

    def _unusable(self, experiment: int, example: _Example, marks: dict[int, tuple[int, tuple[int, ...]]]) -> None:
        """A rejected event had segments of its own. Now it has its example's, and an empty one takes them."""
        if not example.answers and not example.segments:
            query = f"SELECT number, key FROM names WHERE experiment_id = {experiment} AND kind = 'segment' ORDER BY 1"
            keys, first = {n: key for n, key in self._connection.execute(sa.text(query))}, dict[str, int]()
            numbers = {n: first.setdefault(key, n) for n, key in keys.items()}
            example.segments = {numbers[segment]: (segment, -1e12) for segment in next(iter(marks.values()))[1]}
        for model, (minute, old) in marks.items():
            for segments, n in ((old, -1), (tuple(own for own, _ in example.segments.values()), 1)):
                self._count(experiment, ACCURACY, 0, segments, minute, STATEFUL, model, 0, UNUSABLE, n)

    def _new_cells(self, experiment: int, example: _Example) -> None:
        """What a stored example contributes that the old tables did not hold."""
        definitions, segments = self._definitions(experiment), tuple(own for own, _ in example.segments.values())
        in_unit = bool(example.unit) or any(UNIT in (own.values or ()) for own in example.answers.values())
        predicted = []
        for model, own in sorted(example.answers.items()):
            if own.values:
                self._excesses(experiment, example.generation, segments, model, own, in_unit)
            if own.time == -np.inf:
                continue
            prediction, label = _prediction_and_label(example, model, definitions)
            if (is_unlabelled := own.correct is None and label is None) and in_unit:
                for cell, n in ((UNLABELLED, -1), (UNLABELLED + 1, 1), (SCORES_ONLY, 1), (SCORES_ONLY + 1, -1)):
                    self._count(experiment, ACCURACY, 0, segments, own.minute, STATEFUL, model, 0, cell, n)
            if (said := 0 if FAILED in (own.values or ()) else prediction) is not None:
                cell = _confusion(0 if label is None else max(label, 1), 1 if said < 0 else said)
                self._count(experiment, CONFUSIONS, 0, (), own.minute, STATEFUL, model, 0, cell, 1)
            if prediction is not None:
                predicted.append((model, own.minute, prediction, is_unlabelled))
        for a, b in combinations(predicted, 2):
            if example.baseline in (0, a[0], b[0]):
                cell = 2 * (a[2] != b[2]) + (a[3] or b[3])
                self._count(experiment, AGREEMENT, 1, (), max(a[1], b[1]), STATEFUL, a[0], b[0], cell, 1)

    def _excesses(
        self, experiment: int, generation: int, segments: tuple[int, ...], model: int, answer: _Answer, in_unit: bool
    ) -> None:
        statistics = self._definitions(experiment)["statistics"]
        values = {
            statistics[str(key)]["measure"]["name"]: own for key, (own, _) in (answer.values or {}).items() if key > 0
        }
        for number, own in statistics.items() if values else ():
            score = own["measure"]
            value, is_ranged = values.get(score.get("name")), score.get("at_most") is score.get("at_least") is None
            if (
                value is None
                or not is_ranged
                or own["switched"][0] > generation
                or score["low"] <= value <= score["high"]
            ):
                continue
            past = max(score["low"] - value, value - score["high"]) / (score["high"] - score["low"]) * STEPS
            high, low = divmod(round(min(max(past, 1), 2.0**56)), 2**28)
            place = experiment, int(number), 0, segments, answer.minute, STATEFUL, model, 0
            if past <= 1e-9 * STEPS:  # rounding error was counted as out of range
                self._count(*place, int(in_unit), *[0] * 7, -1, 0, 0)
                self._total((experiment, int(number), model, STATEFUL), clipped=-1)
                continue
            if is_above := value > score["high"]:
                square, cube = STEPS**2, STEPS**3
                moments = (
                    1,
                    STEPS,
                    square & 0xFFFF,
                    square >> 16,
                    cube & 0xFFFF,
                    cube >> 16 & 0xFFFF,
                    cube >> 32,
                    1,
                    0,
                    0,
                )
                self._count(*place, int(in_unit), *(-amount for amount in moments))
                self._count(*place, 2 + in_unit, *moments)
            self._count(*place, 2 * is_above + in_unit, *[0] * 8, low, high)


def _slots(example: _Example) -> Iterable[tuple[int, int, float, int]]:
    """Each as (model, slot, time, value)."""
    yield from ((0, -key, time, segment) for key, (segment, time) in example.segments.items())
    yield from ((model, 1, minute, 0) for model, (minute, _) in (example.unusable or {}).items())
    if example.unit:
        yield 0, 4, example.unit[1], example.unit[0] - 2**63
    holders: dict[int, Any] = {0: example, **example.answers}
    for model, holder in holders.items():
        if holder.label is not None and holder.label_time is not None:
            yield model, 3, holder.label_time, _token(holder.label)
    for model, own in example.answers.items():
        if own.minute != UNFILED:
            yield model, 0, own.minute, 0
        if own.time != -np.inf:
            says = 3 if FAILED in (own.values or ()) else 0 if own.correct is None else 2 - own.correct
            yield model, 2, own.time, says if own.prediction is None else _token(own.prediction) << 3 | 4 | says
        for key, (value, time) in (own.values or {}).items():
            if key == UNIT:
                yield model, 4, time, value - 2**63
            elif key != FAILED:
                yield model, 16 + key if key > 0 else 3 - key, time, unpack("<q", pack(">d", value))[0]


def _prediction_and_label(example: _Example, model: int, definitions: Any) -> tuple[int | None, int | None]:
    own = example.answers[model]
    label = next((_token(one) for one in (own.label, example.label, example.default_label) if one is not None), None)
    if own.prediction is not None or own.correct is not None or not own.values or PROBABILITY not in own.values:
        return None if own.prediction is None else _token(own.prediction), label
    threshold = [one for one in definitions["thresholds"] if one["since"] <= example.generation][-1]
    by_number = {definitions["models"].get(name): value for name, value in threshold["by_model"].items()}
    name = threshold["positive"] or "1"
    positive, other = (definitions["tokens"][one] for one in (name, {"1": "0", "0": "1"}.get(name, f"not {name}")))
    if label not in (None, positive, other):
        label = other if threshold["positive"] else None
    return positive if own.values[PROBABILITY][0] >= by_number.get(model, threshold["value"]) else other, label


def _token(old: int) -> int:
    """The hash of a pooled class is shorter, to leave room beside it."""
    return old >> 4 if old < 0 else old


def _confusion(label: int, prediction: int) -> int:
    return (label + prediction) * (label + prediction + 1) // 2 + prediction


def _pack(numbers: Iterable[int]) -> bytes:
    packed = bytearray()
    for number in numbers:
        number = number << 1 ^ number >> 63
        while number > 127:
            packed.append(number & 127 | 128)
            number >>= 7
        packed.append(number)
    return bytes(packed)
