/* Source as people type it either works or gets a message that says what to write. */
#include <stdio.h>

#include "support/support.h"

START_TEST(spellings_of_one_source) {
    const char *const sources[] = {"t = 2*x; y = t - 1",
                                   "t = 2*x\r\ny = t - 1\r\n",
                                   "t = 2*x\ry = t - 1",
                                   "\tt\t=\t2*x\n\n\n  y = t - 1;",
                                   ";;t=2*x;;y=t-1;;\n",
                                   "\xef\xbb\xbft = 2*x\ny = t - 1",
                                   "# удвоить 二倍 ×2 \xff\nt = 2*x # y = 0; مرحبا\r\ny = t - 1 #",
                                   "t = (2\n*x # why\n)\ny =\n t -\n 1",
                                   "t = 2 \\\r\n*x; y = t\xc2\xa0-\xe2\x80\x89 1",
                                   "y = x**1 * 2.0f - 0x1"};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        gv_vec *x = VECTOR(GV_F32, 1, 4), *y = new_vector(GV_F32, 2);
        OK(GV_EVAL(sources[i], x, y));
        HOLDS(y, 1, 7);
    }
}
END_TEST

/* x and y are f32, k is i32, w is a const u64 vector, s has length 1, alpha is a float and total an output.
 */
static const struct {
    const char *source;
    gv_status status;
    const char *phrase;
} mistakes[] = {
    {"y = x − 1", GV_ERR_SYNTAX, "'−' is not ASCII; write -"},
    {"y = 2 × x", GV_ERR_SYNTAX, "write *"},
    {"y = x²", GV_ERR_SYNTAX, "write **2"},
    {"y = x * 1,5", GV_ERR_SYNTAX, "as in 1.5"},
    {"y = sin(x * 1,5)", GV_ERR_SYNTAX, "sin takes 1 argument; a decimal point"},
    {"y = (x * 1,5)", GV_ERR_SYNTAX, "as in 1.5"},
    {"y = x^2", GV_ERR_TYPE, "for a power, write **"},
    {"y = k^0.5", GV_ERR_TYPE, "write **"},
    {"y = np.sin(x)", GV_ERR_SYNTAX, "write sin without 'np.'"},
    {"total = x.sum()", GV_ERR_SYNTAX, "write sum(x)"},
    {"total = x.sum(axis=0)", GV_ERR_SYNTAX, "write sum(x, ...)"},
    {"total = y[1:].sum()", GV_ERR_SYNTAX, "write sum(x)"},
    {"y = x / x.size", GV_ERR_SYNTAX, "write size(x)"},
    {"y = x / x.shape[0]", GV_ERR_SYNTAX, "write size(x, axis=0)"},
    {"y = zeros(2,3)", GV_ERR_SYNTAX, "a tuple needs parentheses"},
    {"y = roll(x,1,0)", GV_ERR_SYNTAX, "as in axis=0"},
    {"y = stack([x, x])", GV_ERR_SYNTAX, "there are no lists"},
    {"y = x[:, newaxis]", GV_ERR_SYNTAX, "did you mean None?"},
    {"y = sinf(x)", GV_ERR_SYNTAX, "did you mean sin?"},
    {"y = fabsf(x)", GV_ERR_SYNTAX, "did you mean abs?"},
    {"y = arctan2(x, x)", GV_ERR_SYNTAX, "mean atan2?"},
    {"y = sqtr(x)", GV_ERR_SYNTAX, "mean sqrt?"},
    {"y = SIN(x)", GV_ERR_SYNTAX, "mean sin?"},
    {"y = frobnicate(x)", GV_ERR_SYNTAX, "no function 'frobnicate'\n"},
    {"y = alhpa * x", GV_ERR_SYNTAX, "did you mean alpha?"},
    {"y = M_PI", GV_ERR_SYNTAX, "mean pi?"},
    {"y = sin x", GV_ERR_SYNTAX, "in parentheses"},
    {"y = 2x", GV_ERR_SYNTAX, "to multiply, write *"},
    {"y = 1_000", GV_ERR_SYNTAX, "nothing between"},
    {"y = 09", GV_ERR_SYNTAX, "octal"},
    {"y = 1.000.5", GV_ERR_SYNTAX, "one decimal point"},
    {"y = 2f", GV_ERR_SYNTAX, "2.0f"},
    {"y = 1e999", GV_ERR_SYNTAX, "write inf"},
    {"y = 18446744073709551616", GV_ERR_SYNTAX, "64 bits"},
    {"y[i] = x[i]", GV_ERR_SYNTAX, "leave the index out"},
    {"y = α", GV_ERR_SYNTAX, "write ASCII"},
    {"y = x > 0 and k", GV_ERR_SYNTAX, "&&"},
    {"y = not k", GV_ERR_SYNTAX, "write !"},
    {"y = x if k else 0", GV_ERR_SYNTAX, "condition ? a : b"},
    {"y = 0 < x < 1", GV_ERR_SYNTAX, "cannot be chained"},
    {"y = (x = 1)", GV_ERR_SYNTAX, "write =="},
    {"y = x // halve", GV_ERR_SYNTAX, "start it with #"},
    {"y = x\n + 1", GV_ERR_SYNTAX, "end the one before with its operator"},
    {"y = x, k = 1", GV_ERR_SYNTAX, "separated by ;"},
    {"x; y", GV_ERR_SYNTAX, "expected ="},
    {"y = x/*", GV_ERR_SYNTAX, "comments start with #"},
    {"y = x)+(y", GV_ERR_SYNTAX, "found ')'"},
    {"y = \"x\"", GV_ERR_SYNTAX, "'\"' has no meaning"},
    {"y = (x", GV_ERR_SYNTAX, "the source ends"},
    {"y = x +", GV_ERR_SYNTAX, "the source ends"},
    {"y = k ? x", GV_ERR_SYNTAX, "':'"},
    {"y = clip(x, 1)", GV_ERR_SYNTAX, "takes 3 arguments"},
    {"y = max()", GV_ERR_SYNTAX, "1 or 2"},
    {"y = max(x,)", GV_ERR_SYNTAX, "found ')'"},
    {"t = x", GV_ERR_SYNTAX, "'t' is not bound and is never read"},
    {"t += 1", GV_ERR_SYNTAX, "neither bound"},
    {"alpha = 1", GV_ERR_INVALID, "passed by value"},
    {"w = 1", GV_ERR_INVALID, "const or read-only vector"},
    {"total += 1", GV_ERR_INVALID, "before it is assigned"},
    {"total = x", GV_ERR_LENGTH, "holds one value"},
    {"s = x", GV_ERR_LENGTH, "as with sum()"},
    {"y = w + k", GV_ERR_TYPE, "u64 and i32"},
    {"y = k + 3000000000", GV_ERR_TYPE, "3000000000 does not fit in i32"},
    {"y = w * -1", GV_ERR_TYPE, "-1 does not fit in u64"},
    {"k = x > 0 ? 1 << 31 : 0", GV_ERR_TYPE, "does not fit in i32"},
    {"y = x * 10**-3", GV_ERR_TYPE,
     "10 to the power -3 is no 64-bit integer; for a float, write the base as 10.0"},
    {"y = x * pow(2, 63)", GV_ERR_TYPE, "as 2.0"},
    {"y = x * 4294967296**2", GV_ERR_TYPE, "no 64-bit integer"},
    {"y = x << 1", GV_ERR_TYPE, "<< takes integers, not f32"},
    {"y = uniform(alpha)", GV_ERR_TYPE, "seed"},
    {"y = normal(1) - normal(1, index())", GV_ERR_SYNTAX, "repeats an earlier one"},
    {"total = var(x, s)", GV_ERR_TYPE, "correction"},
};

