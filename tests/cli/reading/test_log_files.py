"""Archives, directories, sosreports, files that are no logs, and the limits on all of them."""
import bz2
import gzip
import io
import json
import lzma
import random
import subprocess
import tarfile
import zipfile

import pytest


def link_down(netdev, prefix="[  100.000000] "):
    return f"{prefix}mlx5_core 0000:3b:00.0 {netdev}: Link down\n".encode()


def tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


def write(directory, files):
    for name, data in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)
    return directory


def read(rdmadiag, *words, **options):
    """The events, and what was said on standard error."""
    done = rdmadiag.run("log", "--events", "--json", *words, **options)
    return [json.loads(line) for line in done.stdout.splitlines()], " ".join(done.stderr.split())


def netdevs(events):
    return [event["netdev"] for event in events]


PACKERS = {
    "gzip": gzip.compress, "xz": lzma.compress, "bzip2": bz2.compress, "zstd": zstd,
    "tar": lambda data: tar({"dmesg": data}),
    "zip": lambda data: zipped({"dmesg": data}),
    "nested": lambda data: zipped({"a.tar.xz": lzma.compress(tar({"b.tar": tar({"dmesg.gz": gzip.compress(data)})}))}),
}


@pytest.mark.parametrize("packer", PACKERS)
def test_packed_logs_are_known_by_content(rdmadiag, tmp_path, packer):
    packed = PACKERS[packer](link_down("eth0"))
    assert netdevs(rdmadiag.events(packed)) == ["eth0"]
    assert netdevs(rdmadiag.events("", write(tmp_path, {"file": packed}) / "file")) == ["eth0"]


ROTATED = {
    "kern.log": link_down("eth4", "[    5.000000] "),
    "kern.log.1": link_down("eth3", "[  300.000000] "),
    "kern.log.10.gz": gzip.compress(link_down("eth1")),
    "kern.log.2.gz": gzip.compress(link_down("eth2", "[  200.000000] ")),
    "messages": link_down("eth7", ""),
    "messages-20240107": link_down("eth6", ""),
    "messages-20231231.gz": gzip.compress(link_down("eth5", "")),
}


def test_rotated_logs_are_read_oldest_first(rdmadiag, tmp_path):
    write(tmp_path, ROTATED)
    for events in (rdmadiag.events("", tmp_path), rdmadiag.events("", *sorted(tmp_path.iterdir())),
                   rdmadiag.events(tar(ROTATED))):
        assert netdevs(events) == [f"eth{number}" for number in range(1, 8)]
        assert [event.get("boot") for event in events[:4]] == [None, None, None, 1]


def sosreport(top):
    def syslog(minute):
        return f"Feb  6 09:{minute}:00 node01 kernel: "

    twice = link_down("eth1", syslog(20)) + link_down("eth1", syslog(30))
    return {f"{top}/{name}": data for name, data in {
        "etc/example.conf": link_down("eth9"),
        "proc/bus/pci/devices": bytes(range(32)) * 9,
        "sos_commands/kernel/dmesg": link_down("eth1") + link_down("eth1", "[  700.000000] ") + link_down("eth2", ""),
        "sos_commands/kernel/dmesg_-T": link_down("eth2", "[Tue Feb  6 09:40:00 2024] "),
        "sos_commands/logs/journalctl_--no-pager": twice + link_down("eth1", syslog(35)),
        "var/log/messages": link_down("eth0", syslog(10)) + twice,
        "sos_commands/host/hostname": b"node01.example.com\n",
    }.items()}


@pytest.mark.parametrize("top", ["sosreport-node01-2024-02-06-abcdefg", "renamed"])
def test_a_sosreport_counts_each_message_once(rdmadiag, tmp_path, top):
    files = sosreport(top)
    write(tmp_path, files)
    for events in (rdmadiag.events(lzma.compress(tar(files))), rdmadiag.events("", tmp_path / top),
                   rdmadiag.events("", tmp_path)):
        assert netdevs(events) == ["eth0", "eth1", "eth1", "eth1", "eth2"]
        assert {event["host"] for event in events} == {"node01"}


def test_hosts_with_the_same_message_are_no_duplicates(rdmadiag):
    assert len(rdmadiag.events(tar({"a/dmesg": link_down("eth0"), "b/dmesg": link_down("eth0")}))) == 2


@pytest.mark.parametrize("start, advice", [
    (b"KDUMP   \6\0\0\0", "rdmadiag vmcore"),
    (b"makedumpfile\0\0\0\0", "rdmadiag vmcore"),
    (b"\x7fELF\2\1\1" + bytes(9) + b"\4\0", "rdmadiag vmcore"),
    (b"\x7fELF\2\1\1" + bytes(9) + b"\3\0", "a program"),
    (b"LPKSHHRH", "journalctl --file"),
    (b"", "binary file"),
])
def test_other_files_are_named(rdmadiag, tmp_path, start, advice):
    path = write(tmp_path, {"attachment": start + random.Random(1).randbytes(5000)}) / "attachment"
    _, said = read(rdmadiag, path, status=2)
    assert advice in said and "attachment" in said


