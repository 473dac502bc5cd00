from collections import Counter

import pytest

from harness.toolchain import LEFT_OUT
from product import Dumps


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow matrices")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: runs only under --all")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--all"):
        return
    slow = [item for item in items if item.get_closest_marker("slow")]
    config.hook.pytest_deselected(items=slow)
    items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", [])
    )
    for reason, count in reasons.items():
        if reason.startswith(LEFT_OUT):
            terminalreporter.write_line(f"NOT RUN: {count} tests or files of tests, each of which {reason}")


@pytest.fixture
def dumps():
    """A folder that is emptied after the test, because dumps are large."""
    with Dumps() as folder:
        yield folder
