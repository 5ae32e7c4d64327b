#include "cuda/jit/generated.h"

#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "base/jit_mode.h"
#include "base/log.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/context.h"
#include "cuda/driver/modules.h"
#include "cuda/driver/pending_frees.h"
#include "cuda/jit/compiler.h"
#include "cuda/jit/disk_cache.h"
#include "cuda/jit/module_loading.h"
#include "cuda/jit/variant.h"

enum { MAX_KERNELS = 256, HEADER_WORDS = sizeof(gvi_generated_header) / sizeof(gvi_u64) };

struct gvi_generated {
    atomic_uint references;
    atomic_bool has_failed; /* for good */
    atomic_ullong interpreted_time;
    atomic_uint setbacks; /* failures that may pass */
    atomic_bool is_from_disk;
    gvi_gpu *gpu;
    unsigned pass_count;
    bool is_batched;
    gvi_tiling tilings[GVI_MAX_SINGLE_BLOCK_PASSES];
    gvi_kernel kernel; /* once found, it stays */

    pthread_mutex_t lock; /* for what follows; only callers that wait for this very kernel wait for it */
    gvi_compilation *compilation;
    gvi_load_attempts attempts;
    CUmodule module;
};

void gvi_release_generated(gvi_generated *generated) {
    if (!generated || atomic_fetch_sub(&generated->references, 1) != 1) return;
    gvi_context_guard guard;
    if (generated->module && gvi_enter_to_clean_up(generated->gpu, &guard)) {
        /* It may still be queued. */
        gvi_gpu *gpu = generated->gpu;
        gvi_log_if_failed(
            gvi_free_later(gpu, &gpu->pending_frees, (gvi_gpu_resource){.module = generated->module}));
        gvi_leave_gpu(&guard);
    }
    gvi_release_compilation(generated->compilation);
    free(generated);
}

static void retain_value(void *value) {
    ((gvi_generated *)value)->references++;
}

static void release_value(void *value) {
    gvi_release_generated(value);
}

static gvi_cache cache = {
    .lock = GVI_LOCK_KERNELS, .capacity = MAX_KERNELS, .retain = retain_value, .release = release_value};

/* The text is the key, so sources that differ only in names and literals meet here. */
static gvi_generated *find_or_make(gvi_gpu *gpu, gvi_passes passes) {
    gvi_text text = {0};
    char *source;
    gvi_tiling tilings[GVI_MAX_SINGLE_BLOCK_PASSES] = {0};
    if (passes.variant)
        passes.variant->emitter->emit(&text, passes.first, passes.variant);
    else
        gvi_emit_kernel(&text, passes, tilings);
    gvi_append(&text, "// for GPU %d\n", gpu->number);
    if (gvi_take_text(&text, &source) != GV_OK) return NULL;
    gvi_generated *found = gvi_cache_find(&cache, source, text.length);
    gvi_compilation *compilation = found ? NULL : malloc(sizeof *compilation);
    if (!compilation || !(found = malloc(sizeof *found))) {
        free(compilation);
        free(source);
        return found;
    }
    *compilation = (gvi_compilation){1, source, .architecture = gpu->architecture};
    compilation->output = gvi_read_from_disk_cache(source, gpu->architecture);
    compilation->is_done = compilation->output.bytes != NULL;
    *found = (gvi_generated){.references = 1,
                             .is_from_disk = compilation->is_done,
                             .gpu = gpu,
                             .pass_count = gvi_count_passes(passes),
                             .is_batched = passes.is_batched,
                             .kernel.is_cooperative = passes.is_cooperative,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .compilation = compilation};
    memcpy(found->tilings, tilings, sizeof tilings);
    gvi_cache_add(&cache, source, text.length, found, 1);
    return found;
}

static gv_status check_parameters_fit(gvi_passes passes) {
    size_t words = 0;
    for (const gvi_pass *pass = passes.first; pass < passes.end; pass++)
        words += HEADER_WORDS + gvi_lay_out_words(pass).end;
    return passes.variant || words <= GVI_MAX_PARAMETER_WORDS
               ? GV_OK
               : gvi_fail(GV_ERR_LIMIT, "its vectors and scalars don't fit in a kernel's parameters");
}

