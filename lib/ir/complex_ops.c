#include "ir/complex_ops.h"

#include <math.h>

#include "ir/convert.h"

/* x + iy. A real value has GVI_NONE as y. */
typedef struct {
    gvi_node_id x, y;
} number;

typedef struct {
    gvi_graph *graph;
    gv_dtype type; /* of the parts */
} builder;

#define DO(name, ...) GVI_APPLY_TO(on.graph, name, __VA_ARGS__)
#define PICK(for_f32, for_f64) constant(on, on.type == GV_F32 ? (for_f32) : (for_f64))

static gvi_node_id constant(builder on, double value) {
    return gvi_cast(on.graph, gvi_constant(on.graph, GV_F64, (gvi_value){.f64 = value}), on.type);
}

static gvi_node_id is_zero(builder on, gvi_node_id x) {
    return DO(equal, x, constant(on, 0));
}

/* A NaN's sign differs between devices, so it must not reach a number. */
static gvi_node_id with_sign_of(builder on, gvi_node_id x, gvi_node_id sign) {
    return DO(copysign, x, DO(where, DO(isnan, sign), constant(on, 0), sign));
}

static number with_both_parts(builder on, number z) {
    return (number){z.x, z.y == GVI_NONE ? constant(on, 0) : z.y};
}

static number choose(builder on, gvi_node_id condition, number a, number b) {
    return (number){DO(where, condition, a.x, b.x), DO(where, condition, a.y, b.y)};
}

static number negated(builder on, number z) {
    return (number){DO(negative, z.x), z.y == GVI_NONE ? GVI_NONE : DO(negative, z.y)};
}

static number plus(builder on, number a, number b) {
    return (number){DO(add, a.x, b.x), a.y == GVI_NONE ? b.y : b.y == GVI_NONE ? a.y : DO(add, a.y, b.y)};
}

static number minus(builder on, number a, number b) {
    return (number){DO(sub, a.x, b.x), a.y == GVI_NONE   ? negated(on, b).y
                                       : b.y == GVI_NONE ? a.y
                                                         : DO(sub, a.y, b.y)};
}

static number scaled(builder on, number z, gvi_node_id factor) {
    return (number){DO(mul, z.x, factor), z.y == GVI_NONE ? GVI_NONE : DO(mul, z.y, factor)};
}

static number times(builder on, number a, number b) {
    if (a.y == GVI_NONE) return scaled(on, b, a.x);
    if (b.y == GVI_NONE) return scaled(on, a, b.x);
    return (number){DO(sub, DO(mul, a.x, b.x), DO(mul, a.y, b.y)),
                    DO(add, DO(mul, a.x, b.y), DO(mul, a.y, b.x))};
}

/* One of three values, by whether z's larger part is near the top of the range, near the bottom, or neither.
 */
static gvi_node_id by_size(builder on, number z, gvi_node_id if_huge, gvi_node_id if_tiny,
                           gvi_node_id otherwise) {
    gvi_node_id larger = DO(fmax, DO(abs, z.x), DO(abs, z.y));
    return DO(where, DO(greater, larger, PICK(0x1p125, 0x1p1021)), if_huge,
              DO(where, DO(less, larger, PICK(0x1p-100, 0x1p-960)), if_tiny, otherwise));
}

/* s^power, where s is the power of 2 that moves z away from overflow and underflow. */
static gvi_node_id scale_for(builder on, number z, double power) {
    return by_size(on, z, constant(on, ldexp(1, (int)(-2 * power))),
                   constant(on, ldexp(1, (int)(60 * power))), constant(on, 1));
}

/* Smith's method: it divides through by the larger part of the divisor, and so squares nothing. */
static number quotient(builder on, number a, number b) {
    if (b.y == GVI_NONE) return (number){DO(div, a.x, b.x), DO(div, a.y, b.x)};
    a = with_both_parts(on, a);
    const gvi_node_id unscale = DO(mul, scale_for(on, b, 1), scale_for(on, a, -1));
    a = scaled(on, a, scale_for(on, a, 1));
    b = scaled(on, b, scale_for(on, b, 1));
    const gvi_node_id is_steep = DO(less, DO(abs, b.x), DO(abs, b.y));
    a = choose(on, is_steep, (number){a.y, DO(negative, a.x)}, a);
    b = choose(on, is_steep, (number){b.y, DO(negative, b.x)}, b);
    const gvi_node_id is_diagonal =
                          DO(equal, DO(abs, b.x), DO(abs, b.y)), /* as two zeros or infinities are */
        ratio = DO(where, is_diagonal, DO(mul, DO(sign, b.x), DO(sign, b.y)), DO(div, b.y, b.x)),
                      divisor = DO(fma, b.y, ratio, b.x);
    return scaled(on,
                  (number){DO(div, DO(fma, a.y, ratio, a.x), divisor),
                           DO(div, DO(fma, DO(negative, a.x), ratio, a.y), divisor)},
                  unscale);
}

