// Package volley computes on Apache Arrow data with SIMD assembly and CUDA.
//
// Each function is one call that takes a context and arrow-go values: [Add], say, or
// [Call] with its name, which also says what an operand of type any may be. Inputs are
// never changed or released; the caller releases results. Results come from the
// context's allocator (compute.WithAllocator), and a [Pool] there makes them much
// cheaper. Small inputs run on the calling goroutine and large ones on all cores.
//
// Every backend gives the same answer. An operation that cannot give the right
// answer returns an error that wraps arrow.ErrInvalid, arrow.ErrIndex,
// arrow.ErrType or arrow.ErrNotImplemented, and names the row and the value.
// What is stored under a null never affects a result.
package volley

import (
	"context"

	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
)

// Column is an arrow.Array, an *arrow.Chunked, an *arrow.Column or a *gpu.Array.
// It has their methods DataType, Len, NullN, Retain and Release.
//
// A Column result is a *gpu.Array if any operand is, else an *arrow.Chunked if any
// operand is chunked, else an arrow.Array.
type Column = data.Column

// Data is a [Column], an arrow.RecordBatch, an arrow.Table or a *gpu.Batch.
type Data = data.Data

// Pool is a memory.Allocator that hands released buffers out again, while they
// are still in cache. It is safe for concurrent use. Its method Idle returns the
// bytes that it holds.
//
// With a Pool, a slice such as Int64Values() must not be used after its array is
// released: a later result will overwrite it. Never releasing is harmless.
type Pool = pool.Pool

// DefaultPoolLimit is the most bytes of released buffers that [NewPool] keeps.
const DefaultPoolLimit = 1 << 30

// NewPool returns a Pool that keeps up to [DefaultPoolLimit] bytes.
func NewPool() *Pool { return NewPoolWithLimit(DefaultPoolLimit) }

// NewPoolWithLimit returns a Pool that keeps up to limit bytes of released
// buffers. Buffers in use do not count.
func NewPoolWithLimit(limit int64) *Pool { return pool.New(limit) }

// Backend names a set of kernels, such as "go", "avx2" or "cuda".
type Backend = dispatch.Backend

// WithBackend forces a backend on the calls made with the returned context,
// whatever VOLLEY_BACKEND says. If this machine lacks it, they return an error
// that lists the backends it has. Operands that are on a GPU are always computed there.
func WithBackend(ctx context.Context, backend Backend) context.Context {
	config := dispatch.ConfigOf(ctx)
	config.Backend = backend
	return dispatch.WithConfig(ctx, config)
}

// WithThreads limits each call made with the returned context to the given
// number of goroutines. Zero means GOMAXPROCS.
func WithThreads(ctx context.Context, threads int) context.Context {
	config := dispatch.ConfigOf(ctx)
	config.Threads = threads
	return dispatch.WithConfig(ctx, config)
}

// Trace records which kernels served a call. Its method Kernels lists them.
type Trace = dispatch.Trace

// WithTrace returns a context whose calls are recorded in the returned Trace.
func WithTrace(ctx context.Context) (context.Context, *Trace) {
	config := dispatch.ConfigOf(ctx)
	config.Trace = new(Trace)
	return dispatch.WithConfig(ctx, config), config.Trace
}
