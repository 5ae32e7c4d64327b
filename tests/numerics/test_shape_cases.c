/* Inputs with shapes that have broken similar libraries. */
#include <math.h>

#include "support/by_rows.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"

START_TEST(empty_axes) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *a = counting(GV_F32, GV_SHAPE(3, 1)), *b = counting(GV_F32, GV_SHAPE(1, 0)),
           *wide = counting(GV_F32, GV_SHAPE(3, 2)), *none = counting(GV_F32, GV_SHAPE(3, 0)),
           *r = counting(GV_F32, GV_SHAPE(3));
    int rows = -1, columns = -1;
    FAILS(GV_EVAL("none = wide + none", wide, none), GV_ERR_LENGTH, "(3, 2)", "(3, 0)");
    FAILS(GV_EVAL("r = max(none, axis=1)", r, none), GV_ERR_LENGTH, "max");
    FAILS(GV_EVAL("r = argmin(none, axis=1)", r, none), GV_ERR_LENGTH, "argmin");
    HOLDS(r, 0, 1, 2);
    if (skips_case(false)) return;
    OK(GV_EVAL("none = a + b; rows = size(a + b, axis=0); columns = size(a + b, axis=1)", none, a, b, &rows,
               &columns));
    ck_assert(rows == 3 && columns == 0);
    OK(GV_EVAL("b = max(none, axis=0, keepdims=true); r = sum(none, axis=1)", b, r, none));
    HOLDS(r, 0, 0, 0);
}
END_TEST

START_TEST(in_place_through_a_view) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *m = reshaped(VECTOR(GV_F32, 1, 2, 3, 4), GV_SHAPE(2, 2));
    OK(GV_EVAL("m = 2*m.T", m));
    HOLDS(m, 2, 6, 4, 8);
    size_t side = wants_short_vectors() ? 70 : 1500;
    m = counting(GV_F32, GV_SHAPE(side, side));
    OK(GV_EVAL("m = 2*m.T", m));
    const float *got = downloaded(m);
    for (size_t i = 0; i < side * side; i++) {
        size_t want = 2 * (i % side * side + i / side);
        EXPECT(got[i] == (float)want, "element %zu is %g", i, (double)got[i]);
    }
}
END_TEST

/* A running sum in f32 would stop at 2^24. */
START_TEST(long_columns) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    size_t n = wants_short_vectors() ? 69632 : 17825792;
    gv_vec *x = reshaped(new_vector(GV_F32, 2 * n), GV_SHAPE(n, 2)), *r = new_vector(GV_F32, 2);
    OK(gv_fill(x, 1) || GV_EVAL("r = sum(x, axis=0)", r, x));
    HOLDS(r, n, n);
    OK(gv_fill(r, 0) || GV_EVAL("r = sum(x, axis=0, dtype=f32)", r, x));
    HOLDS(r, n, n);
}
END_TEST

START_TEST(a_row_does_not_depend_on_its_batch) {
    const size_t batches[] = {1, 7, wants_short_vectors() ? 40 : 4096}, n = 600;
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(batches) && !skips_case(false); i++) {
        check_by_rows(&softmax_by_rows, (row_case){.dtype = GV_F32, {2, {batches[i], n}}, 2, PACKED});
        check_by_rows(&softmax_by_rows, (row_case){.dtype = GV_F32, {2, {batches[i], n}}, 2, TRANSPOSED});
    }
}
END_TEST

START_TEST(masked_rows) {
    const long double masked = -(long double)INFINITY;
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *x = reshaped(VECTOR(GV_F32, 0, masked, 0, masked, 5, masked), GV_SHAPE(2, 3));
    OK(GV_EVAL("x = softmax(x, axis=-1)", x));
    HOLDS(x, 0.5L, 0, 0.5L, 0, 1, 0);
    for (size_t n = 31; n <= 33; n++) {
        gv_vec *r = new_vector(GV_F32, 2);
        x = counting(GV_F32, GV_SHAPE(2, n));
        OK(gv_fill(x, (double)masked) || GV_EVAL("r = logsumexp(x, axis=1); x = softmax(x, axis=1)", r, x));
        HOLDS(r, masked, masked);
        const float *got = downloaded(x);
        for (size_t i = 0; i < 2 * n; i++)
            EXPECT(isnan(got[i]), "element %zu of rows of %zu is a number", i, n);
    }
}
END_TEST

