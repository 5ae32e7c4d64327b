/* Under GV_JIT=auto, calls go on while their kernels are compiled. */
#include <signal.h>

#include "cuda/kernels/tuning.h"
#include "support/child.h"
#include "support/kernel_kinds.h"

/* The stand-in is held, so that a call that waited for it would never return. */
static void hold_compiler(bool is_held) {
    if (is_emulated()) emulator.compiler->is_held = is_held;
}

static bool is_in_compiler(void) {
    return !is_emulated() || emulator.compiler->compiles > 0;
}

START_TEST(a_hot_pass_is_interpreted_until_it_is_compiled_once) {
    gv_vec *x = VECTOR(GV_I64, 0, 0), *other = VECTOR(GV_I64, 5, 6);
    size_t before = gv_compile_count();
    long calls = 0;
    hold_compiler(true);
    for (int while_held = 0; gv_compile_count() == before; keep_trying(&calls)) {
        OK(GV_EVAL("x = (x + step) & 0xffffffffff", x, gv_arg_int("step", calls % 2)));
        if (is_in_compiler() && ++while_held == 100) hold_compiler(false);
        ck_assert(while_held >= 100 || gv_last_bodies() == GV_BODY_INTERPRETER);
    }
    ck_assert_int_gt(calls, 1000);
    OK(GV_EVAL("other = (other + 7) & 255", other)); /* the same pass, under other names and values */
    ck_assert(gv_last_bodies() == GV_BODY_GENERATED && gv_compile_count() == before + 1);
    HOLDS(x, calls >> 1, calls >> 1);
    HOLDS(other, 12, 13);
}
END_TEST

/* Every other call takes the vector backwards, so that they are not fused. */
static gv_plan *plan_of(const char *const *sources, size_t count, gv_vec *x) {
    gv_plan *plan;
    gv_vec *views[] = {x, slice_of(x, gv_vec_length(x) - 1, gv_vec_length(x), -1)};
    OK(gv_record_begin(test_stream));
    for (size_t i = 0; i < count; i++) OK(GV_EVAL(sources[i], gv_arg_vec("x", views[i % 2])));
    OK(gv_record_end(test_stream, &plan));
    return plan;
}

START_TEST(a_hot_plan_runs_on_until_all_its_kernels_are_compiled) {
    static const char *const sources[] = {"x = (x ^ 0) + 1", "x = (x | 0) + 2", "x = (x << 0) + 3"};
    gv_vec *x = VECTOR(GV_I64, 0, 5);
    gv_plan *plan = plan_of(sources, COUNT_OF(sources), x);
    size_t before = gv_compile_count();
    long runs = 0;
    hold_compiler(true);
    int while_held = 0;
    do {
        OK(gv_plan_run(plan));
        if (is_in_compiler() && ++while_held == 100) hold_compiler(false);
    } while (keep_trying(&runs), gv_last_bodies() != GV_BODY_GENERATED);
    ck_assert(while_held >= 100 && gv_compile_count() == before + COUNT_OF(sources));
    gv_plan_free(plan);
    HOLDS(x, 6 * runs, 6 * runs + 5);
}
END_TEST

START_TEST(a_short_plan_whose_passes_were_compiled_apart_gets_a_single_block_kernel) {
    static const char *const source = "x = x + (max(x >> 0) - min(x & -1) - 2)";
    gv_vec *x = VECTOR(GV_I32, 0, 3);
    OK(GV_PREPARE(source, gv_arg_vec("x", new_vector(GV_I32, GVI_SINGLE_BLOCK_LENGTH + 1))));
    gv_plan *plan = plan_of(&source, 1, x);
    size_t apart = gv_compile_count();
    long runs = 0;
    for (; gv_compile_count() == apart; keep_trying(&runs)) {
        OK(gv_plan_run(plan));
        ck_assert_uint_eq(gv_last_bodies(), GV_BODY_GENERATED);
    }
    size_t launches = is_emulated() ? emulator.kernels_run : 0;
    OK(gv_plan_run(plan));
    ck_assert(!is_emulated() || emulator.kernels_run == launches + 1);
    gv_plan_free(plan);
    HOLDS(x, runs + 1, runs + 4);
}
END_TEST

