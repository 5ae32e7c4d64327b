// A map that has scatters. Atomics on one address take turns, so a block goes through many tiles, and keeps
// totals in shared memory until it ends. With few targets each has a slot there. With many, a slot goes to
// the first target that asks for it, which a frequent one is likely to be.
#pragma once

#include "cuda/kernels/flat_map.cuh"

namespace gv {

// Each kind of total has `words` of 32 bits in a slot, which lie `pitch` apart. Those are all that shared
// memory has quick atomics for. A `Sum` is what a slot holds, and 0 changes no target.
template <class T>
struct Adding {
    using Term = T;
    using Sum = T;
    static constexpr int words = sizeof(T) / 4;
    static constexpr bool joins_neighbours = true;

    static GVI_DEVICE T join(T a, T b) { return a + b; }

    static GVI_DEVICE void put_in_slot(gvi_u32 *first, unsigned slot, unsigned pitch, T term) {
        const gvi_u32 low = static_cast<gvi_u32>(term), before = atomicAdd(first + slot, low),
                      high = static_cast<gvi_u32>(static_cast<gvi_u64>(term) >> 32) + (before + low < before);
        if (words == 2 && high) atomicAdd(first + pitch + slot, high);
    }

    static GVI_DEVICE void add_slot(T &sum, const gvi_u32 *first, unsigned slot, unsigned pitch) {
        sum += first[slot];
        if constexpr (words == 2) sum += static_cast<T>(first[pitch + slot]) << 32;
    }

    static GVI_DEVICE void flush(T *target, gvi_i64, T sum) {
        if (sum) scatter_add(target, sum);
    }

    // A target's update is these two, so that all of a thread's can be under way together.
    static GVI_DEVICE T start(T *target, T term) { return scatter_add(target, term), 0; }
    static GVI_DEVICE void finish(T *, gvi_i64, T, T) {}
};

// The hardware itself joins a warp's increments of one word.
template <class T>
struct Counting : Adding<T> {
    static constexpr int words = 1;
    static constexpr bool joins_neighbours = false;

    static GVI_DEVICE void put_in_slot(gvi_u32 *first, unsigned slot, unsigned, T) {
        atomicAdd(first + slot, 1U);
    }
    static GVI_DEVICE void add_slot(T &sum, const gvi_u32 *first, unsigned slot, unsigned) {
        sum += first[slot];
    }
};

template <class T>
struct Raising {
    using Term = T;
    using Sum = T;
    static constexpr int words = sizeof(T) / 4;
    static constexpr bool joins_neighbours = true;

    static GVI_DEVICE T join(T a, T b) { return GVI_MAX(a, b); }

    static GVI_DEVICE void put_in_slot(gvi_u32 *first, unsigned slot, unsigned, T term) {
        scatter_max(reinterpret_cast<T *>(first) + slot, term);
    }

    static GVI_DEVICE void add_slot(T &sum, const gvi_u32 *first, unsigned slot, unsigned) {
        sum = join(sum, reinterpret_cast<const T *>(first)[slot]);
    }

    static GVI_DEVICE void flush(T *target, gvi_i64, T sum) {
        if (sum) scatter_max(target, sum);
    }

    static GVI_DEVICE T start(T *target, T) { return *static_cast<volatile T *>(target); }
    static GVI_DEVICE void finish(T *target, gvi_i64, T term, T before) {
        if (before < term) atomicMax(target, term);
    }
};

// The middle word is signed, as the low i64 of a target is.
struct AddingWide {
    using Term = gvi_u64;
    struct Sum {
        gvi_u64 low, high;
    };
    static constexpr int words = 3;
    static constexpr bool joins_neighbours = true;

    static GVI_DEVICE Term join(Term a, Term b) { return a + b; }

    static GVI_DEVICE void put_in_slot(gvi_u32 *first, unsigned slot, unsigned pitch, Term term) {
        const gvi_u32 low = static_cast<gvi_u32>(term), before = atomicAdd(first + slot, low),
                      middle = static_cast<gvi_u32>(term >> 32) + (before + low < before),
                      earlier = atomicAdd(first + pitch + slot, middle);
        const auto carry = static_cast<gvi_u32>(carry_of(gvi_u64{earlier} << 32, gvi_u64{middle} << 32));
        if (carry) atomicAdd(first + 2 * pitch + slot, carry);
    }

