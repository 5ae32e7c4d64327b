#include "cuda/jit/emit.h"

#include <stdio.h>
#include <string.h>

#include "cuda/jit/instructions.h"
#include "cuda/jit/variant.h"

void gvi_add_traffic(gvi_traffic *traffic, gvi_place place) {
    size_t size = gvi_size_of(place.dtype);
    if (!place.varies && !place.written) return;
    traffic->widest = GVI_MAX(traffic->widest, size);
    if (place.read) traffic->bytes_read += size;
}

/* Long passes take small parts, to keep their code small. */
gvi_tiling gvi_part_for(const gvi_pass *pass, gvi_traffic traffic) {
    size_t widest = traffic.widest, bytes_read = traffic.bytes_read;
    bool is_long = pass->cost > GVI_LONG_PASS_COST;
    if (pass->has_loops) return (gvi_tiling){1, 1}; /* so that each thread can leave a loop by itself */
    if (pass->reduction_count) {
        bool fits_two = !is_long && bytes_read <= GVI_TWO_ROWS_BYTES;
        bool fits_four = bytes_read <= GVI_FOUR_ROWS_BYTES && pass->cost <= GVI_FOUR_ROWS_COST;
        return (gvi_tiling){GVI_TREE_WIDTH, !fits_two ? 1 : !fits_four ? 2 : 4};
    }
    size_t width = GVI_TILE_WIDTH(widest, 1);
    if (is_long) return (gvi_tiling){GVI_MIN((unsigned)width, (unsigned)GVI_LONG_PASS_WIDTH), 1};
    return (gvi_tiling){(unsigned)width, (unsigned)GVI_TILE_ROWS_FOR(width, bytes_read, GVI_COST_CHEAP)};
}

static bool is_moved(gvi_place place, bool stores) {
    return place.role == GVI_VECTOR && place.varies && (stores ? place.written : place.read);
}

/* The other part of a complex vector, if the pass loads or stores both alike. Else GVI_NONE. */
static unsigned other_part(const gvi_pass *pass, unsigned operand, bool stores) {
    const gvi_place own = pass->operands[operand];
    for (unsigned i = 0; i < pass->operand_count && is_moved(own, stores); i++) {
        const gvi_place other = pass->operands[i];
        if (is_moved(other, stores) && other.dtype == own.dtype && other.layout == own.layout &&
            (own.imaginary ? own.imaginary == other.number && !other.imaginary
                           : other.imaginary && other.imaginary == own.number))
            return i;
    }
    return GVI_NONE;
}

static gvi_tiling plain_part_for(const gvi_pass *pass) {
    gvi_traffic traffic = {.widest = 1};
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_add_traffic(&traffic, pass->operands[i]);
        if (other_part(pass, i, false) != GVI_NONE || other_part(pass, i, true) != GVI_NONE)
            traffic.widest = GVI_MAX(traffic.widest, 2 * gvi_size_of(pass->operands[i].dtype));
    }
    return gvi_part_for(pass, traffic);
}

static void emit_parameters(gvi_text *text, const gvi_pass *pass) {
    gvi_append(text, "struct Parameters {\n    gvi_generated_header header;\n    gvi_operand operands[%u];\n",
               pass->operand_count);
    if (pass->reduction_count) gvi_append(text, "    gvi_epilogue epilogues[%u];\n", pass->reduction_count);
    if (pass->scalar_count) gvi_append(text, "    gvi_value scalars[%u];\n", pass->scalar_count);
    gvi_append(text, "};\n\n");
}

/* Whether it is a load or store that the kernel does by itself, and not with the other part of its vector.
 * Here and below, a plain pass has no variant. */
static bool moves_alone(const gvi_pass *pass, const gvi_instruction *instruction, gvi_kind kind,
                        const gvi_variant *variant) {
    if (instruction->kind != kind) return false;
    if (!variant) return other_part(pass, instruction->source, kind == GVI_STORE) == GVI_NONE;
    const gvi_operand_class class = variant->operands[instruction->source];
    return kind == GVI_STORE ? class.storing == GVI_STORED_BY_PASS : !class.held;
}

