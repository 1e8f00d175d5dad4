"""The same events, whatever a logger, launcher, editor or mailer did to the lines."""
import datetime
import json
import os
import quopri
import random
import struct
import subprocess
import textwrap

import pytest

MESSAGES = [
    "nvme nvme3: starting error recovery",
    "infiniband mlx5_1: dump_cqe:272:(pid 0): dump error cqe",
    "00000000: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00",
    "00000010: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00",
    "usb 1-1: new high-speed USB device number 2 using xhci_hcd",
    "00000020: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00",
    "00000030: 00 00 00 00 00 00 88 13 08 00 01 2c 00 07 11 d2",
    "nvme nvme3: RECV for CQE 0x00000000c0ffee00 failed with status WR flushed (5)",
    "mlx5_core 0000:3b:00.1: mlx5_cmd_out_err:803:(pid 71): DESTROY_QP(0x501) op_mod(0x0) failed, "
    "status bad resource state(0x9), syndrome (0x25b161), err(-22)",
    "mlx5_core 0000:3b:00.1 ens1f1: Link down",
]
EVENTS = [
    {"kind": "transport", "ulp": "nvme", "connection": "nvme3"},
    {"kind": "completion", "device": "mlx5_1", "wc_status": 10, "vendor_err": 0x88, "qpn": 0x12c, "wqe_index": 7},
    {"kind": "completion", "wc_status": 5},
    {"kind": "firmware", "pci": "0000:3b:00.1", "command_opcode": 0x501, "command_syndrome": 0x25b161},
    {"kind": "link", "netdev": "ens1f1", "state": "down"},
]
UP = {"uptime": 4878.273016}
LOCAL = {"time": "2024-02-06T09:20:13"}
ZONED = {"time": "2024-02-06T09:20:13.250000+01:00"}
UTC = {"time": "2024-02-06T08:20:13.250000+00:00"}
HOST = {"host": "node01"}
PREFIXES = {
    "": {},
    "[ 4878.273016] ": UP,
    "[ 4878.273016]": UP,
    "<3>[ 4878.273016] ": UP,
    "[ 4878.273016][ T1234] ": UP,
    "[ 4878.273016] [    C12] ": UP,
    "[ 4878.273016 <    0.000012>] ": UP,
    "kern  :err   : [ 4878.273016] ": UP,
    "[Tue Feb  6 09:20:13 2024] ": LOCAL,
    "[Di Feb  6 09:20:13 2024] ": LOCAL,
    "[mar. févr.  6 09:20:13 2024] ": {},
    "[  +0.000012] ": {},
    "2024-02-06T09:20:13,250000+01:00 ": ZONED,
    "3,1021,4878273016,-;": UP,
    "3,1021,4878273016,-,caller=T71;": UP,
    "6.8.0-31-generic,3,1021,4878273016,-;": UP,
    "[root@node01 ~]# [ 4878.273016] ": UP,
    "[2024-02-06 09:20:13] [ 4878.273016] ": LOCAL | UP,
    "Feb  6 09:20:13 node01 kernel: ": HOST,
    "<3>Feb  6 09:20:13 node01 kernel: [ 4878.273016] ": HOST | UP,
    "Feb  6 09:20:13 node01 kern.err kernel: ": HOST,
    "Feb  6 09:20:13 192.0.2.7 [ 4878.273016] ": {"host": "192.0.2.7"} | UP,
    "/var/log/messages:Feb  6 09:20:13 node01 kernel: ": HOST,
    "messages-20240207:118:Feb  6 09:20:13 node01 kernel: ": HOST,
    "<3>1 2024-02-06T09:20:13.25+01:00 node01 kernel - - - ": HOST | ZONED,
    '<3>1 2024-02-06T09:20:13.25+01:00 node01 kernel - - [a b="c\\]"] \ufeff': HOST | ZONED,
    "2024-02-06T09:20:13.250000+01:00 node01 kernel: ": HOST | ZONED,
    "2024-02-06T09:20:13.250000+0100 node01 kernel: ": HOST | ZONED,
    "Tue 2024-02-06 09:20:13 CET node01 kernel: ": HOST | LOCAL,
    "1707207613.250000 node01 kernel: ": HOST | UTC,
    "[ 4878.273016] node01 kernel: ": HOST | UP,
    "node01: ": HOST,
    "node01: [ 4878.273016] ": HOST | UP,
    "gateway: [ 4878.273016] ": {"host": "gateway"} | UP,
    "  7: ": {"rank": 7},
    "[7] ": {"rank": 7},
    "[1,7]<stderr>:": {"rank": 7},
    "[prterun-node01-88@1,7]<stderr>: ": {"rank": 7},
    "[rank7]: ": {"rank": 7},
    "[pod/node01/main] 2024-02-06T08:20:13.250000000Z ": HOST | UTC,
    "2024-02-06T08:20:13.250000000Z stderr F ": UTC,
    "> > [ 4878.273016] ": UP,
}


