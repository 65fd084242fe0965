/* The entry points. They clear outputs, keep a forked child out of Go, and adapt the plain
 * Arrow interfaces to the device ones, which are all that Go handles. */
#include <stdio.h>
#include <time.h>

#include "../../interop/cabi/callbacks.h"
#include "_cgo_export.h"
#include "bridge.h"

int volley_abi_version(void) { return VOLLEY_ABI_VERSION; }

static _Thread_local struct {
  int (*check)(void*);
  void* context;
  int64_t asked_at; /* in milliseconds */
} canceller;

void volley_set_cancel_check(int (*check)(void*), void* context) { canceller.check = check, canceller.context = context; }

int caller_may_cancel(void) { return canceller.check != NULL; }

/* A check may be costly, and is due at each read of a stream, so it is rationed. */
int caller_cancels(void) {
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  const int64_t now = (int64_t)clock.tv_sec * 1000 + clock.tv_nsec / 1000000;
  if (!canceller.check || now - canceller.asked_at < 20) return 0;
  canceller.asked_at = now;
  return canceller.check(canceller.context);
}

void volley_set_alive_check(int (*alive)(void)) { cabi_set_alive_check(alive); }

static int fail(VolleyError* error, int code, const char* message) {
  if (error) snprintf(error->message, sizeof error->message, "%s", message);
  return code;
}

static int ask(struct Request* request, VolleyError* error) {
  return cabi_forked() ? fail(error, VOLLEY_FORKED, cabi_forked_message) : volleyServe(request, error);
}

static int no_output(VolleyError* error) { return fail(error, VOLLEY_INVALID, "volley: the output is null"); }

static int make(struct Request request, VolleyData** out, VolleyError* error) {
  if (!out) return no_output(error);
  *out = NULL;
  int code = ask(&request, error);
  if (code) return code;
  if (!(*out = malloc(sizeof **out))) abort();
  (*out)->handle = request.result;
  return VOLLEY_OK;
}

static int fill(struct Request request, size_t size, VolleyError* error) {
  if (!request.out) return no_output(error);
  memset(request.out, 0, size);
  return ask(&request, error);
}

#define REQUEST(...) ((struct Request){__VA_ARGS__})

void volley_release(VolleyData* data) {
  if (data) ask(&REQUEST(RELEASE, data), NULL);
  free(data);
}

int volley_describe(VolleyData* data, VolleyInfo* out, VolleyError* error) { return fill(REQUEST(DESCRIBE, data, .out = out), sizeof *out, error); }

static void release_schema(struct ArrowSchema* schema) {
  if (schema && schema->release) schema->release(schema);
}

int volley_import_device_array(struct ArrowSchema* schema, struct ArrowDeviceArray* array, VolleyData** out, VolleyError* error) {
  int code = make(REQUEST(IMPORT_ARRAY, .schema = schema, .items = array), out, error);
  release_schema(schema);
  if (array) cabi_release_array(&array->array);
  return code;
}

int volley_import_array(struct ArrowSchema* schema, struct ArrowArray* array, VolleyData** out, VolleyError* error) {
  struct ArrowDeviceArray on_host = {.device_id = -1, .device_type = ARROW_DEVICE_CPU};
  if (array) on_host.array = *array, array->release = NULL;
  return volley_import_device_array(schema, &on_host, out, error);
}

static int import_stream(enum Job job, struct ArrowDeviceArrayStream* stream, VolleyData** out, VolleyError* error) {
  int code = make(REQUEST(job, .items = stream), out, error);
  if (stream) cabi_release_stream(stream);
  return code;
}

int volley_import_device_stream(struct ArrowDeviceArrayStream* stream, VolleyData** out, VolleyError* error) {
  return import_stream(IMPORT_STREAM, stream, out, error);
}

static void* copy_of(const void* original, size_t size) {
  void* copy = malloc(size);
  if (!copy) abort();
  return memcpy(copy, original, size);
}

#define PLAIN(stream) ((struct ArrowArrayStream*)(stream)->private_data)
static int plain_schema(struct ArrowDeviceArrayStream* s, struct ArrowSchema* out) { return PLAIN(s)->get_schema(PLAIN(s), out); }
static int plain_next(struct ArrowDeviceArrayStream* s, struct ArrowDeviceArray* out) {
  *out = (struct ArrowDeviceArray){.device_id = -1, .device_type = ARROW_DEVICE_CPU};
  return PLAIN(s)->get_next(PLAIN(s), &out->array);
}
static const char* plain_error(struct ArrowDeviceArrayStream* s) { return PLAIN(s)->get_last_error(PLAIN(s)); }
static void plain_release(struct ArrowDeviceArrayStream* s) {
  PLAIN(s)->release(PLAIN(s));
  free(s->private_data);
  s->release = NULL;
}

static int import_plain_stream(enum Job job, struct ArrowArrayStream* stream, VolleyData** out, VolleyError* error) {
  if (!stream || !stream->release) return import_stream(job, NULL, out, error);
  struct ArrowDeviceArrayStream adapter = {ARROW_DEVICE_CPU, plain_schema, plain_next, plain_error, plain_release, copy_of(stream, sizeof *stream)};
  stream->release = NULL;
  return import_stream(job, &adapter, out, error);
}

int volley_import_stream(struct ArrowArrayStream* stream, VolleyData** out, VolleyError* error) {
  return import_plain_stream(IMPORT_STREAM, stream, out, error);
}

int volley_import_chunks(struct ArrowArrayStream* stream, VolleyData** out, VolleyError* error) {
  return import_plain_stream(IMPORT_CHUNKS, stream, out, error);
}

