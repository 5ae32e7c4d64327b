/* Finds the expensive values that the passes of a run have in common, so that each is computed once. */
#ifndef GVI_CPU_REUSE_H
#define GVI_CPU_REUSE_H

#include "backend/backend.h"

typedef enum { GVI_COMPUTE, GVI_COMPUTE_AND_KEEP, GVI_REUSE, GVI_SKIP } gvi_action;

/* What to do for one instruction. */
typedef struct {
    uint8_t action;
    uint8_t offset; /* the bytes that earlier kept values take for each element */
} gvi_reuse;

enum { GVI_MAX_REUSING_INSTRUCTIONS = 512 };

/* Fills an entry for each instruction of the passes, and gives the bytes that are kept for each element,
 * which are at most `max_bytes`. If that is 0, the entries mean nothing. */
size_t gvi_plan_reuse(gvi_reuse reuse[GVI_MAX_REUSING_INSTRUCTIONS], const gvi_call *call,
                      const gvi_pass *first, const gvi_pass *end, size_t max_bytes);

#endif
