"""The model of link loss against real kernels: `replay --live`, then NVMe-oF and NFS. One boot feeds every test."""
import re
from collections import namedtuple
from pathlib import Path

import pytest

# Each outage is far from the longest that its settings survive, so that a loaded machine gives the same verdict.
# name: options, the send queue's statuses, the receive queue's
GRID = {
    "t16-r5-long": ("--timeout 16 --retry 5 --outage 8", [12, 5, 5], []),
    "t17-r2-long": ("--timeout 17 --retry 2 --outage 8", [12, 5, 5], []),
    "t14-r6-long": ("--timeout 14 --retry 6 --outage 8 --outstanding 5", [12, 5, 5, 5, 5], []),
    "t18-r0-long": ("--timeout 18 --retry 0 --outage 8 --outstanding 1", [12], []),
    "t18-r6-short": ("--timeout 18 --retry 6 --outage 0.5", [0, 0, 0], []),
    "t19-r3-short": ("--timeout 19 --retry 3 --outage 1", [0, 0, 0], []),
    "t14-r7-long": ("--timeout 14 --retry 7 --outage 3", [0, 0, 0], []),
    "t14-r7-endless": ("--timeout 14 --retry 7 --set until=3", [], []),
    "t0": ("--timeout 0 --retry 3 --outage 0.5 --set until=3", [], []),
    "one-way": ("--timeout 16 --retry 3 --fault one-way --set receives=2 --set operation=send", [12, 5, 5], [5, 5]),
    "replies-lost": ("--timeout 16 --retry 3 --fault replies-lost --set operation=read", [12, 5, 5], []),
    "dead-peer": ("--timeout 16 --retry 5 --fault dead-peer --outage 0.2", [12, 5, 5], []),
    "rnr-exceeded": ("--timeout 20 --fault no-receive --set rnr_retry=2 --set min_rnr_timer=0", [13, 5, 5], []),
    "rnr-endless": ("--timeout 20 --fault no-receive --outage 1 --set min_rnr_timer=28", [0, 0, 0], []),
    "flap": ("/flap.scenario", [0] * 6, []),
}
FLAP = b"rdmadiag-scenario 1\ntimeout 17\nretry 6\nfault flap for 0.3 every 3.5 times 2\n"
AT_ONCE = 4

Case = namedtuple("Case", "path ulp fault outage settings survives error")
STORAGE = {
    "nvme-blip": Case(1, "nvme", "one-way", 3, {"keep_alive_tmo": 60}, True, False),
    "nvme-reconnect": Case(2, "nvme", "port-down", 14, {"keep_alive_tmo": 4, "reconnect_delay": 2}, False, False),
    "nvme-ctrl-loss": Case(3, "nvme", "port-down", 32,
                           {"keep_alive_tmo": 4, "reconnect_delay": 2, "ctrl_loss_tmo": 4}, False, True),
    "nvme-fast-fail": Case(4, "nvme", "silent", 22, {"keep_alive_tmo": 4, "fast_io_fail_tmo": 3}, False, True),
    "nvme-multipath": Case(5, "nvme", "silent", 22, {"keep_alive_tmo": 4, "paths": 2}, False, False),
    "nfs-blip": Case(7, "nfs", "one-way", 0.3, {"mount": "hard"}, True, False),
    "nfs-retry-exceeded": Case(8, "nfs", "silent", 24, {"mount": "hard"}, False, False),
    "nfs-hard": Case(9, "nfs", "port-down", 20, {"mount": "hard", "timeo": 40, "retrans": 1}, False, False),
    "nfs-soft": Case(10, "nfs", "silent", 24, {"mount": "soft", "timeo": 40, "retrans": 1}, False, True),
}

