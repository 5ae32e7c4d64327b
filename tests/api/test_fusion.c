/* Fusion across calls, in plans and on fusing streams. */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

#include "support/dlpack.h"
#include "support/kernel_kinds.h"
#include "support/shaped.h"

static size_t queued_calls(gv_stream *stream) {
    size_t calls, launches;
    OK(gv_stream_fusion_counts(stream, &calls, &launches));
    return calls;
}

/* Ends the recording, runs the plan, and gives its launches. */
static size_t run_recording(int runs) {
    gv_plan *plan;
    size_t calls, launches;
    OK(gv_record_end(test_stream, &plan));
    for (int i = 0; i < runs; i++) OK(gv_plan_run(plan));
    OK(gv_plan_counts(plan, &calls, &launches));
    gv_plan_free(plan);
    return launches;
}

static void add_and_halve(gv_vec *y, gv_vec *x, int rounds) {
    for (int i = 0; i < rounds; i++) OK(gv_add(y, y, x) || gv_scale(y, y, 0.5));
}

START_TEST(a_hundred_calls_become_one_launch) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_F32, 1, 2, 4), *y = VECTOR(GV_F32, 0, 0, 0);
    OK(gv_record_begin(test_stream));
    add_and_halve(y, x, 50);
    const size_t launches = on_gpu() && _i == GV_JIT_NEVER ? 2 : 1; /* one brings the interpreter its code */
    ck_assert_uint_eq(run_recording(1), launches);
    HOLDS(y, 1, 2, 4);
    OK(gv_stream_set_fusion(test_stream, 1));
    for (int pass = 0; pass < 2; pass++) { /* short calls may only be fused once they come again */
        const size_t before = queued_calls(test_stream);
        add_and_halve(y, x, 50);
        ck_assert(gv_last_launches() == 0 && queued_calls(test_stream) == before);
        OK(gv_flush(test_stream));
        ck_assert_uint_eq(queued_calls(test_stream), before + 100);
    }
    ck_assert(gv_last_launches() == launches && !ran_the_wrong_kind());
    HOLDS(y, 1, 2, 4);
}
END_TEST

START_TEST(a_value_is_rounded_in_each_vector_that_it_passes) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *h = VECTOR(GV_F16, 1, 1025, 2047), *b = VECTOR(GV_I8, 100, 1, -100), *two = VECTOR(GV_I8, 2),
           *wide = new_vector(GV_F64, 3);
    OK(gv_record_begin(test_stream) || gv_scale(h, h, 1.0 / 3) || gv_scale(h, h, 3) || gv_copy(wide, h));
    OK(gv_add(b, b, b) || gv_floor_divide(b, b, two));
    ck_assert_uint_eq(run_recording(1), 1);
    HOLDS(wide, 1, 1025, 2048);
    HOLDS(b, -28, 1, 28);
}
END_TEST

START_TEST(calls_with_shapes_and_reductions_fuse) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *m = counting(GV_F32, GV_SHAPE(2, 3)), *row = VECTOR(GV_F32, 10, 20, 30),
           *sums = new_vector(GV_F32, 2);
    OK(gv_record_begin(test_stream) || gv_add(m, m, row) || GV_EVAL("m = m * index(m, axis=1)", m));
    OK(gv_negative(m, m) || GV_EVAL("sums = sum(m, axis=1)", m, sums));
    ck_assert_uint_le(run_recording(1), 2);
    HOLDS(m, -0.0L, -21, -64, -0.0L, -24, -70);
    HOLDS(sums, -85, -94);
}
END_TEST

START_TEST(empty_vectors_among_others_do_no_harm) {
    gv_vec *all[] = {VECTOR(GV_I32, 1, 2), new_vector(GV_I32, 0), VECTOR(GV_I32, 3), new_vector(GV_I32, 0)};
    OK(gv_record_begin(test_stream));
    for (size_t i = 0; i < COUNT_OF(all); i++) OK(gv_add(all[i], all[i], all[i]));
    run_recording(1);
    HOLDS(all[0], 2, 4);
    HOLDS(all[2], 6);
}
END_TEST

START_TEST(a_host_result_joins_the_calls_before_it) {
    gv_vec *x = VECTOR(GV_F32, 1, 2, 4), *y = VECTOR(GV_F32, 0, 0, 0);
    double sum = 0, least = 0;
    size_t position = 0;
    OK(gv_stream_set_fusion(test_stream, 1));
    for (int pass = 0; pass < 2; pass++) {
        OK(gv_scale(y, x, 2) || gv_add(y, y, x) || gv_sum(&sum, y));
        ck_assert(sum == 21 && (pass == 0 || gv_last_launches() == 1));
        OK(gv_negative(y, y) ||
           GV_EVAL("least = min(y); position = argmax(y + 3*x*x)", &least, x, y, &position));
        ck_assert(least == -12 && position == 2);
    }
}
END_TEST

