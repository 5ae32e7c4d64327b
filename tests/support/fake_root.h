/* A temporary folder that stands for /, with made-up files of /proc and /sys. */
#ifndef TESTS_FAKE_ROOT_H
#define TESTS_FAKE_ROOT_H

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "support.h"

typedef struct {
    const char *path, *contents;
} fake_file;

static inline void write_file(const char *root, fake_file wanted) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, wanted.path);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *stream = fopen(path, "w");
    ck_assert(stream && fputs(wanted.contents, stream) >= 0 && fclose(stream) == 0);
}

/* The files end with one that has no path. The name lasts until the next call. */
static inline const char *make_root(const fake_file *files) {
    static char root[32];
    snprintf(root, sizeof root, "/tmp/gpuvec-cgroup-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(root));
    for (; files->path; files++) write_file(root, *files);
    return root;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static inline void remove_root(const char *root) {
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#endif
