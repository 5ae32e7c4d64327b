#include "scalar/dtype.h"

#define INFO(token, constant, name, c_type, wide, compute, kind, conversion, dlpack_code)            \
    [GV_##constant] = {name,        #token,       sizeof(c_type), GV_##compute, GVI_OP_##conversion, \
                       dlpack_code, GV_##constant},
#define PART_SIZE_F32 sizeof(gvi_f32)
#define PART_SIZE_F64 sizeof(gvi_f64)
#define COMPLEX_INFO(token, constant, part, dlpack_code)                                           \
    [GV_##constant] = {#token,      #token,   2 * PART_SIZE_##part, GV_##constant, GVI_OP_complex, \
                       dlpack_code, GV_##part},
const gvi_dtype_info gvi_dtypes[GVI_DTYPE_END] = {GVI_ALL_DTYPES(INFO, COMPLEX_INFO)};

#define CHECK_ROW(token, constant, ...) \
    _Static_assert((int)GVI_TYPE_##constant == (int)GV_##constant, "the rows follow gv_dtype");
GVI_ALL_DTYPES(CHECK_ROW, CHECK_ROW)

#define COMPUTE_BIT(token, constant, name, c_type, wide, compute, ...) | 1 << GV_##compute
#define LISTED_BIT(token, constant, unused) | 1 << GV_##constant
#define CHECK_TYPES(domain)                                               \
    _Static_assert((GVI_DOMAIN_##domain & (0 GVI_DTYPES(COMPUTE_BIT))) == \
                       (0 GVI_TYPES_##domain(LISTED_BIT, 0)),             \
                   "op_table.h lists each compute type of the domain");
CHECK_TYPES(FLOAT)
CHECK_TYPES(INTEGER)
CHECK_TYPES(ANY)

gv_dtype gvi_find_dtype(unsigned domain, size_t size) {
    for (gv_dtype dtype = GV_BOOL; gvi_dtype_valid(dtype); dtype++)
        if (gvi_dtype_in(dtype, domain) && gvi_size_of(dtype) == size) return dtype;
    return 0;
}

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
    case GVI_DOMAIN_F32: return "f32";
    default: return "numbers";
    }
}

gv_dtype gvi_nearest_in_domain(gv_dtype dtype, unsigned domain) {
    if (!(domain & (domain - 1))) return (gv_dtype)__builtin_ctz(domain);
    if (domain == GVI_DOMAIN_FLOAT) return gvi_size_of(dtype) < 4 ? GV_F32 : GV_F64;
    return dtype == GV_BOOL ? GV_U8 : dtype == GV_F64 ? GV_I64 : GV_I32;
}
