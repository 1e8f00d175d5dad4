"""Oopses, health reports and bus errors, which span lines. The shapes are those of the kernel's printk calls."""
import pytest

LAYOUTS = {
    "x86": """
BUG: kernel NULL pointer dereference, address: 0000000000000018
Oops: 0000 [#1] PREEMPT SMP NOPTI
CPU: 3 PID: 212 Comm: kworker/3:1 Tainted: G        W  OE      6.1.0-18-amd64 #1
RIP: 0010:ib_free_cq.part.0+0x21/0xa0 [ib_core]
Call Trace:
 <TASK>
 ? stale+0x1/0x20
 nvme_rdma_free_queue+0x2a/0x90 [nvme_rdma 0123456789abcdef0123456789abcdef01234567]
RIP: 0033:0x7f1234567890
 </TASK>
---[ end trace 0000000000000000 ]---
RIP: 0010:ib_free_cq.part.0+0x21/0xa0 [ib_core]""",
    "x86, 3.x": """
BUG: unable to handle kernel paging request at ffff880012345678
IP: [<ffffffffa01234a8>] ib_free_cq+0x21/0xa0 [ib_core]
Oops: 0002 [#1] SMP
Call Trace:
 [<ffffffffa0123400>] nvme_rdma_free_queue+0x2a/0x90 [nvme_rdma]
RIP  [<ffffffffa01234a8>] ib_free_cq+0x21/0xa0 [ib_core]""",
    "x86, 2.6.18": """
Unable to handle kernel NULL pointer dereference at 0000000000000018 RIP:
 [<ffffffff881234a8>] :ib_core:ib_free_cq+0x21/0xa0
Oops: 0000 [1] SMP
Call Trace:
 [<ffffffff88123400>] :nvme_rdma:nvme_rdma_free_queue+0x2a/0x90""",
    "x86, 2.6.9": """
Unable to handle kernel NULL pointer dereference at 0000000000000018 RIP:
<ffffffffa01234a8>{:ib_core:ib_free_cq+33}
Call Trace:<ffffffffa0123400>{:nvme_rdma:nvme_rdma_free_queue+42}""",
    "x86, wrapped": """
general protection fault: 0000 [#1] SMP
RIP: 0010:[<ffffffffa01234a8>]  [<ffffffffa01234a8>]
ib_free_cq+0x21/0xa0 [ib_core]
Call Trace:
 [<ffffffffa0123400>] nvme_rdma_free_queue+0x2a/0x90 [nvme_rdma]""",
    "arm64": """
Unable to handle kernel NULL pointer dereference at virtual address 0000000000000018
Internal error: Oops: 0000000096000004 [#1] SMP
pc : ib_free_cq+0x20/0xa0 [ib_core]
lr : helper+0x2c/0x90
Call trace:
 ib_free_cq+0x20/0xa0 [ib_core]
 nvme_rdma_free_queue+0x2c/0x90 [nvme_rdma]""",
    "s390": """
Unable to handle kernel pointer dereference in virtual kernel address space
Oops: 0038 ilc:3 [#1] SMP
Krnl PSW : 0704e00180000000 000003ff80123420 (ib_free_cq+0x20/0xa0 [ib_core])
Call Trace:
 [<000003ff80123420>] ib_free_cq+0x20/0xa0 [ib_core]
([<000003ff8012342c>] nvme_rdma_free_queue+0x2c/0x90 [nvme_rdma])""",
    "powerpc, addresses removed": """
BUG: Kernel NULL pointer dereference on read at 0x00000018
NIP:  c008000001234020 LR: c00800000123402c CTR: 0000000000000000
NIP ib_free_cq+0x20/0xa0 [ib_core]
LR  helper+0x2c/0x90
Call Trace:
 nvme_rdma_free_queue+0x2c/0x90 [nvme_rdma] (unreliable)""",
    "powerpc": """
BUG: Kernel NULL pointer dereference on read at 0x00000018
Oops: Kernel access of bad area, sig: 11 [#1]
NIP:  c008000001234020 LR: c00800000123402c CTR: 0000000000000000
NIP [c008000001234020] .ib_free_cq+0x20/0xa0 [ib_core]
LR [c00800000123402c] helper+0x2c/0x90
Call Trace:
[c000000012345000] [c00800000123402c] .nvme_rdma_free_queue+0x2c/0x90 [nvme_rdma] (unreliable)""",
}


def only(rdmadiag, log, kind):
    return [event for event in rdmadiag.events(log.lstrip("\n") + "\n") if event["kind"] == kind]


