"""A log gives the same events and incident as its clean twin, however a viewer, a ticket or a locale wrote it."""
import base64
import csv
import datetime
import gzip
import html
import io
import json
import subprocess
from email.message import EmailMessage

import pytest

START = datetime.datetime(2024, 10, 6, 9, 20, tzinfo=datetime.timezone.utc)
ENTRIES = [(START + datetime.timedelta(seconds=at), message) for at, message in [
    (0, 'nvme nvme0: new ctrl: NQN "disk1", addr 192.0.2.2:4420'),
    (1, "infiniband rxe0: set active"),
    (400, "infiniband rxe0: set down"),
    (407, "infiniband mlx5_1: dump_cqe:272:(pid 0): dump error cqe"),
    (407, "00000000: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00"),
    (407, "00000010: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00"),
    (407, "00000020: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00"),
    (407, "00000030: 00 00 00 00 00 00 81 15 0a 00 01 2c 00 07 11 d2"),
    (408, "nvme nvme0: starting error recovery"),
    (409, "nvme nvme0: Reconnecting in 2 seconds..."),
]]
MEANING = ("rule", "device", "connection", "state", "wc_status", "vendor_err", "qpn", "peer")


def syslog(time, message):
    return f"{time:%b %d %H:%M:%S} node01 kernel: {message}"


def iso(time):
    return f"{time:%Y-%m-%dT%H:%M:%S}.000Z"


def nanoseconds(time):
    return f"{int(time.timestamp())}000000000"


def lines(items):
    return "".join(f"{item}\n" for item in items)


CLEAN = lines(syslog(*entry) for entry in ENTRIES)


def read(rdmadiag, log, keys=("host", "time")):
    done = rdmadiag.run("log", "--events", "--json", stdin=log)
    assert done.stderr == ""
    events = [json.loads(line) for line in done.stdout.splitlines()]
    return [{key: event[key][5:19] if key == "time" else event[key] for key in MEANING + keys if key in event}
            for event in events]


@pytest.fixture(scope="module")
def twin(rdmadiag):
    events = read(rdmadiag, CLEAN)
    assert [event["time"][6:] for event in events] == ["09:20:00", "09:20:01", "09:26:40", "09:26:47", "09:26:48",
                                                       "09:26:49"]
    assert {event["host"] for event in events} == {"node01"} and events[3]["wc_status"] == 12
    return events


def table(header, row, entries, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *(row(*entry) for entry in entries)])
    return text.getvalue()


def hit(time, message):
    return {"_index": "logs", "_source": {"@timestamp": iso(time), "message": message, "host": {"name": "node01"},
                                          "agent": {"name": "collector"}, "tags": [{"a": "b c d"}]}}


def loki_answer(entries):
    stream = {"stream": {"host": "node01"}, "values": [[nanoseconds(time), message] for time, message in entries]}
    return {"status": "success", "data": {"resultType": "streams", "result": [stream], "stats": {"summary": {}}}}


def grafana(entries):
    return [{"line": message, "timestamp": nanoseconds(time), "fields": {"hostname": "node01"}}
            for time, message in entries]


def journal(time, message):
    return {"__CURSOR": "s=1", "__REALTIME_TIMESTAMP": nanoseconds(time)[:-3], "_HOSTNAME": "node01",
            "MESSAGE": message}


def verbose(time, message):
    return (f"{time:%a %Y-%m-%d %H:%M:%S}.000000 UTC [s=1f0e;i=1;b=8c2f;m=1;t=1;x=1]\n    _TRANSPORT=kernel\n"
            f"    MESSAGE={message}\n    _HOSTNAME=node01")


def json_lines(record):
    return lambda entries: lines(json.dumps(record(*entry)) for entry in entries)


