/* The kernels that run many rounds of a loop over whole arrays, beside the CPU. */
#include <stdio.h>

#include "cuda/driver/device.h"
#include "support/cuda.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/shaped.h"

enum { ARRAYS = 3 };
typedef enum { PLAINLY, IN_A_PLAN, CAPTURED } occasion;

typedef struct {      /* NOLINT(clang-analyzer-optin.performance.Padding): in the order that reads best */
    const char *body; /* of the arrays u, v and f, and the counter k */
    gv_dtype dtype;
    size_t rows, columns;
    arrangement how;
    int rounds;
    occasion occasion;
} trial;

static gv_status evaluate(const char *source, gv_vec *const *arrays, int rounds, bool only_prepares) {
    const gv_arg args[] = {gv_arg_vec("u", arrays[0]), gv_arg_vec("v", arrays[1]), gv_arg_vec("f", arrays[2]),
                           gv_arg_int("rounds", rounds)};
    return (only_prepares ? gv_prepare : gv_eval)(source, args, COUNT_OF(args));
}

static size_t run_on_gpu(const char *source, gv_vec *const *arrays, trial each) {
    gv_plan *plan = NULL;
    if (each.occasion != PLAINLY) OK(evaluate(source, arrays, each.rounds, true));
    if (each.occasion == IN_A_PLAN) OK(gv_record_begin(test_stream));
    if (each.occasion == CAPTURED) begin_capture(test_stream);
    OK(evaluate(source, arrays, each.rounds, false));
    const size_t launches = gv_last_launches();
    if (each.occasion == IN_A_PLAN) OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan));
    if (each.occasion == CAPTURED) launch_and_destroy(test_stream, end_capture(test_stream), 1);
    OK(gv_sync(test_stream));
    gv_plan_free(plan);
    return launches;
}

/* Gives the GPU's launches. */
static size_t compare(trial each) {
    char source[2048];
    snprintf(source, sizeof source,
             "s = f64(size(u) + size(v) + size(f)); _ = s; for k in range(rounds) { %s }", each.body);
    const shape wanted = {2, {each.rows, each.columns}};
    const size_t count = count_in(wanted);
    guarded got[ARRAYS];
    gv_vec *on_card[ARRAYS], *on_cpu[ARRAYS], *values = vector_on(GV_DEVICE_CPU, each.dtype, ARRAYS * count);
    OK(GV_EVAL("values = 1 + 8 * uniformf(3)", values));
    for (size_t i = 0; i < ARRAYS; i++) {
        on_cpu[i] = reshaped(slice_of(values, i * count, count, 1), 2, wanted.lengths);
        got[i] = new_arranged(each.dtype, wanted, each.how, ON_DEVICE, downloaded(on_cpu[i]));
        on_card[i] = got[i].view;
    }
    gv_set_jit(GV_JIT_ALWAYS);
    const size_t launches = run_on_gpu(source, on_card, each);
    ck_assert(!ran_the_wrong_kind());
    OK(evaluate(source, on_cpu, each.rounds, false));
    for (size_t i = 0; i < ARRAYS; i++)
        EXPECT(memcmp(guarded_contents(&got[i]), downloaded(on_cpu[i]), count * gv_dtype_size(each.dtype)) ==
                   0,
               "%c differs after %d rounds on %s %s: %s", "uvf"[i], each.rounds, gv_dtype_name(each.dtype),
               layout_text(wanted, each.how), each.body);
    free_test_objects();
    return launches;
}

#define AROUND(a) "(" #a "[:-2, 1:-1] + " #a "[2:, 1:-1] + " #a "[1:-1, :-2] + " #a "[1:-1, 2:])"
#define SHIFTED(move, a)                                                                                    \
    "(" #move "(" #a ", 1, axis=0) + " #move "(" #a ", -1, axis=0) + " #move "(" #a ", 1, axis=1) + " #move \
    "(" #a ", -1, axis=1))"
#define PERIODIC "u, v = " SHIFTED(roll, u) " / 4 - u*v / 99, " SHIFTED(roll, v) " / 5"
#define JACOBI "u[1:-1, 1:-1] = " AROUND(u) " / 4"
#define SOLVER                                                                                               \
    "q = 4.1*u[1:-1, 1:-1] - " AROUND(                                                                       \
        u) "; alpha = s / sum(u[1:-1, 1:-1] * q) / 1e3\n"                                                    \
           "v[1:-1, 1:-1] += alpha * u[1:-1, 1:-1]; f[1:-1, 1:-1] -= alpha * q; s = sum(f[1:-1, 1:-1]**2)\n" \
           "if (k == 6 && s > 0) break\nu[1:-1, 1:-1] = f[1:-1, 1:-1] + u[1:-1, 1:-1] / 2"

