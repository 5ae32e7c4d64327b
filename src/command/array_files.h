/* Arrays in .npy and raw files. They are mapped, so they need not fit in memory, and stay so until the
 * process ends. Each function reports its own failure, and gives the exit status. */
#ifndef GPUVEC_ARRAY_FILES_H
#define GPUVEC_ARRAY_FILES_H

#include <gpuvec.h>

/* With a dtype of 0 the file is .npy. Otherwise it is raw, and with a rank of 0 it has one axis. */
int open_input(gv_vec **vec, const char *path, gv_shape_dtype raw);

/* The vector is a temporary file beside `path`, which a failure or a signal removes. */
int create_output(gv_vec **vec, const char *path, gv_shape_dtype array);

/* Renames those files to their paths, once all are on the disk. */
int commit_outputs(void);

/* Makes a vector of contiguous host memory. */
int wrap_array(gv_vec **vec, void *data, const gv_shape_dtype *array);

#endif
