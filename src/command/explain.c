/* gpuvec explain: what the library makes of an expression. */
#include <gpuvec.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "types.h"

/* Only the shapes of the arguments matter, so vectors on the CPU that are never touched stand in for the real
 * ones. Where no binding gives a length, any but 1 will do. */
enum { STAND_IN_LENGTH = 2 };

/* The first shape in the bindings whose lengths are not all 1. Vectors that are given no shape get it. */
static gv_shape_dtype find_default_shape(int count, char **arguments) {
    for (int i = 0; i < count; i++) {
        const char *colon = strrchr(arguments[i], ':');
        gv_shape_dtype given = colon && !strchr(arguments[i], '=') && !strstr(arguments[i], ":int:")
                                   ? read_shape(colon + 1)
                                   : (gv_shape_dtype){0};
        for (int axis = 0; axis < given.rank; axis++)
            if (given.shape[axis] != 1) return given;
    }
    return (gv_shape_dtype){0};
}

static bool read_integer(const char *text, int64_t *value) {
    char *end;
    *value = strtoll(text, &end, 10);
    return end != text && !*end;
}

/* NAME:TYPE[:SHAPE]. It ends the name in place. */
static int read_binding(gv_arg *arg, char *binding, gv_shape_dtype usual, gv_stream *cpu) {
    static double unused_result;
    static gv_vec *never_made[GV_MAX_ARGS + 1];
    static size_t new_count;
    int64_t value = 0;
    char *colon = strchr(binding, ':');
    const char *type = colon ? colon + 1 : "", *rest = type + strcspn(type, ":");
    gv_dtype dtype = dtype_named(type, (size_t)(rest - type));
    gv_shape_dtype wanted = *rest ? read_shape(rest + 1) : usual;
    gv_vec *vec;
    if (strcmp(type, "float") == 0) {
        *arg = gv_arg_float(binding, 0);
    } else if (strcmp(type, "int") == 0 ||
               (strncmp(type, "int:", 4) == 0 && read_integer(rest + 1, &value))) {
        *arg = gv_arg_int(binding, value);
    } else if (strcmp(type, "new") == 0) {
        *arg = gv_arg_new(binding, &never_made[new_count++ % (GV_MAX_ARGS + 1)]);
    } else if (strcmp(type, "uint") == 0) {
        *arg = gv_arg_uint(binding, 0);
    } else if (dtype && strcmp(rest, ":out") == 0) {
        *arg = gv_arg_out(binding, dtype, &unused_result);
    } else if (dtype && wanted.rank > 0) {
        if (gv_vec_create_shaped(&vec, cpu, dtype, wanted.rank, wanted.shape) != GV_OK) return fail_library();
        *arg = gv_arg_vec(binding, vec);
    } else {
        return fail_usage("'%s' is not a binding such as x:f32, m:f32:64x4096, a:float or r:f64:out",
                          binding);
    }
    if (colon) *colon = '\0';
    return EXIT_SUCCESS;
}

static int explain(gv_arg *args, int count, char **arguments, gv_stream *cpu) {
    const char *source = NULL;
    unsigned flags = 0;
    size_t bound = 0;
    gv_shape_dtype usual = find_default_shape(count, arguments);
    if (usual.rank == 0) {
        usual = (gv_shape_dtype){.rank = 1, .shape = {STAND_IN_LENGTH}};
        args[bound++] = gv_arg_range(cpu, STAND_IN_LENGTH);
    }
    for (int i = 0, status; i < count; i++) {
        if (strcmp(arguments[i], "--cuda") == 0)
            flags |= GV_EXPLAIN_CUDA;
        else if (strncmp(arguments[i], "--", 2) == 0)
            return fail_usage("explain has no option '%s'", arguments[i]);
        else if (!source)
            source = arguments[i];
        else if ((status = read_binding(&args[bound++], arguments[i], usual, cpu)) != EXIT_SUCCESS)
            return status;
    }
    if (!source) return fail_usage("'explain' needs an expression, such as 'y = a*x' x:f32 y:f32 a:float");
    char *text;
    if (gv_explain(&text, source, args, bound, flags) != GV_OK) return fail_library();
    fputs(text, stdout);
    free(text);
    return EXIT_SUCCESS;
}

int run_explain(int count, char **arguments) {
    gv_stream *cpu;
    if (gv_stream_create(&cpu, GV_DEVICE_CPU) != GV_OK) return fail_library();
    gv_arg *args = calloc((size_t)count + 1, sizeof *args);
    int status = args ? explain(args, count, arguments, cpu) : (perror("gpuvec"), EXIT_FAILURE);
    for (int i = 0; args && i <= count; i++)
        if (args[i].kind == GV_ARG_VEC) gv_vec_free(args[i].as.ptr);
    free(args);
    gv_stream_free(cpu);
    return status;
}
