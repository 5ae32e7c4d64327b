// What one element of a check, a scatter or a hash lookup does to global memory. ir/instruction.h has their
// meanings. None needs an order, since only a later kernel reads what they leave.
#pragma once

#include "cuda/kernels/tile.cuh"
#include "scalar/index_ops.h"

namespace gv {

// One store, so that the host never finds one element's index beside another's tag.
GVI_DEVICE void note_bad_index(gvi_bad_index *record, gvi_i64 index, gvi_u64 tag) {
#ifdef __CUDA_ARCH__
    asm volatile("st.volatile.v2.u64 [%0], {%1, %2};" ::"l"(record), "l"(index), "l"(tag) : "memory");
#else
    *record = {index, tag};
#endif
}

// T is gvi_u32 or gvi_u64 in these two.
template <class T>
GVI_DEVICE void scatter_add(T *target, T term) {
    atomicAdd(target, term);
}

// A target only rises, so most terms need no atomic.
template <class T>
GVI_DEVICE void scatter_max(T *target, T term) {
    if (*static_cast<volatile T *>(target) < term) atomicMax(target, term);
}

// The term may be any i64, so it can be a sum of up to 1023 of the pass's own.
GVI_DEVICE void scatter_add_wide(gvi_u64 *low, gvi_i64 distance_to_high, gvi_i64 term) {
    const gvi_u64 before = atomicAdd(low, static_cast<gvi_u64>(term));
    const gvi_i64 carry = gvi_carry_of(static_cast<gvi_i64>(before), term);
    if (carry) atomicAdd(low + distance_to_high, static_cast<gvi_u64>(carry));
}

// An entry never changes once it holds a key, so only an empty one needs an atomic.
GVI_DEVICE void insert_key(gvi_u64 *table, gvi_u64 length, gvi_u64 start, gvi_u64 key) {
    for (gvi_u64 at = start;; at = at + 1 == length ? 0 : at + 1) {
        gvi_u64 held = *static_cast<volatile gvi_u64 *>(table + at);
        if (held == 0) held = atomicCAS(table + at, gvi_u64{0}, key);
        if (held == 0 || held == key) return;
    }
}

// It also stops at an empty entry, so that it ends even if the indices have changed since the insertion.
GVI_DEVICE gvi_u64 find_key(const gvi_u64 *table, gvi_u64 length, gvi_u64 start, gvi_u64 key) {
    gvi_u64 at = start;
    while (table[at] != key && table[at] != 0) at = at + 1 == length ? 0 : at + 1;
    return at;
}

} // namespace gv
