import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def _why_no_r():
    from synthparity.rbridge import why_unavailable

    return why_unavailable()


def pytest_runtest_setup(item):
    if item.get_closest_marker("live") and (reason := _why_no_r()):
        if os.environ.get("SYNTHPARITY_REQUIRE_R"):
            pytest.fail(f"Live R is required here: {reason}", pytrace=False)
        pytest.skip("needs live R synthpop")


def pytest_terminal_summary(terminalreporter):
    if reason := _why_no_r():
        terminalreporter.line(f"Compared with the recorded outputs of R only. {reason}")
    else:
        terminalreporter.line("Compared with live R and with its recorded outputs.")
