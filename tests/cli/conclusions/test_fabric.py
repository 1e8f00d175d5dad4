"""`fabric` on saved output in the shapes of real hardware, and what a fabric adds to a diagnosis."""
import textwrap

import pytest
from tool_output import iblinkinfo, ibqueryerrors, perfquery

NARROW = ("1X", "53.125", "Could be 4X")


def fabric(rdmadiag, text):
    return rdmadiag.json("fabric", "-", stdin=text)


def flagged(report):
    return {(link["ends"][0]["name"], link["ends"][0].get("port")): (link["result"], link["problems"][0]["id"])
            for link in report["links"] if link["result"] != "pass"}


def opensm(*lines):
    return "".join(f"{time} 621487 [C5A476C0] 0x02 -> {text}\n" for time, text in lines)


def outage(time):
    port = "port with GUID:0xb8599f0300000002 LID range"
    return opensm((time, f"drop_mgr_remove_port: Removed {port} [102, 102] of node:node02 mlx5_0"),
                  (time, f"state_mgr_report_new_ports: Discovered new {port} [102,102] of node: node02 mlx5_0"))


def nccl(host, lid):
    return (f"{host}:100:200 [0] transport/net_ib.cc:1296 NCCL WARN NET/IB : Got completion from peer "
            f"node{lid - 100:02}<4711> with error 12, opcode 0, len 0, vendor err 129 (Recv)\n")


def ucx(host, lid):
    return (f"[{host}:4242 :0:4242] ib_mlx5_log.c:177  Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend "
            f"0x81 hw_synd 0/0)\n[{host}:4242 :0:4242] ib_mlx5_log.c:177  RC QP 0x1a2 wqe[0]: SEND --e [inl len 10] "
            f"[rqpn 0x99 dlid={lid} sl=0 port=1 src_path_bits=0]\n")


def test_each_cable_once_by_both_ends(rdmadiag):
    report = fabric(rdmadiag, iblinkinfo(rates={(2, 3): NARROW}))
    assert len(report["links"]) == 10
    assert report["links"][0]["ends"] == [
        {"name": "leaf2", "guid": "0x7cfe900300100002", "port": 3, "lid": 2, "type": "switch"},
        {"name": "node07 mlx5_0", "guid": "0xb8599f0300000007", "port": 1, "lid": 107, "type": "adapter"}]


def test_a_healthy_fabric_is_quiet_and_says_what_was_not_checked(rdmadiag):
    text = rdmadiag.text("fabric", "--check", "-", stdin=iblinkinfo())
    assert text.startswith("No cable needs attention, as far as") and "leaf" not in text and "ibqueryerrors" in text
    rdmadiag.run("fabric", "--check", "-", stdin=iblinkinfo(rates={(1, 1): NARROW}), status=1)


@pytest.mark.parametrize("rates, expected", [
    ({(1, 2): ("4X", "25.78125", "")}, []),
    ({(1, 2): ("2X", "53.125", "")}, []),
    ({(leaf, port): ("4X", "25.78125", "Could be 53.125 Gbps") for leaf in (1, 2) for port in range(1, 6)}, []),
    ({(1, 2): None}, []),
    ({(1, 2): ("4X", "2.5", "Could be 53.125 Gbps")}, [("leaf1", 2)]),
    ({(1, port): ("2X", "53.125", "Could be 4X") for port in (1, 2, 3)}, [("leaf1", 1), ("leaf1", 2), ("leaf1", 3)]),
    ({(2, 5): ("4X", "14.0625", "Could be 53.125 Gbps")}, [("leaf2", 5)]),
], ids=["older adapter", "split port", "slower cables throughout", "empty port", "slow", "several", "uplink"])
def test_only_a_link_below_its_siblings_and_its_own_best_is_degraded(rdmadiag, rates, expected):
    assert flagged(fabric(rdmadiag, iblinkinfo(rates=rates))) == dict.fromkeys(expected, ("fail", "degraded"))


@pytest.mark.parametrize("counters, expected", [
    ({"LinkDownedCounter": 3, "PortXmitWait": 4294967295, "PortRcvSwitchRelayErrors": 65535, "VL15Dropped": 900}, None),
    ({"SymbolErrorCounter": 40}, ("warn", "errors")),
    ({"SymbolErrors": 4000}, ("fail", "errors")),
    ({"LinkErrorRecoveryCounter": 255}, ("fail", "errors")),
    ({"PortRcvErrors": "70000 (68.359K)"}, ("fail", "errors")),
    ({"PortXmitDiscards": 65535}, ("warn", "discards")),
    ({"PortRcvRemotePhysicalErrors": 500}, ("warn", "upstream_errors")),
])
def test_totals(rdmadiag, counters, expected):
    report = fabric(rdmadiag, ibqueryerrors(2, 1, **counters) + iblinkinfo())
    assert flagged(report) == ({("leaf2", 1): expected} if expected else {})


