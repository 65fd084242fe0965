//go:build cgo

package cabi_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/interop/cabi"
	"github.com/volley/volley/interop/tensor"
	"github.com/volley/volley/pipeline"
)

var (
	int32Type, text = arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String
	pairs           = must(tensor.NewFixedShapeType(int32Type, []int64{2}, tensor.Dims{}))
)

func must[T any](result T, err error) T { return sample.Must(result, err) }

// deviceArray is ArrowDeviceArray as the specification lays it out.
type deviceArray struct {
	length, nulls, offset, bufferCount, childCount int64
	buffers                                        *[3]uintptr
	children                                       *[2]*deviceArray
	_                                              uintptr
	release, _                                     uintptr
	deviceID                                       int64
	deviceType                                     int32
	event                                          *uintptr
	reserved                                       [3]int64
}

func fieldsOf(a *cabi.DeviceArray) *deviceArray { return (*deviceArray)(unsafe.Pointer(a)) }

// A place is the host or a GPU. It checks that nothing leaks.
type place struct {
	*testing.T
	mem    *memory.CheckedAllocator
	device *gpu.Device
}

func inEachPlace(t *testing.T, test func(p place)) {
	for _, name := range []string{"host", "cuda"} {
		t.Run(name, func(t *testing.T) {
			p := place{T: t, mem: memory.NewCheckedAllocator(memory.DefaultAllocator)}
			if name == "cuda" {
				p.device = sample.GPU(t)
			}
			test(p)
			if p.mem.AssertSize(t, 0); p.device != nil && p.device.Counters().BytesInUse != 0 {
				t.Errorf("%d bytes of device memory leaked", p.device.Counters().BytesInUse)
			}
		})
	}
}

// column returns the rows from start on.
func (p place) column(dtype arrow.DataType, rows string, start int) volley.Column {
	whole, _, err := array.FromJSON(p.mem, dtype, strings.NewReader(rows))
	defer must(whole, err).Release()
	if p.device == nil {
		return array.NewSlice(whole, int64(start), int64(whole.Len()))
	}
	resident := must(gpu.Upload(p.Context(), whole))
	defer resident.Release()
	return must(resident.Slice(start, whole.Len()))
}

// equal releases both.
func (p place) equal(got, want volley.Data) {
	p.Helper()
	both := [2]arrow.Array{}
	for i, col := range []volley.Data{got, want} {
		defer col.Release()
		if both[i], _ = col.(arrow.Array); p.device != nil {
			both[i] = must(col.(*gpu.Array).Download(p.Context()))
		}
	}
	if !array.Equal(both[0], both[1]) {
		p.Errorf("got %v, want %v", both[0], both[1])
	}
}

// exported releases d.
func (p place) exported(d volley.Data) (arrow.Field, *cabi.DeviceArray) {
	defer d.Release()
	out, schema := new(cabi.DeviceArray), new(cabi.Schema)
	must(0, errors.Join(cabi.ExportArray(p.Context(), d, out), cabi.ExportField(cabi.FieldOf(d), schema)))
	return must(cabi.ImportField(schema)), out
}

func TestArraysCrossBothWays(t *testing.T) {
	inEachPlace(t, func(p place) {
		for dtype, rows := range map[arrow.DataType]string{
			int32Type: "[1, null, 3, 4]", arrow.FixedWidthTypes.Boolean: "[true, null, false, true]", text: `["a", null, "", "bc"]`,
			arrow.BinaryTypes.LargeString: `["", "", "", ""]`, pairs: "[[1, null], null, [3, 4], [5, 6]]",
			&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint8, ValueType: text}: `["a", null, "b", "a"]`,
			arrow.StructOf(arrow.Field{Name: "p", Type: pairs, Nullable: true}):           `[null, {"p": null}, {"p": [1, 2]}, {"p": [null, 3]}]`,
		} {
			for _, start := range []int{0, 1, 3, 4} {
				field, shared := p.exported(p.column(dtype, rows, start))
				if f := fieldsOf(shared); (f.deviceType == 2) != (p.device != nil) || (f.event != nil) != (p.device != nil) || f.reserved != [3]int64{} {
					p.Errorf("%s: %+v", dtype, f)
				}
				var copied int64
				if p.device != nil {
					copied = p.device.Counters().BytesUploaded
				}
				got := must(cabi.ImportArray(p.Context(), field, shared))
				if fieldsOf(shared).release != 0 || p.device != nil && p.device.Counters().BytesUploaded != copied {
					p.Errorf("%s was not moved", dtype)
				}
				p.equal(got, p.column(dtype, rows, start))
			}
		}
	})
}

