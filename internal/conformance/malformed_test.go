package conformance

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/pipeline"
)

// guarded copies an array to buffers that end at unreadable pages. Its data may then be damaged.
func (s *suite) guarded(a arrow.Array) arrow.Array {
	var copied func(d arrow.ArrayData) *array.Data
	copied = func(d arrow.ArrayData) *array.Data {
		buffers, children := make([]*memory.Buffer, len(d.Buffers())), make([]arrow.ArrayData, len(d.Children()))
		for i, buffer := range d.Buffers() {
			if buffer != nil {
				buffers[i] = memory.NewBufferBytes(arena.Copy(buffer.Bytes(), true))
			}
		}
		for i, child := range d.Children() {
			children[i] = copied(child)
		}
		result := array.NewData(d.DataType(), d.Len(), buffers, children, d.NullN(), d.Offset())
		if !data.IsNil(d.Dictionary()) {
			result.SetDictionary(copied(d.Dictionary()))
		}
		return result
	}
	return array.MakeFromData(copied(a.Data()))
}

// repeatedJSON has enough rows for the vector kernels.
func (s *suite) repeatedJSON(dtype arrow.DataType, rows string) arrow.Array {
	return s.json(dtype, "["+strings.Repeat(rows+",", 69)+rows+"]")
}

func setInt32(buffer, index int, value int32) func(arrow.ArrayData) {
	return func(d arrow.ArrayData) { view.As[int32](d.Buffers()[buffer].Bytes())[index] = value }
}

func shorten(buffer, size int) func(arrow.ArrayData) {
	return func(d arrow.ArrayData) {
		d.Buffers()[buffer] = memory.NewBufferBytes(arena.Copy(d.Buffers()[buffer].Bytes()[:size], true))
	}
}

// readers returns each way of reading all of a column's rows that its type has, by name.
func (s *suite) readers(col volley.Column) map[string]func() (any, error) {
	rows, dtype := col.Len(), col.DataType()
	all, order := s.json(boolean, "["+strings.Repeat("true,", rows-1)+"true]"), make([]int64, rows)
	for i := range order {
		order[i] = int64(rows - 1 - i)
	}
	table := hold(s, array.NewTableFromSlice(arrow.NewSchema([]arrow.Field{{Name: "x", Type: dtype, Nullable: true}}, nil), [][]arrow.Array{chunksOf(col)}))
	run := func(p *pipeline.Pipeline) func() (any, error) { return func() (any, error) { return p.Collect(s.ctx) } }
	from, x := pipeline.From(table), pipeline.Col("x")
	readers := map[string]func() (any, error){
		"filter":        func() (any, error) { return volley.Filter(s.ctx, col, all) },
		"take":          func() (any, error) { return volley.Take(s.ctx, col, int64Array(order)) },
		"pipeline take": run(from.Take(int64Array(order))),
	}
	if !volley.CanCast(dtype, arrow.BinaryTypes.Binary) {
		return readers
	}
	for _, to := range []arrow.DataType{arrow.BinaryTypes.LargeBinary, dictionaryOf(arrow.BinaryTypes.LargeString), textView, text} {
		if to.ID() != dtype.ID() {
			readers["cast to "+to.String()] = func() (any, error) { return volley.Cast(s.ctx, col, to) }
		}
	}
	readers["equal"] = func() (any, error) { return volley.Equal(s.ctx, col, "a") }
	readers["less"] = func() (any, error) { return volley.Less(s.ctx, col, col) }
	readers["is in"] = func() (any, error) { return volley.IsIn(s.ctx, col, "a", "b") }
	readers["max"] = func() (any, error) { return volley.Max(s.ctx, col) }
	readers["pipeline filter"] = run(from.Filter(x.Greater("a")).Aggregate(pipeline.CountRows()))
	readers["pipeline min"] = run(from.Aggregate(pipeline.Min(x)))
	readers["pipeline groups"] = run(from.GroupBy(x).Aggregate(pipeline.CountRows()))
	return readers
}

func release(result any) {
	if owned, ok := result.(volley.Data); ok && !data.IsNil(owned) {
		owned.Release()
	}
}

type specimen struct {
	dtype   arrow.DataType
	rows    string
	damages []func(arrow.ArrayData)
}

