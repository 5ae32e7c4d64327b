#include "cuda/jit/loop_memory.h"

#define FOR_EACH(name) \
    for (const gvi_loop_operand *name = kernel->operands; name < kernel->operands_end; name++)

static bool is_result(const gvi_loop_kernel *kernel, const gvi_loop_operand *operand) {
    const gvi_configuration *configuration = &kernel->configurations[operand->pass];
    const gvi_pass *pass = configuration->first;
    const ptrdiff_t number = operand->class - configuration->variant.operands;
    for (unsigned i = 0; i < pass->reduction_count; i++)
        if (pass->reductions[i].targets[0] == number || pass->reductions[i].targets[1] == number) return true;
    return false;
}

/* Whether each thread reaches its own elements, or else all threads one value that they all know. */
static bool fits_registers(const gvi_loop_kernel *kernel, const gvi_loop_operand *operand) {
    const gvi_place place = operand->place;
    return place.layout != GVI_NONE &&
           (place.varies || !place.written || gvi_is_uniform(&kernel->passes.first[operand->pass]) ||
            is_result(kernel, operand));
}

/* Whether every thread reaches the same elements through both. */
static bool reach_same_elements(const gvi_loop_kernel *kernel, const gvi_loop_operand *a,
                                const gvi_loop_operand *b) {
    return gvi_same_memory(a->place, b->place) && a->place.varies == b->place.varies &&
           a->access->offset == b->access->offset && fits_registers(kernel, a) && fits_registers(kernel, b) &&
           (!a->place.varies || gvi_same_offsets(&a->access->layout, &b->access->layout));
}

static bool may_hold(const gvi_loop_kernel *kernel, const gvi_loop_operand *operand) {
    FOR_EACH(other)
    if (other->place.written && gvi_same_memory(other->place, operand->place) &&
        !reach_same_elements(kernel, operand, other))
        return false;
    return !operand->class->held && fits_registers(kernel, operand);
}

static gvi_storing storing_for(const gvi_loop_kernel *kernel, const gvi_loop_operand *operand) {
    FOR_EACH(other)
    if (gvi_same_memory(other->place, operand->place) && !reach_same_elements(kernel, operand, other))
        return GVI_STORED_EACH_ROUND;
    return gvi_outlasts_loop(kernel, operand) ? GVI_STORED_AT_END : GVI_NEVER_STORED;
}

static void hold(gvi_loop_kernel *kernel, const gvi_loop_operand *operand, unsigned number) {
    const gvi_storing storing = storing_for(kernel, operand);
    FOR_EACH(other) {
        if (!reach_same_elements(kernel, operand, other)) continue;
        other->class->held = (uint8_t)number;
        if (other->place.written) other->class->storing = (uint8_t)storing;
    }
}

/* What is written goes first, since holding that saves a load and a store. */
bool gvi_hold_operands(gvi_loop_kernel *kernel, size_t bytes) {
    unsigned count = 0;
    for (int written = 1; written >= 0; written--) {
        FOR_EACH(each) {
            const size_t size = each->place.varies ? gvi_size_of(gvi_compute_type(each->place.dtype)) : 0;
            if (each->place.written != written || size > bytes || !may_hold(kernel, each)) continue;
            hold(kernel, each, ++count);
            bytes -= size;
        }
    }
    FOR_EACH(each) {
        if (is_result(kernel, each) && each->class->storing < GVI_STORED_AT_END) return false;
        if (each->place.written && !each->class->held && gvi_is_uniform(&kernel->passes.first[each->pass]))
            each->class->storing = GVI_STORED_EACH_ROUND;
    }
    return true;
}

static bool stores(const gvi_loop_operand *operand) {
    return operand->place.written && operand->class->storing < GVI_STORED_AT_END;
}

static bool touches_memory(const gvi_loop_operand *operand) {
    return stores(operand) || !operand->class->held;
}

static bool conflict(const gvi_loop_kernel *kernel, unsigned pass, unsigned other_pass) {
    FOR_EACH(a) {
        if (a->pass != pass || !touches_memory(a)) continue;
        FOR_EACH(b)
        if (b->pass == other_pass && gvi_same_memory(a->place, b->place) && touches_memory(b) &&
            (stores(a) || stores(b)) && !(a->place.varies && reach_same_elements(kernel, a, b)))
            return true;
    }
    return false;
}

/* It looks back from each pass, into the round before too. A reduction waits for all threads in any case, so
 * a barrier costs least there. */
unsigned gvi_place_barriers(const gvi_loop_kernel *kernel) {
    const unsigned count = gvi_count_passes(kernel->passes);
    unsigned barriers = 0;
    for (unsigned pass = 0; pass < count; pass++) {
        unsigned cheapest = (pass + count - 1) % count;
        for (unsigned back = 1; back <= count; back++) {
            const unsigned earlier = (pass + count - back) % count;
            if (barriers >> earlier & 1) break;
            if (!kernel->passes.first[cheapest].reduction_count &&
                kernel->passes.first[earlier].reduction_count)
                cheapest = earlier;
            if (!conflict(kernel, earlier, pass)) continue;
            barriers |= 1U << cheapest;
            break;
        }
    }
    return barriers;
}
