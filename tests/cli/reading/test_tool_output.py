"""Pasted output of a host's tools: alone, among log lines, under clush, in the shell and with --from."""
import itertools
import textwrap

import pytest
from tool_output import (DOWN, devlink_health, ethtool, iblinkinfo, ibqueryerrors, ibstat, ibstatus, ibv_devinfo,
                         labelled, lspci, mlxlink, perfquery, show_gids)

HEALTHY = {
    "ibstat": ibstat(), "ibv_devinfo": ibv_devinfo(), "ibstatus": ibstatus(), "show_gids": show_gids(),
    "perfquery": perfquery(), "ethtool": ethtool(), "lspci": lspci(), "mlxlink": mlxlink(), "devlink": devlink_health(),
    "roce": ibstat("mlx5_2", lid=0, sm=0, layer="Ethernet", card=2),
    "other roce": ibv_devinfo("mlx5_3", lid=0, sm=0, layer="Ethernet"),
    "spare port": ibstat() + ibstat("mlx5_1", function=1, **DOWN), "ibdev2netdev": "mlx5_0 port 1 ==> ib0 (Up)\n",
    "iblinkinfo": iblinkinfo(),
}
FAULTY = {
    "ibstat": (ibstat(state="Initializing", lid=65535, sm=0), "fabric", "subnet manager"),
    "ibstat, link lost": (ibstat() + ibstat("mlx5_1", "Down", "Polling", lid=13, function=1), "link", "mlx5_1"),
    "ibv_devinfo": (ibv_devinfo(state="PORT_INIT (2)", lid=65535, sm=0), "fabric", "subnet manager"),
    "ibstatus": (ibstatus("2: INIT", "0xffff", "0x0"), "fabric", "subnet manager"),
    "perfquery": (perfquery(SymbolErrorCounter=65535), "link", "SymbolErrorCounter"),
    "ethtool": (ethtool(rx_crc_errors_phy=48211), "link", "rx_crc_errors_phy"),
    "ethtool, drops": (ethtool(rx_prio3_discards=9000000), "fabric", "rx_prio3_discards"),
    "lspci": (lspci("x4 (downgraded)"), "pcie", "x4"),
    "mlxlink": (mlxlink(opcode=15, advice="Bad signal integrity"), "link", "Bad signal integrity"),
    "mlxlink, errors": (mlxlink(ber="3E-9"), "link", "3E-9"),
    "devlink": (devlink_health("error", 1), "firmware", "fw_fatal"),
    "iblinkinfo": (iblinkinfo(rates={(2, 3): ("1X", "53.125", "Could be 4X")}), "link", "leaf2 port 3 <-> node07"),
    "ibqueryerrors": (ibqueryerrors(1, 2, PortRcvErrors=4000), "link", "leaf1 port 2"),
}
NOISE = "".join(f"Mar  2 10:15:{second:02} node01 systemd[1]: Started Session {second}.\n" for second in range(40))
FORMS = {
    "alone": str,
    "among log lines": lambda text: NOISE + text + NOISE,
    "clush": lambda text: labelled("node01", text),
    "clush among log lines": lambda text: NOISE * 4 + labelled("node01", text) + NOISE * 4,
    "clush -b": lambda text: f"---------------\nnode01\n---------------\n{text}",
    "mail": lambda text: "I see this:\n\n" + textwrap.indent(text.expandtabs(), "> ") + "\nAny idea?\n",
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "without indentation": lambda text: "\n".join(line.strip() for line in text.splitlines()),
    "after a prompt": lambda text: f"[root@node01 ~]# ./collect\n{text}[root@node01 ~]# ",
}


def diagnose(rdmadiag, text):
    return rdmadiag.json("diagnose", "-", stdin=text)


def summaries(report):
    return [(incident.get("host"), incident["summary"]) for incident in report["incidents"]]


@pytest.mark.full
def test_healthy_output_is_quiet_in_any_combination(rdmadiag):
    for names in [*itertools.combinations_with_replacement(HEALTHY, 2), HEALTHY]:
        report = diagnose(rdmadiag, "".join(HEALTHY[name] for name in names))
        assert summaries(report) == [], names
        assert [check for check in report["checks"] if check["result"] in ("warn", "fail")] == [], names
        assert report["checks"] or report["fabric"], names


@pytest.mark.full
@pytest.mark.parametrize("fault", FAULTY)
def test_a_fault_is_found_in_every_form(rdmadiag, fault):
    text, cause, words = FAULTY[fault]
    for name, form in FORMS.items():
        incidents = diagnose(rdmadiag, form(text))["incidents"]
        assert [incident["causes"][0]["class"] for incident in incidents] == [cause], name
        assert words in incidents[0]["summary"] and incidents[0]["causes"][0]["fix"], name
    assert len(rdmadiag.incidents(text)) == 1


def test_what_a_paste_does_not_show_is_unknown_and_no_pass(rdmadiag):
    results = {check["id"]: check["result"] for check in diagnose(rdmadiag, ibstat())["checks"]}
    assert (results["port_state"], results["subnet_manager"]) == ("pass", "pass")
    assert {results[name] for name in ("pcie_link", "port_counters", "pkeys", "memlock", "connections")} == {"unknown"}
    assert {check["id"] for check in diagnose(rdmadiag, mlxlink())["checks"] if check["result"] == "pass"} == {
        "link_signal"}


