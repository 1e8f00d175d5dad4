"""The real mlx5 and mlx4 drivers on emulated adapters: state, stalled firmware and a panic. One boot a kernel."""
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from test_state_lab import assert_same, devinfo_blocks

SCRIPT = Path(__file__).parent / "guest/adapter_state.sh"
ADAPTERS = ("mlx5-infiniband", "mlx5-ethernet", "mlx5-noroce", "mlx4")
IP_BASED_GIDS = 1 << 26  # uverbs gives this bit of the mask a meaning of its own
STALLED = ("mlx5_0", "mlx5_1")


@pytest.fixture(scope="module")
def guest(rdmadiag, lab, kernel_name):
    holder = lab.compile(Path("hold_dc_qp.c"), "-libverbs", "-lmlx5")
    with lab.start(kernel_name, SCRIPT.read_text(), adapters=ADAPTERS, programs=[holder], memory=512) as running:
        running.wait_for_console("end Kernel panic")
        vmcore = running.run.out / "vmcore"
        running.dump(vmcore)
    yield SimpleNamespace(run=running.run, state=running.run["snapshot"].json(), vmcore=vmcore,
                          report=rdmadiag.json("vmcore", vmcore))
    vmcore.unlink()


def facts_of(state, subject):
    return {fact["key"]: fact.get("value") for fact in state["facts"] if fact["subject"] == subject}


def test_devices_equal_the_stock_tools(guest):
    devices = guest.state["devices"]
    assert len(devices) == len(ADAPTERS) and guest.state["gaps"] == []
    assert_same(devices, guest.run["rdma_dev"].json(), name="ifname", firmware="fw", node_guid="node_guid")
    limits = {key: key for key in ("vendor_id", "vendor_part_id", "max_qp", "max_qp_wr", "max_sge", "max_cq", "max_cqe",
                                   "max_mr", "max_pd", "max_qp_rd_atom")}
    theirs = [{**info, **{key: int(info[key], 0) for key in limits}} for _, info in devinfo_blocks(guest.run)]
    assert_same(devices, theirs, name="hca_id", firmware="fw_ver", board_id="board_id", **limits)


def test_ports_equal_the_stock_tools(guest):
    ports = guest.state["ports"]
    assert_same(ports, guest.run["rdma_link"].json(), device="ifname", port="port", state="state",
                physical_state="physical_state")
    numbers = {"max_mtu": "max_mtu", "active_mtu": "active_mtu", "sm_lid": "sm_lid", "lid": "port_lid",
               "capabilities": "port_cap_flags"}
    theirs = [{**info, **{key: int(info[key].split()[0], 0) for key in numbers.values()}}
              for _, info in devinfo_blocks(guest.run)]
    ports = [{**port, "capabilities": port["capabilities"] | IP_BASED_GIDS} for port in ports]
    theirs = [{**info, "port_cap_flags": info["port_cap_flags"] | IP_BASED_GIDS} for info in theirs]
    assert_same(ports, theirs, device="hca_id", link_layer="link_layer", **numbers)
    assert [(port["rate"], port.get("netdev")) for port in ports] == [
        (56, None), (100, None), (100, "eth0"), (100, "eth1")]


def test_qps_are_those_of_rdma_and_the_drivers_own(guest):
    own = [qp for qp in guest.state["qps"] if qp["type"] in ("DCI", "REG_UMR", "DRIVER")]
    assert_same([qp for qp in guest.state["qps"] if qp not in own], guest.run["rdma_qp"].json(), device="ifname",
                qpn="lqpn", dest_qpn="rqpn", type="type", state="state", sq_psn="sq-psn")
    assert [qp["qpn"] for qp in own if qp["owner"] == "hold_dc_qp"] == [int(guest.run.text("dc_qpn"))]
    assert_same(guest.state["cqs"], guest.run["rdma_cq"].json(), device="ifname", cqn="cqn", size="cqe")


def test_firmware_and_health_equal_devlink(guest):
    info, health = guest.run["devlink_info"].json()["info"], guest.run["devlink_health"].json()["health"]
    for function in ("0000:01:00.0", "0000:02:00.0", "0000:03:00.0"):
        facts = facts_of(guest.state, function)
        for kind in ("running", "stored"):
            assert facts[f"{kind}.fw"] == info[f"pci/{function}"]["versions"][kind]["fw"]
        for reporter in health[f"pci/{function}"]:
            assert facts[f"reporter_state.{reporter['reporter']}"] == reporter["state"]
            assert int(facts[f"reporter_errors.{reporter['reporter']}"]) == reporter["error"]
        assert facts["diagnosis.fw.syndrome"] == "0"


def test_pfc_and_counters_come_through_the_driver(guest):
    facts = facts_of(guest.state, "eth0")
    assert (facts["pfc"], facts["pause"]) == ("3", "none")
    values = {(counter["device"], counter["name"]): counter.get("value") for counter in guest.state["counters"]}
    assert values["mlx5_0", "symbol_error"] == 41 and values["mlx5_1", "out_of_sequence"] == 43
    assert values["mlx5_1", "rx_pause_frames"] == values["mlx5_1", "rx_pause_ctrl_phy"] == 42


