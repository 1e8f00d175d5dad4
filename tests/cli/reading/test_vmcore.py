"""The vmcore command on made-up dumps that hold only a log. Real dumps are in tests/lab."""
import json
import os
import subprocess

import pytest

from fake_dump import Image, add_lockless_ring, add_record_buffer, dump_of_log, elf_dump, flatten

BOOT = "0.0 Linux version 5.4.0-150-generic (buildd@builder) (gcc 9.4.0) #167-Ubuntu SMP\n"
SYSRQ = BOOT + "900.0 Kernel panic - not syncing: sysrq triggered crash\n"
LOST_LINK = """\
800.0 nvme nvme0: RECV for CQE 0x00000000a1b2c3d4 failed with status transport retry counter exceeded (12)
800.1 nvme nvme0: starting error recovery
"""


def oops(fault, *frames, at=900.0):
    lines = ["BUG: kernel NULL pointer dereference, address: 0000000000000018", "Oops: 0000 [#1] SMP PTI",
             "CPU: 3 PID: 212 Comm: kworker/3:1 Kdump: loaded Tainted: G           OE     5.4.0-150-generic #167",
             f"RIP: 0010:{fault}", "Call Trace:", *(f" {frame}" for frame in frames), "CR2: 0000000000000018"]
    return "".join(f"{at} {line}\n" for line in lines)


def hung(task, *frames):
    lines = [f"INFO: task {task} blocked for more than 120 seconds.", "Call Trace:", " __schedule+0x2e3/0x740",
             *(f" {frame}" for frame in frames)]
    return "".join(f"900.0 {line}\n" for line in lines)


EXT4_OOPS = oops("ext4_readdir+0x10/0x900 [ext4]", "? ib_poll_handler+0x2c/0x80 [ib_core]", "iterate_dir+0x9a/0x1b0")


