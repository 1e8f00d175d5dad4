"""The archives of scripts/portable where there is nothing, on an old distribution, and on the lab's kernels."""
import functools
import json
import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from harness import Lab
from harness.dumps import qemu_dump_of
from roots import build_root, enter, run

pytestmark = pytest.mark.full
PROGRAM = "./rdmadiag"
NOBODY = ("--unshare-user", "--uid", "65534", "--gid", "65534")
LOG = "examples/link-down.log"
ARCHITECTURES = ("x86_64", "aarch64")


@pytest.fixture(scope="module")
def unpacked(root, tmp_path_factory):
    """Gives an architecture's archive and its top folder."""
    @functools.cache
    def make(architecture):
        words = [] if architecture == "x86_64" else [architecture]
        archive = root / run(root / "scripts/portable", *words).splitlines()[-1]
        parent = tmp_path_factory.mktemp("portable")
        run("tar", "-xf", archive, cwd=parent)
        [top] = parent.iterdir()
        return archive, top

    return make


@pytest.fixture(scope="module")
def folder(unpacked):
    return unpacked("x86_64")[1]


@pytest.fixture(scope="module", params=["empty", "colon", "debian 11"])
def inside(request, folder, cache, root):
    """The words before a command that runs there. The empty root lacks even /proc, /dev and a shell."""
    system = build_root(cache, root, "11") if request.param == "debian 11" else None
    # A colon separates the entries of every search path. The way around that leads through /proc.
    place, mounts = ("/case 7/14:05", ("--proc", "/proc")) if request.param == "colon" else ("/case 7", ())
    return enter(system, *NOBODY, *mounts, "--ro-bind", folder, place, "--chdir", place)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_its_name_size_and_version(unpacked, architecture, rdmadiag):
    archive, folder = unpacked(architecture)
    assert re.fullmatch(rf"rdmadiag-[\d.]+-portable-{architecture}\.tar\.xz", archive.name)
    assert archive.stat().st_size <= 8_000_000
    assert rdmadiag.run("--version").stdout.strip() in (folder / "LIBRARIES").read_text()
    assert not [path for path in folder.rglob("*") if not path.stat().st_mode & 0o004], "any user can read it"


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_it_lists_what_it_bundles(unpacked, architecture):
    folder = unpacked(architecture)[1]
    rows = [line.split() for line in (folder / "LIBRARIES").read_text().partition("LICENCE\n")[2].splitlines()]
    assert {"glibc", "libarchive", "rdma-core", "readline", "ncurses", "libkdumpfile"} <= {row[1] for row in rows}
    assert all(re.match(r"\d", version) and (folder / licence).stat().st_size for _, _, version, licence in rows)
    # A library's package has the same name on this host. The loader's file does not, and comes with libc.
    listed_files = run("dpkg-query", "--listfiles", *(row[0] for row in rows)).splitlines()
    assert {path.name for path in (folder / "lib").glob("lib*.so*")} <= {Path(path).name for path in listed_files}


def test_the_arm64_files_can_be_mapped_with_64_kib_pages(unpacked):
    """The lab's kernel has 4 KiB pages, and that of RHEL 8 or of a Grace host 64 KiB."""
    folder = unpacked("aarch64")[1]
    for path in (folder / "rdmadiag", folder / "lib/program", *folder.glob("lib/**/*.so*")):
        headers = run("readelf", "--file-header", "--program-headers", "--wide", path)
        assert "AArch64" in headers and set(re.findall(r"^ +LOAD .* (\S+)$", headers, re.M)) == {"0x10000"}, path


def test_every_command_starts(inside, rdmadiag):
    commands = re.findall(r"^  ([a-z]+)  ", rdmadiag.run("help").stdout, re.M)
    assert len(commands) > 20
    for command in commands:
        assert command in run(*inside, PROGRAM, "help", command)


@pytest.mark.parametrize("line", [
    f"diagnose {LOG}", "explain vendor-err 0x81", "known mlx5", "replay --ulp nfs --outage 8",
    "cqe " + "00000000 " * 13 + "00008813 10000123 0007aad2"], ids=lambda line: line.split()[0])
def test_commands_answer_as_the_ordinary_build(inside, rdmadiag, root, line):
    assert json.loads(run(*inside, PROGRAM, *line.split(), "--json")) == rdmadiag.json(*line.split(), cwd=root)