START_TEST(a_mistake_is_named) {
    gv_vec *x = VECTOR(GV_F32, 1, 2), *y = VECTOR(GV_F32, 3, 4), *k = VECTOR(GV_I32, 1, 2),
           *s = VECTOR(GV_F32, 1);
    const gv_vec *w = VECTOR(GV_U64, 1, 2);
    double alpha = 1, total = 5;
    gv_status status = GV_EVAL(mistakes[_i].source, x, y, k, w, s, alpha, &total);
    FAILS(status, mistakes[_i].status, mistakes[_i].phrase, "gv_eval: line ", "^");
    HOLDS(y, 3, 4);
    ck_assert(total == 5);
}
END_TEST

START_TEST(the_caret_points_at_the_cause) {
    gv_vec *x = VECTOR(GV_F32, 1, 2);
    GV_EVAL("\xef\xbb\xbf# é\r\n\r\n\tx = x\xc2\xa0+ z # \x1b[2J", x);
    ck_assert_str_eq(gv_last_error(),
                     "gv_eval: line 3, column 10: 'z' is neither bound nor assigned earlier\n"
                     "     x = x\xc2\xa0+ z # ?[2J\n"
                     "             ^");
    char wide[400];
    snprintf(wide, sizeof wide, "x = %200s @ %100s1", "x", "");
    FAILS(GV_EVAL(wide, x), GV_ERR_SYNTAX, "column 206", "\n    ...", "...\n");
    const char *shown = strchr(gv_last_error(), '\n'), *caret = strrchr(gv_last_error(), '\n');
    ck_assert_int_eq(shown[strlen(caret) - 1], '@');
}
END_TEST

