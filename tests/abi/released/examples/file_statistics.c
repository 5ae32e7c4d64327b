/* Statistics of a raw binary file of any size, and optionally a copy scaled to mean 0 and deviation 1. The
 * files are mapped rather than read, so neither has to fit in the memory of the host or of the device. */
#include <errno.h>
#include <fcntl.h>
#include <gpuvec.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_INTERRUPTED = 130, BAR_WIDTH = 40 };

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal_number) {
    interrupted = signal_number;
}

static int show_progress(size_t done, size_t total, void *label) {
    if (isatty(STDERR_FILENO)) {
        int filled = (int)((double)done / (double)total * BAR_WIDTH);
        fprintf(stderr, "\r%-10s [%-*.*s] %3.0f%%%s", (const char *)label, BAR_WIDTH, filled,
                "########################################", 100 * (double)done / (double)total,
                done == total ? "\r\033[K" : "");
    }
    return interrupted;
}

static int complain(const char *path, const char *problem) {
    fprintf(stderr, "file_statistics: %s: %s\n", path, problem);
    return EXIT_FAILURE;
}

static int library_outcome(const char *path) {
    const char *why;
    gv_status status = gv_take_error(&why);
    if (status != GV_ERR_CANCELLED) return status == GV_OK ? 0 : complain(path, why);
    fputs("\nfile_statistics: interrupted; nothing was written\n", stderr);
    return EXIT_INTERRUPTED;
}

/* The mapping lasts until the process ends. */
static int map_input(gv_vec **x, const char *path, gv_dtype dtype) {
    struct stat file;
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0 || fstat(descriptor, &file) != 0) return complain(path, strerror(errno));
    if (!S_ISREG(file.st_mode)) return complain(path, "it is not a regular file");
    size_t bytes = (size_t)file.st_size, size = gv_dtype_size(dtype);
    if (bytes == 0) return complain(path, "it is empty");
    if (bytes % size != 0) {
        char problem[128];
        snprintf(problem, sizeof problem, "its %zu bytes are not a whole number of %zu-byte %s values", bytes,
                 size, gv_dtype_name(dtype));
        return complain(path, problem);
    }
    const void *data = mmap(NULL, bytes, PROT_READ, MAP_SHARED, descriptor, 0);
    if (data == MAP_FAILED) return complain(path, strerror(errno));
    close(descriptor);
    gv_vec_wrap_const(x, NULL, dtype, bytes / size, data, GV_WRAP_HOST);
    return library_outcome(path);
}

static int fill_output(int descriptor, const char *path, const gv_vec *x, double average, double deviation) {
    size_t n = gv_vec_length(x), bytes = n * sizeof(float);
    /* A full disk is then an error here, and not a SIGBUS later. */
    int error = posix_fallocate(descriptor, 0, (off_t)bytes);
    if (error) return complain(path, strerror(error));
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (data == MAP_FAILED) return complain(path, strerror(errno));
    gv_vec *y;
    gv_vec_wrap(&y, NULL, GV_F32, n, data, GV_WRAP_HOST);
    gv_stream_set_progress(NULL, show_progress, (char[]){"scaling"});
    GV_EVAL("y = deviation == 0 ? 0 : (f64(x) - average) / deviation", y, x, average, deviation);
    gv_stream_set_progress(NULL, NULL, NULL);
    gv_vec_free(y);
    int outcome = library_outcome(path);
    if (outcome == 0 && msync(data, bytes, MS_SYNC) != 0) outcome = complain(path, strerror(errno));
    munmap(data, bytes);
    return outcome;
}

/* It gets its name only when it is whole, so a failure leaves any older file as it was. */
static int write_output(const char *path, const gv_vec *x, double average, double deviation) {
    struct stat older;
    if (stat(path, &older) == 0 && !S_ISREG(older.st_mode)) return complain(path, "it is not a regular file");
    char draft[4200];
    snprintf(draft, sizeof draft, "%.4096s.%ld.part", path, (long)getpid());
    int descriptor = open(draft, O_RDWR | O_CREAT | O_EXCL, 0666);
    if (descriptor < 0) return complain(path, strerror(errno));
    int outcome = fill_output(descriptor, path, x, average, deviation);
    close(descriptor);
    if (outcome == 0 && rename(draft, path) != 0) outcome = complain(path, strerror(errno));
    if (outcome != 0) unlink(draft);
    return outcome;
}

int main(int argc, char **argv) {
    gv_dtype dtype = GV_F64;
    while (argc > 1 && dtype >= GV_BOOL && strcmp(argv[1], gv_dtype_name(dtype)) != 0) dtype--;
    if (argc < 3 || argc > 4 || dtype < GV_BOOL) {
        fputs("usage: file_statistics DTYPE INPUT [OUTPUT]\n"
              "DTYPE is that of INPUT: f16, bf16, f32, f64, i8 to i64, u8 to u64, or bool. OUTPUT is f32.\n",
              stderr);
        return EXIT_USAGE;
    }
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART}, NULL);
    gv_vec *x = NULL;
    int outcome = map_input(&x, argv[2], dtype);
    if (outcome != 0) return outcome;

    double least = 0, greatest = 0, average = 0, deviation = 0;
    size_t at = 0;
    gv_stream_set_progress(NULL, show_progress, (char[]){"reading"});
    GV_EVAL("least = min(x); greatest = max(x); at = argmax(x); average = mean(x); deviation = std(x)", x,
            &least, &greatest, &at, &average, &deviation);
    outcome = library_outcome(argv[2]);
    if (outcome == 0)
        printf("values %zu\nmin %.17g\nmax %.17g at %zu\nmean %.17g\nstd %.17g\n", gv_vec_length(x), least,
               greatest, at, average, deviation);
    if (outcome == 0 && fflush(stdout) != 0) outcome = complain("standard output", strerror(errno));
    if (outcome == 0 && argc == 4) outcome = write_output(argv[3], x, average, deviation);
    gv_vec_free(x);
    return outcome;
}
