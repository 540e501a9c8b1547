import pytest

from tests.decisions.team import Team
from tests.web.rig import scratch_database


@pytest.fixture
def team(tmp_path):
    """For behaviour that no query decides."""
    with scratch_database(tmp_path) as database:
        yield Team(database)


@pytest.fixture
def any_team(database):
    """On each of the two databases."""
    return Team(database)
