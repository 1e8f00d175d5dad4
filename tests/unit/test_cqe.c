/* The layouts against rdma-core's own structs, and every printed shape against the bytes that were printed. */
#include <endian.h>
#include <infiniband/mlx4dv.h>
#include <infiniband/mlx5dv.h>
#include <string.h>

#include "decoders/cqe/dump_row.h"
#include "decoders/cqe/pasted.h"
#include "tests/unit/unit.h"

enum { ROUNDS = 2000 };

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

static const struct {
    uint8_t mlx5;
    uint8_t mlx4;
    enum ibv_wc_status status;
} syndromes[] = {
#define SYNDROME(name, status) \
    { \
        MLX5_CQE_SYNDROME_##name, MLX4_CQE_SYNDROME_##name, IBV_WC_##status \
    }
    SYNDROME(LOCAL_LENGTH_ERR, LOC_LEN_ERR),
    SYNDROME(LOCAL_QP_OP_ERR, LOC_QP_OP_ERR),
    SYNDROME(LOCAL_PROT_ERR, LOC_PROT_ERR),
    SYNDROME(WR_FLUSH_ERR, WR_FLUSH_ERR),
    SYNDROME(MW_BIND_ERR, MW_BIND_ERR),
    SYNDROME(BAD_RESP_ERR, BAD_RESP_ERR),
    SYNDROME(LOCAL_ACCESS_ERR, LOC_ACCESS_ERR),
    SYNDROME(REMOTE_INVAL_REQ_ERR, REM_INV_REQ_ERR),
    SYNDROME(REMOTE_ACCESS_ERR, REM_ACCESS_ERR),
    SYNDROME(REMOTE_OP_ERR, REM_OP_ERR),
    SYNDROME(TRANSPORT_RETRY_EXC_ERR, RETRY_EXC_ERR),
    SYNDROME(RNR_RETRY_EXC_ERR, RNR_RETRY_EXC_ERR),
    SYNDROME(REMOTE_ABORTED_ERR, REM_ABORT_ERR),
};

/* What a test puts into a CQE. */
struct truth {
    size_t syndrome; /* an index into syndromes */
    uint8_t vendor_err;
    uint32_t qpn;
    uint16_t index;
    bool send;
    bool owner;
};

static struct truth random_truth(uint64_t *state)
{
    struct truth truth = {.syndrome = next_random(state) % ARRAY_SIZE(syndromes)};
    truth.vendor_err = (uint8_t)next_random(state);
    truth.qpn = next_random(state) & 0xffffff;
    truth.index = (uint16_t)next_random(state);
    truth.send = next_random(state) & 1;
    truth.owner = next_random(state) & 1;
    return truth;
}

static struct cqe cqe_of(enum cqe_format format, const void *bytes, size_t size)
{
    struct cqe cqe = {.format = format};
    cqe_put(&cqe, 0, bytes, size);
    return cqe;
}

static struct cqe mlx5_cqe(struct truth truth)
{
    struct mlx5_err_cqe entry = {
        .vendor_err_synd = truth.vendor_err,
        .syndrome = syndromes[truth.syndrome].mlx5,
        .s_wqe_opcode_qpn = htobe32(MLX5_OPCODE_RDMA_READ << 24 | truth.qpn),
        .wqe_counter = htobe16(truth.index),
        .signature = (uint8_t)truth.qpn,
        .op_own = (uint8_t)((truth.send ? MLX5_CQE_REQ_ERR : MLX5_CQE_RESP_ERR) << 4 | truth.owner),
    };
    return cqe_of(CQE_MLX5, &entry, sizeof(entry));
}

static struct cqe mlx4_cqe(struct truth truth)
{
    struct mlx4_err_cqe entry = {
        .vlan_my_qpn = htobe32(truth.qpn),
        .wqe_index = htobe16(truth.index),
        .vendor_err = truth.vendor_err,
        .syndrome = syndromes[truth.syndrome].mlx4,
        .owner_sr_opcode = (uint8_t)(MLX4_CQE_OPCODE_ERROR | (truth.send ? MLX4_CQE_IS_SEND_MASK : 0) |
                                     (truth.owner ? MLX4_CQE_OWNER_MASK : 0)),
    };
    return cqe_of(CQE_MLX4, &entry, sizeof(entry));
}

