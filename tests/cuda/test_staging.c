/* The bounds on staging memory, and what happens when none can be had. */
#include <stdio.h>

#include "cuda/driver/device.h"
#include "cuda/transfer/staging.h"
#include "emulator/controls.h"
#include "support/numbers.h"
#include "support/support.h"

enum { MIB = 1 << 20 };

static size_t least_free;

static int note_free_memory(size_t done, size_t total, void *user) {
    (void)done, (void)total, (void)user;
    size_t now = memory_figure(GV_MEMORY_FREE);
    if (now < least_free) least_free = now;
    return 0;
}

START_TEST(data_may_be_several_times_the_free_memory) {
    size_t room = is_emulated() ? (size_t)3 * MIB : (size_t)256 * MIB;
    OK(gv_pool_trim(test_device));
    new_vector(GV_U8, memory_figure(GV_MEMORY_FREE) - room);
    size_t before = least_free = memory_figure(GV_MEMORY_FREE), n = room / 4;
    double *a = scratch(n * sizeof *a), *b = scratch(n * sizeof *b), sum;
    gv_vec *x = host_vector(GV_F64, n, a), *y = host_vector(GV_F64, n, b);
    OK(gv_stream_set_progress(test_stream, note_free_memory, NULL));
    OK(gv_arange(x, 0, 1));
    OK(GV_EVAL("old = x; x = 1; y = old - max(old) * sum(x) / sum(x); sum = sum(y)", x, y, &sum));
    for (size_t i = 0; i < n; i++) EXPECT(a[i] == 1 && b[i] == (double)i - (double)(n - 1), "element %zu", i);
    ck_assert(sum == -(double)n * (double)(n - 1) / 2);
    ck_assert_uint_le(memory_figure(GV_MEMORY_STAGING), (size_t)256 * MIB);
    printf("%zu MiB of data with %zu MiB free took %zu MiB of the device and %zu MiB pinned\n",
           2 * n * sizeof *a / MIB, before / MIB, (before - least_free) / MIB,
           memory_figure(GV_MEMORY_STAGING) / MIB);
}
END_TEST

/* Holding every ring and bounce buffer is what other threads' calls would do. */
static void hold_staging(bool holds) {
    static gvi_ring *rings[8];
    gvi_gpu *gpu;
    OK(gvi_open_gpu(test_device, &gpu));
    for (size_t i = 0; i < COUNT_OF(rings); i++) {
        if (holds) rings[i] = gvi_take_ring(gpu, 0);
        if (!holds && rings[i]) rings[i]->taken = false;
    }
    for (int i = 0; i < GVI_BOUNCE_BUFFERS; i++) gpu->bounce_buffers[i].taken = holds;
}

START_TEST(a_call_that_finds_the_staging_taken_uses_plain_copies) {
    enum { N = MIB + 5 };
    float *values = scratch(N * sizeof *values), *back = scratch(N * sizeof *back);
    fill_random(GV_F32, values, N);
    gv_vec *x = new_vector(GV_F32, N), *host = host_vector(GV_F32, N, back),
           *reversed = slice_of(host, N - 1, N, -1);
    double got = 0, want = 1;
    hold_staging(true);
    gv_upload(x, values, N);
    GV_EVAL("reversed = x; got = sum(reversed * max(x))", reversed, x, &got);
    hold_staging(false);
    GV_EVAL("want = sum(x * max(x))", x, &want);
    OK(gv_take_error(NULL));
    ck_assert(got == want);
    for (size_t i = 0; i < N; i++) EXPECT(back[N - 1 - i] == values[i], "element %zu", i);
}
END_TEST

START_TEST(memory_that_is_pinned_in_part_is_treated_as_pageable) {
    enum { PAGE = 4096, N = 4 * PAGE };
    char *spare = scratch(N + PAGE), *host = spare + -(uintptr_t)spare % PAGE;
    memset(host, 3, N);
    ck_assert_int_eq(cudaSetDevice(test_device), cudaSuccess);
    ck_assert_int_eq(cudaHostRegister(host, PAGE, cudaHostRegisterDefault), cudaSuccess);
    ck_assert_int_eq(cudaHostRegister(host + N - PAGE, PAGE, cudaHostRegisterDefault), cudaSuccess);
    gv_vec *x = new_vector(GV_U8, N), *all = host_vector(GV_U8, N, host);
    if (_i) hold_staging(true);
    gv_upload(x, host, N);
    gv_add(all, all, x);
    gv_add(x, all, x);
    gv_download_async(host, x, N);
    if (_i) hold_staging(false);
    cudaHostUnregister(host);
    cudaHostUnregister(host + N - PAGE);
    OK(gv_take_error(NULL));
    for (size_t i = 0; i < N; i++) EXPECT(host[i] == 9, "element %zu is %d", i, host[i]);
}
END_TEST

START_TEST(async_copies_of_pinned_memory_never_wait) {
    float *host = pinned_scratch(100 * sizeof *host);
    gv_vec *x = slice_of(new_vector(GV_F32, 200), 0, 100, _i);
    size_t waits = emulator.host_waits;
    host[99] = 0;
    OK(gv_fill(x, 5) || gv_download_async(host, x, 100) || gv_upload_async(x, host, 100));
    ck_assert(emulator.host_waits == waits && host[99] == 0);
    OK(gv_sync(test_stream));
    ck_assert(host[99] == 5);
}
END_TEST

void add_staging_tests(TCase *tests) {
    if (!on_gpu()) return;
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    if (!is_brief()) tcase_add_test(tests, data_may_be_several_times_the_free_memory);
    tcase_add_test(tests, a_call_that_finds_the_staging_taken_uses_plain_copies);
    tcase_add_loop_test(tests, memory_that_is_pinned_in_part_is_treated_as_pageable, 0, 2);
    if (is_emulated()) tcase_add_loop_test(tests, async_copies_of_pinned_memory_never_wait, 1, 3);
}
