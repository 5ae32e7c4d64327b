/* The blocks that a stream keeps for its calls' temporaries. */
#include <pthread.h>

#include "support/cuda.h"
#include "support/kernel_kinds.h"

enum { N = 20000, MIB = 1 << 20, THREADS = 6 };

/* It reads what it writes, so it needs a temporary. */
static gv_status reverse_and_add_one(gv_vec *x) {
    return GV_EVAL("x = x[::-1] + 1", x);
}

static gv_vec *ramp_on(gv_stream *stream, size_t n, int first) {
    gv_vec *x;
    OK(gv_vec_create(&x, stream, GV_I32, n) || gv_arange(x, first, 1));
    return x;
}

/* What an even number of those calls makes of a ramp. */
static void expect_ramp(const gv_vec *x, int first) {
    const int32_t *got = downloaded(x);
    for (size_t i = 0; i < gv_vec_length(x); i++)
        EXPECT(got[i] == first + (int)i, "element %zu is %d, not %d", i, got[i], first + (int)i);
}

static int rounds(void) {
    return is_emulated() || is_brief() ? 10 : 400;
}

static void *reverse_repeatedly(void *x) {
    bool is_right = true;
    for (int round = 0; round < rounds(); round++) is_right &= reverse_and_add_one(x) == GV_OK;
    return is_right ? x : NULL;
}

START_TEST(threads_on_one_stream_get_temporaries_of_their_own) {
    gv_set_jit((gv_jit_mode)_i);
    pthread_t threads[THREADS];
    void *results[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(
            pthread_create(&threads[i], NULL, reverse_repeatedly, kept(ramp_on(test_stream, N, i * N))), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], &results[i]);
    for (int i = 0; i < THREADS; i++) {
        ck_assert_ptr_nonnull(results[i]);
        expect_ramp(results[i], i * N + rounds());
    }
}
END_TEST

static int refuse_to_allocate(const char *function) {
    return strstr(function, "Malloc") ? cudaErrorMemoryAllocation : 0;
}

START_TEST(a_second_call_needs_no_memory_but_a_larger_one_does) {
    gv_vec *x = kept(ramp_on(test_stream, N, 0)), *larger = kept(ramp_on(test_stream, (size_t)2 * MIB, 0));
    OK(reverse_and_add_one(x));
    emulator.fault = refuse_to_allocate;
    FAILS(reverse_and_add_one(larger), GV_ERR_NO_MEMORY, "no room");
    OK(reverse_and_add_one(x));
    emulator.fault = NULL;
    expect_ramp(x, 2);
    expect_ramp(larger, 0);
}
END_TEST

static size_t held_on_the_card(void) {
    OK(gv_pool_trim(test_device));
    return emulator.device_bytes;
}

START_TEST(they_are_bounded_and_go_with_the_stream) {
    gv_stream *stream;
    const size_t before = held_on_the_card();
    OK(gv_stream_create(&stream, test_device));
    for (size_t n = 1000; n < (size_t)3 * MIB; n *= 3) {
        gv_vec *x = ramp_on(stream, n, 0);
        OK(reverse_and_add_one(x));
        gv_vec_free(x);
    }
    const size_t held = held_on_the_card() - before;
    gv_stream_free(stream);
    ck_assert(held > (size_t)4 * MIB && held <= (size_t)11 * MIB);
    ck_assert_uint_eq(held_on_the_card(), before);
}
END_TEST

/* The graph may run beside the stream's later calls, so it needs memory although the stream has a block. */
START_TEST(a_capture_takes_none_of_them) {
    gv_vec *x = kept(ramp_on(test_stream, N, 0));
    OK(reverse_and_add_one(x));
    const size_t before = held_on_the_card();
    begin_capture(test_stream);
    OK(reverse_and_add_one(x));
    cudaGraphExec_t graph = end_capture(test_stream);
    ck_assert_uint_ge(emulator.device_bytes, before + N * sizeof(int32_t));
    launch_and_destroy(test_stream, graph, 2);
    OK(gv_sync(test_stream)); /* CUDA reports the end of a graph only after its last run */
    ck_assert_uint_eq(held_on_the_card(), before);
    OK(reverse_and_add_one(x));
    expect_ramp(x, 4);
}
END_TEST

void add_spare_memory_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    add_test_for_each_kernel_kind(tests, threads_on_one_stream_get_temporaries_of_their_own);
    if (!is_emulated()) return;
    tcase_add_test(tests, a_second_call_needs_no_memory_but_a_larger_one_does);
    tcase_add_test(tests, they_are_bounded_and_go_with_the_stream);
    tcase_add_test(tests, a_capture_takes_none_of_them);
}
