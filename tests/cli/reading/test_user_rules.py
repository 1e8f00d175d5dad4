"""The fields that user-space lines give. The lines are ours, in the shapes of their emitters' format strings."""
import pytest

NCCL = "n1:70:90 [0] transport/net_ib.cc:1696 NCCL WARN "
UCX = "[1700000000.000001] [n1:70:0]     ib_md.c:349  UCX  ERROR "
LNET = "[ 100.000001] LNetError: 77:0:(o2iblnd_cb.c:1000:kiblnd_{}()) "
GLOG = "E0101 10:00:00.000001    77 "


def completion(status, vendor=None, **more):
    return {"kind": "completion", "wc_status": status, **({"vendor_err": vendor} if vendor else {}), **more}


def call(name, errno=None, **more):
    return {"kind": "call_failure", "call": name, **({"errno": errno} if errno else {}), **more}


def async_event(name, **more):
    return {"kind": "async_event", "event": name, **more}


def cm_event(name, **more):
    return {"kind": "cm_event", "event": name, **more}


def transport(ulp, **more):
    return {"kind": "transport", "ulp": ulp, **more}


KNOWN_PROGRAMS = [
    (UCX.replace("ib_md.c", "ib_mlx5dv_md.c") + "failed to modify dummy QP 0x7 to INIT on mlx5_0:1: Invalid argument",
     call("ibv_modify_qp", 22, device="mlx5_0")),
    ("n1:rank0.a.out: Unable to alloc send buffer MR on mlx5_0: Cannot allocate memory", call("ibv_reg_mr", 12)),
    ("Bad WQE status when trying to send UD connection parameters in RDMA CM:\n Status: 12 ; ID: 0.", completion(12)),
    ("n1:5bc3: dapl_cma_active: CM ADDR ERROR: -> DST x.x.x.x retry (15)..", cm_event("ADDR_ERROR")),
    ("n1:5bc3:  reg_mr Cannot allocate memory", call("ibv_reg_mr", 12)),
    (NCCL + "NET/IB : Got completion with error 12, opcode 1, len 7, vendor err 129",
     completion(12, 0x81, host="n1", pid=70, library="nccl", reported_opcode=1, reported_length=7)),
    (NCCL + "NET/IB : Got completion from peer n2.example.com<4711> with error 4, opcode 0, len 0, vendor err 81 "
     "(Send) localGid ::ffff:192.0.2.1 remoteGid ::ffff:192.0.2.2",
     completion(4, 0x51, peer="n2.example.com", local="192.0.2.1", operation="WRITE")),
    (NCCL + "NET/IB: Got completion from peer 2001:db8::7%eth0<4711> with status=11 opcode=2 len=4 vendor err 137 "
     "(Flush) hca mlx5_bond_0", completion(11, 0x89, device="mlx5_bond_0", operation="READ")),
    (NCCL + "NET/IB: Got completion from peer 192.0.2.2<4711> with status=IBV_WC_REM_ACCESS_ERR(10) "
     "opcode=IBV_WC_SEND(0) reqSize=8 vendor_err=136 req_type=Recv localGid fe80::1 remoteGidsfe80::2 hca mlx5_4",
     completion(10, 0x88, device="mlx5_4", peer="192.0.2.2")),
    (NCCL + "NET/IB : Got completion from peer <redacted><4711> with error 12, opcode 0, len 0, vendor err 129 (Recv)",
     completion(12, 0x81)),
    (NCCL + "NET/IB : Got async event : port error", async_event("PORT_ERR")),
    (NCCL + "NET/IB : mlx5_2:1 Got async event : local access violation work queue error",
     async_event("QP_ACCESS_ERR", device="mlx5_2", library="nccl")),
    (NCCL + "NET/IB : mlx5_2:1 Got async error event: client reregistration",
     async_event("CLIENT_REREGISTER", device="mlx5_2", port=1)),
    (NCCL + "NET/IB : mlx5_2:1 Got non-fatal async event: GID table change(18)", async_event("GID_CHANGE")),
    (NCCL + "NET/IB : mlx5_2:1 async fatal event on QP (0x7f00) qpn=311 handle=2 send_cq=1 recv_cq=1 state=6 "
     "sq_psn=0 rq_psn=0: invalid request local work queue error", async_event("QP_REQ_ERR", qpn=311)),
    (NCCL + "NET/IB : mlx5_2:1 async fatal event: local catastrophic error", async_event("DEVICE_FATAL")),
    (NCCL + "Call to ibv_modify_qp failed with 19 No such device, on dev mlx5_2:1, curr state INIT, next state RTR, "
     "local GID index 3, local GID ::ffff:192.0.2.1, remote GID ::ffff:198.51.100.2",
     call("ibv_modify_qp", 19, device="mlx5_2", peer="198.51.100.2")),
    (NCCL + "Call to ibv_modify_qp failed with error No data available errno 61", call("ibv_modify_qp", 61)),
    (NCCL + "Call to ibv_reg_mr failed", call("ibv_reg_mr")),
    ("Call to ibv_reg_mr_iova2 failed with error Bad address", call("ibv_reg_mr_iova2", 14)),
    ("Call to ibv_create_qp failed", call("ibv_create_qp")),
    (NCCL + "ibv_post_send() failed with error Cannot allocate memory, Bad WR 0x7f00, First WR 0x7f00",
     call("ibv_post_send", 12)),
    ("n1:70:70 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [RO]; OOB ib0:192.0.2.11<0>",
     {"kind": "identity", "local": "192.0.2.11", "symptom": "starting"}),
    (NCCL + "NET/OFI Request 0x7f00 completed with error. RC: 5. Error: 13 (Unresponsive receiver. This error is "
     "typically caused by a peer hardware failure). Completed length: 0", completion(20, 13, driver="efa")),
    (NCCL + "NET/OFI Request 0x7f00 completed with error. RC: 5. Error: unknown error. Completed length: 0",
     {"kind": "completion"}),
    (NCCL + "NET/OFI Request 0x7f00 (send) completed with error: err: 22, flags: 2, prov_errno: 5, strerror: Local "
     "key (LKEY) invalid or does not match IOVA, len: 0", completion(4, 5)),
    ("[n1:70:0:70] ib_mlx5_log.c:179  Remote operation error on mlx5_1:1/RoCE (synd 0x14 vend 0x89 hw_synd 0/0)\n"
     "[n1:70:0:70] ib_mlx5_log.c:179  RC QP 0x1a2 wqe[12]: RDMA_READ s-- [rva 0x7f00 rkey 0x1] [va 0x7f10 len 8 lkey "
     "0x2] [rqpn 0x1a3 dlid=0 sl=0 port=1 src_path_bits=0 dgid=::ffff:192.0.2.2 sgid_index=3 traffic_class=0]",
     completion(11, 0x89, qpn=0x1a2, peer_qpn=0x1a3, peer="192.0.2.2", operation="READ", wqe_index=12)),
    ("[n1:70:0:70] ib_mlx5_log.c:139  Local length on mlx5_0:1/IB (synd 0x1 vend 0x68 hw_synd 0/141)\n"
     "[n1:70:0:70] ib_mlx5_log.c:139  UD QP 0x5c wqe[3]: opcode RECV",
     completion(1, 0x68, qpn=0x5c, hw_syndrome=141, side="responder")),
    (UCX + "send completion[0] with error on mlx4_0/0x5500: local protection error, vendor_err 0x52 wr_id 0x7",
     completion(4, 0x52, device="mlx4_0")),
    ("[n1:70:0:70] ud_verbs.c:305  Fatal: Send completion (wr_id=0xFAAFFAAF with error: local protection error",
     completion(4)),
    ("[n1:70:0:70] rc_verbs_iface.c:128  send completion with error: transport retry counter exceeded [qpn 0x21 wrid "
     "0x4vendor_err 0x81]", completion(12, 0x81, qpn=0x21)),
    (UCX + "IB Async event on mlx5_0: local work queue catastrophic error on QPN 0x1f",
     async_event("QP_FATAL", qpn=0x1f, device="mlx5_0")),
    (UCX + "mlx5dv_devx_obj_create(QP) failed on mlx5_3, syndrome 0x2c4154: Remote I/O error",
     call("mlx5dv_devx_obj_create", 121, device="mlx5_3", command_syndrome=0x2c4154, library="ucx")),
    (UCX + "ibv_reg_mr(address=0x7f00, length=4096, access=0xf) failed: Cannot allocate memory. Please set max locked "
     "memory (ulimit -l) to 'unlimited' (current: 64 kbytes)", call("ibv_reg_mr", 12, symptom="memlock")),
    (UCX + "ibv_exp_reg_mr(address=0x7f00, length=4096, exp_access=0xf) failed: Bad address",
     call("ibv_exp_reg_mr", 14)),
    (UCX + "ibv_create_ah(dlid=7 sl=0 port=1 src_path_bits=0) on mlx5_0 failed: Invalid argument",
     call("ibv_create_ah", 22, device="mlx5_0", peer="lid:7")),
    (UCX + "ibv_create_ah(dlid=49152 sl=0 port=1 src_path_bits=0 dgid=::ffff:192.0.2.7 sgid_index=3 traffic_class=0) "
     "failed: Connection timed out", call("ibv_create_ah", 110, peer="192.0.2.7")),
    (UCX + "iface=0x5500: failed to create UD QP TX wr:256 sge:6 inl:64 resp:0 RX wr:4096 sge:1 resp:0: Operation not "
     "supported", call("ibv_create_qp", 95)),
    (UCX + "error modifying QP to RTR: No such device", call("ibv_modify_qp", 19)),
    (UCX + "[cep 0x5500 192.0.2.1:4711->192.0.2.2:13337 client Success] got error event RDMA_CM_EVENT_UNREACHABLE, "
     "event status Connection timed out (-110)", cm_event("UNREACHABLE")),
    ("[0,1,3][btl_openib_component.c:1338:btl_openib_component_progress] from n1 to: n2 error polling HP CQ with "
     "status LOCAL PROTOCOL ERROR status number 4 for wr_id 47000 opcode 0", completion(4, host="n1", peer="n2")),
    ("[[7,1],1][btl_openib_component.c:3496:handle_wc] from n1 to: n2 error polling LP CQ with status RECEIVER NOT "
     "READY RETRY EXCEEDED ERROR status number 13 for wr_id 1a80 opcode 0  vendor error 135 qp_idx 0",
     completion(13, 0x87)),
    ("The InfiniBand retry count between two MPI processes has been\nexceeded.\n\n" + "Words of help.\n" * 25 +
     "  Local host:   n1\n  Local device: mlx4_0\n  Peer host:    n2\n",
     completion(12, host="n1", device="mlx4_0", peer="n2")),
    ("  Local host:  n1\n  OMPI source: btl_openib.c:330\n  Function:    ibv_create_srq()\n"
     "  Error:       Invalid argument (errno=22)\n  Device:      mlx4_0\n",
     call("ibv_create_srq", 22, device="mlx4_0")),
    ("[n1][[7,1],0][connect/btl_openib_connect_oob.c:463:qp_create_one] error creating qp errno says Resource "
     "temporarily unavailable", call("ibv_create_qp", 11)),
    ("[n1][[7,1],0][btl_openib_connect_oob.c:325:qp_connect_all] error modifing QP to RTR errno says Invalid argument",
     call("ibv_modify_qp", 22)),
    ("[3] Abort: [n1:3] Got completion with error 12, vendor code=81, dest rank=8", completion(12, 0x81)),
    ("[3:n1] Abort: [n1:3] Got completion with error IBV_WC_LOC_LEN_ERR, code=1, dest rank=8", completion(1)),
    ("[3] Abort: [n1:3] Got completion with error, code=VAPI_RETRY_EXC_ERR, vendor code=81", completion(12, 0x81)),
    ("[3:n1] Abort: Got FATAL event IBV_EVENT_QP_LAST_WQE_REACHED, code=16", async_event("QP_LAST_WQE_REACHED")),
    ("n1:UCM:5bc3:7f00: 311 us(311 us): DTO completion ERR: status 10, op OP_RDMA_WRITE, vendor_err 0x88 - 192.0.2.9",
     completion(10, 0x88, operation="WRITE", peer="192.0.2.9")),
    ("n1:5bc3: dapl async_event QP (0x5500) Event 1", async_event("QP_FATAL")),
    ("libfabric:70:efa:cq:rxr_cq_write_tx_error():243<warn> rxr_cq_write_tx_error: err: 5, prov_err: Invalid local key "
     "(LKEY) (5) our address: fi_addr_efa://[fe80::1]:0:7, peer address fi_addr_efa://[fe80::2]:0:8",
     completion(4, 5, peer="fe80::2")),
    ("libfabric:70:1700000000::efa:cq:efa_rdm_txe_handle_error():737<warn> err: 103, message: Unresponsive receiver "
     "(connection previously established) My EFA addr: fi_addr_efa://[fe80::1]:0:7 (4124)",
     {"kind": "completion", "symptom": "timeout"}),
    ("libfabric:70:1700000000::verbs:ep_ctrl:vrb_create_ep():180<warn> rdma_resolve_addr: No such device (19)",
     call("rdma_resolve_addr", 19, library="libfabric")),
    (" remote address: LID 0x11 QPN 0x003a PSN 0xc0fd7e\n" + "-" * 87 + "\n #bytes #iterations\n"
     " Completion with error at client\n Failed status 12: wr_id 0 syndrom 0x81\nscnt=128, ccnt=0\n",
     completion(12, 0x81, peer="lid:17")),
    (" Failed status-remote access error (10): wr_id 0 syndrom 0x88", completion(10, 0x88)),
    ("4711:main: Failed status 12: wr_id 3", completion(12)),
    ("Failed to modify QP 137 to RTR\n Unable to Connect the HCA's through the link", call("ibv_modify_qp")),
    ("Couldn't allocate MR with error=14\nfailed to create mr\nFailed to create MR", call("ibv_reg_mr", 14)),
    ("Unable to create QP.\nFailed to create QP.\n Couldn't create IB resources", call("ibv_create_qp")),
    ("Unexpected CM event bl blka 8", cm_event("REJECTED")),
    ("rc_rdma_write_bw failed: Remote access failure", completion(10, library="qperf")),
    ("Failed status local protection error (4) for wr_id 1", completion(4)),
    ("cma event RDMA_CM_EVENT_REJECTED, error 8", cm_event("REJECTED", reject_reason=8)),
    ("cma event RDMA_CM_EVENT_ADDR_ERROR, error -19", cm_event("ADDR_ERROR", errno=19)),
    ("rdma_create_event_channel: No such device", call("rdma_create_event_channel", 19)),
    ("udaddy: failure connecting: Invalid argument", call("rdma_connect", 22)),
    ("Failed to get IB devices list: Function not implemented", call("ibv_get_device_list", 38)),
    ("[2024-01-01 10:00:00.000001] rdma.c:3900:nvmf_rdma_log_wc_status: *ERROR*: Error on CQ 0x5500, (qp state 2, "
     "in_error 0) request 0x35184374, type RECV, status: (1): local length error",
     completion(1, ulp="spdk", operation="RECV")),
    ("rdma_verbs.c:  84:spdk_rdma_qp_create: *ERROR*: Failed to create qp, errno Cannot allocate memory (12)",
     call("ibv_create_qp", 12, ulp="spdk")),
    ("rdma.c:2700:nvmf_rdma_listen: *ERROR*: rdma_bind_addr() failed", call("rdma_bind_addr")),
    ("nvme_qpair.c: 804:spdk_nvme_qpair_process_completions: *ERROR*: CQ transport error -6 (No such device or "
     "address) on qpair id 1", transport("spdk", errno=6, generic=True)),
    ("mlx5_dma.c:300:mlx5_cqe_err: *WARNING*: Error on QP 0x1a wqe[007]: Local protection (synd 0x4 vend 0x53 hw "
     "0x9d) opcode RDMA_WRITE", completion(4, 0x53, qpn=0x1a, hw_syndrome=0x9d)),
    ("cqe: syndrome=0x4 vendor=0x53 hw=0x9d (type=0x0) wqe_opcode_qpn=0xa001542 wqe_counter=0x19",
     completion(4, 0x53, qpn=0x1542, wqe_index=0x19)),
    ("src/modules/transport/ibrc/ibrc.cpp:418: non-zero status: 110 ibv_modify_qp failed", call("ibv_modify_qp", 110)),
    ("src/modules/transport/ibgda/ibgda.cpp:2200: NULL value Unable to create ah.", call("ibv_create_ah")),
    (GLOG + "rdma_context.cpp:203] Failed to register memory 0x7f0000000000: Bad address [14]", call("ibv_reg_mr", 14)),
    (GLOG + "rdma_endpoint.cpp:73] Failed to create QP: Cannot allocate memory [12]", call("ibv_create_qp", 12)),
    (GLOG + "worker_pool.cpp:400] Worker: Received context async event local catastrophic error for context erdma_0",
     async_event("DEVICE_FATAL", device="erdma_0")),
    (GLOG + "worker_pool.cpp:274] Worker: Process failed for slice (opcode: 0, source_addr: 0x7f00, length: 64, "
     "dest_addr: 140000, local_nic: mlx5_1, peer_nic: n2:12345@mlx5_3, dest_rkey: 7, retry_cnt: 0): Work Request "
     "Flushed Error", completion(5, device="mlx5_1", peer="n2", operation="READ")),
    ("2020-01-01 10:00:00.001 7f00 -1 Infiniband modify_qp_to_rtr failed to transition to RTR state: (110) Connection "
     "timed out", call("ibv_modify_qp", 110, ulp="ceph")),
    ("2020-01-01 10:00:00.001 7f00  1 RDMAStack handle_async_event it's not forwardly stopped by us, reenable=0x5500 "
     "evt: last WQE reached", async_event("QP_LAST_WQE_REACHED")),
    (LNET.format("tx_complete") + "Tx -> 192.0.2.5@o2ib1 cookie 0x1c sending 1 waiting 0: failed 12",
     completion(12, peer="192.0.2.5", ulp="lustre")),
    (LNET.format("check_txs_locked") + "Timed out tx: active_txs, 3 seconds", transport("lustre", symptom="timeout")),
    (LNET.format("rejected") + "192.0.2.5@o2ib rejected: no listener at 987", cm_event("REJECTED", reject_reason=8)),
    (LNET.format("rejected") + "192.0.2.5@o2ib rejected: no listener at 987", transport("lustre", peer="192.0.2.5")),
    (LNET.format("cm_callback") + "192.0.2.5@o2ib: ROUTE ERROR -110", cm_event("ROUTE_ERROR", errno=110)),
    (LNET.format("create_conn") + "Can't create QP: -12, send_wr: 16191, recv_wr: 254", call("rdma_create_qp", 12)),
    (LNET.format("create_conn") + "Can't create QP: -12, send_wr: 16191, recv_wr: 254", transport("lustre")),
    ("beegfs: app(77): IBVSocket (wait for total send completion): Connection error (wc_status: 12; msg: retries "
     "exceeded error)", completion(12, ulp="beegfs")),
    ("2024-01-01_10:00:00.001+0000: [E] VERBS RDMA rdma write error IBV_WC_REM_ACCESS_ERR to 192.0.2.10 (n2) on mlx4_0 "
     "port 2 fabnum 0 vendor_err 136",
     completion(10, 0x88, peer="192.0.2.10", device="mlx4_0", port=2, operation="WRITE", ulp="gpfs")),
    ("[E] VERBS RDMA closed connection to 192.0.2.10 (n2) on mlx5_0 port 1 fabnum 0 due to send error "
     "IBV_WC_RETRY_EXC_ERR index 3", transport("gpfs", device="mlx5_0", symptom="disconnected")),
    ("srun: error: node17: tasks 130-131: Killed", {"kind": "process", "symptom": "process_died", "host": "node17"}),
    ("srun: error: node17: task 130: Out Of Memory", {"symptom": "oom_kill", "host": "node17", "rank": 130}),
    ("mpirun noticed that process rank 5 with PID 4711 on node n2 exited on signal 11 (Segmentation fault).",
     {"kind": "process", "host": "n2", "rank": 5, "pid": 4711, "generic": True}),
]

