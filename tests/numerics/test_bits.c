/* The 8-bit floats, and bitcast. */
#include <math.h>
#include <stdio.h>

#include "support/kernel_kinds.h"
#include "support/numbers.h"
#include "support/shaped.h"

static gv_vec *all_bytes_as(gv_dtype dtype) {
    uint8_t bytes[256];
    for (int i = 0; i < 256; i++) bytes[i] = (uint8_t)i;
    return vector_from(dtype, 256, bytes);
}

START_TEST(fp8_has_the_values_of_its_standard) {
    gv_vec *y = new_vector(GV_F32, 6);
    OK(gv_copy(y, vector_from(GV_F8E4M3, 6, (uint8_t[]){0x01, 0x08, 0x38, 0x78, 0xfe, 0x7f})));
    HOLDS(y, 0x1p-9L, 0x1p-6L, 1, 256, -448, (long double)NAN);
    OK(gv_copy(y, vector_from(GV_F8E5M2, 6, (uint8_t[]){0x01, 0x04, 0x3c, 0x7b, 0xfc, 0x7d})));
    HOLDS(y, 0x1p-16L, 0x1p-14L, 1, 57344, -HUGE_VALL, (long double)NAN);
    gv_vec *narrow = new_vector(GV_F8E4M3, 5);
    OK(gv_copy(narrow, VECTOR(GV_F32, 460, 464, 470, HUGE_VALL, -(long double)NAN)));
    ck_assert_mem_eq(downloaded(narrow), ((uint8_t[]){0x7e, 0x7e, 0x7e, 0x7e, 0x7f}), 5);
}
END_TEST

/* Each value, each midpoint between two, and the nearest inputs on both sides of those. */
START_TEST(fp8_rounds_once_at_every_boundary) {
    gv_set_jit((gv_jit_mode)_i);
    for (gv_dtype dtype = GV_F8E4M3; dtype <= GV_F8E5M2; dtype++) {
        const void *bytes = downloaded(all_bytes_as(dtype));
        long double values[256], inputs[256 * 6];
        for (size_t i = 0; i < 256; i++) values[i] = read_element(dtype, bytes, i);
        for (gv_dtype wide = GV_F32; wide <= GV_F64; wide++) {
            for (size_t i = 0; i < COUNT_OF(inputs); i++) {
                const long double value = values[i / 6],
                                  point = value + (i % 2 && isfinite(value)
                                                       ? copysignl(ulp_at(dtype, value) / 2, value)
                                                       : 0);
                inputs[i] =
                    point + (isfinite(point) ? ((long double)(i / 2 % 3) - 1) * ulp_at(wide, point) : 0);
            }
            gv_vec *x = vector_of(wide, COUNT_OF(inputs), inputs), *y = new_vector(dtype, COUNT_OF(inputs));
            gv_vec *all = all_bytes_as(dtype), *widened = new_vector(wide, 256);
            OK(gv_copy(y, x) || gv_copy(widened, all));
            EXPECT(!difference_from(y, COUNT_OF(inputs), inputs), "%s",
                   difference_from(y, COUNT_OF(inputs), inputs));
            EXPECT(!difference_from(widened, 256, values), "%s", difference_from(widened, 256, values));
        }
    }
}
END_TEST

START_TEST(fp8_works_with_shapes_indices_and_host_vectors) {
    gv_set_jit((gv_jit_mode)_i);
    gv_vec *m = counting(GV_F8E4M3, GV_SHAPE(2, 3)), *k = VECTOR(GV_I32, 1, 1, 0),
           *h = VECTOR(GV_F8E5M2, 0, 57344), *rows = NULL, *both = NULL;
    OK(GV_EVAL("rows = sum(m.T[k], axis=1); h[k] += 8192 * m[1]; both = concat((m[0], h))", m, k, h, &rows,
               &both));
    HOLDS(kept(rows), 5, 5, 3);
    HOLDS(h, 40960, 57344);
    HOLDS(kept(both), 0, 1, 2, 40960, 57344);
    ck_assert_int_eq(gv_vec_dtype(both), GV_F16);
    gv_vec *host = vector_in(PAGEABLE, GV_F8E4M3, 3, (uint8_t[]){0x30, 0x38, 0x40}),
           *counts = new_vector(GV_I64, 2);
    OK(GV_EVAL("counts = histogram(host, 2, 0, 2); host *= 3", host, counts));
    HOLDS(counts, 1, 2);
    HOLDS(host, 1.5L, 3, 6);
}
END_TEST