EXPORTS = {
    "syslog": lambda entries: lines(syslog(*entry) for entry in entries),
    "journal json": json_lines(journal),
    "journal export": lambda entries: lines(lines(map("=".join, journal(*entry).items())) for entry in entries),
    "logcli": lambda entries: lines(f'{iso(time)} {{host="node01", job="k"}} {message}' for time, message in entries),
    "logcli jsonl": lambda entries: lines(json.dumps({"labels": {"host": "node01"}, "line": message,
                                                      "timestamp": iso(time)}) for time, message in entries),
    "loki api": lambda entries: json.dumps(loki_answer(entries)),
    "loki api, pretty": lambda entries: json.dumps(loki_answer(entries), indent=2),
    "grafana json": lambda entries: json.dumps(grafana(entries)),
    "grafana json, pretty": lambda entries: json.dumps(grafana(entries), indent=2),
    "grafana csv": lambda entries: "sep=,\n" + table(["Time", "Line"], lambda *e: [iso(e[0]), syslog(*e)], entries),
    "splunk json": lambda entries: lines(json.dumps({"preview": False, "result": {
        "_raw": syslog(*entry), "_time": iso(entry[0]), "host": "relay"}}) for entry in entries),
    "splunk csv": lambda entries: table(["_raw", "_time", "host"], lambda *e: [syslog(*e), iso(e[0]), "relay"],
                                        entries),
    "elastic hits": json_lines(hit),
    "elastic search": lambda entries: json.dumps({"took": 1, "hits": {"hits": [hit(*entry) for entry in entries]}}),
    "elastic search, pretty": lambda entries: json.dumps({"hits": {"hits": [hit(*entry) for entry in entries]}},
                                                         indent=2, separators=(",", " : ")),
    "kibana csv": lambda entries: table(["@timestamp", "message", "host.name"], lambda time, message: [
        f"{time:%b %-d, %Y @ %H:%M:%S}.000", message, "node01"], entries, quoting=csv.QUOTE_ALL),
    "spreadsheet": lambda entries: "\ufeff" + table(["Host Name", "Timestamp", "Message"], lambda time, message: [
        "node01", f"{time:%Y-%m-%d %I:%M:%S %p}", message], entries, delimiter=";"),
    "tsv": lambda entries: table(["time", "host", "msg"], lambda time, message: [
        time.timestamp(), "node01", message], entries, delimiter="\t"),
    "journal verbose": lambda entries: lines(verbose(*entry) for entry in entries),
    "gelf": json_lines(lambda time, text: {"host": "node01", "short_message": text, "timestamp": time.timestamp()}),
    "victorialogs": json_lines(lambda time, text: {"_time": iso(time), "_msg": text, "hostname": "node01"}),
    "google": lambda entries: json.dumps([{"jsonPayload": {"MESSAGE": text, "_HOSTNAME": "node01"},
                                           "timestamp": iso(time)} for time, text in entries], indent=2),
    "cloudwatch": lambda entries: json.dumps({"events": [
        {"timestamp": int(entry[0].timestamp()) * 1000, "message": syslog(*entry)} for entry in entries]}, indent=4),
    "azure": lambda entries: table(["TimeGenerated [UTC]", "Computer", "SyslogMessage", "Facility"],
                                   lambda time, text: [iso(time), "node01", text, "kern"], entries),
    "fluentd": lambda entries: lines(f"{iso(time)}\tsystem.kern\t" + json.dumps({"host": "node01", "message": text})
                                     for time, text in entries),
    "logfmt": lambda entries: lines(f"time={iso(time)} host=node01 msg={json.dumps(text)}" for time, text in entries),
    "psql": lambda entries: " receivedat | fromhost | message\n-----+-----+-----\n" + lines(
        f" {time:%Y-%m-%d %H:%M:%S} | node01 | {text}" for time, text in entries),
    "bsd syslog": lambda entries: lines(syslog(*entry).replace(" node01", " <kern.err> node01") for entry in entries),
    "shown by a build job": lambda entries: lines(f"2024-10-06T16:00:00.000Z {syslog(*entry)}" for entry in entries),
    "collected days later": json_lines(lambda *entry: {"_raw": syslog(*entry), "_time": "2024-10-09T09:20:00Z"}),
}


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.sampled
def test_exports(rdmadiag, twin, export, step):
    assert read(rdmadiag, EXPORTS[export](ENTRIES[::step])) == twin


