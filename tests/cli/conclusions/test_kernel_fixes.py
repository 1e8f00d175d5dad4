"""The catalogue of kernel fixes: matching a crash, a kernel's status, changelogs, and the search."""
import gzip

import pytest

SUBJECT = "RDMA/acme: Free the ring only once"
CULPRIT = "RDMA/acme: Share rings between queues"
FRAMES = ["ib_ring_free", "ib_ring_put", "ib_queue_close", "ib_conn_teardown", "ib_conn_work"]


def digest(subject):
    """FNV-1a, from its definition."""
    value = 14695981039346656037
    for character in filter(str.isalnum, subject.lower()):
        value = (value ^ ord(character)) * 1099511628211 % 2**64
    return f"{value:016x}"[:12]


def row(subject, commits, cve="", flags="", kind="crash", first="", fixed="", culprit="", functions="", related="",
        stack="", module="ib_core"):
    return "\t".join([digest(subject), commits, cve, flags, kind, first, fixed, digest(culprit) if culprit else "",
                      module, "drivers/infiniband/core/ring.c", functions, related, stack, "", "."])


ROWS = [
    row(SUBJECT, "aaaaaaaaaaaa bbbbbbbbbbbb cccccccccccc", "CVE-2030-1", "all-branches", "null-pointer",
        "5.12 5.10.40", "6.3-rc2 5.15.170 6.1.20", CULPRIT, "ib_ring_free", stack="null-pointer: " + " ".join(FRAMES)),
    row("b", "dddddddddddd", kind="leak", first="5.1", fixed="6.4", functions="ib_ring_put"),
    row("c", "eeeeeeeeeeee", flags="unconfirmed", kind="use-after-free", first="5.1", fixed="6.5 6.1.90",
        functions="ib_ring_put"),
    row("d", "ffffffffffff", first="5.1", fixed="5.4", functions="ib_ring_put"),
    row("e", "111111111111", first="5.1", fixed="6.2", functions="ib_other"),
    row("f", "222222222222", kind="hang", first="5.1", fixed="6.2", functions="irdma_flush", module="irdma",
        stack="hang: __schedule schedule wait_for_completion __ib_drain_sq ib_drain_qp ib_conn_teardown"),
]


@pytest.fixture
def env(tmp_path):
    path = tmp_path / "fixes.tsv"
    path.write_text("\r\n".join(["rdmadiag-fixes 1 2099-01-01", "# ours", *ROWS, ""]))
    return {"RDMADIAG_FIXES": str(path)}


def crash(kernel, frames=FRAMES, headline="BUG: kernel NULL pointer dereference, address: 0000000000000010", more=""):
    return "\n".join([
        headline, more, f"CPU: 1 PID: 77 Comm: kworker/1:1 Not tainted {kernel}", "Call Trace:",
        *(f" {frame}+0x10/0x80 [ib_core]" for frame in frames), " process_one_work+0x1c7/0x380", ""])


def found(rdmadiag, env, log, *words):
    incident, = rdmadiag.incidents(log, *words, env=env)
    return ([(issue["id"], issue["confidence"], issue.get("status")) for issue in incident["known_issues"]],
            [fix["fix_commits"][0][:2] for fix in incident["later_fixes"]])


def test_a_close_stack_resembles_the_fixed_crash(rdmadiag, env):
    assert found(rdmadiag, env, crash("6.1.10 #1")) == ([("CVE-2030-1", "likely", "affected")], ["ee", "dd"])
    text = rdmadiag.text("log", stdin=crash("6.1.10 #1"), env=env)
    assert "resembles the crash fixed by commit aaaaaaaaaaaa" in text and "fixed in 6.1.20" in text
    assert "https://git.kernel.org/linus/aaaaaaaaaaaa" in text and "fix-eeeeeeeeeeee, in 6.1.90" in text


@pytest.mark.parametrize("log", [
    crash("6.1.20 #1"), crash("5.11.3 #1"), crash("6.1.10 #1", FRAMES[::-1]),
    crash("6.1.10 #1", ["ib_first"] + ["? " + frame for frame in FRAMES]),
    crash("6.1.10 #1", headline="INFO: task kworker/1:1:77 blocked for more than 120 seconds."),
], ids=["fixed", "before the bug", "another order", "stale frames", "another kind of failure"])
def test_what_is_no_resemblance(rdmadiag, env, log):
    assert found(rdmadiag, env, log)[0] == []


