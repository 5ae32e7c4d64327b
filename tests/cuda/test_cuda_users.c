/* Programs that also call CUDA themselves, through the same runtime. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "cuda/driver/entry_points.h"
#include "support/child.h"
#include "support/support.h"

START_TEST(a_failure_that_the_user_ignored_is_not_ours) {
    void *memory;
    double sum;
    ck_assert_int_eq(cudaSetDevice(test_device), cudaSuccess);
    ck_assert_int_eq(cudaMalloc(&memory, (size_t)1 << 60), cudaErrorMemoryAllocation);
    gv_vec *x = new_vector(GV_F32, 1000);
    OK(gv_arange(x, 0, 1));
    OK(gv_sum(&sum, x));
    ck_assert(sum == 499500);
    ck_assert(cudaGetLastError() == cudaErrorMemoryAllocation); /* and it is still theirs to find */
}
END_TEST

/* A context of the user's own stands in for another device's, so that one GPU is enough. */
static CUcontext another_context(void) {
    static char emulated_context;
    CUcontext context = (CUcontext)(void *)&emulated_context;
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = NULL;
    void *driver = is_emulated() ? NULL : dlopen("libcuda.so.1", RTLD_NOW),
         *symbol = driver ? dlsym(driver, "cuCtxCreate_v2") : NULL;
    memcpy(&create, &symbol, sizeof symbol);
    return is_emulated() || (create && create(&context, 0, test_device) == CUDA_SUCCESS) ? context : NULL;
}

static void *sum_in_own_context(void *x) {
    CUcontext own = another_context(), after = NULL;
    double sum = 0;
    gvi_driver.cuCtxSetCurrent(own);
    gv_scale(x, x, 2);
    gv_sum(&sum, x);
    gvi_driver.cuCtxGetCurrent(&after);
    return own && after == own && sum == 6 ? x : NULL;
}

START_TEST(each_thread_keeps_its_current_context) {
    pthread_t threads[2];
    void *results[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, sum_in_own_context, VECTOR(GV_F32, 1, 2)), 0);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], &results[i]);
    ck_assert(results[0] && results[1]);
}
END_TEST

int outlive_a_reset(void) {
    static float host[1 << 19];
    gv_stream *stream, *second = NULL;
    gv_vec *x, *y = NULL;
    void *pinned;
    double sum;
    int gpus = 0;
    gv_device_count(&gpus);
    gv_stream_create(&stream, 0);
    gv_vec_from_host(&x, stream, GV_F32, COUNT_OF(host), host);
    gv_pinned_alloc(&pinned, stream, GV_F32, 1);
    if (gv_sum(&sum, x) != GV_OK || cudaSetDevice(0) != cudaSuccess || cudaDeviceReset() != cudaSuccess)
        return 1;
    printf("%s: ", gv_status_name(gv_fill(x, 1)));
    puts(gv_last_error());
    gv_vec_free(x);
    gv_pinned_free(pinned);
    gv_stream_free(stream);
    bool others_work = gpus < 2 || (gv_stream_create(&second, 1) == GV_OK &&
                                    gv_vec_from_host(&y, second, GV_F32, COUNT_OF(host), host) == GV_OK);
    gv_vec_free(y);
    gv_stream_free(second);
    return !others_work;
}

START_TEST(after_a_reset_calls_fail_and_frees_are_harmless) {
    SAYS(RUN_CHILD("reset", "ASAN_OPTIONS=detect_leaks=0"), "GV_ERR_DEVICE: gv_fill: GPU 0 has been reset");
}
END_TEST

void add_cuda_users_tests(TCase *tests) {
    if (!on_gpu()) return;
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_test(tests, a_failure_that_the_user_ignored_is_not_ours);
    tcase_add_test(tests, after_a_reset_calls_fail_and_frees_are_harmless);
    tcase_add_test(tests, each_thread_keeps_its_current_context);
}