def log(prefix="[ 4878.273016] ", messages=MESSAGES):
    return "".join(f"{prefix}{message}\n" for message in messages)


def check(events, common={}, wanted=EVENTS):
    assert len(events) == len(wanted), [event["text"] for event in events]
    for event, expected in zip(events, wanted):
        assert (expected | common).items() <= event.items()
        assert event.get("host") == (expected | common).get("host")


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.sampled
def test_prefixes(rdmadiag, prefix):
    check(rdmadiag.events(log(prefix)), PREFIXES[prefix])


@pytest.mark.parametrize("options", ["", "-r", "-x", "-T", "-d", "-H --nopager", "--time-format=iso", "--color=always"])
def test_output_of_the_real_dmesg(rdmadiag, tmp_path, options):
    (tmp_path / "raw").write_text(log("<3>[ 4878.273016] "))
    shown = subprocess.run(["dmesg", "-F", tmp_path / "raw", *options.split()], capture_output=True, check=True)
    check(rdmadiag.events(shown.stdout))


DAMAGE = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "serial": lambda text: b"\xfe\x80\x01" + text.replace("\n", "\r\r\n\r\0").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "nbsp": lambda text: text.replace(" ", "\xa0").encode(),
    "latin-1 nbsp": lambda text: text.replace(" ", "\xa0").encode("latin-1"),
    "colours": lambda text: text.replace(": ", "\033[0m: \033[1;31m").replace("\n", "\033]0;title\a\n").encode(),
    "nul runs": lambda text: b"\0" * 20000 + text.replace("\n", "\0" * 300, 1).encode(),
    "double spaced": lambda text: text.replace("\n", "\n\n").encode(),
    "joined": lambda text: text.replace("\n", " ").encode(),
    "escaped newlines": lambda text: text.replace("\n", "\\n").encode(),
    "quoted-printable": lambda text: quopri.encodestring(text.encode()),
    "html": lambda text: textwrap.indent(text, "&gt; ").encode(),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("prefix", ["[ 4878.273016] ", "Feb  6 09:20:13 node01 kernel: "])
@pytest.mark.sampled
def test_damage(rdmadiag, damage, prefix):
    check(rdmadiag.events(DAMAGE[damage](log(prefix))), PREFIXES[prefix])


@pytest.mark.parametrize("width", [66, 72, 76, 80, 100])
@pytest.mark.parametrize("prefix", ["", "[ 4878.273016] ", "Feb  6 09:20:13 node01 kernel: "])
@pytest.mark.sampled
def test_wrapped_lines(rdmadiag, width, prefix):
    lines = log(prefix).splitlines()
    at_words = "".join(textwrap.fill(line, width, break_on_hyphens=False) + "\n" for line in lines)
    check(rdmadiag.events(at_words), PREFIXES[prefix])
    check(rdmadiag.events(textwrap.indent(at_words, "> ")), PREFIXES[prefix])
    anywhere = "".join(line[at:at + width] + "\n" for line in lines for at in range(0, len(line), width))
    check(rdmadiag.events(anywhere), PREFIXES[prefix])


def test_what_follows_a_full_line_is_not_always_its_rest(rdmadiag):
    line = "6,431,11197441,-,caller=T1234567;infiniband rxe0_with_a_long_name: set down\n"
    for after in (" SUBSYSTEM=infiniband\n DEVICE=+infiniband:rxe0\n", "Has anyone seen this?\n"):
        [event] = rdmadiag.events(line + after)
        assert event["text"] == line.strip()


