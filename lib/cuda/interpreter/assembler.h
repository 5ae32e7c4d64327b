/* Translates a pass into the interpreter's bytecode. */
#ifndef GVI_CUDA_INTERPRETER_ASSEMBLER_H
#define GVI_CUDA_INTERPRETER_ASSEMBLER_H

#include "cuda/kernels/bytecode.h"
#include "ir/program.h"

/* What a block may use on every card, without asking. */
enum { GVI_SHARED_BYTES = 48 << 10 };

typedef struct {
    gvi_bytecode *code; /* for free() */
    unsigned length;
    unsigned word_bytes; /* 4 if no value of the pass is wider, else 8 */
    unsigned slot_count, spill_count;
    bool is_shaped; /* it is for calls in which the pass is not plain */
} gvi_assembly;

gv_status gvi_assemble(gvi_assembly *assembly, const gvi_pass *pass, bool is_shaped);

#endif
