/* How a GPU runs loops over whole arrays: their launches, waits and graphs. */
#include "support/cuda.h"
#include "support/kernel_kinds.h"

static const char counting_down[] =
    "for k in range(limit) { if (sum(x) <= 0) break; x -= 1; trace[k] = x[0] }";

START_TEST(the_host_does_not_wait_for_each_round) {
    enum { ROUNDS = 900 }; /* enough for a graph */
    gv_set_jit(GV_JIT_NEVER);
    gv_vec *x = VECTOR(GV_I32, ROUNDS, ROUNDS), *trace = new_vector(GV_I32, ROUNDS);
    const size_t waits = is_emulated() ? emulator.host_waits : 0;
    OK(GV_EVAL(counting_down, x, trace, gv_arg_int("limit", INT64_MAX)));
    ck_assert_uint_lt(gv_last_launches(), 2 * (size_t)ROUNDS);
    if (is_emulated()) ck_assert_uint_lt(emulator.host_waits - waits, ROUNDS / 10);
    HOLDS(x, 0, 0);
    ck_assert(element_at(trace, 0) == ROUNDS - 1 && element_at(trace, ROUNDS - 1) == 0);
    OK(gv_sync(test_stream));
}
END_TEST

START_TEST(a_loop_with_no_break_does_not_wait) {
    gv_set_jit(GV_JIT_NEVER);
    gv_vec *x = VECTOR(GV_I32, 0, 1000);
    const size_t waits = is_emulated() ? emulator.host_waits : 0;
    OK(GV_EVAL("for k in range(701) { x = x[::-1] + 1 }", x));
    if (is_emulated()) ck_assert_uint_eq(emulator.host_waits, waits);
    HOLDS(x, 1701, 701);
}
END_TEST

START_TEST(short_arrays_take_one_launch_for_all_rounds) {
    gv_set_jit(GV_JIT_ALWAYS);
    gv_vec *x = VECTOR(GV_I32, 0, 0), *trace = new_vector(GV_I32, 200);
    size_t launches[2];
    for (int i = 0; i < 2; i++) {
        OK(gv_fill(x, 2 + 198 * i) || GV_EVAL(counting_down, x, trace, gv_arg_int("limit", 1000)));
        launches[i] = gv_last_launches();
        HOLDS(x, 0, 0);
    }
    ck_assert(launches[0] == launches[1] && launches[0] <= 2 && element_at(trace, 99) == 100);
}
END_TEST

START_TEST(a_capture_takes_every_round) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *x = VECTOR(GV_I32, 0, 0), *trace = VECTOR(GV_I32, 9, 9, 9, 9);
    OK(GV_PREPARE(counting_down, x, trace, gv_arg_int("limit", 20)));
    begin_capture(test_stream);
    FAILS(GV_EVAL(counting_down, x, trace, gv_arg_int("limit", 1000000)), GV_ERR_UNSUPPORTED,
          "so many rounds");
    OK(gv_fill(x, 3) || GV_EVAL(counting_down, x, trace, gv_arg_int("limit", 20)));
    launch_and_destroy(test_stream, end_capture(test_stream), 2);
    OK(gv_sync(test_stream));
    HOLDS(trace, 2, 1, 0, 9);
}
END_TEST

START_TEST(a_plan_holds_a_short_loop_in_its_graph) {
    gv_set_jit((gv_jit_mode)_i);
    if (skips_case(false)) return;
    gv_vec *x = VECTOR(GV_I32, 0, 10, 20);
    gv_plan *plan = NULL;
    OK(gv_record_begin(test_stream) ||
       GV_EVAL("for k in range(4) { for j in range(k0) { x = roll(x, 1) }; x += k }", x,
               gv_arg_int("k0", 2)));
    OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan));
    ck_assert_uint_eq(gv_last_launches(), 1);
    gv_plan_free(plan);
    HOLDS(x, 16, 26, 6);
}
END_TEST

static int until_compiled(size_t done, size_t total, void *user) {
    (void)total;
    size_t *state = user; /* the count of kernels before, and the rounds when one had come */
    if (gv_compile_count() > state[0] && !state[1]) state[1] = done;
    return state[1] && done > state[1];
}

START_TEST(a_loop_takes_up_its_kernel_while_it_runs) {
    gv_vec *x = VECTOR(GV_I64, 0, 0, 0, 0, 0);
    size_t state[2] = {gv_compile_count(), 0};
    OK(gv_stream_set_progress(test_stream, until_compiled, state));
    FAILS(GV_EVAL("for k in range(10**9) { x = roll(x, 2) + 3 }", x), GV_ERR_CANCELLED, "rounds");
    ck_assert_uint_eq(gv_last_bodies() & ~(unsigned)GV_BODY_DIRECT, GV_BODY_INTERPRETER | GV_BODY_GENERATED);
    ck_assert(element_at(x, 0) == element_at(x, 4) && element_at(x, 0) > 3.0L * state[1]);
}
END_TEST

void add_loop_launches_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    tcase_add_test(tests, the_host_does_not_wait_for_each_round);
    tcase_add_test(tests, a_loop_with_no_break_does_not_wait);
    if (runs_generated_kernels()) tcase_add_test(tests, short_arrays_take_one_launch_for_all_rounds);
    add_test_for_each_kernel_kind(tests, a_capture_takes_every_round);
    add_test_for_each_kernel_kind(tests, a_plan_holds_a_short_loop_in_its_graph);
    if (runs_generated_kernels() && !is_brief())
        tcase_add_test(tests, a_loop_takes_up_its_kernel_while_it_runs);
}