def test_a_snapshot_gives_its_kernel_log(rdmadiag):
    snapshot = {"schema": 1, "format": "rdmadiag snapshot", "version": 1,
                "identity": {"host": "node01", "boot_id": "b"}, "kernel_log": [link_down("eth0").decode().strip()]}
    [event] = rdmadiag.events(json.dumps(snapshot, indent=2))
    assert (event["host"], event["boot_id"], event["uptime"]) == ("node01", "b", 100)


def test_a_directory_may_hold_binary_files_but_not_only_those(rdmadiag, tmp_path):
    write(tmp_path, {"wtmp": bytes(range(32)) * 9})
    assert "no log in it" in read(rdmadiag, tmp_path, status=2)[1]
    events, said = read(rdmadiag, write(tmp_path, {"dmesg": link_down("eth0"), "dmesg.1.gz": gzip.compress(b"")}))
    assert len(events) == 1 and "skipped" in said and "wtmp" in said


def test_a_bad_member_hides_no_other(rdmadiag, tmp_path):
    long = b"".join(b"line %d of many\n" % number for number in range(100000))
    files = {"a": link_down("eth0"), "b.gz": gzip.compress(link_down("eth1") + long)[:-9000],
             "c": random.Random(1).randbytes(5000), "d": link_down("eth2")}
    write(tmp_path, files)
    for events, said in (read(rdmadiag, tmp_path, status=None), read(rdmadiag, stdin=tar(files), status=None),
                         read(rdmadiag, tmp_path / "absent", *sorted(tmp_path.iterdir()), status=None)):
        assert netdevs(events) == ["eth0", "eth1", "eth2"]
        assert "b.gz: cannot unpack" in said and "c: this is a binary file" in said


def test_an_archive_cut_anywhere_gives_what_it_holds_or_an_error(rdmadiag):
    packed = gzip.compress(tar({f"{number}.log": link_down(f"eth{number}") for number in range(40)}))
    for size in range(4, len(packed) - 12, 41):
        events, said = read(rdmadiag, stdin=packed[:size], status=None)
        assert said or len(events) == 40


def test_archives_nest_three_deep(rdmadiag):
    deep = tar({"2.tar": tar({"3.tar": tar({"4.tar": tar({"x": link_down("eth0")}), "y": link_down("eth1")})})})
    events, said = read(rdmadiag, stdin=deep, status=None)
    assert netdevs(events) == ["eth1"] and "4.tar: archives are nested more than 3 deep" in said


def peak_megabytes(rdmadiag, source):
    """Of a plain build; a sanitizer's shadow memory is not the program's."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", rdmadiag.path, "log"], input=source, capture_output=True,
                          timeout=100, check=True)
    return 0 if b"__asan_init" in rdmadiag.path.read_bytes() else int(done.stderr.split()[-1]) / 1000


def test_expansion_is_limited(rdmadiag):
    member = tarfile.TarInfo("sosreport-node01-2024-02-06-abcdefg/proc/kcore")
    member.size = 1 << 32
    bomb = zstd(member.tobuf()) + zstd(bytes(1 << 24)) * 256
    _, said = read(rdmadiag, "--max-expansion", "1", stdin=bomb, status=2, timeout=60)
    assert "expansion limit" in said


def test_a_line_over_the_limit_is_read_in_pieces(rdmadiag):
    line = link_down("eth0")[:-1] + b" word" * 700000 + b" " + link_down("eth1") + link_down("eth2")
    events, said = read(rdmadiag, stdin=line, status=None)
    assert [(event["netdev"], event["line"]) for event in events] == [("eth0", 1), ("eth1", 1), ("eth2", 2)]
    assert "line 1: longer than 1 MiB" in said
    assert max(len(event["text"]) for event in events) < 5000


@pytest.mark.resources
@pytest.mark.parametrize("unit", [link_down("eth0"), link_down("eth0")[:-1], b"00000000 ", b"a", b"[", b"\033["])
@pytest.mark.parametrize("packer", [bytes, PACKERS["tar"]])
@pytest.mark.full
def test_memory_does_not_grow_with_the_log(rdmadiag, unit, packer):
    assert peak_megabytes(rdmadiag, packer(unit * (8_000_000 // len(unit)))) <= 64


def test_many_matches_in_one_line_take_linear_time(rdmadiag):
    line = "job: " + "ERROR transport retry counter exceeded, " * 10000
    assert len(rdmadiag.events(line, timeout=30)) > 9000


def test_members_are_never_written_to_disk(rdmadiag, tmp_path):
    files = {"../escaped": link_down("eth0"), f"{tmp_path}/absolute": link_down("eth1")}
    (tmp_path / "inner").mkdir()
    events, _ = read(rdmadiag, stdin=tar(files), cwd=tmp_path / "inner", env={"TMPDIR": str(tmp_path)})
    assert len(events) == 2 and [path.name for path in tmp_path.rglob("*")] == ["inner"]
