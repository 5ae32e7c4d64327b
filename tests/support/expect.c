/* Test vectors, and assertions on them. */
#include <pthread.h>
#include <stdio.h>

#include "numbers.h"
#include "support.h"

typedef struct object {
    struct object *next;
    gv_vec *vec;
    void *pinned;
    long double memory[];
} object;

static object *objects;

void *scratch(size_t bytes) {
    object *made = calloc(1, sizeof *made + bytes);
    EXPECT(made, "no memory for %zu bytes of test data", bytes);
    made->next = objects;
    objects = made;
    return made->memory;
}

gv_vec *kept(gv_vec *vec) {
    scratch(0);
    return objects->vec = vec;
}

void free_test_objects(void) {
    for (object *next; objects; objects = next) {
        next = objects->next;
        gv_vec_free(objects->vec);
        gv_pinned_free(objects->pinned);
        free(objects);
    }
}

gv_vec *new_vector(gv_dtype dtype, size_t n) {
    gv_vec *vec;
    OK(gv_vec_create(&vec, test_stream, dtype, n));
    return kept(vec);
}

gv_vec *vector_on(int device, gv_dtype dtype, size_t n) {
    gv_stream *stream;
    gv_vec *vec;
    OK(gv_stream_create(&stream, device));
    OK(gv_vec_create(&vec, stream, dtype, n));
    gv_stream_free(stream);
    return kept(vec);
}

gv_vec *on_a_new_stream(gv_dtype dtype, size_t n) {
    return vector_on(test_device, dtype, n);
}

gv_vec *vector_from(gv_dtype dtype, size_t n, const void *data) {
    gv_vec *vec;
    OK(gv_vec_from_host(&vec, test_stream, dtype, n, data));
    return kept(vec);
}

void *pinned_scratch(size_t bytes) {
    scratch(0);
    OK(gv_pinned_alloc(&objects->pinned, test_stream, GV_U8, bytes + 1));
    return objects->pinned;
}

gv_vec *host_vector(gv_dtype dtype, size_t n, void *data) {
    gv_vec *vec;
    OK(gv_vec_wrap(&vec, test_stream, dtype, n, data, GV_WRAP_HOST));
    return kept(vec);
}

gv_vec *vector_in(home where, gv_dtype dtype, size_t n, const void *data) {
    if (where == ON_DEVICE) return vector_from(dtype, n, data);
    size_t bytes = n * gv_dtype_size(dtype);
    void *memory = memcpy(where == PINNED ? pinned_scratch(bytes) : scratch(bytes), data, bytes);
    return host_vector(dtype, n, memory);
}

size_t memory_figure(gv_memory_figure figure) {
    size_t bytes;
    OK(gv_device_memory(test_device, figure, &bytes));
    return bytes;
}

gv_vec *vector_of(gv_dtype dtype, size_t n, const long double *values) {
    void *data = scratch(n * gv_dtype_size(dtype));
    for (size_t i = 0; i < n; i++) write_element(dtype, data, i, values[i]);
    return vector_from(dtype, n, data);
}

gv_vec *slice_of(gv_vec *vec, size_t start, size_t n, ptrdiff_t step) {
    gv_vec *view;
    OK(gv_vec_slice(&view, vec, start, n, step));
    return kept(view);
}

void *downloaded(const gv_vec *vec) {
    void *data = scratch(gv_vec_length(vec) * gv_dtype_size(gv_vec_dtype(vec)));
    OK(gv_download(data, vec, gv_vec_length(vec)));
    return data;
}

bool same_bits(const gv_vec *a, const gv_vec *b) {
    return gv_vec_dtype(a) == gv_vec_dtype(b) && gv_vec_length(a) == gv_vec_length(b) &&
           memcmp(downloaded(a), downloaded(b), gv_vec_length(a) * gv_dtype_size(gv_vec_dtype(a))) == 0;
}

long double element_at(gv_vec *vec, size_t index) {
    return read_element(gv_vec_dtype(vec), downloaded(slice_of(vec, index, 1, 1)), 0);
}

const char *difference_from(const gv_vec *vec, size_t n, const long double *values) {
    static char words[160];
    if (gv_vec_length(vec) != n) return "the lengths differ";
    gv_dtype dtype = gv_vec_dtype(vec);
    const void *data = downloaded(vec);
    for (size_t i = 0; i < n; i++) {
        long double got = read_element(dtype, data, i),
                    want = is_float_dtype(dtype) ? rounded_to(dtype, values[i]) : values[i];
        if (same_value(got, want)) continue;
        snprintf(words, sizeof words, "%s element %zu is %.20Lg, not %.20Lg", gv_dtype_name(dtype), i, got,
                 want);
        return words;
    }
    return NULL;
}

bool failed_as_expected(gv_status got, gv_status want, const char *const *phrases) {
    bool matches = got == want;
    if (!matches) fprintf(stderr, "got %s, not %s\n", gv_status_name(got), gv_status_name(want));
    for (; *phrases; phrases++) matches &= strstr(gv_last_error(), *phrases) != NULL;
    return matches;
}

void *run_with_stack(size_t bytes, void *(*work)(void *), void *argument) {
    pthread_attr_t small;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, bytes);
    EXPECT(pthread_create(&thread, &small, work, argument) == 0 && pthread_join(thread, &result) == 0,
           "no thread with %zu bytes of stack", bytes);
    pthread_attr_destroy(&small);
    return result;
}

numbered_source source_numbered(long number) {
    numbered_source source = {"y = x", 1};
    char *end = strchr(source.text, '\0');
    for (int bit = 0; bit < 17; bit++) {
        end = stpcpy(end, number >> bit & 1 ? " + x" : " - x");
        source.factor += number >> bit & 1 ? 1 : -1;
    }
    return source;
}
