/* Programs of several statements: their passes, and that fusing those changes no bit. */
#include "support/kernel_kinds.h"
#include "support/shaped.h"

enum { ARRAYS = 3, MAX_STATEMENTS = 4 };

typedef struct {
    const char *statements[MAX_STATEMENTS]; /* of x, y and z */
    shape shapes[ARRAYS];
    size_t passes;
    const char *apart; /* the same work written another way, where the statements can't run one at a time */
} program;

#define HEAT "y[1:-1, 1:, 1:-1] = (y[:-2, 1:, 2:] + y[2:, :-1, :-2] * x + y[0, 0, 0]) / 3 + z"
#define PLANE "y = reshape(reshape(y[0].T * x + z, -1), (32, 32))"
#define WAVE "y = roll(y, 7) * x + shift(y, -1) * z"

static const program programs[] = {
    {{"y[0] = x[1] * z", "y[2] = roll(x[0], 1, axis=1) + z", "y[1] = x[2] - z"},
     {{3, {3, 9, 40}}, {3, {3, 9, 40}}, {1, {40}}},
     .passes = 1},
    {{"y[:, ::2] = x + z", "y[:, 1::2] = x - z"}, {{2, {7, 33}}, {2, {7, 66}}, {1, {33}}}, .passes = 1},
    {{"y[:, :32] = x + z", "y[:, 31:63] = x - z"}, {{2, {7, 32}}, {2, {7, 64}}, {1, {32}}}, .passes = 2},
    {{"y[0] = x + z", "y[1] = x - z", "y[0] = x * z"}, {{1, {50}}, {2, {2, 50}}, {1, {50}}}, .passes = 2},
    /* An empty slice is disjoint from itself. */
    {{"y[2:] = x[2:] + z", "y[2:] = x[2:] - z"}, {{2, {2, 4}}, {2, {2, 4}}, {1, {4}}}, .passes = 2},
    {{"y = concat((x[:, :32] * z - x[:, 32:], x[:, 32:] * z + x[:, :32]), axis=1)"},
     {{2, {40, 64}}, {2, {40, 64}}, {1, {32}}},
     1,
     "y = 1 * concat((x[:, :32] * z - x[:, 32:], x[:, 32:] * z + x[:, :32]), axis=1)"},
    {{"y = sum((x[:, None] - z)**2, axis=2, dtype=f32)"},
     {{2, {75, 16}}, {2, {75, 12}}, {2, {12, 16}}},
     .passes = 1},
    {{"y = max(abs(x[:, None] - z), axis=2)"}, {{2, {99, 24}}, {2, {99, 7}}, {2, {7, 24}}}, .passes = 1},
    {{"y = x[:-2, :-2] + x[:-2, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - x[2:, 1:-1] + x[2:, 2:] * z"},
     {{2, {35, 202}}, {2, {33, 200}}, {1, {200}}},
     .passes = 1},
    {{"y = sin(x) * cos(roll(x, 1, axis=0)) + tanh(z) + index(x, axis=1) % 8 + (3 - index(x, axis=0)) % 4"},
     {{2, {90, 101}}, {2, {90, 101}}, {1, {101}}},
     1,
     "y = sin(x) * cos(roll(x, 1, axis=0)) + tanh(z) + (index(x, axis=1) - index(x, axis=1) // 8 * 8)"
     " + (3 - index(x, axis=0) - (3 - index(x, axis=0)) // 4 * 4)"},
    {{"y[0] = segment_sum(x, i32(z * 5), 5)", "y[1] = segment_sum(x * x * 1e-30, i32(z * 5), 5)",
      "y[2] = segment_sum(1e30 / x, i32(z * 5), 5)"},
     {{1, {9001}}, {2, {3, 5}}, {1, {9001}}},
     .passes = 5},
    {{"z = max(cummax(x, axis=1) - x, axis=1); y = mean(x * cumsum(x, axis=1), axis=1)"},
     {{2, {9, 700}}, {1, {9}}, {1, {9}}},
     4,
     "a = cummax(x, axis=1); b = cumsum(x, axis=1); z = max(a - x + 0*a, axis=1); y = mean(x * b + 0*b, "
     "axis=1)"},
    {{"y = transpose((x / 255 - z) / (z + 1), (2, 0, 1))"},
     {{3, {9, 20, 3}}, {3, {3, 9, 20}}, {1, {3}}},
     1,
     "c = z[:, None, None]; y = (transpose(x, (2, 0, 1)) / 255 - c) / (c + 1)"},
    /* What lies between two stores is read, for an output of fewer axes or by a later statement. */
    {{"y[0] = x; z = sum(y, axis=0) + x; y[1] = 2 * x"},
     {{1, {50}}, {2, {2, 50}}, {1, {50}}},
     5,
     "z = f32(f64(x) + y[1]) + x; y[0] = x; y[1] = 2 * x"},
    {{"y[0] = x[0]; t = y; y[1] = x[1]; z = t[::-1]"},
     {{2, {2, 50}}, {2, {2, 50}}, {2, {2, 50}}},
     4,
     "z[0] = y[1]; z[1] = x[0]; y = x"},
    /* Its copy broadcasts, so it has no use for a second buffer. */
    {{"for k in range(2) { " PLANE " }"}, {{1, {32}}, {3, {16, 32, 32}}, {1, {32}}}, 4, PLANE ";" PLANE},
    /* These take turns with a second buffer. */
    {{"for k in range(5) { " HEAT " }"},
     {{1, {21}}, {3, {24, 25, 23}}, {1, {21}}},
     7,
     HEAT ";" HEAT ";" HEAT ";" HEAT ";" HEAT},
    {{"for k in range(4) { " WAVE " }"},
     {{1, {9000}}, {1, {9000}}, {1, {9000}}},
     5,
     WAVE ";" WAVE ";" WAVE ";" WAVE},
    {{"for k in range(0) { " WAVE " }"}, {{1, {9000}}, {1, {9000}}, {1, {9000}}}, 1, "y = y + 0 * (x + z)"},
    /* The second update reads what the first has stored. */
    {{"a = x; b = z; for k in range(3) { a -= b / 9; s = sum(a); b = a + shift(b, 1) * 0 + b / s }; y = a + "
      "b"},
     {{1, {9000}}, {1, {9000}}, {1, {9000}}},
     11,
     "a = x; b = z\na -= b / 9; b = a + shift(b, 1) * 0 + b / sum(a)\na -= b / 9; b = a + shift(b, 1) * 0 + "
     "b / sum(a)\n"
     "a -= b / 9; b = a + shift(b, 1) * 0 + b / sum(a)\ny = a + b"},
};

