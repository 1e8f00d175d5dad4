"""Snapshots of the lab's storage faults: the cause, the cost, and the state that shows them."""
import json

import pytest

from planted_storage import HEALTHY, PLANTED, assert_planted_cause_leads, assert_quiet, diagnose, host_log, snapshot_of


@pytest.fixture(scope="module")
def faults(root):
    return root / "tests/fixtures/storage"


def impact_of(incident):
    return " ".join(impact["text"] for impact in incident["impact"])


@pytest.mark.parametrize("fault", PLANTED)
@pytest.mark.sampled
def test_the_planted_cause_leads(rdmadiag, faults, fault):
    assert_planted_cause_leads(rdmadiag, faults, fault)


@pytest.mark.parametrize("control", HEALTHY)
def test_a_healthy_host_is_left_alone(rdmadiag, faults, control):
    assert_quiet(rdmadiag, faults, control)


@pytest.mark.parametrize("fault, phrases", [
    ("device-deleted", ["nvme0n1 on /data lost its last path and failed I/O"]),
    ("target-gone-for-good", ["nvme0n1 on /data lost its last path", "filesystem shut down"]),
    ("target-stopped", ["nvme0n1 on /data has no usable path", "ctrl_loss_tmo"]),
    ("one-cable-pulled", ["nvme0n1 has 1 of 2 paths left"]),
    ("mountd-stopped", ["NFS mounts /mnt", "hangs"]),
    ("iser-target-stopped", ["sda has no working path, and failed I/O"])])
def test_the_cost_is_stated(rdmadiag, faults, fault, phrases):
    impact = impact_of(diagnose(rdmadiag, faults, fault)["incidents"][0])
    assert all(phrase in impact for phrase in phrases), impact


@pytest.mark.parametrize("fault", ["wrong-nqn", "host-not-allowed", "device-deleted", "target-disk-suspended",
                                   "target-disk-failing", "host-address-removed", "switch-mtu-lowered"])
def test_the_hosts_own_lines_are_enough(rdmadiag, faults, fault):
    incident = rdmadiag.incidents(host_log(snapshot_of(faults, fault)))[0]
    assert incident["causes"][0]["class"] == PLANTED[fault][0] and not incident["recovered"]


def timeout_cycle(start):
    return (f"[{start}.000000] nvme nvme2: I/O tag 9 (5009) opcode 0x1 (Write) QID 4 timeout\n"
            f"[{start}.000100] nvme nvme2: starting error recovery\n"
            f"[{start}.020000] nvme nvme2: Reconnecting in 10 seconds...\n"
            f"[{start + 10}.300000] nvme nvme2: Successfully reconnected (1 attempts)\n")


def test_one_reconnect_is_a_recovery_and_a_cycle_is_none(rdmadiag):
    once, = rdmadiag.incidents(timeout_cycle(9000))
    again, = rdmadiag.incidents(timeout_cycle(9000) + timeout_cycle(9041) + timeout_cycle(9082))
    assert (once["recovered"], once["causes"][0]["confidence"]) == (True, "possible")
    cause = again["causes"][0]
    assert (again["recovered"], cause["class"], cause["confidence"]) == (False, "storage", "likely")


LOST_TARGET = """\
[9000.000000] nvme nvme2: I/O tag 0 (1000) opcode 0x18 (Keep Alive) QID 0 timeout
[9000.000100] nvme nvme2: starting error recovery
[9000.020000] nvme nvme2: Reconnecting in 10 seconds...
[9013.000000] nvme nvme2: rdma connection establishment failed (-104)
[9013.000100] nvme nvme2: Failed reconnect attempt 1/60
[9026.000000] nvme nvme2: rdma connection establishment failed (-104)
[9026.000100] nvme nvme2: Failed reconnect attempt 2/60
"""


def test_the_log_gives_the_attempts_that_are_left(rdmadiag):
    assert "after 58 more attempts" in impact_of(rdmadiag.incidents(LOST_TARGET)[0])


def test_a_local_disk_is_not_counted_as_a_cost(rdmadiag):
    errors = "".join(f"[9030.000000] I/O error, dev {disk}, sector 8 op 0x0:(READ) flags 0x0 phys_seg 1 prio class 2\n"
                     for disk in ("sda", "nvme0n1", "nvme2n1"))
    subjects = [impact["subject"] for impact in rdmadiag.incidents(LOST_TARGET + errors)[0]["impact"]]
    assert "nvme2n1" in subjects and not {"sda", "nvme0n1"} & set(subjects)


