"""The replay command. Expected times are worked from the published timers, or were measured by others."""
import json
import os

import pytest
from caps import capped
from pytest import approx

RXE = ("--provider", "rxe")
HEADER = "rdmadiag-scenario 1\n"


def ack_timeout(code):
    return 4.096e-6 * 2 ** code


def statuses(report, host="local"):
    return [event["wc_status"] for event in report["timeline"]
            if event["kind"] == "completion" and event["host"] == host]


def meanings(report, host="local"):
    return [event["meaning"] for event in report["timeline"] if event["host"] == host]


def verdict(report):
    return report["survives"], report["application_error"]


def settings(report):
    return {setting["name"]: setting["value"] for setting in report["settings"]}


def sets(**values):
    return [f"--set={name}={value}" for name, value in values.items()]


@pytest.mark.parametrize("timeout, retry", [(16, 5), (17, 2), (14, 6), (18, 0)])
def test_retries_run_out_then_the_rest_is_flushed(rdmadiag, timeout, retry):
    report = rdmadiag.json("replay", *RXE, "--timeout", timeout, "--retry", retry, "--outstanding", 4, "--outage", 8)
    assert verdict(report) == (False, True)
    assert statuses(report) == [12, 5, 5, 5] and statuses(report, "peer") == []
    assert report["stall"] == approx(ack_timeout(timeout) * (retry + 1), abs=1e-5)
    assert report["stall_min"] <= report["stall"] <= report["stall_max"]
    assert report["longest_outage"] == approx(ack_timeout(timeout) * retry, abs=1e-5)
    times = [event["uptime"] for event in report["timeline"]]
    assert times[0] == 0 and times == sorted(times)


def test_a_short_outage_lasts_until_the_next_retry(rdmadiag):
    report = rdmadiag.json("replay", *RXE, "--timeout", 16, "--retry", 5, "--outage", 0.6)
    assert verdict(report) == (True, False) and statuses(report) == [0, 0, 0]
    assert report["stall"] == approx(3 * ack_timeout(16), abs=1e-5)
    assert report["advice"] == [] and report["certain"]


@pytest.mark.parametrize("timeout, least, most", [(8, 3.5, 3.8), (16, 3.5, 3.8), (18, 14.5, 15.1), (20, 57, 60.2)])
def test_mlx5_follows_the_connectx_measurements(rdmadiag, timeout, least, most):
    assert least <= rdmadiag.json("replay", "--timeout", timeout, "--retry", 7)["stall"] <= most


def test_mlx5_without_its_floor(rdmadiag):
    assert rdmadiag.json("replay", "--timeout", 14, *sets(timeout_floor="off"))["stall"] == approx(0.57, rel=0.1)


def test_an_outage_inside_the_range_is_not_called_certain(rdmadiag):
    words = ("replay", "--ulp", "nccl", "--outage", 45)
    assert not rdmadiag.json(*words)["certain"]
    assert "probably survives" in rdmadiag.text(*words) and "NCCL_IB_TIMEOUT=21" in rdmadiag.text(*words)
    assert "at one end of the timers' range it gets an error" in rdmadiag.text(*words)


def test_only_soft_roce_retries_for_ever(rdmadiag):
    assert verdict(rdmadiag.json("replay", "--provider", "mlx4", "--retry", 7, "--outage", 5000)) == (False, True)
    report = rdmadiag.json("replay", *RXE, "--retry", 7, "--outage", 5000)
    assert verdict(report) == (True, False) and not report["cut_off"] and report["any_outage_survived"]
    assert 5000 <= report["stall"] <= 5000 + ack_timeout(14)


@pytest.mark.parametrize("words", [
    ["endless-retry"], ["--timeout=0", "--outage=1"], ["--ulp=nfs"], ["--ulp=nvme", "--set=ctrl_loss_tmo=off"],
    ["--fault=no-receive"], ["--ulp=nfs", "--outage=1000000000"], ["--ulp=nccl", "--set=until=5"]])
