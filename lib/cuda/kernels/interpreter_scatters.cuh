// The interpreter's checks of indices, scatters and hash lookups. They work on slots, and only on the
// elements that have a bit in `present`.
#pragma once

#include "cuda/kernels/interpreter_shapes.cuh"
#include "cuda/kernels/scan.cuh"
#include "cuda/kernels/scatter.cuh"

namespace gv {
namespace {

__device__ __noinline__ void check_indices(Slots<Word> slots, gvi_bytecode instruction, unsigned present,
                                           gvi_bad_index *record) {
    gvi_bad_index bad = {};
    GVI_ROLLED
    for (int i = 0; i < per_thread; i++) {
        const auto index = static_cast<gvi_i64>(slots.word(instruction.args[0], i));
        const gvi_i64 position =
            gvi_position_of(index, static_cast<gvi_i64>(slots.word(instruction.args[1], i)),
                            instruction.code == GVI_CODE_CHECK_FROM_END);
        if (position < 0 && present >> i & 1) bad = {index, slots.word(instruction.args[2], i)};
        slots.word(instruction.keep, i) = static_cast<Word>(position);
    }
    // The record is across the link, so one lane writes for the warp.
    const unsigned lanes = __ballot_sync(~0U, bad.tag != 0);
    if (bad.tag != 0 && lanes >> lane() == 1) note_bad_index(record, bad.index, bad.tag);
}

__device__ __noinline__ void find_keys(Slots<Word> slots, gvi_bytecode instruction, unsigned present,
                                       const gvi_u64 *table, gvi_u64 length) {
    const unsigned chosen = present & unmasked(slots, instruction.args[1]);
    GVI_ROLLED
    for (int i = 0; i < per_thread; i++)
        slots.word(instruction.keep, i) =
            chosen >> i & 1 ? static_cast<Word>(find_key(table, length, slots.word(instruction.args[0], i),
                                                         slots.word(instruction.args[2], i)))
                            : 0;
}

#define NARROW_TERM(token, ...)                        \
    if constexpr (is_narrow<token> && token::is_float) \
        if (dtype == token::number) return narrowed<token>(word);

// One scatter, as one thread sees it.
struct Scatter {
    Slots<Word> slots;
    gvi_bytecode instruction;
    unsigned mode, dtype;
    char *target;
    gvi_u64 scalar; // its fourth argument

    GVI_DEVICE gvi_i64 offset(int i) const {
        return static_cast<gvi_i64>(slots.word(instruction.args[0], i));
    }

    // As its target holds it.
    GVI_DEVICE gvi_u64 term(int i) const {
        if (mode == GVI_SCATTER_COUNT) return 1;
        const Word word = slots.word(instruction.args[2], i);
        GVI_DTYPES(NARROW_TERM)
        return is_long() ? word : static_cast<gvi_u32>(word);
    }

    GVI_DEVICE gvi_u64 combine(gvi_u64 a, gvi_u64 b) const {
        return mode == GVI_SCATTER_MAX ? GVI_MAX(a, b) : a + b;
    }

    GVI_DEVICE void put(gvi_i64 at, gvi_u64 value) const {
        auto *longs = reinterpret_cast<gvi_u64 *>(target);
        if (mode == GVI_SCATTER_STORE)
            by_size(dtype, [&](auto bits) {
                using Bits = typename decltype(bits)::Bits;
                reinterpret_cast<Bits *>(target)[at] = static_cast<Bits>(value);
            });
        else if (mode == GVI_SCATTER_INSERT)
            insert_key(longs, scalar, static_cast<gvi_u64>(at), value);
        else if (mode == GVI_SCATTER_ADD_WIDE)
            scatter_add_wide(longs + at, static_cast<gvi_i64>(scalar), static_cast<gvi_i64>(value));
        else if (is_long())
            add_or_max(longs + at, value);
        else
            add_or_max(reinterpret_cast<gvi_u32 *>(target) + at, static_cast<gvi_u32>(value));
    }

  private:
    GVI_DEVICE bool is_long() const { return dtypes_of_size<8> >> dtype & 1; }