def test_without_a_kernel_or_with_other_frames_it_is_only_possible(rdmadiag, env):
    assert found(rdmadiag, env, crash(""))[0] == [("CVE-2030-1", "possible", None)]
    other_caller = FRAMES[:3] + ["ib_sync_close", "ib_user_close", "ib_file_release"]
    assert found(rdmadiag, env, crash("6.1.10 #1", other_caller))[0] == [("CVE-2030-1", "possible", "affected")]


def test_a_fix_to_another_driver_is_left_out(rdmadiag, env):
    hang = crash("6.1.10 #1", ["__ib_drain_sq", "ib_drain_qp", "ib_conn_teardown"],
                 "INFO: task kworker/1:1:77 blocked for more than 120 seconds.")
    assert found(rdmadiag, env, hang)[0] == [("fix-222222222222", "possible", "unknown")]
    assert found(rdmadiag, env, "mlx5_core 0000:3b:00.0: firmware version: 22.39.1002\n" + hang)[0] == []


UBUNTU = "Linux version 5.15.0-130-generic (b@h) (gcc 11.4.0) #140-Ubuntu SMP (Ubuntu 5.15.0-130.140-generic {})\n"


@pytest.mark.parametrize("log, status", [
    (crash("4.18.0-513.el8.x86_64 #1"), "unknown"),
    (crash("5.15.0-130-generic #140-Ubuntu"), "unknown"),
    (UBUNTU.format("5.15.168") + crash("5.15.0-130-generic #140-Ubuntu"), "affected"),
    (UBUNTU.format("5.15.170") + crash("5.15.0-130-generic #140-Ubuntu"), None),
    (crash("6.1.0-5-amd64 #1  Debian 6.1.12-1"), "affected"),
    (crash("6.1.0-7-amd64 #1  Debian 6.1.20-1"), None),
    (crash("6.8.0-45-generic #45-Ubuntu"), None),
    (crash("6.8.0-45-generic #45-Ubuntu", more="Modules linked in: ib_core(OE) mlx_compat(OE)"), "unknown"),
])
def test_vendor_kernels(rdmadiag, env, log, status):
    assert [match[2] for match in found(rdmadiag, env, log)[0]] == ([status] if status else [])


@pytest.mark.parametrize("kernel, status", [
    ("5.10.39", "fixed"), ("5.10.40", "affected"), ("5.12.0-rc1", "affected"), ("5.15.169", "affected"),
    ("5.15.170", "fixed"), ("6.2.16", "affected"), ("6.3.0-rc1", "affected"), ("6.3.0-rc2", "fixed"),
    ("6.1.20-200.fc37.x86_64", "fixed"), ("5.14.21-150500.55.7-default", "unknown"), ("5.14.0-284.el9", "unknown"),
    ("Ubuntu 5.15.0-130.140-generic 5.15.168", "affected"),
    ("Linux node01 6.1.0-7-amd64 #1 SMP PREEMPT_DYNAMIC Debian 6.1.20-1 (2023-03-19) x86_64", "fixed"),
])
def test_status(rdmadiag, env, kernel, status):
    fix, = rdmadiag.json("known", "cve-2030-1", "--kernel", kernel, env=env)["known_issues"]
    assert fix["status"] == status


RPM = f"""\
* Tue Mar 05 2024 Packager <packager@example.org> [4.18.0-540.el8]
- Revert "{SUBJECT}" (A Packager) [1004]

* Mon Feb 05 2024 Packager <packager@example.org> [4.18.0-530.el8]
- {SUBJECT} (A Packager) [1003]

* Fri Jan 05 2024 Packager <packager@example.org> [4.18.0-520.el8]
- [infiniband] {CULPRIT} (A Packager) [1002]
- {SUBJECT} or twice (A Packager) [1002]

* Tue Dec 05 2023 Packager <packager@example.org> [4.18.0-510.el8]
- net: something else (A Packager) [1001]
"""
DEB = """\
linux (5.15.0-131.141) jammy; urgency=medium

  * Jammy update (LP: #1001)
    - [arm64] RDMA/acme: Free the ring
      only once

linux (5.15.0-130.140) jammy; urgency=medium

  * Something else
"""
DEBIAN = f"""\
linux (6.1.20-1) unstable; urgency=medium

    - {SUBJECT} (CVE-2030-1)
  * Bump ABI to 7

linux (6.1.15-1) unstable; urgency=medium

  * Bump ABI to 6
"""