def test_an_endless_scenario_is_cut_off_and_says_so(rdmadiag, words):
    report = rdmadiag.json("replay", *words)
    assert report["cut_off"] and report["still_waiting"] and not report["application_error"]
    assert report["timeline"][-1]["meaning"].startswith("cut off")
    text = rdmadiag.run("replay", *words).stdout
    assert "at least" in text and "cut off" in text and text.count("\n") < 80


def test_lost_acks_deliver_the_data_and_lost_requests_do_not(rdmadiag):
    assert "gets the requests" in meanings(rdmadiag.json("replay", "--fault", "replies-lost"), "peer")
    assert "gets the requests" not in meanings(rdmadiag.json("replay", "--fault", "one-way"), "peer")
    assert statuses(rdmadiag.json("replay", "--ulp=nfs", "--fault=replies-lost", "--outage=20"), "peer")[0] == 12


def test_only_a_port_that_goes_down_raises_events(rdmadiag):
    def events(fault):
        timeline = rdmadiag.json("replay", "--fault", fault, "--outage", 1)["timeline"]
        return [event["event"] for event in timeline if event["kind"] == "async_event"]
    assert events("silent") == []
    assert events("port-down") == ["PORT_ERR", "PORT_ACTIVE"]
    assert events("flap") == ["PORT_ERR", "PORT_ACTIVE"] * 5


def test_a_peer_that_comes_back_has_no_qp(rdmadiag):
    report = rdmadiag.json("replay", "--ulp", "nccl", "--fault", "dead-peer", "--outage", 1)
    assert verdict(report) == (False, True) and report["longest_outage"] == 0 and report["advice"] == []


def test_rnr(rdmadiag):
    report = rdmadiag.json("replay", "rnr-exceeded")
    assert statuses(report) == [13, 5, 5] and report["stall"] == approx(3 * 0.65536)
    assert verdict(rdmadiag.json("replay", "rnr-exceeded", *sets(rnr_retry=7))) == (True, False)
    assert rdmadiag.json("replay", "rnr-exceeded", *sets(operation="write"))["stall"] == 0
    assert verdict(rdmadiag.json("replay", "rnr-exceeded", "--provider=cxgb4", *sets(rnr_retry=7))) == (False, True)


def test_iwarp_backs_off_and_has_no_status_12(rdmadiag):
    words = ("replay", "--provider", "cxgb4", *sets(tcp_rto_min=1000, tcp_rto_max=4000, tcp_retries=4))
    assert rdmadiag.json(*words, "--outage", 4)["stall"] == approx(1 + 2 + 4)
    report = rdmadiag.json(*words)
    assert statuses(report) == [5, 5, 5] and report["stall"] == approx(1 + 2 + 4 + 4 + 4)
    assert report["certain"] and not rdmadiag.json("replay", "iwarp-link-loss")["certain"]


def test_an_idle_connection_fails_only_if_it_has_a_keep_alive(rdmadiag):
    for ulp, survives in {"verbs": True, "nfs": True, "nvme": False, "iser": False}.items():
        report = rdmadiag.json("replay", "--ulp", ulp, "--outstanding", 0, "--outage", 60)
        assert (verdict(report), report["stall"]) == ((survives, False), 0)


@pytest.mark.parametrize("ulp, outage, values, error, least, most", [
    ("nvme", 60, {}, False, 60, 73),
    ("nvme", 2000, {}, True, 600, 800),
    ("nvme", 2000, {"ctrl_loss_tmo": "off"}, False, 2000, 2013),
    ("nvme", 60, {"ctrl_loss_tmo": 0}, True, 5, 7.5),
    ("nvme", 60, {"fast_io_fail_tmo": 10}, True, 15, 17.5),
    ("nvme", 2000, {"paths": 2}, False, 5, 7.5),
    ("nfs", 2000, {}, False, 2000, 2008),
    ("nfs", 100, {"mount": "soft"}, False, 100, 108),
    ("nfs", 2000, {"mount": "soft"}, True, 180, 180),
    ("iser", 100, {}, False, 100, 104),
    ("iser", 300, {}, True, 120, 130),
    ("srp", 12, {}, False, 12, 23),
    ("srp", 300, {}, True, 15, 25),
    ("srp", 300, {"fast_io_fail_tmo": "off"}, False, 300, 400),
    ("srp", 2000, {"fast_io_fail_tmo": "off"}, True, 600, 610),
])
def test_storage_recovers_or_gives_up(rdmadiag, ulp, outage, values, error, least, most):
    report = rdmadiag.json("replay", "--ulp", ulp, "--fault", "port-down", "--outage", outage, *sets(**values))
    assert verdict(report) == (False, error) and least <= report["stall"] <= most