/* The emulator runs the first two of each table. */
static const trial persistent[] = {
    {SOLVER, GV_F32, .how = PACKED},
    {"u[0, 0] = u[1, 1] + k; s += v[k % 3, 2]; v = roll(u, 1, axis=0) + f[:1]; u[-1] = v[0] / s", GV_F64,
     .how = PADDED},
    {"v = u - mean(u); u = v / (1 + std(v)) + f * (argmax(v) % 3) - min(f) * dot(f[0], v[1]) / s", GV_F32,
     .how = MISALIGNED},
    {"u = (u + shift(u, 1, axis=1)) / norm(u) * std(f); f[k % 2] = max(u)", GV_F64, .how = TRANSPOSED},
    {"u = u[::-1] / 3 + v; v = v / 2 + sum(u, dtype=f32) / s", GV_BF16, .how = PACKED},
    {"u += sum(v) % 7; v = v * 3 + any(u == 5); if (all(v == 0)) break", GV_U8, .how = REVERSED},
    {"a = u + v; b = u * f; c = a - b; u, v, f = b / 9, a / max(c), (c + f) / 4; s = prod(1 + u / 1e6)",
     GV_F64, .how = PACKED},
};

static bool has_cooperative_launch(void) {
    gvi_gpu *gpu;
    OK(gvi_open_gpu(test_device, &gpu));
    return gpu->has_cooperative_launch;
}

static void expect_one_kernel(trial each, size_t rows, size_t columns) {
    each.rows = rows, each.columns = columns, each.rounds = 12;
    ck_assert_uint_le(compare(each), 2);
}

START_TEST(one_block_runs_a_short_loop) {
    expect_one_kernel(persistent[_i], 13, 47);
    if (!is_emulated()) expect_one_kernel(persistent[_i], _i % 2 ? 64 : 90, _i % 2 ? 64 : 88);
}
END_TEST

START_TEST(several_blocks_wait_for_each_other) {
    expect_one_kernel(persistent[_i], 256, _i % 2 ? 256 : 131);
    trial large = persistent[_i];
    large.rows = _i % 2 ? 700 : 1026, large.columns = _i % 2 ? 601 : 1026, large.rounds = 9;
    if (!is_brief()) compare(large); /* a smaller card has too few threads for one kernel */
}
END_TEST

START_TEST(launches_take_the_place_of_a_cooperative_one) {
    gvi_gpu *gpu;
    OK(gvi_open_gpu(test_device, &gpu));
    const bool had_it = gpu->has_cooperative_launch;
    gpu->has_cooperative_launch = false;
    const size_t launches = compare((trial){"u -= mean(u) / 2", GV_F32, 100, 100, PACKED, .rounds = 5});
    gpu->has_cooperative_launch = had_it;
    ck_assert_uint_ge(launches, 10);
}
END_TEST

