import logging
from contextlib import closing

import pytest

from storage.database import Database
from tests.alerts.inbox import Inbox
from tests.alerts.site import Site
from tests.scratch import migrated


@pytest.fixture(autouse=True)
def no_hidden_fault(caplog):
    """The watcher logs a kind's exception and carries on, which would pass any test that expects quiet."""
    yield
    faults = [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
    assert not [caplog.handler.format(record) for record in faults if record.name.startswith("betawatch")]


@pytest.fixture
def site(tmp_path):
    with closing(Database(str(migrated(tmp_path / "betawatch.db")), durable=False)) as database:
        yield Site(database)


@pytest.fixture
def any_site(database):
    """On each database."""
    return Site(database)


@pytest.fixture
def inbox():
    with closing(Inbox()) as opened:
        yield opened
