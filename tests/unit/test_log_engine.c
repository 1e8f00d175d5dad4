/* How rules, collectors and framing work together, on rules of the test's own. */
#include "tests/unit/log_harness.h"

#include "decoders/log/rule.h"

struct rows {
    struct event first;
    int64_t count;
};

static void begin_rows(struct collection *collection, const struct event *first)
{
    struct rows *rows = collection->state;
    if (!rows->first.line.known)
        rows->first = *event_copy(first, collection->arena);
}

static void take_header(struct collection *collection, const struct rule_match *match)
{
    begin_rows(collection, &match->event);
}

static bool take_row(struct collection *collection, const struct log_line *line)
{
    struct rule_match match;
    if (!log_line_match(line, line->message, "{^}{:x8} {:x8} {:x8} {0:x8}", &match))
        return false;
    begin_rows(collection, line->origin);
    ((struct rows *)collection->state)->count++;
    collection->done = match.numbers[0].value != 0;
    return true;
}

static void emit_rows(struct collection *collection)
{
    struct rows *rows = collection->state;
    rows->first.kind = EVENT_COMPLETION;
    rows->first.rule = "rows";
    rows->first.count = some_int(rows->count);
    collection_emit(collection, &rows->first);
}

static const struct log_collector row_collector = {
    "rows", sizeof(struct rows), .patience = 2, .wakes_on_hex_row = true, take_header, take_row, emit_rows};

static bool refuse_success(struct rule_match *match)
{
    return match->event.wc_status.value != 0;
}

static const struct log_rule rules[] = {
    {"short", "send failed", EVENT_COMPLETION},
    {"long", "send failed with status {wc_status:d}", EVENT_COMPLETION, .fix_up = refuse_success},
    {"other-kind", "failed with status {:d}, closing", EVENT_TRANSPORT, .fields = "ulp=srp"},
    {"fallback", "with status {wc_status:d}", EVENT_COMPLETION, .fallback = true},
    {"harmless", "probe ended with status", EVENT_NONE},
    {"opening", "error on qp {qpn:d}", EVENT_LIBRARY, .partial = true},
    {"closing", "completion {wc_status:d}", EVENT_COMPLETION, .completes = "opening", .within = 2},
    {"trailer", "{^}hca {device:name}", EVENT_COMPLETION, .completes = "closing", .partial = true},
    {"header", "dump follows", EVENT_COMPLETION, .collector = &row_collector},
    {"boot", "Linux version", EVENT_IDENTITY, SYMPTOM_BOOT},
};

static const struct log_rule_set set = {"test", LOG_RULES(rules), .fields = "ulp=nvme",
                                        .context = "job {rank:d}:", LOG_MARKERS("test_driver: ")};

static void expect(const char *log, const char *keys, const char *expected)
{
    expect_events(&set, &row_collector, log, keys, expected);
}

TEST(the_longest_match_of_each_kind_wins)
{
    expect("send failed with status 5", "rule", "rule=long\n");
    expect("send failed with status 0", "rule", "rule=short\n");
    expect("send failed with status 5, closing", "rule ulp", "rule=long ulp=nvme\nrule=other-kind ulp=srp\n");
    expect("job 7: send failed", "rank", "rank=7\n");
}

TEST(a_fallback_needs_a_line_that_no_rule_knows)
{
    expect("read ended with status 5", "rule", "rule=fallback\n");
    expect("probe ended with status 5", "rule", "");
}

TEST(one_rule_completes_another)
{
    const char *keys = "kind line device wc_status qpn";
    expect("error on qp 7\n\nnoise\ncompletion 12\nhca rxe0\n", keys,
           "kind=completion line=1 device=rxe0 wc_status=12 qpn=7\n");
    expect("error on qp 7\nnoise\nnoise\ncompletion 12\n", keys, "kind=completion line=4 wc_status=12\n");
    expect("error on qp 7\nhca rxe0\n", keys, "");
    expect("error on qp 7, completion 12", keys, "kind=completion line=1 wc_status=12 qpn=7\n");
    expect("error on qp 7\ncompletion 12\n", "text", "text=error on qp 7\ncompletion 12\n");
}

TEST(processes_complete_only_their_own_events)
{
    expect("a1:10:1 [0] error on qp 1\na1:20:1 [0] error on qp 2\na1:10:1 [0] completion 4\na1:20:1 [0] completion 5\n",
           "pid wc_status qpn", "pid=10 wc_status=4 qpn=1\npid=20 wc_status=5 qpn=2\n");
}

#define ZEROS "00000000 00000000 00000000 00000000\n"
#define LAST "00000000 00000000 00000000 000000d2\n"

