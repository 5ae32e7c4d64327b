/* Recording and replaying. */
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/random_program.h"
#include "support/shaped.h"

static gv_plan *end_recording(void) {
    gv_plan *plan;
    OK(gv_record_end(test_stream, &plan));
    return plan;
}

static void run_and_free(gv_plan *plan, int runs) {
    for (int i = 0; i < runs; i++) OK(gv_plan_run(plan));
    gv_plan_free(plan);
}

START_TEST(recording_runs_nothing_and_takes_scalars_by_value) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_F32, 1, 2, 3), *step = VECTOR(GV_F32, 10), *total = VECTOR(GV_F64, 0);
    double factor = 2;
    OK(gv_record_begin(test_stream));
    OK(gv_add(x, x, step) || GV_EVAL("x = x * factor; total = total + sum(x)", x, factor, total));
    gv_plan *plan = end_recording();
    HOLDS(x, 1, 2, 3);
    OK(gv_plan_run(plan));
    ck_assert(gv_last_launches() == (on_gpu() ? 1 : 2) &&
              (_i != GV_JIT_ALWAYS || !has_nvrtc() || gv_last_bodies() & GV_BODY_GENERATED));
    HOLDS(x, 22, 24, 26);
    OK(gv_fill(step, -22));
    run_and_free(plan, 1);
    HOLDS(x, 0, 4, 8);
    HOLDS(total, 84);
}
END_TEST

/* These have kept vectors, spills and programs too long for a kernel's parameters. */
START_TEST(random_programs_give_the_same_bits_from_a_plan) {
    for (int trial = 0; trial < (is_brief() ? 8 : on_gpu() ? 40 : 300); trial++) {
        const random_program *program = new_random_program(1 + (int)random_below(trial % 4 ? 14 : 200));
        void *want[PROGRAM_VARIABLES], *got[PROGRAM_VARIABLES];
        gv_set_jit(GV_JIT_NEVER);
        run_fused(program, want);
        run_planned(program, got);
        expect_same_results(program, got, want, "planned");
        free_test_objects();
    }
}
END_TEST

START_TEST(thousands_of_calls_and_vectors_fit_and_are_kept_alive) {
    const int count = is_brief() ? 60 : 3000;
    gv_vec *total = VECTOR(GV_I64, 0, 0);
    size_t before = memory_figure(GV_MEMORY_IN_USE);
    OK(gv_record_begin(test_stream));
    for (int i = 0; i < count; i++) {
        gv_vec *own;
        OK(gv_vec_create(&own, test_stream, GV_I64, 2) || gv_arange(own, i, 1) || gv_add(total, total, own));
        gv_vec_free(own);
    }
    gv_plan *plan = end_recording();
    ck_assert_uint_eq(memory_figure(GV_MEMORY_IN_USE), before + (size_t)count * 16);
    run_and_free(plan, 2);
    HOLDS(total, count * (count - 1.0L), count * (count + 1.0L));
    ck_assert_uint_eq(memory_figure(GV_MEMORY_IN_USE), before);
}
END_TEST

START_TEST(a_plan_outlives_its_stream_and_is_ordered_with_others) {
    enum { N = 5000 };
    gv_stream *own;
    gv_vec *x = new_vector(GV_F32, N), *y;
    gv_plan *plan;
    OK(gv_stream_create(&own, test_device) || gv_vec_create(&y, own, GV_F32, N) || gv_fill(kept(y), 0));
    OK(gv_record_begin(own) || gv_stream_wait(own, test_stream) || gv_add(y, y, x) ||
       gv_record_end(own, &plan));
    gv_stream_free(own);
    for (int i = 1; i <= 4; i++) OK(gv_fill(x, i) || gv_plan_run(plan));
    gv_plan_free(plan);
    OK(gv_fill(x, -1) || gv_sync(test_stream));
    ck_assert(element_at(y, 0) == 10 && element_at(y, N - 1) == 10);
}
END_TEST