// The emulator runs a stream's work only when something waits for it.
func TestAnImportWaitsForTheEvent(t *testing.T) {
	p := place{t, memory.NewCheckedAllocator(memory.DefaultAllocator), sample.GPU(t)}
	producer, input := must(p.device.NewStream()), p.column(arrow.PrimitiveTypes.Float64, "[1, 2]", 0)
	defer input.Release()
	ctx, shared := gpu.WithStream(t.Context(), producer), new(cabi.DeviceArray)
	late := must(volley.Multiply(ctx, input, 21.0))
	must(0, cabi.ExportArray(ctx, late, shared))
	got := must(cabi.ImportArray(t.Context(), cabi.FieldOf(late), shared))
	p.equal(got, p.column(arrow.PrimitiveTypes.Float64, "[21, 42]", 0))
	late.Release()
	must(0, producer.Close())
}

func TestMemoryIsNotReusedUnderAConsumersQueuedWork(t *testing.T) {
	p, float := place{t, memory.NewCheckedAllocator(memory.DefaultAllocator), sample.Emulator(t)}, arrow.PrimitiveTypes.Float64
	original, consumer := p.column(float, "[1, 2]", 0).(*gpu.Array), must(p.device.NewStream())
	lent := must(cabi.ImportTensor(t.Context(), must(cabi.ExportTensor(t.Context(), original))))

	ctx := gpu.WithStream(t.Context(), consumer)
	unknownToVolley := must(gpu.Wrap(ctx, float, 2, must(original.Pointers(t.Context())), nil))
	queued := must(volley.Multiply(ctx, unknownToVolley, 21.0))
	original.Release()
	lent.Release()
	p.equal(p.column(float, "[5, 6]", 0), p.column(float, "[5, 6]", 0)) // takes the memory back

	p.equal(queued, p.column(float, "[21, 42]", 0))
	unknownToVolley.Release()
	must(0, consumer.Close())
}

func TestMalformedArraysAreErrors(t *testing.T) {
	inEachPlace(t, func(p place) {
		damages := map[string]func(*deviceArray){
			"too few buffers": func(a *deviceArray) { a.bufferCount = 1 },
			"negative length": func(a *deviceArray) { a.length = -1 },
			"another device":  func(a *deviceArray) { a.deviceType = 10 },
		}
		if p.device != nil {
			disordered := p.column(int32Type, "[0, 2, 1]", 0).(*gpu.Array)
			defer disordered.Release()
			damages["disordered offsets"] = func(a *deviceArray) { a.buffers[1] = must(disordered.Pointers(p.Context())).Values }
			damages["too many rows"] = func(a *deviceArray) { a.length = 1 << 22 }
			damages["no such GPU"] = func(a *deviceArray) { a.deviceID = 99 }
		}
		for name, damage := range damages {
			field, shared := p.exported(p.column(text, `["a", "b"]`, 0))
			damage(fieldsOf(shared))
			if _, err := cabi.ImportArray(p.Context(), field, shared); !errors.Is(err, arrow.ErrInvalid) && !errors.Is(err, arrow.ErrNotImplemented) {
				p.Errorf("%s: %v", name, err)
			}
		}
	})
}

// The producer's memory is damaged after the export. Errors come at the import or at the first use.
func TestDamagedContentsAreErrors(t *testing.T) {
	p := place{T: t, mem: memory.NewCheckedAllocator(memory.DefaultAllocator)}
	const rows = `["a", "longer than a view holds"]`
	for _, c := range []struct {
		dtype     arrow.DataType
		rows      string
		at, value int32
	}{
		{text, rows, 1, 1 << 30}, {text, rows, 1, -1}, {text, rows, 2, 0}, {text, rows, 2, -5},
		{arrow.BinaryTypes.StringView, rows, 6, 3}, {arrow.BinaryTypes.StringView, rows, 7, 1 << 20}, {arrow.BinaryTypes.StringView, rows, 4, -1},
		{&arrow.DictionaryType{IndexType: int32Type, ValueType: text}, rows, 1, 2}, {&arrow.DictionaryType{IndexType: int32Type, ValueType: text}, rows, 1, -1},
		{arrow.ListOf(int32Type), "[[1], [2]]", 2, 1 << 20}, {arrow.ListOf(int32Type), "[[1], [2]]", 1, 3}, {arrow.ListViewOf(int32Type), "[[1], [2]]", 1, 2},
	} {
		col := p.column(c.dtype, c.rows, 0)
		words := arrow.GetData[int32](col.(arrow.Array).Data().Buffers()[1].Bytes())
		field, shared := p.exported(col)
		words[c.at] = c.value
		got, err := cabi.ImportArray(t.Context(), field, shared)
		if err == nil {
			_, err = volley.Take(t.Context(), got, p.column(int32Type, "[1, 0]", 0))
		}
		if !errors.Is(err, arrow.ErrInvalid) {
			t.Errorf("%s with %d at %d: %v", c.dtype, c.value, c.at, err)
		}
	}
}

