"""doctor on the layouts of real servers. Each mock holds what the named driver code exports, and nothing else."""
import pytest

from doctor_host import (DOWN, GPU_PORT, IB, IB_PORT, NIC, NIC_PORT, NO_GID, ROCE, ROCE_PORT, ROOT_PORT, Host,
                         config_space, doctor_from, pci)

ROCE_NIC = "0000:61:00.0"
ETHERNET_DOWN = {"state": "1: DOWN", "phys_state": "3: Disabled", "rate": "40 Gb/sec (4X QDR)"}


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "root")


def without_roce(host, number, state="4: ACTIVE"):
    """mlx5_query_port_roce() for a representor, or with RoCE off: no CM support and no GID table."""
    host.write(f"{ROCE}/ports/{number}", {"state": state, "link_layer": "Ethernet", "cap_mask": "0x00000000",
                                          "rate": "100 Gb/sec (4X EDR)", "counters/port_rcv_packets": 7})
    host.path(f"{ROCE}/ports/{number}/gids").mkdir()


def hide_gids(host):
    """MLNX_OFED's show_port_gid() for a netdev in another namespace."""
    host.write(ROCE_PORT, {f"gids/{index}": NO_GID for index in range(4)})
    host.remove(f"{ROCE_PORT}/gid_attrs")


def make_virtual_function(host):
    host.add_function(["0000:60:02.0", "0000:62:00.0"], 0x15b3, 0x020000)
    host.link(f"{pci('0000:62:00.0')}/driver", "/sys/bus/pci/drivers/vfio-pci")
    host.link(f"{pci(ROCE_NIC)}/physfn", pci("0000:62:00.0"))


def test_switchdev_ports(rdmadiag, host):
    host.remove(ROCE_PORT)
    for number in range(1, 20):
        without_roce(host, number, "4: ACTIVE" if number < 18 else "1: DOWN")
    checks = host.doctor(rdmadiag)
    assert checks.troubles() == set()
    assert {check["id"] for check in checks.all if check["subject"].startswith("mlx5_3/")} == {"port_state"}


def test_host_on_which_no_port_offers_rdma(rdmadiag, host):
    host.remove(ROCE_PORT)
    without_roce(host, 1)
    for device in IB:
        host.write(f"{device}/device", {"class": "0x060400"})
        host.remove(device)
    checks = host.doctor(rdmadiag)
    assert checks.troubles() == {("devices", "warn")} and "enable_roce" in checks.all[0]["fix"]
    host.add_process(77, NCCL_IB_HCA="mlx5_3")
    assert host.doctor(rdmadiag, "--pid", 77).worst("job_settings")["result"] == "fail"


def test_function_in_a_pod_under_mlnx_ofed(rdmadiag, host):
    hide_gids(host)
    host.add_process("self", NCCL_IB_GID_INDEX=3)
    checks = host.doctor(rdmadiag)
    assert checks.troubles() == set() and "namespace" in checks.worst("gids")["detail"]


def test_netdev_in_a_pod_is_not_ours_of_the_same_name(rdmadiag, host):
    host.path(f"{pci(ROCE_NIC)}/net").mkdir()
    host.link("/sys/class/net/eth3/device", pci(ROOT_PORT))
    host.write("/sys/class/net/eth3", {"operstate": "down", "flags": "0x1002"})
    assert host.doctor(rdmadiag).troubles() == set()


def test_function_that_a_pod_handed_back(rdmadiag, host):
    hide_gids(host)
    host.write(ROCE_PORT, {**ETHERNET_DOWN, "counters/port_rcv_packets": 10**6})
    assert host.doctor(rdmadiag).troubles() == {("port_state", "fail")}
    make_virtual_function(host)
    assert host.doctor(rdmadiag).troubles() == set()


def test_container_that_was_given_one_device(rdmadiag, host):
    for number in (0, 2, 3):
        host.remove(f"/dev/infiniband/uverbs{number}")
    checks = host.doctor(rdmadiag)
    assert checks.troubles() == set() and "container" in checks.worst("device_nodes", "mlx5_0")["detail"]


