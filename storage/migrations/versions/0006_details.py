"""Agreement, classes by the minute, values past a range, and what events say of a score's direction."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

SCHEMES = "SELECT e.id, s.document, s.recounted FROM experiments e LEFT JOIN schemes s ON s.experiment_id = e.id"


def _counts(name: str, keys: list[str], values: list[str]) -> None:
    op.create_table(
        name,
        *(
            sa.Column(key, sa.BigInteger() if key == "bucket" else sa.Integer(), primary_key=True)
            for key in ("experiment_id", *keys, "stateful")
        ),
        *(sa.Column(value, sa.BigInteger(), nullable=False) for value in values),
        sa.Column("written", sa.Double(), nullable=False),
        sa.CheckConstraint(" AND ".join(f"{value} <= {2**60}" for value in values), name=f"{name}_fit"),
        sqlite_with_rowid=False,
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute(f"ALTER TABLE {name} SET (fillfactor = 70)")


def _next_generation(document: bytes | None) -> bytes:
    """Stored examples are in none of the new tables, until a recount brings them to this generation."""
    scheme = json.loads(document or b"{}")
    scheme["generation"] = scheme["detailed_since"] = scheme.get("generation", 0) + 1
    for definition in scheme.get("definitions", {}).values():
        if definition["measure"]["type"] == "Score":  # how it came was not recorded
            definition["source"] = {"has_values": True}
    return json.dumps(scheme).encode()


def upgrade() -> None:
    when = ["resolution", "segment", "bucket"]
    _counts(
        "agreement_buckets",
        [*when, "model_a", "model_b"],
        ["same_labelled", "same_unlabelled", "differing_labelled", "differing_unlabelled"],
    )
    _counts("class_buckets", [*when, "model", "class_number"], ["predictions", "labels", "labelled", "successes"])
    _counts("excess_buckets", ["measure", "scope", *when, "model"], ["below_0", "below_1", "above_0", "above_1"])
    op.add_column("notices", sa.Column("latest", sa.Double()))

    rows = [
        {"experiment_id": number, "document": _next_generation(document), "recounted": recounted or 0, "cursor": b""}
        for number, document, recounted in op.get_bind().execute(sa.text(SCHEMES))
    ]
    op.execute("DELETE FROM schemes")
    op.bulk_insert(sa.Table("schemes", sa.MetaData(), autoload_with=op.get_bind()), rows)
