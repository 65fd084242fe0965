/* Loading the library, handles, errors and operations. */
#include "native.h"

#include <dlfcn.h>

struct Library library;

/* Loading starts Go's runtime, which a fork would break, so it waits for the first call. */
static int open_library(void) {
  static int loaded;
  if (loaded) return 1;
  Dl_info self;
  char path[8192];
  dladdr(&loaded, &self);
  const char* name = strrchr(self.dli_fname, '/');
  snprintf(path, sizeof path, "%.*s/libvolley.so", name ? (int)(name - self.dli_fname) : 1, name ? self.dli_fname : ".");
  void* opened = dlopen(path, RTLD_NOW | RTLD_LOCAL);
#define RESOLVE(name) &&(library.name = dlsym(opened, "volley_" #name))
  loaded = opened VOLLEY_FUNCTIONS(RESOLVE);
  if (!loaded) PyErr_Format(PyExc_ImportError, "volley: %s", dlerror());
  return loaded;
}

int load_library(void) {
  if (!open_library()) return 0;
  introduce_thread();
  return 1;
}

int succeeded(int code, const VolleyError* error) {
  if (code == VOLLEY_CANCELLED) return 0; /* a signal's handler has set the exception */
  PyObject* kinds[] = {
      [VOLLEY_INVALID] = PyExc_ValueError,  [VOLLEY_INDEX] = PyExc_IndexError,
      [VOLLEY_TYPE] = PyExc_TypeError,      [VOLLEY_NOT_IMPLEMENTED] = PyExc_NotImplementedError,
      [VOLLEY_DEVICE] = PyExc_RuntimeError, [VOLLEY_STREAM] = PyExc_OSError,
      [VOLLEY_FORKED] = PyExc_RuntimeError, [VOLLEY_INTERNAL] = PyExc_SystemError,
  };
  if (code) PyErr_SetString(kinds[code], error->message);
  return !code;
}

static const char handle_name[] = "volley_data";

VolleyData* data_of(PyObject* handle) {
  introduce_thread(); /* another may have made the handle */
  return PyCapsule_GetPointer(handle, handle_name);
}

static void release_handle(PyObject* handle) {
  VolleyData* data = data_of(handle);
  UNLOCKED(library.release(data));
}

PyObject* handle_of(int code, VolleyData* data, const VolleyError* error) {
  if (!succeeded(code, error)) return NULL;
  PyObject* handle = PyCapsule_New(data, handle_name, release_handle);
  if (!handle) UNLOCKED(library.release(data));
  return handle;
}

static PyObject* literal(PyObject* module, PyObject* value) {
  if (!load_library()) return NULL;
  VolleyData* out;
  VolleyError error;
  int code;
  if (PyBool_Check(value)) {
    code = library.boolean(value == Py_True, &out, &error);
  } else if (PyLong_Check(value)) {
    int overflow;
    long long integer = PyLong_AsLongLongAndOverflow(value, &overflow);
    unsigned long long large = overflow ? PyLong_AsUnsignedLongLong(value) : 0;
    if (PyErr_Occurred()) return NULL;
    code = overflow ? library.unsigned_integer(large, &out, &error) : library.integer(integer, &out, &error);
  } else if (PyFloat_Check(value)) {
    code = library.real(PyFloat_AsDouble(value), &out, &error);
  } else {
    const char* text;
    Py_ssize_t size;
    if (!PyArg_Parse(value, "s#", &text, &size)) return NULL;
    code = library.text(text, size, &out, &error);
  }
  return handle_of(code, out, &error);
}

static PyObject* scalar(PyObject* module, PyObject* handle) {
  VolleyData *row = data_of(handle), *out;
  if (!row) return NULL;
  VolleyError error;
  int code;
  UNLOCKED(code = library.scalar(row, &out, &error));
  return handle_of(code, out, &error);
}

/* Returns a tuple's handles as an array for PyMem_Free, or null with an exception set. */
static VolleyData** all_data_of(PyObject* handles) {
  const Py_ssize_t count = PyTuple_Size(handles);
  if (count < 0 || !load_library()) return NULL;
  VolleyData** all = PyMem_New(VolleyData*, count + 1);
  if (!all) PyErr_NoMemory();
  for (Py_ssize_t i = 0; all && i < count; i++) {
    if (!(all[i] = data_of(PyTuple_GetItem(handles, i)))) PyMem_Free(all), all = NULL;
  }
  return all;
}

static PyObject* call(PyObject* module, PyObject* arguments) {
  const char* name;
  PyObject* handles;
  unsigned flags;
  VolleyData **operands, *out;
  if (!PyArg_ParseTuple(arguments, "sOI", &name, &handles, &flags) || !(operands = all_data_of(handles))) return NULL;
  const Py_ssize_t count = PyTuple_Size(handles);
  VolleyError error;
  int code;
  UNLOCKED(code = library.call(name, operands, count, flags, &out, &error));
  PyMem_Free(operands);
  return handle_of(code, out, &error);
}

static PyObject* list(PyObject* module, PyObject* handles) {
  VolleyData **values = all_data_of(handles), *out;
  if (!values) return NULL;
  const Py_ssize_t count = PyTuple_Size(handles);
  VolleyError error;
  int code;
  UNLOCKED(code = library.list(values, count, &out, &error));
  PyMem_Free(values);
  return handle_of(code, out, &error);
}