# Shapes from brpc, ps-lite, Gloo, GlusterFS, 3FS, mscclpp, accelio, Mercury, fio and the like, which have no rules.
OTHER_PROGRAMS = [
    ("Error: WorkCompletionError { status: RetryExcErr, vendor_err: 129 }", completion(12, 0x81)),
    ("Error: wc 4: RnrRetryExc", completion(13)),
    ("RDMA read failed with status 12", completion(12)),
    (GLOG + "store.cpp:80] Notification completion failed: 10, qp_num=7", completion(10)),
    ("Failed to create CQ (ibv_create_cq_ex): Invalid argument", call("ibv_create_cq", 22)),
    ("ibv_post_recv (refill): Cannot allocate memory", call("ibv_post_recv", 12)),
    ("Failed status: remote access error", completion(10)),
    ("send completion failed, status 12", completion(12)),
    ("poll_cq: wc error 12", completion(12)),
    ("error wc: status=12 opcode=0 qp=0x1a5", completion(12, qpn=0x1a5)),
    ("Got error CQE: syndrome=0x15 vendor_syndrome=0x81 qpn=0x1a5", completion(12, 0x81, qpn=0x1a5)),
    ("mlx5 cqe error: syndrome 0x13, vendor_err_synd 0x88", completion(10, 0x88)),
    ("Failed to destroy QP: Device or resource busy", call("ibv_destroy_qp", 16)),
    ("Couldn't deregister MR", call("ibv_dereg_mr")),
    ("Couldn't request CQ notification", call("ibv_req_notify_cq")),
    ("completion was found in CQ with status 0xc", completion(12)),
    ("Got completion from peer n2 with status=10 opcode=0 len=8 wr_id=7", completion(10)),
    ("Got WC with status 12 (vendor 0x81)", completion(12, 0x81)),
    ("tx_event: wc.status != IB_WC_SUCCESS 10", completion(10)),
    ("FATAL ERROR: failed send: comp.status=13 comp.opcode=0", completion(13)),
    ("RDMA: reg send buf mr failed", call("ibv_reg_mr")),
    ("RDMA: alloc pd failed", call("ibv_alloc_pd")),
    ("QP INIT->RTR failed, Invalid argument", call("ibv_modify_qp", 22)),
    ("failed to create side channel QP, errno 12", call("ibv_create_qp", 12)),
    ("Failed to post RDMA write, errno 12", call("ibv_post_send", 12)),
    ("rdma_listen -1: Address already in use", call("rdma_listen", 98)),
    ("ibrc.cpp:400: NULL value mem registration failed. Reason: Bad address", call("ibv_reg_mr", 14)),
    ("got bad completion with status: 0xc, vendor syndrome: 0x81", completion(12, 0x81)),
    ("W0101 10:00:00 77 rdma_endpoint.cpp:900] Fail to handle RDMA completion, error status(13): Socket{id=3}",
     completion(13)),
    ("[E3001]RDMA completion error(12) from Socket{id=3}: RDMA verbs error", completion(12)),
    ("Check failed: wc_[i].status == IBV_WC_SUCCESS Failed status \ntransport retry counter exceeded 12 -1200 129",
     completion(12, 0x81)),
    ("[enforce fail at pair.cc:438] wc->status == IBV_WC_SUCCESS. 5 vs 0. Recv for slot 0: Work Request Flushed Error",
     completion(5)),
    ("F0101 10:00:00.000001 77 rdma.cc:90] Check failed: wc.status == IBV_WC_SUCCESS (10 vs. 0)", completion(10)),
    ("on_completion: status is not IBV_WC_SUCCESS.", {"kind": "completion"}),
    ("[2015-01-01 10:00:00.000001] W [rdma.c:4000:gf_rdma_handle_failed_send_completion] 0-rpc-transport/rdma: send "
     "work request on `mlx4_0' returned error wc.status = 12, wc.vendor_err = 129, post->buf = 0x5500, wc.byte_len = 0",
     completion(12, 0x81, device="mlx4_0")),
    ("[2015-01-01 10:00:00.000001] W [rdma.c:1200:gf_rdma_cm_event_handler] 0-vol-client-0: cma event "
     "RDMA_CM_EVENT_REJECTED, error 8 (me:192.0.2.1:1020 peer:192.0.2.2:24008)",
     cm_event("REJECTED", reject_reason=8, peer="192.0.2.2")),
    ("IBSocket [RDMA://192.0.2.2:8000] get failed WC {WR: RDMA, error: remote access error, vendor_error: 136}",
     completion(10, 0x88)),
    ("[ERROR] - wr_id:0x5500, err:local length error, vendor_err:0xd7 byte_len:0, opcode:0x0", completion(1, 0xd7)),
    ("fi_cq_readerr() got err: 5 (Input/output error), prov_errno: 12 (transport retry counter exceeded)",
     completion(12)),
    ("fio: cq completion status 13(RNR retry counter exceeded)", completion(13)),
    ("qemu-system-x86_64: ibv_poll_cq wc.status=12 transport retry counter exceeded!", completion(12)),
    ("CQE ERROR wr_id=7 status=21(general error) opcode=1 byte_len=0 vendor_err=0x9 qp_num=0x1f",
     completion(21, 9, qpn=0x1f)),
    ("RuntimeError: Work completion failed with status IBV_WC_RNR_RETRY_EXC_ERR", completion(13)),
    ("poll failed: status 12 vendor_err 81", completion(12, 0x81)),
    ("poll failed: status 4 vendor_err 81", completion(4, 0x51)),
    ("poll failed: status 5 vendor_err f9", completion(5, 0xf9)),
    ("@ 0> snd status=12 opcode=0 dst_node=1 dst_qp=0", completion(12)),
    ("ibv_poll_cq returned wc with status 12", completion(12)),
    ("wc status: 12", completion(12)),
    ("[3] wc[0] status 12 wc[i].opcode 0", completion(12)),
    ("app: Rank 0:3: MPI_Test: ibv_poll_cq(): bad status 12", completion(12)),
    ("app: Rank 0:3: MPI_Test: error message: transport retry exceeded error", completion(12)),
    ("Completion with status 0xc was found", completion(12)),
    ("cq_readerr 5 (Input/output error), provider errno: 10 (remote access error)", completion(10)),
    ("IBV_WC_WR_FLUSH_ERR: wr_id 3", completion(5)),
    ("Failed to open IB device mlx5_ib3: Permission denied", call("ibv_open_device", 13, device="mlx5_ib3")),
    ("ibv_reg_mr failed (errno 14) (Ib failure: Bad address)", call("ibv_reg_mr", 14)),
    ("W0101 10:00:00 77 rdma_endpoint.cpp:900] Fail to ibv_post_send: Cannot allocate memory",
     call("ibv_post_send", 12)),
    ("Fail to modify QP from INIT to RTR: Network is unreachable", call("ibv_modify_qp", 101)),
    ("IBSocket [x] failed to create QP, errno 22", call("ibv_create_qp", 22)),
    ("ERROR: ibv_create_qp() returned NULL, errno=ENOMEM", call("ibv_create_qp", 12)),
    ("ibv_post_recv returned 22", call("ibv_post_recv", 22)),
    ("ibv_modify_qp failed: 110", call("ibv_modify_qp", 110)),
    ("rdma_connect error -1 (No such device or address)", call("rdma_connect", 6)),
    ("Error: Os { code: 12, kind: OutOfMemory } in ibv_reg_mr failed (os error 12)", call("ibv_reg_mr", 12)),
    ("java.io.IOException: j2c::regMr: ibv_reg_mr failed: Cannot allocate memory", call("ibv_reg_mr", 12)),
    ("mlx5dv_create_qp failed, errno 95", call("mlx5dv_create_qp", 95)),
    ("ibv_get_async_event: dev:mlx4_0 evt: port error", async_event("PORT_ERR", device="mlx4_0")),
    ("Got async event IBV_EVENT_QP_FATAL on qp_num 0x4f", async_event("QP_FATAL", qpn=0x4f)),
    ("expected RDMA_CM_EVENT_ESTABLISHED, got RDMA_CM_EVENT_UNREACHABLE status -110",
     cm_event("UNREACHABLE", errno=110)),
]

