/* Instructions, and the memory that they touch. A graph and the passes that are made from it share these. */
#ifndef GVI_IR_INSTRUCTION_H
#define GVI_IR_INSTRUCTION_H

#include "scalar/op.h"

enum {
    GVI_MAX_INSTRUCTIONS = 4096,
    GVI_MAX_VARIABLES = 64,
    GVI_MAX_LIVE_VALUES = 128,
    GVI_MAX_PASS_REDUCTIONS = 16, /* further ones wait for the next pass */
    GVI_NONE = 0xffff
};

typedef enum {
    GVI_LOAD,     /* this element of operand `source`, widened */
    GVI_LOAD_ONE, /* the only element of operand `source`, widened */
    GVI_SCALAR,   /* scalar `source` of the pass */
    GVI_INDEX,    /* this element's logical index, as i64 */
    GVI_APPLY,    /* `op` of `args` */
    GVI_STORE,    /* args[0], narrowed, into operand `source` */
    GVI_REDUCE,   /* args[0] and args[1] into reduction `source` of the pass */
    /* The rest are only found among the host's instructions, beside GVI_APPLY. */
    GVI_CONSTANT,
    GVI_ARGUMENT,  /* the call's scalar argument `source` */
    GVI_CHECK_FIT, /* args[0], if the dtype in `op` holds it; `source` is its offset in the text */
    GVI_LENGTH     /* the call's length, as i64 */
} gvi_kind;

typedef struct {
    uint8_t kind, op, arity;
    uint8_t type;        /* the dtype in memory for loads and stores, else the arguments' compute type */
    uint8_t result;      /* the compute type of the value that it gives */
    uint8_t slot;        /* no value that is live at the same time has this one, its own arguments included */
    bool outlives_store; /* a load whose value is still wanted after its operand is overwritten */
    bool unused;         /* in place of padding, so that instructions compare as bytes */
    uint16_t source;
    uint16_t last_use;
    uint16_t args[GVI_MAX_ARITY]; /* earlier instructions */
} gvi_instruction;

typedef enum {
    GVI_VECTOR,   /* a variable: a vector of the call's length */
    GVI_SINGLE,   /* a variable: a vector of length 1 */
    GVI_RESULT,   /* a variable: a value for the host */
    GVI_CELL,     /* one value that a pass leaves for a later one */
    GVI_TEMPORARY /* a vector that a pass leaves for a later one */
} gvi_role;

/* Memory that a pass touches. Variables, cells and temporaries are each numbered from 0. */
typedef struct {
    uint8_t role, dtype;
    bool read, written;
    uint16_t number;
} gvi_place;

static inline bool gvi_is_vector(gvi_place place) {
    return place.role == GVI_VECTOR || place.role == GVI_TEMPORARY;
}

#endif
