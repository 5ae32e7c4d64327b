/* Subscripts, axes and new vectors as people write them, rightly and wrongly. */
#include <math.h>

#include "support/small_sources.h"

static const example sources[] = {
    {"y = m[1]\ny = y[::-1]\n", "3", GV_F32, {5, 4, 3}},
    {"y = m.T\ny = y[\n  1:,\n  None,\n]", "2x1x2", GV_F32, {1, 4, 2, 5}},
    {"y = -m[1, 2]**2", "", GV_F32, {-25}},
    {"y = m[0, 1 > 2 ? 0 : 1 : 3]", "2", GV_F32, {1, 2}},
    {"y = m[..., -9:9:9223372036854775807]", "2x1", GV_F32, {0, 3}},
    {"y = m[:, 18446744073709551615::-9223372036854775808]", "2x1", GV_F32, {2, 5}},
    {"None = 1; true = 0; y = m[None, true]", "", GV_F32, {3}},
    {"axis = m; y = sum(axis, axis=None, keepdims=True)", "1x1", GV_F64, {15}},
    {"y = sum(m, axis=())", "2x3", GV_F64, {0, 1, 2, 3, 4, 5}},
    {"y = m[0] * sum(m, axis=0)", "3", GV_F32, {0, 5, 14}},
    {"y = sum(m, axis=0); y = y * m[0]", "3", GV_F64, {0, 5, 14}},
    {"y = var(m, axis=1, ddof=1) + std(m, 2.5, axis=-1)", "2", GV_F64, {3, 3}},
    {"y = dot(m, m[0], axis=1, dtype=f32)", "2", GV_F32, {5, 14}},
    {"y = any(m > 3, axis=1) ? true : false", "2", GV_BOOL, {0, 1}},
    {"y = size(m) + size(m, axis=-1)", "", GV_I64, {9}},
    {"y = arange(size(m), 0, -2, dtype=u8)", "3", GV_U8, {6, 4, 2}},
    {"y = arange(-size(m))", "0", GV_I64, {0}},
    {"y = index() + 10*index(m, axis=0)", "2x3", GV_I64, {0, 1, 2, 13, 14, 15}},
    {"y = zeros((2, 2), dtype=i8); y.T[0] = 200 + m[1, :2]", "2x2", GV_I8, {127, 0, 127, 0}},
    {"y = 1; y[...] = 2.5 + m[0, 0]", "", GV_I64, {2}},
    {"t = m; y = t; t[0] = 9; y[1] = t[0]", "2x3", GV_F32, {0, 1, 2, 9, 9, 9}},
    {"y = reshape(m.T, -1)", "6", GV_F32, {0, 3, 1, 4, 2, 5}},
    {"y = roll(m, argmax(m))", "2x3", GV_F32, {1, 2, 3, 4, 5, 0}},
    {"y = roll(m, 18446744073709551614, axis=1)", "2x3", GV_F32, {1, 2, 0, 4, 5, 3}},
    {"y = shift(u8(m), -9223372036854775808, axis=0)", "2x3", GV_U8, {0}},
    {"y = shift(i32(m[0]), 1, fill=0.5)", "3", GV_F64, {0.5L, 0, 1}},
    {"y = stack((m[0, 1], 7, sum(m)))", "3", GV_F32, {1, 7, 15}},
    {"y = concat((m.T, m[1, 1]), axis=None)", "7", GV_F32, {0, 3, 1, 4, 2, 5, 4}},
    {"y = concat((u8(m[:, :0]), i8(m[:, 2:]), u8(m)), axis=1)", "2x4", GV_I16, {2, 0, 1, 2, 5, 3, 4, 5}},
    {"y = softmax(f16(m[:, :2] * 0), axis=0)", "2x2", GV_F32, {0.5L, 0.5L, 0.5L, 0.5L}},
    {"y = logsumexp(m > 4 ? inf : -inf, axis=1, keepdims=true)", "2x1", GV_F64, {-HUGE_VALL, HUGE_VALL}},
};

START_TEST(a_source_gives_its_shape_dtype_and_values) {
    check_example(&sources[_i]);
}
END_TEST

