"""--from a sosreport. The names are those that sos gives; the shapes are those of the tools' own format strings."""
import io
import shutil
import tarfile

import pytest

from doctor_host import IB_PORT, NIC, Host, doctor_from, pci


@pytest.fixture
def report(root, tmp_path):
    return shutil.copytree(root / "examples/sosreport-node07", tmp_path / "sosreport-node07")


def pack(directory, suffix=".tar.xz"):
    path = directory.with_name(directory.name + suffix)
    with tarfile.open(path, "w:" + suffix[len(".tar."):]) as archive:
        archive.add(directory, directory.name)
    return path


def test_state_from_command_output(rdmadiag, report):
    snapshot = rdmadiag.json("snapshot", "--from", report)
    assert snapshot["identity"].items() >= {"origin": "sosreport", "host": "node07", "kernel": "6.8.0-45-generic",
                                            "uptime": 3 * 86400 + 2 * 3600 + 3 * 60}.items()
    assert [(device["name"], device["pci"], device["pci_id"], device["firmware"], device["node_guid"])
            for device in snapshot["devices"]] == [
        ("mlx5_0", "0000:17:00.0", "15b3:101b", "20.39.1002", "0c42:a103:0012:3450"),
        ("mlx5_1", "0000:31:00.0", "15b3:101d", "22.39.1002", "0c42:a103:0065:4320")]
    infiniband, roce = snapshot["ports"]
    assert infiniband.items() >= {"state": "ACTIVE", "physical_state": "LINK_UP", "rate": 200, "width": "4X",
                                  "speed": "HDR", "lid": 23, "sm_lid": 1, "netdev": "ib0"}.items()
    assert roce.items() >= {"link_layer": "Ethernet", "active_mtu": 4096, "netdev": "eth2", "netdev_mtu": 9000}.items()
    assert [(gid["index"], gid["type"], gid.get("ip")) for gid in snapshot["gids"]][-2:] == [
        (2, "RoCE v1", "192.0.2.7"), (3, "RoCE v2", "192.0.2.7")]
    counters = {counter["name"]: counter["value"] for counter in snapshot["counters"]}
    assert counters.items() >= {"symbol_error": 112, "rx_crc_errors_phy": 4}.items() and "rx0_dropped" not in counters


def test_doctor_judges_what_is_there_and_admits_the_rest(rdmadiag, report):
    checks = doctor_from(rdmadiag, report)
    assert checks.troubles() == {("pcie_link", "fail"), ("firmware", "warn")}
    assert checks.all[0]["subject"] == "mlx5_0" and "16 GT/s x8" in checks.all[0]["detail"]
    assert checks.worst("pfc")["detail"] == "PFC is on for priority 3 on eth2"
    for name in "port_counters netdev_counters pcie_errors qp_errors pkeys memlock device_health".split():
        assert checks.worst(name)["result"] == "unknown", name
    assert "the archive lacks the QPs" in rdmadiag.text("qps", "--from", report, status=None)


@pytest.mark.parametrize("kept", ["ibstat", "ibv_devinfo_-v"])
def test_either_listing_is_enough(rdmadiag, report, kept):
    for path in (report / "sos_commands/infiniband").iterdir():
        if path.name != kept:
            path.unlink()
    ports = rdmadiag.json("ports", "--from", report)["ports"]
    assert [(port["state"], port["rate"], port["netdev"]) for port in ports] == [
        ("ACTIVE", 200, "ib0"), ("ACTIVE", 100, "eth2")]


def test_iwarp_gid_is_no_ip_address(rdmadiag, report):
    (report / "sos_commands/infiniband/ibstat").unlink()
    (report / "sos_commands/infiniband/ibv_devinfo_-v").write_text(
        "hca_id:\tcxgb4_0\n\ttransport:\t\t\tiWARP (1)\n\t\tport:\t1\n\t\t\tlink_layer:\t\tEthernet\n"
        "\t\t\tGID[  0]:\t\t0007:4312:3450:0000:0000:0000:0000:0000, RoCE v1\n")
    assert rdmadiag.json("gids", "--from", report)["gids"] == [
        {"device": "cxgb4_0", "port": 1, "index": 0, "gid": "0007:4312:3450:0000:0000:0000:0000:0000"}]


def test_stray_log_does_not_make_it_a_crash_directory(rdmadiag, report):
    (report / "dmesg.txt").write_text("[    1.000000] eth2: link up\n")
    assert [device["name"] for device in rdmadiag.json("devices", "--from", report)["devices"]] == ["mlx5_0", "mlx5_1"]


def test_without_the_infiniband_plugin_devices_are_unknown(rdmadiag, report):
    shutil.rmtree(report / "sos_commands/infiniband")
    checks = doctor_from(rdmadiag, report)
    assert checks.worst("devices")["result"] == checks.worst("port_state")["result"] == "unknown"
    assert checks.worst("pcie_link", "0000:17:00.0")["result"] == "fail"