    static GVI_DEVICE void add_slot(Sum &sum, const gvi_u32 *first, unsigned slot, unsigned pitch) {
        const gvi_u64 low = gvi_u64{first[pitch + slot]} << 32 | first[slot];
        sum.high +=
            static_cast<gvi_u64>(static_cast<gvi_i32>(first[2 * pitch + slot])) + carry_of(sum.low, low);
        sum.low += low;
    }

    static GVI_DEVICE void flush(Term *target, gvi_i64 distance_to_high, Sum sum) {
        if (sum.low) scatter_add_wide(target, distance_to_high, static_cast<gvi_i64>(sum.low));
        if (sum.high) scatter_add(target + distance_to_high, sum.high);
    }

    static GVI_DEVICE Term start(Term *target, Term term) { return atomicAdd(target, term); }
    static GVI_DEVICE void finish(Term *target, gvi_i64 distance_to_high, Term term, Term before) {
        if (carry_of(before, term)) scatter_add(target + distance_to_high, carry_of(before, term));
    }

  private:
    static GVI_DEVICE gvi_u64 carry_of(gvi_u64 before, gvi_u64 term) {
        return static_cast<gvi_u64>(gvi_carry_of(static_cast<gvi_i64>(before), static_cast<gvi_i64>(term)));
    }
};

// A thread's terms of one scatter. They wait here, so that no store comes between the pass's gathers.
template <class Term, class Part>
struct ScatterTerms {
    static constexpr int count = Part::rows * Part::width;

    gvi_i64 offsets[count], extra;
    Term terms[count];
    bool are_chosen[count];

    // `fourth` is the scatter's scalar, if it has one.
    template <class Value>
    GVI_DEVICE void put(int row, int column, gvi_i64 offset, bool is_chosen, Value value, gvi_i64 fourth) {
        const int i = row * Part::width + column;
        offsets[i] = offset, terms[i] = static_cast<Term>(value), are_chosen[i] = is_chosen, extra = fourth;
    }
};

// `Number` counts the pass's scatters that have slots, each of which has `Bytes` of shared memory.
template <class Kind, int Number, int Bytes, int SlotsLog2, bool HasSlotForEach, bool HasLaneCopies>
class SharedTotals {
  public:
    using Term = typename Kind::Term;

    // A barrier must follow this, and come before flush.
    GVI_DEVICE SharedTotals(const gvi_scatter_grid &grid, char *data)
        : targets(reinterpret_cast<Term *>(data)), count(HasSlotForEach ? grid.targets[Number] : slots),
          copies_log2(HasLaneCopies    ? warp_log2
                      : HasSlotForEach ? grid.copies_log2[Number]
                                       : 0) {
        const unsigned used = Kind::words == 2 ? slots : count << copies_log2; // two words may be one u64
        for (unsigned i = threadIdx.x; i < used; i += blockDim.x)
            for (unsigned word = 0; word < Kind::words; word++) first_word()[word * slots + i] = 0;
        for (unsigned i = threadIdx.x; i < slots && !HasSlotForEach; i += blockDim.x) owners()[i] = no_owner;
    }

    template <class Terms>
    GVI_DEVICE void scatter(Terms &own) const {
        GVI_UNROLL
        for (int i = 0; i < Terms::count; i++) {
            const int next = (i + 1) % Terms::count;
            if (Kind::joins_neighbours && !HasLaneCopies && next && own.are_chosen[i] &&
                own.are_chosen[next] && own.offsets[i] == own.offsets[next])
                own.terms[next] = Kind::join(own.terms[i], own.terms[next]), own.are_chosen[i] = false;
            if (own.are_chosen[i]) own.are_chosen[i] = !try_slot(own.offsets[i], own.terms[i]);
        }
        if constexpr (!HasSlotForEach) {
            Term before[Terms::count] = {};
            GVI_UNROLL
            for (int i = 0; i < Terms::count; i++)
                if (own.are_chosen[i]) before[i] = Kind::start(targets + own.offsets[i], own.terms[i]);
            GVI_UNROLL
            for (int i = 0; i < Terms::count; i++)
                if (own.are_chosen[i])
                    Kind::finish(targets + own.offsets[i], own.extra, own.terms[i], before[i]);
        }
    }