/* Declares and loads the complex vectors, or with `ends`, stores them. */
static void emit_complex_vectors(gvi_text *text, const gvi_pass *pass, bool ends) {
    for (unsigned i = 0; i < 2 * pass->operand_count; i++) {
        const bool stores = i % 2;
        const unsigned real = i / 2, imaginary = other_part(pass, real, stores);
        const char *name = stores ? "out" : "in";
        if (!pass->operands[real].imaginary || imaginary == GVI_NONE) continue;
        if (!ends)
            gvi_append(text,
                       "        ComplexElements<%s, Part> complex_%s%u;\n"
                       "        const auto %s%u = complex_%s%u.part(0), %s%u = complex_%s%u.part(1);\n",
                       gvi_token_of(pass->operands[real].dtype), name, real, name, real, name, real, name,
                       imaginary, name, real);
        if (ends == stores)
            gvi_append(text,
                       "        complex_%s%u.%s(parameters.operands[%u], parameters.operands[%u], part);\n",
                       name, real, stores ? "store" : "load", real, imaginary);
    }
}

static void emit_loads(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    const gvi_instruction *end = pass->code + pass->length;
    bool loads = false;
    if (!variant) emit_complex_vectors(text, pass, false);
    for (const gvi_instruction *instruction = pass->code; instruction < end; instruction++) {
        bool stores = moves_alone(pass, instruction, GVI_STORE, variant),
             moves = stores || moves_alone(pass, instruction, GVI_LOAD, variant);
        loads |= moves && !stores;
        if (moves && variant)
            gvi_append(text, "        ShapedElements<Operand%u, Part, %s>", instruction->source,
                       stores ? "true" : "false");
        else if (moves)
            gvi_append(text, "        Elements<%s, Part>", gvi_token_of(instruction->type));
        if (moves) gvi_append(text, " %s%u;\n", stores ? "out" : "in", instruction->source);
        if (instruction->kind == GVI_REDUCE)
            gvi_append(text, "        gvi_%s terms%u[Part::rows][Part::width][2];\n",
                       gvi_token_of(instruction->type), instruction->source);
    }
    if (loads) gvi_append(text, "        load_together(part, [&](auto load) GVI_INLINE_LAMBDA {\n");
    for (const gvi_instruction *instruction = pass->code; instruction < end; instruction++)
        if (moves_alone(pass, instruction, GVI_LOAD, variant))
            gvi_append(text, "            load(in%u, parameters.operands[%u]);\n", instruction->source,
                       instruction->source);
    if (loads) gvi_append(text, "        });\n");
    for (const gvi_instruction *instruction = pass->code; instruction < end; instruction++) {
        if (instruction->kind != GVI_LOAD_ONE || (variant && variant->operands[instruction->source].held))
            continue;
        gvi_append(text, "        const auto one%u = ", instruction->source);
        gvi_emit_expression(text, instruction, NULL, NULL);
        gvi_append(text, ";\n");
    }
}

static void emit_adding(gvi_text *text, const gvi_instruction *instruction) {
    const char *reduction = gvi_reductions[instruction->op].name, *type = gvi_token_of(instruction->type);
    bool has_exact_products =
        instruction->type == GV_F32 &&
        (instruction->op == GVI_REDUCTION_dot || instruction->op == GVI_REDUCTION_root_of_squares);
    if (instruction->op == GVI_REDUCTION_min || instruction->op == GVI_REDUCTION_max)
        gvi_append(
            text,
            "        columns%u.add_winner<gvi_%simum_%s, gvi_lift_%s_%s>(\n"
            "            part, first_row, [&](int row, int column) { return terms%u[row][column][0]; });\n",
            instruction->source, reduction, type, reduction, type, instruction->source);
    else
        gvi_append(text,
                   "        columns%u.%s<gvi_lift_%s_%s>(\n"
                   "            part, first_row, [&](int row, int column, int i) { return "
                   "terms%u[row][column][i]; });\n",
                   instruction->source, has_exact_products ? "add_exact_products" : "add_rows", reduction,
                   type, instruction->source);
}

static void emit_part(gvi_text *text, const gvi_pass *pass, unsigned width, const gvi_variant *variant) {
    emit_loads(text, pass, variant);
    gvi_emit_instructions(text, pass, width);
    if (!variant) emit_complex_vectors(text, pass, true);
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++) {
        if (moves_alone(pass, instruction, GVI_STORE, variant))
            gvi_append(text, "        out%u.store(parameters.operands[%u], part);\n", instruction->source,
                       instruction->source);
        if (instruction->kind == GVI_REDUCE && pass->kind != GVI_PASS_ROWS) emit_adding(text, instruction);
    }
}

