/* Starts and stops the helper program, unseen by the program's own SIGCHLD handler and wait calls. */
#ifndef GVI_CUDA_JIT_HELPER_H
#define GVI_CUDA_JIT_HELPER_H

#include <stdbool.h>
#include <sys/types.h>

#include "cuda/jit/nvrtc_paths.h"

/* It is zeros while there is no helper. */
typedef struct {
    int socket;
    ino_t inode;  /* of the socket */
    pid_t parent; /* of the helper, if that is still to be reaped */
} gvi_helper;

/* There is one at a time. GV_ERR_NO_MEMORY is a want of memory, processes or descriptors, which may pass. If
 * the executable cannot be run, that shows as a socket that has ended. */
gv_status gvi_start_helper(gvi_helper *helper, const gvi_paths *nvrtc_paths);

/* False if the program has closed the socket, whose number may then be another file's. */
bool gvi_has_socket(const gvi_helper *helper);

void gvi_stop_helper(gvi_helper *helper);

#endif
