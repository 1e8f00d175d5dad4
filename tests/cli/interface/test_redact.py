"""--redact removes what names a site and keeps what the diagnosis needs."""
import json
import re

import pytest
from logs import PORT_DOWN, nccl_failed, nccl_using, nvme_failed, syslog


def job():
    return "".join([
        syslog((0, nccl_using("kestrel", "172.20.5.9")), (6, PORT_DOWN), host="kestrel.lab.acme.org"),
        *(syslog((10, nccl_failed(host, "172.20.5.9")), host=host) for host in ("osprey", "merlin", "harrier"))])


@pytest.mark.parametrize("options", [[], ["--json"], ["--all"], ["--events"], ["--events", "--json"]])
def test_no_name_or_address_is_left(rdmadiag, options):
    shown = rdmadiag.run("log", "--redact", *options, stdin=job()).stdout
    assert "240.0.1.1" in shown
    assert not re.search(r"kestrel|osprey|merlin|harrier|acme|172\.20", shown)


def test_the_diagnosis_still_reads(rdmadiag):
    report = rdmadiag.json("log", "--redact", stdin=job())
    [culprit] = [incident for incident in report["incidents"] if incident["trigger"]["kind"] == "link"]
    assert culprit["host"].startswith(report["suspects"][0]["host"])
    assert culprit["trigger"]["pci"] == "0000:3b:00.0"


def redacted(rdmadiag, words):
    [event] = rdmadiag.events(f"{nvme_failed(12)} / {words}", "--redact")
    return event["text"].split(" / ")[1]


@pytest.mark.parametrize("words, expected", [
    ("10.1.2.3:4420 10.1.2.77 10.9.9.9 10.1.2.3", "240.0.1.1:4420 240.0.1.2 240.0.2.1 240.0.1.1"),
    ("10.1.2.3 ::ffff:10.1.2.3 0000:0000:0000:0000:0000:ffff:0a01:0203",
     "240.0.1.1 ::ffff:240.0.1.1 0000:0000:0000:0000:0000:ffff:f000:0101"),
    ("guid 0x0002c90300a1b2c3 0002:c903:00a1:b2c3 remoteGidsfe80::2:c903:a1:b2c3",
     "guid 0x0200000000000001 0200:0000:0000:0001 remoteGidsfe80::200:0:0:1"),
    ("ch 0x00000000000000000002c90300a1b2c3-43", "ch 0x00000000000000000200000000000001-43"),
    ("[2a00:1450:4009:81f::200e]:4420 b8:59:9f:12:34:56", "[2001:db8:0:1:200::1]:4420 02:00:00:00:00:02"),
    ('NQN "vault" vault nqn.2019-05.org.acme:db1.', 'NQN "nqn.2000-01.example:name-2" nqn.2000-01.example:name-2 '
                                                    "nqn.2000-01.example:name-1."),
])
def test_each_spelling_gets_a_consistent_stand_in(rdmadiag, words, expected):
    assert redacted(rdmadiag, words) == expected


def test_what_only_looks_like_an_address_is_kept(rdmadiag):
    words = "0000:3b:00.0 12:30:45 ffff888100123456 16.35.2000 firmware 1.27.4.0 2.6.20.11 ps::Van 127.0.0.1"
    assert redacted(rdmadiag, words) == words


@pytest.mark.parametrize("path", ["osprey/dmesg", "dmesg.osprey", "osprey.log"])
def test_a_host_known_by_its_file_is_replaced(rdmadiag, tmp_path, path):
    (tmp_path / path).parent.mkdir(exist_ok=True)
    for name in (path, "merlin.log"):
        (tmp_path / name).write_text(PORT_DOWN)
    shown = rdmadiag.text("log", "--redact", "--all", tmp_path)
    assert "host-2" in shown and "osprey" not in shown


