/* Independent calls on many vectors, which share a launch; and when a GPU starts a fused call. */
#include "support/cuda.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/shaped.h"

enum { TENSORS = 90 };

typedef struct {
    gv_vec *weights[TENSORS], *gradients[TENSORS], *squares, *scale;
} model;

/* Some take several blocks, some start off a tile, and some have two axes. */
static model new_model(void) {
    model made = {.squares = new_vector(GV_F64, TENSORS), .scale = new_vector(GV_F32, 1)};
    for (size_t i = 0; i < TENSORS; i++) {
        const size_t n = i % 30 == 7 ? (wants_short_vectors() ? 9000 : 3000000) + 2 * i : 4 + 14 * i;
        made.weights[i] = slice_of(new_vector(GV_F32, n + 3), i % 4, n, 1);
        made.gradients[i] = new_vector(GV_F32, n);
        OK(gv_uniform(made.weights[i], i) || gv_normal(made.gradients[i], i));
        if (i % 5) continue;
        made.weights[i] = reshaped(made.weights[i], GV_SHAPE(2, n / 2));
        made.gradients[i] = reshaped(made.gradients[i], GV_SHAPE(2, n / 2));
    }
    return made;
}

static void take_step(const model *all) {
    gv_vec *squares = all->squares, *scale = all->scale;
    for (size_t i = 0; i < TENSORS; i++)
        OK(GV_EVAL("own = sum(g * g)", gv_arg_vec("own", slice_of(squares, i, 1, 1)),
                   gv_arg_vec("g", all->gradients[i])));
    OK(GV_EVAL("scale = min(1, 10 / sqrt(sum(squares)))", scale, squares));
    for (size_t i = 0; i < TENSORS; i++) {
        gv_vec *w = all->weights[i], *g = all->gradients[i];
        OK(gv_mul(g, g, scale) || gv_axpy(w, -0.01 * (double)i, g));
    }
    for (size_t i = 0; i < TENSORS; i++) OK(GV_EVAL("w /= max(w)", gv_arg_vec("w", all->weights[i])));
}

START_TEST(many_tensors_take_a_few_launches_and_give_the_same_bits) {
    gv_set_jit(GV_JIT_NEVER);
    const model want = new_model(), got = new_model();
    for (int step = 0; step < 2; step++) take_step(&want);
    gv_set_jit(GV_JIT_ALWAYS);
    size_t calls, launches = 0;
    if (_i == 0) {
        gv_plan *plan;
        OK(gv_record_begin(test_stream));
        take_step(&got);
        OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan) || gv_plan_run(plan));
        OK(gv_plan_counts(plan, &calls, &launches));
        ck_assert_uint_eq(calls, 4 * TENSORS + 1);
        gv_plan_free(plan);
    }
    for (int step = 0; step < 2 * _i; step++) {
        OK(gv_stream_set_fusion(test_stream, 1));
        take_step(&got);
        OK(gv_stream_set_fusion(test_stream, 0));
        launches = gv_last_launches();
    }
    ck_assert_uint_le(launches, 8);
    ck_assert(same_bits(got.squares, want.squares));
    for (size_t i = 0; i < TENSORS; i++) ck_assert(same_bits(got.weights[i], want.weights[i]));
}
END_TEST

/* Each window overlaps the ninth before it. */
START_TEST(calls_that_depend_on_one_another_share_no_launch) {
    enum { CALLS = 40, APART = 9 };
    gv_vec *all = new_vector(GV_I32, (size_t)100 * APART);
    gv_plan *plan;
    gv_set_jit(GV_JIT_ALWAYS);
    OK(gv_fill(all, 1) || gv_record_begin(test_stream));
    for (size_t i = 0; i < CALLS; i++) {
        gv_vec *window = slice_of(all, i % APART * 100, 99 - i, 1);
        OK(gv_add(window, window, window));
    }
    size_t calls, launches;
    OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan) || gv_plan_counts(plan, &calls, &launches));
    gv_plan_free(plan);
    ck_assert(launches == (CALLS + APART - 1) / APART && element_at(all, 0) == 32 &&
              element_at(all, 800) == 16);
}
END_TEST

/* The interpreter would take longer over these than their built-in kernels do. */
START_TEST(a_plan_runs_costly_calls_apart_until_they_are_compiled) {
    gv_vec *y = VECTOR(GV_F64, 0.5L, 2);
    gv_plan *plan;
    size_t calls, launches;
    OK(gv_record_begin(test_stream) || gv_fill(y, 1) || gv_lgamma(y, y) || gv_erfc(y, y) || gv_tgamma(y, y));
    OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan) || gv_plan_counts(plan, &calls, &launches));
    ck_assert(launches == 4 && gv_last_bodies() == GV_BODY_DIRECT);
    for (long rounds = 0; gv_last_bodies() != GV_BODY_GENERATED; keep_trying(&rounds))
        OK(gv_plan_run(plan) || gv_sync(test_stream));
    OK(gv_plan_counts(plan, &calls, &launches));
    ck_assert_uint_eq(launches, 1);
    gv_plan_free(plan);
    HOLDS(y, 1, 1);
}
END_TEST

