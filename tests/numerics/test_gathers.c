/* Reads through index arrays, and the reports of indices that are out of range. */
#include "support/indexed.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"

typedef struct {
    const char *source; /* of y, from the table t and the indices k */
    shape table;
    shape indices;
    int axis;
    gv_dtype dtype, index_dtype;
    bool is_wild;  /* some indices are out of range */
    bool is_quiet; /* those give 7, as negative ones do */
} lookup;

static void *choose_indices(const lookup *test) {
    const size_t n = count_in(test->indices), length = test->table.lengths[test->axis];
    const size_t reach =
        highest_of(test->index_dtype) < length ? (size_t)highest_of(test->index_dtype) + 1 : length;
    void *indices = scratch(n * gv_dtype_size(test->index_dtype));
    for (size_t i = 0; i < n; i++) {
        /* A block with no negative or wild index may take a quicker way, so the first half has none. */
        long double index = reach ? random_below(reach) : 0;
        if (2 * i >= n && is_signed_dtype(test->index_dtype) && random_below(4) == 0) index = -1 - index;
        if (test->is_wild && (i + 1 == n || (2 * i >= n && random_below(9) == 0)))
            index = wild_index(test->index_dtype, length);
        write_element(test->index_dtype, indices, i, index);
    }
    return indices;
}

static void check_lookup(lookup test, setting how) {
    const around parts = around_axis(test.table, test.axis);
    const size_t n = count_in(test.indices), total = parts.before * n * parts.after;
    guarded t = new_arranged(test.dtype, test.table, how.arrangement, how.home, NULL),
            k = new_arranged(test.index_dtype, test.indices, how.arrangement, how.home,
                             choose_indices(&test)),
            y = new_arranged(test.dtype, with_axes(test.table, test.axis, test.indices), how.arrangement,
                             how.home, NULL);
    void *want = scratch(total * gv_dtype_size(test.dtype));
    for (size_t i = 0; i < total; i++) {
        ptrdiff_t at = position_for(read_element(test.index_dtype, k.values, i / parts.after % n),
                                    parts.length, !test.is_quiet);
        size_t from = (i / parts.after / n * parts.length + (size_t)at) * parts.after + i % parts.after;
        write_element(test.dtype, want, i,
                      at < 0 ? 7 * test.is_quiet : read_element(test.dtype, t.values, from));
    }
    gv_arg args[] = {gv_arg_vec("y", y.view), gv_arg_vec("t", t.view), gv_arg_vec("k", k.view)};
    run_indexed(how, test.source, args, COUNT_OF(args), test.is_wild && !test.is_quiet);
    expect_contents(&y, want, how, test.source);
    free_test_objects();
}

static const lookup lookups[] = {
    {"y = t[k]", {1, {1000}}, {1, {4100}}, 0, GV_F32, .index_dtype = GV_I32},
    {"y = t[k]", {2, {50, 132}}, {2, {3, 7}}, 0, GV_BF16, .index_dtype = GV_I64},
    {"y = t[k]", {2, {90, 3}}, {1, {1500}}, 0, GV_F64, .index_dtype = GV_I16},
    {"y = t[:, k]", {2, {9, 70}}, {1, {260}}, 1, GV_I8, .index_dtype = GV_U32},
    {"y = take(t, k, axis=-2)", {3, {3, 11, 20}}, {2, {5, 4}}, 1, GV_U16, .index_dtype = GV_I8},
    {"y = (-t)[..., k] * -1", {2, {4, 33}}, {2, {17, 9}}, 1, GV_I32, .index_dtype = GV_U64},
    {"y = take(t, k, axis=0, fill=7)", {2, {40, 5}}, {1, {700}}, 0, GV_F32, GV_I32, .is_quiet = true},
};

START_TEST(lookups_along_any_axis) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(lookups); i++) {
        for (int number = 0; number < SETTINGS; number++) {
            lookup test = lookups[i];
            test.is_wild = (i + (size_t)number) % 2 == 0;
            if (number == 0 ? !skips_case(i < 2) : !skips_setting(number))
                check_lookup(test, setting_numbered(number));
        }
    }
}
END_TEST

