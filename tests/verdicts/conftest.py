from contextlib import closing

import pytest

from storage.database import Database
from tests.rig import Rig
from tests.scratch import migrated


@pytest.fixture
def rig(tmp_path):
    with closing(Database(str(migrated(tmp_path / "betawatch.db")), durable=False)) as database:
        yield Rig(database).under()


@pytest.fixture
def any_rig(database):
    return Rig(database).under()
