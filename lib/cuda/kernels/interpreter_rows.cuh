// The interpreter's reductions in a pass that is not plain. Each row is reduced in the order of
// reduction_table.h: within a thread, across the lanes of its band, along the warp's tiles, and in
// gv_combine_pieces, across the pieces. A reduction of all the elements has one row.
#pragma once

#include "cuda/kernels/interpreter_shapes.cuh"

namespace gv {
namespace {

GVI_DEVICE gvi_epilogue epilogue_of(const gvi_interpreted_pass &pass, unsigned reduction) {
    return words_as<gvi_epilogue>(pass, pass.epilogues_at, reduction);
}

GVI_DEVICE gvi_u64 first_partial(const gvi_interpreter_grid &grid, unsigned reduction, gvi_u64 band,
                                 gvi_u64 pieces) {
    return (reduction * grid.bands + band) * pieces;
}

// A chunk's result is its partial. Any other is in the first word.
GVI_DEVICE gvi_partial result_of(gvi_combiner combiner, const gvi_epilogue &epilogue, gvi_partial total) {
    if (epilogue.forms[0] == GVI_WRITE_PARTIAL || epilogue.forms[1] == GVI_WRITE_PARTIAL) return total;
    return gvi_make_partial(gvi_result_of(combiner, &epilogue, total).u64, 0);
}

// Writes a piece's partial, or if the row has only that piece, its result.
GVI_DEVICE void write_piece(const gvi_shaped_interpreter_parameters &parameters, unsigned reduction,
                            const gvi_epilogue &epilogue, const Band &band, gvi_u64 piece,
                            gvi_partial total) {
    const gvi_interpreter_grid &grid = parameters.grid;
    if (grid.pieces > 1) {
        const gvi_u64 number = band.outer * grid.row_axis_length + band.row;
        static_cast<gvi_partial *>(
            grid.partials)[first_partial(grid, reduction, number, grid.pieces) + piece] = total;
        return;
    }
    const gvi_u64 operands = word_at(parameters.pass, grid.targets_at + reduction);
    const gvi_value result = {total.value};
    GVI_UNROLL
    for (int i = 0; i < 2; i++) {
        const unsigned form = epilogue.forms[i], operand = static_cast<unsigned>(operands >> 32 * i);
        if (form == GVI_WRITE_NOTHING) continue;
        const auto at =
            static_cast<gvi_i64>(offset_of(parameters, operand, steps_of(parameters, operand), band));
        void *target = epilogue.targets[i];
        if (form == GVI_WRITE_8_BYTES) static_cast<gvi_u64 *>(target)[at] = result.u64;
        if (form == GVI_WRITE_4_BYTES) static_cast<gvi_u32 *>(target)[at] = result.u32;
        if (form == GVI_WRITE_AS_F32) static_cast<gvi_f32 *>(target)[at] = static_cast<gvi_f32>(result.f64);
        if (form == GVI_WRITE_PARTIAL) static_cast<gvi_partial *>(target)[at] = total;
    }
}

// The lanes of a band take turns to keep its rows' stacks, so that they can finish them side by side.
GVI_DEVICE bool keeps_stack(const gvi_interpreter_grid &grid, unsigned row) {
    return ((row ^ lane()) & ((1U << grid.lanes_log2) - 1)) == 0;
}

GVI_DEVICE gvi_partial *stack_of(const gvi_interpreter_grid &grid, unsigned reduction, unsigned row) {
    const unsigned number =
        ((reduction * grid.band_rows + row) * blockDim.x + threadIdx.x) >> grid.lanes_log2;
    return reinterpret_cast<gvi_partial *>(shared_memory) + static_cast<unsigned>(number * grid.stack_depth);
}

GVI_DEVICE void reduce(const ShapedTile &hoistable, gvi_bytecode instruction, Slots<Word> slots) {
    const ShapedTile tile = hoistable.opaque();
    const gvi_interpreter_grid &grid = tile.parameters.grid;
    const int tile_rows = GVI_TILE_ROWS >> grid.band_rows / 2;
    GVI_ROLLED
    for (unsigned row = 0; row < grid.band_rows; row++) {
        gvi_partial own = {};
        with_reduction<Word>(instruction, [&](auto reduction) GVI_INLINE_LAMBDA {
            own = reduction.of_thread(slots, instruction, tile.present, static_cast<int>(row) * tile_rows,
                                      tile_rows);
        });
        with_combiner(instruction.args[2], [&](gvi_combiner combiner) GVI_INLINE_LAMBDA {
            const gvi_partial placed = gvi_place_tile(combiner, own, static_cast<gvi_u64>(tile.first)),
                              total = butterfly(combiner, placed, 1U << grid.lanes_log2);
            if (keeps_stack(grid, row))
                gvi_push_partial(combiner, stack_of(grid, instruction.source, row), tile.number_in_piece,
                                 total);
        });
    }
}

// This waits for the end of the code, which may still read what a result replaces.
GVI_DEVICE void finish_pieces(const gvi_shaped_interpreter_parameters &parameters, const Task &task) {
    const gvi_interpreter_grid &grid = parameters.grid;
    for (unsigned reduction = 0; reduction < parameters.pass.reduction_count; reduction++) {
        const gvi_epilogue epilogue = epilogue_of(parameters.pass, reduction);
        with_combiner(epilogue.combiner, [&](gvi_combiner combiner) GVI_INLINE_LAMBDA {
            GVI_ROLLED
            for (unsigned row = lane_in_band(grid); row < task.band.rows; row += 1U << grid.lanes_log2) {
                gvi_partial &total = *stack_of(grid, reduction, row);
                if (task.tiles > 1) total = gvi_collapse_stack(combiner, &total, task.tiles);
                if (grid.pieces == 1) total = result_of(combiner, epilogue, total);
            }
        });
        GVI_ROLLED
        for (unsigned row = lane_in_band(grid); row < task.band.rows; row += 1U << grid.lanes_log2)
            write_piece(parameters, reduction, epilogue, task.band.from(row), task.piece,
                        *stack_of(grid, reduction, row));
    }
}

// Every thread calls this after its last result.
GVI_DEVICE void signal_from_last_block(const gvi_reducing &reducing) {
    if (!reducing.signal) return;
    __syncthreads();
    if (threadIdx.x != 0) return;
    __threadfence_system();
    if (gridDim.x > 1 && atomicInc(&reducing.partials->finished, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence_system();
    *static_cast<volatile gvi_u32 *>(reducing.signal) = reducing.ticket;
}

// Each 2^lanes_log2 lanes make one piece of some earlier ones. There are few enough to count in 32 bits.
GVI_DEVICE void combine_pieces(const gvi_shaped_interpreter_parameters &parameters) {
    wait_for_previous_kernel();
    const gvi_interpreter_grid &grid = parameters.grid;
    const unsigned task = (blockIdx.x * blockDim.x + threadIdx.x) >> grid.lanes_log2,
                   number = task / static_cast<unsigned>(grid.pieces),
                   piece = task % static_cast<unsigned>(grid.pieces),
                   first = ((piece << grid.lanes_log2) + lane_in_band(grid)) * GVI_PIECES_A_LANE;
    const Band band(grid, number);
    for (unsigned reduction = 0; reduction < parameters.pass.reduction_count; reduction++) {
        const gvi_partial *earlier = static_cast<const gvi_partial *>(grid.earlier_partials) +
                                     first_partial(grid, reduction, number, grid.earlier_pieces);
        const gvi_epilogue epilogue = epilogue_of(parameters.pass, reduction);
        gvi_partial total;
        with_combiner(epilogue.combiner, [&](gvi_combiner combiner) GVI_INLINE_LAMBDA {
            gvi_partial own[GVI_PIECES_A_LANE];
            GVI_UNROLL
            for (unsigned i = 0; i < GVI_PIECES_A_LANE; i++)
                own[i] = band.rows && first + i < grid.earlier_pieces ? earlier[first + i]
                                                                      : gvi_identity(combiner);
            total = butterfly(combiner, in_pairs<GVI_PIECES_A_LANE>(combiner, own), 1U << grid.lanes_log2);
            if (grid.pieces == 1) total = result_of(combiner, epilogue, total);
        });
        if (band.rows && lane_in_band(grid) == 0)
            write_piece(parameters, reduction, epilogue, band, piece, total);
    }
    signal_from_last_block(parameters.reducing);
}

} // namespace
} // namespace gv
