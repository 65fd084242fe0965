#include "callbacks.h"

#include <errno.h>
#include <unistd.h>

#include "_cgo_export.h"

static pid_t loaded_in;
__attribute__((constructor)) static void note_process(void) { loaded_in = getpid(); }
int cabi_forked(void) { return getpid() != loaded_in; }

const char cabi_forked_message[] =
    "volley: this process was forked after Volley was loaded, which Go's runtime does not survive; "
    "start workers by spawning, or fork before the first call";

const int64_t cabi_zeros[8];

/* Like Go, it ends the process if memory has run out. */
static void* zeroed(size_t size) {
  void* memory = calloc(1, size);
  if (!memory) abort();
  return memory;
}

static void drop(uintptr_t hold) {
  if (!cabi_forked()) cabiDrop(hold);
}

static void release_exported(struct ArrowArray* array) {
  for (int64_t i = 0; i < array->n_children; i++) cabi_release_array(array->children[i]);
  if (array->dictionary) cabi_release_array(array->dictionary);
  struct Exported* exported = array->private_data;
  drop(exported->hold);
  free(exported);
  array->release = NULL;
}

void cabi_lay_out(struct ArrowArray* out, uintptr_t hold, int64_t buffers, int64_t children, int dictionary) {
  struct Exported* exported = zeroed(sizeof *exported + (buffers + children) * sizeof(void*) + (children + dictionary) * sizeof *out);
  exported->hold = hold;
  *out = (struct ArrowArray){.n_buffers = buffers, .n_children = children, .release = release_exported, .private_data = exported};
  out->buffers = (const void**)(exported + 1);
  out->children = (struct ArrowArray**)(out->buffers + buffers);
  struct ArrowArray* below = (struct ArrowArray*)(out->children + children);
  for (int64_t i = 0; i < children; i++) out->children[i] = below + i;
  if (dictionary) out->dictionary = below + children;
}

/* arrow-go's callback, which is the same for every schema. */
static void (*_Atomic release_in_go)(struct ArrowSchema*);

static void release_schema(struct ArrowSchema* schema) {
  if (!cabi_forked()) release_in_go(schema);
  schema->release = NULL;
}

void cabi_guard_schema(struct ArrowSchema* schema) {
  release_in_go = schema->release;
  schema->release = release_schema;
  for (int64_t i = 0; i < schema->n_children; i++) cabi_guard_schema(schema->children[i]);
  if (schema->dictionary) cabi_guard_schema(schema->dictionary);
}

static int outcome(struct Served* served, char* error) {
  if (!error) return 0;
  free(served->error);
  served->error = error;
  return EIO;
}

/* Outputs are zeroed before Go sees them: its collector could take junk for pointers. */
static int serve_schema(struct ArrowDeviceArrayStream* stream, struct ArrowSchema* out) {
  struct Served* served = stream->private_data;
  memset(out, 0, sizeof *out);
  return outcome(served, cabi_forked() ? strdup(cabi_forked_message) : cabiSchema(served->hold, out));
}

static int serve_next(struct ArrowDeviceArrayStream* stream, struct ArrowDeviceArray* out) {
  struct Served* served = stream->private_data;
  memset(out, 0, sizeof *out);
  return outcome(served, cabi_forked() ? strdup(cabi_forked_message) : cabiNext(served->hold, out));
}

static const char* serve_error(struct ArrowDeviceArrayStream* stream) { return ((struct Served*)stream->private_data)->error; }

static void stop_serving(struct ArrowDeviceArrayStream* stream) {
  struct Served* served = stream->private_data;
  drop(served->hold);
  free(served->error);
  free(served);
  stream->release = NULL;
}

void cabi_serve(struct ArrowDeviceArrayStream* out, uintptr_t hold, ArrowDeviceType type) {
  struct Served* served = zeroed(sizeof *served);
  served->hold = hold;
  *out = (struct ArrowDeviceArrayStream){type, serve_schema, serve_next, serve_error, stop_serving, served};
}

static void delete_exported(struct DLManagedTensorVersioned* tensor) {
  drop((uintptr_t)tensor->manager_ctx);
  free(tensor);
}

struct DLManagedTensorVersioned* cabi_new_tensor(uintptr_t hold, int32_t rank) {
  struct DLManagedTensorVersioned* tensor = zeroed(sizeof *tensor + 2 * rank * sizeof(int64_t));
  int64_t* extents = (int64_t*)(tensor + 1);
  *tensor = (struct DLManagedTensorVersioned){
      {1, 1}, (void*)hold, delete_exported, DLPACK_FLAG_BITMASK_READ_ONLY, {.ndim = rank, .shape = extents, .strides = extents + rank}};
  return tensor;
}

void cabi_release_array(struct ArrowArray* array) {
  if (array->release) array->release(array);
}
int cabi_get_schema(struct ArrowDeviceArrayStream* stream, struct ArrowSchema* out) { return stream->get_schema(stream, out); }
int cabi_get_next(struct ArrowDeviceArrayStream* stream, struct ArrowDeviceArray* out) { return stream->get_next(stream, out); }
const char* cabi_get_error(struct ArrowDeviceArrayStream* stream) { return stream->get_last_error(stream); }
void cabi_release_stream(struct ArrowDeviceArrayStream* stream) {
  if (stream->release) stream->release(stream);
}
void cabi_delete_tensor(struct DLManagedTensorVersioned* tensor) {
  if (tensor->deleter) tensor->deleter(tensor);
}
