"""Provokes the faults of tests/fixtures/faults afresh, so that a new kernel's or tool's wording is noticed."""
from pathlib import Path

import pytest

from planted_causes import PLANTED, assert_planted_cause_leads

SCRIPT = Path(__file__).parent / "guest/faults.sh"
pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def run(lab):
    return lab.boot("6.12", SCRIPT.read_text(), programs=[lab.compile(Path("plant.c"), "-shared", "-fPIC")])


@pytest.mark.parametrize("fault", PLANTED)
def test_the_planted_cause_leads(run, rdmadiag, fault):
    logs = list(run.out.glob(f"{fault}.*.log"))
    assert logs
    for log in logs:
        assert_planted_cause_leads(rdmadiag, log)