@pytest.mark.parametrize("export", ["syslog", "journal json", "grafana json", "splunk csv"])
def test_long_exports(rdmadiag, twin, export):
    chatter = [(START - datetime.timedelta(seconds=at), "usb 1-1: " + "x" * 400) for at in range(3000, 0, -1)]
    for step in (1, -1):
        done = rdmadiag.run("log", "--events", "--json", stdin=EXPORTS[export]((chatter + ENTRIES)[::step]))
        assert [json.loads(line)["rule"] for line in done.stdout.splitlines()] == [event["rule"] for event in twin]


def test_newest_first_cites_the_lines_of_the_file_and_invents_no_recovery(rdmadiag):
    backwards = EXPORTS["syslog"](ENTRIES[::-1])
    assert [event["line"] for event in rdmadiag.events(backwards)] == [10, 9, 8, 7, 2, 1]
    [incident] = rdmadiag.incidents(EXPORTS["syslog"]([ENTRIES[at] for at in (9, 8, 2, 1, 0)]))
    assert incident["trigger"]["state"] == "down" and not incident["recovered"]


@pytest.mark.parametrize("log", [
    json.dumps({"fields": ["_time", "host", "_raw"], "rows": [[iso(time), "node01", text] for time, text in ENTRIES]}),
    json.dumps([{"when": iso(time), "where": "node01", "what": text} for time, text in ENTRIES], indent=2),
    lines(f"- host: node01\n  message: '{text}'" for _, text in ENTRIES)], ids=["rows", "other names", "yaml"])
def test_an_unknown_layout_is_named(rdmadiag, log):
    done = rdmadiag.run("log", stdin=log)
    assert done.stderr.count("layout of fields is unknown") == 1 and "1 RDMA incident" in done.stdout


def test_the_json_of_dmesg(rdmadiag):
    log = json.dumps({"dmesg": [{"pri": 3, "time": 7.25, "msg": ENTRIES[2][1]}]}, indent=3)
    assert read(rdmadiag, log, ("uptime", "time")) == read(rdmadiag, f"[    7.250000] {ENTRIES[2][1]}", ("uptime",))


def test_a_collectors_stamp_gives_the_zone_when_it_keeps_pace(rdmadiag):
    log = lines(f"{iso(time - datetime.timedelta(hours=2))} {syslog(time, text)}" for time, text in ENTRIES)
    assert rdmadiag.events(log)[0]["time"] == "2024-10-06T07:20:00+00:00"


TWO_HOSTS = [*CLEAN.splitlines(), syslog(START + datetime.timedelta(hours=1), "nvme nvme1: I/O 0 QID 0 timeout"),
             syslog(*ENTRIES[2]).replace("node01", "node02")]
MARKUPS = {
    "html": "<p>" + "<br>".join(html.escape(line).replace(" ", "&nbsp;") for line in TWO_HOSTS) + "</p>",
    "html, long": "<br>".join(line.replace(" ", "&nbsp;") for line in ["usb 1-1: reset"] * 9000 + TWO_HOSTS),
    "divs": "<body>" + "".join(f'<div dir="ltr">{html.escape(line)}</div>' for line in TWO_HOSTS) + "</body>",
    "xml": lines(f"<field k='_raw'><v>{html.escape(line)}</v></field>" for line in TWO_HOSTS),
    "rtf": "{\\rtf1\\ansi\n" + lines(line + "\\par" for line in TWO_HOSTS) + "}",
    "jira": "{code}" + "\n".join(TWO_HOSTS) + "{code}",
    "markdown": lines(line.replace("_", "\\_").replace("(", "\\(").replace(".", "\\.") for line in TWO_HOSTS),
    "cat -A": lines(line + "^M$" for line in TWO_HOSTS),
    "rsyslog's CR": lines(line + "#015" for line in TWO_HOSTS),
    "a Python list": repr(TWO_HOSTS),
}


@pytest.mark.parametrize("markup", MARKUPS)
def test_markup_between_lines(rdmadiag, twin, markup):
    events = read(rdmadiag, MARKUPS[markup])
    assert events == read(rdmadiag, lines(TWO_HOSTS)) and len(events) == len(twin) + 2


