"""Live commands on a host whose files block. The lab does the same with real drivers."""
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from doctor_host import Host

TIMEOUT = 4


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("stall") / "stall_reads.so"
    subprocess.run(["gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", path, Path(__file__).parent / "stall_reads.c"],
                   check=True)
    return path


@pytest.fixture
def journal(tmp_path):
    (tmp_path / "journal").touch()
    return tmp_path / "journal"


@pytest.fixture
def stalling(tmp_path, library, journal):
    host = Host(tmp_path / "root")
    host.add_process(4242)

    def environment(files, seconds=60):
        return {**host.env, "LD_PRELOAD": str(library), "STALL_FILES": files, "STALL_SECONDS": str(seconds),
                "STALL_JOURNAL": str(journal), "RDMADIAG_TIMEOUT": str(TIMEOUT),
                "ASAN_OPTIONS": "verify_asan_link_order=0"}
    return environment


def in_time(rdmadiag, *words, **options):
    start = time.monotonic()
    report = rdmadiag.json(*words, **options)
    assert time.monotonic() - start < TIMEOUT + 2
    return report


def silent(report):
    return sorted(gap["subject"] for gap in report["gaps"] if "adapter does not answer" in gap["cause"])


@pytest.mark.full
def test_stalled_adapters_are_named_together_and_asked_once(rdmadiag, stalling, journal):
    report = in_time(rdmadiag, "ports", env=stalling("*/mlx5_[013]/ports/1/@(state|rate|lid)"))
    assert silent(report) == ["mlx5_0", "mlx5_1", "mlx5_3"] and len(report["gaps"]) == 3
    assert [port.get("state") for port in report["ports"]] == [None, None, "ACTIVE", None]
    assert len(journal.read_text().splitlines()) == 3


def test_doctor_fails_the_host_and_a_snapshot_keeps_why(rdmadiag, stalling, tmp_path):
    env = stalling("*/mlx5_2/ports/1/counters/*")
    rdmadiag.run("snapshot", tmp_path / "saved", "--interval", 0.1, env=env)
    checks = rdmadiag.json("doctor", "--from", tmp_path / "saved", status=1)["checks"]
    assert [(check["id"], check["subject"]) for check in checks if check["result"] == "fail"] == [
        ("device_health", "mlx5_2")]


@pytest.mark.full
def test_a_blocked_process_file_condemns_no_adapter(rdmadiag, stalling):
    report = in_time(rdmadiag, "snapshot", "--pid", 4242, "--interval", 0, env=stalling("*/proc/4242/environ"))
    assert [gap["subject"] for gap in report["gaps"] if gap["kind"] == "timeout"] == ["/proc/4242/"]
    assert silent(report) == [] and {port["state"] for port in report["ports"]} == {"ACTIVE"}


@pytest.mark.full
def test_a_slow_adapter_is_cut_short_but_not_condemned(rdmadiag, stalling):
    report = in_time(rdmadiag, "ports", env=stalling("*/mlx5_0/ports/1/!(link_layer|gid*)", seconds=0.45))
    assert [gap["subject"] for gap in report["gaps"] if "too slowly" in gap["cause"]] == ["mlx5_0"]
    assert silent(report) == [] and report["ports"][0]["state"] == "ACTIVE"


@pytest.mark.full
def test_a_host_on_which_everything_blocks_still_gets_an_answer(rdmadiag, stalling):
    report = in_time(rdmadiag, "devices", env=stalling("*/root/*"))
    assert report["devices"] == [] and "time ran out" in report["gaps"][-1]["cause"]


@pytest.mark.full
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait(rdmadiag, stalling, journal, number):
    env = {**os.environ, **stalling("*/ports/1/state"), "RDMADIAG_TIMEOUT": "300"}
    with subprocess.Popen([rdmadiag.path, "ports"], env=env, stderr=subprocess.PIPE, text=True) as ports:
        while not journal.read_text():
            time.sleep(0.05)
        ports.send_signal(number)
        assert "interrupted" in ports.communicate(timeout=10)[1] and ports.returncode == 2


@pytest.mark.full
def test_watch_says_it_once_and_asks_no_more(rdmadiag, stalling, journal):
    done = rdmadiag.run("watch", "--json", "--interval", 0.1, "--duration", 1, env=stalling("*/mlx5_1/ports/1/state"))
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(event["rule"], event["device"]) for event in events] == [("watch.no_answer", "mlx5_1")]
    assert len(journal.read_text().splitlines()) == 1
    assert rdmadiag.incidents(done.stdout)[0]["causes"][0]["class"] == "firmware"
