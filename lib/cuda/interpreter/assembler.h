/* Translates a pass into the interpreter's bytecode. */
#ifndef GVI_CUDA_INTERPRETER_ASSEMBLER_H
#define GVI_CUDA_INTERPRETER_ASSEMBLER_H

#include "cuda/kernels/bytecode.h"
#include "ir/program.h"

typedef struct {
    gvi_bytecode *code; /* for free() */
    unsigned length;
    unsigned scan_end;   /* the length up to and including its scan, if it has one */
    unsigned word_bytes; /* 4 if the pass has no wider value and no scan, else 8 */
    unsigned slot_count, spill_count;
    bool is_shaped; /* it is for calls in which the pass is not plain */
} gvi_assembly;

gv_status gvi_assemble(gvi_assembly *assembly, const gvi_pass *pass, bool is_shaped);

/* The same instruction, or for a store or scatter, one that only does the rest of its work. */
gvi_bytecode gvi_without_writing(gvi_bytecode instruction);

#endif