static PyObject* type(PyObject* module, PyObject* capsule) {
  struct ArrowSchema* schema = PyCapsule_GetPointer(capsule, "arrow_schema");
  if (!schema || !load_library()) return NULL;
  VolleyData* out;
  VolleyError error;
  int code;
  UNLOCKED(code = library.type(schema, &out, &error));
  return handle_of(code, out, &error);
}

static PyObject* list_functions(PyObject* module, PyObject* nothing) {
  if (!load_library()) return NULL;
  const char* json;
  VolleyError error;
  return succeeded(library.functions(&json, &error), &error) ? PyUnicode_FromString(json) : NULL;
}

static PyObject* pipeline(PyObject* module, PyObject* arguments) {
  PyObject *handle, *texts, *values;
  unsigned flags;
  VolleyData *data, *out;
  if (!PyArg_ParseTuple(arguments, "OO!O!I", &handle, &PyTuple_Type, &texts, &PyTuple_Type, &values, &flags) || !(data = data_of(handle))) return NULL;
  const Py_ssize_t count = PyTuple_Size(texts), parameter_count = PyTuple_Size(values);
  VolleyStage* stages = PyMem_New(VolleyStage, count + 1);
  VolleyParameter* parameters = PyMem_New(VolleyParameter, parameter_count + 1);
  int ready = (stages && parameters) || PyErr_NoMemory();
  for (Py_ssize_t i = 0; ready && i < count; i++) ready = PyArg_ParseTuple(PyTuple_GetItem(texts, i), "ss", &stages[i].name, &stages[i].text);
  for (Py_ssize_t i = 0; ready && i < parameter_count; i++) {
    ready = PyArg_ParseTuple(PyTuple_GetItem(values, i), "sO", &parameters[i].name, &handle) && (parameters[i].value = data_of(handle));
  }
  VolleyError error;
  int code = 0;
  if (ready) UNLOCKED(code = library.pipeline_with(data, stages, count, parameters, parameter_count, flags, &out, &error));
  PyMem_Free(stages);
  PyMem_Free(parameters);
  return ready ? handle_of(code, out, &error) : NULL;
}

static PyObject* describe(PyObject* module, PyObject* handle) {
  VolleyData* data = data_of(handle);
  if (!data) return NULL;
  VolleyInfo info;
  VolleyError error;
  int code;
  UNLOCKED(code = library.describe(data, &info, &error));
  return succeeded(code, &error) ? Py_BuildValue("sLii", info.type, (long long)info.rows, info.device_type, info.device_id) : NULL;
}

static PyObject* first_value(const char* format, const struct ArrowArray* array) {
  const int64_t row = array->offset;
  const uint8_t* valid = array->n_buffers ? array->buffers[0] : NULL;
  if (valid && !(valid[row / 8] >> row % 8 & 1)) Py_RETURN_NONE;
#define VALUE(type) ((const type*)array->buffers[1])[row]
  switch (format[1] || array->dictionary ? 0 : format[0]) {
    case 'b': return PyBool_FromLong(((const uint8_t*)array->buffers[1])[row / 8] >> row % 8 & 1);
    case 'c': return PyLong_FromLong(VALUE(int8_t));
    case 'C': return PyLong_FromLong(VALUE(uint8_t));
    case 's': return PyLong_FromLong(VALUE(int16_t));
    case 'S': return PyLong_FromLong(VALUE(uint16_t));
    case 'i': return PyLong_FromLong(VALUE(int32_t));
    case 'I': return PyLong_FromLongLong(VALUE(uint32_t));
    case 'l': return PyLong_FromLongLong(VALUE(int64_t));
    case 'L': return PyLong_FromUnsignedLongLong(VALUE(uint64_t));
    case 'f': return PyFloat_FromDouble(VALUE(float));
    case 'g': return PyFloat_FromDouble(VALUE(double));
  }
  return PyErr_Format(PyExc_TypeError, "volley: item() reads numbers and booleans; for other types use pyarrow.array(result)[0]");
}

static PyObject* item(PyObject* module, PyObject* arguments) {
  PyObject *schema_capsule, *array_capsule;
  struct ArrowSchema* schema;
  struct ArrowArray* array;
  if (!PyArg_ParseTuple(arguments, "OO", &schema_capsule, &array_capsule) || !(schema = PyCapsule_GetPointer(schema_capsule, "arrow_schema")) ||
      !(array = PyCapsule_GetPointer(array_capsule, "arrow_array"))) {
    return NULL;
  }
  if (array->length != 1) return PyErr_Format(PyExc_ValueError, "volley: item() needs one row, not %lld", (long long)array->length);
  return first_value(schema->format, array);
}

static PyMethodDef functions[] = {
    {"import_capsules", import_capsules, METH_VARARGS},
    {"import_chunks", import_chunks, METH_O},
    {"import_buffers", import_buffers, METH_VARARGS},
    {"export_capsule", export_capsule, METH_VARARGS},
    {"export_tensor", export_tensor, METH_VARARGS},
    {"literal", literal, METH_O},
    {"scalar", scalar, METH_O},
    {"call", call, METH_VARARGS},
    {"list", list, METH_O},
    {"type", type, METH_O},
    {"functions", list_functions, METH_NOARGS},
    {"pipeline", pipeline, METH_VARARGS},
    {"describe", describe, METH_O},
    {"item", item, METH_VARARGS},
    {"count_sigints", count_sigints, METH_NOARGS},
    {NULL},
};

PyMODINIT_FUNC PyInit__native(void) {
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, "volley._native", NULL, -1, functions};
  return PyModule_Create(&module);
}
