"""The state commands on sysfs trees and on a snapshot. Netlink and verbs are tested in the lab."""
import json
import os
import pty
import signal
import subprocess
import threading

import pytest

from doctor_host import IB, IB_PORT, NIC, ROCE, Host, save

XPRTS = "/sys/kernel/sunrpc/xprt-switches"


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "root")


@pytest.fixture
def busy(rdmadiag, host, tmp_path):
    """A snapshot with QPs and CM IDs that are not yet joined."""
    snapshot = host.snapshot(rdmadiag)
    snapshot["gaps"] = []
    snapshot["qps"] = [
        {"device": "mlx5_0", "port": 1, "qpn": 423, "type": "RC", "state": "RTS", "owner": "rdma_cm"},
        {"device": "mlx5_1", "port": 1, "qpn": 423, "type": "RC", "state": "ERR", "owner": "a_very_long_pro",
         "pid": 77},
        {"device": "mlx5_1", "qpn": 9, "type": "UD", "state": "RESET", "owner": "evil\x1b]0;x\x07\nname", "pid": 78},
    ]
    snapshot["cm_ids"] = [{"device": "mlx5_0", "port": 1, "id": 4, "state": "CONNECT", "qpn": 423, "owner": "nvme_rdma",
                           "source": "[2001:db8::1]:5000", "destination": "[2001:db8::2]:4420"}]
    snapshot["connections"] = [
        {"ulp": "nvme", "name": "nvme3", "state": "live", "device": "mlx5_0", "qpns": [423]},
        {"ulp": "nfs", "state": "connected", "device": "mlx5_1", "candidate_qpns": [5, 6, 7, 9]}]
    return save(snapshot, tmp_path / "busy.json")