static const mistake mistakes[] = {
    {"y = m + v", GV_ERR_LENGTH, "+", "m has shape (2, 3), but v has shape (2,)"},
    {"y = m[:, 1:] * c", GV_ERR_LENGTH, "*", "one operand has shape (2, 2), but c has shape (2, 3)"},
    {"m[0] = v", GV_ERR_LENGTH, "m", "the target has shape (3,), so it cannot hold v, which has shape (2,)"},
    {"v = m[:, :2]", GV_ERR_LENGTH, "v",
     "v has shape (2,), so it cannot hold the value, which has shape (2, 2)"},
    {"y = m + v; y = y ^ 2", GV_ERR_TYPE, "^", "for a power"},
    {"y = stack((m, m), axis=None)", GV_ERR_TYPE, "None", "an axis is an integer literal"},
    {"y = m[0, k]", GV_ERR_LENGTH, "k", "the index 3 is outside axis 1 of the shape (2, 3)"},
    {"m[-k] = 1", GV_ERR_LENGTH, "-", "the index -3 is outside axis 0"},
    {"y = m[::k - 3]", GV_ERR_INVALID, "k", "the step is 0"},
    {"y = m[0, 0, 0]", GV_ERR_INVALID, "[", "is for 3 axes, but the shape is (2, 3)"},
    {"y = m[..., 0, ...]", GV_ERR_SYNTAX, "...]", "only one ..."},
    {"y = m[k / 2]", GV_ERR_TYPE, "k", "an index is an integer, not f64; to divide, write //"},
    {"y = m[m > 0]", GV_ERR_TYPE, "m >", "use where()"},
    {"y = m[:argmax(v)]", GV_ERR_TYPE, "argmax", "must be known on the host"},
    {"y = m[i]", GV_ERR_SYNTAX, "i", "leave the index out"},
    {"y = m[]", GV_ERR_SYNTAX, "]", "expected a name"},
    {"y = m[1:2:3:4]", GV_ERR_SYNTAX, ":4", "',' or ']'"},
    {"y = m[0", GV_ERR_SYNTAX, "", "the source ends"},
    {"y = m[None, None, None, None, None, None, None]", GV_ERR_LIMIT, "[", "9 axes, but the most is 8"},
    {"y = None", GV_ERR_SYNTAX, "None", "None adds an axis in a subscript"},
    {"y = sum((m, m))", GV_ERR_SYNTAX, "(m", "this is a tuple"},
    {"c[0] = 1", GV_ERR_INVALID, "c", "cannot be assigned"},
    {"k[...] = 1", GV_ERR_INVALID, "k", "scalar passed by value"},
    {"y[0] = 1", GV_ERR_INVALID, "y", "is a new vector"},
    {"t[0] = 1", GV_ERR_SYNTAX, "t", "neither bound nor assigned"},
    {"t = u8(m); t[0] = 256", GV_ERR_TYPE, "256", "does not fit in u8"},
    {"y = sum(m, axis=2)", GV_ERR_INVALID, "2", "there is no axis 2 in the shape (2, 3)"},
    {"y = sum(m, axis=(1, -1))", GV_ERR_INVALID, "-1", "axis 1 of the shape (2, 3) is given twice"},
    {"y = sum(m, axis=k)", GV_ERR_TYPE, "k", "an axis is an integer literal"},
    {"y = sum(m, 1)", GV_ERR_SYNTAX, "sum", "as in axis=0"},
    {"y = sum(m, dim=1)", GV_ERR_SYNTAX, "dim", "sum takes no dim=, only axis= keepdims= dtype="},
    {"y = exp(m, axis=1)", GV_ERR_SYNTAX, "axis", "exp takes no axis="},
    {"y = sum(m, axis=0, axis=1)", GV_ERR_SYNTAX, "axis=1", "given twice"},
    {"y = var(m, axis=0, 1)", GV_ERR_SYNTAX, "1", "an argument with a name"},
    {"y = var(m, 1, ddof=1)", GV_ERR_SYNTAX, "var", "its correction twice"},
    {"y = max(m, 1, axis=0)", GV_ERR_SYNTAX, "max", "compares them"},
    {"y = sum(m, keepdims=k)", GV_ERR_TYPE, "k)", "true or false"},
    {"y = sum(m, dtype=f16)", GV_ERR_TYPE, "dtype", "write f16(sum(...))"},
    {"y = sum(m, dtype=float32)", GV_ERR_SYNTAX, "float32", "a dtype such as f32"},
    {"y = dot(m, c)", GV_ERR_LENGTH, "dot", "needs axis= for the shape (2, 3)"},
    {"y = max(m[:, k:], axis=1)", GV_ERR_LENGTH, "max", "at least one element, but the shape (2, 0)"},
    {"y = m + index()", GV_ERR_LENGTH, "index", "write index(x)"},
    {"y = normal(k)", GV_ERR_LENGTH, "normal",
     "m has shape (2, 3) and v has (2,); write index(x) after the seed"},
    {"y = transpose(m, (0,))", GV_ERR_INVALID, "transpose", "each axis of the shape (2, 3) once"},
    {"y = reshape(m, 2, 3)", GV_ERR_SYNTAX, "reshape", "parentheses of its own"},
    {"y = reshape(m, (k, k))", GV_ERR_LENGTH, "reshape", "the shape (3, 3) to a value of shape (2, 3)"},
    {"y = reshape(m, (4, -1))", GV_ERR_LENGTH, "reshape", "no length for -1"},
    {"y = reshape(m, (-1, - 1))", GV_ERR_LENGTH, "- 1", "only one may be -1"},
    {"y = zeros(-k)", GV_ERR_LENGTH, "-", "the length -3 is negative"},
    {"y = zeros((k << 40, k << 40))", GV_ERR_LIMIT, "zeros", "(3298534883328, 3298534883328)"},
    {"t = arange(k << 40); y = sum(t[:, None] * t)", GV_ERR_LIMIT, "*", "would overflow"},
    {"t = zeros(k << 60); y = sum(concat((t, t, t, t, t, t)))", GV_ERR_LIMIT, "concat", "would overflow"},
    {"y = arange(-k << 61, k)", GV_ERR_LIMIT, "arange", "would overflow"},
    {"y = arange(0, 1, 0.25)", GV_ERR_TYPE, "0.25", "start + step * arange(n)"},
    {"y = roll(m, v)", GV_ERR_TYPE, "v", "is an integer, not f32"},
    {"y = roll(m, i32(v))", GV_ERR_TYPE, "i32", "one integer, but this has shape (2,)"},
    {"y = shift(m, 1, fill=v)", GV_ERR_LENGTH, "v", "the fill is one value"},
    {"y = stack(m)", GV_ERR_SYNTAX, "stack", "stack((a, b))"},
    {"y = stack((m, c.T))", GV_ERR_LENGTH, "c.T", "(2, 3) and (3, 2)"},
    {"y = stack((m, c), axis=3)", GV_ERR_INVALID, "3", "no axis 3 to add to the shape (2, 3)"},
    {"y = concat((m, v), axis=1)", GV_ERR_LENGTH, "v", "(2, 3) and (2,)"},
};

