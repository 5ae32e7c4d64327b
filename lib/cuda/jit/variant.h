/* Generated kernels for passes that are not plain. Each kind has an emitter, which picks a variant of its
 * kernel for a call and writes that as CUDA C++. Lengths and steps are parameters, so calls of one class
 * share a variant. None of this needs a GPU. */
#ifndef GVI_CUDA_JIT_VARIANT_H
#define GVI_CUDA_JIT_VARIANT_H

#include "backend/backend.h"
#include "base/text.h"
#include "cuda/kernels/shaped_parameters.h"

enum { GVI_MAX_VARIANT_OPERANDS = 96, GVI_MAX_PARAMETER_WORDS = 4096 / sizeof(gvi_u64) };

/* When a kernel that runs many rounds of a loop writes an operand to memory. */
typedef enum {
    GVI_STORED_BY_PASS, /* as any other kernel does */
    GVI_STORED_EACH_ROUND,
    GVI_STORED_AT_END,
    GVI_NEVER_STORED
} gvi_storing;

/* Axes are numbered as the kernel has them, from its outermost. */
typedef struct {
    uint8_t constant_axes; /* a bit for each along which the step is 0 */
    uint8_t unit_axis;     /* the last along which the step is 1, or GVI_NO_AXIS */
    bool is_aligned;       /* along that axis, each pack of the kernel's width can move as one */
    /* Only the kernels of loop_kernel.h have these. */
    uint8_t held;    /* the registers that stand for it, counted from 1 */
    uint8_t storing; /* a gvi_storing */
    int8_t shift[2]; /* from the elements that the thread holds */
} gvi_operand_class;

/* With its passes, this is all that a kernel's text depends on. Variants compare as bytes. The operands and
 * scalars of several passes are numbered on from those of the pass before. */
typedef struct gvi_variant {
    const struct gvi_emitter *emitter;
    uint8_t pass_count, rank, outer_rank, operand_count;
    bool has_short_domain;  /* whose indices fit in 31 bits, with room for a tile beyond its end */
    bool has_short_indices; /* gvi_indices_fit_i32. gvi_configure leaves it false, which is always safe */
    uint8_t options[38];    /* the emitter's own, such as a size class */
    gvi_operand_class operands[GVI_MAX_VARIANT_OPERANDS];
} gvi_variant;

typedef struct {
    unsigned blocks, threads, shared_bytes;
    gvi_u64 grid[GVI_GRID_WORDS]; /* the emitter's own struct, which its kernel gets as parameters.grid */
} gvi_variant_launch;

/* How one call runs some of its passes. */
typedef struct {
    const gvi_call *call;
    const gvi_pass *first;
    const gvi_domain *domain;   /* that of the first pass; the others' follow it */
    uint8_t order[GV_MAX_RANK]; /* the domain's axis behind each of the kernel's */
    unsigned lead; /* elements before the start of the kernel's last axis, where its packs start */
    gvi_tiling
        tiling; /* unless 0, its grid is a gvi_generated_header for these tiles, as a plain pass's is */
    gvi_variant variant;
    unsigned launch_count;
    gvi_variant_launch launches[4];
    size_t workspace_bytes; /* of device memory, which keeps nothing between calls */
} gvi_configuration;

typedef struct {
    unsigned sm_count, max_shared_bytes;
    bool has_clusters, has_cooperative_launch;
    bool has_spare_memory; /* for a workspace that only makes a kernel faster */
} gvi_card;

typedef struct gvi_emitter {
    /* False if its kernels don't suit. The configuration comes with one pass, one launch and the domain's
     * order of axes. The domain is not empty. It runs twice for each call, and must answer alike. */
    bool (*configure)(gvi_configuration *configuration, gvi_card card);
    void (*emit)(gvi_text *text, const gvi_pass *first, const gvi_variant *variant);
} gvi_emitter;

/* False if the emitter does not suit the pass, or the kernel's parameters would not fit. */
bool gvi_configure(gvi_configuration *configuration, const gvi_emitter *emitter, const gvi_call *call,
                   const gvi_pass *first, gvi_card card);

/* That of the first element of one of the first pass's operands, as far as alignment goes. */
uintptr_t gvi_operand_address(const gvi_configuration *configuration, unsigned operand);

/* Fills the variant's operands, once its passes and the order of axes are set. Packs are `width` elements and
 * start at multiples of that. A call with no operands is taken to have aligned vectors. */
bool gvi_classify_operands(gvi_configuration *configuration, unsigned width);

/* Writes the includes, `struct Parameters`, and a type OperandN for each operand. `header` is in kernels/,
 * and declares `grid_type`. */
void gvi_emit_preamble(gvi_text *text, const gvi_pass *first, const gvi_variant *variant, const char *header,
                       const char *grid_type);

/* The same with no includes. */
void gvi_emit_parameters(gvi_text *text, const gvi_pass *first, const gvi_variant *variant,
                         const char *grid_type);

size_t gvi_count_parameter_words(const gvi_configuration *configuration);

/* Reductions that give one value have them, after all the other parameters. */
static inline unsigned gvi_count_epilogues(const gvi_pass *first) {
    return first->kind == GVI_PASS_ROWS ? 0 : first->reduction_count;
}

/* The parameters between the grid and the epilogues. Gives their end. */
gvi_u64 *gvi_write_shaped_words(const gvi_configuration *configuration, gvi_value *cells, gvi_value *results,
                                gvi_u64 *words);

#endif
