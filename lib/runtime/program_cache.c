#include "runtime/program_cache.h"

#include <stdlib.h>
#include <string.h>

#include "language/compile.h"

/* Weights are roughly bytes. A short expression, of up to two passes and 64 instructions, counts as one
 * entry. */
enum { CACHE_ENTRIES = 2048, WEIGHT_AN_ENTRY = 28 << 10 };

static void retain_program(void *program) {
    gvi_program_retain(program);
}

static void release_program(void *program) {
    gvi_program_release(program);
}

static gvi_cache cache = {.lock = GVI_LOCK_PROGRAMS,
                          .capacity = (size_t)CACHE_ENTRIES * WEIGHT_AN_ENTRY,
                          .retain = retain_program,
                          .release = release_program};

static size_t weight_of(const gvi_program *program, size_t key_bytes) {
    size_t weight = key_bytes + gvi_weigh_program(program);
    return weight < WEIGHT_AN_ENTRY ? WEIGHT_AN_ENTRY : weight;
}

enum { MAX_SIGNATURE_BYTES = 2 + sizeof(uint64_t) + (size_t)GVI_MAX_VARIABLES * (GVI_LONGEST_NAME + 5) };

/* All that the program depends on. Scalars' values and vectors' addresses, lengths and steps are not part of
 * it, but for what its guards check. */
static size_t write_key(char *key, const gvi_source *source) {
    char *end = mempcpy(key, source->text, source->bytes + 1);
    *end++ = (char)(4 * source->length_class + 2 * source->is_flat + source->has_range);
    end = mempcpy(end, &source->failed_guards, sizeof source->failed_guards);
    for (const gvi_binding *binding = source->bindings; binding < source->bindings + source->binding_count;
         binding++) {
        for (const char *name = binding->name; (*end++ = *name++);) {
        }
        *end++ = (char)(binding->rank << 4 | binding->kind << 1 | binding->is_const);
        *end++ = (char)binding->dtype;
        *end++ = (char)binding->number;
        *end++ = (char)binding->varying_axes;
    }
    return (size_t)(end - key);
}

gv_status gvi_find_program(gvi_program **program, gvi_cache_pin **pin, const gvi_source *source) {
    char usual[MAX_SIGNATURE_BYTES + 4096];
    size_t most = MAX_SIGNATURE_BYTES + source->bytes;
    char *key = most <= sizeof usual ? usual : malloc(most);
    if (!key) return gvi_out_of_host_memory(most, "the source");
    size_t bytes = write_key(key, source);
    gv_status status = GV_OK;
    if (!(*program = gvi_cache_borrow(&cache, key, bytes, pin)) &&
        (status = gvi_compile(program, source, NULL)) == GV_OK)
        gvi_cache_add(&cache, key, bytes, *program, weight_of(*program, bytes));
    if (key != usual) free(key);
    return status;
}
