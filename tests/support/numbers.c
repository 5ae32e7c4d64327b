#include "numbers.h"

#include <math.h>
#include <string.h>

typedef struct {
    int precision, max_exponent, bias;
} float_format;

static float_format format_of(gv_dtype dtype) {
    switch (dtype) {
    case GV_F8E4M3: return (float_format){4, 8, 7};
    case GV_F8E5M2: return (float_format){3, 15, 15};
    case GV_F16: return (float_format){11, 15, 15};
    case GV_BF16: return (float_format){8, 127, 127};
    case GV_F32: return (float_format){24, 127, 127};
    default: return (float_format){53, 1023, 1023};
    }
}

bool is_float_dtype(gv_dtype dtype) {
    return dtype >= GV_F16 && dtype != GV_C64 && dtype != GV_C128;
}

gv_dtype next_real_dtype(gv_dtype dtype) {
    return dtype == GV_F64 ? GV_F8E4M3 : dtype == GV_F8E5M2 ? 0 : dtype + 1;
}

long double saturated(gv_dtype dtype, long double value) {
    return dtype >= GV_F8E4M3 && fabsl(value) > highest_of(dtype) ? copysignl(highest_of(dtype), value)
                                                                  : value;
}

bool is_signed_dtype(gv_dtype dtype) {
    return dtype >= GV_I8 && dtype <= GV_I64;
}

long double highest_of(gv_dtype dtype) {
    if (dtype == GV_BOOL) return 1;
    if (dtype == GV_F8E4M3) return 448; /* the next is its NaN */
    if (!is_float_dtype(dtype)) return ldexpl(1, 8 * (int)gv_dtype_size(dtype) - is_signed_dtype(dtype)) - 1;
    return ldexpl(2 - ldexpl(1, 1 - format_of(dtype).precision), format_of(dtype).max_exponent);
}

long double lowest_of(gv_dtype dtype) {
    return is_float_dtype(dtype) ? -highest_of(dtype) : is_signed_dtype(dtype) ? -highest_of(dtype) - 1 : 0;
}

long double ulp_at(gv_dtype dtype, long double value) {
    float_format format = format_of(dtype);
    int exponent = value == 0 ? -format.bias : ilogbl(value);
    if (exponent > format.max_exponent) exponent = format.max_exponent;
    if (exponent < 1 - format.bias) exponent = 1 - format.bias;
    return ldexpl(1, exponent + 1 - format.precision);
}

long double rounded_to(gv_dtype dtype, long double value) {
    if (dtype == GV_F32) return (long double)(float)value;
    if (dtype == GV_F64) return (long double)(double)value;
    if (!isfinite(value = saturated(dtype, value))) return value;
    long double step = ulp_at(dtype, value), nearest = rintl(value / step) * step;
    return fabsl(nearest) > highest_of(dtype) ? copysignl((long double)INFINITY, value) : nearest;
}

static unsigned sign_bit_of(gv_dtype dtype) {
    return gv_dtype_size(dtype) == 1 ? 0x80U : 0x8000U;
}

/* The library takes no notice of the sign of an 8-bit NaN. */
static long double decode_narrow(gv_dtype dtype, unsigned bits) {
    const float_format format = format_of(dtype);
    unsigned implied = (unsigned)ldexp(1, format.precision - 1), fraction = bits % implied;
    int biased = (int)(bits % sign_bit_of(dtype) / implied), scale = 1 - format.precision - format.bias;
    long double magnitude =
        biased == 0 ? ldexpl(fraction, 1 + scale) : ldexpl(implied + fraction, biased + scale);
    if (magnitude > highest_of(dtype)) magnitude = (long double)(fraction ? NAN : INFINITY);
    return bits & sign_bit_of(dtype) && !(dtype >= GV_F8E4M3 && isnan(magnitude)) ? -magnitude : magnitude;
}

static unsigned encode_narrow(gv_dtype dtype, long double value) {
    float_format format = format_of(dtype);
    long double magnitude = fabsl(rounded_to(dtype, value));
    unsigned implied = (unsigned)ldexp(1, format.precision - 1),
             bits = (unsigned)(2 * format.max_exponent + 1) * implied;
    if (isnan(value)) bits = sign_bit_of(dtype) - 1;
    if (isfinite(magnitude)) {
        long double step = ulp_at(dtype, magnitude);
        bits = (unsigned)(ilogbl(step) - ilogbl(ulp_at(dtype, 0))) * implied + (unsigned)(magnitude / step);
    }
    return signbit(value) ? bits | sign_bit_of(dtype) : bits;
}

long double read_element(gv_dtype dtype, const void *array, size_t index) {
    switch (dtype) {
    case GV_BOOL: return ((const uint8_t *)array)[index] != 0;
    case GV_I8: return ((const int8_t *)array)[index];
    case GV_I16: return ((const int16_t *)array)[index];
    case GV_I32: return ((const int32_t *)array)[index];
    case GV_I64: return (long double)((const int64_t *)array)[index];
    case GV_U8: return ((const uint8_t *)array)[index];
    case GV_U16: return ((const uint16_t *)array)[index];
    case GV_U32: return ((const uint32_t *)array)[index];
    case GV_U64: return (long double)((const uint64_t *)array)[index];
    case GV_F32: return (long double)((const float *)array)[index];
    case GV_F64: return (long double)((const double *)array)[index];
    case GV_F8E4M3:
    case GV_F8E5M2: return decode_narrow(dtype, ((const uint8_t *)array)[index]);
    default: return decode_narrow(dtype, ((const uint16_t *)array)[index]);
    }
}

void write_element(gv_dtype dtype, void *array, size_t index, long double value) {
    if (dtype == GV_F32) {
        ((float *)array)[index] = (float)value;
    } else if (dtype == GV_F64) {
        ((double *)array)[index] = (double)value;
    } else {
        uint64_t bits = is_float_dtype(dtype) ? encode_narrow(dtype, value)
                        : dtype == GV_BOOL    ? value != 0
                        : value < 0           ? (uint64_t)(int64_t)value
                                              : (uint64_t)value;
        memcpy((char *)array + index * gv_dtype_size(dtype), &bits, gv_dtype_size(dtype)); /* little-endian */
    }
}

bool same_value(long double a, long double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static _Thread_local uint64_t state;

void seed_random(uint64_t seed) {
    state = seed;
}

uint64_t random_bits(void) { /* SplitMix64 */
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

size_t random_below(size_t limit) {
    return random_bits() % limit;
}

double random_unit(void) {
    return (double)(random_bits() >> 11) * 0x1p-53;
}

void fill_random(gv_dtype dtype, void *array, size_t n) {
    for (size_t i = 0; i < n; i++) {
        long double any = dtype == GV_BOOL ? (long double)random_below(2) : (long double)random_bits();
        write_element(dtype, array, i, is_float_dtype(dtype) ? (long double)(8 * random_unit() - 4) : any);
    }
}