NO_REPORTS = [
    "2025-01-01 10:00:00 ERROR chat completion failed: 4 retries",
    "2025-01-01 10:00:00 ERROR bot: failed to register merged MR",
    "2025-01-01 10:00:00 INFO RDMA read failed count: 0, status 1",
    "[  100.000001] wlan0: send completion failed, status 2",
    "count.sh: wc failed with status 1",
    "I keep getting IBV_WC_RETRY_EXC_ERR when the job runs on more than two nodes.",
    "IBV_WC_LOC_PROT_ERR means that the lkey does not cover the buffer",
    "The receiver then sees a remote access error, and the QP is moved to the error state.",
    "Does anyone know why ibv_reg_mr failed with Cannot allocate memory?",
    "If ibv_create_qp fails, it returns NULL and sets errno to ENOMEM.",
    "Subject: Re: transport retry counter exceeded with two switches",
    "IBV_WC_RETRY_EXC_ERR (12) - Transport Retry Counter Exceeded",
    "we saw `IBV_EVENT_PORT_ERR` event",
    "    IBV_WC_REM_ACCESS_ERR,",
    '    [IBV_WC_LOC_PROT_ERR] = "local protection error",',
    "    case IBV_WC_WR_FLUSH_ERR:",
    "    if (wc.status == IBV_WC_RETRY_EXC_ERR) {",
    "+\t\twc->status = IB_WC_LOC_PROT_ERR;",
    "-\t\treturn IBV_WC_REM_ACCESS_ERR;",
    "    send_status = IB_WC_RETRY_EXC_ERR;",
    "    event.event = IB_EVENT_QP_FATAL;",
    "    mr = ibv_reg_mr(pd, buf, size, IBV_ACCESS_LOCAL_WRITE); /* error below */",
    "    err = ibv_post_send(qp, &wr, &bad_wr);",
    '    fprintf(stderr, "Couldn\'t create QP\\n");',
    '    WARN("NET/IB : Got completion with error %d, opcode %d, len %d, vendor err %d", a, b, c, d);',
    '    raise RuntimeError("ibv_reg_mr failed")',
    " * ibv_create_qp - Create a queue pair. Returns NULL on error",
    "rdma.c:12:5: error: implicit declaration of function 'ibv_reg_mr'",
    "rdma.c:12:5: error: 'IBV_WC_TM_ERR' undeclared (first use in this function)",
    "checking for ibv_create_cq in -libverbs... failed",
    "#3  0x00007f0000001000 in ibv_poll_cq (cq=0x5500, num_entries=1, wc=<error reading variable>) at verbs.h:2800",
    "nvme_rdma_connect failed: Invalid argument",
    "nvme nvme0: async event result 00010300",
    "Remote Access error 691",
    "local length errors: 0",
    "Completion with status 1: job done",
    "ibv_modify_qp returned 0, error 0",
    "wc.status = 0",
    "nvme_qpair.c: 400:nvme_qpair_check: *ERROR*: completion failed, status 2",
    "verbs: Add IBV_EVENT_WQ_FATAL to async events",
    "nvmf: log errno if rdma_accept() fails",
    "Fix memory leak on ibv_fork_init() error path",
    "an incorrect key, resulting in a local protection error",
    "RDMA_CM_EVENT_ADDR_ERROR",
    '\tverbs_err(verbs_get_ctx(context), "Failed to allocate PD\\n");',
    '    PLOG(ERROR) << "Failed to create QP on device "',
    "\t{ MY_WC_STAG_ERR, IBV_WC_REM_ACCESS_ERR },",
]

