"""Logs, state and the fields of a line as one body of evidence, and the advice that comes of it."""
import json
import shlex
import subprocess

import pytest
from doctor_host import DOWN, IB_PORT, Host, save
from logs import PORT_DOWN, dmesg, nccl, nccl_failed, nvme_failed, stamped, syslog

FATAL = "mlx5_core 0000:3b:00.0: poll_health:803:(pid 0): Fatal error 3 detected"
OOPS = ["BUG: kernel NULL pointer dereference, address: 0000000000000048",
        "RIP: 0010:nvme_rdma_wr_error+0x5/0x1b [nvme_rdma]"]


def lost(host="node01", adapter="mlx5_0", local=None, remote=None, peer="192.0.2.9"):
    gids = f" localGid {local} remoteGids{remote}" if local else ""
    return f"{nccl_failed(host, peer)}{gids} hca {adapter}"


def leader(report):
    cause = report["incidents"][0]["causes"][0]
    return cause["class"], cause["confidence"]


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "root")


@pytest.fixture
def dead_port(rdmadiag, host, tmp_path):
    """A snapshot in which the first adapter's port has carried traffic and is down."""
    host.write(IB_PORT, {**DOWN, "counters/symbol_error": 65535, "counters/port_rcv_data": 10 ** 12,
                         "counters/port_rcv_packets": 10 ** 9})
    path = tmp_path / "node 01.snapshot"
    save(host.snapshot(rdmadiag), path)
    return path


@pytest.mark.parametrize("line", [lost(), lost().replace("node01:700:710 [0] ", "")])
def test_a_port_that_is_down_explains_status_12(rdmadiag, dead_port, line):
    report = rdmadiag.json("diagnose", dead_port, "-", stdin=line)
    assert leader(report) == ("link", "likely") and len(report["incidents"]) == 1
    assert "port_state" in [evidence.get("check") for evidence in report["incidents"][0]["causes"][0]["evidence"]]
    assert any(check["id"] == "port_state" and check["result"] == "fail" for check in report["checks"])


@pytest.mark.parametrize("line", [
    lost(adapter="mlx5_1"), lost(host="node02", peer="192.0.2.77"), stamped(0, lost(), "node01", "job[700]")],
    ids=["another adapter", "another host", "long ago"])
def test_state_speaks_only_for_its_own_adapter_host_and_time(rdmadiag, dead_port, line):
    logged, shown_by_state = rdmadiag.json("diagnose", dead_port, "-", stdin=line)["incidents"]
    assert logged["causes"][0]["confidence"] == "possible"
    assert (shown_by_state["trigger"]["kind"], shown_by_state["causes"][0]["class"]) == ("check", "link")


def test_a_healthy_host_has_no_incident(rdmadiag, host):
    report = rdmadiag.json("diagnose", "--check", "--interval", "0.01", env=host.env)
    assert report["incidents"] == [] and report["checks"]