@pytest.mark.parametrize("words", [
    "[WARN osprey 1468 1468 pollOnce", "posted for [0:osprey] completed", "connection to 10.1.2.3 (osprey) on",
    "osprey (10.1.2.3)", "[root@osprey ~]#", "Hostname: Osprey", "osprey:41:52 [3]", "mount osprey7:/vol",
    "lost peer osprey-12", "see osprey.lab.acme.com", "init tcp://osprey:29500"])
def test_a_name_is_known_by_its_place_in_any_line(rdmadiag, words):
    shown = redacted(rdmadiag, words)
    assert "host-1" in shown and not re.search("osprey|acme", shown, re.IGNORECASE)


def test_a_name_late_in_a_log_is_replaced_in_what_comes_before(rdmadiag):
    log = f"osprey | {nvme_failed(12)}\n{nvme_failed(5)} / Hostname: osprey\n"
    assert "osprey" not in rdmadiag.run("log", "--redact", "--json", stdin=log).stdout


def test_hosts_of_one_series_go_together_and_devices_stay(rdmadiag):
    log = syslog((0, f"{nvme_failed(12)} / gpu-a07 gpu-a112_4711 gpu-a[01-04,9] gpu-b07"), host="gpu-a01")
    log += syslog((1, f"{nvme_failed(12)} / scsi host4"), host="host1")
    assert [event["text"].split(" / ")[1] for event in rdmadiag.events(log, "--redact")] == [
        "host-2 host-3_4711 hosts-4 gpu-b07", "scsi host4"]


@pytest.mark.parametrize("line, word", [(f"osprey | {nvme_failed(12)}", "osprey"),
                                        (f"logs/osprey/kernel:[ 9.000000] {nvme_failed(12)}", "osprey"),
                                        (f"<osprey> {nvme_failed(12)}", "osprey"),
                                        (f"{nvme_failed(12)} (DGX-07)", "DGX-07")])
def test_a_word_that_may_be_a_name_is_warned_of(rdmadiag, line, word):
    done = rdmadiag.run("log", "--redact", "--json", stdin=line)
    assert word in done.stdout and re.search(f"may still hold a name.*: {word}$", done.stderr)


@pytest.mark.parametrize("line", [f"{nvme_failed(12)} (osprey HCA-1)", f'{nvme_failed(12)} "osprey mlx5_0"',
                                  "Linux version 6.1.0 (root@osprey) (gcc 12.2.0) #1 SMP"])
def test_a_node_description_and_a_home_built_kernel_name_hosts(rdmadiag, line):
    events = rdmadiag.run("log", "--redact", "--events", "--json", stdin=line).stdout
    assert "host-1" in events and "osprey" not in events


def test_lines_that_are_understood_give_no_warning(rdmadiag):
    assert rdmadiag.run("log", "--redact", "--all", "--json", stdin=job()).stderr == ""


@pytest.mark.parametrize("words, expected", [
    ("10.1.2.3 GID: 00:00:00:00:00:00:00:00:00:00:255:255:10:01:02:03",
     "240.0.1.1 GID: 00:00:00:00:00:00:00:00:00:00:255:255:240:00:01:01"),
    ("fe80::2:c903:a1:b2c3 GID: 254:128:00:00:00:00:00:00:00:02:201:03:00:161:178:195",
     "fe80::200:0:0:1 GID: 254:128:00:00:00:00:00:00:02:00:00:00:00:00:00:01"),
    ("GID: 32:01:13:16:00:00:00:00:00:00:00:00:00:00:00:17", "GID: 32:01:13:184:00:00:00:01:02:00:00:00:00:00:00:01"),
])
def test_a_decimal_gid_of_perftest_stays_one(rdmadiag, words, expected):
    assert redacted(rdmadiag, words) == expected


def test_the_kernel_log_of_a_snapshot_is_searched_too(rdmadiag, root):
    snapshot = json.loads((root / "examples/snapshot-before.json").read_text())
    snapshot["kernel_log"] = ["[  9.000000] nfs: server osprey not responding, still trying"]
    shown = rdmadiag.run("snapshot", "--redact", "--from", "-", stdin=json.dumps(snapshot)).stdout
    assert "nfs: server host-2 not responding" in shown