static number square_root(builder on, number z) {
    const number moderate = scaled(on, z, scale_for(on, z, 1));
    const gvi_node_id sum = DO(add, DO(abs, moderate.x), DO(hypot, moderate.x, moderate.y)),
                      larger = DO(mul, DO(sqrt, DO(mul, sum, constant(on, 0.5))), scale_for(on, z, -0.5)),
                      height = DO(abs, z.y), has_infinite_y = DO(isinf, z.y),
                      smaller =
                          DO(where, is_zero(on, larger), larger, DO(div, height, DO(add, larger, larger)));
    const number root = choose(
        on, has_infinite_y, (number){height, height},
        choose(on, DO(less, z.x, constant(on, 0)), (number){smaller, larger}, (number){larger, smaller}));
    return (number){root.x, with_sign_of(on, root.y, z.y)};
}

/* A 0 stays one beside an infinity or a NaN. */
static gvi_node_id times_keeping_zero(builder on, gvi_node_id a, gvi_node_id b) {
    return DO(where, DO(logical_or, is_zero(on, a), is_zero(on, b)),
              DO(mul, with_sign_of(on, constant(on, 0), a), with_sign_of(on, constant(on, 0), b)),
              DO(mul, a, b));
}

/* The same where only `a` can be 0, and `b` is then finite, or else positive or a NaN. */
static gvi_node_id times_keeping_first_zero(builder on, gvi_node_id a, gvi_node_id b) {
    const gvi_node_id product = DO(mul, a, b);
    return DO(where, DO(logical_and, is_zero(on, a), DO(isnan, product)), a, product);
}

/* cos y + i sin y. Beside an infinite x, an angle that is not finite leaves the real part infinite. */
static number unit_phasor(builder on, number z) {
    return (number){DO(where, DO(logical_and, DO(isinf, z.x), DO(logical_not, DO(isfinite, z.y))),
                       constant(on, 1), DO(cos, z.y)),
                    DO(sin, z.y)};
}

/* A large x is halved, since its exponential may overflow where the parts don't. */
static gvi_node_id is_large(builder on, gvi_node_id x) {
    return DO(greater, x, PICK(80, 700));
}

static gvi_node_id halved_if(builder on, gvi_node_id condition, gvi_node_id x) {
    return DO(where, condition, DO(mul, x, constant(on, 0.5)), x);
}

static number exponential(builder on, number z) {
    const gvi_node_id halves = is_large(on, z.x), e = DO(exp, halved_if(on, halves, z.x));
    const gvi_node_id again = DO(where, halves, e, constant(on, 1)), is_infinite = DO(isinf, z.x);
    const number phasor = unit_phasor(on, z), result = scaled(on, scaled(on, phasor, e), again);
    const gvi_node_id vanishes =
        DO(logical_and, is_infinite, DO(logical_and, is_zero(on, e), DO(isnan, phasor.y)));
    return (number){
        result.x, DO(where, is_zero(on, z.y), z.y, DO(where, vanishes, with_sign_of(on, e, z.y), result.y))};
}

static number hyperbolic(builder on, number z, bool is_cosh) {
    const gvi_node_id halves = is_large(on, DO(abs, z.x)), x = halved_if(on, halves, z.x), even = DO(cosh, x),
                      odd = DO(sinh, x), again = DO(where, halves, DO(add, even, even), constant(on, 1));
    const number phasor = unit_phasor(on, z);
    /* Where `again` is not 1, only the sine can be 0. */
    const gvi_node_id real = is_cosh ? DO(mul, phasor.x, even) : times_keeping_first_zero(on, odd, phasor.x),
                      imaginary = is_cosh ? times_keeping_zero(on, phasor.y, odd)
                                          : times_keeping_first_zero(on, phasor.y, even);
    return (number){DO(mul, real, again),
                    DO(where, is_zero(on, imaginary), imaginary, DO(mul, imaginary, again))};
}

