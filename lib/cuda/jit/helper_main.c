/* The helper program, which runs NVRTC in a process of its own. There it cannot change the program's locale,
 * hold up its forks or crash its exit. The library holds this executable, so nothing has to be found. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "cuda/jit/helper_protocol.h"
#include "cuda/jit/nvrtc.h"

enum { SOCKET = 3 };

/* In a session of its own it misses the terminal's signals, which the program may well survive. */
static bool detach(int socket) {
    setsid();
    prctl(PR_SET_NAME, "gpuvec-nvrtc");
    if (dup2(socket, SOCKET) != SOCKET) return false;
    gvi_close_descriptors_from(SOCKET + 1);
    for (int standard = 0; standard < SOCKET; standard++) close(standard);
    for (int standard = 0; standard < SOCKET; standard++) open("/dev/null", O_RDWR);
    sigset_t none;
    sigemptyset(&none);
    return sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

/* It ends with the program, even in the middle of compiling. */
static void *exit_on_hang_up(void *unused) {
    while (poll(&(struct pollfd){SOCKET, POLLRDHUP, 0}, 1, -1) < 1) {
    }
    _exit(EXIT_SUCCESS);
    return unused;
}

static bool answer_a_request(void) {
    gvi_message request;
    if (!gvi_receive_all(SOCKET, &request, sizeof request)) return false;
    char *source = calloc(request.size + 1, 1);
    bool answered = source && gvi_receive_all(SOCKET, source, request.size);
    if (answered) {
        gvi_nvrtc_output output = gvi_nvrtc_compile(source, (int)request.number);
        answered = gvi_send_message(SOCKET, output.status, output.bytes, output.size);
        free(output.bytes);
    }
    free(source);
    return answered;
}

int main(int argc, char **argv) {
    if (argc < 2 || !detach((int)strtol(argv[1], NULL, 10))) return EXIT_FAILURE;
    pthread_t watcher;
    pthread_create(&watcher, NULL, exit_on_hang_up, NULL);
    int version = gvi_load_nvrtc(argv + 2);
    /* The program's folder may be on a disk that someone wants to unmount. */
    bool is_ready = chdir("/") == 0 && gvi_send_all(SOCKET, &version, sizeof version) && version != 0;
    while (is_ready && answer_a_request()) {
    }
    _exit(EXIT_SUCCESS);
}
