#include <stdlib.h>

#include "api/shaped_call.h"
#include "language/compile.h"
#include "runtime/explain.h"

static gv_status describe_passes(gvi_text *text, gvi_program *program, gvi_arguments *sorted,
                                 bool with_cuda) {
    if (!program->has_shapes) {
        gvi_describe_passes(text, &(gvi_call){program, .length = sorted->source.length}, sorted->bound,
                            with_cuda);
        return GV_OK;
    }
    gvi_shaped_call shaped;
    gv_status status = gvi_start_shaped_call(&shaped, program, sorted);
    if (status == GV_OK) status = gvi_add_domains(&shaped);
    if (status == GV_OK) gvi_describe_passes(text, &shaped.call, sorted->bound, with_cuda);
    gvi_end_shaped_call(&shaped);
    return status;
}

static gv_status explain(char **explanation, const char *source, const gv_arg *args, size_t count,
                         unsigned flags) {
    GVI_TRY(gvi_require(explanation, "text"));
    *explanation = NULL;
    if (flags & ~(unsigned)GV_EXPLAIN_CUDA)
        return gvi_fail(GV_ERR_INVALID, "flags is %#x, but the only flag is GV_EXPLAIN_CUDA", flags);
    gvi_arguments sorted;
    GVI_TRY(gvi_sort_arguments(&sorted, source, args, count));
    gvi_text text = {0};
    gvi_program *program = NULL;
    gvi_append(&text, "Types\n");
    gv_status status = gvi_compile(&program, &sorted.source, &text);
    if (status == GV_OK) status = describe_passes(&text, program, &sorted, flags & GV_EXPLAIN_CUDA);
    gvi_program_release(program);
    if (status == GV_OK) return gvi_take_text(&text, explanation);
    free(text.characters);
    return status;
}

gv_status gv_explain(char **text, const char *source, const gv_arg *args, size_t count, unsigned flags) {
    gvi_clear_new_vectors(args, count);
    return gvi_finish(__func__, explain(text, source, args, count, flags));
}
