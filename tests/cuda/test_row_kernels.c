/* Which generated kernel takes a run of row passes, and that each kind gives the same bits. */
#include "cuda/driver/device.h"
#include "support/by_rows.h"
#include "support/kernel_kinds.h"

static size_t launches;

static gv_status eval_and_count(const char *source, const gv_arg *args, size_t count) {
    gv_status status = gv_eval(source, args, count);
    launches = gv_last_launches();
    ck_assert(status != GV_OK || gv_last_bodies() == GV_BODY_GENERATED);
    return status;
}

static size_t launches_for(const row_program *program, gv_dtype dtype, size_t rows, size_t row_length) {
    gv_set_jit(GV_JIT_ALWAYS);
    check_by_rows(program,
                  (row_case){.dtype = dtype, {2, {rows, row_length}}, 2, .evaluate = eval_and_count});
    return launches;
}

/* The index of the greatest takes two words from block to block. */
static const row_program three_passes = {
    .source = "d = x - mean(x@); k = argmax(d@); y = d / norm(d@) + f32(k)",
    {{"x", EACH_ELEMENT, false, 0}, {"y", EACH_ELEMENT, true, 0}, {"k", EACH_ROW_KEPT, true, GV_I64}}};

/* The emulator has no clusters, so there this tries only what takes their place. */
START_TEST(long_rows_have_the_same_bits_without_clusters) {
    gvi_gpu *gpu;
    OK(gvi_open_gpu(test_device, &gpu));
    if (gpu->has_clusters) {
        for (size_t n = 17000; n < 270000; n = 2 * n - 1001)
            ck_assert_uint_eq(launches_for(&three_passes, GV_F32, 3, n), 1);
        ck_assert_uint_eq(launches_for(&softmax_by_rows, GV_BF16, 3, 131072), 1);
    }
    bool had_clusters = gpu->has_clusters;
    gpu->has_clusters = false;
    ck_assert_uint_eq(launches_for(&three_passes, GV_F32, (size_t)gpu->sm_count + 1, 33000), 1);
    if (!is_emulated()) ck_assert_uint_gt(launches_for(&softmax_by_rows, GV_BF16, 3, 131072), 1);
    gpu->has_clusters = had_clusters;
}
END_TEST

START_TEST(few_long_rows_are_split) {
    ck_assert_uint_eq(launches_for(&some_reductions, GV_F32, 2, 70001), 2);
}
END_TEST

/* A block cannot hold these rows, so it goes along them once for each pass. */
START_TEST(a_row_with_many_live_values_is_one_launch) {
    static const row_program wide = {
        .source = "s = sum(a*b + c*d@); a = a - b + c - d + s; m = max(a@); b = a * m + b + c + d",
        {{"a", EACH_ELEMENT, true, 0},
         {"b", EACH_ELEMENT, true, 0},
         {"c", EACH_ELEMENT, false, 0},
         {"d", EACH_ELEMENT, false, 0}}};
    ck_assert_uint_eq(launches_for(&wide, GV_F64, 3, 4100), 1);
}
END_TEST

typedef struct {
    const char *source;
    gv_dtype dtype;
    size_t row_length, rows_for_each_sm; /* that fill the card */
} crossed_case;

static const crossed_case crossed_cases[] = {
    {"h = (x - m) * 0.5; d = w * g; y = d - mean(d, axis=1, keepdims=true) - h * mean(d * h, axis=1, "
     "keepdims=true)\n"
     "s = sum(w * h, axis=0); t = sum(w, axis=0)",
     GV_F32, 768, 128},
    {"s = argmax(x * g, axis=0); y = x * w / max(x + m, axis=1, keepdims=true); t = s", GV_F32, 301, 256},
    {"y = x * w - sum(w * g, axis=1, keepdims=true); s = sum(x * m, axis=0); t = prod(w, axis=0)", GV_F64,
     1024, 96},
};

START_TEST(rows_and_columns_are_reduced_in_one_reading) {
    const crossed_case *at = &crossed_cases[_i];
    const gv_device_props *props;
    OK(gv_device_info(test_device, &props));
    const size_t n = at->row_length,
                 rows = (size_t)props->sm_count * at->rows_for_each_sm * (is_brief() ? 1 : 4) - 3;
    gv_vec *x = reshaped(new_vector(at->dtype, rows * n), GV_SHAPE(rows, n)),
           *w = reshaped(new_vector(at->dtype, rows * n), GV_SHAPE(rows, n)), *g = new_vector(at->dtype, n),
           *m = reshaped(new_vector(at->dtype, rows), GV_SHAPE(rows, 1)), *results[2][3];
    OK(gv_normal(x, 0) || gv_normal(w, 1) || gv_normal(g, 2) || gv_normal(m, 3));
    for (int i = 0; i < 2; i++) {
        gv_vec *y = results[i][0] = reshaped(new_vector(at->dtype, rows * n), GV_SHAPE(rows, n)),
               *s = results[i][1] = new_vector(GV_F64, n), *t = results[i][2] = new_vector(GV_F64, n);
        gv_set_jit(i ? GV_JIT_ALWAYS : GV_JIT_NEVER);
        OK(GV_EVAL(at->source, x, w, g, m, y, s, t));
    }
    ck_assert_uint_le(gv_last_launches(), _i == 1 ? 3 : 2);
    for (int i = 0; i < 3; i++) {
        int64_t different = -1;
        gv_vec *a = results[0][i], *b = results[1][i];
        OK(GV_EVAL("different = sum(a != b && (a == a || b == b))", a, b,
                   gv_arg_out("different", GV_I64, &different)));
        ck_assert_int_eq(different, 0);
    }
}
END_TEST

START_TEST(sizes_of_one_class_share_a_kernel) {
    launches_for(&rms_norm_by_rows, GV_F32, 3, 1100);
    size_t compiled = gv_compile_count();
    for (size_t n = 1500; n < 8192; n += 1652) launches_for(&rms_norm_by_rows, GV_F32, n % 7 + 2, n);
    ck_assert_uint_eq(gv_compile_count(), compiled);
}
END_TEST

void add_row_kernels_tests(TCase *tests) {
    if (!runs_generated_kernels()) return;
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_test(tests, long_rows_have_the_same_bits_without_clusters);
    tcase_add_test(tests, few_long_rows_are_split);
    tcase_add_test(tests, a_row_with_many_live_values_is_one_launch);
    tcase_add_loop_test(tests, rows_and_columns_are_reduced_in_one_reading, 0, COUNT_OF(crossed_cases));
    tcase_add_test(tests, sizes_of_one_class_share_a_kernel);
}
