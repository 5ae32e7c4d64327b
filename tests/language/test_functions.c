/* Functions, and assignments to several names. */
#include <stdio.h>

#include "support/small_sources.h"

static const example sources[] = {
    {"def f(a, b) = a*b - 1\ny = f(m[0], 2) + f(3, 1)", "3", GV_F32, {1, 3, 5}},
    {"def twice(x) = x + x; y = twice(i8(m[1])) + twice(twice(1))", "3", GV_I32, {10, 12, 14}},
    {"def step(a, b) { t = a*b; return a + t, b - t }\np, q = step(m[0], m[1]); y = stack((p, q))",
     "2x3",
     GV_F32,
     {0, 5, 12, 3, 0, -5}},
    {"def f(x)\n{\n  x += 1\n\n  return (x,\n -x);\n} def g(x) = f(x)\n_, y = g(m[0])",
     "3",
     GV_F32,
     {-1, -2, -3}},
    {"def now() = t; t = 1; a = now(); t = m[0]; y = a + now()", "3", GV_F32, {1, 2, 3}},
    {"def f(x) { t = t + x; return t }; t = m[0]; y = f(1) + f(10) + t", "3", GV_F32, {11, 14, 17}},
    {"def inner() = m[0]; def outer(m) = m + inner(); y = outer(1)", "3", GV_F32, {1, 2, 3}},
    {"def abs(x) = abs(x) + 1; def abs(x) = 2*abs(x); y = abs(-m[0])", "3", GV_F32, {2, 4, 6}},
    {"def unused(x) = nowhere; def first(x, other) = x; y = first(m[0], 1)", "3", GV_F32, {0, 1, 2}},
    {"def total(x, k) = sum(x, axis=k); y = concat((total(m, 0), total(m, 1)))",
     "5",
     GV_F64,
     {3, 5, 7, 3, 12}},
    {"def f(x) = x; def g(f) = f(f); y = g(m[0])", "3", GV_F32, {0, 1, 2}},
    {"def set(a) { a[0] = 9; a[2] = 8; return a }; y = set(m[0]) + m[0]", "3", GV_F32, {9, 2, 10}},
    {"def set(a) { a[1] = 7; return sum(a) }; y = m[0] + 1; y[2] = 5; y[0] = set(y)",
     "3",
     GV_F32,
     {13, 2, 5}},
    {"def flip(a) { a[arange(1, -1, -1)] = a; return a }; y = m[1]; y[arange(2) * 2] += flip(m[0, 1:])",
     "3",
     GV_F32,
     {5, 4, 6}},
    {"a, b = m[0], m[1]; a, b = b, a + b; y = a * b", "3", GV_F32, {9, 20, 35}},
    {"y = m[1]; y[0], y[2], t = y[2], y[0], y[1]; y[1] = -t", "3", GV_F32, {5, -4, 3}},
    {"y, y = 1, m[0]", "3", GV_F32, {0, 1, 2}},
    {"def = m[0]; def += 1; return = def; return[0] = 5; def, return = return, 1; y = def + return",
     "3",
     GV_F32,
     {6, 3, 4}},
    {"def def(return) { return = -return; return return }; y = def(m[0, 1:])", "2", GV_F32, {-1, -2}},
};

START_TEST(a_source_gives_its_shape_dtype_and_values) {
    check_example(&sources[_i]);
}
END_TEST

