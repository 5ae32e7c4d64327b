/* Information on dtypes, from the table in scalar/types.h. */
#ifndef GVI_SCALAR_DTYPE_H
#define GVI_SCALAR_DTYPE_H

#include <stdbool.h>

#include "gpuvec.h"
#include "scalar/op_table.h"
#include "scalar/types.h"

typedef struct {
    const char *name;
    const char *token; /* as spelled in kernel names and generated code */
    size_t size;
    gv_dtype compute;  /* what it widens to on load */
    gvi_op conversion; /* from any compute type, or for a narrow dtype from its own */
    uint8_t dlpack_code;
    uint8_t part; /* the dtype of a complex one's real and imaginary parts, and otherwise itself */
} gvi_dtype_info;

extern const gvi_dtype_info gvi_dtypes[GVI_DTYPE_END];

#define GVI_DTYPE_BIT(dtype) (1U << (dtype))

#define GVI_BIT_IF(domain, constant, name, c_type, wide, compute, kind, ...) \
    | GVI_IS_IN(domain, kind) << GV_##constant
#define GVI_BIT_IF_BOOL(token, ...) GVI_BIT_IF(BOOL, __VA_ARGS__)
#define GVI_BIT_IF_SIGNED(token, ...) GVI_BIT_IF(SIGNED, __VA_ARGS__)
#define GVI_BIT_IF_UNSIGNED(token, ...) GVI_BIT_IF(UNSIGNED, __VA_ARGS__)
#define GVI_BIT_IF_FLOAT(token, ...) GVI_BIT_IF(FLOAT, __VA_ARGS__)
#define GVI_UNION(b, s, u, f) \
    ((b)*GVI_DOMAIN_BOOL + (s)*GVI_DOMAIN_SIGNED + (u)*GVI_DOMAIN_UNSIGNED + (f)*GVI_DOMAIN_FLOAT)

/* Domains as sets of dtypes. */
enum {
    GVI_DOMAIN_BOOL = 0 GVI_DTYPES(GVI_BIT_IF_BOOL),
    GVI_DOMAIN_SIGNED = 0 GVI_DTYPES(GVI_BIT_IF_SIGNED),
    GVI_DOMAIN_UNSIGNED = 0 GVI_DTYPES(GVI_BIT_IF_UNSIGNED),
    GVI_DOMAIN_FLOAT = 0 GVI_DTYPES(GVI_BIT_IF_FLOAT),
    GVI_DOMAIN_INTEGER = GVI_CALL(GVI_UNION, GVI_KINDS_INTEGER),
    GVI_DOMAIN_BITS = GVI_CALL(GVI_UNION, GVI_KINDS_BITS),
    GVI_DOMAIN_NUMBER = GVI_CALL(GVI_UNION, GVI_KINDS_NUMBER),
    GVI_DOMAIN_ANY = GVI_CALL(GVI_UNION, GVI_KINDS_ANY),
    GVI_DOMAIN_COMPLEX = GVI_DTYPE_BIT(GV_C64) | GVI_DTYPE_BIT(GV_C128),
    GVI_DOMAIN_I32 = GVI_DTYPE_BIT(GV_I32),
    GVI_DOMAIN_I64 = GVI_DTYPE_BIT(GV_I64),
    GVI_DOMAIN_F32 = GVI_DTYPE_BIT(GV_F32),
    GVI_DOMAIN_F64 = GVI_DTYPE_BIT(GV_F64),
};

static inline bool gvi_dtype_valid(gv_dtype dtype) {
    return dtype >= GV_BOOL && (int)dtype < GVI_DTYPE_END;
}
static inline bool gvi_dtype_in(gv_dtype dtype, unsigned domain) {
    return (domain & GVI_DTYPE_BIT(dtype)) != 0;
}
static inline bool gvi_is_float(gv_dtype dtype) {
    return gvi_dtype_in(dtype, GVI_DOMAIN_FLOAT);
}
static inline bool gvi_is_complex(gv_dtype dtype) {
    return gvi_dtype_in(dtype, GVI_DOMAIN_COMPLEX);
}
static inline gv_dtype gvi_part_dtype(gv_dtype dtype) {
    return gvi_dtypes[dtype].part;
}
/* The least complex dtype whose parts can be of that float dtype. */
static inline gv_dtype gvi_complex_dtype(gv_dtype part) {
    return part == GV_F64 ? GV_C128 : GV_C64;
}
static inline size_t gvi_size_of(gv_dtype dtype) {
    return gvi_dtypes[dtype].size;
}
static inline gv_dtype gvi_compute_type(gv_dtype dtype) {
    return gvi_dtypes[dtype].compute;
}
static inline const char *gvi_name_of(gv_dtype dtype) {
    return gvi_dtypes[dtype].name;
}
static inline bool gvi_is_narrow_float(gv_dtype dtype) {
    return gvi_is_float(dtype) && gvi_compute_type(dtype) != dtype;
}

/* The domain's first dtype of that size, or 0. */
gv_dtype gvi_find_dtype(unsigned domain, size_t size);

/* Whether a whole number, given as a sign and a magnitude, is a value of an integer dtype or bool. */
bool gvi_integer_fits(gv_dtype dtype, bool negative, uint64_t magnitude);

/* For messages: "floats", and the dtype of the domain that is best to convert `dtype` to. */
const char *gvi_describe_domain(unsigned domain);
gv_dtype gvi_nearest_in_domain(gv_dtype dtype, unsigned domain);

/* The greatest value of an integer dtype or bool. */
uint64_t gvi_greatest_of(gv_dtype dtype);

#endif
