/* A kernel's key picks a set of a few files, so the cache is bounded with no index to keep. Files are written
 * in place with no lock: one that is half written, or that two processes wrote at once, fails its checksum.
 */
#include "cuda/jit/disk_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/jit_mode.h"
#include "base/log.h"
#include "cuda/driver/embedded.h"
#include "cuda/jit/nvrtc_paths.h"

enum { SETS = 128, WAYS = 4, MAX_FILE_BYTES = 2 << 20 };

/* The source and the cubin follow. */
typedef struct {
    uint64_t key, checksum;
} header;

/* Of the library's headers and options, and of the compilers that it might use. Asking one for its version
 * would mean waiting for it to load. It is 0 if there was no memory. */
static uint64_t hash_of_toolchain(void) {
    static _Atomic uint64_t known;
    if (known) return known;
    uint64_t hash = gvi_hash(gvi_helper_executable->contents, gvi_helper_executable->size);
    gvi_paths paths = {0};
    const gv_status status = gvi_list_nvrtc_paths(&paths);
    for (size_t i = 0; status == GV_OK && paths.items[i]; i++) {
        struct stat file = {0};
        (void)stat(paths.items[i], &file);
        hash = gvi_mix(hash, gvi_hash(paths.items[i], strlen(paths.items[i])));
        hash = gvi_mix(gvi_mix(hash, (uint64_t)file.st_size), (uint64_t)file.st_mtime);
    }
    gvi_free_paths(&paths);
    if (status == GV_OK) known = hash;
    return known;
}

static bool is_private(const struct stat *file) {
    return file->st_uid == geteuid() && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
    }
    (void)mkdir(path, S_IRWXU);
}

/* A folder of its own within the one that is named, so that it replaces none of the user's files. */
static int open_folder(bool creates) {
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    char path[PATH_MAX];
    struct stat found;
    if (!gvi_cache_folder(path, "gpuvec-kernels") || !hash_of_toolchain()) return -1;
    if (creates) make_folders(path);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 && fstat(folder, &found) == 0 && is_private(&found)) return folder;
    if (creates && !atomic_flag_test_and_set(&has_warned))
        gvi_log(GV_LOG_INFO, "kernels are not kept in %s, which must be a folder that only you can write",
                path);
    if (folder >= 0) close(folder);
    return -1;
}

typedef struct {
    char text[16];
} file_name;

static file_name name_of(uint64_t key, int way) {
    file_name name;
    (void)snprintf(name.text, sizeof name.text, "%03u-%d", (unsigned)(key % SETS), way);
    return name;
}

static uint64_t key_of(const char *source, int architecture) {
    return gvi_mix(gvi_mix(hash_of_toolchain(), (uint64_t)architecture), gvi_hash(source, strlen(source)));
}

static gvi_nvrtc_output read_entry(int file, uint64_t key, const char *source) {
    const size_t length = strlen(source);
    struct stat found;
    header head;
    if (fstat(file, &found) != 0 || !is_private(&found) || found.st_size > MAX_FILE_BYTES ||
        (size_t)found.st_size <= sizeof head + length || read(file, &head, sizeof head) != sizeof head ||
        head.key != key)
        return (gvi_nvrtc_output){0};
    const size_t bytes = (size_t)found.st_size - sizeof head;
    char *contents = malloc(bytes);
    if (!contents || read(file, contents, bytes) != (ssize_t)bytes || memcmp(contents, source, length) != 0 ||
        gvi_hash(contents + length, bytes - length) != head.checksum) {
        free(contents);
        return (gvi_nvrtc_output){0};
    }
    (void)futimens(file, NULL); /* the least recently used goes first */
    return (gvi_nvrtc_output){GV_OK, bytes - length, memmove(contents, contents + length, bytes - length)};
}

gvi_nvrtc_output gvi_read_from_disk_cache(const char *source, int architecture) {
    const int callers_errno = errno, folder = open_folder(false);
    const uint64_t key = folder < 0 ? 0 : key_of(source, architecture);
    gvi_nvrtc_output cubin = {0};
    for (int way = 0; folder >= 0 && way < WAYS && !cubin.bytes; way++) {
        const int file =
            openat(folder, name_of(key, way).text, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (file < 0) continue;
        cubin = read_entry(file, key, source);
        close(file);
    }
    if (folder >= 0) close(folder);
    errno = callers_errno;
    return cubin;
}

static file_name oldest_in_set(int folder, uint64_t key) {
    int oldest = 0;
    time_t earliest = 0;
    for (int way = 0; way < WAYS; way++) {
        struct stat file = {0};
        (void)fstatat(folder, name_of(key, way).text, &file, AT_SYMLINK_NOFOLLOW);
        if (way == 0 || file.st_mtime < earliest) oldest = way, earliest = file.st_mtime;
    }
    return name_of(key, oldest);
}

static void write_entry(int folder, uint64_t key, const char *source, gvi_nvrtc_output cubin) {
    header head = {key, gvi_hash(cubin.bytes, cubin.size)};
    const struct iovec parts[] = {
        {&head, sizeof head}, {(char *)source, strlen(source)}, {cubin.bytes, cubin.size}};
    const size_t bytes = sizeof head + parts[1].iov_len + cubin.size;
    struct rlimit limit; /* passing it would end the process */
    if (bytes > MAX_FILE_BYTES || getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes > limit.rlim_cur) return;
    const file_name name = oldest_in_set(folder, key);
    (void)unlinkat(folder, name.text, 0);
    const int file = openat(folder, name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return;
    if (writev(file, parts, 3) != (ssize_t)bytes) (void)unlinkat(folder, name.text, 0);
    close(file);
}

void gvi_write_to_disk_cache(const char *source, int architecture, gvi_nvrtc_output cubin) {
    const int callers_errno = errno, folder = open_folder(true);
    if (folder >= 0) {
        write_entry(folder, key_of(source, architecture), source, cubin);
        close(folder);
    }
    errno = callers_errno;
}
