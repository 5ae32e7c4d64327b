// A kernel that runs all the rounds of a loop over whole arrays. Each thread has the same few columns of one
// tile in every pass, so reductions keep their order. Several blocks need a cooperative launch.
#pragma once

#include "cuda/kernels/held.cuh"
#include "cuda/kernels/scatter_map.cuh"

namespace gv {

// Half a word is data, and half is the number of the exchange, so a word is its own signal. `Orders` makes
// the two a release and an acquire.
template <bool Orders>
GVI_DEVICE void send_word(gvi_u64 *to, gvi_u64 word) {
#ifdef __CUDA_ARCH__
    if constexpr (Orders)
        asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
    else
        asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
#else
    *to = word;
#endif
}

template <bool Orders>
GVI_DEVICE gvi_u64 receive_word(const gvi_u64 *from) {
    gvi_u64 word;
#ifdef __CUDA_ARCH__
    if constexpr (Orders)
        asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
    else
        asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
#else
    word = *from;
#endif
    return word;
}

// `Reductions` is the most in one pass. No block is more than one exchange ahead of another, so exchanges
// take turns with two sets of slots, both in shared memory and in the stream's partials.
template <bool IsOneBlock, int MaxThreads, int Width, int Reductions>
class PersistentGrid {
    static constexpr unsigned max_warps = MaxThreads / GVI_WARP, max_words = 4 * Reductions;

    const gvi_loop_header &header;
    unsigned first, round = 0, exchanges = 0, shared_set = 0;

  public:
    explicit GVI_DEVICE PersistentGrid(const gvi_loop_header &of) : header(of) {
        const unsigned column = (blockIdx.x * blockDim.x + threadIdx.x) * Width;
        first = column + column / GVI_TILE_COLUMNS * (GVI_TILE - GVI_TILE_COLUMNS);
    }

    // A tile of one row is the only element of a pass that every thread runs.
    template <class Tile, bool IsWhole>
    GVI_DEVICE Tile tile(gvi_i64 length) const {
        if constexpr (Tile::rows == 1) return {0, 1, true};
        unsigned own = first;
#ifdef __CUDA_ARCH__
        // Or the compiler would keep every address from round to round, in place of the arrays.
        if constexpr (Width == tree_width && MaxThreads == GVI_PERSISTENT_THREADS)
            asm volatile("" : "+r"(own));
#endif
        return {own, static_cast<unsigned>(length), IsWhole};
    }

    // It is a barrier too, after the loads that fill the registers. The slots hold what other kernels have
    // left, so this one counts arrivals.
    GVI_DEVICE void start() const {
        if (!IsOneBlock && threadIdx.x < 2 * max_words)
            *slot(threadIdx.x / max_words, threadIdx.x % max_words, blockIdx.x) = 0;
        __syncthreads();
        if constexpr (IsOneBlock) return;
        if (threadIdx.x == 0) {
            __threadfence();
            arrive();
            while (*static_cast<volatile gvi_u32 *>(&header.partials->finished) < gridDim.x) {
            }
            __threadfence();
        }
        __syncthreads();
    }

    GVI_DEVICE bool has_next_round() {
        return ++round < header.rounds;
    }

    GVI_DEVICE void finish() const {
        if (!IsOneBlock && threadIdx.x == 0) arrive();
    }

    GVI_DEVICE void sync() {
        __syncthreads();
        if constexpr (IsOneBlock) return;
        gvi_u32 nothing[1] = {};
        exchange<true>(nothing);
        __syncthreads();
    }

