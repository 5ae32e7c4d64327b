/* Calls on wrapped host memory give the bits that they give on device vectors. */
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

#include "support/guarded.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/reference.h"
#include "support/shaped.h"

/* Enough for more than eight chunks and a ragged end; on a card, for chunks of pinned memory too. */
#define MANY (on_gpu() && !wants_short_vectors() ? ((size_t)1 << 24) + 70001 : ((size_t)1 << 18) + 1237)

START_TEST(every_named_op_takes_them_alone_or_mixed) {
    enum { N = 700 };
    for (const reference_op *op = reference_ops; op < reference_ops + reference_op_count; op++) {
        gv_dtype dtype;
        do dtype = (gv_dtype)(GV_BOOL + random_below(GV_F64));
        while (!op_accepts(op, dtype));
        gv_vec *on_device[3], *anywhere[3];
        for (int i = 0; i < op->arity; i++) {
            placement where = {random_below(5), random_below(3) ? 1 : -2, (home)random_below(HOMES)};
            guarded input = new_guarded(argument_dtype(op, i, dtype), random_below(5) ? N : 1, where, NULL);
            anywhere[i] = input.view;
            on_device[i] = vector_from(gv_vec_dtype(input.view), gv_vec_length(input.view), input.values);
        }
        gv_dtype result = op->gives_bool ? GV_BOOL : dtype;
        guarded out =
            new_guarded(result, N, (placement){random_below(5), random_below(3) ? 1 : 3, (home)_i}, NULL);
        gv_vec *want = new_vector(result, N);
        OK(call_op(op, want, on_device));
        OK(call_op(op, out.view, anywhere));
        EXPECT(memcmp(guarded_contents(&out), downloaded(want), N * gv_dtype_size(result)) == 0, "%s in %s",
               op->name, gv_dtype_name(dtype));
        free_test_objects();
    }
}
END_TEST

START_TEST(every_reduction_keeps_its_bits_across_chunks) {
    static gv_status (*const reductions[])(double *, const gv_vec *) = {gv_sum,  gv_prod, gv_mean,
                                                                        gv_norm, gv_min,  gv_max};
    size_t n = MANY, index;
    double *values = scratch(n * sizeof *values), got, want;
    for (size_t i = 0; i < n; i++) values[i] = exp((random_unit() - 0.5) / 64);
    values[n / 3] = values[n / 2] = values[n - 1] = 3; /* a tie between chunks */
    values[n - 2] = 0.25;
    gv_vec *device = vector_from(GV_F64, n, values);
    gv_vec *host =
        new_guarded(GV_F64, n, (placement){1, _i == 2 ? -1 : 1, _i ? PINNED : PAGEABLE}, values).view;
    for (size_t i = 0; i < COUNT_OF(reductions); i++) {
        OK(reductions[i](&got, host) || reductions[i](&want, device));
        ck_assert_msg(got == want && isfinite(got), "reduction %zu gives %a, not %a", i, got, want);
    }
    OK(gv_var(&got, host, 1) || gv_var(&want, device, 1));
    ck_assert(got == want);
    OK(gv_dot(&got, host, device) || gv_dot(&want, device, device));
    ck_assert(got == want);
    OK(gv_argmax(&index, host));
    ck_assert_uint_eq(index, n / 3);
    OK(gv_argmin(&index, host));
    ck_assert_uint_eq(index, n - 2);
}
END_TEST

START_TEST(sequences_continue_across_chunks) {
    size_t n = MANY;
    gv_vec *device = new_vector(GV_F64, n),
           *host = vector_in((home)_i, GV_F64, n, scratch(n * sizeof(double)));
    OK(gv_arange(host, 5, 3) || gv_arange(device, 5, 3));
    ck_assert(same_bits(host, device) && element_at(host, n - 1) == 5 + 3 * (long double)(n - 1));
    OK(gv_linspace(host, -1, 7) || gv_linspace(device, -1, 7));
    ck_assert(same_bits(host, device));
    OK(gv_uniform(host, 11) || gv_uniform(device, 11));
    ck_assert(same_bits(host, device));
    OK(gv_normal(host, 12) || gv_normal(device, 12));
    ck_assert(same_bits(host, device));
}
END_TEST

/* Three passes, with a kept vector since x is overwritten, and values that go to the device and to the host.
 */
static double run_passes(gv_vec *x, gv_vec *y, gv_vec *total, gv_vec *scale) {
    double peak = 0;
    OK(GV_EVAL("old = x; x = x * scale + uniformf(3) + index() % 7; total = sum(x); m = mean(x);"
               "y = old - m; peak = max(y * x); scale = argmax(y)",
               x, y, total, scale, &peak));
    return peak;
}

