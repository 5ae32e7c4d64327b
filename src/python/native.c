/* gpuvec._native: the calls into the library. __init__.py chooses the stream, and speaks to the arrays. */
#include <Python.h>
#include <gpuvec.h>
#include <stdbool.h>

#include "../front_end.h"

#define STREAM "gpuvec.stream"
#define VECTOR "gpuvec.vector"
#define VERSIONED "dltensor_versioned"
#define LEGACY "dltensor"

/* From DLPack's specification, since <gpuvec.h> leaves these to the user's own dlpack.h. Before 1.0 a tensor
 * had no version and no flags. */
typedef struct {
    void *data;
    int32_t device[2], rank, dtype;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} dl_tensor;

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct DLManagedTensorVersioned *);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

typedef struct dl_legacy {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_legacy *);
} dl_legacy;

enum { DL_READ_ONLY = 1 };

/* `name` is the argument at fault, which then starts the message, or "". */
static PyObject *raise_library_error(const char *name) {
    const char *why;
    const gv_status status = gv_take_error(&why);
    PyObject *kind = status == GV_ERR_TYPE        ? PyExc_TypeError
                     : status == GV_ERR_INDEX     ? PyExc_IndexError
                     : status == GV_ERR_NO_MEMORY ? PyExc_MemoryError
                     : status <= GV_ERR_LIMIT     ? PyExc_ValueError
                                                  : PyExc_RuntimeError;
    return PyErr_Format(kind, "%s%s%s", name, *name ? ": " : "", without_function_name(why));
}

static PyObject *list_outputs(PyObject *module, PyObject *arguments) {
    const char *source;
    gv_name *names;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "s:evaluate", &source)) return NULL;
    if (gv_list_names(&names, source) != GV_OK) return raise_library_error("");
    Py_ssize_t count = 0;
    bool overwrites_input = false;
    for (const gv_name *each = names; each->name; each++) {
        overwrites_input |= is_result_an_input(each);
        if (is_default_output(each)) names[count++] = *each;
    }
    PyObject *outputs = overwrites_input
                            ? PyErr_Format(PyExc_ValueError, RESULT_IS_AN_INPUT ", or write y = ...")
                            : PyTuple_New(count);
    for (Py_ssize_t i = 0; outputs && i < count; i++) {
        PyObject *name = PyUnicode_FromString(names[i].name);
        if (!name || PyTuple_SetItem(outputs, i, name) != 0) Py_CLEAR(outputs);
    }
    free(names);
    return outputs;
}

static void free_stream(PyObject *capsule) {
    gv_stream_free(PyCapsule_GetPointer(capsule, STREAM));
}

static PyObject *open_stream(PyObject *module, PyObject *arguments) {
    int device;
    PyObject *cuda_stream;
    gv_stream *stream;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "iO", &device, &cuda_stream)) return NULL;
    void *native = cuda_stream == Py_None ? NULL : PyLong_AsVoidPtr(cuda_stream);
    if (PyErr_Occurred()) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const gv_status status =
        cuda_stream == Py_None ? gv_stream_create(&stream, device) : gv_stream_wrap(&stream, device, native);
    PyEval_RestoreThread(thread);
    if (status != GV_OK) return raise_library_error("");
    return Py_BuildValue("NN", PyCapsule_New(stream, STREAM, free_stream),
                         PyLong_FromVoidPtr(gv_stream_native(stream)));
}

static PyObject *synchronize(PyObject *module, PyObject *capsule) {
    gv_stream *stream = PyCapsule_GetPointer(capsule, STREAM);
    (void)module;
    if (!stream) return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const gv_status status = gv_sync(stream);
    PyEval_RestoreThread(thread);
    return status == GV_OK ? Py_NewRef(Py_None) : raise_library_error("");
}

/* The capsule keeps its tensor, since the library would hold one with a deleter until the stream's next wait.
 */
static bool borrow(gv_vec **vec, gv_stream *stream, const char *name, PyObject *capsule, bool is_read_only) {
    dl_versioned borrowed = {.major = 1};
    if (PyCapsule_IsValid(capsule, VERSIONED))
        borrowed = *(dl_versioned *)PyCapsule_GetPointer(capsule, VERSIONED);
    else
        borrowed.tensor = ((dl_legacy *)PyCapsule_GetPointer(capsule, LEGACY))->tensor;
    borrowed.deleter = NULL;
    borrowed.flags |= is_read_only ? DL_READ_ONLY : 0;
    return gv_vec_from_dlpack_shaped(vec, stream, &borrowed) == GV_OK || raise_library_error(name);
}

static bool bind_scalar(gv_arg *arg, const char *name, PyObject *value) {
    int overflow = 0;
    if (PyBool_Check(value))
        *arg = gv_arg_bool(name, value == Py_True);
    else if (PyLong_Check(value))
        *arg = gv_arg_int(name, PyLong_AsLongLongAndOverflow(value, &overflow));
    else if (PyFloat_Check(value))
        *arg = gv_arg_float(name, PyFloat_AsDouble(value));
    else if (PyComplex_Check(value))
        *arg = gv_arg_complex(name, PyComplex_RealAsDouble(value), PyComplex_ImagAsDouble(value));
    else
        PyErr_Format(PyExc_TypeError, "%s is of %R, which is no number and has no __dlpack__", name,
                     (PyObject *)Py_TYPE(value));
    if (overflow) *arg = gv_arg_uint(name, PyLong_AsUnsignedLongLong(value));
    if (overflow && PyErr_Occurred())
        PyErr_Format(PyExc_OverflowError, "%s does not fit in 64 bits; pass a float", name);
    return !PyErr_Occurred();
}

typedef struct {
    gv_stream *stream;
    gv_arg args[GV_MAX_ARGS + 1];
    gv_vec *vectors[GV_MAX_ARGS];
    size_t count;
    bool has_array;
} call;

static bool bind_all(call *state, PyObject *values, PyObject *read_only) {
    PyObject *key, *value;
    if (PyDict_Size(values) > GV_MAX_ARGS)
        return PyErr_Format(PyExc_ValueError,
                            "there are more than %d inputs and outputs; split the expression", GV_MAX_ARGS);
    for (Py_ssize_t at = 0; PyDict_Next(values, &at, &key, &value); state->count++) {
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        gv_arg *arg = &state->args[state->count];
        gv_vec **vec = &state->vectors[state->count];
        if (!name) return false;
        if (value == Py_None) {
            *arg = gv_arg_new(name, vec);
        } else if (PyCapsule_IsValid(value, VERSIONED) || PyCapsule_IsValid(value, LEGACY)) {
            if (!borrow(vec, state->stream, name, value, PySet_Contains(read_only, key) != 0)) return false;
            *arg = gv_arg_vec(name, *vec);
            state->has_array = true;
        } else if (!bind_scalar(arg, name, value)) {
            return false;
        }
    }
    state->args[state->count] = gv_arg_range(state->stream, 1); /* for its stream, where no array has one */
    return true;
}

static void free_vector(PyObject *capsule) {
    gv_vec_free(PyCapsule_GetPointer(capsule, VECTOR));
}

static PyObject *run(call *state, const char *source) {
    PyThreadState *thread = PyEval_SaveThread();
    const gv_status status = gv_eval(source, state->args, state->count + !state->has_array);
    PyEval_RestoreThread(thread);
    PyObject *made = status == GV_OK ? PyList_New(0) : raise_library_error("");
    for (size_t i = 0; made && i < state->count; i++) {
        if (state->args[i].kind != GV_ARG_NEW) continue;
        PyObject *capsule = PyCapsule_New(state->vectors[i], VECTOR, free_vector);
        if (capsule) state->vectors[i] = NULL;
        if (!capsule || PyList_Append(made, capsule) != 0) Py_CLEAR(made);
        Py_XDECREF(capsule);
    }
    return made;
}

static PyObject *evaluate(PyObject *module, PyObject *arguments) {
    PyObject *stream, *values, *read_only;
    const char *source;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OsO!O!", &stream, &source, &PyDict_Type, &values, &PySet_Type,
                          &read_only))
        return NULL;
    call state = {.stream = PyCapsule_GetPointer(stream, STREAM)};
    PyObject *made = state.stream && bind_all(&state, values, read_only) ? run(&state, source) : NULL;
    for (size_t i = 0; i < state.count; i++) gv_vec_free(state.vectors[i]);
    return made;
}

static void delete_legacy(dl_legacy *legacy) {
    dl_versioned *versioned = legacy->context;
    versioned->deleter(versioned);
    free(legacy);
}

/* A consumer renames the capsule that it takes. */
static void delete_unless_taken(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, LEGACY)) delete_legacy(PyCapsule_GetPointer(capsule, LEGACY));
    if (!PyCapsule_IsValid(capsule, VERSIONED)) return;
    dl_versioned *versioned = PyCapsule_GetPointer(capsule, VERSIONED);
    versioned->deleter(versioned);
}

static PyObject *export(PyObject *module, PyObject *arguments) {
    PyObject *vector;
    Py_ssize_t consumer_stream;
    int is_versioned;
    dl_versioned *versioned;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Onp", &vector, &consumer_stream, &is_versioned)) return NULL;
    if (gv_vec_to_dlpack(&versioned, PyCapsule_GetPointer(vector, VECTOR), consumer_stream) != GV_OK)
        return raise_library_error("");
    dl_legacy *legacy = is_versioned ? NULL : malloc(sizeof *legacy);
    if (legacy) *legacy = (dl_legacy){versioned->tensor, versioned, delete_legacy};
    PyObject *capsule = is_versioned ? PyCapsule_New(versioned, VERSIONED, delete_unless_taken)
                        : legacy     ? PyCapsule_New(legacy, LEGACY, delete_unless_taken)
                                     : PyErr_NoMemory();
    if (capsule) return capsule;
    versioned->deleter(versioned);
    free(legacy);
    return NULL;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    static PyMethodDef functions[] = {{"list_outputs", list_outputs, METH_VARARGS, NULL},
                                      {"open_stream", open_stream, METH_VARARGS, NULL},
                                      {"synchronize", synchronize, METH_O, NULL},
                                      {"evaluate", evaluate, METH_VARARGS, NULL},
                                      {"export", export, METH_VARARGS, NULL},
                                      {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "gpuvec._native", .m_size = -1,
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddIntConstant(module, "CPU", GV_DEVICE_CPU) != 0 ||
                   PyModule_AddStringConstant(module, "version", gv_version()) != 0))
        Py_CLEAR(module);
    gv_set_disk_cache(1);
    return module;
}
