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
#define VOLLEY_ABI_VERSION 1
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
  VOLLEY_INTERNAL         /* a fault in Volley */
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

/* Literals, for comparisons, logic, arithmetic and is_in. They take a column's type where they fit it. */
int volley_boolean(int value, VolleyData** out, VolleyError*);
int volley_integer(int64_t value, VolleyData** out, VolleyError*);
int volley_real(double value, VolleyData** out, VolleyError*);
int volley_text(const char* bytes, size_t size, VolleyData** out, VolleyError*);

enum {
  VOLLEY_KEEP_NULLS = 1,     /* filter: a null in the mask gives a null row */
  VOLLEY_ALLOW_ROUNDING = 2, /* cast */
  VOLLEY_NULL_ON_ERROR = 4,  /* cast */
  VOLLEY_LAZY = 8            /* pipeline: give a stream that runs as it is read */
};

/* One operand:  sum mean min max count (each gives one row), not, is_null, to_gpu, to_host
 * Two:          filter take, equal not_equal less less_equal greater greater_equal,
 *               and or, add subtract multiply divide
 * One or more:  is_in, whose other operands are literals */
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

#ifdef __cplusplus
}
#endif
#endif
