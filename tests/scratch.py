"""Empty SQLite databases of today's format, copied from one that the migrations made."""

import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from storage.database import Database


def migrated(path):
    """Make the file, unless it exists, and give its path."""
    if not path.exists():
        path.write_bytes(_first())
    return path


@cache
def _first():
    with tempfile.TemporaryDirectory() as folder:
        with closing(Database(f"{folder}/betawatch.db")) as database:
            database.upgrade()
        return Path(folder, "betawatch.db").read_bytes()