START_TEST(each_dtype_of_table_and_of_index) {
    gv_set_jit((gv_jit_mode)_i);
    for (gv_dtype dtype = GV_BOOL; dtype <= GV_F64 && !skips_case(false); dtype++) {
        gv_dtype index_dtype = (gv_dtype)(GV_I8 + dtype % 8);
        for (int is_wild = 0; is_wild < 2; is_wild++)
            check_lookup(
                (lookup){"y = t[k]", {1, {100}}, {1, {2100}}, 0, dtype, index_dtype, .is_wild = is_wild},
                setting_numbered(0));
    }
}
END_TEST

START_TEST(any_count_of_indices_and_length_of_table) {
    static const size_t counts[] = {0, 1, 2, 15, 17, 511, 513, 1025, 300001},
                        lengths[] = {0, 1, 2, 255, 256, 257};
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    for (size_t i = 0; i < COUNT_OF(counts) - wants_short_vectors(); i++)
        check_lookup((lookup){"y = t[k]", {1, {77}}, {1, {counts[i]}}, 0, GV_F32, .index_dtype = GV_I32},
                     setting_numbered(0));
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        check_lookup(
            (lookup){
                "y = t[k]", {1, {lengths[i]}}, {1, {600}}, 0, GV_F32, GV_U8, .is_wild = lengths[i] < 256},
            setting_numbered(0));
}
END_TEST

/* Lanes past the end hold 0 or a neighbour, from which this would make an index that is out of range. */
START_TEST(only_real_elements_are_checked) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t n = 3; n < 3000 && !skips_case(n == 3); n = 9 * n + 2) {
        gv_vec *k = new_vector(GV_I32, n), *y = new_vector(GV_F32, n), *t = counting(GV_F32, 1, &n);
        OK(gv_fill(k, 1000000) || GV_EVAL("y = t[k - 1000000 + index(k)]", y, t, k) || gv_sync(test_stream));
        ck_assert(element_at(y, n - 1) == n - 1);
    }
}
END_TEST

START_TEST(narrow_indices_do_not_wrap) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *k = VECTOR(GV_U8, 200, 255), *small = VECTOR(GV_I8, -128, 127),
           *t = counting(GV_I32, GV_SHAPE(256, 300)), *y, *z;
    OK(GV_EVAL("y = (10*arange(256))[k]; z = t[k, small]", k, small, t, &y, &z));
    kept(y), kept(z);
    HOLDS(y, 2000, 2550);
    HOLDS(z, 200 * 300 + 172, 255 * 300 + 127);
}
END_TEST

START_TEST(a_gather_reads_what_was_there_before) {
    enum { N = 5003 };
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *x = counting(GV_I32, GV_SHAPE(N)), *k = new_vector(GV_I64, N), *y = new_vector(GV_I32, N);
    OK(GV_EVAL("k = (index() * 7 + 1) % size(k); old = x[k]; x = x[x[k]] + 1; y = old - x[k[k]]; k = k[k]", x,
               k, y));
    const int32_t *xs = downloaded(x), *ys = downloaded(y);
    const int64_t *ks = downloaded(k);
    for (int i = 0; i < N; i++) {
        int once = (7 * i + 1) % N, twice = (7 * once + 1) % N;
        EXPECT(xs[i] == once + 1 && ks[i] == twice && ys[i] == once - (7 * twice + 1) % N - 1, "element %d",
               i);
    }
}
END_TEST

START_TEST(gathers_feed_reductions) {
    enum { ROWS = 37, WIDTH = 301 };
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = counting(GV_F32, GV_SHAPE(ROWS, WIDTH)), *k = new_vector(GV_I32, ROWS), *sums;
    double picked;
    OK(gv_arange(k, -1, -8));
    OK(GV_EVAL("picked = sum(x[arange(size(k)), k]); sums = sum(x[:, k], axis=1)", x, k, &picked, &sums));
    EXPECT(!ran_the_wrong_kind(), "it ran as another kernel kind");
    const double *got = downloaded(kept(sums)), columns = ROWS * (WIDTH - 1) - 4 * ROWS * (ROWS - 1);
    ck_assert(picked == columns + WIDTH * ROWS * (ROWS - 1) / 2.0);
    for (int row = 0; row < ROWS; row++) ck_assert(got[row] == columns + row * WIDTH * ROWS);
}
END_TEST

