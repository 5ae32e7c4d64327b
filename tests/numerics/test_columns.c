/* Reductions along an axis that is not the last in memory. */
#include "support/by_rows.h"
#include "support/kernel_kinds.h"

START_TEST(columns_of_each_length) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < row_length_count; i++) {
        size_t n = row_lengths[i];
        if (!skips_case(n == 8193))
            check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {n, rows_for(n)}}, 1});
    }
}
END_TEST

START_TEST(each_number_of_columns) {
    static const size_t widths[] = {2, 4, 31, 32, 33, 128, 129, 260, 1024};
    static const gv_dtype dtypes[] = {GV_F32, GV_BF16, GV_F64, GV_U8};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        size_t n = !wants_short_vectors() ? 2600 : widths[i] < 100 ? 1100 : 130;
        for (size_t k = 0; k < COUNT_OF(dtypes); k++)
            if ((k == 0 || k == 1 + i % 3) && !skips_case(k == 0 && widths[i] == 128))
                check_by_rows(&some_reductions, (row_case){.dtype = dtypes[k], {2, {n, widths[i]}}, 1});
    }
}
END_TEST

START_TEST(columns_in_each_layout) {
    gv_set_jit((gv_jit_mode)_i);
    for (arrangement how = MISALIGNED; how < ARRANGEMENTS && !skips_case(false); how++)
        check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {600, 68}}, 1, how});
}
END_TEST

START_TEST(middle_and_several_axes) {
    static const struct {
        shape shape;
        unsigned axes;
    } shapes[] = {{{3, {5, 130, 36}}, 2}, {{3, {40, 3, 33}}, 2},     {{3, {3, 1100, 2}}, 2},
                  {{3, {23, 29, 8}}, 3},  {{4, {13, 3, 41, 12}}, 5}, {{4, {3, 21, 5, 30}}, 10}};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(shapes) && !skips_case(false); i++) {
        check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, shapes[i].shape, shapes[i].axes});
        check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, shapes[i].shape, shapes[i].axes, PADDED});
    }
}
END_TEST

/* A thread has four outputs here, and two of their sums in f32 share a word. */
START_TEST(stores_beside_sums) {
    static const row_program program = {"y = x * g; s = sum(y$); t = sum(x$, dtype=f32)",
                                        {{"x", EACH_ELEMENT, false, 0},
                                         {"g", ALONG_EVERY_ROW, false, 0},
                                         {"y", EACH_ELEMENT, true, 0},
                                         {"s", EACH_ROW, true, GV_F64},
                                         {"t", EACH_ROW, true, GV_F32}},
                                        .has_wide_values = true};
    static const size_t lengths[] = {4500, 1100, 3, 100, 200};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(lengths) && !skips_case(i < 2); i++)
        check_by_rows(&program, (row_case){.dtype = GV_F32, {2, {lengths[i], 136}}, 1});
}
END_TEST

/* Their threads' stacks outgrow shared memory. */
START_TEST(very_long_columns) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {600001, 3}}, 1});
}
END_TEST

START_TEST(normalising_along_columns) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_by_rows(&softmax_by_rows, (row_case){.dtype = GV_F32, {2, {600, 36}}, 1});
    check_by_rows(&layer_norm_by_rows, (row_case){.dtype = GV_BF16, {3, {3, 40, 33}}, 2});
    check_by_rows(&rms_norm_by_rows, (row_case){.dtype = GV_F64, {3, {6, 5, 70}}, 5});
}
END_TEST

START_TEST(in_a_plan_and_on_the_host) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    row_case at = {
        .dtype = GV_F32, {2, {wants_short_vectors() ? 1100 : 40000, 36}}, 1, .evaluate = eval_in_a_plan};
    check_by_rows(&some_reductions, at);
    at.evaluate = NULL;
    for (at.home = PAGEABLE; at.home < HOMES; at.home++) check_by_rows(&some_reductions, at);
}
END_TEST

void add_columns_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    add_test_for_each_kernel_kind(tests, columns_of_each_length);
    add_test_for_each_kernel_kind(tests, each_number_of_columns);
    add_test_for_each_kernel_kind(tests, columns_in_each_layout);
    add_test_for_each_kernel_kind(tests, middle_and_several_axes);
    add_test_for_each_kernel_kind(tests, stores_beside_sums);
    add_test_for_each_kernel_kind(tests, very_long_columns);
    add_test_for_each_kernel_kind(tests, normalising_along_columns);
    add_test_for_each_kernel_kind(tests, in_a_plan_and_on_the_host);
}
