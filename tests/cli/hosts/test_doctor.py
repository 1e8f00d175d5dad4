"""Each check, passing and failing. One fault is planted in a healthy host, and only its checks may object."""
import threading

import pytest

from doctor_host import (DOWN, GPU, GPU_PORT, IB, IB_PORT, NIC, NIC_PORT, NO_GID, ROCE_PORT, ROOT_PORT, UPSTREAM,
                         Host, config_space, doctor_from, pci, save)

IPC_LOCK = 1 << 14


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "root")


def test_healthy_host_passes(rdmadiag, host):
    checks = host.doctor(rdmadiag)
    assert checks.troubles() == set()
    assert {check["id"] for check in checks.all if check["result"] == "pass"} >= {
        "devices", "device_nodes", "pcie_link", "pcie_errors", "subnet_manager", "port_state", "port_rate", "pkeys",
        "port_counters", "netdev_counters", "gids", "roce_version", "mtu", "firmware", "acs", "iommu", "peer_memory",
        "job_settings", "memlock", "kernel_log", "known_issues"}
    assert {checks.worst(name)["result"] for name in ("pfc", "device_health", "qp_errors")} == {"unknown"}


@pytest.mark.parametrize("directory, files, troubles, subject, evidence", [
    (IB_PORT, {"state": "2: INIT", "lid": "0xffff", "sm_lid": "0x0"}, "subnet_manager:fail port_state:fail",
     "mlx5_0/1", "no subnet manager"),
    (IB_PORT, {**DOWN, "counters/port_rcv_packets": 9}, "port_state:fail", "mlx5_0/1", "has carried traffic"),
    (ROCE_PORT, DOWN, "port_state:fail", "mlx5_3/1", "192.0.2.7"),
    ("/sys/class/net/eth3", {"operstate": "down"}, "port_state:fail", "mlx5_3/1", "claims ACTIVE"),
    (IB_PORT, {"rate": "50 Gb/sec (1X HDR)"}, "port_rate:fail", "mlx5_0/1", "50 Gb/s (1X HDR), while mlx5_1/1"),
    (IB_PORT, {"pkeys/0": "0x7fff"}, "pkeys:warn", "mlx5_0/1", "limited member"),
    (IB_PORT, {"pkeys/0": "0x8000"}, "pkeys:fail", "mlx5_0/1", "empty"),
    (IB_PORT, {"counters/link_downed": 255}, "port_counters:warn", "mlx5_0/1", "saturated at 255"),
    (ROCE_PORT, {"gids/2": NO_GID, "gids/3": NO_GID}, "gids:warn", "mlx5_3/1", "only link-local"),
    (ROCE_PORT, {f"gids/{index}": NO_GID for index in range(4)}, "gids:fail", "mlx5_3/1", "empty"),
    (ROCE_PORT, {"gids/1": NO_GID, "gids/3": NO_GID}, "roce_version:warn", "mlx5_3/1", "only RoCE v1"),
    ("/sys/kernel/config/rdma_cm/mlx5_3/ports/1", {"default_roce_mode": "IB/RoCE v1"}, "roce_version:warn",
     "mlx5_3/1", "RDMA CM"),
    ("/sys/class/net/eth3", {"mtu": 4096}, "mtu:warn", "mlx5_3/1", "RDMA MTU is 2048"),
    ("/sys/class/net/eth3", {"mtu": 1000}, "mtu:warn", "mlx5_3/1", "RDMA MTU is 512"),
    (IB[1], {"fw_ver": "20.40.1000"}, "firmware:warn", "mlx5_1", "20.40.1000, while mlx5_0"),
    (pci(NIC), {"current_link_width": 8}, "pcie_link:fail", "mlx5_0", "16 GT/s x8 (126 Gb/s)"),
    (pci(NIC), {"current_link_speed": "2.5 GT/s PCIe"}, "pcie_link:fail", "mlx5_0", "2.5 GT/s x16 (32 Gb/s)"),
    (pci(UPSTREAM), {"current_link_width": 4}, "pcie_link:fail", "mlx5_0", f"bridge {UPSTREAM}"),
    (pci(NIC_PORT), {"max_link_width": 8, f"{NIC}/current_link_width": 8}, "pcie_link:warn", "mlx5_0", "slot offers"),
    (pci(NIC_PORT), {"config": config_space(0x1d)}, "acs:warn", "mlx5_0", NIC_PORT),
    (pci(GPU_PORT), {"config": config_space(0x1d)}, "acs:warn", "mlx5_0", GPU_PORT),
    (pci(NIC), {"iommu_group/type": "DMA-FQ"}, "iommu:warn", "mlx5_0", "DMA-FQ"),
])
@pytest.mark.sampled
def test_planted_fault(rdmadiag, host, directory, files, troubles, subject, evidence):
    host.write(directory, files)
    checks = host.doctor(rdmadiag)
    expected = [tuple(trouble.split(":")) for trouble in troubles.split()]
    assert checks.troubles() == set(expected)
    first = checks.all[0]
    assert (first["id"], first["subject"]) == (expected[0][0], subject)
    assert evidence in first["detail"]


