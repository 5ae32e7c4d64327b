#include "api/arguments.h"

#include <string.h>

#include "language/compile.h"
#include "language/token.h"
#include "runtime/vector.h"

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

gv_arg gv_arg_bool(const char *name, int value) {
    return (gv_arg){name, GV_ARG_BOOL, 0, {.i = value}};
}

gv_arg gv_arg_out(const char *name, gv_dtype dtype, void *host_result) {
    return (gv_arg){name, GV_ARG_OUT, (int)dtype, {.ptr = host_result}};
}

gv_arg gv_arg_range(gv_stream *stream, size_t n) {
    gv_arg range = {NULL, GV_ARG_RANGE, 0, {.ptr = stream}};
    range.as.wide[1] = n;
    return range;
}

/* GV_EVAL names an argument by its C text, which may be any expression. */
static gv_status refuse_name(const gv_arg *arg) {
    static const char *const makers[] = {
        [GV_ARG_VEC] = "vec",  [GV_ARG_CONST_VEC] = "const_vec", [GV_ARG_FLOAT] = "float",
        [GV_ARG_INT] = "int",  [GV_ARG_UINT] = "uint",           [GV_ARG_OUT] = "out",
        [GV_ARG_BOOL] = "bool"};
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
    if (arg->kind == GV_ARG_OUT && **name == '&') *name += 1 + strspn(*name + 1, " ");
    size_t length = gvi_name_length(*name);
    return length > 0 && length <= GVI_LONGEST_NAME && !(*name)[length] ? GV_OK : refuse_name(arg);
}

static bool can_broadcast(const gvi_layout *a, const gvi_layout *b) {
    gvi_layout both = *a;
    return gvi_broadcast_shapes(&both, b);
}

/* Leading axes of length 1 make no difference. */
static bool is_alike(const gvi_layout *a, const gvi_layout *b) {
    return gvi_varying_axes(a) == gvi_varying_axes(b) && can_broadcast(a, b);
}

/* Names for one view are one variable. */
static unsigned variable_for(gvi_arguments *sorted, gvi_bound vector) {
    const gvi_view *view = &vector.vec->view;
    for (unsigned i = 0; i < sorted->variable_count; i++) {
        const gv_vec *other = sorted->bound[i].vec;
        if (!other || other->view.operand.data != view->operand.data || other->view.dtype != view->dtype ||
            gvi_compare_views(&other->view, view) != GVI_COINCIDE ||
            !is_alike(&other->view.layout, &view->layout))
            continue;
        if (other->storage != vector.vec->storage) sorted->aliases[sorted->alias_count++] = vector;
        return i;
    }
    sorted->bound[sorted->variable_count] = vector;
    return sorted->variable_count++;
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
    if (arg->kind == GV_ARG_VEC || arg->kind == GV_ARG_CONST_VEC) {
        const gv_vec *vec = arg->as.ptr;
        GVI_TRY(gvi_require(vec, binding->name));
        binding->kind = vec->view.length == 1 ? GVI_BINDS_SINGLE : GVI_BINDS_VECTOR;
        binding->dtype = (uint8_t)vec->view.dtype;
        binding->layout = &vec->view.layout;
        binding->varying_axes = vec->view.length != 1;
        if (binding->layout->rank > 1 && binding->varying_axes) {
            binding->varying_axes = (uint8_t)gvi_varying_axes(binding->layout);
            sorted->source.is_multidimensional = true;
        }
        binding->is_const |= vec->read_only;
        binding->number = (uint8_t)variable_for(sorted, (gvi_bound){vec, binding->name});
    } else if (arg->kind == GV_ARG_OUT) {
        GVI_TRY(gvi_require(arg->as.ptr, binding->name));
        if (!gvi_dtype_valid((gv_dtype)arg->dtype))
            return gvi_fail(GV_ERR_TYPE, "the dtype of %s is %d, which is no gv_dtype", binding->name,
                            arg->dtype);
        binding->kind = GVI_BINDS_RESULT;
        binding->dtype = (uint8_t)arg->dtype;
        binding->number = (uint8_t)sorted->variable_count++;
        sorted->bound[binding->number] = (gvi_bound){NULL, binding->name};
        sorted->outputs[binding->number] = arg;
    } else if (arg->kind == GV_ARG_BOOL) {
        binding->dtype = GV_BOOL;
        sorted->scalars[number] = (gvi_value){.i32 = arg->as.i != 0};
    } else {
        binding->dtype = arg->kind == GV_ARG_FLOAT ? GV_F64 : arg->kind == GV_ARG_INT ? GV_I64 : GV_U64;
        sorted->scalars[number].u64 = arg->as.u;
    }
    return GV_OK;
}

/* A mistake in the source comes first, since it may be why these vectors are bound together. It is looked for
 * as if they all had one axis. */
GVI_RARE static gv_status check_source_alone(gvi_arguments *sorted) {
    gvi_source source = sorted->source;
    source.length = GVI_LENGTH_OTHER;
    source.varying_axes = 1;
    source.is_multidimensional = false;
    for (gvi_binding *binding = sorted->bindings; binding < sorted->bindings + source.binding_count;
         binding++)
        binding->varying_axes = binding->kind == GVI_BINDS_VECTOR;
    gv_status status = gvi_compile(NULL, &source, NULL);
    return status == GV_ERR_SYNTAX || status == GV_ERR_TYPE ? status : GV_OK;
}

