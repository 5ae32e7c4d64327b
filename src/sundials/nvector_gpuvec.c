#include "nvector_gpuvec.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

_Static_assert(sizeof(realtype) == sizeof(double), "SUNDIALS must be built with double precision");

/* What a vector shares with its clones. */
typedef struct {
    atomic_uint references;
    atomic_bool has_failed;
} shared_state;

typedef struct {
    gv_vec *vec; /* NULL in an empty clone */
    shared_state *shared;
} content;

gv_vec *N_VGetVector_GpuVec(N_Vector vector) {
    return vector ? ((content *)vector->content)->vec : NULL;
}

#define VEC(name) gv_arg_vec(#name, N_VGetVector_GpuVec(name))

/* Remembers a failure. Gives -1 if the vector or any clone has had one, and otherwise 0. */
static int note(N_Vector vector, gv_status status) {
    shared_state *shared = ((content *)vector->content)->shared;
    if (status != GV_OK) shared->has_failed = true;
    return shared->has_failed ? -1 : 0;
}

static realtype unless_failed(N_Vector vector, gv_status status, const double *result) {
    return note(vector, status) == 0 ? *result : (double)NAN;
}

#define RUN(z, source, ...) note(z, GV_EVAL(source, VEC(z), __VA_ARGS__))
#define RETURN(x, ...) \
    double result;     \
    return unless_failed(x, GV_EVAL(__VA_ARGS__, &result), &result)

static void destroy(N_Vector vector) {
    if (!vector) return;
    content *own = vector->content;
    if (own && own->shared && atomic_fetch_sub(&own->shared->references, 1) == 1) free(own->shared);
    if (own) gv_vec_free(own->vec);
    free(own);
    N_VFreeEmpty(vector);
}

static N_Vector make_empty(SUNContext context, shared_state *shared) {
    N_Vector made = N_VNewEmpty(context);
    content *own = made ? made->content = calloc(1, sizeof *own) : NULL;
    if (own) own->shared = shared ? shared : calloc(1, sizeof *shared);
    if (!own || !own->shared) return destroy(made), NULL;
    own->shared->references++;
    return made;
}

static N_Vector with_elements(N_Vector empty, gv_stream *stream, int rank, const size_t *shape) {
    if (empty &&
        gv_vec_create_shaped(&((content *)empty->content)->vec, stream, GV_F64, rank, shape) == GV_OK)
        return empty;
    return destroy(empty), NULL;
}

static N_Vector clone_empty(N_Vector model) {
    N_Vector made = make_empty(model->sunctx, ((content *)model->content)->shared);
    if (made) N_VCopyOps(model, made);
    return made;
}

static N_Vector clone_vector(N_Vector model) {
    const gv_vec *vec = N_VGetVector_GpuVec(model);
    return vec ? with_elements(clone_empty(model), gv_vec_stream(vec), gv_vec_rank(vec), gv_vec_shape(vec))
               : NULL;
}

static N_Vector_ID id_of(N_Vector x) {
    (void)x;
    return SUNDIALS_NVEC_CUSTOM;
}

static sunindextype length_of(N_Vector x) {
    return (sunindextype)gv_vec_length(N_VGetVector_GpuVec(x));
}

static void space_of(N_Vector x, sunindextype *reals, sunindextype *integers) {
    *reals = length_of(x);
    *integers = 1;
}

static void linear_sum(realtype a, N_Vector x, realtype b, N_Vector y, N_Vector z) {
    RUN(z, "z = a*x + b*y", a, VEC(x), b, VEC(y));
}

static void fill(realtype c, N_Vector z) {
    RUN(z, "z = c", c);
}

static void multiply(N_Vector x, N_Vector y, N_Vector z) {
    RUN(z, "z = x * y", VEC(x), VEC(y));
}

static void divide(N_Vector x, N_Vector y, N_Vector z) {
    RUN(z, "z = x / y", VEC(x), VEC(y));
}

static void scale(realtype c, N_Vector x, N_Vector z) {
    RUN(z, "z = c * x", c, VEC(x));
}

static void absolute(N_Vector x, N_Vector z) {
    RUN(z, "z = abs(x)", VEC(x));
}

static void invert(N_Vector x, N_Vector z) {
    RUN(z, "z = reciprocal(x)", VEC(x));
}

static void add_constant(N_Vector x, realtype b, N_Vector z) {
    RUN(z, "z = x + b", VEC(x), b);
}

static void compare(realtype c, N_Vector x, N_Vector z) {
    RUN(z, "z = abs(x) >= c", c, VEC(x));
}

static realtype dot(N_Vector x, N_Vector y) {
    RETURN(x, "result = sum(x * y)", VEC(x), VEC(y));
}

/* With MPI a rank may have no elements. */
static realtype max_norm(N_Vector x) {
    if (length_of(x) == 0) return 0;
    RETURN(x, "result = max(abs(x))", VEC(x));
}

static realtype least(N_Vector x) {
    if (length_of(x) == 0) return DBL_MAX;
    RETURN(x, "result = min(x)", VEC(x));
}

static realtype l1_norm(N_Vector x) {
    RETURN(x, "result = sum(abs(x))", VEC(x));
}

static realtype weighted_squares(N_Vector x, N_Vector w) {
    RETURN(x, "result = sum((x * w)**2)", VEC(x), VEC(w));
}

static realtype masked_squares(N_Vector x, N_Vector w, N_Vector id) {
    RETURN(x, "result = sum(id > 0 ? (x * w)**2 : 0)", VEC(x), VEC(w), VEC(id));
}

