//go:build cuda && cgo && linux

// gorgonia.org/cu links against libcuda, and exits the process if cuInit fails. So
// that one binary starts everywhere, this file defines every driver function that
// cu calls; each opens the real driver on first use and forwards to it. The empty
// libcuda.a beside this file satisfies the linker.
#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

// Hidden, so that other CUDA libraries in the process still find the real driver.
#define HIDDEN __attribute__((visibility("hidden")))

// cuda.h maps a function's name to its current version, such as cuMemAlloc_v2.
#define QUOTE(name) #name
#define VERSIONED(name) QUOTE(name)

// On amd64 and arm64, this one signature passes on the arguments of any of them:
// integers and pointers, of which cuLaunchKernel has eleven, and up to two floats.
#define PARAMETERS                                                                                              \
  intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h, intptr_t i, \
      intptr_t j, intptr_t k, double x, double y
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, x, y
typedef CUresult (*Forward)(PARAMETERS);

#define SYMBOL(name) static Forward real_##name;
#include "symbols.h"
#undef SYMBOL

static pthread_once_t once = PTHREAD_ONCE_INIT;
static CUresult status = CUDA_ERROR_NOT_INITIALIZED;
static char problem[256];

static void load(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  void *init = library ? dlsym(library, "cuInit") : NULL;
  if (!init) {
    snprintf(problem, sizeof problem, "%s", dlerror());
    return;
  }
#define SYMBOL(name) real_##name = (Forward)dlsym(library, VERSIONED(name));
#include "symbols.h"
#undef SYMBOL
  status = ((CUresult(*)(unsigned))init)(0);
}

// volley_load_problem returns why the driver's library did not open, or an empty string.
HIDDEN const char *volley_load_problem(void) {
  pthread_once(&once, load);
  return problem;
}

#define SYMBOL(name)                                                          \
  HIDDEN CUresult forward_##name(PARAMETERS) __asm__(VERSIONED(name));        \
  CUresult forward_##name(PARAMETERS) {                                       \
    pthread_once(&once, load);                                                \
    if (status != CUDA_SUCCESS) return status;                                \
    return real_##name ? real_##name(ARGUMENTS) : CUDA_ERROR_NOT_SUPPORTED;   \
  }
#include "symbols.h"

HIDDEN CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }
