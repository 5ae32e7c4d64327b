#include "npy.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define MAGIC "\x93NUMPY"
enum { MAGIC_BYTES = sizeof MAGIC - 1, ALIGNMENT = 64, MAX_HEADER = 10000 /* as in numpy.load */ };

static const char *const codes[] = {
    [GV_BOOL] = "b1", [GV_I8] = "i1",  [GV_I16] = "i2", [GV_I32] = "i4",  [GV_I64] = "i8",
    [GV_U8] = "u1",   [GV_U16] = "u2", [GV_U32] = "u4", [GV_U64] = "u8",  [GV_F16] = "f2",
    [GV_F32] = "f4",  [GV_F64] = "f8", [GV_C64] = "c8", [GV_C128] = "c16"};
static const char *const damaged = "its header is not a dictionary of descr, fortran_order and shape",
                         *const too_large = "its shape has more elements than memory has addresses";

typedef struct {
    const char *at, *end;
} text;

static void skip_spaces(text *rest) {
    while (rest->at < rest->end && *rest->at && strchr(" \t\r\n", *rest->at)) rest->at++;
}

static bool take(text *rest, const char *word) {
    skip_spaces(rest);
    if ((size_t)(rest->end - rest->at) < strlen(word) || memcmp(rest->at, word, strlen(word)) != 0)
        return false;
    rest->at += strlen(word);
    return true;
}

static bool take_string(text *rest, text *contents) {
    if (!take(rest, "'") && !take(rest, "\"")) return false;
    *contents = (text){rest->at, memchr(rest->at, rest->at[-1], (size_t)(rest->end - rest->at))};
    if (contents->end) rest->at = contents->end + 1;
    return contents->end != NULL;
}

static bool is(text string, const char *word) {
    return take(&string, word) && string.at == string.end;
}

static const char *read_descr(npy_header *header, text *rest) {
    text code;
    if (take(rest, "[")) return "it is a record array; save each field by itself";
    if (!take_string(rest, &code)) return damaged;
    header->is_big_endian = take(&code, ">");
    if (!header->is_big_endian && !take(&code, "<") && !take(&code, "|")) take(&code, "=");
    for (gv_dtype dtype = GV_BOOL; dtype <= GV_C128; dtype++)
        if (codes[dtype] && is(code, codes[dtype])) header->array.dtype = dtype;
    if (header->array.dtype) return NULL;
    return take(&code, "O") ? "it is an array of Python objects; convert it with astype() first"
                            : "its dtype is not bool, an integer, a float of up to 64 bits or a pair of "
                              "those; convert it with astype() first";
}

static const char *read_order(npy_header *header, text *rest) {
    return (header->is_fortran_order = take(rest, "True")) || take(rest, "False") ? NULL : damaged;
}

static const char *read_shape(npy_header *header, text *rest) {
    if (!take(rest, "(")) return damaged;
    for (bool has_comma = true; !take(rest, ")"); has_comma = take(rest, ",")) {
        const char *first_digit = rest->at;
        if (header->array.rank == GV_MAX_RANK) return "it has more than 8 axes";
        size_t *length = &header->array.shape[header->array.rank++];
        for (; rest->at < rest->end && *rest->at >= '0' && *rest->at <= '9'; rest->at++)
            if (__builtin_mul_overflow(*length, 10, length) ||
                __builtin_add_overflow(*length, *rest->at - '0', length))
                return too_large;
        if (!has_comma || rest->at == first_digit) return damaged;
        take(rest, "L"); /* from Python 2 */
    }
    return NULL;
}

static const char *read_dictionary(npy_header *header, text rest) {
    static const struct {
        const char *name;
        const char *(*read)(npy_header *, text *);
    } fields[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};
    enum { FIELDS = sizeof fields / sizeof *fields };
    unsigned seen = 0;
    if (!take(&rest, "{")) return damaged;
    for (bool has_comma = true; !take(&rest, "}"); has_comma = take(&rest, ",")) {
        text key;
        unsigned field = 0;
        if (!has_comma || !take_string(&rest, &key) || !take(&rest, ":")) return damaged;
        while (field < FIELDS && !is(key, fields[field].name)) field++;
        const char *problem =
            field == FIELDS || seen >> field & 1 ? damaged : fields[field].read(header, &rest);
        if (problem) return problem;
        seen |= 1U << field;
    }
    skip_spaces(&rest);
    return seen == (1U << FIELDS) - 1 && rest.at == rest.end ? NULL : damaged;
}

bool count_bytes(size_t *bytes, const gv_shape_dtype *array) {
    bool overflows = false, is_empty = false;
    *bytes = gv_dtype_size(array->dtype);
    for (int axis = 0; axis < array->rank; axis++) {
        overflows |= __builtin_mul_overflow(*bytes, array->shape[axis], bytes);
        is_empty |= array->shape[axis] == 0;
    }
    return is_empty || (!overflows && *bytes <= PTRDIFF_MAX / 2);
}

bool is_npy_name(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".npy") == 0;
}

bool has_npy_magic(const char *file, size_t size) {
    return size >= MAGIC_BYTES && memcmp(file, MAGIC, MAGIC_BYTES) == 0;
}

const char *read_npy_header(npy_header *header, const char *file, size_t size) {
    const char *const cut_short = "it is truncated within its header";
    *header = (npy_header){0};
    if (!has_npy_magic(file, size))
        return "it is not a .npy file; for raw data give a dtype, as in x:f32=FILE";
    if (size < MAGIC_BYTES + 2) return cut_short;
    const char version = file[MAGIC_BYTES];
    if (version < 1 || version > 3 || file[MAGIC_BYTES + 1] != 0)
        return "its .npy version is not 1.0, 2.0 or 3.0";
    const size_t start = MAGIC_BYTES + 2 + (version == 1 ? 2 : 4);
    size_t length = 0, bytes;
    if (size < start) return cut_short;
    for (size_t at = start; at-- > MAGIC_BYTES + 2;) length = length << 8 | (unsigned char)file[at];
    if (length > MAX_HEADER) return "its header is longer than the 10000 bytes that NumPy accepts";
    if (size < (header->data_offset = start + length)) return cut_short;
    const char *problem = read_dictionary(header, (text){file + start, file + start + length});
    if (problem) return problem;
    if (!count_bytes(&bytes, &header->array)) return too_large;
    return size - header->data_offset < bytes ? "it is truncated: it holds fewer elements than its shape has"
                                              : NULL;
}

size_t write_npy_header(char header[MAX_WRITTEN_HEADER], const gv_shape_dtype *array) {
    enum { START = MAGIC_BYTES + 4 };
    if (array->dtype > GV_C128 || !codes[array->dtype]) return 0;
    char *end = header + START;
    end += sprintf(end, "{'descr': '<%s', 'fortran_order': False, 'shape': (", codes[array->dtype]);
    for (int axis = 0; axis < array->rank; axis++) end += sprintf(end, "%zu, ", array->shape[axis]);
    end = stpcpy(end, ")}");
    while ((end + 1 - header) % ALIGNMENT) *end++ = ' ';
    *end++ = '\n';
    memcpy(mempcpy(header, MAGIC, MAGIC_BYTES),
           (unsigned char[]){1, 0, (unsigned char)(end - header - START), 0}, 4);
    return (size_t)(end - header);
}
