/* Every op's and reduction's arithmetic on one element, for every compute type. C code includes <math.h>
 * first. The .inc files are read once for each type: T is that type, BITS the unsigned type of its size, and
 * OP(name) the function of that name for it. */
#ifndef GVI_SCALAR_OPS_H
#define GVI_SCALAR_OPS_H

#include "scalar/math/large_angles.h"
#include "scalar/op_table.h"
#include "scalar/partial.h"
#include "scalar/storage.h"

#define T GVI_JOIN(gvi_, TYPE)
#define OP(name) GVI_JOIN(gvi_##name##_, TYPE)
#define WIDTH (8 * sizeof(T))
#define SIGN_BIT ((BITS)1 << (WIDTH - 1))

#define BITS gvi_u32
#define TYPE i32
#define IS_SIGNED 1
#include "scalar/integer_ops.inc"
#define TYPE u32
#define IS_SIGNED 0
#include "scalar/integer_ops.inc"
#define TYPE f32
#define IS_F32 1
#define MATH(name) name##f
#include "scalar/float_ops.inc"
#undef BITS

#define BITS gvi_u64
#define TYPE i64
#define IS_SIGNED 1
#include "scalar/integer_ops.inc"
#define TYPE u64
#define IS_SIGNED 0
#include "scalar/integer_ops.inc"
#define TYPE f64
#define IS_F32 0
#define MATH(name) name
#include "scalar/float_ops.inc"
#undef BITS

#undef SIGN_BIT
#undef WIDTH
#undef OP
#undef T

#include "scalar/index_ops.h"
#include "scalar/math/native.h"
#include "scalar/narrow_ops.h"
#include "scalar/random_ops.h"

#endif
