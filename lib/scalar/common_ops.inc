/* Ops that read the same for integers and floats. */

GVI_INLINE T OP(positive)(T x) {
    return x;
}
GVI_INLINE T OP(square)(T x) {
    return OP(mul)(x, x);
}
GVI_INLINE T OP(axpy)(T alpha, T x, T y) {
    return OP(add)(OP(mul)(alpha, x), y);
}
GVI_INLINE T OP(axpby)(T alpha, T x, T beta, T y) {
    return OP(add)(OP(mul)(alpha, x), OP(mul)(beta, y));
}

/* A NaN yields to the other argument. libm's own may return either zero of a pair. */
GVI_INLINE T OP(fmin)(T a, T b) {
    return OP(minimum)(OP(isnan)(a) ? b : a, OP(isnan)(b) ? a : b);
}
GVI_INLINE T OP(fmax)(T a, T b) {
    return OP(maximum)(OP(isnan)(a) ? b : a, OP(isnan)(b) ? a : b);
}

GVI_INLINE T OP(relu)(T x) {
    return OP(maximum)(x, 0);
}
GVI_INLINE T OP(clip)(T x, T low, T high) {
    return OP(minimum)(OP(maximum)(x, low), high);
}
GVI_INLINE T OP(where)(gvi_i32 condition, T a, T b) {
    return condition ? a : b;
}

GVI_INLINE gvi_i32 OP(equal)(T a, T b) {
    return a == b;
}
GVI_INLINE gvi_i32 OP(not_equal)(T a, T b) {
    return a != b;
}
GVI_INLINE gvi_i32 OP(less)(T a, T b) {
    return OP(comparand)(a) < OP(comparand)(b);
}
GVI_INLINE gvi_i32 OP(less_equal)(T a, T b) {
    return OP(comparand)(a) <= OP(comparand)(b);
}
GVI_INLINE gvi_i32 OP(greater)(T a, T b) {
    return OP(comparand)(a) > OP(comparand)(b);
}
GVI_INLINE gvi_i32 OP(greater_equal)(T a, T b) {
    return OP(comparand)(a) >= OP(comparand)(b);
}

GVI_INLINE gvi_i32 OP(to_bool)(T x) {
    return x != 0;
}
GVI_INLINE gvi_f32 OP(to_f32)(T x) {
    return (gvi_f32)x;
}
GVI_INLINE gvi_f64 OP(to_f64)(T x) {
    return (gvi_f64)x;
}

/* What one element adds to each reduction. Unary ones are given it twice. */
#define LIFT(name, value, extra)                                      \
    GVI_INLINE gvi_partial OP(lift_##name)(T a, T b, gvi_u32 index) { \
        (void)b, (void)index;                                         \
        return gvi_make_partial(value, extra);                        \
    }
LIFT(sum, gvi_bits_of_f64((gvi_f64)a), 0)
LIFT(prod, gvi_bits_of_f64((gvi_f64)a), 0)
LIFT(dot, gvi_bits_of_f64((gvi_f64)a *(gvi_f64)b), 0)
LIFT(root_of_squares, gvi_bits_of_f64((gvi_f64)a *(gvi_f64)a), 0)
LIFT(max, OP(ordered_key)(a, 0), 0)
LIFT(min, OP(ordered_key)(a, 1), 0)
LIFT(argmax, OP(ordered_key)(a, 0), index)
LIFT(argmin, OP(ordered_key)(a, 1), index)
LIFT(any, a != 0, 0)
LIFT(all, a == 0, 0)
#ifdef IS_SIGNED
LIFT(wrapping_sum, (gvi_u64)a, 0)
LIFT(wrapping_prod, (gvi_u64)a, 0)
LIFT(wrapping_dot, (gvi_u64)a *(gvi_u64)b, 0)
#elif IS_F32
LIFT(sum_in_f32, gvi_bits_of_f32(a), 0)
#else
LIFT(scaled_norm, gvi_bits_of_f64(gvi_scaled_square(a)), gvi_scale_class(a))
LIFT(prod_real, gvi_bits_of_f64(a), gvi_bits_of_f64(b))
LIFT(prod_imag, gvi_bits_of_f64(a), gvi_bits_of_f64(b))
LIFT(scaled_sum, gvi_bits_of_f64(a), 0)
LIFT(scaled_var, gvi_deviation(a, b).value, gvi_deviation(a, b).extra)
LIFT(scaled_std, gvi_deviation(a, b).value, gvi_deviation(a, b).extra)
#endif
#undef LIFT