def test_lost_io_over_tcp_is_no_rdma_incident(rdmadiag):
    assert not rdmadiag.incidents("""\
[9000.000000] nvme nvme2: starting error recovery
[9010.000000] nvme nvme2: failed to connect socket: -111
[9600.000000] nvme nvme2: Removing ctrl: NQN "nqn.2024-01.org.example:a"
[9600.100000] block nvme2n1: no available path - failing I/O
""")


@pytest.mark.parametrize("fault, code", [
    ("wrong-nqn", "NVMe status 0x4182 (CONNECT_INVALID_PARAM)"),
    ("iser-target-stopped", "iSCSI error 1011 (CONN_FAILED)")])
def test_codes_in_a_log_are_decoded(rdmadiag, faults, fault, code):
    assert code in [entry["code"] for entry in diagnose(rdmadiag, faults, fault)["incidents"][0]["codes"]]


@pytest.mark.parametrize("words, name", [
    ("nvme-status 0x4182", "CONNECT_INVALID_PARAM"), ("nvme-status 16770", "CONNECT_INVALID_PARAM"),
    ("16772", "CONNECT_INVALID_HOST"), ("nvme-status 881", "HOST_ABORTED_CMD"), ("iscsi-error 1022", "NOP_TIMEDOUT"),
    ("host-byte 0x0f", "TRANSPORT_FAILFAST"), ("DID_NO_CONNECT", "NO_CONNECT")])
def test_explain_knows_the_storage_codes(rdmadiag, words, name):
    assert rdmadiag.json("explain", *words.split())["conditions"][0]["name"] == name


@pytest.mark.parametrize("fault, name, expected", [
    ("one-cable-pulled", "nvme1", ["nvme1"]), ("one-cable-pulled", "/dev/nvme0n1", ["nvme0", "nvme1"]),
    ("target-stopped", "/data", ["nvme0"])])
def test_connections_are_chosen_by_name_disk_or_mount(rdmadiag, faults, fault, name, expected):
    report = rdmadiag.json("connections", name, "--from", faults / f"{fault}.json.xz")
    assert [connection["name"] for connection in report["connections"]] == expected


def test_an_unknown_name_is_an_error_that_lists_the_known(rdmadiag, faults):
    done = rdmadiag.run("connections", "nvme7", "--from", faults / "one-cable-pulled.json.xz", status=2)
    assert "nvme0 nvme1" in done.stderr


def test_a_stalled_mount_fails_doctor_with_its_age_and_its_task(rdmadiag, faults):
    checks = rdmadiag.json("doctor", "--from", faults / "mountd-stopped.json.xz", status=1)["checks"]
    failed, = [check for check in checks if check["result"] == "fail"]
    assert failed["subject"] == "/mnt" and "waited for" in failed["detail"] and "mkdir" in failed["detail"]


def test_a_hang_is_followed_to_the_backing_disk(rdmadiag, faults):
    tasks = rdmadiag.json("connections", "--from", faults / "target-disk-suspended.json.xz")["blocked_tasks"]
    assert any(task.get("function") == "nvmet_sq_destroy" and "dm-0" in task["waits_for"] for task in tasks)


def write_tree(top, files):
    for name, content in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(f"{content}\n")


def test_a_sosreport_shows_fabrics_controllers(rdmadiag, tmp_path):
    controller = "sys/class/nvme-fabrics/ctl/nvme3"
    write_tree(tmp_path, {"sos_commands/host/hostname": "node07", f"{controller}/transport": "rdma",
                          f"{controller}/state": "connecting",
                          f"{controller}/address": "traddr=192.0.2.7,trsvcid=4420"})
    connection, = rdmadiag.json("connections", "--from", tmp_path)["connections"]
    assert (connection["name"], connection["healthy"], connection["peer"]) == ("nvme3", False, "192.0.2.7:4420")


def test_paths_under_dm_multipath_are_one_disk_with_its_volumes_mounts(rdmadiag, tmp_path):
    files = {"sys/class/block/dm-0/dm/uuid": "mpath-3600", "sys/class/block/dm-0/dm/name": "mpatha",
             "sys/class/block/dm-0/holders/dm-1": "", "sys/class/block/dm-1/dm/name": "vg-data",
             "proc/mounts": "/dev/sda1 / ext4 rw 0 0\n/dev/mapper/vg-data /srv xfs rw 0 0"}
    for host, disk, state in ((7, "sdb", "running"), (8, "sdc", "fail-fast")):
        device = f"sys/class/scsi_disk/{host}:0:0:0/device"
        files |= {f"sys/class/scsi_host/host{host}/proc_name": "ib_srp", f"{device}/state": "running",
                  f"sys/class/srp_remote_ports/port-{host}:1/state": state, f"{device}/block/{disk}/inflight": "0 0",
                  f"sys/class/block/{disk}/holders/dm-0": ""}
    write_tree(tmp_path, files)
    disk, = rdmadiag.json("connections", env={"RDMADIAG_SYSROOT": str(tmp_path)})["disks"]
    assert (disk["alias"], disk["live_paths"], disk["paths"], disk["mounts"]) == ("mpatha", 1, 2, "/srv")


