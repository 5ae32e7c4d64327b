/* What can be learnt of an expression without running it. */
#include <stdlib.h>
#include <string.h>

#include "api/shaped_call.h"
#include "language/compile.h"
#include "language/names.h"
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

static gv_status describe_new_vectors(gv_shape_dtype *shapes, gvi_program *program, gvi_arguments *sorted,
                                      const gv_arg *args) {
    gvi_shaped_call shaped;
    const gv_status status = gvi_start_shaped_call(&shaped, program, sorted);
    for (unsigned i = 0; status == GV_OK && i < sorted->source.binding_count; i++) {
        const gvi_binding *binding = &sorted->bindings[i];
        if (binding->kind != GVI_BINDS_NEW) continue;
        const gvi_layout layout = gvi_shape_of_new(&shaped.call, binding->number);
        gv_shape_dtype *shape = &shapes[i + (sorted->range && sorted->range <= args + i)];
        *shape = (gv_shape_dtype){gvi_dtype_of_new(program, binding->number), .rank = layout.rank};
        memcpy(shape->shape, layout.shape, (size_t)layout.rank * sizeof *shape->shape);
    }
    gvi_end_shaped_call(&shaped);
    return status;
}

static gv_status eval_shape(gv_shape_dtype *shapes, const char *source, const gv_arg *args, size_t count) {
    gvi_arguments sorted;
    gvi_program *program;
    GVI_TRY(gvi_require(shapes, "shapes"));
    GVI_TRY(gvi_sort_arguments(&sorted, source, args, count));
    GVI_TRY(gvi_compile(&program, &sorted.source, NULL));
    const gv_status status =
        program->has_shapes ? describe_new_vectors(shapes, program, &sorted, args) : GV_OK;
    gvi_program_release(program);
    return status;
}

gv_status gv_eval_shape(gv_shape_dtype *shapes, const char *source, const gv_arg *args, size_t count) {
    gvi_clear_new_vectors(args, count);
    return gvi_finish(__func__, eval_shape(shapes, source, args, count));
}

static gv_status list_names(gv_name **names, const char *source) {
    gvi_arguments sorted;
    GVI_TRY(gvi_require(names, "names"));
    *names = NULL;
    GVI_TRY(gvi_sort_arguments(&sorted, source, NULL, 0)); /* which checks the source */
    return gvi_list_names(names, source);
}

gv_status gv_list_names(gv_name **names, const char *source) {
    return gvi_finish(__func__, list_names(names, source));
}