START_TEST(layer_norm_far_from_zero) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *x = reshaped(VECTOR(GV_F32, 9000, 9001, 9002, -1, 0, 1), GV_SHAPE(2, 3));
    OK(GV_EVAL("x = (x - mean(x, axis=-1, keepdims=true)) * rsqrt(var(x, axis=-1, keepdims=true) + 1e-5)",
               x));
    const float *got = downloaded(x);
    for (int i = 0; i < 6; i++)
        EXPECT(fabsf(got[i] - (float)(i % 3 - 1) * 1.2247357F) < 3e-7F, "element %d is %.9g", i,
               (double)got[i]);
}
END_TEST

START_TEST(sums_over_all_pairs) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    size_t n = wants_short_vectors() ? 600 : 9000;
    gv_vec *a = counting(GV_F32, GV_SHAPE(n)), *r = new_vector(GV_F64, n), *above = new_vector(GV_F32, n);
    OK(GV_EVAL("d = a[:, None] - a; r = sum(abs(d), axis=1); above = sum(d < 0, axis=1, dtype=f32)", a, r,
               above));
    const double *got = downloaded(r);
    const float *counts = downloaded(above);
    for (size_t i = 0; i < n; i++) {
        size_t rest = n - 1 - i, want = i * (i + 1) / 2 + rest * (rest + 1) / 2;
        EXPECT(got[i] == (double)want && counts[i] == (float)rest, "element %zu is %g", i, got[i]);
    }
}
END_TEST

/* The same terms from a matrix take another kernel. */
START_TEST(all_pairs_are_summed_in_the_usual_order) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *a = new_vector(GV_F32, 256), *b = new_vector(GV_F32, wants_short_vectors() ? 1100 : 9001),
           *sums = new_vector(GV_F32, 256), *terms;
    OK(gv_normal(a, 1) || gv_normal(b, 2));
    OK(GV_EVAL("sums = sum((a[:, None] - b) * b, axis=1, dtype=f32)", a, b, sums));
    OK(GV_EVAL("terms = (a[:, None] - b) * b", a, b, &terms));
    bool agree = false;
    OK(GV_EVAL("agree = all(sums == sum(terms, axis=1, dtype=f32))", sums, terms, &agree));
    gv_vec_free(terms);
    ck_assert(agree);
}
END_TEST

START_TEST(an_axis_of_length_1_is_reduced_among_flat_vectors) {
    gv_vec *x = VECTOR(GV_F32, 1, -2, 4), *y = new_vector(GV_F32, 3);
    OK(GV_EVAL("y = min(x[None], axis=0) + norm(x[None], axis=0)", x, y));
    HOLDS(y, 2, 0, 8);
}
END_TEST

void add_shape_cases_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_test(tests, an_axis_of_length_1_is_reduced_among_flat_vectors);
    add_test_for_each_kernel_kind(tests, empty_axes);
    add_test_for_each_kernel_kind(tests, in_place_through_a_view);
    add_test_for_each_kernel_kind(tests, long_columns);
    add_test_for_each_kernel_kind(tests, a_row_does_not_depend_on_its_batch);
    add_test_for_each_kernel_kind(tests, masked_rows);
    add_test_for_each_kernel_kind(tests, layer_norm_far_from_zero);
    add_test_for_each_kernel_kind(tests, sums_over_all_pairs);
    add_test_for_each_kernel_kind(tests, all_pairs_are_summed_in_the_usual_order);
}