def test_lines_that_a_pager_cut_are_named(rdmadiag):
    cut = lines(line[:79] + ">" if len(line) > 80 else line for line in CLEAN.splitlines())
    assert "--no-pager" in rdmadiag.run("log", stdin=cut).stderr


def test_an_export_is_ordered_by_its_own_stamps_within_one_second_of_the_lines(rdmadiag):
    hits = [hit(START, f"[2024-10-06 09:20:00] {text}") for _, text in ENTRIES]
    for number, found in enumerate(hits):
        found["_source"]["@timestamp"] = f"2024-10-06T09:20:00.{number:03}Z"
    backwards, forwards = (read(rdmadiag, lines(map(json.dumps, hits[::step]))) for step in (-1, 1))
    assert backwards == forwards != []


def test_an_order_in_doubt_is_named(rdmadiag):
    done = rdmadiag.run("log", stdin=lines(syslog(*ENTRIES[at]) for at in (8, 8, 2)))
    assert "newest line first" in done.stderr


@pytest.mark.parametrize("stamps", [
    ["Oct 27 02:59:58", "Oct 27 02:00:03"], ["Dec 31 23:59:58", "Jan  1 00:00:03"], ["[ 900.000000]", "[   9.000000]"]])
def test_a_clock_that_starts_again_is_not_newest_first(rdmadiag, stamps):
    log = lines(f"{stamp} node01 kernel: {ENTRIES[at][1]}" for stamp, at in zip(stamps, (2, 1)))
    assert [event["line"] for event in rdmadiag.events(log)] == [1, 2]


def test_an_error_beside_the_message_is_read(rdmadiag):
    record = {"msg": "giving up", "host": "node01", "error": "nvme nvme0: starting error recovery"}
    assert read(rdmadiag, json.dumps(record), ("host",)) == read(rdmadiag, syslog(*ENTRIES[8]), ("host",)) != []


def test_words_before_an_object_are_read(rdmadiag):
    line = f'{ENTRIES[8][1]} {json.dumps({"host": "node01", "message": "retrying"})}'
    assert [event["connection"] for event in rdmadiag.events(line)] == ["nvme0"]


def test_an_escape_in_json_hides_no_message(rdmadiag):
    entry = json.dumps(journal(START, "nvme\tnvme0: starting\terror\trecovery"))
    assert [event["connection"] for event in rdmadiag.events(entry)] == ["nvme0"]


@pytest.mark.parametrize("shape", ["`{}`", "- {}", "* `{}`", "• {}", "1. {}", '"{}",', "**{}**", "| {} |", "> - {}",
                                   "<code>{}</code>", "```{}```", "{{{{{}}}}}"])
@pytest.mark.sampled
def test_quoted_lines(rdmadiag, twin, shape):
    assert read(rdmadiag, lines(map(shape.format, CLEAN.splitlines()))) == twin
    bare = lines(shape.format(message) for _, message in ENTRIES[1:])
    assert read(rdmadiag, bare, ()) == read(rdmadiag, CLEAN, ())[1:]


@pytest.mark.parametrize("line", ["We saw `infiniband rxe0: set down` twice.", '{"what": "infiniband rxe0: set down"}',
                                  '17,node01,"infiniband rxe0: set down"'])
def test_a_quote_ends_a_message(rdmadiag, line):
    assert [event["state"] for event in rdmadiag.events(line)] == ["down"]


NCCL = ("node02:70:71 [0] transport/net_ib.cc:1295 NCCL WARN NET/IB : Got completion from peer 192.0.2.7<40001> with "
        "error 12, opcode 0, len 0, vendor err 129 (Recv)")


@pytest.mark.parametrize("command", ["cat -n", "nl", "grep -n -C9 error", "grep -Hn -C9 error", "grep -H -C9 error"])
@pytest.mark.parametrize("log", [CLEAN, lines([NCCL, NCCL.replace("error", "status=").replace("= ", "=")])])
def test_numbered_lines(rdmadiag, tmp_path, command, log):
    (tmp_path / "job.log").write_text(log)
    shown = subprocess.run([*command.split(), "job.log"], cwd=tmp_path, capture_output=True, check=True).stdout
    assert read(rdmadiag, shown) == read(rdmadiag, log) != []


