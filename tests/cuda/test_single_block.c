/* A short call of several passes is one launch, with the bits of the passes run apart. */
#include <stdio.h>

#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/random_program.h"

enum { LONGEST = 8192 };

/* They end in a store, in a reduction that the host waits for, and in a pass over one value. */
static const char *const sources[] = {
    "top = max(x); e = exp(x - top); y = e / sum(e); s = top",
    "old = x; x = x + index(); y = old - mean(x); top = argmax(y * x); s = norm(y)",
    "y = x * s; top = min(y) / (1 + s * s); s = 2 * top",
};

typedef struct {
    guarded x, y;
    gv_vec *s;
    double top;
} operands;

static size_t launches_of(const char *source, gv_jit_mode mode, operands *on) {
    gv_arg args[] = {gv_arg_vec("x", on->x.view), gv_arg_vec("y", on->y.view), gv_arg_vec("s", on->s),
                     gv_arg_out("top", GV_F64, &on->top)};
    OK(gv_set_jit(mode) || gv_eval(source, args, COUNT_OF(args)));
    return gv_last_launches();
}

static placement any_placement(void) {
    return (placement){random_below(40), random_below(3) ? 1 : -2, ON_DEVICE};
}

START_TEST(each_length_and_layout_keeps_its_bits) {
    static const size_t lengths[] = {1, 3, 129, 1024, 2047, 2049, 4096, 4097, LONGEST, LONGEST + 1};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        size_t n = lengths[i];
        float *values = scratch(n * sizeof *values);
        for (size_t at = 0; at < n; at++) values[at] = (float)random_unit();
        operands apart = {.x = new_guarded(GV_F32, n, any_placement(), values)},
                 single_block = {.x = new_guarded(GV_F32, n, any_placement(), values)};
        apart.y = new_guarded(GV_BF16, n, any_placement(), NULL);
        single_block.y = new_guarded(GV_BF16, n, any_placement(), NULL);
        apart.s = VECTOR(GV_F64, 1.5L), single_block.s = VECTOR(GV_F64, 1.5L);
        size_t passes = launches_of(sources[_i], GV_JIT_NEVER, &apart);
        ck_assert(passes > 1);
        ck_assert_uint_eq(launches_of(sources[_i], GV_JIT_ALWAYS, &single_block), n <= LONGEST ? 1 : passes);
        EXPECT(
            memcmp(guarded_contents(&single_block.x), guarded_contents(&apart.x), n * sizeof(float)) == 0 &&
                memcmp(guarded_contents(&single_block.y), guarded_contents(&apart.y), n * sizeof(uint16_t)) ==
                    0 &&
                element_at(single_block.s, 0) == element_at(apart.s, 0) && single_block.top == apart.top,
            "%zu elements", n);
        free_test_objects();
    }
}
END_TEST

START_TEST(random_programs_keep_their_bits) {
    for (int single_block = 0, trials = 0; single_block < (wants_short_vectors() ? 3 : 25); trials++) {
        ck_assert_int_lt(trials, 1000);
        const random_program *program = new_random_program(4 + (int)random_below(12));
        void *want[PROGRAM_VARIABLES], *got[PROGRAM_VARIABLES];
        gv_set_jit(GV_JIT_NEVER);
        run_fused(program, want);
        if (gv_last_launches() > 1 && program->n <= LONGEST) {
            gv_set_jit(GV_JIT_ALWAYS);
            run_fused(program, got);
            single_block += gv_last_launches() == 1;
            expect_same_results(program, got, want, "in a single block");
            run_planned(program, got);
            expect_same_results(program, got, want, "in a single block of a plan");
        }
        free_test_objects();
    }
}
END_TEST

START_TEST(no_elements_still_give_results) {
    gv_vec *none = new_vector(GV_F32, 0);
    double result = 0;
    gv_set_jit(GV_JIT_ALWAYS);
    OK(GV_EVAL("none -= sum(none); result = prod(none)", none, &result));
    ck_assert(result == 1 && gv_last_launches() == 1);
}
END_TEST

START_TEST(a_hot_call_compiles_only_the_single_block_kernel) {
    gv_vec *x = VECTOR(GV_I32, 0, 3);
    size_t before = gv_compile_count();
    long calls = 0;
    do OK(GV_EVAL("x = x + (max(x ^ 0) - min(x | 0) - 2)", x));
    while (keep_trying(&calls), gv_last_launches() > 1);
    ck_assert(calls > 1000 && gv_compile_count() == before + 1);
    HOLDS(x, calls, calls + 3);
}
END_TEST

START_TEST(preparing_short_vectors_serves_every_length) {
    static const char source[] = "x = 2 * x - max(x & 255)";
    gv_vec *few = VECTOR(GV_I64, 1, 5), *many = new_vector(GV_I64, LONGEST + 1);
    OK(gv_fill(many, 7) || GV_PREPARE(source, gv_arg_vec("x", few)));
    size_t compiled = gv_compile_count();
    OK(GV_EVAL(source, gv_arg_vec("x", few)));
    ck_assert(gv_last_launches() == 1 && gv_last_bodies() == GV_BODY_GENERATED);
    OK(GV_EVAL(source, gv_arg_vec("x", many)));
    ck_assert(gv_last_launches() == 2 && gv_last_bodies() == GV_BODY_GENERATED);
    ck_assert(gv_compile_count() == compiled && element_at(many, LONGEST) == 7);
    HOLDS(few, -3, 5);
}
END_TEST

/* Each pass has fewer scalars than fit in a kernel's parameters, and the two together have more. */
START_TEST(passes_that_do_not_fit_one_kernel_are_compiled_apart) {
    enum { TERMS = 260 };
    char source[8192], *end = stpcpy(source, "s = sum(x");
    for (int i = 1; i <= 2 * TERMS; i++) end += sprintf(end, i == TERMS ? " + %d); x = x + s" : " + %d", i);
    gv_vec *x = VECTOR(GV_I32, 0, 0);
    gv_set_jit(GV_JIT_ALWAYS);
    OK(GV_EVAL(source, x));
    ck_assert(gv_last_launches() == 2 && gv_last_bodies() == GV_BODY_GENERATED);
    long double first = TERMS * (TERMS + 1.0L) / 2, all = TERMS * (2 * TERMS + 1.0L);
    HOLDS(x, first + all, first + all);
}
END_TEST

void add_single_block_tests(TCase *tests) {
    if (!on_gpu() || !runs_generated_kernels()) return;
    tcase_add_loop_test(tests, each_length_and_layout_keeps_its_bits, 0, (int)COUNT_OF(sources));
    tcase_add_test(tests, random_programs_keep_their_bits);
    tcase_add_test(tests, no_elements_still_give_results);
    if (!is_brief()) tcase_add_test(tests, a_hot_call_compiles_only_the_single_block_kernel);
    tcase_add_test(tests, preparing_short_vectors_serves_every_length);
    tcase_add_test(tests, passes_that_do_not_fit_one_kernel_are_compiled_apart);
}
