"""Memory follows the job, and running out of it is called by its name."""
import json

import pytest
from caps import capped
from fake_dump import dump_of_log
from logs import nccl_failed, syslog


def snapshot_with_qps(root, tmp_path, count):
    snapshot = json.loads((root / "examples/snapshot-before.json").read_text())
    device = snapshot["devices"][0]["name"]
    snapshot["qps"] = [{"device": device, "port": 1, "qpn": qpn, "type": "RC", "state": "RTS",
                        "owner": "job" if qpn else "the_first_job_of_all", "peer": f"192.0.2.{qpn // 400}"}
                       for qpn in range(count)]
    (tmp_path / "qps.json").write_text(json.dumps(snapshot))
    return tmp_path / "qps.json"


def test_a_long_table_has_one_heading_and_lines_up(rdmadiag, root, tmp_path):
    lines = rdmadiag.run("qps", "--from", snapshot_with_qps(root, tmp_path, 12000)).stdout.splitlines()
    [heading] = [line for line in lines if "OWNER" in line]
    rows = [line for line in lines if "192.0.2." in line]
    assert [int(row.split()[1]) for row in rows] == list(range(12000))
    assert {row.index("192.0.2.") for row in rows} == {heading.index("PEER")}


@pytest.mark.resources
@pytest.mark.full
def test_100000_qps_are_listed_in_96_mib(rdmadiag, root, tmp_path):
    shown = rdmadiag.run("qps", "--from", snapshot_with_qps(root, tmp_path, 100000), **capped(96, 20)).stdout
    assert shown.count("192.0.2.") == 100000


@pytest.mark.resources
@pytest.mark.full
def test_the_page_of_5000_hosts_is_made_in_96_mib(rdmadiag, tmp_path):
    log = "".join(syslog((number / 1000, nccl_failed(f"node{number}", "192.0.2.7")), host=f"node{number}")
                  for number in range(5000))
    rdmadiag.run("log", "--html", tmp_path / "page.html", stdin=log, **capped(96, 30))
    assert (tmp_path / "page.html").read_text().count("<circle") >= 5000


@pytest.mark.resources
@pytest.mark.full
def test_a_sound_dump_is_never_called_damaged_for_lack_of_memory(rdmadiag, tmp_path):
    (tmp_path / "vmcore").write_bytes(dump_of_log("900 Kernel panic - not syncing: on purpose"))
    runs = [rdmadiag.run("vmcore", tmp_path / "vmcore", status=None, **capped(size, 10)) for size in range(3, 40, 2)]
    assert {done.returncode for done in runs} == {0, 2}
    assert all("out of memory" in done.stderr if done.returncode else "on purpose" in done.stdout for done in runs)