    GVI_DEVICE void flush(gvi_i64 distance_to_high) const {
        for (unsigned i = threadIdx.x; i < count; i += blockDim.x) {
            typename Kind::Sum sum = {};
            for (unsigned copy = 0; copy < 1U << copies_log2; copy++)
                Kind::add_slot(sum, first_word(), copy_of(i, copy + lane()), slots);
            Kind::flush(targets + (HasSlotForEach            ? i
                                   : owners()[i] == no_owner ? 0
                                                             : static_cast<gvi_i64>(owners()[i])),
                        distance_to_high, sum);
        }
    }

  private:
    static constexpr unsigned slots = 1U << SlotsLog2, warp_log2 = 5;
    static constexpr gvi_u64 no_owner = 1ULL << 63;

    Term *targets;
    unsigned count,
        copies_log2; // lanes have copies of their own as far as there is room, so that no banks conflict

    static GVI_DEVICE gvi_u64 *owners() {
        return reinterpret_cast<gvi_u64 *>(shared_memory + Number * Bytes);
    }
    static GVI_DEVICE gvi_u32 *first_word() {
        return reinterpret_cast<gvi_u32 *>(owners() + (HasSlotForEach ? 0 : slots));
    }

    GVI_DEVICE unsigned copy_of(unsigned target, unsigned copy) const {
        return (target << copies_log2) + (copy & ((1U << copies_log2) - 1));
    }

    GVI_DEVICE bool try_slot(gvi_i64 offset, Term term) const {
        const auto low = static_cast<unsigned>(offset);
        const unsigned slot =
            HasSlotForEach ? copy_of(low, lane()) : (low + (low >> SlotsLog2) * 0x9e37U) % slots;
        if constexpr (!HasSlotForEach) {
            const auto wanted = static_cast<gvi_u64>(offset);
            gvi_u64 owner = static_cast<volatile gvi_u64 *>(owners())[slot];
            if (owner == no_owner) owner = atomicCAS(owners() + slot, no_owner, wanted);
            if (owner != no_owner && owner != wanted) return false;
        }
        Kind::put_in_slot(first_word(), slot, slots, term);
        return true;
    }
};

// The scatters that need no slots.
template <class Dtype>
struct Storing {
    using Term = typename Dtype::Wide;
    char *data;

    template <class Terms>
    GVI_DEVICE void scatter(const Terms &own) const {
        GVI_UNROLL
        for (int i = 0; i < Terms::count; i++)
            if (own.are_chosen[i])
                reinterpret_cast<typename Dtype::Bits *>(data)[own.offsets[i]] = Dtype::narrow(own.terms[i]);
    }
};

struct Inserting {
    using Term = gvi_u64;
    char *data;

    template <class Terms>
    GVI_DEVICE void scatter(const Terms &own) const {
        GVI_UNROLL
        for (int i = 0; i < Terms::count; i++)
            if (own.are_chosen[i])
                insert_key(reinterpret_cast<gvi_u64 *>(data), static_cast<gvi_u64>(own.extra),
                           static_cast<gvi_u64>(own.offsets[i]), own.terms[i]);
    }
};

// Calls body(tile) for each of this warp's tiles. Those that are whole have their own copy of it, with no
// tests.
template <class Tile, class Body>
GVI_DEVICE void for_each_tile_in_turn(gvi_i64 length, Body body) {
    constexpr int tile_length = Tile::rows * Tile::row_length;
    const gvi_i64 step = static_cast<gvi_i64>(gridDim.x) * warps() * tile_length,
                  within = lane() * Tile::width;
    gvi_i64 first = (static_cast<gvi_i64>(blockIdx.x) * warps() + warp()) * tile_length;
    wait_for_previous_kernel();
    GVI_ROLLED
    for (; first + tile_length <= length; first += step) body(Tile{first + within, length, true});
    if (first < length) body(Tile{first + within, length, false});
}

} // namespace gv