TEST(collectors_keep_the_order_of_lines)
{
    const char *keys = "rule line count";
    expect("dump follows\n" ZEROS "send failed\n" LAST, keys, "rule=rows line=1 count=2\nrule=short line=3\n");
    expect("00000000 00000000 00000000 000000d2 and then another process wrote this", keys,
           "rule=rows line=1 count=1\n");
    expect(ZEROS LAST LAST, keys, "rule=rows line=1 count=2\nrule=rows line=3 count=1\n");
    expect("dump follows\nnoise\nnoise\n" LAST, keys, "rule=rows line=1 count=0\nrule=rows line=4 count=1\n");
}

TEST(each_host_has_its_own_collector)
{
    expect("n1: dump follows\nn2: dump follows\nn1: " ZEROS "n2: " LAST "n1: " LAST, "host count",
           "count=2 host=n1\ncount=1 host=n2\n");
}

TEST(device_prefixes)
{
    static const char *const cases[][2] = {
        {"mlx5_core 0000:01:00.0 eth0:", "pci=0000:01:00.0 netdev=eth0 driver=mlx5\n"},
        {"mlx5_core 0000:01:00.0 rocep1s0f0:", "device=rocep1s0f0 pci=0000:01:00.0 driver=mlx5\n"},
        {"infiniband ibp1s0: poll:1:(pid 0):", "device=ibp1s0\n"},
        {"mlx5_0:dump_cqe:262:(pid 0):", "device=mlx5_0 driver=mlx5\n"},
        {"mlx5_warn:mlx5_1:poll:1:(pid 0):", "device=mlx5_1 driver=mlx5\n"},
        {"hfi1 0000:82:00.0: hfi1_0:", "device=hfi1_0 pci=0000:82:00.0 driver=hfi1\n"},
        {"mlx4_en: eth2:", "netdev=eth2 driver=mlx4\n"},
        {"ice 0000:17:00.0:", "pci=0000:17:00.0\n"},
        {"ib0.8001:", "netdev=ib0.8001\n"},
        {"nvme nvme0:", "\n"},
        {"<odd|prefix> mlx5_core 0000:01:00.0:", "pci=0000:01:00.0 driver=mlx5\n"},
        {"[ 3.1] odd infiniband rxe0:", "device=rxe0 driver=rxe\n"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_FREE char *line = xasprintf("%s send failed", cases[i][0]);
        expect(line, "host device pci netdev driver", cases[i][1]);
    }
}

TEST(boots_stay_apart)
{
    const char *keys = "line boot boot_id";
    expect("[ 500.000000] send failed\n[ 499.900000] send failed\n[   3.000000] noise\n[ 600.000000] send failed\n",
           keys, "line=1\nline=2\nline=4 boot=1\n");
    expect("[ 9.000000] send failed\n[ 0.000000] microcode\n[ 0.000000] Linux version\n[ 8.000000] send failed\n", keys,
           "line=1\nline=3 boot=1\nline=4 boot=1\n");
    expect("send failed\n-- Reboot --\nsend failed\n-- Boot 0a1b --\nsend failed\n", keys,
           "line=1\nline=3 boot=1\nline=5 boot_id=0a1b\n");
    expect("n1: [ 500.000000] send failed\nn2: [ 5.000000] send failed\n", keys, "line=1\nline=2\n");
    expect("Feb  1 10:00:00 n1 kernel: [ 50.000000] send failed\nFeb  2 10:00:00 n1 kernel: [ 90.000000] send failed\n",
           keys, "line=1\nline=2 boot=1\n");
}

TEST(a_flush_delivers_whole_lines_only)
{
    const struct log_rule_set *const sets[] = {&set, NULL};
    struct transcript transcript = {.keys = "rule"};
    struct log_decoder *decoder = create_decoder((struct log_decoder_options){.rule_sets = sets}, &transcript);
    const char *start = "dump follows\ntest_driver: odd\nsend failed with";
    log_decoder_begin(decoder, "test");
    log_decoder_push(decoder, start, strlen(start));
    log_decoder_flush(decoder);
    assert_string_equal(strbuf_text(&transcript.text), "rule=rows\n");
    log_decoder_push(decoder, " status 5\n", strlen(" status 5\n"));
    log_decoder_end(decoder);
    assert_string_equal(strbuf_text(&transcript.text), "rule=rows\nrule=long\n");
    const struct log_statistics *statistics = log_decoder_statistics(decoder);
    assert_int_equal(statistics->lines, 3);
    assert_int_equal(statistics->unrecognized, 1);
    log_decoder_destroy(decoder);
    strbuf_deinit(&transcript.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_match_of_each_kind_wins),
        cmocka_unit_test(a_fallback_needs_a_line_that_no_rule_knows),
        cmocka_unit_test(one_rule_completes_another),
        cmocka_unit_test(processes_complete_only_their_own_events),
        cmocka_unit_test(collectors_keep_the_order_of_lines),
        cmocka_unit_test(each_host_has_its_own_collector),
        cmocka_unit_test(device_prefixes),
        cmocka_unit_test(boots_stay_apart),
        cmocka_unit_test(a_flush_delivers_whole_lines_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
