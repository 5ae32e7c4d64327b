/* What loops mean, and how mistakes in them are refused. */
#include <stdio.h>

#include "support/small_sources.h"

static const example sources[] = {
    {"y = m[1]; for k in range(0) { y += 1 }", "3", GV_F32, {3, 4, 5}},
    {"y = m[1]; for k in range(5, 2) { y[0] += 1 }", "3", GV_F32, {3, 4, 5}},
    {"y = m[0]; for k in range(7, 0, -3) { y = y*10 + k }", "3", GV_F32, {741, 1741, 2741}},
    {"y = 0; for _ in range(2) { for _ in range(3) { y += m[1] } }", "3", GV_F32, {18, 24, 30}},
    {"y = 0\nfor k in range(3)\n{\n  if (k > 1)\n    break\n  y += m[0]\n} y += 1", "3", GV_F32, {1, 3, 5}},
    {"a, y = 0, m[0] + 1; for k in range(3) { a, y = y, a + y }", "3", GV_F32, {3, 6, 9}},
    {"a, b, y = 0, 0, 0; for k in range(4) { y = b; b = a; a = i8(m[1]) + k }", "3", GV_I32, {4, 5, 6}},
    {"t = m[1] / 2; y = 0; for k in range(2) { y += t; t = 0 }", "3", GV_F32, {1.5L, 2, 2.5L}},
    {"t = 0.5; y = m[0]; for k in range(2) { y += t; t = 1 }", "3", GV_F32, {1.5L, 2.5L, 3.5L}},
    {"t = 0; for k in range(4) { t += 0.25 }; y = m[0] * t", "3", GV_F32, {0, 1, 2}},
    {"y = f64(m[0]) + 1e-9; for k in range(0) { y = f32(y) }", "3", GV_F32, {1e-9L, 1, 2}},
    {"y = 0; for k in range(i32(m[1])) { y += k }", "3", GV_I64, {3, 6, 10}},
    {"y = 0; for k in range(9, 0, -i32(m[1])) { y += k }", "3", GV_I64, {18, 15, 13}},
    {"y = 0; for k in range(i32(max(m))) { y += m[0] }", "3", GV_F32, {0, 5, 10}},
    {"y = m[0]; for k in range(argmax(m)) { y = roll(y, 1) }", "3", GV_F32, {1, 2, 0}},
    {"y = 0; for k in range(9) { y += 1; if (y > m[0]) break; y += 0.5 }", "3", GV_F64, {1, 2.5L, 2.5L}},
    {"y = 0; for k in range(9) { if (k >= m[0]) break; for j in range(9) { if (j > k) break; y += 1 } }",
     "3",
     GV_I64,
     {0, 1, 3}},
    {"y = m[1]; for k in range(10**12) { y = y / 2; if (max(y) < 1) break }",
     "3",
     GV_F32,
     {0.375L, 0.5L, 0.625L}},
    {"y = m[0]; for k in range(10**12) { if (k >= y) break; y -= 0.25 }", "3", GV_F32, {0, 0.75L, 1.5L}},
    {"y = 0; for k in range(-2**62, 2**62 + (2**62 - 1), 2**62) { y += m[0] }", "3", GV_F32, {0, 3, 6}},
    {"y = m[0]; for k in range(1, 3) { y[k] += y[k - 1] + 1 }", "3", GV_F32, {0, 2, 5}},
    {"y = 0; for k in range(2) { y += m[k] }", "3", GV_F32, {3, 5, 7}},
    {"y = 0; for k in range(2) { y += m[:, k:k+2] }", "2x2", GV_F32, {1, 3, 7, 9}},
    {"y = 0; for k in range(2) { y += m[k:k+1, 2-k:-k:-1] }", "1x2", GV_F32, {6, 4}},
    {"y = reshape(m, 6); for k in range(3) { y[2*k:2*(k+1)] *= k }", "6", GV_F32, {0, 0, 2, 3, 8, 10}},
    {"y = stack((m, m)); for k in range(1) { y[k:k+1, :, k+1:k+3] = 9 }",
     "2x2x3",
     GV_F32,
     {0, 9, 9, 3, 9, 9, 0, 1, 2, 3, 4, 5}},
    {"t = cumsum(m[0]); y = 0; for k in range(3) { u = t; u[0] += 1; y += u }", "3", GV_F32, {3, 3, 9}},
    {"old = m[0]; for k in range(2) { m = m[::-1] + old }; y = m[0] - old", "3", GV_F32, {0, 2, 4}},
    {"old = m[0]; for k in range(3) { m += old[k] }; y = m[1]", "3", GV_F32, {6, 7, 8}},
    {"a, b = m[0], m[:, 0]; for k in range(2) { a += 1; b += 2 }; y = concat((a, b))",
     "5",
     GV_F32,
     {2, 3, 4, 4, 7}},
    {"def power(x, n) { p = 1; for k in range(n) { p *= x }; return p }\n"
     "y = 0; for k in range(3) { y += power(m[0], k) }",
     "3",
     GV_F32,
     {1, 3, 7}},
    {"for = m[0]; range = 2; if, break = 3, 4; break += if; while = for; while[0] = 5; do = 1; continue = "
     "do\n"
     "for in in range(range) { for += in + break + continue }; y = for + while",
     "3",
     GV_F32,
     {22, 19, 21}},
};

