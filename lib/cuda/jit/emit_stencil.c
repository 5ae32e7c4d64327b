#include "cuda/jit/emit_stencil.h"

#include <string.h>

#include "cuda/jit/instructions.h"

enum { SIDE = 2 * GVI_MAX_SHIFT + 1 };

static gvi_stencil_options options_of(const gvi_variant *variant) {
    gvi_stencil_options options;
    memcpy(&options, variant->options, sizeof options);
    return options;
}

/* Those of a pass's loads, as a mask of GVI_SHIFT_BIT. */
static unsigned load_shifts(const gvi_variant *variant, unsigned held) {
    unsigned shifts = 0;
    for (const gvi_operand_class *each = variant->operands; each < variant->operands + variant->operand_count;
         each++)
        if (each->held == held && (each->shift[0] || each->shift[1]))
            shifts |= GVI_SHIFT_BIT(each->shift[0], each->shift[1]);
    return shifts;
}

/* Only loads reach beyond an array's own elements. */
static unsigned shifts_beyond(gvi_loop_passes loop, unsigned held) {
    unsigned shifts = 0;
    for (unsigned i = 0; i < loop.count; i++) shifts |= load_shifts(loop.variants + i, held);
    return shifts;
}

/* A pass in which the gathers of neighbours, and the tests of whether those exist, have become loads of
 * operands after its own. The compiler then drops their index arithmetic. */
typedef struct {
    gvi_pass pass;
    gvi_variant variant;
    gvi_instruction code[GVI_MAX_SHIFTING_PASS];
} shifted_pass;

enum { TESTS_INSIDE = 0xff }; /* in place of registers */

static void make_loads_of_shifts(shifted_pass *made, const gvi_pass *pass, const gvi_variant *variant) {
    const gvi_stencil_options options = options_of(variant);
    const uint8_t *shift = options.shifts;
    made->pass = *pass;
    made->pass.code = memcpy(made->code, pass->code, pass->length * sizeof *pass->code);
    made->variant = *variant;
    for (gvi_instruction *each = made->code; each < made->code + pass->length; each++) {
        const unsigned number = gvi_may_shift(pass, each) ? *shift++ : GVI_NOT_A_SHIFT;
        if (number == GVI_NOT_A_SHIFT) continue;
        made->variant.operands[made->variant.operand_count] = (gvi_operand_class){
            .held = each->kind == GVI_GATHER ? variant->operands[each->source].held : TESTS_INSIDE,
            .shift = {(int8_t)((int)number / SIDE - GVI_MAX_SHIFT),
                      (int8_t)((int)number % SIDE - GVI_MAX_SHIFT)}};
        each->kind = GVI_LOAD;
        each->arity = 0;
        each->source = made->variant.operand_count++;
    }
}

static void declare_shifted(gvi_text *text, const shifted_pass *shifted, unsigned held_count) {
    const gvi_variant *variant = &shifted->variant;
    for (unsigned held = 1; held <= held_count; held++)
        if (load_shifts(variant, held))
            gvi_append(text,
                       "        const auto around%u = neighbourhood_of<%#x, Part::box_rows>(held.at%u, half, "
                       "half_bytes);\n",
                       held, load_shifts(variant, held), held);
    for (unsigned i = 0; i < variant->operand_count; i++) {
        const gvi_operand_class class = variant->operands[i];
        if (class.held == TESTS_INSIDE)
            gvi_append(text, "        const auto in%u = part.has_neighbour(%d, %d, all_exist);\n", i,
                       class.shift[0], class.shift[1]);
        else if (class.shift[0] || class.shift[1])
            gvi_append(text, "        const auto in%u = around%u.shifted(%d, %d);\n", i, class.held,
                       class.shift[0], class.shift[1]);
        else if (i >= shifted->pass.operand_count)
            gvi_append(text, "        const auto &in%u = held.at%u;\n", i, class.held);
    }
}

