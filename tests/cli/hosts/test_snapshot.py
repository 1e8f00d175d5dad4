"""Writing, reading and comparing snapshots."""
import gzip
import json
import resource
import signal

import pytest

from caps import MEBIBYTE, capped
from doctor_host import IB, IB_PORT, NIC, Host, doctor_from, pci, save

STATE_COMMANDS = ["devices", "ports", "gids", "counters", "qps", "cqs", "mrs", "cm", "connections"]


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "root")


@pytest.fixture
def saved(rdmadiag, host, tmp_path):
    rdmadiag.run("snapshot", "--interval", 0, tmp_path / "saved.json", env=host.env)
    return tmp_path / "saved.json"


@pytest.mark.parametrize("command", STATE_COMMANDS)
@pytest.mark.sampled
def test_state_commands_answer_the_same_from_a_snapshot(rdmadiag, host, saved, command):
    assert rdmadiag.json(command, "--from", saved, status=None) == rdmadiag.json(command, env=host.env, status=None)


def test_doctor_answers_the_same_from_a_snapshot(rdmadiag, host, tmp_path):
    host.write(pci(NIC), {"current_link_width": 8})
    host.add_process(77, memlock=65536, NCCL_IB_GID_INDEX="4")
    rdmadiag.run("snapshot", "--pid", 77, "--interval", 0, tmp_path / "s.json", env=host.env)
    live = host.doctor(rdmadiag, "--pid", 77, interval=0)
    assert len(live.troubles()) == 3 and doctor_from(rdmadiag, tmp_path / "s.json").all == live.all


def test_private_settings_stay_out(rdmadiag, host):
    host.add_process(77, NCCL_DEBUG="INFO", API_TOKEN="hunter2")
    text = json.dumps(host.snapshot(rdmadiag, "--pid", 77))
    assert "NCCL_DEBUG" in text and "iommu=pt" in text and "hunter2" not in text


def test_redaction_hides_the_host_and_keeps_the_results(rdmadiag, host, tmp_path):
    host.add_process("self", NCCL_IB_GID_INDEX="1")
    plain, hidden = tmp_path / "node01.json", tmp_path / "hidden.json"
    rdmadiag.run("snapshot", "--interval", 0, plain, env=host.env)
    rdmadiag.run("snapshot", "--redact", "--from", plain, hidden)
    for text in (hidden.read_text(), rdmadiag.text("doctor", "--all", "--redact", "--from", plain),
                 rdmadiag.text("diff", "--all", "--redact", plain, hidden)):
        assert not any(private in text for private in ("node01", "192.0.2.7", "c000:0207", "0c42:a103"))
    before, after = ([(check["id"], check["subject"], check["result"]) for check in doctor_from(rdmadiag, path).all]
                     for path in (plain, hidden))
    assert before == after and ("job_settings", "shell", "warn") in after


def test_what_could_not_be_read_is_not_counted_as_zero(rdmadiag, root, tmp_path):
    words = ("snapshot", "--from", root / "examples" / "sosreport-node07", tmp_path / "node07.json")
    counts = rdmadiag.json(*words)["counts"]
    assert counts["devices"] == 2 and "qps" not in counts
    assert "2 devices, with the kernel log" in rdmadiag.text(*words)


def test_rewriting_changes_nothing(rdmadiag, saved):
    assert rdmadiag.run("snapshot", "--from", saved).stdout == saved.read_text()


def test_version_1_is_read_for_good(rdmadiag, root):
    """Never regenerate this file. Later releases may add fields, but must keep all of these."""
    path = root / "tests/cli/hosts/snapshot-version-1.json"
    old, new = json.loads(path.read_text()), json.loads(rdmadiag.run("snapshot", "--from", path).stdout)
    assert old["version"] == 1 and new["kernel_log"] == old["kernel_log"]
    assert old["identity"].items() <= new["identity"].items()
    for section in "devices ports gids pkeys counters qps cqs mrs cm_ids connections facts".split():
        assert old[section] and len(new[section]) == len(old[section])
        assert all(before.items() <= after.items() for before, after in zip(old[section], new[section]))
    assert doctor_from(rdmadiag, path).worst("port_state")["result"] == "fail"