def test_a_long_wrapped_log(rdmadiag):
    wrapped = "".join(textwrap.fill(line, 72) + "\n" for line in log().splitlines())
    check(rdmadiag.events(wrapped * 400), UP, EVENTS * 400)


def journal_entries():
    for message in MESSAGES:
        yield {"__CURSOR": "s=1", "__REALTIME_TIMESTAMP": "1707207613250000", "__MONOTONIC_TIMESTAMP": "4878999999",
               "_BOOT_ID": "0a1b", "_SOURCE_MONOTONIC_TIMESTAMP": "4878273016", "SYSLOG_IDENTIFIER": "kernel",
               "MESSAGE": message, "_HOSTNAME": "node01"}


def export_field(name, value):
    """As in systemd's "Journal Export Formats": a value with controls follows its length."""
    if name != "MESSAGE" or "nvme" not in value:
        return f"{name}={value}\n".encode()
    data = f"\033[31m{value}\n".encode().ljust(0x10a)
    return b"MESSAGE\n" + struct.pack("<Q", len(data)) + data + b"\n"


JOURNAL_FORMS = {
    "json": lambda entry: json.dumps(entry, separators=(",", ":")).encode() + b"\n",
    "bytes": lambda entry: json.dumps(entry | {"MESSAGE": list(entry["MESSAGE"].encode())}).encode() + b"\n",
    "json-pretty": lambda entry: json.dumps(entry, indent="\t", separators=(",", " : ")).encode() + b"\n",
    "json-seq": lambda entry: b"\x1e" + json.dumps(entry).encode() + b"\n",
    "export": lambda entry: b"".join(export_field(*field) for field in entry.items()) + b"\n",
}


@pytest.mark.parametrize("form", JOURNAL_FORMS)
def test_journal(rdmadiag, form):
    events = rdmadiag.events(b"".join(map(JOURNAL_FORMS[form], journal_entries())))
    check(events, HOST | UP | UTC | {"boot_id": "0a1b"})


def journal(form):
    return b"".join(map(JOURNAL_FORMS[form], journal_entries()))


@pytest.mark.parametrize("form", ["json", "json-pretty", "export"])
def test_journal_after_a_byte_order_mark(rdmadiag, form):
    check(rdmadiag.events(b"\xef\xbb\xbf" + journal(form)), HOST | UTC)


@pytest.mark.parametrize("end_of_line, end_of_entry", [("\n", ""), ("\r\r\n", "\r\r\n")])
def test_export_with_damaged_line_ends(rdmadiag, end_of_line, end_of_entry):
    entries = [f"__CURSOR=s=1\n_HOSTNAME=node01\nMESSAGE={message}\n" for message in MESSAGES]
    check(rdmadiag.events("".join(entry.replace("\n", end_of_line) + end_of_entry for entry in entries)), HOST)


@pytest.mark.parametrize("before", [
    "__CURSOR=s=1\nMESSAGE=Started a session.\n\n",
    '{\n  "kind": "Pod",\n  ...\n',
    '{\n  "kind": "Pod"\n}\n' + "{'loss': 1.2}\n",
])
def test_text_after_records_of_another_form(rdmadiag, before):
    log = "".join(f"Feb  6 09:20:13 node01 kernel: {message}\n" for message in MESSAGES)
    events = rdmadiag.events(before + log)
    check(events, HOST)
    assert events[0]["line"] == before.count("\n") + 1


def test_journal_entries_on_one_line(rdmadiag):
    events = rdmadiag.events(json.dumps([{"MESSAGE": MESSAGES[0]}, {"MESSAGE": MESSAGES[7]}]))
    assert [event["kind"] for event in events] == ["transport", "completion"]


def test_docker_records(rdmadiag):
    records = [{"log": message + "\n", "stream": "stderr", "time": "2024-02-06T08:20:13.25Z"} for message in MESSAGES]
    check(rdmadiag.events("".join(json.dumps(record) + "\n" for record in records)), UTC)


