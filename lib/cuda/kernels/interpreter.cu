// The interpreter: it runs any pass at once, with no compiler. The build compiles this file twice, with
// GVI_WORD_BITS as 32 and as 64. Plain passes have a kernel of their own, which needs fewer registers.
#include "cuda/kernels/interpreter_loops.cuh"
#include "cuda/kernels/interpreter_rows.cuh"
#if GVI_WORD_BITS == 64 // as offsets and a scan's totals have
#include "cuda/kernels/interpreter_scans.cuh"
#include "cuda/kernels/interpreter_scatters.cuh"
#endif

namespace gv {
namespace {

template <class Dtype>
GVI_DEVICE void load_bits(Accumulator &values, gvi_operand from, const TreeTile &tile) {
    if (from.stride == 0) {
        const Word only = static_cast<Word>(*reinterpret_cast<const typename Dtype::Bits *>(from.data));
        for_each_value([&](int i, int, int) { values[i] = only; });
        return;
    }
    Elements<Dtype, TreeTile> elements;
    load_together(tile, [&](auto load) { load(elements, from); });
    unpack_bits(values, elements);
}

// A thread's tile of a plain pass. ShapedTile has the same members.
struct PlainTile {
    const gvi_interpreter_parameters &parameters;
    TreeTile tile;
    unsigned tile_index;

    // Otherwise the compiler works out every instruction's rare paths ahead of the loop, and keeps it all.
    GVI_DEVICE PlainTile opaque() const {
        PlainTile copy = *this;
        hide(copy.tile.first);
        return copy;
    }

    GVI_DEVICE void load(Accumulator &values, gvi_bytecode instruction, Slots<Word>) const {
        const gvi_operand from = operand_of(parameters.pass, instruction);
        by_size(instruction.args[0], [&](auto bits) { load_bits<decltype(bits)>(values, from, tile); });
    }

    GVI_DEVICE void store(Accumulator &values, gvi_bytecode instruction, Slots<Word>) const {
        const gvi_operand to = operand_of(parameters.pass, instruction);
        by_size(instruction.args[0], [&](auto bits) { pack_bits<decltype(bits)>(values).store(to, tile); });
    }

    // Loads run one after another, so without this only one operand at a time would be on its way.
    GVI_DEVICE void prefetch(gvi_bytecode instruction) const {
        constexpr unsigned line = 128;
        const unsigned size = instruction.args[0];
        const char *data = operand_of(parameters.pass, instruction).data;
        if (tile.packed && lane() * line < GVI_TILE * size)
            // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): both are within a tile
            prefetch_line(data + (tile.first - lane() * tree_width) * size + lane() * line);
    }

    GVI_DEVICE unsigned existing() const {
        if (tile.packed) return whole_tile;
        unsigned bits = 0;
        GVI_UNROLL
        for (int row = 0; row < GVI_TILE_ROWS; row++) bits |= tile.columns_in(row) << row * tree_width;
        return bits;
    }