@pytest.mark.parametrize("rewrite", [
    lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
    lambda text: json.dumps(json.loads(text), indent=4).replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: json.dumps({"later": [{"a": [1]}, 2], "more": {"b": None}, **json.loads(text)}).encode(),
    lambda text: gzip.compress(text.encode()),
])
def test_any_layout_from_a_file_or_a_pipe(rdmadiag, saved, tmp_path, rewrite):
    content = rewrite(saved.read_text())
    (tmp_path / "other").write_bytes(content)
    assert rdmadiag.run("snapshot", "--from", tmp_path / "other").stdout == saved.read_text()
    assert rdmadiag.run("snapshot", "--from", "-", stdin=content).stdout == saved.read_text()


@pytest.mark.parametrize("key", ["version", "schema"])
def test_newer_version_is_refused(rdmadiag, saved, key):
    save({**json.loads(saved.read_text()), key: 2}, saved)
    done = rdmadiag.run("doctor", "--from", saved, status=2)
    assert not done.stdout and f"{saved} has {key} 2, which is newer" in done.stderr


@pytest.mark.parametrize("content", ["", "{", '{"schema": 1, "checks": []}', "[1]", "a line of some log\n"])
def test_other_files_are_refused(rdmadiag, tmp_path, content):
    (tmp_path / "other").write_text(content)
    said = rdmadiag.run("doctor", "--from", tmp_path / "other", status=2).stderr
    assert "other is not a snapshot" in said and said.count(str(tmp_path)) == 1


@pytest.mark.parametrize("good, bad", [('"mlx5_1"', '"mlx5_1'), ("{", ""), ("}", ""), ('"port":1', '"port":"one"'),
                                       ('"state"', "\0\0\0")])
def test_one_damaged_record_loses_nothing_else(rdmadiag, saved, good, bad):
    whole = json.loads(saved.read_text())
    lines = saved.read_text().split("\n")
    number = lines.index('  "ports": [') + 2
    lines[number] = lines[number].replace(good, bad)
    saved.write_text("\n".join(lines))
    done = rdmadiag.run("snapshot", "--from", saved, status=2)
    assert f'1 damaged record in "ports", the first at line {number + 1}' in done.stderr
    read = json.loads(done.stdout)
    assert all(port in read["ports"] for port in whole["ports"] if port["device"] != "mlx5_1")
    assert all(read[key] == whole[key] for key in whole if key not in ("ports", "gaps"))