/* The first compilation runs out of memory, or is killed, and the next is asked for or comes by itself. */
START_TEST(a_compilation_that_failed_for_want_of_memory_is_tried_again) {
    static const char *const sources[] = {"x = -x * 1", "x = ~x + 1", "x = 0 - (x | 0)", "x = 0 - (x ^ 0)"};
    bool is_asked = _i % 2;
    gv_vec *x = VECTOR(GV_I64, 0, 0);
    emulator.compiler->countdown = 2;
    emulator.compiler->is_fatal = _i / 2;
    if (is_asked) gv_set_jit(GV_JIT_ALWAYS);
    long calls = 0;
    do OK(GV_EVAL(sources[_i], x));
    while (keep_trying(&calls), gv_last_bodies() != GV_BODY_GENERATED);
    ck_assert(emulator.compiler->has_failed && emulator.compiler->compiles == 2 && (!is_asked || calls == 2));
}
END_TEST

START_TEST(a_helper_that_was_killed_while_idle_is_started_again) {
    gv_vec *x = VECTOR(GV_I32, 1, 2);
    OK(GV_PREPARE("x = x * x * 3", x));
    pid_t first = emulator.compiler->process;
    ck_assert(first > 0 && first != getpid() && kill(first, SIGKILL) == 0);
    for (long rounds = 10000; !has_ended(first);) keep_trying(&rounds);
    OK(GV_PREPARE("x = x * x * x * 5", x) || GV_EVAL("x = x * x * x * 5", x));
    ck_assert(gv_last_bodies() == GV_BODY_GENERATED && emulator.compiler->process != first);
    HOLDS(x, 5, 40);
}
END_TEST

/* Loading waits for the whole card, so it is put off while another stream has work. */
START_TEST(a_kernel_is_loaded_when_the_streams_are_idle) {
    static const char source[] = "x = (x & x) + 1";
    gv_vec *x = VECTOR(GV_I32, 0, 0), *elsewhere = on_a_new_stream(GV_I32, 2);
    emulate_lazily();
    OK(gv_fill(elsewhere, 1));
    size_t loaded = emulator.modules_loaded;
    long calls = 0;
    for (int after_compiling = 0; after_compiling < 20; keep_trying(&calls)) {
        OK(GV_EVAL(source, x) || gv_sync(test_stream));
        if (emulator.compiler->compiles > 0) after_compiling++, usleep(1000);
    }
    ck_assert_uint_eq(emulator.modules_loaded, loaded);
    OK(gv_sync(gv_vec_stream(elsewhere)));
    do OK(GV_EVAL(source, x) || gv_sync(test_stream));
    while (keep_trying(&calls), gv_last_bodies() != GV_BODY_GENERATED);
    HOLDS(x, calls, calls);
}
END_TEST

void add_background_jit_tests(TCase *tests) {
    if (!runs_generated_kernels() || is_brief()) return;
    tcase_add_test(tests, a_hot_pass_is_interpreted_until_it_is_compiled_once);
    tcase_add_test(tests, a_hot_plan_runs_on_until_all_its_kernels_are_compiled);
    tcase_add_test(tests, a_short_plan_whose_passes_were_compiled_apart_gets_a_single_block_kernel);
    if (!is_emulated()) return;
    tcase_add_loop_test(tests, a_compilation_that_failed_for_want_of_memory_is_tried_again, 0, 4);
    tcase_add_test(tests, a_helper_that_was_killed_while_idle_is_started_again);
    tcase_add_test(tests, a_kernel_is_loaded_when_the_streams_are_idle);
}
