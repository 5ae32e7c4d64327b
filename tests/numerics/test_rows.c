/* Reductions along the last axes, at each length where a kernel may change, and in each layout. */
#include "support/by_rows.h"
#include "support/kernel_kinds.h"

START_TEST(rows_of_each_length) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < row_length_count; i++) {
        size_t n = row_lengths[i];
        if (!skips_case(n == 3 || n == 50257))
            check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {rows_for(n), n}}, 2});
        if (!skips_case(false) && i % 2)
            check_by_rows(&some_reductions, (row_case){.dtype = GV_BF16, {2, {rows_for(n), n}}, 2});
    }
}
END_TEST

START_TEST(rows_in_each_layout) {
    static const size_t lengths[] = {3, 64, 1000, 8200};
    gv_set_jit((gv_jit_mode)_i);
    for (arrangement how = MISALIGNED; how < ARRANGEMENTS && !skips_case(false); how++) {
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            size_t n = lengths[i];
            check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {rows_for(n), n}}, 2, how});
        }
    }
}
END_TEST

/* Padding keeps the axes from collapsing: first those of a row, then those that choose one. */
START_TEST(several_axes_on_either_side) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {3, {9, 31, 45}}, 6, PADDED});
    check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {3, {9, 31, 45}}, 5});
    check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {3, {9, 7, 130}}, 4, TRANSPOSED});
    check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {8, {2, 3, 2, 3, 2, 3, 2, 3}}, 0xaa});
    check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {3, {9, 31, 45}}, 7, PADDED});
}
END_TEST

/* That is more than a grid's second dimension holds. */
START_TEST(more_than_65535_rows) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {65537, 3}}, 2});
    if (!wants_short_vectors())
        check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {65537, 40}}, 2});
}
END_TEST

/* A few long rows have to be split to fill a card. */
START_TEST(two_very_long_rows) {
    gv_set_jit((gv_jit_mode)_i);
    size_t n = wants_short_vectors() ? 140001 : 3000001;
    if (!skips_case(false)) check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {2, n}}, 2});
}
END_TEST

START_TEST(stores_beside_reductions) {
    static const row_program beside = {.source = "y = y + x * a; s = sum(y$); k = x > 0; hi = max(x@)",
                                       {{"x", EACH_ELEMENT, false, 0},
                                        {"a", EACH_ROW_KEPT, false, 0},
                                        {"y", EACH_ELEMENT, true, GV_F16},
                                        {"k", EACH_ELEMENT, true, GV_BOOL},
                                        {"s", EACH_ROW, true, 0},
                                        {"hi", EACH_ROW_KEPT, true, GV_BF16}}};
    static const size_t lengths[] = {5, 768, 33000};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(lengths) && !skips_case(false); i++) {
        size_t n = lengths[i];
        check_by_rows(&beside, (row_case){.dtype = GV_F32, {2, {rows_for(n), n}}, 2});
        check_by_rows(&beside, (row_case){.dtype = GV_F32, {2, {n, rows_for(n)}}, 1});
    }
}
END_TEST

START_TEST(in_a_plan_and_on_the_host) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    row_case at = {.dtype = GV_F32, {2, {rows_for(1000), 1000}}, 2, .evaluate = eval_in_a_plan};
    check_by_rows(&some_reductions, at);
    at.evaluate = NULL;
    for (at.home = PAGEABLE; at.home < HOMES; at.home++) check_by_rows(&some_reductions, at);
}
END_TEST

void add_rows_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    add_test_for_each_kernel_kind(tests, rows_of_each_length);
    add_test_for_each_kernel_kind(tests, rows_in_each_layout);
    add_test_for_each_kernel_kind(tests, several_axes_on_either_side);
    add_test_for_each_kernel_kind(tests, more_than_65535_rows);
    add_test_for_each_kernel_kind(tests, two_very_long_rows);
    add_test_for_each_kernel_kind(tests, stores_beside_reductions);
    add_test_for_each_kernel_kind(tests, in_a_plan_and_on_the_host);
}