static void emit_pass(gvi_text *text, gvi_loop_passes loop, unsigned number) {
    const gvi_pass *pass = loop.first + number;
    const gvi_variant *variant = loop.variants + number;
    shifted_pass shifted;
    make_loads_of_shifts(&shifted, pass, variant);
    gvi_append(text,
               "namespace pass%u {\nGVI_DEVICE void run([[maybe_unused]] const Parameters &parameters, "
               "Registers &held, "
               "const Part &part,\n                    bool all_exist, [[maybe_unused]] unsigned &half) {\n"
               "        using namespace gv;\n",
               number);
    gvi_declare_held(text, pass, variant);
    declare_shifted(text, &shifted, gvi_count_held(loop));
    gvi_emit_shaped_part(text, &shifted.pass, &shifted.variant, GVI_STENCIL_WIDTH);
    for (unsigned i = 0; i < pass->operand_count; i++)
        if (pass->operands[i].written)
            gvi_append(text, "        part.assign(held.at%u, out%u, all_exist || %d);\n",
                       variant->operands[i].held, i, !shifts_beyond(loop, variant->operands[i].held));
    gvi_append(text, "}\n}\n\n");
}

/* The loads before the rounds, or the stores after them. */
static void emit_moves(gvi_text *text, gvi_loop_passes loop, bool stores) {
    int bytes_before = 0;
    for (unsigned held = 1, count = gvi_count_held(loop); held <= count; held++) {
        gvi_operand_id id = gvi_first_to_hold(loop, held, true);
        const bool is_written = id.pass < loop.count,
                   is_carried = is_written && gvi_is_read_first(loop, held);
        if (!is_written) id = gvi_first_to_hold(loop, held, false);
        const int place = is_carried ? bytes_before : -1;
        if (is_carried) bytes_before += (int)gvi_size_of(loop.first[id.pass].operands[id.number].dtype);
        if (stores && loop.variants[id.pass].operands[id.number].storing != GVI_STORED_AT_END) continue;
        gvi_append(text, "    part.%s<pass%u::Operand%u", stores ? "store" : "load", id.pass, id.number);
        if (is_written && !stores) gvi_append(text, ", %#x", shifts_beyond(loop, held));
        if (is_written) gvi_append(text, ", %d", place);
        gvi_append(text, ">(held.at%u, parameters.of%u.operands[%u]);\n", held, id.pass, id.number);
    }
}

void gvi_emit_stencil(gvi_text *text, const gvi_pass *first, const gvi_variant *variants) {
    const gvi_stencil_options options = options_of(variants);
    const gvi_loop_passes loop = {first, variants, options.pass_count};
    const unsigned threads = (unsigned)options.box_rows / options.rows * GVI_WARP;
    gvi_emit_loop_preamble(text, loop, "stencil_loop.cuh", "gvi_stencil_grid",
                           (gvi_tiling){GVI_STENCIL_WIDTH, options.rows});
    gvi_append(text,
               "using Part = gv::Shaped<gv::StencilPart<%u, %u, %u>>;\n[[maybe_unused]] constexpr unsigned "
               "half_bytes = %u << 10;\n\n",
               options.box_rows, options.rows, options.wraps, options.shared_kib);
    for (unsigned i = 0; i < loop.count; i++) emit_pass(text, loop, i);
    gvi_append(text,
               "GVI_KERNEL(%s, Parameters, %u, %u) {\n"
               "    const Part part(parameters.loop, parameters.of0.grid, parameters.of0.axes);\n"
               "    Registers held;\n    unsigned half = 0;\n    gv::wait_for_previous_kernel();\n",
               gvi_name_kernel((gvi_passes){first, .end = first + loop.count}).text, threads,
               GVI_STENCIL_RESIDENT / threads);
    emit_moves(text, loop, false);
    gvi_append(text, "    part.for_each_round([&](bool all_exist) GVI_INLINE_LAMBDA {\n");
    for (unsigned i = 0; i < loop.count; i++)
        gvi_append(text, "        pass%u::run(parameters.of%u, held, part, all_exist, half);\n", i, i);
    gvi_append(text, "    });\n");
    emit_moves(text, loop, true);
    gvi_append(text, "}\n");
}
