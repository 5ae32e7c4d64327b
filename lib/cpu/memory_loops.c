/* Loads and stores. A compiler vectorises a stride only if it is a constant, so the usual ones have a loop
 * each. Those move bits, and any conversion is a second loop over packed elements. */
#include "cpu/loops.h"
#include "cpu/simd.h"

#include "scalar/storage.h"

enum { MAX_VECTORISED_STRIDE = 4 };

/* The elements in between may be another thread's, so a stride of 2 needs stores that leave them alone. AVX2
 * has those too, but on some processors they are slower than storing one element at a time. */
#ifdef __AVX512F__
enum { HAS_MASKED_STORES = 1 };

/* Stores half a register's worth at every other place. */
GVI_INLINE void store_alternate(void *to, const void *from, size_t size) {
    __m256i half = _mm256_loadu_si256(from);
    if (size == 1) _mm512_mask_storeu_epi8(to, 0x5555555555555555U, _mm512_cvtepu8_epi16(half));
    if (size == 2) _mm512_mask_storeu_epi16(to, 0x55555555U, _mm512_cvtepu16_epi32(half));
    if (size == 4) _mm512_mask_storeu_epi32(to, 0x5555U, _mm512_cvtepu32_epi64(half));
    if (size == 8)
        _mm512_mask_storeu_epi64(to, 0x55U, _mm512_maskz_expand_epi64(0x55U, _mm512_zextsi256_si512(half)));
}
#else
enum { HAS_MASKED_STORES = 0 };
#define store_alternate(to, from, size) (void)0
#endif

static bool loads_vectorise(gvi_i64 stride) {
    return stride >= -MAX_VECTORISED_STRIDE && stride <= MAX_VECTORISED_STRIDE;
}

static bool stores_vectorise(gvi_i64 stride) {
    return stride == -1 || (stride == 2 && HAS_MASKED_STORES);
}

/* These take those strides alone, and at most GVI_STRIDED_BATCH elements. */
#define DEFINE_STRIDED(size, type)                                                                      \
    typedef type __attribute__((may_alias)) bits_##size;                                                \
    static void reverse_##size(bits_##size *restrict to, const bits_##size *restrict last, gvi_i64 n) { \
        for (gvi_i64 i = 0; i < n; i++) to[i] = last[-i];                                               \
    }                                                                                                   \
    static void load_forward_##size(bits_##size *restrict to, const bits_##size *restrict from,         \
                                    gvi_i64 stride, gvi_i64 n) {                                        \
        if (stride == 2)                                                                                \
            for (gvi_i64 i = 0; i < n; i++) to[i] = from[2 * i];                                        \
        else if (stride == 3)                                                                           \
            for (gvi_i64 i = 0; i < n; i++) to[i] = from[3 * i];                                        \
        else                                                                                            \
            for (gvi_i64 i = 0; i < n; i++) to[i] = from[4 * i];                                        \
    }                                                                                                   \
    static void load_strided_##size(void *to, const void *from, gvi_i64 stride, gvi_i64 n) {            \
        bits_##size forward[GVI_STRIDED_BATCH];                                                         \
        if (stride > 0) {                                                                               \
            load_forward_##size(to, from, stride, n);                                                   \
        } else if (stride == -1) {                                                                      \
            reverse_##size(to, from, n);                                                                \
        } else {                                                                                        \
            load_forward_##size(forward, (const bits_##size *)from + (n - 1) * stride, -stride, n);     \
            reverse_##size(to, forward + n - 1, n);                                                     \
        }                                                                                               \
    }                                                                                                   \
    static void store_strided_##size(void *to, gvi_i64 stride, const void *from, gvi_i64 n) {           \
        bits_##size *strided = to;                                                                      \
        const bits_##size *packed = from;                                                               \
        if (stride == -1) {                                                                             \
            reverse_##size(strided - (n - 1), packed + n - 1, n);                                       \
            return;                                                                                     \
        }                                                                                               \
        gvi_i64 i = 0, each = GVI_REGISTER_BYTES / 2 / (size);                                          \
        for (; HAS_MASKED_STORES && i + each <= n; i += each)                                           \
            store_alternate(strided + 2 * i, packed + i, size);                                         \
        for (; i < n; i++) strided[2 * i] = packed[i];                                                  \
    }
DEFINE_STRIDED(1, gvi_u8)
DEFINE_STRIDED(2, gvi_u16)
DEFINE_STRIDED(4, gvi_u32)
DEFINE_STRIDED(8, gvi_u64)

