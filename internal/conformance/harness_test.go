package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/guard"
	"github.com/volley/volley/internal/rowkey"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/kernels"
)

// TestExpectedBackend keeps a run that is meant for one backend from passing on another.
func TestExpectedBackend(t *testing.T) {
	want := dispatch.Backend(os.Getenv("VOLLEY_EXPECT_BACKEND"))
	if want == "" {
		sample.NotApplicable(t, "VOLLEY_EXPECT_BACKEND is not set")
	}
	if got, err := dispatch.Backend("").Resolve(); got != want {
		t.Fatalf("the default backend is %q (%v), want %q", got, err, want)
	}
}

var arena guard.Arena

// hostileAllocator hands out junk beside an unreadable page.
type hostileAllocator struct{ memory.Allocator }

func (hostileAllocator) Allocate(size int) []byte { return arena.Bytes(size, size%128 == 0) }

// A suite is one test on one backend. It checks that nothing leaks.
type suite struct {
	*testing.T
	sample.Source
	ctx     context.Context
	backend dispatch.Backend
	device  *gpu.Device // on the backend cuda
	mem     *memory.CheckedAllocator
	held    []volley.Data
}

func onEachBackend(t *testing.T, test func(s *suite)) {
	for _, backend := range sample.Backends(t, dispatch.Statuses()) {
		t.Run(string(backend), func(t *testing.T) {
			s := &suite{T: t, Source: sample.New(t), backend: backend}
			if backend == dispatch.CUDA {
				s.device = sample.GPU(t)
			}
			s.use(memory.DefaultAllocator)
			test(s)
			s.endRound()
		})
	}
}

func (s *suite) use(mem memory.Allocator) {
	s.mem = memory.NewCheckedAllocator(mem)
	s.ctx = compute.WithAllocator(volley.WithBackend(s.Context(), s.backend), s.mem)
}

// rounds repeats a property, with results in hostile memory.
func (s *suite) rounds(full int, property func()) {
	s.use(hostileAllocator{memory.DefaultAllocator})
	for range sample.Rounds(full) {
		if s.device != nil {
			// Uncached memory is exactly as long as it must be; cached memory is dirty.
			s.device.SetCacheLimit(sample.Pick[int64](s.Source, 0, 1<<30, 1<<30))
		}
		property()
		s.endRound()
	}
}

func (s *suite) endRound() {
	for _, held := range s.held {
		held.Release()
	}
	s.held = s.held[:0]
	if s.mem.AssertSize(s, 0); s.Failed() {
		s.FailNow()
	}
	if s.device != nil && s.device.Counters().BytesInUse != 0 {
		s.Fatalf("%d bytes of device memory leaked", s.device.Counters().BytesInUse)
	}
	arena.Reset()
}

// hold releases d at the end of the round.
func hold[T volley.Data](s *suite, d T) T {
	s.held = append(s.held, d)
	return d
}

// length is mostly a few blocks, and now and then more than one span.
func (s *suite) length() int {
	if s.IntN(60) == 0 {
		return s.Rows(9000)
	}
	if s.device != nil && s.IntN(15) == 0 {
		return s.Rows(20000) // a GPU kernel's tile is up to 8,192 rows
	}
	return s.Rows(300)
}

// model draws a column of any fixed-width type.
func (s *suite) model(dtype arrow.DataType, rows int) model {
	width := widthOf(dtype)
	values := s.Junk(rows * width)
	switch id := dtype.ID(); {
	case id == arrow.BOOL:
		bits := s.Bits(rows)
		for row := range values {
			values[row] = boolRow(kernels.Bit(bits, row))[0]
		}
	case width == 4 || width == 8 || arrow.IsInteger(id):
		values = s.Values(kindOf(dtype), rows)
	}
	m, valid, nullable := model{dtype, make([][]byte, rows)}, s.Bits(rows), s.IntN(2) == 0
	for row := range m.rows {
		if !nullable || kernels.Bit(valid, row) {
			m.rows[row] = values[row*width : (row+1)*width]
		}
	}
	return m
}

