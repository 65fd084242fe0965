/* Volley's C interface. docs/c-and-python.md is its manual.
 *
 * Every function may be called from any thread. One that returns an int gives VOLLEY_OK
 * or another code; it then sets the message of `error`, unless that is null, and leaves
 * its outputs null or released. An import takes its arguments over, even if it fails.
 * Nothing else does: release each VolleyData and each exported struct once, in any order.
 */
#ifndef VOLLEY_H
#define VOLLEY_H
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A library serves every program that was built against its version or an earlier one. */
#define VOLLEY_ABI_VERSION 3
int volley_abi_version(void);

/* Defined by Arrow's and DLPack's headers, or by interop/cabi/abi.h. */
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;
struct ArrowDeviceArray;
struct ArrowDeviceArrayStream;
struct DLManagedTensorVersioned;

enum {
  VOLLEY_OK,
  VOLLEY_INVALID,         /* overflow, a lossy cast, a malformed array, a bad argument */
  VOLLEY_INDEX,           /* a take index out of range */
  VOLLEY_TYPE,            /* a type that the operation is not defined for */
  VOLLEY_NOT_IMPLEMENTED, /* a type that it does not cover, or not on a GPU */
  VOLLEY_DEVICE,          /* no GPU, or a fault of one */
  VOLLEY_STREAM,          /* an input stream failed */
  VOLLEY_FORKED,          /* the process was forked after the library was loaded */
  VOLLEY_INTERNAL,        /* a fault in Volley */
  VOLLEY_CANCELLED        /* the thread's cancel check ended the call */
};

typedef struct VolleyError {
  char message[1024];
} VolleyError;

/* An immutable column or table, on the host or a GPU, or a literal. A stream is read when
 * it is first needed; one that a pipeline or an exported stream has read is used up. */
typedef struct VolleyData VolleyData;
void volley_release(VolleyData* data);

typedef struct VolleyInfo {
  int64_t rows;                   /* -1 for a stream that has not been read */
  int32_t device_type, device_id; /* as in DLPack */
  char type[256];
} VolleyInfo;
int volley_describe(VolleyData* data, VolleyInfo* out, VolleyError* error);

/* Nothing is copied, except that an array export joins data that has several chunks. */
int volley_import_array(struct ArrowSchema*, struct ArrowArray*, VolleyData** out, VolleyError*);
int volley_import_stream(struct ArrowArrayStream*, VolleyData** out, VolleyError*);
int volley_import_device_array(struct ArrowSchema*, struct ArrowDeviceArray*, VolleyData** out, VolleyError*);
int volley_import_device_stream(struct ArrowDeviceArrayStream*, VolleyData** out, VolleyError*);
int volley_import_dlpack(struct DLManagedTensorVersioned*, VolleyData** out, VolleyError*);

int volley_export_schema(VolleyData*, struct ArrowSchema* out, VolleyError*);
int volley_export_array(VolleyData*, struct ArrowArray* out, VolleyError*);
int volley_export_stream(VolleyData*, struct ArrowArrayStream* out, VolleyError*);
int volley_export_device_array(VolleyData*, struct ArrowDeviceArray* out, VolleyError*);
int volley_export_device_stream(VolleyData*, struct ArrowDeviceArrayStream* out, VolleyError*);
int volley_export_dlpack(VolleyData*, struct DLManagedTensorVersioned** out, VolleyError*);

/* Literals, as operands or settings. They take a column's type where they fit it. */
int volley_boolean(int value, VolleyData** out, VolleyError*);
int volley_integer(int64_t value, VolleyData** out, VolleyError*);
int volley_real(double value, VolleyData** out, VolleyError*);
int volley_text(const char* bytes, size_t size, VolleyData** out, VolleyError*);

enum {
  VOLLEY_KEEP_NULLS = 1,     /* filter: a null in the mask gives a null row */
  VOLLEY_ALLOW_ROUNDING = 2, /* cast */
  VOLLEY_NULL_ON_ERROR = 4,  /* cast */
  VOLLEY_LAZY = 8,           /* pipeline: give a stream that runs as it is read */
  VOLLEY_COPY = 16,          /* export_dlpack_with: give a copy, which the consumer may write to */
  VOLLEY_NO_COPY = 32        /* export_dlpack_with: fail where chunks would have to be joined */
};

