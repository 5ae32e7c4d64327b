/* The only ops whose bits depend on the device: a GPU's own approximations, and elsewhere the ordinary ops.
 */
#ifndef GVI_SCALAR_MATH_NATIVE_H
#define GVI_SCALAR_MATH_NATIVE_H

#ifdef __CUDA_ARCH__
#define GVI_NATIVE(name, instruction, before, after)                        \
    GVI_INLINE gvi_f32 gvi_native_##name##_f32(gvi_f32 x) {                 \
        asm(instruction " %0, %1;" : "=f"(x) : "f"(x * (gvi_f32)(before))); \
        return x * (gvi_f32)(after);                                        \
    }
GVI_INLINE gvi_f32 gvi_native_div_f32(gvi_f32 a, gvi_f32 b) {
    asm("div.approx.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#else
#define GVI_NATIVE(name, instruction, before, after)        \
    GVI_INLINE gvi_f32 gvi_native_##name##_f32(gvi_f32 x) { \
        return gvi_##name##_f32(x);                         \
    }
GVI_INLINE gvi_f32 gvi_native_div_f32(gvi_f32 a, gvi_f32 b) {
    return a / b;
}
#endif

#define PICK(for_f32, for_f64) (for_f32)
GVI_NATIVE(exp, "ex2.approx.ftz.f32", GVI_LOG2_E, 1)
GVI_NATIVE(log, "lg2.approx.ftz.f32", 1, GVI_LN2)
GVI_NATIVE(sin, "sin.approx.ftz.f32", 1, 1)
GVI_NATIVE(cos, "cos.approx.ftz.f32", 1, 1)
GVI_NATIVE(tanh, "tanh.approx.f32", 1, 1)
GVI_NATIVE(rsqrt, "rsqrt.approx.ftz.f32", 1, 1)
#undef PICK
#undef GVI_NATIVE

#endif
