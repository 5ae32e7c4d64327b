#include "cuda/driver/modules.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/settings.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/diagnosis.h"
#include "cuda/driver/embedded.h"

static int module_number(const char *name) {
    int number = 0;
    while (gvi_module_images[number + 1].name && strcmp(gvi_module_images[number].name, name) != 0) number++;
    return number;
}

static bool is_unusable_code(CUresult error) {
    return error == CUDA_ERROR_NO_BINARY_FOR_GPU || error == CUDA_ERROR_INVALID_IMAGE ||
           error == CUDA_ERROR_INVALID_PTX ||
           (error >= CUDA_ERROR_JIT_COMPILER_NOT_FOUND && error <= CUDA_ERROR_JIT_COMPILATION_DISABLED);
}

static gv_status load_module(gvi_gpu *gpu, int number) {
    if (gpu->modules[number].handle) return GV_OK;
    CUmodule module;
    CUresult error =
        GVI_RETRYING(gpu, gvi_driver.cuModuleLoadData(&module, gvi_module_images[number].contents));
    if (is_unusable_code(error))
        return gvi_explain_no_code((int)error, gpu->number, gpu->architecture / 10, gpu->architecture % 10);
    GVI_TRY(gvi_check_cuda(gpu, (int)error, "cuModuleLoadData", __FILE__, __LINE__));
    gpu->modules[number].handle = module;
    return GV_OK;
}

/* CUDA loads a module's functions lazily too, and the first launch of one then waits for every other stream.
 */
static gv_status load_functions(gvi_gpu *gpu, CUmodule module) {
    unsigned count;
    if (!gvi_driver.cuModuleGetFunctionCount || !gvi_driver.cuModuleEnumerateFunctions ||
        !gvi_driver.cuFuncLoad)
        return GV_OK;
    GVI_TRY_CUDA(gpu, gvi_driver.cuModuleGetFunctionCount(&count, module));
    CUfunction *functions = calloc(count, sizeof(CUfunction));
    if (!functions) return gvi_out_of_host_memory(count * sizeof(CUfunction), "a list of kernels");
    gv_status status = GVI_CUDA(gpu, gvi_driver.cuModuleEnumerateFunctions(functions, count, module));
    for (unsigned i = 0; i < count && status == GV_OK; i++)
        status = GVI_CUDA(gpu, gvi_driver.cuFuncLoad(functions[i]));
    free(functions);
    return status;
}

static gv_status is_compiled_by_driver(gvi_gpu *gpu, CUfunction function, bool *from_ptx) {
    int ptx, binary;
    GVI_TRY_CUDA(gpu, gvi_driver.cuFuncGetAttribute(&ptx, CU_FUNC_ATTRIBUTE_PTX_VERSION, function));
    GVI_TRY_CUDA(gpu, gvi_driver.cuFuncGetAttribute(&binary, CU_FUNC_ATTRIBUTE_BINARY_VERSION, function));
    *from_ptx = ptx != binary || strcmp(gvi_read_setting("CUDA_FORCE_PTX_JIT").text, "1") == 0;
    return GV_OK;
}

gv_status gvi_load_first_code(gvi_gpu *gpu) {
    bool from_ptx;
    for (int i = 0; i < GVI_MAX_MODULES; i++) pthread_mutex_init(&gpu->modules[i].lock, NULL);
    GVI_TRY(gvi_find_built_in(gpu, "stash", "gv_stash", 0, &gpu->stash));
    GVI_TRY(is_compiled_by_driver(gpu, gpu->stash.function, &from_ptx));
    if (from_ptx)
        gvi_log(
            GV_LOG_WARNING,
            "GPU %d runs this libgpuvec from PTX, so the first use of each dtype, and of expressions, can "
            "wait half a minute while the driver compiles it into its cache; to avoid that, build with "
            "-Dgpu_arch=%d",
            gpu->number, gpu->architecture);
    for (int i = 0; !from_ptx && gvi_module_images[i].name; i++) {
        GVI_TRY(load_module(gpu, i));
        GVI_TRY(load_functions(gpu, gpu->modules[i].handle));
    }
    return GV_OK;
}

gv_status gvi_find_in_module(gvi_gpu *gpu, CUmodule module, const char *name, int shared_bytes,
                             gvi_kernel *kernel) {
    int built_for;
    GVI_TRY(GVI_CUDA_RETRYING(gpu, gvi_driver.cuModuleGetFunction(&kernel->function, module, name)));
    GVI_TRY_CUDA(gpu,
                 gvi_driver.cuFuncGetAttribute(&built_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel->function));
    if (shared_bytes > 0)
        GVI_TRY_CUDA(gpu, gvi_driver.cuFuncSetAttribute(kernel->function,
                                                        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                        shared_bytes));
    kernel->supports_dependent_launch = built_for >= 90 && !kernel->is_cooperative;
    kernel->found = true;
    return GV_OK;
}

gv_status gvi_find_built_in(gvi_gpu *gpu, const char *module_name, const char *name, int shared_bytes,
                            gvi_kernel *kernel) {
    if (kernel->found) return GV_OK;
    int number = module_number(module_name);
    gvi_module *module = &gpu->modules[number];
    pthread_mutex_lock(&module->lock);
    gv_status status = load_module(gpu, number);
    if (status == GV_OK && !kernel->found)
        status = gvi_find_in_module(gpu, module->handle, name, shared_bytes, kernel);
    pthread_mutex_unlock(&module->lock);
    return status;
}
