#include "cuda/transfer/routes.h"

#include <math.h>

#include "backend/call.h"
#include "base/tuning.h"
#include "cuda/driver/pinned.h"
#include "cuda/transfer/copies.h"
#include "cuda/transfer/listed_terms.h"
#include "scalar/partial.h"

bool gvi_is_on_host(const gvi_call *call, gvi_place place) {
    if (place.role == GVI_TEMPORARY) return gvi_keeps_temporaries_on_host(call);
    if (place.role <= GVI_SINGLE) return call->on_host >> place.number & 1;
    return place.role != GVI_NOWHERE;
}

/* A strided view is packed first even if it is pinned, since the link moves whole lines. That happens while
 * kernels run, so on some systems managed memory has to stay in place. */
gv_status gvi_find_pinned_variables(gvi_router *router) {
    const gvi_call *call = router->call;
    gvi_gpu *gpu = router->queue->gpu;
    for (unsigned i = 0; i < call->program->variable_count; i++) {
        router->pinned[i] = NULL;
        if (!(call->on_host >> i & 1)) continue;
        size_t length = call->layouts ? gvi_count_elements(&call->layouts[i]) : call->length;
        bool is_packed = call->operands[i].stride == 1;
        if (is_packed ? length == 0 : gpu->has_concurrent_managed_access) continue;
        gvi_memory_info info;
        GVI_TRY(gvi_inspect_memory(gpu, call->operands[i].data,
                                   (is_packed ? length : 1) * gvi_size_of(call->program->variables[i].dtype),
                                   &info));
        if (is_packed || info.kind == GVI_MANAGED) router->pinned[i] = info.address;
    }
    return GV_OK;
}

static bool same_layout(const gvi_layout *a, const gvi_layout *b) {
    return a == b || (a && b && memcmp(a->steps, b->steps, (size_t)a->rank * sizeof *a->steps) == 0);
}

/* An array that is given twice crosses the link once, and what an earlier pass wrote is already there. */
static int staged_number_of(gvi_pipeline *pipeline, gvi_staged_operand wanted, unsigned of_earlier_passes) {
    unsigned number = 0;
    for (; number < pipeline->staged_count; number++) {
        gvi_staged_operand *staged = &pipeline->staged[number];
        if (!wanted.host.data || staged->host.data != wanted.host.data ||
            staged->host.stride != wanted.host.stride || staged->size != wanted.size ||
            !same_layout(staged->layout, wanted.layout))
            continue;
        staged->in |= wanted.in && number >= of_earlier_passes;
        staged->out |= wanted.out;
        return (int)number;
    }
    pipeline->staged[pipeline->staged_count++] = wanted;
    return (int)number;
}

static bool repeats(const gvi_layout *layout) {
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->steps[axis] == 0 && layout->shape[axis] > 1) return true;
    return false;
}

/* The memory from its least element to its greatest, since a gather's offsets follow the host's steps. */
typedef struct {
    ptrdiff_t start; /* from its first element */
    size_t bytes;
} span;

static span span_of(const gvi_call *call, gvi_place place) {
    size_t size = gvi_size_of(place.dtype);
    ptrdiff_t least = 0, greatest = 0;
    if (place.role == GVI_TEMPORARY) return (span){0, call->temporary_lengths[place.number] * size};
    if (place.role > GVI_SINGLE) return (span){0, size};
    if (gvi_count_elements(&call->layouts[place.number]) == 0) return (span){0, 0};
    gvi_find_reach(&call->layouts[place.number], &least, &greatest);
    return (span){least * (ptrdiff_t)size, (size_t)(greatest - least + 1) * size};
}

static bool is_small_table(const gvi_call *call, const gvi_pass *pass, gvi_place place) {
    size_t bytes = span_of(call, place).bytes;
    return bytes <= GVI_WHOLE_COPY_BYTES &&
           bytes / gvi_size_of(place.dtype) < gvi_pass_length(call, pass) / 2;
}

/* Slices and whole copies go to the device's memory, which pays for pinned memory too if it is read more than
 * once, or scattered to. A scan reads its operands twice. */
