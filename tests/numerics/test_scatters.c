/* Assignments through index arrays, segments and histograms, against loops in C. Every bit must agree. */
#include <math.h>

#include "support/indexed.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"

#define NOT_A_NUMBER ((long double)NAN)

__extension__ typedef __int128 i128;

typedef enum { STORE, ADD, SUBTRACT, SUM, LEAST, GREATEST } action; /* the last three give segments */
typedef enum { UNIFORM, SKEWED, FEW_AND_FAR, WILD } spread;

typedef struct {
    const char *source; /* h is the target, k the indices, and v the terms */
    action action;
    gv_dtype dtype;
    shape target;
    shape indices;
    int axis;
    spread spread;
} scatter;

/* Floats have so many sizes that the grid shows, and that a sum in any order would differ. */
static void *choose_terms(gv_dtype dtype, size_t n) {
    void *terms = scratch(n * gv_dtype_size(dtype));
    fill_random(dtype, terms, n);
    for (size_t i = 0; is_float_dtype(dtype) && i < n; i++)
        write_element(dtype, terms, i,
                      ldexpl(read_element(dtype, terms, i), -(int)random_below(random_below(2) ? 3 : 70)));
    return terms;
}

static int32_t *choose_indices(const scatter *test) {
    const size_t n = count_in(test->indices), length = test->target.lengths[test->axis];
    int32_t *indices = scratch(n * sizeof *indices);
    for (size_t i = 0; i < n; i++) {
        size_t at = test->spread == SKEWED && random_below(10) ? length / 3
                    : test->spread == FEW_AND_FAR              ? random_below(n / 3 + 1) * 4096 % length
                                                               : random_below(length);
        indices[i] =
            (int32_t)at - (test->action < SUM && 2 * i > n && random_below(4) == 0 ? (int32_t)length : 0);
        if (test->spread == WILD && (i == n / 2 || random_below(9) == 0))
            indices[i] = test->action >= SUM && i % 2 ? -1 : (int32_t)wild_index(GV_I32, length);
    }
    return indices;
}

/* What one target has had so far. */
typedef struct {
    size_t count;
    int exponent;     /* of the largest float */
    i128 total;       /* of floats, in units of the grid */
    long double best; /* the last, least or greatest term */
} tally;

static void note_term(tally *so_far, action what, long double term) {
    int exponent = term == 0 ? -1022 : ilogbl(term);
    bool is_first = so_far->count++ == 0;
    if (is_first || exponent > so_far->exponent) so_far->exponent = exponent;
    bool is_less = term < so_far->best || (term == so_far->best && signbit(term));
    if (is_first || what == STORE || (what == LEAST) == is_less) so_far->best = term;
}

static long double result_of(const scatter *test, const tally *all, long double old) {
    const bool is_float = is_float_dtype(test->dtype);
    if (test->action >= LEAST && all->count == 0) {
        if (is_float) return test->action == LEAST ? HUGE_VALL : -HUGE_VALL;
        return test->action == LEAST ? highest_of(test->dtype) : lowest_of(test->dtype);
    }
    if (test->action == SUM) old = 0;
    if (all->count == 0) return old;
    if (test->action == STORE || test->action >= LEAST) return all->best;
    if (!is_float) return (long double)(int64_t)(uint64_t)((i128)old + all->total);
    return (long double)((double)old + ldexp((double)all->total, all->exponent - 52));
}

static void *expected(const scatter *test, const int32_t *indices, const void *terms, const void *old) {
    const around parts = around_axis(test->target, test->axis);
    const size_t n = count_in(test->indices), targets = count_in(test->target);
    tally *tallies = scratch(targets * sizeof *tallies);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < parts.before * n * parts.after; i++) {
            ptrdiff_t at = position_for(indices[i / parts.after % n], parts.length, test->action < SUM);
            if (at < 0) continue;
            tally *own =
                &tallies[(i / parts.after / n * parts.length + (size_t)at) * parts.after + i % parts.after];
            long double term = read_element(test->dtype, terms, i) * (test->action == SUBTRACT ? -1 : 1);
            if (round == 0)
                note_term(own, test->action, term);
            else
                own->total +=
                    (i128)(is_float_dtype(test->dtype) ? rintl(ldexpl(term, 52 - own->exponent)) : term);
        }
    }
    void *want =
        memcpy(scratch(targets * gv_dtype_size(test->dtype)), old, targets * gv_dtype_size(test->dtype));
    for (size_t i = 0; i < targets; i++)
        if (tallies[i].count || test->action >= SUM)
            write_element(test->dtype, want, i,
                          result_of(test, &tallies[i], read_element(test->dtype, old, i)));
    return want;
}

