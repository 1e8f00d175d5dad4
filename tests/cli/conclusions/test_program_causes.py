"""From a program's own words to the cause and its fix. The lines are ours, in their emitters' shapes."""
import pytest

NCCL = "n1:70:90 [0] misc/ibvwrap.cc:284 NCCL WARN "
INFO = "n1:70:90 [0] NCCL INFO "
UCX = "[1700000000.000001] [n1:70:0]     ib_md.c:349  UCX  ERROR "
UCX_WARN = "[1700000000.000001] [n1:70:0]     ucp_context.c:1100 UCX  WARN  "
MOONCAKE = "E0101 10:00:00.000001    77 "
SPDK = "[2025-03-04 10:00:00.000001] rdma.c: 900:"
OPENSM = "Mar 04 10:00:00 000001 [6A60D700] 0x01 -> "
ZERO_GID = " GID: " + ":".join(["00"] * 16)
GPU_BUFFER = "cuMemAlloc() of a 131072 bytes GPU buffer"


def slice_failed(peer_adapter):
    return (f"{MOONCAKE}worker_pool.cpp:281] Worker: Process failed for slice (opcode: 1, source_addr: 0x7f00, length: "
            f"4096, dest_addr: 0x7f10, local_nic: mlx5_2, peer_nic: 192.0.2.2:15000@{peer_adapter}, dest_rkey: 7, "
            "retry_cnt: 0): transport retry counter exceeded")


def nccl_call(call, error):
    return f"{NCCL}Call to {call} failed with error {error}"


