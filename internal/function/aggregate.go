package function

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
)

// An Accumulation is a way to keep an aggregate's state. In a pipeline, functions that have
// the same one and the same operands share an accumulator, as sum and mean do.
type Accumulation struct {
	Name string
	New  func(b *Bound) Accumulator
	// Serial keeps one call to one accumulator, where a new one costs too much.
	Serial bool
}

// An Accumulator holds the state of each of one worker's groups. The one call, pipelines,
// group-by and the merging of partial aggregates all run on it.
type Accumulator interface {
	// Grow makes room for so many groups in all. A new group has had no rows.
	Grow(groups int)
	// Update adds the live rows, at most a morsel, to one group.
	Update(c *exec.Context, in Input, group uint32) error
	// UpdateGroups adds each live row to its group. There are at most exec.VectorRows, in one chunk.
	UpdateGroups(c *exec.Context, in Input, groups []uint32) error
	// Merge adds each group of another accumulator, which is not used again, to the given one of this.
	Merge(c *exec.Context, other Accumulator, into []uint32) error
	// Finish returns a column of some groups, which c owns. Goroutines may finish different Outputs at once.
	Finish(c *exec.Context, out Output, groups []uint32) (arrow.ArrayData, error)
	// Bytes counts against a pipeline's memory limit.
	Bytes() int64
	// Close gives large memory back for reuse.
	Close()
}

// A RowFinisher is an Accumulator that spares the one call an array. Row returns a group's value as
// Context.ArrayOfRows takes it, perhaps in room, which is long enough for any number.
type RowFinisher interface {
	Row(room []byte, out Output, group uint32) ([]byte, error)
}

// Input is some rows of an aggregate's operands.
type Input struct {
	Args []*exec.Column
	Rows int
	// Live has the rows that count, or is nil if all do. It lacks those where any operand is null.
	Live  []byte
	Count int // of live rows
}

// NewInput returns the rows of some columns that mask has, count in number, less their nulls. A nil mask has all.
func NewInput(c *exec.Context, args []*exec.Column, rows int, mask []byte, count int) Input {
	in := Input{args, rows, mask, count}
	for _, col := range args {
		if col.Nullable {
			in.Live, in.Count = c.Both(in.Live, c.Validity(col, 0, rows)), -1
		}
	}
	if in.Count < 0 {
		in.Count = c.CountBits(exec.Bitmap{Bytes: in.Live}, rows)
	}
	return in
}

// An Output is a column that an accumulator can give.
type Output struct {
	Form      string // which of its values, such as a sum or a mean
	Type      arrow.DataType
	NeverNull bool
	// Detail is stored in the name of a partial aggregate's first column, for BindMerge.
	Detail string
}

// Final returns the Output that is an aggregate's result.
func (b *Bound) Final() Output { return Output{Form: b.Form, Type: b.Result, NeverNull: b.NeverNull} }

// Accumulate is the one call of an aggregate. It merges morsels in order, so threads do not change the result.
func (b *Bound) Accumulate(c *exec.Context) (scalar.Scalar, error) {
	if err := b.convertColumns(c); err != nil {
		return nil, err
	}
	if b.Rows > 0 && b.Rows <= exec.MorselRows {
		only := b.Accumulation.New(b)
		only.Grow(1)
		b.columns = b.columns[:0]
		for i := range b.Args {
			b.columns = append(b.columns, b.Args[i].Col)
		}
		if err := only.Update(c, NewInput(c, b.columns, b.Rows, nil, b.Rows), 0); err != nil {
			return nil, err
		}
		return b.ScalarOf(c, only)
	}
	parts := make([]Accumulator, max(exec.MorselCount(b.Rows), 1))
	if b.Accumulation.Serial {
		parts, c.Threads = parts[:1], 1
	}
	for i := range parts { // of one group, so there is nothing for Close to give back
		parts[i] = b.Accumulation.New(b)
		parts[i].Grow(1)
	}
	err := c.EachMorsel(b.Rows, func(c *exec.Context, morsel, start, end int) (err error) {
		args := make([]*exec.Column, len(b.Args))
		for i := range args {
			if args[i], err = c.OpenRange(b.Args[i].Col, start, end); err != nil {
				return err
			}
		}
		return parts[morsel%len(parts)].Update(c, NewInput(c, args, end-start, nil, end-start), 0)
	})
	for i := 1; i < len(parts) && err == nil; i++ {
		err = parts[0].Merge(c, parts[i], []uint32{0})
	}
	if err != nil {
		return nil, err
	}
	return b.ScalarOf(c, parts[0])
}

// ScalarOf returns the result of an accumulator that has one group.
func (b *Bound) ScalarOf(c *exec.Context, a Accumulator) (scalar.Scalar, error) {
	out := b.Final()
	out.Type, c.Mem = types.Decoded(out.Type), exec.Temporaries
	if direct, ok := a.(RowFinisher); ok {
		row, err := direct.Row(c.Scratch(32), out, 0)
		if err != nil {
			return nil, err
		}
		return types.ScalarOf(out.Type, row), nil
	}
	result, err := c.Reopen(a.Finish(c, out, []uint32{0}))
	if err != nil {
		return nil, err
	}
	return c.ScalarOf(result)
}