static void check_scatter(scatter test, setting how) {
    const shape of_terms = with_axes(test.target, test.axis, test.indices);
    guarded h = new_arranged(test.dtype, test.target, how.arrangement, how.home, NULL),
            k = new_arranged(GV_I32, test.indices, how.arrangement, how.home, choose_indices(&test)),
            v = new_arranged(test.dtype, of_terms, how.arrangement, how.home,
                             choose_terms(test.dtype, count_in(of_terms)));
    gv_arg args[] = {gv_arg_vec("h", h.view), gv_arg_vec("k", k.view), gv_arg_vec("v", v.view)};
    run_indexed(how, test.source, args, COUNT_OF(args), test.spread == WILD);
    expect_contents(&h, expected(&test, k.values, v.values, h.values), how, test.source);
    free_test_objects();
}

static const scatter scatters[] = {
    {"h[k] += v", ADD, GV_F32, {1, {50}}, {1, {2100}}, 0, WILD},
    {"h[k] += v", ADD, GV_F64, {1, {9000}}, {1, {700}}, 0, FEW_AND_FAR},
    {"h[k] = v", STORE, GV_F32, {1, {300}}, {2, {30, 41}}, 0, WILD},
    {"h[k] = v", STORE, GV_I16, {2, {1500, 3}}, {1, {300}}, 0, WILD},
    {"h[k] += v", ADD, GV_I32, {1, {70}}, {1, {1300}}, 0, WILD},
    {"h[k] -= v", SUBTRACT, GV_BF16, {2, {20, 132}}, {2, {3, 5}}, 0, SKEWED},
    {"h[k] += v", ADD, GV_F32, {2, {130, 36}}, {1, {25}}, 0, WILD},
    {"h[:, k] += v", ADD, GV_F64, {3, {3, 9, 4}}, {1, {90}}, 1, UNIFORM},
    {"h[..., k] = v", STORE, GV_U8, {2, {5, 40}}, {1, {70}}, 1, SKEWED},
    {"h = segment_sum(v, k, size(h, axis=0))", SUM, GV_F32, {2, {40, 3}}, {2, {9, 11}}, 0, WILD},
    {"h = segment_min(v, k, size(h))", LEAST, GV_F32, {1, {300}}, {1, {700}}, 0, WILD},
    {"h = segment_max(v, k, size(h, axis=0))", GREATEST, GV_I16, {2, {90, 5}}, {1, {100}}, 0, UNIFORM},
};

START_TEST(scatters_along_any_axis) {
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(scatters); i++)
        for (int number = 0; number < SETTINGS; number++)
            if (number == 0 ? !skips_case(i == 0) : !skips_setting(number))
                check_scatter(scatters[i], setting_numbered(number));
}
END_TEST

START_TEST(each_dtype) {
    static const char *const sources[] = {"h[k] = v",
                                          "h[k] += v",
                                          "h[k] -= v",
                                          "h = segment_sum(v, k, size(h))",
                                          "h = segment_min(v, k, size(h))",
                                          "h = segment_max(v, k, size(h))"};
    gv_set_jit((gv_jit_mode)_i);
    for (gv_dtype dtype = GV_I8; dtype <= GV_F64 && !skips_case(false); dtype++) {
        for (action what = STORE; what <= GREATEST; what++) {
            if (gv_get_jit() == GV_JIT_ALWAYS && ((int)dtype + (int)what) % 3) continue;
            if (what == SUM && (dtype == GV_F16 || dtype == GV_BF16))
                continue; /* those round to f32 on the way */
            check_scatter((scatter){sources[what], what, dtype, {1, {200}}, {1, {530}}, 0, UNIFORM},
                          setting_numbered(0));
            if (what <= ADD)
                check_scatter((scatter){sources[what], what, dtype, {1, {5000}}, {1, {130}}, 0, FEW_AND_FAR},
                              setting_numbered(0));
        }
    }
}
END_TEST

