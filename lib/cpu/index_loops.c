/* Checked indices, gathers and scatters. */
#include "cpu/loops.h"

#include "scalar/index_ops.h"

#define UNROLLED _Pragma("GCC unroll 4")

static bool check_indices(gvi_i64 *restrict positions, const gvi_i64 *restrict indices, gvi_i64 length,
                          bool counts_from_end, size_t count) {
    gvi_i64 any = 0;
    for (size_t i = 0; i < count; i++)
        any |= positions[i] = gvi_position_of(indices[i], length, counts_from_end);
    return any >= 0;
}

static bool shorten_i32(gvi_u32 *positions, const void *indices, gvi_u32 length, size_t count) {
    const gvi_u32 *in = indices;
    gvi_u32 greatest = 0;
    _Pragma("omp simd reduction(max : greatest)") for (size_t i = 0; i < count; i++) {
        positions[i] = in[i];
        greatest = GVI_MAX(greatest, in[i]);
    }
    return greatest < length;
}

static bool shorten_i64(gvi_u32 *restrict positions, const void *indices, gvi_u32 length, size_t count) {
    const gvi_i64 *restrict in = indices;
    gvi_u64 any = 0;
    for (size_t i = 0; i < count; i++) {
        positions[i] = (gvi_u32)in[i];
        any |= (gvi_u64)in[i] | (length - 1ULL - (gvi_u64)in[i]);
    }
    return any >> 63 == 0;
}

typedef enum { NO_ELEMENTS, SOME_ELEMENTS, ALL_ELEMENTS } coverage;

static coverage coverage_of(const gvi_i64 *masks, size_t count) {
    gvi_i64 any = 0, all = -1;
    for (size_t i = 0; masks && i < count; i++) any |= masks[i], all &= masks[i];
    return any >= 0 ? ALL_ELEMENTS : all < 0 ? NO_ELEMENTS : SOME_ELEMENTS;
}

