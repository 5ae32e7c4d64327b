/* What the library and its helper program say to each other over a socket. The helper is started with the
 * socket's descriptor and then NVRTC's paths as its arguments. It sends NVRTC's version as an int, or 0 if it
 * has none, and then answers each request with a reply. */
#ifndef GVI_CUDA_JIT_HELPER_PROTOCOL_H
#define GVI_CUDA_JIT_HELPER_PROTOCOL_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* `size` bytes follow it: in a request the source, and in a reply those of a gvi_nvrtc_output. */
typedef struct {
    int64_t number; /* the architecture, or the status */
    uint64_t size;
} gvi_message;

/* These give false if the other side has gone. */
static inline bool gvi_send_all(int socket, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) done += (size_t)sent;
    }
    return true;
}

static inline bool gvi_receive_all(int socket, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t received = recv(socket, (char *)bytes + done, size - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR)) return false;
        if (received > 0) done += (size_t)received;
    }
    return true;
}

static inline bool gvi_send_message(int socket, int64_t number, const void *bytes, size_t size) {
    return gvi_send_all(socket, &(gvi_message){number, size}, sizeof(gvi_message)) &&
           gvi_send_all(socket, bytes, size);
}

/* A process that held the program's descriptors would keep its pipes and sockets from ending. */
static inline void gvi_close_descriptors_from(int first) {
    enum { CLOSE_RANGE = 436, WITHOUT_IT = 1 << 16 }; /* Linux has had that call since 5.9 */
    if (syscall(CLOSE_RANGE, first, ~0U, 0) == 0) return;
    for (int descriptor = first; descriptor < WITHOUT_IT; descriptor++) syscall(SYS_close, descriptor);
}

#endif
