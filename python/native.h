/* The module volley._native: each function is one of volley.h, called without the GIL.
 * A handle is a capsule of a VolleyData. */
#pragma once
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "abi.h"
#include "volley.h"

#define VOLLEY_FUNCTIONS(each)                                                                                              \
  each(abi_version) each(release) each(describe) each(import_array) each(import_stream) each(import_device_array)           \
  each(import_device_stream) each(import_dlpack) each(export_schema) each(export_array) each(export_stream)                 \
  each(export_device_array) each(export_device_stream) each(export_dlpack) each(boolean) each(integer) each(real) each(text) \
  each(call) each(cast) each(pipeline)

#pragma GCC visibility push(hidden)

#define AS_MEMBER(name) __typeof__(&volley_##name) name;
extern struct Library { VOLLEY_FUNCTIONS(AS_MEMBER) } library;

/* Each returns false, or null, with an exception set. */
int load_library(void);
int succeeded(int code, const VolleyError* error);
VolleyData* data_of(PyObject* handle);
PyObject* handle_of(int code, VolleyData* data, const VolleyError* error);

PyObject *import_capsules(PyObject*, PyObject*), *export_capsule(PyObject*, PyObject*);

#pragma GCC visibility pop

/* Releases go without the GIL too: they may wait for a thread that is reading a Python stream. */
#define UNLOCKED(statement) \
  do { Py_BEGIN_ALLOW_THREADS statement; Py_END_ALLOW_THREADS } while (0)
