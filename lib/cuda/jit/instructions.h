/* Writes instructions as CUDA C++, for every kind of generated kernel. A thread's elements have a `row` and a
 * `column`. The kernel declares what its instructions need of these, where N is an instruction's source:
 *
 *   GVI_LOAD         inN.get(row, column)
 *   GVI_LOAD_ONE     oneN, for gvi_emit_instructions
 *   GVI_STORE        outN.put(row, column, value)
 *   GVI_REDUCE       termsN[row][column][2]
 *   GVI_INDEX        part.logical_index(row, column)
 *   GVI_COORDINATE   part.coordinate<OperandN>(parameters.operands[N], row, column)
 *   GVI_GATHER       part.exists(row, column)
 *   GVI_LOOP         that, and a Part of one element, in a function that a thread may return from
 *   GVI_CHECK_INDEX  that, and what gvi_emit_index_checker declares
 *   GVI_SCAN         scan.put(row, column, value), scan.run(part) and scan.get(row, column)
 *   GVI_SCATTER      scatteredN.put(row, column, offset, is_chosen, value, scalar) */
#ifndef GVI_CUDA_JIT_INSTRUCTIONS_H
#define GVI_CUDA_JIT_INSTRUCTIONS_H

#include "base/text.h"
#include "ir/program.h"

typedef struct {
    char text[32];
} gvi_snippet;

static inline const char *gvi_token_of(unsigned dtype) {
    return gvi_dtypes[dtype].token;
}

/* For the start of a kernel, if any of its passes checks indices. */
void gvi_emit_index_checker(gvi_text *text, const gvi_pass *first, unsigned pass_count);

/* The instruction as an expression, given the names of its arguments and its column. */
void gvi_emit_expression(gvi_text *text, const gvi_instruction *instruction, const gvi_snippet *args,
                         const char *column);

/* All of a pass's instructions, for each of the Part::rows by Part::width elements. Those that are the same
 * for all are computed once. `width` is Part::width. */
void gvi_emit_instructions(gvi_text *text, const gvi_pass *pass, unsigned width);

#endif