static void make_arrays(gv_vec *arrays[ARRAYS], const program *of, int device) {
    for (unsigned i = 0; i < ARRAYS; i++) {
        const shape wanted = of->shapes[i];
        arrays[i] = reshaped(vector_on(device, GV_F32, count_in(wanted)), wanted.rank, wanted.lengths);
        OK(gv_uniform(arrays[i], i));
    }
}

static void evaluate(const char *source, gv_vec *const arrays[ARRAYS]) {
    gv_vec *x = arrays[0], *y = arrays[1], *z = arrays[2];
    OK(GV_EVAL(source, x, y, z));
}

START_TEST(a_program_gives_the_bits_of_its_statements) {
    gv_set_jit((gv_jit_mode)_i);
    for (const program *each = programs; each < programs + COUNT_OF(programs); each++) {
        char source[1024], *end = source;
        gv_vec *together[ARRAYS], *apart[ARRAYS];
        make_arrays(together, each, test_device);
        make_arrays(apart, each, GV_DEVICE_CPU);
        for (size_t i = 0; i < MAX_STATEMENTS && each->statements[i]; i++) {
            end = stpcpy(stpcpy(end, each->statements[i]), "\n");
            evaluate(each->apart ? each->apart : each->statements[i], apart);
        }
        evaluate(source, together);
        for (size_t i = 0; i < ARRAYS; i++)
            EXPECT(memcmp(downloaded(together[i]), downloaded(apart[i]),
                          count_in(each->shapes[i]) * sizeof(float)) == 0,
                   "%c differs: %s", "xyz"[i], source);
        free_test_objects();
    }
}
END_TEST

START_TEST(a_program_takes_few_passes) {
    char source[1024], *end = source;
    gv_vec *arrays[ARRAYS];
    make_arrays(arrays, &programs[_i], GV_DEVICE_CPU);
    OK(gv_stream_set_fusion(gv_vec_stream(arrays[1]), 0));
    for (size_t i = 0; i < MAX_STATEMENTS && programs[_i].statements[i]; i++)
        end = stpcpy(stpcpy(end, programs[_i].statements[i]), "\n");
    evaluate(source, arrays);
    ck_assert_uint_eq(gv_last_launches(), programs[_i].passes);
}
END_TEST

START_TEST(an_op_of_a_scan_and_its_terms_is_kept_in_place_of_the_scan) {
    gv_vec *x = counting(GV_F32, GV_SHAPE(10, 100)), *y = new_vector(GV_F32, 10);
    const gv_arg args[] = {gv_arg_vec("x", x), gv_arg_vec("y", y)};
    char *text;
    OK(gv_explain(&text, "y = max(cummax(x, axis=1) - x, axis=1)", args, COUNT_OF(args), 0));
    const bool reads_x_once = strstr(text, "2 passes, 12040 bytes") != NULL;
    free(text);
    ck_assert(reads_x_once);
}
END_TEST

/* Work on another shape stands between the passes of each softmax in the source. */
START_TEST(each_run_of_row_passes_is_one_launch) {
    gv_vec *x = reshaped(new_vector(GV_F32, 640), GV_SHAPE(10, 64)),
           *z = reshaped(new_vector(GV_F32, 600), GV_SHAPE(2, 3, 100)),
           *y = reshaped(new_vector(GV_F32, 90), GV_SHAPE(3, 3, 10));
    gv_set_jit(GV_JIT_ALWAYS);
    OK(gv_fill(x, 2) || gv_fill(z, 3) || gv_fill(y, 4) || gv_stream_set_fusion(test_stream, 0));
    OK(GV_EVAL("y += 1; z = softmax(z, axis=-1); x = softmax(x, axis=-1)", x, y, z));
    ck_assert_uint_eq(gv_last_launches(), 3);
    ck_assert(((const float *)downloaded(x))[639] == 1 / 64.0F &&
              ((const float *)downloaded(z))[599] == 0.01F);
}
END_TEST

void add_programs_tests(TCase *tests) {
    add_test_for_each_kernel_kind(tests, a_program_gives_the_bits_of_its_statements);
    tcase_add_test(tests, an_op_of_a_scan_and_its_terms_is_kept_in_place_of_the_scan);
    if (!on_gpu()) tcase_add_loop_test(tests, a_program_takes_few_passes, 0, COUNT_OF(programs));
    if (runs_generated_kernels()) tcase_add_test(tests, each_run_of_row_passes_is_one_launch);
}