// array lays a model out awkwardly: at an offset, with junk around it and under
// its nulls, unaligned or against a guard page, perhaps with no null count.
func (s *suite) array(m model) arrow.Array {
	if _, isText := m.dtype.(arrow.BinaryDataType); isText {
		return s.textArray(m)
	}
	offset, width := sample.Pick(s.Source, 0, 0, 8, 64, s.IntN(70), s.IntN(70)), widthOf(m.dtype)
	total, nulls := offset+len(m.rows), 0
	valid, values := s.Junk(kernels.BitmapBytes(total)), s.Junk(total*width)
	if m.dtype.ID() == arrow.BOOL {
		values = s.Junk(len(valid))
	} else if s.IntN(3) == 0 {
		clear(values)
	}
	for i, row := range m.rows {
		switch bitutil.SetBitTo(valid, offset+i, row != nil); {
		case row == nil:
			nulls++
		case m.dtype.ID() == arrow.BOOL:
			bitutil.SetBitTo(values, offset+i, row[0] != 0)
		default:
			copy(values[(offset+i)*width:], row)
		}
	}
	buffers := []*memory.Buffer{nil, s.buffer(values)}
	if nulls > 0 || s.IntN(4) == 0 {
		buffers[0] = s.buffer(valid)
		nulls = sample.Pick(s.Source, nulls, array.UnknownNullCount)
	}
	d := array.NewData(m.dtype, len(m.rows), buffers, nil, nulls, offset)
	defer d.Release()
	return hold(s, array.MakeFromData(d))
}

// textArray lays out strings or binary values at an offset, with other rows' bytes under the nulls.
func (s *suite) textArray(m model) arrow.Array {
	offset := sample.Pick(s.Source, 0, s.IntN(70))
	b, valid := array.NewBuilder(memory.DefaultAllocator, m.dtype), s.Junk(kernels.BitmapBytes(offset+len(m.rows)))
	for i, row := range append(make([][]byte, offset), m.rows...) {
		if bitutil.SetBitTo(valid, i, row != nil); row == nil {
			row = []byte("junk under a null"[:s.IntN(18)])
		}
		b.(interface{ AppendString(string) }).AppendString(string(row))
	}
	buffers := slices.Concat([]*memory.Buffer{s.buffer(valid)}, hold(s, b.NewArray()).Data().Buffers()[1:])
	d := array.NewData(m.dtype, len(m.rows), buffers, nil, array.UnknownNullCount, offset)
	defer d.Release()
	return hold(s, array.MakeFromData(d))
}

func (s *suite) buffer(contents []byte) *memory.Buffer {
	skew := sample.Pick(s.Source, 0, 0, 0, 1, 3, 8)
	guarded := arena.Bytes(skew+len(contents), s.IntN(3) > 0)[skew:]
	copy(guarded, contents)
	return memory.NewBufferBytes(guarded)
}

// chunked cuts a model at random, into tiny, empty and long chunks.
func (s *suite) chunked(m model) *arrow.Chunked {
	var chunks []arrow.Array
	longest := max(sample.Pick(s.Source, 5, 70, len(m.rows)), len(m.rows)/20)
	for rest := m.rows; len(rest) > 0; {
		rows := min(s.IntN(longest+1), len(rest))
		chunks, rest = append(chunks, s.array(model{m.dtype, rest[:rows]})), rest[rows:]
	}
	return hold(s, arrow.NewChunked(m.dtype, chunks))
}

// resident uploads a model, as a slice of a longer array.
func (s *suite) resident(m model) *gpu.Array {
	before, after := s.model(m.dtype, sample.Pick(s.Source, 0, 0, 32, s.IntN(70))), s.model(m.dtype, s.IntN(3))
	whole, err := gpu.Upload(s.ctx, s.hostColumn(model{m.dtype, slices.Concat(before.rows, m.rows, after.rows)}))
	s.ok(err)
	slice, err := hold(s, whole).Slice(len(before.rows), len(before.rows)+len(m.rows))
	s.ok(err)
	return hold(s, slice)
}

func (s *suite) column(m model) volley.Column {
	if _, isText := m.dtype.(arrow.BinaryDataType); s.device != nil && !isText && s.IntN(2) == 0 {
		return s.resident(m)
	}
	return s.hostColumn(m)
}

func (s *suite) hostColumn(m model) volley.Column {
	switch s.IntN(6) {
	case 0, 1:
		return s.chunked(m)
	case 2:
		return hold(s, arrow.NewColumn(arrow.Field{Name: "x", Type: m.dtype}, s.chunked(m)))
	}
	return s.array(m)
}

