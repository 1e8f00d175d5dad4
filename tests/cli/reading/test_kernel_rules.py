"""What the kernel's one-line rules read from a line. tests/unit/test_log_rules.c shows only that they match."""
import subprocess

import pytest

MLX5 = "mlx5_core 0000:5e:00.0: "

LINES = [
    # A completion that a protocol prints. The base belongs to the format.
    ("nvme nvme2: LOCAL_INV for CQE 0x00000000a1b2c3d4 failed with status memory management operation error (6)",
     dict(kind="completion", wc_status=6, operation="LOCAL_INV", ulp="nvme", connection="nvme2")),
    ("nvmet_rdma: RDMA WRITE for CQE failed with status remote access error (10).",
     dict(kind="completion", wc_status=10, operation="WRITE", ulp="nvmet")),
    ("isert: isert_print_wc: recv failure: local length error (1) vend_err 78",
     dict(kind="completion", wc_status=1, vendor_err=0x78, operation="RECV", ulp="isert")),
    ("RPC:       rpcrdma_event_process: event rep ffff88081f2a4000 status 10 opcode FFFF8808 length 4294936584",
     dict(kind="completion", wc_status=16, reported_opcode=0xffff8808, operation=None, ulp="nfs")),
    ("svcrdma: read ctx: remote access error (10/0x88)",
     dict(kind="completion", wc_status=10, vendor_err=0x88, operation="READ", ulp="nfsd")),
    ("ib1.8002: failed cm send event (status=12, wrid=7 vend_err 81)",
     dict(kind="completion", wc_status=12, vendor_err=0x81, ulp="ipoib", netdev="ib1.8002")),
    ("scsi host4: ib_srp: failed send status 12", dict(kind="completion", wc_status=12, ulp="srp", connection="host4")),
    ("CIFS: VFS: local_inv_done:2290 invalidate failed status=c", dict(kind="completion", wc_status=12, ulp="smb")),
    ("mlx4_en: eth2: CQE completed in error - vendor syndrom:87 syndrom:21",
     dict(kind="completion", vendor_err=87, syndrome=0x15, wc_status=12, netdev="eth2")),
    # The driver indexes the status texts with the syndrome: text 19 stands for syndrome 0x13, status 10.
    ("mlx5_0/1: QP 4211 error: fatal error (0x88 0x0 0x93)",
     dict(kind="completion", wc_status=10, syndrome=0x13, vendor_err=0x88, hw_syndrome=0x93, qpn=4211, port=1)),
    ("mlx5_0/1: QP 4211 error: unrecognized status (0x93 0x0 0x0)", dict(kind="completion", wc_status=None)),
    # cxgb4 prints the QP in decimal, except after "BAD".
    ("cxgb4 0000:07:00.4: AE qpid 1034 opcode 0 status 0x1 type 0 len 0x0 wrid.hi 0x3c01 wrid.lo 0x0",
     dict(kind="completion", qpn=1034, syndrome=1, wc_status=8, side="responder", cqe=None)),
    ("iw_cxgb4: BAD AE qpid 0x40a opcode 3 status 0x6 type 1 wrid.hi 0x0 wrid.lo 0x0",
     dict(kind="completion", qpn=0x40a, syndrome=6, side="requester")),
    ("[qedr_poll_cq_req:4190(qedr1)]Error: POLL CQ with RDMA_CQE_REQ_STS_RNR_NAK_RETRY_CNT_ERR. CQ icid=0x3",
     dict(kind="completion", wc_status=13, device="qedr1")),
    # "status" is a reject reason or an errno, by the event.
    ("iser: iser_cma_handler: rejected (8): status 28 conn ffff88081f2a4000 id ffff88081f2a5000",
     dict(kind="cm_event", event="REJECTED", reject_reason=28, errno=None)),
    ("iser: iser_cma_handler:event 1 status -110 conn ffff88081f2a4000 id ffff88081f2a5000",
     dict(kind="cm_event", event="ADDR_ERROR", errno=110, reject_reason=None)),
    ("ib0: multicast join failed for ff12:401b:8000:0000:0000:0000:ffff:ffff, status -22",
     dict(kind="transport", symptom="bad_pkey", errno=22)),
    ("ib0: multicast join failed for ff12:401b:8002:0000:0000:0000:ffff:ffff, status -110",
     dict(kind="transport", symptom="subnet_manager")),
    ("rpcrdma: connection to 192.0.2.7:20049 closed (-111)", dict(symptom="rejected", peer="192.0.2.7", generic=None)),
    ("isert: isert_post_response: ib_post_send failed with -12",
     dict(kind="call_failure", call="ib_post_send", errno=12, ulp="isert")),
    ("nvme_rdma: disagrees about version of symbol ib_mr_pool_destroy", dict(kind="transport", ulp="nvme")),
    # Only the RDMA transport's timeout line ends at "timeout".
    ("nvme nvme1: I/O 17 QID 3 timeout", dict(symptom="timeout", generic=None)),
    ("nvme nvme1: I/O 17 QID 3 timeout, aborting", dict(symptom="timeout", generic=True)),
    (MLX5 + "mlx5_cmd_out_err:808:(pid 9): CREATE_QP(0x500) op_mod(0x0) failed, status bad resource(0x5), "
     "syndrome (0x65b500), err(-22)",
     dict(kind="firmware", command_opcode=0x500, command_status=5, command_syndrome=0x65b500, errno=22, generic=None)),
    (MLX5 + "ACCESS_REG(0x805) op_mod(0x1) failed, status bad parameter(0x3), syndrome (0x1234)",
     dict(kind="firmware", symptom="harmless")),
    (MLX5 + "ACCESS_REG(0x805) op_mod(0x0) failed, status bad parameter(0x3), syndrome (0x1234)",
     dict(kind="firmware", symptom="command_failed")),
    ("ice 0000:4b:00.0 irdma0: abnormal ae_id = 0x108 bool qp=1 qp_id = 12, ae_src=5",
     dict(kind="async_event", event="QP_ACCESS_ERR", qpn=12, device="irdma0")),
    ("hns3 0000:7d:00.0: a new command timed out", dict(kind="firmware", generic=True)),
    ("DMAR: [DMA Write NO_PASID] Request device [0x5e:0x00.1] fault addr 0xfe120000 [fault reason 0x05] PTE Write",
     dict(kind="iommu_fault", pci="0000:5e:00.1", address="0xfe120000", access="write")),
    ("DMAR:[DMA Read] Request device [5e:00.0] fault addr fe120000 \nDMAR:[fault reason 06] PTE Read access is not set",
     dict(kind="iommu_fault", pci="0000:5e:00.0", access="read", detail="PTE Read access is not set")),
    ("AMD-Vi: Event logged [IO_PAGE_FAULT device=41:00.0 domain=0x0011 address=0x00000000fe120000 flags=0x0000]",
     dict(kind="iommu_fault", pci="0000:41:00.0", address="0xfe120000", access=None)),
    # What ties an adapter's names together, and what known issues are matched on.
    ("mlx5_core 0000:5e:00.0 ens1f0np0: renamed from eth0",
     dict(kind="identity", pci="0000:5e:00.0", netdev="ens1f0np0")),
    ("mlx5_core 0000:5e:00.0 ibp94s0: Port: 1 Link DOWN",
     dict(kind="link", state="down", device="ibp94s0", netdev=None)),
    ("pci 0000:04:00.0: [15b3:6274] type 00 class 0x0c0600", dict(kind="identity", pci_id="15b3:6274", driver="mthca")),
    ("Kernel command line: ro amd_iommu=off quiet", dict(kind="identity", iommu_mode="off")),
    ("Kernel command line: ro vfio.iommu=pt", dict(kind="identity", iommu_mode=None)),
    ("Out of memory: Killed process 4100 (python3) total-vm:91234567kB", dict(symptom="oom_kill", pid=4100)),
]