@pytest.mark.parametrize("shape", ["{0}\t{1}", "`{1}`", "- {1}", "{0}:{1}"])
def test_host_labels_inside_decoration(rdmadiag, shape):
    log = lines(shape.format(number, f"node0{number}: {ENTRIES[2][1]}") for number in (1, 2, 3))
    assert [event["host"] for event in rdmadiag.events(log)] == ["node01", "node02", "node03"]


def test_a_table_without_a_header_is_named(rdmadiag):
    assert "no header" in rdmadiag.run("log", stdin=f"{iso(START)},node01,{ENTRIES[2][1]}").stderr


def test_rising_ranks_are_not_line_numbers(rdmadiag):
    assert [event["rank"] for event in rdmadiag.events(lines(f"{rank}: {NCCL}" for rank in (1, 2, 3)))] == [1, 2, 3]


@pytest.mark.parametrize("between", ["", "\r", "\n"])
def test_progress_bars(rdmadiag, between):
    bars = "".join(f"\rEpoch 1:  {step}%|██▍       | {step}/100 [00:{step}<01:30,  2.10it/s]" for step in range(10, 60))
    assert read(rdmadiag, f"start\n{bars}{between}{NCCL}\n") == read(rdmadiag, NCCL) != []


def test_base64_mail(rdmadiag, twin):
    mail = EmailMessage()
    mail.set_content(CLEAN, cte="base64")
    assert read(rdmadiag, mail.as_bytes()) == twin
    assert read(rdmadiag, base64.encodebytes(CLEAN.encode())) == twin
    mail = EmailMessage()
    mail.set_content("See the attachments, a=b.", cte="quoted-printable")
    mail.add_attachment(CLEAN.encode(), maintype="application", subtype="octet-stream", filename="messages")
    assert read(rdmadiag, mail.as_bytes()) == twin
    mail.add_attachment(gzip.compress(CLEAN.encode()), maintype="application", subtype="gzip", filename="messages.gz")
    assert "save it from the mail" in rdmadiag.run("log", stdin=mail.as_bytes()).stderr


@pytest.mark.parametrize("month", ["Okt", "oct.", "ott", "out", "paź", "říj", "loka", "Eki", "окт", "10月", "10월"])
def test_month_names(rdmadiag, twin, month):
    assert read(rdmadiag, CLEAN.replace("Oct", month)) == twin


@pytest.mark.parametrize("date", ["So Okt  6", "dim. oct.  6", "Вс окт  6", "日 10月  6"])
def test_dmesg_in_other_languages(rdmadiag, date):
    [event] = rdmadiag.events(f"[{date} 09:20:00 2024] infiniband rxe0: set down")
    assert event["time"] == "2024-10-06T09:20:00"


@pytest.mark.parametrize("date", ["Hyd 06", "06/10/2024", "06.10.24"])
def test_a_date_that_cannot_be_read_is_named_and_costs_no_host(rdmadiag, date):
    done = rdmadiag.run("log", "--events", "--json", stdin=CLEAN.replace("Oct 06", date))
    assert {json.loads(line)["host"] for line in done.stdout.splitlines()} == {"node01"}
    assert done.stderr.count("this way of writing dates") == 1


@pytest.mark.parametrize("end, encoding", [("\r", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"),
                                           ("\r", "utf-16")])
def test_hosts_file_as_editors_save_it(rdmadiag, tmp_path, end, encoding):
    (tmp_path / "hosts").write_bytes(f"192.0.2.7 node07{end}192.0.2.1 node01{end}".encode(encoding))
    log = lines(NCCL.replace("node02", host) for host in ("node01", "node02", "node03"))
    (tmp_path / "clean").write_text("192.0.2.7 node07\n192.0.2.1 node01\n")
    report = rdmadiag.text("log", "--hosts", tmp_path / "hosts", stdin=log)
    assert "node07" in report and report == rdmadiag.text("log", "--hosts", tmp_path / "clean", stdin=log)
