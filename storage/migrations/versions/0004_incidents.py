"""An alert's severity, incident and acknowledgement, and what people have been told of each incident."""

import secrets
import time

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    commits = op.create_table(
        "commits",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("token", sa.BigInteger(), nullable=False),
        sa.Column("made", sa.Double(), nullable=False),
    )
    op.bulk_insert(commits, [{"token": secrets.randbits(63), "made": time.time()}])
    op.add_column("alerts", sa.Column("severity", sa.Text(), nullable=False, server_default="critical"))
    for name in ("incident", "examples_link", "acknowledged_by", "acknowledged_note"):
        op.add_column("alerts", sa.Column(name, sa.Text()))
    for name in ("acknowledged", "acknowledged_until"):
        op.add_column("alerts", sa.Column(name, sa.Double()))
    op.create_index("ix_alerts_incident", "alerts", ["incident"])
    op.execute(
        """UPDATE alerts SET incident = id, severity = CASE
            WHEN kind IN ('better', 'confidence') THEN 'info'
            WHEN kind IN ('label_shift', 'split_mismatch', 'silent', 'rejects') OR segment IS NOT NULL THEN 'warning'
            ELSE 'critical' END"""
    )
    op.create_table(
        "told",
        sa.Column("receiver", sa.Text(), primary_key=True),
        sa.Column("incident", sa.Text(), primary_key=True),
        sa.Column("times", sa.Integer(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("acknowledged", sa.Boolean(), nullable=False),
    )
