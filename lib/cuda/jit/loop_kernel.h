/* What the kernels that run many rounds of a loop over whole arrays have in common. Their parameters are a
 * gvi_loop_header, and then each pass's. They keep some operands in registers from pass to pass. */
#ifndef GVI_CUDA_JIT_LOOP_KERNEL_H
#define GVI_CUDA_JIT_LOOP_KERNEL_H

#include "cuda/jit/emit.h"
#include "cuda/jit/variant.h"

enum { GVI_MAX_LOOP_PASSES = 12 };

/* One pass's access to some memory. */
typedef struct {
    unsigned pass; /* from the loop's first */
    gvi_place place;
    const gvi_access *access;
    gvi_operand_class *class;
} gvi_loop_operand;

/* The first configuration has the launches and the workspace. The emitter takes all the variants. It may not
 * be moved. */
typedef struct {
    gvi_passes passes;
    const gvi_pass_loop *loop;
    uint64_t max_rounds; /* in one launch */
    gvi_configuration configurations[GVI_MAX_LOOP_PASSES];
    gvi_variant variants[GVI_MAX_LOOP_PASSES];
    gvi_loop_operand operands[GVI_MAX_VARIANT_OPERANDS], *operands_end; /* in the order of the passes */
} gvi_loop_kernel;

/* Configures each pass, and lists the operands. False if the loop is too large, or a pass does not suit. */
bool gvi_start_loop_kernel(gvi_loop_kernel *kernel, const gvi_emitter *emitter, const gvi_call *call,
                           const gvi_pass_loop *loop);

/* Once the configurations are complete. */
void gvi_finish_loop_kernel(gvi_loop_kernel *kernel);

/* Whether a round reads the operand's memory before it writes to it. */
bool gvi_is_carried(const gvi_loop_kernel *kernel, const gvi_loop_operand *operand);

/* Whether anything may read what the last round leaves in the operand's memory. */
bool gvi_outlasts_loop(const gvi_loop_kernel *kernel, const gvi_loop_operand *operand);

/* The passes and variants, as an emitter gets them. */
typedef struct {
    const gvi_pass *first;
    const gvi_variant *variants;
    unsigned count;
} gvi_loop_passes;

/* A pass, and one of its operands. */
typedef struct {
    unsigned pass, number;
} gvi_operand_id;

/* The first operand that has those registers, or the first such that is written. Its pass is `count` if there
 * is none. */
gvi_operand_id gvi_first_to_hold(gvi_loop_passes loop, unsigned held, bool written);

/* Whether the loop reads the registers before it writes them. */
bool gvi_is_read_first(gvi_loop_passes loop, unsigned held);

unsigned gvi_count_held(gvi_loop_passes loop);

/* Writes the includes, a namespace passN with each pass's parameters, `struct Parameters`, and `struct
 * Registers`, whose member atN has `rows` by `width` elements, or one value. */
void gvi_emit_loop_preamble(gvi_text *text, gvi_loop_passes loop, const char *header, const char *grid_type,
                            gvi_tiling tiling);

/* Declares what gvi_emit_shaped_part expects for a pass's operands that are held, but for those that have a
 * shift. */
void gvi_declare_held(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant);

#endif
