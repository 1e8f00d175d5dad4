#include "decoders/log/scan/gram_filter.h"
#include "tests/unit/unit.h"

/* At every offset of a batch, in the other case, and not once the count stops short of it. */
static void check_every_offset(enum vectors vectors, int length)
{
    static struct gram_filter filter;
    static char text[GRAM_BATCH * STRIDE + TEXT_PADDING];
    filter = (struct gram_filter){0};
    gram_filter_add(&filter, "mlx5_core", length);
    for (size_t i = 0; i < GRAM_BATCH; i++) {
        uint32_t passed[GRAM_MOST_PASSED];
        memset(text, '.', sizeof(text));
        memcpy(text + i * STRIDE, "MLX5_CORE", (size_t)length);
        assert_int_equal(gram_filter_run(&filter, vectors, text, i, passed), 0);
        assert_int_equal(gram_filter_run(&filter, vectors, text, i + 1, passed), 1);
        assert_int_equal(gram_filter_run(&filter, vectors, text, GRAM_BATCH, passed), 1);
        assert_int_equal(passed[0], i * STRIDE + (length == LONG_GRAM));
        text[i * STRIDE + (size_t)length - 1] = '.';
        assert_int_equal(gram_filter_run(&filter, vectors, text, GRAM_BATCH, passed), 0);
    }
}

TEST(finds_a_gram_with_all_vectors_of_this_processor)
{
    for (enum vectors vectors = VECTORS_PORTABLE; vectors <= widest_vectors(); vectors++) {
        check_every_offset(vectors, SHORT_GRAM);
        check_every_offset(vectors, LONG_GRAM);
    }
}

TEST(lists_both_lengths_at_every_offset_of_a_full_batch)
{
    static struct gram_filter filter;
    static char text[GRAM_BATCH * STRIDE + TEXT_PADDING];
    memset(text, 'z', sizeof(text));
    gram_filter_add(&filter, text, SHORT_GRAM);
    gram_filter_add(&filter, text, LONG_GRAM);
    for (enum vectors vectors = VECTORS_PORTABLE; vectors <= widest_vectors(); vectors++) {
        uint32_t passed[GRAM_MOST_PASSED];
        assert_int_equal(gram_filter_run(&filter, vectors, text, GRAM_BATCH, passed), 2 * GRAM_BATCH);
        for (size_t i = 0; i < 2 * (size_t)GRAM_BATCH; i++)
            assert_int_equal(passed[i], i / 2 * STRIDE + i % 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_gram_with_all_vectors_of_this_processor),
        cmocka_unit_test(lists_both_lengths_at_every_offset_of_a_full_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
