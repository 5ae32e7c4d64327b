/* Values of any dtype as long double, which holds them all exactly. Shares no code with the library. */
#ifndef TESTS_NUMBERS_H
#define TESTS_NUMBERS_H

#include <gpuvec.h>
#include <stdbool.h>

bool is_float_dtype(gv_dtype dtype);
bool is_signed_dtype(gv_dtype dtype);

/* After the last it gives 0. */
gv_dtype next_real_dtype(gv_dtype dtype);

/* Within the finite values of an 8-bit float. Other dtypes leave it alone. */
long double saturated(gv_dtype dtype, long double value);

/* The least and greatest finite values. */
long double lowest_of(gv_dtype dtype);
long double highest_of(gv_dtype dtype);

/* The nearest value of a float dtype, ties to even. */
long double rounded_to(gv_dtype dtype, long double value);

/* The gap between a float dtype's values around `value`. */
long double ulp_at(gv_dtype dtype, long double value);

long double read_element(gv_dtype dtype, const void *array, size_t index);
/* Rounds for a float dtype. For the others the value is a whole number, which wraps. */
void write_element(gv_dtype dtype, void *array, size_t index, long double value);

/* Signs of zero count, and NaN matches NaN. */
bool same_value(long double a, long double b);

/* Each test starts the sequence from the seed that the runner prints, or from $GV_TEST_SEED. */
void seed_random(uint64_t seed);
uint64_t random_bits(void);
size_t random_below(size_t limit);
double random_unit(void);

/* Ordinary values: between -4 and 4 for floats, and any bits for the others. */
void fill_random(gv_dtype dtype, void *array, size_t n);

#endif
