"""Layers of settings, the log of decisions, and named tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "layers",
        sa.Column("experiment_hash", sa.LargeBinary(), primary_key=True),
        sa.Column("layer", sa.Text(), primary_key=True),
        sa.Column("experiment", sa.Text(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
    )
    op.create_table(
        "decisions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("experiment_id", sa.Integer(), nullable=False, index=True),
        sa.Column("document", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tokens",
        sa.Column("hash", sa.LargeBinary(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("can", sa.JSON(), nullable=False),
        sa.Column("experiments", sa.JSON(none_as_null=True)),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("revoked", sa.Double()),
        sa.Column("live_name", sa.Text(), unique=True),
    )
