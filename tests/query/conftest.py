"""Fixtures for tests on a real server. ctest sets PG_CONFIG and SPECJIT_BUILD_DIR."""

import itertools
import os
from contextlib import ExitStack, contextmanager

import pytest

pytest.register_assert_rewrite("support", "copy_support", "manual_support", "pipeline_support")

from copy_support import CopyDatabase  # noqa: E402
from harness import EAGER_SETTINGS, Cluster, Installation  # noqa: E402
from support import FUSED, PRESORT, Database  # noqa: E402

SETTINGS = {
    "jit": "on",
    "jit_provider": "specjit",
    "jit_above_cost": 0,
    **EAGER_SETTINGS,
    "fsync": "off",
    # Plans and row order must not change between the runs that a test compares.
    "autovacuum": "off",
    "synchronize_seqscans": "off",
    "max_parallel_workers_per_gather": 0,
    # A hang fails one test instead of stalling the suite.
    "statement_timeout": "120s",
}

_schema_numbers = itertools.count(1)


def _install():
    for name in ("PG_CONFIG", "SPECJIT_BUILD_DIR"):
        if not os.environ.get(name):
            pytest.exit(f"{name} is not set; run these tests through scripts/test or ctest", 2)
    return Installation(os.environ["PG_CONFIG"], os.environ["SPECJIT_BUILD_DIR"])


def _create_extension(cluster):
    with cluster.connect() as session:
        # The server ignores a provider that it cannot find, and every comparison would pass.
        assert session.value("select pg_jit_available()") == "t", cluster.log()
        session.execute("create extension specjit")


def _assert_no_fault(cluster, since=0):
    assert not cluster.crashed(since), f"the server crashed:\n{cluster.log(since)}"
    assert not cluster.internal_errors(since)


@contextmanager
def _cluster_factory(installation):
    with ExitStack() as stack:

        def create(settings=None, *, installation=installation, standby_of=None):
            if standby_of:
                created = stack.enter_context(standby_of.standby(settings))
            else:
                created = stack.enter_context(Cluster(installation, SETTINGS | (settings or {})))
                _create_extension(created)
            stack.callback(_assert_no_fault, created)
            return created

        yield create


@pytest.fixture(scope="session")
def installation():
    """The installation that tests share. To change its files, use new_installation."""
    with _install() as shared:
        yield shared


@pytest.fixture(scope="session")
def shared_cluster(installation):
    """For module-scoped fixtures that load data once. Tests ask for `cluster` or `db`."""
    with Cluster(installation, SETTINGS) as shared:
        _create_extension(shared)
        yield shared
        # Fixtures of a wider scope than a test have run queries too.
        assert not shared.internal_errors()


@pytest.fixture
def cluster(shared_cluster):
    """The cluster that tests share. The test fails on a crash, an internal error or a restart."""
    since, postmaster = shared_cluster.log_position(), shared_cluster.pid
    yield shared_cluster
    try:
        _assert_no_fault(shared_cluster, since)
        assert shared_cluster.pid == postmaster, "use new_cluster to restart a server"
    finally:
        if not shared_cluster.running:
            shared_cluster.start()
        shared_cluster.wait_until_ready()


@pytest.fixture
def db(cluster):
    """A new connection to the shared cluster, with a schema of its own first on its path."""
    schema = f"test_{next(_schema_numbers)}"
    with Database(cluster, options=f"-c search_path={schema},public") as database:
        database.schema = schema
        database.execute(f"create schema {schema}")
        yield database
    cluster.wait_until_ready()
    with cluster.connect(options="-c jit=off") as session:
        session.execute(f"drop schema if exists {schema} cascade")


@pytest.fixture(scope="session")
def preloaded_cluster(installation):
    with Cluster(installation, SETTINGS | {"shared_preload_libraries": "specjit"}) as preloaded:
        _create_extension(preloaded)
        yield preloaded
        assert not preloaded.internal_errors()


@pytest.fixture
def copier(preloaded_cluster):
    """Like `db`, on a cluster where COPY is compiled."""
    since = preloaded_cluster.log_position()
    schema = f"test_{next(_schema_numbers)}"
    with CopyDatabase(preloaded_cluster, options=f"-c search_path={schema},public") as database:
        database.schema = schema
        database.execute(f"create schema {schema}; grant usage on schema {schema} to public")
        yield database
    preloaded_cluster.wait_until_ready()
    _assert_no_fault(preloaded_cluster, since)


@pytest.fixture(params=["pages", "rows"])
def batching(request, db):
    """Runs a test with scans by the page and by the row, which have different kernels."""
    enabled = request.param == "pages"
    db.set("specjit.enable_batching", enabled)
    return enabled


@pytest.fixture(params=["default plan", "own sort"])
def plain(request, db):
    """Runs a test with each plan for DISTINCT. Gives the site of an aggregate with no GROUP BY."""
    if request.param == "own sort" and db.presorts():
        db.set("enable_presorted_aggregate", False)
    return PRESORT if db.presorts() else FUSED


@pytest.fixture
def new_installation():
    """A factory of installations whose files the test may replace or delete."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(_install())


@pytest.fixture
def new_cluster(installation, new_installation):
    """A factory of started clusters, checked for faults and removed after the test.

    new_cluster(settings, installation=...) adds to the usual settings;
    new_cluster(standby_of=primary) makes a hot standby. Connect with Database(cluster).
    It depends on new_installation so that clusters stop before their installation goes.
    """
    with _cluster_factory(installation) as create:
        yield create


@pytest.fixture(scope="module")
def new_module_cluster(installation):
    """Like new_cluster, for clusters that a module's tests share."""
    with _cluster_factory(installation) as create:
        yield create
