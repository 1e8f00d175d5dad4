"""--redact removes what names a site and keeps what the diagnosis needs."""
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
