"""Real panics, through kexec and makedumpfile, against what the kernel said just before."""
import json
import os
import re
import shutil
import subprocess

import pytest

from harness import fetch_debuginfo
from harness.dumps import kdump_of

full = pytest.mark.full
HEALTHY = ["6.1", *(pytest.param(name, marks=full) for name in ("6.12", "5.10", "6.1-arm64"))]
NEEDS_DWARF = ("5.10", "6.1-arm64")  # the first predates kallsyms in VMCOREINFO; the second lacks CONFIG_KALLSYMS_ALL


def debuginfo_of(lab, run):
    return fetch_debuginfo(lab.cache, run.kernel)


def examine(rdmadiag, lab, run, *options):
    if run.kernel.name in NEEDS_DWARF:
        options += ("--debuginfo", debuginfo_of(lab, run))
    return rdmadiag.json("vmcore", run.out / "vmcore", *options)


def assert_same(ours, theirs, keys):
    """`keys` maps rdma's keys to ours. Each value that rdma printed must be ours too."""
    assert len(ours) == len(theirs) > 0
    for own, other in zip(ours, theirs):
        assert {key: own.get(keys[key]) for key in other if key in keys} == {
            key: other[key] for key in other if key in keys}


def assert_state_is_the_kernels(state, run):
    common = {"ifname": "device", "port": "port", "pid": "pid", "pdn": "pdn"}
    # rdma names rdma_cm as the owner of a QP that it made for a protocol; we name the protocol.
    qps = [{key: value for key, value in qp.items() if value != "rdma_cm"} for qp in run["qp"].json()]
    # NFS renews its lease every few seconds, so its PSNs may have moved on.
    nfs = [(each["ifname"], each.get("lqpn")) for each in run["cm_id"].json() if each["comm"] == "rpcrdma"]
    for qp in qps:
        if (qp["ifname"], qp["lqpn"]) in nfs:
            del qp["sq-psn"], qp["rq-psn"]
    assert_same(sorted(state["qps"], key=lambda qp: (qp["device"], qp["qpn"])),
                sorted(qps, key=lambda qp: (qp["ifname"], qp["lqpn"])),
                {**common, "lqpn": "qpn", "rqpn": "dest_qpn", "type": "type", "state": "state", "rq-psn": "rq_psn",
                 "sq-psn": "sq_psn", "path-mig-state": "path_mig_state", "comm": "owner"})
    # Not poll-ctx, which iproute2 6.1 names by an order that the kernel's enum no longer has.
    assert_same(state["cqs"], run["cq"].json(),
                {**common, "cqn": "cqn", "cqe": "size", "users": "users", "comm": "owner"})
    mrs = [{**mr, "lkey": int(mr["lkey"], 16), "rkey": int(mr["rkey"], 16)} for mr in run["mr"].json()]
    assert_same(state["mrs"], mrs,
                {**common, "mrn": "mrn", "lkey": "lkey", "rkey": "rkey", "mrlen": "length", "comm": "owner"})
    assert_same([{key: re.sub(r"[][]", "", value) if isinstance(value, str) else value for key, value in cm_id.items()}
                 for cm_id in state["cm_ids"]], run["cm_id"].json(),
                {**common, "cm-idn": "id", "lqpn": "qpn", "qp-type": "qp_type", "state": "state", "ps": "port_space",
                 "comm": "owner", "src-addr": "source", "dst-addr": "destination"})
    assert_same(state["ports"], run["link"].json(), {**common, "state": "state", "netdev": "netdev"})
    assert_same(state["devices"], run["dev"].json(), {**common, "ifname": "name", "node_guid": "node_guid",
                                                      "sys_image_guid": "sys_image_guid"})
    assert state["gids"][1]["gid"] == run["gid"].stdout.strip()