@pytest.mark.parametrize("parent_mask, troubles", [("0xa651ec48", set()), ("0xa651e848", {"device_nodes"})])
def test_smi_device_of_a_multi_plane_adapter(rdmadiag, host, parent_mask, troubles):
    """mlx5_query_hca_port(): the parent has IsSMDisabled (0x400), and the planes lack CM support (0x10000)."""
    host.write(IB_PORT, {"cap_mask": parent_mask})
    place = f"{pci(NIC)}/infiniband/smi0"
    host.write(place, {"node_type": "1: CA"})
    for plane in range(1, 5):
        host.write(f"{place}/ports/{plane}", {
            "state": "4: ACTIVE", "phys_state": "5: LinkUp", "link_layer": "InfiniBand", "cap_mask": "0xa650e848",
            "rate": "50 Gb/sec (1X HDR)", "lid": "0x7", "sm_lid": "0x1", "pkeys/0": "0xffff"})
        host.write(f"/sys/class/infiniband_mad/umad1{plane}", {"ibdev": "smi0", "port": plane})
    host.link(f"{place}/device", pci(NIC))
    host.link("/sys/class/infiniband/smi0", place)
    checks = host.doctor(rdmadiag)
    assert {name for name, result in checks.troubles() if result == "fail" or not troubles} == troubles


def test_soft_iwarp_has_no_parent_file(rdmadiag, host):
    host.write("/sys/devices/virtual/infiniband/siw0", {
        "node_type": "4: RNIC", "node_desc": "node01 siw0", "ports/1/state": "4: ACTIVE",
        "ports/1/link_layer": "Ethernet"})
    host.link("/sys/class/infiniband/siw0", "/sys/devices/virtual/infiniband/siw0")
    assert rdmadiag.json("devices", env=host.env)["devices"][-1]["driver"] == "siw"


@pytest.mark.parametrize("rates, result, evidence", [
    (["100 Gb/sec (2X HDR)", None, None], "warn", "splitter"),
    (["100 Gb/sec (4X EDR)", None, None], "fail", "while mlx5_1/1"),
    (["20 Gb/sec (2X QDR)"] * 3, "warn", "two lanes"),
    (["10 Gb/sec (4X SDR)"] * 3, "warn", "far below the 252 Gb/s"),
    (["100 Gb/sec (2X HDR)"] * 3, "pass", "no sibling port is faster"),
    (["56 Gb/sec (4X FDR)"] * 3, "pass", "no sibling port is faster"),
])
def test_rates(rdmadiag, host, rates, result, evidence):
    for device, rate in zip(IB, rates):
        host.write(f"{device}/ports/1", {"rate": rate} if rate else {})
    found = host.doctor(rdmadiag).worst("port_rate", "mlx5_0/1")
    assert found["result"] == result and evidence in found["detail"] + found.get("fix", "")


def test_down_port_has_no_rate(rdmadiag, host):
    host.write(ROCE_PORT, ETHERNET_DOWN)
    ports = rdmadiag.json("ports", env=host.env)["ports"]
    assert [port.get("rate") for port in ports] == [200, 200, 200, None]


@pytest.mark.parametrize("rate, result", [("100 Gb/sec (4X EDR)", "pass"), ("400 Gb/sec (4X NDR)", "warn")])
def test_slot_is_judged_by_what_the_ports_need(rdmadiag, host, rate, result):
    host.write(pci(ROCE_NIC), {"max_link_speed": "32.0 GT/s PCIe"})
    host.write(ROCE_PORT, {"rate": rate})
    found = host.doctor(rdmadiag).worst("pcie_link", "mlx5_3")
    assert (found["result"], found["device"]) == (result, "mlx5_3")


def test_bridges_of_a_virtual_machine_are_not_judged(rdmadiag, host):
    host.write("/proc", {"cpuinfo": "flags\t\t: fpu hypervisor"})
    host.write(pci("0000:17:00.0"), {"current_link_width": 1, "current_link_speed": "2.5 GT/s PCIe"})
    assert host.doctor(rdmadiag).troubles() == set()
    host.write(pci(NIC), {"current_link_width": 4})
    assert host.doctor(rdmadiag).troubles() == {("pcie_link", "warn")}


