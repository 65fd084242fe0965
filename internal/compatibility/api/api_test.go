// Package api_test compiles only while the Go names that the docs of commit 00da2d9 show keep their signatures.
package api_test

import (
	"context"
	"io"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"
	"gonum.org/v1/gonum/mat"

	"github.com/volley/volley"
	"github.com/volley/volley/bench"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/interop/arrowgo"
	"github.com/volley/volley/interop/gonum"
	"github.com/volley/volley/interop/tensor"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/pipeline"
	"github.com/volley/volley/source"
)

type (
	ctx    = context.Context
	column = volley.Column
	config = dispatch.Config
	bitmap = dispatch.Bitmap
	expr   = pipeline.Expr
	stages = *pipeline.Pipeline
)

// are compiles if each of its arguments is a T.
func are[T any](...T) {}

func _(trace *volley.Trace) {
	are[column](arrow.Array(nil), &arrow.Chunked{}, &arrow.Column{}, &gpu.Array{})
	are[func(ctx, column) (scalar.Scalar, error)](volley.Sum, volley.Mean, volley.Min, volley.Max, volley.Count)
	are[func(ctx, arrow.Array, column, ...volley.FilterOption) (arrow.Array, error)](volley.Filter)
	are[func(ctx, arrow.Table, column) (arrow.Table, error)](volley.Take)
	are[func() volley.FilterOption](volley.KeepNulls)
	are[func(ctx, column, arrow.DataType, ...volley.CastOption) (column, error)](volley.Cast)
	are[func() volley.CastOption](volley.AllowRounding, volley.NullOnError)
	are[func(from, to arrow.DataType) bool](volley.CanCast)
	are[func(ctx, any, any) (column, error)](volley.Equal, volley.NotEqual, volley.Less, volley.LessEqual, volley.Greater, volley.GreaterEqual,
		volley.And, volley.Or, volley.Add, volley.Subtract, volley.Multiply, volley.Divide)
	are[func(ctx, column, ...any) (column, error)](volley.IsIn)
	are[func(ctx, column) (column, error)](volley.Not, volley.IsNull)
	are[func() *volley.Pool](volley.NewPool)
	are[func(int64) *volley.Pool](volley.NewPoolWithLimit)
	are[memory.Allocator](volley.NewPool())
	are[func(ctx, int) ctx](volley.WithThreads)
	are[func(ctx, volley.Backend) ctx](volley.WithBackend)
	are[volley.Backend]("go", config{}.Backend)
	are[func(ctx) (ctx, *volley.Trace)](volley.WithTrace)
	are[func() []dispatch.Kernel](trace.Kernels)
	are[string](dispatch.Kernel{}.Name, dispatch.Kernel{}.String())
}

func _() {
	are[bitmap](bitmap{Bytes: []byte{}, Offset: int(0)})
	are[dispatch.Comparison](dispatch.Equal, dispatch.NotEqual, dispatch.Less, dispatch.LessEqual, dispatch.Greater, dispatch.GreaterEqual)
	are[dispatch.Operator](dispatch.Add, dispatch.Subtract, dispatch.Multiply, dispatch.Divide)
	are[func(config, []int32, bitmap) (kernels.Int128, error)](dispatch.SumInts[int32])
	are[func(config, []float32, bitmap) (float64, error)](dispatch.SumFloats[float32])
	are[func(config, []int32, bitmap) (int32, bool, error)](dispatch.MinValues[int32], dispatch.MaxValues[int32])
	are[func(config, []int32, []int32, bitmap) (int, error)](dispatch.FilterValues[int32])
	are[func(config, []int32, []int32, []uint8, bitmap) error](dispatch.TakeValues[int32, uint8])
	are[func(config, []float64, []int32, bitmap, bool) error](dispatch.CastValues[int32, float64])
	are[func(config, []byte, dispatch.Comparison, []int32, []int32) error](dispatch.CompareValues[int32])
	are[func(config, []byte, dispatch.Comparison, []int32, int32) error](dispatch.CompareScalar[int32])
	are[func(config, []int32, dispatch.Operator, []int32, []int32, bitmap) error](dispatch.ArithmeticValues[int32])
	are[func(config, []int32, dispatch.Operator, []int32, int32, bitmap) error](dispatch.ArithmeticScalar[int32])
	are[func(config, bitmap, int) (int, error)](dispatch.CountBits)
	are[func(config, []byte, bitmap, bitmap, int) (int, error)](dispatch.FilterBits)
	are[func(config, []byte, bitmap, int, []int32, bitmap) error](dispatch.TakeBits[int32])
	are[func(config, []byte, bitmap, bitmap, int) error](dispatch.AndBits, dispatch.OrBits)
	are[func(config, []byte, bitmap, int) error](dispatch.NotBits)
}