@pytest.mark.parametrize("directory, files", [
    (IB_PORT, DOWN),  # unused
    (IB_PORT, {"counters/symbol_error": 60000, "counters/link_downed": 12}),  # long ago
    (IB_PORT, {"pkeys/0": "0x7fff", "pkeys/1": "0x8012"}),
    (ROCE_PORT, {"rate": "25 Gb/sec (1X EDR)"}),  # another kind of card, on another network
    ("/sys/class/net/eth3", {"mtu": 1500}),
    (pci(ROOT_PORT), {"config": config_space(0x1d)}),  # above the switch at which the traffic turns round
    (pci(NIC_PORT), {"config": config_space(0x01)}),  # validates, and redirects nothing
    (pci(GPU), {"current_link_speed": "2.5 GT/s PCIe"}),  # idle
    (pci(NIC), {"aer_dev_correctable": "RxErr 900\nTOTAL_ERR_COR 900"}),
    (IB_PORT, {"counters/symbol_error": "N/A (no PMA)", "rate": "garbage"}),
])
def test_no_false_alarm(rdmadiag, host, directory, files):
    host.write(directory, files)
    assert host.doctor(rdmadiag).troubles() == set()


@pytest.mark.parametrize("name, check, result, evidence", [
    ("/sys/class/infiniband_verbs/uverbs0", "device_nodes", "fail", "no uverbs device"),
    ("/dev/infiniband", "device_nodes", "fail", "/dev/infiniband"),
    ("/sys/class/infiniband_mad/umad0", "device_nodes", "warn", "umad"),
    ("/sys/module/nvidia_peermem", "peer_memory", "warn", "proprietary"),
    (IB[0], "devices", "fail", "no RDMA device; its driver is mlx5_core"),
    ("/sys/class/infiniband", "devices", "fail", "no RDMA device"),
    ("/dev/kmsg", "kernel_log", "unknown", "/dev/kmsg"),
])
def test_missing_file(rdmadiag, host, name, check, result, evidence):
    host.remove(name)
    found = host.doctor(rdmadiag).worst(check)
    assert found["result"] == result and evidence in found["detail"]


@pytest.mark.parametrize("release", ["4.18.0-513.el8.x86_64", "6.12.30"])
def test_dmabuf_stands_in_for_peer_memory_whatever_the_release(rdmadiag, host, release):
    host.remove("/sys/module/nvidia_peermem")
    host.write("/sys/module/nvidia", {"taint": "OE"})
    host.write("/proc/sys/kernel", {"osrelease": release})
    assert host.doctor(rdmadiag).worst("peer_memory")["result"] == "unknown"
    for symbol, result in (("ib_umem_get", "warn"), ("ib_umem_dmabuf_get", "pass")):
        host.write("/", {"sys/module/ib_uverbs/refcnt": 0, "proc/kallsyms": f"{0:016x} T {symbol}\t[ib_uverbs]"})
        assert host.doctor(rdmadiag).worst("peer_memory")["result"] == result


def test_acs_and_iommu_matter_only_with_a_gpu_on_bare_metal(rdmadiag, host):
    host.write(pci(NIC_PORT), {"config": config_space(0x1d), f"{NIC}/iommu_group/type": "DMA"})
    host.write("/proc", {"cpuinfo": "flags\t\t: fpu hypervisor"})
    assert host.doctor(rdmadiag).worst("acs")["result"] == "unknown"
    host.write("/proc", {"cpuinfo": "flags\t\t: fpu"})
    host.remove(pci(GPU))
    assert host.doctor(rdmadiag).troubles() == set()