def test_perfquery_finds_its_cable_by_lid_and_twice_gives_a_rise(rdmadiag):
    readings = perfquery(103, SymbolErrorCounter=1) + perfquery(103, SymbolErrorCounter=6)
    report = fabric(rdmadiag, readings + iblinkinfo())
    assert flagged(report) == {("leaf1", 3): ("warn", "errors")}
    assert "rose by 5" in report["links"][0]["problems"][0]["text"]


def test_flapping_needs_outages_close_together(rdmadiag):
    def after(*times):
        return flagged(fabric(rdmadiag, iblinkinfo() + "".join(map(outage, times))))

    assert after("Mar 02 10:00:00", "Mar 09 10:00:00", "Mar 16 10:00:00", "Mar 16 10:10:00") == {}
    assert after("Mar 02 10:00:00", "Mar 02 13:00:00", "Mar 02 16:00:00") == {("leaf1", 2): ("warn", "flapping")}
    assert after("Mar 02 10:00:00", "Mar 02 10:01:00", "Mar 02 10:09:00") == {("leaf1", 2): ("fail", "flapping")}


@pytest.mark.parametrize("lines, problem", [
    ([f"osm_spst_rcv_process: Switch 0x7cfe900300100001 MF0;leaf1:MQM8700/U1 port 5 changed state from {change}"
      for change in ("ACTIVE to DOWN", "DOWN to INIT") * 3], "flapping"),
    (["log_trap_info: Received Generic Notice type:1 num:129 (Local Link integrity threshold reached) Producer:2 "
      "(Switch) from LID:1 Port 5 TID:0x0000000000000011"], "errors"),
    (['perfmgr_log_errors: ERR 5431: SymbolErrorCounter : 900 : node "leaf1" (NodeGUID: 0x7cfe900300100001) : port 5']
     * 2, "errors"),
])
def test_other_lines_of_opensm_name_the_port(rdmadiag, lines, problem):
    report = fabric(rdmadiag, iblinkinfo() + opensm(*(("Mar 02 10:00:00", line) for line in lines)))
    assert list(flagged(report).values()) == [("fail", problem)]
    assert [end["port"] for end in report["links"][0]["ends"] if end["name"] == "leaf1"] == [5]


def test_sminfo(rdmadiag):
    def problems(text):
        return [problem["id"] for problem in fabric(rdmadiag, iblinkinfo() + text)["problems"]]

    def manager(number, state):
        return (f"sminfo: sm lid {100 + number} sm guid 0xb8599f030000000{number}, activity count 9 priority 0 "
                f"state {state}\n")

    assert problems(manager(1, "3 SMINFO_MASTER") + manager(2, "2 SMINFO_STANDBY")) == []
    assert problems(manager(2, "2 SMINFO_STANDBY")) == []
    assert problems(manager(1, "3 SMINFO_MASTER") + manager(2, "3 SMINFO_MASTER")) == ["duplicate_subnet_manager"]
    assert problems("sminfo: iberror: failed: query\n") == ["no_subnet_manager"]


@pytest.mark.parametrize("width", [60, 72, 80])
def test_wrapped_output_is_read_or_called_incomplete(rdmadiag, width):
    text = iblinkinfo(rates={(2, 3): NARROW})
    for wrapped in ("\n".join(textwrap.fill(line, width) for line in text.splitlines()),
                    "\n".join(line[at:at + width] for line in text.splitlines() for at in range(0, len(line), width))):
        report = fabric(rdmadiag, wrapped)
        assert set(flagged(report)) <= {("leaf2", 3), ("node07 mlx5_0", 1)}
        assert report["incomplete"] or (flagged(report) and len(report["links"]) == 10)


@pytest.mark.full
def test_output_cut_anywhere_blames_no_cable(rdmadiag, tmp_path):
    text = iblinkinfo()
    (tmp_path / "whole").write_text(text)
    for cut in range(120, len(text), 173):
        for part in text[:cut], text[cut:]:
            (tmp_path / "part").write_text(part)
            assert flagged(rdmadiag.json("fabric", tmp_path / "whole", tmp_path / "part")) == {}, part