func _(p stages, e expr) {
	are[func(volley.Data) stages](pipeline.From)
	are[volley.Data](&source.Source{}, array.RecordReader(nil), arrow.Table(nil), arrow.RecordBatch(nil), &gpu.Batch{})
	are[func(expr) stages](p.Filter)
	are[func(...expr) stages](p.Select, p.With, p.Aggregate, pipeline.Grouped{}.Aggregate)
	are[func(...expr) pipeline.Grouped](p.GroupBy)
	are[func(int64) stages](p.Limit, p.MemoryLimit)
	are[func(column) stages](p.Take)
	are[func(*arrow.Schema, pipeline.MapFunc) stages](p.Map)
	are[func(ctx, arrow.RecordBatch) (arrow.RecordBatch, error)](pipeline.MapFunc(nil))
	are[func() stages](p.Partial, p.Merge)
	are[func() (*arrow.Schema, error)](p.Schema)
	are[func(ctx) (arrow.Table, error)](p.Collect)
	are[func(ctx) (array.RecordReader, error)](p.Reader)
	are[func(ctx) ([]*gpu.Batch, error)](p.CollectOnGPU)
	are[func(ctx) (*pipeline.Explanation, error)](p.Explain)
	are[error](&pipeline.PanicError{}, pipeline.ErrMemoryLimit)
	are[func(string) expr](pipeline.Col, pipeline.Parse, e.As)
	are[func(string) []expr](pipeline.ParseList)
	are[func(any) expr](pipeline.Lit, e.Equal, e.NotEqual, e.Less, e.LessEqual, e.Greater, e.GreaterEqual, e.And, e.Or, e.Add, e.Subtract, e.Multiply, e.Divide)
	are[func() expr](e.Not, e.Negate, e.IsNull, pipeline.CountRows)
	are[func(...any) expr](e.In)
	are[func(arrow.DataType, ...volley.CastOption) expr](e.Cast)
	are[func(expr) expr](pipeline.Sum, pipeline.Mean, pipeline.Min, pipeline.Max, pipeline.Count)
	are[pipeline.Scan](pipeline.Scan{Columns: []int{}, MayMatch: func(func(int) pipeline.Bounds) bool { return true }})
	are[pipeline.Scanner](&source.Source{}, interface {
		volley.Data
		Schema() *arrow.Schema
		Scan(ctx, pipeline.Scan) (array.RecordReader, error)
	}(nil))
}

func _(files *source.Source, options source.Options) {
	are[func(...string) (*source.Source, error)](source.Open, source.Map)
	are[func(ctx, string, io.Reader) (*source.Source, error)](options.Read)
	are[func(ctx) (array.RecordReader, error)](files.Reader)
	are[func() error](files.Close)
	are[source.CSVOptions](options.CSV, source.CSVOptions{
		HeaderLine: int(3), NoHeader: true, FooterLines: new(int), Delimiter: byte(';'), DecimalComma: true, Thousands: ",", DateLayout: "",
		Nulls: []string{}, Types: map[string]arrow.DataType{}, InferAllRows: func(string) bool { return true },
	})
}

func _(a *gpu.Array, b *gpu.Batch, d *gpu.Device, s *gpu.Stream, e *gpu.Event, c gpu.Counters, p gpu.Pointers) {
	are[func(ctx, column) (*gpu.Array, error)](gpu.Upload)
	are[func(ctx, volley.Data) (*gpu.Batch, error)](gpu.UploadBatch)
	are[func(ctx) (arrow.Array, error)](a.Download)
	are[func(ctx) (arrow.RecordBatch, error)](b.Download)
	are[func(int, int) (*gpu.Array, error)](a.Slice)
	are[func(int, int) (*gpu.Batch, error)](b.Slice)
	are[func() ([]*gpu.Device, error)](gpu.Devices)
	are[func(ctx, *gpu.Device) ctx](gpu.WithDevice)
	are[func(ctx, arrow.DataType, int, gpu.Pointers, func()) (*gpu.Array, error)](gpu.Wrap)
	are[func(ctx) (gpu.Pointers, error)](a.Pointers)
	are[uintptr](p.Values, p.Validity)
	are[func() gpu.Counters](d.Counters)
	are[int64](c.BytesUploaded, c.BytesDownloaded, c.Launches, c.Waits)
	are[func(int64)](d.SetCacheLimit)
	are[func(ctx, *gpu.Stream) ctx](gpu.WithStream)
	are[func() (*gpu.Stream, error)](d.NewStream, d.DefaultStream)
	are[func() (*gpu.Event, error)](s.Record)
	are[func(*gpu.Event) error](s.Wait)
	are[func(*gpu.Event) (time.Duration, error)](e.Since)
	are[error](gpu.ErrDevice, gpu.ErrOutOfMemory, gpu.ErrNoDevice)
}

func _(images *tensor.FixedShapeType, count arrowgo.Count) {
	are[func()](arrowgo.Install)
	are[func(ctx) ctx](arrowgo.WithVolley)
	are[func(ctx) map[string]arrowgo.Count](arrowgo.Counts)
	are[int64](count.Served, count.PassedOn)
	are[tensor.Dims](tensor.Dims{Names: []string{}, Permutation: []int64{}})
	are[func(arrow.DataType, []int64, tensor.Dims) (*tensor.FixedShapeType, error)](tensor.NewFixedShapeType)
	are[func(*tensor.FixedShapeType, arrow.Array) (*tensor.FixedShapeArray, error)](tensor.NewFixedShapeArray)
	are[func(arrow.DataType) *tensor.FixedShapeType](images.WithElement)
	are[func(arrow.RecordBatch) arrow.RecordBatch](tensor.ForParquet)
	are[func(arrow.Array) (*mat.VecDense, error)](gonum.Vector)
	are[func(*mat.VecDense) (*array.Float64, error)](gonum.FromVector)
	are[func(*tensor.FixedShapeArray) (*mat.Dense, error)](gonum.Matrix)
	are[func(*mat.Dense, ...int64) (*tensor.FixedShapeArray, error)](gonum.FromMatrix)
	are[func(arrow.Array, int) (mat.Matrix, error)](gonum.MatrixAt)
	are[func(string, func(ctx, bench.Input) bench.Call) bench.Contestant](bench.Func)
}