/* A branch on a mask would often be mispredicted, so an element that is masked out goes to `spare`. */
GVI_INLINE void *address_of(const void *memory, size_t size, gvi_offsets at, size_t i, void *spare) {
    uintptr_t is_out = (uintptr_t)(at.masks[i] >> 63),
              address = (uintptr_t)memory + (uintptr_t)at.offsets[i] * size;
    address ^= (address ^ (uintptr_t)spare) & is_out;
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Runs `statement` for each `i`, with `element` pointing into `memory`. */
#define FOR_EACH_ELEMENT(type, memory, covered, statement)                         \
    if (at.positions) {                                                            \
        UNROLLED for (size_t i = 0; i < count; i++) {                              \
            gvi_##type *element = (gvi_##type *)(memory) + at.positions[i];        \
            statement;                                                             \
        }                                                                          \
    } else if ((covered) == ALL_ELEMENTS) {                                        \
        UNROLLED for (size_t i = 0; i < count; i++) {                              \
            gvi_##type *element = (gvi_##type *)(memory) + at.offsets[i];          \
            statement;                                                             \
        }                                                                          \
    } else {                                                                       \
        gvi_##type spare = 0;                                                      \
        UNROLLED for (size_t i = 0; i < count; i++) {                              \
            gvi_##type *element = address_of(memory, sizeof spare, at, i, &spare); \
            statement;                                                             \
        }                                                                          \
    }

#define DEFINE_SCATTER(name, type, value_type, statement)                                         \
    static void name(void *to, gvi_offsets at, const void *values, gvi_i64 extra, size_t count) { \
        const gvi_##value_type *in = values;                                                      \
        const coverage covered = coverage_of(at.masks, count);                                    \
        (void)in, (void)extra;                                                                    \
        if (covered == NO_ELEMENTS) return;                                                       \
        FOR_EACH_ELEMENT(type, to, covered, statement)                                            \
    }

/* Threads may store the same value in one element. This is a plain store that allows for it. */
#define STORE_RELAXED(dtype, value)                 \
    gvi_##dtype narrow = gvi_narrow_##dtype(value); \
    __atomic_store(element, &narrow, __ATOMIC_RELAXED)

#define DEFINE_MOVES(dtype, constant, name, c_type, wide, ...)                                            \
    static void gather_##dtype(void *values, const void *from, gvi_offsets at, size_t count) {            \
        gvi_##wide *out = values;                                                                         \
        FOR_EACH_ELEMENT(dtype, from, coverage_of(at.masks, count), out[i] = gvi_widen_##dtype(*element)) \
    }                                                                                                     \
    DEFINE_SCATTER(store_##dtype, dtype, wide, STORE_RELAXED(dtype, in[i]))
GVI_DTYPES(DEFINE_MOVES)

#define DEFINE_COMBINING(type)                                \
    DEFINE_SCATTER(add_##type, type, type, *element += in[i]) \
    DEFINE_SCATTER(count_##type, type, type, ++*element)      \
    DEFINE_SCATTER(max_##type, type, type, *element = GVI_MAX(*element, in[i]))
DEFINE_COMBINING(u32)
DEFINE_COMBINING(u64)

GVI_INLINE bool is_masked_out(gvi_offsets at, size_t i) {
    return at.masks && at.masks[i] < 0;
}

/* Only a carry touches the high word, so the low ones alone take room in the cache. */
DEFINE_SCATTER(add_wide, i64, i64,
               if (__builtin_expect(__builtin_add_overflow(*element, in[i], element), 0) &&
                   !is_masked_out(at, i)) element[extra] += in[i] < 0 ? -1 : 1)

/* The first element from the offset on that holds the key or 0. */
static gvi_i64 probe(const gvi_i64 *table, gvi_i64 length, gvi_i64 offset, gvi_i64 key) {
    while (table[offset] != key && table[offset] != 0) offset = offset + 1 == length ? 0 : offset + 1;
    return offset;
}

static void insert(void *to, gvi_offsets at, const void *values, gvi_i64 length, size_t count) {
    const gvi_i64 *keys = values;
    gvi_i64 *table = to;
    for (size_t i = 0; i < count; i++)
        if (!is_masked_out(at, i)) table[probe(table, length, at.offsets[i], keys[i])] = keys[i];
}

static void find(gvi_i64 *found, const gvi_i64 *table, gvi_offsets at, const gvi_i64 *keys, gvi_i64 length,
                 size_t count) {
    for (size_t i = 0; i < count; i++)
        found[i] = is_masked_out(at, i) ? 0 : probe(table, length, at.offsets[i], keys[i]);
}

/* Between these keys one power of two scales a term to its grid, and adding 2^52 then rounds it. That takes
 * half the instructions of the definition, which serves any group with another key. */
enum { LEAST_SCALED_KEY = 53, GREATEST_SCALED_KEY = GVI_KEY_MINUS_INFINITY - 1 };

GVI_INLINE gvi_i64 scale_to_grid(gvi_i64 bits, gvi_i64 key) {
    const gvi_u64 scale = (gvi_u64)(2 * 1023 + LEAST_SCALED_KEY - key) << 52, unit = gvi_bits_of_f64(0x1p52);
    const gvi_f64 scaled = gvi_from_bits_i64(bits & INT64_MAX) * gvi_from_bits_f64(scale);
    const gvi_u64 is_whole = scaled >= 0x1p52 ? UINT64_MAX : 0, is_negative = bits < 0 ? UINT64_MAX : 0;
    const gvi_u64 whole =
        gvi_bits_of_f64(scaled + gvi_from_bits_f64(unit & ~is_whole)) - unit + (is_whole & 1ULL << 52);
    return (gvi_i64)((whole ^ is_negative) - is_negative);
}

static void to_fixed_point(void *out, const gvi_column *args, size_t groups) {
    const char *terms = args[0].data, *keys = args[1].data;
    for (gvi_i64 *results = out; groups > 0;
         groups--, results += GVI_GROUP, terms += args[0].step, keys += args[1].step) {
        const gvi_i64 *bits = (const void *)terms, *key = (const void *)keys;
        gvi_u64 outside = 0;
        _Pragma("omp simd reduction(| : outside)") for (int lane = 0; lane < GVI_GROUP; lane++) outside |=
            ((gvi_u64)key[lane] - LEAST_SCALED_KEY) | (GREATEST_SCALED_KEY - (gvi_u64)key[lane]);
        if (outside >> 63) { /* NOLINT(bugprone-branch-clone) */
            GVI_EACH_LANE
            for (int lane = 0; lane < GVI_GROUP; lane++)
                results[lane] = gvi_to_fixed_point_i64(bits[lane], key[lane]);
        } else {
            GVI_EACH_LANE
            for (int lane = 0; lane < GVI_GROUP; lane++) results[lane] = scale_to_grid(bits[lane], key[lane]);
        }
    }
}

#define ADD_MOVES(dtype, constant, ...)            \
    loops->gather[GV_##constant] = gather_##dtype; \
    loops->scatter[GVI_SCATTER_STORE][GV_##constant] = store_##dtype;

#define ADD_COMBINING(dtype, type)                       \
    loops->scatter[GVI_SCATTER_ADD][dtype] = add_##type; \
    loops->scatter[GVI_SCATTER_COUNT][dtype] = count_##type;

void GVI_JOIN(gvi_add_index_loops_, GVI_ISA)(gvi_loops *loops) {
    GVI_DTYPES(ADD_MOVES)
    ADD_COMBINING(GV_I32, u32)
    ADD_COMBINING(GV_U32, u32)
    ADD_COMBINING(GV_I64, u64)
    ADD_COMBINING(GV_U64, u64)
    loops->scatter[GVI_SCATTER_MAX][GV_U32] = max_u32;
    loops->scatter[GVI_SCATTER_MAX][GV_U64] = max_u64;
    loops->scatter[GVI_SCATTER_ADD_WIDE][GV_I64] = add_wide;
    loops->scatter[GVI_SCATTER_INSERT][GV_I64] = insert;
    loops->apply[GVI_OP_to_fixed_point][GV_I64] = to_fixed_point;
    loops->find = find;
    loops->check_indices = check_indices;
    loops->shorten[GV_I32] = loops->shorten[GV_U32] = shorten_i32;
    loops->shorten[GV_I64] = shorten_i64;
}