def connections_of(report):
    return {connection["ulp"]: connection for connection in report["state"]["connections"]}


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_host(rdmadiag, lab, name):
    run = kdump_of(lab, name, "healthy")
    report = examine(rdmadiag, lab, run)
    assert (report["kernel"], report["panic"]) == (run.kernel.release, "sysrq triggered crash")
    assert report["types"] == ("dwarf" if name in NEEDS_DWARF else "btf")
    assert report["gaps"] == report["unhealthy"] == report["incidents"] == []
    assert report["rdma_involved"] == "no" and "unrelated" in report["verdict"]
    assert_state_is_the_kernels(report["state"], run)
    assert {"rping", "ibv_rc_pingpong"} < {qp["owner"] for qp in report["state"]["qps"]}

    connections = connections_of(report)
    assert {ulp: each["state"] for ulp, each in connections.items()} == {
        "nvme": run["nvme_state"].stdout.strip(), "nvmet": "live", "nfs": "connected", "nfsd": "connected"}
    for ulp, owner, end, port in [("nvme", "nvme_rdma", "dst", 4420), ("nvmet", "nvmet_rdma", "src", 4420),
                                  ("nfs", "rpcrdma", "dst", 20049), ("nfsd", "rpcrdma", "src", 20049)]:
        assert sorted(connections[ulp]["qpns"]) == sorted(
            cm_id["lqpn"] for cm_id in run["cm_id"].json()
            if "lqpn" in cm_id and cm_id["comm"] == owner and cm_id[f"{end}-addr"].endswith(f":{port}"))


@pytest.mark.parametrize("name", HEALTHY)
def test_log_equals_makedumpfiles(rdmadiag, lab, name):
    run = kdump_of(lab, name, "healthy")
    assert rdmadiag.run("vmcore", run.out / "vmcore", "--dmesg").stdout == run.text("dmesg")


def test_state_commands_read_a_dump(rdmadiag, lab):
    path = kdump_of(lab, "6.1", "healthy").out / "vmcore"
    state = rdmadiag.json("vmcore", path)["state"]
    for command, key in [("qps", "qps"), ("cm", "cm_ids"), ("connections", "connections"), ("mrs", "mrs")]:
        assert rdmadiag.json(command, "--from", path)[key] == state[key]
    assert "not in a dump" in rdmadiag.text("counters", "--from", path, status=None)


def test_hook_leaves_a_report_beside_a_real_dump(rdmadiag, lab, root, tmp_path):
    crash = tmp_path / "127.0.0.1-2024-02-06-09:20:13"
    crash.mkdir()
    shutil.copy(kdump_of(lab, "6.1", "healthy").out / "vmcore", crash)
    subprocess.run([root / "contrib/kdump/rdmadiag-crash-reports", tmp_path], check=True,
                   env={**os.environ, "PATH": f"{rdmadiag.path.parent}:{os.environ['PATH']}"})
    assert "nvme0" in (crash / "rdmadiag.txt").read_text()
    assert json.loads((crash / "rdmadiag.json").read_text())["types"] == "btf"


@full
def test_host_without_rdma(rdmadiag, lab):
    report = examine(rdmadiag, lab, kdump_of(lab, "6.1", "panic"))
    assert report["rdma_involved"] == "no" and "no RDMA module was loaded" in report["verdict"]
    assert report["fault"]["function"] == "sysrq_handle_crash"
    assert report["gaps"] == report["state"]["qps"] == report["state"]["connections"] == []


@full
def test_panic_while_reconnecting(rdmadiag, lab, kernel_name):
    run = kdump_of(lab, kernel_name, "reconnecting")
    report = examine(rdmadiag, lab, run)
    assert report["rdma_involved"] == "possibly" and "nvme0 was connecting" in report["verdict"]
    assert report["gaps"] == [] and report["incidents"]
    nvme = next(each for each in report["unhealthy"] if each["name"] == "nvme0")
    assert (nvme["connection"]["state"], nvme["connection"]["live_queues"]) == (run["nvme_state"].stdout.strip(), 0)
    assert [(path["port"]["device"], path["port"]["state"]) for path in nvme["paths"]] == [("rxe0", "DOWN")]
    assert "nfs" in [each["connection"]["ulp"] for each in report["unhealthy"] if "connection" in each]


