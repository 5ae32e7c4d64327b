#include "fusion/fuse.h"

#include "backend/saved_call.h"
#include "fusion/spliced_cache.h"

typedef struct {
    gvi_fused_calls *fused;
    const gvi_fusion_request *request;
    gvi_group group;
    gvi_operand operands[GVI_MAX_VARIABLES];
    gvi_layout layouts[GVI_MAX_VARIABLES];
    gvi_value arguments[1 + GVI_MAX_GROUP_LENGTHS + GVI_MAX_INSTRUCTIONS];
} fuser;

static int by_address(const void *left, const void *right) {
    const gvi_private_memory *a = left, *b = right;
    return (a->start >= b->end) - (b->start >= a->end);
}

static gvi_private_memory *private_memory_at(const gvi_fusion_request *request, const char *address) {
    const gvi_private_memory wanted = {(uintptr_t)address, .end = (uintptr_t)address + 1};
    return bsearch(&wanted, request->private_memory, request->private_count, sizeof wanted, by_address);
}

static void find_uses(const gvi_fusion_request *request) {
    qsort(request->private_memory, request->private_count, sizeof *request->private_memory, by_address);
    for (const gvi_call *call = request->calls; call < request->calls + request->count; call++) {
        for (unsigned i = 0; i < call->program->variable_count; i++) {
            if (call->program->variables[i].role == GVI_RESULT) continue;
            gvi_private_memory *memory = private_memory_at(request, call->operands[i].data);
            if (memory && !memory->first_use) memory->first_use = call;
            if (memory) memory->last_use = call;
        }
    }
}

static void find_temporaries(gvi_group *group, const gvi_fusion_request *request) {
    for (unsigned i = 0; i < group->variable_count; i++) {
        const gvi_private_memory *memory =
            group->vectors[i].is_written ? private_memory_at(request, group->vectors[i].view.operand.data)
                                         : NULL;
        group->variables[i].is_temporary = memory &&
                                           memory->last_use <= group->calls[group->call_count - 1] &&
                                           (!request->repeats || memory->first_use >= group->calls[0]);
    }
}

/* Whether splicing takes less time than it saves in one run. */
static bool pays_at_once(const gvi_group *group, bool is_on_cpu) {
    double saved = 0;
    for (unsigned i = 1; i < group->call_count; i++) {
        const double length = (double)group->calls[i]->length;
        saved += is_on_cpu ? length / GVI_CPU_MOVED_A_NANOSECOND
                           : GVI_MAX(length / GVI_GPU_MOVED_A_NANOSECOND, GVI_SAVED_LAUNCH_NANOSECONDS);
    }
    return saved > GVI_SPLICE_NANOSECONDS + (double)group->node_count * GVI_SPLICE_NODE_NANOSECONDS;
}

static gv_status save_spliced(gvi_call *saved, fuser *work, const gvi_spliced *spliced) {
    const gvi_group *group = &work->group;
    gvi_call call = {spliced->program, group->lengths[group->length_count > 0], work->operands,
                     spliced->program->has_shapes ? work->layouts : NULL, .arguments = work->arguments};
    for (unsigned i = 0; i < group->variable_count; i++) {
        work->operands[i] = group->vectors[i].view.operand;
        if (call.layouts) work->layouts[i] = group->vectors[i].view.layout;
    }
    gvi_value *argument = work->arguments;
    for (unsigned i = 0; i <= group->length_count; i++) argument++->u64 = group->lengths[i];
    for (const gvi_scalar_source *each = spliced->scalars; each < spliced->scalars + spliced->scalar_count;
         each++)
        *argument++ = group->calls[each->call]->scalars[each->position];
    for (unsigned i = 0; i < group->call_count && spliced->program->checks_indices; i++)
        if (group->calls[i]->bad_index) call.bad_index = group->calls[i]->bad_index;
    return gvi_save_call(saved, &call);
}

gv_status gvi_list_unfused(gvi_fused_calls *fused, const gvi_call *calls, size_t count) {
    for (size_t i = 0; i < count; i++) {
        GVI_TRY(GVI_MAKE_ROOM(*fused, "a list of calls"));
        fused->items[fused->count++] = (gvi_fused_call){calls[i], &calls[i], 1};
    }
    return GV_OK;
}

