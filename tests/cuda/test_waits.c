/* How calls wait for the device: under no lock, and each for its own results. */
#include <pthread.h>

#include "cuda/driver/gpu.h"
#include "runtime/handles.h"
#include "support/cuda.h"
#include "support/dlpack.h"
#include "support/kernel_kinds.h"

static gvi_gpu_queue *watched;
static const char *waited_under_a_lock;
static int waits, queries;

static bool is_held(pthread_mutex_t *lock) {
    return pthread_mutex_trylock(lock) != 0 || pthread_mutex_unlock(lock) != 0;
}

static int watch(const char *function) {
    bool may_wait = strstr(function, "Synchronize") || strstr(function, "ModuleLoad") ||
                    strstr(function, "ModuleUnload") || strstr(function, "Host");
    bool is_query = strcmp(function, "cuStreamQuery") == 0;
    waits += may_wait;
    queries += is_query;
    if ((may_wait || is_query) && (is_held(&watched->lock) || is_held(&watched->gpu->lock)))
        waited_under_a_lock = function;
    return 0;
}

static gv_vec *watch_a_new_stream(size_t n) {
    gv_vec *x = on_a_new_stream(GV_F32, n);
    watched = gvi_gpu_queue_of(x->stream->queue);
    waited_under_a_lock = NULL;
    waits = queries = 0;
    emulator.fault = watch;
    return x;
}

START_TEST(no_lock_is_held_while_waiting_for_the_device) {
    enum { N = 600 };
    gv_vec *x = watch_a_new_stream(N), *host, *exported;
    gv_stream *stream = gv_vec_stream(x);
    gv_plan *plan;
    dl_managed *tensor;
    double sum, twice;
    OK(gv_fill(x, 1) || gv_sum(&sum, x) || GV_EVAL("twice = 2 * sum(x)", x, &twice));
    OK(gv_vec_wrap(&host, stream, GV_F32, N, scratch(N * sizeof(float)), GV_WRAP_HOST) ||
       gv_copy(kept(host), x));
    OK(GV_EVAL("x = host * sum(x) - max(host)", x, host) || GV_PREPARE("x = x * x - x", x));
    OK(gv_record_begin(stream) || GV_EVAL("x = x - min(x) + max(x)", x) || gv_record_end(stream, &plan) ||
       gv_plan_run(plan));
    gv_plan_free(plan);
    begin_capture(stream);
    OK(GV_EVAL("x = x + min(x)", x));
    launch_and_destroy(stream, end_capture(stream), 1);
    OK(gv_vec_create(&exported, stream, GV_F32, 1) || gv_vec_to_dlpack(&tensor, exported, 1));
    gv_vec_free(exported);
    tensor->deleter(tensor);
    OK(gv_pool_trim(test_device));
    emulator.fault = NULL;
    ck_assert_msg(!waited_under_a_lock, "%s", waited_under_a_lock);
    ck_assert(waits > 5 && sum == N && twice == 2 * N && element_at(x, 0) == 2 * (N - 1));
}
END_TEST

/* Under Windows the driver may hold launches back until then. */
START_TEST(a_wait_for_a_result_queries_the_stream_once) {
    gv_vec *x = watch_a_new_stream(3);
    double sum;
    OK(gv_fill(x, 2) || gv_sum(&sum, x));
    emulator.fault = NULL;
    ck_assert(queries == 1 && sum == 6);
}
END_TEST

enum { THREADS = 6 };

static void *sum_again_and_again(void *x) {
    bool right = true;
    for (int round = 0; round < (is_emulated() || is_brief() ? 40 : 2000); round++) {
        double sum = 0, scaled = 0;
        right &= gv_sum(&sum, x) == GV_OK && sum == (double)gv_vec_length(x) &&
                 GV_EVAL("scaled = sum(x) * round", gv_arg_vec("x", x), round, &scaled) == GV_OK &&
                 scaled == sum * round;
    }
    return right ? x : NULL;
}

START_TEST(threads_that_wait_on_one_stream_get_their_own_results) {
    pthread_t threads[THREADS];
    void *results[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        gv_vec *x = new_vector(GV_F32, 100 + 700 * i);
        OK(gv_fill(x, 1));
        ck_assert_int_eq(pthread_create(&threads[i], NULL, sum_again_and_again, x), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], &results[i]);
    for (int i = 0; i < THREADS; i++) ck_assert_ptr_nonnull(results[i]);
}
END_TEST

void add_waits_tests(TCase *tests) {
    if (!on_gpu()) return;
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    tcase_add_test(tests, threads_that_wait_on_one_stream_get_their_own_results);
    if (!is_emulated()) return;
    tcase_add_test(tests, no_lock_is_held_while_waiting_for_the_device);
    tcase_add_test(tests, a_wait_for_a_result_queries_the_stream_once);
}
