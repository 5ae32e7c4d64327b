#include "array_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "npy.h"

#define DRAFT_SUFFIX ".part-XXXXXX"

static struct {
    char path[PATH_MAX + NAME_MAX + 1], draft[PATH_MAX + NAME_MAX + sizeof DRAFT_SUFFIX];
    int file;
} outputs[GV_MAX_ARGS];
static _Atomic int draft_count;

static int complain(const char *path, const char *problem) {
    return fail("%s: %s", path, problem);
}

static int wrap(gv_vec **vec, void *data, const gv_shape_dtype *array, bool is_const) {
    gv_vec *flat;
    size_t bytes;
    count_bytes(&bytes, array);
    const size_t n = bytes / gv_dtype_size(array->dtype);
    if (is_const)
        gv_vec_wrap_const(&flat, NULL, array->dtype, n, data, GV_WRAP_HOST);
    else
        gv_vec_wrap(&flat, NULL, array->dtype, n, data, GV_WRAP_HOST);
    const gv_status status = gv_vec_reshape(vec, flat, array->rank, array->shape);
    gv_vec_free(flat);
    return status == GV_OK ? EXIT_SUCCESS : fail_library();
}

int wrap_array(gv_vec **vec, void *data, const gv_shape_dtype *array) {
    return wrap(vec, data, array, false);
}

/* With the space reserved, a full disk is an error here, and not a signal later. */
static int map_to_write(char **data, int file, size_t bytes, const char *path) {
    const int error = bytes ? posix_fallocate(file, 0, (off_t)bytes) : 0;
    *data = bytes && !error ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : NULL;
    return error || *data == MAP_FAILED ? complain(path, strerror(error ? error : errno)) : EXIT_SUCCESS;
}

/* For elements that the library cannot read where they are. The copy is a file too, with no name. */
static int copy_to_native_form(char **data, const npy_header *header) {
    const gv_dtype dtype = header->array.dtype;
    const char *chosen = getenv("TMPDIR"), *folder = chosen && *chosen ? chosen : "/var/tmp", *from = *data;
    const size_t flip = header->is_big_endian ? gv_dtype_size(dtype) / (dtype >= GV_C64 ? 2 : 1) - 1 : 0;
    char path[PATH_MAX];
    size_t bytes;
    count_bytes(&bytes, &header->array);
    snprintf(path, sizeof path, "%s/gpuvec-XXXXXX", folder);
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0 || unlink(path) != 0) return complain(folder, strerror(errno));
    const int status = map_to_write(data, file, bytes, folder);
    char *to = *data;
    for (size_t at = 0; status == EXIT_SUCCESS && to && from && at < bytes; at++) to[at] = from[at ^ flip];
    close(file);
    return status;
}

static int open_npy(gv_vec **vec, const char *path, char *file, size_t size) {
    npy_header header;
    const char *problem = read_npy_header(&header, file, size);
    if (problem) return complain(path, problem);
    char *data = file + header.data_offset;
    if (header.is_big_endian || header.data_offset % gv_dtype_size(header.array.dtype))
        TRY(copy_to_native_form(&data, &header));
    if (!header.is_fortran_order) return wrap(vec, data, &header.array, true);
    gv_vec *transposed;
    gv_shape_dtype reversed = header.array;
    for (int axis = 0; axis < reversed.rank; axis++)
        reversed.shape[axis] = header.array.shape[reversed.rank - 1 - axis];
    TRY(wrap(&transposed, data, &reversed, true));
    const gv_status status = gv_vec_permute(vec, transposed, NULL);
    gv_vec_free(transposed);
    return status == GV_OK ? EXIT_SUCCESS : fail_library();
}

static int open_raw(gv_vec **vec, const char *path, char *file, size_t size, gv_shape_dtype raw) {
    size_t bytes;
    if (has_npy_magic(file, size))
        return complain(path, "it is a .npy file, which has its own dtype; give it none");
    if (raw.rank == 0 && size % gv_dtype_size(raw.dtype))
        return fail("%s: its %zu bytes are not a whole number of %s values", path, size,
                    gv_dtype_name(raw.dtype));
    if (raw.rank == 0) raw.shape[raw.rank++] = size / gv_dtype_size(raw.dtype);
    if (!count_bytes(&bytes, &raw) || bytes != size)
        return fail("%s: its %zu bytes are not those of %s values in that shape", path, size,
                    gv_dtype_name(raw.dtype));
    return wrap(vec, file, &raw, true);
}