/* The first call needs no checks, and its program must not serve those that do. */
START_TEST(windows_are_checked_only_where_they_leave_the_array) {
    static const char source[] =
        "s = 0; for k in range(size(taps)) { s += taps[k] * x[first + step*arange(3) + k] }; y = s";
    static const struct {
        int64_t first, step;
        long double want[3];
        const char *report;
    } calls[] = {{0, 4, {10, 54, 98}, NULL},
                 {8, -4, {98, 54, 10}, NULL},
                 {1, 4, {21, 65, 9}, "index 10 is"},
                 {7, -4, {87, 43, 9}, NULL},
                 {0, INT64_MIN, {10, 0, 10}, "index -92233720368547758"}};
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = counting(GV_I32, GV_SHAPE(10)), *taps = VECTOR(GV_I32, 1, 10), *y = new_vector(GV_I32, 3);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const int64_t first = calls[i].first, step = calls[i].step;
        const gv_status status = GV_EVAL(source, x, taps, first, step, y);
        if (calls[i].report)
            expect_one_bad_index(status, calls[i].report, "outside x");
        else
            OK(status || gv_sync(test_stream));
        HOLDS(y, calls[i].want[0], calls[i].want[1], calls[i].want[2]);
    }
    for (int64_t first = 0; first < 2; first++) {
        const gv_arg args[] = {gv_arg_vec("x", x), gv_arg_vec("taps", taps), gv_arg_int("first", first),
                               gv_arg_int("step", 4), gv_arg_vec("y", y)};
        char *text;
        OK(gv_explain(&text, source, args, COUNT_OF(args), 0));
        const bool checks = strstr(text, "check_index") != NULL;
        free(text);
        ck_assert(checks == (first == 1));
    }
}
END_TEST

/* A generated kernel does index arithmetic in i32 while it fits. */
START_TEST(index_arithmetic_goes_beyond_32_bits) {
    static const int64_t factors[] = {
        7, INT32_MAX / 6, INT32_MAX / 6 + 1, -(INT32_MAX / 6) - 1, (int64_t)1 << 32, 0};
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *y = counting(GV_I64, GV_SHAPE(3, 5));
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        const int64_t factor = factors[i];
        OK(GV_EVAL("v = (index(y, axis=0) + index(y, axis=1)) * factor; y = v > 0 ? v // 3 : v - 1", y,
                   factor));
        for (size_t at = 0; at < 15; at++) {
            const int64_t v = (int64_t)(at / 5 + at % 5) * factor;
            EXPECT(element_at(y, at) == (v > 0 ? v / 3 : v - 1), "element %zu, with factor %zu", at, i);
        }
    }
}
END_TEST

START_TEST(a_bad_index_is_named_once_and_the_stream_goes_on) {
    static const struct {
        long double index;
        const char *phrase;
        gv_dtype dtype;
    } bad[] = {{3, "index 3 is", GV_I64},
               {-4, "index -4 is", GV_I64},
               {-0x1p63L, "index -9223372036854775808 is", GV_I64},
               {0x1p64L - 1, "index 18446744073709551615 is", GV_U64}};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(bad) && !skips_case(false); i++) {
        gv_vec *prices = VECTOR(GV_F32, 5, 6, 7), *k = VECTOR(bad[i].dtype, 2, bad[i].index, 0, bad[i].index),
               *y;
        expect_one_bad_index(GV_EVAL("y = prices[k] + 1", prices, k, &y), bad[i].phrase,
                             "outside prices, which has length 3");
        kept(y);
        HOLDS(y, 8, 1, 6, 1);
        OK(gv_fill(k, 1) || GV_EVAL("y = prices[k] + 1", prices, k, y));
        HOLDS(y, 7, 7, 7, 7);
    }
}
END_TEST

