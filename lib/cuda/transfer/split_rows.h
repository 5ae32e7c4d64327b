/* Finishes, on the host, the reductions of rows that are split among slices. */
#ifndef GVI_CUDA_TRANSFER_SPLIT_ROWS_H
#define GVI_CUDA_TRANSFER_SPLIT_ROWS_H

#include "cuda/transfer/routes.h"

/* The memory that the router's pass needs for that. */
size_t gvi_split_rows_bytes(const gvi_router *router, const gvi_domain_slicing *slicing);

/* Takes a slice's partials from its slot, and writes the results if it ends its rows. */
gv_status gvi_add_slice(gvi_router *router, const gvi_pipeline *pipeline, size_t number, const char *slot,
                        void *memory);

#endif
