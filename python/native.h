/* The module volley._native: each function is one of volley.h, called without the GIL.
 * A handle is a capsule of a VolleyData. */
#pragma once
#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
/* The limited API leaves these out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi.h"
#include "volley.h"

#define VOLLEY_FUNCTIONS(each)                                                                                              \
  each(abi_version) each(release) each(describe) each(import_array) each(import_stream) each(import_device_array)           \
  each(import_device_stream) each(import_dlpack) each(export_schema) each(export_array) each(export_stream)                 \
  each(export_device_array) each(export_device_stream) each(boolean) each(integer) each(real) each(text) \
  each(call) each(type) each(list) each(import_chunks) each(export_dlpack_with) each(unsigned_integer) each(scalar)     \
  each(set_cancel_check) each(set_alive_check) each(functions) each(pipeline_with)

#pragma GCC visibility push(hidden)

#define AS_MEMBER(name) __typeof__(&volley_##name) name;
extern struct Library { VOLLEY_FUNCTIONS(AS_MEMBER) } library;

/* Each returns false, or null, with an exception set. */
int load_library(void);
int succeeded(int code, const VolleyError* error);
VolleyData* data_of(PyObject* handle);
PyObject* handle_of(int code, VolleyData* data, const VolleyError* error);

PyObject *import_capsules(PyObject*, PyObject*), *import_chunks(PyObject*, PyObject*), *import_buffers(PyObject*, PyObject*);
PyObject *export_capsule(PyObject*, PyObject*), *export_tensor(PyObject*, PyObject*);

/* Tells the loaded library how this thread learns of Ctrl-C. It needs no GIL. */
void introduce_thread(void);

/* Lets threads that are not Python's learn of Ctrl-C, until the program sets a handler of its own. */
PyObject* count_sigints(PyObject*, PyObject*);

/* The library's exports of streams, made safe for any reader in Python's process. */
int export_stream(VolleyData*, struct ArrowArrayStream* out, VolleyError*);
int export_device_stream(VolleyData*, struct ArrowDeviceArrayStream* out, VolleyError*);

#pragma GCC visibility pop

/* Releases go without the GIL too: they may wait for a thread that is reading a Python stream. */
#define UNLOCKED(statement) \
  do { Py_BEGIN_ALLOW_THREADS statement; Py_END_ALLOW_THREADS } while (0)
