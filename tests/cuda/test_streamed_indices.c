/* Gathers, scatters and scans that a GPU runs in several parts, as it does on host vectors. The CPU gives the
 * right bits. */
#include <stdio.h>
#include <sys/mman.h>

#include "support/numbers.h"
#include "support/shaped.h"

enum { N = 150001, MAX_ARRAYS = 3 };

typedef struct {
    const char *name;
    gv_dtype dtype;
    shape shape;
    size_t below; /* a bound on its values, or 0 */
    arrangement how;
} array;

typedef struct {
    const char *source;
    array arrays[MAX_ARRAYS]; /* the first may have a home of its own */
} example;

/* clang-format off */
static const example examples[] = {
    {"h = histogram(x, 100, -3, 3)", {{"h", GV_I64, .shape = {1, {100}}}, {"x", GV_F64, .shape = {1, {N}}}}},
    {"h[k] += v", {{"h", GV_F32, .shape = {1, {7}}}, {"k", GV_I64, .shape = {1, {N}}, 7}, {"v", GV_F64, .shape = {1, {N}}}}},
    {"h = segment_max(v, k, 9)", {{"h", GV_F64, .shape = {2, {9, 50}}}, {"k", GV_U8, .shape = {1, {3000}}, 9}, {"v", GV_F64, .shape = {2, {3000, 50}}, .how = TRANSPOSED}}},
    {"y = t[k]", {{"y", GV_F64, .shape = {1, {N}}}, {"t", GV_F64, .shape = {1, {300}}, .how = REVERSED}, {"k", GV_I32, .shape = {1, {N}}, 300}}},
    /* Targets that are copied whole, and those whose terms are listed since they have gaps. */
    {"h[k] += v", {{"h", GV_I32, .shape = {1, {50}}, .how = REVERSED}, {"k", GV_I64, .shape = {1, {N}}, 50}, {"v", GV_I32, .shape = {1, {N}}}}},
    {"h[k] += v", {{"h", GV_I64, .shape = {2, {50, 3}}, .how = PADDED}, {"k", GV_I64, .shape = {1, {30000}}, 50}, {"v", GV_I64, .shape = {2, {30000, 3}}}}},
    {"h[k, 1] += 1", {{"h", GV_U32, .shape = {2, {50, 3}}, .how = PADDED}, {"k", GV_I64, .shape = {1, {N / 2}}, 50}}},
    {"y = compress(x > 0, x)", {{"y", GV_F32, .shape = {1, {N}}}, {"x", GV_F64, .shape = {1, {N}}}}},
    {"y = compress(x > 0, x)", {{"y", GV_F16, .shape = {2, {1500, 100}}, .how = PADDED}, {"x", GV_F64, .shape = {1, {150000}}}}},
    /* The first two end with a slice whose rows are shorter than a line. */
    {"y = cumsum(x)", {{"y", GV_F64, .shape = {1, {(1 << 17) + 5}}}, {"x", GV_F64, .shape = {1, {(1 << 17) + 5}}}}},
    {"y = cumsum(x, axis=2)", {{"y", GV_F64, .shape = {3, {2, 3, 32769}}}, {"x", GV_F64, .shape = {3, {2, 3, 32769}}, .how = TRANSPOSED}}},
    {"x = cummax(x * 2, axis=0)", {{"x", GV_F64, .shape = {2, {30000, 5}}}}},
    {"y = cumprod(1 + x / 64, axis=1)", {{"y", GV_F32, .shape = {2, {500, 300}}}, {"x", GV_F64, .shape = {2, {500, 300}}}}},
};
/* clang-format on */

static void *random_values(const array *of) {
    size_t n = count_in(of->shape);
    void *values = scratch(n * gv_dtype_size(of->dtype));
    fill_random(of->dtype, values, n);
    for (size_t i = 0; i < n && of->below; i++) write_element(of->dtype, values, i, random_below(of->below));
    return values;
}

static gv_vec *on_the_cpu(gv_stream *cpu, const array *of, const void *values) {
    gv_vec *flat;
    OK(gv_vec_create(&flat, cpu, of->dtype, count_in(of->shape)) ||
       gv_upload(flat, values, count_in(of->shape)));
    return reshaped(kept(flat), of->shape.rank, of->shape.lengths);
}