@full
@pytest.mark.parametrize("name", ["6.1", "6.12", "6.1-arm64"])
def test_hung_task_panic_on_connections_that_are_up(rdmadiag, lab, name):
    run = kdump_of(lab, name, "hung")
    report = examine(rdmadiag, lab, run)
    assert (report["panic"], report["rdma_involved"]) == ("hung_task: blocked tasks", "possibly")
    assert report["fault"]["symptom"] == "hung_task" and report["gaps"] == []
    assert_state_is_the_kernels(report["state"], run)
    stalled = {each["connection"]["ulp"]: each for each in report["unhealthy"] if each["stalled"]}
    assert set(stalled) == {"nvme", "nfs"}
    assert all(12 <= each["connection"]["oldest_wait"] < report["uptime"] for each in stalled.values())
    (path,) = stalled["nfs"]["paths"]
    assert (path["cm_id"]["state"], path["qp"]["state"], path["port"]["state"]) == ("CONNECT", "RTS", "ACTIVE")

    task = next(task for task in report["blocked_tasks"] if task["name"] == "mkdir")
    assert task["module"] == "sunrpc" and task["seconds"] >= 12
    ours = iter(re.sub(r"\[\w+]", "", task["stack"]).split())
    kernels_own = re.findall(r"(\S+)\+0x", run["stack"].stdout)  # less the scheduler's frames
    assert len(kernels_own) > 5 and all(function in ours for function in kernels_own)


@full
def test_oops_in_rdma_code_has_files_and_lines(rdmadiag, lab):
    run = kdump_of(lab, "6.1", "oops")
    debuginfo = debuginfo_of(lab, run)
    report = rdmadiag.json("vmcore", run.out / "vmcore", "--debuginfo", debuginfo)
    assert report["rdma_involved"] == "yes" and report["panic"].startswith("invalid opcode")
    assert (report["fault"]["function"], report["fault"]["module"]) == ("rxe_query_qp", "rdma_rxe")
    frames = [frame for frame in report["fault"]["stack"] if not frame.get("unreliable")]
    for frame in (frames[0], frames[1], next(frame for frame in frames if frame["function"] == "netlink_unicast")):
        file = next(debuginfo.rglob(f"{frame['module']}.ko") if "module" in frame else debuginfo.glob("boot/vmlinux-*"))
        address = f"'{frame['symbol']}' + {frame['offset'] - (frame is not frames[0])}"
        said = subprocess.run(["gdb", "-batch", "-ex", f"info line *((char *){address})", file],
                              capture_output=True, text=True).stdout
        line, source = re.match(r'Line (\d+) of "(.*?)"', said).groups()
        assert (frame["line"], os.path.basename(frame["file"])) == (int(line), os.path.basename(source))


@full
@pytest.mark.parametrize("scenario", ["healthy", "hung"])
def test_btf_and_dwarf_agree(rdmadiag, lab, kernel_name, scenario):
    run = kdump_of(lab, kernel_name, scenario)
    btf, dwarf = (rdmadiag.json("vmcore", run.out / "vmcore", "--types", types, "--debuginfo", debuginfo_of(lab, run))
                  for types in ("btf", "dwarf"))
    assert (btf.pop("types"), dwarf.pop("types")) == ("btf", "dwarf")
    for report in (btf, dwarf):  # a function may have several names, which the two tables list in different orders
        for task in report["blocked_tasks"]:
            task["stack"] = re.findall(r"\S+]", task["stack"])
    assert btf == dwarf


@full
def test_drgn_agrees(rdmadiag, lab):
    import drgn
    from drgn.helpers.linux import list_for_each_entry
    run = kdump_of(lab, "6.1", "healthy")
    debuginfo = debuginfo_of(lab, run)
    program = drgn.Program()
    program.set_core_dump(run.out / "vmcore")
    program.load_debug_info([*debuginfo.glob("boot/vmlinux-*"), *debuginfo.rglob("nvme-rdma.ko"),
                             *debuginfo.rglob("rdma_rxe.ko")])
    (controller,) = list_for_each_entry("struct nvme_rdma_ctrl", program["nvme_rdma_ctrl_list"].address_of_(), "list")
    report = rdmadiag.json("vmcore", run.out / "vmcore")
    assert connections_of(report)["nvme"]["address"] == hex(controller)
    for index in range(controller.ctrl.queue_count):
        rxe = drgn.container_of(controller.queues[index].qp, "struct rxe_qp", "ibqp")
        (qp,) = (qp for qp in report["state"]["qps"] if qp["address"] == hex(rxe.ibqp.address_))
        assert (qp["timeout"], qp["retry_count"], qp["sq_head"], qp["rq_tail"]) == (
            rxe.attr.timeout, rxe.attr.retry_cnt, rxe.sq.queue.buf.producer_index, rxe.rq.queue.buf.consumer_index)
        assert qp["connection"] == "nvme0"


