"""doctor as a node health check: --expect, --prometheus, and the Slurm script that uses both."""
import os
import subprocess
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from doctor_host import DOWN, IB, IB_PORT, NIC, NIC_PORT, ROCE_PORT, UPSTREAM, Host, pci, save


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "root", "node02")


@pytest.fixture(scope="module")
def good(rdmadiag, tmp_path_factory):
    place = tmp_path_factory.mktemp("good")
    return save(Host(place / "root").snapshot(rdmadiag), place / "good.json")


def objections(checks):
    return [(check["result"], check["subject"], check["class"]) for check in checks.all
            if check["id"] == "expected" and check["result"] in ("warn", "fail")]


def test_equal_host_passes(rdmadiag, host, good):
    checks = host.doctor(rdmadiag, "--expect", good)
    assert checks.troubles() == set() and checks.worst("expected")["result"] == "pass"


@pytest.mark.parametrize("directory, files, subject, cause, evidence", [
    (IB_PORT, DOWN, "mlx5_0/1", "link", "is DOWN"),  # since boot, so nothing else shows that it is needed
    (IB_PORT, {"state": "2: INIT"}, "mlx5_0/1", "fabric", "is INIT"),
    (IB_PORT, {"link_layer": "Ethernet"}, "mlx5_0/1", "configuration", "runs Ethernet"),
    (ROCE_PORT, {"rate": "100 Gb/sec (4X EDR)"}, "mlx5_3/1", "link", "100 Gb/s, and on the good host 200"),
    (ROCE_PORT, {"cap_mask": "0x00000000"}, "mlx5_3/1", "configuration", "no RoCE"),
    (IB[2], {"fw_ver": "20.31.1014"}, "mlx5_2", "configuration", "20.31.1014, and on the good host 20.39.1002"),
    (pci(NIC_PORT), {"max_link_width": 8, f"{NIC}/current_link_width": 8}, "mlx5_0", "pcie", "16 GT/s x8"),
    (pci(UPSTREAM), {"current_link_speed": "8.0 GT/s PCIe"}, "mlx5_0", "pcie", "8 GT/s x16"),
])
@pytest.mark.sampled
def test_less_than_the_good_host(rdmadiag, host, good, directory, files, subject, cause, evidence):
    host.write(directory, files)
    checks = host.doctor(rdmadiag, "--expect", good)
    assert objections(checks) == [("fail", subject, cause)] and evidence in checks.worst("expected")["detail"]


def test_lost_adapter_is_named_though_the_next_took_its_name(rdmadiag, host, good):
    host.remove(IB[1])
    host.remove(pci("0000:41:00.0"))
    host.path(IB[2]).rename(host.path(IB[1]))
    checks = host.doctor(rdmadiag, "--expect", good)
    assert objections(checks) == [("fail", "0000:41:00.0", "pcie"), ("warn", "mlx5_1", "configuration")]


def test_other_pci_addresses_are_matched_by_name(rdmadiag, host, good, tmp_path):
    moved = tmp_path / "moved.json"
    moved.write_text(good.read_text().replace('0000:41:', '0107:41:'))
    assert host.doctor(rdmadiag, "--expect", moved).troubles() == set()


def test_what_the_good_host_has_too_is_meant(rdmadiag, host, tmp_path):
    host.write(IB_PORT, {"rate": "100 Gb/sec (4X EDR)"})
    host.write(ROCE_PORT, {**DOWN, "counters/port_rcv_packets": 9, "gids/2": "::", "gids/3": "::"})
    assert host.doctor(rdmadiag).troubles() == {("port_rate", "fail"), ("port_state", "fail")}
    assert host.doctor(rdmadiag, "--expect", save(host.snapshot(rdmadiag), tmp_path / "a.json")).troubles() == set()


def test_file_that_would_pass_every_host_is_refused(rdmadiag, host, good, tmp_path):
    cut = tmp_path / "cut.json"
    cut.write_text(good.read_text()[:3000])
    assert "damaged" in rdmadiag.run("doctor", "--expect", cut, env=host.env, status=2).stderr
    host.remove("/sys/class/infiniband")
    empty = save(host.snapshot(rdmadiag), tmp_path / "empty.json")
    assert "no RDMA device" in rdmadiag.run("doctor", "--expect", empty, env=host.env, status=2).stderr


def samples(text):
    found = [((sample.name, *sample.labels.values()), sample.value)
             for family in text_string_to_metric_families(text) for sample in family.samples]
    assert len(found) == len(dict(found))
    return dict(found)


def test_metrics(rdmadiag, host, good, tmp_path):
    path = tmp_path / "rdmadiag.prom"
    host.doctor(rdmadiag, "--prometheus", path)
    assert samples(path.read_text())["rdmadiag_checks", "fail"] == 0
    host.write(IB[2], {"fw_ver": "20.31.1014"})
    host.add_process(77, memlock=64 << 20)
    host.doctor(rdmadiag, "--prometheus", path, "--expect", good, "--pid", 77)
    found = samples(path.read_text())
    assert [found["rdmadiag_check_status", check, subject] for check, subject in (
        ("expected", "mlx5_2"), ("memlock", "job"), ("pfc", "mlx5_3/1"), ("expected", "mlx5_1"))] == [3, 2, 1, 0]
    assert found["rdmadiag_checks", "fail"] == 1
    assert abs(found["rdmadiag_read_timestamp_seconds", ] - time.time()) < 120


def test_metrics_keep_odd_names(rdmadiag, host):
    host.path(IB[1]).rename(host.path(IB[1]).with_name('a"b\\c\nd'))
    text = rdmadiag.run("doctor", "--interval", 0, "--prometheus", "-", env=host.env, status=None).stdout
    assert samples(text)["rdmadiag_check_status", "port_state", 'a"b\\c\nd/1'] == 0


def test_metrics_replace_no_other_file(rdmadiag, host, tmp_path):
    other = tmp_path / "apt.prom"
    other.write_text("# HELP apt_upgrades_pending Packages.\n")
    assert "--force" in rdmadiag.run("doctor", "--prometheus", other, env=host.env, status=2).stderr
    assert other.read_text().startswith("# HELP apt")


@pytest.mark.full
@pytest.mark.parametrize("fault, reason", [
    (lambda host: None, None),
    (lambda host: host.add_process("self", memlock=65536, NCCL_IB_HCA="mlx4"), None),
    (lambda host: host.write(IB_PORT, {"state": "2: INIT", "sm_lid": "0x0"}), None),
    (lambda host: host.write(IB_PORT, DOWN), "expected mlx5_0/1: the port is DOWN, and on the good host it is active"),
])
def test_slurm_script(rdmadiag, root, host, good, tmp_path, fault, reason):
    fault(host)
    scontrol = tmp_path / "scontrol"
    scontrol.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    scontrol.chmod(0o755)
    done = subprocess.run([root / "examples/slurm-health-check"], capture_output=True, text=True, check=True, env={
        **os.environ, **host.env, "PATH": f"{tmp_path}:{rdmadiag.path.parent}:{os.environ['PATH']}",
        "RDMADIAG_GOOD": str(good), "RDMADIAG_METRICS": str(tmp_path / "r.prom"), "SLURMD_NODENAME": "node02"})
    assert done.stderr == "" and samples((tmp_path / "r.prom").read_text())
    assert done.stdout.splitlines() == (
        ["update", "NodeName=node02", "State=DRAIN", f"Reason=rdmadiag: {reason}"] if reason else [])