HEALTHY_BOOT = f"""\
[    0.000000] Linux version 5.15.0-91-generic (buildd@host) (gcc 11.4.0) #101 SMP
[    2.100000] {MLX5}firmware version: 20.31.1014
[    2.110000] {MLX5}126.016 Gb/s available PCIe bandwidth (8.0 GT/s PCIe x16 link)
[    2.400000] {MLX5}Port module event: module 0, Cable plugged
[    2.410000] {MLX5}mlx5_pcie_event:299:(pid 9): Detected insufficient power on the PCIe slot (27W).
[    2.500000] {MLX5}E-Switch: Total vports 10, per vport: max uc(128) max mc(2048)
[    2.900000] mlx5_core 0000:5e:00.1: Port module event: module 1, Cable unplugged
[    5.100000] ib_srpt MAD registration failed for mlx5_0-1.
[    5.200000] ib_srpt srpt_add_one(mlx5_0) failed.
[    6.000000] mlx5_core 0000:5e:00.0 ens1f0np0: Link down
[    9.000000] mlx5_core 0000:5e:00.0 ens1f0np0: Link up
[   10.000000] ib0: enabling connected mode will cause multicast packet drops
[   10.100000] ib0: multicast join failed for ff12:401b:ffff:0000:0000:0000:ffff:ffff, status -11
[  400.000000] rpcrdma: connection to 192.0.2.7:20049 on mlx5_0, memreg 'frwr', 128 credits, 16 responders
[  700.000000] rpcrdma: connection to 192.0.2.7:20049 closed (-103)
[  800.000000] {MLX5}mlx5_cmd_out_err:808:(pid 9): ACCESS_REG(0x805) op_mod(0x1) failed, status bad resource(0x5), \
syndrome (0x305684), err(-22)
[  900.000000] {MLX5}PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)
"""


@pytest.fixture(scope="module")
def events_of(rdmadiag):
    return rdmadiag.events_of_each([line for line, _ in LINES])


