#include <stdlib.h>
#include <time.h>

#include "base/cursor.h"
#include "base/map.h"
#include "base/text.h"
#include "base/wall_time.h"
#include "tests/unit/unit.h"

TEST(cursor_fails_for_good_past_the_end)
{
    struct cursor cursor = cursor_over("\x01\x02\x03", 3, ORDER_BIG);
    assert_int_equal(cursor_uint(&cursor, 2), 0x0102);
    assert_int_equal(cursor_uint(&cursor, 2), 0);
    assert_true(cursor.failed);
    assert_int_equal(cursor_uint_at(&cursor, 0, 1), 0);
    assert_int_equal(cursor.offset, 2);
}

TEST(escaping_leaves_nothing_for_a_terminal_to_obey)
{
    AUTO_STRBUF struct strbuf shown = {0};
    text_escape(&shown, "a\033[2J\xc2\x9b\xff\r\xc3\xa9\n");
    assert_string_equal(strbuf_text(&shown), "a\\x1b[2J\\xc2\\x9b\\xff\\x0d\xc3\xa9\n");
}

TEST(a_leading_zero_is_not_octal)
{
    int64_t value;
    assert_true(text_to_int("010", 0, &value));
    assert_int_equal(value, 10);
    assert_false(text_to_int("12x", 0, &value));
    assert_false(text_to_int("99999999999999999999", 0, &value));
}

TEST(map_keeps_every_key_in_order)
{
    CLEANUP(map_deinit) struct map map = {0};
    static char values[1000];
    for (size_t i = 0; i < ARRAY_SIZE(values); i++)
        *map_slot_bytes(&map, &i, sizeof(i)) = &values[i];
    for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
        assert_ptr_equal(map_get_bytes(&map, &i, sizeof(i)), &values[i]);
        assert_ptr_equal(map.entries.items[i].value, &values[i]);
    }
    assert_null(map_get(&map, "other"));
}

TEST(civil_dates_agree_with_libc)
{
    for (time_t seconds = 0; seconds < 5000000000; seconds += 86400 * 13) {
        struct tm civil;
        gmtime_r(&seconds, &civil);
        assert_int_equal(wall_time_from_civil(civil.tm_year + 1900, civil.tm_mon + 1, civil.tm_mday, 0).seconds,
                         seconds);
    }
}

TEST(a_zoned_time_keeps_its_instant_and_its_zone)
{
    struct wall_time time;
    char text[WALL_TIME_TEXT_SIZE];
    assert_string_equal(wall_time_parse("2024-02-29T01:30:00,25+0530 rest", &time), " rest");
    assert_int_equal(time.seconds, 1709150400); /* date -d 2024-02-29T01:30:00+0530 +%s */
    assert_string_equal(wall_time_format(time, text), "2024-02-29T01:30:00.250000+05:30");
    assert_string_equal(wall_time_format(wall_time_from_civil(116, 12, 25, 0), text), "0116-12-25T00:00:00");
    assert_null(wall_time_format(wall_time_from_civil(10000, 1, 1, 0), text));
    assert_null(wall_time_format(wall_time_from_civil(1, 1, 1, -1), text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cursor_fails_for_good_past_the_end),
        cmocka_unit_test(escaping_leaves_nothing_for_a_terminal_to_obey),
        cmocka_unit_test(a_leading_zero_is_not_octal),
        cmocka_unit_test(map_keeps_every_key_in_order),
        cmocka_unit_test(civil_dates_agree_with_libc),
        cmocka_unit_test(a_zoned_time_keeps_its_instant_and_its_zone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