LIVE_SCRIPT = """
host_settings() { ip -o addr; ip route show table all; ip rule; ip neigh; tc qdisc; ls /sys/class/infiniband
    grep . /proc/sys/net/ipv4/conf/all/* /proc/sys/net/ipv4/conf/default/* || true; }
live="rdmadiag replay --live --timeout 14 --retry 1"

record unprivileged as_nobody $live
loader=$(cat /proc/sys/kernel/modprobe)
echo /bin/false >/proc/sys/kernel/modprobe
record without-rdma $live
modprobe -a ib_core veth
record without-netem $live
modprobe sch_netem
record without-rxe $live
echo "$loader" >/proc/sys/kernel/modprobe
record interfaces-after-errors ls /sys/class/net

echo 1 >/proc/sys/net/ipv4/conf/all/rp_filter
record text rdmadiag replay retry-exceeded --live
add_device mine 192.0.2.9
ip addr flush dev minen scope link; ip addr flush dev minep scope link
record host-before host_settings
rdmadiag replay --live --retry 7 --set until=600 >/tmp/interrupted 2>&1 &
wait_until 60 sh -c 'rdma res show qp | grep -q "type RC"'
sleep 1
kill -INT $!
wait $! || echo "status $?" >>/tmp/interrupted
record interrupted cat /tmp/interrupted
record host-interrupted host_settings
{grid}
record host-after host_settings
echo 0 >/proc/sys/net/ipv4/conf/all/rp_filter
"""


def grid_script():
    lines = [f"record {name} rdmadiag replay --live --json {row[0]} &" for name, row in GRID.items()]
    return "\n".join("\n".join([*lines[first:first + AT_ONCE], "wait"]) for first in range(0, len(lines), AT_ONCE))


def storage_script():
    setup, losses = [". /link_loss.sh", "modprobe bridge", "for n in $(seq 10); do add_path $n; done", "serve_nfs"], []
    for name, case in STORAGE.items():
        path, server = case.path, f"10.{case.path}.0.2"
        options = ",".join(value if key == "mount" else f"{key}={value}"
                           for key, value in case.settings.items() if key != "paths")
        if case.ulp == "nfs":
            setup.append(f"mount_path {path} {options}")
            action = f"mkdir /mnt/{path}/{name}"
        else:
            setup += [f"serve_nvme {path} {server}", f"connect_nvme {path} {server} {options}",
                      f"wait_until 30 disk_of {path}", f"disk{path}=$(disk_of {path})", f"read_block $disk{path}"]
            action = f"read_block $disk{path}"
        if "paths" in case.settings:
            setup += [f"share_subsystem {path + 1} {path}", f"connect_nvme {path} 10.{path + 1}.0.2 {options}"]
        loss = f"lose_under {name} {path} {case.fault} {case.outage} {action}"
        if case.survives:  # alone, so that the others' work cannot stretch a short outage
            setup.append(loss)
        else:
            losses.append(f"{loss} &\nsleep 0.5")
    return "\n".join([*setup, *losses, "wait", "record dmesg dmesg"])


@pytest.fixture(scope="session")
def guest(lab, kernel_name):
    functions = (Path(__file__).parent / "guest" / "link_loss.sh").read_bytes()
    return lab.boot(kernel_name, LIVE_SCRIPT.replace("{grid}", grid_script()) + storage_script(), modules=["bridge"],
                    files={"link_loss.sh": functions, "flap.scenario": FLAP})


def statuses(timeline, side):
    return [event["wc_status"] for event in timeline if event["kind"] == "completion" and event["side"] == side]


@pytest.mark.parametrize("name", GRID)
def test_order_and_verdict_match(guest, name):
    _, sends, receives = GRID[name]
    predicted = guest[name].json()
    observed = predicted["observed"]
    for run in (observed, predicted):
        assert (statuses(run["timeline"], "requester"), statuses(run["timeline"], "responder")) == (sends, receives)
        assert run["survives"] == (not any(sends)) == (not run["application_error"])
        assert run["still_waiting"] == (not sends)
    assert observed["same_verdict"] and observed["same_order"]
    assert observed["stall"] >= 0.8 * predicted["stall_min"]