def test_host_that_had_no_device(rdmadiag, report):
    (report / "sos_commands/infiniband/ibstat").write_text("")
    (report / "sos_commands/infiniband/ibv_devinfo_-v").write_text("No IB devices found\n")
    assert doctor_from(rdmadiag, report).all[0]["detail"] == "there is no RDMA device"


def test_gpu_behind_acs_and_a_translating_iommu(rdmadiag, report):
    lspci = report / "sos_commands/pci/lspci_-nnvv"
    lspci.write_text(lspci.read_text().replace("ReqRedir-", "ReqRedir+", 1).replace("101b]", "101b]\n\tIOMMU group: 9")
                     + "b1:00.0 3D controller [0302]: NVIDIA Corporation Device [10de:20b0] (rev a1)\n")
    (report / "sos_commands/kernel/dmesg").write_text("[    0.812345] iommu: Default domain type: Translated\n")
    checks = doctor_from(rdmadiag, report)
    assert [checks.worst(name, device)["result"] for name in ("acs", "iommu") for device in ("mlx5_0", "mlx5_1")] == [
        "pass", "pass", "warn", "unknown"]  # the GPU is under no switch of the adapter's
    facts = rdmadiag.json("snapshot", "--from", report)["facts"]
    assert [fact["key"] for fact in facts if fact["key"] == "acs" and fact["value"] == "0x0004"] == ["acs"]


def test_process_limits(rdmadiag, report):
    assert doctor_from(rdmadiag, report, "--pid", 4242).worst("memlock")["result"] == "fail"
    assert doctor_from(rdmadiag, report, "--pid", 4243).worst("memlock")["result"] == "unknown"


def test_bond_member_outside_the_aggregator(rdmadiag, report):
    (report / "proc/net/bonding").mkdir(parents=True)
    (report / "proc/net/bonding/bond0").write_text(
        "MII Status: up\n\n802.3ad info\nActive Aggregator Info:\n\tAggregator ID: 1\n" + "".join(
            f"\nSlave Interface: eth{number + 1}\nMII Status: up\nAggregator ID: {number}\n" for number in (1, 2)))
    assert "eth3 is outside the active LACP aggregator" in doctor_from(rdmadiag, report).worst("bond")["detail"]


@pytest.mark.parametrize("suffix", [".tar.xz", ".tar.gz"])
def test_archive_equals_directory(rdmadiag, report, suffix):
    expected = rdmadiag.json("snapshot", "--from", report)
    assert rdmadiag.json("snapshot", "--from", report.parent) == expected
    archive = pack(report, suffix)
    assert rdmadiag.json("snapshot", "--from", archive) == expected
    assert rdmadiag.json("snapshot", "--from", "-", stdin=archive.read_bytes()) == expected


def test_sysfs_copy_in_an_archive(rdmadiag, tmp_path):
    host = Host(tmp_path / "sosreport-node01")
    host.write("/sos_commands/host", {"hostname": "node01"})
    host.write(pci(NIC), {"current_link_width": 8})
    host.write(IB_PORT, {"pkeys/0": "0x7fff"})
    archive = pack(host.root, ".tar.gz")
    for command in ("devices", "ports", "gids", "counters"):
        assert rdmadiag.json(command, "--from", archive)[command] == rdmadiag.json(command, env=host.env)[command]
    assert doctor_from(rdmadiag, archive).troubles() == {("pcie_link", "fail"), ("pkeys", "warn")}


def test_links_do_not_lead_out(rdmadiag, report, tmp_path):
    (tmp_path / "private").write_text("not for the report")
    for target in (tmp_path / "private", "../../../private", "hostname"):
        (report / "sos_commands/host/hostname").unlink()
        (report / "sos_commands/host/hostname").symlink_to(target)
        assert rdmadiag.json("snapshot", "--from", report)["identity"]["host"] == "node07"


def test_cut_archive_gives_what_came_before(rdmadiag, report):
    archive = pack(report, ".tar.")
    with tarfile.open(archive, "a") as more:
        member = tarfile.TarInfo(f"{report.name}/sos_commands/kernel/dmesg_-T")
        member.size = 1 << 20
        more.addfile(member, io.BytesIO(b"x\n" * (1 << 19)))
    archive.write_bytes(archive.read_bytes()[:-500000])
    done = rdmadiag.run("doctor", "--from", archive, status=2)
    assert "FAIL  pcie_link: mlx5_0" in done.stdout and archive.name in done.stderr


def test_several_reports_or_none(rdmadiag, report, tmp_path):
    shutil.copytree(report, tmp_path / "sosreport-node08")
    assert "several sosreports" in rdmadiag.run("doctor", "--from", tmp_path, status=2).stderr
    assert "no sos_commands" in rdmadiag.run("doctor", "--from", report / "proc", status=2).stderr