START_TEST(expressions_of_several_passes_keep_their_bits) {
    gv_set_jit((gv_jit_mode)_i);
    size_t n = MANY;
    float *values = scratch(n * sizeof *values), scale = 1.5F;
    fill_random(GV_F32, values, n);
    gv_vec *want[] = {vector_from(GV_F32, n, values), new_vector(GV_F32, n), new_vector(GV_F32, 1),
                      VECTOR(GV_F32, 1.5L)};
    double peak = run_passes(want[0], want[1], want[2], want[3]);
    static const home homes[][4] = {{PAGEABLE, PAGEABLE, ON_DEVICE, PAGEABLE},
                                    {PINNED, ON_DEVICE, PINNED, ON_DEVICE},
                                    {ON_DEVICE, ON_DEVICE, PAGEABLE, PINNED}};
    for (size_t trial = 0; trial < COUNT_OF(homes); trial++) {
        gv_vec *got[4];
        for (int i = 0; i < 4; i++)
            got[i] = vector_in(homes[trial][i], GV_F32, i < 2 ? n : 1, i < 2 ? values : &scale);
        ck_assert(run_passes(got[0], got[1], got[2], got[3]) == peak);
        for (int i = 0; i < 4; i++)
            ck_assert_msg(same_bits(got[i], want[i]), "vector %d of trial %zu", i, trial);
    }
}
END_TEST

START_TEST(an_overlapping_op_reads_its_inputs_first) {
    size_t n = MANY;
    gv_vec *x = vector_in((home)_i, GV_I32, n, scratch(n * sizeof(int32_t)));
    OK(gv_fill(x, 1));
    OK(gv_add(slice_of(x, 1, n - 1, 1), slice_of(x, 1, n - 1, 1), slice_of(x, 0, n - 1, 1)));
    const int32_t *got = gv_vec_data(x);
    for (size_t i = 0; i < n; i++) EXPECT(got[i] == (i ? 2 : 1), "element %zu is %d", i, got[i]);
    FAILS(gv_eval("a = b",
                  (gv_arg[]){gv_arg_vec("a", slice_of(x, 1, 5, 1)), gv_arg_vec("b", slice_of(x, 0, 5, 1))},
                  2),
          GV_ERR_OVERLAP, "shares memory");
}
END_TEST

START_TEST(no_elements_are_no_problem) {
    gv_vec *x;
    double sum = 1;
    OK(gv_vec_wrap(&x, test_stream, GV_F32, 0, NULL, GV_WRAP_HOST));
    OK(gv_exp(kept(x), x) || gv_sum(&sum, x));
    ck_assert(sum == 0 && !signbit(sum));
    FAILS(gv_max(&sum, x), GV_ERR_LENGTH, "at least one element");
}
END_TEST

/* The variables are x and b, then the outputs y and r, all f64. Most cases take several slices. */
typedef struct {
    const char *source;
    shape shapes[4];
} shaped_case;

/* clang-format off */
static const shaped_case shaped_cases[] = {
    {"y = x + b; r = b[::-1]", {{2, {300, 500}}, {1, {500}}, {2, {300, 500}}, {1, {500}}}},
    {"y = x.T * index(y, axis=0) + b; r = x[7, -2]", {{2, {300, 500}}, {1, {300}}, {2, {500, 300}}, {0}}},
    {"y[1:-1, 1:-1] = (y[:-2, 1:-1] + y[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]) / 4; r = sum(y * b + index(y))",
     {{2, {200, 401}}, {2, {200, 1}}, {2, {200, 401}}, {0}}},
    {"e = exp(x - max(x, axis=1, keepdims=true)); r = sum(e, axis=1, keepdims=true); y = e / r * mean(b)",
     {{2, {131, 700}}, {1, {9}}, {2, {131, 700}}, {2, {131, 1}}}},
    {"y = sum(x * b, axis=0); r = argmax(x, axis=0) + var(x, axis=0)", {{2, {2500, 70}}, {1, {70}}, {1, {70}}, {1, {70}}}},
    {"r = sum(x, axis=1); y = x - r[:, None] * b", {{2, {2, 150001}}, {0}, {2, {2, 150001}}, {1, {2}}}},
    {"y = sum(x, axis=1); r = min(x * b, axis=(0, 2))", {{3, {7, 1100, 30}}, {1, {30}}, {2, {7, 30}}, {1, {1100}}}},
    {"y = sum(abs(x[:, None] - b), axis=1); r = max(y)", {{1, {300}}, {1, {700}}, {1, {300}}, {0}}},
    {"y = roll(x, 3, axis=0) + shift(x * b, -2, axis=1, fill=1); r = concat((b, b[::2]), axis=0)",
     {{2, {300, 500}}, {1, {500}}, {2, {300, 500}}, {1, {750}}}},
    {"y = roll(y, 1, axis=1) + x; r = sum(roll(x, 1, axis=0) * b, axis=1)", {{2, {40, 50}}, {1, {50}}, {2, {40, 50}}, {1, {40}}}},
    {"y = x - sum(x, axis=1, keepdims=true); r = prod(x * b, axis=1)", {{2, {5, 0}}, {0}, {2, {5, 0}}, {1, {5}}}},
    {"y = x - sum(x, axis=1, keepdims=true); r = prod(x * b, axis=1)", {{2, {0, 5}}, {0}, {2, {0, 5}}, {1, {0}}}},
};
/* clang-format on */

