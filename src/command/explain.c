/* gpuvec explain: what the library makes of an expression. */
#include <gpuvec.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"

/* Only the shapes of the arguments matter, so short vectors on the CPU stand in for the real ones. */
enum { STAND_IN_LENGTH = 2 };

static gv_dtype dtype_named(const char *name, size_t length) {
    for (gv_dtype dtype = GV_BOOL; gv_dtype_size(dtype); dtype++)
        if (strlen(gv_dtype_name(dtype)) == length && strncmp(gv_dtype_name(dtype), name, length) == 0)
            return dtype;
    return 0;
}

/* NAME:TYPE[:SHAPE]. It ends the name in place. */
static int read_binding(gv_arg *arg, char *binding, gv_stream *cpu) {
    static double unused_result;
    char *colon = strchr(binding, ':');
    const char *type = colon ? colon + 1 : "", *shape = type + strcspn(type, ":");
    gv_dtype dtype = dtype_named(type, (size_t)(shape - type));
    gv_vec *vec;
    if (strcmp(type, "float") == 0) {
        *arg = gv_arg_float(binding, 0);
    } else if (strcmp(type, "int") == 0) {
        *arg = gv_arg_int(binding, 0);
    } else if (strcmp(type, "uint") == 0) {
        *arg = gv_arg_uint(binding, 0);
    } else if (dtype && strcmp(shape, ":out") == 0) {
        *arg = gv_arg_out(binding, dtype, &unused_result);
    } else if (dtype && (!*shape || strcmp(shape, ":1") == 0)) {
        if (gv_vec_create(&vec, cpu, dtype, *shape ? 1 : STAND_IN_LENGTH) != GV_OK) return fail_library();
        *arg = gv_arg_vec(binding, vec);
    } else {
        return fail_usage("'%s' is not a binding such as x:f32, a:float, s:f32:1 or r:f64:out", binding);
    }
    if (colon) *colon = '\0';
    return EXIT_SUCCESS;
}

static int explain(gv_arg *args, int count, char **arguments, gv_stream *cpu) {
    const char *source = NULL;
    unsigned flags = 0;
    size_t bound = 0;
    args[bound++] = gv_arg_range(cpu, STAND_IN_LENGTH);
    for (int i = 0, status; i < count; i++) {
        if (strcmp(arguments[i], "--cuda") == 0)
            flags |= GV_EXPLAIN_CUDA;
        else if (strncmp(arguments[i], "--", 2) == 0)
            return fail_usage("explain has no option '%s'", arguments[i]);
        else if (!source)
            source = arguments[i];
        else if ((status = read_binding(&args[bound++], arguments[i], cpu)) != EXIT_SUCCESS)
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
