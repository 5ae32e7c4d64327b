#include "cuda/jit/loop_kernel.h"

#include "backend/loops.h"
#include "cuda/jit/instructions.h"

static bool list_operands(gvi_loop_kernel *kernel, unsigned pass) {
    gvi_configuration *configuration = &kernel->configurations[pass];
    for (unsigned i = 0; i < configuration->first->operand_count; i++) {
        const gvi_place place = configuration->first->operands[i];
        if (place.role >= GVI_BAD_INDEX) continue;
        if (kernel->operands_end == kernel->operands + GVI_MAX_VARIANT_OPERANDS) return false;
        *kernel->operands_end++ = (gvi_loop_operand){pass, place, &configuration->domain->operands[i],
                                                     &configuration->variant.operands[i]};
    }
    return true;
}

bool gvi_start_loop_kernel(gvi_loop_kernel *kernel, const gvi_emitter *emitter, const gvi_call *call,
                           const gvi_pass_loop *loop) {
    const gvi_pass *first = call->program->passes + loop->first_pass;
    const unsigned count = (unsigned)(loop->end_pass - loop->first_pass);
    size_t words = sizeof(gvi_loop_header) / sizeof(gvi_u64);
    if (count == 0 || count > GVI_MAX_LOOP_PASSES || call->on_host || !gvi_is_innermost(call->program, loop))
        return false;
    kernel->passes = (gvi_passes){first, first + count, .variant = kernel->variants};
    kernel->loop = loop;
    kernel->operands_end = kernel->operands;
    for (unsigned i = 0; i < count; i++) {
        if (!gvi_configure(&kernel->configurations[i], emitter, call, first + i, (gvi_card){0}) ||
            !list_operands(kernel, i))
            return false;
        words += gvi_count_parameter_words(&kernel->configurations[i]);
    }
    return words <= GVI_MAX_PARAMETER_WORDS;
}

void gvi_finish_loop_kernel(gvi_loop_kernel *kernel) {
    for (unsigned i = 0; i < gvi_count_passes(kernel->passes); i++)
        kernel->variants[i] = kernel->configurations[i].variant;
}

bool gvi_is_carried(const gvi_loop_kernel *kernel, const gvi_loop_operand *operand) {
    unsigned first_written = GVI_MAX_LOOP_PASSES;
    for (const gvi_loop_operand *each = kernel->operands;
         each < kernel->operands_end && each->pass <= first_written; each++) {
        if (!gvi_same_memory(each->place, operand->place)) continue;
        if (each->place.read) return true;
        first_written = each->pass;
    }
    return false;
}

bool gvi_outlasts_loop(const gvi_loop_kernel *kernel, const gvi_loop_operand *operand) {
    const gvi_program *program = kernel->configurations->call->program;
    const gvi_place place = operand->place;
    if (place.role < GVI_CELL || gvi_is_carried(kernel, operand) ||
        (place.role == GVI_TEMPORARY && program->temporaries[place.number].is_carried))
        return true;
    for (const gvi_pass *pass = kernel->passes.end; pass < program->passes + program->pass_count; pass++)
        for (unsigned i = 0; i < pass->operand_count; i++)
            if (gvi_same_memory(pass->operands[i], place)) return true;
    return false;
}

static gvi_operand_id first_to_hold(gvi_loop_passes loop, unsigned held, bool read, bool written) {
    for (unsigned pass = 0; pass < loop.count; pass++)
        for (unsigned i = 0; i < loop.first[pass].operand_count; i++)
            if (loop.variants[pass].operands[i].held == held && loop.first[pass].operands[i].read >= read &&
                loop.first[pass].operands[i].written >= written)
                return (gvi_operand_id){pass, i};
    return (gvi_operand_id){loop.count, 0};
}

gvi_operand_id gvi_first_to_hold(gvi_loop_passes loop, unsigned held, bool written) {
    return first_to_hold(loop, held, false, written);
}

bool gvi_is_read_first(gvi_loop_passes loop, unsigned held) {
    return first_to_hold(loop, held, true, false).pass <= first_to_hold(loop, held, false, true).pass;
}

unsigned gvi_count_held(gvi_loop_passes loop) {
    unsigned count = 0;
    while (gvi_first_to_hold(loop, count + 1, false).pass < loop.count) count++;
    return count;
}

void gvi_emit_loop_preamble(gvi_text *text, gvi_loop_passes loop, const char *header, const char *grid_type,
                            gvi_tiling tiling) {
    gvi_append(text, "#define GVI_GENERATED\n#include \"cuda/kernels/%s\"\n\n", header);
    for (unsigned i = 0; i < loop.count; i++) {
        gvi_append(text, "namespace pass%u {\n", i);
        gvi_emit_parameters(text, loop.first + i, loop.variants + i, grid_type);
        gvi_append(text, "}\n\n");
    }
    gvi_append(text, "struct Parameters {\n    gvi_loop_header loop;\n");
    for (unsigned i = 0; i < loop.count; i++) gvi_append(text, "    pass%u::Parameters of%u;\n", i, i);
    gvi_append(text, "};\n\nstruct Registers {\n");
    for (unsigned held = 1, count = gvi_count_held(loop); held <= count; held++) {
        const gvi_operand_id id = gvi_first_to_hold(loop, held, false);
        const gvi_place place = loop.first[id.pass].operands[id.number];
        const bool is_array = place.varies || place.layout == GVI_NONE;
        gvi_append(text, "    gv::Held<gv::%s, %u, %u> at%u;\n", gvi_token_of(place.dtype),
                   is_array ? tiling.rows : 1, is_array ? tiling.width : 1, held);
    }
    gvi_append(text, "};\n\n");
}

void gvi_declare_held(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    for (const gvi_instruction *each = pass->code; each < pass->code + pass->length; each++) {
        if (each->kind != GVI_LOAD && each->kind != GVI_LOAD_ONE && each->kind != GVI_STORE) continue;
        const unsigned number = each->source;
        const gvi_operand_class class = variant->operands[number];
        if (!class.held || class.shift[0] || class.shift[1]) continue;
        if (each->kind == GVI_LOAD)
            gvi_append(text, "        const auto &in%u = held.at%u;\n", number, class.held);
        if (each->kind == GVI_LOAD_ONE)
            gvi_append(text, "        const auto one%u = held.at%u.get(0, 0);\n", number, class.held);
        if (each->kind == GVI_STORE)
            gvi_append(text, "        decltype(held.at%u) out%u;\n", class.held, number);
    }
}