    template <class T>
    GVI_DEVICE void add_or_max(T *element, T value) const {
        if (mode == GVI_SCATTER_MAX)
            scatter_max(element, value);
        else
            scatter_add(element, value);
    }
};

GVI_DEVICE int lowest_bit(unsigned bits) {
    return __ffs(static_cast<int>(bits)) - 1;
}

// The warp picks one of its offsets, and puts all the terms that have it as one. It gives how many lanes had
// any.
GVI_DEVICE int put_one_offset(const Scatter &scatter, unsigned &left) {
    const unsigned busy_lanes = __ballot_sync(~0U, left != 0), before = left;
    if (!busy_lanes) return 0;
    const gvi_i64 picked =
        shuffle(scatter.offset(left ? lowest_bit(left) : 0), static_cast<unsigned>(lowest_bit(busy_lanes)));
    gvi_u64 total = 0;
    GVI_ROLLED
    for (int i = 0; i < per_thread; i++) {
        if (!(left >> i & 1) || scatter.offset(i) != picked) continue;
        total = scatter.combine(total, scatter.term(i));
        left ^= 1U << i;
    }
    GVI_ROLLED
    for (unsigned distance = 1; distance < GVI_WARP; distance *= 2)
        total = scatter.combine(total, shuffle_xor(total, distance));
    if (lane() == 0) scatter.put(picked, total);
    return __popc(__ballot_sync(~0U, left != before));
}

// Whether a slot has a word for each of the warp's offsets.
GVI_DEVICE bool has_few_targets(const Scatter &scatter, unsigned left) {
    bool fits = true;
    for_each_value([&](int i, int, int) {
        fits &= !(left >> i & 1) || static_cast<gvi_u64>(scatter.offset(i)) < GVI_TILE;
    });
    return __all_sync(~0U, fits);
}

// The terms are combined in the instruction's spare slot, and then neighbouring lanes put neighbouring
// targets.
GVI_DEVICE void put_through_slot(const Scatter &scatter, unsigned left) {
    const unsigned spare = scatter.instruction.keep;
    for_each_value([&](int i, int, int) { scatter.slots.word(spare, i) = 0; });
    __syncwarp();
    GVI_ROLLED
    for (int i = 0; i < per_thread; i++) {
        if (!(left >> i & 1)) continue;
        const auto at = static_cast<unsigned>(scatter.offset(i));
        Word *total = &scatter.slots.of_lane(at % GVI_WARP).word(spare, static_cast<int>(at / GVI_WARP));
        const gvi_u64 term = scatter.term(i);
        if (scatter.mode == GVI_SCATTER_MAX) {
            scatter_max(total, term);
            continue;
        }
        // In halves, since shared memory has no 64-bit addition but a loop of swaps.
        auto *halves = reinterpret_cast<gvi_u32 *>(total);
        const auto high = static_cast<gvi_u32>((term + atomicAdd(halves, static_cast<gvi_u32>(term))) >> 32);
        if (high) atomicAdd(halves + 1, high);
    }
    __syncwarp();
    GVI_ROLLED
    for (int i = 0; i < per_thread; i++)
        if (const Word total = scatter.slots.word(spare, i))
            scatter.put(static_cast<unsigned>(i * GVI_WARP) + lane(), total);
}

// Atomics on one cache line take turns, so the warp first combines what it can. It picks offsets until two
// have proved rare, and gives the elements that are left.
GVI_DEVICE unsigned put_common_offsets(const Scatter &scatter, unsigned left) {
    constexpr int rare_lanes = 4;
    const bool are_few = has_few_targets(scatter, left);
    for (int rare_picks = 0; rare_picks < 2;) {
        rare_picks += put_one_offset(scatter, left) <= rare_lanes;
        if (are_few) break;
    }
    if (!are_few) return left;
    if (__ballot_sync(~0U, left != 0)) put_through_slot(scatter, left);
    return 0;
}

GVI_DEVICE void list_terms(const Scatter &scatter, const TilePosition &position, unsigned chosen) {
    const gvi_interpreter_grid &grid = position.parameters->grid;
    GVI_ROLLED
    for (int i = 0; i < per_thread; i++) {
        if (!(position.present >> i & 1)) continue;
        const gvi_u64 number =
            position.row_number(i / tree_width) * static_cast<gvi_u64>(grid.row_length - grid.origin) +
            static_cast<gvi_u64>(position.index(i / tree_width) + i % tree_width - grid.origin);
        reinterpret_cast<gvi_listed_term *>(scatter.target)[number] = {
            chosen >> i & 1 ? scatter.offset(i) : GVI_NO_OFFSET, scatter.term(i)};
    }
}

__device__ __noinline__ void scatter_terms(Slots<Word> slots, gvi_bytecode instruction, TilePosition position,
                                           gvi_u64 scalar) {
    const gvi_operand target = operand_of(position.parameters->pass, instruction);
    const unsigned code = instruction.code - static_cast<unsigned>(GVI_CODE_SCATTER);
    const Scatter scatter{slots,       instruction, code / GVI_DTYPE_END, code % GVI_DTYPE_END,
                          target.data, scalar};
    unsigned left = position.present & unmasked(slots, instruction.args[1]);
    if (target.stride == GVI_LISTED) return list_terms(scatter, position, left);
    if (GVI_COMBINES_TERMS(scatter.mode)) left = put_common_offsets(scatter, left);
    GVI_ROLLED
    for (int i = 0; i < per_thread; i++)
        if (left >> i & 1) scatter.put(scatter.offset(i), scatter.term(i));
}

} // namespace
} // namespace gv