/* These two have no installed header. The words are composed as mthca_cq.c and t4.h take them apart. */
static struct cqe mthca_cqe(struct truth truth)
{
    uint32_t words[8] = {
        [0] = htobe32(truth.qpn),
        [4] = htobe32((uint32_t)syndromes[truth.syndrome].mlx4 << 24 | (uint32_t)truth.vendor_err << 16),
        [6] = htobe32(truth.index),
        [7] = htobe32((0xfeU | truth.send) << 24 | (truth.owner ? 0x80 : 0)),
    };
    return cqe_of(CQE_MTHCA, words, sizeof(words));
}

static struct cqe cxgb4_cqe(struct truth truth)
{
    uint32_t qpid = truth.qpn >> 4 | 1;
    uint32_t status = 1 + (uint32_t)truth.syndrome % 12;
    uint32_t words[16] = {htobe32(qpid << 12 | status << 5 | (uint32_t)truth.send << 4 | 3), htobe32(truth.index)};
    return cqe_of(CQE_CXGB4, words, sizeof(words));
}

static struct event assert_decodes(struct cqe cqe, struct truth truth)
{
    char hex[CQE_HEX_SIZE];
    struct event event = {0};
    struct cqe again;
    assert_true(cqe_plausible(&cqe));
    cqe_decode(&cqe, &event, hex);
    assert_true(opt_is(event.wc_status, syndromes[truth.syndrome].status));
    assert_true(opt_is(event.vendor_err, truth.vendor_err));
    assert_true(opt_is(event.qpn, truth.qpn));
    assert_true(cqe.format == CQE_MTHCA ? !event.wqe_index.known : opt_is(event.wqe_index, truth.index));
    assert_int_equal(event.side, truth.send ? SIDE_REQUESTER : SIDE_RESPONDER);
    assert_true(cqe_from_event(&event, &again));
    assert_memory_equal(again.bytes, cqe.bytes, sizeof(cqe.bytes));
    event.cqe = NULL;
    return event;
}

TEST(the_drivers_structs_decode_to_what_was_put_in)
{
    uint64_t state = 1;
    for (int round = 0; round < ROUNDS; round++) {
        struct truth truth = random_truth(&state);
        struct event event = assert_decodes(mlx5_cqe(truth), truth);
        assert_string_equal(event.operation, truth.send ? "READ" : "RECV");
        assert_int_equal(event.wqe_opcode.known, truth.send);
        assert_decodes(mlx4_cqe(truth), truth);
        assert_decodes(mthca_cqe(truth), truth);
    }
}

TEST(lost_bytes_give_absent_fields)
{
    struct cqe whole = mlx5_cqe((struct truth){.qpn = 7, .vendor_err = 0x51});
    struct cqe part = {.format = CQE_MLX5};
    char hex[CQE_HEX_SIZE];
    struct event event = {0};
    cqe_put(&part, 48, whole.bytes + 48, 10);
    cqe_decode(&part, &event, hex);
    assert_false(cqe_plausible(&part));
    assert_true(opt_is(event.vendor_err, 0x51));
    assert_false(event.qpn.known);
    assert_int_equal(event.side, SIDE_UNKNOWN);
    assert_int_equal(strspn(hex, "?"), 96);
}

struct shape {
    size_t unit;
    size_t row_size;
    const char *offset_format;
    const char *byte_format;
    const char *suffix;
};

static const struct shape shapes[] = {
    {4, 16, "", "%02x", ""},                            /* rdma-core, older mlx5_ib */
    {1, 16, "%08zx: ", "%02x", ""},                     /* print_hex_dump() */
    {1, 16, "cqe_dump: %08zx: ", "%02x", ""},           /* 6.12 */
    {1, 16, "%08zX: ", "%02X", " | ..ab 12.S....B..."}, /* DPDK */
    {1, 16, "%08zx: ", "%02x", "  ab.............."},   /* print_hex_dump() with ASCII */
    {1, 16, "[%#zx] ", "%02X", ""},                     /* FreeBSD */
    {2, 16, "%08zx: ", "%02x", "  ......V........."},   /* xxd */
    {4, 32, "", "%02x", ""},                            /* mlx4_ib, ib_mthca */
    {4, 4, "  [%2zx] ", "%02x", ""},                    /* libmthca */
    {8, 32, "", "%02x", ""},                            /* libcxgb4 */
    {8, 64, "", "%02x", ""},                            /* iw_cxgb4 */
};

static const char *const prefixes[] = {
    "",
    "[  408.380187] ",
    "Feb 20 10:20:30 node17 kernel: ",
    "2024-02-20T10:20:30.12 ",
    "10:20:30 ",
    "> > ",
    "<4>[12.000100][ T123] ",
    "4,1034,408380187,-;",
    "node0030: ",
    "12: ",
    "[1,0]<stderr>:",
};