@pytest.mark.parametrize("name", ["retry-exceeded", "rnr-exceeded", "ucx-switch-reboot", "nvme-ctrl-loss",
                                  "nfs-soft-mount", "nfs-cable-pull", "iser-target-reboot", "srp-fast-fail"])
def test_advice_works_when_it_is_followed(rdmadiag, name):
    report = rdmadiag.json("replay", name)
    assert report["application_error"] and report["advice"]
    for advice in report["advice"]:
        changed = rdmadiag.json("replay", name, *sets(**advice["settings"]))
        assert not changed["application_error"] and changed["stall"] == advice["stall"]


@pytest.mark.parametrize("ulp", ["verbs", "ucx", "nvme", "iser", "srp"])
def test_the_longest_outage_is_the_boundary(rdmadiag, ulp):
    report = rdmadiag.json("replay", "--ulp", ulp)
    for key, answer, good in [("longest_outage", "survives", True),
                              ("longest_outage_without_error", "application_error", False)]:
        assert rdmadiag.json("replay", "--ulp", ulp, "--outage", report[key] - 0.01)[answer] == good
        assert rdmadiag.json("replay", "--ulp", ulp, "--outage", report[key] + 0.01)[answer] != good


@pytest.mark.parametrize("change, panics", [
    ([], True), (["--provider=mlx5"], True), (["--set=cq=split"], False), (["--provider=rxe"], False),
    (["--outage=1"], False), (["--outstanding=0"], False)])
def test_the_cable_pull_panics_only_on_a_stale_opcode_in_a_shared_cq(rdmadiag, change, panics):
    report = rdmadiag.json("replay", "nfs-cable-pull", *change)
    assert any(event["kind"] == "oops" for event in report["timeline"]) == panics == report["application_error"]
    first_screen = rdmadiag.run("replay", "nfs-cable-pull", *change).stdout.splitlines()[:8]
    assert report["kernel_panic"] == panics == ("kernel panic" in " ".join(first_screen))
    assert any(event.get("reported_opcode") == 128 for event in report["timeline"]) == panics


def test_unchecked_profiles_say_so(rdmadiag):
    def checked(*words):
        return [profile["checked"] for profile in rdmadiag.json("replay", *words)["profiles"]]
    assert checked("--ulp=nvme") == [False, True] and checked(*RXE, "--ulp=srp") == [True, False]
    assert "SRP Taken from source and not run on hardware" in rdmadiag.text("replay", *RXE, "--ulp=srp")


@pytest.mark.full
def test_every_bundled_scenario_prints_back_and_answers_on_the_first_screen(rdmadiag):
    names = [scenario["name"] for scenario in rdmadiag.json("replay", "--list")["scenarios"]]
    assert "nfs-cable-pull" in names
    for name in names:
        assert rdmadiag.json("replay", "-", stdin=rdmadiag.run("replay", name, "--print").stdout) == rdmadiag.json(
            "replay", name)
        screen = rdmadiag.run("replay", name, env={"COLUMNS": "80"}).stdout.splitlines()[:24]
        assert any(line.startswith("Longest outage") for line in screen)


def test_a_version_1_file_with_its_liberties(rdmadiag):
    text = ("\ufeff# mine\r\n" + HEADER + "\nprovider = rxe # why\r\n\ttimeout=16\n"
            "fault silent at 5 for 0.1 times 2 every 3")
    report = rdmadiag.json("replay", "-", "--retry", 4, stdin=text)
    assert (settings(report)["timeout"], settings(report)["retry"]) == (16, 4)
    assert [event["uptime"] for event in report["timeline"] if event["kind"] == "link"] == approx([0, 0.1, 3, 3.1])


