/* What volley.c asks of Go. */
#pragma once
#include "volley.h"

struct VolleyData {
  uintptr_t handle;
};

enum Job {
  RELEASE, DESCRIBE, IMPORT_ARRAY, IMPORT_STREAM, IMPORT_CHUNKS, IMPORT_DLPACK, EXPORT_SCHEMA, EXPORT_ARRAY, EXPORT_STREAM, EXPORT_DLPACK,
  BOOLEAN, INTEGER, UNSIGNED_INTEGER, REAL, TEXT, SCALAR, LIST, TYPE, FUNCTIONS, CALL, PIPELINE
};

/* Each job reads the fields that its function has parameters for. */
struct Request {
  enum Job job;
  VolleyData* data;
  void *schema, *items, *out;
  const char* text;
  const VolleyParameter* parameters;
  size_t count, parameter_count;
  unsigned flags;
  int on_host; /* the caller's interface cannot carry device memory */
  int64_t integer;
  double real;
  uintptr_t result; /* the handle of a new VolleyData */
};

/* What Go asks of the calling thread: whether it has a cancel check, and what that says. */
__attribute__((visibility("hidden"))) int caller_may_cancel(void), caller_cancels(void);