static void check(const example *one, home first_home, home other_home) {
    gv_stream *cpu = gv_vec_stream(vector_on(GV_DEVICE_CPU, GV_U8, 1));
    gv_arg args[MAX_ARRAYS], cpu_args[MAX_ARRAYS];
    guarded own[MAX_ARRAYS];
    gv_vec *copies[MAX_ARRAYS];
    size_t count = 0;
    for (const array *each = one->arrays; count < MAX_ARRAYS && each->name; each++, count++) {
        void *values = random_values(each);
        own[count] =
            new_arranged(each->dtype, each->shape, each->how, count ? other_home : first_home, values);
        copies[count] = on_the_cpu(cpu, each, values);
        args[count] = gv_arg_vec(each->name, own[count].view);
        cpu_args[count] = gv_arg_vec(each->name, copies[count]);
    }
    OK(gv_eval(one->source, args, count) || gv_eval(one->source, cpu_args, count));
    for (size_t i = 0; i < count; i++) {
        size_t bytes = count_in(own[i].shape) * gv_dtype_size(one->arrays[i].dtype);
        EXPECT(memcmp(guarded_contents(&own[i]), downloaded(copies[i]), bytes) == 0,
               "%s differs after %.80s, in homes %d and %d", one->arrays[i].name, one->source, first_home,
               other_home);
    }
    free_test_objects();
}

START_TEST(host_vectors_give_the_same_bits) {
    check(&examples[_i], PAGEABLE, PAGEABLE);
    check(&examples[_i], PINNED, PINNED);
    check(&examples[_i], ON_DEVICE, PAGEABLE);
}
END_TEST

/* Its code is too long for a kernel's parameters, and its values too many for shared memory. */
static const char *after_many_values(const char *statements) {
    enum { COUNT = 14 };
    char *source = scratch(4096), *end = source;
    for (int i = 0; i < COUNT; i++)
        end += sprintf(end, "a%d = floor(x * %d) / 8 - x / %d; ", i, i + 2, i + 3);
    end += sprintf(end, "%s", statements);
    for (int i = 0; i < COUNT; i++) end += sprintf(end, " + a%d", i);
    return source;
}

/* The launch for a scan's totals must leave out the store that comes before it. */
START_TEST(so_do_long_passes) {
    gv_set_jit(GV_JIT_NEVER);
    const char *statements = _i ? "t = x; x = x * 2; y = cumsum(t)" : "y[i32(x)] += y[i32(a0)]";
    const array y = {"y", GV_F64, .shape = {1, {4300}}}, x = {"x", GV_F64, .shape = {1, {4300}}};
    check(&(example){after_many_values(statements), {y, x}}, ON_DEVICE, ON_DEVICE);
    check(&(example){after_many_values(statements), {y, x}}, PAGEABLE, PAGEABLE);
}
END_TEST

START_TEST(so_do_passes_with_hoisted_values) {
    static const char *const sources[] = {"y = cumsum(x * sqrt(abs(g)), axis=1)",
                                          "y[i32(x), i32(g * g)] += x / sqrt(abs(g))",
                                          "y = x[i32(g * g), i32(x)] + take(x[0], i32(g * 99), fill=2)"};
    const array y = {"y", GV_F64, .shape = {2, {520, 256}}}, x = {"x", GV_F64, .shape = {2, {520, 256}}},
                g = {"g", GV_F64, .shape = {2, {520, 1}}};
    gv_set_jit(GV_JIT_NEVER);
    check(&(example){sources[_i], {y, x, g}}, ON_DEVICE, ON_DEVICE);
}
END_TEST