/* Kahan's formula. Far from the imaginary axis its divisor would overflow, so there it divides by one factor
 * at a time, and the real part is 1 or -1. */
static number hyperbolic_tangent(builder on, number z) {
    const gvi_node_id one = constant(on, 1), is_far = DO(greater, DO(abs, z.x), PICK(10, 20)),
                      t = DO(where, DO(logical_and, DO(isinf, z.x), DO(logical_not, DO(isfinite, z.y))),
                             with_sign_of(on, one, z.y), DO(tan, z.y)),
                      s = DO(sinh, z.x), both = DO(mul, DO(fma, t, t, one), s),
                      divisor = DO(fma, both, s, one),
                      first = DO(div, DO(where, is_far, t, DO(mul, both, DO(cosh, z.x))),
                                 DO(where, is_far, both, divisor)),
                      second = DO(div, DO(where, is_far, first, t), DO(where, is_far, s, divisor)),
                      far_real = DO(where, DO(isnan, t), t, DO(copysign, one, z.x));
    return (number){DO(where, is_far, far_real, DO(where, is_zero(on, z.x), z.x, first)),
                    DO(where, is_zero(on, z.y), z.y, second)};
}

/* Half the logarithm of |z|^2. Near the unit circle that would lose its digits, so there it adds what the
 * rounding of 1 + excess has lost. */
static number logarithm(builder on, number z) {
    const int down = on.type == GV_F32 ? 66 : 600, up = on.type == GV_F32 ? 90 : 600;
    const gvi_node_id one = constant(on, 1), larger = DO(fmax, DO(abs, z.x), DO(abs, z.y)),
                      smaller = DO(minimum, DO(abs, z.x), DO(abs, z.y)),
                      is_huge = DO(greater, larger, PICK(0x1p60, 0x1p500)),
                      is_tiny = DO(less, larger, PICK(0x1p-60, 0x1p-480)),
                      scale = DO(where, is_huge, constant(on, ldexp(1, -down)),
                                 DO(where, is_tiny, constant(on, ldexp(1, up)), one)),
                      unscale = DO(where, is_huge, constant(on, down * M_LN2),
                                   DO(where, is_tiny, constant(on, -up * M_LN2), constant(on, 0))),
                      a = DO(mul, larger, scale), b = DO(mul, smaller, scale),
                      excess = DO(fma, smaller, smaller, DO(mul, DO(sub, larger, one), DO(add, larger, one))),
                      is_near = DO(less, DO(abs, excess), constant(on, 0.75)),
                      square = DO(where, is_near, DO(add, one, excess), DO(fma, a, a, DO(mul, b, b))),
                      lost = DO(mul, DO(sub, excess, DO(sub, square, one)),
                                DO(fma, square, constant(on, -0.25), constant(on, 0.75))),
                      real = DO(fma, DO(log, square), constant(on, 0.5), DO(where, is_near, lost, unscale));
    return (number){DO(where, DO(isinf, larger), larger, real), DO(atan2, z.y, z.x)};
}

/* As in NumPy, a small whole power is a product. */
static bool is_small_whole(builder on, number z, int *value) {
    enum { LARGEST = 100 };
    if (z.y != GVI_NONE || on.graph->nodes[z.x].instruction.kind != GVI_CONSTANT) return false;
    const gvi_node_id whole = gvi_cast(on.graph, z.x, GV_I32);
    *value = on.graph->nodes[whole].value.i32;
    return *value && *value >= -LARGEST && *value <= LARGEST && gvi_cast(on.graph, whole, on.type) == z.x;
}

static number power(builder on, number base, number exponent) {
    const number one = {constant(on, 1), constant(on, 0)};
    int whole;
    base = with_both_parts(on, base);
    if (!is_small_whole(on, exponent, &whole))
        return choose(on,
                      DO(logical_and, is_zero(on, exponent.x), is_zero(on, with_both_parts(on, exponent).y)),
                      one, exponential(on, times(on, exponent, logarithm(on, base))));
    const unsigned count = (unsigned)(whole < 0 ? -whole : whole);
    number product = base;
    for (int bit = 30 - __builtin_clz(count); bit >= 0; bit--) {
        product = times(on, product, product);
        if (count >> bit & 1) product = times(on, product, base);
    }
    return whole < 0 ? quotient(on, one, product) : product;
}

static number times_i(builder on, number z) {
    return (number){DO(negative, z.y), z.x};
}

