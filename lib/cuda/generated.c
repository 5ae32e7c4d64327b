#include "cuda/generated.h"

#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "base/jit_mode.h"
#include "base/log.h"
#include "cuda/nvrtc.h"
#include "cuda/retire.h"

enum {
    MOST_KERNELS = 256,
    MOST_WORDS = 4096 / sizeof(gvi_u64),
    HEADER_WORDS = sizeof(gvi_generated_header) / sizeof(gvi_u64)
};

struct gvi_generated {
    atomic_uint references;
    atomic_bool claimed, settled; /* someone has set out to compile it; that has succeeded or failed */
    atomic_ullong interpreted_time;
    gvi_gpu *gpu;
    char *source;
    unsigned pass_count;
    gvi_tiling tilings[GVI_MOST_JOINED];
    CUmodule module;
    gvi_kernel kernel;
};

bool gvi_is_compiled(const gvi_generated *generated) {
    return generated && generated->kernel.found;
}

bool gvi_may_yet_compile(const gvi_generated *generated) {
    return generated && !generated->settled;
}

bool gvi_failed_to_compile(const gvi_generated *generated) {
    return generated && generated->settled && !generated->kernel.found;
}

void gvi_release_generated(gvi_generated *generated) {
    if (!generated || atomic_fetch_sub(&generated->references, 1) != 1) return;
    gvi_visit visit;
    if (generated->module && gvi_enter_to_clean_up(generated->gpu, &visit)) {
        gvi_log_if_failed(gvi_retire(generated->gpu, NULL, generated->module)); /* it may still be queued */
        gvi_leave_gpu(&visit);
    }
    free(generated->source);
    free(generated);
}

static void retain_value(void *value) {
    ((gvi_generated *)value)->references++;
}

static void release_value(void *value) {
    gvi_release_generated(value);
}

static gvi_cache cache = {
    .lock = GVI_LOCK_KERNELS, .capacity = MOST_KERNELS, .retain = retain_value, .release = release_value};

/* The text is the key, so sources that differ only in names and literals meet here. */
static gvi_generated *find_or_make(gvi_gpu *gpu, gvi_passes passes) {
    gvi_text text = {0};
    char *source;
    gvi_tiling tilings[GVI_MOST_JOINED] = {0};
    gvi_emit_kernel(&text, passes, tilings);
    gvi_append(&text, "// for GPU %d\n", gpu->number);
    if (gvi_take_text(&text, &source) != GV_OK) return NULL;
    gvi_generated *found = gvi_cache_find(&cache, source, text.length);
    if (found || !(found = malloc(sizeof *found))) {
        free(source);
        return found;
    }
    *found = (gvi_generated){
        .references = 1, .gpu = gpu, .source = source, .pass_count = gvi_count_passes(passes)};
    memcpy(found->tilings, tilings, sizeof tilings);
    gvi_cache_add(&cache, source, text.length, found, 1);
    return found;
}

static gv_status check_version_suits(const gvi_pass *pass) {
    int version = gvi_nvrtc_version();
    if (version == 0 || version == CUDART_VERSION || gvi_allows_other_nvrtc()) return GV_OK;
    for (const gvi_instruction *step = pass->code; step < pass->code + pass->length; step++)
        if (step->kind == GVI_APPLY && gvi_ops[step->op].cost >= GVI_COST_INEXACT)
            return gvi_fail(
                GV_ERR_UNSUPPORTED,
                "NVRTC is %d.%d and the library was built with %d.%d, so %s could change in its last "
                "bits; set GV_NVRTC_VERSION=any to allow that",
                version / 1000, version % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10,
                gvi_ops[step->op].name);
    return GV_OK;
}

static gv_status check_compilable(gvi_passes passes) {
    size_t words = 0;
    for (const gvi_pass *pass = passes.first; pass < passes.end; pass++) {
        words += HEADER_WORDS + gvi_lay_out_words(pass).end;
        if (words > MOST_WORDS)
            return gvi_fail(GV_ERR_LIMIT, "its vectors and scalars don't fit in a kernel's parameters");
        GVI_TRY(check_version_suits(pass));
    }
    return GV_OK;
}

