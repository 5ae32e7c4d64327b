/* Several devices in one process: the CPU, and the first two GPUs. The emulator has two. */
#include <stdio.h>

#include "cuda/driver/device.h"
#include "emulator/controls.h"
#include "support/cuda.h"
#include "support/guarded.h"
#include "support/numbers.h"
#include "support/shaped.h"

static guarded guarded_on(int device, gv_dtype dtype, size_t n, placement where) {
    gv_stream *usual = test_stream;
    OK(gv_stream_create(&test_stream, device));
    guarded made = new_guarded(dtype, n, where, NULL);
    gv_stream_free(test_stream);
    test_stream = usual;
    return made;
}

static int gpus(void) {
    int count = 0;
    gv_device_count(&count);
    return count < 2 ? count : 2;
}

static placement any_placement(void) {
    return (placement){random_below(3), random_below(2) ? 1 : -2,
                       random_below(2) ? ON_DEVICE : (home)random_below(HOMES)};
}

/* The source is written just before the copy and again just after, with no wait. */
static void check_copy(int from, int to, size_t n, size_t source_length, placement source, gv_dtype dtype) {
    guarded x = guarded_on(from, GV_I32, source_length, source),
            out = guarded_on(to, dtype, n, any_placement());
    OK(gv_arange(x.view, 7, 1) || gv_copy(out.view, x.view) || gv_fill(x.view, -1) ||
       gv_sync(gv_vec_stream(x.view)));
    const void *got = guarded_contents(&out);
    for (size_t i = 0; i < n; i++)
        EXPECT(read_element(dtype, got, i) == 7 + (source_length == 1 ? 0 : i),
               "element %zu, from device %d to %d", i, from, to);
    free_test_objects();
}

START_TEST(a_copy_joins_any_two_devices_with_any_layout) {
    for (int trial = 0; trial < (is_brief() ? 40 : 300); trial++) {
        size_t n = random_below(8) ? 1 + random_below(900) : 0;
        check_copy((int)random_below((size_t)gpus() + 1) - 1, (int)random_below((size_t)gpus() + 1) - 1, n,
                   random_below(4) ? n : 1, any_placement(), random_below(2) ? GV_I32 : GV_F64);
    }
}
END_TEST

START_TEST(a_long_strided_copy_between_gpus_goes_in_pieces) {
    check_copy(1, 0, (8 << 20) + 5, (8 << 20) + 5, (placement){0, -1, ON_DEVICE}, GV_I32);
}
END_TEST

START_TEST(each_gpu_computes_by_itself_and_a_copy_between_them_does_not_wait) {
    gv_vec *here = guarded_on(0, GV_F64, 3, (placement){0, 1, ON_DEVICE}).view,
           *there = guarded_on(1, GV_F64, 3, (placement){0, 1, ON_DEVICE}).view;
    size_t waits = is_emulated() ? emulator.host_waits : 0;
    OK(gv_arange(here, 1, 1) || gv_copy(there, here) || GV_EVAL("there = there * sum(there)", there) ||
       gv_copy(here, there));
    ck_assert(!is_emulated() || emulator.host_waits == waits);
    HOLDS(here, 6, 12, 18);
    gv_vec *wrong;
    gv_stream *stream;
    FAILS(gv_add(here, here, there), GV_ERR_INVALID, "b is on GPU 1, but out is on GPU 0", "gv_copy");
    FAILS(gv_vec_wrap(&wrong, gv_vec_stream(here), GV_F64, 3, gv_vec_data(there), GV_WRAP_DEVICE),
          GV_ERR_INVALID, "data is on GPU 1, but the stream is on GPU 0");
    FAILS(gv_stream_wrap(&stream, 0, gv_stream_native(gv_vec_stream(there))), GV_ERR_INVALID,
          "does not belong to GPU 0");
}
END_TEST

static int switch_device(size_t done, size_t total, void *calls_on_the_wrong_one) {
    CUcontext context;
    gvi_gpu *ours;
    gvi_driver.cuCtxGetCurrent(&context);
    *(int *)calls_on_the_wrong_one += gvi_open_gpu(0, &ours) != GV_OK || context == ours->context;
    return done > total || cudaSetDevice(1) != cudaSuccess;
}

START_TEST(a_progress_callback_sees_and_may_set_its_own_device) {
    enum { N = 1 << 18 };
    int wrong = 0;
    gv_vec *x = guarded_on(0, GV_F64, N, (placement){0, 1, PAGEABLE}).view;
    CUDA_OK(cudaSetDevice(1));
    OK(gv_stream_set_progress(gv_vec_stream(x), switch_device, &wrong) || gv_arange(x, 0, 1));
    ck_assert(wrong == 0 && ((double *)gv_vec_data(x))[N - 1] == N - 1);
    OK(gv_stream_set_progress(gv_vec_stream(x), NULL, NULL));
}
END_TEST

static shaped shaped_on_any_device(gv_dtype dtype, shape wanted) {
    gv_stream *usual = test_stream;
    OK(gv_stream_create(&test_stream, (int)random_below((size_t)gpus() + 1) - 1));
    shaped made = new_shaped(dtype, wanted, any_placement().home);
    gv_stream_free(test_stream);
    test_stream = usual;
    return made;
}

START_TEST(a_copy_broadcasts_between_any_two_devices) {
    for (int trial = 0; trial < (is_brief() ? 40 : 400); trial++) {
        shape whole = any_shape(900);
        gv_dtype dtype = random_below(2) ? GV_I32 : GV_F64;
        shaped x = shaped_on_any_device(GV_I32, random_below(2) ? whole : any_part_of(whole)),
               out = shaped_on_any_device(dtype, whole);
        OK(gv_copy(out.view, x.view));
        const int32_t *want = shaped_values(&x, whole);
        const void *got = guarded_contents(&out);
        for (size_t i = 0; i < count_in(whole); i++)
            EXPECT(read_element(dtype, got, i) == want[i], "element %zu, in trial %d", i, trial);
        free_test_objects();
    }
}
END_TEST

void add_across_devices_tests(TCase *tests) {
    if (!on_gpu()) return;
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    tcase_add_test(tests, a_copy_joins_any_two_devices_with_any_layout);
    if (gpus() < 2) {
        puts("SKIP: the rest needs two GPUs");
        return;
    }
    tcase_add_test(tests, a_progress_callback_sees_and_may_set_its_own_device);
    tcase_add_test(tests, a_long_strided_copy_between_gpus_goes_in_pieces);
    tcase_add_test(tests, each_gpu_computes_by_itself_and_a_copy_between_them_does_not_wait);
    tcase_add_test(tests, a_copy_broadcasts_between_any_two_devices);
}
