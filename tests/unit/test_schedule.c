/* The passes that a graph becomes. */
#include "ir/lower.h"
#include "language/compile.h"
#include "support/support.h"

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

void add_schedule_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_pass_has_the_kind_that_its_work_needs, 0, (int)COUNT_OF(sources));
    tcase_add_loop_test(tests, a_programs_graph_gives_the_same_passes_again, 0, (int)COUNT_OF(sources));
}