START_TEST(plans_nest_and_may_be_empty_or_overlap) {
    gv_vec *x = VECTOR(GV_I32, 1, 1, 1, 1), *head = slice_of(x, 0, 3, 1), *tail = slice_of(x, 1, 3, 1),
           *none = new_vector(GV_I32, 0);
    OK(gv_record_begin(test_stream));
    run_and_free(end_recording(), 1);
    OK(gv_record_begin(test_stream) || gv_add(tail, tail, head) || gv_negative(none, none));
    OK(GV_EVAL("old = x; x = x + 1; x = old + (sum(x) - sum(old) - 4)", x));
    gv_plan *inner = end_recording();
    OK(gv_record_begin(test_stream));
    run_and_free(inner, 2);
    run_and_free(end_recording(), 1);
    HOLDS(x, 1, 3, 4, 4);
}
END_TEST

/* Runs of independent calls, between calls that read, overwrite or interleave with theirs. */
START_TEST(independent_calls_keep_their_order_with_the_rest) {
    enum { PARTS = 40, N = 300 };
    gv_vec *all = new_vector(GV_I32, (size_t)PARTS * N), *step = VECTOR(GV_I32, 0),
           *none = new_vector(GV_I32, 0);
    OK(gv_fill(all, 0) || gv_record_begin(test_stream) || gv_fill(step, 1));
    for (size_t round = 0; round < 4; round++) {
        for (size_t i = 0; i < PARTS; i++) {
            gv_vec *part = round % 2 ? slice_of(all, i, N, PARTS) : slice_of(all, i * N, N, 1);
            OK(round == 2 ? gv_mul(part, part, part) : gv_add(part, part, step));
        }
        if (round != 1) OK(gv_add(step, step, step));
        for (size_t i = 0; i < PARTS && round == 0; i++) OK(gv_negative(none, none));
    }
    run_and_free(end_recording(), 2);
    const int32_t *got = downloaded(all);
    for (int i = 0; i < PARTS * N; i++) EXPECT(got[i] == 16 * 16 + 4, "element %d is %d", i, got[i]);
}
END_TEST

static gv_status make_waiting_call(int which, gv_vec *x, gv_vec *host, gv_vec *elsewhere, gv_timer *timer) {
    double value = 0;
    gv_vec *made;
    struct DLManagedTensorVersioned *tensor;
    switch (which) {
    case 0: return gv_sum(&value, x);
    case 1: return GV_EVAL("value = max(x)", x, &value);
    case 2: return gv_add(x, x, host);
    case 3: return gv_upload(x, &value, 1);
    case 4: return gv_download(&value, x, 1);
    case 5: return gv_download_async(gv_vec_data(host), x, 1);
    case 6: return gv_vec_from_host(&made, test_stream, GV_F64, 1, &value);
    case 7: return gv_sync(test_stream);
    case 8: return gv_timer_start(timer);
    case 9: return gv_add(elsewhere, elsewhere, x);
    case 10: return gv_stream_wait(gv_vec_stream(elsewhere), test_stream);
    case 11: return gv_vec_to_dlpack(&tensor, x, 0);
    default: return gv_pinned_free(gv_vec_data(host));
    }
}

START_TEST(a_call_that_would_wait_fails_and_so_does_the_recording) {
    gv_stream *other;
    gv_timer *timer;
    gv_vec *x = VECTOR(GV_F64, 1), *host = vector_in(PINNED, GV_F64, 1, &(double){2}), *elsewhere;
    OK(gv_stream_create(&other, test_device) || gv_vec_create(&elsewhere, other, GV_F64, 1) ||
       gv_timer_create(&timer, test_stream));
    OK(gv_record_begin(test_stream) || gv_negative(x, x));
    FAILS(make_waiting_call(_i, x, host, kept(elsewhere), timer), GV_ERR_UNSUPPORTED, "is recording a plan");
    gv_plan *plan = (gv_plan *)x;
    FAILS(gv_record_end(test_stream, &plan), GV_ERR_UNSUPPORTED, "a call failed during the recording",
          "is recording a plan");
    ck_assert_ptr_null(plan);
    gv_timer_free(timer);
    gv_stream_free(other);
    HOLDS(x, 1);
}
END_TEST

static void *fail_alone(void *unused) {
    gv_negative(NULL, NULL);
    return unused;
}

static void *join_in_and_fail(void *x) {
    gv_negative(x, x);
    return fail_alone(NULL);
}

