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
    check_by_rows(program, (row_case){.dtype = dtype, {2, {rows, row_length}}, 2, .evaluate = eval_and_count});
    return launches;
}

/* The index of the greatest takes two words from block to block. */
static const row_program three_passes = {
    "d = x - mean(x@); k = argmax(d@); y = d / norm(d@) + f32(k)",
    {{"x", EACH_ELEMENT, false, 0}, {"y", EACH_ELEMENT, true, 0}, {"k", EACH_ROW_KEPT, true, GV_I64}},
    .is_exact = true};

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
        "s = sum(a*b + c*d@); a = a - b + c - d + s; m = max(a@); b = a * m + b + c + d",
        {{"a", EACH_ELEMENT, true, 0},
         {"b", EACH_ELEMENT, true, 0},
         {"c", EACH_ELEMENT, false, 0},
         {"d", EACH_ELEMENT, false, 0}},
        .is_exact = true};
    ck_assert_uint_eq(launches_for(&wide, GV_F64, 3, 4100), 1);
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
    tcase_add_test(tests, sizes_of_one_class_share_a_kernel);
}