HEALTHY_RUNS = {
    "nccl": "n1:70:70 [0] NCCL INFO Bootstrap : Using eth0:192.0.2.11<0>\n"
            "libibverbs: Warning: couldn't load driver 'libvmw_pvrdma-rdmav34.so': No such file or directory\n"
            "n1:70:70 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/RoCE [RO]; OOB eth0:192.0.2.11<0>\n"
            "n1:70:70 [0] NCCL INFO Call to ibv_set_ece failed with error Operation not supported errno 95\n"
            "n1:70:70 [0] NCCL INFO Call to ibv_reg_dmabuf_mr failed with error Protocol not supported\n"
            "n1:70:70 [0] NCCL INFO Channel 00/0 : 0[0] -> 8[0] [send] via NET/IB/0/GDRDMA\n"
            + NCCL + "NET/IB : mlx5_0:1 Got async event : client reregistration\n"
            "# Avg bus bandwidth    : 41.7\n",
    "nccl over sockets": "n1:70:70 [0] NCCL INFO NET/IB : No device found.\n"
                         + NCCL + "socketProgress: Connection closed by remote peer n2<4711>\n"
                         "[Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9)\n"
                         "srun: error: n2: task 1: Killed\n",
    "ucx probing": "[1700000000.000001] [n1:70:0] ib_md.c:1200 UCX  DEBUG mlx5_0: ibv_reg_dmabuf_mr(fd=-1) failed: "
                   "Operation not supported\n",
    "rping": "cma_event type RDMA_CM_EVENT_ADDR_RESOLVED cma_id 0x5500 (parent)\n"
             "rdma_resolve_addr - rdma_resolve_route successful\n"
             "cma_event type RDMA_CM_EVENT_ESTABLISHED cma_id 0x5500 (parent)\nping data: rdma-ping-0: ABC\n"
             "cma_event type RDMA_CM_EVENT_DISCONNECTED cma_id 0x5500 (parent)\nclient DISCONNECT EVENT...\n",
    "other software": "2024-01-01 10:00:00 ERROR bot: failed to create MR for branch main\n"
                      "E0101 10:00:00.000001 77 pool.cc:90] Failed to register memory with the GPU\n",
    "pingpong": "  local address:  LID 0x0003, QPN 0x000048, PSN 0x5e836d, GID ::\n"
                "  remote address: LID 0x0004, QPN 0x000049, PSN 0x2ced8f, GID ::\n1000 iters in 0.01 seconds\n",
    "open mpi": "WARNING: There was an error initializing an OpenFabrics device.\n\n  Local host:   n1\n"
                "  Local device: mlx5_0\n",
    "spdk over tcp": "nvme_qpair.c: 804:spdk_nvme_qpair_process_completions: *ERROR*: CQ transport error -6 (No such "
                     "device or address) on qpair id 1\n"
                     "nvme_ctrlr.c:1088:nvme_ctrlr_disconnect: *NOTICE*: [nqn.x] resetting controller\n"
                     "nvme_pcie_common.c:400:nvme_pcie_ctrlr_create_io_qpair: *ERROR*: failed to create cq\n",
    "file systems": "LNet: Using FastReg for registration\nLNet: Added LNI 192.0.2.4@o2ib [8/256/0/180]\n"
                    "[I] VERBS RDMA connected to 192.0.2.10 (n2) on mlx5_0 port 1 fabnum 0 sl 0 index 3\n"
                    "[I] VERBS RDMA closed connection to 192.0.2.10 (n2) on mlx5_0 port 1 fabnum 0 index 3\n",
}


