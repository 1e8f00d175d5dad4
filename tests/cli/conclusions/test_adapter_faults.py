"""What the real mlx5 and mlx4 drivers logged and showed when the lab injected faults into emulated adapters."""
from pathlib import Path

import pytest

from adapter_faults import INJECTED, assert_diagnosed

FIXTURES = Path(__file__).parents[2] / "fixtures/adapters"
LOGS = sorted(FIXTURES.glob("*.log"))


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.stem)
@pytest.mark.sampled
def test_the_injected_cause_leads_and_every_line_is_known(rdmadiag, log):
    report = rdmadiag.json("log", stdin=log.read_bytes())
    assert_diagnosed(report["incidents"], log.name.split(".")[0])
    assert report["unrecognized"] == 0


def test_every_fault_has_a_log():
    assert {log.name.split(".")[0] for log in LOGS} == set(INJECTED)


def troubles(rdmadiag, snapshot, check, result):
    checks = rdmadiag.json("doctor", "--from", FIXTURES / f"{snapshot}.json", status=None)["checks"]
    return [f"{each['subject']}: {each['detail']} {each['fix']}" for each in checks
            if (each["id"], each["result"]) == (check, result)]


def test_four_healthy_adapters_pass(rdmadiag):
    rdmadiag.run("doctor", "--from", FIXTURES / "healthy.json")
    assert rdmadiag.json("diagnose", FIXTURES / "healthy.json")["incidents"] == []


def test_a_syndrome_that_is_never_logged_fails_the_host(rdmadiag):
    (failure,) = troubles(rdmadiag, "mlx5-unlogged-syndrome", "device_health", "fail")
    assert failure.startswith("mlx5_0") and "unrecoverable hardware error" in failure


def test_an_unloaded_adapter_is_not_blamed_on_a_missing_module(rdmadiag):
    (failure,) = troubles(rdmadiag, "mlx5-unloaded", "devices", "fail")
    assert failure.startswith("0000:02:00.0") and "mlx5_ib" not in failure
    assert troubles(rdmadiag, "mlx5-unloaded", "device_health", "fail")


def test_a_port_that_a_reset_left_down_is_not_blamed_on_its_cable(rdmadiag):
    (trouble,) = sum((troubles(rdmadiag, "mlx5-reset", "port_state", result) for result in ("warn", "fail")), [])
    assert "was reset" in trouble and "cable" not in trouble