# The lines, the best cause's class, a word of its fix, and whether the lines settle it.
CASES = {
    "read depth": ([UCX + "invalid max_rd_attomic value: 4, can be up to 1"], "configuration", "MAX_RD_ATOMIC", True),
    "large datagram": (["Requested size larger than port MTU (512)"], "configuration", "at most 512", True),
    "devx event channel": ([UCX + "mlx5dv_devx_create_event_channel() failed: Protocol not supported"],
                           "configuration", "same release", False),
    "psm3 by accident": (["n1:rank2: PSM3 can't open nic unit: 0 (err=23)"], "configuration", "FI_PROVIDER", True),
    "empty pool": (["Warning: no Rdma Devices were found for resource rail_1"], "configuration", "selectors", True),
    "shared plugin": (["Exiting.. can not change : incorrect RDMA subsystem network namespace"],
                      "configuration", "netns shared", True),
    "stack in use": (["rmmod: ERROR: Module ib_core is in use by: ib_srpt"], "configuration", "modprobe -r", True),
    "kernel updated": (["Module ib_umad belong to kernel which is not a part of MLNX_OFED, skipping...  [FAILED]",
                        "Loading HCA driver and Access Layer:  [FAILED]"],
                       "configuration", "--add-kernel-support", True),
    "beegfs symbols": (["beegfs: Unknown symbol rdma_listen (err -22)"], "configuration", "OFED_INCLUDE_PATH", True),
    "gpfs ports": (["[W] VERBS RDMA failed to start, no verbsPorts defined."], "configuration", "mmchconfig", True),
    "lustre bug": (["LNetError: 7:0:(o2iblnd_cb.c:90:kiblnd_tx_done()) ASSERTION( tx != NULL ) failed:"],
                   "software", "Update Lustre", True),
    "join refused": (["ib1: multicast join failed for ff12:401b:8002:0000:0000:0000:ffff:ffff, status -22"],
                     "fabric", "partitions.conf", False),
    "ucx retries": ([UCX + "Transport retry count exceeded on mlx5_1:1/RoCE (synd 0x15 vend 0x81 hw_synd 0/0)"],
                    "fabric", "UCX_IB_GID_INDEX", False),
    "no provider": (
        ["libibverbs: Warning: no userspace device-specific driver found for /sys/class/infiniband_verbs/uverbs3"],
        "configuration", "ibverbs-providers", True),
    "no provider list": (
        ["libibverbs: Warning: couldn't open config directory '/etc/libibverbs.d'.", "No IB devices found"],
        "configuration", "librdmacm1", True),
    "no library": (["OSError: libmlx5.so.1: cannot open shared object file: No such file or directory"],
                   "configuration", "libibverbs1", True),
    "no uverbs": (["Failed to get IB devices list: Function not implemented"], "configuration", "ib_uverbs", True),
    "other abi": (
        ["libibverbs: Warning: Driver irdma does not support the kernel ABI of 9 (supports 0 to 5) for device "
         "/sys/class/infiniband/irdma0", "No IB devices found"], "configuration", "same release", True),
    "device closed": ([nccl_call("ibv_open_device", "Permission denied")], "configuration", "/dev/infiniband", True),
    "no doorbell pages": ([UCX + "ibv_open_device(mlx5_2) failed: Cannot allocate memory"],
                          "resources", "PF_LOG_BAR_SIZE", True),
    "no descriptors": ([nccl_call("ibv_open_device", "Too many open files")], "resources", "ulimit -n", True),
    "late fork init": (["Fail to ibv_fork_init: Success"], "software", "RDMAV_FORK_SAFE", False),
    "no such qp type": (["ibv_create_qp failed: Operation not supported"], "configuration", "QP type", False),
    "raw qp": (["ibv_create_qp failed: Operation not permitted"], "configuration", "NET_RAW", False),
    "ucx lacks its key": ([UCX + "unable to find specified pkey 0x8005 on mlx5_0:1"],
                          "configuration", "UCX_IB_PKEY", True),
    "nixl without cuda": ([UCX_WARN + "transport 'cuda_copy' is not available, please use one or more of: mm, tcp",
                           "nixl._bindings.nixlBackendError: NIXL_ERR_BACKEND"], "configuration", "--with-cuda", True),
    "rpc on efa": (['RuntimeError: In operator() at tensorpipe/common/ibv.h:170 "": Operation not supported'],
                   "configuration", "_transports", True),
    "busy at exit": (["Failed to destroy CQ - Device or resource busy"], "software", "reverse order", True),
    "two mtus": ([slice_failed("mlx5_2").replace("transport retry counter exceeded", "local length error")],
                 "configuration", "MC_MTU", False),
    "nccl wants rdma": ([INFO + "NCCL_IB_HCA set to mlx5_1", INFO + "NET/IB : No device found."],
                        "configuration", "NCCL_IB_HCA", True),
    "nccl over ipoib": ([INFO + "Failed to open libibverbs.so[.1]", INFO + "NET/Socket : Using [0]ibs3:192.0.2.1<0>"],
                        "configuration", "ibverbs-providers", True),
    "ucx names no adapter": (
        [UCX_WARN + "network device 'mlx5_6:1' is not available, please use one or more of: 'lo'(tcp)"],
        "configuration", "UCX_NET_DEVICES", True),
    "ucx unreachable": (
        [UCX + "no active messages transport to <no debug data>: self/memory - Destination is unreachable"],
        "configuration", "UCX_TLS", True),
    "spdk without rdma": (["transport.c: 200:spdk_nvmf_transport_create: *ERROR*: Transport type 'RDMA' unavailable."],
                          "configuration", "--with-rdma", True),
    "no fabric provider": (["fi_getinfo: -61 (No data available)"], "configuration", "FI_PROVIDER", True),
    "two link layers": ([INFO + "NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/RoCE ; OOB eth0:192.0.2.1<0>",
                         nccl_call("ibv_modify_qp", "Invalid argument")], "configuration", "NCCL_IB_HCA=^", True),
    "nccl gid": ([nccl_call("ibv_modify_qp", "Network is unreachable")], "configuration", "NCCL_IB_GID_INDEX", True),
    "nccl rails": ([nccl_call("ibv_modify_qp", "Connection timed out")], "configuration", "NCCL_CROSS_NIC", True),
    "ucx gid": ([UCX + "ibv_create_ah(dlid=49152 sl=0 port=1 src_path_bits=0 dgid=::ffff:192.0.2.7 sgid_index=1 "
                 "traffic_class=0) on mlx5_1 failed: Invalid argument"], "configuration", "UCX_IB_GID_INDEX", True),
    "nvshmem rails": (["ibrc.cpp:418: non-zero status: 110 ibv_modify_qp failed"],
                      "configuration", "NVSHMEM_HCA_LIST", True),
    "mooncake rails": ([slice_failed("mlx5_5")], "configuration", "MC_GID_INDEX", False),
    "perftest in a pod": ([" remote address: LID 0000 QPN 0x0132 PSN 0x1", ZERO_GID, "Failed to modify QP 77 to RTR"],
                          "configuration", "macvlan", True),
    "own attributes": (
        [MOONCAKE + "rdma_endpoint.cpp:300] [Handshake] Failed to modify QP to INIT, check local context "
         "port num: Invalid argument [22]"], "software", "access flags", False),
    "not an rdma address": (["rdma_bind_addr: No such device"], "configuration", "IPoIB", True),
    "port taken": (["rdma_bind_addr: Address already in use"], "configuration", "another port", True),
    "memlock": ([UCX + "ibv_create_srq() failed: Cannot allocate memory"], "resources", "IPC_LOCK", True),
    "efa memlock": (
        ["EFA internal error: (4112) Failure to post internal receive buffers"], "resources", "memlock", True),
    "inline": (
        ["Unable to create QP.", "Requested QP size might be too big. Try reducing TX depth and/or inline size."],
        "resources", "-I 0", True),
    "srq depth": ([SPDK + "nvmf_rdma_poller_create: *ERROR*: Unable to create SRQ, errno 22 (Invalid argument)"],
                  "resources", "--max-srq-depth", False),
    "qp leak": ([MOONCAKE + "rdma_endpoint.cpp:70] Failed to create QP: Cannot allocate memory [12]"],
                "resources", "MC_MAX_EP_PER_CTX", True),
    "send queue": (["ibv_post_send (ack) failed with 12: Cannot allocate memory"], "resources", "max_send_wr", True),
    "contexts": (["n1.4242hfi_userinit: assign_context command failed: Device or resource busy"],
                 "resources", "num_user_contexts", True),
    "peermem": ([nccl_call("ibv_reg_mr_iova2", "Bad address")], "dma", "nvidia_peermem", True),
    "perftest peermem": ([GPU_BUFFER, "Couldn't allocate MR", " Couldn't create IB resources"],
                         "dma", "--use_cuda_dmabuf", True),
    "any buffer": (["ibv_reg_mr: Bad address"], "dma", "nvidia_peermem", False),
    "dmabuf": ([nccl_call("ibv_reg_dmabuf_mr", "Protocol not supported")], "dma", "NCCL_DMABUF_ENABLE", True),
    "peermem build": (["modprobe: ERROR: could not insert 'nvidia_peermem': Invalid argument"],
                      "configuration", "reinstall the GPU driver", True),
    "doorbell": (["WARN: cudaHostRegister with IoMemory failed with error=800. We may need to use a fallback path.",
                  "transport.cpp:275: init failed for transport: IBGDA"], "configuration", "PeerMappingOverride", True),
    "ucx without cuda": (
        ["8 NVIDIA GPU(s) were detected, but UCX CUDA support was not found! GPU memory is not supported."],
        "configuration", "--with-cuda", True),
    "huge pages": (
        [UCX + "ibv_reg_mr(address=0x7f00, length=4096, access=0xf) failed: Invalid argument. Application is "
         "using HUGE pages. Please set environment variable RDMAV_HUGEPAGES_SAFE=1"],
        "configuration", "RDMAV_HUGEPAGES_SAFE", True),
    "umad": (
        ["ibwarn: [7] mad_rpc_open_port: can't open UMAD port ((null):0)"], "configuration", "modprobe ib_umad", True),
    "ethernet port": (["ibwarn: [7] mad_rpc_open_port: client_register for mgmt 1 failed"],
                      "configuration", "LINK_TYPE_P1", True),
    "no ipoib group": ([OPENSM + "mcmr_rcv_join_mgrp: ERR 1B11: Port 0x0002c90300000001 (n1 HCA-1) failed to join "
                        "non-existing multicast group with MGID ff12:401b:8003::ffff:ffff, insufficient components"],
                       "fabric", "partitions.conf", True),
}

