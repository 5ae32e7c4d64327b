/* Looks at how a pass's operands lie in memory, and orders a kernel's axes to suit. */
#ifndef GVI_CUDA_JIT_AXIS_ORDER_H
#define GVI_CUDA_JIT_AXIS_ORDER_H

#include "base/integers.h"
#include "cuda/jit/emit.h"
#include "cuda/jit/variant.h"

static inline size_t gvi_kernel_length(const gvi_configuration *configuration, unsigned axis) {
    return configuration->domain->shape[configuration->order[axis]];
}

static inline ptrdiff_t gvi_kernel_step(const gvi_configuration *configuration, unsigned operand,
                                        unsigned axis) {
    return configuration->domain->operands[operand].layout.steps[configuration->order[axis]];
}

/* The kernel's axis along which the operand has its least step other than 0, or GVI_NO_AXIS. */
unsigned gvi_fastest_axis(const gvi_configuration *configuration, unsigned operand);

/* Of the operands that vary both along and across rows: the fastest axis of most of their bytes, or
 * GVI_NO_AXIS if there are none. It adds them to `traffic`. */
unsigned gvi_busiest_axis(const gvi_configuration *configuration, gvi_traffic *traffic);

/* Whether the operand has a step of 0 along an axis that is longer than 1. */
bool gvi_is_broadcast(const gvi_configuration *configuration, unsigned operand);

/* Whether its elements follow one another in the kernel's order, from an address that suits packs of `width`.
 */
bool gvi_is_contiguous(const gvi_configuration *configuration, unsigned operand, unsigned width);

/* Sorts the axes by the steps of the pass's first output, since stores suffer more from strides than loads
 * do. Gives that operand. */
unsigned gvi_order_as_stored(gvi_configuration *configuration);

/* Moves one of the kernel's axes inwards. */
void gvi_move_axis(gvi_configuration *configuration, unsigned from, unsigned to);

#endif
