/* usage: loader LIBRARY. Opens, uses and closes the shared library again and again, from threads that then
 * end. */
#include <dirent.h>
#include <dlfcn.h>
#include <gpuvec.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 30, N = 1 << 20 };

static int count_threads(void) {
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    while (tasks && readdir(tasks)) count++;
    if (tasks) closedir(tasks);
    return count;
}

static bool find(void *library, const char *name, void *pointer) {
    void *function = dlsym(library, name);
    memcpy(pointer, &function, sizeof function);
    return function != NULL;
}

#define FIND(name) find(library, "gv_" #name, &name)

static void *use(void *path) {
    __typeof__(gv_vec_create) *vec_create;
    __typeof__(gv_fill) *fill;
    __typeof__(gv_sum) *sum;
    __typeof__(gv_vec_free) *vec_free;
    gv_vec *x;
    double total = 0;
    void *library = dlopen(path, RTLD_NOW);
    if (!library || !FIND(vec_create) || !FIND(fill) || !FIND(sum) || !FIND(vec_free)) return NULL;
    bool works = vec_create(&x, NULL, GV_F32, N) == GV_OK && fill(x, 2) == GV_OK && sum(&total, x) == GV_OK &&
                 fill(NULL, 0) == GV_ERR_INVALID && fill(x, 0) == GV_OK;
    vec_free(x);
    return dlclose(library) == 0 && works && total == 2 * N ? path : NULL;
}

int main(int argc, char **argv) {
    int before = count_threads(), settled = 0;
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library || count_threads() != before || dlclose(library) != 0)
        return puts("it does not load, or starts a thread"), 1;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t thread;
        void *result = NULL;
        if (pthread_create(&thread, NULL, use, argv[1]) != 0 || pthread_join(thread, &result) != 0 ||
            !result || !use(argv[1]))
            return printf("round %d went wrong\n", round), 1;
        if (round == 0) settled = count_threads();
    }
    /* One that has been joined may still be listed. */
    return count_threads() > settled + 1 ? puts("threads pile up"), 1 : 0;
}
