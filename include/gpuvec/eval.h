/* Fused expressions. Include <gpuvec.h> rather than this part. docs/expressions.md describes the language. */
#ifndef GPUVEC_EVAL_H
#define GPUVEC_EVAL_H

#include "shape.h"

GV_BEGIN_DECLS

/* The kinds of gv_arg, with the member of `as` that each uses. */
enum {
    GV_ARG_VEC = 1,   /* ptr */
    GV_ARG_CONST_VEC, /* ptr */
    GV_ARG_FLOAT,     /* f */
    GV_ARG_INT,       /* i */
    GV_ARG_UINT,      /* u */
    GV_ARG_OUT,       /* ptr, with `dtype` */
    GV_ARG_RANGE,     /* ptr is the stream, and wide[1] the length */
    GV_ARG_BOOL,      /* i */
    GV_ARG_NEW,       /* ptr is a gv_vec ** */
    GV_ARG_COMPLEX    /* wide has the bits of the two parts, as doubles */
};

enum { GV_MAX_ARGS = 64 }; /* names that one call may bind; a complex vector or result counts twice */

/* A name of an expression, and what it stands for. The functions below make them. */
typedef struct {
    const char *name; /* borrowed for the call */
    int kind;
    int dtype;
    union {
        void *ptr;
        double f;
        int64_t i;
        uint64_t u;
        uint64_t wide[2];
    } as;
} gv_arg;

GV_API gv_arg gv_arg_vec(const char *name, gv_vec *vec);
GV_API gv_arg gv_arg_const_vec(const char *name, const gv_vec *vec); /* assigning to it is an error */

/* Scalars take the type of what they meet. A new value never causes another compilation. */
GV_API gv_arg gv_arg_float(const char *name, double value);
GV_API gv_arg gv_arg_int(const char *name, int64_t value);
GV_API gv_arg gv_arg_uint(const char *name, uint64_t value);
GV_API gv_arg gv_arg_complex(const char *name, double real, double imaginary);

/* A scalar of dtype bool, like a comparison's result. Any value but 0 is true. */
GV_API gv_arg gv_arg_bool(const char *name, int value);

/* One value for the host. A call that has one waits for it. */
GV_API gv_arg gv_arg_out(const char *name, gv_dtype dtype, void *host_result);

/* The call makes this vector, contiguous, on its own stream, with the shape and dtype of what is last
 * assigned to it. The caller frees it. After any failure but GV_ERR_INDEX, and from gv_prepare and
 * gv_explain, `*vec` is NULL. */
GV_API gv_arg gv_arg_new(const char *name, gv_vec **vec);

/* The length for index() and the generators where no vector gives it, and the stream where none is bound. */
GV_API gv_arg gv_arg_range(gv_stream *stream, size_t n);

/* Runs statements such as "y = a*x + b; s = sum(y)" in as few passes over memory as their reductions allow.
 * The vectors may have any dtypes, and shapes, which broadcast as in NumPy. One that is assigned may be the
 * same view as another, but must not overlap it otherwise. The call is queued on the stream of the first
 * vector in `args` that is assigned, else of the first vector. An index array that is out of range gives
 * GV_ERR_INDEX, from this call or from the stream's next one that waits. GV_EVAL is the short way to call
 * this. */
GV_API gv_status gv_eval(const char *source, const gv_arg *args, size_t count);

/* Checks the same call and waits for its kernels to compile, but runs nothing. They serve every length, but
 * only a call on short vectors compiles the single-block kernel, and a shape may need the kernels of its size
 * class. Where they cannot be compiled it still succeeds, and logs why. */
GV_API gv_status gv_prepare(const char *source, const gv_arg *args, size_t count);

/* Describes the same call's types, passes and memory traffic, and with GV_EXPLAIN_CUDA its generated kernels.
 * It does not look at where the vectors are. The text is for people, and its form may change. Free it with
 * free(). */
enum { GV_EXPLAIN_CUDA = 1 };
GV_API gv_status gv_explain(char **text, const char *source, const gv_arg *args, size_t count,
                            unsigned flags);

typedef struct {
    gv_dtype dtype;
    int rank;
    size_t shape[GV_MAX_RANK];
} gv_shape_dtype;

/* Checks the same call, and runs nothing. For each args[i] that is a new vector, shapes[i] gets the dtype and
 * shape that it would have. `shapes` has room for `count`, and its other entries are left alone. */
GV_API gv_status gv_eval_shape(gv_shape_dtype *shapes, const char *source, const gv_arg *args, size_t count);

enum {
    GV_NAME_INPUT = 1,  /* it is read before it is assigned, so it must be bound unless it is a constant */
    GV_NAME_OUTPUT = 2, /* nothing reads its last value, which is lost unless it is bound */
    GV_NAME_IMPLIED = 4 /* it is `result`, which must be bound, since an expression alone is assigned to it */
};

typedef struct {
    const char *name;
    unsigned flags; /* 0 for a temporary */
} gv_name;

/* Lists the names that a source uses, but for its functions' own, in the order of their first appearance. It
 * is for programs that run their users' sources. A NULL name ends the list. Free it with free(). */
GV_API gv_status gv_list_names(gv_name **names, const char *source);

/* When passes without a built-in kernel are compiled, for the whole process. It never changes a result. The
 * mode starts as $GV_JIT: auto, always or never. */
typedef enum GV_GROWS_ {
    GV_JIT_AUTO,   /* once a pass is hot, while calls go on interpreting it */
    GV_JIT_ALWAYS, /* on first use, which then waits */
    GV_JIT_NEVER
} gv_jit_mode;

GV_API gv_status gv_set_jit(gv_jit_mode mode);
GV_API gv_jit_mode gv_get_jit(void);

/* Whether compiled kernels are kept on disk for later processes, under the user's cache folder. It is off at
 * first. Setting $GV_CACHE_DIR keeps them in that folder, and overrides this. */
GV_API void gv_set_disk_cache(int enabled);

/* How many kernels this process has compiled. Those from the disk cache don't count. */
GV_API size_t gv_compile_count(void);

typedef enum GV_GROWS_ {
    GV_BODY_CPU = 1,
    GV_BODY_DIRECT = 2,
    GV_BODY_INTERPRETER = 4,
    GV_BODY_GENERATED = 8
} gv_body;

/* For the last op, reduction, expression or plan that this thread ran: the gv_body of each of its passes,
 * ORed together, and its kernel launches. A plan is one launch; on the CPU each pass counts as one. */
GV_API unsigned gv_last_bodies(void);
GV_API size_t gv_last_launches(void);

GV_END_DECLS

#endif
