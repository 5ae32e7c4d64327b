/* NumPy's validation sets (numpy/_core/tests/data), read from the folder that $GV_NUMPY_SETS names. */
#include <math.h>
#include <stdio.h>

#include "support/numbers.h"
#include "support/reference.h"
#include "support/support.h"

enum { MAX_ROWS = 4096 };

static const char *const sets[] = {"arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctanh", "cbrt",
                                   "cos",    "cosh",    "exp",    "exp2",    "expm1",  "log",     "log10",
                                   "log1p",  "log2",    "sin",    "sinh",    "tan",    "tanh"};

/* Rows are "np.float32,input bits,output bits,tolerance". */
static size_t read_rows(const char *set, gv_dtype dtype, char *inputs, char *outputs) {
    char path[4096], line[256];
    snprintf(path, sizeof path, "%s/umath-validation-set-%s.csv", getenv("GV_NUMPY_SETS"), set);
    FILE *file = fopen(path, "r");
    EXPECT(file, "cannot open %s", path);
    const char *prefix = dtype == GV_F32 ? "np.float32," : "np.float64,";
    size_t n = 0, size = gv_dtype_size(dtype);
    while (n < MAX_ROWS && fgets(line, sizeof line, file)) {
        if (strncmp(line, prefix, strlen(prefix)) != 0) continue;
        char *rest;
        uint64_t input = strtoull(line + strlen(prefix), &rest, 16), output = strtoull(rest + 1, NULL, 16);
        memcpy(inputs + n * size, &input, size);
        memcpy(outputs + n++ * size, &output, size);
    }
    fclose(file);
    return n;
}

START_TEST(a_set_is_within_the_bound) {
    char name[16];
    snprintf(name, sizeof name, strncmp(sets[_i], "arc", 3) == 0 ? "a%s" : "%s",
             sets[_i] + (strncmp(sets[_i], "arc", 3) == 0 ? 3 : 0));
    const reference_op *op = find_op(name);
    for (gv_dtype dtype = GV_F32; dtype <= GV_F64; dtype++) {
        void *inputs = scratch(MAX_ROWS * sizeof(double)), *outputs = scratch(MAX_ROWS * sizeof(double));
        size_t n = read_rows(sets[_i], dtype, inputs, outputs);
        ck_assert(n > 0 && n < MAX_ROWS);
        gv_vec *x = vector_from(dtype, n, inputs);
        OK(op->unary(x, x));
        const void *results = downloaded(x);
        for (size_t i = 0; i < n; i++) {
            long double input = read_element(dtype, inputs, i), want = read_element(dtype, outputs, i),
                        got = read_element(dtype, results, i);
            /* These answers are rounded, so a zero among them may stand for a tiny value. */
            double error = want == 0 ? (double)(fabsl(got) / ulp_at(dtype, 0))
                                     : error_in_ulps(op, dtype, &input, want, got);
            EXPECT(error <= bound_in_ulps(op, dtype), "%s %s(%La) is %La, not %La", gv_dtype_name(dtype),
                   name, input, got, want);
        }
    }
}
END_TEST

void add_numpy_sets_tests(TCase *tests) {
    if (is_opted_in("GV_NUMPY_SETS", "to the folder of NumPy's umath-validation-set files"))
        tcase_add_loop_test(tests, a_set_is_within_the_bound, 0, (int)COUNT_OF(sets));
}
