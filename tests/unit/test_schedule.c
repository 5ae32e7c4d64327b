/* The passes that a graph becomes. */
#include <stdio.h>

#include "api/shaped_call.h"
#include "ir/lower.h"
#include "language/compile.h"
#include "support/shaped.h"

/* x and y are long, and s has one element. */
static gvi_program *compiled(const char *text) {
    static const gvi_binding bindings[] = {{"x", GVI_BINDS_VECTOR, GV_F32, 0, .rank = 1, .varying_axes = 1},
                                           {"y", GVI_BINDS_VECTOR, GV_F32, 1, .rank = 1, .varying_axes = 1},
                                           {"s", GVI_BINDS_SINGLE, GV_F32, 2, .varying_axes = 0}};
    gvi_source source = {
        text, strlen(text), bindings, COUNT_OF(bindings), GVI_LENGTH_OTHER, .is_flat = true, .length = 2};
    gvi_program *program;
    EXPECT(gvi_compile(&program, &source, NULL) == GV_OK, "%s", gvi_pending_error());
    return program;
}

/* Each source has a letter for each of its passes: m for a map, s for one over a single element. */
static const char *const sources[][2] = {
    {"y = x * s", "m"},
    {"y = x; s = sum(x)", "m"},
    {"y = x; s = s + 1", "ms"},
    {"e = exp(x - max(x)); y = e / sum(e) * s", "mmm"},
    {"y = x * sum(s)", "sm"},
    {"s = sqrt(sum(x * y))", "ms"},
    {"y = x * max(sum(x) * s)", "msm"},
};

START_TEST(each_pass_has_the_kind_that_its_work_needs) {
    gvi_program *program = compiled(sources[_i][0]);
    char *kinds = scratch(program->pass_count + 1);
    for (unsigned i = 0; i < program->pass_count; i++)
        kinds[i] = program->passes[i].kind == GVI_PASS_MAP ? 'm' : 's';
    gvi_program_release(program);
    ck_assert_str_eq(kinds, sources[_i][1]);
}
END_TEST

START_TEST(a_programs_graph_gives_the_same_passes_again) {
    gvi_program *first = compiled(sources[_i][0]), *again;
    OK(gvi_lower(&again, first->graph));
    ck_assert_uint_eq(again->pass_count, first->pass_count);
    for (unsigned i = 0; i < first->pass_count; i++) {
        const gvi_pass *a = &first->passes[i], *b = &again->passes[i];
        ck_assert(a->kind == b->kind && a->length == b->length);
        ck_assert_mem_eq(a->code, b->code, a->length * sizeof *a->code);
    }
    gvi_program_release(first);
    gvi_program_release(again);
}
END_TEST

/* Binds those of the names that the source has. X and Y are matrices, G is as long as a row and R as a
 * column, and K is a scalar. */
static gvi_arguments *arguments_for(const char *text, size_t rows, size_t columns, int k) {
    gv_arg all[] = {gv_arg_vec("X", counting(GV_F32, GV_SHAPE(rows, columns))),
                    gv_arg_vec("Y", counting(GV_F32, GV_SHAPE(rows, columns))),
                    gv_arg_vec("G", new_vector(GV_F32, columns)), gv_arg_vec("R", new_vector(GV_F32, rows)),
                    gv_arg_int("K", k)},
           *args = scratch(sizeof all);
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (strstr(text, all[i].name)) args[count++] = all[i];
    gvi_arguments *sorted = scratch(sizeof *sorted);
    OK(gvi_sort_arguments(sorted, text, args, count));
    return sorted;
}

static gvi_program *compiled_with_shapes(const char *text) {
    gvi_program *program;
    EXPECT(gvi_compile(&program, &arguments_for(text, 6, 6, 2)->source, NULL) == GV_OK, "%s",
           gvi_pending_error());
    return program;
}

/* r is a pass over rows, and a capital continues the rows of the pass before. x scatters and c scans. Then
 * come the temporaries. */
