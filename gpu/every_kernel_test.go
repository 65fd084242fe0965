package gpu_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu/cuda"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/pipeline"
)

// tourRows is five of the longest tile, and a tail. Its bitmaps end with a whole word,
// so that no kernel reads a byte that was never written.
const tourRows = 5*8192 + 123

var boolType, int32Type, int64Type = arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64

// A tour runs operations on the GPU, and holds their results to the portable backend's.
type tour struct {
	fixture
	sample.Source
	traced context.Context
}

// TestEveryKernel is what the hardware bundle runs under NVIDIA's sanitizers. With two
// blocks each takes several tiles, and with no cache each buffer is new and no longer than it must be.
func TestEveryKernel(t *testing.T) {
	f := newFixture(t)
	sample.LimitBlocks(t, f.device, 2)
	f.device.SetCacheLimit(0)
	defer f.device.SetCacheLimit(f.device.Memory() / 4)
	traced, trace := volley.WithTrace(volley.WithBackend(f.ctx, dispatch.CUDA))
	tr := tour{f, sample.New(t), traced}

	// Kernels that share memory within a block come first, in case a sanitizer runs out of time.
	tr.selections()
	tr.longScan()
	tr.aggregates()
	tr.pipelines()
	tr.arithmetic()
	tr.comparisons()
	tr.casts()

	launched, entries := slices.DeleteFunc(trace.Kernels(), func(k dispatch.Kernel) bool { return k.Backend != dispatch.CUDA }), 0
	for _, family := range cuda.Families() {
		for _, entry := range regexp.MustCompile(`\.entry (\w+)\(`).FindAllStringSubmatch(must(cuda.PTX(family)), -1) {
			if entries++; !slices.Contains(launched, dispatch.Kernel{Name: entry[1], Backend: dispatch.CUDA}) {
				t.Errorf("%s of family %s was not launched", entry[1], family)
			}
		}
	}
	const generated = 4 // rows, totals, groups and results
	if t.Logf("the PTX has %d kernels", entries); entries+generated != len(launched) {
		t.Errorf("but %d were launched", len(launched))
	}
}