int open_input(gv_vec **vec, const char *path, gv_shape_dtype raw) {
    struct stat found;
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 || fstat(file, &found) != 0) return complain(path, strerror(errno));
    if (!S_ISREG(found.st_mode)) return complain(path, "it is not a regular file");
    const size_t size = (size_t)found.st_size;
    char *contents = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0) : NULL;
    if (contents == MAP_FAILED) return complain(path, strerror(errno));
    close(file);
    return raw.dtype ? open_raw(vec, path, contents, size, raw) : open_npy(vec, path, contents, size);
}

static void remove_drafts(void) {
    for (int i = 0; i < draft_count; i++) unlink(outputs[i].draft);
}

/* The signal then ends the process, as the shell expects. */
static void stop(int signal_number) {
    static const char stopped[] = "\ngpuvec: stopped; nothing was written\n",
                      shrank[] = "\ngpuvec: a file shrank or could not be read; nothing was written\n";
    const char *message = signal_number == SIGBUS ? shrank : stopped;
    remove_drafts();
    if (signal_number == SIGPIPE || write(STDERR_FILENO, message, strlen(message)) != 0) raise(signal_number);
}

static void remove_drafts_at_any_end(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGBUS};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction before; /* a signal that is ignored, as under nohup, stays so */
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = stop, .sa_flags = (int)SA_RESETHAND},
                      NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
    atexit(remove_drafts);
}

/* Follows symbolic links, so that they are not replaced, and two paths to one output compare equal. */
static bool resolve(char *resolved, const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX];
    if (realpath(path, resolved)) return true;
    if (errno != ENOENT) return false;
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    return realpath(folder, resolved) && sprintf(resolved + strlen(resolved), "/%.*s", NAME_MAX, name) > 0;
}

/* Replacing the file that stdout or stderr goes to would lose its contents, and all later printing. */
static bool is_standard_output(const struct stat *file) {
    struct stat open;
    for (int each = STDOUT_FILENO; each <= STDERR_FILENO; each++)
        if (fstat(each, &open) == 0 && open.st_dev == file->st_dev && open.st_ino == file->st_ino)
            return true;
    return false;
}

static int create_draft(const char *path) {
    char *resolved = outputs[draft_count].path, *draft = outputs[draft_count].draft;
    const mode_t mask = umask(0);
    struct stat older = {.st_mode = S_IFREG | (0666 & ~mask)};
    umask(mask);
    if (!resolve(resolved, path)) return complain(path, strerror(errno));
    const bool exists = lstat(resolved, &older) == 0;
    if (S_ISLNK(older.st_mode)) return complain(path, "it is a link to a file that does not exist");
    if (exists && access(resolved, W_OK) != 0) return complain(path, strerror(errno));
    if (!S_ISREG(older.st_mode)) return complain(path, "it is not a regular file");
    if (exists && is_standard_output(&older)) return complain(path, "the command's own output goes to it");
    for (int i = 0; i < draft_count; i++)
        if (strcmp(outputs[i].path, resolved) == 0)
            return complain(path, "two outputs would be written to it");
    if (draft_count == 0) remove_drafts_at_any_end();
    const size_t longest = (size_t)(strrchr(resolved, '/') - resolved) + NAME_MAX + 2 - sizeof DRAFT_SUFFIX;
    memcpy(mempcpy(draft, resolved, strnlen(resolved, longest)), DRAFT_SUFFIX, sizeof DRAFT_SUFFIX);
    const int file = outputs[draft_count++].file = mkostemp(draft, O_CLOEXEC);
    return file >= 0 && fchmod(file, older.st_mode & 0777) == 0 ? EXIT_SUCCESS
                                                                : complain(path, strerror(errno));
}

int create_output(gv_vec **vec, const char *path, gv_shape_dtype array) {
    char header[MAX_WRITTEN_HEADER], *data;
    size_t bytes, offset = 0;
    if (is_npy_name(path) && !(offset = write_npy_header(header, &array)))
        return fail("%s: NumPy has no %s; give another dtype, as in y:f32=FILE", path,
                    gv_dtype_name(array.dtype));
    if (!count_bytes(&bytes, &array)) return complain(path, strerror(EFBIG));
    TRY(create_draft(path));
    TRY(map_to_write(&data, outputs[draft_count - 1].file, offset + bytes, path));
    return wrap(vec, data ? mempcpy(data, header, offset) : NULL, &array, false);
}

int commit_outputs(void) {
    for (int i = 0; i < draft_count; i++)
        if (fsync(outputs[i].file) != 0) return complain(outputs[i].path, strerror(errno));
    /* It is too late to stop with nothing written. */
    signal(SIGINT, SIG_IGN), signal(SIGTERM, SIG_IGN), signal(SIGHUP, SIG_IGN);
    for (int i = 0; i < draft_count; i++)
        if (rename(outputs[i].draft, outputs[i].path) != 0) return complain(outputs[i].path, strerror(errno));
    draft_count = 0;
    return EXIT_SUCCESS;
}
