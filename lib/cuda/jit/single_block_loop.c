#include "cuda/jit/single_block_loop.h"

#include <string.h>

#include "backend/loops.h"
#include "cuda/jit/flat_map.h"
#include "cuda/jit/instructions.h"
#include "cuda/jit/scatter_map.h"

typedef struct {
    gvi_flat_part part;
    uint8_t pass_count; /* of the loop */
    bool has_flag;
} loop_options;

static loop_options options_of(const gvi_variant *variant) {
    loop_options options;
    memcpy(&options, variant->options, sizeof options);
    return options;
}

static void emit_pass(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    gvi_emit_parameters(text, pass, variant, "gvi_generated_header");
    gvi_append(text, "GVI_DEVICE void run(const Parameters &parameters) {\n    using namespace gv;\n");
    gvi_emit_index_checker(text, pass, 1);
    gvi_emit_flat_part(text, variant, options_of(variant).part);
    gvi_declare_targets(text, pass);
    gvi_emit_shaped_loop(text, pass, options_of(variant).part.width, true);
    gvi_append(text, "}\n");
}

/* The flag is read in a barrier, so that no thread writes the next round's before all have read this one. */
static void emit(gvi_text *text, const gvi_pass *first, const gvi_variant *variants) {
    const unsigned count = options_of(variants).pass_count;
    gvi_append(text, "#define GVI_GENERATED\n#include \"cuda/kernels/scatter_map.cuh\"\n\n");
    for (unsigned i = 0; i < count; i++) {
        gvi_append(text, "namespace pass%u {\n", i);
        emit_pass(text, first + i, variants + i);
        gvi_append(text, "}\n\n");
    }
    gvi_append(text, "struct Parameters {\n    gvi_loop_header loop;\n");
    for (unsigned i = 0; i < count; i++) gvi_append(text, "    pass%u::Parameters of%u;\n", i, i);
    gvi_append(text,
               "};\n\nGVI_KERNEL(%s, Parameters, GVI_MAX_BLOCK_THREADS, 1) {\n    GVI_ROLLED\n"
               "    for (gvi_u64 round = 0; round < parameters.loop.rounds; round++) {\n",
               gvi_name_kernel((gvi_passes){first, .end = first + count}).text);
    for (unsigned i = 0; i < count; i++)
        gvi_append(text, "        pass%u::run(parameters.of%u);\n        __syncthreads();\n", i, i);
    if (options_of(variants).has_flag)
        gvi_append(text, "        if (!__syncthreads_or(*parameters.loop.flag)) break;\n");
    gvi_append(text, "    }\n}\n");
}

static const gvi_emitter emitter = {gvi_configure_flat_map, emit};

static bool suits(const gvi_call *call, const gvi_pass *pass) {
    return (pass->kind <= GVI_PASS_MAP || (pass->kind == GVI_PASS_SCATTER && !gvi_keeps_totals(pass))) &&
           !pass->has_loops && gvi_pass_length(call, pass) <= GVI_SINGLE_BLOCK_LENGTH;
}

bool gvi_configure_loop(gvi_single_block_loop *kernel, const gvi_call *call, const gvi_pass_loop *loop) {
    const gvi_pass *first = call->program->passes + loop->first_pass;
    const unsigned count = (unsigned)(loop->end_pass - loop->first_pass);
    size_t work = 0, words = sizeof(gvi_loop_header) / sizeof(gvi_u64);
    if (count == 0 || count > GVI_MAX_SINGLE_BLOCK_PASSES || call->on_host ||
        !gvi_is_innermost(call->program, loop))
        return false;
    for (unsigned i = 0; i < count; i++) {
        gvi_configuration *configuration = &kernel->configurations[i];
        if (!suits(call, first + i) ||
            !gvi_configure(configuration, &emitter, call, first + i, (gvi_card){0}))
            return false;
        const loop_options options = {options_of(&configuration->variant).part, (uint8_t)count,
                                      loop->flag != GVI_NONE};
        memcpy(configuration->variant.options, &options, sizeof options);
        kernel->variants[i] = configuration->variant;
        work += gvi_pass_length(call, first + i) * first[i].cost;
        words += gvi_count_parameter_words(configuration);
    }
    kernel->passes = (gvi_passes){first, first + count, .variant = kernel->variants};
    return work <= (size_t)count * GVI_SINGLE_BLOCK_WORK && words <= GVI_MAX_PARAMETER_WORDS;
}
