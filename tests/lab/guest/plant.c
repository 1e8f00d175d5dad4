/*
 * Preloaded into stock programs to give them the bug that $PLANT names, so that what they then
 * print is their own: bad_rkey, no_receive, or few_retries (Soft-RoCE takes the usual 7 as "for ever").
 */
#include <dlfcn.h>
#include <infiniband/verbs.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef ibv_reg_mr
#undef ibv_reg_mr_iova2
#define REAL(function, version) ((__typeof__(&(function)))dlvsym(RTLD_NEXT, #function, version))

/* Keeps a log in the order that a terminal would show. */
__attribute__((constructor)) static void write_whole_lines(void)
{
    setlinebuf(stdout);
}

static bool planted(const char *bug)
{
    const char *wanted = getenv("PLANT");
    return wanted && strcmp(wanted, bug) == 0;
}

static struct ibv_mr *spoil(struct ibv_mr *region)
{
    if (region && planted("bad_rkey"))
        region->rkey ^= 0x5500;
    return region;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
    return spoil(REAL(ibv_reg_mr, "IBVERBS_1.1")(pd, addr, length, access));
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, unsigned int access)
{
    return spoil(REAL(ibv_reg_mr_iova2, "IBVERBS_1.8")(pd, addr, length, iova, access));
}

static int post_nothing(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **bad)
{
    (void)qp, (void)request, (void)bad;
    return 0;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
    if (planted("no_receive"))
        qp->context->ops.post_recv = post_nothing;
    if (planted("few_retries")) {
        attr->retry_cnt = 5;
        attr->rnr_retry = 5;
    }
    return REAL(ibv_modify_qp, "IBVERBS_1.1")(qp, attr, attr_mask);
}
