/* The header of NumPy's .npy format, in versions 1 to 3. */
#ifndef GPUVEC_NPY_H
#define GPUVEC_NPY_H

#include <gpuvec.h>
#include <stdbool.h>

enum { MAX_WRITTEN_HEADER = 256 /* 8 lengths of 20 digits fit */ };

typedef struct {
    gv_shape_dtype array;
    bool is_fortran_order, is_big_endian;
    size_t data_offset;
} npy_header;

bool is_npy_name(const char *path);
bool has_npy_magic(const char *file, size_t size);

/* Gives NULL if the file holds all of the array that it describes, and else what is wrong with it. */
const char *read_npy_header(npy_header *header, const char *file, size_t size);

/* Gives its length, or 0 if NumPy has no such dtype. */
size_t write_npy_header(char header[MAX_WRITTEN_HEADER], const gv_shape_dtype *array);

/* False if the array is too large to address. */
bool count_bytes(size_t *bytes, const gv_shape_dtype *array);

#endif