QUIET = {
    "dropped module": ["modprobe: FATAL: Module ib_ucm not found in directory /lib/modules/6.8.0"],
    "plain ethernet adapter": ['error creating new device: "missing RDMA device spec for device 0000:01:00.0, x"'],
    "nccl without rdma": [INFO + "NET/IB : No device found.", INFO + "NET/Socket : Using [0]eth0:192.0.2.1<0>"],
    "nccl without verbs": [INFO + "Bootstrap : Using eth0:192.0.2.1<0>", INFO + "Failed to open libibverbs.so[.1]"],
    "unused provider": ["libibverbs: Warning: couldn't load driver 'libhns-rdmav34.so': No such file or directory"],
    "image without rdma": ["libibverbs: Warning: couldn't open config directory '/etc/libibverbs.d'."],
    "old mpi without rdma": ["librdmacm: couldn't read ABI version.", "CMA: unable to get RDMA device list"],
    "ucx names no interface": [
        UCX_WARN + "network device 'eth7' is not available, please use one or more of: 'lo'(tcp)"],
    "provider declines": [
        "libfabric:7:core:core:fi_getinfo_():900<warn> fi_getinfo: provider psm2 returned -61 (No data "
        "available)"],
    "optional plug-in": ["mca_base_component_repository_open: unable to open mca_btl_uct: undefined symbol: ibv_fork_x "
                         "(ignored)"],
    "another program's device": ["Mar  4 10:00:00 n1 fprintd[700]: Failed to open device"],
    "router solicitation": [OPENSM + "mcmr_rcv_join_mgrp: ERR 1B11: Port 0x0002c90300000001 (n1 HCA-1) failed to join "
                            "non-existing multicast group with MGID ff12:601b:ffff::2, insufficient components"],
}


