/* Shorthand for writing table rows, and the sources that several tables cite. */
#pragma once

/* A struct opt_int in a constant row. */
#define IS(number) \
    { \
        .known = true, .value = (number) \
    }

#define LORE(message_id) "https://lore.kernel.org/all/" message_id "/"
#define GITHUB(path) "https://github.com/" path
#define LINUX(path) "Linux " path
#define RDMA_CORE(path) "rdma-core " path

/* Faults injected on ConnectX-5 and -6 with RoCE: one independent study. */
#define INJECTION_STUDY(path) GITHUB("unionxic/rdma-fault-characterization") " (" path ")"
#define CITE_INJECTED INJECTION_STUDY("docs/theory/04_error_taxonomy_responder_pipeline.md")
#define CITE_INJECTED_FLUSH INJECTION_STUDY("harness/gpu-initiated/cqe_seq/results/summary.md")
#define CITE_NCCL_RETRY GITHUB("NVIDIA/nccl/issues/426")
#define CITE_NVME_IOMMU LORE("3F2D3249-79E4-4CE1-940F-E1E0719EFAF0@primelogic.nl")
#define CITE_ISER_SHORT_RECEIVE LORE("CA+X5Wn7GmZ9fYbm14YAr59rnCwD-eDoz+xVxsu3F0YK1o4dsew@mail.gmail.com")
#define CITE_LOCAL_INV_QUESTION LORE("E9C5BF5E-BB15-4924-8537-96AB263AED9A@oracle.com")
#define CITE_STALE_FRMR LORE("B32CA8B9-3EB7-4DC3-A945-5C9F05D5F984@oracle.com")
