package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/sample"
)

// columnsOf reads an IPC file or stream, with each batch as a chunk.
func columnsOf(t *testing.T, path string) (columns []*arrow.Chunked) {
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var reader interface {
		Schema() *arrow.Schema
		Read() (arrow.RecordBatch, error)
	}
	if strings.HasSuffix(path, ".arrows") {
		reader, err = ipc.NewReader(bytes.NewReader(contents), ipc.WithEnsureNativeEndian(true))
	} else {
		reader, err = ipc.NewFileReader(bytes.NewReader(contents), ipc.WithEnsureNativeEndian(true))
	}
	if err != nil {
		t.Fatal(err)
	}
	var batches []arrow.RecordBatch
	for batch, err := reader.Read(); !errors.Is(err, io.EOF); batch, err = reader.Read() {
		if err != nil {
			t.Fatal(err)
		}
		batch.Retain()
		batches = append(batches, batch)
	}
	for i, field := range reader.Schema().Fields() {
		var chunks []arrow.Array
		for _, batch := range batches {
			chunks = append(chunks, batch.Column(i))
		}
		columns = append(columns, arrow.NewChunked(field.Type, chunks))
	}
	return columns
}

func TestEveryColumnOfTheArrowIntegrationFiles(t *testing.T) {
	for _, path := range sample.PublicFiles(t, "arrow/*.arrow*") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			columns := columnsOf(t, path)
			onEachBackend(t, func(s *suite) {
				for _, col := range columns {
					s.picksWholeAndSliced(col)
					s.endRound()
				}
			})
		})
	}
}

func TestLongColumnsOfEveryLayout(t *testing.T) {
	item := arrow.StructOf(arrow.Field{Name: "n", Type: int64Type, Nullable: true}, arrow.Field{Name: "s", Type: text, Nullable: true})
	const texts, lists = `["", null, "a", "thirteen byte", "a text that is longer than two vector registers together, which is long"]`, `[[], null, ["a", null], ["b", "c", "d"]]`
	onEachBackend(t, func(s *suite) {
		for _, seed := range []arrow.Array{
			s.json(text, texts), s.json(largeText, texts), s.json(textView, texts), s.json(dictionaryOf(text), texts),
			s.json(text, `["never", "null", "", "but some are longer than sixteen bytes"]`),
			s.json(arrow.ListOf(text), lists), s.json(arrow.LargeListOf(textView), lists), s.json(arrow.ListViewOf(text), lists),
			s.json(arrow.FixedSizeListOf(2, text), `[["a", null], null, ["", "b"]]`),
			s.json(arrow.FixedSizeListOf(3, int32Type), `[[1, 2, 3], [4, 5, 6]]`),
			s.json(arrow.FixedSizeListOf(2, dictionaryOf(text)), `[["a", "b"], ["b", "b"]]`),
			s.json(arrow.ListOf(item), `[[{"n": 1, "s": "x"}, null], null, [{"n": null, "s": null}]]`),
			s.json(item, `[{"n": 1, "s": "x"}, null, {"n": null, "s": null}]`),
			s.json(arrow.RunEndEncodedOf(int32Type, text), `["a", "a", null, "b"]`),
			s.json(decimal(50, 2), `["1.25", null, "-7"]`),
		} {
			var chunks []arrow.Array
			for range 2 {
				long, err := volley.Take(s.ctx, seed, s.randomRows(s.Rows(sample.Rounds(700)), seed.Len(), false))
				s.ok(err)
				chunks = append(chunks, hold(s, long))
			}
			s.picksWholeAndSliced(hold(s, arrow.NewChunked(seed.DataType(), chunks)))
		}
	})
}

func (s *suite) picksWholeAndSliced(col *arrow.Chunked) {
	s.picks(col)
	start := s.IntN(col.Len() + 1)
	s.picks(hold(s, array.NewChunkedSlice(col, int64(start), int64(start+s.IntN(col.Len()-start+1)))))
	for _, chunk := range col.Chunks() {
		s.picks(chunk)
		s.picks(hold(s, array.NewSlice(chunk, int64(chunk.Len()/3), int64(chunk.Len()-chunk.Len()/4))))
	}
}

// rowsOf slices a column row by row.
func (s *suite) rowsOf(col volley.Column) (rows []arrow.Array) {
	for _, chunk := range chunksOf(col) {
		for i := range int64(chunk.Len()) {
			rows = append(rows, hold(s, array.NewSlice(chunk, i, i+1)))
		}
	}
	return rows
}

func (s *suite) randomRows(count, rows int, nullable bool) *array.Int32 {
	b := array.NewInt32Builder(memory.DefaultAllocator)
	for range count {
		if rows == 0 || nullable && s.IntN(4) == 0 {
			b.AppendNull()
		} else {
			b.Append(int32(s.IntN(rows)))
		}
	}
	return hold(s, b.NewInt32Array())
}

