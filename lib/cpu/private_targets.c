#include "cpu/private_targets.h"

#include <string.h>

#include "base/host_memory.h"
#include "base/integers.h"
#include "base/tuning.h"
#include "base/workers.h"

typedef struct gvi_private_target target;

static bool combines(const gvi_instruction *instruction) {
    return instruction->kind == GVI_SCATTER && instruction->op != GVI_SCATTER_STORE;
}

bool gvi_combines_terms(const gvi_pass *pass) {
    for (unsigned at = 0; pass->kind == GVI_PASS_SCATTER && at < pass->length; at++)
        if (combines(&pass->code[at])) return true;
    return false;
}

static target find_target(const gvi_call *call, const gvi_pass *pass, const gvi_instruction *scatter) {
    const gvi_place place = pass->operands[scatter->source];
    target found = {scatter, .origin = gvi_locate(call, pass, scatter->source, NULL, NULL).data};
    ptrdiff_t greatest;
    if (place.role == GVI_TEMPORARY)
        found.length = call->temporary_lengths[place.number];
    else if (gvi_count_elements(&call->layouts[place.number]) > 0 &&
             gvi_find_reach(&call->layouts[place.number], &found.least, &greatest))
        found.length = (size_t)(greatest - found.least) + 1;
    return found;
}

void gvi_plan_private_targets(gvi_private_targets *copies, const gvi_call *call, const gvi_pass *pass,
                              size_t terms, int threads) {
    size_t longest = 1;
    copies->count = 0;
    copies->thread_bytes = 0;
    for (const gvi_instruction *scatter = pass->code; scatter < pass->code + pass->length && threads > 1;
         scatter++) {
        if (!combines(scatter)) continue;
        if (scatter->op == GVI_SCATTER_INSERT) threads = 1;
        target *each = &copies->targets[copies->count++];
        *each = find_target(call, pass, scatter);
        each->start = copies->thread_bytes;
        copies->thread_bytes +=
            gvi_divide_up(each->length * gvi_size_of(scatter->type), GVI_CACHE_LINE) * GVI_CACHE_LINE;
        longest = GVI_MAX(longest, each->length);
    }
    size_t most = GVI_MIN(terms / longest / GVI_TERMS_PER_PRIVATE_TARGET,
                          GVI_PRIVATE_TARGET_BYTES / (copies->thread_bytes + 1));
    copies->threads = copies->count ? (int)GVI_MIN((size_t)threads, most + 1) : threads;
    if (copies->threads == 1) copies->count = 0;
}

static char *copy_of(const gvi_private_targets *copies, const target *each, int worker) {
    return copies->memory + (size_t)(worker - 1) * copies->thread_bytes + each->start;
}

char *gvi_private_origin(const gvi_private_targets *copies, const gvi_instruction *scatter, int worker) {
    for (const target *each = copies->targets; worker > 0 && each < copies->targets + copies->count; each++)
        if (each->scatter == scatter)
            return copy_of(copies, each, worker) - each->least * (ptrdiff_t)gvi_size_of(scatter->type);
    return NULL;
}

static void clear(void *context, size_t task, int worker) {
    const gvi_private_targets *copies = context;
    (void)worker;
    memset(copies->memory + task * copies->thread_bytes, 0, copies->thread_bytes);
}

void gvi_clear_private_targets(gvi_private_targets *copies) {
    if (copies->count) gvi_run_tasks(clear, copies, (size_t)copies->threads - 1, copies->threads);
}

/* A view may have gaps, which are another's. Their copies stay 0, so that is never merged. */
#define DEFINE_MERGE(type)                                                                             \
    static void merge_##type(gvi_##type *into, const gvi_##type *from, size_t count, bool takes_max) { \
        for (size_t i = 0; i < count; i++)                                                             \
            if (from[i]) into[i] = takes_max ? GVI_MAX(into[i], from[i]) : into[i] + from[i];          \
    }
DEFINE_MERGE(u32)
DEFINE_MERGE(u64)

/* The high words are the second half of their temporary. */
static void merge_wide(gvi_i64 *into, const gvi_i64 *from, size_t count, size_t to_high) {
    for (size_t i = 0; i < count; i++) {
        into[to_high + i] += from[to_high + i] + gvi_carry_of(into[i], from[i]);
        into[i] = (gvi_i64)((gvi_u64)into[i] + (gvi_u64)from[i]);
    }
}

static void merge_share(const gvi_private_targets *copies, const target *each, size_t share) {
    const gvi_scatter_mode mode = each->scatter->op;
    const size_t size = gvi_size_of(each->scatter->type),
                 length = mode == GVI_SCATTER_ADD_WIDE ? each->length / 2 : each->length,
                 first = length * share / (size_t)copies->threads,
                 count = length * (share + 1) / (size_t)copies->threads - first;
    for (int worker = 1; worker < copies->threads && count > 0; worker++) {
        void *into = each->origin + (each->least + (ptrdiff_t)first) * (ptrdiff_t)size;
        const void *from = copy_of(copies, each, worker) + first * size;
        if (mode == GVI_SCATTER_ADD_WIDE)
            merge_wide(into, from, count, length);
        else if (size == sizeof(gvi_u32))
            merge_u32(into, from, count, mode == GVI_SCATTER_MAX);
        else
            merge_u64(into, from, count, mode == GVI_SCATTER_MAX);
    }
}

static void merge(void *context, size_t task, int worker) {
    const gvi_private_targets *copies = context;
    (void)worker;
    for (unsigned i = 0; i < copies->count; i++) merge_share(copies, &copies->targets[i], task);
}

void gvi_merge_private_targets(gvi_private_targets *copies) {
    if (copies->count) gvi_run_tasks(merge, copies, (size_t)copies->threads, copies->threads);
}
