"""One host's events to incidents. Each expectation is the fault that the test planted."""
import json

import pytest
from logs import (COMMAND_TIMEOUT, OOM_KILL, PORT_DOWN, PORT_UP, RECONNECTED, RECONNECTING, SEGFAULT, dmesg, nccl,
                  nccl_async, nccl_failed, nvme_failed, syslog)

LOST_PEER = nccl_failed("alpha", "192.0.2.9")
DAY = 86400


def only(incidents):
    assert len(incidents) == 1, [incident["summary"] for incident in incidents]
    return incidents[0]


@pytest.mark.parametrize("before, expected", [
    (PORT_DOWN, "link"), (OOM_KILL, "peer"), (SEGFAULT, "peer"),
    (nccl_async("alpha", "P_Key change"), "configuration")])
def test_the_same_status_follows_the_evidence(rdmadiag, before, expected):
    cause = only(rdmadiag.incidents(syslog((0, before), (20, LOST_PEER))))["causes"][0]
    assert (cause["class"], cause["confidence"]) == (expected, "likely")
    assert any(evidence.get("line") == 1 for evidence in cause["evidence"])


def test_status_12_alone_settles_nothing(rdmadiag):
    incident = only(rdmadiag.incidents(LOST_PEER))
    assert {cause["confidence"] for cause in incident["causes"]} == {"possible"}
    assert {"fabric", "peer", "configuration"} <= {cause["class"] for cause in incident["causes"]}
    assert any("192.0.2.9" in step.get("command", "") + step.get("host", "") for step in incident["next_steps"])


def test_a_fatal_qp_event_that_names_a_timeout_is_blamed_on_the_path(rdmadiag):
    line = "ice 0000:4b:00.0 irdma0: abnormal ae_id = 0x50a bool qp=1 qp_id = 4"
    incident = only(rdmadiag.incidents(dmesg((100, line))))
    assert incident["causes"][0]["class"] in ("fabric", "peer")
    assert "software" not in {cause["class"] for cause in incident["causes"]}
    assert "retries are used up" in incident["summary"]


@pytest.mark.parametrize("line, expected", [
    ("mlx5_core 0000:82:00.0: ALLOC_UAR(0x802) op_mod(0x0) failed, status limits exceeded(0x8)", "resources"),
    ("mlx5_core 0000:82:00.0: DESTROY_CQ(0x401) op_mod(0x0) failed, status bad resource state(0x9)", "software"),
    ("mlx4_core 0000:03:00.0: command 0x19 failed: fw status = 0x8", "resources"),
])
def test_a_refused_command_is_judged_by_its_status(rdmadiag, line, expected):
    assert only(rdmadiag.incidents(dmesg((9000, line))))["causes"][0]["class"] == expected


def test_a_crash_after_the_error_is_not_its_cause(rdmadiag):
    incident = only(rdmadiag.incidents(syslog((0, LOST_PEER), (1, SEGFAULT))))
    assert incident["causes"][0]["confidence"] == "possible"


def test_start_up_and_mid_run_rank_different_causes(rdmadiag):
    init = "ncclCommInitRank comm 0x1 rank 0 nranks 2 cudaDev 0 nvmlDev 0 busId 1000 commId 0x2 - Init "
    starting = [(0, nccl("alpha", init + "START", "INFO"))]
    running = starting + [(5, nccl("alpha", init + "COMPLETE", "INFO"))]
    assert only(rdmadiag.incidents(syslog(*starting, (30, LOST_PEER))))["causes"][0]["class"] == "configuration"
    assert only(rdmadiag.incidents(syslog(*running, (9000, LOST_PEER))))["causes"][0]["class"] in ("fabric", "peer")


def test_flushes_and_retries_fold_under_the_first_error(rdmadiag):
    storm = [(1000.001 + n / 1000, nvme_failed(5, "RECV")) for n in range(500)]
    retries = [(1001 + 10 * n, RECONNECTING) for n in range(40)]
    incident = only(rdmadiag.incidents(dmesg((1000, nvme_failed(10)), *storm, *retries, (1400, RECONNECTED))))
    assert incident["trigger"]["wc_status"] == 10
    assert incident["flush_count"] == 500
    assert [entry["count"] for entry in incident["timeline"]] == [1, 500, 40, 1]
    assert (incident["recovered"], incident["recovered_after"]) == (True, 400)


def test_a_link_that_returns_hours_later_is_a_recovery(rdmadiag):
    incident = only(rdmadiag.incidents(syslog((0, PORT_DOWN), (4 * 3600, PORT_UP))))
    assert incident["recovered_after"] == 4 * 3600


def test_a_link_that_returns_does_not_revive_a_dead_job(rdmadiag):
    assert not only(rdmadiag.incidents(syslog((0, PORT_DOWN), (20, LOST_PEER), (30, PORT_UP))))["recovered"]


