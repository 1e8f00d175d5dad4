"""scripts/update-fixes, on an invented CVE record, list archive and changelog."""
import json
import os
import subprocess

SUBJECT = "RDMA/cm: Fix a crash in the timer"
PATCH = """\
Message-ID: <patch@example.org>

BUG: kernel NULL pointer dereference, address: 0000000000000008
RIP: 0010:cm_fire+0x1/0x9 [ib_cm]
Call Trace:
 ? cm_stale+0x1/0x9 [ib_cm]
 cm_expire+0x1/0x9 [ib_cm]
 cm_tick.isra.0+0x1/0x9 [ib_cm]

Fixes: 0123456789ab ("RDMA/cm: Add a timer")
---
diff --git a/drivers/infiniband/core/cm.c b/drivers/infiniband/core/cm.c
--- a/drivers/infiniband/core/cm.c
+++ b/drivers/infiniband/core/cm.c
@@ -1,5 +1,6 @@ static void cm_before(void)
 }

 static void cm_arm(void)
 {
+\tcheck();
"""
PULL = """\
To: torvalds@example.org

  Linux 6.4-rc1 (2023-05-07 13:34:35 -0700)

A Developer (2):
      RDMA/cm: Fix a crash in the timer
      RDMA/cm: Add a feature
"""


def commit(repository, files, subject, date="2023-05-01T12:00:00Z"):
    for name, text in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    for words in (["init", "-q"], ["checkout", "-qB", "master"], ["add", "."], ["commit", "-qm", subject]):
        subprocess.run(["git", "-c", "user.name=A Developer", "-c", "user.email=a@example.org", *words], check=True,
                       cwd=repository, env={**os.environ, "GIT_AUTHOR_DATE": date})


def test_the_sources_are_joined_into_rows_that_the_program_reads(rdmadiag, root, tmp_path):
    record = {"title": "xprtrdma: Fix a leak", "descriptions": [{"value": "Resolved:\n\nxprtrdma: Fix a leak"}],
              "affected": [{"programFiles": ["net/sunrpc/xprtrdma/verbs.c"]}]}
    commit(tmp_path / "cves", {
        "cve/published/2030/CVE-2030-2.json": json.dumps({"containers": {"cna": record}}),
        "cve/published/2030/CVE-2030-2.dyad": f"5.8:0123456789ab:6.1.5:{'b' * 40}\n5.8:0123456789ab:6.2:{'a' * 40}\n",
    }, "records")
    archive = tmp_path / "linux-rdma"
    commit(archive, {"m": PATCH}, f"[PATCH v2] {SUBJECT}")
    commit(archive, {"m": PATCH + "\n"}, "[PATCH] RDMA/cm: Fix what was never merged")
    commit(archive, {"m": PULL}, "[GIT PULL] fixes", "2023-05-18T12:00:00Z")
    changelog = tmp_path / "changelog"
    changelog.write_text(f"    https://www.kernel.org/pub/linux/kernel/v6.x/ChangeLog-6.1.31\n    - {SUBJECT}\n")

    text = subprocess.run([root / "scripts/update-fixes", "--cves", tmp_path / "cves", "--lists", archive,
                           "--changelogs", changelog], check=True, capture_output=True, text=True).stdout
    heading, *lines = [line.split("\t") for line in text.splitlines() if not line.startswith("#")]
    assert heading == ["rdmadiag-fixes 1 2023-05-18"] and "timer" not in text
    assert [line[1:7] for line in lines] == [
        ["a" * 12 + " " + "b" * 12, "CVE-2030-2", "all-branches", "leak", "5.8", "6.2 6.1.5"],
        ["", "", "", "crash", "5.8", "6.4-rc3 6.1.31"]]
    assert (lines[1][10], lines[1][12]) == ("cm_arm", "null-pointer: cm_fire cm_expire cm_tick")

    (tmp_path / "fixes.tsv").write_text(text.replace("2023-05-18", "2099-01-01"))
    fix, = rdmadiag.json("known", "cm_arm", "--kernel", "4.18.0-1.el8", "--changelog", changelog,
                         env={"RDMADIAG_FIXES": str(tmp_path / "fixes.tsv")})["known_issues"]
    assert (fix["status"], fix["source"]) == ("fixed", "https://lore.kernel.org/all/patch@example.org/")