@pytest.mark.parametrize("changelog, kernel, reason", [
    (RPM, "4.18.0-510.el8.x86_64", "came after"), (RPM, "4.18.0-520.el8.x86_64", "does not name"),
    (RPM, "4.18.0-530.el8.x86_64", "names the fix"), (RPM, "4.18.0-540.el8.x86_64", "does not name"),
    (DEBIAN, "6.1.0-7-amd64", "names the fix"), (DEBIAN, "6.1.0-6-amd64", "does not name"),
    (DEB, "5.15.0-131-generic", "names the fix"), (DEB, "5.15.0-130-generic", "does not name"),
], ids=lambda value: value[:22].replace("\n", ""))
def test_a_changelog_settles_it(rdmadiag, env, tmp_path, changelog, kernel, reason):
    path = tmp_path / "changelog.gz"
    path.write_bytes(gzip.compress(changelog.encode()))
    status = "affected" if reason == "does not name" else "fixed"
    fix, = rdmadiag.json("known", "aaaaaaa", "--kernel", kernel, "--changelog", path, env=env)["known_issues"]
    assert fix["status"] == status and reason in fix["status_reason"]
    assert bool(found(rdmadiag, env, crash(kernel + " #1"), "--changelog", path)[0]) == (status == "affected")


def test_the_wrong_changelog_is_refused(rdmadiag, env, tmp_path):
    path = tmp_path / "changelog"
    path.write_text("hello (2.10-3) unstable; urgency=medium\n\n  * Add a test.\n")
    done = rdmadiag.run("known", "--kernel", "6.1.0-5-amd64", "--changelog", path, env=env, status=2)
    assert "names no RDMA fix" in done.stderr


@pytest.mark.parametrize("words, wanted", [
    ("ib_ring_put", "ee aa ff dd"), ("ib_ring_put+0x10/0x80 leak", "dd"), ("irdma hang", "22"), ("b" * 40, "aa"),
    ("--kernel 6.1.10 --ulp core", "ee aa 11 dd"),
])
def test_search(rdmadiag, env, words, wanted):
    fixes = [fix for fix in rdmadiag.json("known", *words.split(), env=env)["known_issues"] if "failure" in fix]
    assert " ".join(fix["fix_commits"][0][:2] for fix in fixes) == wanted


def test_a_kernel_is_told_how_many_fixes_it_lacks(rdmadiag, env):
    text = rdmadiag.text("known", "--kernel", "6.1.10", "--ulp", "core", env=env)
    assert "lacks 2, may lack 2 more, and has or does not need 1" in text
    assert "id unconfirmed" in rdmadiag.text("known", "eeeeeeeeeeee", env=env)


@pytest.mark.parametrize("content, phrase", [
    ("hello\n", "does not start with"), (f"rdmadiag-fixes 1 2099-01-01\n{ROWS[0][:-9]}", "line 2"),
    (f"rdmadiag-fixes 1 2001-01-01\n{ROWS[0]}\n", "which are newer")], ids=["other", "cut", "old"])
def test_a_bad_catalogue_is_named_and_the_built_in_one_used(rdmadiag, tmp_path, content, phrase):
    (tmp_path / "fixes").write_text(content)
    done = rdmadiag.run("known", "CVE-2024-47696", env={"RDMADIAG_FIXES": str(tmp_path / "fixes")})
    assert phrase in done.stderr and "86dfdd828890" in done.stdout


def test_the_built_in_catalogue(rdmadiag, root):
    """The expected values are those of the CVE record."""
    fix, = rdmadiag.json("known", "CVE-2024-47696", "--kernel", "6.6.50")["known_issues"]
    assert fix["fix_commits"][0] == "86dfdd828890" and "6.6.54" in fix["fixed_in"] and fix["status"] == "affected"
    path = root / "vendor_tables/fixes/kernel-fixes.tsv"
    built_in = rdmadiag.run("known", "--kernel", "5.4.0", "--json")
    loaded = rdmadiag.run("known", "--kernel", "5.4.0", "--json", env={"RDMADIAG_FIXES": str(path)})
    assert (loaded.stdout, loaded.stderr) == (built_in.stdout, "") and len(path.read_text().splitlines()) > 1500