def on_terminal(rdmadiag, *words, **variables):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "COLUMNS": "80", **variables}
    subprocess.run([rdmadiag.path, *map(str, words)], stdout=theirs, env=environment, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        return terminal.read(65536).decode()


def test_devices_and_ports_come_from_sysfs(rdmadiag, host):
    assert rdmadiag.json("devices", "-d", "mlx5_0", env=host.env)["devices"] == [{
        "name": "mlx5_0", "driver": "mlx5", "node_type": "CA", "transport": "InfiniBand", "firmware": "20.39.1002",
        "model": "MT4123", "board_id": "MT_0000000223", "node_guid": "0c42:a103:0000:0000", "pci": NIC,
        "pci_id": "15b3:101b", "port_count": 1}]
    host.write(f"{IB[0]}/device/net", {"ib0/dev_port": 0, "ib0.8001/dev_port": 0})
    host.write(IB_PORT, {"rate": "2.5 Gb/sec (1X)", "state": "2: INIT", "phys_state": "9: <unknown>"})
    assert rdmadiag.json("ports", "--state", "init,down", env=host.env)["ports"] == [{
        "device": "mlx5_0", "port": 1, "state": "INIT", "physical_state": "9", "link_layer": "InfiniBand", "rate": 2.5,
        "width": "1X", "lid": 7, "sm_lid": 1, "netdev": "ib0"}]


def test_gids_leave_out_empty_slots_and_name_their_type(rdmadiag, host):
    host.write(IB_PORT, {"gids/1": "fe80:0000:0000:0000:0000:0000:0000:0000", "gid_attrs/types/0": "IB/RoCE v1"})
    gids = rdmadiag.json("gids", env=host.env)["gids"]
    assert [(gid["type"], gid.get("ip")) for gid in gids if gid["device"] in ("mlx5_0", "mlx5_3")] == [
        ("IB", None), ("RoCE v1", "fe80::e42:a1ff:fe00:3"), ("RoCE v2", "fe80::e42:a1ff:fe00:3"),
        ("RoCE v1", "192.0.2.7"), ("RoCE v2", "192.0.2.7")]
    assert "fe80:0000:0000:0000:0c42:a103:0000:0000" in rdmadiag.text("gids", env={**host.env, "COLUMNS": "60"})


def test_an_iwarp_gid_is_a_mac_address_and_no_ip(rdmadiag, host):
    host.write(ROCE, {"node_type": "4: RNIC", "ports/1/gids/0": "0007:4329:1234:0000:0000:0000:0000:0000"})
    assert rdmadiag.json("gids", "-d", "mlx5_3", env=host.env)["gids"][0] == {
        "device": "mlx5_3", "port": 1, "index": 0, "gid": "0007:4329:1234:0000:0000:0000:0000:0000", "netdev": "eth3"}


def test_no_sysfs_no_module_and_no_device_each_have_their_message(rdmadiag, tmp_path):
    env = {"RDMADIAG_SYSROOT": str(tmp_path)}
    assert "sysfs is not mounted" in rdmadiag.text("ports", env=env)
    (tmp_path / "sys/class").mkdir(parents=True)
    assert "no ib_core module" in rdmadiag.text("ports", env=env)
    (tmp_path / "sys/class/infiniband").mkdir()
    assert "There is no RDMA device" in rdmadiag.text("ports", env=env)
    assert rdmadiag.json("ports", env=env) == {"schema": 1, "ports": [], "gaps": []}


def test_a_removed_device_is_one_gap_and_the_rest_prints(rdmadiag, host):
    host.link("/sys/class/infiniband/mlx5_9", "/sys/devices/gone")
    report = rdmadiag.json("ports", env=host.env)
    assert len(report["ports"]) == 4
    assert [(gap["subject"], "removed while" in gap["cause"]) for gap in report["gaps"]] == [("mlx5_9", True)]


def test_what_was_not_read_is_never_called_none(rdmadiag, host, busy):
    assert "could not be read" in rdmadiag.text("cqs", env=host.env)
    assert "could not be read" in rdmadiag.text("connections", env=host.env)
    assert rdmadiag.text("cqs", "--from", busy) == "There are no CQs."
    assert rdmadiag.text("qps", "--from", busy, "--qpn", 5) == "No match among the QPs (3 in all)."


def test_a_qp_is_joined_only_to_its_own_devices_cm_id(rdmadiag, busy):
    qps = rdmadiag.json("qps", "--from", busy, "--qpn", "0x1a7")["qps"]
    assert [(qp["owner"], qp.get("peer"), qp.get("connection")) for qp in qps] == [
        ("nvme_rdma", "[2001:db8::2]:4420", "nvme3"), ("a_very_long_pro", None, None)]


@pytest.mark.parametrize("words, kept", [
    ("--device mlx5_1", [1, 2]), ("--device mlx5_1/1", [1]), ("--port 1", [0, 1]), ("--state err,RESET", [1, 2]),
    ("--owner nvme-rdma", [0]), ("--owner 78", [2]), ("--owner a_very_long_program_name", [1]),
    ("--peer 2001:db8::2", [0]), ("--peer 2001:db8::", []), ("--qpn 423 --state rts", [0]),
])
@pytest.mark.sampled
def test_filters(rdmadiag, busy, words, kept):
    qps = rdmadiag.json("qps", "--from", busy)["qps"]
    assert rdmadiag.json("qps", "--from", busy, *words.split())["qps"] == [qps[index] for index in kept]


def test_connections_are_found_by_a_candidate_qp(rdmadiag, busy):
    assert rdmadiag.text("connections", "--from", busy, "--qpn", 6).endswith("nfs connected - mlx5_1 5-7,9?")
    assert len(rdmadiag.json("connections", "--from", busy, "--ulp", "nvme")["connections"]) == 1


@pytest.mark.parametrize("words, message", [
    ("qps --device mlx5_7", "the devices are mlx5_0, mlx5_1"), ("qps --device mlx5_0/2", "has no port 2"),
    ("qps --device mlx5_0/x", "NAME/PORT"), ("qps --state error", "RTS,SQD,SQE,ERR"), ("qps --qpn ten", "--qpn"),
    ("counters --interval 1", "needs this host"),
])
def test_a_mistaken_filter_is_an_error_and_not_an_empty_list(rdmadiag, busy, words, message):
    done = rdmadiag.run(*words.split(), "--from", busy, status=2)
    assert message in done.stderr and not done.stdout


def test_tables_fit_and_colour_only_a_terminal(rdmadiag, busy):
    narrow = rdmadiag.run("ports", "--from", busy, env={"COLUMNS": "60"}).stdout
    assert max(map(len, narrow.splitlines())) <= 60 and "did not fit" in narrow and "\x1b" not in narrow
    assert "4X HDR" not in narrow and "speed HDR" in rdmadiag.text("ports", "--from", busy, "--verbose")
    assert "\x1b[1;31mERR" in on_terminal(rdmadiag, "qps", "--from", busy)
    assert "\x1b" not in on_terminal(rdmadiag, "qps", "--from", busy, NO_COLOR="1")
    assert "\x1b" not in on_terminal(rdmadiag, "qps", "--from", busy, "--verbose", NO_COLOR="1")


@pytest.mark.parametrize("locale, name, shown", [
    ("C.UTF-8", "né日本", "né日本"), ("C", "né", r"n\xc3\xa9"), ("C.UTF-8", "\u0378z", r"\xcd\xb8z")])
def test_a_table_shows_any_name_in_any_locale(rdmadiag, busy, locale, name, shown):
    snapshot = json.loads(busy.read_text())
    snapshot["qps"][1]["owner"] = name
    assert f"{shown}[77]" in rdmadiag.text("qps", "--from", save(snapshot, busy), env={"LC_ALL": locale}, timeout=20)


def test_redact_hides_addresses_guids_and_the_host(rdmadiag, host, busy):
    assert "2001:db8::2" not in rdmadiag.text("qps", "--from", busy, "--redact")
    host.write(IB[0], {"node_desc": "node01 mlx5_0"})
    for form in ("--verbose", "--json"):
        text = rdmadiag.text("devices", form, "--redact", env=host.env)
        assert "MT4123" in text and "node01" not in text and "0c42:a103" not in text


def test_open_lasts_until_open_live_and_survives_a_bad_file(rdmadiag, busy, tmp_path):
    (tmp_path / "sys/class/infiniband").mkdir(parents=True)
    script = f"open {busy}\nopen {tmp_path}/missing\nqps --owner 77\nopen live\nqps\n"
    done = rdmadiag.run(stdin=script, env={"RDMADIAG_SYSROOT": str(tmp_path)}, status=2)
    assert "missing: No such file" in done.stderr
    assert done.stdout.index("QPs: 3") < done.stdout.index("a_very_long_pro[77]") < done.stdout.index("no RDMA device")


def test_a_file_of_no_known_kind_is_refused(rdmadiag, tmp_path):
    (tmp_path / "notes.txt").write_text("hello\n")
    assert "notes.txt" in rdmadiag.run("qps", "--from", tmp_path / "notes.txt", status=2).stderr


def counters(rdmadiag, host, *words):
    report = rdmadiag.json("counters", "-d", "mlx5_0/1", *words, env=host.env)
    return {counter["name"]: counter for counter in report["counters"]}


def test_counters_show_meaning_and_saturation_with_errors_first(rdmadiag, host):
    host.write(IB_PORT, {"counters/link_downed": 255, "counters/port_rcv_packets": 9000, "counters/symbol_error": 255,
                         "hw_counters/lifespan": 10, "hw_counters/novel": 3, "counters/VL15_dropped": "N/A (no PMA)"})
    found = counters(rdmadiag, host)
    assert found["link_downed"]["saturated"] and not found["symbol_error"]["saturated"]
    assert "lifespan" not in found and "meaning" not in found["novel"] and "value" not in found["VL15_dropped"]
    assert "port_rcv_packets" not in counters(rdmadiag, host, "--errors")
    assert set(counters(rdmadiag, host, "SYMBOL", "novel")) == {"symbol_error", "novel"}
    text = rdmadiag.text("counters", "-d", "mlx5_0", env=host.env)
    assert text.index("link_downed 255 SATURATED") < text.index("symbol_error") < text.index("port_rcv_packets")
    assert "packet_seq_err" not in text and "packet_seq_err" in rdmadiag.text("counters", "--all", env=host.env)


def test_a_port_that_refuses_is_asked_no_further(rdmadiag, host):
    for directory in ("counters/a_refusal", "hw_counters/a_refusal"):
        host.path(f"{IB_PORT}/{directory}").mkdir()
    found = counters(rdmadiag, host)
    assert "packet_seq_err" in found and "symbol_error" not in found
    assert "symbol_error" in str(rdmadiag.json("counters", "-d", "mlx5_1", env=host.env)["counters"])
    assert len(rdmadiag.json("counters", "--interval", 0.01, env=host.env)["gaps"]) == 2


@pytest.mark.full
def test_rates_over_an_interval(rdmadiag, host):
    stop = threading.Event()

    def count():
        for turn in range(1, 10 ** 5):
            for name, value in (("port_xmit_data", turn * 10 ** 9), ("port_rcv_data", 10 ** 5 - turn)):
                host.write("/", {"next": value})
                host.path("next").replace(host.path(f"{IB_PORT}/counters/{name}"))
            if stop.wait(0.01):
                return

    host.write(IB_PORT, {"counters/port_xmit_data": 0, "counters/port_rcv_data": 10 ** 5})
    thread = threading.Thread(target=count)
    thread.start()
    try:
        found = counters(rdmadiag, host, "--interval", 0.7)
        text = rdmadiag.text("counters", "--interval", 0.7, "xmit_data", env=host.env)
    finally:
        stop.set()
        thread.join()
    sent = found["port_xmit_data"]
    assert sent["rise"] > 0 and sent["rise"] % 10 ** 9 == 0 and sent["interval"] >= 0.7 and sent["bytes_per_count"] == 4
    assert sent["rate"] == pytest.approx(sent["rise"] / sent["interval"])
    assert found["symbol_error"]["rise"] == 0 and "rise" not in found["port_rcv_data"]  # it fell, as after a reset
    assert "Tb/s" in text or "Gb/s" in text


def test_connections_from_a_hosts_files(rdmadiag, host):
    host.write("/sys/class/nvme", {
        "nvme0/transport": "pcie", "nvme1/transport": "rdma", "nvme1/state": "connecting", "nvme1/ctrl_loss_tmo": "off",
        "nvme1/reconnect_delay": 10, "nvme1/address": "traddr=2001:0db8::0002,trsvcid=4420"})
    host.write("/proc", {"mounts": "\n".join([
        "a:/x /x nfs4 rw,proto=rdma,port=20049,clientaddr=192.0.2.1,addr=192.0.2.8 0 0",
        "b:/y /y nfs rw,proto=rdma,port=20049,mountport=9,addr=192.0.2.9 0 0",
        "c:/z /z nfs4 rw,proto=tcp,addr=192.0.2.10 0 0", "short"])})
    host.write(f"{XPRTS}/switch-1/xprt-1-rdma", {"dstaddr": "192.0.2.8", "xprt_info": "<closed>",
                                                 "xprt_state": "state=LOCKED  CONNECTING  BOUND "})
    found = rdmadiag.json("connections", env=host.env)["connections"]
    assert [(row["name"], row["peer"], row.get("state"), row.get("healthy")) for row in found] == [
        ("nvme1", "[2001:db8::2]:4420", "connecting", False), ("/x", "192.0.2.8:20049", "connecting", False),
        ("/y", "192.0.2.9:20049", None, None)]
    assert "max_reconnects" not in found[0]


def test_watch_follows_ports_counters_and_devices_until_interrupted(rdmadiag, host):
    def replace(name, content):
        host.write("/", {"next": content})
        host.path("next").replace(host.path(name))

    command = ["timeout", "--foreground", "60", rdmadiag.path, "watch", "--json", "--interval", "0.05"]
    with subprocess.Popen(command, env={**os.environ, **host.env}, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as watch:
        def event(*keys):
            line = json.loads(watch.stdout.readline())
            return tuple(line.get(key) for key in keys)

        assert "watching mlx5_0/1 (ACTIVE)" in watch.stderr.readline()
        replace(f"{IB_PORT}/counters/port_rcv_packets", 500)
        replace(f"{IB_PORT}/counters/symbol_error", 7)
        assert event("kind", "event", "count", "host") == ("counter", "symbol_error", 7, "node01")
        replace(f"{IB_PORT}/sm_lid", "0x5")
        assert event("text") == ("the subnet manager moved from LID 1 to 5",)
        replace(f"{IB_PORT}/state", "1: DOWN")
        assert event("kind", "device", "port", "state") == ("link", "mlx5_0", 1, "down")
        host.path(IB[1]).rename(host.path("away"))
        assert event("rule", "device") == ("watch.device_removed", "mlx5_1")
        host.path("away").rename(host.path(IB[1]))
        assert event("rule", "device") == ("watch.device_added", "mlx5_1")
        watch.send_signal(signal.SIGINT)
        assert watch.communicate()[0] == "" and watch.returncode == 0


@pytest.mark.full
def test_watch_names_the_cause_of_what_it_saw(rdmadiag, host):
    command = [rdmadiag.path, "watch", "--interval", "0.05", "--duration", "60"]
    with subprocess.Popen(command, env=host.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        assert "watching" in watch.stderr.readline()
        host.write("/", {"next": "1: DOWN"})
        host.path("next").replace(host.path(f"{IB_PORT}/state"))
        lines = [watch.stdout.readline(), watch.stdout.readline()]
        watch.send_signal(signal.SIGINT)
    assert "mlx5_0" in lines[0] and lines[1].split()[:3] == ["Cause", "likely", "(link):"]


def test_watch_ends_by_itself_and_refuses_an_open_file(rdmadiag, host, busy):
    assert rdmadiag.run("watch", "--duration", 0.1, env=host.env).stdout == ""
    assert "open live" in rdmadiag.run(stdin=f"open {busy}\nwatch\n", status=2).stderr
    assert "at least" in rdmadiag.run("watch", "--interval", 0, status=2).stderr