def test_acs_is_unknown_without_root(rdmadiag, host):
    host.write(pci(NIC_PORT), {"config": config_space(0x1d)[:64]})
    found = host.doctor(rdmadiag).worst("acs")
    assert (found["result"], found["fix"]) == ("unknown", "Run as root.")


def test_every_port_down(rdmadiag, host):
    host.remove("/sys/class/infiniband/mlx5_3")
    for device in IB:
        host.write(f"{device}/ports/1", DOWN)
    assert host.doctor(rdmadiag).all[0]["detail"] == "every RDMA port is down"


@pytest.mark.parametrize("second, first, result", [("up", "up", "pass"), ("down", "up", "warn"),
                                                   ("down", "down", "fail")])
def test_bond(rdmadiag, host, first, second, result):
    host.add_bond(eth3=first, eth4=second)
    found = host.doctor(rdmadiag).worst("bond", "bond0")
    assert found["result"] == result and ("eth4 is down" in found["detail"]) == (second == "down")


@pytest.mark.parametrize("process, result, evidence", [
    ({}, "pass", "unlimited"),
    ({"memlock": 65536}, "fail", "64 KiB"),
    ({"memlock": 64 << 20}, "warn", "64 MiB"),
    ({"memlock": 65536, "capabilities": IPC_LOCK}, "warn", "CAP_IPC_LOCK"),
    ({"memlock": 4 << 30}, "pass", "4 GiB"),
    ({"memlock": 4 << 30, "pinned_kib": 4000 << 10}, "fail", "3.906 GiB pinned"),
])
def test_memlock_is_that_of_the_chosen_process(rdmadiag, host, process, result, evidence):
    host.add_process("self", memlock=1024)
    host.add_process(77, **process)
    found = host.doctor(rdmadiag, "--pid", 77).worst("memlock")
    assert (found["result"], found["subject"]) == (result, "pid 77") and evidence in found["detail"]


def test_root_in_a_user_namespace_is_not_exempt(rdmadiag, host):
    host.add_process(77, memlock=65536, capabilities=IPC_LOCK)
    host.write("/proc/77", {"uid_map": "         0     100000      65536"})
    assert host.doctor(rdmadiag, "--pid", 77).worst("memlock")["result"] == "fail"


def test_no_such_process(rdmadiag, host):
    assert "no process 78" in rdmadiag.run("doctor", "--pid", 78, env=host.env, status=2).stderr


@pytest.mark.parametrize("settings, result, evidence", [
    ("NCCL_IB_HCA==mlx5_0:1,mlx5_3 NCCL_IB_GID_INDEX=3 NCCL_IB_TIMEOUT=22 UCX_TLS=rc_x,sm", "pass", "NCCL_IB_HCA"),
    ("NCCL_IB_HCA=^mlx5_3 NCCL_IB_GID_INDEX=9", "pass", "NCCL_IB_GID_INDEX"),
    ("UCX_NET_DEVICES=mlx5_[0-2]:1,eth3 UCX_IB_PKEY=0x7fff UCX_TLS=^tcp", "pass", "UCX_IB_PKEY"),
    ("NCCL_IB_HCA=mlx4", "fail", "selects no active"),
    ("NCCL_IB_HCA==mlx5", "fail", "selects no active"),
    ("NCCL_IB_HCA=mlx5_0:2", "fail", "selects no active"),
    ("NCCL_IB_HCA=^mlx5", "fail", "selects no active"),
    ("NCCL_IB_HCA=mlx5_0,mlx5_9", "warn", "mlx5_9, which this host does not have"),
    ("NCCL_IB_GID_INDEX=4", "fail", "mlx5_3/1 is an empty slot"),
    ("NCCL_IB_GID_INDEX=2", "warn", "RoCE v1"),
    ("UCX_IB_GID_INDEX=1", "warn", "link-local"),
    ("UCX_NET_DEVICES=mlx5_7:1", "fail", "selects no active"),
    ("UCX_IB_PKEY=0x12", "fail", "P_Key table"),
    ("UCX_TLS=tcp,cuda_copy", "warn", "every RDMA transport"),
    ("NCCL_IB_DISABLE=1", "warn", "TCP"),
    ("NCCL_NET=socket", "warn", "TCP"),
    ("NCCL_IB_TIMEOUT=0", "warn", "for ever"),
    ("NCCL_IB_TIMEOUT=10", "warn", "4.19 ms"),
    ("NCCL_IB_RETRY_CNT=12", "warn", "0 to 7"),
])
@pytest.mark.sampled
def test_job_settings(rdmadiag, host, settings, result, evidence):
    host.add_process(77, **dict(setting.split("=", 1) for setting in settings.split()))
    found = host.doctor(rdmadiag, "--pid", 77).worst("job_settings")
    assert found["result"] == result and evidence in found["detail"]


