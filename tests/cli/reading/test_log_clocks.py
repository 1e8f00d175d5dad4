"""Clocks that change or differ, and links that fall while a host starts."""
import datetime
import os

import pytest
from logs import PORT_DOWN, PORT_UP, RECONNECTED, RECONNECTING, dmesg, nccl_failed, nvme_failed


@pytest.mark.parametrize("before, after", [("Oct 27 02:59", "Oct 27 02:00"), ("Nov  3 01:59", "Nov  3 01:00"),
                                           ("Mar 31 01:59", "Mar 31 03:00"), ("Mar 10 01:59", "Mar 10 03:00"),
                                           ("Sep 29 01:59", "Sep 29 03:00"), ("Oct  6 01:59", "Oct  6 03:00")])
def test_summer_time_splits_no_incident(rdmadiag, tmp_path, before, after):
    entries = [(f"{before}:56", PORT_DOWN), (f"{after}:02", nvme_failed(12)), (f"{after}:03", RECONNECTING),
               (f"{after}:12", PORT_UP), (f"{after}:16", RECONNECTED)]
    path = tmp_path / "messages"
    path.write_text("".join(f"{stamp} alpha kernel: {line}\n" for stamp, line in entries))
    os.utime(path, (0, datetime.datetime(2024, 12, 1).timestamp()))
    [incident] = rdmadiag.incidents("", path)
    assert incident["trigger"]["line"] == 1 and incident["recovered_after"] == 20


def test_an_hour_is_an_hour_on_other_days(rdmadiag):
    log = f"2024-03-24 01:59:56 alpha kernel: {PORT_DOWN}\n2024-03-24 03:00:16 alpha kernel: {PORT_UP}\n"
    assert rdmadiag.incidents(log)[0]["recovered_after"] == 3620


@pytest.mark.parametrize("clock, wanted", [
    ("11:20:08", "2 h earlier by its own clock: the same moment, if the logs keep different time zones"),
    ("03:50:08", "5.5 h later"), ("11:35:08", "logged no error within ten minutes")])
def test_a_job_in_local_time_beside_a_kernel_in_utc(rdmadiag, tmp_path, clock, wanted):
    (tmp_path / "job").write_text("".join(f"[2024-10-06 {clock}] {nccl_failed(host, '192.0.2.7')}\n" for host in "abc"))
    (tmp_path / "kernel").write_text(f"2024-10-06T09:20:00+00:00 node07 kernel: {PORT_DOWN}\n")
    (tmp_path / "hosts").write_text("192.0.2.7 node07\n")
    [suspect] = rdmadiag.json("log", "--hosts", "hosts", "job", "kernel", cwd=tmp_path)["suspects"]
    assert suspect["host"] == "node07" and wanted in suspect["text"]


def test_a_link_that_falls_at_boot_and_never_returns_is_mentioned(rdmadiag):
    assert "went down at boot and never came up" in rdmadiag.text("log", stdin=dmesg((47, PORT_DOWN)))
    assert [line["line"] for line in rdmadiag.json("log", stdin=dmesg((47, PORT_DOWN)))["links_never_up"]] == [1]
    assert "never came up" not in rdmadiag.text("log", stdin=dmesg((47, PORT_DOWN), (50, PORT_UP)))