// scalar returns a row as an arrow-go scalar.
func (s *suite) scalar(dtype arrow.DataType, row []byte) scalar.Scalar {
	result, err := scalar.GetScalar(s.array(model{dtype, [][]byte{row}}), 0)
	s.ok(err)
	return result
}

// json builds an array from JSON.
func (s *suite) json(dtype arrow.DataType, text string) arrow.Array {
	s.Helper()
	result, _, err := array.FromJSON(memory.DefaultAllocator, dtype, strings.NewReader(text))
	s.ok(err)
	return hold(s, result)
}

func (s *suite) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func chunksOf(col volley.Column) []arrow.Array {
	switch col := col.(type) {
	case *arrow.Chunked:
		return col.Chunks()
	case *arrow.Column:
		return col.Data().Chunks()
	case *gpu.Array:
		downloaded, err := col.Download(context.Background())
		if err != nil {
			panic(err)
		}
		return []arrow.Array{downloaded}
	}
	return []arrow.Array{col.(arrow.Array)}
}

// read returns a column of text or a fixed width as a model.
func read(col volley.Column) model {
	m := model{dtype: col.DataType()}
	for _, chunk := range chunksOf(col) {
		for i := range chunk.Len() {
			var row []byte
			if bits, ok := chunk.(*array.Boolean); ok && chunk.IsValid(i) {
				row = boolRow(bits.Value(i))
			} else if _, isText := m.dtype.(arrow.BinaryDataType); isText && chunk.IsValid(i) {
				row = rowkey.Stored(chunk, i)
			} else if chunk.IsValid(i) {
				width := widthOf(m.dtype)
				row = chunk.Data().Buffers()[1].Bytes()[(chunk.Data().Offset()+i)*width:][:width]
			}
			m.rows = append(m.rows, row)
		}
	}
	return m
}

// equal checks a column's type, rows and null count.
func (s *suite) equal(got volley.Column, want model) {
	s.Helper()
	if !arrow.TypeEqual(got.DataType(), want.dtype) || got.Len() != len(want.rows) {
		s.Fatalf("got %d rows of %s, want %d of %s", got.Len(), got.DataType(), len(want.rows), want.dtype)
	}
	nulls := 0
	for i, row := range read(got).rows {
		if !sameRow(want.dtype, row, want.rows[i]) {
			s.Fatalf("%s row %d of %d is %s, want %s", want.dtype, i, got.Len(), show(row), show(want.rows[i]))
		}
		if row == nil {
			nulls++
		}
	}
	if got.NullN() != nulls {
		s.Fatalf("the null count is %d, want %d", got.NullN(), nulls)
	}
}

// An expectation is a column, or the first row that has no answer.
type expectation struct {
	model
	faults []int
}

func (e *expectation) add(row []byte, ok bool) {
	if !ok {
		e.faults = append(e.faults, len(e.rows))
		row = nil
	}
	e.rows = append(e.rows, row)
}

func (s *suite) expect(want expectation, sentinel error, got volley.Column, err error) {
	s.Helper()
	if len(want.faults) > 0 {
		s.fails(err, sentinel, fmt.Sprintf("row %d:", want.faults[0]))
		return
	}
	s.ok(err)
	s.equal(hold(s, got), want.model)
}

func (s *suite) fails(err, sentinel error, mentions ...string) {
	s.Helper()
	if !errors.Is(err, sentinel) || slices.ContainsFunc(mentions, func(m string) bool { return !strings.Contains(err.Error(), m) }) {
		s.Fatalf("got error %v, want %v that mentions %q", err, sentinel, mentions)
	}
}

// is returns a check that a result equals the array that JSON describes.
func (s *suite) is(dtype arrow.DataType, text string) func(volley.Column, error) {
	return func(got volley.Column, err error) {
		s.Helper()
		s.ok(err)
		s.equal(hold(s, got), read(s.json(dtype, text)))
	}
}

// yields returns a check that an aggregate has this type and prints as this text.
func (s *suite) yields(dtype arrow.DataType, text string) func(scalar.Scalar, error) {
	return func(got scalar.Scalar, err error) {
		s.Helper()
		s.ok(err)
		if !arrow.TypeEqual(got.DataType(), dtype) || got.String() != text {
			s.Fatalf("got %s %s, want %s %s", got.DataType(), got, dtype, text)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }
