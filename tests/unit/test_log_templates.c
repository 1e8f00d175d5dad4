/* The template language of decoders/log/rule.h, one feature at a time. */
#include "tests/unit/log_harness.h"

#include "decoders/log/rule.h"

static void expect(const char *template, const char *line, const char *expected)
{
    static const char keys[] = "device pci local peer connection wc_status vendor_err qpn operation event state "
                               "command_opcode address call errno detail";
    const struct log_rule rules[] = {{"test", template, EVENT_DRIVER}};
    expect_events(&(struct log_rule_set){"test", LOG_RULES(rules)}, NULL, line, keys, expected);
}

TEST(literals_match_anywhere_in_any_case_and_spacing)
{
    expect("queue failed", "x: QUEUE \t  Failed!", "\n");
    expect("queue failed", "dequeue failed", "");
    expect("queue failed", "queuefailed", "");
    expect("a\\{b\\} | c\\\\d", "a{b} | c\\d", "\n");
    expect("qp number {qpn:d}", "qp number 1, qp number 2", "qpn=1\nqpn=2\n");
}

TEST(the_base_belongs_to_the_template)
{
    expect("vendor err {vendor_err:d}", "vendor err 81", "vendor_err=0x51\n");
    expect("vendor err {vendor_err:x}", "vendor err 81", "vendor_err=0x81\n");
    expect("vendor err {vendor_err:i}", "vendor err 0x81", "vendor_err=0x81\n");
    expect("vendor err {vendor_err:d}", "vendor err 0x81", "");
    expect("vendor err {vendor_err:x}", "vendor err failed", "");
    expect("the row {:x2} {qpn:x8}", "the row 0a 00000010", "qpn=16\n");
    expect("the row {:x2} {qpn:x8}", "the row 0a 0000010", "");
    expect("address={address:x}", "address=0x000024D08000", "address=0x24d08000\n");
}

TEST(errno_is_positive_or_absent)
{
    expect("failed: {errno:d}", "failed: -110", "errno=110\n");
    expect("failed: {errno:d}", "failed: 4294967274", "errno=22\n");
    expect("failed: {errno:d}", "failed: 0", "\n");
    expect("failed: {errno:errno}", "failed: No such device or address", "errno=6\n");
    expect("failed: {errno:errno}", "failed: No such device.", "errno=19\n");
    expect("failed: {errno:errno}", "failed: -ENOMEM", "errno=12\n");
}

TEST(names_become_codes)
{
    expect("status {wc_status:status}", "status IBV_WC_RETRY_EXC_ERR(12)", "wc_status=12\n");
    expect("status {wc_status:status}", "status RNR retry counter exceeded", "wc_status=13\n");
    expect("status {wc_status:status}", "status 12", "");
    expect("({wc_status:status})", "x (WR flushed)", "wc_status=5\n");
    expect("cm event {event:cm}", "cm event RDMA_CM_EVENT_REJECTED", "event=REJECTED\n");
    expect("got event {event:async}", "got event 10", "event=PORT_ERR\n");
    expect("{command_opcode:mlx5_command} failed", "create_mkey failed", "command_opcode=0x200\n");
    expect("Call to {call:call} failed", "Call to wrap_ibv_reg_mr failed", "call=ibv_reg_mr\n");
}

TEST(addresses_have_one_spelling)
{
    static const char *const cases[][2] = {
        {"192.0.2.10:20049", "192.0.2.10"},
        {"192.0.2.10<57888>", "192.0.2.10"},
        {"::ffff:192.0.2.10", "192.0.2.10"},
        {"[2001:DB8:0:0:1:0:0:1]:4420", "2001:db8::1:0:0:1"},
        {"fe80:0000:0000:0000:0200:5eff:fe00:5301", "fe80::200:5eff:fe00:5301"},
        {"fe80:0000:0000:0000:0200:5eff:fe00:5301:4420", "fe80::200:5eff:fe00:5301"},
        {"fe:80:00:00:00:00:00:00:02:00:5e:ff:fe:00:53:01", "fe80::200:5eff:fe00:5301"},
        {"0xfe8000000000000002005efffe005301", "fe80::200:5eff:fe00:5301"},
        {"fe80::1%ib0<4791>", "fe80::1"},
        {"node01.example.com:4420", "node01.example.com"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        AUTO_FREE char *line = xasprintf("connection to %s closed", cases[i][0]);
        AUTO_FREE char *expected = xasprintf("peer=%s\n", cases[i][1]);
        expect("connection to {peer:host} closed", line, expected);
    }
    expect("connection to {peer:addr}", "connection to 192.0.2.256", "");
    expect("from dlid {peer:xlid}", "from dlid 1f", "peer=lid:31\n");
    expect("device [{pci:pci}]", "device [3B:00.1]", "pci=0000:3b:00.1\n");
}

TEST(options_and_alternatives)
{
    const char *link = "{device:name}{?/{:d}}: link {|up{state=up}|down{state=down}}";
    expect(link, "x rxe0/1: link down", "device=rxe0 state=down\n");
    expect(link, "x rxe0: link up", "device=rxe0 state=up\n");
    expect(link, "x rxe0: link lost", "");
    expect("{connection:=nvme{:d}}: resetting", "nvme nvme12: resetting", "connection=nvme12\n");
    expect("failed {?to} {operation:upper}", "failed send", "operation=SEND\n");
    expect("{device:name}_port is gone", "mlx5_0_port is gone", "device=mlx5_0\n");
    expect("reason {detail:any};", "reason a b; c;", "detail=a b\n");
    expect("reason: {detail:rest}", "reason:", "\n");
}

TEST(start_and_end)
{
    expect("{^}Call Trace:{$}", "Feb  6 09:20:13 node01 kernel: [   12.000001]  Call Trace: ", "\n");
    expect("{^}Call Trace:", "see the Call Trace:", "");
    expect("Call Trace:{$}", "Call Trace: none", "");
}

TEST(malformed_templates_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"status {nothing:d}", "no field \"nothing\""},
        {"status {qpn:q}", "no capture type \"q\""},
        {"status {|a|b", "} is missing"},
        {"status }", "closes nothing"},
        {"status {qpn=many}", "no value for \"qpn\""},
        {"{|long enough|qp} {qpn:d}", "6 literal characters"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        const struct log_rule rules[] = {{"bad.rule", cases[i][0], EVENT_DRIVER}};
        const struct log_rule_set *const sets[] = {&(struct log_rule_set){"test", LOG_RULES(rules)}, NULL};
        struct error error;
        assert_null(log_decoder_create(&(struct log_decoder_options){.rule_sets = sets}, &error));
        assert_true(text_contains(error.message, "bad.rule"));
        assert_true(text_contains(error.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_match_anywhere_in_any_case_and_spacing),
        cmocka_unit_test(the_base_belongs_to_the_template),
        cmocka_unit_test(errno_is_positive_or_absent),
        cmocka_unit_test(names_become_codes),
        cmocka_unit_test(addresses_have_one_spelling),
        cmocka_unit_test(options_and_alternatives),
        cmocka_unit_test(start_and_end),
        cmocka_unit_test(malformed_templates_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