START_TEST(a_source_gives_its_shape_dtype_and_values) {
    check_example(&sources[_i]);
}
END_TEST

static const mistake mistakes[] = {
    {"while (m > 0) { m -= 1 }", GV_ERR_SYNTAX, "while",
     "write for k in range(limit) { if (!condition) break"},
    {"for (i = 0; i < 3; i++) { m += 1 }", GV_ERR_SYNTAX, "(", "as in for k in range(start, stop, step)"},
    {"for i = 1:3", GV_ERR_SYNTAX, "=", "as in for k in range(n)"},
    {"for i in m { y = i }", GV_ERR_SYNTAX, "m", "range(size(x))"},
    {"for i in range(3): m += 1", GV_ERR_SYNTAX, ":", "between { and }"},
    {"for i in range(1, 2, 3, 4) { m += 1 }", GV_ERR_SYNTAX, ", 4", "range takes a stop"},
    {"for i in range(3) { m += 1", GV_ERR_SYNTAX, "", "expected '}'"},
    {"y = m; if (y > 1) break", GV_ERR_SYNTAX, "break", "only for a loop"},
    {"def f(x) { if (x) break; return x }; for i in range(2) { m = f(m) }", GV_ERR_SYNTAX, "break",
     "only for a loop"},
    {"for i in range(3) { break }", GV_ERR_SYNTAX, "break", "if (condition) break"},
    {"for i in range(3) { if (i) m = 2 }", GV_ERR_SYNTAX, "if", "condition ? a : b"},
    {"for i in range(3) { if i > 1 break }", GV_ERR_SYNTAX, "i >", "if (condition) break"},
    {"for i in range(3) { continue }", GV_ERR_SYNTAX, "continue", "x = skip ? x : new"},
    {"for i in range(3) { def f() = 1 }", GV_ERR_SYNTAX, "def", "cannot be in a loop"},
    {"def f(x) { for i in range(3) { return x }; return x }", GV_ERR_SYNTAX, "return", "cannot be in a loop"},
    {"for i in range(0, 3, k - 3) { m += 1 }", GV_ERR_INVALID, "k -", "the step is 0"},
    {"for i in range(1e3) { m += 1 }", GV_ERR_TYPE, "1e3", "a bound of range is an integer, not f64"},
    {"for k in range(3) { m += 1 }", GV_ERR_SYNTAX, "k", "give the loop's counter a new name"},
    {"for j in range(3) { for j  in range(2) { m += 1 } }", GV_ERR_SYNTAX, "j  ", "a new name"},
    {"for j in range(3) { j += 1 }", GV_ERR_SYNTAX, "j +", "a loop's counter"},
    {"for j in range(3) { for i in range(2) { j = 1 } }", GV_ERR_SYNTAX, "j =", "a loop's counter"},
    {"for j in range(3) { m += j }; y = j*2", GV_ERR_SYNTAX, "j*", "first value in a loop"},
    {"for j in range(3) { t = m }; y = t*2", GV_ERR_SYNTAX, "t*", "assign it before the loop too"},
    {"for j in range(3) { m = t*2; t = m }", GV_ERR_SYNTAX, "t*", "assign it before the loop too"},
    {"for j in range(3) { y = m }", GV_ERR_SYNTAX, "y", "assign it before the loop too"},
    {"t = 1; def f(x) { for j in range(2) { x += t*2; t = x }; return x }; y = f(m)", GV_ERR_SYNTAX, "t*",
     "first value in a loop"},
    {"for j in range(3) { c += 1 }", GV_ERR_INVALID, "c +", "const"},
    {"for j in range(3) { k = 1 }", GV_ERR_INVALID, "k", "a scalar passed by value"},
    {"y, b = m, i32(m); for j in range(3) { y, b= b, y }", GV_ERR_TYPE, "y, b=", "no stable type"},
    {"y = i32(m); for j in range(3) { y= m / 2; if (j) break; y = i32(y) }", GV_ERR_TYPE, "y=", "at a break"},
    {"y = m; for j in range(3) { y= y[:, 1:] }", GV_ERR_LENGTH, "y=", "keeps one shape"},
    {"for j in range(3) { if (m[:, :1] > 0) break; v += 1 }", GV_ERR_LENGTH, "v", "its own bounds or break"},
    {"for j in range(3) { m /= sum(m); if (m > 1) break }", GV_ERR_TYPE, "sum", "break on any() or all()"},
    {"for j in range(i32(m)) { m += m[::-1] }", GV_ERR_TYPE, "[", "runs this loop by itself"},
    {"for j in range(i32(m)) { m[0] = 1 }", GV_ERR_TYPE, "m[", "runs this loop by itself"},
    {"for j in range(3) { m += normal(1, index(m)) }", GV_ERR_SYNTAX, "normal",
     "normal(seed, index() + k*n)"},
    {"for j in range(3) { for i in range(2) { m[0] += uniform(1, i) } }", GV_ERR_SYNTAX, "uniform",
     "in each round"},
    {"y = 0; for j in range(3) { y += sum(v[j:2*j]) }", GV_ERR_TYPE, "2*j", "as that of x[k:k+n] is"},
    {"y = 0; for j in range(1) { y += m[arange(2), j:j+2] }", GV_ERR_TYPE, "arange", "a slice that moves"},
};

