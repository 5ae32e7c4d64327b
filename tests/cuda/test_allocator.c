/* The pool of device memory: its bound, what makes it trim, and many streams. It needs the card to itself. */
#include "support/cuda.h"
#include "support/kernel_kinds.h"

static size_t eighth(void) {
    return memory_figure(GV_MEMORY_TOTAL) / 8;
}

/* Only its start is written, which leaves work in the queue. */
static gv_vec *used_block(size_t bytes) {
    gv_vec *vec, *start;
    OK(gv_vec_create(&vec, test_stream, GV_U8, bytes) || gv_vec_slice(&start, vec, 0, 64, 1) ||
       gv_fill(start, 1));
    gv_vec_free(start);
    return vec;
}

START_TEST(idle_memory_stays_within_an_eighth_of_the_card_with_no_sync) {
    gv_vec *vec = NULL;
    for (size_t bytes = eighth() / 16; bytes < 2 * eighth(); bytes += bytes / 4) {
        gv_vec *larger = used_block(bytes);
        gv_vec_free(vec);
        vec = larger;
        ck_assert_uint_le(memory_figure(GV_MEMORY_POOLED), eighth());
    }
    gv_vec_free(vec);
    ck_assert_uint_le(memory_figure(GV_MEMORY_POOLED), eighth());
}
END_TEST

/* A small vector keeps its whole page in the pool. */
START_TEST(pages_that_small_vectors_kept_go_back_once_those_are_freed) {
    enum { PAGE = 32 << 20, SMALL = 1 << 20 };
    size_t count = 2 * eighth() / PAGE;
    gv_vec **small = scratch(count * sizeof(gv_vec *)), **large = scratch(count * sizeof(gv_vec *));
    for (size_t i = 0; i < count; i++) large[i] = used_block(PAGE - SMALL), small[i] = used_block(SMALL);
    for (size_t i = 0; i < count; i++) gv_vec_free(large[i]);
    for (size_t i = 0; i < count; i++) gv_vec_free(small[i]);
    OK(gv_sync(test_stream));
    ck_assert_uint_le(memory_figure(GV_MEMORY_POOLED), eighth());
}
END_TEST

START_TEST(a_sync_keeps_idle_memory_however_much_is_in_use) {
    kept(used_block(2 * eighth()));
    OK(gv_pool_trim(test_device));
    gv_vec_free(used_block(eighth() / 4));
    OK(gv_sync(test_stream));
    ck_assert_uint_ge(memory_figure(GV_MEMORY_POOLED), eighth() / 4);
}
END_TEST

START_TEST(streams_can_be_made_from_what_the_pool_holds_of_a_full_card) {
    enum { STREAMS = 64 };
    gv_stream *streams[STREAMS];
    gv_vec *block = used_block(eighth() / 2);
    void *rest[64];
    int count = 0;
    for (size_t bytes = eighth() * 8; bytes >= 1 << 20; bytes /= 2)
        if (cudaMalloc(&rest[count], bytes) == cudaSuccess) count++;
    cudaGetLastError();
    gv_vec_free(block);
    int made = 0;
    while (made < STREAMS && gv_stream_create(&streams[made], test_device) == GV_OK) made++;
    while (count > 0) CUDA_OK(cudaFree(rest[--count]));
    ck_assert_msg(made == STREAMS, "%s", gv_last_error());
    while (made > 0) gv_stream_free(streams[--made]);
    CUDA_OK(cudaGetLastError());
}
END_TEST

static const char *const takers[] = {"cudaStreamCreateWithPriority",
                                     "cudaEventCreate",
                                     "cudaEventCreateWithFlags",
                                     "cudaHostAlloc",
                                     "cudaMemsetAsync",
                                     "cuLaunchKernelEx",
                                     "cuModuleLoadData",
                                     "cuModuleGetFunction",
                                     "cudaGraphInstantiateWithFlags",
                                     "cudaGraphLaunch"};
static const char *starved;
static bool has_refused;

static int refuse_until_trimmed(const char *function) {
    if (has_refused && strcmp(function, "cudaMemPoolTrimTo") == 0) starved = "";
    has_refused |= strcmp(function, starved) == 0;
    return strcmp(function, starved) == 0 ? cudaErrorMemoryAllocation : 0;
}