#define BY_SIZE(name, size) \
    ((size) == 1 ? name##_1 : (size) == 2 ? name##_2 : (size) == 4 ? name##_4 : name##_8)

#define UNROLLED _Pragma("GCC unroll 4")

#define DEFINE_MOVES(dtype, constant, name, c_type, wide, ...)                                           \
    _Static_assert(8 % sizeof(gvi_##dtype) == 0, "BY_SIZE needs another size");                          \
    static void load_##dtype(void *values, gvi_operand from, size_t count) {                             \
        gvi_##wide *restrict out = values;                                                               \
        const gvi_##dtype *restrict in = (const void *)from.data;                                        \
        const gvi_i64 total = (gvi_i64)count;                                                            \
        if (from.stride == 0) {                                                                          \
            for (gvi_i64 i = 0; i < total; i++) out[i] = gvi_widen_##dtype(in[0]);                       \
        } else if (from.stride == 1) {                                                                   \
            for (gvi_i64 i = 0; i < total; i++) out[i] = gvi_widen_##dtype(in[i]);                       \
        } else if (!loads_vectorise(from.stride)) {                                                      \
            for (gvi_i64 i = 0; i < total; i++) out[i] = gvi_widen_##dtype(in[i * from.stride]);         \
        } else {                                                                                         \
            gvi_##dtype packed[GVI_STRIDED_BATCH];                                                       \
            const bool widens = sizeof *in != sizeof *out;                                               \
            for (gvi_i64 done = 0; done < total; done += GVI_STRIDED_BATCH) {                            \
                gvi_i64 n = GVI_MIN(total - done, GVI_STRIDED_BATCH);                                    \
                BY_SIZE(load_strided, sizeof *in)                                                        \
                (widens ? (void *)packed : out + done, in + done * from.stride, from.stride, n);         \
                for (gvi_i64 i = 0; widens && i < n; i++) out[done + i] = gvi_widen_##dtype(packed[i]);  \
            }                                                                                            \
        }                                                                                                \
    }                                                                                                    \
    static void store_##dtype(gvi_operand to, gvi_column values, size_t count) {                         \
        gvi_##dtype *out = (void *)to.data;                                                              \
        const gvi_##wide *in = (const void *)values.data;                                                \
        const gvi_i64 total = (gvi_i64)count;                                                            \
        gvi_##dtype first = gvi_narrow_##dtype(in[0]);                                                   \
        if (values.step == 0 && (to.stride == 1 || to.stride == -1)) {                                   \
            if (to.stride == -1) out -= total - 1;                                                       \
            for (gvi_i64 i = 0; i < total; i++) out[i] = first;                                          \
        } else if (to.stride == 1) {                                                                     \
            for (gvi_i64 i = 0; i < total; i++) out[i] = gvi_narrow_##dtype(in[i]);                      \
        } else if (values.step == 0) {                                                                   \
            UNROLLED for (gvi_i64 i = 0; i < total; i++) out[i * to.stride] = first;                     \
        } else if (!stores_vectorise(to.stride)) {                                                       \
            UNROLLED for (gvi_i64 i = 0; i < total; i++) out[i * to.stride] = gvi_narrow_##dtype(in[i]); \
        } else {                                                                                         \
            gvi_##dtype packed[GVI_STRIDED_BATCH];                                                       \
            const bool narrows = sizeof *in != sizeof *out;                                              \
            for (gvi_i64 done = 0; done < total; done += GVI_STRIDED_BATCH) {                            \
                gvi_i64 n = GVI_MIN(total - done, GVI_STRIDED_BATCH);                                    \
                for (gvi_i64 i = 0; narrows && i < n; i++) packed[i] = gvi_narrow_##dtype(in[done + i]); \
                BY_SIZE(store_strided, sizeof *out)                                                      \
                (out + done * to.stride, to.stride, narrows ? (const void *)packed : in + done, n);      \
            }                                                                                            \
        }                                                                                                \
    }
GVI_DTYPES(DEFINE_MOVES)

/* Here and below, the last register of a line may overlap the one before, so no line has a scalar tail. */
static void copy_lines(char *to, ptrdiff_t to_pitch, const char *from, ptrdiff_t from_pitch,
                       size_t line_bytes, size_t height) {
    const size_t last = line_bytes - GVI_REGISTER_BYTES;
    for (ptrdiff_t line = 0; line < (ptrdiff_t)height; line++) {
        char *out = to + line * to_pitch;
        const char *in = from + line * from_pitch;
        UNROLLED for (size_t at = 0; at < last; at += GVI_REGISTER_BYTES)
            gvi_store_register(out + at, gvi_load_register(in + at));
        gvi_store_register(out + last, gvi_load_register(in + last));
    }
}

static void fill_lines(char *to, const char *values, size_t value_bytes, size_t line_bytes, size_t height) {
    const size_t last = line_bytes - GVI_REGISTER_BYTES;
    for (size_t line = 0; line < height; line++, to += line_bytes) {
        gvi_register_u64 value =
            value_bytes == sizeof(gvi_u64)
                ? gvi_broadcast_u64(((const bits_8 *)(const void *)values)[line])
                : (gvi_register_u64)((gvi_register_u32){0} + ((const bits_4 *)(const void *)values)[line]);
        UNROLLED for (size_t at = 0; at < last; at += GVI_REGISTER_BYTES) gvi_store_register(to + at, value);
        gvi_store_register(to + last, value);
    }
}

#define ADD_MOVES(dtype, constant, ...)        \
    loops->load[GV_##constant] = load_##dtype; \
    loops->store[GV_##constant] = store_##dtype;

void GVI_JOIN(gvi_add_memory_loops_, GVI_ISA)(gvi_loops *loops) {
    GVI_DTYPES(ADD_MOVES)
    loops->copy_lines = copy_lines;
    loops->fill_lines = fill_lines;
}
