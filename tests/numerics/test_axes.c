/* Each output of a reduction along axes has the bits of the flat reduction of its elements: every reduction,
 * of every dtype. The suites `rows` and `columns` vary the sizes and layouts. */
#include <stdio.h>

#include "support/by_rows.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"

START_TEST(every_reduction_of_every_dtype) {
    static const struct {
        shape shape;
        unsigned axes;
    } shapes[] = {{{2, {5, 700}}, 2}, {{2, {700, 37}}, 1}, {{2, {300, 3}}, 2}, {{2, {2, 9001}}, 2}};
    gv_set_jit((gv_jit_mode)_i);
    for (gv_dtype dtype = GV_BOOL; dtype <= GV_F64; dtype++) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            /* These kernels are long, so each dtype but f32 and f64 compiles one of the shapes. */
            if (_i == GV_JIT_ALWAYS && dtype < GV_F32 && dtype % COUNT_OF(shapes) != i) continue;
            if (skips_case(dtype == GV_F64 && i == 0)) continue;
            check_by_rows(&all_reductions, (row_case){.dtype = dtype, shapes[i].shape, shapes[i].axes});
        }
    }
}
END_TEST

/* The CPU takes columns of one tile row four lines at a time. */
START_TEST(every_reduction_of_short_columns) {
    gv_set_jit(GV_JIT_NEVER);
    for (gv_dtype dtype = GV_BOOL; dtype <= GV_F64; dtype++)
        check_by_rows(&all_reductions, (row_case){.dtype = dtype, {2, {12, 32}}, 1});
}
END_TEST

START_TEST(any_finds_one_element_of_each_dtype) {
    enum { COLUMNS = 48 };
    gv_set_jit(GV_JIT_NEVER);
    gv_vec *found = new_vector(GV_BOOL, COLUMNS);
    OK(gv_fill(found, 0)); /* all of it is downloaded */
    for (gv_dtype dtype = GV_BOOL; dtype <= GV_F64; dtype++) {
        for (size_t rows = 12; rows < 200; rows += 121) {
            for (size_t columns = COLUMNS - 3; columns <= COLUMNS; columns += 3) {
                gv_vec *x = reshaped(new_vector(dtype, rows * columns), GV_SHAPE(rows, columns));
                OK(GV_EVAL("j = index(x, axis=1); x = j % 3 == 0 && index(x, axis=0) == 5 * j % rows", x,
                           rows));
                OK(GV_EVAL("found[:columns] = any(x, axis=0)", found, columns, x));
                const bool *got = downloaded(found);
                for (size_t j = 0; j < columns; j++)
                    EXPECT(got[j] == (j % 3 == 0), "%s: column %zu", gv_dtype_name(dtype), j);
            }
        }
    }
}
END_TEST

START_TEST(a_broadcast_value_reduces_as_its_copies_do) {
    static const char *const calls[] = {"sum(x)",    "mean(x)",   "prod(x)", "min(x)", "max(x)",
                                        "argmin(x)", "argmax(x)", "any(x)",  "all(x)", "norm(x)",
                                        "dot(x, x)", "dot(w, x)", "var(x)",  "std(x)"};
    enum { LENGTH = 1100 };
    gv_set_jit(GV_JIT_NEVER);
    for (gv_dtype dtype = GV_I8; dtype <= GV_F64; dtype++) {
        gv_vec *x, *w = new_vector(dtype, LENGTH);
        OK(gv_fill(w, 3) || gv_vec_strided(&x, VECTOR(dtype, 3), 0, GV_SHAPE(LENGTH), (ptrdiff_t[]){0}));
        kept(x);
        for (size_t i = 0; i < COUNT_OF(calls); i++) {
            char source[96];
            double r = 0;
            snprintf(source, sizeof source, "_ = w; r = f64(%s)", calls[i]);
            OK(GV_EVAL(source, gv_arg_vec("x", w), w, &r));
            const double want = r;
            r = -1;
            OK(GV_EVAL(source, x, w, &r));
            EXPECT(r == want, "%s in %s is %g, not %g", calls[i], gv_dtype_name(dtype), r, want);
        }
    }
}
END_TEST

/* An f64 would hide the low bits of these. */
START_TEST(integer_results_wrap_in_64_bits) {
    static const row_program wrapping = {"s = sum(x$); p = prod(x$); d = dot(x, x$)",
                                         {{"x", EACH_ELEMENT, false, 0},
                                          {"s", EACH_ROW, true, 0},
                                          {"p", EACH_ROW, true, 0},
                                          {"d", EACH_ROW, true, 0}},
                                         .has_wide_values = true};
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_by_rows(&wrapping, (row_case){.dtype = GV_I64, {2, {9, 600}}, 2});
    check_by_rows(&wrapping, (row_case){.dtype = GV_U64, {2, {600, 9}}, 1});
}
END_TEST

