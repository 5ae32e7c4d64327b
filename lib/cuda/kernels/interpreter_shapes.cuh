// The interpreter's tiles, loads and stores in a pass that is not plain. bytecode.h describes the grid.
#pragma once

#include "cuda/kernels/interpreter_values.cuh"
#include "cuda/kernels/layout.cuh"

namespace gv {
namespace {

constexpr unsigned whole_row = (1U << tree_width) - 1, whole_tile = (1U << per_thread) - 1,
                   first_column = whole_tile / whole_row;

GVI_DEVICE unsigned columns_of(unsigned present, int row) {
    return present >> row * tree_width & whole_row;
}

GVI_DEVICE gvi_u64 quotient(gvi_u64 dividend, gvi_interpreter_divisor divisor) {
    return divisor.value == 1 ? dividend : divide(dividend, divisor.value, divisor.multiplier);
}

// Where a band starts, and how many of its rows exist.
struct Band {
    gvi_u64 row, outer;
    unsigned rows;

    GVI_DEVICE Band(const gvi_interpreter_grid &grid, gvi_u64 number)
        : outer(quotient(number, grid.bands_on_row_axis)) {
        row = (number - outer * grid.bands_on_row_axis.value) * grid.band_rows;
        rows = number < grid.bands
                   ? static_cast<unsigned>(GVI_MIN(grid.row_axis_length - row, grid.band_rows))
                   : 0;
    }

    GVI_DEVICE Band from(unsigned own_row) const {
        Band rest = *this;
        rest.row += own_row;
        rest.rows -= own_row;
        return rest;
    }
};

GVI_DEVICE gvi_group_steps steps_of(const gvi_shaped_interpreter_parameters &parameters, unsigned operand) {
    return words_as<gvi_group_steps>(parameters.pass, parameters.grid.steps_at, operand);
}

// Offsets wrap, since those of elements that don't exist may be anything.
GVI_DEVICE gvi_u64 offset_of(const gvi_shaped_interpreter_parameters &parameters, unsigned operand,
                             gvi_group_steps steps, const Band &band) {
    gvi_i64 outer = static_cast<gvi_i64>(band.outer * static_cast<gvi_u64>(steps.outer));
    if (steps.outer == GVI_BY_LAYOUT)
        outer = Layout{words_of(parameters.pass) + parameters.grid.outer_layout_at, operand}
                    .run_from(static_cast<gvi_i64>(band.outer))
                    .offset;
    return static_cast<gvi_u64>(outer) + band.row * static_cast<gvi_u64>(steps.row);
}

// A thread's 4 x 4 elements of one operand. Its rows come in two pairs.
template <class Dtype>
struct Strided {
    static constexpr int size = Dtype::size;
    using Row = Pack<size, tree_width>;
    using Bits = typename Dtype::Bits;

    char *start;
    gvi_i64 row_step, pair_step, column_step;
    unsigned present;

    GVI_DEVICE void load(Accumulator &values) const {
        Elements<Dtype, TreeTile> elements = {};
        if (rows_are_packed()) {
            GVI_UNROLL
            for (int row = 0; row < GVI_TILE_ROWS; row++)
                if (columns_of(present, row)) elements.rows[row].load(at(row, 0));
            unpack_bits(values, elements);
        } else if (column_step == 0) {
            for_each_value([&](int i, int row, int column) {
                values[i] = column > 0 ? values[i - 1] : load_one(row, 0);
            });
        } else if (present == whole_tile && row_step == 1 && pair_step == 2 && is_packed(column_step)) {
            GVI_UNROLL
            for (int column = 0; column < tree_width; column++) elements.rows[column].load(at(0, column));
            for_each_value([&](int i, int row, int column) {
                values[i] = static_cast<Word>(elements.rows[column].get(row));
            });
        } else {
            for_each_value([&](int i, int row, int column) { values[i] = load_one(row, column); });
        }
    }

    // Each lane asks for another of the 16 elements, which covers the warp's lines whichever way its lanes
    // run.
    GVI_DEVICE void prefetch(int columns_ahead) const {
        const auto own = static_cast<int>(lane());
        prefetch_line(at(own % GVI_TILE_ROWS, own / GVI_TILE_ROWS % tree_width + columns_ahead));
    }

    GVI_DEVICE void store(const Accumulator &values) const {
        if (rows_are_packed()) {
            const auto elements = pack_bits<Dtype>(values);
            GVI_UNROLL
            for (int row = 0; row < GVI_TILE_ROWS; row++)
                if (columns_of(present, row)) elements.rows[row].store(at(row, 0));
        } else {
            for_each_value([&](int i, int row, int column) {
                if (present >> i & 1)
                    *reinterpret_cast<Bits *>(at(row, column)) = static_cast<Bits>(values[i]);
            });
        }
    }

