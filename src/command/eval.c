/* gpuvec eval: an expression on files. */
#include <errno.h>
#include <gpuvec.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../front_end.h"
#include "array_files.h"
#include "commands.h"
#include "npy.h"
#include "print.h"
#include "types.h"

enum { MAX_SOURCE = 65536, MAX_NAME = 127, BAR_WIDTH = 40 };

/* NAME[:DTYPE[:SHAPE]]=VALUE */
typedef struct {
    const char *name, *value;
    gv_shape_dtype given;
    bool is_output, is_implied;
    char bound_name[sizeof "output4294967295"];
    gv_vec *vec;
} binding;

/* A bound vector would convert every value that is assigned to it. So an output stays a temporary, and a line
 * that is added to the source stores its last value. */
typedef struct {
    char source[MAX_SOURCE + 2 + GV_MAX_ARGS * (2 * MAX_NAME + 16)];
    gv_name *names;
    binding bindings[GV_MAX_ARGS];
    gv_arg args[GV_MAX_ARGS];
    size_t count;
} call;

static bool is_printed(const binding *bound) {
    return bound->is_output && strcmp(bound->value, "-") == 0;
}

static int read_source(call *state, const char *path) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    const size_t length = file ? fread(state->source, 1, MAX_SOURCE + 1, file) : 0;
    const int error = !file || ferror(file) ? errno : 0;
    if (file && file != stdin) fclose(file);
    if (error) return fail("%s: %s", path, strerror(error));
    return strlen(state->source) == length ? EXIT_SUCCESS : fail("%s: it is not ASCII or UTF-8 text", path);
}

static bool read_scalar(gv_arg *arg, const char *name, const char *text) {
    char *end;
    errno = 0;
    *arg = gv_arg_int(name, strtoll(text, &end, 10));
    if (errno && *text != '-') errno = 0, *arg = gv_arg_uint(name, strtoull(text, &end, 10));
    if (errno || *end) *arg = gv_arg_float(name, strtod(text, &end));
    if (strcmp(text, "true") != 0 && strcmp(text, "false") != 0) return !*end;
    *arg = gv_arg_bool(name, *text == 't');
    return true;
}

/* A blank line comes first, so that a backslash at the end of the source cannot join the two. */
static void store_last_value(call *state, binding *output) {
    unsigned number = 0;
    do sprintf(output->bound_name, "output%u", number++);
    while (strstr(state->source, output->bound_name));
    sprintf(strchr(state->source, '\0'), "\n\noutput%u = %.*s", number - 1, MAX_NAME, output->name);
}

static int add_binding(call *state, const gv_name *name, const char *value, gv_shape_dtype given) {
    if (state->count == GV_MAX_ARGS) return fail("there are more than %d inputs and outputs", GV_MAX_ARGS);
    for (const binding *other = state->bindings; other < state->bindings + state->count; other++)
        if (other->name == name->name) return fail_usage("'%s' is given twice", name->name);
    gv_arg *arg = &state->args[state->count];
    binding *bound = &state->bindings[state->count++];
    *bound = (binding){name->name, value, given, !(name->flags & GV_NAME_INPUT),
                       .is_implied = name->flags & GV_NAME_IMPLIED};
    if (is_result_an_input(name)) return fail(RESULT_IS_AN_INPUT);
    if (!bound->is_output && name->flags & GV_NAME_OUTPUT)
        return fail("'%s' is an input, and those are never changed; assign to a new name, which may have the "
                    "same file",
                    name->name);
    if (!bound->is_output) {
        if (!given.dtype && read_scalar(arg, bound->name, value)) return EXIT_SUCCESS;
        if (strchr("+-0123456789", *value) && access(value, F_OK) != 0)
            return fail("'%s' is no file, and no scalar such as a=2.5, which takes no dtype", value);
        TRY(open_input(&bound->vec, value, given));
        *arg = gv_arg_const_vec(bound->name, bound->vec);
        return EXIT_SUCCESS;
    }
    if (given.rank) return fail_usage("'%s' is an output, which gets its shape from the source", name->name);
    if (!given.dtype && !is_printed(bound) && !is_npy_name(value))
        return fail_usage(
            "the source assigns '%s', so name a .npy file for it, or give a dtype for a raw one", name->name);
    if (bound->is_implied)
        strcpy(bound->bound_name, "result");
    else
        store_last_value(state, bound);
    *arg = gv_arg_new(bound->bound_name, &bound->vec);
    return EXIT_SUCCESS;
}

