/* Lengths and byte offsets past 32 bits. They take 4 GiB and more. */
#include "support/kernel_kinds.h"
#include "support/shaped.h"

START_TEST(byte_offsets_past_4_gib) {
    size_t n = ((size_t)1 << 30) + 1;
    gv_vec *x = new_vector(GV_U32, n), *copy = new_vector(GV_U32, n);
    OK(gv_arange(x, 0, 1));
    OK(gv_copy(copy, x));
    ck_assert(element_at(copy, n - 1) == 1073741824);
    OK(gv_add(copy, copy, slice_of(x, n - 1, n, -1)));
    HOLDS(slice_of(copy, 0, 3, (ptrdiff_t)1 << 29), 0x1p30L, 0x1p30L, 0x1p30L);
}
END_TEST

START_TEST(counts_past_2_to_the_32) {
    const size_t lengths[] = {((size_t)1 << 32) + 1, ((size_t)1 << 31) - 1};
    size_t n = lengths[_i % 2], index;
    gv_vec *x = new_vector(_i < 2 ? GV_U8 : GV_I8, n); /* on a GPU, a direct kernel and the interpreter */
    double sum;
    OK(gv_fill(x, 1));
    OK(gv_sum(&sum, x));
    ck_assert(sum == (double)n);
    OK(gv_add(x, x, x));
    OK(gv_fill(slice_of(x, n - 1, 1, 1), 3));
    OK(gv_sum(&sum, x));
    OK(gv_argmax(&index, x));
    ck_assert(sum == 2 * (double)n + 1 && index == n - 1);
}
END_TEST

START_TEST(an_expression_indexes_past_2_to_the_32) {
    gv_set_jit((gv_jit_mode)_i);
    size_t n = ((size_t)1 << 32) + 3, first = 0, count = 0;
    gv_vec *x = new_vector(GV_U8, n);
    OK(GV_EVAL("x = index() >> 32; first = argmax(x); count = sum(x)", x, &first, &count));
    ck_assert(first == n - 3 && count == 3);
    HOLDS(slice_of(x, n - 4, 4, 1), 0, 1, 1, 1);
}
END_TEST

START_TEST(a_broadcast_reaches_past_2_to_the_32) {
    gv_set_jit((gv_jit_mode)_i);
    size_t side = 65537, sum = 0;
    gv_vec *y = reshaped(new_vector(GV_U8, side * side), GV_SHAPE(side, side)),
           *column = counting(GV_I32, GV_SHAPE(side, 1)), *row = counting(GV_I32, GV_SHAPE(side));
    OK(GV_EVAL("y = column == row; sum = sum(y * row)", y, column, row, &sum));
    ck_assert_uint_eq(sum, side * (side - 1) / 2);
    HOLDS(axis_slice_of(axis_slice_of(y, 0, side - 2, 2, 1), 1, side - 3, 3, 1), 0, 1, 0, 0, 0, 1);
}
END_TEST

START_TEST(rows_columns_and_subscripts_reach_past_2_to_the_32) {
    gv_set_jit((gv_jit_mode)_i);
    size_t side = 65537, wrong = 1;
    gv_vec *y = reshaped(new_vector(GV_U8, side * side), GV_SHAPE(side, side)),
           *rows = new_vector(GV_I64, side), *columns = new_vector(GV_I64, side);
    OK(GV_EVAL("y = index(y, axis=0) >= index(y, axis=1); y[-1, 1:] += y[-2, :-1]", y));
    OK(GV_EVAL("rows = sum(y, axis=1); columns = sum(y, axis=0)", y, rows, columns));
    OK(GV_EVAL("n = size(rows); i = arange(n)\n"
               "wrong = sum(rows != i + 1 + (i == n - 1) * i) + sum(columns != n - i + (i > 0))",
               rows, columns, &wrong));
    ck_assert_uint_eq(wrong, 0);
    HOLDS(axis_slice_of(axis_slice_of(y, 0, side - 2, 2, 1), 1, side - 2, 2, 1), 1, 0, 2, 2);
}
END_TEST

/* Their matrix would take a terabyte. */
START_TEST(all_pairs_need_no_matrix) {
    gv_set_jit((gv_jit_mode)_i);
    size_t n = 500000;
    gv_vec *a = counting(GV_F32, GV_SHAPE(n)), *below = new_vector(GV_F32, n);
    OK(GV_EVAL("below = sum(f32(a[:, None] > a), axis=1, dtype=f32)", a, below));
    ck_assert(memcmp(downloaded(a), downloaded(below), n * sizeof(float)) == 0);
}
END_TEST

void add_large_tests(TCase *tests) {
    size_t free_bytes = 0;
    gv_device_memory(test_device, GV_MEMORY_FREE, &free_bytes);
    if (is_emulated() ||
        (free_bytes < (size_t)32 << 30 && !is_opted_in("GV_TEST_LARGE", "to 1, with 9 GiB free")))
        return;
    tcase_add_test(tests, byte_offsets_past_4_gib);
    tcase_add_loop_test(tests, counts_past_2_to_the_32, 0, 4);
    add_test_for_each_kernel_kind(tests, an_expression_indexes_past_2_to_the_32);
    add_test_for_each_kernel_kind(tests, a_broadcast_reaches_past_2_to_the_32);
    add_test_for_each_kernel_kind(tests, rows_columns_and_subscripts_reach_past_2_to_the_32);
    if (on_gpu()) add_test_for_each_kernel_kind(tests, all_pairs_need_no_matrix);
}
