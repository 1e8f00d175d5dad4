"""Between replays and logs: `log` on a simulated log, and `replay --from-log`."""
import pytest
from pytest import approx

NCCL_ERROR = ("2025-03-04T10:01:00Z node7 train[91]: node7:91:140 [0] transport/net_ib.cc:1698 NCCL WARN NET/IB : Got "
              "completion from peer 192.0.2.8<40123> with error 12, opcode 0, len 0, vendor err 129 (Recv)\n")
# From the lab: Linux 6.1 on Soft-RoCE with keep_alive_tmo=4, the port down for 14.1 s.
REAL_NVME = """\
[   16.761340] infiniband c2: set active
[   20.479472] nvme nvme1: new ctrl: NQN "lab2", addr 10.2.0.2:4420
[   52.800575] infiniband c2: set down
[   57.280547] nvme nvme1: I/O 0 QID 0 timeout
[   57.280700] nvme nvme1: starting error recovery
[   61.424780] nvme nvme1: I/O 0 QID 0 timeout
[   61.483082] nvme nvme1: Reconnecting in 2 seconds...
[   66.523581] nvme nvme1: rdma connection establishment failed (-104)
[   66.523824] nvme nvme1: Failed reconnect attempt 1
[   66.523853] nvme nvme1: Reconnecting in 2 seconds...
[   66.941643] infiniband c2: set active
[   68.711845] nvme nvme1: Successfully reconnected (2 attempts)
"""


def simulated_log(rdmadiag, *words):
    return rdmadiag.run("replay", *words, "--kernel-log").stdout


def from_log(rdmadiag, log, *words):
    return rdmadiag.json("replay", "--from-log", "-", *words, stdin=log)


def differences(report):
    return [(row["difference"], (row.get("actual") or row["predicted"])["event"].get("symptom"))
            for row in report["comparison"] if "difference" in row]


@pytest.mark.parametrize("provider", ["mlx5", "mlx4", "cxgb4", "rxe"])
@pytest.mark.parametrize("ulp", ["nccl", "ucx", "nvme", "nfs", "iser", "srp"])
@pytest.mark.sampled
def test_log_blames_the_link_for_a_simulated_port_loss(rdmadiag, provider, ulp):
    log = simulated_log(rdmadiag, "--provider", provider, "--ulp", ulp, "--fault", "port-down", "--outage", 1000)
    report = rdmadiag.json("log", stdin=log)
    first = report["incidents"][0]
    assert "SIMULATED" in log.splitlines()[0] and first["trigger"]["simulated"]
    assert first["causes"][0]["class"] == "link" and first["trigger"]["uptime"] == 1000
    assert report["unrecognized"] == 0


@pytest.mark.parametrize("ulp", ["nccl", "ucx", "nvme", "iser", "srp"])
def test_log_does_not_pretend_to_know_the_cause_of_silence(rdmadiag, ulp):
    incident, = rdmadiag.incidents(simulated_log(rdmadiag, "--ulp", ulp, "--outage", 150))
    assert incident["causes"][0]["class"] in ("fabric", "peer") and incident["causes"][0]["confidence"] != "certain"
    assert "fabric" in [cause["class"] for cause in incident["causes"]]


def test_log_finds_nothing_where_retries_hid_the_loss(rdmadiag):
    assert rdmadiag.incidents(simulated_log(rdmadiag, "--ulp", "nccl", "--outage", 8)) == []


@pytest.mark.parametrize("words, shows_loss", [
    ("--ulp nfs --outage 8 --kernel-log", False), ("nfs-hard-mount --kernel-log", True),
    ("--ulp nccl --outage 150 --kernel-log", True), ("--ulp nccl --outage 150 --peer-log", False)])
def test_a_simulated_log_says_when_it_holds_no_incident(rdmadiag, words, shows_loss):
    simulated = rdmadiag.json("replay", *words.split())
    report = rdmadiag.json("log", stdin=simulated["log"])
    assert shows_loss == simulated["shows_loss"] == bool(report["incidents"]) == ("no incident" not in simulated["log"])
    assert report["unrecognized"] == 0


@pytest.mark.parametrize("mount", ["hard", "soft"])
def test_nfs_logs_silent_loss_as_it_would_over_tcp(rdmadiag, mount):
    log = simulated_log(rdmadiag, "--ulp", "nfs", "--outage", 1000, "--set", f"mount={mount}")
    assert "not responding" in log and "holds no incident" in log.splitlines()[-1]


def test_redaction_covers_the_recorded_lines(rdmadiag, tmp_path):
    page = tmp_path / "report.html"
    report = rdmadiag.run("replay", "--from-log", "-", "--redact", "--json", "--html", page, stdin=NCCL_ERROR).stdout
    for shown in report, page.read_text():
        assert "Got completion" in shown and "node7" not in shown and "192.0.2.8" not in shown