static int read_binding(call *state, char *text) {
    char *value = strchr(text, '=');
    if (!value || !value[1])
        return fail_usage("'%s' is not a binding such as x=in.npy, x:f32=raw.bin or a=2.5", text);
    *value++ = '\0';
    const char *spelling = strsep(&text, ":"), *dtype = strsep(&text, ":");
    gv_shape_dtype given = read_shape(text ? text : "");
    if (text && !given.rank) return fail_usage("'%s' is not a shape such as 480x640", text);
    if (dtype && !(given.dtype = dtype_named(dtype, strlen(dtype))))
        return fail_usage("'%s' is not a dtype such as f32 or u8", dtype);
    for (const gv_name *name = state->names; name->name; name++)
        if (strcmp(name->name, spelling) == 0) return add_binding(state, name, value, given);
    return fail("'%s' is given, but the source never uses it", spelling);
}

static int bind_printed_outputs(call *state) {
    const size_t given = state->count;
    for (const gv_name *name = state->names; name->name; name++) {
        bool is_wanted = is_default_output(name);
        for (size_t i = 0; i < given; i++) is_wanted &= state->bindings[i].name != name->name;
        if (is_wanted) TRY(add_binding(state, name, "-", (gv_shape_dtype){0}));
    }
    return EXIT_SUCCESS;
}

static int make_output(binding *bound, gv_shape_dtype array) {
    size_t bytes;
    if (bound->given.dtype) array.dtype = bound->given.dtype;
    if (!is_printed(bound)) return create_output(&bound->vec, bound->value, array);
    if (!count_bytes(&bytes, &array) || bytes > MAX_PRINTED * gv_dtype_size(array.dtype))
        return fail("'%s' has more than the %d elements that are printed; give it a file, as in %s=out.npy",
                    bound->name, MAX_PRINTED, bound->name);
    static _Alignas(16) char printed[GV_MAX_ARGS][MAX_PRINTED * 16], (*next)[MAX_PRINTED * 16] = printed;
    return wrap_array(&bound->vec, *next++, &array);
}

static int show_progress(size_t done, size_t total, void *last_percent) {
    const int percent = done == total ? 100 : (int)(100 * (double)done / (double)total);
    if (percent == *(int *)last_percent) return 0;
    *(int *)last_percent = percent;
    fprintf(stderr, "\r[%-*.*s] %3d%%", BAR_WIDTH, percent * BAR_WIDTH / 100,
            "########################################", percent);
    return 0;
}

static gv_status run_with_progress(const call *state) {
    int last_percent = -1;
    if (isatty(STDERR_FILENO)) gv_stream_set_progress(NULL, show_progress, &last_percent);
    gv_status status = gv_eval(state->source, state->args, state->count);
    if (status == GV_OK) status = gv_sync(NULL);
    gv_stream_set_progress(NULL, NULL, NULL);
    if (last_percent >= 0) fputs("\r\033[K", stderr);
    return status;
}

/* gv_eval_shape and gv_eval would each give the same warning. */
static void warn_once(gv_log_level level, const char *message, void *last) {
    if (level != GV_LOG_WARNING || (*(char **)last && strcmp(*(char **)last, message) == 0)) return;
    fprintf(stderr, "gpuvec: warning: %s\n", message);
    free(*(char **)last);
    *(char **)last = strdup(message);
}

static int evaluate(call *state, int count, char **arguments) {
    gv_shape_dtype shapes[GV_MAX_ARGS];
    if (gv_list_names(&state->names, state->source) != GV_OK) return fail_library();
    for (int i = 0; i < count; i++) TRY(read_binding(state, arguments[i]));
    TRY(bind_printed_outputs(state));
    if (gv_eval_shape(shapes, state->source, state->args, state->count) != GV_OK) return fail_library();
    for (size_t i = 0; i < state->count; i++) {
        if (!state->bindings[i].is_output) continue;
        TRY(make_output(&state->bindings[i], shapes[i]));
        state->args[i] = gv_arg_vec(state->bindings[i].bound_name, state->bindings[i].vec);
    }
    if (run_with_progress(state) != GV_OK) return fail_library();
    for (const binding *bound = state->bindings; bound < state->bindings + state->count; bound++)
        if (is_printed(bound)) TRY(print_array(bound->is_implied ? NULL : bound->name, bound->vec));
    return fflush(stdout) == 0 && !ferror(stdout) ? commit_outputs() : EXIT_FAILURE;
}

int run_eval(int count, char **arguments) {
    static call state;
    static char *last_warning;
    const int first_binding = count > 0 && strcmp(arguments[0], "-f") == 0 ? 2 : 1;
    if (count < first_binding)
        return fail_usage("'eval' needs a source, such as 'y = 2*x' x=in.npy y=out.npy");
    if (first_binding == 2)
        TRY(read_source(&state, arguments[1]));
    else
        snprintf(state.source, MAX_SOURCE + 2, "%s", arguments[0]);
    gv_set_log_callback(warn_once, (void *)&last_warning);
    gv_set_disk_cache(1);
    const int status = evaluate(&state, count - first_binding, arguments + first_binding);
    for (size_t i = 0; i < state.count; i++) gv_vec_free(state.bindings[i].vec);
    free(state.names);
    return status;
}