@pytest.mark.parametrize("joined", [False, True], ids=["lines", "one line"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.sampled
def test_every_layout_is_one_crash(rdmadiag, layout, joined):
    [oops] = only(rdmadiag, " ".join(LAYOUTS[layout].split()) if joined else LAYOUTS[layout], "oops")
    assert (oops["function"], oops["module"], oops["symptom"]) == ("ib_free_cq", "ib_core", "kernel_crash")
    frames = [frame for frame in oops["stack"].split() if frame != "?stale"]
    assert frames == ["ib_free_cq[ib_core]", "nvme_rdma_free_queue[nvme_rdma]"]
    assert "generic" not in oops


@pytest.mark.parametrize("excerpt, function", [
    ("[<0>] wait_for_completion+0x47/0x190\n[<0>] ib_drain_qp+0xe/0x20 [ib_core]", "wait_for_completion"),
    (" [<ffffffff81012345>] mutex_lock+0x1f/0x40\n [<ffffffffa0123456>] cma_remove_one+0x1/0x2 [rdma_cm]",
     "mutex_lock"),
    (" <TASK>\n ? kfree+0x1f/0x40\n irdma_destroy_qp+0x1/0x2 [irdma]", "kfree"),
    (" irdma_destroy_qp+0x1/0x2 [irdma]", "irdma_destroy_qp"),
    ("pstate: 60400009 (nZCv daif +PAN -UAO)\npc : poll_one+0x34/0x1b0\nlr : ib_poll_handler+0x4/0x10 [ib_core]",
     "poll_one"),
    ("    [exception RIP: ipoib_mcast_join+0x1b1]\n    RIP: ffffffffc0944ac1  RSP: ff646f199a8c7e00",
     "ipoib_mcast_join"),
    ('PID: 212  TASK: ffff88081f2a4000  CPU: 1  COMMAND: "rping"\n'
     " #0 [ffff88081f2a7c00] __schedule at ffffffff8163a26d\n"
     " #1 [ffff88081f2a7c68] ib_drain_qp at ffffffffa0123456 [ib_core]", "__schedule"),
    ("BUG: KASAN: use-after-free in ucma_put drivers/infiniband/core/ucma.c:491 [inline]\n"
     "BUG: KASAN: use-after-free in ucma_close+0x914/0xb70 drivers/infiniband/core/ucma.c:579", "ucma_close"),
])
def test_an_excerpt_without_its_beginning_is_one_event(rdmadiag, excerpt, function):
    assert [oops["function"] for oops in only(rdmadiag, excerpt, "oops")] == [function]


def test_a_panic_belongs_to_its_oops(rdmadiag):
    [oops] = only(rdmadiag, LAYOUTS["x86"] + """
Kernel panic - not syncing: Fatal exception
Call Trace:
 panic+0x100/0x300
---[ end Kernel panic - not syncing: Fatal exception ]---""", "oops")
    assert (oops["symptom"], oops["kernel"], oops["taint"]) == ("kernel_panic", "6.1.0-18-amd64", "GWOE")
    assert oops["detail"] == "BUG: kernel NULL pointer dereference, address: 0000000000000018"
    assert "panic" not in oops["stack"]


def test_reports_in_a_row_stay_apart(rdmadiag):
    events = only(rdmadiag, """
INFO: task rping:4100 blocked for more than 120 seconds.
Call Trace:
 __schedule+0x34d/0x9e0
 rdma_destroy_id+0x20/0x40 [rdma_cm]
INFO: task jbd2/sda1-8:301 blocked for more than 120 seconds.
Call Trace:
 __schedule+0x34d/0x9e0
 jbd2_journal_commit_transaction+0x20/0x40 [jbd2]
WARNING: net/sched/sch_generic.c:525 at dev_watchdog+0x207/0x210, CPU#3: swapper/3/0
watchdog: BUG: soft lockup - CPU#1 stuck for 23s! [app:9]
RIP: 0010:_raw_spin_lock+0x10/0x20
Call Trace:
 rxe_post_send+0x30/0x90
Kernel panic - not syncing: sysrq triggered crash""", "oops")
    assert [(event["symptom"], event.get("function"), "generic" in event) for event in events] == [
        ("hung_task", "__schedule", False), ("hung_task", "__schedule", True), ("kernel_warning", "dev_watchdog", True),
        ("lockup", "_raw_spin_lock", False), ("kernel_panic", None, True)]


def test_a_jump_to_nowhere_gives_the_first_frame(rdmadiag):
    [oops] = only(rdmadiag, """
BUG: kernel NULL pointer dereference, address: 0000000000000000
RIP: 0010:0x0
Code: Unable to access opcode bytes at 0xffffffffffffffd6.
Call Trace:
 ? __ib_process_cq+0x8e/0x150 [ib_core]
RIP: 0010:cpuidle_enter_state+0xd9/0x420""", "oops")
    assert oops["function"] == "__ib_process_cq"


def test_loaded_modules_and_ethernet_frames_do_not_make_it_rdma(rdmadiag):
    log = """WARNING: CPU: 3 PID: 0 at net/ipv4/tcp_input.c:2900 tcp_ack+0x10/0x900
Modules linked in: rpcrdma mlx5_ib ib_core mlx5_core
Call Trace:
 mlx5e_napi_poll+0x80/0x700 [mlx5_core]
---[ end trace 0000000000000000 ]---
"""
    assert only(rdmadiag, log, "oops")[0]["generic"]
    assert rdmadiag.incidents(log) == []


def test_the_backtrace_of_crash(rdmadiag):
    [oops] = only(rdmadiag, """
    [exception RIP: ib_free_cq+33]
    RIP: ffffffffc0123421  RSP: ffffabb520587bd0  RFLAGS: 00010206
 #7 [ffffabb520587bd8] nvme_rdma_free_queue at ffffffffc0123500 [nvme_rdma]""", "oops")
    assert oops["stack"] == "ib_free_cq nvme_rdma_free_queue[nvme_rdma]"


def health_report(pci, word, syndrome):
    lines = [f"assert_var[0] {word}", f"assert_exit_ptr {word}", "fw_ver 16.35.2000", "hw_id 0x0000020d",
             "irisc_index 2", f"synd {syndrome}", "ext_synd 0x003d", "raw fw_ver 0x102307d0"]
    return [f"mlx5_core {pci}: poll_health:801:(pid 0): device's health compromised - reached miss count"] + [
        f"mlx5_core {pci}: print_health_info:435:(pid 0): {line}" for line in lines]


def test_interleaved_health_reports_and_all_ones(rdmadiag):
    pairs = zip(health_report("0000:5e:00.0", "0x00000001", "0x8: unrecoverable hardware error"),
                health_report("0000:5e:00.1", "0xffffffff", "0xff: unrecognized error"))
    log = "".join(f"{first}\n{second}\n" for first, second in pairs)
    failed, gone = rdmadiag.events(log)
    assert (failed["pci"], failed["symptom"], failed["health_syndrome"]) == ("0000:5e:00.0", "adapter_fatal", 8)
    assert failed["firmware"] == "16.35.2000"
    assert (gone["pci"], gone["symptom"], gone.get("firmware")) == ("0000:5e:00.1", "adapter_gone", None)
    assert rdmadiag.json("log", stdin=log)["unrecognized"] == 0


@pytest.mark.parametrize("driver, headline", [("mlx4_core", "Internal error detected:"),
                                              ("ib_mthca", "Catastrophic error detected: unknown error")])
@pytest.mark.parametrize("first_word, symptom", [("ffffffff", "adapter_gone"), ("00180a51", "adapter_fatal")])
def test_error_buffers(rdmadiag, driver, headline, first_word, symptom):
    lines = [headline, f"  buf[00]: {first_word}", "  buf[01]: ffffffff"]
    events = rdmadiag.events("".join(f"{driver} 0000:82:00.0: {line}\n" for line in lines * 2))
    assert [(event["line"], event["symptom"]) for event in events] == [(1, symptom), (4, symptom)]


@pytest.mark.parametrize("notice", [
    "pcieport 0002:00:03.1: AER: Uncorrected (Fatal) error received: 0002:5e:00.1",
    "pcieport 0002:00:03.1: AER: Uncorrectable (Fatal) error message received from 0002:5e:00.1",
    "pcieport 0002:00:03.1: AER: Multiple Uncorrected (Fatal) error received: id=5e01",
])
def test_an_aer_report_is_one_event_about_the_device(rdmadiag, notice):
    report = notice + """
mlx5_core 0002:5e:00.1: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer, (Receiver ID)
mlx5_core 0002:5e:00.1:   device [15b3:101b] error status/mask=00044000/00000000
mlx5_core 0002:5e:00.1:    [14] CmpltTO                (First)
mlx5_core 0002:5e:00.1:    [18] MalfTLP
mlx5_core 0002:5e:00.1:   TLP Header: 00000000 93005204 0a0001a4 03075cd2
"""
    first, second = rdmadiag.events(report * 2)
    assert (first["pci"], first["pci_id"], first["driver"]) == ("0002:5e:00.1", "15b3:101b", "mlx5")
    assert (first["symptom"], first["detail"], second["line"]) == ("pcie_uncorrected", "CmpltTO, MalfTLP", 7)


def test_firmware_reports_count_only_when_they_name_a_device(rdmadiag):
    head = "{1}[Hardware Error]: event severity: corrected\n{1}[Hardware Error]:  Error 0, type: corrected\n"
    assert rdmadiag.events(head + "{1}[Hardware Error]:   section_type: memory error\n") == []
    [event] = rdmadiag.events(head + "{1}[Hardware Error]:   section_type: PCIe error\n"
                                     "{1}[Hardware Error]:   device_id: 0000:5e:00.0\n")
    assert (event["kind"], event["pci"], event["symptom"]) == ("pcie_error", "0000:5e:00.0", "pcie_corrected")


def test_an_smmu_event_is_read_from_its_words(rdmadiag):
    lines = ["event 0x10 received:", "\t0x0000010000000010", "\t0x0000020800000000", "\t0x00000000fe120040",
             "\t0x0000000000000000"]
    [event] = rdmadiag.events("".join(f"arm-smmu-v3 arm-smmu-v3.0.auto: {line}\n" for line in lines))
    assert (event["kind"], event["address"], event["access"]) == ("iommu_fault", "0xfe120040", "read")
    assert event["detail"] == "stream id 0x100" and "pci" not in event
