import pytest
from programs import HERE, compile_to

CTEST_SKIPPED = 77


def pytest_sessionfinish(session, exitstatus):
    """Tells CTest that a file in which nothing could run was skipped, and did not pass."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED) and "passed" not in outcomes:
        session.exitstatus = CTEST_SKIPPED if "skipped" in outcomes else exitstatus


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    output = tmp_path_factory.mktemp("host") / "host"
    return compile_to(output, "cc", HERE / "host.c", "-D_GNU_SOURCE", "-rdynamic", "-pthread", "-ldl")
