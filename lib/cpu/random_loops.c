/* The generators of scalar/random_ops.h, with a register of Philox blocks at a time. */
#include <string.h>

#include "cpu/loops.h"
#include "cpu/simd.h"

#include "scalar/ops.h"

enum {
    LANES = GVI_REGISTER_BYTES / sizeof(gvi_u64),
    INTERLEAVED = 2, /* registers that take each round together, to hide the multiplier's latency */
    BATCH = 256      /* elements */
};

/* A block as two halves: words 0 and 1, and words 2 and 3. */
typedef struct {
    gvi_u64 numbers[BATCH], keys[BATCH], low[BATCH], high[BATCH];
} batch;

GVI_INLINE gvi_register_u64 load(const gvi_u64 *from) {
    gvi_register_u64 lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

GVI_INLINE void store(gvi_u64 *to, gvi_register_u64 lanes) {
    memcpy(to, &lanes, sizeof lanes);
}

/* Each word is the low half of a lane, and the high half is left to hold anything. */
GVI_INLINE void run_philox(batch *blocks, size_t first, gvi_u32 stream) {
    gvi_register_u64 w0[INTERLEAVED], w1[INTERLEAVED], w2[INTERLEAVED], w3[INTERLEAVED], key0[INTERLEAVED],
        key1[INTERLEAVED];
    for (size_t i = 0; i < INTERLEAVED; i++) {
        w0[i] = load(&blocks->numbers[first + i * LANES]);
        key0[i] = load(&blocks->keys[first + i * LANES]);
        w1[i] = w0[i] >> 32;
        w2[i] = gvi_broadcast_u64(stream);
        w3[i] = gvi_broadcast_u64(0);
        key1[i] = key0[i] >> 32;
    }
    GVI_UNROLL
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < INTERLEAVED; i++) {
            gvi_register_u64 product0 = gvi_multiply_low_halves(w0[i], gvi_broadcast_u64(0xd2511f53U));
            gvi_register_u64 product1 = gvi_multiply_low_halves(w2[i], gvi_broadcast_u64(0xcd9e8d57U));
            w0[i] = product1 >> 32 ^ w1[i] ^ key0[i];
            w1[i] = product1;
            w2[i] = product0 >> 32 ^ w3[i] ^ key1[i];
            w3[i] = product0;
            key0[i] += 0x9e3779b9U;
            key1[i] += 0xbb67ae85U;
        }
    }
    for (size_t i = 0; i < INTERLEAVED; i++) {
        store(&blocks->low[first + i * LANES], (w0[i] & 0xffffffffU) | w1[i] << 32);
        store(&blocks->high[first + i * LANES], (w2[i] & 0xffffffffU) | w3[i] << 32);
    }
}

/* It fills whole registers, so the numbers and keys past `count` must be set too. */
static void draw_blocks(batch *blocks, size_t count, gvi_u32 stream) {
    for (size_t first = 0; first < count; first += (size_t)INTERLEAVED * LANES)
        run_philox(blocks, first, stream);
}

static const gvi_u64 *group_of(gvi_column column, size_t element) {
    return (const void *)(column.data + element / GVI_GROUP * column.step);
}

static bool are_consecutive(const gvi_u64 *counters, size_t count) {
    gvi_u64 differences = 0;
    for (size_t i = 0; i < count; i++) differences |= counters[i] ^ (counters[0] + i);
    return !differences && counters[0] + count > counters[0];
}

/* Gives each element's half of its block, and unless `others` is NULL, the other half. Consecutive counters
 * share blocks, which are then drawn once. */
GVI_INLINE void draw_halves(gvi_u64 *halves, gvi_u64 *others, gvi_column seeds, gvi_column counters,
                            size_t count, int sharing_log2, gvi_u32 stream) {
    batch blocks;
    const gvi_u64 *first = group_of(counters, 0);
    const size_t sharing = (size_t)1 << sharing_log2;
    if (!seeds.step && counters.step && *first % sharing == 0 && are_consecutive(first, count)) {
        size_t drawn = count / sharing;
        for (size_t i = 0; i < (drawn + GVI_GROUP - 1) / GVI_GROUP * GVI_GROUP; i++) {
            blocks.numbers[i] = *first / sharing + i;
            blocks.keys[i] = *group_of(seeds, 0);
        }
        draw_blocks(&blocks, drawn, stream);
        for (size_t i = 0; i < drawn; i++)
            for (size_t j = 0; j < sharing; j++) {
                halves[i * sharing + j] = j < sharing / 2 ? blocks.low[i] : blocks.high[i];
                if (others) others[i * sharing + j] = j < sharing / 2 ? blocks.high[i] : blocks.low[i];
            }
        return;
    }
    for (size_t i = 0; i < count; i += GVI_GROUP) {
        for (size_t lane = 0; lane < GVI_GROUP; lane += LANES) {
            store(&blocks.keys[i + lane], load(group_of(seeds, i) + lane));
            store(&blocks.numbers[i + lane], load(group_of(counters, i) + lane) >> sharing_log2);
        }
    }
    draw_blocks(&blocks, count, stream);
    for (size_t i = 0; i < count; i += GVI_GROUP) {
        const gvi_u64 *group = group_of(counters, i);
        GVI_EACH_LANE
        for (size_t lane = 0; lane < GVI_GROUP; lane++) {
            gvi_u64 low = blocks.low[i + lane], high = blocks.high[i + lane];
            halves[i + lane] = group[lane] & sharing / 2 ? high : low;
            if (others) others[i + lane] = group[lane] & sharing / 2 ? low : high;
        }
    }
}