def test_a_snapshot_gives_the_same_from_a_pipe_a_folder_and_the_shell(rdmadiag, dead_port, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/copy.json").write_bytes(dead_port.read_bytes())
    script = rdmadiag.run(stdin=f"open '{dead_port}' --json\ndiagnose --json\n").stdout
    reports = [rdmadiag.json("diagnose", "-", stdin=dead_port.read_bytes()), rdmadiag.json(tmp_path / "folder"),
               json.loads(script[json.JSONDecoder().raw_decode(script)[1]:])]
    expected = rdmadiag.json(dead_port)["incidents"][0]["summary"]
    assert [report["incidents"][0]["summary"] for report in reports] == [expected] * 3


def test_a_copy_of_the_snapshots_log_counts_once(rdmadiag, host, tmp_path):
    host.write("/dev", {"kmsg": f"3,1,199990000000,-;{nvme_failed(10)}"})
    save(host.snapshot(rdmadiag), tmp_path / "s.json")
    [incident] = rdmadiag.json(tmp_path / "s.json", "-", stdin=dmesg((199990, nvme_failed(10))))["incidents"]
    assert incident["event_count"] == 1


def test_dmesg_follows_the_open_snapshot(rdmadiag, host, tmp_path):
    host.write("/dev", {"kmsg": f"3,1,199990000000,-;{nvme_failed(10)}"})
    save(host.snapshot(rdmadiag), tmp_path / "s.json")
    assert "remote access error" in rdmadiag.text(stdin=f"open {tmp_path / 's.json'}\ndmesg\n")


def test_one_unreadable_input_hides_no_other(rdmadiag, dead_port):
    done = rdmadiag.run("diagnose", "missing.log", dead_port, status=2)
    assert "missing.log" in done.stderr and "1 RDMA incident" in done.stdout


@pytest.mark.parametrize("local, remote, cause", [
    ("fe80::200:5eff:fe00:5301", "fe80::200:5eff:fe00:5302", "link-local-gid"),
    ("::ffff:192.0.2.1", "::", "link-local-gid"),
    ("::ffff:192.0.2.1", "2001:db8::2", "gids-of-two-kinds")])
def test_gids_that_cannot_work_name_the_setting(rdmadiag, local, remote, cause):
    first = rdmadiag.incidents(lost(local=local, remote=remote))[0]["causes"][0]
    assert (first["id"], first["confidence"]) == (cause, "likely") and "NCCL_IB_GID_INDEX" in first["fix"]


def test_sound_gids_settle_nothing(rdmadiag):
    log = lost(local="::ffff:192.0.2.1", remote="::ffff:192.0.2.2")
    assert leader(rdmadiag.json("log", stdin=log))[1] == "possible"


def test_adapters_of_two_rails_name_the_setting(rdmadiag):
    log = "\n".join([lost("a", "mlx5_0", "::ffff:10.0.0.1", "::ffff:10.0.0.130"),
                     lost("b", "mlx5_1", "::ffff:10.0.0.130", "::ffff:10.0.0.1")])
    assert "NCCL_CROSS_NIC" in rdmadiag.incidents(log)[0]["causes"][0]["fix"]


def test_the_kernels_own_request_is_the_kernels_to_mend(rdmadiag):
    [incident] = rdmadiag.incidents(dmesg((900, nvme_failed(6, "MEMREG"))))
    assert (incident["failure"]["class"], incident["causes"][0]["class"]) == ("memory_registration", "software")


@pytest.mark.parametrize("later, expected", [([FATAL], "firmware"), (OOPS, "software")])
def test_an_earlier_small_error_hides_no_fatal_one(rdmadiag, later, expected):
    report = rdmadiag.json("log", stdin=dmesg((900, nvme_failed(10)), *((920, line) for line in later)))
    assert leader(report) == (expected, "likely") and report["incidents"][0]["trigger"]["wc_status"] == 10


def test_another_ports_link_is_no_trigger(rdmadiag):
    other = "infiniband rocep59s0f1: dump_cqe:277:(pid 0): WC error: 12, Message: transport retry counter exceeded"
    [incident] = rdmadiag.incidents(syslog((0, PORT_DOWN), (20, other)))
    assert incident["trigger"]["wc_status"] == 12 and incident["causes"][0]["confidence"] == "possible"


@pytest.mark.parametrize("fabric, absent, present", [("IB", "PFC", "ibqueryerrors"), ("RoCE", "ibqueryerrors", "PFC")])
def test_only_advice_for_this_fabric_is_given(rdmadiag, fabric, absent, present):
    using = nccl("a", f"NET/IB : Using [0]mlx5_0:1/{fabric} [RO]; OOB eth0:192.0.2.1<0>", "INFO")
    report = json.dumps(rdmadiag.incidents(using + "\n" + lost("a")))
    assert absent not in report and present in report


def test_a_kernel_qp_gets_no_memlock_advice(rdmadiag):
    line = "isert: isert_create_qp: rdma_create_qp failed for cma_id -12"
    assert "memlock" not in json.dumps(rdmadiag.incidents(dmesg((900, line)))).lower()


def test_why_shows_both_sides_and_the_missing_piece(rdmadiag):
    log = syslog((0, PORT_DOWN), (20, nccl_failed("alpha", "192.0.2.9")))
    [incident] = rdmadiag.incidents(log, "--why")
    assert all(sum(item["weight"] for item in cause["evidence"]) == cause["score"] for cause in incident["causes"])
    assert "against" in rdmadiag.text("log", "--why", stdin=dmesg((900, nvme_failed(10))))
    assert "missing the other end's log" in rdmadiag.text("log", "--why", stdin=lost())
    assert rdmadiag.incidents(lost(), "--why")[0]["dismissed"]


def fixture_logs(root):
    return sorted([*(root / "examples").glob("*.log"), *(root / "tests/fixtures").glob("**/*.log")])


@pytest.mark.full
def test_the_first_screen_holds_the_answer(rdmadiag, root):
    screens = {log.name: rdmadiag.run("diagnose", log, env={"COLUMNS": "80"}).stdout.splitlines()[:24]
               for log in fixture_logs(root)}
    failed = {name: screen for name, screen in screens.items() if not screen[0].startswith("No ")}
    assert len(failed) > 5
    for name, screen in failed.items():
        assert {"Failure", "Impact", "Cause"} <= {line[:10].strip() for line in screen}, name
        assert any(line.startswith(("Fix", "If so")) for line in screen), name


def printed_commands(report):
    for incident in report["incidents"]:
        yield from ((step["command"], step.get("supply")) for step in incident["next_steps"] if "command" in step)
        yield from ((cause["fix_command"], "<" in cause["fix_command"]) for cause in incident["causes"]
                    if "fix_command" in cause)


@pytest.mark.full
def test_every_printed_command_is_shell_and_ours_run(rdmadiag, root, host, dead_port, tmp_path):
    (tmp_path / "job.out").write_text(lost(adapter="mlx5_3", local="fe80::1", remote="fe80::2"))
    reports = [rdmadiag.json("diagnose", log) for log in fixture_logs(root)]
    reports.append(rdmadiag.json(dead_port, tmp_path / "job.out"))
    commands = {command for report in reports for command, lacking in printed_commands(report) if not lacking}
    ours = [command for command in commands if command.startswith("rdmadiag ") and "/var/crash" not in command]
    assert len(ours) > 3 and any("--from" in command for command in ours)
    for command in commands:
        assert subprocess.run(["sh", "-n", "-c", command]).returncode == 0, command
    for command in ours:
        words = shlex.split(command.replace("--interval 10", "--interval 0.01"))[1:]
        assert rdmadiag.run(*words, env=host.env, status=None).returncode in (0, 1), command


def test_a_step_says_where_to_run_and_what_to_supply(rdmadiag):
    steps = rdmadiag.incidents(nccl_failed("alpha", "::"))[0]["next_steps"]
    assert {step["host"] for step in steps if "host" in step} == {"alpha", "the other end"}
    assert all(("<PEER>" in step.get("command", "")) == ("<PEER>" in step.get("supply", "")) for step in steps)


@pytest.mark.parametrize("text, command", [
    ("Does anyone know what IBV_WC_RNR_RETRY_EXC_ERR means?", "rdmadiag explain status 13"),
    ("What does completion status 12 mean?", "rdmadiag explain status 12"),
    ("We run an InfiniHost III MT25204 here.", "rdmadiag known --device")])
def test_a_question_gets_a_pointer(rdmadiag, text, command):
    report = rdmadiag.json("log", stdin=text)
    assert report["incidents"] == [] and report["pointers"][0]["command"].startswith(command)


@pytest.mark.parametrize("line", ["mlx5_core 0000:3b:00.0: the flux capacitor failed", "frobnicator: fatal error 7"])
def test_an_unexplained_error_is_shown(rdmadiag, line):
    assert line in rdmadiag.text("log", stdin="all is well\n" + line)
