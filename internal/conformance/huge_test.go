//go:build amd64 || arm64

package conformance

import (
	"fmt"
	"math"
	"runtime/debug"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/pipeline"
)

// The inputs here are zeros, but for a few values on either side of 2^31 and 2^32.
const half, past = 1 << 31, 1 << 32

// onHugeInputs needs 14 GB of memory.
func onHugeInputs(t *testing.T, test func(s *suite)) {
	sample.Setting(t, "huge", "VOLLEY_TEST_HUGE")
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	onEachBackend(t, func(s *suite) {
		if s.device != nil {
			sample.NotApplicable(s, "package gpu has its own")
		}
		test(s)
	})
}

func over(dtype arrow.DataType, rows int, buffers ...[]byte) arrow.Array {
	wrapped := make([]*memory.Buffer, len(buffers))
	for i, buffer := range buffers {
		wrapped[i] = memory.NewBufferBytes(buffer)
	}
	return array.MakeFromData(array.NewData(dtype, rows, wrapped, nil, array.UnknownNullCount, 0))
}

// at returns a check of some rows of a result, which it releases.
func (s *suite) at(want string, rows ...int64) func(volley.Column, error) {
	return func(got volley.Column, err error) {
		s.Helper()
		s.ok(err)
		defer got.Release()
		var shown []string
		for _, row := range rows {
			shown = append(shown, got.(arrow.Array).ValueStr(int(row)))
		}
		if text := fmt.Sprint(got.Len(), shown); text != want {
			s.Fatalf("got %s, want %s", text, want)
		}
	}
}

func (s *suite) collects(p *pipeline.Pipeline, want string) {
	s.Helper()
	table, err := p.Collect(s.ctx)
	s.ok(err)
	var got []any
	for i := range int(hold(s, table).NumCols()) {
		got = append(got, table.Column(i).Data().Chunks())
	}
	if fmt.Sprint(got...) != want {
		s.Fatalf("got %s, want %s", fmt.Sprint(got...), want)
	}
}

func batchOf(col arrow.Array) arrow.RecordBatch {
	return array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "x", Type: col.DataType(), Nullable: true}}, nil), []arrow.Array{col}, int64(col.Len()))
}

func TestHugeNumbersOfRows(t *testing.T) {
	onHugeInputs(t, func(s *suite) {
		const rows = past + 100
		bytes, valid, uint8Type := make([]byte, rows), make([]byte, (rows+7)/8), arrow.PrimitiveTypes.Uint8
		bytes[7], bytes[half+7], bytes[past+7], bytes[past+99] = 1, 2, 3, 200
		valid[half/8], valid[past/8] = 0xFF, 0xFF
		col, sparse := over(uint8Type, rows, nil, bytes), over(uint8Type, rows, valid, bytes)

		s.yields(arrow.PrimitiveTypes.Uint64, "206")(volley.Sum(s.ctx, col))
		s.yields(uint8Type, "3")(volley.Max(s.ctx, sparse))
		s.yields(int64Type, "16")(volley.Count(s.ctx, sparse))
		s.yields(arrow.PrimitiveTypes.Uint64, "203")(volley.Sum(s.ctx, array.NewSlice(col, past+1, rows)))
		total, err := dispatch.SumInts(dispatch.ConfigOf(s.ctx), bytes, dispatch.Bitmap{Bytes: valid})
		if err != nil || total.String() != "5" {
			s.Fatal(total, err)
		}

		set, err := volley.Greater(s.ctx, col, 0)
		s.ok(err)
		s.at("4 [1 2 3 200]", 0, 1, 2, 3)(volley.Filter(s.ctx, volley.Column(col), hold(s, set)))
		s.at("4 [(null) 2 3 (null)]", 0, 1, 2, 3)(volley.Filter(s.ctx, volley.Column(sparse), set))
		nulls, err := volley.IsNull(s.ctx, sparse)
		s.ok(err)
		s.at("4294967380 [1 0 200]", 7, past-1, rows-17)(volley.Filter(s.ctx, volley.Column(col), hold(s, nulls)))
		s.at("4294967396 [false true]", past+7, past+99)(volley.And(s.ctx, set, nulls))

		s.at("2 [3 2]", 0, 1)(volley.Take(s.ctx, volley.Column(sparse), int64Array([]int64{past + 7, half + 7})))
		s.at("200 [2]", 199)(volley.Take(s.ctx, volley.Column(col), s.repeatedIndex(half+7)))
		s.fails(errorOf(volley.Take(s.ctx, col, s.repeatedJSON(int32Type, "0, -1"))), arrow.ErrIndex, "row 1:")
		table := make([]byte, 201)
		table[3], table[200] = 2, 3
		s.at("4294967396 [2 0 3]", past+7, past+8, past+99)(volley.Take(s.ctx, volley.Column(over(uint8Type, len(table), nil, table)), col))

		s.at("4294967396 [3 201]", half+7, past+99)(volley.Add(s.ctx, col, 1))
		s.fails(errorOf(volley.Cast(s.ctx, col, arrow.PrimitiveTypes.Int8)), arrow.ErrInvalid, "row 4294967395:")

		from := pipeline.From(batchOf(col))
		s.collects(from.Filter(pipeline.Parse("x > 0")), "[[1] [2] [3 200]]")
		s.collects(from.GroupBy(pipeline.Col("x")).Aggregate(pipeline.CountRows()), "[[0 1 2 3 200]] [[4294967392 1 1 1 1]]")
		s.fails(errorOf(from.Aggregate(pipeline.Parse("sum(x + x)")).Collect(s.ctx)), arrow.ErrInvalid, "row 4294967395:")
	})
}

