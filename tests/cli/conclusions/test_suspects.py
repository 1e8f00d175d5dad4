"""Suspects, their actions and the drain list, on generated jobs. A wrong drain is the worst result."""
import subprocess

import pytest
from logs import PORT_DOWN, PORT_UP, nccl, nccl_failed, syslog

HOSTS = [f"gpu{number:02}" for number in range(1, 17)]
CULPRIT = "gpu07"
RANKS_PER_HOST = 4
RAILS = [f"mlx5_{number}:1/IB" for number in range(4)]
XID = "NVRM: Xid (PCI:0000:19:00): {}, pid=4100, name=python3, details follow"


def ranks_of(host):
    return range(HOSTS.index(host) * RANKS_PER_HOST, (HOSTS.index(host) + 1) * RANKS_PER_HOST)


def address(host):
    return f"10.7.0.{HOSTS.index(host) + 1}"


def start(host, rails=RAILS):
    using = " ".join(f"[{index}]{rail}" for index, rail in enumerate(rails))
    first = f"NET/IB : Using {using} [RO]; OOB eth0:{address(host)}<0>" if rails else "NET/IB : No device found."
    world = len(HOSTS) * RANKS_PER_HOST
    inits = [f"comm 0x1 rank {rank} nranks {world} cudaDev 0 busId 1000 - Init COMPLETE" for rank in ranks_of(host)]
    # A communicator within the host numbers its ranks from 0 again.
    inits += [f"comm 0x2 rank {rank} nranks 4 cudaDev 0 busId 1000 - Init COMPLETE" for rank in range(4)]
    return [nccl(host, line, "INFO") for line in [first, *inits]]


def timeout(rank):
    return (f"[rank{rank}]:[E304 10:20:00.000000000 ProcessGroupNCCL.cpp:607] [Rank {rank}] Watchdog caught collective "
            "operation timeout: WorkNCCL(SeqNum=9, OpType=ALLREDUCE, Timeout(ms)=600000) ran for 600012 milliseconds")


def job(*extra, silent=(), rails=None, times_out=True):
    lines = [line for host in HOSTS for line in start(host, (rails or {}).get(host, RAILS))]
    lines += extra
    lines += [timeout(rank) for host in HOSTS for rank in ranks_of(host) if times_out and rank not in silent]
    return "\n".join(lines) + "\n"


def suspects(rdmadiag, *inputs, **options):
    return [(suspect["host"], suspect["class"], suspect["action"])
            for suspect in rdmadiag.json("log", *inputs, **options)["suspects"]]


def drained(rdmadiag, *inputs, **options):
    return rdmadiag.run("log", "--drain-list", *inputs, **options).stdout


def test_when_every_rank_times_out_nobody_is_suspect(rdmadiag):
    assert suspects(rdmadiag, stdin=job()) == []
    assert drained(rdmadiag, stdin=job()) == ""


def test_a_healthy_job_is_quiet(rdmadiag):
    report = rdmadiag.json("log", stdin=job(times_out=False))
    assert (report["suspects"], report["incidents"]) == ([], [])


def test_the_one_silent_host_is_suspect_but_not_drained(rdmadiag):
    log = job(silent=ranks_of(CULPRIT))
    assert suspects(rdmadiag, stdin=log) == [(CULPRIT, "peer", "investigate")]
    assert CULPRIT in rdmadiag.incidents(log)[0]["causes"][0]["text"]


def test_one_silent_rank_names_its_host(rdmadiag):
    [suspect] = rdmadiag.json("log", stdin=job(silent=[25]))["suspects"]
    assert (suspect["host"], suspect["confidence"]) == (CULPRIT, "possible") and "rank 25" in suspect["text"]


def test_ranks_that_the_launcher_killed_first_single_nobody_out(rdmadiag):
    assert suspects(rdmadiag, stdin=job(silent=range(20, 64))) == []


@pytest.mark.parametrize("rails", [[], RAILS[:2] + RAILS[3:]])
def test_the_host_that_lacks_an_adapter_is_drained(rdmadiag, rails):
    assert drained(rdmadiag, stdin=job(rails={CULPRIT: rails})) == CULPRIT + "\n"


def test_the_missing_rail_is_named(rdmadiag):
    assert "lacks mlx5_2:1" in rdmadiag.json("log", stdin=job(rails={CULPRIT: RAILS[:2] + RAILS[3:]}))["verdict"]


def test_a_missing_rail_that_failed_nothing_drains_nobody(rdmadiag):
    log = job(rails={CULPRIT: RAILS[:3]}, times_out=False)
    assert suspects(rdmadiag, stdin=log) == [(CULPRIT, "link", "investigate")]


@pytest.mark.parametrize("lacking", [HOSTS, HOSTS[:8]])
def test_what_many_hosts_lack_is_no_hosts_fault(rdmadiag, lacking):
    assert drained(rdmadiag, stdin=job(rails=dict.fromkeys(lacking, []))) == ""


@pytest.mark.parametrize("line", [
    f"[{CULPRIT}:99] [[57,1],26] selected pml ob1, but peer [[57,1],0] on gpu01 selected pml ucx",
    f"[gpu09:99] [[57,1],33] selected pml ucx, but peer [[57,1],0] on {CULPRIT} selected pml ob1"])
def test_the_host_that_fell_back_from_ucx_is_drained(rdmadiag, line):
    assert drained(rdmadiag, stdin=line) == CULPRIT + "\n"


@pytest.mark.parametrize("xid, expected", [
    (79, ("gpu", "drain")), (48, ("gpu", "drain")), (31, ("software", "fix_job")), (9999, ("gpu", "investigate"))])
