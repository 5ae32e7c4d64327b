#include "cuda/jit/axis_order.h"

#include <stdlib.h>
#include <string.h>

static size_t distance_along(const gvi_configuration *configuration, unsigned operand, unsigned axis) {
    ptrdiff_t step = gvi_kernel_step(configuration, operand, axis);
    return step ? (size_t)labs(step) : SIZE_MAX;
}

unsigned gvi_fastest_axis(const gvi_configuration *configuration, unsigned operand) {
    unsigned fastest = GVI_NO_AXIS;
    size_t least = SIZE_MAX;
    for (unsigned axis = configuration->variant.rank; axis-- > 0;) {
        size_t distance = distance_along(configuration, operand, axis);
        if (distance < least) least = distance, fastest = axis;
    }
    return fastest;
}

bool gvi_is_broadcast(const gvi_configuration *configuration, unsigned operand) {
    for (unsigned axis = 0; axis < configuration->variant.rank; axis++)
        if (gvi_kernel_step(configuration, operand, axis) == 0 && gvi_kernel_length(configuration, axis) > 1)
            return true;
    return false;
}

bool gvi_is_contiguous(const gvi_configuration *configuration, unsigned operand, unsigned width) {
    size_t inner = 1, pack_bytes = width * gvi_size_of(configuration->first->operands[operand].dtype);
    for (unsigned axis = configuration->variant.rank; axis-- > 0;) {
        size_t length = gvi_kernel_length(configuration, axis);
        if (length > 1 && (size_t)gvi_kernel_step(configuration, operand, axis) != inner) return false;
        inner *= length;
    }
    return gvi_operand_address(configuration, operand) % GVI_MIN(pack_bytes, (size_t)GVI_WIDEST_ACCESS) == 0;
}

unsigned gvi_order_as_stored(gvi_configuration *configuration) {
    unsigned output = 0;
    while (!configuration->first->operands[output].written) output++;
    for (unsigned end = configuration->variant.rank; end > 1; end--) {
        unsigned least = end - 1;
        for (unsigned axis = least; axis-- > 0;)
            if (distance_along(configuration, output, axis) < distance_along(configuration, output, least))
                least = axis;
        gvi_move_axis(configuration, least, end - 1);
    }
    return output;
}

void gvi_move_axis(gvi_configuration *configuration, unsigned from, unsigned to) {
    uint8_t *order = configuration->order, moved = order[from];
    memmove(order + from, order + from + 1, to - from);
    order[to] = moved;
}

static bool varies_along(const gvi_configuration *configuration, unsigned operand, unsigned first,
                         unsigned end) {
    while (first < end && gvi_kernel_step(configuration, operand, first) == 0) first++;
    return first < end;
}

unsigned gvi_busiest_axis(const gvi_configuration *configuration, gvi_traffic *traffic) {
    const gvi_pass *pass = configuration->first;
    unsigned rank = configuration->variant.rank, outer_rank = configuration->variant.outer_rank,
             fastest = rank - 1;
    size_t bytes[GV_MAX_RANK] = {0};
    for (unsigned i = 0; i < pass->operand_count; i++) {
        if (!pass->operands[i].varies || !varies_along(configuration, i, 0, outer_rank) ||
            !varies_along(configuration, i, outer_rank, rank))
            continue;
        gvi_add_traffic(traffic, pass->operands[i]);
        bytes[gvi_fastest_axis(configuration, i)] += gvi_size_of(pass->operands[i].dtype);
    }
    for (unsigned axis = rank; axis-- > 0;)
        if (bytes[axis] > bytes[fastest]) fastest = axis;
    return bytes[fastest] ? fastest : GVI_NO_AXIS;
}