def test_hosts_gathered_by_clush(rdmadiag, tmp_path):
    (tmp_path / "node01").write_text(log())
    (tmp_path / "node02").write_text(log(messages=MESSAGES[:1]))
    for options in ([], ["-b"]):
        output = subprocess.run(["clush", "-R", "exec", "-f1", "-w", "node[01-02]", *options, f"cat {tmp_path}/%h"],
                                stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
        events = sorted(rdmadiag.events(output), key=lambda event: event["host"])
        check(events, UP, [event | HOST for event in EVENTS] + [EVENTS[0] | {"host": "node02"}])


def test_repeated_messages_are_counted(rdmadiag):
    prefix = "Feb  6 09:20:13 node01"
    events = rdmadiag.events(f"{prefix} kernel: message repeated 9 times: [ {MESSAGES[7]}]\n"
                             f"{prefix} kernel: {MESSAGES[0]}\n{prefix} last message repeated 4 times\n"
                             f"{prefix} cron[1]: job\n{prefix} last message repeated 2 times\n")
    assert [(event["line"], event.get("count")) for event in events] == [(1, 9), (2, None), (3, 4)]


def test_a_missing_year_is_the_latest_before_the_file_was_written(rdmadiag, tmp_path):
    path = tmp_path / "messages"
    path.write_text("".join(f"{day} 23:59:58 node01 kernel: {MESSAGES[0]}\n" for day in ("Dec 31", "Jan  1")))
    os.utime(path, (0, datetime.datetime(2021, 1, 3).timestamp()))
    assert [event["time"] for event in rdmadiag.events("", path)] == ["2020-12-31T23:59:58", "2021-01-01T23:59:58"]


def test_february_29_without_a_year_is_in_a_leap_year(rdmadiag, tmp_path):
    path = tmp_path / "messages"
    path.write_text(f"Feb 29 12:00:00 node01 kernel: {MESSAGES[0]}\n")
    os.utime(path, (0, datetime.datetime(2022, 6, 1).timestamp()))
    assert [event["time"] for event in rdmadiag.events("", path)] == ["2020-02-29T12:00:00"]


@pytest.mark.parametrize("prefix", ["", "node09: ", " 3: "])
def test_events_are_read_back_unchanged(rdmadiag, prefix):
    source = log("Feb  6 09:20:13 node01 kernel: [ 4878.273016] ")
    written = rdmadiag.run("log", "--events", "--json", stdin=source).stdout
    assert rdmadiag.events(textwrap.indent(written, prefix)) == rdmadiag.events(source)
    assert rdmadiag.incidents(textwrap.indent(written, prefix)) == rdmadiag.incidents(source) != []


def test_a_damaged_event_costs_only_itself(rdmadiag):
    lines = rdmadiag.run("log", "--events", "--json", stdin=log()).stdout.splitlines()
    lines[1] = lines[1][:-40]
    lines[2] = lines[2].replace('"schema":1', '"schema":2,"added_later":[1]')
    done = rdmadiag.run("log", "--events", "--json", stdin="\n".join(lines), status=None)
    check([json.loads(line) for line in done.stdout.splitlines()], UP, EVENTS[:1] + EVENTS[2:])
    assert "line 2: an event that is cut short" in done.stderr


def test_any_cqe_in_any_shape_decodes_to_itself(rdmadiag):
    """The layout is that of struct mlx5_err_cqe in mlx5dv.h."""
    rng = random.Random(7)
    shapes = [lambda at, row: row.hex(" ", 4), lambda at, row: f"{at:08x}: {row.hex(' ')}",
              lambda at, row: f"cqe_dump: {at:08x}: {row.hex(' ')}"]
    text, wanted = "", []
    for _ in range(300):
        syndrome, status = rng.choice([(1, 1), (2, 2), (4, 4), (6, 6), (0x12, 9), (0x13, 10), (0x15, 12)])
        vendor_err, qpn, index = rng.randrange(1, 256), rng.randrange(1, 1 << 24), rng.randrange(1 << 16)
        cqe = bytes(54) + struct.pack(">BBIHBB", vendor_err, syndrome, 8 << 24 | qpn, index, rng.randrange(256), 0xd2)
        shape, prefix = rng.choice(shapes), rng.choice([p for p in PREFIXES if not p.startswith(("node01: ", "  7"))])
        text += log(prefix, [MESSAGES[1]] + [shape(at, cqe[at:at + 16]) for at in range(0, 64, 16)])
        wanted.append((status, vendor_err, qpn, index))
    events = rdmadiag.events(text)
    assert [tuple(map(event.get, ("wc_status", "vendor_err", "qpn", "wqe_index"))) for event in events] == wanted
