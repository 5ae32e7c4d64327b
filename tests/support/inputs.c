#include "inputs.h"

#include <math.h>

#include "numbers.h"

static long double as_stored(gv_dtype dtype, long double value) {
    uint64_t memory;
    write_element(dtype, &memory, 0, value);
    return read_element(dtype, &memory, 0);
}

size_t special_values(gv_dtype dtype, long double values[MAX_SPECIAL_VALUES]) {
    long double top = highest_of(dtype), tiny = is_float_dtype(dtype) ? ulp_at(dtype, 0) : 0;
    const long double whole[] = {0,  1,  2,  3,  7,   8,   15,  16,  31,      32,
                                 33, 63, 64, 65, 127, 128, 255, top, top - 1, lowest_of(dtype)};
    const long double real[] = {0,
                                tiny,
                                tiny / ulp_at(dtype, 1),
                                0.25L,
                                0.5L,
                                1 - ulp_at(dtype, 0.5L),
                                1,
                                1 + ulp_at(dtype, 1),
                                1.5L,
                                2,
                                2.5L,
                                3,
                                3.14159265358979323846L,
                                10,
                                20.625L,
                                88.75L,
                                100,
                                710,
                                1 / ulp_at(dtype, 1),
                                top,
                                (long double)INFINITY,
                                (long double)NAN};
    size_t count = 0, kinds = is_float_dtype(dtype) ? sizeof real / sizeof *real
                              : dtype == GV_BOOL    ? 2
                                                    : sizeof whole / sizeof *whole;
    for (size_t i = 0; i < kinds; i++) {
        long double value = is_float_dtype(dtype) ? real[i] : whole[i];
        values[count++] = as_stored(dtype, value);
        if (is_float_dtype(dtype) || value <= 0x1p63L) values[count++] = as_stored(dtype, -value);
    }
    return count;
}

long double any_value(gv_dtype dtype) {
    uint64_t bits = random_bits();
    long double sign = random_below(2) ? 1 : -1, unit = (long double)random_bits() * 0x1p-64L;
    if (dtype == GV_BOOL) return bits & 1;
    switch (random_below(4)) {
    case 0: { /* but no signalling NaN, for which C promises nothing */
        long double value = read_element(dtype, &bits, 0);
        return isnan(value) ? (long double)NAN : value;
    }
    case 1:
        return as_stored(dtype, is_float_dtype(dtype) ? sign * ldexpl(1 + unit, (int)random_below(24) - 13)
                                                      : sign * (long double)(bits >> (1 + random_below(63))));
    case 2:
        return as_stored(dtype,
                         is_float_dtype(dtype) ? sign * unit * 2 : sign * (long double)random_below(4));
    default:
        return as_stored(dtype,
                         is_float_dtype(dtype) ? sign * unit * 40 : sign * (long double)random_below(70));
    }
}