START_TEST(a_mistake_is_named_and_changes_nothing) {
    check_mistake(&mistakes[_i]);
}
END_TEST

START_TEST(a_new_vector_is_made_only_by_a_call_that_runs) {
    gv_vec *x = on_a_new_stream(GV_U8, 4), *y = x, *z = x;
    char *text;
    OK(GV_PREPARE("y = x[1:]", x, &y));
    OK(gv_explain(&text, "z = x[1:]", (gv_arg[]){gv_arg_vec("x", x), gv_arg_new("z", &z)}, 2, 0));
    free(text);
    ck_assert(!y && !z);
    size_t in_use = memory_figure(GV_MEMORY_IN_USE);
    y = z = x;
    FAILS(GV_EVAL("y = x; z = zeros(1 << 50)", x, &y, &z), GV_ERR_NO_MEMORY, "cannot make a vector");
    ck_assert(!y && !z);
    FAILS(GV_EVAL("y = zeros(1 << 61)", &y), GV_ERR_LIMIT, "f64 elements overflows");
    FAILS(GV_EVAL("x = 1", x, &y), GV_ERR_INVALID, "'y' is bound, but the expression never uses it");
    FAILS(GV_EVAL("y = 1; z = 2", &y, gv_arg_new("z", &y)), GV_ERR_INVALID, "y and z have one address");
    FAILS(GV_EVAL("y = 1", gv_arg_new("y", NULL)), GV_ERR_INVALID, "y is NULL");
    OK(gv_sync(gv_vec_stream(x)));
    ck_assert_uint_eq(memory_figure(GV_MEMORY_IN_USE), in_use);
    OK(GV_EVAL("x = 7; y = x[1:]", x, &y));
    ck_assert_ptr_eq(gv_vec_stream(kept(y)), gv_vec_stream(x));
    HOLDS(y, 7, 7, 7);
}
END_TEST

/* Each bound meets the programs that the earlier ones left. */
START_TEST(one_source_serves_each_bound_or_refuses_it) {
    gv_vec *x = counting(GV_I32, GV_SHAPE(5)), *y;
    for (int round = 0; round < 2; round++) {
        for (int stop = 5; stop >= 0; stop--) {
            gv_status status = GV_EVAL("y = sum(x[:stop] * x[:3])", x, stop, &y);
            ck_assert_int_eq(status, stop == 3 || stop == 1 ? GV_OK : GV_ERR_LENGTH);
            if (status == GV_OK) HOLDS(kept(y), stop == 3 ? 5 : 0);
        }
    }
}
END_TEST

START_TEST(statements_and_a_range_may_differ_in_length) {
    gv_vec *x = VECTOR(GV_F32, 1, 2, 3), *y = VECTOR(GV_F32, 4, 5);
    double total;
    OK(GV_EVAL("y *= sum(x); x = size(y); total = sum(index())", x, y, &total, gv_arg_range(test_stream, 5)));
    HOLDS(x, 2, 2, 2);
    HOLDS(y, 24, 30);
    ck_assert(total == 10);
}
END_TEST

void add_shape_syntax_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_source_gives_its_shape_dtype_and_values, 0, (int)COUNT_OF(sources));
    tcase_add_loop_test(tests, a_mistake_is_named_and_changes_nothing, 0, (int)COUNT_OF(mistakes));
    tcase_add_test(tests, a_new_vector_is_made_only_by_a_call_that_runs);
    tcase_add_test(tests, one_source_serves_each_bound_or_refuses_it);
    tcase_add_test(tests, statements_and_a_range_may_differ_in_length);
}
