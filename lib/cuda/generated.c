#include "cuda/generated.h"

#include <stdlib.h>

#include "base/cache.h"
#include "base/jit_mode.h"
#include "base/log.h"
#include "cuda/emit.h"
#include "cuda/nvrtc.h"
#include "cuda/retire.h"

enum { MOST_KERNELS = 256, MOST_WORDS = (4096 - sizeof(gvi_generated_header)) / sizeof(gvi_u64) };

struct gvi_generated {
    atomic_uint references;
    atomic_bool claimed, settled; /* someone has set out to compile it; that has succeeded or failed */
    atomic_ullong interpreted_time;
    gvi_gpu *gpu;
    char *source;
    gvi_tiling tiling;
    CUmodule module;
    gvi_kernel kernel;
};

bool gvi_is_compiled(const gvi_generated *generated) {
    return generated && generated->kernel.found;
}

void gvi_release_generated(gvi_generated *generated) {
    if (!generated || atomic_fetch_sub(&generated->references, 1) != 1) return;
    gvi_visit visit;
    if (generated->module && gvi_enter_to_clean_up(generated->gpu, &visit)) {
        gvi_log_if_failed(gvi_retire(generated->gpu, NULL, generated->module)); /* it may still be queued */
        gvi_free_retired(generated->gpu);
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
static gvi_generated *find_or_make(gvi_gpu *gpu, const gvi_pass *pass) {
    gvi_text text = {0};
    char *source;
    gvi_tiling tiling = gvi_emit_kernel(&text, pass);
    gvi_append(&text, "// for GPU %d\n", gpu->number);
    if (gvi_take_text(&text, &source) != GV_OK) return NULL;
    gvi_generated *found = gvi_cache_find(&cache, source, text.length);
    if (found || !(found = malloc(sizeof *found))) {
        free(source);
        return found;
    }
    *found = (gvi_generated){.references = 1, .gpu = gpu, .source = source, .tiling = tiling};
    gvi_cache_add(&cache, source, text.length, found, 1);
    return found;
}

static gv_status check_compilable(const gvi_pass *pass) {
    if (gvi_lay_out_words(pass).end > MOST_WORDS)
        return gvi_fail(GV_ERR_LIMIT, "its vectors and scalars don't fit in a kernel's parameters");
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

static gv_status compile(gvi_generated *generated, const gvi_pass *pass) {
    char *cubin;
    CUmodule module;
    GVI_TRY(check_compilable(pass));
    GVI_TRY(gvi_nvrtc_compile(&cubin, generated->source, generated->gpu->architecture));
    gvi_count_compilation();
    gv_status status = GVI_CUDA(generated->gpu, gvi_driver.cuModuleLoadData(&module, cubin));
    free(cubin);
    GVI_TRY(status);
    generated->module = module;
    return gvi_find_in_module(generated->gpu, module, gvi_name_kernel(pass).text, &generated->kernel);
}

static void settle(gvi_generated *generated, const gvi_pass *pass, bool asked) {
    static atomic_uint warned; /* once for each status */
    gvi_lock(GVI_LOCK_COMPILER);
    gv_status status = generated->settled ? GV_OK : compile(generated, pass);
    generated->settled = true;
    gvi_unlock(GVI_LOCK_COMPILER);
    if (status != GV_OK && status != GV_ERR_CANCELLED)
        gvi_log(asked && !(atomic_fetch_or(&warned, 1U << status) >> status & 1) ? GV_LOG_WARNING
                                                                                 : GV_LOG_INFO,
                "a pass stays with the interpreter, because %s", gvi_pending());
}

static bool has_come_to_pay(gvi_generated *generated, const gvi_pass *pass, size_t length) {
    unsigned long long time = GVI_LAUNCH_NANOSECONDS + length * pass->cost / GVI_INTERPRETED_A_NANOSECOND /
                                                           (size_t)generated->gpu->sm_count;
    return atomic_fetch_add(&generated->interpreted_time, time) + time >=
           GVI_LEAST_COMPILE_NANOSECONDS + (unsigned long long)GVI_COMPILE_NANOSECONDS * pass->cost;
}

void gvi_warm_up(gvi_gpu *gpu, const gvi_pass *pass, size_t length, gvi_urgency urgency,
                 _Atomic(gvi_generated *) *generated) {
    bool asked = urgency == GVI_COMPILE_NOW;
    if (!asked && pass->cost > GVI_DEAREST_UNASKED) return;
    gvi_generated *own = *generated;
    if (!own) {
        gvi_generated *made = find_or_make(gpu, pass);
        if (atomic_compare_exchange_strong(generated, &own, made))
            own = made;
        else
            gvi_release_generated(made);
    }
    if (!own || own->settled || urgency == GVI_COMPILE_NOTHING) return;
    /* A thread that has not asked interprets on while another compiles. */
    if (asked || (has_come_to_pay(own, pass, length) && !atomic_exchange(&own->claimed, true)))
        settle(own, pass, asked);
}

gv_status gvi_launch_generated(const gvi_launch *launch, const gvi_generated *generated) {
    struct {
        gvi_generated_header header;
        gvi_u64 words[MOST_WORDS];
    } parameters;
    parameters.header.reducing = gvi_launch_reducing(launch);
    gvi_write_words(launch, parameters.words);
    gvi_shape shape = {.threads = launch->pass->reduction_count ? GVI_MOST_THREADS : GVI_ELEMENTWISE_THREADS};
    gvi_deal_tiles(launch, generated->tiling, &parameters.header.grid, &shape);
    return gvi_launch_kernel(launch, &generated->kernel, shape, &parameters);
}
