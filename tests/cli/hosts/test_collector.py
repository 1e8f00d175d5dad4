"""contrib/rdmadiag-collect on a mock host: its archive must say what the host itself says."""
import gzip
import os
import shutil
import subprocess
import tarfile

import pytest

from doctor_host import IB, NIC, NIC_PORT, Host, config_space, doctor_from, pci

# Without ip, dmesg and the like, which would answer for the real host.
UTILITIES = "cat chmod cp date find grep gzip id ls mkdir mktemp rm sed sh sort tar timeout tr"


def collect(root, host, *words, **environment):
    utilities = host.root.parent / "bin"
    utilities.mkdir()
    for name in UTILITIES.split():
        (utilities / name).symlink_to(shutil.which(name))
    for name in ("devlink", "ethtool", "ip", "rdma"):  # it looks in /sbin too
        (utilities / name).symlink_to(shutil.which("false"))
    return subprocess.run([root / "contrib/rdmadiag-collect", *words], capture_output=True, text=True, timeout=300,
                          cwd=host.root.parent, env={"PATH": str(utilities), **host.env, **environment})


@pytest.fixture(scope="module")
def sick(root, tmp_path_factory):
    host = Host(tmp_path_factory.mktemp("collector") / "a host")
    host.write(f"{IB[1]}/ports/1", {"state": "1: DOWN", "phys_state": "2: Polling"})
    host.write(pci(NIC), {"current_link_width": 4})
    host.write(pci(NIC_PORT), {"config": config_space(0x1d)})
    host.add_process(77, memlock="65536", pinned_kib=60, NCCL_IB_HCA="mlx5_0", TOKEN="hunter2")
    host.write("/sys/class/nvme/nvme0", {"transport": "rdma", "state": "connecting", "subsysnqn": "nqn.2026-01.lab",
                                         "address": "traddr=192.0.2.9,trsvcid=4420", "dhchap_secret": "hunter2"})
    (host.root.parent / "a folder").mkdir()
    done = collect(root, host, "a folder")
    assert done.returncode == 0, done.stderr
    return host, done.stdout.strip()


def test_the_archive_gives_the_hosts_findings(rdmadiag, sick):
    host, archive = sick
    expected = host.doctor(rdmadiag).troubles()
    assert len(expected) >= 4 and doctor_from(rdmadiag, archive).troubles() == expected


@pytest.mark.parametrize("section", ["devices", "ports", "gids", "connections"])
def test_the_archive_gives_the_hosts_state(rdmadiag, sick, section):
    host, archive = sick
    expected = rdmadiag.json(section, env=host.env, status=None)[section]
    assert expected and rdmadiag.json(section, "--from", archive, status=None)[section] == expected


def test_diagnose_takes_the_archive(rdmadiag, sick):
    assert "mlx5_1" in rdmadiag.text("diagnose", sick[1], status=None)


def repacked(archive, target, log):
    """With `log` as its dmesg, which comes last: tar takes a folder's entries in any order."""
    with tarfile.open(archive) as old, tarfile.open(target, "w:gz") as new:
        for member in old:
            if "sos_commands" not in member.name:
                new.addfile(member, old.extractfile(member) if member.isfile() else None)
        new.add(log, f"{old.getnames()[0]}/sos_commands/kernel/dmesg")
    return target


@pytest.mark.parametrize("command", ["diagnose", "log"])
def test_its_one_log_is_counted_once(rdmadiag, root, sick, tmp_path, command):
    log = root / "examples/link-down.log"
    report = rdmadiag.json(command, repacked(sick[1], tmp_path / "renamed.tgz", log))
    assert (report["files"], report["lines"]) == (1, log.read_text().count("\n"))


def test_an_archive_in_a_folder_gives_its_state_too(rdmadiag, root, sick, tmp_path):
    repacked(sick[1], tmp_path / os.path.basename(sick[1]), root / "examples/link-down.log")
    assert "mlx5_1" in rdmadiag.text("diagnose", tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("symbol, result", [("ib_umem_dmabuf_get\t[ib_uverbs]", "pass"), ("ib_umem_dmabuf_get", "pass"),
                                            ("ib_umem_get\t[ib_uverbs]", "warn")])
def test_it_notes_dmabuf_but_no_kernel_address(rdmadiag, root, tmp_path, symbol, result):
    host = Host(tmp_path / "host")
    host.remove("/sys/module/nvidia_peermem")
    host.write("/", {"sys/module/nvidia/taint": "OE", "sys/module/ib_uverbs/refcnt": 0,
                     "proc/kallsyms": f"ffffffff9c000000 T _stext\nffffffff9c0a1b20 T {symbol}"})
    archive = collect(root, host).stdout.strip()
    assert doctor_from(rdmadiag, archive).worst("peer_memory")["result"] == result
    assert b"ffffffff9c" not in gzip.open(archive).read()


@pytest.mark.parametrize("removed, result", [("/sys/class/infiniband", "fail"), ("/sys/class", "unknown")])
def test_no_device_is_told_from_no_sysfs(rdmadiag, root, tmp_path, removed, result):
    host = Host(tmp_path / "host")
    host.remove(removed)
    assert doctor_from(rdmadiag, collect(root, host).stdout.strip()).worst("devices", "host")["result"] == result


def test_it_leaves_one_private_file_without_secrets(sick):
    archive = sick[1]
    assert os.listdir(os.path.dirname(archive)) == [os.path.basename(archive)] and "/a folder/" in archive
    assert os.stat(archive).st_mode & 0o077 == 0
    with tarfile.open(archive) as members:
        content = b"".join(members.extractfile(member).read() for member in members if member.isfile())
    assert b"NCCL_IB_HCA=mlx5_0" in content and b"iommu=pt" in content and b"hunter2" not in content


@pytest.mark.full
def test_a_read_that_hangs_is_given_up_and_is_no_all_clear(rdmadiag, root, tmp_path):
    host = Host(tmp_path / "host")
    os.mkfifo(host.path("/proc/mounts"))
    done = collect(root, host, RDMADIAG_TIMEOUT="5")
    assert done.returncode == 0 and "no answer in time: mounts" in done.stderr
    doctor = rdmadiag.run("doctor", "--from", done.stdout.strip(), status=None)
    assert doctor.returncode != 0 and "mounts gave the collector no answer in time" in doctor.stderr


@pytest.mark.parametrize("words, complaint", [(["--help"], "Usage:"), (["missing"], "missing")])
def test_a_wrong_argument_is_refused(root, tmp_path, words, complaint):
    done = collect(root, Host(tmp_path / "host"), *words)
    assert done.returncode == 2 and complaint in done.stderr