START_TEST(a_mistake_gets_a_caret_and_a_sentence) {
    check_mistake(&mistakes[_i]);
}
END_TEST

START_TEST(bound_names_are_converted_at_each_assignment) {
    gv_vec *bytes = VECTOR(GV_I8, 100, 1), *one = VECTOR(GV_F16, 2048);
    int rounds = -1;
    OK(GV_EVAL("rounds = 0; for k in range(3) { bytes += 100; bytes = bytes // 2; one += 1; rounds += 1.5 }",
               bytes, one, &rounds));
    HOLDS(bytes, -60, 23);
    HOLDS(one, 2048);
    ck_assert_int_eq(rounds, 3);
    FAILS(GV_EVAL("for k in range(3) { rounds = k }", &rounds), GV_ERR_SYNTAX, "first value in a loop");
    OK(GV_EVAL("for k in range(2) { bytes -= 1; same = roll(same, 1) - bytes[0] }", bytes,
               gv_arg_vec("same", bytes)));
    HOLDS(bytes, -83, 0);
}
END_TEST

/* Each loop changes the type of a name of its own, so each takes more than one try. */
static const char *nested(int depth, int names) {
    char *source = scratch(4096), *end = source;
    for (int i = 0; i < depth; i++) {
        for (int j = 0; j < names; j++) end += sprintf(end, "t%d_%d = 0; ", i, j);
        end += sprintf(end, "for k%d in range(1) { y += t%d_0; ", i, i);
        for (int j = 0; j < names; j++)
            end += j + 1 < names ? sprintf(end, "t%d_%d = t%d_%d; ", i, j, i, j + 1)
                                 : sprintf(end, "t%d_%d = y; ", i, j);
    }
    end += sprintf(end, "y += 1");
    memset(end, '}', (size_t)depth);
    end[depth] = 0;
    return source;
}