void gvi_emit_shaped_part(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant, unsigned width) {
    const gvi_instruction *end = pass->code + pass->length;
    const bool scatters = pass->kind == GVI_PASS_SCATTER;
    for (const gvi_instruction *scatter = pass->code; scatter < end && scatters; scatter++)
        if (scatter->kind == GVI_SCATTER)
            gvi_append(text, "        ScatterTerms<decltype(targets%u)::Term, Part> scattered%u;\n",
                       scatter->source, scatter->source);
    emit_part(text, pass, width, variant);
    for (const gvi_instruction *scatter = pass->code; scatter < end && scatters; scatter++)
        if (scatter->kind == GVI_SCATTER)
            gvi_append(text, "        targets%u.scatter(scattered%u);\n", scatter->source, scatter->source);
}

static void emit_reducing_loop(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    gvi_append(text,
               "    const Stacks stacks(grid, %u);\n"
               "    for_each_tile<TreeTile, true>(grid, [&](const TreeTile &tile, unsigned tile_index) "
               "GVI_INLINE_LAMBDA {\n",
               pass->reduction_count);
    for (unsigned i = 0; i < pass->reduction_count; i++)
        gvi_append(text, "      Columns<gvi_combiner(%u)> columns%u;\n", gvi_combiner_of(pass, i), i);
    gvi_append(text,
               "      GVI_ROLLED\n      for (int first_row = 0; first_row < TreeTile::rows; first_row "
               "+= Part::rows) {\n"
               "        const Part part{%stile.index(first_row, 0), tile.length, tile.packed%s};\n",
               variant ? "{" : "", variant ? "}, parameters.axes" : "");
    emit_part(text, pass, GVI_TREE_WIDTH, variant);
    gvi_append(text, "      }\n");
    for (unsigned i = 0; i < pass->reduction_count; i++)
        gvi_append(text, "      columns%u.push(stacks.of(%u), tile, tile_index);\n", i, i);
    gvi_append(text, "    });\n    finish_reductions(grid, header.reducing, stacks, "
                     "parameters.epilogues,\n"
                     "        []([[maybe_unused]] unsigned i, auto work) GVI_INLINE_LAMBDA {\n");
    for (unsigned i = 1; i < pass->reduction_count; i++)
        if (gvi_combiner_of(pass, i) != gvi_combiner_of(pass, 0))
            gvi_append(text, "        if (i == %u) return work(gvi_combiner(%u));\n", i,
                       gvi_combiner_of(pass, i));
    gvi_append(text, "        work(gvi_combiner(%u));\n    });\n", gvi_combiner_of(pass, 0));
}

void gvi_emit_shaped_loop(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant, unsigned width) {
    gvi_append(text, "    const gvi_generated_header &header = parameters.grid;\n"
                     "    const gvi_grid &grid = header.grid;\n");
    if (pass->reduction_count) {
        emit_reducing_loop(text, pass, variant);
    } else {
        gvi_append(
            text, "    for_each_tile<Flat, false>(grid, [&](const Flat &tile, unsigned) GVI_INLINE_LAMBDA {\n"
                  "        const Part part{tile, parameters.axes};\n");
        gvi_emit_shaped_part(text, pass, variant, width);
        gvi_append(text, "    });\n");
    }
}

gvi_kernel_name gvi_name_kernel(gvi_passes passes) {
    enum { LONG_ENOUGH = 60 };
    gvi_kernel_name name = {"gv_fused"};
    size_t length = strlen(name.text);
    bool named[GVI_OP_COUNT + GVI_REDUCTION_COUNT] = {false};
    for (const gvi_pass *pass = passes.first; pass < passes.end; pass++) {
        for (const gvi_instruction *instruction = pass->code;
             instruction < pass->code + pass->length && length < LONG_ENOUGH; instruction++) {
            bool reduces = instruction->kind == GVI_REDUCE;
            if ((!reduces && instruction->kind != GVI_APPLY) ||
                named[reduces * GVI_OP_COUNT + instruction->op])
                continue;
            named[reduces * GVI_OP_COUNT + instruction->op] = true;
            length += (size_t)snprintf(name.text + length, sizeof name.text - length, "_%s",
                                       reduces ? gvi_reductions[instruction->op].name
                                               : gvi_ops[instruction->op].name);
        }
    }
    return name;
}