START_TEST(whatever_takes_device_memory_trims_and_tries_again) {
    numbered_source source = source_numbered(_i + 1);
    gv_stream *stream;
    gv_timer *timer;
    gv_plan *plan;
    gv_vec *x = VECTOR(GV_I32, 1, 1), *y;
    double sum = 0;
    starved = takers[_i], has_refused = false;
    emulator.fault = refuse_until_trimmed;
    gv_set_jit(GV_JIT_ALWAYS);
    OK(gv_stream_create(&stream, test_device) || gv_timer_create(&timer, stream) ||
       gv_vec_create(&y, stream, GV_I32, 2) || gv_record_begin(stream) || GV_EVAL(source.text, y, x) ||
       gv_record_end(stream, &plan) || gv_plan_run(plan));
    ck_assert_uint_eq(gv_last_bodies(), GV_BODY_GENERATED);
    OK(gv_sum(&sum, y));
    pinned_scratch(1);
    ck_assert(has_refused && sum == 2 * source.factor);
    CUDA_OK(cudaGetLastError());
    gv_plan_free(plan);
    gv_timer_free(timer);
    gv_vec_free(y);
    gv_stream_free(stream);
}
END_TEST

/* Each stream frees a vector that its queued work still reads, and the next one may get that memory. */
START_TEST(many_streams_hold_little_and_most_keep_away_from_the_pool) {
    enum { STREAMS = 400, N = 600 };
    gv_vec **totals = scratch(STREAMS * sizeof(gv_vec *));
    size_t device_bytes = is_emulated() ? emulator.device_bytes : 0,
           pool_streams = is_emulated() ? emulator.pool_streams : 0;
    for (int i = 0; i < STREAMS; i++) {
        gv_vec *x, *total = totals[i] = on_a_new_stream(GV_F32, 1);
        OK(gv_vec_create(&x, gv_vec_stream(total), GV_F32, N) || gv_fill(x, i) ||
           GV_EVAL("total = sum(x)", total, x));
        gv_vec_free(x);
    }
    for (int i = 0; i < STREAMS; i++) HOLDS(totals[i], i * N);
    if (!is_emulated()) return;
    ck_assert_uint_lt(emulator.device_bytes - device_bytes, (size_t)STREAMS * (80 << 10));
    ck_assert_uint_lt(emulator.pool_streams - pool_streams, STREAMS / 2);
}
END_TEST

/* The plan holds the address of the stream's first, small scratch. */
START_TEST(a_plan_outlasts_the_growth_of_its_streams_scratch) {
    enum { N = 5000 };
    gv_vec *total = on_a_new_stream(GV_F64, 1), *x;
    gv_stream *stream = gv_vec_stream(total);
    gv_plan *plan;
    double mixed = 0;
    OK(gv_vec_create(&x, stream, GV_F32, N) || gv_arange(kept(x), 0, 1) || gv_record_begin(stream) ||
       GV_EVAL("total = sum(x)", total, x) || gv_record_end(stream, &plan));
    OK(GV_EVAL("mixed = min(x) + max(x) + argmax(x) + argmin(-x) + mean(x)", x, &mixed) || gv_plan_run(plan));
    gv_plan_free(plan);
    ck_assert(mixed == 3.5 * (N - 1));
    HOLDS(total, N * (N - 1.0L) / 2);
}
END_TEST

static void trim(void) {
    free_test_objects();
    OK(gv_pool_trim(test_device));
}

void add_allocator_tests(TCase *tests) {
    if (!on_gpu()) return;
    tcase_add_checked_fixture(tests, use_cuda, trim);
    tcase_add_test(tests, many_streams_hold_little_and_most_keep_away_from_the_pool);
    tcase_add_test(tests, a_plan_outlasts_the_growth_of_its_streams_scratch);
    if (is_brief()) return;
    tcase_add_test(tests, idle_memory_stays_within_an_eighth_of_the_card_with_no_sync);
    tcase_add_test(tests, a_sync_keeps_idle_memory_however_much_is_in_use);
    if (on_real_gpu()) tcase_add_test(tests, pages_that_small_vectors_kept_go_back_once_those_are_freed);
    if (on_real_gpu()) tcase_add_test(tests, streams_can_be_made_from_what_the_pool_holds_of_a_full_card);
    if (is_emulated() && runs_generated_kernels())
        tcase_add_loop_test(tests, whatever_takes_device_memory_trims_and_tries_again, 0,
                            (int)COUNT_OF(takers));
}
