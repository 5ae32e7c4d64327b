#include "runtime/script.h"

#include "backend/saved_call.h"
#include "fusion/fuse.h"
#include "runtime/storage.h"
#include "runtime/stream.h"

static gv_status add_other(gvi_script *script, gv_stream *other) {
    for (size_t i = 0; i < script->others.count; i++)
        if (script->others.items[i] == other) return GV_OK;
    GVI_TRY(GVI_MAKE_ROOM(script->others, "a plan's streams"));
    gvi_stream_retain(script->others.items[script->others.count++] = other);
    return GV_OK;
}

/* If another script has listed it meanwhile, this one lists it twice. It then merely fails to count as
 * private. */
static gv_status add_storage(gvi_script *script, gvi_storage *storage) {
    if (atomic_load_explicit(&storage->last_script, memory_order_relaxed) == script->id) return GV_OK;
    GVI_TRY(GVI_MAKE_ROOM(script->storages, "a list of vectors"));
    gvi_storage_retain(script->storages.items[script->storages.count++] = storage);
    atomic_store_explicit(&storage->last_script, script->id, memory_order_relaxed);
    script->bytes += storage->bytes;
    return GV_OK;
}

gv_status gvi_extend_script(gvi_script *script, const gvi_script *more) {
    static _Atomic uint64_t scripts;
    if (!script->id) script->id = ++scripts;
    for (size_t i = 0; i < more->others.count; i++) GVI_TRY(add_other(script, more->others.items[i]));
    for (size_t i = 0; i < more->storages.count; i++) GVI_TRY(add_storage(script, more->storages.items[i]));
    for (size_t i = 0; i < more->calls.count; i++) {
        GVI_TRY(GVI_MAKE_ROOM(script->calls, "a list of calls"));
        GVI_TRY(gvi_save_call(&script->calls.items[script->calls.count], &more->calls.items[i]));
        script->calls.count++;
    }
    return GV_OK;
}

/* Whether a script that has this storage is all that can reach it. */
static bool is_private(const gvi_storage *storage) {
    return storage->references == 1 && storage->memory && !storage->is_exposed;
}

gv_status gvi_fuse_script(gvi_fused_calls *fused, const gvi_script *script, const gv_stream *stream,
                          bool repeats) {
    GVI_LIST_OF(gvi_private_memory) found = {0};
    for (size_t i = 0; i < script->storages.count; i++) {
        const gvi_storage *storage = script->storages.items[i];
        const uintptr_t start = (uintptr_t)storage->memory;
        if (is_private(storage) && GVI_MAKE_ROOM(found, "a list of vectors") == GV_OK)
            found.items[found.count++] = (gvi_private_memory){start, .end = start + storage->bytes};
    }
    gv_status status =
        gvi_fuse(fused, &(gvi_fusion_request){script->calls.items, script->calls.count, found.items,
                                              found.count, repeats, gvi_is_cpu(stream)});
    free(found.items);
    return status;
}

static bool is_used(const gvi_script *script, const gvi_storage *storage) {
    for (const gvi_call *call = script->calls.items; call < script->calls.items + script->calls.count; call++)
        for (unsigned i = 0; i < call->program->variable_count; i++)
            if (call->program->variables[i].role != GVI_RESULT &&
                (uintptr_t)call->operands[i].data - (uintptr_t)storage->memory < storage->bytes)
                return true;
    return false;
}

bool gvi_shorten_script(gvi_script *script, size_t first, size_t end) {
    for (size_t i = 0; i < script->calls.count; i++)
        if (i < first || i >= end) gvi_free_saved_call(&script->calls.items[i]);
    script->calls.count = end - first;
    memmove(script->calls.items, script->calls.items + first, script->calls.count * sizeof(gvi_call));
    const size_t bytes = script->bytes;
    for (size_t i = script->storages.count; i-- > 0;) {
        gvi_storage *storage = script->storages.items[i];
        if (!is_private(storage) || is_used(script, storage)) continue;
        script->bytes -= storage->bytes;
        script->storages.items[i] = script->storages.items[--script->storages.count];
        gvi_storage_release(storage);
    }
    return script->bytes < bytes;
}

void gvi_free_script(gvi_script *script) {
    for (size_t i = 0; i < script->calls.count; i++) gvi_free_saved_call(&script->calls.items[i]);
    for (size_t i = 0; i < script->storages.count; i++) gvi_storage_release(script->storages.items[i]);
    for (size_t i = 0; i < script->others.count; i++) gvi_stream_release(script->others.items[i]);
    free(script->calls.items);
    free(script->storages.items);
    free(script->others.items);
}