START_TEST(bad_arguments) {
    gv_vec *x = VECTOR(GV_F32, 1, 2, 3), *y = VECTOR(GV_F32, 4, 5), *k = VECTOR(GV_I8, 1, 2, 3), *none = NULL,
           **pair = (gv_vec *[]){x, x};
    struct {
        gv_vec *x;
    } *s = (void *)pair;
    double total = 5;
    int64_t large = 1LL << 40;
    FAILS(GV_EVAL("x = 1", s->x), GV_ERR_INVALID, "gv_arg_vec(\"x\", s->x)");
    FAILS(GV_EVAL("x = 1", pair[0]), GV_ERR_INVALID, "gv_arg_vec(\"pair\", pair[0])");
    FAILS(GV_EVAL("x = 1", x, 2.5), GV_ERR_INVALID, "gv_arg_float(\"name\", 2.5)");
    FAILS(GV_EVAL("x = 1", x, total), GV_ERR_INVALID, "'total' is bound, but the expression never uses it");
    FAILS(GV_EVAL("totl = sum(x)", x, &total), GV_ERR_SYNTAX, "did you mean total?");
    FAILS(GV_EVAL("x = 1", x, x), GV_ERR_INVALID, "'x' is bound twice");
    FAILS(GV_EVAL("x = none", x, none), GV_ERR_INVALID, "none is NULL");
    FAILS(GV_EVAL("x = y", x, y), GV_ERR_LENGTH, "x has shape (3,)", "y, which has shape (2,)");
    FAILS(GV_EVAL("x = index()", x, gv_arg_range(NULL, 9)), GV_ERR_LENGTH, "(3,)", "(9,)");
    FAILS(GV_EVAL("total = sum(index())", &total), GV_ERR_LENGTH, "gv_arg_range");
    FAILS(GV_EVAL("x = 0; k += large", x, k, large), GV_ERR_TYPE, "column 13",
          "1099511627776 does not fit in i32");
    FAILS(GV_EVAL("k = n", k, gv_arg_uint("n", 128)), GV_ERR_TYPE, "128 does not fit in i8");
    FAILS(GV_EVAL("t = 1", gv_arg_out("t", (gv_dtype)0, &total)), GV_ERR_TYPE, "dtype of t is 0");
    FAILS(GV_EVAL("x = 1", gv_arg_vec(NULL, x)), GV_ERR_INVALID, "name of args[0]");
    FAILS(GV_EVAL("total = max(e)", &total, gv_arg_vec("e", new_vector(GV_F32, 0))), GV_ERR_LENGTH,
          "max needs at least one");
    FAILS(GV_PREPARE(" # nothing\n", x), GV_ERR_SYNTAX, "gv_prepare", "expected a statement");
    FAILS(gv_eval(NULL, NULL, 0), GV_ERR_INVALID, "source is NULL");
    FAILS(gv_eval("x = 1", NULL, 1), GV_ERR_INVALID, "args is NULL");
    FAILS(gv_eval("x = 1", &(gv_arg){.name = "x"}, 1), GV_ERR_INVALID, "kind of args[0] is 0");
    FAILS(gv_set_jit((gv_jit_mode)3), GV_ERR_INVALID, "mode is 3");
    HOLDS(x, 1, 2, 3);
    ck_assert(total == 5);
}
END_TEST

START_TEST(a_name_is_escaped) {
    gv_vec *x = VECTOR(GV_F32, 1, 2);
    FAILS(GV_EVAL("x = 1", gv_arg_vec("é\x1b[2J\n\xff\xc2\x9b\xed\xa0\x80", x)), GV_ERR_INVALID,
          "'é\\x1b[2J\\x0a\\xff\\xc2\\x9b\\xed\\xa0\\x80'");
    char name[200] = {0};
    memset(name, '\r', sizeof name - 1);
    FAILS(GV_EVAL("x = 1", gv_arg_vec(name, x)), GV_ERR_INVALID, "'\\x0d\\x0d");
    ck_assert(!strchr(gv_last_error(), '\r'));
}
END_TEST

void add_messages_tests(TCase *tests) {
    tcase_add_test(tests, spellings_of_one_source);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, (int)COUNT_OF(mistakes));
    tcase_add_test(tests, the_caret_points_at_the_cause);
    tcase_add_test(tests, bad_arguments);
    tcase_add_test(tests, a_name_is_escaped);
}