/* The functions, as tools/functions lists them here; docs/functions.md has their rules.
 *   abs(x)
 *   add(left, right)
 *   and(left, right)
 *   cast(x, type, options...)
 *   count([x]), an aggregate
 *   divide(left, right)
 *   equal(left, right)
 *   filter(data, mask, [option])
 *   greater(left, right)
 *   greater_equal(left, right)
 *   if_else(condition, a, b)
 *   is_in(x, values...)
 *   is_null(x)
 *   less(left, right)
 *   less_equal(left, right)
 *   max(x), an aggregate
 *   mean(x), an aggregate
 *   min(x), an aggregate
 *   multiply(left, right)
 *   not(x)
 *   not_equal(left, right)
 *   or(left, right)
 *   subtract(left, right)
 *   sum(x), an aggregate
 *   take(data, indices)
 *   true_divide(left, right)
 *   variance(x), an aggregate
 */

/* Runs a function on its operands, which its settings follow; an aggregate gives one row. It also
 * knows to_gpu(data) and to_host(data). A flag stands for a setting of the function that it is for. */
int volley_call(const char* operation, VolleyData* const* operands, size_t count, unsigned flags, VolleyData** out, VolleyError*);

/* The target is `type`, which is taken over, or if that is null a name such as "float32".
 * For tensors, a number type stands for their elements. */
int volley_cast(VolleyData*, const char* name, struct ArrowSchema* type, unsigned flags, VolleyData** out, VolleyError*);

/* The names are filter, select, with, group_by, aggregate, limit, partial and merge. The text
 * is expressions, or limit's number; the last two have none. aggregate must follow group_by. */
typedef struct VolleyStage {
  const char *name, *text;
} VolleyStage;
int volley_pipeline(VolleyData* table, const VolleyStage* stages, size_t count, unsigned flags, VolleyData** out, VolleyError*);

/* From version 2 on. */

/* As volley_import_stream, for a stream that never waits, such as one over a table in memory. It
 * may be read at once, which saves a small call the change of thread that a cancel check costs. */
int volley_import_chunks(struct ArrowArrayStream*, VolleyData** out, VolleyError*);

int volley_export_dlpack_with(VolleyData*, unsigned flags, struct DLManagedTensorVersioned** out, VolleyError*);

int volley_unsigned_integer(uint64_t value, VolleyData** out, VolleyError*);

/* Makes a literal of a host column's only row, null or not. It keeps its type, as a column does. */
int volley_scalar(VolleyData* row, VolleyData** out, VolleyError*);

/* Sets this thread's cancel check, or with null removes it. While one of the thread's calls, or its
 * read of an exported stream, takes long, Volley works on other threads and calls `check` on this
 * one about 40 times a second. Once that gives nonzero, the call ends with VOLLEY_CANCELLED, or the
 * read fails, within a second, and any stream that it was reading is used up. An input stream that
 * is blocked then is released when it returns. */
void volley_set_cancel_check(int (*check)(void* context), void* context);

/* For a program whose producers stop working before the process ends, as an interpreter's do. Volley
 * calls `alive`, from any thread, before each callback of an imported array, stream or tensor, and
 * leaves the callback out if it gives zero. */
void volley_set_alive_check(int (*alive)(void));

/* From version 3 on. */

/* Makes a setting of a type, which is taken over. A type's name, as text, serves too. */
int volley_type(struct ArrowSchema* type, VolleyData** out, VolleyError*);

/* Makes one literal of several literals or columns, to stand for the values of `in`. */
int volley_list(VolleyData* const* values, size_t count, VolleyData** out, VolleyError*);

/* As volley_pipeline, with a value for each $name in the text. The name here has no $, and of two that are
 * equal the last counts. A value is a literal, or for `in` also a list or a column; it is never parsed. */
typedef struct VolleyParameter {
  const char* name;
  VolleyData* value;
} VolleyParameter;
int volley_pipeline_with(VolleyData* table, const VolleyStage* stages, size_t count, const VolleyParameter* parameters, size_t parameter_count,
                         unsigned flags, VolleyData** out, VolleyError*);

/* Describes every function, as a JSON array of Go's volley.FunctionInfo. Do not free the text. */
int volley_functions(const char** json, VolleyError*);

#ifdef __cplusplus
}
#endif
#endif
