/* Finds how many calls in a row can become one program, and numbers their vectors and lengths. */
#ifndef GVI_FUSION_GROUP_H
#define GVI_FUSION_GROUP_H

#include "backend/backend.h"
#include "backend/view.h"
#include "base/tuning.h"
#include "ir/splice.h"

enum { GVI_MAX_GROUP_LENGTHS = 255, GVI_MAX_GROUP_NUMBERS = 8192 };

typedef struct {
    gvi_view view;
    bool is_written;
    bool overlaps;      /* another variable, so neither may be written */
    uint16_t first_use; /* a call */
} gvi_group_vector;

typedef struct {
    size_t taken; /* calls, counting those with no effect, which the rest leaves out */
    bool is_full; /* a limit ended it */
    unsigned call_count, variable_count, length_count, number_count;
    unsigned cost, scalar_count, node_count;
    const gvi_call *calls[GVI_FUSED_CALLS];
    const gvi_program *programs[GVI_FUSED_CALLS];
    uint16_t follows[GVI_FUSED_CALLS]; /* the first call that each may depend on, or itself */
    gvi_spliced_variable variables[GVI_MAX_VARIABLES];
    gvi_group_vector vectors[GVI_MAX_VARIABLES];
    size_t lengths[1 + GVI_MAX_GROUP_LENGTHS]; /* by number */
    uint8_t numbers[GVI_MAX_GROUP_NUMBERS];    /* see gvi_splicing */
} gvi_group;

/* It takes none if the first cannot be fused. */
void gvi_find_group(gvi_group *group, const gvi_call *calls, size_t count);

#endif