static void store_and_look_up(gv_dtype dtype, gv_vec *k, gv_status want, gv_vec *h, gv_vec *y) {
    gv_vec *t = VECTOR(dtype, 0, 0, 0, 0), *v = VECTOR(dtype, 1, 1);
    gv_status status = GV_EVAL("t[k] = v", t, k, v);
    ck_assert_int_eq(status ? status : gv_sync(test_stream), want);
    OK(GV_EVAL("h = i32(t)", h, t));
    status = GV_EVAL("y = i32(t[k])", y, t, k);
    ck_assert_int_eq(status ? status : gv_sync(test_stream), want);
}

START_TEST(each_dtype_with_negative_and_bad_indices) {
    gv_set_jit(GV_JIT_NEVER);
    gv_vec *h = new_vector(GV_I32, 4), *y = new_vector(GV_I32, 2);
    for (gv_dtype dtype = GV_BOOL; dtype <= GV_F8E5M2; dtype++) {
        if (dtype == GV_C64 || dtype == GV_C128) continue;
        store_and_look_up(dtype, VECTOR(GV_I32, 2, 0), GV_OK, h, y);
        HOLDS(h, 1, 0, 1, 0);
        HOLDS(y, 1, 1);
        store_and_look_up(dtype, VECTOR(GV_I8, -1, 1), GV_OK, h, y);
        HOLDS(h, 0, 1, 0, 1);
        HOLDS(y, 1, 1);
        store_and_look_up(dtype, VECTOR(GV_I32, 4, 1), GV_ERR_INDEX, h, y);
        HOLDS(h, 0, 1, 0, 0);
        HOLDS(y, 0, 1);
        store_and_look_up(dtype, VECTOR(GV_I32, 4, -5), GV_ERR_INDEX, h, y);
        HOLDS(h, 0, 0, 0, 0);
        HOLDS(y, 0, 0);
    }
}
END_TEST

START_TEST(few_or_many_targets) {
    const size_t many = wants_short_vectors() ? 20000 : 1 << 20,
                 terms = wants_short_vectors() ? 6001 : 300001, lengths[] = {1, 8, 256, many};
    gv_set_jit((gv_jit_mode)_i);
    for (size_t i = 0; i < COUNT_OF(lengths) && !skips_case(false); i++) {
        scatter test = {
            "h[k] += v", ADD, GV_F32, {1, {lengths[i]}}, {1, {terms}}, 0, i % 2 ? SKEWED : UNIFORM};
        check_scatter(test, setting_numbered(0));
        test.dtype = i % 2 ? GV_U32 : GV_I64;
        check_scatter(test, setting_numbered(lengths[i] == 256 ? REVERSED : PACKED));
        check_scatter((scatter){"h[k] = v", STORE, GV_F32, test.target, test.indices, 0, SKEWED},
                      setting_numbered(0));
    }
    for (size_t n = 0; n < 3 && !skips_case(false); n++)
        for (size_t length = 2; length <= many; length *= many / 2)
            check_scatter((scatter){"h[k] += v", ADD, GV_F32, {1, {length}}, {1, {n}}, 0, UNIFORM},
                          setting_numbered(0));
}
END_TEST

