package gpu_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

var onCPU = volley.WithBackend(background, dispatch.Go)

// newTour gives each block several tiles, and each buffer no more memory than it must have.
func newTour(t *testing.T) tour {
	f := newFixture(t)
	sample.LimitBlocks(t, f.device, 2)
	f.device.SetCacheLimit(0)
	t.Cleanup(func() { f.device.SetCacheLimit(f.device.Memory() / 4) })
	return tour{f, sample.New(t), f.ctx}
}

// A twin is the same rows on the host and on the device.
type twin struct {
	host     arrow.Array
	resident *gpu.Array
}

// slice cuts the rows after the upload, so that the device's are misaligned too.
func (tr tour) slice(whole arrow.Array, start, end int) twin {
	return twin{array.NewSlice(whole, int64(start), int64(end)), keep(tr.fixture, must(tr.upload(whole).Slice(start, end)))}
}

func (tr tour) twin(whole arrow.Array) twin { return tr.slice(whole, 0, whole.Len()) }

func (tr tour) filters(values, mask twin, options ...volley.FilterOption) {
	tr.Helper()
	got := must(volley.Filter(tr.traced, values.resident, mask.resident, options...))
	defer got.Release()
	tr.holds(got, must(volley.Filter(onCPU, values.host, mask.host, options...)))
}

func (tr tour) takes(values, indices twin) {
	tr.Helper()
	got := must(volley.Take(tr.traced, values.resident, indices.resident))
	defer got.Release()
	tr.holds(got, must(volley.Take(onCPU, values.host, indices.host)))
}

// selects filters and takes at random, with nulls in the mask and the indices.
func (tr tour) selects(values twin) {
	tr.Helper()
	rows := values.host.Len()
	mask := tr.slice(tr.junk(boolType), 3, 3+rows)
	tr.filters(values, mask)
	tr.filters(values, mask, volley.KeepNulls())
	for _, dtype := range []arrow.DataType{int32Type, int64Type} {
		tr.takes(values, tr.slice(tr.between(dtype, 0, int64(rows-1)), 1, 1+min(2*rows, tourRows/4)))
	}
}

func withoutNulls(a arrow.Array) arrow.Array {
	d := a.Data()
	return array.MakeFromData(array.NewData(d.DataType(), d.Len(), append([]*memory.Buffer{nil}, d.Buffers()[1:]...), d.Children(), 0, d.Offset()))
}

func listsOf(size, rows int, elements arrow.Array) arrow.Array {
	return array.MakeFromData(array.NewData(arrow.FixedSizeListOf(int32(size), elements.DataType()), rows, []*memory.Buffer{nil}, []arrow.ArrayData{elements.Data()}, 0, 0))
}

func (tr tour) binary(rows int, length func(row int) int32) arrow.Array {
	offsets := make([]int32, rows+1)
	for row := range rows {
		offsets[row+1] = offsets[row] + length(row)
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(view.Bytes(offsets)), memory.NewBufferBytes(tr.Junk(int(offsets[rows])))}
	return array.MakeFromData(array.NewData(arrow.BinaryTypes.Binary, rows, buffers, nil, 0, 0))
}

func recordOf(columns ...arrow.Array) arrow.RecordBatch {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: column.DataType(), Nullable: true}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(columns[0].Len()))
}

func TestAggregatesOfMisalignedSlices(t *testing.T) {
	tr := newTour(t)
	for kind, dtype := range types.OfKind {
		size := kernels.Kind(kind).Size()
		whole, perPack := tr.between(dtype, 1, 127), 16/size
		for _, bounds := range [][2]int{{1, 2}, {1, perPack}, {perPack - 1, perPack + 1}, {1 + tr.IntN(perPack-1), 20_000 / size}} {
			values := tr.slice(whole, bounds[0], bounds[1])
			for i, aggregate := range []func(context.Context, volley.Column) (scalar.Scalar, error){volley.Sum, volley.Min, volley.Max} {
				if got, want := must(aggregate(tr.ctx, values.resident)), must(aggregate(onCPU, values.host)); !scalar.Equals(got, want) {
					t.Errorf("aggregate %d of rows %v of %s is %s, want %s", i, bounds, dtype, got, want)
				}
			}
		}
	}
}

func TestSelectionsOfMisalignedSlices(t *testing.T) {
	tr := newTour(t)
	for _, width := range []int{1, 2, 4, 8, 12} {
		tr.selects(tr.slice(tr.junk(&arrow.FixedSizeBinaryType{ByteWidth: width}), 1, 17_000))
	}
}

func TestSelectionsOfLists(t *testing.T) {
	tr := newTour(t)
	numbers, text := tr.junk(arrow.PrimitiveTypes.Int16), tr.binary(tourRows, func(int) int32 { return tr.Int32N(5) })
	records := must(array.NewStructArray([]arrow.Array{numbers, text}, []string{"n", "s"}))
	for _, elements := range []arrow.Array{numbers, withoutNulls(numbers), tr.junk(boolType), records, listsOf(2, tourRows/2, numbers)} {
		for _, size := range []int{0, 1, 4, 7, 32, 1100} {
			rows := min(elements.Len()/max(size, 1), 300)
			tr.selects(tr.slice(listsOf(size, rows, elements), 1, rows))
		}
	}
}