def test_a_port_above_255_is_not_taken_for_another(guest):
    ports = guest.run["high_port"].json()["ports"]
    assert [(port["port"], port.get("active_mtu")) for port in ports] == [(1, 4096), (257, None)]


def test_poll_contexts_follow_the_kernels_symbols_and_not_its_release(guest):
    assert "WORKQUEUE" in [cq.get("poll_context") for cq in guest.run["rhel_8"].json()["cqs"]]
    assert {cq.get("poll_context") for cq in guest.run["no_cq_pool"].json()["cqs"]} == {None}


def test_a_healthy_host_is_left_alone(guest, rdmadiag):
    rdmadiag.run("doctor", "--from", guest.run.out / "snapshot.stdout")
    report = rdmadiag.json("log", guest.run.out / "boot.log")
    assert (report["incidents"], report["unrecognized"]) == ([], 0)
    assert guest.run.text("looking.log") == ""


@pytest.mark.parametrize("command", ["devices", "ports", "qps", "snapshot"])
def test_stalled_firmware_is_named_in_time(guest, command):
    gaps = guest.run[f"stalled_{command}"].json()["gaps"]
    assert sorted(gap.get("subject", "") for gap in gaps if "adapter does not answer" in gap["cause"]) == list(STALLED)
    assert float(guest.run.text(f"stalled_{command}.seconds")) < 10


def test_the_other_adapters_are_still_read(guest):
    states = {port["device"]: port.get("state") for port in guest.run["stalled_ports"].json()["ports"]}
    assert states == {"mlx4_0": "ACTIVE", "mlx5_0": None, "mlx5_1": None, "mlx5_2": "ACTIVE", "rxe0": "ACTIVE"}
    devices = guest.run["stalled_devices"].json()["devices"]
    assert {device.get("firmware") for device in devices} >= {"16.35.3006", "2.42.5000"}
    assert {port["state"] for port in guest.run["resumed"].json()["ports"]} == {"ACTIVE"}


def test_doctor_fails_stalled_firmware_in_time(guest):
    doctor = guest.run["stalled_doctor"]
    failed = {check["subject"] for check in doctor.json()["checks"]
              if check["result"] == "fail" and "does not answer" in check["detail"]}
    assert (doctor.status, failed) == (1, set(STALLED))
    assert float(guest.run.text("stalled_doctor.seconds")) < 10


def test_a_held_network_lock_condemns_no_other_adapter(guest):
    causes = {gap["subject"]: gap["cause"] for gap in guest.run["locked"].json()["gaps"] if "subject" in gap}
    assert "rtnl" in causes["network lock"] and "network lock is held" in causes["rxe0"]
    assert sorted(name for name, cause in causes.items() if "adapter does not answer" in cause) == list(STALLED)
    assert float(guest.run.text("locked.seconds")) < 10


def test_watch_reports_the_stall_and_obeys_sigterm(guest):
    assert len(re.findall(r'"rule":"watch.no_answer".*"device":"mlx5_1"', guest.run.text("watch"))) == 1
    assert float(guest.run.text("watch_end.seconds")) < 5
    assert "interrupted" in guest.run["interrupted"].stderr


def test_unpolled_error_cqes_put_their_qps_in_error(guest):
    errors = {(cqe["device"], cqe["wc_status"], cqe["vendor_err"]): cqe for cqe in guest.report["error_cqes"]}
    failed = {(qp["device"], qp["qpn"]): qp for qp in guest.report["state"]["qps"] if qp["state"] == "ERR"}
    special, storage = [errors["mlx5_0", 4, 0x51], errors["mlx4_0", 4, 0x32]], errors["mlx5_1", 10, 0x88]
    assert [(cqe["qpn"], cqe["polled"]) for cqe in special] == [(1, False), (1, False)]
    assert set(failed) == {("mlx5_0", 1), ("mlx4_0", 1), ("mlx5_1", storage["qpn"])}
    assert failed["mlx5_1", storage["qpn"]]["connection"] == storage["connection"] == "nvme0"


def test_a_dump_has_the_live_gids_and_netdevs(guest):
    dumped = guest.report["state"]
    assert guest.report["gaps"] == []
    assert_same(dumped["gids"], guest.state["gids"], device="device", index="index", gid="gid", type="type")
    assert_same(dumped["devices"], guest.state["devices"], name="name", firmware="firmware", pci="pci")
    roce = next(port for port in dumped["ports"] if port["device"] == "mlx5_1")
    assert (roce["netdev"], roce["netdev_state"], roce["netdev_mtu"]) == ("eth0", "up", 1400)
    # iproute2 6.1 names poll contexts by an older order, so the dump's own types are the oracle.
    kernels = [cq for cq in guest.state["cqs"] if "pid" not in cq]
    assert_same(dumped["cqs"], kernels, device="device", cqn="cqn", poll_context="poll_context")
    assert not any(qp["type"].startswith("RESERVED") for qp in dumped["qps"])
