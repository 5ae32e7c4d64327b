/* Modules. Built-in kernels are linked in. What the stand-in for NVRTC gives is source, which is built with
 * the C++ compiler, once for each text. What the real NVRTC gives loads, but has no kernel. */
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator_build.h"
#include "runtime.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name): CUDA's signatures
 */

struct CUmod_st {
    bool is_generated;
    const emulated_kernel *kernel;
};

/* The helper inherits the environment, and with it the way to the controls. */
__attribute__((constructor)) static void share_compiler_controls(void) {
    char path[64];
    int file = memfd_create("emulated compiler", MFD_CLOEXEC);
    if (ftruncate(file, sizeof *emulator.compiler) != 0) abort();
    emulator.compiler = mmap(NULL, sizeof *emulator.compiler, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    if (emulator.compiler == MAP_FAILED || setenv("EMULATED_COMPILER", path, 1) != 0) abort();
}

static void build(const char *source, const char *library) {
    char input[4200], draft[4200];
    snprintf(input, sizeof input, "%s.%d.cu", library, getpid());
    snprintf(draft, sizeof draft, "%s.%d", library, getpid());
    FILE *file = fopen(input, "w");
    if (!file || fputs(source, file) < 0 || fclose(file) != 0) abort();
    const char *command[] = {KERNEL_COMPILER, "-shared", "-Wl,-Bsymbolic", "-o", draft, input, NULL};
    pid_t child;
    int status = 1;
    if (posix_spawnp(&child, command[0], NULL, NULL, (char **)command, environ) == 0)
        waitpid(child, &status, 0);
    if (status != 0 || rename(draft, library) != 0 || unlink(input) != 0) abort();
}

/* The name depends on the kernels' headers too, which the stand-in has put in the text as a hash. */
static const emulated_kernel *kernel_from(const char *source) {
    char library[4096];
    unsigned long long hash = 14695981039346656037ULL;
    for (const char *at = source; *at; at++) hash = (hash ^ (unsigned char)*at) * 1099511628211ULL;
    snprintf(library, sizeof library, "%s/generated-%016llx.so", BUILD_FOLDER, hash);
    if (access(library, R_OK) != 0) build(source, library);
    void *loaded = dlopen(library, RTLD_NOW);
    const emulated_kernel *const *kernel = loaded ? dlsym(loaded, "emulated_last_kernel") : NULL;
    if (!kernel) abort();
    return *kernel;
}

static cudaError_t load(CUmodule *module, const char *image) {
    static struct CUmod_st built_in;
    if (machine_has("no-code")) return cudaErrorNoKernelImageForDevice;
    if (machine_has("bad-image")) return cudaErrorInvalidKernelImage;
    emulator.modules_loaded++;
    bool is_source = image[0] == '#';
    *module = &built_in;
    if (!is_source && strncmp(image, "\177ELF", 4) != 0) return check_safe();
    *module = new_object(sizeof **module);
    **module = (struct CUmod_st){true, is_source && !emulator.skips_building ? kernel_from(image) : NULL};
    emulator.objects++;
    return cudaSuccess;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return (CUresult)CALL(load(module, image));
}

CUresult cuModuleUnload(CUmodule module) {
    return (CUresult)CALL_ANYWAY(
        (free(module), emulator.objects--, emulator.modules_unloaded++, check_safe()));
}

static cudaError_t find(CUfunction *function, CUmodule module, const char *name) {
    const emulated_kernel *kernel = module->is_generated ? module->kernel : emulator_find(name);
    *function = (CUfunction)kernel;
    return kernel && strcmp(kernel->name, name) == 0 ? cudaSuccess : cudaErrorSymbolNotFound;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    return (CUresult)CALL(find(function, module, name));
}

/* The built-in kernels are one set here, so each module shows the same one. */
CUresult count_functions(unsigned *count, CUmodule module) {
    return (CUresult)CALL((*count = 1, cudaSuccess));
}

CUresult enumerate_functions(CUfunction *functions, unsigned count, CUmodule module) {
    return (CUresult)CALL(find(functions, module, "gv_stash"));
}

CUresult load_function(CUfunction function) {
    return (CUresult)CALL(function ? cudaSuccess : cudaErrorInvalidResourceHandle);
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
