"""Many hosts' logs to one suspect, on generated jobs whose culprit is planted."""
import json
import random
import shlex
import subprocess

import pytest
from logs import OOM_KILL, PORT_DOWN, dmesg, nccl_async, nccl_failed, nccl_using, nvme_failed, syslog

HOSTS = 512
CULPRIT = 17


def name(number):
    return f"node{number}"


def address(number):
    return f"10.7.{number // 200}.{number % 200 + 1}"


def write_job(directory, peer_of, fault=None, skew=0, announce=True):
    """Every host but the culprit fails at about 1000 s, naming peer_of(number, generator)."""
    generator = random.Random(1)
    for number in range(HOSTS):
        lines = [(0, nccl_using(name(number), address(number)))] if announce else []
        if number != CULPRIT:
            lines.append((1000 + generator.random(), nccl_failed(name(number), address(peer_of(number, generator)))))
        elif fault:
            lines.append((996, fault))
        offset = generator.uniform(-skew, skew)
        (directory / f"{name(number)}.log").write_text(
            syslog(*[(seconds + offset, line) for seconds, line in lines], host=name(number)))
    return directory


def mostly_culprit(number, generator):
    return CULPRIT if generator.random() < 0.9 else (number + 1) % HOSTS


def ring_neighbour(number, _):
    return (number + 1) % HOSTS


@pytest.mark.parametrize("skew", [0, 120])
def test_the_common_peer_is_the_suspect(rdmadiag, tmp_path, skew):
    report = rdmadiag.json("log", write_job(tmp_path, mostly_culprit, PORT_DOWN, skew))
    [suspect] = report["suspects"]
    assert (suspect["host"], suspect["confidence"], suspect["first_errors"]) == ("node17", "likely", HOSTS - 1)
    assert "its port went down" in suspect["text"]
    assert skew or "4 s earlier" in suspect["text"]
    times = [incident["trigger"]["time"] for incident in report["incidents"]]
    assert times == sorted(times) and len(times) == HOSTS


def test_the_first_screen_names_the_suspect(rdmadiag, tmp_path):
    lines = rdmadiag.run("log", write_job(tmp_path, mostly_culprit, PORT_DOWN)).stdout.splitlines()
    assert "node17 is the peer in" in lines[1] and len(lines) < 150


@pytest.mark.parametrize("fault", [PORT_DOWN, OOM_KILL])
def test_in_a_ring_the_host_with_its_own_fault_is_the_suspect(rdmadiag, tmp_path, fault):
    assert rdmadiag.json("log", write_job(tmp_path, ring_neighbour, fault, skew=60))["suspects"][0]["host"] == "node17"


@pytest.mark.parametrize("peer_of", [ring_neighbour, lambda _, generator: generator.randrange(HOSTS)])
def test_without_a_culprit_nobody_is_accused(rdmadiag, tmp_path, peer_of):
    report = rdmadiag.json("log", write_job(tmp_path, peer_of, skew=60))
    assert report["suspects"] == [] and "No one host stands out" in report["verdict"]


def test_a_hosts_file_names_what_the_logs_do_not(rdmadiag, tmp_path):
    (tmp_path / "logs").mkdir()
    logs = write_job(tmp_path / "logs", mostly_culprit, announce=False)
    (tmp_path / "hosts").write_text(f"# cluster\nnonsense\n::ffff:{address(CULPRIT)} node17 node17-ib\n")
    assert rdmadiag.json("log", logs)["suspects"][0]["host"] == address(CULPRIT)
    done = rdmadiag.run("log", logs, "--hosts", tmp_path / "hosts", "--json")
    assert json.loads(done.stdout)["suspects"][0]["host"] == "node17"
    assert "hosts:2" in done.stderr


def test_a_requesters_error_is_paired_with_the_responders(rdmadiag):
    log = (syslog((5, nccl_failed("client", "192.0.2.2", status=10, vendor=136)), host="client")
           + syslog((0, nccl_using("server", "192.0.2.2")),
                    (5, nccl_async("server", "local access violation work queue error")), host="server"))
    [client] = [incident for incident in rdmadiag.incidents(log) if incident["host"] == "client"]
    assert (client["peer_host"], client["peer_event"]["event"]) == ("server", "QP_ACCESS_ERR")


def test_clush_gathers_events_that_log_reads(rdmadiag, tmp_path):
    """Each node's kernel log is a file here; the lab runs dmesg itself."""
    for number in range(1, 9):
        line = PORT_DOWN if number == 3 else nvme_failed(12)
        (tmp_path / name(number)).write_text(dmesg((5000 + number, line)))
    command = f"{shlex.quote(str(rdmadiag.path))} dmesg - --events --json <%h"
    gathered = subprocess.run(["clush", "--worker=exec", "-w", "node[1-8]", command], cwd=tmp_path,
                              stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    report = rdmadiag.json("log", stdin=gathered)
    assert {incident["host"] for incident in report["incidents"]} == {name(number) for number in range(1, 9)}
    assert report["suspects"][0]["host"] == "node3"


def logs_of(lines_by_host):
    return "".join(syslog(*enumerate(lines), host=host) for host, lines in lines_by_host.items())


@pytest.mark.parametrize("lines_of", [
    lambda host: [PORT_DOWN, nccl_failed(host, "10.0.0.9")], lambda host: [nccl_failed(host, "10.0.0.9", 4, 81)]])
def test_hosts_with_faults_of_their_own_accuse_nobody(rdmadiag, lines_of):
    assert rdmadiag.json("log", stdin=logs_of({host: lines_of(host) for host in "abcd"}))["suspects"] == []


def test_flushes_do_not_outvote_a_real_error(rdmadiag):
    lines = {host: [nccl_failed(host, "10.0.0.2", 5, 249)] for host in "acd"} | {"b": [nccl_failed("b", "10.0.0.7")]}
    assert "10.0.0.2" not in [suspect["host"] for suspect in rdmadiag.json("log", stdin=logs_of(lines))["suspects"]]


def test_nvme_clients_name_their_target(rdmadiag):
    lines = ['nvme nvme0: new ctrl: NQN "vault", addr 10.0.0.9:4420', nvme_failed(12)]
    assert rdmadiag.json("log", stdin=logs_of(dict.fromkeys("abc", lines)))["suspects"][0]["host"] == "10.0.0.9"


def test_any_alias_joins_a_peer_to_its_log(rdmadiag, tmp_path):
    (tmp_path / "hosts").write_text("10.0.0.9 node9-ib0 node9.example.com\n")
    log = logs_of({host: [nccl_failed(host, "10.0.0.9")] for host in "abc"} | {"node9": [PORT_DOWN]})
    assert "its port went down" in rdmadiag.json("log", "--hosts", tmp_path / "hosts", stdin=log)["verdict"]


def test_a_presumed_peer_makes_nothing_likely(rdmadiag):
    incidents = rdmadiag.incidents(logs_of({"a": [nccl_failed("a", "10.0.0.9")], "web": [OOM_KILL]}))
    assert {cause["confidence"] for cause in incidents[0]["causes"]} == {"possible"}


def test_one_short_name_in_two_domains_is_two_hosts(rdmadiag):
    log = logs_of(dict.fromkeys(["node1.east.example.com", "node1.west.example.com"], [PORT_DOWN]))
    assert rdmadiag.json("log", stdin=log)["hosts"] == 2
