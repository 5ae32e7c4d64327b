// The interpreter's instructions for elementwise loops. A warp goes through a loop together.
#pragma once

#include "cuda/kernels/interpreter_values.cuh"

namespace gv {
namespace {

struct alignas(16) LoopCounter {
    gvi_i64 round, rounds;
};

GVI_DEVICE LoopCounter &counter_in(Slots<Word> slots, unsigned slot) {
    return reinterpret_cast<LoopCounter &>(slots.at(slot, 0).words);
}

// Elements that don't exist may hold anything, and so might never leave.
GVI_DEVICE bool holds_in_warp(const Accumulator &values, unsigned existing) {
    unsigned bits = 0;
    for_each_value([&](int i, int, int) { bits |= (static_cast<gvi_u32>(values[i]) ? 1U : 0U) << i; });
    return __any_sync(~0U, (bits & existing) != 0);
}

// Gives the words to jump by. Each branch is a vote, or ptxas would guard the kernel against divided warps.
template <class AnyTile>
GVI_DEVICE int steer_loop(Accumulator &values, Slots<Word> slots, gvi_bytecode instruction,
                          const AnyTile &tile) {
    if (instruction.code == GVI_CODE_WHILE)
        return holds_in_warp(values, tile.existing()) ? 0 : instruction.source;
    LoopCounter counter;
    __builtin_memcpy(&counter, &counter_in(slots, instruction.args[0]), sizeof counter);
    int jump = 0;
    if (instruction.code == GVI_CODE_END_LOOP) {
        jump = __any_sync(~0U, ++counter.round < counter.rounds) ? -instruction.source : 0;
    } else if (instruction.code == GVI_CODE_LOOP) {
        jump = __any_sync(~0U, counter.rounds > 0) ? 0 : instruction.source;
    } else if (instruction.code == GVI_CODE_COUNT) {
        // The count is the same in every element, but a load may have skipped one that does not exist.
        const gvi_u64 count = instruction.args[2] ? __shfl_sync(~0U, static_cast<gvi_u64>(values[0]), 0)
                                                  : word_at(tile.parameters.pass, instruction.source);
        counter = {0, __any_sync(~0U, tile.existing() != 0) ? static_cast<gvi_i64>(count) : 0};
    } else {
        for_each_value([&](int i, int, int) { values[i] = static_cast<Word>(counter.round); });
        if (instruction.keep != GVI_NO_SLOT) slots.write(instruction.keep, values);
    }
    __builtin_memcpy(&counter_in(slots, instruction.args[0]), &counter, sizeof counter);
    return jump;
}

} // namespace
} // namespace gv