  private:
    GVI_DEVICE char *at(int row, int column) const {
        return start + row % 2 * (row_step * size) + row / 2 * (pair_step * size) +
               column * (column_step * size);
    }

    GVI_DEVICE Word load_one(int row, int column) const {
        return present >> (row * tree_width + column) & 1
                   ? static_cast<Word>(*reinterpret_cast<const Bits *>(at(row, column)))
                   : 0;
    }

    GVI_DEVICE bool is_packed(gvi_i64 step) const {
        return (reinterpret_cast<gvi_u64>(start) | static_cast<gvi_u64>(step * size)) % Row::alignment == 0;
    }

    // Each row must be whole, or absent.
    GVI_DEVICE bool rows_are_packed() const {
        return column_step == 1 && (present & first_column) * whole_row == present &&
               is_packed(row_step | pair_step);
    }
};

// A thread's elements of an operand whose inner axes need their layout.
struct LaidOut {
    gvi_u64 data, offset; // the first is an address, or a coordinate's first value
    gvi_i64 row_step;
    Layout layout;
    gvi_i64 first;
    int row_spacing; // between the indices of the thread's rows
    unsigned present;

    GVI_DEVICE Run run_from(int row, int column) const {
        Run run = layout.run_from(first + (row * row_spacing + column));
        run.offset += static_cast<gvi_i64>(offset) + row * row_step;
        return run;
    }
};

// The values go through a slot, a row at a time, which keeps this code small and out of the ordinary moves.
__device__ __noinline__ void move_by_layout(Slots<Word> slots, unsigned slot, gvi_bytecode instruction,
                                            LaidOut place) {
    gvi_i64 size = 1;
    if (instruction.code != GVI_CODE_INDEX)
        by_size(instruction.args[0], [&](auto bits) { size = decltype(bits)::size; });
    auto address = [&](Run run) { return place.data + static_cast<gvi_u64>(run.offset * size); };
    GVI_ROLLED
    for (int row = 1; row < GVI_TILE_ROWS && instruction.code == GVI_CODE_LOAD; row++)
        if (columns_of(place.present, row)) prefetch_line(same_bits<char *>(address(place.run_from(row, 0))));
    GVI_ROLLED
    for (int row = 0; row < GVI_TILE_ROWS; row++) {
        gvi_u64 addresses[tree_width];
        Run run = {};
        GVI_UNROLL
        for (int column = 0; column < tree_width; column++, run.offset += run.step, run.length--) {
            if (run.length == 0) run = place.run_from(row, column);
            addresses[column] = address(run);
        }
        by_size(instruction.args[0], [&](auto bits) {
            using Bits = typename decltype(bits)::Bits;
            Word values[tree_width];
            GVI_UNROLL
            for (int column = 0; column < tree_width; column++) {
                Bits *element = same_bits<Bits *>(addresses[column]);
                const bool exists = columns_of(place.present, row) >> column & 1;
                values[column] = static_cast<Word>(addresses[column]);
                if (exists && instruction.code == GVI_CODE_LOAD) values[column] = static_cast<Word>(*element);
                if (exists && instruction.code == GVI_CODE_STORE)
                    *element = static_cast<Bits>(slots.word(slot, row, column));
            }
            GVI_UNROLL
            for (int column = 0; column < tree_width && instruction.code != GVI_CODE_STORE; column++)
                slots.word(slot, row, column) = values[column];
        });
    }
}

// A bit for each of a thread's elements whose mask is not negative.
GVI_DEVICE unsigned unmasked(Slots<Word> slots, unsigned mask_slot) {
    unsigned bits = 0;
    for_each_value(
        [&](int i, int, int) { bits |= (from_word<gvi_i64>(slots.word(mask_slot, i)) >= 0 ? 1U : 0U) << i; });
    return bits;
}

// Where a thread's elements lie in the launch, for code that is not inlined. A `row` is one of its four.
struct TilePosition {
    const gvi_shaped_interpreter_parameters *parameters;
    gvi_u64 first_row;
    gvi_i64 first;
    unsigned present;

    GVI_DEVICE gvi_u64 row_number(int row) const {
        return first_row + (parameters->grid.band_rows == 1 ? 0 : static_cast<unsigned>(row));
    }

    GVI_DEVICE gvi_i64 index(int row) const {
        return first + (parameters->grid.band_rows == 1 ? row * GVI_TILE_COLUMNS : 0);
    }
};

struct ShapedTile {
    const gvi_shaped_interpreter_parameters &parameters;
    Band band;
    unsigned number_in_piece;
    gvi_i64 first;    // this thread's first element, along its band
    unsigned present; // a bit for each of its elements that exists

