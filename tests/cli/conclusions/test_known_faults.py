"""Logs of real failures whose causes were planted."""
from pathlib import Path

import pytest

from planted_causes import PLANTED, assert_planted_cause_leads

LOGS = sorted((Path(__file__).parents[2] / "fixtures/faults").glob("*.log"))


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.stem)
def test_the_planted_cause_leads(rdmadiag, log):
    assert_planted_cause_leads(rdmadiag, log)


def test_every_fault_has_a_log():
    assert {log.name.split(".")[0] for log in LOGS} == set(PLANTED)