func TestAListWithoutNullsMovesAsOneValue(t *testing.T) {
	tr := newTour(t)
	const rows = 100
	elements := withoutNulls(tr.junk(int32Type))
	mask, indices := tr.slice(withoutNulls(tr.junk(boolType)), 0, rows), tr.twin(counting(rows, 0))
	for size, want := range map[int]string{
		4:   "filter_128@cuda take_128_by64@cuda]",
		3:   "filter_rows_32@cuda take_units32_by32@cuda take_units32_by64@cuda]",
		6:   "filter_rows_32@cuda take_units64_by32@cuda take_units64_by64@cuda]",
		400: "filter_rows_32@cuda take_units128_by32@cuda take_units128_by64@cuda]",
	} {
		traced, trace := volley.WithTrace(tr.ctx)
		tr.traced = traced
		lists := tr.twin(listsOf(size, rows, elements))
		tr.filters(lists, mask)
		tr.takes(lists, indices)
		if got := fmt.Sprint(trace.Kernels()); got != "[filter_count@cuda filter_scan@cuda "+want {
			t.Errorf("lists of %d launched %s", size, got)
		}
	}
}

func TestSelectionsOfText(t *testing.T) {
	tr := newTour(t)
	every := func(step int, long, short int32) func(int) int32 {
		return func(row int) int32 {
			if row%step == 1 {
				return long + int32(row%16)
			}
			return short
		}
	}
	for _, text := range []arrow.Array{
		tr.binary(2000, func(int) int32 { return tr.Int32N(40) }),
		tr.binary(12, every(3, 30_000, 1)), // a few huge rows
		tr.binary(5000, every(700, 3, 0)),  // long gaps of empty ones
		tr.binary(20, every(1, 0, 0)),
		tr.binary(9, every(1, 0, 1)), // all within a word
	} {
		large := must(volley.Cast(onCPU, text, arrow.BinaryTypes.LargeBinary)).(arrow.Array)
		tr.selects(tr.twin(text))
		tr.selects(tr.slice(large, 2, text.Len()-1))
	}
}

func TestOnlySizesAndChecksAreWaitedFor(t *testing.T) {
	tr := newTour(t)
	const rows = 300
	var columns []arrow.Array
	for range 5 {
		columns = append(columns, counting(rows, 7), tr.binary(rows, func(int) int32 { return tr.Int32N(9) }))
	}
	host := recordOf(columns...)
	waits := func(want int64, what string, steps func()) {
		t.Helper()
		if got := tr.during(steps).Waits; got != want {
			t.Errorf("%s waited %d times, want %d", what, got, want)
		}
	}
	comesDownAtOnce := func(got *gpu.Batch, want arrow.RecordBatch) {
		t.Helper()
		waits(1, "a download", func() {
			if got := keep(tr.fixture, must(keep(tr.fixture, got).Download(tr.ctx))); !array.RecordEqual(got, want) {
				t.Errorf("got %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(want))
			}
		})
	}
	var batch, result *gpu.Batch
	waits(0, "an upload", func() { batch = must(gpu.UploadBatch(tr.ctx, host)) })
	comesDownAtOnce(batch, host)
	comesDownAtOnce(must(batch.Slice(5, 99)), host.NewSlice(5, 99))

	mask, bytes := tr.slice(tr.junk(boolType), 0, rows), tr.slice(tr.junk(arrow.PrimitiveTypes.Uint8), 0, 99)
	waits(2, "a filter with text", func() { result = must(volley.Filter(tr.ctx, batch, mask.resident)) })
	comesDownAtOnce(result, must(volley.Filter(onCPU, host, mask.host)))
	indices := tr.twin(counting(rows, 5))
	waits(1, "a take with text", func() { result = must(volley.Take(tr.ctx, batch, indices.resident)) })
	comesDownAtOnce(result, must(volley.Take(onCPU, host, indices.host)))

	tensors := tr.twin(listsOf(3, rows, counting(3*rows, 4)))
	waits(1, "a filter of lists", func() { keep(tr.fixture, must(volley.Filter(tr.ctx, tensors.resident, mask.resident))) })
	waits(0, "a take by indices too narrow to fail", func() { keep(tr.fixture, must(volley.Take(tr.ctx, tensors.resident, bytes.resident))) })
	tr.takes(tensors, bytes)
}

func TestLongTextComesDownWithoutItsNeighbours(t *testing.T) {
	tr := newTour(t)
	text := tr.binary(1000, func(int) int32 { return 100 })
	for values, want := range map[twin]gpu.Counters{
		tr.twin(text):          {Waits: 1, BytesDownloaded: 4*1001 + 100*1000},
		tr.slice(text, 10, 20): {Waits: 2, BytesDownloaded: 4*11 + 100*10},
	} {
		if got := tr.during(func() { tr.holds(values.resident, values.host) }); got != want {
			t.Errorf("%d rows cost %+v, want %+v", values.host.Len(), got, want)
		}
	}
}

func TestAnIndexIsCheckedWhateverItTakes(t *testing.T) {
	tr := newTour(t)
	const rows = 255
	indices := sample.FromJSON(arrow.PrimitiveTypes.Uint8, "[0, null, 254, 255, 255]")
	for _, values := range []arrow.Array{
		counting(rows, 0), listsOf(3, rows, counting(3*rows, 0)), listsOf(3, rows, withoutNulls(tr.junk(boolType))),
		listsOf(0, rows, counting(0, 0)), tr.binary(rows, func(int) int32 { return 2 }),
	} {
		_, want := volley.Take(onCPU, values, indices)
		if _, err := volley.Take(tr.ctx, tr.upload(values), indices); !errors.Is(err, arrow.ErrIndex) || err.Error() != want.Error() {
			t.Errorf("%s gave %v, want %v", values.DataType(), err, want)
		}
	}
}
