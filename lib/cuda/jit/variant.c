#include "cuda/jit/variant.h"

#include <string.h>

#include "base/integers.h"

static unsigned count_scalars(const gvi_pass *first, const gvi_variant *variant) {
    unsigned count = 0;
    for (unsigned i = 0; i < variant->pass_count; i++) count += first[i].scalar_count;
    return count;
}

size_t gvi_count_parameter_words(const gvi_configuration *configuration) {
    const gvi_variant *variant = &configuration->variant;
    size_t bytes = sizeof(gvi_shaped_header) + variant->rank * sizeof(gvi_axis) +
                   gvi_count_epilogues(configuration->first) * sizeof(gvi_epilogue),
           words = GVI_GRID_WORDS + variant->operand_count * (1U + variant->rank) +
                   count_scalars(configuration->first, variant);
    return bytes / sizeof(gvi_u64) + words;
}

bool gvi_configure(gvi_configuration *configuration, const gvi_emitter *emitter, const gvi_call *call,
                   const gvi_pass *first, gvi_card card) {
    const gvi_domain *domain = gvi_domain_of(call, first);
    if (!domain || domain->length == 0) return false;
    *configuration = (gvi_configuration){call,
                                         first,
                                         domain,
                                         .order = {0, 1, 2, 3, 4, 5, 6, 7},
                                         .variant = {emitter, .pass_count = 1, (uint8_t)domain->rank,
                                                     (uint8_t)domain->outer_rank,
                                                     .has_short_domain = domain->length <= 1U << 30},
                                         .launch_count = 1};
    return emitter->configure(configuration, card) &&
           gvi_count_parameter_words(configuration) <= GVI_MAX_PARAMETER_WORDS;
}

/* Memory that the call has yet to be given counts as aligned. */
static uintptr_t address_of(const gvi_call *call, gvi_place place, const gvi_access *access) {
    const void *start = NULL;
    if (call->operands && place.role <= GVI_SINGLE) start = call->operands[place.number].data;
    if (call->temporaries && place.role == GVI_TEMPORARY) start = call->temporaries[place.number];
    return (uintptr_t)start + (uintptr_t)access->offset * gvi_size_of(place.dtype);
}

uintptr_t gvi_operand_address(const gvi_configuration *configuration, unsigned operand) {
    return address_of(configuration->call, configuration->first->operands[operand],
                      &configuration->domain->operands[operand]);
}

/* A pass that crosses the rows of those before it has their two axes in the other order. */
static ptrdiff_t step_of(const gvi_configuration *configuration, const gvi_pass *pass, unsigned operand,
                         unsigned axis) {
    bool is_swapped = pass != configuration->first && pass->crosses_rows;
    return gvi_domain_of(configuration->call, pass)
        ->operands[operand]
        .layout.steps[configuration->order[axis] ^ is_swapped];
}

static gvi_operand_class class_of(const gvi_configuration *configuration, const gvi_pass *pass,
                                  unsigned operand, unsigned width) {
    const gvi_place place = pass->operands[operand];
    gvi_operand_class found = {.unit_axis = GVI_NO_AXIS};
    size_t size = gvi_size_of(place.dtype);
    uintptr_t starts =
        address_of(configuration->call, place, &gvi_domain_of(configuration->call, pass)->operands[operand]);
    for (unsigned axis = configuration->variant.rank; axis-- > 0;) {
        ptrdiff_t step = step_of(configuration, pass, operand, axis);
        if (axis + 1 == configuration->variant.rank) starts -= (uintptr_t)step * size * configuration->lead;
        found.constant_axes |= (uint8_t)((step == 0) << axis);
        if (step == 1 && found.unit_axis == GVI_NO_AXIS)
            found.unit_axis = (uint8_t)axis;
        else
            starts |= (uintptr_t)step * size;
    }
    found.is_aligned = found.unit_axis != GVI_NO_AXIS && place.varies && place.role != GVI_NOWHERE &&
                       (starts & (GVI_MIN(width * size, (size_t)GVI_WIDEST_ACCESS) - 1)) == 0;
    return found;
}

