import pytest

from tests.rollouts.team import Rollers
from tests.web.rig import scratch_database


@pytest.fixture
def team(tmp_path):
    with scratch_database(tmp_path) as database:
        yield Rollers(database)