static bool stays_in_place(const gvi_router *router, const gvi_pipeline *pipeline, const gvi_pass *pass,
                           unsigned number) {
    gvi_place place = pass->operands[number];
    if (place.role > GVI_SINGLE || !router->pinned[place.number]) return false;
    if (!router->queue->gpu->has_concurrent_managed_access) return true;
    if (place.layout == GVI_NONE) return !place.written && !is_small_table(router->call, pass, place);
    if (!pipeline->slicing) return true;
    return router->end - router->first == 1 && !(pass->kind == GVI_PASS_SCAN && place.read) &&
           !repeats(&gvi_domain_of(router->call, pass)->operands[number].layout);
}

/* A whole copy crosses the link twice, and on its way back would overwrite the gaps in a view. */
static bool is_better_listed(const gvi_call *call, const gvi_pass *pass, gvi_place place) {
    size_t bytes = span_of(call, place).bytes;
    bool has_gaps = place.role <= GVI_SINGLE &&
                    bytes != gvi_count_elements(&call->layouts[place.number]) * gvi_size_of(place.dtype);
    return has_gaps || bytes > GVI_WHOLE_COPY_BYTES ||
           2 * bytes / sizeof(gvi_listed_term) > gvi_pass_length(call, pass);
}

static gvi_staged_operand list_for(gvi_router *router, const gvi_pass *pass) {
    const gvi_domain *domain = gvi_domain_of(router->call, pass);
    router->of_lists = gvi_contiguous(domain->rank, domain->shape);
    return (gvi_staged_operand){.size = sizeof(gvi_listed_term), .out = true, .layout = &router->of_lists};
}

static void find_accesses(gvi_router *router, gvi_route *routes, const gvi_pass *pass) {
    for (unsigned i = 0; i < pass->operand_count; i++)
        routes[i] = (gvi_route){gvi_locate(router->call, pass, i, router->cells, router->results),
                                .staged = GVI_NOT_STAGED, .stored = gvi_is_row_target(pass, i)};
    if (gvi_pass_length(router->call, pass) == 0) return;
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++) {
        if (instruction->kind == GVI_LOAD || instruction->kind == GVI_LOAD_ONE ||
            instruction->kind == GVI_GATHER)
            routes[instruction->source].loaded = true;
        if (instruction->kind == GVI_STORE || instruction->kind == GVI_SCATTER)
            routes[instruction->source].stored = true;
        if (instruction->kind == GVI_SCATTER) routes[instruction->source].scatter = instruction;
    }
}

static void route_pass(gvi_router *router, gvi_pipeline *pipeline, gvi_route *routes, const gvi_pass *pass) {
    const gvi_call *call = router->call;
    const unsigned of_earlier_passes = pipeline->staged_count;
    find_accesses(router, routes, pass);
    for (unsigned i = 0; i < pass->operand_count; i++) {
        gvi_place place = pass->operands[i];
        gvi_route *route = &routes[i];
        gvi_staged_operand wanted = {route->whole, gvi_size_of(place.dtype), route->loaded, route->stored,
                                     .layout = gvi_layout_of(call, pass, i)};
        if (pipeline->slicing) wanted.layout = &gvi_domain_of(call, pass)->operands[i].layout;
        if (router->gives_partials && gvi_is_row_target(pass, i)) {
            wanted = (gvi_staged_operand){.size = sizeof(gvi_partial), .out = true, .layout = wanted.layout};
            route->staged = staged_number_of(pipeline, wanted, of_earlier_passes);
        } else if (!gvi_is_on_host(call, place) || !(route->loaded || route->stored)) {
            continue;
        } else if (stays_in_place(router, pipeline, pass, i)) {
            route->whole.data =
                router->pinned[place.number] + (route->whole.data - call->operands[place.number].data);
        } else if (route->scatter && gvi_can_list(route->scatter) && is_better_listed(call, pass, place)) {
            route->is_listed = true;
            route->staged = staged_number_of(pipeline, list_for(router, pass), of_earlier_passes);
        } else if (place.layout == GVI_NONE) {
            route->is_copied_whole = true;
        } else {
            route->staged = staged_number_of(pipeline, wanted, of_earlier_passes);
        }
    }
}

