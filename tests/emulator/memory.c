/* Device and pinned memory, pools, and copies. */
#include <malloc.h>
#include <search.h>
#include <sys/mman.h>

#include "runtime.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name): CUDA's signatures
 */

enum { ALIGNMENT = 256, HOST = -1, MAX_POISONED = 2 << 20, MAX_GUARD = 32 << 10 };

typedef struct {
    char *start;
    size_t bytes;
    int gpu;
} block;

static void *blocks;
static struct CUmemPoolHandle_st { size_t used, being_freed, reserved, threshold; } pools[GPUS];

static int by_range(const void *left, const void *right) {
    const block *a = left, *b = right;
    return (a->start >= b->start + b->bytes) - (b->start >= a->start + a->bytes);
}

static block *block_at(const void *address) {
    block **node = tfind(&(block){(char *)address, 1, HOST}, &blocks, by_range);
    return node ? *node : NULL;
}

static cudaError_t list_block(void *start, size_t bytes, int gpu) {
    block *made = new_object(sizeof *made);
    *made = (block){start, bytes, gpu};
    if (!tsearch(made, &blocks, by_range)) abort();
    if (gpu == HOST) emulator.pinned_bytes += bytes;
    return cudaSuccess;
}

static cudaError_t unlist_block(void *start) {
    block *found = block_at(start);
    if (!found || found->start != start) abort(); /* a double free */
    if (found->gpu == HOST) emulator.pinned_bytes -= found->bytes;
    tdelete(found, &blocks, by_range);
    free(found);
    return cudaSuccess;
}

/* So that nothing can rely on what new or freed memory holds. */
static void poison(void *memory, size_t bytes) {
    memset(memory, 0xee, bytes < MAX_POISONED ? bytes : 0);
    __asm__ volatile("" : : "r"(memory) : "memory");
}

/* Poisoned bytes after each block, which show a kernel's write past its end. */
static size_t guard_bytes(size_t bytes) {
    return bytes < MAX_GUARD ? bytes : MAX_GUARD;
}

void free_block(void *memory) {
    const block *found = block_at(memory);
    const unsigned char *guard = (unsigned char *)memory + found->bytes;
    if (found->bytes && (*guard != 0xee || memcmp(guard, guard + 1, guard_bytes(found->bytes) - 1) != 0))
        abort();
    if (found->gpu != HOST) pools[found->gpu].being_freed -= found->bytes;
    poison(memory, found->bytes);
    unlist_block(memory);
    free(memory);
}

static cudaError_t allocate(void **memory, size_t bytes, int gpu) {
    bool fits = gpu == HOST ? !machine_has("no-pinning") : bytes <= MEMORY_BYTES - pools[gpu].used;
    void *made = fits ? memalign(ALIGNMENT, bytes + guard_bytes(bytes)) : NULL;
    if (!made) return cudaErrorMemoryAllocation;
    poison(*memory = made, bytes);
    poison((char *)made + bytes, guard_bytes(bytes));
    if (gpu != HOST) {
        if ((pools[gpu].used += bytes) > pools[gpu].reserved) pools[gpu].reserved = pools[gpu].used;
        emulator.device_bytes += bytes;
    }
    return list_block(made, bytes, gpu);
}

static void discount(const void *memory) {
    const block *found = block_at(memory);
    if (!found || found->gpu == HOST) abort();
    pools[found->gpu].used -= found->bytes;
    pools[found->gpu].being_freed += found->bytes;
    emulator.device_bytes -= found->bytes;
}

static cudaError_t measure(size_t *free_bytes, size_t *total) {
    *total = MEMORY_BYTES;
    *free_bytes =
        MEMORY_BYTES - (machine_has("no-pools") ? pools[current_gpu()].used : pools[current_gpu()].reserved);
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total) {
    return CALL(measure(free_bytes, total));
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *props) {
    return CALL(machine_has("no-pools") ? cudaErrorNotSupported
                                        : (*pool = &pools[props->location.id], cudaSuccess));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    return CALL((pool->threshold = *(uint64_t *)value, cudaSuccess));
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    return CALL(
        (*(uint64_t *)value = attribute == cudaMemPoolAttrUsedMemCurrent ? pool->used : pool->reserved,
         cudaSuccess));
}

/* Memory whose free is still queued cannot be handed back. */
static cudaError_t trim(cudaMemPool_t pool, size_t keep) {
    if (keep < pool->used + pool->being_freed) keep = pool->used + pool->being_freed;
    if (keep < pool->reserved) pool->reserved = keep;
    return cudaSuccess;
}

void apply_release_threshold(int gpu) {
    trim(&pools[gpu], pools[gpu].threshold);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep) {
    return CALL(trim(pool, keep));
}