bool gvi_classify_operands(gvi_configuration *configuration, unsigned width) {
    gvi_variant *variant = &configuration->variant;
    unsigned count = 0;
    for (unsigned i = 0; i < variant->pass_count; i++) {
        const gvi_pass *pass = &configuration->first[i];
        if (count + pass->operand_count > GVI_MAX_VARIANT_OPERANDS) return false;
        for (unsigned number = 0; number < pass->operand_count; number++)
            variant->operands[count++] = class_of(configuration, pass, number, width);
    }
    variant->operand_count = (uint8_t)count;
    return true;
}

void gvi_emit_preamble(gvi_text *text, const gvi_pass *first, const gvi_variant *variant, const char *header,
                       const char *grid_type) {
    gvi_append(text, "#define GVI_GENERATED\n%s%s#include \"cuda/kernels/%s\"\n\n",
               variant->has_short_domain ? "#define GVI_SHORT_DOMAIN\n" : "",
               variant->has_short_indices ? "#define GVI_SHORT_INDICES\n" : "", header);
    gvi_emit_parameters(text, first, variant, grid_type);
}

void gvi_emit_parameters(gvi_text *text, const gvi_pass *first, const gvi_variant *variant,
                         const char *grid_type) {
    gvi_append(text,
               "struct Parameters {\n    gvi_shaped_header header;\n"
               "    union { %s grid; gvi_u64 grid_words[GVI_GRID_WORDS]; };\n"
               "    gvi_axis axes[%u];\n    gv::Strided<%u> operands[%u];\n",
               grid_type, variant->rank, variant->rank, variant->operand_count);
    unsigned scalars = count_scalars(first, variant), number = 0;
    if (scalars) gvi_append(text, "    gvi_value scalars[%u];\n", scalars);
    if (gvi_count_epilogues(first))
        gvi_append(text, "    gvi_epilogue epilogues[%u];\n", first->reduction_count);
    gvi_append(text, "};\n\n");
    for (const gvi_pass *pass = first; pass < first + variant->pass_count; pass++) {
        for (unsigned i = 0; i < pass->operand_count; i++, number++) {
            gvi_operand_class class = variant->operands[number];
            gvi_place place = pass->operands[i];
            gvi_append(text, "using Operand%u = gv::Operand<gv::%s, %#x, %u, %s>;\n", number,
                       gvi_dtypes[place.role == GVI_NOWHERE ? GV_I64 : place.dtype].token,
                       class.constant_axes, class.unit_axis, class.is_aligned ? "true" : "false");
        }
    }
    gvi_append(text, "\n");
}

/* The method of Granlund and Montgomery, with the multiplier's 65th bit left out. */
static gvi_axis axis_of(size_t length) {
    __extension__ typedef unsigned __int128 wide;
    unsigned shift = gvi_log2_up(length);
    gvi_u64 excess = ((gvi_u64)1 << shift) - length;
    return (gvi_axis){length, length > 1 && excess ? (gvi_u64)(((wide)excess << 64) / length) + 1 : 0, shift};
}

gvi_u64 *gvi_write_shaped_words(const gvi_configuration *configuration, gvi_value *cells, gvi_value *results,
                                gvi_u64 *words) {
    const gvi_call *call = configuration->call;
    const gvi_pass *first = configuration->first, *end = first + configuration->variant.pass_count;
    unsigned rank = configuration->variant.rank;
    for (unsigned i = 0; i < rank; i++) {
        gvi_axis axis = axis_of(configuration->domain->shape[configuration->order[i]]);
        words = mempcpy(words, &axis, sizeof axis);
    }
    for (const gvi_pass *pass = first; pass < end; pass++) {
        for (unsigned i = 0; i < pass->operand_count; i++) {
            const gvi_access *access = &gvi_domain_of(call, pass)->operands[i];
            *words++ = pass->operands[i].role == GVI_NOWHERE
                           ? (gvi_u64)access->offset
                           : (uintptr_t)gvi_locate(call, pass, i, cells, results).data;
            for (unsigned axis = 0; axis < rank; axis++)
                *words++ = (gvi_u64)step_of(configuration, pass, i, axis);
        }
    }
    for (const gvi_pass *pass = first; pass < end; pass++)
        for (unsigned i = 0; i < pass->scalar_count; i++) *words++ = call->scalars[pass->scalars[i]].u64;
    return words;
}
