/* Lets threads share a pass whose scatters add or take maxima. Each thread but the first scatters into zeroed
 * copies of the targets, which are then merged. Atomic instructions would cost more than they gain. */
#ifndef GVI_CPU_PRIVATE_TARGETS_H
#define GVI_CPU_PRIVATE_TARGETS_H

#include "backend/backend.h"

typedef struct {
    unsigned count;
    int threads;
    size_t thread_bytes;
    char *memory; /* (threads - 1) * thread_bytes, which the caller provides */
    struct gvi_private_target {
        const gvi_instruction *scatter;
        char *origin;    /* of the real target */
        ptrdiff_t least; /* of its offsets */
        size_t length;   /* from that to the greatest */
        size_t start;    /* of the copy, in a thread's bytes */
    } targets[GVI_MAX_PASS_SCATTERS];
} gvi_private_targets;

/* Whether the pass has a scatter that reads what it writes. */
bool gvi_combines_terms(const gvi_pass *pass);

/* For that many terms, on at most that many threads. */
void gvi_plan_private_targets(gvi_private_targets *copies, const gvi_call *call, const gvi_pass *pass,
                              size_t terms, int threads);

void gvi_clear_private_targets(gvi_private_targets *copies);
void gvi_merge_private_targets(gvi_private_targets *copies);

/* What stands for the origin of a scatter's target on that thread, or NULL for the target itself. */
char *gvi_private_origin(const gvi_private_targets *copies, const gvi_instruction *scatter, int worker);

#endif
