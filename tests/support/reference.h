/* Every named op, with an independent definition of what it should give. Floats are worked in long double
 * and integers in 128 bits. Nothing here shares code with the library. */
#ifndef TESTS_REFERENCE_H
#define TESTS_REFERENCE_H

#include <gpuvec.h>
#include <stdbool.h>

__extension__ typedef __int128 wide_integer;

enum { FOR_BOOL = 1, FOR_INTEGERS = 2, FOR_FLOATS = 4, FOR_NUMBERS = 6, FOR_BITS = 3, FOR_ANY = 7 };

typedef struct {
    const char *name;
    int arity;
    unsigned domain;
    bool gives_bool, exact;
    gv_status (*unary)(gv_vec *, const gv_vec *);
    gv_status (*binary)(gv_vec *, const gv_vec *, const gv_vec *);
    gv_status (*ternary)(gv_vec *, const gv_vec *, const gv_vec *, const gv_vec *);
    long double (*on_floats)(gv_dtype, long double, long double, long double);
    wide_integer (*on_integers)(gv_dtype, wide_integer, wide_integer, wide_integer);
} reference_op;

extern const reference_op reference_ops[];
extern const size_t reference_op_count;

const reference_op *find_op(const char *name);
bool op_accepts(const reference_op *op, gv_dtype dtype);
gv_dtype argument_dtype(const reference_op *op, int position, gv_dtype dtype);
gv_status call_op(const reference_op *op, gv_vec *out, gv_vec *const *args);

/* The true result, which for an exact op is already a value of the result's dtype. */
long double reference_result(const reference_op *op, gv_dtype dtype, const long double *args);

/* What gv_copy should make of a value. */
long double reference_conversion(gv_dtype from, gv_dtype to, long double value);

/* How far `got` is from the truth in ulps, as docs/numerics.md measures it. Infinite for a wrong special
 * value, or any difference in an exact op. */
double error_in_ulps(const reference_op *op, gv_dtype dtype, const long double *args, long double truth,
                     long double got);

/* The documented bound on that. */
double bound_in_ulps(const reference_op *op, gv_dtype dtype);

#endif