class TestGpuDirect:
    def test_data_direct_as_rdma_topo_sets_it(self, rdmadiag, host):
        for bridge, control in ((NIC_PORT, 0x19), (GPU_PORT, 0x15), (ROOT_PORT, 0x1c)):
            host.write(pci(bridge), {"config": config_space(control)})
        assert host.doctor(rdmadiag).worst("acs")["result"] == "pass"

    def test_grace_is_never_told_to_turn_acs_or_the_iommu_off(self, rdmadiag, host):
        host.write(pci(ROOT_PORT), {"vendor": "0x10de", "device": "0x22b1"})
        host.write(pci(NIC_PORT), {"config": config_space(0x1d), f"{NIC}/iommu_group/type": "DMA"})
        checks = host.doctor(rdmadiag)
        assert checks.troubles() == set()
        assert [checks.worst(name)["command"] for name in ("acs", "iommu")] == ["rdma_topo check"] * 2

    def test_adapter_under_a_root_port(self, rdmadiag, host):
        host.write(pci("0000:60:02.0"), {"config": config_space(0x1d)})
        assert host.doctor(rdmadiag).troubles() == set()

    def test_setpci_names_each_bridge(self, rdmadiag, host):
        for bridge in (NIC_PORT, GPU_PORT):
            host.write(pci(bridge), {"config": config_space(0x1d)})
        assert host.doctor(rdmadiag).worst("acs")["command"] == (
            f"setpci -s {NIC_PORT} ECAP_ACS+0x6.w=0000; setpci -s {GPU_PORT} ECAP_ACS+0x6.w=0000")

    def test_peer_memory_needs_the_vendors_stack(self, rdmadiag, host):
        host.remove("/sys/module/nvidia_peermem")
        assert "only with MLNX_OFED" in host.doctor(rdmadiag).worst("peer_memory")["fix"]


TRUST_DSCP = " ".join(f"{dscp}:{dscp >> 3}" for dscp in range(64))
OFED_CLASS = f"{ROCE}/tc/1/traffic_class"
CM_TOS = "/sys/kernel/config/rdma_cm/mlx5_3/ports/1/default_roce_tos"


@pytest.mark.parametrize("environment, files, dscp, result, evidence", [
    ({"NCCL_DEBUG": "INFO"}, {}, TRUST_DSCP, "warn", "NCCL_IB_TC=104"),
    ({"NCCL_DEBUG": "INFO"}, {CM_TOS: 106}, TRUST_DSCP, "warn", "NCCL_IB_TC is not set"),
    ({"NCCL_DEBUG": "INFO"}, {}, "26:3", "warn", "priority 0"),
    ({"UCX_IB_TRAFFIC_CLASS": 106}, {}, TRUST_DSCP, "pass", "priority 3"),
    ({}, {"/etc/nccl.conf": "# rails\nNCCL_IB_TC=106"}, TRUST_DSCP, "pass", "priority 3"),
    ({"NCCL_IB_TC": 160}, {"/etc/nccl.conf": "NCCL_IB_TC=106"}, TRUST_DSCP, "warn", "priority 5"),
    ({"HOME": "/home/a"}, {"/etc/nccl.conf": "NCCL_IB_TC=106", "/home/a/.nccl.conf": "NCCL_IB_TC=32\r"}, TRUST_DSCP,
     "warn", "priority 1"),
    ({"HOME": "/home/a", "NCCL_CONF_FILE": "/job.conf"},
     {"/job.conf": "NCCL_IB_TC=106", "/home/a/.nccl.conf": "NCCL_IB_TC=32"}, TRUST_DSCP, "pass", "priority 3"),
    ({"NCCL_IB_TC": 160}, {OFED_CLASS: "Global tclass=106"}, TRUST_DSCP, "pass", "priority 3"),
    ({"NCCL_IB_TC": 106}, {OFED_CLASS: "Global tclass=0"}, TRUST_DSCP, "warn", "traffic_class=0"),
    ({"NCCL_IB_SL": 3}, {}, None, "pass", "priority 3"),
    ({"NCCL_IB_TC": 106}, {}, None, "warn", "no DSCP map"),
])
@pytest.mark.sampled
def test_priority_that_the_job_really_uses(rdmadiag, host, environment, files, dscp, result, evidence):
    host.add_process("self", **environment)
    host.write("/", {name.lstrip("/"): text for name, text in files.items()})
    facts = [("eth3", "pfc", "3")] + ([("eth3", "dscp", dscp)] if dscp else [])
    found = doctor_from(rdmadiag, host.planted(rdmadiag, facts)).worst("pfc")
    assert found["result"] == result and evidence in found["detail"] + found.get("fix", "")