@pytest.mark.parametrize("text, line, expected", [
    ("", 1, "rdmadiag-scenario 1"),
    ("timeout 14\n", 1, "rdmadiag-scenario 1"),
    ("rdmadiag-scenario 2\n", 1, "version 1"),
    (HEADER + "\ntimeout 32\n", 3, "from 0 to 31"),
    (HEADER + "retry\n", 2, "from 0 to 7"),
    (HEADER + "timeot 3\n", 2, "timeout"),
    (HEADER + "retry 3 4\n", 2, "the end of the line"),
    (HEADER + "provider mlx6\n", 2, "mlx5 mlx4 cxgb4 rxe"),
    (HEADER + "mount soft\nulp nvme\n", 2, "ctrl_loss_tmo"),
    (HEADER + "fault unplug\n", 2, "port-down"),
    (HEADER + "fault silent for -1\n", 2, "seconds"),
    (HEADER + "fault silent for nan\n", 2, "seconds"),
    (HEADER + "fault silent until 3\n", 2, "at, for, every or times"),
    (HEADER + "fault flap\n", 2, "its length"),
    (HEADER + "fault flap for 3 every 2\n", 2, "a longer period"),
    (HEADER + "fault flap for 1 times 60\n" * 2, 3, "at most 100"),
    (HEADER + "title \0\n", 2, "text"),
])
def test_a_bad_scenario_gets_its_line_and_what_was_expected(rdmadiag, tmp_path, text, line, expected):
    path = tmp_path / "bad"
    path.write_text(text)
    done = rdmadiag.run("replay", path, status=2)
    assert f"{path}:{line}: " in done.stderr and expected in done.stderr.split("expected")[-1] and not done.stdout


def test_the_size_limit_is_one_mebibyte(rdmadiag, tmp_path):
    path = tmp_path / "big"
    path.write_text(HEADER.ljust(1 << 20, "#"))
    assert rdmadiag.json("replay", path)["application_error"]
    path.write_text(HEADER.ljust((1 << 20) + 1, "#"))
    assert str(path) in rdmadiag.run("replay", path, status=2).stderr


@pytest.mark.resources
@pytest.mark.full
def test_an_endless_file_is_refused_in_32_mib(rdmadiag):
    assert "/dev/zero is larger than the limit" in rdmadiag.run("replay", "/dev/zero", status=2, **capped(32, 2)).stderr


@pytest.mark.full
@pytest.mark.parametrize("ulp", ["verbs", "nvme", "nfs", "iser", "srp"])
@pytest.mark.resources
def test_the_largest_scenario_runs_in_128_mib(rdmadiag, ulp):
    text = f"{HEADER}ulp {ulp}\noutstanding 4096\nreceives 4096\nfault flap for 0.5 every 1000 times 100\n"
    report = rdmadiag.json("replay", "-", stdin=text.ljust(1 << 20, "\n"), **capped(128, 10))
    assert report["cut_off"] and "too many events" in report["timeline"][-1]["meaning"]


@pytest.mark.parametrize("words, summary", [
    ("--ulp NVMe-oF --provider ConnectX-3 --fault link-down", "NVMe-oF on mlx4: port down"),
    ("--ulp NFS --provider Soft-RoCE", "NFS/RDMA on rxe"), ("--ulp NCCL --provider mlx5_0", "NCCL on mlx5")])
def test_other_names_for_a_protocol_an_adapter_and_a_fault(rdmadiag, words, summary):
    assert rdmadiag.json("replay", *words.split())["summary"].startswith(summary)


def test_redaction_keeps_the_two_ends_apart(rdmadiag):
    assert {event["host"] for event in rdmadiag.json("replay", "--redact")["timeline"]} == {"local", "peer"}


@pytest.mark.parametrize("typed, seconds", [("8s", 8), ("500ms", 0.5), ("2m", 120), ("1.5min", 90), ("1h", 3600)])
def test_a_time_may_have_a_unit(rdmadiag, typed, seconds):
    assert rdmadiag.json("replay", "--outage", typed)["faults"][0]["duration"] == seconds


@pytest.mark.parametrize("ulp, typed, name", [
    ("nccl", "NCCL_IB_TIMEOUT", "timeout"), ("ucx", "UCX_RC_RETRY_COUNT", "retry"),
    ("nvme", "ctrl-loss-tmo", "ctrl_loss_tmo")])
