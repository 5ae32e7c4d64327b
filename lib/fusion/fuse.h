/* Turns saved calls into fewer, with the same bits. */
#ifndef GVI_FUSION_FUSE_H
#define GVI_FUSION_FUSE_H

#include "backend/fused_calls.h"

/* Memory that only the calls can reach. gvi_fuse fills in its uses, which are calls. */
typedef struct {
    uintptr_t start, end;
    const gvi_call *first_use, *last_use;
} gvi_private_memory;

typedef struct {
    const gvi_call *calls;
    size_t count;
    gvi_private_memory *private_memory;
    size_t private_count;
    bool repeats; /* as a plan does */
    bool is_on_cpu;
} gvi_fusion_request;

/* The result points into the calls, and is to be freed even if this fails. */
gv_status gvi_fuse(gvi_fused_calls *fused, const gvi_fusion_request *request);

/* The same, but it fuses nothing. */
gv_status gvi_list_unfused(gvi_fused_calls *fused, const gvi_call *calls, size_t count);

#endif
