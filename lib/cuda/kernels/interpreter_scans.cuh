// The interpreter's scans. Each row of a thread's elements is its run of one line. bytecode.h describes the
// launches. Every total has 64 bits here, which changes no least or greatest value.
#pragma once

#include "cuda/kernels/interpreter_shapes.cuh"
#include "cuda/kernels/scan.cuh"

namespace gv {
namespace {

static_assert(GVI_SCAN_RUN == tree_width && GVI_SCAN_LINES == static_cast<int>(GVI_WARP),
              "a line is a row of a tile, and a warp takes a segment's lines");

// Calls work with the Scan for a mode and an argument's type.
template <class Work>
GVI_DEVICE void with_scan(unsigned mode, unsigned type, Work work) {
    const bool is_float = type == GVI_TYPE_F32 || type == GVI_TYPE_F64, is_u64 = type == GVI_TYPE_U64;
    switch (mode) {
    case GVI_SCAN_PROD:
        return is_float ? work(Scan<GVI_SCAN_PROD, gvi_f64>{}) : work(Scan<GVI_SCAN_PROD, gvi_u64>{});
    case GVI_SCAN_MIN:
        return is_float ? work(Scan<GVI_SCAN_MIN, gvi_f64>{})
               : is_u64 ? work(Scan<GVI_SCAN_MIN, gvi_u64>{})
                        : work(Scan<GVI_SCAN_MIN, gvi_i64>{});
    case GVI_SCAN_MAX:
        return is_float ? work(Scan<GVI_SCAN_MAX, gvi_f64>{})
               : is_u64 ? work(Scan<GVI_SCAN_MAX, gvi_u64>{})
                        : work(Scan<GVI_SCAN_MAX, gvi_i64>{});
    default: return is_float ? work(Scan<GVI_SCAN_SUM, gvi_f64>{}) : work(Scan<GVI_SCAN_SUM, gvi_u64>{});
    }
}

template <class Total>
GVI_DEVICE Total to_total(Word word, unsigned type) {
    if constexpr (is_same<Total, gvi_f64>)
        return type == GVI_TYPE_F32 ? from_word<gvi_f32>(word) : from_word<gvi_f64>(word);
    else
        return static_cast<Total>(type == GVI_TYPE_I32   ? static_cast<gvi_u64>(from_word<gvi_i32>(word))
                                  : type == GVI_TYPE_U32 ? from_word<gvi_u32>(word)
                                                         : word);
}

// A float's result has its argument's type, and an integer's is in the low bits.
template <class Total>
GVI_DEVICE Word from_total(Total total, [[maybe_unused]] unsigned type) {
    if constexpr (is_same<Total, gvi_f64>)
        if (type == GVI_TYPE_F32) return to_word<Word>(static_cast<gvi_f32>(total));
    return to_word<Word>(total);
}

template <class Scan>
GVI_DEVICE void scan_line(Slots<Word> slots, gvi_bytecode instruction, const TilePosition &position,
                          int row) {
    using Total = typename Scan::Total;
    const gvi_interpreter_grid &grid = position.parameters->grid;
    const gvi_interpreted_scan &scan = position.parameters->scan;
    const unsigned columns = columns_of(position.present, row), type = instruction.args[2];
    const gvi_u64 number = static_cast<gvi_u64>(position.index(row)) / GVI_SCAN_LINE,
                  line_at = position.row_number(row) * scan.line_count + number,
                  segment_at = position.row_number(row) * scan.segment_count + number / GVI_SCAN_LINES;
    Total before = Scan::identity();
    if (columns && scan.lines && !scan.leaves_totals) {
        before = same_bits<Total>(scan.lines[line_at]);
        if (scan.segments) before = Scan::combine(same_bits<Total>(scan.segments[segment_at]), before);
    }
    const ScannedLine<Scan> line(
        [&](int column) {
            return columns >> column & 1 ? to_total<Total>(slots.word(instruction.args[0], row, column), type)
                                         : Scan::identity();
        },
        1U << grid.lanes_log2);
    if (scan.leaves_totals) {
        if (columns && lane_in_band(grid) == 0) scan.lines[line_at] = same_bits<gvi_u64>(line.total);
        return;
    }
    GVI_UNROLL
    for (int column = 0; column < tree_width; column++)
        slots.word(instruction.keep, row, column) = from_total(line.result(before, column), type);
}

__device__ __noinline__ void scan_lines(Slots<Word> slots, gvi_bytecode instruction, TilePosition position) {
    GVI_ROLLED
    for (int row = 0; row < GVI_TILE_ROWS; row++)
        with_scan(instruction.args[1], instruction.args[2], [&](auto scan) GVI_INLINE_LAMBDA {
            scan_line<decltype(scan)>(slots, instruction, position, row);
        });
}

// The whole warp takes one group. Its next totals are on their way while it adds these.
template <class Scan>
GVI_DEVICE void scan_group(const gvi_scan_totals_parameters &parameters, gvi_u64 group) {
    using Total = typename Scan::Total;
    const gvi_u64 row = quotient(group, parameters.groups_in_row),
                  first = (group - row * parameters.groups_in_row.value) * parameters.group_length,
                  count = GVI_MIN(parameters.group_length, parameters.row_length - first);
    gvi_u64 *totals = parameters.totals + row * parameters.row_length + first;
    auto load = [&](gvi_u64 from) { return from + lane() < count ? totals[from + lane()] : 0; };
    // Lane 0 alone touches the sum, since no other lane's load would be ordered with its store.
    Total sum = shuffle(
        parameters.continues && lane() == 0 ? same_bits<Total>(parameters.sums[group]) : Scan::identity(), 0);
    gvi_u64 next = load(0);
    GVI_ROLLED
    for (gvi_u64 done = 0; done < count; done += GVI_WARP) {
        const auto own = same_bits<Total>(next);
        next = load(done + GVI_WARP);
        const Total before = scan_lanes_in_turn<Scan>(
            sum, own, static_cast<unsigned>(GVI_MIN(count - done, gvi_u64{GVI_WARP})));
        if (done + lane() < count) totals[done + lane()] = same_bits<gvi_u64>(before);
    }
    if (parameters.sums && lane() == 0) parameters.sums[group] = same_bits<gvi_u64>(sum);
}

GVI_DEVICE void scan_totals(const gvi_scan_totals_parameters &parameters) {
    wait_for_previous_kernel();
    for (gvi_u64 group = static_cast<gvi_u64>(blockIdx.x) * warps() + warp(); group < parameters.groups;
         group += static_cast<gvi_u64>(gridDim.x) * warps())
        with_scan(parameters.mode, parameters.type,
                  [&](auto scan) GVI_INLINE_LAMBDA { scan_group<decltype(scan)>(parameters, group); });
}

} // namespace
} // namespace gv
