#include "base/dtype.h"

#define FACTS(token, constant, name, c_type, wide, compute) \
    [GV_##constant] = {name, #token, sizeof(c_type), GV_##compute},
const gvi_dtype_facts gvi_dtypes[GVI_DTYPE_END] = {GVI_DTYPES(FACTS)};