enum { TELLING_CALLS = 18 };

static gv_status make_telling_call(int which, gv_vec *y, gv_vec *elsewhere, gv_timer *timer, gv_plan *plan,
                                   void *pinned) {
    gv_stream *stream = gv_vec_stream(y), *other = gv_vec_stream(elsewhere);
    float value = 0;
    dl_managed *tensor;
    gv_status status = GV_OK;
    switch (which) {
    case 0: return gv_flush(stream);
    case 1: return gv_sync(stream);
    case 2: return gv_stream_query(stream, &(int){0});
    case 3: return gv_download(&value, y, 1);
    case 4: return gv_upload(y, &(float){5}, 1);
    case 5: return gv_timer_start(timer);
    case 6: return gv_plan_run(plan);
    case 7: return gv_record_begin(stream) || gv_record_end(stream, NULL);
    case 8:
        if ((status = gv_vec_to_dlpack(&tensor, y, -1)) == GV_OK) tensor->deleter(tensor);
        return status;
    case 9: return !gv_vec_data(y);
    case 10: return !gv_stream_native(stream) && on_gpu();
    case 11: return gv_stream_wait(stream, other);
    case 12: return gv_stream_wait(other, stream);
    case 13: return gv_negative(elsewhere, y);
    case 14: return gv_pinned_free(pinned);
    case 15: return GV_EVAL("for k in range(2) { y = -y }", y);
    case 16: return gv_pool_trim(test_device);
    default: return gv_stream_set_fusion(stream, 0);
    }
}

START_TEST(a_call_that_could_tell_flushes_first) {
    gv_vec *y, *elsewhere = new_vector(GV_F32, 2);
    gv_stream *stream;
    OK(gv_stream_create(&stream, test_device) || gv_vec_create(&y, stream, GV_F32, 2) || !kept(y));
    gv_timer *timer;
    gv_plan *plan;
    void *pinned;
    OK(gv_timer_create(&timer, stream) || gv_record_begin(stream) || gv_record_end(stream, &plan));
    OK(gv_pinned_alloc(&pinned, stream, GV_F32, 1) || gv_stream_set_fusion(stream, 1));
    OK(gv_fill(y, 2) || gv_scale(y, y, 2.5));
    ck_assert_uint_eq(queued_calls(stream), 0);
    OK(make_telling_call(_i, y, elsewhere, timer, plan, pinned));
    ck_assert_uint_eq(queued_calls(stream), 2);
    HOLDS(y, 5, 5);
    if (_i == 13) HOLDS(elsewhere, -5, -5);
    OK(_i == 14 ? GV_OK : gv_pinned_free(pinned));
    gv_stream_free(stream);
    gv_timer_free(timer);
    gv_plan_free(plan);
}
END_TEST

START_TEST(a_refused_call_harms_none_that_are_held) {
    gv_vec *y = VECTOR(GV_I8, 1, 2), *other = VECTOR(GV_I8, 1, 2, 3);
    OK(gv_stream_set_fusion(test_stream, 1) || gv_add(y, y, y));
    const size_t before = queued_calls(test_stream);
    FAILS(gv_add(y, y, other), GV_ERR_LENGTH, "has 3 elements");
    FAILS(GV_EVAL("y = big", y, gv_arg_int("big", 1000)), GV_ERR_TYPE, "does not fit", "^");
    FAILS(gv_min(&(double){0}, new_vector(GV_I8, 0)), GV_ERR_LENGTH, "at least one element");
    OK(gv_add(y, y, y));
    ck_assert_uint_eq(queued_calls(test_stream), before);
    HOLDS(y, 4, 8);
    FAILS(gv_stream_fusion_counts(test_stream, NULL, &(size_t){0}), GV_ERR_INVALID, "calls is NULL");
    FAILS(gv_plan_counts(NULL, &(size_t){0}, &(size_t){0}), GV_ERR_INVALID, "plan is NULL");
}
END_TEST

START_TEST(a_bad_index_is_reported_once) {
    gv_vec *y = VECTOR(GV_F32, 0, 0), *table = VECTOR(GV_F32, 1, 2), *k = VECTOR(GV_I32, 0, 0);
    OK(gv_stream_set_fusion(test_stream, 1));
    for (int pass = 0; pass < 2; pass++) {
        OK(gv_arange(k, 1, 6));
        const gv_status status = GV_EVAL("y = table[k]", y, table, k);
        ck_assert(status == (on_gpu() ? GV_OK : GV_ERR_INDEX));
        FAILS(status ? status : gv_sync(test_stream), GV_ERR_INDEX, "index 7");
        OK(gv_sync(test_stream));
        HOLDS(y, 2, 0);
    }
}
END_TEST

