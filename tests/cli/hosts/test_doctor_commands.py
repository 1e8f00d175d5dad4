"""What doctor tells people to type: it is quoted, and it runs for this source and this host."""
import json
import resource
import shlex
import subprocess

import pytest

from doctor_host import DOWN, IB, IB_PORT, ROCE_PORT, Host, doctor_from, save


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "root")


@pytest.mark.parametrize("name", ["eth3;MARK", "$(MARK)", "a'b c", "`MARK`\nMARK", "%s{netdev}"])
def test_a_name_stays_one_word(rdmadiag, host, tmp_path, name):
    host.write(ROCE_PORT, DOWN)
    host.write("/sys/class/net/eth3", {"flags": "0x1002"})
    path = tmp_path / "odd.json"
    path.write_text(json.dumps(host.snapshot(rdmadiag)).replace('"eth3"', json.dumps(name)))
    found = doctor_from(rdmadiag, path).worst("port_state")
    words = subprocess.run(["sh", "-c", 'ip() { printf "%s\\0" "$@"; }; ' + found["command"]], capture_output=True)
    assert (words.stdout.decode().split("\0"), words.stderr) == (["link", "set", name, "up", ""], b"")
    assert found["fix"] == "Run on node01: " + found["command"]


def test_our_own_commands_read_the_same_file(rdmadiag, host, tmp_path):
    host.add_process("self", NCCL_IB_HCA="mlx4")
    host.remove(IB[1])
    path = save(host.snapshot(rdmadiag), tmp_path / "it's here.json")
    ours = {check["command"] for check in doctor_from(rdmadiag, path).all if "--from" in check.get("command", "")}
    assert {shlex.split(command)[1] for command in ours} == {"ports", "doctor"}
    for command in ours:
        done = rdmadiag.run(*shlex.split(command)[1:], status=None)
        assert done.returncode in (0, 1) and "mlx5_2" in done.stdout, command
    piped = rdmadiag.run("doctor", "--json", "--from", "-", stdin=path.read_text(), status=1).stdout
    assert "Run on node01: rdmadiag ports" in piped and "--from" not in piped


@pytest.mark.parametrize("files, check, command", [
    ({"counters/link_downed": 255}, "port_counters", "perfquery -R -C mlx5_0 -P 1"),
    ({"state": "2: INIT", "sm_lid": "0x0"}, "subnet_manager", "sminfo -C mlx5_0 -P 1"),
    ({**DOWN, "phys_state": "3: Disabled", "counters/port_rcv_packets": 1}, "port_state",
     "ibportstate -C mlx5_0 -P 1 -D 0 1 enable"),
])
def test_fabric_tools_are_given_the_port(rdmadiag, host, files, check, command):
    host.write(IB_PORT, files)
    assert host.doctor(rdmadiag).worst(check)["command"] == command
    shown = rdmadiag.run("doctor", "--interval", 0, env={**host.env, "COLUMNS": "40"}, status=None).stdout
    assert f"$ {command}\n" in shown


def many_devices(snapshot, count):
    """Copies of the InfiniBand device mlx5_1 and the RoCE device mlx5_3, each with its own names."""
    many = dict(snapshot)
    names = ("mlx5_1", "mlx5_3", "0000:41:00.0", "0000:61:00.0", "eth3")
    for section in ("devices", "ports", "gids", "pkeys", "counters", "facts"):
        text = json.dumps([record for record in snapshot[section] if any(
            record.get(key, "").split("/")[0] in names for key in ("name", "device", "subject"))])
        many[section] = [record for copy in range(count // 2) for record in json.loads(
            text.replace("mlx5_", f"mlx5_{copy}_").replace("eth3", f"eth{copy}").replace("0000:", f"{copy:04x}:"))]
    adapters = " ".join(device["pci"] for device in many["devices"])
    many["facts"].append({"subject": "host", "key": "adapters", "value": adapters})
    return many


@pytest.mark.resources
@pytest.mark.parametrize("command", ["doctor", "diff"])
@pytest.mark.full
def test_cost_follows_the_number_of_devices(rdmadiag, host, tmp_path, command):
    def seconds(count):
        path = save(many_devices(snapshot, count), tmp_path / "many.json")
        words = ["--expect", path, "--from", path] if command == "doctor" else [small, path]
        start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        rdmadiag.run(command, *words)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start

    snapshot = host.snapshot(rdmadiag)
    small = save(snapshot, tmp_path / "small.json")
    assert seconds(3000) < 25 * seconds(300)  # ten times the devices cost a hundred times when each searches all