START_TEST(empty_rows_give_what_an_empty_vector_does) {
    static const row_program of_none = {
        .source = "s = sum(x$); p = prod(x$); m = mean(x$); v = var(x$); a = all(x$)",
        {{"x", EACH_ELEMENT, false, 0},
         {"s", EACH_ROW, true, 0},
         {"p", EACH_ROW, true, GV_F64},
         {"m", EACH_ROW, true, 0},
         {"v", EACH_ROW, true, GV_F64},
         {"a", EACH_ROW, true, GV_BOOL}}};
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_by_rows(&of_none, (row_case){.dtype = GV_F32, {2, {300, 0}}, 2});
    check_by_rows(&of_none, (row_case){.dtype = GV_F32, {2, {0, 300}}, 1});
    check_by_rows(&of_none, (row_case){.dtype = GV_F32, {3, {4, 3, 0}}, 5});
    check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, {2, {0, 300}}, 2});
}
END_TEST

START_TEST(any_axes_of_any_shape) {
    gv_set_jit((gv_jit_mode)_i);
    long trials = count_from("GV_TEST_PROGRAMS", _i == GV_JIT_ALWAYS ? 12 : is_emulated() ? 60 : 400);
    for (long trial = 0; trial < trials && !skips_case(trial == 0); trial++) {
        shape whole = any_shape(random_below(8) ? 3000 : wants_short_vectors() ? 12000 : 100000);
        while (whole.rank < 2 || count_in(whole) == 0) whole = any_shape(3000);
        unsigned axes = 1 + (unsigned)random_below(((size_t)1 << whole.rank) - 1);
        check_by_rows(&some_reductions, (row_case){.dtype = GV_F32, whole, axes, ANY_LAYOUT});
    }
}
END_TEST

/* The documented order, in floats. It shares no code with the library. */
static float sum_in_f32(const float *terms, size_t n) {
    enum { COLUMNS = 128, TILE = 4 * COLUMNS };
    size_t count = (n + TILE - 1) / TILE * COLUMNS;
    float *level = scratch((count + 1) * sizeof *level);
    for (size_t i = 0; i < n; i++) level[i / TILE * COLUMNS + i % COLUMNS] += terms[i];
    for (; count > 1; count = (count + 1) / 2)
        for (size_t i = 0; i < count; i += 2)
            level[i / 2] = i + 1 == count ? level[i] : level[i] + level[i + 1];
    return level[0];
}

START_TEST(a_sum_in_f32_keeps_the_documented_order) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 1; i < row_length_count && !skips_case(false); i++) {
        size_t n = row_lengths[i];
        guarded x = new_guarded(GV_F32, n, (placement){i % 2, 1, ON_DEVICE}, NULL);
        double got = 0;
        OK(GV_EVAL("got = sum(x, dtype=f32)", gv_arg_vec("x", x.view), &got));
        EXPECT(got == (double)sum_in_f32(x.values, n), "the sum of %zu is %.9g, not %.9g", n, got,
               (double)sum_in_f32(x.values, n));
    }
}
END_TEST

START_TEST(means_and_dot_products_in_f32) {
    static const row_program in_f32 = {.source = "m = mean(x$, dtype=f32); d = dot(x, w$, dtype=f32)",
                                       {{"x", EACH_ELEMENT, false, 0},
                                        {"w", ALONG_EVERY_ROW, false, 0},
                                        {"m", EACH_ROW, true, GV_F64},
                                        {"d", EACH_ROW, true, GV_F32}}};
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    check_by_rows(&in_f32, (row_case){.dtype = GV_BF16, {2, {7, 3000}}, 2});
    check_by_rows(&in_f32, (row_case){.dtype = GV_F64, {2, {3000, 7}}, 1});
}
END_TEST

void add_axes_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    add_test_for_each_kernel_kind(tests, every_reduction_of_every_dtype);
    tcase_add_test(tests, every_reduction_of_short_columns);
    tcase_add_test(tests, any_finds_one_element_of_each_dtype);
    tcase_add_test(tests, a_broadcast_value_reduces_as_its_copies_do);
    add_test_for_each_kernel_kind(tests, integer_results_wrap_in_64_bits);
    add_test_for_each_kernel_kind(tests, empty_rows_give_what_an_empty_vector_does);
    add_test_for_each_kernel_kind(tests, any_axes_of_any_shape);
    add_test_for_each_kernel_kind(tests, a_sum_in_f32_keeps_the_documented_order);
    add_test_for_each_kernel_kind(tests, means_and_dot_products_in_f32);
}