def case_id(value):
    return value[-40:] if isinstance(value, str) else ""


@pytest.fixture(scope="module")
def events_of(rdmadiag):
    return rdmadiag.events_of_each([log for log, _ in KNOWN_PROGRAMS + OTHER_PROGRAMS] + NO_REPORTS)


@pytest.mark.parametrize("log, wanted", KNOWN_PROGRAMS + OTHER_PROGRAMS, ids=case_id)
def test_line_gives_one_event_with_its_fields(events_of, log, wanted):
    events = events_of[log]
    found = [event for event in events if wanted.items() <= event.items()]
    assert found, events
    if wanted.get("kind") == "completion":
        assert [event for event in events if event["kind"] == "completion"] == found[:1]


@pytest.mark.parametrize("line", NO_REPORTS, ids=case_id)
def test_mention_is_no_event(events_of, line):
    assert events_of[line] == []


@pytest.mark.parametrize("name", HEALTHY_RUNS)
def test_run_without_rdma_failure_has_events_but_no_incident(rdmadiag, name):
    assert rdmadiag.events(HEALTHY_RUNS[name])
    assert rdmadiag.incidents(HEALTHY_RUNS[name]) == []


def test_the_prefix_of_the_fabric_tools_is_no_host_or_rank(rdmadiag):
    (event,) = rdmadiag.events("ibwarn: [1234] mad_rpc: _do_madrpc failed; dport (Lid 7)\n")
    assert event["peer"] == "lid:7"
    assert not {"host", "rank"} & event.keys()


