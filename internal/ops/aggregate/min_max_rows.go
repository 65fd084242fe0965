package aggregate

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// bestRows is the minimum or maximum of strings or decimals.
type bestRows struct {
	order    types.Orderer
	greatest bool
	bests    [][]byte // nil for a group with no valid row
	bytes    int64    // that those take
}

func (a *bestRows) Grow(groups int) {
	a.bests = append(a.bests, make([][]byte, groups-len(a.bests))...)
}
func (a *bestRows) Bytes() int64 { return a.bytes + int64(cap(a.bests))*int64(types.SizeOf[[]byte]()) }
func (a *bestRows) Close()       {}

func (a *bestRows) Update(c *exec.Context, in function.Input, group uint32) error {
	return eachContender(c, in, a.greatest, func(_ int, rows [][]byte) error {
		for _, value := range rows {
			a.offer(group, value)
		}
		return nil
	})
}

func (a *bestRows) UpdateGroups(c *exec.Context, in function.Input, groups []uint32) error {
	return eachLiveRow(c, in, 0, in.Rows, func(first int, rows [][]byte) error {
		for i, value := range rows {
			a.offer(groups[first+i], value)
		}
		return nil
	})
}

func (a *bestRows) offer(group uint32, value []byte) {
	if best := &a.bests[group]; value != nil && (*best == nil || a.order(value, *best) == types.Less<<(2*types.BitOf(a.greatest))) {
		a.bytes -= int64(cap(*best))
		if *best == nil {
			*best = bytes.Clone(value)
		} else {
			*best = append((*best)[:0], value...)
		}
		a.bytes += int64(cap(*best))
	}
}

func (a *bestRows) Merge(c *exec.Context, other function.Accumulator, into []uint32) error {
	theirs := other.(*bestRows).bests
	return eachGroup(c, into, func(from int, to uint32) { a.offer(to, theirs[from]) })
}

func (a *bestRows) Finish(c *exec.Context, out function.Output, groups []uint32) (arrow.ArrayData, error) {
	return c.ArrayOfRows(out.Type, len(groups), func(i int) ([]byte, error) { return a.bests[groups[i]], nil })
}

func (a *bestRows) Row(_ []byte, _ function.Output, group uint32) ([]byte, error) {
	return a.bests[group], nil
}

// eachLiveRow is Context.EachRows, with nil for the rows that are not live.
func eachLiveRow(c *exec.Context, in function.Input, start, end int, visit func(first int, rows [][]byte) error) error {
	return c.EachRows(in.Args[0], start, end, func(first int, rows [][]byte) error {
		exec.KeepRows(rows, exec.Bitmap{Bytes: in.Live, Offset: first})
		return visit(first, rows)
	})
}

// eachContender visits some rows of strings or decimals: enough that the least, or
// the greatest, live one is among them.
func eachContender(c *exec.Context, in function.Input, greatest bool, visit func(first int, rows [][]byte) error) (err error) {
	col, k := in.Args[0], kernels.OrderKeying(exec.PrefixOf(in.Args[0].Type))
	for p := c.Spans(0, in.Rows, exec.FastPathRows, col, nil); p.Next() && err == nil; {
		var keys []byte
		var hasKeys bool
		kind := kernels.Int64
		if col.Family == types.String {
			keys, kind = view.Bytes(c.StringKeys(col, p.Start, p.End, k)), kernels.Uint64
			hasKeys = len(keys) > 0
		} else {
			keys, hasKeys = c.Words(col, p.Start, p.End, 0)
		}
		if !hasKeys {
			err = eachLiveRow(c, in, p.Start, p.End, visit)
			continue
		}
		tied := bestKeys(c, keys, exec.BitRange(in.Live, p.Start, p.End), kind, greatest)
		if len(tied) > 0 && (col.Family != types.String || k.IsWhole(view.As[uint64](keys)[tied[0]])) {
			err = c.EachRows(col, p.Start+int(tied[0]), p.Start+int(tied[0])+1, visit)
			continue
		}
		for selected := range slices.Chunk(tied, exec.RowsAtOnce) {
			err = cmp.Or(err, visit(p.Start, c.SelectedStrings(0, col, p.Start, selected)))
		}
	}
	return err
}

// bestKeys returns the valid rows of a span that have the least, or the greatest, of its 64-bit keys.
func bestKeys(c *exec.Context, keys, valid []byte, kind kernels.Kind, greatest bool) []uint32 {
	k, rows := &isa.ByKind[kind], len(keys)/8
	first := k.FirstNumber(keys, valid)
	if first < 0 {
		return nil
	}
	ties, best := c.Scratch(kernels.BitmapBytes(rows)), k.MinOrMax(greatest).For(c.ISA)(types.LoadBits(kind, keys, first), keys, valid)
	c.CompareValues(ties, types.Equal, kind, keys, c.Repeated(best, 8), rows)
	return c.SetRows(c.Both(ties, valid), rows)
}