    GVI_DEVICE void count(Accumulator &values, gvi_bytecode, Slots<Word>) const {
        for_each_value([&](int i, int row, int column) {
            values[i] = static_cast<Word>(tile.logical_index(row, column));
        });
    }
};

GVI_DEVICE void reduce(const PlainTile &own, gvi_bytecode instruction, Slots<Word> slots) {
    const Stacks stacks(own.parameters.grid, own.parameters.pass.reduction_count);
    gvi_partial *stack = stacks.of(instruction.source);
    with_reduction<Word>(instruction, [&](auto reduction) GVI_INLINE_LAMBDA {
        reduction.push_tile(slots, instruction, own.tile, own.tile_index, stack);
    });
}

// Any code from GVI_CODE_APPLY on.
template <class AnyTile>
GVI_DEVICE void compute(const AnyTile &, gvi_bytecode instruction, Slots<Word> slots, Word) {
    apply(slots, instruction);
}

#if GVI_WORD_BITS == 64
GVI_DEVICE void compute(const ShapedTile &hoistable, gvi_bytecode instruction, Slots<Word> slots,
                        Word fourth_argument) {
    if (instruction.code < GVI_CODE_SCAN) return apply(slots, instruction);
    const ShapedTile tile = hoistable.opaque();
    if (instruction.code == GVI_CODE_SCAN) return scan_lines(slots, instruction, tile.position());
    char *data = operand_of(tile.parameters.pass, instruction).data;
    if (instruction.code < GVI_CODE_FIND)
        check_indices(slots, instruction, tile.present, reinterpret_cast<gvi_bad_index *>(data));
    else if (instruction.code == GVI_CODE_FIND)
        find_keys(slots, instruction, tile.present, reinterpret_cast<const gvi_u64 *>(data), fourth_argument);
    else
        scatter_terms(slots, instruction, tile.position(), fourth_argument);
}
#endif

template <class T, int Quick>
GVI_DEVICE Word quick_result(Word own, Word other) {
    const T a = from_word<T>(own), b = from_word<T>(other);
    return to_word<Word>(Quick == GVI_QUICK_ADD        ? a + b
                         : Quick == GVI_QUICK_SUB      ? a - b
                         : Quick == GVI_QUICK_SUB_FROM ? b - a
                                                       : a * (Quick == GVI_QUICK_MUL ? b : a));
}

template <class T, int Quick, bool WithScalar>
GVI_DEVICE void quick(Accumulator &values, const gvi_interpreted_pass &pass, Slots<Word> slots,
                      gvi_bytecode instruction) {
    if constexpr (sizeof(T) <= sizeof(Word) && WithScalar) {
        const Word scalar = static_cast<Word>(word_at(pass, instruction.source));
        for_each_value([&](int i, int, int) { values[i] = quick_result<T, Quick>(values[i], scalar); });
    } else if constexpr (sizeof(T) <= sizeof(Word)) {
        Accumulator others;
        slots.read(others, instruction.args[0]);
        for_each_value([&](int i, int, int) { values[i] = quick_result<T, Quick>(values[i], others[i]); });
    }
}

// Values that don't fit in shared memory lie in device memory, laid out alike.
GVI_DEVICE Slots<Word>::Chunk &spilled(const gvi_interpreted_pass &pass, unsigned number, int chunk) {
    const gvi_u64 slot = (static_cast<gvi_u64>(blockIdx.x) * warps() + warp()) * pass.spill_count + number;
    return reinterpret_cast<Slots<Word>::Chunk *>(
        pass.spills + slot * Slots<Word>::bytes)[static_cast<unsigned>(chunk) * GVI_WARP + lane()];
}

#define QUICK_CASE(name, T, with_scalar)                                \
    case GVI_QUICK_CODE(GVI_QUICK_##name, sizeof(T) == 8, with_scalar): \
        return quick<T, GVI_QUICK_##name, with_scalar>(values, pass, slots, instruction);
#define QUICK_CASES(name)            \
    QUICK_CASE(name, gvi_f32, false) \
    QUICK_CASE(name, gvi_f32, true) QUICK_CASE(name, gvi_f64, false) QUICK_CASE(name, gvi_f64, true)

// A store may leave the accumulator narrowed.
template <class AnyTile>
GVI_DEVICE void execute(Accumulator &values, Slots<Word> slots, gvi_bytecode instruction,
                        const AnyTile &tile) {
    const gvi_interpreted_pass &pass = tile.parameters.pass;
    switch (instruction.code) {
        GVI_QUICK_CODES(QUICK_CASES)
    case GVI_CODE_LOAD: tile.load(values, instruction, slots); return widen_any(values, instruction.args[0]);
    case GVI_CODE_STORE:
        narrow_any(values, instruction.args[0]);
        return tile.store(values, instruction, slots);
    case GVI_CODE_PREFETCH: return tile.prefetch(instruction);
    case GVI_CODE_NOTHING: return;
    case GVI_CODE_TO_F64:
        if constexpr (sizeof(Word) == 8)
            for_each_value([&](int i, int, int) {
                values[i] = to_word<Word>(gvi_to_f64_f32(from_word<gvi_f32>(values[i])));
            });
        return;
    case GVI_CODE_SCALAR: {
        const Word scalar = static_cast<Word>(word_at(pass, instruction.source));
        return for_each_value([&](int i, int, int) { values[i] = scalar; });
    }
    case GVI_CODE_INDEX:
        if (sizeof(Word) == 8) tile.count(values, instruction, slots);
        return;
    case GVI_CODE_SPILL:
        for (int chunk = 0; chunk < slots.chunks; chunk++)
            spilled(pass, instruction.source, chunk) = slots.at(instruction.args[0], chunk);
        return;
    default:
        GVI_UNROLL
        for (int chunk = 0; chunk < slots.chunks; chunk++)
            slots.unpack(values, chunk, spilled(pass, instruction.source, chunk));
    }
}

template <class AnyTile>
GVI_DEVICE void run_code(const AnyTile &tile, Slots<Word> slots) {
    const gvi_interpreted_pass &pass = tile.parameters.pass;
    Accumulator values = {};
    gvi_u64 next = word_at(pass, pass.code_at);
    for (unsigned at = pass.code_at; at < pass.code_end;) {
        const auto instruction = same_bits<gvi_bytecode>(next);
        if (++at < pass.code_end) next = word_at(pass, at); // it arrives while this one runs
        if (instruction.code < GVI_CODE_ROUND) {
            if (instruction.args[1] != GVI_NO_SLOT) slots.read(values, instruction.args[1]);
            execute(values, slots, instruction, tile.opaque());
            if (instruction.keep != GVI_NO_SLOT) slots.write(instruction.keep, values);
            continue;
        }
        if (instruction.code < GVI_CODE_REDUCE) {
            if (instruction.args[1] != GVI_NO_SLOT) slots.read(values, instruction.args[1]);
            const int jump = steer_loop(values, slots, instruction, tile.opaque());
            if (jump)
                next = word_at(pass, at += static_cast<unsigned>(jump)); // a store always follows a loop
            continue;
        }
        if (instruction.code < GVI_CODE_APPLY)
            reduce(tile, instruction, slots);
        else
            compute(tile, instruction, slots, values[0]);
        slots.read(values, instruction.keep); // so the accumulator holds no registers meanwhile
    }
}

// The slots follow the stacks in shared memory.
GVI_DEVICE Slots<Word> slots_after(unsigned stack_bytes, const gvi_interpreted_pass &pass) {
    return {stack_bytes + warp() * pass.slot_count * Slots<Word>::bytes + lane() * 16};
}

GVI_DEVICE void interpret(const gvi_interpreter_parameters &parameters) {
    const gvi_interpreted_pass &pass = parameters.pass;
    const Stacks stacks(parameters.grid, pass.reduction_count);
    const Slots<Word> slots = slots_after(stacks.bytes(), pass);
    for_each_tile<TreeTile, true>(parameters.grid,
                                  [&](const TreeTile &tile, unsigned tile_index) GVI_INLINE_LAMBDA {
                                      run_code(PlainTile{parameters, tile, tile_index}, slots);
                                  });
    if (pass.reduction_count == 0) return;
    const auto *epilogues = reinterpret_cast<const gvi_epilogue *>(words_of(pass) + pass.epilogues_at);
    finish_reductions(parameters.grid, parameters.reducing, stacks, epilogues,
                      [&](unsigned i, auto work)
                          GVI_INLINE_LAMBDA { with_combiner(epilogues[i].combiner, work); });
}

GVI_DEVICE void interpret(const gvi_shaped_interpreter_parameters &parameters) {
    const Slots<Word> slots = slots_after(parameters.grid.stack_bytes, parameters.pass);
    for_each_task(parameters.grid, [&](const Task &task) GVI_INLINE_LAMBDA {
        GVI_ROLLED
        for (unsigned number = 0; number < task.tiles; number++)
            run_code(tile_of(parameters, task, number), slots);
        finish_pieces(parameters, task);
    });
    signal_from_last_block(parameters.reducing);
}

} // namespace
} // namespace gv

#define KERNEL(name, ...) GVI_CALL(GVI_KERNEL, GVI_JOIN(name, GVI_WORD_BITS), __VA_ARGS__)
#define BLOCKS(name) GVI_JOIN(GVI_JOIN(name, GVI_WORD_BITS), _BLOCKS)

KERNEL(gv_interpreter, gvi_interpreter_parameters, GVI_INTERPRETER_THREADS, BLOCKS(GVI_INTERPRETER)) {
    gv::interpret(parameters);
}

KERNEL(gv_shaped_interpreter, gvi_shaped_interpreter_parameters, GVI_INTERPRETER_THREADS,
       BLOCKS(GVI_SHAPED_INTERPRETER)) {
    gv::interpret(parameters);
}

KERNEL(gv_combine_pieces, gvi_shaped_interpreter_parameters, GVI_INTERPRETER_THREADS) {
    gv::combine_pieces(parameters);
}

#if GVI_WORD_BITS == 64
GVI_KERNEL(gv_scan_totals, gvi_scan_totals_parameters, GVI_INTERPRETER_THREADS) {
    gv::scan_totals(parameters);
}
#endif