def test_log_knows_the_cable_pull_panic(rdmadiag):
    def known(name):
        return [issue["id"] for issue in rdmadiag.incidents(simulated_log(rdmadiag, name))[0]["known_issues"]]
    assert "xprtrdma-shared-cq-panic" in known("nfs-cable-pull")
    assert "xprtrdma-shared-cq-panic" not in known("nfs-cable-pull-split")


def test_the_peer_has_a_log_of_its_own(rdmadiag):
    log = rdmadiag.run("replay", "nvme-reconnect", "--peer-log").stdout
    assert "keep-alive timer (5 seconds) expired" in log and "nvme0" not in log


@pytest.mark.parametrize("name", ["nvme-reconnect", "nvme-ctrl-loss", "nfs-hard-mount", "srp-fast-fail",
                                  "nccl-dead-peer", "iser-target-reboot"])
def test_a_simulated_log_leads_back_to_its_loss(rdmadiag, name):
    report = from_log(rdmadiag, simulated_log(rdmadiag, name))
    assert report["comparison"] and differences(report) == []
    assert report["silence"]["likeliest"]["uptime"] == approx(1000, abs=0.01)
    assert report["application_error"] == rdmadiag.json("replay", name)["application_error"]


def test_flaps_are_read_from_a_log(rdmadiag):
    fault, = from_log(rdmadiag, simulated_log(rdmadiag, "nccl-link-flap"))["faults"]
    assert (fault["duration"], fault["period"], fault["times"]) == (6, 20, 3)


def test_working_back_from_retry_exceeded(rdmadiag):
    silence = from_log(rdmadiag, NCCL_ERROR)["silence"]
    budget = 7 * 4.096e-6 * 2 ** 20
    assert (silence["before_error_min"], silence["before_error_max"]) == approx((budget, 4 * budget))
    assert silence["earliest"]["time"].startswith("2025-03-04T09:58:59")
    assert silence["latest"]["time"].startswith("2025-03-04T10:00:29")
    assert from_log(rdmadiag, NCCL_ERROR, "--timeout", 18)["silence"]["before_error_min"] == approx(budget / 4)
    assert "the default is assumed (--timeout)" in rdmadiag.text("replay", "--from-log", "-", stdin=NCCL_ERROR)


def test_a_real_log_and_where_it_differs(rdmadiag):
    report = from_log(rdmadiag, REAL_NVME, "--set=kernel=6.1", "--set=keep_alive_tmo=4")
    assert report["summary"] == "NVMe-oF on rxe: port down for 14.1 s" and differences(report) == []
    assert report["silence"]["earliest"]["uptime"] <= 52.8 <= report["silence"]["latest"]["uptime"]
    assert ("earlier", "timeout") in differences(from_log(rdmadiag, REAL_NVME, "--set=keep_alive_tmo=10"))
    assert ("unexpected", "timeout") in differences(from_log(rdmadiag, REAL_NVME, "--outage=1"))
    unfinished = REAL_NVME[:REAL_NVME.index("[   68.7")]
    assert ("missing", "connected") in differences(from_log(rdmadiag, unfinished))


def test_a_timer_taken_from_the_kernels_number_is_called_an_assumption(rdmadiag):
    log = "[    0.000000] Linux version 5.14.0-427.13.1.el9_4.x86_64 (mockbuild@builder) #1 SMP\n" + REAL_NVME
    assert "--set kernel=6.12" in " ".join(from_log(rdmadiag, log)["assumptions"])
    assert "--set kernel" not in " ".join(from_log(rdmadiag, log, "--set=kernel=6.12")["assumptions"])


def test_an_incident_becomes_a_scenario_file(rdmadiag):
    text = rdmadiag.run("replay", "--from-log", "-", "--print", stdin=REAL_NVME).stdout
    assert "\nreconnect_delay 2\n" in text
    assert rdmadiag.json("replay", "-", stdin=text)["stall"] == approx(from_log(rdmadiag, REAL_NVME)["stall"])


@pytest.mark.parametrize("log, words, message", [
    ("all is well\n", [], "no RDMA incident"),
    ("[1.0] nvme nvme0: RECV for CQE 0x0000000012345678 failed with status local protection error (4)\n"
     "[9.0] nvme nvme0: I/O 0 QID 0 timeout\n", [], "do not begin with a lost path"),
    (REAL_NVME, ["--incident", 2], "from 1 to 1")])
def test_a_log_that_cannot_be_replayed(rdmadiag, log, words, message):
    assert message in rdmadiag.run("replay", "--from-log", "-", *words, stdin=log, status=2).stderr
