/*
 * Usage: hold_qps DEVICE STEADY CHURNING
 * Holds STEADY queue pairs, the first in the error state, and one memory region, and describes them as JSON.
 * CHURNING more lie between them, and are destroyed and made again for ever.
 */
#include <err.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct ibv_context *open_device(const char *name)
{
    for (struct ibv_device **device = ibv_get_device_list(NULL); device && *device; device++)
        if (strcmp(ibv_get_device_name(*device), name) == 0)
            return ibv_open_device(*device);
    return NULL;
}

static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
    struct ibv_qp_init_attr wanted = {.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC, .cap = {1, 1, 1, 1}};
    struct ibv_qp *qp = ibv_create_qp(pd, &wanted);
    if (!qp)
        err(1, "ibv_create_qp");
    return qp;
}

static void break_qp(struct ibv_qp *qp)
{
    struct ibv_qp_attr init = {.qp_state = IBV_QPS_INIT, .port_num = 1}, error = {.qp_state = IBV_QPS_ERR};
    if (ibv_modify_qp(qp, &init, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS) ||
        ibv_modify_qp(qp, &error, IBV_QP_STATE))
        err(1, "ibv_modify_qp");
}

int main(int argc, char **argv)
{
    static char memory[12288];
    if (argc != 4)
        errx(2, "usage: hold_qps DEVICE STEADY CHURNING");
    long steady = strtol(argv[2], NULL, 10), churning = strtol(argv[3], NULL, 10);
    struct ibv_context *context = open_device(argv[1]);
    struct ibv_pd *pd = context ? ibv_alloc_pd(context) : NULL;
    struct ibv_cq *cq = pd ? ibv_create_cq(context, 100, NULL, NULL, 0) : NULL;
    struct ibv_mr *mr = cq ? ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_REMOTE_READ) : NULL;
    struct ibv_qp **transient = (struct ibv_qp **)calloc((size_t)churning + 1, sizeof(void *));
    if (!mr || !transient)
        err(1, "%s", argv[1]);

    printf("{\"pid\": %d, \"length\": %zu, \"qpns\": [", getpid(), sizeof(memory));
    for (long i = 0, made = 0; i < steady; i++) {
        for (; made < churning * (i + 1) / steady; made++)
            transient[made] = create_qp(pd, cq);
        struct ibv_qp *qp = create_qp(pd, cq);
        if (i == 0)
            break_qp(qp);
        printf("%s%u", i ? ", " : "", qp->qp_num);
    }
    puts("]}");
    fflush(stdout);

    if (churning == 0)
        return pause();
    for (long i = 0;; i = (i + 1) % churning) {
        ibv_destroy_qp(transient[i]);
        transient[i] = create_qp(pd, cq);
        usleep(2000);
    }
}