static realtype wrms_norm(N_Vector x, N_Vector w) {
    return sqrt(weighted_squares(x, w) / (double)length_of(x));
}

static realtype masked_wrms_norm(N_Vector x, N_Vector w, N_Vector id) {
    return sqrt(masked_squares(x, w, id) / (double)length_of(x));
}

static realtype weighted_l2_norm(N_Vector x, N_Vector w) {
    return sqrt(weighted_squares(x, w));
}

static realtype least_quotient(N_Vector x, N_Vector y) {
    const double none = DBL_MAX;
    if (length_of(x) == 0) return none;
    RETURN(x, "result = min(y != 0 ? x / y : none)", VEC(x), VEC(y), none);
}

static booleantype invert_and_test(N_Vector x, N_Vector z) {
    bool result = false;
    return RUN(z, "result = all(x != 0); z = x != 0 ? 1 / x : z", VEC(x), &result) == 0 && result;
}

static booleantype check_constraints(N_Vector c, N_Vector x, N_Vector m) {
    bool result = false;
    return RUN(m, "m = abs(c) > 1.5 && x*c <= 0 || abs(c) > 0.5 && x*c < 0; result = !any(m)", VEC(c), VEC(x),
               &result) == 0 &&
           result;
}

/* The stream fuses the steps of these two. */
static int linear_combination(int count, realtype *c, N_Vector *x, N_Vector z) {
    scale(c[0], x[0], z);
    for (int i = 1; i < count; i++) note(z, gv_axpy(N_VGetVector_GpuVec(z), c[i], N_VGetVector_GpuVec(x[i])));
    return note(z, GV_OK);
}

static int scale_and_add_each(int count, realtype *a, N_Vector x, N_Vector *y, N_Vector *z) {
    for (int i = 0; i < count; i++) linear_sum(a[i], x, 1, y[i], z[i]);
    return note(z[0], GV_OK);
}

/* The results are collected on the device, so that there is one wait. */
static int dot_with_each(int count, N_Vector x, N_Vector *ys, realtype *results) {
    gv_vec *all, *own;
    note(x, gv_vec_create(&all, gv_vec_stream(N_VGetVector_GpuVec(x)), GV_F64, (size_t)count));
    for (int i = 0; i < count; i++) {
        N_Vector y = ys[i];
        gv_vec_slice(&own, all, (size_t)i, 1, 1);
        note(x, GV_EVAL("own = sum(x * y)", own, VEC(x), VEC(y)));
        gv_vec_free(own);
    }
    const int status = note(x, gv_download(results, all, (size_t)count));
    gv_vec_free(all);
    return status;
}

static int buffer_size(N_Vector x, sunindextype *bytes) {
    *bytes = length_of(x) * (sunindextype)sizeof(realtype);
    return 0;
}

static int pack(N_Vector x, void *buffer) {
    return note(x, gv_download(buffer, N_VGetVector_GpuVec(x), (size_t)length_of(x)));
}

static int unpack(N_Vector x, void *buffer) {
    return note(x, gv_upload(N_VGetVector_GpuVec(x), buffer, (size_t)length_of(x)));
}

/* SUNDIALS makes the ops on arrays of vectors from these. */
static const struct _generic_N_Vector_Ops ops = {.nvgetvectorid = id_of,
                                                 .nvclone = clone_vector,
                                                 .nvcloneempty = clone_empty,
                                                 .nvdestroy = destroy,
                                                 .nvspace = space_of,
                                                 .nvgetlength = length_of,
                                                 .nvlinearsum = linear_sum,
                                                 .nvconst = fill,
                                                 .nvprod = multiply,
                                                 .nvdiv = divide,
                                                 .nvscale = scale,
                                                 .nvabs = absolute,
                                                 .nvinv = invert,
                                                 .nvaddconst = add_constant,
                                                 .nvdotprod = dot,
                                                 .nvmaxnorm = max_norm,
                                                 .nvwrmsnorm = wrms_norm,
                                                 .nvwrmsnormmask = masked_wrms_norm,
                                                 .nvmin = least,
                                                 .nvwl2norm = weighted_l2_norm,
                                                 .nvl1norm = l1_norm,
                                                 .nvcompare = compare,
                                                 .nvinvtest = invert_and_test,
                                                 .nvconstrmask = check_constraints,
                                                 .nvminquotient = least_quotient,
                                                 .nvlinearcombination = linear_combination,
                                                 .nvscaleaddmulti = scale_and_add_each,
                                                 .nvdotprodmulti = dot_with_each,
                                                 .nvdotprodlocal = dot,
                                                 .nvmaxnormlocal = max_norm,
                                                 .nvminlocal = least,
                                                 .nvl1normlocal = l1_norm,
                                                 .nvinvtestlocal = invert_and_test,
                                                 .nvconstrmasklocal = check_constraints,
                                                 .nvminquotientlocal = least_quotient,
                                                 .nvwsqrsumlocal = weighted_squares,
                                                 .nvwsqrsummasklocal = masked_squares,
                                                 .nvdotprodmultilocal = dot_with_each,
                                                 .nvbufsize = buffer_size,
                                                 .nvbufpack = pack,
                                                 .nvbufunpack = unpack};

N_Vector N_VNew_GpuVec(gv_stream *stream, int rank, const size_t *shape, SUNContext context) {
    N_Vector made = with_elements(make_empty(context, NULL), stream, rank, shape);
    if (!made || gv_stream_set_fusion(stream, 1) != GV_OK) return destroy(made), NULL;
    *made->ops = ops;
    return made;
}