func (tr tour) check(name string, operation func(context.Context) (any, error)) {
	tr.Helper()
	want, err := operation(volley.WithBackend(background, dispatch.Go))
	got, gotErr := operation(tr.traced)
	if err != nil || gotErr != nil {
		tr.Fatalf("%s: on the CPU: %v; on the GPU: %v", name, err, gotErr)
	}
	same := false
	switch got := got.(type) {
	case scalar.Scalar:
		same = scalar.Equals(got, want.(scalar.Scalar))
	case arrow.Array:
		defer got.Release()
		same = array.ApproxEqual(got, want.(arrow.Array), array.WithAbsTolerance(0), array.WithNaNsEqual(true))
	case arrow.Table:
		defer got.Release()
		same = array.TableEqual(got, want.(arrow.Table))
	case string:
		same = got == want
	}
	if !same {
		tr.Errorf("%s: got %.300s, want %.300s", name, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// column has a null in about one row of eight.
func (tr tour) column(dtype arrow.DataType, buffers [][]byte, children ...arrow.ArrayData) arrow.Array {
	valid := tr.Junk(kernels.BitmapBytes(tourRows))
	for i := range valid {
		valid[i] |= byte(tr.Uint32() | tr.Uint32())
	}
	all := []*memory.Buffer{memory.NewBufferBytes(valid)}
	for _, buffer := range buffers {
		all = append(all, memory.NewBufferBytes(buffer))
	}
	return array.MakeFromData(array.NewData(dtype, tourRows, all, children, array.UnknownNullCount, 0))
}

func (tr tour) junk(dtype arrow.DataType) arrow.Array {
	return tr.column(dtype, [][]byte{tr.Junk(kernels.BitmapBytes(tourRows * dtype.(arrow.FixedWidthDataType).BitWidth()))})
}

// between returns whole numbers, whose sums are exact in any order.
func (tr tour) between(dtype arrow.DataType, least, most int64) arrow.Array {
	values := make([]int64, tourRows)
	for row := range values {
		values[row] = least + tr.Int64N(most-least+1)
	}
	return must(volley.Cast(background, tr.column(int64Type, [][]byte{view.Bytes(values)}), dtype)).(arrow.Array)
}

// mixed returns small numbers, with one in four at or beyond the limit of some type.
func (tr tour) mixed(kind kernels.Kind) arrow.Array {
	values := slices.Clone(tr.between(types.OfKind[kind], 0, 9).Data().Buffers()[1].Bytes())
	for range tourRows / 4 {
		copy(values[tr.IntN(tourRows)*kind.Size():], tr.Hard(kind))
	}
	return tr.column(types.OfKind[kind], [][]byte{values})
}

func (tr tour) selections() {
	offsets := make([]int32, tourRows+1)
	for row := range tourRows {
		offsets[row+1] = offsets[row] + tr.Int32N(9)
	}
	text := tr.column(arrow.BinaryTypes.Binary, [][]byte{view.Bytes(offsets), tr.Junk(int(offsets[tourRows]))})
	columns := []arrow.Array{
		tr.junk(boolType), text, must(volley.Cast(background, text, arrow.BinaryTypes.LargeBinary)).(arrow.Array),
		tr.column(arrow.FixedSizeListOf(3, int64Type), nil, counting(3*tourRows, 0).Data()),
	}
	for _, width := range []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32} {
		columns = append(columns, tr.junk(&arrow.FixedSizeBinaryType{ByteWidth: width}))
	}
	tensors := columns[3] // a cast numbers their rows in 64 bits, as a filter does only past 2^32
	tr.check("cast tensors", func(ctx context.Context) (any, error) {
		return volley.Cast(ctx, tensors, arrow.FixedSizeListOf(3, int32Type))
	})
	mask, indices := tr.junk(boolType), []arrow.Array{tr.between(int32Type, 0, tourRows-1), tr.between(int64Type, 0, tourRows-1)}
	for _, values := range columns {
		tr.check(fmt.Sprint("filter ", values.DataType()), func(ctx context.Context) (any, error) { return volley.Filter(ctx, values, mask) })
		for _, by := range indices {
			tr.check(fmt.Sprint("take ", values.DataType(), " by ", by.DataType()), func(ctx context.Context) (any, error) { return volley.Take(ctx, values, by) })
		}
	}
}

// longScan launches filter_scan itself, since five of its steps cover the tiles of 168 million rows.
func (tr tour) longScan() {
	const counts = 5*4096 + 123
	given, want, got := make([]int64, counts+1), make([]int64, counts+1), make([]int64, counts+1)
	for i := range counts {
		given[i] = tr.Int64N(8193)
		want[i+1] = want[i] + given[i]
	}
	w := device.Begin(tr.ctx, nil)
	defer w.End()
	offsets := w.Write(view.Bytes(given))
	w.Launch("filter", "filter_scan", device.Grid{Wanted: 1}, offsets, counts)
	if w.Read(view.Bytes(got), offsets); w.Err() != nil || !slices.Equal(got, want) {
		tr.Errorf("the scan is wrong (error: %v)", w.Err())
	}
	if blocks := w.Blocks("filter", "filter_count", device.Grid{Wanted: 6}); blocks != 2 {
		tr.Errorf("six tiles get %d blocks", blocks)
	}
}

func (tr tour) aggregates() {
	truths := tr.junk(boolType)
	tr.check("sum bool", func(ctx context.Context) (any, error) { return volley.Sum(ctx, truths) })
	for kind, dtype := range types.OfKind {
		small, wide := tr.between(dtype, 0, 127), tr.junk(dtype)
		tr.check("sum "+dtype.Name(), func(ctx context.Context) (any, error) { return volley.Sum(ctx, small) })
		tr.check("min "+dtype.Name(), func(ctx context.Context) (any, error) { return volley.Min(ctx, wide) })
		tr.check("max "+dtype.Name(), func(ctx context.Context) (any, error) { return volley.Max(ctx, wide) })
		if !kernels.Kind(kind).IsFloat() {
			tr.check("mean "+dtype.Name(), func(ctx context.Context) (any, error) { return volley.Mean(ctx, wide) })
		}
	}
}

func (tr tour) pipelines() {
	columns := []arrow.Array{tr.between(int32Type, 0, 2999), tr.between(int64Type, -99, 99), tr.between(arrow.PrimitiveTypes.Float64, -99, 99)}
	var fields []arrow.Field
	for i, name := range []string{"k", "n", "x"} {
		fields = append(fields, arrow.Field{Name: name, Type: columns[i].DataType(), Nullable: true})
	}
	all := pipeline.From(array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, tourRows))
	some, totals := all.Filter(pipeline.Parse("n > -50 && (x < 80 || k > 7)")), pipeline.ParseList(
		`sum(n), sum(x * 2), min(x), max(n), mean(n), count(), sum(cast(n, "decimal(20, 2)")), min(cast(n, "decimal(40, 30)"))`)
	for name, p := range map[string]*pipeline.Pipeline{
		"select": all.Select(pipeline.ParseList("n * k + 1, x - float64(n), x > n")...), "filter": some, "totals": some.Aggregate(totals...),
		"many groups": some.GroupBy(pipeline.Col("k")).Aggregate(totals...), "few groups": all.GroupBy(pipeline.Parse("n > 0")).Aggregate(totals...),
	} {
		tr.check(name, func(ctx context.Context) (any, error) { return p.Collect(ctx) })
	}
}

func (tr tour) arithmetic() {
	for kind, dtype := range types.OfKind {
		a, b, zeros := tr.between(dtype, 11, 21), tr.between(dtype, 1, 6), tr.between(dtype, 0, 127)
		for i, operator := range []func(context.Context, any, any) (volley.Column, error){volley.Add, volley.Subtract, volley.Multiply, volley.Divide} {
			tr.check(fmt.Sprint(dtype, " ", "+-*/"[i:i+1]), func(ctx context.Context) (any, error) { return operator(ctx, a, b) })
		}
		if !kernels.Kind(kind).IsFloat() {
			tr.check("the first division by zero in "+dtype.Name(), func(ctx context.Context) (any, error) {
				_, err := volley.Divide(ctx, a, zeros)
				if err != nil && strings.Contains(err.Error(), "row ") {
					return err.Error(), nil
				}
				return nil, fmt.Errorf("no row was named, in %w", err)
			})
		}
	}
}

func (tr tour) comparisons() {
	less := func(a, b arrow.Array) {
		tr.check(fmt.Sprint(a.DataType(), " < ", b.DataType()), func(ctx context.Context) (any, error) { return volley.Less(ctx, a, b) })
	}
	for kind := range kernels.KindCount {
		less(tr.mixed(kind), tr.mixed(kind))
	}
	less(tr.mixed(kernels.Int64), tr.mixed(kernels.Uint64))
	less(tr.mixed(kernels.Int64), tr.mixed(kernels.Float64))
	less(tr.mixed(kernels.Uint64), tr.mixed(kernels.Float64))
	less(tr.between(arrow.FixedWidthTypes.Duration_s, 0, 9), tr.between(arrow.FixedWidthTypes.Duration_ms, 0, 9000))
}

func (tr tour) casts() {
	cast := func(values arrow.Array, to arrow.DataType, options ...volley.CastOption) {
		tr.check(fmt.Sprint(values.DataType(), " to ", to), func(ctx context.Context) (any, error) { return volley.Cast(ctx, values, to, options...) })
	}
	truths := tr.junk(boolType)
	for kind, dtype := range types.OfKind {
		cast(truths, dtype)
		values := tr.mixed(kernels.Kind(kind))
		for _, to := range types.OfKind {
			cast(values, to, volley.NullOnError())
		}
	}
	times := []arrow.DataType{arrow.FixedWidthTypes.Time32s, arrow.FixedWidthTypes.Time32ms, arrow.FixedWidthTypes.Time64us, arrow.FixedWidthTypes.Time64ns}
	for _, from := range times {
		values := tr.between(from, 0, 80_000)
		for _, to := range times {
			cast(values, to, volley.AllowRounding())
		}
	}
}

func TestACastThatKeepsItsKindKeepsItsValues(t *testing.T) {
	f := newFixture(t)
	tr := tour{f, sample.New(t), volley.WithBackend(f.ctx, dispatch.CUDA)}
	days := tr.junk(int32Type)
	tr.check("int32 to date32", func(ctx context.Context) (any, error) { return volley.Cast(ctx, days, arrow.FixedWidthTypes.Date32) })
	for _, element := range append(types.OfKind[:], boolType) {
		lists := array.MakeFromData(array.NewData(arrow.FixedSizeListOfNonNullable(1, element), tourRows, []*memory.Buffer{nil},
			[]arrow.ArrayData{array.NewData(element, tourRows, []*memory.Buffer{nil, tr.junk(element).Data().Buffers()[1]}, nil, 0, 0)}, 0, 0))
		tr.check("lists of "+element.Name(), func(ctx context.Context) (any, error) {
			return volley.Cast(ctx, lists, arrow.FixedSizeListOf(1, element))
		})
	}
}
