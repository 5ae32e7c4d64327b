#include "scalar/dtype.h"

#define INFO(token, constant, name, c_type, wide, compute) \
    [GV_##constant] = {name, #token, sizeof(c_type), GV_##compute},
const gvi_dtype_info gvi_dtypes[GVI_DTYPE_END] = {GVI_DTYPES(INFO)};

_Static_assert((int)GVI_TYPE_F64 == (int)GV_F64 && (int)GVI_TYPE_U8 == (int)GV_U8,
               "the table follows gv_dtype");

uint64_t gvi_greatest_of(gv_dtype dtype) {
    if (dtype == GV_BOOL) return 1;
    return UINT64_MAX >> (64 - 8 * gvi_size_of(dtype) + gvi_dtype_in(dtype, GVI_DOMAIN_SIGNED));
}

bool gvi_integer_fits(gv_dtype dtype, bool negative, uint64_t magnitude) {
    if (!negative || magnitude == 0) return magnitude <= gvi_greatest_of(dtype);
    return gvi_dtype_in(dtype, GVI_DOMAIN_SIGNED) && magnitude - 1 <= gvi_greatest_of(dtype);
}

const char *gvi_describe_domain(unsigned domain) {
    switch (domain) {
    case GVI_DOMAIN_BOOL: return "bool";
    case GVI_DOMAIN_FLOAT: return "floats";
    case GVI_DOMAIN_INTEGER: return "integers";
    case GVI_DOMAIN_BITS: return "integers and bool";
    default: return "numbers";
    }
}

gv_dtype gvi_nearest_in_domain(gv_dtype dtype, unsigned domain) {
    if (domain == GVI_DOMAIN_BOOL) return GV_BOOL;
    if (domain == GVI_DOMAIN_FLOAT) return gvi_size_of(dtype) < 4 ? GV_F32 : GV_F64;
    return dtype == GV_BOOL ? GV_U8 : dtype == GV_F64 ? GV_I64 : GV_I32;
}