/* If `where` is HOMES, x is pageable and each other vector gets a random home. */
static void compare_with_device_vectors(const shaped_case *at, arrangement how, home where) {
    static const char *const names[] = {"x", "b", "y", "r"};
    guarded on_host[4], on_device[4];
    gv_arg host_args[4], device_args[4];
    for (int i = 0; i < 4; i++) {
        home own = where < HOMES ? where : i ? (home)random_below(HOMES) : PAGEABLE;
        on_host[i] = new_arranged(GV_F64, at->shapes[i], how, own, NULL);
        on_device[i] = new_arranged(GV_F64, at->shapes[i], PACKED, ON_DEVICE, on_host[i].values);
        host_args[i] = gv_arg_vec(names[i], on_host[i].view);
        device_args[i] = gv_arg_vec(names[i], on_device[i].view);
    }
    OK(gv_eval(at->source, host_args, 4) || gv_eval(at->source, device_args, 4));
    for (int i = 0; i < 4; i++)
        EXPECT(memcmp(guarded_contents(&on_host[i]), guarded_contents(&on_device[i]),
                      count_in(at->shapes[i]) * sizeof(double)) == 0,
               "%s differs in \"%s\", with x %s in home %d", names[i], at->source,
               layout_text(at->shapes[0], how), where);
    free_test_objects();
}

START_TEST(shapes_keep_their_bits_in_any_layout_and_home) {
    const shaped_case *at = &shaped_cases[_i];
    gv_jit_mode mode = gv_get_jit();
    gv_set_jit(is_emulated() ? GV_JIT_NEVER : GV_JIT_ALWAYS);
    compare_with_device_vectors(at, PACKED, PAGEABLE);
    compare_with_device_vectors(at, PACKED, PINNED);
    compare_with_device_vectors(at, TRANSPOSED, HOMES);
    gv_set_jit(GV_JIT_NEVER);
    compare_with_device_vectors(at, REVERSED, HOMES);
    compare_with_device_vectors(at, ANY_LAYOUT, HOMES);
    gv_set_jit(mode);
}
END_TEST