static gv_status load(gvi_generated *generated, gvi_passes passes, const char *cubin) {
    gvi_gpu *gpu = generated->gpu;
    if (gvi_driver_gone())
        return gvi_fail(GV_ERR_CANCELLED, "the process began to exit during a compilation");
    gvi_free_pending(gpu, true);
    CUmodule module = generated->module;
    if (!module) GVI_TRY(GVI_CUDA_RETRYING(gpu, gvi_driver.cuModuleLoadData(&module, cubin)));
    generated->module = module;
    gv_status status = gvi_find_in_module(gpu, module, gvi_name_kernel(passes).text,
                                          passes.variant ? gpu->max_shared_bytes : 0, &generated->kernel);
    if (status != GV_ERR_NO_MEMORY && !generated->is_from_disk) gvi_count_compilation();
    return status;
}

/* Loads what the compiler has made, or passes its failure on. */
static gv_status take_output(gvi_generated *generated, gvi_passes passes) {
    gvi_compilation *compilation = generated->compilation;
    gvi_nvrtc_output output = compilation->output;
    gv_status status =
        output.status == GV_OK
            ? load(generated, passes, output.bytes)
            : gvi_fail(output.status, "%s",
                       output.bytes && *output.bytes ? output.bytes
                                                     : "the host has no memory left for the compiler");
    if (status == GV_OK && !generated->is_from_disk)
        gvi_write_to_disk_cache(compilation->source, compilation->architecture, output);
    if (generated->is_from_disk && !generated->module) status = GV_OK; /* it is compiled after all */
    generated->is_from_disk = false;
    free(output.bytes);
    compilation->output = (gvi_nvrtc_output){0};
    compilation->is_done = false;
    generated->attempts = (gvi_load_attempts){0};
    return status;
}

/* Memory may be found later, so then it starts again, and has to run for twice as long each time. */
static void note_failure(gvi_generated *generated, gv_status status, bool asked) {
    static atomic_uint warned; /* once for each status */
    if (status == GV_ERR_NO_MEMORY) {
        generated->interpreted_time = 0;
        generated->setbacks++;
    } else {
        generated->has_failed = true;
    }
    if (status == GV_ERR_CANCELLED) return;
    if (generated->pass_count > 1 || generated->is_batched)
        gvi_log(GV_LOG_INFO, "a call keeps a launch for each pass, because %s", gvi_pending_error());
    else
        gvi_log(asked && !(atomic_fetch_or(&warned, 1U << status) >> status & 1) ? GV_LOG_WARNING
                                                                                 : GV_LOG_INFO,
                "a pass stays with the interpreter, because %s", gvi_pending_error());
}

static gvi_readiness readiness_of(const gvi_generated *generated) {
    return generated->kernel.found ? GVI_COMPILED
           : generated->has_failed ? GVI_WILL_NOT_COMPILE
                                   : GVI_MAY_COMPILE;
}

static void compile_now(gvi_generated *generated, gvi_passes passes) {
    gv_status status = check_parameters_fit(passes);
    while (status == GV_OK && !generated->kernel.found) {
        gvi_compile_now(generated->compilation);
        status = take_output(generated, passes);
    }
    if (status != GV_OK) note_failure(generated, status, true);
}

/* With no helper a call has to wait, so it compiles only what has paid for that, and only one kernel. */
static void compile_meanwhile(gvi_jit_request *request, gvi_generated *generated, gvi_passes passes,
                              bool pays_for_a_wait) {
    gvi_compilation *compilation = generated->compilation;
    gv_status status = check_parameters_fit(passes);
    if (status == GV_OK && !compilation->is_done && !gvi_compile_in_background(compilation)) {
        if (!pays_for_a_wait || request->has_waited) return;
        request->has_waited = true;
        gvi_compile_now(compilation);
    }
    bool is_done = compilation->is_done;
    if (is_done && compilation->output.status == GV_OK &&
        !gvi_is_time_to_load(request->queue, &generated->attempts, &request->load_deadline)) {
        request->is_waiting_to_load = true;
        is_done = false;
    }
    if (is_done) status = take_output(generated, passes);
    if (status != GV_OK) note_failure(generated, status, false);
    request->is_compiling |= status == GV_OK && !is_done;
}

static uint64_t cost_of(gvi_passes passes) {
    uint64_t cost = 0;
    for (const gvi_pass *pass = passes.first; pass < passes.end; pass++) cost += pass->cost;
    return cost;
}

bool gvi_single_block_pays(gvi_passes passes, size_t length) {
    uint64_t launches_saved = gvi_count_passes(passes) - 1;
    return gvi_fits_single_block(passes) && length <= GVI_SINGLE_BLOCK_LENGTH &&
           length * cost_of(passes) <= launches_saved * GVI_SINGLE_BLOCK_WORK;
}