    // Turns each warp's partials into the grid's, in every thread. With `Orders` it also does what sync does.
    template <bool Orders, gvi_combiner... Combiners>
    GVI_DEVICE void reduce(gvi_partial (&totals)[sizeof...(Combiners)]) {
        across_block<Combiners...>(totals);
        if constexpr (IsOneBlock) return;
        gvi_u32 words[((Combiners >= GVI_COMBINER_FIRST_GREATEST ? 4 : 2) + ...)], *word = words;
        for_each<Combiners...>([&](gvi_combiner combiner, int i) GVI_INLINE_LAMBDA {
            word = split(word, totals[i].value);
            if (gvi_has_extra(combiner)) word = split(word, totals[i].extra);
        });
        exchange<Orders>(words);
        word = words;
        for_each<Combiners...>([&](gvi_combiner combiner, int i) GVI_INLINE_LAMBDA {
            gvi_partial own[] = {
                gvi_make_partial(joined(word), gvi_has_extra(combiner) ? joined(word + 2) : 0)};
            word += gvi_has_extra(combiner) ? 4 : 2;
            if (threadIdx.x >= gridDim.x) own[0] = gvi_identity(combiner);
            totals[i] = across_lanes(combiner, own);
        });
        across_block<Combiners...>(totals);
    }

  private:
    template <gvi_combiner... Combiners, class Work>
    static GVI_DEVICE void for_each(Work work) {
        int i = 0;
        (work(Combiners, i++), ...);
    }

    static GVI_DEVICE gvi_u32 *split(gvi_u32 *words, gvi_u64 value) {
        words[0] = static_cast<gvi_u32>(value), words[1] = static_cast<gvi_u32>(value >> 32);
        return words + 2;
    }

    static GVI_DEVICE gvi_u64 joined(const gvi_u32 *words) {
        return static_cast<gvi_u64>(words[1]) << 32 | words[0];
    }

    // Each block arrives twice, which leaves the count at 0.
    GVI_DEVICE void arrive() const {
        atomicInc(&header.partials->finished, 2 * gridDim.x - 1);
    }

    GVI_DEVICE gvi_u64 *slot(unsigned set, unsigned word, unsigned block) const {
        return header.partials->words +
               static_cast<unsigned>((set * max_words + word) * GVI_PERSISTENT_BLOCKS + block);
    }

    template <gvi_combiner... Combiners>
    GVI_DEVICE void across_block(gvi_partial *totals) {
        shared_set = Reductions * max_warps - shared_set;
        gvi_partial *slots = reinterpret_cast<gvi_partial *>(shared_memory) + shared_set;
        for_each<Combiners...>([&](gvi_combiner, int i) GVI_INLINE_LAMBDA {
            if (lane() == 0) slots[i * max_warps + warp()] = totals[i];
        });
        __syncthreads();
        for_each<Combiners...>([&](gvi_combiner combiner, int i) GVI_INLINE_LAMBDA {
            const unsigned from = lane() % max_warps;
            const gvi_partial own[] = {from < warps() ? slots[i * max_warps + from] : gvi_identity(combiner)};
            totals[i] = across_lanes(combiner, own, 0, max_warps);
        });
    }

    // It sends thread 0's words, and gives each thread those of the block that has its number. A barrier of
    // the block comes before it and after it.
    template <bool Orders, int Count>
    GVI_DEVICE void exchange(gvi_u32 (&words)[Count]) {
        const unsigned set = ++exchanges % 2;
        if (threadIdx.x == 0) {
            const gvi_u64 signal = static_cast<gvi_u64>(exchanges) << 32;
            send_word<Orders>(slot(set, 0, blockIdx.x), signal | words[0]);
            GVI_UNROLL
            for (int i = 1; i < Count; i++) send_word<false>(slot(set, i, blockIdx.x), signal | words[i]);
        }
        __syncwarp();
        for (bool has_all = threadIdx.x >= gridDim.x; !__all_sync(~0U, has_all);) {
            if (has_all) continue;
            has_all = true;
            GVI_UNROLL
            for (int i = Count - 1; i >= 0; i--) {
                const gvi_u64 *from = slot(set, i, threadIdx.x);
                const gvi_u64 word = Orders && i == 0 ? receive_word<true>(from) : receive_word<false>(from);
                has_all &= word >> 32 == exchanges;
                words[i] = static_cast<gvi_u32>(word);
            }
        }
    }
};

template <gvi_reduction Op, gvi_combiner Combiner, class Type>
GVI_DEVICE gvi_value result_of(gvi_partial total, const gvi_epilogue &given) {
    const gvi_epilogue epilogue = {given.divisor, given.count, {}, {}, Op, Combiner, Type::number};
    return gvi_result_of(Combiner, &epilogue, total);
}

} // namespace gv
