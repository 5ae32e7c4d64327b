#include "api/arguments.h"

#include <string.h>

#include "language/token.h"

_Static_assert((int)GV_MAX_ARGS == (int)GVI_MAX_VARIABLES, "the header gives the limit");

gv_arg gv_arg_vec(const char *name, gv_vec *vec) {
    return (gv_arg){name, GV_ARG_VEC, 0, {.ptr = vec}};
}

gv_arg gv_arg_const_vec(const char *name, const gv_vec *vec) {
    return (gv_arg){name, GV_ARG_CONST_VEC, 0, {.ptr = (void *)vec}};
}

gv_arg gv_arg_float(const char *name, double value) {
    return (gv_arg){name, GV_ARG_FLOAT, 0, {.f = value}};
}

gv_arg gv_arg_int(const char *name, int64_t value) {
    return (gv_arg){name, GV_ARG_INT, 0, {.i = value}};
}

gv_arg gv_arg_uint(const char *name, uint64_t value) {
    return (gv_arg){name, GV_ARG_UINT, 0, {.u = value}};
}

gv_arg gv_arg_complex(const char *name, double real, double imaginary) {
    gv_arg arg = {name, GV_ARG_COMPLEX, 0, {0}};
    memcpy(arg.as.wide, (double[]){real, imaginary}, sizeof arg.as.wide);
    return arg;
}

gv_arg gv_arg_bool(const char *name, int value) {
    return (gv_arg){name, GV_ARG_BOOL, 0, {.i = value}};
}

gv_arg gv_arg_out(const char *name, gv_dtype dtype, void *host_result) {
    return (gv_arg){name, GV_ARG_OUT, (int)dtype, {.ptr = host_result}};
}

gv_arg gv_arg_new(const char *name, gv_vec **vec) {
    return (gv_arg){name, GV_ARG_NEW, 0, {.ptr = (void *)vec}};
}

gv_arg gv_arg_range(gv_stream *stream, size_t n) {
    gv_arg range = {NULL, GV_ARG_RANGE, 0, {.ptr = stream}};
    range.as.wide[1] = n;
    return range;
}

/* GV_EVAL names an argument by its C text, which may be any expression. */
static gv_status refuse_name(const gv_arg *arg) {
    static const char *const makers[] = {[GV_ARG_VEC] = "vec",        [GV_ARG_CONST_VEC] = "const_vec",
                                         [GV_ARG_FLOAT] = "float",    [GV_ARG_INT] = "int",
                                         [GV_ARG_UINT] = "uint",      [GV_ARG_OUT] = "out",
                                         [GV_ARG_BOOL] = "bool",      [GV_ARG_NEW] = "new",
                                         [GV_ARG_COMPLEX] = "complex"};
    const char *last = "name";
    size_t length = strlen(last);
    for (const char *at = arg->name; *at && *at != '['; at++) {
        if (!gvi_name_length(at) || (at > arg->name && !strchr(">.*&( ", at[-1]))) continue;
        last = at;
        length = gvi_name_length(at);
    }
    return gvi_fail(GV_ERR_INVALID,
                    "'%.100s' is not a name of at most %d ASCII letters, digits and _; name it yourself, as "
                    "in gv_arg_%s(\"%.*s\", %s%.100s)",
                    arg->name, GVI_LONGEST_NAME, makers[arg->kind], (int)(length < 40 ? length : 40), last,
                    arg->kind == GV_ARG_OUT ? "dtype, " : "", arg->name);
}

static gv_status find_name(const gv_arg *arg, size_t position, const char **name) {
    if (!arg->name) return gvi_fail(GV_ERR_INVALID, "the name of args[%zu] is NULL", position);
    *name = arg->name;
    if ((arg->kind == GV_ARG_OUT || arg->kind == GV_ARG_NEW) && **name == '&')
        *name += 1 + strspn(*name + 1, " ");
    size_t length = gvi_name_length(*name);
    return length > 0 && length <= GVI_LONGEST_NAME && !(*name)[length] ? GV_OK : refuse_name(arg);
}

/* Leading axes of length 1 make no difference. */
static bool is_alike(const gvi_layout *a, const gvi_layout *b) {
    gvi_layout both = *a;
    return gvi_varying_axes(a) == gvi_varying_axes(b) && gvi_broadcast_shapes(&both, b);
}

