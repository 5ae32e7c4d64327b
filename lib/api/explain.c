#include <stdlib.h>

#include "api/arguments.h"
#include "language/compile.h"
#include "runtime/explain.h"

static gv_status explain(char **explanation, const char *source, const gv_arg *args, size_t count,
                         unsigned flags) {
    GVI_TRY(gvi_require(explanation, "text"));
    *explanation = NULL;
    if (flags & ~(unsigned)GV_EXPLAIN_CUDA)
        return gvi_fail(GV_ERR_INVALID, "flags is %#x, but the only flag is GV_EXPLAIN_CUDA", flags);
    gvi_arguments sorted;
    GVI_TRY(gvi_sort_arguments(&sorted, source, args, count));
    gvi_text text = {0};
    gvi_program *program;
    gvi_append(&text, "Types\n");
    gv_status status = gvi_compile(&program, &sorted.source, &text);
    if (status != GV_OK) {
        free(text.characters);
        return status;
    }
    gvi_layout layouts[GVI_MAX_VARIABLES];
    gvi_call call = gvi_call_without_operands(program, &sorted, layouts);
    gvi_describe_passes(&text, &call, sorted.bound, flags & GV_EXPLAIN_CUDA);
    gvi_program_release(program);
    return gvi_take_text(&text, explanation);
}

gv_status gv_explain(char **text, const char *source, const gv_arg *args, size_t count, unsigned flags) {
    return gvi_finish(__func__, explain(text, source, args, count, flags));
}