/* The terms are whole numbers below 2^53, so none is rounded, and their sum passes 2^64 both ways. */
START_TEST(a_sum_is_exact_in_any_order) {
    const size_t n = wants_short_vectors() ? 12000 : 240000;
    gv_set_jit((gv_jit_mode)_i);
    double *terms = scratch(n * sizeof *terms);
    for (size_t i = 0; i < n / 2; i++) {
        terms[i] = (double)((random_bits() >> 11 | (uint64_t)3 << 51) & ~(uint64_t)1);
        terms[n / 2 + i] = 1 - terms[i];
    }
    for (int round = 0; round < 3 && !skips_case(false); round++) {
        gv_vec *v = vector_from(GV_F64, n, terms), *h = VECTOR(GV_F64, 1, 0.5L, 2),
               *big = VECTOR(GV_F64, 0, 0);
        OK(GV_EVAL("h[i32(v != 0)] += v; big[i32(v < 0)] += v > 0 ? 9007199254740991 : -9007199254740990", h,
                   v, big));
        HOLDS(h, 1, (long double)n / 2 + 0.5L, 2);
        HOLDS(big, (long double)n / 2 * 9007199254740991, (long double)n / 2 * -9007199254740990);
        for (size_t i = n; i > 1; i--) {
            size_t other = random_below(i);
            double last = terms[i - 1];
            terms[i - 1] = terms[other];
            terms[other] = last;
        }
    }
}
END_TEST

START_TEST(repeated_indices_and_mixed_scales) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *k = VECTOR(GV_I64, 2, 0, 2, 2), *v = VECTOR(GV_F32, 1, 2, 4, 8), *added = VECTOR(GV_F32, 0, 0, 0),
           *stored = VECTOR(GV_F32, 0, 0, 0), *h = VECTOR(GV_F32, 0, 0);
    OK(GV_EVAL("added[k] += v; stored[k] = v", added, stored, k, v));
    HOLDS(added, 2, 0, 13);
    HOLDS(stored, 2, 0, 8);
    OK(GV_EVAL("i = arange(1001); h[i32(i != 500)] += f32(i == 500 ? 1e30 : 1e-30)", h));
    HOLDS(h, 1e30L, 1000 * (long double)1e-30F);
}
END_TEST

START_TEST(special_values_act_as_in_any_sum) {
    static const double cases[][4] = {/* the old value, two terms, and the result */
                                      {1, HUGE_VAL, 5, HUGE_VAL},
                                      {1, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL},
                                      {1, HUGE_VAL, -HUGE_VAL, (double)NAN},
                                      {1, -HUGE_VAL, HUGE_VAL, (double)NAN},
                                      {1, (double)NAN, HUGE_VAL, (double)NAN},
                                      {-HUGE_VAL, HUGE_VAL, 1, (double)NAN},
                                      {(double)NAN, 1, 2, (double)NAN},
                                      {-0.0, -0.0, -0.0, -0.0},
                                      {-0.0, -0.0, 0, 0},
                                      {-0.0, 3, -3, 0},
                                      {0, -0.0, -0.0, 0},
                                      {0, 0x1p1023, 0x1p1023, HUGE_VAL},
                                      {0, 0x1p-1074, 0x1p-1073, 0x3p-1074},
                                      {0, 0x1.fffffffffffffp1023, -0x1p1023, 0x1.ffffffffffffep1022},
                                      {-1, 1, 0x1p-53, 0},
                                      {-1, 1, 0x3p-53, 0x1p-51}};
    enum { N = COUNT_OF(cases) };
    gv_set_jit((gv_jit_mode)_i);
    for (size_t length = N; length < 10000 && !skips_case(false); length *= 300) {
        gv_vec *table = reshaped(vector_from(GV_F64, 4 * (size_t)N, cases), GV_SHAPE(N, 4)),
               *h = new_vector(GV_F64, length);
        OK(GV_EVAL("n = size(table, axis=0); h = 0; h[:n] = table[:, 0]; h[index(table[:, 1:3]) // 2] += "
                   "table[:, 1:3]",
                   h, table));
        const double *got = downloaded(h);
        for (size_t i = 0; i < N; i++)
            EXPECT(same_value((long double)got[i], (long double)cases[i][3]), "case %zu gives %a", i, got[i]);
    }
    if (skips_case(false)) return;
    gv_vec *v = VECTOR(GV_F32, 0, -0.0L, NOT_A_NUMBER, 1, HUGE_VALL, -HUGE_VALL, -0.0L),
           *k = VECTOR(GV_U8, 0, 0, 1, 1, 2, 3, 4), *all;
    OK(GV_EVAL("all = concat((segment_min(v, k, 6), segment_max(v, k, 6), segment_sum(v, k, 6)))", v, k,
               &all));
    kept(all);
    HOLDS(all, -0.0L, NOT_A_NUMBER, HUGE_VALL, -HUGE_VALL, -0.0L, HUGE_VALL, 0, NOT_A_NUMBER, HUGE_VALL,
          -HUGE_VALL, -0.0L, -HUGE_VALL, 0, NOT_A_NUMBER, HUGE_VALL, -HUGE_VALL, 0, 0);
}
END_TEST

