/* A program's passes in words, for gv_explain. */
#ifndef GVI_RUNTIME_EXPLAIN_H
#define GVI_RUNTIME_EXPLAIN_H

#include "base/text.h"
#include "runtime/submit.h"

/* The call needs no operands, and `bound` names its variables. */
void gvi_describe_passes(gvi_text *text, const gvi_call *call, const gvi_bound *bound, bool with_cuda);

#endif
