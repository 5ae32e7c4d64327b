/* A program's passes in words, for gv_explain. */
#ifndef GVI_RUNTIME_EXPLAIN_H
#define GVI_RUNTIME_EXPLAIN_H

#include "base/text.h"
#include "runtime/submit.h"

/* `bound` names the variables. */
void gvi_describe_passes(gvi_text *text, const gvi_program *program, const gvi_bound *bound, bool with_cuda);

#endif
