"""Connections, transactions and the schema, alike on SQLite and PostgreSQL."""

from storage.database.connections import Connection, Database, among, is_postgres, upsert

__all__ = ["Connection", "Database", "among", "is_postgres", "upsert"]