GVI_RARE static gv_status refuse_shapes(gvi_arguments *sorted, const gvi_bound *vector) {
    const gvi_layout *own = &vector->vec->view.layout, *theirs = &sorted->shape;
    const char *name = "the range";
    for (const gvi_bound *other = sorted->bound; other < vector && !sorted->range; other++) {
        if (!other->vec || can_broadcast(own, &other->vec->view.layout)) continue;
        name = other->name;
        theirs = &other->vec->view.layout;
        break;
    }
    GVI_TRY(check_source_alone(sorted));
    if (own->rank <= 1 && theirs->rank <= 1)
        return gvi_fail(GV_ERR_LENGTH,
                        "%s has %zu elements, but %s has %zu; the vectors of a call have one length, or 1",
                        vector->name, gvi_count_elements(own), name, gvi_count_elements(theirs));
    return gvi_fail(
        GV_ERR_LENGTH,
        "%s has shape %s, but %s has shape %s; from the last axis back, their lengths must be equal%s",
        vector->name, gvi_format_shape(own).text, name, gvi_format_shape(theirs).text,
        sorted->range ? "" : " or 1");
}

/* A range sets the shape. Without one, each vector may widen it. */
__attribute__((noinline)) static gv_status broadcast_shapes(gvi_arguments *sorted) {
    gvi_layout *shape = &sorted->shape;
    for (const gvi_bound *vector = sorted->bound; vector < sorted->bound + sorted->variable_count; vector++) {
        if (!vector->vec || vector->vec->view.length == 1) continue;
        gvi_layout own = vector->vec->view.layout;
        if (!(sorted->range ? gvi_broadcast_to(&own, shape) : gvi_broadcast_shapes(shape, &own)))
            return refuse_shapes(sorted, vector);
    }
    if (gvi_check_shape(GV_I16, shape) != GV_OK) /* the same bound as a range has */
        return gvi_fail(GV_ERR_LIMIT, "the vectors broadcast to the shape %s, whose indices would overflow",
                        gvi_format_shape(shape).text);
    sorted->length = gvi_count_elements(shape);
    sorted->source.varying_axes = (uint8_t)gvi_varying_axes(shape);
    return GV_OK;
}

/* The same for one axis, where it is worth being quick. */
static gv_status broadcast_lengths(gvi_arguments *sorted) {
    for (const gvi_bound *vector = sorted->bound; vector < sorted->bound + sorted->variable_count; vector++) {
        if (!vector->vec || vector->vec->view.length == sorted->length || vector->vec->view.length == 1)
            continue;
        if (sorted->length != 1 || sorted->range) return refuse_shapes(sorted, vector);
        sorted->shape.shape[0] = sorted->length = vector->vec->view.length;
    }
    sorted->source.varying_axes = sorted->length != 1;
    return GV_OK;
}

static bool has_vector(const gvi_arguments *sorted) {
    for (unsigned i = 0; i < sorted->variable_count; i++)
        if (sorted->bound[i].vec) return true;
    return false;
}

static gv_status find_shape(gvi_arguments *sorted) {
    sorted->shape.rank = 1;
    sorted->shape.shape[0] = sorted->length = sorted->range ? sorted->range->as.wide[1] : 1;
    if (sorted->length > PTRDIFF_MAX / 2)
        return gvi_fail(GV_ERR_LIMIT, "the range has %zu elements, and its indices would overflow",
                        sorted->length);
    GVI_TRY(sorted->source.is_multidimensional ? broadcast_shapes(sorted) : broadcast_lengths(sorted));
    sorted->source.length = sorted->length != 1                   ? GVI_LENGTH_OTHER
                            : sorted->range || has_vector(sorted) ? GVI_LENGTH_ONE
                                                                  : GVI_LENGTH_UNKNOWN;
    return GV_OK;
}

gv_status gvi_sort_arguments(gvi_arguments *sorted, const char *source, const gv_arg *args, size_t count) {
    GVI_TRY(gvi_require(source, "source"));
    if (count > 0) GVI_TRY(gvi_require(args, "args"));
    sorted->source = (gvi_source){.text = source, .bindings = sorted->bindings, .shape = &sorted->shape};
    sorted->source.bytes = strnlen(source, GVI_MAX_SOURCE_BYTES + 1);
    sorted->range = NULL;
    sorted->variable_count = sorted->alias_count = 0;
    if (sorted->source.bytes > GVI_MAX_SOURCE_BYTES)
        return gvi_fail(GV_ERR_LIMIT, "the source is longer than %d bytes; split it into several calls",
                        GVI_MAX_SOURCE_BYTES);
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind < GV_ARG_VEC || args[i].kind > GV_ARG_BOOL)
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
    return find_shape(sorted);
}

gvi_call gvi_call_without_operands(gvi_program *program, const gvi_arguments *sorted, gvi_layout *layouts) {
    gvi_call call = {.program = program, .length = sorted->length};
    gvi_list_layouts(layouts, sorted->bound, sorted->variable_count);
    return call;
}