def test_flapping_is_told_from_one_loss(rdmadiag):
    flaps = [(20 * n + late, line) for n in range(4) for late, line in ((0, PORT_DOWN), (5, PORT_UP))]
    assert only(rdmadiag.incidents(syslog(*flaps)))["causes"][0]["id"] == "link-flapping"
    assert only(rdmadiag.incidents(syslog(*flaps[:2])))["causes"][0]["id"] == "link-down"


def test_status_6_after_flush_and_reconnect_is_a_stale_region(rdmadiag):
    bind = (1030, nvme_failed(6, "LOCAL_INV"))
    flush = (1000, nvme_failed(5, "LOCAL_INV"))
    after = rdmadiag.incidents(dmesg(flush, (1001, RECONNECTING), (1011, RECONNECTED), bind))
    assert only(after)["causes"][0]["id"] == "stale-memory-region"
    assert only(rdmadiag.incidents(dmesg(bind)))["causes"][0]["id"] != "stale-memory-region"


def test_two_faults_in_a_week_stay_two_even_under_a_chronic_third(rdmadiag):
    chronic = [(30 * n, "ib0: multicast join failed for ff12:401b:ffff:0000:0000:0000:ffff:ffff, status -110")
               for n in range(7 * DAY // 30)]
    log = syslog(*sorted([*chronic, (DAY + 1, nvme_failed(10)), (5 * DAY + 1, COMMAND_TIMEOUT)]))
    assert [incident["causes"][0]["class"] for incident in rdmadiag.incidents(log)] == [
        "fabric", "memory_registration", "firmware"]


def test_faults_on_two_cards_stay_apart(rdmadiag):
    assert len(rdmadiag.incidents(syslog((0, PORT_DOWN), (40, COMMAND_TIMEOUT)))) == 2


def test_a_reboot_ends_an_incident(rdmadiag):
    banner = "Linux version 6.1.0-9-amd64 (builder@example) #1 SMP"
    log = dmesg((50, nvme_failed(10)), (0, banner), (60, nvme_failed(10)))
    assert len(rdmadiag.incidents(log)) == 2


def test_links_settling_at_boot_are_no_incident(rdmadiag):
    unused_port_down = PORT_DOWN.replace("0.0 ens1f0", "0.1 ens1f1")
    assert rdmadiag.incidents(dmesg((9, PORT_DOWN), (12, PORT_UP), (13, unused_port_down))) == []
    bounce = [(9, PORT_DOWN), (12, PORT_UP), (13, PORT_DOWN), (16, PORT_UP)]
    assert rdmadiag.incidents(dmesg(*bounce)) == []
    assert not only(rdmadiag.incidents(dmesg(*bounce[:3])))["recovered"]


def test_an_iommu_fault_needs_a_tie_to_rdma(rdmadiag):
    fault = ("DMAR: [DMA Read NO_PASID] Request device [3b:00.0] fault addr 0x7000 [fault reason 0x06] "
             "PTE Read access is not set")
    probe = (5, "mlx5_core 0000:3b:00.0: firmware version: 16.35.2000")
    assert rdmadiag.incidents(dmesg((900, fault))) == []
    assert only(rdmadiag.incidents(dmesg(probe, (900, fault))))["causes"][0]["class"] == "dma"


@pytest.mark.parametrize("name", ["rocep59s0f0", "ens1f0np0", "0000:3b:00.0", "3b:00.0"])
def test_an_adapter_answers_to_each_of_its_names(rdmadiag, name):
    dump = "infiniband rocep59s0f0: dump_cqe:277:(pid 0): WC error: 10, Message: remote access error"
    log = syslog((0, PORT_UP), (DAY, dump), (2 * DAY, COMMAND_TIMEOUT))
    assert only(rdmadiag.incidents(log, "--device", name))["trigger"]["wc_status"] == 10


def test_a_hosts_kernel_log_explains_its_job_log(rdmadiag, tmp_path):
    (tmp_path / "job.out").write_text(syslog((20, LOST_PEER)))
    (tmp_path / "kern.log").write_text(syslog((0, OOM_KILL)))
    report = rdmadiag.json("log", tmp_path / "job.out", tmp_path / "kern.log")
    assert only(report["incidents"])["causes"][0]["id"] == "peer-out-of-memory"


def test_monitoring_noise_is_called_harmless(rdmadiag):
    noise = ("mlx5_core 0000:3b:00.0: mlx5_cmd_out_err:838:(pid 9): ACCESS_REG(0x805) op_mod(0x1) failed, "
             "status bad resource(0x5), syndrome (0x305684), err(-22)")
    report = rdmadiag.json("log", "--check", stdin=dmesg((900, noise), (901, noise)))
    assert report["incidents"] == [] and report["harmless"][0]["count"] == 2


def test_a_healthy_log_says_how_much_was_read(rdmadiag):
    assert "No RDMA incident found in 2 lines" in rdmadiag.text("log", stdin="one line\nanother\n")


def test_check_sets_the_exit_status(rdmadiag):
    assert "1 RDMA incident" in rdmadiag.text("log", "--check", stdin=LOST_PEER, status=1)


def test_unknown_lines_are_counted_and_listed(rdmadiag):
    line = "mlx5_core 0000:3b:00.0: the flux capacitor is upside down"
    assert rdmadiag.json("log", stdin=line)["unrecognized"] == 1
    assert line in rdmadiag.text("log", "--unrecognized", stdin=line)


def test_an_unknown_vendor_code_is_called_unknown(rdmadiag):
    code = only(rdmadiag.incidents(nccl_failed("alpha", "192.0.2.9", status=4, vendor=0xee)))["codes"][0]
    assert "0xee" in code["code"] and code["meaning"].startswith("Unknown")


@pytest.mark.parametrize("options, statuses", [
    (["--since", "2025-03-05"], [13, 4]), (["--until", "2025-03-04 12:00"], [10]), (["--host", "be*"], [4])])
def test_filters(rdmadiag, options, statuses):
    log = syslog((0, nvme_failed(10)), (DAY, nvme_failed(13))) + syslog((2 * DAY, nvme_failed(4)), host="beta")
    assert [incident["trigger"]["wc_status"] for incident in rdmadiag.incidents(log, *options)] == statuses


def test_a_bound_that_cannot_apply_says_so(rdmadiag):
    log = dmesg((900, nvme_failed(10)))
    assert "could not be applied" in rdmadiag.run("log", "--since", "2h", stdin=log).stderr
    assert rdmadiag.incidents(log, "--since", "901") == []


def test_text_from_a_log_never_enters_a_suggested_command(rdmadiag):
    event = {"schema": 1, "kind": "completion", "rule": "x", "wc_status": 12, "peer": "$(reboot)", "device": "a;b"}
    commands = " ".join(step.get("command", "") for step in only(rdmadiag.incidents(json.dumps(event)))["next_steps"])
    assert "PEER" in commands and "$(" not in commands and "a;b" not in commands


def test_one_unreadable_file_hides_no_other(rdmadiag, tmp_path):
    (tmp_path / "good.log").write_text(LOST_PEER)
    done = rdmadiag.run("log", tmp_path / "missing.log", tmp_path / "good.log", status=2)
    assert "missing.log" in done.stderr and "1 RDMA incident" in done.stdout


OTHER_PORT_DOWN, OTHER_PORT_UP = (line.replace("3b:00.0 ens1f0", "3b:00.1 ens1f1") for line in (PORT_DOWN, PORT_UP))


@pytest.mark.parametrize("lines", [
    [PORT_DOWN, OTHER_PORT_DOWN, OTHER_PORT_UP], [nvme_failed(12), RECONNECTED.replace("nvme0", "nvme5")]])
def test_another_ports_or_connections_return_is_no_recovery(rdmadiag, lines):
    assert not only(rdmadiag.incidents(syslog(*enumerate(lines))))["recovered"]


def test_a_port_that_is_still_down_explains_a_later_timeout(rdmadiag):
    assert only(rdmadiag.incidents(syslog((0, PORT_DOWN), (600, LOST_PEER))))["causes"][0]["class"] == "link"


@pytest.mark.parametrize("seconds, line", [(3, COMMAND_TIMEOUT), (60, nvme_failed(4))])
def test_a_lost_link_hides_no_fault_that_it_cannot_cause(rdmadiag, seconds, line):
    assert len(rdmadiag.incidents(syslog((0, PORT_DOWN), (seconds, line)))) == 2


def test_a_local_process_only_possibly_explains_a_kernel_protocols_failure(rdmadiag):
    cause = only(rdmadiag.incidents(syslog((0, OOM_KILL), (20, nvme_failed(12)))))["causes"][0]
    assert (cause["class"], cause["confidence"]) == ("peer", "possible")


def test_slow_flapping_is_flapping(rdmadiag):
    flaps = [(1800 * n + late, line) for n in range(4) for late, line in ((0, PORT_DOWN), (5, PORT_UP))]
    assert [incident["causes"][0]["id"] for incident in rdmadiag.incidents(syslog(*flaps))] == ["link-flapping"] * 4


def test_a_long_outage_soon_after_boot_is_an_incident(rdmadiag):
    assert only(rdmadiag.incidents(dmesg((22, PORT_UP), (200, PORT_DOWN), (280, PORT_UP))))["recovered_after"] == 80


@pytest.mark.parametrize("option", ["--host", "--device"])
def test_a_filter_that_fits_nothing_says_so(rdmadiag, option):
    done = rdmadiag.run("log", option, "nosuch", stdin=syslog((0, PORT_DOWN)))
    assert "left out all" in done.stderr or "no line names" in done.stderr


def test_a_targets_keep_alive_counts_once_it_listens_on_rdma(rdmadiag):
    expired = (900, "nvmet: ctrl 1 keep-alive timer (5 seconds) expired!")
    assert rdmadiag.incidents(dmesg(expired)) == []
    assert only(rdmadiag.incidents(dmesg((20, "nvmet_rdma: enabling port 1 (192.0.2.2:4420)"), expired)))["causes"]
