"""How many workers share the tests, and fixtures that start real processes and end them afterwards."""

import os
import shutil
import sys
from contextlib import ExitStack, closing

import pytest

from tests.processes import ExampleSystem, RedisServer, Server
from tests.proxy import FaultyProxy

# PyTorch's threads spin as they wait for each other. On a busy machine a small model is thirty times slower.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_xdist_auto_num_workers(config):
    """Named files run in this process. The whole suite waits often, so three workers suit two cores."""
    return 0 if config.args_source is pytest.Config.ArgsSource.ARGS else 3


@pytest.fixture(autouse=True)
def _with_denormals():
    """Training has the processor flush them, which Hypothesis refuses in a later test."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


def _launcher(kind, tmp_path_factory):
    with ExitStack() as running:

        def launch(*arguments, **options):
            process = kind(tmp_path_factory.mktemp(kind.__name__), *arguments, **options)
            running.callback(process.kill)
            return process

        yield launch


@pytest.fixture(scope="session")
def _redis_is_installed():
    if not shutil.which("redis-server"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not installed")


@pytest.fixture(scope="module")
def start_redis(_redis_is_installed, tmp_path_factory):
    """`start_redis(*options)` gives a `RedisServer` that lasts for the module."""
    yield from _launcher(RedisServer, tmp_path_factory)


@pytest.fixture(scope="module")
def shared_redis(start_redis):
    return start_redis()


@pytest.fixture
def redis_server(shared_redis):
    """An empty Redis."""
    shared_redis.client.flushall()
    return shared_redis


@pytest.fixture(scope="module")
def proxy(shared_redis):
    with closing(FaultyProxy(shared_redis.port)) as proxy:
        yield proxy


@pytest.fixture
def start_example_system(tmp_path_factory):
    """`start_example_system(capacity)` gives an `ExampleSystem` that lasts for the test."""
    yield from _launcher(ExampleSystem, tmp_path_factory)


@pytest.fixture
def start_server(tmp_path_factory):
    """`start_server(*arguments, env={...})` gives a `Server` that lasts for the test."""
    yield from _launcher(Server, tmp_path_factory)


@pytest.fixture(scope="module")
def start_shared_server(tmp_path_factory):
    """The same, for the module."""
    yield from _launcher(Server, tmp_path_factory)