def task_files(pid, name, state, cpu, last_ran, stack=None):
    fields = [state] + ["0"] * 35 + [str(cpu)] + ["0"] * 13
    files = {f"proc/{pid}/task/{pid}/stat": f"{pid} ({name}) {' '.join(fields)}",
             f"proc/{pid}/task/{pid}/sched": f"{name} ({pid}, #threads: 1)\n---\nse.exec_start    :    {last_ran}000.0"}
    return files | ({f"proc/{pid}/task/{pid}/stack": stack} if stack else {})


def test_without_kcore_a_long_blocked_task_marks_its_mount(rdmadiag, tmp_path):
    transport = "sys/kernel/sunrpc/xprt-switches/switch-0/xprt-0-rdma"
    write_tree(tmp_path, {
        "proc/mounts": "filer:/a /mnt nfs4 rw,proto=rdma,port=20049,addr=192.0.2.7 0 0",
        f"{transport}/dstaddr": "192.0.2.7", f"{transport}/xprt_state": "state= CONNECTED BOUND",
        f"{transport}/xprt_info": "dst_port=20049\ntasks_queuelen=3",
        **task_files(40, "my (job)", "D", 1, 950, "[<0>] rpc_wait_bit_killable+0xd/0x60 [sunrpc]"),
        **task_files(41, "sync", "D", 1, 900, "[<0>] jbd2_log_wait_commit+0xd/0x60 [jbd2]"),
        **task_files(42, "kworker/1:1", "I", 1, 1000), **task_files(43, "kworker/0:1", "I", 0, 5000)})
    task, = rdmadiag.json("connections", env={"RDMADIAG_SYSROOT": str(tmp_path)})["blocked_tasks"]
    assert (task["name"], task["seconds"], task["waits_for"]) == ("my (job)", 50, "192.0.2.7:20049 to answer")


def test_an_old_snapshots_lines_are_quoted_as_dmesg_prints_them(rdmadiag, faults, tmp_path):
    snapshot = snapshot_of(faults, "wrong-nqn")
    snapshot["identity"]["host"] = "(none)"
    snapshot["kernel_log"] = ["3,7,9000000001,-;nvme nvme0: rdma connection establishment failed (-110)", " DEVICE=c1"]
    (tmp_path / "old.json").write_text(json.dumps(snapshot))
    report = rdmadiag.run("diagnose", tmp_path / "old.json").stdout
    assert "| [ 9000.000001] nvme nvme0: rdma" in report and "(none)" not in report


def test_the_page_leads_with_impact_cause_and_fix(rdmadiag, faults, tmp_path):
    rdmadiag.run("diagnose", faults / "target-stopped.json.xz", "--html", tmp_path / "page.html")
    answer = (tmp_path / "page.html").read_text().split("<dl class=answer>")[1].split("</dl>")[0]
    assert all(part in answer for part in ("<dt>Failure", "nvme0n1 on /data", "<dt>Cause", "Start the target again"))


@pytest.mark.parametrize("disk, second, incidents", [("sdb", 65, 0), ("sdb", 95, 1), ("sda", 65, 1)])
def test_a_connection_error_is_harmless_only_in_its_logout(rdmadiag, disk, second, incidents):
    log = f"""\
[    2.000000] sd 0:0:0:0: [sda] Attached SCSI disk
[   63.346841] scsi host3: iSCSI Initiator over iSER
[   63.947492] sd 3:0:0:0: [sdb] Attached SCSI disk
[   65.121384] sd {3 * (disk == "sdb")}:0:0:0: [{disk}] Synchronizing SCSI cache
[   {second}.152604]  connection2:0: detected conn error (1011)
"""
    assert len(rdmadiag.incidents(log)) == incidents
    another = f"[   {second}.252604]  connection5:0: detected conn error (1011)\n"
    assert len(rdmadiag.incidents(log + another)) == 1