/* There is one such block, which is never freed. */
static block managed;

void protect_managed_memory(bool is_protected) {
    if (managed.start && machine_has("wsl"))
        mprotect(managed.start, managed.bytes, is_protected ? PROT_NONE : PROT_READ | PROT_WRITE);
}

static cudaError_t allocate_managed(void **memory, size_t bytes) {
    if (managed.start) return cudaErrorMemoryAllocation;
    *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    managed = (block){*memory, bytes, HOST};
    return list_block(*memory, bytes, HOST);
}

cudaError_t cudaMallocManaged(void **memory, size_t bytes, unsigned flags) {
    return CALL(allocate_managed(memory, bytes));
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    return CALL(check_safe() ? cudaErrorStreamCaptureUnsupported : allocate(memory, bytes, current_gpu()));
}

cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags) {
    return CALL(check_safe() ? cudaErrorStreamCaptureUnsupported : allocate(memory, bytes, HOST));
}

static cudaError_t free_now(void *memory, bool on_device) {
    if (check_safe()) return cudaErrorStreamCaptureUnsupported;
    if (on_device) discount(memory);
    finish_gpu(current_gpu());
    free_block(memory);
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory) {
    return CALL_ANYWAY(free_now(memory, true));
}

cudaError_t cudaFreeHost(void *memory) {
    return CALL_ANYWAY(free_now(memory, false));
}

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned flags) {
    return CALL(list_block(memory, bytes, HOST));
}

cudaError_t cudaHostUnregister(void *memory) {
    return CALL_ANYWAY(unlist_block(memory));
}

/* Graphs that own memory are not emulated. */
static cudaError_t outside_capture(cudaStream_t stream) {
    cudaGraph_t capture = real_stream(stream)->capture;
    return capture ? spoil_capture(capture, cudaErrorStreamCaptureUnsupported) : check_safe();
}

static cudaError_t use_pool(cudaStream_t stream) {
    emulator.pool_streams += !real_stream(stream)->has_used_a_pool;
    real_stream(stream)->has_used_a_pool = true;
    return outside_capture(stream);
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return CALL(use_pool(stream) ? cudaErrorStreamCaptureUnsupported
                                 : allocate(memory, bytes, (int)(pool - pools)));
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
    return CALL_ANYWAY(
        use_pool(stream) ? cudaErrorInvalidValue
                         : (discount(memory), enqueue(stream, new_work((work){.kind = FREE, .to = memory}))));
}

/* CUDA takes a range for what its first byte is. */
static bool is_valid_on(int gpu, const char *start, size_t bytes) {
    const block *found = block_at(start);
    return !found ||
           ((found->gpu == HOST || found->gpu == gpu) && start + bytes <= found->start + found->bytes);
}

/* Even pageable memory is read only when the copy's turn comes, which CUDA does not rule out. */
static cudaError_t copy(void *to, int to_gpu, const void *from, int from_gpu, size_t bytes,
                        cudaStream_t stream) {
    if (!is_valid_on(to_gpu, to, bytes) || !is_valid_on(from_gpu, from, bytes)) return cudaErrorInvalidValue;
    return enqueue(stream, new_work((work){.kind = COPY, .to = to, .from = (void *)from, .bytes = bytes}));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return CALL(copy(to, real_stream(stream)->gpu, from, real_stream(stream)->gpu, bytes, stream));
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_gpu, const void *from, int from_gpu, size_t bytes,
                                cudaStream_t stream) {
    return CALL(outside_capture(stream) ? cudaErrorStreamCaptureUnsupported
                                        : copy(to, to_gpu, from, from_gpu, bytes, stream));
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream) {
    return CALL(enqueue(stream, new_work((work){.kind = FILL, .to = to, .value = value, .bytes = bytes})));
}

static cudaError_t describe(unsigned count, const CUpointer_attribute *questions, void **answers,
                            CUdeviceptr address) {
    const block *found = block_at((void *)address); /* NOLINT(performance-no-int-to-ptr) */
    for (unsigned i = 0; i < count && found; i++) {
        switch (questions[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            *(unsigned *)answers[i] = found->gpu == HOST ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
            break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED: *(unsigned *)answers[i] = found->start == managed.start; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: *(int *)answers[i] = found->gpu; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: memcpy(answers[i], &address, sizeof address); break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
            memcpy(answers[i], &found->start, sizeof found->start);
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)answers[i] = found->bytes; break;
        default: break;
        }
    }
    return cudaSuccess;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *questions, void **answers,
                                CUdeviceptr address) {
    return (CUresult)CALL(describe(count, questions, answers, address));
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name) */
