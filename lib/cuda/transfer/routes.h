/* How kernels reach each operand of a call on host vectors. They read and write pinned memory in place, which
 * keeps both directions of the link busy and takes no device memory. Other host operands are staged through a
 * pipeline, but one that is gathered from is copied whole. So is a scatter's target, there and back, unless
 * it is better to have its terms listed. The host keeps the cells and the results. */
#ifndef GVI_CUDA_TRANSFER_ROUTES_H
#define GVI_CUDA_TRANSFER_ROUTES_H

#include "cuda/transfer/pipeline.h"

enum { GVI_NOT_STAGED = -1, GVI_MAX_ROUTES = GVI_MAX_INSTRUCTIONS + GVI_MAX_VARIABLES };

typedef struct {
    gvi_operand whole;              /* as the device reaches it, unless it is staged */
    char *on_host;                  /* where it came from, once it has been copied whole */
    const gvi_instruction *scatter; /* that it is the target of, or NULL */
    int staged;
    bool loaded, stored, is_copied_whole, is_listed;
} gvi_route;

typedef struct {
    gvi_gpu_queue *queue;
    const gvi_call *call;
    const gvi_pass *first, *end;     /* the passes that have been routed */
    bool gives_partials;             /* in place of each result of a row, into the slot */
    gvi_layout of_lists;             /* of terms, over the pass's domain */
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

/* Brings back the copies that a pass has scattered to. */
gv_status gvi_return_whole_copies(const gvi_router *router);

/* Does the scatters whose terms a chunk or slice of `length` elements has listed in its slot. */
void gvi_scatter_listed(const gvi_router *router, const gvi_pipeline *pipeline, const char *slot,
                        size_t length);

/* `reason` completes "it cannot be streamed, since ...". */
gv_status gvi_refuse_to_stream(const gvi_call *call, gvi_place place, const char *reason);

#endif
