package csvfile

import (
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/scan"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// A Column says how to read one. In one from [Evidence], a cell that could have led to
// another type is a [TypeError], even though it converts.
type Column struct {
	Type       arrow.DataType
	isInferred bool
	traits     traits // from which it was
}

// A TypeError is a cell that is not of its column's type.
type TypeError struct {
	Line         int64
	Column, Cell string
	Type         arrow.DataType

	better arrow.DataType // which suits that cell too
}

func (e *TypeError) Error() string {
	better := e.better
	if better == nil {
		better = arrow.BinaryTypes.String
	}
	spelled := better.String()
	if decimal, ok := better.(arrow.DecimalType); ok {
		spelled = fmt.Sprintf("'decimal(%d,%d)'", decimal.GetPrecision(), decimal.GetScale())
	} else if better.ID() == arrow.TIMESTAMP || better.ID() == arrow.TIME64 {
		spelled = "'" + spelled + "'"
	}
	return fmt.Sprintf("%v: line %d: column %q has %.60q, which does not suit its type, %s; pass --type %s=%s", arrow.ErrInvalid, e.Line, e.Column, e.Cell, e.Type, e.Column, spelled)
}

func (e *TypeError) Unwrap() error { return arrow.ErrInvalid }

// Scan reads the wanted columns, each as given.
func (f *File) Scan(s *scan.Scan, columns []Column) error {
	for _, message := range f.notices {
		s.Notice(message)
	}
	config := dispatch.ConfigOf(s.Ctx)
	config.Threads = 1
	casting := *s
	casting.Ctx = exec.WithAllocator(dispatch.WithConfig(s.Ctx, config), s.Mem)
	return f.eachChunk(s, func(c *chunk, emit func([]arrow.Array, int) error) error {
		reader := newCellReader(f)
		return f.withCells(c, s.Columns, s.Notice, func(split *splitter, cells [][]cell, rows int) (err error) {
			arrays := make([]arrow.Array, len(cells))
			for i := range arrays {
				column := conversion{reader, split, columns[i], columns[i].traits.verdict(), f.Names[s.Columns[i]], cells[i]}
				if arrays[i], err = column.convert(&casting); err != nil {
					return err
				}
				defer arrays[i].Release()
			}
			return emit(arrays, rows)
		})
	})
}

func (f *File) eachChunk(s *scan.Scan, work func(c *chunk, emit func([]arrow.Array, int) error) error) error {
	for {
		c, err := f.nextChunk()
		if c == nil {
			return err
		}
		if err := s.Start(int64(len(c.text)), func(emit func([]arrow.Array, int) error) error {
			defer c.buffer.Release()
			if err := s.Ctx.Err(); err != nil {
				return err
			}
			return work(c, emit)
		}); err != nil {
			return err
		}
	}
}

// withCells visits the rows of a chunk, in one batch unless they are very many.
func (f *File) withCells(c *chunk, columns []int, notice func(string), visit func(s *splitter, cells [][]cell, rows int) error) error {
	c, err := f.withoutFooter(*c)
	if err == nil {
		err = f.checkDecoded(c, notice)
	}
	if err != nil {
		return err
	}
	s, err := newSplitter(c, f.chunks.delimiter)
	if err != nil {
		return err
	}
	defer s.release()
	for more := true; more; more = s.at < len(s.text) {
		cells, rows, err := s.split(f, columns)
		if s.hasSkipped {
			notice("rows that are only delimiters are left out; --keep-empty-rows reads them as nulls")
		}
		if err == nil {
			err = visit(s, cells, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A conversion makes an array of one column's cells.
type conversion struct {
	r *cellReader
	s *splitter
	Column
	verdict verdict // if it is inferred
	name    string
	cells   []cell
}

func (c *conversion) traitsWith(row int) traits {
	return c.traits.merge(c.r.traitsOf(c.s, row, c.cells[row], c.traits.kinds))
}

// suits reports a cell that leaves the verdict as it is, or makes it certain. Any number of such cells then do so together.
func (c *conversion) suits(row int) bool {
	with := c.traitsWith(row).verdict()
	return with == c.verdict || with.form == formText && c.verdict.form > formText
}

func (c *conversion) wrong(row int) error {
	err := &TypeError{Line: c.s.lineOf(int(c.cells[row].start)), Column: c.name, Cell: string(c.s.bytes(c.cells[row])), Type: c.Type}
	if c.isInferred {
		err.better = c.traitsWith(row).verdict().dataType()
	}
	return err
}

// An outline is a range of first bytes and of lengths.
type outline struct {
	low, high   byte
	least, most int
}

func (o *outline) has(value []byte) bool {
	return len(value) >= o.least && len(value) <= o.most && value[0]-o.low <= o.high-o.low
}

// plainOutline spares most cells a call of suits: one that has it, once respelled, suits if it converts.
func (c *conversion) plainOutline() outline {
	switch form := c.verdict.form; {
	case form == formDate:
		return outline{'0', '9', len(time.DateOnly), len(time.DateOnly)}
	case form >= formMicroseconds && form <= formZonedNanoseconds:
		return outline{'0', '9', 1, math.MaxInt}
	case c.r.DateLayout != "": // which could make a date of any cell
	case form == formInt:
		return outline{'1', '9', 1, math.MaxInt}
	case form == formBool:
		return outline{'A', 'z', 1, math.MaxInt}
	case form == formTime:
		return outline{'0', '9', 1, math.MaxInt}
	}
	return outline{least: math.MaxInt}
}

func (c *conversion) convert(scanning *scan.Scan) (arrow.Array, error) {
	var mem memory.Allocator = chunkPool
	switch c.Type.ID() {
	case arrow.FLOAT64:
		return c.floats(scanning.Mem)
	case arrow.STRING:
		mem = scanning.Mem
	}
	gathered, err := c.gather(mem)
	if err != nil {
		return nil, err
	}
	defer gathered.Release()
	switch {
	case c.Type.ID() == arrow.NULL && gathered.NullN() == len(c.cells):
		return array.NewNull(len(c.cells)), nil
	case c.Type.ID() == arrow.NULL:
		return nil, c.wrong(slices.IndexFunc(c.cells, func(one cell) bool { return !c.r.isNull(c.s.bytes(one)) }))
	case holdsStrings(c.Type) && scan.Validate(gathered.Data().(*array.Data)) != nil:
		row := slices.IndexFunc(c.cells, func(one cell) bool { return !utf8.Valid(c.s.bytes(one)) })
		return nil, notUTF8(c.s.lineOf(int(c.cells[row].start)))
	}
	cast, err := volley.Cast(scanning.Ctx, gathered, c.Type, volley.NullOnError())
	if err != nil {
		return nil, err
	}
	values := cast.(arrow.Array)
	for row := 0; values.NullN() > gathered.NullN(); row++ {
		if values.IsNull(row) && gathered.IsValid(row) {
			values.Release()
			return nil, c.wrong(row)
		}
	}
	return values, nil
}

func holdsStrings(dtype arrow.DataType) bool {
	if encoded, ok := dtype.(*arrow.DictionaryType); ok {
		dtype = encoded.ValueType
	}
	return types.IsStrings(dtype)
}

// newBuffers returns a validity bitmap with every row valid, and room for values.
func newBuffers(mem memory.Allocator, rows, valueBytes int) []*memory.Buffer {
	valid := pool.NewPaddedBuffer(mem, kernels.BitmapBytes(rows))
	memory.Set(valid.Bytes(), 0xFF)
	kernels.ClearTrailingBits(valid.Bytes(), rows)
	return []*memory.Buffer{valid, pool.NewPaddedBuffer(mem, valueBytes), nil}
}

// floats needs each value beside its cell, to tell whether it has lost digits.
func (c *conversion) floats(mem memory.Allocator) (arrow.Array, error) {
	buffers := newBuffers(mem, len(c.cells), 8*len(c.cells))[:2]
	defer memory.ReleaseBuffers(buffers)
	r, values, nulls := c.r, view.As[float64](buffers[1].Bytes()), 0
	mayBePlain := r.DateLayout == "" && (c.traits.kinds&kindPoint != 0 || c.s.delimiter != ';' && !c.s.hasCommasInCells())
	for row, one := range c.cells {
		value := c.s.bytes(one)
		if r.isNull(value) {
			bitutil.ClearBit(buffers[0].Bytes(), row)
			values[row], nulls = 0, nulls+1
			continue
		}
		value = r.respelled(value, true, false)
		v, ok := text.ParseFloat[float64](value)
		if values[row] = v; !ok || c.isInferred && (!mayBePlain || !isOrdinaryFloat(value, v)) && !c.suits(row) {
			return nil, c.wrong(row)
		}
	}
	return data.NewArray(c.Type, len(c.cells), nulls, buffers), nil
}

// gather returns the cells as strings, spelled for a cast.
func (c *conversion) gather(mem memory.Allocator) (arrow.Array, error) {
	id, asText := c.Type.ID(), holdsStrings(c.Type)
	asNumber := arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id)
	asDate := types.InfoOf(c.Type).Family == types.Instant
	buffers := newBuffers(mem, len(c.cells), 4*len(c.cells)+4)
	defer memory.ReleaseBuffers(buffers)
	r, s, offsets, nulls := c.r, c.s, view.As[int32](buffers[1].Bytes()), 0
	checks := c.isInferred && c.verdict.form != formText
	plain, asInt := c.plainOutline(), c.verdict.form == formInt && r.DateLayout == ""
	offsets[0], s.concatenated = 0, s.concatenated[:0]
	for row, one := range c.cells {
		value, isSure := s.bytes(one), !checks
		if r.isNull(value) && (!asText || r.isNullText(one)) {
			bitutil.ClearBit(buffers[0].Bytes(), row)
			nulls, isSure = nulls+1, isSure || id != arrow.NULL || !one.isQuoted
		} else {
			value = r.respelled(value, asNumber, asDate)
			s.concatenated, isSure = append(s.concatenated, value...), isSure || plain.has(value) || asInt && startsPlainly(value)
		}
		if offsets[row+1] = int32(len(s.concatenated)); !isSure && !c.suits(row) {
			return nil, c.wrong(row)
		}
	}
	buffers[2] = pool.NewPaddedBuffer(mem, len(s.concatenated))
	copy(buffers[2].Bytes(), s.concatenated)
	return data.NewArray(arrow.BinaryTypes.String, len(c.cells), nulls, buffers), nil
}