@pytest.fixture
def save(tmp_path):
    def write(content, name="vmcore"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path
    return write


def as_dmesg(records):
    return "".join(f"[{seconds:12.6f}] {text.decode()}\n" for seconds, text in records)


@pytest.mark.parametrize("add_log", [add_lockless_ring, add_record_buffer,
                                     lambda image, records: add_record_buffer(image, records, name="log")])
@pytest.mark.parametrize("count", [3, 1000])
def test_log_is_read_in_order_even_after_wrapping(rdmadiag, save, add_log, count):
    records = [(number / 4, f"line {number}\t{'x' * (number % 71)}".encode()) for number in range(count)]
    image = Image()
    add_log(image, records)
    done = rdmadiag.run("vmcore", save(elf_dump(image)), "--dmesg")
    assert done.stderr == ""
    assert as_dmesg(records).endswith(done.stdout) and done.stdout.startswith("[")
    assert done.stdout.count("\n") >= min(count, 200)


def test_only_a_log_is_told_to_go_and_read_the_vmcore(rdmadiag, save):
    path = save(dump_of_log(BOOT + oops("ib_drain_qp+0xe/0x20 [ib_core]")))
    assert "rdmadiag vmcore /var" in rdmadiag.text("log", stdin=rdmadiag.text("vmcore", path, "--dmesg"))
    assert "rdmadiag vmcore /var" not in rdmadiag.text("vmcore", path)


def test_crash_in_rdma_code(rdmadiag, save):
    log = BOOT + oops("ib_drain_qp+0xe/0x20 [ib_core]", "nvme_rdma_stop_queue+0x3f/0x60 [nvme_rdma]",
                      "kthread+0x1/0x40")
    path = save(dump_of_log(log))
    report = rdmadiag.json("vmcore", path)
    assert (report["rdma_involved"], report["kernel"], report["host"]) == ("yes", "5.4.0-150-generic", "node7")
    assert report["panic"] == "BUG: kernel NULL pointer dereference, address: 0000000000000018"
    assert (report["fault"]["function"], report["fault"]["module"]) == ("ib_drain_qp", "ib_core")
    assert [(frame["function"], frame["offset"]) for frame in report["fault"]["stack"]] == [
        ("ib_drain_qp", 0xe), ("nvme_rdma_stop_queue", 0x3f), ("kthread", 1)]
    assert "O" in report["taint"]
    assert rdmadiag.text("vmcore", path).startswith("The kernel crashed in ib_drain_qp [ib_core]. That is RDMA code.")
    rdmadiag.run("vmcore", path, "--check", status=1)


@pytest.mark.parametrize("log, involved, words", [
    (EXT4_OOPS, "no", "unrelated to RDMA"),
    (EXT4_OOPS + "900.1 Kernel panic - not syncing: Fatal exception\n", "no", "crashed in ext4_readdir [ext4]"),
    (LOST_LINK + EXT4_OOPS, "possibly", "status 12"),
    (LOST_LINK + oops("ext4_readdir+0x10/0x900 [ext4]", "iterate_dir+0x9a/0x1b0", at=90000), "no", "unrelated"),
    (oops("memcpy+0x6/0x10", "rpcrdma_reply_handler+0x1/0x90 [rpcrdma]"), "yes", "in rpcrdma_reply_handler"),
    (oops("mlx5e_poll_rx_cq+0x6/0x10 [mlx5_core]", "mlx5_eq_comp_int+0x1/0x90 [mlx5_core]"), "no", "unrelated"),
    (oops("mlx5_cmd_comp_handler+0x6/0x10 [mlx5_core]", "kthread+0x1/0x40"), "possibly", "both RDMA and"),
    (oops("ib_drain_qp+0xe/0x20 [ib_core]", at=10) + "900 Kernel panic - not syncing: Out of memory\n",
     "possibly", "before that, the kernel crashed in ib_drain_qp"),
    (hung("sync:7", "wb_wait_for_completion+0x56/0x90") + hung("nvme:9", "__ib_drain_sq+0x14d/0x190 [ib_core]")
     + hung("ls:11", "down_read+0x1/0x9") + "900.1 Kernel panic - not syncing: hung_task: blocked tasks\n",
     "yes", "its queue pair. RDMA was involved: it happened in __ib_drain_sq"),
    ("900.0 Kernel panic - not syncing: sysrq triggered crash\n", "unknown", "on purpose"),
    (oops("sysrq_handle_crash+0x16/0x20", "__handle_sysrq+0x10d/0x170")
     + "900.1 Kernel panic - not syncing: Fatal exception\n", "unknown", "on purpose"),
    ("900.0 nothing of note\n", "unknown", "shows no panic"),
])
def test_verdict(rdmadiag, save, log, involved, words):
    report = rdmadiag.json("vmcore", save(dump_of_log(BOOT + log)))
    assert report["rdma_involved"] == involved, report["verdict"]
    assert words in report["verdict"]


def test_log_is_diagnosed_as_by_the_log_command(rdmadiag, save):
    path = save(dump_of_log(BOOT + LOST_LINK + EXT4_OOPS))
    ours = rdmadiag.json("vmcore", path)["incidents"]
    theirs = rdmadiag.incidents(rdmadiag.run("vmcore", path, "--dmesg").stdout)
    assert [each["trigger"]["wc_status"] for each in ours] == [12]
    assert [cause["text"] for cause in ours[0]["causes"]] == [cause["text"] for cause in theirs[0]["causes"]]


@pytest.mark.parametrize("release, package", [
    ("5.4.0-150-generic", "linux-image-5.4.0-150-generic-dbgsym"),
    ("4.18.0-513.el8.x86_64", "kernel-debuginfo-4.18.0-513.el8.x86_64"),
    ("4.18.0-372.32.1.rt7.189.el8_6.x86_64", "kernel-rt-debuginfo-4.18.0-372.32.1.rt7.189.el8_6.x86_64"),
    ("5.14.0-570.32.1.el9_6.aarch64+rt-64k-debug", "kernel-rt-64k-debug-debuginfo-5.14.0-570.32.1.el9_6.aarch64"),
    ("5.4.290-1.el8.elrepo.x86_64", "the debuginfo package of kernel 5.4.290-1.el8.elrepo.x86_64"),
    ("5.14.0-427.el9.aarch64+64k", "kernel-64k-debuginfo-5.14.0-427.el9.aarch64")])
def test_old_kernel_names_its_debuginfo_and_claims_no_state(rdmadiag, save, release, package):
    path = save(dump_of_log(SYSRQ, release=release))
    report = rdmadiag.json("vmcore", path)
    assert report["types"] == "none" and report["state"] == {}
    assert package in report["gaps"][0]["remedy"]
    assert package in rdmadiag.text("qps", "--from", path, status=None)


def test_escape_sequences_stay_text(rdmadiag, save):
    path = save(dump_of_log(BOOT + "9 Kernel panic - not syncing: \x1b[2J\xff\n", release="5.4.0-\x1b]0;x\x07"))
    for options in ([], ["--dmesg"]):
        shown = rdmadiag.run("vmcore", path, *options).stdout
        assert "\x1b" not in shown and r"\x1b[2J\xff" in shown


def test_redaction_hides_the_host(rdmadiag, save):
    path = save(dump_of_log(BOOT + LOST_LINK + "900 Kernel panic - not syncing: fencing node7 from 192.0.2.77\n"))
    for options in ([], ["--json"], ["--dmesg"]):
        shown = rdmadiag.run("vmcore", path, "--redact", *options).stdout
        assert "fencing" in shown and "node7" not in shown and "192.0.2.77" not in shown


def test_flattened_dump_leaves_no_copy_behind(rdmadiag, save, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    path = save(flatten(dump_of_log(SYSRQ)))
    report = rdmadiag.json("vmcore", path, env={"TMPDIR": str(scratch)})
    assert (report["format"], report["panic"]) == ("flattened", "sysrq triggered crash")
    assert list(scratch.iterdir()) == []
    assert "TMPDIR" in rdmadiag.run("vmcore", path, env={"TMPDIR": str(scratch / "none")}, status=2).stderr
    cut = rdmadiag.json("vmcore", save(path.read_bytes()[:-16], "cut"))
    assert any("end mark" in gap["cause"] for gap in cut["gaps"])


def test_cut_dump_has_a_gap_in_its_log(rdmadiag, save):
    path = save(dump_of_log(SYSRQ)[:5 * 4096])
    gaps = rdmadiag.json("vmcore", path)["gaps"]
    assert [gap["kind"] for gap in gaps if gap.get("section") == "kernel_log"] == ["truncated"]
    assert "beyond the end of the file" in rdmadiag.run("vmcore", path, "--dmesg", status=2).stderr


@pytest.mark.parametrize("dump, log", [("127.0.0.1-2024-02-06-09:20:13/vmcore", "vmcore-dmesg.txt"),
                                       ("202402060920/dump.202402060920", "dmesg.202402060920")])
def test_crash_directory(rdmadiag, save, tmp_path, dump, log):
    older = save(dump_of_log(BOOT + EXT4_OOPS), "older/vmcore")
    os.utime(older, (1, 1))
    path = save(dump_of_log(SYSRQ), dump)
    saved = save(b"[  900.000000] Kernel panic - not syncing: from the saved log\n", path.with_name(log))
    for named in (tmp_path, path.parent):
        assert rdmadiag.json("vmcore", named)["file"] == str(path)
    for damage in (lambda: os.truncate(path, 5 * 4096), lambda: os.truncate(path, 100), path.unlink):
        damage()
        report = rdmadiag.json("vmcore", path.parent)
        assert report["panic"] == "from the saved log" and report["gaps"]
    assert report["file"] == str(saved)


@pytest.mark.parametrize("content, words", [(b"", "not a kernel dump"), (b"[1.0] a log\n", "rdmadiag log"),
                                            (b"KDUMP   " + bytes(5000), "damaged"), (b"QEVM\0\0\0\3", "--memory-only"),
                                            (b"makedumpfile" + bytes(5000), "unknown type")])
def test_file_that_is_no_dump_exits_2(rdmadiag, save, content, words):
    path = save(content)
    done = rdmadiag.run("vmcore", path, status=2)
    assert str(path) in done.stderr and words in done.stderr and done.stdout == ""


def test_bad_operands_exit_2(rdmadiag, save, tmp_path):
    assert "neither" in rdmadiag.run("vmcore", tmp_path, status=2).stderr
    path = save(dump_of_log(SYSRQ))
    assert "not a kernel dump" in rdmadiag.run("vmcore", rdmadiag.path, status=2).stderr
    assert "split" in rdmadiag.run("vmcore", path, path, status=2).stderr
    assert "missing" in rdmadiag.run("vmcore", path, "--debuginfo", tmp_path / "missing", status=2).stderr
    rdmadiag.run("vmcore", status=2)


def test_hook_reports_each_new_crash_once(rdmadiag, root, save, tmp_path):
    def run_hook():
        return subprocess.run([root / "contrib/kdump/rdmadiag-crash-reports", tmp_path], capture_output=True, text=True,
                              env={**os.environ, "PATH": f"{rdmadiag.path.parent}:{os.environ['PATH']}"})

    crash = save(dump_of_log(SYSRQ), "127.0.0.1 first/vmcore").parent
    unrelated = save(b"", "apport/notes").parent
    assert run_hook().returncode == 0
    assert "on purpose" in (crash / "rdmadiag.txt").read_text()
    assert json.loads((crash / "rdmadiag.json").read_text())["panic"] == "sysrq triggered crash"
    assert (crash / "rdmadiag.txt").stat().st_mode & 0o077 == 0
    assert os.listdir(unrelated) == ["notes"]

    broken = save(b"rubbish", "202402060920/dump.202402060920").parent
    second = save(dump_of_log(SYSRQ), "202402070920/dump.202402070920").parent
    done = run_hook()
    assert (done.returncode, done.stdout) == (1, f"wrote {second}/rdmadiag.txt\n")
    assert os.listdir(broken) == ["dump.202402060920"]
