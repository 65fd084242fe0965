package parquetfile

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

var errDamagedLevels = errors.New("its levels are damaged")

// levels are those of one leaf in one batch. Either kind is empty if the leaf has none.
type levels struct{ def, rep []int16 }

// assemble makes a node's array of the rows that its leaves have offered, and drops those rows.
// The levels are its first leaf's, and last until more are decoded.
func (g *rowGroup) assemble(n *node, rows int) (made arrow.ArrayData, first levels, err error) {
	conversions := n.conversions
	if n.leaf == nil {
		made, first, err = g.assembleNested(n, rows)
	} else if made, first, err = g.chunkOf[n].take(rows); n.leaf.dictionary != nil {
		conversions = conversions[slices.Index(conversions, arrow.DataType(n.leaf.dictionary))+1:]
	}
	if n.isVariant && len(conversions) == 0 {
		conversions = []arrow.DataType{n.field.Type}
	}
	if err == nil {
		made, err = g.convert(made, conversions)
	}
	return made, first, err
}

func (c *chunkReader) take(rows int) (made arrow.ArrayData, l levels, err error) {
	taken := c.spanOf(rows)
	l = levels{c.def.items()[:min(taken.levels, c.def.len())], c.rep.items()[:min(taken.levels, c.rep.len())]}
	s := slots{count: taken.levels}
	if taken.values < taken.levels {
		bits := c.group.newBits(taken.levels)
		defer bits.Release()
		found := file.ValidityBitmapInputOutput{ReadUpperBound: int64(taken.levels), ValidBits: bits.Bytes()}
		file.DefLevelsToBitmap(l.def, c.levels, &found)
		if s = newSlots(int(found.Read), int(found.NullCount), bits); s.count-s.nulls != taken.values {
			return nil, l, errDamagedLevels
		}
	}
	if c.encoder != nil {
		made, err = c.encoder.arrayOf(c, taken.values, s)
	} else {
		made, err = c.group.arrayOf(c.node, c.plain.first(taken.values), s)
	}
	c.drop(taken)
	return made, l, err
}

func (g *rowGroup) newBits(count int) *memory.Buffer {
	bits := pool.NewPaddedBuffer(g.mem, (count+7)/8)
	clear(bits.Bytes())
	return bits
}

func newSlots(count, nulls int, validity *memory.Buffer) slots {
	if nulls == 0 {
		validity = nil
	}
	return slots{count, nulls, validity}
}

func (g *rowGroup) assembleNested(n *node, rows int) (_ arrow.ArrayData, first levels, err error) {
	var children []arrow.ArrayData
	defer data.ReleaseAll(&children)
	for i, nested := range n.children {
		child, l, err := g.assemble(nested, rows)
		if err != nil {
			return nil, l, err
		}
		if children = append(children, child); i == 0 {
			first = l
		} else if child.Len() != children[0].Len() {
			return nil, l, errDamagedLevels
		}
	}
	s := slots{count: children[0].Len()}
	if n.built.ID() != arrow.STRUCT || n.levels.HasNullableValues() {
		bits := g.newBits(len(first.def))
		defer bits.Release()
		s = first.slotsOf(n.levels, bits)
	}
	if n.built.ID() == arrow.STRUCT {
		return array.NewData(n.built, s.count, s.buffers(), children, s.nulls, 0), first, nil
	}
	width := data.OffsetWidth(n.built)
	if width == 4 && children[0].Len() > math.MaxInt32 {
		return nil, first, errors.New("a row has more than 2,147,483,647 items")
	}
	if n.built.ID() == arrow.MAP && children[0].Children()[0].NullN() > 0 {
		return nil, first, errors.New("a map has a null key")
	}
	offsets := pool.NewPaddedBuffer(g.mem, (s.count+1)*width)
	defer offsets.Release()
	if width == 4 {
		findOffsets(view.As[int32](offsets.Bytes()), first, n.levels)
	} else {
		findOffsets(view.As[int64](offsets.Bytes()), first, n.levels)
	}
	return array.NewData(n.built, s.count, s.buffers(offsets), children, s.nulls, 0), first, nil
}

// slotsOf finds the rows of a list or a struct, and sets the bits of those that are not null.
func (l levels) slotsOf(of file.LevelInfo, validity *memory.Buffer) slots {
	bits, count, nulls := validity.Bytes(), 0, 0
	for i, defined := range l.def {
		if len(l.rep) > 0 && l.rep[i] > of.RepLevel || defined < of.RepeatedAncestorDefLevel {
			continue
		}
		if defined >= of.DefLevel {
			bits[count/8] |= 1 << (count % 8)
		} else {
			nulls++
		}
		count++
	}
	return newSlots(count, nulls, validity)
}

func findOffsets[O kernels.Offset](offsets []O, l levels, list file.LevelInfo) {
	row, items := 0, O(0)
	for i, defined := range l.def {
		if l.rep[i] <= list.RepLevel && defined >= list.RepeatedAncestorDefLevel {
			offsets[row] = items
			row++
		}
		if l.rep[i] <= list.RepLevel+1 && defined > list.DefLevel {
			items++
		}
	}
	offsets[row] = items
}

// convert takes an array through types that hold the same values. It releases the one that it is given.
func (g *rowGroup) convert(from arrow.ArrayData, types []arrow.DataType) (arrow.ArrayData, error) {
	if len(types) == 0 {
		return from, nil
	}
	defer from.Release()
	var to arrow.ArrayData
	switch t := types[0].(type) {
	case arrow.ExtensionType:
		relabelled := array.NewData(t, from.Len(), from.Buffers(), from.Children(), from.NullN(), from.Offset())
		if to = relabelled; !data.IsNil(from.Dictionary()) {
			relabelled.SetDictionary(from.Dictionary())
		}
	case *arrow.RunEndEncodedType:
		if t.RunEnds().ID() == arrow.INT16 && from.Len() > math.MaxInt16 {
			return nil, errors.New("a row has more items than its run ends can count")
		}
		_, width := data.LayoutOf(t.RunEnds())
		buffer := pool.NewPaddedBuffer(g.mem, width*from.Len())
		defer buffer.Release()
		resize(buffer.Bytes(), width, data.Sequence[int32](1, from.Len()))
		ends := array.NewData(t.RunEnds(), from.Len(), []*memory.Buffer{nil, buffer}, nil, 0, 0)
		defer ends.Release()
		to = array.NewData(t, from.Len(), []*memory.Buffer{nil}, []arrow.ArrayData{ends, from}, 0, 0)
	default:
		source := array.MakeFromData(from)
		defer source.Release()
		cast, err := volley.Cast(dispatch.WithConfig(g.ctx, dispatch.Config{Backend: dispatch.Go, Threads: 1}), source, t)
		if err != nil {
			return nil, err
		}
		defer cast.Release()
		to = cast.(arrow.Array).Data()
		to.Retain()
	}
	return g.convert(to, types[1:])
}