START_TEST(memory_that_the_program_can_read_is_written_in_time) {
    float own[] = {1, 2};
    gv_vec *host, *y = VECTOR(GV_F32, 1, 2);
    OK(gv_stream_set_fusion(test_stream, 1) || gv_vec_wrap(&host, test_stream, GV_F32, 2, own, GV_WRAP_HOST));
    OK(gv_add(y, y, y) || gv_add(kept(host), host, y));
    ck_assert(own[0] == 3 && own[1] == 6);
    if (on_gpu()) return;
    const float *data = gv_vec_data(y);
    OK(gv_add(y, y, y));
    ck_assert(data[1] == 8);
}
END_TEST

/* Each way of still reaching a vector whose handle has been freed. */
START_TEST(a_store_is_kept_while_anything_can_read_it) {
    enum { VIEW, PLAN, ADDRESS, NEXT_RUN };
    gv_vec *x = VECTOR(GV_I32, 1, 2), *y = VECTOR(GV_I32, 0, 0), *t, *view = NULL;
    gv_plan *reader = NULL, *plan;
    OK(gv_vec_from_host(&t, test_stream, GV_I32, 2, (int[]){0, 0}));
    if (_i == VIEW) view = slice_of(t, 0, 2, 1);
    if (_i == PLAN) OK(gv_record_begin(test_stream) || gv_copy(y, t) || gv_record_end(test_stream, &reader));
    if (_i == ADDRESS)
        OK(gv_vec_wrap(&view, test_stream, GV_I32, 2, gv_vec_data(t), GV_WRAP_DEVICE) || !kept(view));
    OK(gv_record_begin(test_stream) || gv_add(t, x, _i == NEXT_RUN ? t : x) || gv_negative(y, t));
    gv_vec_free(t);
    OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan) || gv_plan_run(plan));
    HOLDS(y, -2, -4);
    if (reader) OK(gv_plan_run(reader));
    if (_i != NEXT_RUN) HOLDS(view ? view : y, 2, 4);
    gv_plan_free(reader);
    gv_plan_free(plan);
}
END_TEST

START_TEST(work_that_only_a_freed_vector_would_hold_is_dropped) {
    gv_vec *x = VECTOR(GV_I32, 1, 2), *t;
    const size_t bytes = memory_figure(GV_MEMORY_IN_USE);
    OK(gv_stream_set_fusion(test_stream, 1));
    for (int pass = 0; pass < 2; pass++) {
        OK(gv_vec_create(&t, test_stream, GV_I32, 2) || gv_add(t, x, x) || gv_mul(t, t, x));
        gv_vec_free(t);
        OK(gv_flush(test_stream));
    }
    ck_assert(gv_last_launches() == 0 && memory_figure(GV_MEMORY_IN_USE) == bytes);
}
END_TEST

START_TEST(what_a_stream_holds_is_bounded) {
    gv_vec *y = VECTOR(GV_I32, 0, 0), *one = VECTOR(GV_I32, 1);
    const size_t before = queued_calls(test_stream);
    OK(gv_stream_set_fusion(test_stream, 1));
    for (int i = 0; i < 5000; i++) {
        OK(gv_add(y, y, one));
        EXPECT(i >= 255 || queued_calls(test_stream) == before, "it was flushed after %d", i);
    }
    ck_assert_uint_ge(queued_calls(test_stream) - before, 3000);
    HOLDS(y, 5000, 5000);
}
END_TEST

START_TEST(a_long_plan_takes_little_memory_for_each_call) {
    const int calls = is_brief() || is_emulated() ? 10000 : 100000;
    gv_vec *x = VECTOR(GV_F32, 1, 2, 4), *y = VECTOR(GV_F32, 0, 0, 0);
    gv_plan *plan;
    const struct mallinfo2 before = mallinfo2();
    OK(gv_record_begin(test_stream));
    add_and_halve(y, x, calls / 2);
    OK(gv_record_end(test_stream, &plan));
    const struct mallinfo2 after = mallinfo2();
    ck_assert_uint_le(after.uordblks + after.hblkhd, before.uordblks + before.hblkhd + 2048 * (size_t)calls);
    OK(gv_plan_run(plan));
    gv_plan_free(plan);
    HOLDS(y, 1, 2, 4);
}
END_TEST

START_TEST(a_stream_that_had_nothing_to_fuse_fuses_again) {
    gv_vec *y = VECTOR(GV_I32, 0, 0), *one = VECTOR(GV_I32, 1);
    int calls = 0;
    OK(gv_stream_set_fusion(test_stream, 1));
    for (; calls < 300; calls++) OK(gv_add(y, y, one) || gv_flush(test_stream));
    const size_t before = queued_calls(test_stream);
    for (; queued_calls(test_stream) == before && calls < 20000; calls += 2)
        OK(gv_add(y, y, one) || gv_add(y, y, one) || gv_flush(test_stream));
    ck_assert(calls < 20000 && calls > 1000);
    HOLDS(y, calls, calls);
}
END_TEST

