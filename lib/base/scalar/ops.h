/* Every op's arithmetic on one element, for every compute type. */
#ifndef GVI_SCALAR_OPS_H
#define GVI_SCALAR_OPS_H

#include "op_table.h"
#include "storage.h"

#define T GVI_JOIN(gvi_, TYPE)
#define OP(name) GVI_JOIN(gvi_##name##_, TYPE)

#define TYPE f32
#include "float_ops.inc"
#undef TYPE

#define TYPE f64
#include "float_ops.inc"
#undef TYPE

#undef OP
#undef T

#endif