START_TEST(held_calls_are_captured_by_a_flush) {
    gv_vec *y;
    gv_stream *stream;
    OK(gv_stream_create(&stream, test_device) || gv_vec_create(&y, stream, GV_I32, 2));
    OK(gv_stream_set_fusion(stream, 1) || gv_fill(kept(y), 1));
    for (int pass = 0; pass < 2; pass++) {
        begin_capture(stream);
        OK(gv_add(y, y, y) || gv_add(y, y, y));
        FAILS(gv_sum(&(double){0}, y), GV_ERR_UNSUPPORTED, "being captured");
        OK(gv_add(y, y, y) || gv_flush(stream));
        launch_and_destroy(stream, end_capture(stream), 2);
    }
    gv_stream_free(stream);
    HOLDS(y, 4096, 4096);
}
END_TEST

START_TEST(freed_vectors_give_way_to_new_ones) {
    gv_vec *y = VECTOR(GV_F32, 0), *elsewhere = on_a_new_stream(GV_F32, 1), *t, *large;
    const size_t total = memory_figure(GV_MEMORY_TOTAL), before = memory_figure(GV_MEMORY_IN_USE);
    OK(gv_stream_set_fusion(test_stream, 1));
    for (int i = 0; i < 40; i++) {
        OK(gv_vec_create(&t, test_stream, GV_F32, total / 16 / sizeof(float)) ||
           gv_vec_slice(&large, t, 0, 1, 1));
        OK(gv_fill(large, i) || gv_add(y, y, large));
        gv_vec_free(t), gv_vec_free(large);
        ck_assert_uint_le(memory_figure(GV_MEMORY_IN_USE) - before, total / 4);
    }
    OK(gv_vec_create(&t, test_stream, GV_U8, total / 16) || gv_vec_slice(&large, t, 0, 1, 1) ||
       gv_fill(large, 0));
    gv_vec_free(t), gv_vec_free(large);
    OK(gv_vec_create(&large, gv_vec_stream(elsewhere), GV_U8, total - total / 32) ||
       gv_stream_set_fusion(test_stream, 0));
    gv_vec_free(large);
    HOLDS(y, 780);
}
END_TEST

START_TEST(freed_vectors_give_way_to_a_held_calls_temporaries) {
    enum { N = 1 << 14 };
    gv_vec *y = counting(GV_F32, GV_SHAPE(N)), *t, *ballast;
    OK(gv_vec_create(&t, test_stream, GV_F32, N) || gv_fill(t, 1) || gv_sync(test_stream) ||
       gv_pool_trim(test_device));
    OK(gv_vec_create(&ballast, test_stream, GV_U8, memory_figure(GV_MEMORY_FREE) - N));
    OK(gv_stream_set_fusion(test_stream, 1) || gv_add(y, y, t));
    gv_vec_free(t);
    OK(GV_EVAL("y = y[::-1]", y) || gv_stream_set_fusion(test_stream, 0));
    gv_vec_free(ballast);
    ck_assert(element_at(y, 0) == N);
}
END_TEST

static int launches_until_failure;

static int fail_later_launches(const char *function) {
    return strcmp(function, "cuLaunchKernelEx") == 0 && --launches_until_failure < 0 &&
                   launches_until_failure >= -2
               ? cudaErrorMemoryAllocation
               : 0;
}

START_TEST(a_fused_call_that_fails_halfway_is_not_run_again) {
    gv_vec *y = VECTOR(GV_I32, 0, 0), *z = VECTOR(GV_I32, 0, 0), *one = VECTOR(GV_I32, 1);
    gv_set_jit(GV_JIT_NEVER);
    OK(gv_stream_set_fusion(test_stream, 1));
    for (int pass = 0; pass < 2; pass++) {
        OK(gv_add(y, y, one) || gv_add(y, y, one) || GV_EVAL("z = y[::-1]", y, z));
        launches_until_failure = 1;
        emulator.fault = pass ? fail_later_launches : NULL;
        ck_assert_int_eq(gv_flush(test_stream), pass ? GV_ERR_DEVICE : GV_OK);
    }
    OK(gv_stream_set_fusion(test_stream, 0));
    HOLDS(y, 4, 4);
}
END_TEST

void add_batches_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    if (runs_generated_kernels())
        tcase_add_loop_test(tests, many_tensors_take_a_few_launches_and_give_the_same_bits, 0, 2);
    if (runs_generated_kernels()) tcase_add_test(tests, calls_that_depend_on_one_another_share_no_launch);
    if (runs_generated_kernels() && !is_brief())
        tcase_add_test(tests, a_plan_runs_costly_calls_apart_until_they_are_compiled);
    tcase_add_test(tests, held_calls_are_captured_by_a_flush);
    if (!is_emulated()) return; /* the rest fill the card, which other suites share, or make it fail */
    tcase_add_test(tests, freed_vectors_give_way_to_new_ones);
    tcase_add_test(tests, freed_vectors_give_way_to_a_held_calls_temporaries);
    tcase_add_test(tests, a_fused_call_that_fails_halfway_is_not_run_again);
}
