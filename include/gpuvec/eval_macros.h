/* GV_EVAL and GV_PREPARE, for C11 and C++11. Include <gpuvec.h> rather than this part.
 *
 *     GV_EVAL("r -= alpha*q; rr = sum(r*r)", r, alpha, q, &rr);
 *
 * They bind 1 to 32 variables by their own names, and evaluate each once. The C type chooses the kind: a
 * gv_vec pointer is a vector, a number is a scalar, and a pointer to a number is a result for the host. C's
 * and C++'s complex types are numbers too. The address of a gv_vec pointer gets a new vector. A gv_arg passes
 * through, for anything that has no plain name: gv_arg_vec("x", s->x).
 *
 * Names here that end in _ are not part of the API. */
#ifndef GPUVEC_EVAL_MACROS_H
#define GPUVEC_EVAL_MACROS_H

#include "eval.h"

#define GV_EVAL(source, ...) GV_CALL_(gv_eval, source, __VA_ARGS__)
#define GV_PREPARE(source, ...) GV_CALL_(gv_prepare, source, __VA_ARGS__)

#ifdef __cplusplus
#define GV_BOOL_TYPE_ bool
#define GV_CAST_(type, value) static_cast<type>(value)
#define GV_BINDER_(tag) gv_bind_
#else
#define GV_BOOL_TYPE_ _Bool
#define GV_CAST_(type, value) ((type)(value))
#define GV_BINDER_(tag) gv_bind_##tag##_
#endif

/* X(tag, C type, its maker as a scalar, the type which that takes, dtype as a result) */
/* clang-format off */
#define GV_NUMBER_TYPES_(X) \
    X(truth, GV_BOOL_TYPE_, gv_arg_bool, int, GV_BOOL) \
    X(schar, signed char, gv_arg_int, int64_t, GV_I8) \
    X(short, short, gv_arg_int, int64_t, GV_I16) \
    X(int, int, gv_arg_int, int64_t, GV_I32) \
    X(long, long, gv_arg_int, int64_t, sizeof(long) == 8 ? GV_I64 : GV_I32) \
    X(llong, long long, gv_arg_int, int64_t, GV_I64) \
    X(uchar, unsigned char, gv_arg_uint, uint64_t, GV_U8) \
    X(ushort, unsigned short, gv_arg_uint, uint64_t, GV_U16) \
    X(uint, unsigned, gv_arg_uint, uint64_t, GV_U32) \
    X(ulong, unsigned long, gv_arg_uint, uint64_t, sizeof(long) == 8 ? GV_U64 : GV_U32) \
    X(ullong, unsigned long long, gv_arg_uint, uint64_t, GV_U64) \
    X(float, float, gv_arg_float, double, GV_F32) \
    X(double, double, gv_arg_float, double, GV_F64)

#define GV_DEFINE_BINDER_(tag, type, result) \
    static inline gv_arg GV_BINDER_(tag)(const char *gv_name_, type gv_value_) { return result; }