static gv_status wait_in_some_way(int way, gv_vec *y, double *total) {
    float copy[2] = {0};
    gv_status status;
    switch (way) {
    case 0: return gv_sum(total, y);
    case 1: return GV_EVAL("total = sum(y)", y, total);
    case 2: status = gv_download(copy, y, 2); break;
    default: {
        gv_vec *host = vector_in(PAGEABLE, GV_F32, 2, copy);
        status = way == 3 ? gv_copy(host, y) : gv_abs(host, y);
        memcpy(copy, gv_vec_data(host), sizeof copy);
    }
    }
    *total = (double)(copy[0] + copy[1]);
    return status;
}

START_TEST(any_call_that_waits_reports_it_and_does_its_work) {
    gv_set_jit(GV_JIT_NEVER);
    gv_vec *t = VECTOR(GV_F32, 5, 6, 7), *k = VECTOR(GV_I32, 2, 9), *y = VECTOR(GV_F32, 1, 1),
           *other = on_a_new_stream(GV_F32, 2);
    double total = 0;
    gv_status first = GV_EVAL("y = t[k]", y, t, k);
    OK(gv_sync(gv_vec_stream(other)));
    gv_status second = wait_in_some_way(_i, y, &total);
    ck_assert_int_eq(first == GV_OK ? second : first, GV_ERR_INDEX);
    ck_assert((first == GV_OK || second == GV_OK) && total == 7);
    OK(gv_sync(test_stream));
}
END_TEST

START_TEST(a_call_with_a_host_result_reports_its_own) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *m = counting(GV_F32, GV_SHAPE(2, 3)), *k = VECTOR(GV_I32, 2, 3, 1);
    double total = 0;
    FAILS(GV_EVAL("total = sum(m[1, k])", m, k, &total), GV_ERR_INDEX,
          "index 3 is outside axis 1 of m, which has length 3");
    ck_assert(total == 9);
    OK(gv_sync(test_stream));
}
END_TEST

START_TEST(each_run_of_a_plan_checks_again_and_runs_every_call) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *t = VECTOR(GV_F32, 5, 6, 7), *k = VECTOR(GV_I32, 0, 1), *y = VECTOR(GV_F32, 0, 0);
    gv_plan *plan;
    OK(gv_record_begin(test_stream));
    GV_EVAL("y += t[k]", y, t, k);
    GV_EVAL("k = (k + 1) % 4", k);
    OK(gv_record_end(test_stream, &plan));
    for (int run = 0; run < 5; run++) {
        if (run == 2 || run == 3)
            expect_one_bad_index(gv_plan_run(plan), "index 3 is", "outside t");
        else
            OK(gv_plan_run(plan) || gv_sync(test_stream));
    }
    gv_plan_free(plan);
    HOLDS(y, 23, 24);
}
END_TEST

void add_gathers_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    add_test_for_each_kernel_kind(tests, lookups_along_any_axis);
    add_test_for_each_kernel_kind(tests, each_dtype_of_table_and_of_index);
    add_test_for_each_kernel_kind(tests, any_count_of_indices_and_length_of_table);
    add_test_for_each_kernel_kind(tests, only_real_elements_are_checked);
    add_test_for_each_kernel_kind(tests, narrow_indices_do_not_wrap);
    add_test_for_each_kernel_kind(tests, a_gather_reads_what_was_there_before);
    add_test_for_each_kernel_kind(tests, gathers_feed_reductions);
    add_test_for_each_kernel_kind(tests, windows_are_checked_only_where_they_leave_the_array);
    add_test_for_each_kernel_kind(tests, index_arithmetic_goes_beyond_32_bits);
    add_test_for_each_kernel_kind(tests, a_bad_index_is_named_once_and_the_stream_goes_on);
    tcase_add_loop_test(tests, any_call_that_waits_reports_it_and_does_its_work, 0, 5);
    add_test_for_each_kernel_kind(tests, a_call_with_a_host_result_reports_its_own);
    add_test_for_each_kernel_kind(tests, each_run_of_a_plan_checks_again_and_runs_every_call);
}