int volley_import_dlpack(struct DLManagedTensorVersioned* tensor, VolleyData** out, VolleyError* error) {
  if (tensor && (!out || cabi_forked())) cabi_delete_tensor(tensor); /* Go will not see it */
  return make(REQUEST(IMPORT_DLPACK, .items = tensor), out, error);
}

int volley_export_schema(VolleyData* data, struct ArrowSchema* out, VolleyError* error) {
  return fill(REQUEST(EXPORT_SCHEMA, data, .out = out), sizeof *out, error);
}

int volley_export_device_array(VolleyData* data, struct ArrowDeviceArray* out, VolleyError* error) {
  return fill(REQUEST(EXPORT_ARRAY, data, .out = out), sizeof *out, error);
}

int volley_export_array(VolleyData* data, struct ArrowArray* out, VolleyError* error) {
  if (!out) return no_output(error);
  struct ArrowDeviceArray on_host;
  int code = fill(REQUEST(EXPORT_ARRAY, data, .out = &on_host, .on_host = 1), sizeof on_host, error);
  *out = on_host.array;
  return code;
}

int volley_export_device_stream(VolleyData* data, struct ArrowDeviceArrayStream* out, VolleyError* error) {
  return fill(REQUEST(EXPORT_STREAM, data, .out = out), sizeof *out, error);
}

#define DEVICE(stream) ((struct ArrowDeviceArrayStream*)(stream)->private_data)
static int device_schema(struct ArrowArrayStream* s, struct ArrowSchema* out) { return cabi_get_schema(DEVICE(s), out); }
static int device_next(struct ArrowArrayStream* s, struct ArrowArray* out) {
  struct ArrowDeviceArray next = {0};
  int code = cabi_get_next(DEVICE(s), &next);
  *out = next.array;
  return code;
}
static const char* device_error(struct ArrowArrayStream* s) { return cabi_get_error(DEVICE(s)); }
static void device_release(struct ArrowArrayStream* s) {
  cabi_release_stream(DEVICE(s));
  free(s->private_data);
  s->release = NULL;
}

int volley_export_stream(VolleyData* data, struct ArrowArrayStream* out, VolleyError* error) {
  if (!out) return no_output(error);
  memset(out, 0, sizeof *out);
  struct ArrowDeviceArrayStream on_host;
  int code = fill(REQUEST(EXPORT_STREAM, data, .out = &on_host, .on_host = 1), sizeof on_host, error);
  if (!code) *out = (struct ArrowArrayStream){device_schema, device_next, device_error, device_release, copy_of(&on_host, sizeof on_host)};
  return code;
}

int volley_export_dlpack(VolleyData* data, struct DLManagedTensorVersioned** out, VolleyError* error) {
  return volley_export_dlpack_with(data, 0, out, error);
}

int volley_export_dlpack_with(VolleyData* data, unsigned flags, struct DLManagedTensorVersioned** out, VolleyError* error) {
  return fill(REQUEST(EXPORT_DLPACK, data, .out = out, .flags = flags), sizeof *out, error);
}

int volley_boolean(int value, VolleyData** out, VolleyError* error) { return make(REQUEST(BOOLEAN, .integer = value), out, error); }
int volley_integer(int64_t value, VolleyData** out, VolleyError* error) { return make(REQUEST(INTEGER, .integer = value), out, error); }
int volley_unsigned_integer(uint64_t value, VolleyData** out, VolleyError* error) {
  return make(REQUEST(UNSIGNED_INTEGER, .integer = (int64_t)value), out, error);
}
int volley_scalar(VolleyData* row, VolleyData** out, VolleyError* error) { return make(REQUEST(SCALAR, row), out, error); }
int volley_real(double value, VolleyData** out, VolleyError* error) { return make(REQUEST(REAL, .real = value), out, error); }
int volley_text(const char* bytes, size_t size, VolleyData** out, VolleyError* error) {
  return make(REQUEST(TEXT, .items = (void*)bytes, .count = size), out, error);
}
int volley_list(VolleyData* const* values, size_t count, VolleyData** out, VolleyError* error) {
  return make(REQUEST(LIST, .items = (void*)values, .count = count), out, error);
}

int volley_call(const char* operation, VolleyData* const* operands, size_t count, unsigned flags, VolleyData** out, VolleyError* error) {
  return make(REQUEST(CALL, .text = operation, .items = (void*)operands, .count = count, .flags = flags), out, error);
}

int volley_type(struct ArrowSchema* type, VolleyData** out, VolleyError* error) {
  int code = make(REQUEST(TYPE, .schema = type), out, error);
  release_schema(type);
  return code;
}

int volley_cast(VolleyData* data, const char* name, struct ArrowSchema* type, unsigned flags, VolleyData** out, VolleyError* error) {
  if (out) *out = NULL;
  VolleyData* target;
  int code = type ? volley_type(type, &target, error) : volley_text(name, name ? strlen(name) : 0, &target, error);
  if (!code) code = volley_call("cast", (VolleyData*[]){data, target}, 2, flags, out, error);
  volley_release(target);
  return code;
}

int volley_functions(const char** json, VolleyError* error) { return fill(REQUEST(FUNCTIONS, .out = json), sizeof *json, error); }

int volley_pipeline(VolleyData* table, const VolleyStage* stages, size_t count, unsigned flags, VolleyData** out, VolleyError* error) {
  return volley_pipeline_with(table, stages, count, NULL, 0, flags, out, error);
}

int volley_pipeline_with(VolleyData* table, const VolleyStage* stages, size_t count, const VolleyParameter* parameters, size_t parameter_count,
                         unsigned flags, VolleyData** out, VolleyError* error) {
  return make(REQUEST(PIPELINE, table, .items = (void*)stages, .count = count, .parameters = parameters, .parameter_count = parameter_count, .flags = flags),
              out, error);
}