static number complex_result(builder on, gvi_op op, const number *args) {
    const number z = args[0];
    switch (op) {
    case GVI_OP_negative: return negated(on, z);
    case GVI_OP_conj: return (number){z.x, DO(negative, z.y)};
    case GVI_OP_complex: return (number){z.x, args[1].x};
    case GVI_OP_add: return plus(on, z, args[1]);
    case GVI_OP_sub: return minus(on, z, args[1]);
    case GVI_OP_mul: return times(on, z, args[1]);
    case GVI_OP_square: return times(on, z, z);
    case GVI_OP_div: return quotient(on, z, args[1]);
    case GVI_OP_reciprocal: return quotient(on, (number){constant(on, 1), GVI_NONE}, z);
    case GVI_OP_axpy: return plus(on, times(on, z, args[1]), args[2]);
    case GVI_OP_axpby: return plus(on, times(on, z, args[1]), times(on, args[2], args[3]));
    case GVI_OP_sqrt: return square_root(on, z);
    case GVI_OP_exp: return exponential(on, z);
    case GVI_OP_log: return logarithm(on, z);
    case GVI_OP_pow: return power(on, z, args[1]);
    case GVI_OP_sin: return negated(on, times_i(on, hyperbolic(on, times_i(on, z), false)));
    case GVI_OP_cos: return hyperbolic(on, times_i(on, z), true);
    case GVI_OP_tanh: return hyperbolic_tangent(on, z);
    default: return z;
    }
}

static gvi_node_id real_result(builder on, gvi_op op, const number *args) {
    const number z = with_both_parts(on, args[0]), other = with_both_parts(on, args[gvi_ops[op].arity - 1]);
    switch (op) {
    case GVI_OP_imag: return z.y;
    case GVI_OP_abs: return DO(hypot, z.x, z.y);
    case GVI_OP_angle: return DO(atan2, z.y, z.x);
    case GVI_OP_equal: return DO(logical_and, DO(equal, z.x, other.x), DO(equal, z.y, other.y));
    case GVI_OP_not_equal: return DO(logical_or, DO(not_equal, z.x, other.x), DO(not_equal, z.y, other.y));
    case GVI_OP_isnan: return DO(logical_or, DO(isnan, z.x), DO(isnan, z.y));
    case GVI_OP_isinf: return DO(logical_or, DO(isinf, z.x), DO(isinf, z.y));
    case GVI_OP_isfinite: return DO(logical_and, DO(isfinite, z.x), DO(isfinite, z.y));
    default: return z.x;
    }
}

gv_dtype gvi_complex_result(gvi_op op, gv_dtype dtype) {
    /* clang-format off */
    switch (op) {
    case GVI_OP_real: case GVI_OP_imag: case GVI_OP_abs: case GVI_OP_angle:
        return gvi_part_dtype(dtype);
    case GVI_OP_equal: case GVI_OP_not_equal: case GVI_OP_isnan: case GVI_OP_isinf: case GVI_OP_isfinite:
        return GV_BOOL;
    case GVI_OP_positive: case GVI_OP_negative: case GVI_OP_conj: case GVI_OP_where: case GVI_OP_add: case GVI_OP_sub:
    case GVI_OP_mul: case GVI_OP_square: case GVI_OP_div: case GVI_OP_reciprocal: case GVI_OP_axpy: case GVI_OP_axpby:
    case GVI_OP_sqrt: case GVI_OP_exp: case GVI_OP_log: case GVI_OP_pow: case GVI_OP_sin: case GVI_OP_cos: case GVI_OP_tanh:
        return dtype;
    default: return 0;
    }
    /* clang-format on */
}

gvi_node_id gvi_apply_complex(gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    if (graph->full || op == GVI_OP_where) return gvi_apply(graph, GVI_OP_where, args);
    const builder on = {graph, gvi_part_dtype(gvi_type_of(graph, args[0]))};
    number numbers[GVI_MAX_ARITY] = {{0}};
    for (int i = 0; i < gvi_ops[op].arity; i++) {
        const gvi_parts parts = gvi_parts_of(graph, args[i]);
        numbers[i] = (number){parts.at[0], parts.count == 2 ? parts.at[1] : GVI_NONE};
    }
    if (op != GVI_OP_complex && gvi_complex_result(op, GV_C64) != GV_C64) return real_result(on, op, numbers);
    const number result = complex_result(on, op, numbers);
    return gvi_complex(graph, result.x, result.y);
}
