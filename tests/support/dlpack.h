/* DLPack 1.x, nested as the specification gives it, and so declared apart from the library's own. */
#ifndef TESTS_DLPACK_H
#define TESTS_DLPACK_H

#include <stdint.h>

typedef struct {
    void *data;
    struct {
        int32_t type, id;
    } device;
    int32_t ndim;
    struct {
        uint8_t code, bits;
        uint16_t lanes;
    } dtype;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} dl_plain;

typedef struct DLManagedTensorVersioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *);
    uint64_t flags;
    dl_plain dl_tensor;
} dl_managed;

enum { DL_CPU = 1, DL_CUDA = 2, DL_INT = 0, DL_COMPLEX = 5, DL_READ_ONLY = 1 };

#endif