static gvi_column starting_at(gvi_column column, size_t element) {
    return (gvi_column){(const char *)group_of(column, element), column.step};
}

static size_t batch_length(size_t groups, size_t done) {
    return groups * GVI_GROUP - done < BATCH ? groups * GVI_GROUP - done : BATCH;
}

/* gvi_unit_fraction in two exact parts, since only AVX-512 converts 64-bit integers. */
GVI_INLINE gvi_f64 fraction_of(gvi_u64 half) {
    return gvi_from_bits_f64(gvi_bits_of_f64(1) | half >> 12) - 1 +
           gvi_from_bits_f64(gvi_bits_of_f64(0x1p-53) & (0 - (half >> 11 & 1)));
}

GVI_INLINE gvi_f32 top_bits(gvi_u64 half, gvi_u64 counter, int bits) {
    gvi_u32 word = (gvi_u32)counter & 1 ? (gvi_u32)(half >> 32) : (gvi_u32)half;
    return (gvi_f32)(gvi_i32)(word >> (32 - bits)) * (1 / (gvi_f32)(1 << bits));
}

GVI_INLINE gvi_f64 normal_of(gvi_u64 half, gvi_u64 other, gvi_u64 counter) {
    return gvi_normal_from(fraction_of(counter & 1 ? other : half), fraction_of(counter & 1 ? half : other),
                           counter);
}

/* `draw` is made of HALF, COUNTER and, if it wants that, OTHER. */
#define HALF halves[i + lane]
#define OTHER others[i + lane]
#define COUNTER counters[lane]
#define DEFINE(name, type, stream, wants_other, draw)                                                        \
    static void name(void *out, const gvi_column *args, size_t groups) {                                     \
        for (size_t done = 0, count; (count = batch_length(groups, done)) > 0; done += count) {              \
            gvi_u64 halves[BATCH], others[BATCH];                                                            \
            draw_halves(halves, (wants_other) ? others : NULL, starting_at(args[0], done),                   \
                        starting_at(args[1], done), count, sizeof(gvi_##type) == 8 ? 1 : 2, stream);         \
            for (size_t i = 0; i < count; i += GVI_GROUP) {                                                  \
                __attribute__((unused)) const gvi_u64 *counters = group_of(args[1], done + i);               \
                GVI_EACH_LANE                                                                                \
                for (size_t lane = 0; lane < GVI_GROUP; lane++) ((gvi_##type *)out)[done + i + lane] = draw; \
            }                                                                                                \
        }                                                                                                    \
    }
#define UNIFORM(X, name, bits) X(name, f32, GVI_UNIFORMF_STREAM, false, top_bits(HALF, COUNTER, bits))
/* clang-format off */
#define GENERATORS(X) \
    X(uniform, f64, GVI_UNIFORM_STREAM, false, fraction_of(HALF)) \
    X(normal, f64, GVI_NORMAL_STREAM, true, normal_of(HALF, OTHER, COUNTER)) \
    X(normalf, f32, GVI_NORMALF_STREAM, false, gvi_normalf_from((gvi_u32)HALF, (gvi_u32)(HALF >> 32), (gvi_u32)COUNTER)) \
    UNIFORM(X, uniformf, 24) UNIFORM(X, uniform_f16, 11) UNIFORM(X, uniform_bf16, 8) \
    UNIFORM(X, uniform_f8e4m3, 4) UNIFORM(X, uniform_f8e5m2, 3)
/* clang-format on */

/* NOLINTNEXTLINE(clang-analyzer-core.*): `count` is whole groups, so each half has been set */
GENERATORS(DEFINE)

#define ADD(name, ...) loops->apply[GVI_OP_##name][GV_I64] = name;

void GVI_JOIN(gvi_add_random_loops_, GVI_ISA)(gvi_loops *loops) {
    GENERATORS(ADD)
}