// picks checks a take and a filter, with and without nulls in the selector.
func (s *suite) picks(col volley.Column) {
	rows := s.rowsOf(col)
	if s.device != nil {
		resident, err := gpu.Upload(s.ctx, col)
		if device.CheckType(col.DataType()) != nil {
			s.fails(err, arrow.ErrNotImplemented, col.DataType().String(), "download first")
		} else if s.ok(err); len(rows) > 0 {
			start := s.IntN(2)
			resident, err = hold(s, resident).Slice(start, len(rows))
			s.ok(err)
			col, rows = hold(s, resident), rows[start:]
			s.hasRows(col, nil, col.DataType(), rows)
		} else {
			col = hold(s, resident)
		}
	}
	for _, nullable := range []bool{false, true} {
		indices := s.randomRows(s.IntN(2*len(rows)+3), len(rows), nullable)
		want := make([]arrow.Array, indices.Len())
		for i := range want {
			if indices.IsValid(i) {
				want[i] = rows[indices.Value(i)]
			}
		}
		got, err := volley.Take(s.ctx, col, indices)
		s.ok(err)
		s.hasRows(hold(s, got), err, col.DataType(), want)

		mask, share := array.NewBooleanBuilder(memory.DefaultAllocator), sample.Pick(s.Source, 5, 50, 98)
		want = nil
		for _, row := range rows {
			if nullable && s.IntN(4) == 0 {
				mask.AppendNull()
				want = append(want, nil)
			} else if mask.Append(s.IntN(100) < share); mask.Value(mask.Len() - 1) {
				want = append(want, row)
			}
		}
		got, err = volley.Filter(s.ctx, col, hold(s, mask.NewArray()), volley.KeepNulls())
		s.ok(err)
		s.hasRows(hold(s, got), err, col.DataType(), want)
	}
	s.fails(errorOf(volley.Take(s.ctx, col, s.json(int64Type, fmt.Sprintf("[%d]", len(rows))))), arrow.ErrIndex, "row 0:")
}

// hasRows checks a column, valid in full, against rows of which nil ones are null.
func (s *suite) hasRows(got volley.Column, err error, dtype arrow.DataType, want []arrow.Array) {
	s.Helper()
	s.ok(err)
	if !arrow.TypeEqual(got.DataType(), dtype) || got.Len() != len(want) {
		s.Fatalf("got %d rows of %s, want %d of %s", got.Len(), got.DataType(), len(want), dtype)
	}
	for _, chunk := range chunksOf(got) {
		s.ok(array.ValidateFull(chunk))
	}
	for i, row := range s.rowsOf(got) {
		if !sameValue(row, want[i]) {
			s.Fatalf("%s row %d is %v, want %v", dtype, i, row, want[i])
		}
	}
}

// sameValue compares one-row arrays by what they mean, whatever their dictionaries.
func sameValue(got, want arrow.Array) bool {
	value := got.GetOneForMarshal(0)
	if want == nil {
		pair, isUnion := value.([]any)
		return value == nil || isUnion && arrow.IsUnion(got.DataType().ID()) && pair[1] == nil
	}
	return array.Equal(got, want) || got.ValueStr(0) == want.ValueStr(0)
}

func TestDictionariesAndViewBuffersAreShared(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		const texts = `["a text that is not inline", "b", null]`
		views, indices := s.json(textView, texts), s.json(int32Type, "[2, 0, 0]")
		got, err := volley.Take(s.ctx, views, indices)
		s.ok(err)
		if hold(s, got).Data().Buffers()[2] != views.Data().Buffers()[2] {
			s.Error("the views' text was copied")
		}
		encoded := s.json(dictionaryOf(text), texts)
		got, err = volley.Take(s.ctx, encoded, indices)
		s.ok(err)
		if hold(s, got).Data().Dictionary() != encoded.Data().Dictionary() && s.device == nil {
			s.Error("the dictionary was copied")
		}
	})
}

// peakAllocator records the largest request.
type peakAllocator struct {
	memory.Allocator
	largest int
}

func (p *peakAllocator) Allocate(size int) []byte {
	p.largest = max(p.largest, size)
	return p.Allocator.Allocate(size)
}

func TestNothingLargeIsAllocatedInVain(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		peak := &peakAllocator{Allocator: memory.DefaultAllocator}
		s.use(peak)
		long := s.json(text, `["`+strings.Repeat("x", 1<<20)+`", "y"]`)
		s.fails(errorOf(volley.Take(s.ctx, long, s.randomRows(2048, 1, false))), arrow.ErrInvalid, "overflows", "large_utf8")
		chunked := hold(s, arrow.NewChunked(text, []arrow.Array{long, long}))
		got, err := volley.Take(s.ctx, chunked, s.json(int32Type, "[3, 1]"))
		s.gives(text, `["y", "y"]`)(got, err)
		if peak.largest >= 1<<20 {
			s.Errorf("%d bytes were allocated at once", peak.largest)
		}
	})
}

func TestOtherWorkOnADeviceSaysToDownload(t *testing.T) {
	s := &suite{T: t, device: sample.GPU(t)}
	s.use(memory.DefaultAllocator)
	for _, host := range []arrow.Array{s.json(text, `["1"]`), s.json(dictionaryOf(int32Type), `[1]`)} {
		resident, err := gpu.Upload(s.ctx, host)
		s.ok(err)
		hold(s, resident)
		for _, err := range []error{
			errorOf(volley.Cast(s.ctx, resident, int64Type)), errorOf(volley.Max(s.ctx, resident)),
			errorOf(volley.Equal(s.ctx, resident, resident)), errorOf(volley.IsIn(s.ctx, resident, host)),
		} {
			s.fails(err, arrow.ErrNotImplemented, host.DataType().String(), "download first")
		}
	}
	s.endRound()
}
