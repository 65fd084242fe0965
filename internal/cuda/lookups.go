package cuda

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/group"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// The CPU computes an expression of one dictionary column on the dictionary's values, once for each
// dictionary, and each row looks its result up. So such an expression may have any function, and work on text.

// lookedUp tells which nodes are such expressions. One that can fail is not, since a value that fails may be in no row.
type lookedUp struct {
	dictionaries program.Dictionaries
	known        map[*program.Node]bool
}

func newLookedUp() lookedUp { return lookedUp{program.Dictionaries{}, map[*program.Node]bool{}} }

func (l lookedUp) isLookedUp(n *program.Node) bool {
	is, known := l.known[n]
	if !known {
		root := l.dictionaries.Of(n)
		is = root != nil && root.Op == program.Input && !n.CanFail &&
			!slices.ContainsFunc(n.Args, func(arg *program.Node) bool { return arg.Op != program.Literal && !l.isLookedUp(arg) })
		l.known[n] = is
	}
	return is
}

// A lookup is a node's table for the last dictionary. If rows can be null, their result follows the values'.
type lookup struct {
	dictionary, table kept
	servesNulls       bool
}

type lookupKey struct {
	node    *program.Node
	encoder *group.Encoder
}

// lookUp returns a node's value or, given an encoder, its code, which is never null.
func (f *fusion) lookUp(n *program.Node, encoder *group.Encoder) value {
	root, dtype := f.pass.worker.dictionaries.Of(n), types.Decoded(n.Type)
	if encoder != nil {
		dtype = arrow.PrimitiveTypes.Uint32
	}
	l, column := f.pass.worker.lookups[lookupKey{n, encoder}], f.pass.input(root)
	if l == nil {
		l = new(lookup)
		f.pass.worker.lookups[lookupKey{n, encoder}] = l
	}
	dictionary := column.Parts().Dictionary
	if dictionary != l.dictionary.array || column.Nullable() && !l.servesNulls {
		f.c.Work.Fail(l.learn(f.c, n, root, encoder, dictionary, column.Nullable() || dictionary.Len() == 0))
	}
	if f.c.Work.Err() != nil {
		return f.literal(dtype, nil)
	}

	place, known := f.places[root]
	if !known {
		indexType := root.Type.(*arrow.DictionaryType).IndexType
		index := f.load(indexType, residentOf(column))
		place = f.Select(index.valid, f.as(index.regs[0], kindOf(indexType), kernels.Int64), f.Argument(uint64(dictionary.Len())))
		f.places[root] = place
	}
	table, v := residentOf(l.table.array), value{valid: ptx.True}
	if table.valid != (device.Bits{}) {
		v.valid = f.GatherBit(f.address(table.valid.Ptr), place)
	}
	if width := device.ValueWidth(dtype); isBoolean(dtype) {
		v.regs = []ptx.Reg{f.GatherBit(f.address(table.bits.Ptr), place)}
	} else if isComputable(dtype) {
		v.regs = f.Gather(f.Offset(f.address(table.values), place, width), width)
	}
	return v
}

func (l *lookup) learn(c *exec.Context, n, root *program.Node, encoder *group.Encoder, dictionary *device.Array, servesNulls bool) error {
	values := c.Work.OnHost(dictionary)
	if values == nil {
		return c.Work.Err()
	}
	col, err := c.Open(values)
	if err == nil && servesNulls {
		col, err = withNull(c, col)
	}
	if err == nil {
		col, err = n.EvaluateFrom(c, nil, root, col)
	}
	if err == nil && encoder != nil {
		col, err = encoder.EncodeAll(c, col)
	}
	if err != nil {
		return err
	}
	if !isComputable(col.Type) { // only the validity is read
		bits := c.NewBitmapOutput(col.Rows, true)
		c.CopyValidity(bits.Valid, col)
		col = c.AsColumn(&bits, arrow.FixedWidthTypes.Boolean)
	}
	table, err := c.Work.Upload(&col.Host)
	if err == nil {
		dictionary.Retain()
		l.dictionary.hold(dictionary)
		l.table.hold(table)
		l.servesNulls = servesNulls
	}
	return err
}

// withNull returns a column of one chunk that has a null after the others.
func withNull(c *exec.Context, col *exec.Column) (*exec.Column, error) {
	null, err := selection.AllNull(c, col.Type, 1)
	if err == nil {
		err = col.Add(null, 0, 1)
	}
	if err != nil {
		return nil, err
	}
	return selection.OneChunk(c, col)
}