static gv_status compile(gvi_generated *generated, gvi_passes passes) {
    char *cubin;
    CUmodule module;
    GVI_TRY(check_compilable(passes));
    GVI_TRY(gvi_nvrtc_compile(&cubin, generated->source, generated->gpu->architecture));
    gvi_count_compilation();
    gv_status status = GVI_CUDA(generated->gpu, gvi_driver.cuModuleLoadData(&module, cubin));
    free(cubin);
    GVI_TRY(status);
    generated->module = module;
    return gvi_find_in_module(generated->gpu, module, gvi_name_kernel(passes).text, &generated->kernel);
}

static void settle(gvi_generated *generated, gvi_passes passes, bool asked) {
    static atomic_uint warned; /* once for each status */
    gvi_free_retired(generated->gpu, true);
    gvi_lock(GVI_LOCK_COMPILER);
    gv_status status = generated->settled ? GV_OK : compile(generated, passes);
    generated->settled = true;
    gvi_unlock(GVI_LOCK_COMPILER);
    if (status == GV_OK || status == GV_ERR_CANCELLED) return;
    if (generated->pass_count > 1)
        gvi_log(GV_LOG_INFO, "a short call keeps a launch for each pass, because %s", gvi_pending());
    else
        gvi_log(asked && !(atomic_fetch_or(&warned, 1U << status) >> status & 1) ? GV_LOG_WARNING
                                                                                 : GV_LOG_INFO,
                "a pass stays with the interpreter, because %s", gvi_pending());
}

static uint64_t cost_of(gvi_passes passes) {
    uint64_t cost = 0;
    for (const gvi_pass *pass = passes.first; pass < passes.end; pass++) cost += pass->cost;
    return cost;
}

bool gvi_is_worth_joining(gvi_passes passes, size_t length) {
    uint64_t launches_saved = gvi_count_passes(passes) - 1;
    return gvi_can_join(passes) && length <= GVI_JOINED_LENGTH &&
           length * cost_of(passes) <= launches_saved * GVI_JOINED_WORK;
}

static bool has_come_to_pay(gvi_generated *generated, uint64_t cost, size_t length) {
    uint64_t count = generated->pass_count,
             time = count * GVI_LAUNCH_NANOSECONDS +
                    length * cost / GVI_INTERPRETED_A_NANOSECOND / (size_t)generated->gpu->sm_count;
    return atomic_fetch_add(&generated->interpreted_time, time) + time >=
           count * GVI_LEAST_COMPILE_NANOSECONDS + cost * GVI_COMPILE_NANOSECONDS;
}

void gvi_warm_up(gvi_gpu *gpu, gvi_passes passes, size_t length, gvi_urgency urgency,
                 _Atomic(gvi_generated *) *generated) {
    bool asked = urgency == GVI_COMPILE_NOW;
    uint64_t cost = cost_of(passes);
    if (!asked && cost > GVI_DEAREST_UNASKED) return;
    gvi_generated *own = *generated;
    if (!own) {
        gvi_generated *made = find_or_make(gpu, passes);
        if (atomic_compare_exchange_strong(generated, &own, made))
            own = made;
        else
            gvi_release_generated(made);
    }
    if (!gvi_may_yet_compile(own) || urgency == GVI_COMPILE_NOTHING) return;
    /* A thread that has not asked interprets on while another compiles. */
    if (asked || (has_come_to_pay(own, cost, length) && !atomic_exchange(&own->claimed, true)))
        settle(own, passes, asked);
}

gv_status gvi_launch_generated(const gvi_launch *launch, const gvi_generated *generated) {
    gvi_u64 parameters[MOST_WORDS], *words = parameters;
    bool is_joined = generated->pass_count > 1;
    gvi_launch each = *launch;
    gvi_shape widest = {0};
    for (unsigned i = 0; i < generated->pass_count; i++, each.pass++) {
        gvi_generated_header header = {.reducing = gvi_launch_reducing(&each)};
        gvi_shape shape = {.blocks = is_joined,
                           .threads = is_joined || each.pass->reduction_count ? GVI_MOST_THREADS
                                                                              : GVI_ELEMENTWISE_THREADS};
        gvi_deal_tiles(&each, generated->tilings[i], &header.grid, &shape);
        if (shape.shared_bytes >= widest.shared_bytes) widest = shape;
        memcpy(words, &header, sizeof header);
        words = gvi_write_words(&each, words + HEADER_WORDS);
    }
    return gvi_launch_kernel(launch, &generated->kernel, widest, parameters);
}
