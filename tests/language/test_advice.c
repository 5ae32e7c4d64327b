/* Formulas from other languages get this one's spelling, and legal ones that are likely mistakes a warning.
 */
#include <stdio.h>

#include "support/support.h"

static const struct {
    const char *source, *phrase;
} pasted[] = {
    {"y = x * 1.0d-3", "write 1.0e-3"},
    {"y = x * 2D0", "write 2e0"},
    {"y = x * 0.5_dp", "write 0.5\n"},
    {"y = x * 0.5_8", "write 0.5\n"},
    {"y = x .gt. 1", "write >\n"},
    {"y = x.LE.1", "write <="},
    {"y = 1.eq.k", "write =="},
    {"y = x > 1.0.and.k", "write &&"},
    {"y = x.^2", "write **"},
    {"y = (x + 1) ./ x", "write /"},
    {"y = IF(x>1, x, 0)", "mean where?"},
    {"y = POWER(x, 2)", "mean pow?"},
    {"y = x * PI()", "write pi, with no parentheses"},
    {"y = e^(-x)", "write exp(x)"},
    {"y = e**x", "write exp(x)"},
    {"y = (float)k", "write f32(k)"},
    {"y = (int) x", "write i32(x)"},
    {"y = (u8)(x + 1)", "write u8(...)"},
    {"y = (unsigned char)x", "as in u8(x)"},
    {"y = static_cast<float>(k)", "as a call"},
    {"double t = x*x; y = t", "temporaries need no type"},
    {"const float t = x*x; y = t", "temporaries need no type"},
    {"y = x*6 // x in volts", "column 9: // divides; comments start with #"},
    {"y = x*6 // scale it (µV)", "comments start with #"},
    {"y = 2*x % double it", "comments start with #"},
    {"y = 2*x % twice", "start it with #"},
    {"y %= 2", "as in x = x % 2"},
    {"y = x[end]", "the last element is x[-1]"},
    {"y = x.astype(f32)", "as in f32(x)"},
    {"y = linspace(0, 1, 3)", "start + step * arange(n)"},
    {"y = x*2 ! twice", "comments start with #"},
    {"% MATLAB\ny = x", "comments start with #"},
    {"y = k!", "tgamma(k + 1)"},
    {"y = k % 2 and x", "write && and ||"},
    {"y = k % X", "did you mean x?"},
    {"y = x * 5%", "write / 100"},
    {"y = sort(x)", "there is no sort;"},
    {"y = x \\ 2", "'\\' has no meaning"},
};

/* The lengths differ too, which is reported only once the source is right. */
START_TEST(a_pasted_formula_gets_advice) {
    gv_vec *x = VECTOR(GV_F32, 1, 2), *y = VECTOR(GV_F32, 3, 4), *k = VECTOR(GV_I32, 1, 2);
    FAILS(GV_EVAL(pasted[_i].source, x, y, k), GV_ERR_SYNTAX, pasted[_i].phrase, "^");
    y = VECTOR(GV_F32, 1, 2, 3);
    FAILS(GV_EVAL(pasted[_i].source, x, y, k), GV_ERR_SYNTAX, pasted[_i].phrase, "^");
}
END_TEST

START_TEST(a_backslash_continues_any_line_end) {
    const char *const sources[] = {"y = x \\\r+ 1", "y = x \\  \n+ 1", "y = x \\\t\r\n+ 1", "y = x + 1 \\ "};
    gv_vec *x = VECTOR(GV_F32, 1, 2), *y = new_vector(GV_F32, 2);
    OK(GV_EVAL(sources[_i], x, y));
    HOLDS(y, 2, 3);
}
END_TEST

static struct {
    int count;
    char last[1024];
} warnings;

static void keep_warning(gv_log_level level, const char *message, void *user) {
    (void)user;
    if (level != GV_LOG_WARNING) return;
    warnings.count++;
    snprintf(warnings.last, sizeof warnings.last, "%s", message);
}

/* With x = 10 and k = 6. A NULL phrase means no warning. */
static const struct {
    const char *source, *phrase;
    long double value;
} legal[] = {
    {"x / (2^8 - 1)", "for a power, write **", 2},
    {"k^2", "column 6: ^ is exclusive or", 4},
    {"k ^ 2 + k^2", "write **", 12},
    {"10^k", "write **", 12},
    {"x*5% + 1", "write 5 / 100", 0},
    {"x*2.5% - 4", "write 2.5 / 100", -3},
    {"pow(k, -1)", "exponent as -1.0", 0},
    {"x * k**-2", "exponent as -2.0", 0},
    {"k ^ k", NULL, 0},
    {"k ^ 1", NULL, 7},
    {"k ^ 255", NULL, 249},
    {"k^0x2", NULL, 4},
    {"k >> 2 ^ 8", NULL, 9},
    {"k*2 ^ k", NULL, 10},
    {"k ^ 3 << 1", NULL, 0},
    {"x % 100 + 1", NULL, 11},
    {"x*5%3 + 1", NULL, 3},
    {"k*5 % -4", NULL, -2},
    {"(x + 6)**-1 > 0", NULL, 1},
    {"pow(k, 2)", NULL, 36},
};

START_TEST(a_likely_mistake_keeps_its_value_and_warns_once) {
    char source[128];
    snprintf(source, sizeof source, "y = %s\ny += 0*x + 0*k", legal[_i].source);
    warnings.count = 0;
    gv_set_log_callback(keep_warning, NULL);
    for (int i = 0; i < 4; i++) { /* another dtype compiles the source again */
        gv_vec *x = VECTOR(GV_F32, 10, 10), *k = VECTOR(GV_I32, 6, 6),
               *y = new_vector(i < 2 ? GV_F32 : GV_F64, 2);
        OK(GV_EVAL(source, x, y, k));
        HOLDS(y, legal[_i].value, legal[_i].value);
    }
    gv_set_log_callback(NULL, NULL);
    ck_assert_int_eq(warnings.count, legal[_i].phrase != NULL);
    if (!legal[_i].phrase) return;
    ck_assert_msg(strstr(warnings.last, legal[_i].phrase) && strstr(warnings.last, "\n    y = ") &&
                      strstr(warnings.last, "  ^"),
                  "it said \"%s\"", warnings.last);
}
END_TEST

void add_advice_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_pasted_formula_gets_advice, 0, (int)COUNT_OF(pasted));
    tcase_add_loop_test(tests, a_backslash_continues_any_line_end, 0, 4);
    tcase_add_loop_test(tests, a_likely_mistake_keeps_its_value_and_warns_once, 0, (int)COUNT_OF(legal));
}
