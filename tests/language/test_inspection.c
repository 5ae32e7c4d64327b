/* What a program that runs its users' sources needs: their names, their shapes, and an expression alone. */
#include <stdio.h>

#include "support/shaped.h"

/* < marks an input, > an output, and ! an implied name. */
static const char *const listings[][2] = {
    {"y = a*x + pi", "a< x< pi< y>"},
    {"e = exp(x); s = sum(e); y = e / s; y = 2*y", "x< e s y>"},
    {"x += 1; h[k] = 0; _ = x", "x< h<> k< _"},
    {"a, b = b, x; sum(a, axis=0) == 1", "b<> x< a result>!"},
    {"n = 0; for k in range(limit) { t = k * x; n += t; last = t }", "n> limit< k x< t last"},
    {"def f(y) { t = y * k; return t + c }; def unused() = z; k = 2; y = f(x)", "y> k c< x<"},
    {"def f(v) = v * k; def g(v) = v + 1; k = g(x); m = 1; y = f(x)", "k x< m> y>"},
};

START_TEST(names_are_listed_with_their_uses) {
    gv_name *names;
    char listed[128] = "", *end = listed;
    OK(gv_list_names(&names, listings[_i][0]));
    for (const gv_name *each = names; each->name; each++)
        end += sprintf(end, " %s%s%s%s", each->name, each->flags & GV_NAME_INPUT ? "<" : "",
                       each->flags & GV_NAME_OUTPUT ? ">" : "", each->flags & GV_NAME_IMPLIED ? "!" : "");
    free(names);
    ck_assert_str_eq(listed + 1, listings[_i][1]);
}
END_TEST

START_TEST(a_bad_source_has_no_list) {
    gv_name *names = &(gv_name){0};
    FAILS(gv_list_names(&names, "y = 2 * (x"), GV_ERR_SYNTAX, "column 11");
    ck_assert_ptr_null(names);
    FAILS(gv_list_names(&names, " # nothing"), GV_ERR_SYNTAX, "expected");
    FAILS(gv_list_names(&names, NULL), GV_ERR_INVALID, "source is NULL");
    FAILS(gv_list_names(NULL, "y = 1"), GV_ERR_INVALID, "names is NULL");
}
END_TEST

START_TEST(an_expression_alone_is_assigned_to_result) {
    gv_vec *x = VECTOR(GV_F32, 1, 2), *y = new_vector(GV_F32, 2);
    double result = 0;
    OK(GV_EVAL("y = 2*x\nsum(y, axis=0) +\n x[0]", x, y, &result));
    ck_assert(result == 7);
    OK(GV_EVAL("-x; # a comment", x, gv_arg_vec("result", y)));
    HOLDS(y, -1, -2);
    FAILS(GV_EVAL("sum(x)", x), GV_ERR_SYNTAX, "after the name that starts a statement");
    FAILS(GV_EVAL("sum(x); max(x)", x, &result), GV_ERR_SYNTAX, "column 9", "an expression alone");
    FAILS(GV_EVAL("result = 1; max(x)", x, &result), GV_ERR_SYNTAX, "an expression alone");
    FAILS(GV_EVAL("sum(x) 2", x, &result), GV_ERR_SYNTAX, "expected an operator");
}
END_TEST

START_TEST(shapes_are_found_without_running) {
    gv_vec *m = counting(GV_I16, GV_SHAPE(2, 3)), *huge = m, *total = m;
    const gv_arg args[] = {gv_arg_vec("m", m), gv_arg_new("huge", &huge), gv_arg_range(test_stream, 1),
                           gv_arg_new("total", &total)};
    gv_shape_dtype shapes[4] = {0};
    OK(gv_eval_shape(
        shapes, "m += 1; huge = zeros((10**12, 1, 1), dtype=f32) + m.T * c64(1j); total = sum(m)", args, 4));
    ck_assert(!huge && !total && shapes[0].dtype == 0 && shapes[2].dtype == 0);
    ck_assert(shapes[1].dtype == GV_C64 && shapes[1].rank == 3 && shapes[3].dtype == GV_I64 &&
              shapes[3].rank == 0);
    ck_assert(shapes[1].shape[0] == 1000000000000 && shapes[1].shape[1] == 3 && shapes[1].shape[2] == 2);
    HOLDS(m, 0, 1, 2, 3, 4, 5);
    FAILS(gv_eval_shape(shapes, "huge = m + m.T; total = 0", args, 4), GV_ERR_LENGTH, "(2, 3)", "(3, 2)");
    FAILS(gv_eval_shape(NULL, "huge = m; total = 0", args, 4), GV_ERR_INVALID, "shapes is NULL");
}
END_TEST

void add_inspection_tests(TCase *tests) {
    tcase_add_loop_test(tests, names_are_listed_with_their_uses, 0, (int)COUNT_OF(listings));
    tcase_add_test(tests, a_bad_source_has_no_list);
    tcase_add_test(tests, an_expression_alone_is_assigned_to_result);
    tcase_add_test(tests, shapes_are_found_without_running);
}
