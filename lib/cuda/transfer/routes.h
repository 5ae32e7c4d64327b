/* How kernels reach each operand of a call on host vectors. They read and write pinned memory in place, which
 * keeps both directions of the link busy and takes no device memory. Other host operands are staged through a
 * pipeline, but one that is gathered from is copied whole. The host keeps the cells and the results. */
#ifndef GVI_CUDA_TRANSFER_ROUTES_H
#define GVI_CUDA_TRANSFER_ROUTES_H

#include "cuda/transfer/pipeline.h"

enum { GVI_NOT_STAGED = -1, GVI_MAX_ROUTES = GVI_MAX_INSTRUCTIONS + GVI_MAX_VARIABLES };

typedef struct {
    gvi_operand whole; /* as the device reaches it, unless it is staged */
    int staged;
    bool loaded, stored, is_copied_whole;
} gvi_route;

typedef struct {
    gvi_gpu_queue *queue;
    const gvi_call *call;
    const gvi_pass *first, *end;     /* the passes that have been routed */
    bool gives_partials;             /* in place of each result of a row, into the slot */
    char *pinned[GVI_MAX_VARIABLES]; /* each variable's address for the device, or NULL */
    gvi_value cells[GVI_MAX_INSTRUCTIONS], results[GVI_MAX_VARIABLES];
    gvi_route routes[GVI_MAX_ROUTES]; /* one pass's after another's */
} gvi_router;

bool gvi_is_on_host(const gvi_call *call, gvi_place place);

gv_status gvi_find_pinned_variables(gvi_router *router);

/* Routes the operands of those passes, and adds to the pipeline's staged ones. */
void gvi_route_operands(gvi_router *router, gvi_pipeline *pipeline);

/* The device memory for their operands that are copied whole. It fails if one is too big for that. */
gv_status gvi_measure_whole_copies(const gvi_router *router, size_t *bytes);
gv_status gvi_make_whole_copies(gvi_router *router, char *device);

/* `reason` completes "it cannot be streamed, since ...". */
gv_status gvi_refuse_to_stream(const gvi_call *call, gvi_place place, const char *reason);

#endif
