#include "cuda/launch.h"

enum { CACHE_LINE = 128, WIDEST_ACCESS = 16 };

gvi_operand gvi_launch_operand(const gvi_launch *launch, unsigned number) {
    return gvi_locate(launch->call, launch->pass->operands[number], NULL, NULL);
}

/* Stores suffer more from misalignment than loads do, so tiles line up with the first output. */
static unsigned lead_of(const gvi_launch *launch) {
    const gvi_pass *pass = launch->pass;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        if (!pass->operands[i].written) continue;
        gvi_operand out = gvi_launch_operand(launch, i);
        return out.stride == 1
                   ? (unsigned)((uintptr_t)out.data % CACHE_LINE / gvi_size_of(pass->operands[i].dtype))
                   : 0;
    }
    return 0;
}

static bool all_packed(const gvi_launch *launch, unsigned width, unsigned lead) {
    for (unsigned i = 0; i < launch->pass->operand_count; i++) {
        gvi_place place = launch->pass->operands[i];
        if (place.role != GVI_VECTOR && place.role != GVI_TEMPORARY) continue;
        gvi_operand operand = gvi_launch_operand(launch, i);
        size_t size = gvi_size_of(place.dtype),
               alignment = width * size < WIDEST_ACCESS ? width * size : WIDEST_ACCESS;
        if (operand.stride != 1 || (((uintptr_t)operand.data - lead * size) & (alignment - 1)) != 0)
            return false;
    }
    return true;
}

void gvi_deal_tiles(const gvi_launch *launch, gvi_tiling tiling, gvi_grid *grid, gvi_shape *shape) {
    launch->queue->backwards = !launch->queue->backwards;
    size_t length = gvi_pass_length(launch->call, launch->pass),
           per_block = (size_t)shape->threads * tiling.width * tiling.rows;
    *grid =
        (gvi_grid){.length = (gvi_i64)length, .lead = lead_of(launch), .backwards = launch->queue->backwards};
    shape->blocks = (unsigned)((length + grid->lead + per_block - 1) / per_block);
    unsigned whole_until = (unsigned)((length + grid->lead) / per_block);
    grid->packed_from = grid->lead != 0;
    if (whole_until > grid->packed_from && all_packed(launch, tiling.width, grid->lead))
        grid->packed_blocks = whole_until - grid->packed_from;
}

gv_status gvi_launch_kernel(const gvi_launch *launch, const gvi_kernel *kernel, gvi_shape shape,
                            void *parameters) {
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig config = {.gridDimX = shape.blocks,
                             .gridDimY = 1,
                             .gridDimZ = 1,
                             .blockDimX = shape.threads,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .sharedMemBytes = shape.shared_bytes,
                             .hStream = launch->queue->stream,
                             .attrs = &overlap,
                             .numAttrs = kernel->may_overlap};
    return GVI_CUDA(launch->queue->gpu,
                    gvi_driver.cuLaunchKernelEx(&config, kernel->function, &parameters, NULL));
}