static void count_runs(gvi_jit_request *request, gvi_generated *generated, gvi_passes passes, size_t length) {
    enum { MAX_DOUBLINGS = 16 };
    uint64_t cost = cost_of(passes), count = generated->pass_count,
             index_cost = passes.first->kind > GVI_PASS_ROWS ? GVI_INTERPRETED_SCATTER_COST : 0,
             run_time = count * GVI_LAUNCH_NANOSECONDS + length * (cost + index_cost) /
                                                             GVI_INTERPRETED_A_NANOSECOND /
                                                             (size_t)generated->gpu->sm_count,
             compile_time = (count * GVI_LEAST_COMPILE_NANOSECONDS + cost * GVI_COMPILE_NANOSECONDS)
                            << GVI_MIN(generated->setbacks, (unsigned)MAX_DOUBLINGS),
             /* A long loop's time could overflow. */
        loop_time = (uint64_t)GVI_MIN((double)run_time * (double)request->rounds, 1e12),
             time = atomic_fetch_add(&generated->interpreted_time, request->runs * loop_time) +
                    request->runs * loop_time;
    request->interpreted_nanoseconds += loop_time;
    /* A thread that has not asked interprets on while another is at this. */
    if ((time < compile_time / GVI_BACKGROUND_HEAD_START && !generated->is_from_disk) ||
        pthread_mutex_trylock(&generated->lock) != 0)
        return;
    if (readiness_of(generated) == GVI_MAY_COMPILE)
        compile_meanwhile(request, generated, passes, time >= compile_time);
    pthread_mutex_unlock(&generated->lock);
}

gvi_readiness gvi_maybe_compile(gvi_jit_request *request, gvi_passes passes, size_t length,
                                _Atomic(gvi_generated *) *generated) {
    if (request->urgency == GVI_INTERPRET) return GVI_WILL_NOT_COMPILE;
    gvi_generated *own = *generated;
    if (own && readiness_of(own) != GVI_MAY_COMPILE) return readiness_of(own);
    if (request->urgency != GVI_COMPILE_NOW && cost_of(passes) > GVI_MAX_AUTOMATIC_COST &&
        request->rounds == 1)
        return GVI_WILL_NOT_COMPILE;
    if (!own) {
        gvi_generated *made = find_or_make(request->queue->gpu, passes);
        if (atomic_compare_exchange_strong(generated, &own, made))
            own = made;
        else
            gvi_release_generated(made);
    }
    if (!own) return gvi_ask_again(request);
    if (request->urgency == GVI_COMPILE_IF_IT_PAYS) count_runs(request, own, passes, length);
    if (request->urgency == GVI_COMPILE_NOW) {
        pthread_mutex_lock(&own->lock);
        if (readiness_of(own) == GVI_MAY_COMPILE) compile_now(own, passes);
        pthread_mutex_unlock(&own->lock);
    }
    return readiness_of(own);
}

const gvi_kernel *gvi_kernel_of(const gvi_generated *generated) {
    return &generated->kernel;
}

static gvi_launch_config compute_grid(const gvi_launch *launch, const gvi_generated *generated, unsigned pass,
                                      gvi_grid *grid) {
    const bool is_single_block = generated->pass_count > 1;
    gvi_launch_config config = {.blocks = is_single_block,
                                .threads = is_single_block || launch->pass->reduction_count
                                               ? GVI_MAX_BLOCK_THREADS
                                               : GVI_ELEMENTWISE_THREADS};
    gvi_compute_grid(launch, generated->tilings[pass], grid, &config);
    return config;
}

gvi_launch_config gvi_compute_generated_grid(const gvi_launch *launch, const gvi_generated *generated,
                                             gvi_grid *grid) {
    return compute_grid(launch, generated, 0, grid);
}

gv_status gvi_launch_generated(const gvi_launch *launch, const gvi_generated *generated) {
    gvi_u64 parameters[GVI_MAX_PARAMETER_WORDS], *words = parameters;
    gvi_launch each = *launch;
    gvi_launch_config widest = {0};
    for (unsigned i = 0; i < generated->pass_count; i++, each.pass++) {
        gvi_generated_header header = {.reducing = gvi_launch_reducing(&each)};
        const gvi_launch_config config = compute_grid(&each, generated, i, &header.grid);
        if (config.shared_bytes >= widest.shared_bytes) widest = config;
        memcpy(words, &header, sizeof header);
        words = gvi_write_arguments(&each, words + HEADER_WORDS);
    }
    return gvi_add_launch(launch->list, &generated->kernel, widest, parameters,
                          (size_t)(words - parameters) * sizeof *words);
}