/* NaNs and infinities are left out, since a narrow float may change those as it is stored. */
START_TEST(bitcast_keeps_the_bits) {
    enum { N = 700 };
    gv_set_jit((gv_jit_mode)_i);
    for (gv_dtype from = GV_I8; gv_dtype_size(from); from++) {
        for (gv_dtype to = GV_I8; gv_dtype_size(to); to++) {
            const size_t size = gv_dtype_size(from), bytes = N * size;
            const bool is_picked = (from == GV_C64 && to == GV_F64) ||
                                   (from == GV_F8E5M2 && to == GV_F8E4M3) ||
                                   (from == GV_F16 && to == GV_BF16);
            if (gv_dtype_size(to) != size || (_i == GV_JIT_ALWAYS && !is_picked)) continue;
            uint8_t *bits = scratch(bytes);
            for (size_t i = 0; i < bytes; i++)
                bits[i] = (uint8_t)(random_bits() & (size > 4 && i % 4 == 3 ? 0xdf
                                                     : i % size == size - 1 ? 0xdf
                                                                            : 0xff));
            gv_vec *x = vector_from(from, N, bits), *y = NULL;
            char source[64];
            snprintf(source, sizeof source, "y = bitcast(x, dtype=%s)", gv_dtype_name(to));
            OK(GV_EVAL(source, x, &y));
            EXPECT(gv_vec_dtype(kept(y)) == to && memcmp(downloaded(y), bits, bytes) == 0, "%s from %s",
                   source, gv_dtype_name(from));
        }
    }
}
END_TEST

START_TEST(bitcast_takes_literals_and_infinities) {
    gv_vec *x = vector_from(GV_F8E5M2, 2, (uint8_t[]){0x7c, 0xfc}), *y = new_vector(GV_I32, 2),
           *nan = vector_from(GV_F32, 1, (uint32_t[]){0xffc12345});
    float infinity;
    uint32_t one, payload;
    OK(GV_EVAL(
        "y = bitcast(x, dtype=u8); infinity = bitcast(0x7f800000, dtype=f32); one = bitcast(1.0, dtype=u32)\n"
        "payload = bitcast(nan, dtype=u32)",
        x, y, nan, &infinity, &one, &payload));
    HOLDS(y, 0x7c, 0xfc);
    ck_assert(infinity == INFINITY && one == 0x3f800000 && payload == 0xffc12345);
    FAILS(GV_EVAL("y = bitcast(x * 2, dtype=u8)", x, y), GV_ERR_TYPE, "f32 has 32 bits and u8 has 8");
    FAILS(GV_EVAL("y = bitcast(x)", x, y), GV_ERR_SYNTAX, "needs a dtype");
    FAILS(GV_EVAL("y = bitcast(x, dtype=bool)", x, y), GV_ERR_TYPE, "dtype=u8");
    FAILS(GV_EVAL("y = bitcast(256, dtype=f8e4m3)", y), GV_ERR_TYPE, "256 does not fit in u8");
}
END_TEST

void add_bits_tests(TCase *tests) {
    tcase_add_test(tests, fp8_has_the_values_of_its_standard);
    add_test_for_each_kernel_kind(tests, fp8_rounds_once_at_every_boundary);
    add_test_for_each_kernel_kind(tests, fp8_works_with_shapes_indices_and_host_vectors);
    add_test_for_each_kernel_kind(tests, bitcast_keeps_the_bits);
    tcase_add_test(tests, bitcast_takes_literals_and_infinities);
}