def test_other_input_is_refused_by_name(rdmadiag, tmp_path):
    (tmp_path / "notes").write_text("nothing of the kind\n")
    assert "notes holds no output of iblinkinfo" in rdmadiag.run("fabric", tmp_path / "notes", status=2).stderr
    assert "missing" in rdmadiag.run("fabric", tmp_path / "missing", status=2).stderr
    assert "--interval is for a sweep" in rdmadiag.run("fabric", "--interval", "1", tmp_path / "notes", status=2).stderr


def test_a_node_without_a_description_is_redacted(rdmadiag):
    text = iblinkinfo(rates={(1, 1): NARROW}, names={"node01 mlx5_0": ""})
    assert "b8599f03" in rdmadiag.json("fabric", "-", stdin=text)["links"][0]["ends"][1]["name"]
    assert "b8599f03" not in rdmadiag.run("fabric", "-", "--redact", "--json", stdin=text).stdout


def test_a_description_stays_text_and_is_redacted(rdmadiag, tmp_path):
    text = iblinkinfo(rates={(1, 1): NARROW, (1, 2): NARROW}, names={"node01 mlx5_0": "<script>x</script> mlx5_0"})
    rdmadiag.run("fabric", "-", "--html", tmp_path / "page.html", stdin=text)
    page = (tmp_path / "page.html").read_text()
    assert "<script>" not in page and page.count("class='cable fail'") == 2 and "node03" not in page
    report = rdmadiag.run("fabric", "-", "--redact", "--json", stdin=text).stdout
    assert not any(secret in report for secret in ("node02", "leaf1", "b8599f03", "7cfe9003"))


def diagnose(rdmadiag, tmp_path, *texts):
    for number, text in enumerate(texts):
        (tmp_path / f"input{number}").write_text(text)
    return rdmadiag.json("diagnose", *(tmp_path / f"input{number}" for number in range(len(texts))))


def test_a_lid_becomes_a_host_and_a_switch_port(rdmadiag, tmp_path):
    incident, = diagnose(rdmadiag, tmp_path, ucx("node01", 107), iblinkinfo())["incidents"]
    assert (incident["peer"], incident["peer_host"]) == ("lid:107", "node07")
    assert (incident["switch_port"], incident["peer_switch_port"]) == ("leaf1 port 1", "leaf2 port 3")
    assert incident["causes"][0]["confidence"] == "possible"


def test_the_peers_bad_cable_is_the_cause_and_an_unrelated_one_is_not(rdmadiag, tmp_path):
    errors = ibqueryerrors(2, 3, SymbolErrorCounter=65535) + ibqueryerrors(2, 1, SymbolErrorCounter=65535)
    job, other = diagnose(rdmadiag, tmp_path, ucx("node01", 107), iblinkinfo() + errors)["incidents"]
    cause = job["causes"][0]
    assert (cause["class"], cause["confidence"]) == ("link", "likely") and "leaf2 port 3 <-> node07" in cause["fix"]
    assert "node05" not in str(job) and "leaf2 port 1 <-> node05" in other["summary"]


def test_the_switch_that_failed_hosts_share(rdmadiag, tmp_path):
    def ports_down(*numbers):
        return "".join(f"2024-03-02T10:00:0{n} node0{n} kernel: mlx5_core 0000:3b:00.0 ib0: Link down\n"
                       for n in numbers)

    report = diagnose(rdmadiag, tmp_path, ports_down(5, 6, 8), iblinkinfo())
    assert "switch leaf2" in report["verdict"]
    assert [(suspect["host"], suspect["action"]) for suspect in report["suspects"]] == [("leaf2", "check_fabric")]
    assert [incident["causes"][0]["id"] for incident in report["incidents"]] == ["shared-switch"] * 3
    assert "shared-switch" not in str(diagnose(rdmadiag, tmp_path, ports_down(1, 6, 8), iblinkinfo()))

    report = diagnose(rdmadiag, tmp_path, nccl("node01", 105) + nccl("node02", 106) + nccl("node03", 108), iblinkinfo())
    assert "switch leaf2" in report["verdict"] and report["incidents"][0]["causes"][0]["id"] == "shared-switch"
    # A small job on one switch proves nothing against the switch.
    report = diagnose(rdmadiag, tmp_path, nccl("node01", 102) + nccl("node02", 101), iblinkinfo())
    assert all(incident["causes"][0]["id"] != "shared-switch" for incident in report["incidents"])