    GVI_DEVICE unsigned existing() const { return present; }

    GVI_DEVICE ShapedTile opaque() const {
        ShapedTile copy = *this;
        hide(copy.first);
        hide(copy.present);
        hide(copy.band.outer);
        return copy;
    }

    GVI_DEVICE TilePosition position() const {
        return {&parameters, band.outer * parameters.grid.row_axis_length + band.row, first, present};
    }

    GVI_DEVICE void load(Accumulator &values, gvi_bytecode instruction, Slots<Word> slots) const {
        if (sizeof(Word) == 8 && instruction.args[2] >= GVI_GATHERS)
            return gather(values, instruction, slots);
        move(values, instruction, slots, [&](auto elements) {
            if (const int ahead = distance_to_next()) elements.prefetch(ahead);
            elements.load(values);
        });
    }

    GVI_DEVICE void store(Accumulator &values, gvi_bytecode instruction, Slots<Word> slots) const {
        move(values, instruction, slots, [&](auto elements) { elements.store(values); });
    }

    GVI_DEVICE void prefetch(gvi_bytecode) const {}

    GVI_DEVICE void count(Accumulator &values, gvi_bytecode instruction, Slots<Word> slots) const {
        const gvi_group_steps steps = steps_of(parameters, instruction.source);
        const gvi_u64 origin = instruction.args[2] == GVI_STARTS_AT_0
                                   ? 0
                                   : word_at(parameters.pass, 2U * instruction.source),
                      offset = offset_of(parameters, instruction.source, steps, band);
        if (steps.inner == GVI_BY_LAYOUT)
            return through_slot(values, instruction, slots, origin, offset, steps);
        const gvi_u64 start = origin + offset + offset_in_row(steps);
        for_each_value([&](int i, int row, int column) {
            values[i] = static_cast<Word>(start + static_cast<gvi_u64>(row % 2 * row_step(steps) +
                                                                       row / 2 * pair_step(steps) +
                                                                       column * steps.inner));
        });
    }

  private:
    GVI_DEVICE bool has_one_row() const { return parameters.grid.band_rows == 1; }

    // Along the row, to this thread's next tile. It is 0 unless its task has one, which is whole.
    GVI_DEVICE int distance_to_next() const {
        const gvi_interpreter_grid &grid = parameters.grid;
        if ((number_in_piece + 1) >> grid.tiles_log2 || present != whole_tile) return 0;
        int distance = tree_width << grid.lanes_log2;
        if (static_cast<int>(first & (GVI_TILE_COLUMNS - 1)) + distance >= GVI_TILE_COLUMNS)
            distance += GVI_TILE - GVI_TILE_COLUMNS;
        return first + distance + GVI_TILE <= grid.row_length ? distance : 0;
    }

    GVI_DEVICE gvi_u64 offset_in_row(gvi_group_steps steps) const {
        return static_cast<gvi_u64>(first) * static_cast<gvi_u64>(steps.inner);
    }

    GVI_DEVICE gvi_i64 row_step(gvi_group_steps steps) const {
        return parameters.grid.band_rows < GVI_TILE_ROWS ? steps.inner * GVI_TILE_COLUMNS : steps.row;
    }

    GVI_DEVICE gvi_i64 pair_step(gvi_group_steps steps) const {
        return parameters.grid.band_rows == 2 ? steps.row : 2 * row_step(steps);
    }

    template <class Move>
    GVI_DEVICE void move(Accumulator &values, gvi_bytecode instruction, Slots<Word> slots, Move work) const {
        const gvi_group_steps steps = steps_of(parameters, instruction.source);
        const gvi_u64 data = word_at(parameters.pass, 2U * instruction.source);
        gvi_u64 offset = offset_of(parameters, instruction.source, steps, band);
        if (steps.inner == GVI_BY_LAYOUT)
            return through_slot(values, instruction, slots, data, offset, steps);
        offset += offset_in_row(steps);
        by_size(instruction.args[0], [&](auto bits) {
            using Dtype = decltype(bits);
            work(Strided<Dtype>{same_bits<char *>(data + offset * Dtype::size), row_step(steps),
                                pair_step(steps), steps.inner, present});
        });
    }