START_TEST(any_failure_of_a_thread_that_takes_part_fails_the_recording) {
    gv_vec *x = VECTOR(GV_I8, 1);
    gv_plan *plan;
    OK(gv_record_begin(test_stream));
    FAILS(GV_EVAL("x = big", x, gv_arg_int("big", 1000)), GV_ERR_TYPE, "does not fit");
    FAILS(gv_negative(x, NULL), GV_ERR_INVALID, "x is NULL");
    FAILS(gv_record_end(test_stream, &plan), GV_ERR_TYPE, "does not fit");
    OK(gv_record_begin(test_stream));
    run_with_stack(1 << 20, join_in_and_fail, x);
    FAILS(gv_record_end(test_stream, &plan), GV_ERR_INVALID, "gv_negative: out is NULL");
    OK(gv_record_begin(test_stream) || gv_negative(x, x));
    run_with_stack(1 << 20, fail_alone, NULL);
    run_and_free(end_recording(), 1);
    HOLDS(x, -1);
}
END_TEST

START_TEST(misuse_is_refused_and_a_recording_can_be_dropped) {
    gv_vec *x = VECTOR(GV_F32, 1), *y;
    gv_plan *plan;
    size_t before = memory_figure(GV_MEMORY_IN_USE);
    FAILS(gv_record_begin(NULL), GV_ERR_INVALID, "gv_stream_create");
    FAILS(gv_record_end(NULL, &plan), GV_ERR_INVALID, "gv_stream_create");
    FAILS(gv_record_end(test_stream, NULL), GV_ERR_INVALID, "is not recording");
    FAILS(gv_plan_run(NULL), GV_ERR_INVALID, "plan is NULL");
    gv_plan_free(NULL);
    OK(gv_record_begin(test_stream) || gv_negative(x, x));
    FAILS(gv_record_begin(test_stream), GV_ERR_INVALID, "already recording");
    OK(gv_record_end(test_stream, NULL));
    HOLDS(x, 1);
    gv_stream *own;
    OK(gv_stream_create(&own, test_device) || gv_vec_create(&y, own, GV_F32, 9) || gv_record_begin(own) ||
       gv_fill(y, 1));
    gv_vec_free(y);
    gv_stream_free(own);
    ck_assert_uint_eq(memory_figure(GV_MEMORY_IN_USE), before);
}
END_TEST

static void drop_any_recording(void) {
    gv_record_end(test_stream, NULL);
}

/* Blocks of one kind are independent, and each meets every block of the other. */
START_TEST(calls_on_blocks_of_rows_and_of_columns_keep_their_order) {
    enum { BLOCKS = 20, SIDE = 2 * BLOCKS };
    gv_vec *m = counting(GV_I32, GV_SHAPE(SIDE, SIDE)), *row = counting(GV_I32, GV_SHAPE(SIDE));
    OK(gv_record_begin(test_stream));
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < BLOCKS; i++) {
            gv_vec *block = axis_slice_of(m, round % 2, 2 * i, 2, 1);
            OK(round % 2 ? gv_scale(block, block, 3) : gv_add(block, block, row));
        }
    }
    run_and_free(end_recording(), 1);
    const int32_t *got = downloaded(m);
    for (int i = 0; i < SIDE * SIDE; i++)
        EXPECT(got[i] == 3 * i + 4 * (i % SIDE), "element %d is %d", i, got[i]);
}
END_TEST

void add_plans_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, drop_any_recording);
    add_test_for_each_kernel_kind(tests, recording_runs_nothing_and_takes_scalars_by_value);
    tcase_add_test(tests, random_programs_give_the_same_bits_from_a_plan);
    tcase_add_test(tests, thousands_of_calls_and_vectors_fit_and_are_kept_alive);
    tcase_add_test(tests, a_plan_outlives_its_stream_and_is_ordered_with_others);
    tcase_add_test(tests, independent_calls_keep_their_order_with_the_rest);
    tcase_add_test(tests, plans_nest_and_may_be_empty_or_overlap);
    tcase_add_loop_test(tests, a_call_that_would_wait_fails_and_so_does_the_recording, 0, 13);
    tcase_add_test(tests, any_failure_of_a_thread_that_takes_part_fails_the_recording);
    tcase_add_test(tests, misuse_is_refused_and_a_recording_can_be_dropped);
    tcase_add_test(tests, calls_on_blocks_of_rows_and_of_columns_keep_their_order);
}