static const mistake mistakes[] = {
    {"def f(x) = 1 + f(x - 1); y = f(m)", GV_ERR_SYNTAX, "f(x -", "f cannot call itself"},
    {"def f(x) = later(x); def later(x) = x; y = f(m)", GV_ERR_SYNTAX, "later", "sees only those before it"},
    {"def smooth(x) = x; y = smoth(m)", GV_ERR_SYNTAX, "smoth", "did you mean smooth?"},
    {"def f(a, b) = a; y = f(m)", GV_ERR_SYNTAX, "f(m", "f takes 2 arguments"},
    {"def f() = 1; y = f(m)", GV_ERR_SYNTAX, "f(m", "f takes 0 arguments"},
    {"def f(a) = a; y = f(a=m)", GV_ERR_SYNTAX, "a=", "in order, with no names"},
    {"def f(a) = a; y = f(None)", GV_ERR_SYNTAX, "None", "a value is needed"},
    {"def f(a) = a, a; y = f(m)", GV_ERR_SYNTAX, "f(m", "f gives 2 values, but one is needed"},
    {"def f(a) = a, a; y, t = f(m) + 1", GV_ERR_SYNTAX, "f(m", "f gives 2 values"},
    {"def f(a) = a, a; y, t, u = f(m), 1", GV_ERR_SYNTAX, "f(m", "f gives 2 values"},
    {"def f(a) = a, a; y, t, u= f(m)", GV_ERR_SYNTAX, "= f", "3 targets, but 2 values"},
    {"y, t = m", GV_ERR_SYNTAX, "=", "2 targets, but 1 value;"},
    {"y, t += m, m", GV_ERR_SYNTAX, "+=", "expected ',' or '='"},
    {"y, 2 = m, m", GV_ERR_SYNTAX, "2", "a name to assign"},
    {"y, t = m, m", GV_ERR_SYNTAX, "t", "never read"},
    {"j, m[j + 0] = 0, 1", GV_ERR_SYNTAX, "j +", "assigned by the same statement"},
    {"m, t = compress(v > 0, v), 1", GV_ERR_SYNTAX, "compress", "a whole statement"},
    {"def f(a) { m += a; return a }; y = f(1)", GV_ERR_SYNTAX, "m", "from outside the function"},
    {"def f(a) { m[0] = a; return a }; y = f(1)", GV_ERR_SYNTAX, "m", "from outside the function"},
    {"def f(a) { m = a; return a }; y = f(m)", GV_ERR_SYNTAX, "m", "the function's own and is never read"},
    {"def f(a) { z = a; return z }; y = f(m) + z*2", GV_ERR_SYNTAX, "z*", "neither bound nor assigned"},
    {"def g() = z; def f(z) = g(); y = f(m)", GV_ERR_SYNTAX, "z", "neither bound nor assigned"},
    {"def f(a) = a ^ 1; y = f(m)", GV_ERR_TYPE, "^", "takes integers"},
    {"def f(a, b, a) = a", GV_ERR_SYNTAX, "a)", "a parameter twice"},
    {"def f(a=1) = a", GV_ERR_SYNTAX, "=", "only a name"},
    {"def f(1) = a", GV_ERR_SYNTAX, "1", "a parameter's name"},
    {"def (a) = a", GV_ERR_SYNTAX, "(", "the function's name"},
    {"def f(a): return a", GV_ERR_SYNTAX, ":", "'=' and the function's value, or '{'"},
    {"def f(a) { t = a }", GV_ERR_SYNTAX, "}", "expected return"},
    {"def f(a) { return a; z = 1 }", GV_ERR_SYNTAX, "z", "last statement"},
    {"def f(a) { def g() = 1; return a }", GV_ERR_SYNTAX, "def g", "cannot be in a function"},
    {"y = m; return y", GV_ERR_SYNTAX, "return", "only for a function"},
    {"y = m }", GV_ERR_SYNTAX, "}", "expected an operator"},
};

START_TEST(a_mistake_gets_a_caret_and_a_sentence) {
    check_mistake(&mistakes[_i]);
}
END_TEST

START_TEST(several_bound_vectors_are_read_before_any_is_written) {
    gv_vec *a = VECTOR(GV_F32, 1.5L, 2), *b = VECTOR(GV_I8, 10, 20);
    double total = 0;
    OK(GV_EVAL("a, b, total = b, a * 100, sum(a)", a, b, &total));
    HOLDS(a, 10, 20);
    HOLDS(b, 127, 127);
    ck_assert(total == 3.5);
}
END_TEST

/* Each of `count` functions calls the one before that many times. */
static const char *chain_of(int count, int calls) {
    char *source = scratch(64 * (size_t)count + 64), *end = source + sprintf(source, "def f0(x) = x + 1\n");
    for (int i = 1; i < count; i++)
        end += calls == 1 ? sprintf(end, "def f%d(x) = f%d(x)\n", i, i - 1)
                          : sprintf(end, "def f%d(x) = f%d(f%d(x))\n", i, i - 1, i - 1);
    (void)sprintf(end, "y = f%d(y)", count - 1);
    return source;
}

static void *expand_deeply(void *y) {
    return GV_EVAL(chain_of(256, 1), gv_arg_vec("y", y)) == GV_OK ? y : NULL;
}

START_TEST(expansion_is_bounded) {
    gv_vec *y = VECTOR(GV_I32, 0, 1);
    OK(GV_EVAL(chain_of(11, 2), y));
    HOLDS(y, 1024, 1025);
    ck_assert(run_with_stack(256 << 10, expand_deeply, y));
    FAILS(GV_EVAL(chain_of(257, 1), y), GV_ERR_LIMIT, "more than 256 functions");
    FAILS(GV_EVAL(chain_of(14, 2), y), GV_ERR_LIMIT, "more than 4200 instructions");
    FAILS(GV_EVAL(chain_of(200, 2), y), GV_ERR_LIMIT, "the functions expand to more than 131072");
    HOLDS(y, 1025, 1026);
}
END_TEST

START_TEST(a_source_needs_more_than_functions) {
    gv_vec *y = VECTOR(GV_I32, 0, 1);
    FAILS(GV_EVAL("def f() = y", y), GV_ERR_SYNTAX, "expected a statement");
}
END_TEST

void add_functions_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_source_gives_its_shape_dtype_and_values, 0, (int)COUNT_OF(sources));
    tcase_add_loop_test(tests, a_mistake_gets_a_caret_and_a_sentence, 0, (int)COUNT_OF(mistakes));
    tcase_add_test(tests, several_bound_vectors_are_read_before_any_is_written);
    tcase_add_test(tests, expansion_is_bounded);
    tcase_add_test(tests, a_source_needs_more_than_functions);
}
