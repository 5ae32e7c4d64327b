/* All 2^32 inputs of each f32 unary op. Their results give the committed checksum on every device. The
 * library compares each with the same op in f64, which the accuracy suite holds to a billionth of an f32 ulp,
 * and the worst input is then judged by the independent reference. A large GPU takes seconds, and a CPU
 * minutes. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "support/numbers.h"
#include "support/reference.h"
#include "support/support.h"

static const struct {
    const char *op;
    uint64_t checksum;
} committed[] = {
#include "numerics/f32_checksums.inc"
};

/* All NaNs count as one, and each result is weighted by an odd number. `unit` is 2^23 ulps. */
#define SOURCE                                                                                            \
    "x = bitcast(u32(index()), dtype=f32); got = f32(%s(x)); truth = f64(%s(f64(x)))\n"                   \
    "checksum = sum(u64(bitcast(got == got ? got : 0x1.234568p-99, dtype=u32)) * u64(2 * index() + 1))\n" \
    "size = clip(maximum(abs(truth), x < 0 ? floor_for_negatives : 0), 0x1p-126, 0x1p127)\n"              \
    "unit = bitcast(bitcast(size, dtype=u64) & 0x7ff << 52, dtype=f64)\n"                                 \
    "gap = abs(clip(truth, -0x1p128, 0x1p128) - clip(f64(got), -0x1p128, 0x1p128))\n"                     \
    "error = isnan(truth) && isnan(got) || ignores_nans && isnan(x) ? 0 : gap / unit * 0x1p23\n"          \
    "at = argmax(error); largest = max(error)"

static float result_at(const reference_op *op, float input) {
    gv_vec *x = vector_from(GV_F32, 1, &input), *out = new_vector(op->gives_bool ? GV_BOOL : GV_F32, 1);
    OK(op->unary(out, x));
    return (float)element_at(out, 0);
}

START_TEST(every_input) {
    const reference_op *op = &reference_ops[_i];
    char source[1024];
    snprintf(source, sizeof source, SOURCE, op->name, op->name);
    const double floor_for_negatives = op->unary == gv_lgamma ? 16 : 0;
    const bool ignores_nans = op->unary == gv_signbit; /* widening loses a NaN's sign */
    uint64_t checksum, wanted = 0;
    uint32_t at;
    double largest;
    float input;
    gv_set_jit(GV_JIT_NEVER);
    OK(GV_EVAL(source, gv_arg_range(test_stream, (size_t)1 << 32), &checksum, &at, &largest,
               floor_for_negatives, ignores_nans));
    memcpy(&input, &at, sizeof input);
    const long double args[3] = {(long double)input};
    const double error = error_in_ulps(op, GV_F32, args, reference_result(op, GV_F32, args),
                                       (long double)result_at(op, input));
    printf("{\"%s\", 0x%016" PRIx64 "U}, /* %.2f ulp */\n", op->name, checksum, error);
    /* An exact op may be half an ulp from its f64 twin. */
    ck_assert_msg(largest <= fmax(error, 0.5) + 0.01, "%s(%La): %g ulps from f64", op->name, args[0],
                  largest);
    ck_assert_msg(error <= bound_in_ulps(op, GV_F32), "%s(%La): %g ulps", op->name, args[0], error);
    for (size_t i = 0; i < COUNT_OF(committed); i++)
        if (strcmp(committed[i].op, op->name) == 0) wanted = committed[i].checksum;
    ck_assert_msg(checksum == wanted, "%s has other bits", op->name);
}
END_TEST

void add_exhaustive_tests(TCase *tests) {
    if (is_emulated() || !is_opted_in("GV_TEST_EXHAUSTIVE", "to all, or to the names of some ops")) return;
    char chosen[1024], name[64];
    snprintf(chosen, sizeof chosen, " %s ", getenv("GV_TEST_EXHAUSTIVE"));
    for (int i = 0; i < (int)reference_op_count; i++) {
        snprintf(name, sizeof name, " %s ", reference_ops[i].name);
        if (reference_ops[i].unary && op_accepts(&reference_ops[i], GV_F32) &&
            (strstr(chosen, " all ") || strstr(chosen, name)))
            tcase_add_loop_test(tests, every_input, i, i + 1);
    }
}