@pytest.mark.parametrize("line, fields", LINES)
def test_fields(events_of, line, fields):
    [event] = events_of[line]
    assert {key: event.get(key) for key in fields} == fields


@pytest.mark.parametrize("line, call, errno", [
    ("ib_post_send() failed for IB_WR_RDMA_READ", "ib_post_send", None),
    ("RPC:       rpcrdma_ia_open: ib_reg_phys_mr failed with -38", "ib_reg_phys_mr", 38),
    ("mlx5_0: ib_query_gid port 1 failed (ret = -22)", "ib_query_gid", 22),
    ("svcrdma: Error posting send = -22", "ib_post_send", 22),
    ("ksmbd: smb_direct: Can't post recv: -12", "ib_post_recv", 12),
    ("ib1: post_send failed, error -12", "ib_post_send", 12),
])
def test_a_failed_verb_has_the_kernels_name(rdmadiag, line, call, errno):
    events = [event for event in rdmadiag.events(line + "\n") if event["kind"] == "call_failure"]
    assert [(event["call"], event.get("errno")) for event in events] == [(call, errno)]


@pytest.mark.parametrize("line, fields", [
    (MLX5 + "CREATE_CQ(0x400) op_mod(0x0) uid(5) failed, status bad parameter(0x3)", dict(command_status=3)),
    ("CIFS: VFS: \\\\192.0.2.7 smbd_recv_buf:1889 disconnected", dict(ulp="smb", symptom="disconnected")),
    ("RDS/IB: unhandled QP event 3 on connection to 192.0.2.7", dict(event="QP_ACCESS_ERR")),
    ("rpcrdma: connection to x.x.x.x:20049 closed (-111)", dict(ulp="nfs", errno=111)),
    ("LNet: 7:0:(o2iblnd_cb.c:480:kiblnd_rx_complete()) Rx from x.x.x.x@o2ib failed: 12", dict(wc_status=12)),
    ("RDS/IB: send completion on x.x.x.x had status 12", dict(wc_status=12)),
    ("RDS/RDMA: DISCONNECT event - dropping connection x.x.x.x->x.x.x.x", dict(symptom="disconnected")),
    ("rpcrdma: connection to <server ip>:20049 closed (-103)", dict(ulp="nfs", errno=103)),
    ('nvme nvme0: new ctrl: NQN "a", addr x.x.x.x:4420', dict(ulp="nvme", symptom="connected")),
    ("nvme nvme0: RECV for CQE 0x        (ptrval) failed with status WR flushed (5)", dict(wc_status=5, ulp="nvme")),
    (MLX5 + "give_pages:373:(pid 9): func_id 0x0, npages 1, err -5", dict(kind="firmware", errno=5)),
    ("hfi1: probe of 0000:18:00.0 failed with error -5", dict(pci="0000:18:00.0", errno=5)),
    ("scsi host4: ib_srp: Unhandled data direction 4", dict(ulp="srp", symptom="failure")),
])
def test_variant_wordings(rdmadiag, line, fields):
    [event] = rdmadiag.events(line + "\n")
    assert fields.items() <= event.items()


@pytest.mark.parametrize("line", ["svcrdma: Fix error handling in the send path",
                                  "nvmet_rdma: avoid an invalid access on failure",
                                  "I think that ib_post_send failed because the queue was full"])
def test_talk_about_the_kernel_is_no_event(rdmadiag, line):
    assert rdmadiag.events(line + "\n") == []


def test_a_healthy_host_has_no_incident_and_no_unknown_line(rdmadiag):
    report = rdmadiag.json("log", stdin=HEALTHY_BOOT)
    assert (report["incidents"], report["unrecognized"]) == ([], 0)


def test_an_unknown_line_of_a_driver_is_counted(rdmadiag):
    assert rdmadiag.json("log", stdin=MLX5 + "something that no release prints\n")["unrecognized"] == 1


def test_the_coverage_script_finds_both_kinds_of_gap(rdmadiag, root, tmp_path):
    source = tmp_path / "drivers/nvme/target/rdma.c"
    source.parent.mkdir(parents=True)
    source.write_text(r'''
static void done(struct ib_wc *wc)
{
    pr_err("SEND for CQE 0x%p failed "
           "with status %s (%d).\n", wc->wr_cqe, ib_wc_status_msg(wc->status), wc->status);
    pr_err("the widget failed (%d)\n", ret);
    pr_warn("a surprise in %s\n", __func__);
    pr_debug("chatter that is not counted\n");
}
''')
    done = subprocess.run([root / "scripts/rule-coverage", "--build", rdmadiag.path.parent, "--list", tmp_path],
                          capture_output=True, text=True)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert done.returncode == 1, done.stderr
    assert "drivers/nvme/target/rdma.c:7: nvmet_rdma: a surprise in done" in lines
    assert "nvmet 3 1 1 67%" in lines
    assert "nvmet.fatal cites this source and matches nothing in it" in lines
    assert not any(line.startswith("nvmet.completion ") for line in lines)