func TestASchemaMayNestOnlySoDeep(t *testing.T) {
	dtype := int32Type
	for depth := 1; depth <= 257; depth++ {
		exported := new(cabi.Schema)
		dtype = arrow.ListOf(dtype)
		must(0, cabi.ExportField(arrow.Field{Type: dtype}, exported))
		if _, err := cabi.ImportField(exported); errors.Is(err, arrow.ErrInvalid) != (depth > 256) {
			t.Fatalf("at depth %d: %v", depth, err)
		}
	}
}

func TestABatchMayLeaveItsNullCountUnknown(t *testing.T) {
	inEachPlace(t, func(p place) {
		field, shared := p.exported(p.column(arrow.StructOf(arrow.Field{Name: "x", Type: int32Type}), `[{"x": 1}]`, 0))
		field.Nullable, fieldsOf(shared).nulls = false, -1
		got := must(cabi.ImportArray(p.Context(), field, shared))
		defer got.Release()
		if batch, ok := got.(interface{ NumRows() int64 }); !ok || batch.NumRows() != 1 {
			p.Errorf("got a %T", got)
		}
	})
}

func TestStreamsOfBatches(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: int32Type, Nullable: true}}, nil)
	inEachPlace(t, func(p place) {
		left, closed, shared := []string{"[0, 1, 2]", "[0, 30]"}, 0, new(cabi.DeviceStream)
		field := arrow.Field{Type: arrow.StructOf(schema.Fields()...)}
		cabi.ExportStream(p.Context(), cabi.Stream{Field: field, OnGPU: p.device != nil, Close: func() { closed++ }, Next: func() (volley.Data, error) {
			if len(left) == 0 {
				return nil, io.ErrUnexpectedEOF
			}
			col := p.column(int32Type, left[0], 1)
			defer col.Release()
			if left = left[1:]; p.device != nil {
				return gpu.NewBatch(schema, []*gpu.Array{col.(*gpu.Array)}, col.Len())
			}
			return array.NewRecordBatch(schema, []arrow.Array{col.(arrow.Array)}, -1), nil
		}}, shared)
		stream := must(cabi.ImportStream(p.Context(), shared))
		first, second := must(stream.Next()), must(stream.Next())
		defer first.Release()
		defer second.Release()
		if _, err := stream.Next(); !errors.Is(err, cabi.ErrStream) || !strings.Contains(err.Error(), "unexpected EOF") {
			p.Errorf("a failing stream gave %v", err)
		}
		if stream.Close(); closed != 1 {
			p.Errorf("closed %d times", closed)
		}

		var table volley.Data
		if p.device != nil {
			table = gpu.Batches{first.(*gpu.Batch), second.(*gpu.Batch)}
		} else {
			table = array.NewTableFromRecords(schema, []arrow.RecordBatch{first.(arrow.RecordBatch), second.(arrow.RecordBatch)})
			defer table.Release()
		}
		total := must(pipeline.From(table).Aggregate(pipeline.Parse("sum(x)")).Collect(p.Context()))
		defer total.Release()
		if got := total.Column(0).Data().Chunk(0).ValueStr(0); got != "33" {
			p.Errorf("the sum is %s", got)
		}
	})
}

func TestTensorsCrossBothWays(t *testing.T) {
	inEachPlace(t, func(p place) {
		for dtype, rows := range map[arrow.DataType]string{int32Type: "[null, 2, 3]", arrow.PrimitiveTypes.Float32: "[1]", pairs: "[null, [1, 2], [3, 4]]"} {
			col := p.column(dtype, rows, 1)
			shared := must(cabi.ExportTensor(p.Context(), col))
			col.Release()
			p.equal(must(cabi.ImportTensor(p.Context(), shared)), p.column(dtype, rows, 1))
		}
		for rows, dtype := range map[string]arrow.DataType{"[null]": int32Type, "[[1, null]]": pairs, "[[1, 2], null]": pairs, "[true]": arrow.FixedWidthTypes.Boolean} {
			col := p.column(dtype, rows, 0)
			if _, err := cabi.ExportTensor(p.Context(), col); err == nil || !strings.Contains(err.Error(), "DLPack") {
				p.Errorf("%s: %v", rows, err)
			}
			col.Release()
		}
	})
}