/* With no memory for a fused call, its parts serve. */
static gv_status add_group(fuser *work) {
    gvi_group *group = &work->group;
    const gvi_fusion_request *request = work->request;
    gvi_fused_calls *fused = work->fused;
    if (group->call_count < 2) return gvi_list_unfused(fused, group->calls[0], 1);
    if (request->private_count) find_temporaries(group, request);
    GVI_TRY(GVI_MAKE_ROOM(*fused, "a list of calls"));
    gvi_spliced *spliced = gvi_find_spliced(group, request->repeats,
                                            request->repeats || pays_at_once(group, request->is_on_cpu));
    gvi_fused_call *made = &fused->items[fused->count];
    made->parts = group->calls[0];
    made->part_count = (size_t)(group->calls[group->call_count - 1] - made->parts) + 1;
    const bool has_no_work = spliced && spliced->program && spliced->program->pass_count == 0;
    const bool is_made =
        !has_no_work && spliced && spliced->program && save_spliced(&made->call, work, spliced) == GV_OK;
    gvi_release_spliced(spliced);
    fused->count += is_made;
    for (unsigned i = 0; i < group->call_count && !is_made && !has_no_work; i++)
        GVI_TRY(gvi_list_unfused(fused, group->calls[i], 1));
    return GV_OK;
}

/* Lists the calls before which the group could be cut with no dependence across. Call 0 is always one. */
static unsigned find_cuts(const gvi_group *group, uint16_t *cuts) {
    unsigned count = 0;
    for (unsigned at = 0; at < group->call_count; at++) {
        while (count > 0 && cuts[count - 1] > group->follows[at]) count--;
        if (group->follows[at] == at) cuts[count++] = (uint16_t)at;
    }
    return count;
}

/* The same work on vector after vector is left in pieces, which a GPU runs as a batch. One program would take
 * a pass for each length, and only so many vectors. */
static bool is_for_a_batch(const gvi_group *group, const uint16_t *cuts, unsigned count) {
    if (count < 3 || (!group->is_full && group->length_count < GVI_BATCH_LENGTHS)) return false;
    const uint16_t *last = &cuts[count - 1]; /* a limit may have cut the last piece short */
    const unsigned length = (unsigned)(last[0] - last[-1]);
    if (length != (unsigned)(last[-1] - last[-2])) return false;
    for (unsigned i = 0; i < length; i++)
        if (!gvi_compute_alike(group->programs[last[-2] + i], group->programs[last[-1] + i])) return false;
    return true;
}

/* Moves `next` past the calls that it adds. */
static gv_status add_next(fuser *work, const gvi_call **next, const gvi_call *end) {
    gvi_group *group = &work->group;
    gvi_find_group(group, *next, (size_t)(end - *next));
    if (group->call_count == 0) {
        const size_t count = GVI_MAX(group->taken, 1);
        *next += count;
        return gvi_list_unfused(work->fused, *next - count, count);
    }
    uint16_t cuts[GVI_FUSED_CALLS];
    unsigned count = find_cuts(group, cuts);
    if (!is_for_a_batch(group, cuts, count)) {
        *next += group->taken;
        return add_group(work);
    }
    const gvi_call *starts[GVI_FUSED_CALLS];
    for (unsigned i = 0; i < count; i++) *next = starts[i] = group->calls[cuts[i]]; /* the last piece waits */
    for (unsigned i = 0; i + 1 < count; i++) {
        if (cuts[i + 1] - cuts[i] == 1) {
            GVI_TRY(gvi_list_unfused(work->fused, starts[i], 1));
            continue;
        }
        gvi_find_group(group, starts[i], (size_t)(starts[i + 1] - starts[i]));
        GVI_TRY(add_group(work));
    }
    return GV_OK;
}

gv_status gvi_fuse(gvi_fused_calls *fused, const gvi_fusion_request *request) {
    *fused = (gvi_fused_calls){0};
    fuser *work = request->count > 1 ? malloc(sizeof *work) : NULL;
    if (!work) return gvi_list_unfused(fused, request->calls, request->count);
    work->fused = fused;
    work->request = request;
    if (request->private_count) find_uses(request);
    gv_status status = GV_OK;
    for (const gvi_call *next = request->calls, *end = next + request->count; next < end && status == GV_OK;)
        status = add_next(work, &next, end);
    free(work);
    return status;
}