/* It takes no memory until it is written. */
static double *untouched_zeros(size_t n) {
    double *zeros = mmap(NULL, n * sizeof *zeros, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert(zeros != MAP_FAILED);
    return zeros;
}

START_TEST(data_may_be_larger_than_the_free_memory) {
    size_t room = is_emulated() ? (size_t)3 << 20 : (size_t)256 << 20, n = room / 7, huge = (size_t)1 << 27;
    double *a = scratch(n * sizeof *a), *b = scratch(n * sizeof *b), *chosen = untouched_zeros(huge);
    for (size_t i = 0; i < n; i++) a[i] = (double)(i % 4);
    gv_vec *x = host_vector(GV_F64, n, a), *y = host_vector(GV_F64, n, b),
           *out = host_vector(GV_F64, huge, chosen), *h = VECTOR(GV_F64, 0, 0);
    OK(gv_pool_trim(test_device));
    new_vector(GV_U8, memory_figure(GV_MEMORY_FREE) - room);
    OK(GV_EVAL("y = cumsum(x); out = compress(x == 3, index(x)); h[i32(x > 1)] += x", x, y, out, h));
    double sums[2] = {0, 0};
    for (size_t i = 0; i < n; i++) {
        sums[a[i] > 1] += a[i];
        EXPECT(b[i] == sums[0] + sums[1], "sum %zu is %g", i, b[i]);
        EXPECT(chosen[i] == (i < n / 4 ? (double)(4 * i + 3) : 0), "choice %zu is %g", i, chosen[i]);
    }
    HOLDS(h, (long double)sums[0], (long double)sums[1]);
    munmap(chosen, huge * sizeof *chosen);
}
END_TEST

START_TEST(a_bad_index_is_reported_by_its_own_call) {
    int32_t *indices = scratch(N * sizeof *indices);
    int64_t counts[3] = {0};
    for (size_t i = 0; i < N; i++) indices[i] = i == 5 ? 3 : (int32_t)(i % 2);
    gv_vec *k = host_vector(GV_I32, N, indices), *h = host_vector(GV_I64, 3, counts);
    gv_status status = GV_EVAL("h[k] += 1", h, k);
    FAILS(status, GV_ERR_INDEX, "index 3", "length 3");
    ck_assert(counts[0] == N / 2 + 1 && counts[1] == N / 2 - 1 && counts[2] == 0);
    OK(gv_sync(test_stream));
}
END_TEST

START_TEST(a_table_that_is_too_big_is_refused_before_anything_changes) {
    size_t n = (size_t)1 << 26;
    double *zeros = untouched_zeros(n);
    gv_vec *table = host_vector(GV_F64, n, zeros), *k = VECTOR(GV_I32, 1, 2), *y = VECTOR(GV_F64, 7, 7),
           *first = VECTOR(GV_F64, 7, 7, 7);
    gv_status status = GV_EVAL("first = 1; y = table[k]", first, y, table, k);
    FAILS(status, GV_ERR_UNSUPPORTED, "table", "must be on the device", "too big to copy whole");
    HOLDS(first, 7, 7, 7);
    HOLDS(y, 7, 7);
    munmap(zeros, n * sizeof *zeros);
}
END_TEST

static int cancel_after_one_part(size_t done, size_t total, void *user) {
    (void)total, (void)user;
    return done > 0;
}

START_TEST(a_cancelled_scatter_leaves_a_small_host_target_as_it_was) {
    int64_t counts[2] = {5, 6};
    gv_vec *k = host_vector(GV_I64, N, memset(scratch(N * sizeof(int64_t)), 0, N * sizeof(int64_t))),
           *h = host_vector(GV_I64, 2, counts);
    OK(gv_stream_set_progress(test_stream, cancel_after_one_part, NULL));
    gv_status status = GV_EVAL("h[k] += 1", h, k);
    ck_assert_int_eq(status, GV_ERR_CANCELLED);
    ck_assert(counts[0] == 5 && counts[1] == 6);
}
END_TEST

void add_streamed_indices_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_loop_test(tests, host_vectors_give_the_same_bits, 0, COUNT_OF(examples));
    tcase_add_loop_test(tests, so_do_long_passes, 0, 2);
    tcase_add_loop_test(tests, so_do_passes_with_hoisted_values, 0, 3);
    if (!is_brief()) tcase_add_test(tests, data_may_be_larger_than_the_free_memory);
    tcase_add_test(tests, a_bad_index_is_reported_by_its_own_call);
    tcase_add_test(tests, a_table_that_is_too_big_is_refused_before_anything_changes);
    tcase_add_test(tests, a_cancelled_scatter_leaves_a_small_host_target_as_it_was);
}