    // The host adds the last slot for this.
    GVI_DEVICE void through_slot(Accumulator &values, gvi_bytecode instruction, Slots<Word> slots,
                                 gvi_u64 data, gvi_u64 offset, gvi_group_steps steps) const {
        const unsigned slot = parameters.pass.slot_count - 1U;
        const Layout layout{words_of(parameters.pass) + parameters.grid.inner_layout_at, instruction.source};
        if (instruction.code == GVI_CODE_STORE) slots.write(slot, values);
        move_by_layout(slots, slot, instruction,
                       {data, offset, has_one_row() ? 0 : steps.row, layout, first,
                        has_one_row() ? GVI_TILE_COLUMNS : 0, present});
        slots.read(values, slot);
    }

    GVI_DEVICE void gather(Accumulator &values, gvi_bytecode instruction, Slots<Word> slots) const {
        unsigned chosen = present;
        if (instruction.args[2] >= GVI_MASKED)
            chosen &= unmasked(slots, instruction.args[2] - unsigned{GVI_MASKED});
        const char *data = same_bits<char *>(word_at(parameters.pass, 2U * instruction.source));
        by_size(instruction.args[0], [&](auto bits) {
            const auto *table = reinterpret_cast<const typename decltype(bits)::Bits *>(data);
            for_each_value([&](int i, int, int) {
                values[i] = chosen >> i & 1 ? static_cast<Word>(table[static_cast<gvi_i64>(values[i])]) : 0;
            });
        });
    }
};

// A bit for each of a thread's elements that exists, given how many its rows have from its first on.
GVI_DEVICE unsigned find_present(const gvi_interpreter_grid &grid, const Band &band, gvi_i64 left) {
    if (left >= GVI_TILE && band.rows == grid.band_rows) return whole_tile;
    const int within = band.rows == 0 || left < 0 ? 0 : static_cast<int>(GVI_MIN(left, gvi_i64{GVI_TILE}));
    auto columns = [&](int count) { return (1U << GVI_MAX(0, GVI_MIN(count, tree_width))) - 1; };
    if (grid.band_rows == 2)
        return (columns(within) | columns(within - GVI_TILE_COLUMNS) << tree_width) *
               (band.rows == 2 ? 1U << 2 * tree_width | 1 : 1);
    if (grid.band_rows > 1) return columns(within) * (first_column & ((1U << band.rows * tree_width) - 1));
    unsigned present = 0;
    GVI_UNROLL
    for (int row = 0; row < GVI_TILE_ROWS; row++)
        present |= columns(within - row * GVI_TILE_COLUMNS) << row * tree_width;
    return present;
}

GVI_DEVICE unsigned lane_in_band(const gvi_interpreter_grid &grid) {
    return lane() & ((1U << grid.lanes_log2) - 1);
}

// One piece of a thread's band.
struct Task {
    Band band;
    gvi_u64 piece;
    unsigned tiles;
};

// Calls body(task) for each of this warp's tasks.
template <class Body>
GVI_DEVICE void for_each_task(const gvi_interpreter_grid &grid, Body body) {
    wait_for_previous_kernel();
    for (gvi_u64 turn = static_cast<gvi_u64>(blockIdx.x) * warps() + warp(); turn < grid.tasks;
         turn += static_cast<gvi_u64>(gridDim.x) * warps()) {
        const gvi_u64 task = grid.backwards ? grid.tasks - 1 - turn : turn;
        const gvi_u64 slow = quotient(task, grid.neighbours), fast = task - slow * grid.neighbours.value;
        const gvi_u64 bands = grid.bands_are_neighbours ? fast : slow,
                      piece = grid.bands_are_neighbours ? slow : fast;
        const gvi_u64 tiles = GVI_MIN(grid.tiles - (piece << grid.tiles_log2), gvi_u64{1} << grid.tiles_log2);
        body(Task{Band(grid, (bands * GVI_WARP + lane()) >> grid.lanes_log2), piece,
                  static_cast<unsigned>(tiles)});
    }
}

GVI_DEVICE ShapedTile tile_of(const gvi_shaped_interpreter_parameters &parameters, const Task &task,
                              unsigned number_in_piece) {
    const gvi_interpreter_grid &grid = parameters.grid;
    const gvi_u64 number = (task.piece << grid.tiles_log2) + number_in_piece,
                  column = ((number << grid.lanes_log2) + lane_in_band(grid)) * tree_width;
    const gvi_u64 skipped = // the lower rows of the tiles before
        grid.band_rows == 1 ? column / GVI_TILE_COLUMNS * (GVI_TILE - GVI_TILE_COLUMNS) : 0;
    const gvi_i64 first = grid.origin + static_cast<gvi_i64>(column + skipped);
    return {parameters, task.band, number_in_piece, first,
            find_present(grid, task.band, grid.row_length - first)};
}

} // namespace
} // namespace gv
