"""Fixtures for window tests, and the closing line `N passed, N failed`."""
import pytest
from desktop import Screen, Window


@pytest.fixture(scope="session")
def screen():
    screen = Screen()
    yield screen
    screen.close()


@pytest.fixture
def launch(screen, tmp_path):
    """Opens the window with these arguments, at home in tmp_path, and checks it for complaints."""
    windows = []

    def start(*args, **options):
        windows.append(Window(screen, tmp_path, *args, **options))
        return windows[-1]

    yield start
    for window in windows:
        window.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "screen" in item.fixturenames:
            item.add_marker("window")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return

    def count(*outcomes):
        return sum(len(reporter.stats.get(outcome, [])) for outcome in outcomes)

    print(f"{count('passed')} passed, {count('failed', 'error')} failed")