def test_live_says_first_what_it_creates(guest):
    text = " ".join(guest["text"].stdout.split())
    assert re.match(r"This will create the veth pair rdiag\d+a .* load veth, sch_netem, rdma_rxe", text)
    assert re.search(r"Predicted fails 1\.61 s gets an error Observed fails [\d.]+ s gets an error", text)
    assert "This will create" in guest["t0"].stderr


@pytest.mark.parametrize("name, lack", [("unprivileged", "lacks root"), ("without-rdma", "rdma_rxe"),
                                        ("without-netem", "lacks netem"), ("without-rxe", "lacks Soft-RoCE")])
def test_live_says_what_it_lacks(guest, name, lack):
    assert guest[name].status == 2 and lack in guest[name].stderr


def test_live_leaves_the_host_as_it_was(guest):
    assert guest["interfaces-after-errors"].stdout.split() == ["lo"]
    assert "interrupted; the scratch devices are removed\nstatus 2" in guest["interrupted"].stdout
    assert "192.0.2.9" in guest["host-before"].stdout
    assert guest["host-before"].stdout == guest["host-interrupted"].stdout == guest["host-after"].stdout


def replay_words(case, kernel_name, outage):
    settings = [f"--set={key}={value}" for key, value in {**case.settings, "kernel": kernel_name}.items()]
    return ["replay", "--provider=rxe", f"--ulp={case.ulp}", f"--fault={case.fault}", f"--outage={outage}", *settings]


def result_of(guest, name):
    return {key: values for key, *values in map(str.split, guest.text(f"{name}.result").splitlines())}


@pytest.mark.parametrize("name", STORAGE)
def test_storage_verdict_matches(rdmadiag, guest, kernel_name, name):
    case, result = STORAGE[name], result_of(guest, name)
    lost, restored, done = (float(result[key][0]) for key in ("lost", "restored", "done"))
    predicted = rdmadiag.json(*replay_words(case, kernel_name, restored - lost))
    print(f"{name}: stall {done - lost:.1f} s, predicted {predicted['stall']:.1f} s "
          f"({predicted['stall_min']:.1f} to {predicted['stall_max']:.1f})")
    assert result["before"]
    assert (result["before"] == result["after"]) == predicted["survives"] == case.survives
    assert (result["status"] != ["0"]) == predicted["application_error"] == case.error
    # Where in its cycle a reconnect catches the path's return is chance, and emulation is slow to connect.
    assert 0.7 * predicted["stall_min"] - 1 <= done - lost <= 1.2 * predicted["stall_max"] + 8


def messages(log, prefix):
    """Each kind of message once, in order, with its numbers and names taken out."""
    lines = (re.sub(r'\b(0x)?[\da-f]*\d[\da-f]*\b|".*"', "_", line.split(prefix)[1])
             for line in log.splitlines() if prefix in line)
    return list(dict.fromkeys(lines))


@pytest.mark.parametrize("name, real, simulated", [
    ("nvme-reconnect", "nvme nvme1: ", "nvme nvme0: "), ("nvme-ctrl-loss", "nvme nvme2: ", "nvme nvme0: "),
    ("nvme-fast-fail", "nvme nvme3: ", "nvme nvme0: "), ("nfs-hard", "server 10.9.0.2 ", "server 192.0.2.2 "),
    ("nfs-soft", "server 10.10.0.2 ", "server 192.0.2.2 ")])
def test_simulated_log_is_in_the_real_one(rdmadiag, guest, kernel_name, name, real, simulated):
    log = rdmadiag.run(*replay_words(STORAGE[name], kernel_name, STORAGE[name].outage), "--kernel-log").stdout
    expected = [line for line in messages(log, simulated) if not line.startswith("new ctrl")]
    if name == "nvme-reconnect":  # the path may return during the first attempt; nvme-ctrl-loss has these lines
        expected = [line for line in expected if not line.startswith(("rdma connection establishment", "Failed recon"))]
    if name == "nvme-fast-fail":  # the guest may have powered off before its reconnect
        expected = expected[:expected.index("failfast expired") + 1]
    assert expected and [line for line in messages(guest["dmesg"].stdout, real) if line in expected] == expected
