/* The interpreter runs every instruction for every element, even rsqrt(var + eps), which is the same along a
 * whole row. So a large pass becomes two: the first computes such values once each, and the second loads
 * them. The second often needs no 64-bit words either. */
#ifndef GVI_CUDA_INTERPRETER_HOISTING_H
#define GVI_CUDA_INTERPRETER_HOISTING_H

#include "backend/backend.h"

enum { GVI_MAX_HOISTING_OPERANDS = 32 };

/* Both passes have the operands of the whole, and then one for each hoisted value. */
typedef struct {
    gvi_pass passes[2];
    gvi_place operands[2][GVI_MAX_HOISTING_OPERANDS];
    gvi_instruction code[];
} gvi_hoisting;

/* Gives one block for free(), or NULL if there is nothing to hoist. */
gv_status gvi_hoist(gvi_hoisting **hoisting, const gvi_program *program, const gvi_pass *pass);

/* A call of the two passes. It may not be moved. */
typedef struct {
    gvi_call call;
    size_t bytes; /* of the hoisted values */
    gvi_program program;
    gvi_domain domains[2];
    gvi_access accesses[GVI_MAX_HOISTING_OPERANDS];
    void *temporaries[GVI_MAX_HOISTING_OPERANDS];
} gvi_hoisted_call;

/* False if hoisting would not pay in this call. The values go to `memory`, which is NULL where only sizes are
 * wanted. */
bool gvi_make_hoisted_call(gvi_hoisted_call *made, gvi_hoisting *hoisting, const gvi_call *call,
                           const gvi_pass *pass, char *memory);

#endif
