/* A libFuzzer target for the lexer, parser, typing and scheduler. What compiles is also run on the CPU. */
#include <gpuvec.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool mentions(const char *source, char name) {
    static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    for (const char *at = source; (at = strchr(at, name)); at++)
        if ((at == source || !strchr(word, at[-1])) && (!at[1] || !strchr(word, at[1]))) return true;
    return false;
}

static int reports; /* of this call's progress */

static int cap_rounds(size_t done, size_t total, void *user) {
    (void)done, (void)user;
    return total > 1000 || ++reports > 3;
}

/* Only the names that the source mentions are bound, since an unused one would stop it early. */
static size_t bind(gv_arg *args, const char *source) {
    enum { N = 37, VECTORS = 14 };
    static const struct {
        char name[2];
        gv_dtype dtype;
        int rank;
        size_t shape[2];
    } wanted[VECTORS] = {{"x", GV_F32, 1, {N}},    {"y", GV_F64, 1, {N}},    {"k", GV_I32, 1, {N}},
                         {"b", GV_U8, 1, {N}},     {"h", GV_F16, 1, {N}},    {"u", GV_U64, 1, {N}},
                         {"m", GV_BOOL, 1, {N}},   {"s", GV_F32, 1, {1}},    {"G", GV_F32, 2, {3, N}},
                         {"C", GV_I16, 2, {3, 1}}, {"E", GV_F64, 2, {0, 1}}, {"w", GV_I64, 1, {N}},
                         {"z", GV_C64, 1, {N}},    {"q", GV_F8E4M3, 1, {N}}};
    /* `w` holds these, as indices from either end and out of range. The others hold ones. */
    static const int64_t wild[N] = {2, -1, N - 1, -N, N, -N - 1, INT64_MIN, INT64_MAX, 1LL << 32, 2};
    static gv_vec *vectors[VECTORS];
    static gv_stream *cpu;
    static int16_t result;
    if (!cpu && (gv_stream_create(&cpu, GV_DEVICE_CPU) || gv_stream_set_progress(cpu, cap_rounds, NULL)))
        abort();
    size_t count = 0;
    bool is_multidimensional = false;
    for (size_t i = 0; i < VECTORS; i++) {
        if (!vectors[i] &&
            gv_vec_create_shaped(&vectors[i], cpu, wanted[i].dtype, wanted[i].rank, wanted[i].shape) != GV_OK)
            abort();
        if (wanted[i].name[0] == 'w')
            gv_upload(vectors[i], wild, N);
        else
            gv_fill(vectors[i], 1);
        if (!mentions(source, wanted[i].name[0])) continue;
        args[count++] = gv_arg_vec(wanted[i].name, vectors[i]);
        is_multidimensional |= wanted[i].rank > 1;
    }
    if (mentions(source, 'a')) args[count++] = gv_arg_float("a", -2.5);
    if (mentions(source, 'c')) args[count++] = gv_arg_complex("c", 0.5, -2);
    if (mentions(source, 'n')) args[count++] = gv_arg_int("n", INT64_MIN);
    if (mentions(source, 'r')) args[count++] = gv_arg_out("r", GV_I16, &result);
    if (!is_multidimensional) args[count++] = gv_arg_range(cpu, N);
    return count;
}

static void ignore(gv_log_level level, const char *message, void *user) {
    (void)level, (void)message, (void)user;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gv_set_log_callback(ignore, NULL);
    char *source = strndup((const char *)data, size), *text;
    if (!source) return 0;
    gv_arg args[20];
    size_t count = bind(args, source);
    reports = 0;
    gv_status explained = gv_explain(&text, source, args, count, GV_EXPLAIN_CUDA), ran = explained;
    /* Such a loop is one pass, which cannot be cancelled. */
    if (!explained && !strstr(text, "elementwise loop of rounds that the device"))
        ran = gv_eval(source, args, count);
    /* Only a scalar's value, an index, or an extreme of nothing can fail a source that has compiled. */
    if (explained ? text || !strstr(gv_last_error(), "gv_explain: ")
                  : ran != GV_OK && ran != GV_ERR_INDEX && ran != GV_ERR_CANCELLED &&
                        !strstr(gv_last_error(), "does not fit") &&
                        !strstr(gv_last_error(), "at least one element"))
        abort();
    free(text);
    free(source);
    return 0;
}