#define GV_DEFINE_BINDERS_(tag, type, maker, wide, dtype) \
    GV_DEFINE_BINDER_(tag##_in, type, maker(gv_name_, GV_CAST_(wide, gv_value_))) \
    GV_DEFINE_BINDER_(tag##_out, type *, gv_arg_out(gv_name_, dtype, gv_value_))

#ifdef __cplusplus
extern "C++" { /* in case the includer has wrapped this in extern "C" */
#endif

GV_NUMBER_TYPES_(GV_DEFINE_BINDERS_)
GV_DEFINE_BINDER_(char_in, char, gv_arg_int(gv_name_, gv_value_))
GV_DEFINE_BINDER_(ldouble_in, long double, gv_arg_float(gv_name_, GV_CAST_(double, gv_value_)))
GV_DEFINE_BINDER_(vec_in, gv_vec *, gv_arg_vec(gv_name_, gv_value_))
GV_DEFINE_BINDER_(const_vec_in, const gv_vec *, gv_arg_const_vec(gv_name_, gv_value_))
GV_DEFINE_BINDER_(vec_out, gv_vec **, gv_arg_new(gv_name_, gv_value_))
GV_DEFINE_BINDER_(arg_in, gv_arg, (GV_CAST_(void, gv_name_), gv_value_))

#ifdef __cplusplus

/* std::complex, and any class like it, with no need for its header. */
template <template <class> class Complex, class Part>
static inline auto gv_bind_(const char *gv_name_, const Complex<Part> &gv_value_) -> decltype(gv_value_.imag(), gv_arg()) {
    return gv_arg_complex(gv_name_, static_cast<double>(gv_value_.real()), static_cast<double>(gv_value_.imag()));
}
template <template <class> class Complex>
static inline auto gv_bind_(const char *gv_name_, Complex<float> *gv_value_) -> decltype(gv_value_->imag(), gv_arg()) {
    return gv_arg_out(gv_name_, GV_C64, gv_value_);
}
template <template <class> class Complex>
static inline auto gv_bind_(const char *gv_name_, Complex<double> *gv_value_) -> decltype(gv_value_->imag(), gv_arg()) {
    return gv_arg_out(gv_name_, GV_C128, gv_value_);
}

/* Whatever cannot be bound ends up in one of these two, and gets one short error. They are templates, so they
 * lose to the binders above for a class that converts by itself. */
template <class Type>
struct gv_refuse_ {
    static_assert(sizeof(Type *) == 0, "GV_EVAL binds a gv_vec *, a number, a pointer to a number or a gv_arg; "
                                       "for a smart pointer p, write gv_arg_vec(\"p\", p.get())");
};
struct gv_other_ {
    template <class Type>
    gv_other_(const Type &) { gv_refuse_<Type>(); } /* NOLINT(google-explicit-constructor) */
};
template <class = void>
static inline gv_arg gv_bind_(const char *, gv_other_) { return gv_arg(); }

/* Without this, any other pointer would quietly become a bool. */
template <class Type = void>
static inline gv_arg gv_bind_(const char *, const volatile void *) { return gv_refuse_<Type>(), gv_arg(); }

template <size_t Count>
static inline gv_status gv_call_(gv_status (*function)(const char *, const gv_arg *, size_t), const char *source,
                                 const gv_arg (&args)[Count]) {
    return function(source, args, Count);
}
}

#define GV_BIND_(x) gv_bind_(#x, x)
#define GV_CALL_(function, source, ...) gv_call_(function, source, {GV_EACH_(__VA_ARGS__)})

#else

#ifdef __STDC_NO_COMPLEX__
#define GV_COMPLEX_BINDERS_
#else
/* The parts are read as an array, so that <complex.h> and its macros stay out. */
#define GV_DEFINE_COMPLEX_BINDERS_(part, dtype) \
    GV_DEFINE_BINDER_(c##part##_in, part _Complex, \
                      gv_arg_complex(gv_name_, (double)((part *)&gv_value_)[0], (double)((part *)&gv_value_)[1])) \
    GV_DEFINE_BINDER_(c##part##_out, part _Complex *, gv_arg_out(gv_name_, dtype, gv_value_))
GV_DEFINE_COMPLEX_BINDERS_(float, GV_C64)
GV_DEFINE_COMPLEX_BINDERS_(double, GV_C128)
#define GV_COMPLEX_BINDERS_ \
    float _Complex: gv_bind_cfloat_in_, float _Complex *: gv_bind_cfloat_out_, \
    double _Complex: gv_bind_cdouble_in_, double _Complex *: gv_bind_cdouble_out_,
#endif

#define GV_CHOOSE_BINDERS_(tag, type, maker, wide, dtype) type: gv_bind_##tag##_in_, type *: gv_bind_##tag##_out_,
#define GV_BIND_(x) \
    _Generic((x), GV_NUMBER_TYPES_(GV_CHOOSE_BINDERS_) char: gv_bind_char_in_, long double: gv_bind_ldouble_in_, \
             gv_vec *: gv_bind_vec_in_, const gv_vec *: gv_bind_const_vec_in_, gv_vec **: gv_bind_vec_out_, \
             GV_COMPLEX_BINDERS_ gv_arg: gv_bind_arg_in_)(#x, x)
#define GV_CALL_(function, source, ...) \
    function(source, (const gv_arg[]){GV_EACH_(__VA_ARGS__)}, GV_COUNT_(__VA_ARGS__))

#endif

#define GV_COUNT_(...) \
    GV_THIRTY_THIRD_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, \
                     12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define GV_THIRTY_THIRD_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, \
                         E, F, count, ...) count
/* clang-format on */

#define GV_EACH_(...) GV_EACH_OF_(GV_COUNT_(__VA_ARGS__), __VA_ARGS__)
#define GV_EACH_OF_(count, ...) GV_EACH_NUMBERED_(count, __VA_ARGS__)
#define GV_EACH_NUMBERED_(count, ...) GV_EACH_##count##_(__VA_ARGS__)
#define GV_EACH_1_(x) GV_BIND_(x)
#define GV_EACH_2_(x, ...) GV_BIND_(x), GV_EACH_1_(__VA_ARGS__)
#define GV_EACH_3_(x, ...) GV_BIND_(x), GV_EACH_2_(__VA_ARGS__)
#define GV_EACH_4_(x, ...) GV_BIND_(x), GV_EACH_3_(__VA_ARGS__)
#define GV_EACH_5_(x, ...) GV_BIND_(x), GV_EACH_4_(__VA_ARGS__)
#define GV_EACH_6_(x, ...) GV_BIND_(x), GV_EACH_5_(__VA_ARGS__)
#define GV_EACH_7_(x, ...) GV_BIND_(x), GV_EACH_6_(__VA_ARGS__)
#define GV_EACH_8_(x, ...) GV_BIND_(x), GV_EACH_7_(__VA_ARGS__)
#define GV_EACH_9_(x, ...) GV_BIND_(x), GV_EACH_8_(__VA_ARGS__)
#define GV_EACH_10_(x, ...) GV_BIND_(x), GV_EACH_9_(__VA_ARGS__)
#define GV_EACH_11_(x, ...) GV_BIND_(x), GV_EACH_10_(__VA_ARGS__)
#define GV_EACH_12_(x, ...) GV_BIND_(x), GV_EACH_11_(__VA_ARGS__)
#define GV_EACH_13_(x, ...) GV_BIND_(x), GV_EACH_12_(__VA_ARGS__)
#define GV_EACH_14_(x, ...) GV_BIND_(x), GV_EACH_13_(__VA_ARGS__)
#define GV_EACH_15_(x, ...) GV_BIND_(x), GV_EACH_14_(__VA_ARGS__)
#define GV_EACH_16_(x, ...) GV_BIND_(x), GV_EACH_15_(__VA_ARGS__)
#define GV_EACH_17_(x, ...) GV_BIND_(x), GV_EACH_16_(__VA_ARGS__)
#define GV_EACH_18_(x, ...) GV_BIND_(x), GV_EACH_17_(__VA_ARGS__)
#define GV_EACH_19_(x, ...) GV_BIND_(x), GV_EACH_18_(__VA_ARGS__)
#define GV_EACH_20_(x, ...) GV_BIND_(x), GV_EACH_19_(__VA_ARGS__)
#define GV_EACH_21_(x, ...) GV_BIND_(x), GV_EACH_20_(__VA_ARGS__)
#define GV_EACH_22_(x, ...) GV_BIND_(x), GV_EACH_21_(__VA_ARGS__)
#define GV_EACH_23_(x, ...) GV_BIND_(x), GV_EACH_22_(__VA_ARGS__)
#define GV_EACH_24_(x, ...) GV_BIND_(x), GV_EACH_23_(__VA_ARGS__)
#define GV_EACH_25_(x, ...) GV_BIND_(x), GV_EACH_24_(__VA_ARGS__)
#define GV_EACH_26_(x, ...) GV_BIND_(x), GV_EACH_25_(__VA_ARGS__)
#define GV_EACH_27_(x, ...) GV_BIND_(x), GV_EACH_26_(__VA_ARGS__)
#define GV_EACH_28_(x, ...) GV_BIND_(x), GV_EACH_27_(__VA_ARGS__)
#define GV_EACH_29_(x, ...) GV_BIND_(x), GV_EACH_28_(__VA_ARGS__)
#define GV_EACH_30_(x, ...) GV_BIND_(x), GV_EACH_29_(__VA_ARGS__)
#define GV_EACH_31_(x, ...) GV_BIND_(x), GV_EACH_30_(__VA_ARGS__)
#define GV_EACH_32_(x, ...) GV_BIND_(x), GV_EACH_31_(__VA_ARGS__)

#endif
