/* Ordering between streams and threads, and timers. */
#include <pthread.h>

#include "support/support.h"

enum { REPEATS = 40 };
#define SLOW ((size_t)1 << (wants_short_vectors() ? 14 : 22))

/* Leaves a long queue, at whose end the vector is all REPEATS. */
static void count_up_slowly(gv_vec *vec) {
    gv_vec *one;
    OK(gv_vec_from_host(&one, gv_vec_stream(vec), GV_F32, 1, &(float){1}));
    OK(gv_fill(vec, 0));
    for (int i = 0; i < REPEATS; i++) OK(gv_add(vec, vec, one));
    gv_vec_free(one);
}

static bool is_all(const gv_vec *vec, float value) {
    const float *elements = downloaded(vec);
    for (size_t i = 0; i < gv_vec_length(vec); i++)
        if (elements[i] != value) return false;
    return true;
}

START_TEST(a_call_waits_for_its_inputs_streams) {
    gv_vec *x = on_a_new_stream(GV_F32, SLOW), *y = new_vector(GV_F32, SLOW);
    count_up_slowly(x);
    OK(gv_copy(y, x));
    ck_assert(is_all(y, REPEATS));
}
END_TEST

START_TEST(an_inputs_stream_waits_for_the_call) {
    gv_vec *x = new_vector(GV_F32, SLOW), *y = on_a_new_stream(GV_F32, SLOW);
    OK(gv_fill(x, 2));
    count_up_slowly(y);
    OK(gv_add(y, y, x));
    OK(gv_fill(x, -1));
    ck_assert(is_all(y, REPEATS + 2));
}
END_TEST

START_TEST(a_vector_freed_in_use_is_not_reused_early) {
    gv_vec *x, *y = on_a_new_stream(GV_F32, SLOW);
    OK(gv_vec_create(&x, test_stream, GV_F32, SLOW));
    OK(gv_fill(x, 2));
    count_up_slowly(y);
    OK(gv_add(y, y, x));
    gv_vec_free(x);
    OK(gv_fill(new_vector(GV_F32, SLOW), -1));
    ck_assert(is_all(y, REPEATS + 2));
}
END_TEST

START_TEST(a_timer_spans_the_work_that_its_stream_waits_for) {
    gv_vec *x = on_a_new_stream(GV_F32, SLOW);
    gv_timer *outer, *inner;
    double outer_seconds, inner_seconds;
    OK(gv_timer_create(&outer, test_stream));
    OK(gv_timer_create(&inner, gv_vec_stream(x)));
    FAILS(gv_timer_stop(outer), GV_ERR_INVALID, "call gv_timer_start");
    OK(gv_timer_start(outer));
    FAILS(gv_timer_seconds(outer, &outer_seconds), GV_ERR_INVALID, "call gv_timer_stop");
    OK(gv_stream_wait(gv_vec_stream(x), test_stream));
    OK(gv_timer_start(inner));
    count_up_slowly(x);
    OK(gv_timer_stop(inner));
    OK(gv_stream_wait(test_stream, gv_vec_stream(x)));
    OK(gv_timer_stop(outer));
    OK(gv_timer_seconds(outer, &outer_seconds));
    OK(gv_timer_seconds(inner, &inner_seconds));
    gv_timer_free(outer);
    gv_timer_free(inner);
    ck_assert_msg(inner_seconds > 0 && outer_seconds >= inner_seconds, "%g within %g", inner_seconds,
                  outer_seconds);
}
END_TEST

static void *count_in_own_vector(void *vec) {
    gv_vec *one;
    gv_vec_from_host(&one, test_stream, GV_F32, 1, &(float){1});
    gv_fill(vec, 0);
    for (int i = 0; i < REPEATS; i++) gv_add(vec, vec, one);
    gv_vec_free(one);
    return gv_take_error(NULL) == GV_OK ? vec : NULL;
}

START_TEST(threads_share_streams) {
    enum { THREADS = 8 };
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(
            pthread_create(&threads[i], NULL, count_in_own_vector,
                           i % 2 ? on_a_new_stream(GV_F32, SLOW / 16) : new_vector(GV_F32, SLOW / 16)),
            0);
    void *results[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], &results[i]);
    for (int i = 0; i < THREADS; i++) ck_assert(results[i] && is_all(results[i], REPEATS));
}
END_TEST

START_TEST(the_default_stream_cannot_be_freed) {
    gv_vec *x;
    OK(gv_vec_from_host(&x, NULL, GV_F32, 1, &(float){3}));
    gv_stream *borrowed = gv_vec_stream(x);
    gv_stream_free(borrowed);
    gv_vec_free(x);
    OK(gv_vec_from_host(&x, NULL, GV_F32, 1, &(float){4}));
    ck_assert_ptr_eq(gv_vec_stream(kept(x)), borrowed);
    HOLDS(x, 4);
}
END_TEST

START_TEST(memory_that_is_wrapped_on_another_stream_is_still_one_variable) {
    gv_vec *x = on_a_new_stream(GV_F32, SLOW), *same;
    OK(gv_sync(gv_vec_stream(x)) ||
       gv_vec_wrap(&same, test_stream, GV_F32, SLOW, gv_vec_data(x), GV_WRAP_DEVICE));
    count_up_slowly(x);
    OK(GV_EVAL("same = x + 1; same = x * 2", same, x));
    gv_vec_free(same);
    ck_assert(is_all(x, 2 * (REPEATS + 1)));
}
END_TEST

START_TEST(an_idle_stream_says_so_and_the_cpu_has_no_native_one) {
    gv_stream *stream;
    int idle = 0;
    OK(gv_stream_create_with_priority(&stream, test_device, -1000) || gv_stream_query(stream, &idle));
    ck_assert(idle == 1 && (gv_stream_native(stream) != NULL) == on_gpu());
    FAILS(gv_stream_query(stream, NULL), GV_ERR_INVALID, "idle is NULL");
    gv_stream_free(stream);
    FAILS(gv_stream_wrap(&stream, GV_DEVICE_CPU, NULL), GV_ERR_INVALID, "no CUDA streams");
    ck_assert_ptr_null(stream);
}
END_TEST

void add_streams_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_test(tests, a_call_waits_for_its_inputs_streams);
    tcase_add_test(tests, an_inputs_stream_waits_for_the_call);
    tcase_add_test(tests, a_vector_freed_in_use_is_not_reused_early);
    tcase_add_test(tests, a_timer_spans_the_work_that_its_stream_waits_for);
    tcase_add_test(tests, threads_share_streams);
    tcase_add_test(tests, memory_that_is_wrapped_on_another_stream_is_still_one_variable);
    tcase_add_test(tests, an_idle_stream_says_so_and_the_cpu_has_no_native_one);
    tcase_add_test(tests, the_default_stream_cannot_be_freed);
}