def test_an_xid_is_judged_by_its_code(rdmadiag, tmp_path, xid, expected):
    (tmp_path / "job.out").write_text(job(silent=ranks_of(CULPRIT)))
    (tmp_path / "kern.log").write_text(syslog((0, XID.format(xid)), host=CULPRIT))
    assert suspects(rdmadiag, tmp_path) == [(CULPRIT, *expected)]


def test_an_informational_xid_drains_nobody(rdmadiag):
    assert suspects(rdmadiag, stdin=syslog((0, XID.format(63)), host=CULPRIT)) == []


def test_a_failed_gpu_is_not_blamed_on_peer_memory(rdmadiag):
    noise = "nvidia-peermem nv_get_p2p_free_callback:127 ERROR detected invalid context, skipping further processing"
    [incident] = rdmadiag.incidents(syslog((0, noise), (9000, XID.format(48)), (9001, noise)))
    assert (incident["causes"][0]["class"], incident["causes"][0]["confidence"]) == ("gpu", "likely")


def test_explain_knows_xids(rdmadiag):
    [condition] = rdmadiag.json("explain", "xid", "79")["conditions"]
    assert "fallen off" in condition["text"] and condition["grade"] == "vendor"
    assert "nknown" in rdmadiag.text("explain", "xid", "9999")


def test_a_users_out_of_memory_is_the_jobs_to_fix(rdmadiag):
    oom = "[rank25]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB."
    assert suspects(rdmadiag, stdin=job(oom, silent=[25])) == [(CULPRIT, "resources", "fix_job")]
    assert drained(rdmadiag, "--check", stdin=job(oom, silent=[25])) == ""
    assert drained(rdmadiag, "--check", stdin=job(rails={CULPRIT: []}), status=1)


def test_a_gpu_error_goes_to_the_host_of_its_rank(rdmadiag):
    ecc = "RuntimeError: CUDA error: uncorrectable ECC error encountered"
    assert drained(rdmadiag, stdin=job("[rank25]: " + ecc)) == CULPRIT + "\n"
    assert drained(rdmadiag, stdin=job(ecc)) == ""
    done = rdmadiag.run("log", "--drain-list", stdin=job("[rank900]: " + ecc))
    assert done.stdout == "" and "rank:900" in done.stderr


@pytest.mark.parametrize("kernel, action", [([PORT_DOWN], "drain"), ([PORT_DOWN, PORT_UP], "check_fabric")])
def test_a_dead_link_is_drained_and_one_that_came_back_is_checked(rdmadiag, kernel, action):
    log = "".join(syslog((0, start(host)[0]), host=host) for host in HOSTS)
    log += syslog(*enumerate(kernel, 900), host=CULPRIT)
    log += "".join(syslog((910, nccl_failed(host, address(CULPRIT))), host=host) for host in HOSTS[:3])
    assert suspects(rdmadiag, stdin=log) == [(CULPRIT, "link", action)]


def test_slurms_failed_nodes_are_drained_and_its_batch_host_is_not(rdmadiag):
    cancelled = "slurmstepd: error: *** JOB 77 ON gpu01 CANCELLED AT 2025-03-04T10:00:00 DUE TO NODE FAILURE ***"
    assert drained(rdmadiag, stdin=job(cancelled)) == ""
    assert drained(rdmadiag, stdin=job(cancelled, "srun: error: Node failure on gpu[07-08,12]")) == "gpu[07-08,12]\n"


def test_a_gpu_fault_on_every_host_drains_none(rdmadiag):
    assert drained(rdmadiag, stdin="".join(syslog((0, XID.format(119)), host=host) for host in HOSTS)) == ""


def test_repeat_offenders_come_first(rdmadiag, tmp_path):
    for number, host in enumerate(["gpu03", CULPRIT, None, CULPRIT, "gpu11", CULPRIT, "gpu11"]):
        (tmp_path / f"slurm-{number}.out").write_text(job(rails={host: []}))
    ranked = [(suspect["host"], suspect["jobs"]) for suspect in rdmadiag.json("log", tmp_path)["suspects"]]
    assert ranked == [(CULPRIT, 3), ("gpu11", 2), ("gpu03", 1)]
    assert drained(rdmadiag, tmp_path) == "gpu[03,07,11]\n"


@pytest.mark.parametrize("names", [["n9", "n10", "n11"], ["n08", "n09", "n10"], ["a1", "b1", "login"]])
def test_clustershell_reads_the_drain_list_back(rdmadiag, names):
    listed = drained(rdmadiag, stdin="".join(syslog((0, XID.format(79)), host=f"{name}.example.com") for name in names))
    expanded = subprocess.run(["nodeset", "--expand", listed.strip()], capture_output=True, text=True, check=True)
    assert sorted(expanded.stdout.split()) == sorted(names)


def test_a_name_that_a_shell_would_run_is_never_listed(rdmadiag):
    assert drained(rdmadiag, stdin="srun: error: Node failure on gpu07;reboot\n") == ""


@pytest.mark.parametrize("last, wanted", [("rxe_completer", "same function, rxe_completer"),
                                          ("rxe_responder", "among the 3 that failed together")])
def test_hosts_that_crash_alike_point_to_their_kernel(rdmadiag, last, wanted):
    crash = ["BUG: kernel NULL pointer dereference, address: 0000000000000008", "RIP: 0010:{}+0x10/0x20 [rdma_rxe]"]
    log = "".join(f"Oct  6 09:20:00 {host} kernel: {line.format(function)}\n"
                  for host, function in zip(HOSTS, ["rxe_completer", "rxe_completer", last]) for line in crash)
    assert wanted in " ".join(rdmadiag.text("log", stdin=log).split())
