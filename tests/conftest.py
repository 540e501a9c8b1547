"""Fixtures for every test. TEST_POSTGRES (a URL) and TEST_KAFKA (host:port) name servers that already run."""

import gc
import inspect
import os
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from storage.database import Database
from tests.scratch import migrated
from tests.servers import Kafka, KafkaServer, Postgres, PostgresServer, Service, Unavailable

NO_SHARED_DATA = "the data folder ../shared is absent"
SLOW_FIXTURES = {"running", "spawn", "browser", "shared"}

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")
gc.set_threshold(100_000, 20, 20)  # as the betawatch command does


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever starts a server, a process or a browser is slow without saying so."""
    for item in items:
        on_postgres = "postgres" in getattr(getattr(item, "callspec", None), "id", "")
        if on_postgres or not SLOW_FIXTURES.isdisjoint(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


def _fail_skip_in_ci(report):
    """CI installs everything, so there a skip means that something went untested."""
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and os.environ.get("CI") == "true" and NO_SHARED_DATA not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"a skip is a failure in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip(NO_SHARED_DATA)
    return folder


@pytest.fixture(scope="session")
def running():
    """`with running(server):` runs a server of the test's own, or skips with what to install."""

    @contextmanager
    def run(server):
        with ExitStack() as stack:
            try:
                stack.enter_context(server)
            except Unavailable as missing:
                pytest.skip(str(missing))
            yield server

    return run


@pytest.fixture(scope="session")
def postgres(running):
    if url := os.environ.get("TEST_POSTGRES"):
        yield Postgres(url)
    else:
        with running(PostgresServer(durable=False)) as server:
            yield server


@pytest.fixture(scope="session")
def kafka(running):
    if bootstrap := os.environ.get("TEST_KAFKA"):
        yield Kafka(bootstrap)
    else:
        with running(KafkaServer()) as server:
            yield server


@pytest.fixture(scope="session")
def migrated_postgres(postgres):
    with closing(Database(url := postgres.create_database())) as database:
        database.upgrade()
    yield url
    postgres.drop_database(url)


def _may_be_a_copy(request):
    """Copying is much quicker than migrating. A test that asks for a URL by name gets an empty database.

    So does one with Kafka, since copies share the id that names their consumer group.
    """
    asked, used = inspect.signature(request.function).parameters.keys(), request.fixturenames
    return "database" in used and "kafka" not in used and not {"db_url", "postgres_url"} & asked


@pytest.fixture
def postgres_url(postgres, request):
    url = postgres.create_database(request.getfixturevalue("migrated_postgres") if _may_be_a_copy(request) else None)
    yield url
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgres"])
def db_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{(migrated if _may_be_a_copy(request) else Path)(tmp_path / 'betawatch.db')}"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def database(db_url):
    with closing(Database(db_url)) as opened:
        yield opened


@pytest.fixture
def spawn(tmp_path):
    """`spawn("serve", "--db", url)` starts the command in `tmp_path`. It is killed when the test ends."""
    started = []

    def start(*arguments, **options):
        started.append(Service(*arguments, folder=tmp_path, **options))
        return started[-1]

    yield start
    for service in started:
        service.kill()
    for service in started[-4:]:
        print(f"--- {service.log_path.name}\n{service.log[-4000:]}")  # pytest shows this for a failed test