// repeatedIndex has enough rows for the vector kernels.
func (s *suite) repeatedIndex(index uint32) arrow.Array {
	const rows = 200
	indices := make([]uint32, rows)
	for i := range indices {
		indices[i] = index
	}
	return over(arrow.PrimitiveTypes.Uint32, rows, nil, view.Bytes(indices))
}

func TestHugeBuffersOfNumbers(t *testing.T) {
	onHugeInputs(t, func(s *suite) {
		const rows = past/8 + 100
		values := make([]float64, rows)
		values[7], values[half/8+7], values[rows-1] = 1, 2, 0.5
		col := volley.Column(over(float64Type, rows, nil, view.Bytes(values)))
		s.yields(float64Type, "3.5")(volley.Sum(s.ctx, col))
		s.at("200 [0.5]", 199)(volley.Take(s.ctx, col, s.repeatedIndex(rows-1)))
		s.at("536871012 [4 1]", half/8+7, rows-1)(volley.Multiply(s.ctx, col, 2))
		s.at("536871012 [2 0.5]", half/8+7, rows-1)(volley.Cast(s.ctx, col, arrow.PrimitiveTypes.Float32))
		s.fails(errorOf(volley.Cast(s.ctx, col, int32Type)), arrow.ErrInvalid, "row 536871011:")
		most, err := volley.NotEqual(s.ctx, col, 1)
		s.ok(err)
		s.at("536871011 [2 0.5]", half/8+6, rows-2)(volley.Filter(s.ctx, col, hold(s, most)))
	})
}

func TestHugeBuffersOfText(t *testing.T) {
	onHugeInputs(t, func(s *suite) {
		const each, rows = 1 << 16, past>>16 + 2
		contents, offsets := make([]byte, past+40), make([]int64, rows+1)
		for i := range offsets {
			offsets[i] = int64(i) * each
		}
		offsets[rows-1], offsets[rows] = past+20, past+40
		const least, last = "a text past four GiB", "the very last of all"
		copy(contents[past:], least+last)
		col := volley.Column(over(arrow.BinaryTypes.LargeString, rows, nil, view.Bytes(offsets), contents))

		s.yields(col.DataType(), last)(volley.Max(s.ctx, col))
		s.at("200 ["+least+"]", 199)(volley.Take(s.ctx, col, s.repeatedIndex(rows-2)))
		others, err := volley.NotEqual(s.ctx, col, least)
		s.ok(err)
		s.at("65537 ["+last+"]", rows-2)(volley.Filter(s.ctx, col, hold(s, others)))
		s.fails(errorOf(volley.Cast(s.ctx, col, text)), arrow.ErrInvalid, "overflows")
		s.at("2 ["+last+"]", 1)(volley.Cast(s.ctx, array.NewSlice(col.(arrow.Array), rows-2, rows), text))

		views, err := volley.Cast(s.ctx, col, textView)
		s.ok(err)
		s.at("200 ["+last+"]", 199)(volley.Take(s.ctx, hold(s, views), s.repeatedIndex(rows-1)))
		s.at("65538 ["+last+"]", rows-1)(volley.Cast(s.ctx, views, col.DataType()))

		short := over(text, 1, nil, view.Bytes([]int32{0, math.MaxInt32 / 100}), contents)
		s.fails(errorOf(volley.Take(s.ctx, short, s.repeatedIndex(0))), arrow.ErrInvalid, "overflows")
	})
}