static const struct {
    const char *text, *passes;
    bool needs_square;
} shaped_sources[] = {
    {"Y = softmax(X, axis=-1)", "rRM 2", false},
    {"X = softmax(X, axis=0)", "rrm 2", false},
    {"R = mean(X, axis=1); Y = (X - R[:, None]) * rsqrt(var(X, axis=1))[:, None] * G", "rRM 2", false},
    {"R = sqrt(sum(X*X, axis=1)); G = sum(X, axis=0); Y = X / R[:, None]", "rMrm 1", false},
    {"R = sum(X, axis=1)", "r 0", false},
    {"R = sum(X, axis=1); Y = X - R", "rm 1", true},
    {"R = sum(exp(G[:, None] - X[0]), axis=1, dtype=f32)", "r 0", true},
    {"Y[1:-1] = X[:-2] + X[2:]", "m 0", false},
    {"X[1:-1] = X[:-2] + X[2:]", "mm 1", false},
    {"X[1:] += 1", "m 0", false},
    {"X = 2*X.T", "mm 1", true},
    {"X = X - X[0]", "mm 1", false},
    {"Y = roll(X, K, axis=0); X = 0", "mm 0", false},
    {"Y = reshape(reshape(X, -1) + 1, (size(X, axis=0), -1))", "m 0", false},
    {"t = X[:, 1:] + X[:, :-1]; Y[1:, 1:] = t[1:] + t[:-1]", "m 0", false},
    {"t = X; t[1:] += t[:-1]; t[1:] += t[:-1]; t[1:] += t[:-1]; Y = t", "mmmmmmm 2", false},
    {"X[0, 0] = K", "s 0", false},
};

static void expect_passes(const char *text, const char *passes) {
    gvi_program *program = compiled_with_shapes(text);
    char *kinds = scratch(program->pass_count + 16), *end = kinds;
    for (const gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++)
        *end++ = (pass->continues_rows ? "SMR" : "smrxc")[pass->kind];
    sprintf(end, " %u", program->temporary_count);
    gvi_program_release(program);
    ck_assert_str_eq(kinds, passes);
}

START_TEST(rows_fuse_and_little_is_kept) {
    expect_passes(shaped_sources[_i].text, shaped_sources[_i].passes);
}
END_TEST

static const char *const indexed_sources[][2] = {
    {"Y = 2*G[i32(X)] + 1", "m 0"},
    {"Y = X[i32(R)] + G", "m 0"},
    {"Y = exp(G)[i32(X)]", "mm 1"},
    {"R = exp(G)[i32(R)]", "m 0"},
    {"Y = cumsum(X*X, axis=0) / 2", "c 0"},
    {"Y = compress(X > 0, 2*X)", "c 0"},
    {"X = compress(X > 0, X)", "mc 2"},
    {"G[i32(X)] = K", "x 0"},
    {"k = i32(X); G = segment_sum(X, k, size(G)) / bincount(k, size(G)) + segment_sum(Y, k, size(G))",
     "mxmxm 5"},
    {"p = log_softmax(X, axis=1); k = i32(G); R = p[arange(size(R)), k]; Y = exp(p) - (index(X, axis=1) == "
     "k[:, None])",
     "rRMm 2"},
    {"Y = softmax(X, axis=1); Y[arange(size(R)), i32(R)] -= 1", "rRMmx 3"},
    {"Y[arange(size(R)), i32(R)] = G", "x 0"},
};

START_TEST(indices_fuse_with_what_makes_and_uses_them) {
    expect_passes(indexed_sources[_i][0], indexed_sources[_i][1]);
}
END_TEST

static bool serves(gvi_program *program, gvi_arguments *sorted) {
    gvi_shaped_call call;
    OK(gvi_start_shaped_call(&call, program, sorted));
    gvi_end_shaped_call(&call);
    return !call.call.faulty_instruction;
}

START_TEST(a_program_serves_other_sizes_and_bounds) {
    const char *text = shaped_sources[_i].text;
    gvi_program *program = compiled_with_shapes(text);
    ck_assert(serves(program, arguments_for(text, 40, 40, -7)));
    ck_assert(serves(program, arguments_for(text, 9, 33, 0)) != shaped_sources[_i].needs_square);
    gvi_program_release(program);
}
END_TEST

START_TEST(a_length_of_1_needs_another_program) {
    const char *text = "R[K:] = sum(X[K:], axis=1)";
    gvi_program *program = compiled_with_shapes(text);
    for (int k = -8; k <= 8; k++)
        ck_assert(serves(program, arguments_for(text, 6, 6, k)) == (k != 5 && k != -1));
    gvi_program_release(program);
}
END_TEST

void add_schedule_tests(TCase *tests) {
    tcase_add_loop_test(tests, rows_fuse_and_little_is_kept, 0, (int)COUNT_OF(shaped_sources));
    tcase_add_loop_test(tests, a_program_serves_other_sizes_and_bounds, 0, (int)COUNT_OF(shaped_sources));
    tcase_add_loop_test(tests, indices_fuse_with_what_makes_and_uses_them, 0, (int)COUNT_OF(indexed_sources));
    tcase_add_test(tests, a_length_of_1_needs_another_program);
    tcase_add_loop_test(tests, each_pass_has_the_kind_that_its_work_needs, 0, (int)COUNT_OF(sources));
    tcase_add_loop_test(tests, a_programs_graph_gives_the_same_passes_again, 0, (int)COUNT_OF(sources));
}