@pytest.mark.parametrize("name, line, check", [
    (f"{IB_PORT}/counters/symbol_error", "{}", "port_counters"),
    ("/sys/class/net/eth3/statistics/rx_crc_errors", "{}", "netdev_counters"),
    (f"{pci(ROOT_PORT)}/aer_dev_correctable", "RxErr 1\nTOTAL_ERR_COR {}", "pcie_errors"),
])
def test_counter_that_rises_while_watched(rdmadiag, host, name, line, check):
    stop = threading.Event()

    def count():
        for value in range(0, 60000, 20):
            host.path("/next").write_text(line.format(value))
            host.path("/next").replace(host.path(name))
            if stop.wait(0.02):
                return

    counter = threading.Thread(target=count)
    counter.start()
    try:
        checks = host.doctor(rdmadiag, interval=0.5)
    finally:
        stop.set()
        counter.join()
    assert checks.troubles() == {(check, "fail")}
    assert name.rsplit("/", 1)[1] in checks.all[0]["detail"]


def test_one_reading_judges_no_counter(rdmadiag, host):
    host.write(IB_PORT, {"counters/symbol_error": 41})
    found = host.doctor(rdmadiag, interval=0).worst("port_counters", "mlx5_0/1")
    assert found["result"] == "unknown" and "symbol_error is 41" in found["detail"]