static void print_cqe(struct strbuf *text, const struct cqe *cqe, const struct shape *shape, const char *prefix,
                      bool interleave)
{
    size_t size = cqe_format_size(cqe->format);
    for (size_t row = 0; row < size; row += shape->row_size) {
        strbuf_add(text, prefix);
        strbuf_printf(text, shape->offset_format, row);
        for (size_t i = row; i < row + shape->row_size && i < size; i++) {
            strbuf_add(text, i > row && i % shape->unit == 0 ? " " : "");
            strbuf_printf(text, shape->byte_format, cqe->bytes[i]);
        }
        strbuf_printf(text, "%s\r\n", shape->suffix);
        if (interleave)
            strbuf_add(text, "[  408.380230] nvme nvme15: RECV for CQE 0x00000000ce392ed9 failed\n");
    }
}

TEST(any_cqe_in_any_shape_reads_back_as_itself)
{
    struct cqe (*const makers[])(struct truth) = {mlx5_cqe, mlx4_cqe, mthca_cqe, cxgb4_cqe};
    uint64_t state = 2;
    int ambiguous = 0;
    for (int round = 0; round < ROUNDS * 5; round++) {
        struct cqe cqe = makers[round % ARRAY_SIZE(makers)](random_truth(&state));
        const struct shape *shape = &shapes[next_random(&state) % ARRAY_SIZE(shapes)];
        const char *prefix = prefixes[next_random(&state) % ARRAY_SIZE(prefixes)];
        AUTO_STRBUF struct strbuf text = {0};
        print_cqe(&text, &cqe, shape, prefix, next_random(&state) & 1);

        CLEANUP(pasted_deinit) struct pasted pasted = {0};
        pasted_read(&pasted, text.bytes, text.length, CQE_FORMAT_NONE);
        if (pasted.problems.count && strstr(pasted.problems.items[0], "--vendor")) {
            ambiguous++;
            pasted_deinit(&pasted);
            pasted_read(&pasted, text.bytes, text.length, cqe.format);
        }
        if (pasted.cqes.count != 1 || pasted.problems.count || pasted.cqes.items[0].cqe.format != cqe.format ||
            pasted.cqes.items[0].cqe.known != cqe.known ||
            memcmp(pasted.cqes.items[0].cqe.bytes, cqe.bytes, sizeof(cqe.bytes)) != 0)
            fail_msg("round %d, %s:\n%s", round, cqe_format_name(cqe.format), text.bytes);
    }
    assert_in_range(ambiguous, 0, ROUNDS / 20);
}

TEST(other_hex_is_no_row)
{
    static const char *const lines[] = {
        "RSP: 0018:ffffabb520587bd0 EFLAGS: 00010206",
        "RAX: 0000000000000000 RBX: ffff880848ed0000 RCX: 0000000000000001",
        "link/ether 0c:42:a1:00:00:01 brd ff:ff:ff:ff:ff:ff",
        "GID: fe80:0000:0000:0000:0e42:a1ff:fe00:0001",
        "0000000 0000 0000 00a9 0456 0000 ed00 da0d e2ff",
        "[1234] 00000000",
    };
    struct dump_row row;
    for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
        if (dump_row_find(lines[i], strlen(lines[i]), &row))
            fail_msg("a row in: %s", lines[i]);
}

TEST(a_truncated_row_gives_only_bytes_that_it_holds)
{
    static const char line[] = "[1.5] 00000030: 00 01 02 03 04 05 06 07 08 09 0a 0b 0c 0d 0e 0f";
    const size_t first_byte = strlen("[1.5] 00000030: ");
    for (size_t length = first_byte; length < sizeof(line); length++) {
        AUTO_FREE char *exact = memcpy(xcalloc(length, 1), line, length);
        size_t whole_bytes = (length - first_byte + 1) / 3;
        struct dump_row row;
        assert_int_equal(dump_row_find(exact, length, &row), whole_bytes >= 8);
        if (whole_bytes >= 8) {
            assert_int_equal(row.size, whole_bytes);
            assert_true(opt_is(row.offset, 0x30));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_drivers_structs_decode_to_what_was_put_in),
        cmocka_unit_test(lost_bytes_give_absent_fields),
        cmocka_unit_test(any_cqe_in_any_shape_reads_back_as_itself),
        cmocka_unit_test(other_hex_is_no_row),
        cmocka_unit_test(a_truncated_row_gives_only_bytes_that_it_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