static const trial stencils[] = {
    {JACOBI, GV_F32, 190, 380, PACKED, .rounds = 7},
    {"v[2:-2, 1:-1] = u[:-4, :-2] - u[4:, 2:] + f[0, 1:-1] * index(u[2:-2], axis=0)\n"
     "u[2:-2, 1:-1] = (v[1:-3, 2:] + v[2:-2, 1:-1]) / f[0, 0] / 9",
     GV_F64, 70, 135, MISALIGNED, .rounds = 5},
    {"u, v = 2*u - v + f / 30 * (" SHIFTED(shift, u) " - 4*u), u", GV_F32, 75, 141, PACKED, .rounds = 9},
    {PERIODIC " + index(u, axis=0) % 7 + roll(f, 1, axis=1)", GV_F32, 130, 65, MISALIGNED, .rounds = 6},
    {"u = shift(roll(u * f, 2, axis=1), -2, axis=0, fill=3) / 9 + roll(u, -1, axis=1) / 2", GV_F64, 33, 300,
     PADDED, .rounds = 7},
    {"u[:, 1:-1] = (u[:, :-2] + roll(u[:, 1:-1], -2, axis=0) + u[:, 2:]) / 3", GV_F32, 700, 900, PACKED,
     .rounds = 12},
    {"u = shift(shift(u, 1, axis=0), -1, axis=1) + shift(u, 0, axis=0) - v", GV_I16, 1200, 1100, PACKED,
     .rounds = 20},
    {PERIODIC, GV_F32, 1024, 1280, PACKED, .rounds = 17},
    {JACOBI, GV_F32, 1100, 1024, PACKED, .rounds = 37},
    {"v[1:-1, 1:-1] = " AROUND(u) " / 4; u[1:-1, 1:-1] = " AROUND(v) " / 4", GV_F32, 1030, 1027, PADDED,
     .rounds = 9},
    {"a = u[1:-1, 1:-1]; b = v[1:-1, 1:-1]; u[1:-1, 1:-1], v[1:-1, 1:-1] = " AROUND(
         u) " / 5 - a*b/99, " AROUND(v) " / 4.5 + a/9",
     GV_BF16, 333, 515, PACKED, .rounds = 20},
    {"u[1:-1, 2:-2] = u[:-2, :-4] + 3 * u[2:, 4:] - u[1:-1, 2:-2] + f[:1, 2:-2] * v[1:-1, :1]", GV_U8, 200,
     404, PACKED, .rounds = 11},
};

START_TEST(a_launch_takes_several_steps_of_a_stencil) {
    trial each = stencils[_i];
    if (is_brief()) each.rows = GVI_MIN(each.rows, (size_t)200);
    ck_assert_uint_lt(compare(each), (size_t)each.rounds);
    each.rounds = 1;
    if (_i % 2) compare(each);
}
END_TEST

/* What lies beside a row is the next row's own, or the passes differ in shape, one reaches too far, or edges
 * differ. */
static const char *const other_stencils[] = {
    "t = reshape(u, -1); u[1:-1] = reshape(t[size(u, axis=1) + 1:-size(u, axis=1) + 1], (-1, size(u, "
    "axis=1))) / 2 + u[:-2]",
    JACOBI "; u[0] = u[1]",
    "u = roll(u, 1, axis=0) / 2 + shift(u, 1, axis=0) / 3",
    "u = roll(roll(u, 1, axis=1), 1, axis=1) / 2 + roll(u, 3, axis=0) / 3",
    "u = concat((u[:1], u[:-1])) / 2 + shift(u, 1, axis=1) / 3",
    "u[1:] = shift(u[:-1], 1, axis=1) / 2 + 1",
    "u[3:, 1:] = u[:-3, :-1] / 2 + 1",
    "u[1:-1, 1:-1] = u[:-2, 1:-1] / 2; u[:-2, 1:-1] += u[2:, 2:] / 3",
};

START_TEST(other_stencils_keep_their_meaning) {
    compare((trial){other_stencils[_i], GV_F32, 80, 130, PACKED, .rounds = 4});
}
END_TEST

START_TEST(plans_and_captures_hold_these_kernels) {
    for (occasion when = IN_A_PLAN; when <= CAPTURED; when++) {
        compare((trial){JACOBI, GV_F32, 70, 130, PACKED, 19, when});
        if (has_cooperative_launch())
            compare((trial){"u -= mean(u) / 2; v = u[::-1]", GV_F32, 200, 200, PACKED, 5, when});
    }
}
END_TEST

void add_loop_kernels_tests(TCase *tests) {
    if (!runs_generated_kernels()) return;
    const bool runs_all = !is_emulated() || getenv("GV_TEST_ALL_KERNELS");
    tcase_add_checked_fixture(tests, use_cuda, NULL);
    tcase_add_loop_test(tests, one_block_runs_a_short_loop, 0, runs_all ? COUNT_OF(persistent) : 2);
    if (has_cooperative_launch())
        tcase_add_loop_test(tests, several_blocks_wait_for_each_other, 0, COUNT_OF(persistent));
    tcase_add_test(tests, launches_take_the_place_of_a_cooperative_one);
    tcase_add_loop_test(tests, a_launch_takes_several_steps_of_a_stencil, 0,
                        runs_all ? COUNT_OF(stencils) : 4);
    tcase_add_loop_test(tests, other_stencils_keep_their_meaning, 0, runs_all ? COUNT_OF(other_stencils) : 0);
    tcase_add_test(tests, plans_and_captures_hold_these_kernels);
}
