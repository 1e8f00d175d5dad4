/* The InfiniBand specification is not public. Where a row cites a secondary source for it, the grade says so. */
#include "vendor_tables/citations.h"
#include "vendor_tables/operations.h"
#include "vendor_tables/statuses.h"

#define FROM_MOJO .grade = GRADE_FIELD, .source = "http://www.rdmamojo.com/2013/02/15/ibv_poll_cq/"
#define FROM_RXE .grade = GRADE_SOURCE, .source = LINUX("drivers/infiniband/sw/rxe/rxe_resp.c")
#define FROM_LENGTH_THREAD .grade = GRADE_VENDOR, .source = LORE("20200804155554.GD4432@unreal")
#define FROM_INVALIDATE_THREAD .grade = GRADE_FIELD, .source = CITE_LOCAL_INV_QUESTION
#define FROM_NCCL .grade = GRADE_VENDOR, .source = CITE_NCCL_RETRY

#define ON_SEND(name) .status = WC_##name, .side = SIDE_REQUESTER
#define ON_RECEIVE(name) .status = WC_##name, .side = SIDE_RESPONDER
#define ON_EITHER(name) .status = WC_##name

#define DATAGRAM_ONLY(name) \
    { \
        ON_EITHER(name), .cause = CAUSE_SOFTWARE, .text = "A Reliable Datagram QP or its EE context was misused.", \
                         .check = "Unless the program uses that transport, check whether the number is a raw " \
                                  "syndrome or was printed in hex.", \
                         FROM_MOJO \
    }
#define DRIVER_SPECIFIC(name, what) \
    { \
        ON_EITHER(name), \
            .cause = CAUSE_FIRMWARE, .text = (what), \
            .check = "Look up vendor_err for this adapter, and read the driver's messages of the same moment.", \
            FROM_MOJO \
    }