void gvi_route_operands(gvi_router *router, gvi_pipeline *pipeline) {
    gvi_route *routes = router->routes;
    for (const gvi_pass *pass = router->first; pass < router->end; routes += pass++->operand_count)
        route_pass(router, pipeline, routes, pass);
}

/* A temporary is on the host because of some variable, and the longest is the one to move. */
static unsigned variable_behind(const gvi_call *call, gvi_place place) {
    if (place.role <= GVI_SINGLE) return place.number;
    unsigned longest = (unsigned)__builtin_ctzll(call->on_host);
    for (unsigned i = longest; i < call->program->variable_count; i++)
        if (call->on_host >> i & 1 &&
            gvi_count_elements(&call->layouts[i]) > gvi_count_elements(&call->layouts[longest]))
            longest = i;
    return longest;
}

gv_status gvi_refuse_to_stream(const gvi_call *call, gvi_place place, const char *reason) {
    unsigned variable = variable_behind(call, place);
    return gvi_fail(
        GV_ERR_UNSUPPORTED,
        "%s, of shape %s, must be on the device, and is a host vector: %s cannot be sent in parts, since %s; "
        "upload it to a device vector, or run the call on the CPU",
        call->names[variable], gvi_format_shape(&call->layouts[variable]).text,
        place.role <= GVI_SINGLE ? "it" : "a value that is kept on the host beside it", reason);
}

gv_status gvi_measure_whole_copies(const gvi_router *router, size_t *bytes) {
    const gvi_route *route = router->routes;
    *bytes = 0;
    for (const gvi_pass *pass = router->first; pass < router->end; pass++) {
        for (unsigned i = 0; i < pass->operand_count; i++, route++) {
            size_t own = route->is_copied_whole ? span_of(router->call, pass->operands[i]).bytes : 0;
            if (own > GVI_WHOLE_COPY_BYTES)
                return gvi_refuse_to_stream(router->call, pass->operands[i],
                                            "an index, roll, shift, stack or concat may reach any of it, and "
                                            "it is too big to copy whole");
            *bytes += gvi_aligned_for_device(own);
        }
    }
    return GV_OK;
}

gv_status gvi_make_whole_copies(gvi_router *router, char *device) {
    gvi_route *route = router->routes;
    for (const gvi_pass *pass = router->first; pass < router->end; pass++) {
        for (unsigned i = 0; i < pass->operand_count; i++, route++) {
            const span whole =
                route->is_copied_whole ? span_of(router->call, pass->operands[i]) : (span){0, 0};
            if (whole.bytes == 0) continue;
            GVI_TRY(
                gvi_copy_pageable(router->queue, device, route->whole.data + whole.start, whole.bytes, true));
            route->on_host = route->whole.data;
            route->whole.data = device - whole.start;
            device += gvi_aligned_for_device(whole.bytes);
        }
    }
    return GV_OK;
}

/* A pass with scatters is always routed alone. */
gv_status gvi_return_whole_copies(const gvi_router *router) {
    for (unsigned i = 0; i < router->first->operand_count; i++) {
        const gvi_route *route = &router->routes[i];
        if (!route->scatter || !route->on_host) continue;
        const span whole = span_of(router->call, router->first->operands[i]);
        GVI_TRY(gvi_copy_pageable(router->queue, route->whole.data + whole.start,
                                  route->on_host + whole.start, whole.bytes, false));
    }
    return GV_OK;
}

void gvi_scatter_listed(const gvi_router *router, const gvi_pipeline *pipeline, const char *slot,
                        size_t length) {
    for (const gvi_route *route = router->routes; route < router->routes + router->first->operand_count;
         route++)
        if (route->is_listed)
            gvi_put_listed_terms(route->whole.data, route->scatter,
                                 (const void *)(slot + pipeline->staged[route->staged].offset), length);
}