START_TEST(nesting_is_bounded) {
    gv_vec *y = VECTOR(GV_F32, 0, 1);
    OK(GV_EVAL(nested(8, 1), y));
    HOLDS(y, 1, 2);
    FAILS(GV_EVAL(nested(9, 1), y), GV_ERR_LIMIT, "nested more than 8 deep");
    FAILS(GV_EVAL(nested(8, 6), y), GV_ERR_LIMIT, "take too long to settle");
    char source[8192], *end = source + sprintf(source, "def f0(x) = x\n");
    for (int i = 1; i < 10; i++)
        end += sprintf(end, "def f%d(x) { for k in range(2) { x = f%d(x) }; return x }\n", i, i - 1);
    (void)sprintf(end, "y = f9(y)");
    FAILS(GV_EVAL(source, y), GV_ERR_LIMIT, "nested more than 8 deep");
    end = source;
    for (int i = 0; i < 65; i++) end += sprintf(end, "for k in range(2) { y[0] += 1 }\n");
    FAILS(GV_EVAL(source, y), GV_ERR_LIMIT, "more than 64 loops");
    end = source;
    for (int i = 0; i < 2 * 97; i++)
        end += sprintf(end, "%st%d = y; ", i == 97 ? "for k in range(2) { " : "", i % 97);
    (void)sprintf(end, "}");
    FAILS(GV_EVAL(source, y), GV_ERR_LIMIT, "carries more than 96");
    HOLDS(y, 1, 2);
}
END_TEST

static const struct {
    const char *source, *phrase;
} explained[] = {
    {"for k in range(5) { x = x*x - sum(w) }", "has an elementwise loop of 5 rounds\n"},
    {"for k in range(5) { if (x > w) break; x *= 2 }", "at most 5 rounds, which each element runs by itself"},
    {"for k in range(i32(w)) { x *= w[k] }", "rounds that the device counts, which each element"},
    {"for k in range(5) { x -= mean(x * w) }",
     "Passes 1 to 2 are a loop over whole arrays, of 5 rounds; on a GPU it compiles to one"},
    {"for k in range(5) { x = cumsum(x); if (max(x - w) > 0) break }",
     "a loop over whole arrays, of at most 5 rounds\n"},
};

START_TEST(an_explanation_gives_each_loops_kind) {
    const gv_arg args[] = {gv_arg_vec("x", new_vector(GV_F32, 9)), gv_arg_vec("w", new_vector(GV_F32, 9))};
    char *text;
    OK(gv_explain(&text, explained[_i].source, args, COUNT_OF(args), 0));
    EXPECT(strstr(text, explained[_i].phrase), "%s", text);
    const char *type = strstr(text, "  x: f32");
    EXPECT(type && !strstr(type + 1, "  x: f32"), "each assignment is listed once: %s", text);
    free(text);
}
END_TEST

void add_loop_syntax_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_source_gives_its_shape_dtype_and_values, 0, COUNT_OF(sources));
    tcase_add_loop_test(tests, a_mistake_gets_a_caret_and_a_sentence, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, bound_names_are_converted_at_each_assignment);
    tcase_add_test(tests, nesting_is_bounded);
    tcase_add_loop_test(tests, an_explanation_gives_each_loops_kind, 0, COUNT_OF(explained));
}