static const struct condition conditions[] = {
    {ON_RECEIVE(LOC_LEN_ERR), .cause = CAUSE_RESOURCES,
     .text = "The posted receive is shorter than the incoming message.",
     .check = "Compare the sender's message size with the receive buffers; the sender gets status 9.",
     FROM_LENGTH_THREAD},
    {ON_EITHER(LOC_LEN_ERR), .cause = CAUSE_SOFTWARE, .text = "The message is larger than the port allows.",
     .check = "Compare the sum of the SGE lengths with max_msg_sz in 'ibv_devinfo -v'.", FROM_LENGTH_THREAD},
    {ON_SEND(LOC_LEN_ERR), .operations = "ATOMIC", .cause = CAUSE_SOFTWARE,
     .text = "The buffer of an atomic operation is not 8 bytes long.",
     .check = "Print the SGE length of the failed request.", FROM_MOJO},
    {ON_SEND(LOC_LEN_ERR), .operations = "READ", .cause = CAUSE_SOFTWARE,
     .text = "The READ response has the wrong size.",
     .check = "Capture the exchange, and compare the lengths and the path MTU of both ends.", .grade = GRADE_VENDOR,
     .source =
         "https://www.manualshelf.com/manual/dell/qlogic-family-of-adapters/3-2-1-users-guide-english/page-163.html"},

    {ON_SEND(LOC_QP_OP_ERR), .cause = CAUSE_SOFTWARE,
     .text = "The work request does not fit the QP: an opcode that its transport lacks, or an address handle of "
             "another protection domain.",
     .check = "Compare the request's opcode and handles with the QP's type and PD; for READ and atomics, see that "
              "max_rd_atomic is not 0.",
     FROM_MOJO},
    {ON_RECEIVE(LOC_QP_OP_ERR), .cause = CAUSE_SOFTWARE, .text = "The receive work request is malformed.",
     .check = "Check its SGE count against the QP's limit, and that nothing overwrote the queue.", FROM_RXE},

    {ON_EITHER(LOC_PROT_ERR), .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The lkey is wrong, was invalidated or deregistered, or belongs to another protection domain.",
     .check = "Compare the lkey with 'rdma resource show mr', and look for a deregistration before the completion.",
     FROM_MOJO},
    {ON_EITHER(LOC_PROT_ERR), .cause = CAUSE_MEMORY_REGISTRATION, .text = "A buffer reaches outside its memory region.",
     .check = "Compare each SGE's address and length with the registered range.", FROM_MOJO},
    {ON_EITHER(LOC_PROT_ERR), .operations = "READ RECV ATOMIC", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The region that the adapter must write was registered without LOCAL_WRITE.",
     .check = "Read the access flags of the registration.", FROM_MOJO},
    {ON_EITHER(LOC_PROT_ERR), .family = "mlx5", .cause = CAUSE_DMA,
     .text = "The key is good but the DMA failed, which mlx5 reports with this status: an IOMMU fault, or GPU memory "
             "out of reach.",
     .check = "Look for IOMMU faults in the kernel log; with GPU memory, retry with host memory.", .grade = GRADE_FIELD,
     .source = CITE_NVME_IOMMU},

    {ON_EITHER(WR_FLUSH_ERR), .cause = CAUSE_PEER,
     .text = "The QP went to the error state: after an earlier error here or on the peer, or because the connection "
             "was closed.",
     .check = "Find the first completion on this QP that is not a flush, or an async event; failing that, read the "
              "peer's log.",
     FROM_MOJO},

    {ON_SEND(MW_BIND_ERR), .operations = "LOCAL_INV", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The key is already invalid.",
     .check = "Look for an earlier LOCAL_INV or remote invalidation of this key, or a registration that a disconnect "
              "flushed.",
     FROM_INVALIDATE_THREAD},
    {ON_SEND(MW_BIND_ERR), .operations = "LOCAL_INV", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The region is shared.", .check = "See whether a shared registration made the key.",
     FROM_INVALIDATE_THREAD},
    {ON_SEND(MW_BIND_ERR), .operations = "LOCAL_INV", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "A memory window is still bound to the region.",
     .check = "Invalidate or deallocate its windows first, and retry.", FROM_INVALIDATE_THREAD},
    {ON_SEND(MW_BIND_ERR), .operations = "LOCAL_INV", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The region came from an ordinary registration or re-registration.",
     .check = "See that the key is from ib_alloc_mr(), not from ibv_reg_mr().", FROM_INVALIDATE_THREAD},
    {ON_SEND(MW_BIND_ERR), .operations = "LOCAL_INV", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The key belongs to a type 1 memory window.",
     .check = "Read the type given to ibv_alloc_mw(): it must be type 2.", FROM_INVALIDATE_THREAD},
    {ON_SEND(MW_BIND_ERR), .operations = "REG_MR", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The region is not in the state that software believes, as after a flushed registration or invalidation.",
     .check = "Look for a flush and reconnect just before; replacing the region then ends the errors.",
     .grade = GRADE_FIELD, .source = CITE_STALE_FRMR},
    {ON_SEND(MW_BIND_ERR), .operations = "REG_MR BIND_MW", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The bind or registration was refused, for instance because the QP, window and region are not in one "
             "protection domain.",
     .check =
         "Compare their PDs, the access rights asked for, and the page count with what the region was allocated for.",
     FROM_MOJO},

    {ON_SEND(BAD_RESP_ERR), .cause = CAUSE_SOFTWARE,
     .text = "The response has an opcode that does not fit the request.",
     .check = "Capture the exchange, and check that both ends agree on QP numbers and starting PSNs.", FROM_MOJO},

    {ON_RECEIVE(LOC_ACCESS_ERR), .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "An incoming WRITE with immediate data failed the check of key, range or rights.",
     .check = "Compare the rkey, address and length that the sender used with this host's registration.", FROM_MOJO},

    {ON_SEND(REM_INV_REQ_ERR), .operations = "SEND", .cause = CAUSE_RESOURCES,
     .text = "The message is longer than the peer's receive buffer.",
     .check = "The peer has status 1 on a receive at the same moment.", .grade = GRADE_FIELD,
     .source = CITE_ISER_SHORT_RECEIVE},
    {ON_SEND(REM_INV_REQ_ERR), .operations = "READ WRITE ATOMIC", .cause = CAUSE_CONFIGURATION,
     .text = "The operation is not enabled on the peer's QP.", .check = "Read qp_access_flags on the peer.", FROM_MOJO},
    {ON_SEND(REM_INV_REQ_ERR), .operations = "READ ATOMIC", .cause = CAUSE_CONFIGURATION,
     .text = "More READs or atomics are outstanding than the peer accepts.",
     .check = "max_rd_atomic here must not exceed max_dest_rd_atomic there.", FROM_MOJO},
    {ON_SEND(REM_INV_REQ_ERR), .operations = "READ WRITE", .cause = CAUSE_SOFTWARE,
     .text = "The length is above 2^31 bytes.", .check = "Add up the SGE lengths of the failed request.", FROM_MOJO},
    {ON_SEND(REM_INV_REQ_ERR), .operations = "ATOMIC", .cause = CAUSE_SOFTWARE,
     .text = "The target of an atomic operation is misaligned.", .check = "The remote address must be a multiple of 8.",
     FROM_RXE},
    {ON_SEND(REM_INV_REQ_ERR), .cause = CAUSE_CONFIGURATION,
     .text = "The packets came with the wrong length or with opcodes out of order.",
     .check = "Compare the path MTU of the two QPs.", FROM_RXE},

    {ON_SEND(REM_ACCESS_ERR), .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The peer does not know the rkey: it is wrong, or its region was invalidated or deregistered.",
     .check =
         "On the peer, look for the event QP_ACCESS_ERR and for a buffer freed or a request timed out just before.",
     FROM_MOJO},
    {ON_SEND(REM_ACCESS_ERR), .operations = "READ WRITE ATOMIC", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The address and length reach outside the peer's region.",
     .check = "Compare them with the range that the peer registered and announced.", FROM_MOJO},
    {ON_SEND(REM_ACCESS_ERR), .operations = "READ WRITE ATOMIC", .cause = CAUSE_MEMORY_REGISTRATION,
     .text = "The peer's region lacks the remote right that the operation needs.",
     .check = "Read the access flags of the peer's registration.", FROM_MOJO},

    {ON_SEND(REM_OP_ERR), .cause = CAUSE_PEER,
     .text = "The peer failed for a reason of its own, such as a bad receive work request.",
     .check = "Read the peer's log for status 2 or 4 at the same moment.", FROM_MOJO},
    {ON_SEND(REM_OP_ERR), .family = "mlx5", .cause = CAUSE_DMA,
     .text = "The peer's adapter could not reach the memory, as happens with GPU memory.",
     .check = "On the peer, check ACS and the IOMMU mode, and retry with host memory.", .grade = GRADE_FIELD,
     .source = GITHUB("linux-rdma/perftest/issues/200")},

    {ON_SEND(RETRY_EXC_ERR), .cause = CAUSE_PEER,
     .text = "The peer's process or host went away, or its QP is in error.",
     .check = "Read the peer's log for a crash, an OOM kill or an earlier error.", FROM_NCCL},
    {ON_SEND(RETRY_EXC_ERR), .cause = CAUSE_LINK,
     .text = "A link on the path was down for longer than the retries last.",
     .check = "Look for port events and a rising link_downed counter on both hosts and the switches.",
     .grade = GRADE_FIELD, .source = "https://www.open-mpi.org/community/lists/devel/2014/07/15243.php"},
    {ON_SEND(RETRY_EXC_ERR), .cause = CAUSE_FABRIC, .text = "The fabric loses too many packets.",
     .check = "Watch local_ack_timeout_err and packet_seq_err under load; on RoCE check PFC, ECN and the MTU.",
     .grade = GRADE_VENDOR, .source = GITHUB("NVIDIA/nccl/issues/902")},
    {ON_SEND(RETRY_EXC_ERR), .cause = CAUSE_CONFIGURATION,
     .text = "If it is the first message: the address, GID index, partition or route is wrong, or the peer's QP is not "
             "ready.",
     .check = "Run ib_write_bw between the same ports with the job's GID index and traffic class.", FROM_NCCL},

    {ON_SEND(RNR_RETRY_EXC_ERR), .cause = CAUSE_RESOURCES,
     .text =
         "The peer kept answering that it had no receive posted, and rnr_retry is below 7, which would wait for ever.",
     .check = "The peer's out_of_buffer counter rises; see why it is slow to post receives.", FROM_MOJO},

    {ON_RECEIVE(REM_ABORT_ERR), .cause = CAUSE_PEER, .text = "A receive from a shared queue was abandoned part-way.",
     .check = "Read the sender's log. On mlx5, vendor_err 0x93 and 0x99 are harmless.", FROM_MOJO},

    DATAGRAM_ONLY(LOC_EEC_OP_ERR),
    DATAGRAM_ONLY(LOC_RDD_VIOL_ERR),
    DATAGRAM_ONLY(REM_INV_RD_REQ_ERR),
    DATAGRAM_ONLY(INV_EECN_ERR),
    DATAGRAM_ONLY(INV_EEC_STATE_ERR),
    DRIVER_SPECIFIC(FATAL_ERR, "The adapter reported an error that its driver calls fatal."),
    {ON_EITHER(RESP_TIMEOUT_ERR), .cause = CAUSE_PEER, .text = "A response did not come in time.",
     .check = "Look up vendor_err for this adapter, and check that the peer is alive and reachable.", FROM_MOJO},
    DRIVER_SPECIFIC(GENERAL_ERR, "The adapter reported an error for which its driver has no better status."),
    {ON_EITHER(TM_ERR), .family = "mlx5", .cause = CAUSE_SOFTWARE,
     .text = "An operation on the tag matching list failed.",
     .check = "See whether the tag had been consumed before its removal was posted.", .grade = GRADE_SOURCE,
     .source = RDMA_CORE("providers/mlx5/cq.c")},
    {ON_EITHER(TM_RNDV_INCOMPLETE), .family = "mlx5", .cause = CAUSE_SOFTWARE,
     .text = "The adapter matched a tag but left the rendezvous to software.",
     .check = "The library must read the data itself; this is no fault.", .grade = GRADE_SOURCE,
     .source = RDMA_CORE("providers/mlx5/cq.c")},
};

const struct condition *condition_next(int64_t status, enum event_side side, const char *operation,
                                       const struct condition *previous)
{
    if (side == SIDE_UNKNOWN)
        side = operation_side(operation);
    const struct condition *end = conditions + ARRAY_SIZE(conditions);
    for (const struct condition *row = previous ? previous + 1 : conditions; row < end; row++)
        if (row->status == status && sides_agree(row->side, side) &&
            (!row->operations || !operation || operation_among(operation, row->operations)))
            return row;
    return NULL;
}