void gvi_bind_vector(gvi_arguments *sorted, gvi_bound vector, unsigned number, unsigned imaginary) {
    sorted->wholes[number] = vector.vec;
    sorted->bound[number] = vector;
    if (!gvi_is_complex(vector.vec->view.dtype)) return;
    sorted->wholes[imaginary] = NULL;
    for (unsigned part = 0; part < 2; part++, number = imaginary) {
        sorted->parts[number] = gvi_complex_part(vector.vec, part);
        sorted->bound[number] = (gvi_bound){&sorted->parts[number], vector.name};
    }
}

static gv_status check_room(const gvi_arguments *sorted, gv_dtype dtype) {
    return sorted->variable_count + sorted->alias_count + gvi_is_complex(dtype) < GVI_MAX_VARIABLES
               ? GV_OK
               : gvi_refuse_more_parts();
}

/* Names for one view are one variable. */
static unsigned variable_for(gvi_arguments *sorted, gvi_bound vector) {
    const gvi_view *view = &vector.vec->view;
    for (unsigned i = 0; i < sorted->variable_count; i++) {
        const gv_vec *other = sorted->wholes[i];
        if (!other || other->view.operand.data != view->operand.data || other->view.dtype != view->dtype ||
            gvi_compare_views(&other->view, view) != GVI_COINCIDE ||
            !is_alike(&other->view.layout, &view->layout))
            continue;
        if (other->storage != vector.vec->storage) sorted->aliases[sorted->alias_count++] = vector;
        return i;
    }
    const unsigned number = sorted->variable_count;
    gvi_bind_vector(sorted, vector, number, number + 1);
    sorted->variable_count += 1U + gvi_is_complex(view->dtype);
    return number;
}

static void note_length(gvi_source *source, size_t length) {
    if (source->length_class == GVI_LENGTH_OTHER)
        source->is_flat &= length == source->length;
    else
        source->length = length;
    source->length_class = GVI_LENGTH_OTHER;
}

static gv_status bind_vector(gvi_arguments *sorted, gvi_binding *binding, const gv_vec *vec) {
    gvi_source *source = &sorted->source;
    GVI_TRY(gvi_require(vec, binding->name));
    GVI_TRY(check_room(sorted, vec->view.dtype));
    binding->dtype = (uint8_t)vec->view.dtype;
    binding->rank = (uint8_t)vec->view.layout.rank;
    binding->is_const |= vec->read_only;
    binding->number = (uint8_t)variable_for(sorted, (gvi_bound){vec, binding->name});
    binding->layout = &vec->view.layout;
    if (gvi_is_complex(binding->dtype)) binding->layout = &sorted->parts[binding->number].view.layout;
    if (vec->view.length == 1) {
        binding->kind = GVI_BINDS_SINGLE;
        if (source->length_class == GVI_LENGTH_UNKNOWN) source->length_class = GVI_LENGTH_ONE;
        return GV_OK;
    }
    binding->kind = GVI_BINDS_VECTOR;
    binding->varying_axes = binding->rank == 1 ? 1 : (uint8_t)gvi_varying_axes(binding->layout);
    source->is_flat &= binding->rank == 1;
    note_length(source, vec->view.length);
    return GV_OK;
}

static gv_status bind_output(gvi_arguments *sorted, gvi_binding *binding, const gv_arg *arg) {
    bool is_new = arg->kind == GV_ARG_NEW;
    GVI_TRY(gvi_require(arg->as.ptr, binding->name));
    if (!is_new && !gvi_dtype_valid((gv_dtype)arg->dtype))
        return gvi_fail(GV_ERR_TYPE, "the dtype of %s is %d, which is no gv_dtype", binding->name,
                        arg->dtype);
    for (unsigned i = 0; is_new && i < sorted->variable_count; i++)
        if (!sorted->bound[i].vec && sorted->outputs[i].as.ptr == arg->as.ptr)
            return gvi_fail(GV_ERR_INVALID, "%s and %s have one address, so a new vector would be lost",
                            sorted->bound[i].name, binding->name);
    binding->kind = is_new ? GVI_BINDS_NEW : GVI_BINDS_RESULT;
    binding->dtype = is_new ? GV_F64 : (uint8_t)arg->dtype;
    binding->number = (uint8_t)sorted->variable_count;
    GVI_TRY(check_room(sorted, binding->dtype));
    const gv_dtype dtype = gvi_part_dtype(binding->dtype);
    for (unsigned part = 0; part <= gvi_is_complex(binding->dtype); part++) {
        const unsigned number = sorted->variable_count++;
        sorted->bound[number] = (gvi_bound){sorted->wholes[number] = NULL, binding->name};
        sorted->outputs[number] = gv_arg_out(NULL, dtype, (char *)arg->as.ptr + part * gvi_size_of(dtype));
    }
    return GV_OK;
}