/* The pages of x are never touched. */
START_TEST(what_cannot_be_streamed_is_refused_before_anything_changes) {
    const size_t n = (size_t)3 * 2 * (1 << 23);
    void *zeros = mmap(NULL, n * sizeof(double), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    gv_vec *flat, *first = VECTOR(GV_F64, 7), *r = VECTOR(GV_F64, 7, 7);
    OK(gv_vec_wrap_const(&flat, test_stream, GV_F64, n, zeros, GV_WRAP_HOST));
    gv_vec *x = reshaped(kept(flat), GV_SHAPE(3, 2, 1 << 23));
    FAILS(GV_EVAL("first = 1; r = sum(x, axis=(0, 2))", first, r, x), GV_ERR_UNSUPPORTED, "(3, 2, 8388608)",
          "must be on the device", "axes that do not merge");
    FAILS(GV_EVAL("first = 1; r = sum(roll(x, 1, axis=2))", first, r, x), GV_ERR_UNSUPPORTED,
          "(3, 2, 8388608)", "must be on the device", "too big to copy whole");
    HOLDS(first, 7);
    HOLDS(r, 7, 7);
    munmap(zeros, n * sizeof(double));
}
END_TEST

/* The mapping is read-only too, so a write would be a crash. */
START_TEST(a_mapped_file_is_read_and_never_written) {
    enum { N = 400000 };
    FILE *file = tmpfile();
    for (int32_t i = 0; i < N && file; i++) fwrite(&i, sizeof i, 1, file);
    ck_assert(file && fflush(file) == 0);
    void *mapped = mmap(NULL, N * sizeof(int32_t), PROT_READ, MAP_SHARED, fileno(file), 0);
    gv_vec *x, *y = new_vector(GV_I32, N);
    double sum;
    OK(gv_vec_wrap_const(&x, test_stream, GV_I32, N, mapped, GV_WRAP_HOST));
    OK(gv_add(y, kept(x), x) || gv_sum(&sum, y));
    ck_assert(sum == (double)N * (N - 1) && gv_vec_data(x) == mapped);
    gv_vec *view = slice_of(x, 5, N / 4, 2);
    ck_assert_int_eq(gv_vec_step(view), 2);
    FAILS(gv_add(x, y, y), GV_ERR_INVALID, "out is read-only");
    FAILS(gv_axpy(x, 2, y), GV_ERR_INVALID, "y is read-only");
    FAILS(gv_fill(view, 0), GV_ERR_INVALID, "out is read-only");
    FAILS(gv_arange(view, 0, 1), GV_ERR_INVALID, "out is read-only");
    FAILS(gv_copy(x, y), GV_ERR_INVALID, "out is read-only");
    FAILS(gv_upload(view, &sum, 1), GV_ERR_INVALID, "dst is read-only");
    FAILS(GV_EVAL("x = y", x, y), GV_ERR_INVALID, "'x' is a const or read-only vector");
    munmap(mapped, N * sizeof(int32_t));
    fclose(file);
}
END_TEST

START_TEST(bad_wraps_are_refused) {
    double data[2];
    gv_vec *x = (gv_vec *)data;
    FAILS(gv_vec_wrap(&x, test_stream, GV_F64, 1, (char *)data + 4, GV_WRAP_HOST), GV_ERR_INVALID,
          "multiple of 8");
    ck_assert_ptr_null(x);
    FAILS(gv_vec_wrap(NULL, test_stream, GV_F64, 2, data, GV_WRAP_HOST), GV_ERR_INVALID, "vec is NULL");
    FAILS(gv_vec_wrap(&x, test_stream, GV_F64, 2, NULL, GV_WRAP_HOST), GV_ERR_INVALID, "data is NULL");
    FAILS(gv_vec_wrap(&x, test_stream, GV_F64, 2, data, 0), GV_ERR_INVALID, "flags is 0");
    FAILS(gv_vec_wrap(&x, test_stream, GV_F64, 2, data, GV_WRAP_HOST | GV_WRAP_DEVICE), GV_ERR_INVALID,
          "flags is 3");
    FAILS(gv_vec_wrap(&x, test_stream, (gv_dtype)99, 2, data, GV_WRAP_HOST), GV_ERR_TYPE, "no gv_dtype");
    FAILS(gv_vec_wrap(&x, test_stream, GV_F64, SIZE_MAX / 8, data, GV_WRAP_HOST), GV_ERR_LIMIT, "overflows");
    FAILS(gv_vec_wrap(&x, test_stream, GV_U8, PTRDIFF_MAX, data, GV_WRAP_HOST), GV_ERR_LIMIT,
          "address space");
    if (!on_gpu()) return;
    FAILS(gv_vec_wrap(&x, test_stream, GV_F64, 2, data, GV_WRAP_DEVICE), GV_ERR_INVALID, "GV_WRAP_HOST");
    FAILS(gv_vec_wrap(&x, test_stream, GV_F32, 1, gv_vec_data(VECTOR(GV_F32, 1)), GV_WRAP_HOST),
          GV_ERR_INVALID, "GV_WRAP_DEVICE");
}
END_TEST

void add_host_vectors_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_loop_test(tests, every_named_op_takes_them_alone_or_mixed, 0, HOMES);
    tcase_add_loop_test(tests, every_reduction_keeps_its_bits_across_chunks, 0, 3);
    tcase_add_loop_test(tests, sequences_continue_across_chunks, PAGEABLE, HOMES);
    add_test_for_each_kernel_kind(tests, expressions_of_several_passes_keep_their_bits);
    tcase_add_loop_test(tests, an_overlapping_op_reads_its_inputs_first, PAGEABLE, HOMES);
    tcase_add_loop_test(tests, shapes_keep_their_bits_in_any_layout_and_home, 0, COUNT_OF(shaped_cases));
    if (on_gpu()) tcase_add_test(tests, what_cannot_be_streamed_is_refused_before_anything_changes);
    tcase_add_test(tests, no_elements_are_no_problem);
    tcase_add_test(tests, a_mapped_file_is_read_and_never_written);
    tcase_add_test(tests, bad_wraps_are_refused);
}