def reporters(function, syndrome=None, **states):
    """Each of `states` is (state, errors, recoveries)."""
    facts = [(function, "reporters", "fw fw_fatal vnic tx rx")]
    for name, values in states.items():
        facts += [(function, f"reporter_{key}.{name}", str(value))
                  for key, value in zip(("state", "errors", "recoveries"), values)]
    return facts + ([] if syndrome is None else [(function, "diagnosis.fw.syndrome", str(syndrome))])


class TestFirmwareHealth:
    @pytest.mark.parametrize("syndrome, result, cause, evidence", [
        (None, "warn", "firmware", "never leaves"), (0, "warn", "firmware", "no syndrome now"),
        (1, "warn", "firmware", "0x1 (firmware internal error)"), (8, "fail", "firmware", "unrecoverable hardware"),
        (10, "warn", "pcie", "ICM fetch PCI error"), (0x55, "warn", "firmware", "0x55 (unknown)")])
    def test_fw_reporter(self, rdmadiag, host, syndrome, result, cause, evidence):
        checks = doctor_from(rdmadiag, host.planted(rdmadiag, reporters(NIC, syndrome, fw=("error", 1, 0))))
        [found] = [check for check in checks.all if check["result"] in ("warn", "fail")]
        assert (found["result"], found["class"], found["device"]) == (result, cause, "mlx5_0")
        assert evidence in found["detail"] and found["command"] == f"devlink health diagnose pci/{NIC} reporter fw"

    def test_adapter_that_does_not_answer(self, rdmadiag, host):
        checks = doctor_from(rdmadiag, host.planted(rdmadiag, [("mlx5_1", "no_answer", "it gave no answer in 3 s")]))
        assert checks.troubles() == {("device_health", "fail")} and checks.all[0]["device"] == "mlx5_1"

    @pytest.mark.parametrize("others_remain", [True, False])
    def test_driver_that_gave_up(self, rdmadiag, host, others_remain):
        for device in [IB[0]] if others_remain else [*IB, ROCE]:
            host.remove(device)
        checks = doctor_from(rdmadiag, host.planted(rdmadiag, reporters(NIC, fw_fatal=("error", 2, 1))))
        assert checks.worst("device_health", NIC)["result"] == "fail"
        assert (checks.all[0]["id"], checks.all[0]["class"]) == ("devices", "firmware")
        assert not [check for check in checks.all if "modprobe" in check.get("fix", "")]

    def test_netdev_that_a_reset_left_down(self, rdmadiag, host):
        hide_gids(host)
        host.write(ROCE_PORT, ETHERNET_DOWN)
        host.write("/", {"sys/class/net/eth3/flags": "0x1002", f"{pci(ROCE_NIC)[1:]}/net/eth3/dev_port": 0})
        for device in IB:
            host.write(f"{device}/ports/1", DOWN)
        checks = doctor_from(rdmadiag, host.planted(rdmadiag, reporters(ROCE_NIC, fw_fatal=("healthy", 1, 1))))
        assert "was reset" in checks.worst("port_state")["detail"]
        for found in (checks.worst("devices"), checks.worst("port_state")):
            assert (found["command"], found["class"]) == ("ip link set eth3 up", "configuration")


class TestAdapterWithoutDevice:
    def test_module_is_not_loaded(self, rdmadiag, host):
        host.remove("/sys/module/mlx5_ib")
        host.remove("/sys/class/infiniband")
        assert host.doctor(rdmadiag).all[0]["command"] == "modprobe mlx5_ib"

    def test_ethernet_card_may_be_for_tcp(self, rdmadiag, host):
        host.remove(ROCE)
        assert host.doctor(rdmadiag).troubles() == {("devices", "warn")}

    def test_second_function_of_a_card(self, rdmadiag, host):
        host.add_function(["0000:60:02.0", "0000:61:00.1"], 0x15b3, 0x020000)
        assert host.doctor(rdmadiag).all[0]["subject"] == "0000:61:00.1"
        host.add_bond(eth3="up", eth4="up")  # for which mlx5 registers one device
        assert host.doctor(rdmadiag).troubles() == set()

    def test_efa_without_its_driver(self, rdmadiag, host):
        host.write(host.add_function(["0000:70:00.0"], 0x1d0f, 0x020000), {"device": "0xefa1"})
        found = host.doctor(rdmadiag).all[0]
        assert (found["result"], found["subject"]) == ("fail", "0000:70:00.0") and "not bound" in found["detail"]