static gv_status bind(gvi_arguments *sorted, const gv_arg *arg, size_t position) {
    unsigned number = sorted->source.binding_count++;
    if (number == GVI_MAX_VARIABLES)
        return gvi_fail(GV_ERR_LIMIT, "more than %d names are bound; split the expression",
                        GVI_MAX_VARIABLES);
    gvi_binding *binding = &sorted->bindings[number];
    *binding = (gvi_binding){
        .kind = GVI_BINDS_SCALAR, .number = (uint8_t)number, .is_const = arg->kind == GV_ARG_CONST_VEC};
    GVI_TRY(find_name(arg, position, &binding->name));
    if (arg->kind == GV_ARG_VEC || arg->kind == GV_ARG_CONST_VEC)
        return bind_vector(sorted, binding, arg->as.ptr);
    if (arg->kind == GV_ARG_OUT || arg->kind == GV_ARG_NEW) return bind_output(sorted, binding, arg);
    if (arg->kind == GV_ARG_BOOL) {
        binding->dtype = GV_BOOL;
        sorted->scalars[number] = (gvi_value){.i32 = arg->as.i != 0};
    } else if (arg->kind == GV_ARG_COMPLEX) {
        binding->dtype = GV_C128;
        sorted->scalars[number].u64 = arg->as.wide[0];
        sorted->scalars[number + GVI_MAX_VARIABLES].u64 = arg->as.wide[1];
    } else {
        binding->dtype = arg->kind == GV_ARG_FLOAT ? GV_F64 : arg->kind == GV_ARG_INT ? GV_I64 : GV_U64;
        sorted->scalars[number].u64 = arg->as.u;
    }
    return GV_OK;
}

static gv_status bind_range(gvi_source *source, size_t length) {
    if (length > PTRDIFF_MAX / 2)
        return gvi_fail(GV_ERR_LIMIT, "the range has %zu elements, and its indices would overflow", length);
    note_length(source, length);
    source->has_range = true;
    source->length = length;
    if (length == 1) source->length_class = GVI_LENGTH_ONE;
    return GV_OK;
}

gv_status gvi_sort_arguments(gvi_arguments *sorted, const char *source, const gv_arg *args, size_t count) {
    GVI_TRY(gvi_require(source, "source"));
    if (count > 0) GVI_TRY(gvi_require(args, "args"));
    sorted->source = (gvi_source){.text = source,
                                  .bindings = sorted->bindings,
                                  .is_flat = true,
                                  .length = 1,
                                  .arguments = sorted->scalars};
    sorted->source.bytes = strnlen(source, GVI_MAX_SOURCE_BYTES + 1);
    sorted->range = NULL;
    sorted->variable_count = sorted->alias_count = 0;
    if (sorted->source.bytes > GVI_MAX_SOURCE_BYTES)
        return gvi_fail(GV_ERR_LIMIT, "the source is longer than %d bytes; split it into several calls",
                        GVI_MAX_SOURCE_BYTES);
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind < GV_ARG_VEC || args[i].kind > GV_ARG_COMPLEX)
            return gvi_fail(GV_ERR_INVALID, "the kind of args[%zu] is %d, which is no GV_ARG_ constant", i,
                            args[i].kind);
        if (args[i].kind == GV_ARG_RANGE && sorted->range)
            return gvi_fail(GV_ERR_INVALID, "args[%zu] is a second range", i);
        if (args[i].kind == GV_ARG_RANGE)
            sorted->range = &args[i];
        else
            GVI_TRY(bind(sorted, &args[i], i));
    }
    for (unsigned i = 0; i < sorted->alias_count; i++)
        sorted->bound[sorted->variable_count + i] = sorted->aliases[i];
    return sorted->range ? bind_range(&sorted->source, sorted->range->as.wide[1]) : GV_OK;
}

void gvi_clear_new_vectors(const gv_arg *args, size_t count) {
    for (size_t i = 0; args && i < count; i++)
        if (args[i].kind == GV_ARG_NEW && args[i].as.ptr) *(gv_vec **)args[i].as.ptr = NULL;
}