/* They hold signalling NaNs, which any arithmetic would change. */
START_TEST(targets_with_no_term_keep_their_bits) {
    static const uint64_t patterns[] = {0x7c017c017c017c01, 0xff81ff81ff81ff81, 0x7f8000017f800001,
                                        0x7ff0000000000001};
    gv_set_jit((gv_jit_mode)_i);
    for (gv_dtype dtype = GV_F16; dtype <= GV_F64 && !skips_case(false); dtype++) {
        const size_t size = gv_dtype_size(dtype);
        uint64_t words[8];
        for (size_t i = 0; i < COUNT_OF(words); i++) words[i] = i ? patterns[dtype - GV_F16] : 0;
        gv_vec *h = vector_from(dtype, sizeof words / size, words), *k = VECTOR(GV_I32, 0, 0);
        OK(GV_EVAL("h[k] += 1.5", h, k));
        ck_assert(element_at(h, 0) == 3);
        ck_assert_mem_eq((char *)downloaded(h) + 8, words + 1, sizeof words - 8);
    }
}
END_TEST

START_TEST(a_scatter_reads_before_it_writes) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *p = VECTOR(GV_I32, 2, 0, 3, 1), *h = VECTOR(GV_F32, 1, 2, 4, 8), *c = VECTOR(GV_I64, 1, 1, 0, 0),
           *old;
    OK(GV_EVAL("old = h[p]; h[p] += h; c[c] += c[p] + 1; p[p] = index(p)", p, h, c, &old));
    kept(old);
    HOLDS(old, 4, 1, 8, 2);
    HOLDS(h, 3, 10, 5, 12);
    HOLDS(c, 4, 4, 0, 0);
    HOLDS(p, 1, 3, 0, 2);
}
END_TEST

/* Scratch that followed the targets would be four times their size, or more. */
START_TEST(a_few_terms_take_little_memory) {
    gv_vec *h = new_vector(GV_F32, (size_t)1 << 20), *k = counting(GV_I32, GV_SHAPE(1000));
    gv_plan *plan;
    OK(gv_fill(h, 0) || gv_sync(test_stream));
    size_t before = memory_figure(GV_MEMORY_IN_USE);
    OK(gv_record_begin(test_stream));
    GV_EVAL("h[k * 999] += 0.5 * k", h, k);
    OK(gv_record_end(test_stream, &plan));
    size_t taken = memory_figure(GV_MEMORY_IN_USE) - before;
    gv_plan_free(plan);
    EXPECT(taken > 0 && taken < 100000, "it takes %zu bytes", taken);
}
END_TEST

/* As NumPy has it: by the edges, which are linspace(low, high, bins + 1). */
static ptrdiff_t bin_by_edges(double x, int bins, double low, double high) {
    if (!(x >= low && x <= high)) return -1;
    int bin = bins - 1;
    while (x < bin * ((high - low) / bins) + low) bin--;
    return bin;
}