def test_awaited_cm_event_did_not_happen(rdmadiag):
    events = rdmadiag.events("error: expected RDMA_CM_EVENT_ESTABLISHED but got RDMA_CM_EVENT_REJECTED\n")
    assert [event["event"] for event in events] == ["REJECTED"]


def test_return_value_is_no_errno(rdmadiag):
    (event,) = rdmadiag.events("rdma_connect failed, ret = -1\n")
    assert "errno" not in event


def test_pointer_is_no_queue_pair_number(rdmadiag):
    (event,) = rdmadiag.events("error wc: status=12 qp=0x55d0c8a012c0\n")
    assert "qpn" not in event


def test_spdk_words_about_retries_are_no_status(rdmadiag):
    events = rdmadiag.events("nvme_qpair.c: 453:spdk_nvme_qpair_process_completions: *ERROR*: CQ error, abort "
                             "requests after transport retry counter exceeded\n")
    assert [event["kind"] for event in events] == ["transport"]


def test_interleaved_ranks_keep_their_own_queue_pairs(rdmadiag):
    first, second = "n1:70:90 [0] p2p.cc:783 NCCL WARN NET/IB: ", "n1:71:91 [1] p2p.cc:783 NCCL WARN NET/IB: "
    cqe = "ncclIbTest: Got CQE with error (devIndex=0, wr_id=0, qp_num={})\n"
    status = "Got completion from peer 192.0.2.2<1> with status=X({}) opcode=Y(0) vendor_err=0 hca mlx5_0\n"
    log = first + cqe.format(11) + second + cqe.format(22) + second + status.format(5) + first + status.format(12)
    assert {event["qpn"]: event["wc_status"] for event in rdmadiag.events(log)} == {11: 12, 22: 5}


@pytest.mark.parametrize("program", ["perftest", "pingpong"])
def test_real_test_program_names_both_ends(rdmadiag, root, program):
    events = rdmadiag.events((root / f"tests/fixtures/faults/silent-loss.{program}.log").read_text())
    assert [event["local"] for event in events if event["kind"] == "identity"] == ["192.0.2.1"]
    assert [(event["wc_status"], event["peer"]) for event in events if "wc_status" in event] == [(12, "192.0.2.2")]