@full
def test_old_kernel_names_the_debuginfo_that_it_needs(rdmadiag, lab):
    run = kdump_of(lab, "5.10", "healthy")
    other_build = debuginfo_of(lab, kdump_of(lab, "6.1", "healthy"))
    report = rdmadiag.json("vmcore", run.out / "vmcore", "--debuginfo", other_build)
    (gap,) = report["gaps"]
    assert (report["types"], report["state"], report["panic"]) == ("none", {}, "sysrq triggered crash")
    assert "another build" in gap["cause"] and f"linux-image-{run.kernel.release}-dbg" in gap["remedy"]


@full
def test_state_commands_take_debuginfo_from_the_environment(rdmadiag, lab):
    run = kdump_of(lab, "5.10", "healthy")
    report = rdmadiag.json("qps", "--from", run.out / "vmcore",
                           env={"RDMADIAG_DEBUGINFO": f":{debuginfo_of(lab, run)}"})
    assert len(report["qps"]) == len(run["qp"].json())


@full
def test_mismatched_module_loses_only_itself(rdmadiag, lab, tmp_path):
    run = kdump_of(lab, "5.10", "healthy")
    for path in debuginfo_of(lab, run).rglob("*"):
        if path.is_file() and path.name != "nvme-rdma.ko":
            (tmp_path / path.name).unlink(missing_ok=True)
            (tmp_path / path.name).symlink_to(path)
    wrong = next(debuginfo_of(lab, kdump_of(lab, "6.1", "healthy")).rglob("nvme-rdma.ko"))
    report = rdmadiag.json("vmcore", run.out / "vmcore", "--debuginfo", tmp_path, "--debuginfo", wrong)
    (gap,) = report["gaps"]
    needed = build_id_of(next(debuginfo_of(lab, run).rglob("nvme-rdma.ko")))
    assert build_id_of(wrong) in gap["cause"] and needed in gap["remedy"]
    assert set(connections_of(report)) == {"nvmet", "nfs", "nfsd"}
    assert_state_is_the_kernels(report["state"], run)


def build_id_of(path):
    return re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", path], text=True))[1]


@full
def test_debuginfo_packed_as_red_hat_does(rdmadiag, lab, tmp_path):
    """Like RHEL 8, 5.10 has no build ID in its VMCOREINFO. rpm's find-debuginfo -r resolves the DWARF's relocations."""
    run = kdump_of(lab, "5.10", "healthy")
    debuginfo = debuginfo_of(lab, run)
    packed = tmp_path / "usr/lib/debug/lib/modules" / run.kernel.release
    (packed / "kernel").mkdir(parents=True)
    (packed / "vmlinux").symlink_to(next(debuginfo.glob("boot/vmlinux-*")))
    for name in ("ib_core", "rdma_rxe", "nvme-rdma", "nvmet-rdma", "sunrpc", "rpcrdma", "ib_iser", "ib_srp"):
        subprocess.run(["eu-strip", "--remove-comment", "--reloc-debug-sections", "-o", tmp_path / "stripped",
                        "-f", packed / f"kernel/{name}.ko.debug", next(debuginfo.rglob(f"{name}.ko"))], check=True)
    report = rdmadiag.json("vmcore", run.out / "vmcore", "--debuginfo", tmp_path / "usr")
    assert report["gaps"] == [] and set(connections_of(report)) == {"nvme", "nvmet", "nfs", "nfsd"}
    assert_state_is_the_kernels(report["state"], run)


@full
def test_debuginfod_serves_modules(rdmadiag, lab, tmp_path):
    run = kdump_of(lab, "5.10", "healthy")
    debuginfo = debuginfo_of(lab, run)
    module = next(debuginfo.rglob("ib_core.ko"))
    served = tmp_path / "server/buildid" / build_id_of(module)
    served.mkdir(parents=True)
    (served / "debuginfo").symlink_to(module)
    report = rdmadiag.json("vmcore", run.out / "vmcore", "--debuginfo", debuginfo / "boot", env={
        "DEBUGINFOD_URLS": f"file://{tmp_path}/server", "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache")})
    assert len(report["state"]["qps"]) == len(run["qp"].json())
