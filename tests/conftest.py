"""Fixtures and settings that all tests share."""

import os
import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from benchmarks import harness

os.environ.setdefault("MPLBACKEND", "Agg")
# A shell's background job ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data beside the checkout, where there is one."""
    if not harness.DATA.is_dir():
        pytest.skip("the third-party data is not beside this checkout")
    return harness.DATA


@pytest.fixture(scope="session")
def mnist():
    """5,000 grey digits and their classes."""
    return harness.mnist()


@pytest.fixture
def cli(tmp_path):
    """Run `hopfield` in a process of its own, in the test's folder."""

    def run(*arguments, ok=True, **options):
        command = [sys.executable, "-m", "hopfield", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        return done

    return run