@pytest.mark.parametrize("age, result", [(600, "warn"), (3 * 86400 // 2, "pass")])
def test_only_recent_incidents_count(rdmadiag, host, age, result):
    host.write("/dev", {"kmsg": f"3,2,{(200000 - age) * 10**6},-;nvme nvme0: RECV for CQE 0x0000000012345678 "
                                "failed with status transport retry counter exceeded (12)"})
    found = host.doctor(rdmadiag).worst("kernel_log")
    assert found["result"] == result and ("10 min ago" if result == "warn" else "1 before that") in found["detail"]


def test_known_issue(rdmadiag, host):
    issue = {"id": "rack7", "title": "Lost interrupts", "class": "firmware", "drivers": ["mlx5"], "source": "ticket 1",
             "kernels": [{"first": "6.12", "fixed": "6.13"}], "workaround": "Poll."}
    host.env["RDMADIAG_SITE"] = str(save({"schema": 1, "known_issues": [issue]}, host.path("/site.json")))
    found = [check for check in host.doctor(rdmadiag).all if check["id"] == "known_issues"]
    assert [(check["result"], check["fix"]) for check in found] == [("warn", "Poll. See: rdmadiag known rack7")]


def test_first_screen_holds_the_verdict_and_the_failure(rdmadiag, host):
    host.write(pci(NIC), {"current_link_width": 8})
    for device in IB:
        host.write(f"{device}/ports/1", {"pkeys/0": "0x7fff"})
    lines = rdmadiag.run("doctor", "--interval", 0, env={**host.env, "COLUMNS": "80"}, status=1).stdout.splitlines()
    assert lines[0].startswith("1 check failed: 3 warnings") and lines[3] == "FAIL  pcie_link: mlx5_0"
    assert "WARN  pkeys: mlx5_0/1, mlx5_1/1, mlx5_2/1" in lines
    assert len(lines) <= 24 and max(map(len, lines)) <= 80


def test_escape_sequences_stay_text(rdmadiag, host):
    host.write(IB[1], {"fw_ver": "\x1b]0;owned\x07"})
    shown = rdmadiag.run("doctor", "--all", "--interval", 0, env=host.env).stdout
    assert "\x1b" not in shown and "\\x1b]0;owned" in shown


class TestWhatOnlyNetlinkShows:
    """These are planted in a snapshot, since no file holds them."""

    @pytest.fixture
    def judge(self, rdmadiag, host):
        return lambda *facts, **sections: doctor_from(rdmadiag, host.planted(rdmadiag, *facts, **sections))

    @pytest.mark.parametrize("pfc, pause, traffic_class, result, evidence", [
        ("3", "none", "106", "pass", "priority 3"),
        ("none", "rx tx", "0", "pass", "global pause"),
        ("none", "none", "0", "warn", "PFC is off"),
        ("3", "none", "160", "warn", "DSCP 40 and priority 5"),
    ])
    def test_pfc(self, judge, pfc, pause, traffic_class, result, evidence):
        found = judge([("eth3", "pfc", pfc), ("eth3", "pause", pause), ("eth3", "dscp", "26:3 40:5"),
                       ("shell", "setting.NCCL_IB_TC", traffic_class)]).worst("pfc")
        assert found["result"] == result and evidence in found["detail"]

    @pytest.mark.parametrize("state, errors, result", [("healthy", "0", "pass"), ("healthy", "2", "warn"),
                                                       ("error", "1", "fail")])
    def test_device_health(self, judge, state, errors, result):
        checks = judge([(NIC, "reporters", "fw fw_fatal"), (NIC, "reporter_state.fw_fatal", state),
                        (NIC, "reporter_errors.fw_fatal", errors)])
        assert checks.worst("device_health", "mlx5_0")["result"] == result

    def test_stored_firmware(self, judge):
        found = judge([(NIC, "running.fw", "20.39.1002"), (NIC, "stored.fw", "20.41.1000")]).worst("firmware")
        assert found["result"] == "warn" and "20.41.1000 is stored" in found["detail"]

    def test_address_without_gid(self, judge):
        assert judge([("eth3", "addresses", "192.0.2.7 198.51.100.7")]).troubles() == {("gids", "fail")}

    @pytest.mark.parametrize("state, timeout, troubles", [
        ("RTS", 14, set()), ("ERR", 14, {("qp_errors", "warn")}), ("RTS", 0, {("retry_budget", "warn")})])
    def test_qps(self, judge, state, timeout, troubles):
        qp = {"device": "mlx5_0", "port": 1, "qpn": 9, "type": "RC", "state": state, "timeout": timeout}
        assert judge(qps=[qp]).troubles() == troubles

    def test_broken_connection(self, judge):
        checks = judge(connections=[{"ulp": "nvme", "name": "nvme0", "state": "connecting", "healthy": False}])
        assert checks.worst("connections", "nvme0")["result"] == "fail"

    @pytest.mark.parametrize("name, rise, result, cause", [
        ("rx_crc_errors_phy", 3, "warn", "link"), ("rx_crc_errors_phy", 500, "fail", "link"),
        ("fec_uncorrectable_blocks", 1, "warn", "link"), ("rx_prio3_discards", 5000, "fail", "fabric"),
        ("rx_prio3_pause", 2400, "pass", None), ("rx_prio3_pause", 50000, "warn", "fabric"),
        ("rx_global_pause_duration", 500000, "warn", "fabric"), ("rx_missed_errors", 300, "warn", "resources"),
        # 200 Gb/s for 2 s is 4e11 bits, of which 1e-5 is 4e6.
        ("rx_corrected_bits_phy", 39 * 10**5, "pass", None), ("rx_corrected_bits_phy", 41 * 10**5, "warn", "link"),
        ("unheard_of", 9, "pass", None)])
    @pytest.mark.sampled
    def test_ethtool_counters(self, judge, name, rise, result, cause):
        found = judge(counters=[{"device": "mlx5_3", "port": 1, "group": "netdev", "counted_at": "eth3", "name": name,
                                 "interval": 2.0, "value": 10**9, "rise": rise}]).worst("netdev_counters")
        assert (found["result"], found.get("class")) == (result, cause)

    def test_a_sum_of_errors_leaves_the_cause_to_its_parts(self, judge):
        common = {"device": "mlx5_3", "port": 1, "group": "netdev", "counted_at": "eth3", "interval": 1.0, "rise": 50}
        found = judge(counters=[{**common, "name": name, "value": 50} for name in ("rx_errors", "rx_length_errors")])
        assert found.all[0]["class"] == "configuration" and "MTU" in found.all[0]["fix"]

    @pytest.mark.parametrize("rise, result", [(1, "pass"), (400, "warn")])
    def test_a_few_lost_packets_are_normal(self, judge, rise, result):
        checks = judge(counters=[{"device": "mlx5_0", "port": 1, "group": "hardware", "name": "out_of_sequence",
                                  "interval": 1.0, "value": 900, "rise": rise}])
        assert checks.worst("port_counters", "mlx5_0/1")["result"] == result