def test_a_setting_may_be_named_as_its_program_names_it(rdmadiag, ulp, typed, name):
    assert settings(rdmadiag.json("replay", "--ulp", ulp, "--set", f"{typed}=3"))[name] == 3


@pytest.mark.parametrize("words, message", [
    (["nfs-cable-pul"], "nfs-cable-pull"), (["--retry", 8], "from 0 to 7"), (["--outage", "soon"], "--outage"),
    (["--set", "mount"], "NAME=VALUE"), (["--live", "--print"], "only one"), (["a", "b"], "one scenario"),
    (["--pause"], "shell"), (["--ulp=nfs", "--fault=no-receive"], "credit")])
def test_bad_usage(rdmadiag, words, message):
    assert message in rdmadiag.run("replay", *words, status=2).stderr


def test_the_web_page_holds_the_timeline(rdmadiag, tmp_path):
    rdmadiag.run("replay", "retry-exceeded", "--html", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "RETRY_EXC_ERR" in page and "timeout=19" in page


def test_a_title_cannot_drive_the_terminal(rdmadiag):
    assert "\x1b" not in rdmadiag.run("replay", "-", stdin=HEADER + "title \x1b[2Jx\n").stdout


def test_live_needs_root(rdmadiag):
    """As another user, so that it never touches the host that runs the tests."""
    with open(rdmadiag.path, "rb") as program:
        options = {"executable": f"/proc/self/fd/{program.fileno()}", "pass_fds": [program.fileno()], "user": 65534,
                   "env": {"ASAN_OPTIONS": "detect_leaks=0"}} if os.geteuid() == 0 else {}
        assert "--live lacks root" in rdmadiag.run("replay", "--live", status=2, **options).stderr


def script_objects(rdmadiag, script):
    text, decoder, objects = rdmadiag.run(stdin=script).stdout.strip(), json.JSONDecoder(), []
    while text:
        found, end = decoder.raw_decode(text)
        objects.append(found)
        text = text[end:].strip()
    return objects


def test_a_script_steps_and_inspects(rdmadiag):
    _, start, two, waiting_at, waiting, end, failed, again = script_objects(
        rdmadiag, "replay retry-exceeded --pause -j\nqps -j\nstep 2 -j\nrun 1.5 -j\nqps -j\nrun -j\nqps -j\nstep -j\n")
    assert [(qp["state"], qp["sq_outstanding"]) for qp in (start["qps"][0], waiting["qps"][0], failed["qps"][0])] == [
        ("RTS", 0), ("RTS", 3), ("ERR", 0)]
    assert failed["qps"][1]["state"] == "RTS"
    assert len(two["timeline"]) == 2 and waiting_at["uptime"] == 1.5 and again["timeline"] == []
    assert two["timeline"] + waiting_at["timeline"] + end["timeline"] == rdmadiag.json(
        "replay", "retry-exceeded")["timeline"]
    assert verdict(end) == (False, True) and "survives" not in waiting_at


def test_run_starts_the_last_replay(rdmadiag):
    *_, ports, lost, _, back = script_objects(
        rdmadiag, "replay nvme-reconnect -j\nrun 10 -j\nports -j\nconnections -j\nrun -j\nconnections -j\n")
    assert ports["ports"][0]["state"] == "DOWN"
    assert [report["connections"][0]["state"] for report in (lost, back)] == ["connecting", "live"]


def test_doctor_sees_the_simulated_outage(rdmadiag):
    done = rdmadiag.run(stdin="replay nvme-reconnect --pause\nrun 7500ms\ndoctor\n", status=None)
    assert "FAIL  port_state: mlx5_0/1" in done.stdout and "8 s ago" in done.stdout


@pytest.mark.parametrize("script, message", [("step\n", "no replay"), ("replay\nstep 0\n", "number of events"),
                                             ("replay\nrun 2\nrun 1\n", "already at 2 s")])
def test_stepping_wrongly(rdmadiag, script, message):
    assert message in rdmadiag.run(stdin=script, status=2).stderr