START_TEST(freeing_a_stream_loses_no_call) {
    gv_stream *own;
    gv_vec *y;
    OK(gv_stream_create(&own, test_device) || gv_stream_set_fusion(own, 1) ||
       gv_vec_create(&y, own, GV_F32, 1));
    OK(gv_fill(kept(y), 3) || gv_mul(y, y, y));
    gv_stream_free(own);
    HOLDS(y, 9);
}
END_TEST

static void *sync_test_stream(void *unused) {
    gv_sync(test_stream);
    return unused;
}

/* The other thread's flush may be over by then, or not have begun. */
START_TEST(a_fork_beside_a_flush_loses_no_call_in_silence) {
    gv_vec *large = new_vector(GV_F64, 1 << 22), *small = VECTOR(GV_F32, 1);
    pthread_t flusher;
    int idle = 1, status = 1;
    OK(gv_stream_set_fusion(test_stream, 1) || gv_normal(large, 1) || gv_fill(small, 5));
    ck_assert_int_eq(pthread_create(&flusher, NULL, sync_test_stream, NULL), 0);
    usleep(3000);
    const pid_t child = fork();
    if (child == 0) {
        double sum = 0;
        alarm(60);
        _exit(gv_sum(&sum, small) == GV_OK ? sum != 5
                                           : !strstr(gv_last_error(), "fork") || gv_sum(&sum, small));
    }
    OK(gv_stream_query(test_stream, &idle));
    pthread_join(flusher, NULL);
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
}
END_TEST

enum { THREADS = 6, THREAD_ROUNDS = 60 };

/* Gives NULL if a sum was wrong. */
static void *count_up(void *counter) {
    gv_vec *own, *t;
    bool is_right = gv_vec_create(&own, test_stream, GV_I32, 5) == GV_OK && gv_fill(own, 0) == GV_OK;
    for (int round = 1; round <= THREAD_ROUNDS && is_right; round++) {
        double sum = 5 * round;
        is_right = !(gv_vec_create(&t, test_stream, GV_I32, 5) || gv_fill(t, 1) || gv_add(own, own, t) ||
                     gv_add(counter, counter, t));
        gv_vec_free(t);
        if (round % 7 == 0) is_right &= gv_sum(&sum, own) == GV_OK && sum == 5 * round;
    }
    gv_vec_free(own);
    return is_right ? counter : NULL;
}

START_TEST(threads_may_share_a_fusing_stream) {
    gv_vec *counter = VECTOR(GV_I32, 0, 0, 0, 0, 0);
    pthread_t threads[THREADS];
    OK(gv_stream_set_fusion(test_stream, 1));
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_up, counter), 0);
    int right = 0;
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        right += result != NULL;
    }
    ck_assert(right == THREADS && element_at(counter, 4) == THREADS * THREAD_ROUNDS);
}
END_TEST

void add_fusion_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, end_fusion);
    add_test_for_each_kernel_kind(tests, a_hundred_calls_become_one_launch);
    add_test_for_each_kernel_kind(tests, a_value_is_rounded_in_each_vector_that_it_passes);
    add_test_for_each_kernel_kind(tests, calls_with_shapes_and_reductions_fuse);
    tcase_add_test(tests, empty_vectors_among_others_do_no_harm);
    tcase_add_test(tests, a_host_result_joins_the_calls_before_it);
    tcase_add_loop_test(tests, a_call_that_could_tell_flushes_first, 0, TELLING_CALLS);
    tcase_add_test(tests, a_refused_call_harms_none_that_are_held);
    tcase_add_test(tests, a_bad_index_is_reported_once);
    tcase_add_test(tests, memory_that_the_program_can_read_is_written_in_time);
    tcase_add_loop_test(tests, a_store_is_kept_while_anything_can_read_it, 0, 4);
    tcase_add_test(tests, work_that_only_a_freed_vector_would_hold_is_dropped);
    tcase_add_test(tests, what_a_stream_holds_is_bounded);
    tcase_add_test(tests, a_long_plan_takes_little_memory_for_each_call);
    tcase_add_test(tests, a_stream_that_had_nothing_to_fuse_fuses_again);
    tcase_add_test(tests, freeing_a_stream_loses_no_call);
    if (!on_gpu() && !is_sanitized()) tcase_add_test(tests, a_fork_beside_a_flush_loses_no_call_in_silence);
    tcase_add_test(tests, threads_may_share_a_fusing_stream);
}
