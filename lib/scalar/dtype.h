/* Information on dtypes, from the table in scalar/types.h. */
#ifndef GVI_SCALAR_DTYPE_H
#define GVI_SCALAR_DTYPE_H

#include <stdbool.h>

#include "gpuvec.h"
#include "scalar/types.h"

enum { GVI_DTYPE_END = GV_F64 + 1 };

#define GVI_MIN(a, b) ((a) < (b) ? (a) : (b))

typedef struct {
    const char *name;
    const char *token; /* as spelled in kernel names and generated code */
    size_t size;
    gv_dtype compute; /* what it widens to on load */
} gvi_dtype_info;

extern const gvi_dtype_info gvi_dtypes[GVI_DTYPE_END];

#define GVI_DTYPE_BIT(dtype) (1U << (dtype))

enum {
    GVI_DOMAIN_BOOL = GVI_DTYPE_BIT(GV_BOOL),
    GVI_DOMAIN_SIGNED =
        GVI_DTYPE_BIT(GV_I8) | GVI_DTYPE_BIT(GV_I16) | GVI_DTYPE_BIT(GV_I32) | GVI_DTYPE_BIT(GV_I64),
    GVI_DOMAIN_UNSIGNED =
        GVI_DTYPE_BIT(GV_U8) | GVI_DTYPE_BIT(GV_U16) | GVI_DTYPE_BIT(GV_U32) | GVI_DTYPE_BIT(GV_U64),
    GVI_DOMAIN_FLOAT =
        GVI_DTYPE_BIT(GV_F16) | GVI_DTYPE_BIT(GV_BF16) | GVI_DTYPE_BIT(GV_F32) | GVI_DTYPE_BIT(GV_F64),
    GVI_DOMAIN_I32 = GVI_DTYPE_BIT(GV_I32),
    GVI_DOMAIN_I64 = GVI_DTYPE_BIT(GV_I64),
    GVI_DOMAIN_F32 = GVI_DTYPE_BIT(GV_F32),
    GVI_DOMAIN_F64 = GVI_DTYPE_BIT(GV_F64),
    GVI_DOMAIN_INTEGER = GVI_DOMAIN_SIGNED | GVI_DOMAIN_UNSIGNED,
    GVI_DOMAIN_NUMBER = GVI_DOMAIN_INTEGER | GVI_DOMAIN_FLOAT,
    GVI_DOMAIN_BITS = GVI_DOMAIN_BOOL | GVI_DOMAIN_INTEGER,
    GVI_DOMAIN_ANY = GVI_DOMAIN_BOOL | GVI_DOMAIN_NUMBER,
};

static inline bool gvi_dtype_valid(gv_dtype dtype) {
    return dtype >= GV_BOOL && dtype <= GV_F64;
}
static inline bool gvi_dtype_in(gv_dtype dtype, unsigned domain) {
    return (domain & GVI_DTYPE_BIT(dtype)) != 0;
}
static inline bool gvi_is_float(gv_dtype dtype) {
    return gvi_dtype_in(dtype, GVI_DOMAIN_FLOAT);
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

/* Whether a whole number, given as a sign and a magnitude, is a value of an integer dtype or bool. */
bool gvi_integer_fits(gv_dtype dtype, bool negative, uint64_t magnitude);

/* For messages: "floats", and the dtype of the domain that is best to convert `dtype` to. */
const char *gvi_describe_domain(unsigned domain);
gv_dtype gvi_nearest_in_domain(gv_dtype dtype, unsigned domain);

/* The greatest value of an integer dtype or bool. */
uint64_t gvi_greatest_of(gv_dtype dtype);

#endif