@pytest.mark.parametrize("form", ["utf-8", "utf-16", "utf-16-be", "utf-32", "gzip", "xz", "zstd", "bzip2"])
def test_logs_in_every_form(inside, rdmadiag, root, form):
    log = (root / LOG).read_text()
    saved = log.encode(form) if "utf" in form else subprocess.check_output([form], input=log.encode())
    done = subprocess.run([*inside, PROGRAM, "log", "--events", "--json"], input=saved, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout and [json.loads(line) for line in done.stdout.splitlines()] == rdmadiag.events(log)


def test_the_shell_knows_its_terminal_and_utf_8(inside):
    master, terminal = pty.openpty()
    with subprocess.Popen([*inside, "--setenv", "TERM", "xterm", "--setenv", "LANG", "en_US.UTF-8", PROGRAM],
                          stdin=terminal, stdout=terminal, stderr=terminal) as shell:
        os.close(terminal)
        shown = b""
        # Ctrl-L clears the screen, and one backspace takes both bytes of the letter.
        for prompts, keys in enumerate(("\f", "explain wc 12\u00e9\x7f\n", "quit\n"), 1):
            while shown.count(b"(live)> ") < prompts and select.select([master], [], [], 60)[0]:
                shown += os.read(master, 65536)
            os.write(master, keys.encode())
    os.close(master)
    assert shell.returncode == 0 and b"\x1b[H\x1b[2J" in shown and b"RETRY_EXC_ERR" in shown


def test_a_vmcore(folder, lab, rdmadiag):
    vmcore = qemu_dump_of(lab).out / "vmcore"
    # /proc, because libbpf takes a module's types only as a file.
    inside = enter(None, "--ro-bind", folder, "/a", "--chdir", "/a", "--ro-bind", vmcore, "/vmcore", "--proc", "/proc")
    expected = rdmadiag.json("qps", "--from", vmcore)["qps"]
    assert expected and json.loads(run(*inside, PROGRAM, "qps", "--json", "--from", "/vmcore"))["qps"] == expected


def test_a_link_works_and_a_lone_copy_says_what_it_lacks(folder, tmp_path):
    (tmp_path / "link").symlink_to(folder / "rdmadiag")
    assert "(link)" in run(tmp_path / "link", "log", folder / LOG)
    run("cp", folder / "rdmadiag", tmp_path / "copy")
    assert "Copy the whole unpacked folder" in run(tmp_path / "copy", "help", status=2)


def test_no_library_comes_from_the_host(folder, tmp_path):
    hosts = {"LD_LIBRARY_PATH": "/usr/lib/x86_64-linux-gnu", "LD_PRELOAD": "libz.so.1", "LD_DEBUG": "files"}
    wide = (folder / LOG).read_text().encode("utf-16")
    trace = subprocess.run([folder / "rdmadiag", "log"], input=wide, capture_output=True, env=hosts).stderr.decode()
    started = re.findall(r"calling init: (.*)", trace)
    assert f"{folder}/lib/gconv/UTF-16.so" in started and all(path.startswith(f"{folder}/") for path in started)


@pytest.fixture(scope="module", params=["5.10", "6.12", "6.1-arm64"])
def guest(request, unpacked, cache, tmp_path_factory):
    folder = unpacked("aarch64" if request.param.endswith("arm64") else "x86_64")[1]
    files = {f"opt/a b/{path.relative_to(folder)}": path.read_bytes() for path in folder.rglob("*")
             if path.is_file() and path.relative_to(folder).parts[0] in ("rdmadiag", "rdmadiag-collect", "lib")}
    files["link-down.log"] = (folder / LOG).read_text().encode("utf-16")
    script = (Path(__file__).parent / "guest/portable.sh").read_text()
    return Lab(cache, tmp_path_factory.mktemp("guest"), None).boot(request.param, script, files=files)


def listed(guest, section):
    assert (guest[section].status, guest[section].stderr) == (0, "")
    return guest[section].json()[section]


@pytest.mark.parametrize("section, ours, resource, theirs", [
    ("qps", "qpn", "qp", "lqpn"), ("cqs", "cqn", "cq", "cqn"), ("cm_ids", "id", "cm_id", "cm-idn")])
def test_resources_equal_those_of_rdma(guest, section, ours, resource, theirs):
    expected = sorted(record[theirs] for record in guest[f"rdma_{resource}"].json())
    assert len(expected) > 2 and sorted(record[ours] for record in listed(guest, section)) == expected


def test_verbs_work_without_the_hosts_providers(guest):
    limit = int(re.search(r"max_qp:\s+(\d+)", guest["devinfo"].stdout)[1])
    assert [(each["name"], each["max_qp"]) for each in listed(guest, "devices")] == [("rxe0", limit), ("rxe1", limit)]
    libraries = re.findall(r" (/.*\.so.*)", guest["maps"].stdout)
    assert libraries and all(path.startswith("/opt/a b/") for path in libraries)


def test_its_version_and_a_log_that_needs_a_converter(guest, rdmadiag):
    assert guest["version"].stdout == rdmadiag.run("--version").stdout
    assert "(link)" in guest["log"].stdout


def test_the_other_live_commands(guest):
    assert [port["state"] for port in listed(guest, "ports")] == ["ACTIVE", "ACTIVE"]
    assert any("10.0.0.1" in json.dumps(gid) for gid in listed(guest, "gids"))
    assert any(counter["name"] == "sent_pkts" and counter["value"] > 0 for counter in listed(guest, "counters"))
    assert "live" in [connection["state"] for connection in listed(guest, "connections")]
    assert guest["mrs"].status == guest["dmesg"].status == guest["healthy"].status == 0
    assert "rxe1" in guest["watch"].stdout
    assert guest["diagnose"].json()["incidents"] and "rxe1" in guest["diagnose"].stdout


@pytest.mark.parametrize("guest", ["5.10", "6.12"], indirect=True)
def test_the_collector_finds_what_a_snapshot_finds_or_says_what_it_lacks(guest, rdmadiag):
    assert (guest["collect"].status, guest["collect"].stderr) == (0, "")
    [collected] = guest.out.glob("rdmadiag-lab-*.tar.gz")
    snapshot = guest.out / "snapshot.json"
    theirs, ours = ({(check["id"], check["subject"], check["result"])
                     for check in rdmadiag.json("doctor", "--from", path, status=1)["checks"]}
                    for path in (snapshot, collected))
    unknown = {name for name, _, result in ours if result == "unknown"}
    troubles = {check for check in theirs if check[2] in ("warn", "fail")}
    assert {check for check in ours if check[2] in ("warn", "fail")} == {
        check for check in troubles if check in ours or check[0] not in unknown}
    assert any("rxe1" in subject for _, subject, _ in troubles & ours)
    failures = [rdmadiag.json("diagnose", path, status=None)["incidents"][0]["failure"]
                for path in (snapshot, collected)]
    assert failures[0] == failures[1]
    assert "lacks the QPs" in rdmadiag.text("qps", "--from", collected, status=None)