func specimens() []specimen {
	members := []arrow.Field{{Name: "n", Type: int32Type, Nullable: true}, {Name: "s", Type: text, Nullable: true}}
	const texts, lists, mixed = `"a", "longer than a view holds"`, "[1], [2, 3]", `[0, 1], [1, "a"]`
	badOffsets := []func(arrow.ArrayData){setInt32(1, 0, -1), setInt32(1, 9, 0), setInt32(1, 9, math.MaxInt32), setInt32(1, 140, 1<<20), shorten(1, 4*140)}
	badCodes := []func(arrow.ArrayData){setInt32(1, 3, 0x05050505), setInt32(1, 3, -1), shorten(1, 139)}
	inChild := func(child int, damage func(arrow.ArrayData)) func(arrow.ArrayData) {
		return func(d arrow.ArrayData) { damage(d.Children()[child]) }
	}
	return []specimen{
		{int32Type, "1, null", []func(arrow.ArrayData){shorten(0, 17), shorten(1, 4*139)}},
		{boolean, "true, null", []func(arrow.ArrayData){shorten(0, 17), shorten(1, 17)}},
		{text, texts, append(badOffsets, shorten(2, 100))},
		{textView, texts, []func(arrow.ArrayData){
			setInt32(1, 4*9, -1), setInt32(1, 4*9, 1<<20), setInt32(1, 4*9+2, -1), setInt32(1, 4*9+2, 1), setInt32(1, 4*139+2, 40),
			setInt32(1, 4*9+3, -1), setInt32(1, 4*9+3, math.MaxInt32), shorten(1, 16*139), shorten(2, 100),
		}},
		{&arrow.DictionaryType{IndexType: int32Type, ValueType: text}, texts, []func(arrow.ArrayData){setInt32(1, 9, -1), setInt32(1, 9, 2), setInt32(1, 139, math.MaxInt32), shorten(1, 4*139)}},
		{arrow.ListOf(int32Type), lists, append(badOffsets, inChild(0, shorten(1, 8)))},
		{arrow.MapOf(text, int32Type), `[], [{"key": "a", "value": 1}]`, badOffsets},
		{arrow.ListViewOf(int32Type), lists, []func(arrow.ArrayData){setInt32(1, 9, -1), setInt32(1, 9, 209), setInt32(2, 9, -1), setInt32(2, 9, math.MaxInt32), shorten(2, 4*139)}},
		{arrow.FixedSizeListOf(2, int32Type), "[1, 2], [3, 4]", []func(arrow.ArrayData){inChild(0, shorten(1, 8*139))}},
		{arrow.SparseUnionOf(members, []arrow.UnionTypeCode{0, 1}), mixed, badCodes},
		{arrow.DenseUnionOf(members, []arrow.UnionTypeCode{0, 1}), mixed, append(badCodes, setInt32(2, 9, -1), setInt32(2, 9, 70))},
		{arrow.RunEndEncodedOf(int32Type, text), texts, []func(arrow.ArrayData){inChild(0, setInt32(1, 9, 1)), inChild(0, setInt32(1, 139, 139)), inChild(0, setInt32(1, 0, -1)), inChild(1, setInt32(1, 9, 0))}},
	}
}

func TestEveryReaderRefusesEveryKindOfDamage(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.use(hostileAllocator{memory.DefaultAllocator})
		for _, specimen := range specimens() {
			for i, damage := range specimen.damages {
				sound := s.repeatedJSON(specimen.dtype, specimen.rows)
				broken := s.guarded(sound)
				inStruct, err := array.NewStructArray([]arrow.Array{broken}, []string{"x"})
				s.ok(err)
				damage(broken.Data())
				for _, col := range []volley.Column{broken, inStruct, arrow.NewChunked(specimen.dtype, []arrow.Array{sound, broken})} {
					for name, read := range s.readers(col) {
						result, err := read()
						if release(result); !errors.Is(err, arrow.ErrInvalid) {
							s.Errorf("%s of a %T, with damage %d to %s: %v", name, col, i, specimen.dtype, err)
						}
					}
				}
				arena.Reset()
			}
		}
	})
}

// Junk may be harmless, so only a panic or a stray access fails.
func TestJunkInAnyBufferStaysInsideTheBuffers(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(300, func() {
			specimen := specimens()[s.IntN(len(specimens()))]
			whole := s.guarded(s.repeatedJSON(specimen.dtype, specimen.rows))
			broken := array.NewSlice(whole, int64(s.IntN(9)), int64(whole.Len()-s.IntN(2)))
			for range 1 + s.IntN(3) {
				d := broken.Data()
				for len(d.Children()) > 0 && s.IntN(2) == 0 {
					d = d.Children()[s.IntN(len(d.Children()))]
				}
				if !data.IsNil(d.Dictionary()) && s.IntN(2) == 0 {
					d = d.Dictionary()
				}
				switch i := s.IntN(max(len(d.Buffers()), 1)); {
				case i == len(d.Buffers()) || d.Buffers()[i] == nil || d.Buffers()[i].Len() == 0:
				case s.IntN(4) == 0:
					shorten(i, s.IntN(d.Buffers()[i].Len()))(d)
				default:
					copy(d.Buffers()[i].Bytes()[s.IntN(d.Buffers()[i].Len()):], s.Junk(1+s.IntN(8)))
				}
			}
			readers := s.readers(broken)
			readers["count"] = func() (any, error) { return volley.Count(s.ctx, broken) }
			for name, read := range readers {
				result, err := read()
				_, panicked := errors.AsType[*pipeline.PanicError](err)
				if release(result); panicked || err != nil && !errors.Is(err, arrow.ErrInvalid) {
					s.Fatalf("%s of %s: %v", name, specimen.dtype, err)
				}
			}
		})
	})
}

func TestVeryDeepNestingIsRefused(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		nested := func(leaf arrow.Array, depth int) arrow.Array {
			d := leaf.Data()
			for range depth {
				offsets := memory.NewBufferBytes(view.Bytes([]int32{0, 1}))
				d = array.NewData(arrow.ListOf(d.DataType()), 1, []*memory.Buffer{nil, offsets}, []arrow.ArrayData{d}, 0, 0)
			}
			return array.MakeFromData(d)
		}
		for _, depth := range []int{data.MaxDepth - 1, data.MaxDepth + 1, 100_000} {
			col, to := nested(s.json(int32Type, "[1]"), depth), nested(s.json(int64Type, "[1]"), depth).DataType()
			readers := s.readers(col)
			readers["cast"] = func() (any, error) { return volley.Cast(s.ctx, col, to) }
			for name, read := range readers {
				result, err := read()
				if release(result); depth < data.MaxDepth {
					s.ok(err)
				} else if !errors.Is(err, arrow.ErrInvalid) || !strings.Contains(err.Error(), fmt.Sprint(data.MaxDepth)) || len(err.Error()) > 1000 {
					s.Errorf("%s at depth %d: %.1000v", name, depth, err)
				}
			}
			if _, err := volley.Sum(s.ctx, col); err == nil || depth > data.MaxDepth && len(err.Error()) > 1000 {
				s.Errorf("sum at depth %d: %.1000v", depth, err)
			}
		}
	})
}
