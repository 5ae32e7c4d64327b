/* Random programs give the same bits fused and unfused, in each kernel kind, and on each backend.
 * $GV_TEST_PROGRAMS sets how many are tried. */
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/random_program.h"

static void op_by_op_on_the_cpu(const random_program *program, void **results) {
    gv_stream *usual = test_stream;
    OK(gv_stream_create(&test_stream, GV_DEVICE_CPU));
    run_op_by_op(program, results);
    gv_stream_free(test_stream);
    test_stream = usual;
}

START_TEST(fused_equals_unfused) {
    long count = count_from("GV_TEST_PROGRAMS", is_emulated() ? 150 : on_gpu() ? 100 : 1500);
    for (int trial = 0; trial < count; trial++) {
        random_program *program = new_random_program(1 + (int)random_below(trial % 7 ? 14 : 110));
        void *unfused[PROGRAM_VARIABLES], *other[PROGRAM_VARIABLES];
        gv_set_jit(GV_JIT_NEVER);
        run_op_by_op(program, unfused);
        run_fused(program, other);
        expect_same_results(program, other, unfused, "fused");
        for (int i = 0; i < PROGRAM_VARIABLES; i++)
            program->variables[i].where.home = (home)random_below(HOMES);
        run_fused(program, other);
        expect_same_results(program, other, unfused, "with host vectors");
        for (int i = 0; i < PROGRAM_VARIABLES; i++) program->variables[i].where.home = ON_DEVICE;
        if (on_gpu()) {
            op_by_op_on_the_cpu(program, other);
            expect_same_results(program, other, unfused, "on the CPU");
        }
        if (runs_generated_kernels() && trial % (is_emulated() ? 10 : 5) == 0) {
            gv_set_jit(GV_JIT_ALWAYS);
            run_fused(program, other);
            ck_assert(gv_last_bodies() & GV_BODY_GENERATED && !(gv_last_bodies() & GV_BODY_INTERPRETER));
            expect_same_results(program, other, unfused, "generated");
        }
        free_test_objects();
    }
}
END_TEST

void add_random_programs_tests(TCase *tests) {
    tcase_add_test(tests, fused_equals_unfused);
}
