"""Sums of any measure, units, bins, the scheme that defines them, unusable events and kept examples."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

METRIC_VALUES = """
CREATE VIEW metric_values AS
SELECT e.name AS experiment, n.value AS model, v.metric, CAST(v.count AS BIGINT) AS count, v.value
FROM (
    SELECT experiment_id, model, 'accuracy' AS metric, SUM(successes + failures) AS count,
           CAST(SUM(successes) AS DOUBLE PRECISION) / NULLIF(SUM(successes + failures), 0) AS value
    FROM model_buckets WHERE resolution = 0 AND segment = 0 AND experiment_id IN (SELECT id FROM experiments)
    GROUP BY experiment_id, model
    UNION ALL
    SELECT t.experiment_id, b.model, t.name, ROUND(SUM(count_n * b.n + count_total * (b.total / 63000.0))),
           CASE WHEN SUM(lacks_range * b.clipped) = 0 THEN SUM(above_n * b.n + above_total * (b.total / 63000.0))
               / NULLIF(SUM(below_n * b.n + below_total * (b.total / 63000.0)), 0) END
    FROM metric_terms t
    JOIN sum_buckets b ON b.experiment_id = t.experiment_id AND b.measure = t.measure AND b.scope IN (0, 1)
        AND b.resolution = 0 AND b.segment = 0
    GROUP BY t.experiment_id, t.metric, t.name, b.model
) v
JOIN experiments e ON e.id = v.experiment_id
JOIN names n ON n.experiment_id = e.id AND n.kind = 'model' AND n.number = v.model
WHERE e.name_hash IS NOT NULL AND v.count > 0
"""
LAST_MINUTES = """
SELECT id, (SELECT MAX(bucket) FROM model_buckets WHERE experiment_id = e.id AND resolution = 60 AND segment = 0)
FROM experiments e
"""


def _experiment() -> sa.Column[int]:
    return sa.Column("experiment_id", sa.Integer(), primary_key=True, autoincrement=False)


def _counts(name: str, keys: list[str], values: list[str]) -> None:
    op.create_table(
        name,
        _experiment(),
        *(sa.Column(key, sa.BigInteger() if key == "bucket" else sa.Integer(), primary_key=True) for key in keys),
        sa.Column("stateful", sa.Integer(), primary_key=True),
        *(sa.Column(value, sa.BigInteger(), nullable=False) for value in values),
        sa.Column("written", sa.Double(), nullable=False),
        sa.CheckConstraint(" AND ".join(f"{value} <= {2**60}" for value in values), name=f"{name}_fit"),
        sqlite_with_rowid=False,
    )


def upgrade() -> None:
    for table, column in (("experiments", "edition"), ("model_buckets", "unusable"), ("model_buckets", "scores_only")):
        op.add_column(table, sa.Column(column, sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("rejects", sa.Column("unusable", sa.LargeBinary()))
    op.add_column("rejects", sa.Column("awaits", sa.LargeBinary()))
    op.create_index("ix_rejects_awaits", "rejects", ["awaits"])

    when = ["resolution", "segment", "bucket"]
    series, powers = ["measure", "scope", *when], ["squares_0", "squares_1", "cubes_0", "cubes_1", "cubes_2"]
    _counts("bin_buckets", [*when, "model", "bin"], ["successes", "failures", "unlabelled"])
    _counts("sum_buckets", [*series, "model"], ["n", "total", *powers, "clipped"])
    _counts("pair_sum_buckets", [*series, "model_a", "model_b"], ["n", "difference", *powers, "total_a"])
    op.create_table(
        "sheets",
        _experiment(),
        *(
            sa.Column(key, sa.BigInteger() if key == "bucket" else sa.Integer(), primary_key=True)
            for key in ("kind", *series, "stateful")
        ),
        sa.Column("written", sa.Double(), nullable=False),
        sa.Column("lines", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "units",
        _experiment(),
        sa.Column("key", sa.LargeBinary(), primary_key=True),
        sa.Column("state", sa.LargeBinary(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("updated", sa.Double(), nullable=False),
    )
    op.create_index("units_by_age", "units", ["created"])
    schemes = op.create_table(
        "schemes",
        _experiment(),
        sa.Column("document", sa.LargeBinary(), nullable=False),
        sa.Column("recounted", sa.Integer(), nullable=False),
        sa.Column("cursor", sa.LargeBinary()),
    )
    op.create_table(
        "metric_terms",
        _experiment(),
        sa.Column("metric", sa.Integer(), primary_key=True),
        sa.Column("measure", sa.Integer(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("lacks_range", sa.Integer(), nullable=False),
        *(
            sa.Column(f"{part}_{of}", sa.Double(), nullable=False)
            for part in ("above", "below", "count")
            for of in ("n", "total")
        ),
    )
    op.create_table(
        "due_examples",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("experiment_id", sa.Integer(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False, index=True),
        sa.Column("examples", sa.LargeBinary(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "kept_examples",
        _experiment(),
        sa.Column("model", sa.Integer(), primary_key=True),
        sa.Column("lists", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "notices",
        _experiment(),
        sa.Column("code", sa.Text(), primary_key=True),
        sa.Column("subject_hash", sa.LargeBinary(), primary_key=True),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("n", sa.BigInteger(), nullable=False),
        sa.Column("updated", sa.Double(), nullable=False),
    )
    op.execute(METRIC_VALUES)
    rows = [
        {"experiment_id": experiment, "document": b'{"ignored_until":%d}' % (last + 60), "recounted": 0}
        for experiment, last in op.get_bind().execute(sa.text(LAST_MINUTES))
        if last is not None
    ]
    op.bulk_insert(schemes, rows)
    if op.get_bind().dialect.name == "postgresql":
        for table in ("units", "sheets", "bin_buckets", "sum_buckets", "pair_sum_buckets"):
            op.execute(f"ALTER TABLE {table} SET (fillfactor = 70)")
