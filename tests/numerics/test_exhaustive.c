/* All 2^32 inputs of each f32 unary op. The library compares each result with the same op in f64, which the
 * accuracy suite holds to a billionth of an f32 ulp; the worst input of each slice is then judged by the
 * independent reference. It takes a minute on a large GPU. */
#include <math.h>
#include <stdio.h>

#include "runtime/handles.h"
#include "support/numbers.h"
#include "support/reference.h"
#include "support/support.h"

typedef struct {
    gv_vec *bits, *x, *got, *wide, *truth, *error, *scale, *flags, *more_flags;
} workspace;

static gv_vec *constant(double value) {
    return VECTOR(GV_F64, (long double)value);
}

/* error = |got - truth| in ulps: 0 where they are the same value, and NaN or huge for a wrong special one. */
static void measure(const reference_op *op, const workspace *on) {
    gv_vec *wide_got = on->wide;
    gv_copy(on->wide, on->x);
    op->unary(on->truth, on->wide);
    gv_abs(on->scale, on->truth);
    if (op->unary == gv_lgamma) {
        gv_less(on->flags, on->wide, constant(0));
        gv_maximum(on->error, on->scale, constant(16));
        gv_where(on->scale, on->flags, on->error, on->scale);
    }
    gv_clip(on->scale, on->scale, 0x1p-126, 0x1p127);
    gv_vec exponent = *on->scale; /* the same memory as integers, to keep only the exponent's bits */
    exponent.view.dtype = GV_U64;
    gv_bitwise_and(&exponent, &exponent, VECTOR(GV_U64, 0x7ffp52L));

    op->unary(on->got, on->x);
    gv_copy(wide_got, on->got);
    gv_clip(on->error, on->truth, -0x1p128, 0x1p128);
    gv_clip(wide_got, wide_got, -0x1p128, 0x1p128);
    gv_sub(on->error, on->error, wide_got);
    gv_abs(on->error, on->error);
    gv_div(on->error, on->error, on->scale);
    gv_isnan(on->flags, on->truth);
    gv_isnan(on->more_flags, wide_got);
    gv_logical_and(on->flags, on->flags, on->more_flags);
    gv_where(on->error, on->flags, constant(0), on->error);
}

static void measure_test(const reference_op *op, const workspace *on) {
    gv_copy(on->wide, on->x);
    op->unary(on->flags, on->x);
    op->unary(on->more_flags, on->wide);
    gv_not_equal(on->flags, on->flags, on->more_flags);
    gv_copy(on->error, on->flags);
}

START_TEST(every_input) {
    const reference_op *op = &reference_ops[_i];
    size_t n = (size_t)1 << (on_gpu() ? 27 : 18), index;
    workspace on = {new_vector(GV_U32, n), NULL,
                    new_vector(GV_F32, n), new_vector(GV_F64, n),
                    new_vector(GV_F64, n), new_vector(GV_F64, n),
                    new_vector(GV_F64, n), new_vector(GV_BOOL, n),
                    new_vector(GV_BOOL, n)};
    gv_vec x = *on.bits;
    x.view.dtype = GV_F32;
    on.x = &x;
    double worst = 0, largest;
    for (uint64_t first = 0; first >> 32 == 0; first += n) {
        gv_arange(on.bits, (double)first, 1);
        (op->gives_bool ? measure_test : measure)(op, &on);
        gv_argmax(&index, on.error);
        gv_max(&largest, slice_of(on.error, index, 1, 1));
        OK(gv_take_error(NULL));
        long double args[3] = {element_at(on.x, index)};
        /* An exact op may be half an ulp from its f64 twin. Widening loses only a NaN's sign. */
        bool has_nans = (first & 0x7fffffff) + n > 0x7f800000;
        if (op->gives_bool) {
            EXPECT(largest == 0 || (op->unary == gv_signbit && has_nans && isnan(args[0])), "%s(%La)",
                   op->name, args[0]);
            continue;
        }
        double error =
            error_in_ulps(op, GV_F32, args, reference_result(op, GV_F32, args), element_at(on.got, index));
        EXPECT(largest * 0x1p23 <= fmax(error, 0.5) + 0.01, "%s(%La): %g ulps from f64", op->name, args[0],
               largest * 0x1p23);
        worst = fmax(worst, error);
    }
    printf("worst %s f32 %.2f\n", op->name, worst);
    ck_assert_msg(worst <= bound_in_ulps(op, GV_F32, on_real_gpu()), "%s: %g ulps", op->name, worst);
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
