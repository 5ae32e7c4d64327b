/* Random programs give the same bits fused and unfused, in each body, and for exact ops on each backend.
 * $GV_TEST_PROGRAMS sets how many are tried. */
#include <math.h>
#include <stdio.h>

#include "support/bodies.h"
#include "support/inputs.h"
#include "support/numbers.h"
#include "support/random_program.h"

static void step_by_step_on_the_cpu(const random_program *program, void **results) {
    gv_stream *usual = test_stream;
    OK(gv_stream_create(&test_stream, GV_DEVICE_CPU));
    run_step_by_step(program, results);
    gv_stream_free(test_stream);
    test_stream = usual;
}

START_TEST(fused_equals_unfused) {
    const char *setting = getenv("GV_TEST_PROGRAMS");
    int count = setting ? (int)strtol(setting, NULL, 10) : is_emulated() ? 150 : on_gpu() ? 100 : 1500;
    for (int trial = 0; trial < count; trial++) {
        bool exact_only = trial % 3 == 0;
        random_program *program = new_random_program(1 + (int)random_below(trial % 7 ? 14 : 110), exact_only);
        void *unfused[PROGRAM_VARIABLES], *other[PROGRAM_VARIABLES];
        gv_set_jit(GV_JIT_NEVER);
        run_step_by_step(program, unfused);
        run_fused(program, other);
        expect_same_results(program, other, unfused, "fused");
        for (int i = 0; i < PROGRAM_VARIABLES; i++)
            program->variables[i].where.home = (home)random_below(HOMES);
        run_fused(program, other);
        expect_same_results(program, other, unfused, "with host vectors");
        for (int i = 0; i < PROGRAM_VARIABLES; i++) program->variables[i].where.home = ON_DEVICE;
        if (on_gpu() && exact_only) {
            step_by_step_on_the_cpu(program, other);
            expect_same_results(program, other, unfused, "on the CPU");
        }
        /* The emulator cannot run what NVRTC makes, so there this shows only that it compiles. */
        if (on_gpu() && has_nvrtc() && trial % (is_emulated() ? 25 : 5) == 0) {
            size_t compiled = gv_compile_count();
            gv_set_jit(GV_JIT_ALWAYS);
            run_fused(program, other);
            ck_assert(gv_compile_count() > compiled &&
                      (is_emulated() || !(gv_last_bodies() & GV_BODY_INTERPRETER)));
            expect_same_results(program, other, unfused, "generated");
        }
        free_test_objects();
    }
}
END_TEST

/* In a generated kernel the compiler knows some values' signs, and has used that to drop checks for NaN. */
START_TEST(a_known_sign_hides_no_nan) {
    static const char *const producers[] = {"abs(x)", "-abs(x)", "copysign(x, f32(b))",
                                            "-remainder(x, f32(b))"};
    static const char *const casts[] = {"i8", "i32", "u32", "i64", "u64", "bool"};
    gv_vec *x = VECTOR(GV_F32, (long double)NAN, -2, 0.5L, (long double)-INFINITY),
           *b = VECTOR(GV_U8, 1, 0, 3, 2);
    for (size_t first = 0; first < reference_op_count + COUNT_OF(casts); first += 32) {
        char source[4096], names[32][24],
            *end = source + sprintf(source, "t = %s; unused = t + b", producers[_i]);
        gv_arg args[35] = {gv_arg_vec("x", x), gv_arg_vec("b", b),
                           gv_arg_vec("unused", new_vector(GV_F32, 4))};
        size_t count = 3;
        for (size_t i = first; i < first + 32 && i < reference_op_count + COUNT_OF(casts); i++) {
            const reference_op *op = i < reference_op_count ? &reference_ops[i] : NULL;
            if (op && (!op_accepts(op, GV_F32) || op->arity > 2 || op->unary == gv_signbit ||
                       op->binary == gv_copysign))
                continue;
            snprintf(names[i - first], sizeof names[0], "y%zu", i);
            end += sprintf(end, "; y%zu = %s(t%s)", i, op ? op->name : casts[i - reference_op_count],
                           op && op->binary ? ", t" : "");
            args[count++] = gv_arg_vec(names[i - first], new_vector(GV_F64, 4));
        }
        const void *interpreted[35];
        for (gv_jit_mode mode = GV_JIT_NEVER; mode >= GV_JIT_ALWAYS; mode--) {
            gv_set_jit(mode);
            OK(gv_eval(source, args, count));
            for (size_t i = 3; i < count; i++) {
                const void *got = downloaded(args[i].as.ptr);
                if (mode == GV_JIT_NEVER) interpreted[i] = got;
                for (size_t at = 0; at < 4; at++)
                    EXPECT(
                        same_value(read_element(GV_F64, got, at), read_element(GV_F64, interpreted[i], at)),
                        "%s[%zu] in %s", args[i].name, at, source);
            }
        }
        ck_assert_uint_eq(gv_last_bodies(), GV_BODY_GENERATED);
    }
}
END_TEST

/* Each value is used once, as ptxas needs to merge the ops. See `comparand` in integer_ops.inc. */
START_TEST(chained_extremes_keep_their_negations) {
    static const char *const sources[] = {
        "y = minimum(minimum(a, -b), c)",
        "y = maximum(maximum(-a, -b), -c)",
        "y = relu(maximum(maximum(-a, -b), -c))",
        "y = maximum(maximum(a, -a), b) - c",
        "y = maximum(maximum(abs(a), abs(b)), abs(c))",
        "y = minimum(minimum(a, (b - c) - b), c)",
        "n = (b - c) - b; t = where(a < n, a, n); y = where(t < b, t, b)",
        "n = (b - c) - b; t = (a < n) * a + (a >= n) * n; y = (t < b) * t + (t >= b) * b",
    };
    enum { N = 4096 };
    gv_dtype dtype = (gv_dtype)_i;
    gv_vec *y = new_vector(GV_I64, N), *inputs[3];
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        void *values = scratch(N * sizeof(uint64_t));
        fill_random(dtype, values, N);
        inputs[i] = new_vector(dtype, N);
        OK(gv_upload(inputs[i], values, N));
    }
    gv_arg args[] = {gv_arg_vec("y", y), gv_arg_vec("a", inputs[0]), gv_arg_vec("b", inputs[1]),
                     gv_arg_vec("c", inputs[2])};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        gv_set_jit(GV_JIT_NEVER);
        OK(gv_eval(sources[i], args, COUNT_OF(args)));
        const void *interpreted = downloaded(y);
        gv_set_jit(GV_JIT_ALWAYS);
        OK(gv_eval(sources[i], args, COUNT_OF(args)));
        ck_assert_uint_eq(gv_last_bodies(), GV_BODY_GENERATED);
        EXPECT(memcmp(downloaded(y), interpreted, N * sizeof(int64_t)) == 0, "%s in %s", sources[i],
               gv_dtype_name(dtype));
    }
}
END_TEST

void add_programs_tests(TCase *tests) {
    tcase_add_test(tests, fused_equals_unfused);
    if (!on_real_gpu() || !has_nvrtc()) return;
    tcase_add_loop_test(tests, a_known_sign_hides_no_nan, 0, 4);
    tcase_add_loop_test(tests, chained_extremes_keep_their_negations, GV_I8, GV_U64 + 1);
}