def test_a_card_of_its_own_that_is_down_among_active_ones(rdmadiag):
    cards = [ibstat(f"mlx5_{card}", lid=10 + card, card=card) for card in range(7)]
    (_, summary), = summaries(diagnose(rdmadiag, "".join(cards) + ibstat("mlx5_7", card=7, **DOWN)))
    assert "mlx5_7" in summary
    assert summaries(diagnose(rdmadiag, "".join(cards) + ibstat("mlx5_7", card=6, function=1, **DOWN))) == []


@pytest.mark.parametrize("odd, words", [(DOWN, "active on 5 other hosts"), ({"rate": 50}, "50 Gb/s")])
def test_the_host_that_differs_under_clush_with_lines_interleaved(rdmadiag, odd, words):
    outputs = [labelled(f"node{n:02}", ibstat(card=n, lid=n) + ibstat("mlx5_1", card=n, function=1,
                                                                      **(odd if n == 4 else {"lid": 20 + n})))
               for n in range(1, 7)]
    text = "".join(itertools.chain(*zip(*(output.splitlines(keepends=True) for output in outputs))))
    assert [(host, words in summary) for host, summary in summaries(diagnose(rdmadiag, text))] == [("node04", True)]


def test_hosts_are_told_apart_by_prompt_or_guid_and_a_later_reading_wins(rdmadiag):
    bad = ibstat(state="Initializing", lid=65535, sm=0, card=2)
    text = f"[root@alpha ~]# ibstat\n{ibstat()}user@beta:~$ sudo ibstat\n{bad}"
    assert [host for host, _ in summaries(diagnose(rdmadiag, text))] == ["beta"]
    assert len(summaries(diagnose(rdmadiag, bad + ibstat()))) == 1
    assert summaries(diagnose(rdmadiag, bad + ibstat(card=2))) == []


def test_only_a_fault_that_is_present_and_matters_drains_a_host(rdmadiag):
    def drained(text):
        return rdmadiag.run("diagnose", "--drain-list", "-", stdin=labelled("node01", text)).stdout.split()

    assert drained(lspci("x4 (downgraded)")) == ["node01"]
    for text in ibstat(**DOWN), ethtool(rx_crc_errors_phy=48211), mlxlink("Polling", 1024, "Cable is unplugged"):
        assert drained(text) == [], text


def test_two_readings_of_a_netdev_give_a_rise(rdmadiag):
    def readings(*totals):
        return "".join(f"$ ethtool -S eth2\n{ethtool(rx_crc_errors_phy=total)}" for total in totals)

    assert summaries(diagnose(rdmadiag, readings(48211, 48211))) == []
    assert "rose" not in str(diagnose(rdmadiag, readings(5) + ethtool(rx_crc_errors_phy=90)))
    (_, summary), = summaries(diagnose(rdmadiag, readings(5, 155)))
    assert "eth2: rx_crc_errors_phy rose by 150" in summary


def test_output_longer_than_a_dump_is_read_whole(rdmadiag):
    assert len(summaries(diagnose(rdmadiag, ethtool(queues=9000, rx_prio3_discards=9000000)))) == 1


def test_it_backs_a_cause_in_the_log_that_came_with_it(rdmadiag, tmp_path):
    (tmp_path / "job.log").write_text("Failed status transport retry counter exceeded (12) for wr_id 2\n")
    (tmp_path / "ibstat.txt").write_text(ibstat(state="Initializing", lid=65535, sm=0))
    incidents = rdmadiag.json("diagnose", tmp_path / "job.log", tmp_path / "ibstat.txt")["incidents"]
    assert [incident["causes"][0]["id"] for incident in incidents] == ["subnet-manager"]


def test_events_read_back_give_the_same_diagnosis(rdmadiag):
    text = FAULTY["lspci"][0] + FAULTY["iblinkinfo"][0]
    events = rdmadiag.run("log", "--events", "--json", stdin=text).stdout
    assert summaries(diagnose(rdmadiag, events)) == summaries(diagnose(rdmadiag, text)) != []


def test_state_commands_read_it(rdmadiag, tmp_path):
    text = ibstat() + ibv_devinfo() + show_gids() + perfquery(PortRcvErrors=7)
    port = rdmadiag.json("ports", "--from", "-", stdin=text)["ports"][0]
    assert [port[key] for key in ("device", "state", "rate", "lid", "active_mtu")] == [
        "mlx5_0", "ACTIVE", 200, 12, 4096]
    gid = rdmadiag.json("gids", "--from", "-", stdin=text)["gids"][3]
    assert (gid["index"], gid["type"], gid["ip"], gid["netdev"]) == (3, "RoCE v2", "192.0.2.7", "eth2")
    assert [(counter["device"], counter["value"]) for counter in rdmadiag.json("counters", "--from", "-", stdin=text)[
        "counters"] if counter["name"] == "port_rcv_errors"] == [("mlx5_0", 7)]
    (tmp_path / "paste").write_text(text)
    assert "mlx5_2" in rdmadiag.text(stdin=f"open {tmp_path / 'paste'}\ndevices\n")
    several = labelled("node01", ibstat()) + labelled("node02", ibstat(card=2))
    assert "2 hosts" in rdmadiag.run("ports", "--from", "-", stdin=several, status=2).stderr
    assert "rdmadiag fabric" in rdmadiag.run("ports", "--from", "-", stdin=iblinkinfo(), status=2).stderr


@pytest.mark.parametrize("fault", FAULTY)
def test_pasted_at_the_prompt(rdmadiag, fault):
    done = rdmadiag.run(stdin=FAULTY[fault][0])
    assert done.stdout.count("1 RDMA incident") == 1 and done.stderr == ""
