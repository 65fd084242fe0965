"""With VOLLEY_TEST_MAY_LACK set, a skip is a failure unless that variable names what it lacks."""

import os
from collections.abc import Generator

import numpy as np
import pytest
import volley

Report = pytest.TestReport | pytest.CollectReport


@pytest.fixture
def gpu() -> None:
    try:
        volley.to_gpu(np.zeros(1))
    except RuntimeError as error:
        pytest.skip(f"lacks cuda: {error}")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Report, Report]:
    report = yield
    excused = os.environ.get("VOLLEY_TEST_MAY_LACK")
    if report.skipped and excused is not None:
        reason = (
            report.longrepr[2]
            if isinstance(report.longrepr, tuple)
            else str(report.longrepr)
        )
        if not any(
            reason.startswith(f"Skipped: lacks {need}:") for need in excused.split()
        ):
            report.outcome = "failed"
            report.longrepr = (
                f"VOLLEY_TEST_MAY_LACK={excused!r} does not excuse this. {reason}"
            )
    return report


# A module that skips as it is imported.
pytest_make_collect_report = pytest_runtest_makereport
