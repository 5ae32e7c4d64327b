/* Exact floating-point ops. Read once for each float type, with T as the type and OP(name) as the name. */

GVI_INLINE T OP(positive)(T x) {
    return x;
}
GVI_INLINE T OP(add)(T a, T b) {
    return a + b;
}
GVI_INLINE T OP(sub)(T a, T b) {
    return a - b;
}
GVI_INLINE T OP(mul)(T a, T b) {
    return a * b;
}
GVI_INLINE T OP(div)(T a, T b) {
    return a / b;
}
GVI_INLINE T OP(axpy)(T alpha, T x, T y) {
    return alpha * x + y;
}
GVI_INLINE gvi_f32 OP(to_f32)(T x) {
    return (gvi_f32)x;
}