@pytest.mark.full
def test_cut_anywhere_is_never_taken_for_whole(rdmadiag, saved, tmp_path):
    content = saved.read_bytes()
    for size in [*range(1, len(content), len(content) // 40), len(content) - 2]:
        (tmp_path / "cut").write_bytes(content[:size])
        done = rdmadiag.run("doctor", "--json", "--from", tmp_path / "cut", status=2)
        assert "cut" in done.stderr
        assert not done.stdout or json.loads(done.stdout)["result"] != "fail", size
    assert "cut short" in done.stderr and "mlx5_3" in done.stdout


@pytest.mark.resources
@pytest.mark.parametrize("cap", [{}, pytest.param(capped(32, 2), marks=pytest.mark.full)])
def test_size_limit(rdmadiag, tmp_path, cap):
    with open(tmp_path / "huge.json", "wb") as huge:
        huge.write(b"{")
        huge.truncate((1 << 30) + 1)
    done = rdmadiag.run("doctor", "--from", tmp_path / "huge.json", status=2, timeout=10, **cap)
    assert "huge.json is larger than the limit of 1073741824 bytes" in done.stderr


@pytest.mark.resources
@pytest.mark.full
def test_size_limit_holds_after_decompression(rdmadiag, tmp_path):
    (tmp_path / "bomb.json.gz").write_bytes(gzip.compress(b"{") + gzip.compress(b" " * (16 * MEBIBYTE)) * 256)
    done = rdmadiag.run("doctor", "--from", tmp_path / "bomb.json.gz", status=2, **capped(1600, 30))
    assert "bomb.json.gz" in done.stderr and "limit of 1073741824 bytes" in done.stderr


@pytest.mark.resources
@pytest.mark.full
def test_record_limit(rdmadiag, tmp_path):
    (tmp_path / "many.json").write_text('{"format": "rdmadiag snapshot", "version": 1, "qps": [' + "{}," * 2000001)
    done = rdmadiag.run("doctor", "--from", tmp_path / "many.json", status=2, **capped(1600, 30))
    assert "limit of 2000000 records" in done.stderr


@pytest.mark.resources
@pytest.mark.full
def test_a_host_with_100000_qps_is_judged_in_128_mib(rdmadiag, saved):
    snapshot = json.loads(saved.read_text())
    snapshot["qps"] = [{"device": "mlx5_0", "port": 1, "qpn": qpn, "type": "RC", "state": "ERR", "owner": "job"}
                       for qpn in range(100000)]
    saved.write_text(json.dumps(snapshot))
    assert "job has 100000 QPs in the error state" in rdmadiag.text("doctor", "--from", saved, **capped(128, 5))


def test_full_disk_keeps_the_old_file_and_leaves_no_other(rdmadiag, host, saved):
    def allow_4_kib():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    old, names = saved.read_bytes(), set(saved.parent.iterdir())
    for path in (saved, saved.with_name("new.json")):
        done = rdmadiag.run("snapshot", "--interval", 0, path, env=host.env, status=2, preexec_fn=allow_4_kib)
        assert f"cannot write {path}" in done.stderr
    assert saved.read_bytes() == old and set(saved.parent.iterdir()) == names
    assert "No space left" in rdmadiag.run("snapshot", "--from", saved, "/dev/full", status=2).stderr


def compare(rdmadiag, saved, other):
    path = saved.with_name("other.json")
    rdmadiag.run("snapshot", "--interval", 0, path, env=other.env)
    return [tuple(difference.get(key) for key in ("kind", "subject", "field", "a", "b"))
            for difference in rdmadiag.json("diff", saved, path)["differences"] if difference["kind"] != "expected"]


def test_two_healthy_hosts_do_not_differ(rdmadiag, saved, tmp_path):
    other = Host(tmp_path / "other", "node02")
    other.write(IB[0], {"node_guid": "0c42:a103:0000:00ff", "ports/1/lid": "0x63",
                        "ports/1/counters/port_rcv_packets": 5})
    assert compare(rdmadiag, saved, other) == []
    assert rdmadiag.text("diff", saved, saved.with_name("other.json")).startswith("No difference that matters")
    assert "0c42:a103:0000:00ff" in rdmadiag.text("diff", "--all", saved, saved.with_name("other.json"))


def test_good_host_against_bad(rdmadiag, saved, tmp_path):
    other = Host(tmp_path / "other", "node02")
    other.write(IB[1], {"fw_ver": "20.31.1014"})
    other.write(pci(NIC), {"current_link_width": 8})
    other.write(IB_PORT, {"counters/symbol_error": 7})
    other.add_process("self", NCCL_DEBUG="INFO")
    assert compare(rdmadiag, saved, other) == [
        ("check", "mlx5_0", "pcie_link", "pass", "fail"),
        ("check", "mlx5_1", "firmware", "pass", "warn"),
        ("setup", "mlx5_1", "firmware", "20.39.1002", "20.31.1014"),
        ("setup", NIC, "link_width", "16", "8"),
        ("setup", "shell", "setting.NCCL_DEBUG", None, "INFO"),
        ("errors", "mlx5_0/1", "symbol_error", "0", "7")]


def test_lost_device_is_said_once(rdmadiag, host, saved):
    host.remove(IB[2])
    about_it = [difference for difference in compare(rdmadiag, saved, host) if difference[1].startswith("mlx5_2")]
    assert about_it == [("setup", "mlx5_2", None, "mlx5 MT4123", None)]
