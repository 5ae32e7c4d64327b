#include "base/trace.h"

#include "config.h"

#if GVI_HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

void gvi_begin_range(const char *name) {
    nvtxRangePushA(name);
}

gv_status gvi_end_range(gv_status status) {
    nvtxRangePop();
    return status;
}
