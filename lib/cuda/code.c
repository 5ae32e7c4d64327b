#include "cuda/code.h"

#include <string.h>

#include "base/lock.h"
#include "cuda/diagnosis.h"
#include "cuda/embedded.h"

static CUresult load_module(gvi_gpu *gpu, const char *name, CUmodule *module) {
    int number = 0;
    while (gvi_module_images[number].name && strcmp(gvi_module_images[number].name, name) != 0) number++;
    if (!gvi_module_images[number].name || number >= GVI_MOST_MODULES) return CUDA_ERROR_NOT_FOUND;
    *module = gpu->modules[number];
    CUresult error =
        *module ? CUDA_SUCCESS : gvi_driver.cuModuleLoadData(module, gvi_module_images[number].contents);
    if (error == CUDA_SUCCESS) gpu->modules[number] = *module;
    return error;
}

#define CHECK_LOAD(gpu, error) gvi_check_cuda(gpu, (int)(error), "cuModuleLoadData", __FILE__, __LINE__)

/* The interpreters are loaded now, so that no first expression waits for them. */
gv_status gvi_load_first_code(gvi_gpu *gpu) {
    CUmodule module;
    CUresult error = load_module(gpu, "stash", &module);
    if (error == CUDA_ERROR_NO_BINARY_FOR_GPU ||
        (error >= CUDA_ERROR_JIT_COMPILER_NOT_FOUND && error <= CUDA_ERROR_JIT_COMPILATION_DISABLED))
        return gvi_explain_no_code((int)error, gpu->number, gpu->architecture / 10, gpu->architecture % 10);
    GVI_TRY(CHECK_LOAD(gpu, error));
    GVI_TRY(gvi_find_in_module(gpu, module, "gv_stash", &gpu->stash));
    GVI_TRY(CHECK_LOAD(gpu, load_module(gpu, "interpreter32", &module)));
    GVI_TRY(gvi_find_in_module(gpu, module, "gv_interpreter32", &gpu->interpreters[0]));
    GVI_TRY(CHECK_LOAD(gpu, load_module(gpu, "interpreter64", &module)));
    return gvi_find_in_module(gpu, module, "gv_interpreter64", &gpu->interpreters[1]);
}

static gv_status find(gvi_gpu *gpu, CUmodule module, const char *name, int shared_bytes, gvi_kernel *kernel) {
    int built_for;
    GVI_TRY_CUDA(gpu, gvi_driver.cuModuleGetFunction(&kernel->function, module, name));
    GVI_TRY_CUDA(gpu,
                 gvi_driver.cuFuncGetAttribute(&built_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel->function));
    if (shared_bytes > 0)
        GVI_TRY_CUDA(gpu, gvi_driver.cuFuncSetAttribute(kernel->function,
                                                        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                        shared_bytes));
    kernel->may_overlap = built_for >= 90;
    kernel->found = true;
    return GV_OK;
}

gv_status gvi_find_in_module(gvi_gpu *gpu, CUmodule module, const char *name, gvi_kernel *kernel) {
    return find(gpu, module, name, 0, kernel);
}

gv_status gvi_find_built_in(gvi_gpu *gpu, const char *module, const char *name, int shared_bytes,
                            gvi_kernel *kernel) {
    if (kernel->found) return GV_OK;
    CUmodule loaded = NULL;
    gvi_lock(GVI_LOCK_CUDA);
    gv_status status = CHECK_LOAD(gpu, load_module(gpu, module, &loaded));
    if (status == GV_OK && !kernel->found) status = find(gpu, loaded, name, shared_bytes, kernel);
    gvi_unlock(GVI_LOCK_CUDA);
    return status;
}
