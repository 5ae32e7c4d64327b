#include "cuda/code.h"

#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "cuda/diagnosis.h"
#include "cuda/embedded.h"

enum { MOST_MODULES = 16 };

struct gvi_gpu_code {
    CUmodule modules[MOST_MODULES];
    gvi_kernel kernels[GVI_KERNEL_COUNT];
    atomic_bool found[GVI_KERNEL_COUNT];
};

#define KERNEL_NAME(op, arguments, form, in, type, out) "gv_" #op "_" #form "_" #in "_" #out,
#define MODULE_NAMES(module) GVI_DIRECT_KERNELS_##module(KERNEL_NAME)
static const char *const kernel_names[GVI_KERNEL_COUNT] = {GVI_DIRECT_MODULES(MODULE_NAMES)};

#define MODULE_ROW(module) {#module, 0 GVI_COUNT_MODULE(module)},
static const struct {
    const char *name;
    int kernel_count;
} modules[] = {GVI_DIRECT_MODULES(MODULE_ROW)};
_Static_assert(sizeof modules / sizeof modules[0] <= MOST_MODULES, "every module needs its place");

static CUresult load_module(gvi_gpu *gpu, int module) {
    if (gpu->code->modules[module]) return CUDA_SUCCESS;
    const gvi_embedded_file *image = gvi_module_images;
    while (image->name && strcmp(image->name, modules[module].name) != 0) image++;
    CUmodule loaded;
    CUresult error =
        image->name ? gvi_driver.cuModuleLoadData(&loaded, image->contents) : CUDA_ERROR_NOT_FOUND;
    if (error == CUDA_SUCCESS) gpu->code->modules[module] = loaded;
    return error;
}

gv_status gvi_load_first_code(gvi_gpu *gpu) {
    if (!gpu->code) gpu->code = calloc(1, sizeof *gpu->code);
    if (!gpu->code) return gvi_out_of_host_memory(sizeof *gpu->code, "the list of kernels");
    CUresult error = load_module(gpu, 0);
    if (error == CUDA_ERROR_NO_BINARY_FOR_GPU ||
        (error >= CUDA_ERROR_JIT_COMPILER_NOT_FOUND && error <= CUDA_ERROR_JIT_COMPILATION_DISABLED))
        return gvi_explain_no_code((int)error, gpu->number, gpu->architecture / 10, gpu->architecture % 10);
    return gvi_check_cuda(gpu, (int)error, "cuModuleLoadData", __FILE__, __LINE__);
}

int gvi_find_kernel(const char *name) {
    for (int number = 0; number < GVI_KERNEL_COUNT; number++)
        if (strcmp(kernel_names[number], name) == 0) return number;
    return -1;
}

gv_status gvi_kernel_in_module(gvi_gpu *gpu, CUmodule module, const char *name, gvi_kernel *kernel) {
    int built_for;
    GVI_TRY_CUDA(gpu, gvi_driver.cuModuleGetFunction(&kernel->function, module, name));
    GVI_TRY_CUDA(gpu,
                 gvi_driver.cuFuncGetAttribute(&built_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel->function));
    kernel->may_overlap = built_for >= 90;
    return GV_OK;
}

static gv_status load_kernel(gvi_gpu *gpu, int number) {
    if (gpu->code->found[number]) return GV_OK;
    int module = 0;
    for (int before = modules[0].kernel_count; before <= number; before += modules[module].kernel_count)
        module++;
    GVI_TRY(gvi_check_cuda(gpu, (int)load_module(gpu, module), "cuModuleLoadData", __FILE__, __LINE__));
    GVI_TRY(gvi_kernel_in_module(gpu, gpu->code->modules[module], kernel_names[number],
                                 &gpu->code->kernels[number]));
    gpu->code->found[number] = true;
    return GV_OK;
}

gv_status gvi_get_kernel(gvi_gpu *gpu, int number, const gvi_kernel **kernel) {
    *kernel = &gpu->code->kernels[number];
    if (gpu->code->found[number]) return GV_OK;
    gvi_lock(GVI_LOCK_CUDA);
    gv_status status = load_kernel(gpu, number);
    gvi_unlock(GVI_LOCK_CUDA);
    return status;
}
