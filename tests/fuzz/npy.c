/* A libFuzzer target for the reader of .npy headers. What it accepts must lie in the file, and be written
 * back. */
#include "../../src/command/npy.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    npy_header header, again;
    char written[MAX_WRITTEN_HEADER];
    size_t bytes;
    if (read_npy_header(&header, (const char *)data, size)) return 0;
    if (!count_bytes(&bytes, &header.array) || header.data_offset + bytes > size) abort();
    const size_t length = write_npy_header(written, &header.array);
    if (read_npy_header(&again, written, length + bytes) ||
        memcmp(&again.array, &header.array, sizeof again.array) != 0)
        abort();
    return 0;
}