/* A function's statements, and its closing brace. */
static gvi_tiling emit_pass(gvi_text *text, const gvi_pass *pass, bool is_single_block) {
    gvi_tiling part = plain_part_for(pass);
    gvi_append(text,
               "    using namespace gv;\n    using Part = Tile<%u, %u>;\n"
               "    const gvi_generated_header &header = parameters.header;\n"
               "    const gvi_grid &grid = header.grid;\n",
               part.width, part.rows);
    if (pass->reduction_count) {
        emit_reducing_loop(text, pass, NULL);
        part.rows = GVI_TILE_ROWS;
    } else {
        gvi_append(text,
                   "    for_each_tile<Part, %s>(grid, [&](const Part &part, unsigned) GVI_INLINE_LAMBDA {\n",
                   is_single_block ? "true" : "false");
        emit_part(text, pass, part.width, NULL);
        gvi_append(text, "    });\n");
    }
    gvi_append(text, "}\n");
    return part;
}

static bool is_high_register(const gvi_pass *pass) {
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++)
        if (instruction->kind == GVI_APPLY && instruction->type == GV_F64 &&
            gvi_ops[instruction->op].cost >= GVI_COST_TRANSCENDENTAL)
            return pass->reduction_count == 0;
    return false;
}

#define KERNEL_HEAD "GVI_KERNEL(%s, Parameters, GVI_MAX_BLOCK_THREADS%s) {\n"

void gvi_emit_head(gvi_text *text, const gvi_pass *pass, unsigned threads, unsigned min_blocks) {
    if (min_blocks == 0 && is_high_register(pass)) min_blocks = GVI_HIGH_REGISTER_BLOCKS;
    gvi_append(text, "GVI_KERNEL(%s, Parameters, %u, %u) {\n    using namespace gv;\n",
               gvi_name_kernel((gvi_passes){pass, .end = pass + 1}).text, threads, min_blocks);
    gvi_emit_index_checker(text, pass, 1);
}

static void emit_single_block(gvi_text *text, gvi_passes passes, gvi_tiling *tilings) {
    unsigned count = gvi_count_passes(passes);
    for (unsigned i = 0; i < count; i++) {
        gvi_append(text, "namespace pass%u {\n", i);
        emit_parameters(text, &passes.first[i]);
        gvi_append(text, "GVI_DEVICE void run(const Parameters &parameters) {\n");
        tilings[i] = emit_pass(text, &passes.first[i], true);
        gvi_append(text, "}\n\n");
    }
    gvi_append(text, "struct Parameters {\n");
    for (unsigned i = 0; i < count; i++) gvi_append(text, "    pass%u::Parameters of%u;\n", i, i);
    gvi_append(text, "};\n\n" KERNEL_HEAD, gvi_name_kernel(passes).text, "");
    for (unsigned i = 0; i < count; i++)
        gvi_append(text, "    pass%u::run(parameters.of%u);\n%s", i, i,
                   i + 1 < count ? "    __syncthreads();\n" : "}\n");
}

void gvi_emit_kernel(gvi_text *text, gvi_passes passes, gvi_tiling *tilings) {
    bool is_single_block = gvi_count_passes(passes) > 1;
    gvi_append(text,
               "#define GVI_GENERATED\n#include \"cuda/kernels/complex_elements.cuh\"\n#include \"%s\"\n\n",
               is_single_block || passes.first->reduction_count ? "cuda/kernels/reduce.cuh" : "scalar/ops.h");
    if (passes.first->has_loops) gvi_append(text, "#include \"cuda/kernels/loop.cuh\"\n\n");
    if (is_single_block) {
        emit_single_block(text, passes, tilings);
        return;
    }
    const char *blocks = is_high_register(passes.first) ? ", GVI_HIGH_REGISTER_BLOCKS" : "";
    emit_parameters(text, passes.first);
    if (passes.is_batched)
        gvi_append(text, "GVI_DEVICE void run(const Parameters &parameters) {\n");
    else
        gvi_append(text, KERNEL_HEAD, gvi_name_kernel(passes).text, blocks);
    *tilings = emit_pass(text, passes.first, false);
    if (passes.is_batched)
        gvi_append(text,
                   "\nGVI_KERNEL(%s, gvi_batch_parameters, GVI_MAX_BLOCK_THREADS%s) {\n"
                   "    gv::wait_for_previous_kernel();\n"
                   "    run(static_cast<const Parameters "
                   "*>(parameters.calls)[parameters.call_of_block[blockIdx.x]]);\n}\n",
                   gvi_name_kernel(passes).text, blocks);
}