@pytest.fixture
def incidents(rdmadiag):
    return lambda lines: rdmadiag.json("log", stdin="".join(line + "\n" for line in lines))["incidents"]


def advice(incident):
    steps = [step.get(key, "") for step in incident["next_steps"] for key in ("text", "command")]
    return " ".join([cause.get("fix", "") for cause in incident["causes"]] + steps)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.sampled
def test_the_cause_and_its_fix_are_named(incidents, name):
    lines, cause_class, word, settled = CASES[name]
    [incident] = incidents(lines)
    best = incident["causes"][0]
    assert (best["class"], best["confidence"] != "possible") == (cause_class, settled)
    assert word in best["fix"]


@pytest.mark.parametrize("name", QUIET)
def test_what_healthy_hosts_print_is_no_incident(incidents, name):
    assert incidents(QUIET[name]) == []


@pytest.mark.full
@pytest.mark.parametrize("name", CASES)
def test_no_advice_names_another_programs_settings(incidents, name):
    lines = CASES[name][0]
    [incident] = incidents(lines)
    for prefix, signs in {"NCCL_": ["NCCL"], "UCX_": ["UCX"], "MC_": [MOONCAKE], "NVSHMEM_": ["ibrc", "IBGDA"]}.items():
        if prefix in advice(incident):
            assert any(sign in line for sign in signs for line in lines), prefix


def test_infiniband_gets_no_gid_advice(incidents):
    [incident] = incidents([INFO + "NET/IB : Using [0]mlx5_0:1/IB ; OOB ib0:192.0.2.1<0>",
                            nccl_call("ibv_modify_qp", "Invalid argument")])
    assert "NCCL_IB_HCA" in incident["causes"][0]["fix"]
    assert "GID_INDEX" not in advice(incident)


def test_a_slice_between_like_adapters_does_not_point_to_rails(incidents):
    [incident] = incidents([slice_failed("mlx5_2")])
    assert incident["causes"][0]["class"] != "configuration"