static void check_histogram(gv_dtype dtype, size_t n, int bins, double low, double high, setting how) {
    void *values = scratch(n * gv_dtype_size(dtype));
    int64_t *counts = scratch((size_t)bins * sizeof *counts);
    double *totals = scratch((size_t)bins * sizeof *totals);
    fill_random(dtype, values, n);
    for (size_t i = 0; i < n; i++) {
        double edge = (double)random_below((size_t)bins + 1) * ((high - low) / bins) + low,
               near[] = {
                   edge, nextafter(edge, HUGE_VAL), nextafter(edge, -HUGE_VAL), high, (double)NAN, HUGE_VAL,
                   -1e30};
        if (is_float_dtype(dtype) && i % 2)
            write_element(dtype, values, i, (long double)near[random_below(COUNT_OF(near))]);
        ptrdiff_t bin = bin_by_edges((double)read_element(dtype, values, i), bins, low, high);
        if (bin >= 0) counts[bin]++, totals[bin] += (double)i / 4;
    }
    guarded x = new_arranged(dtype, (shape){1, {n}}, how.arrangement, how.home, values),
            h = new_arranged(GV_I64, (shape){1, {(size_t)bins}}, how.arrangement, how.home, NULL),
            w = new_arranged(GV_F64, h.shape, how.arrangement, how.home, NULL);
    gv_arg args[] = {gv_arg_vec("h", h.view), gv_arg_vec("w", w.view), gv_arg_vec("x", x.view),
                     gv_arg_float("low", low), gv_arg_float("high", high)};
    const char *source =
        "h = histogram(x, size(h), low, high); w = histogram(x, size(h), low, high, weights=index(x) / 4)";
    run_indexed(how, source, args, COUNT_OF(args), false);
    expect_contents(&h, counts, how, source);
    expect_contents(&w, totals, how, source);
    free_test_objects();
}

START_TEST(histograms_have_numpys_edges) {
    gv_set_jit((gv_jit_mode)_i);
    for (int number = 0; number < SETTINGS; number++) {
        if (skips_setting(number)) continue;
        check_histogram(GV_F64, 1500, 49, -1.1, 3.3, setting_numbered(number));
        check_histogram(GV_U8, 4099, 7, 10, 200, setting_numbered(number));
    }
    if (skips_case(false)) return;
    check_histogram(GV_F32, 1500, 100, 0, 1, setting_numbered(0));
    check_histogram(GV_I8, 1500, 1, -100, 27, setting_numbered(0));
    check_histogram(GV_I16, 1500, 300, -30000, 30000, setting_numbered(0));
    check_histogram(GV_U8, wants_short_vectors() ? 9000 : 300001, 256, 0, 256, setting_numbered(0));
    gv_vec *x = VECTOR(GV_F32, 29, 100), *h;
    OK(GV_EVAL("h = histogram(x, 100, 0, 100)", x, &h));
    ck_assert(element_at(kept(h), 29) == 1 && element_at(h, 99) == 1);
}
END_TEST

/* A narrow counter would wrap, and a float one stall. */
START_TEST(counts_of_bytes) {
    const size_t n = wants_short_vectors() ? 70001 : (1 << 24) + 9;
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = new_vector(GV_U8, n), *h;
    OK(gv_fill(x, 255) || gv_fill(slice_of(x, 5, 3, 2), 1) || GV_EVAL("h = bincount(x, 256)", x, &h));
    EXPECT(!ran_the_wrong_kind(), "it ran as another kernel kind");
    const int64_t *counts = downloaded(kept(h));
    for (int i = 0; i < 256; i++) ck_assert_int_eq(counts[i], i == 255 ? (int64_t)n - 3 : i == 1 ? 3 : 0);
}
END_TEST

void add_scatters_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    add_test_for_each_kernel_kind(tests, scatters_along_any_axis);
    add_test_for_each_kernel_kind(tests, each_dtype);
    tcase_add_test(tests, each_dtype_with_negative_and_bad_indices);
    add_test_for_each_kernel_kind(tests, few_or_many_targets);
    add_test_for_each_kernel_kind(tests, a_sum_is_exact_in_any_order);
    add_test_for_each_kernel_kind(tests, repeated_indices_and_mixed_scales);
    add_test_for_each_kernel_kind(tests, special_values_act_as_in_any_sum);
    add_test_for_each_kernel_kind(tests, targets_with_no_term_keep_their_bits);
    add_test_for_each_kernel_kind(tests, a_scatter_reads_before_it_writes);
    tcase_add_test(tests, a_few_terms_take_little_memory);
    add_test_for_each_kernel_kind(tests, histograms_have_numpys_edges);
    add_test_for_each_kernel_kind(tests, counts_of_bytes);
}
