package aggregate

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/prefetch"
)

// The forms in which the accumulators of this package finish. A GPU has the same.
const (
	FormRows  = "rows"  // the number of valid rows
	FormValue = "value" // the sum, minimum or maximum; null with no valid row
	FormTally = "tally" // the sum; zero with no valid row
	FormMean  = "mean"
)

// totals is the part of an accumulator that has a kernels.Total for each group.
type totals struct{ all []kernels.Total }

func (t *totals) Grow(groups int) { t.all = pool.Grown(t.all, groups) }
func (t *totals) Bytes() int64    { return int64(cap(t.all)) * int64(types.SizeOf[kernels.Total]()) }
func (t *totals) Close()          { pool.Recycle(t.all) }

// inCache visits ranges of rows, once their groups' totals are in cache.
func (t *totals) inCache(groups []uint32, visit func(start, end int)) {
	const cachedTotals = 1 << 15
	if len(t.all) <= cachedTotals {
		visit(0, len(groups))
		return
	}
	for start := 0; start < len(groups); start += prefetch.Rows {
		prefetch.Ahead(t.all, groups, start)
		visit(start, min(start+prefetch.Rows, len(groups)))
	}
}

// finish makes a column of what value returns for each group that has a result. room is long enough for any number.
func (t *totals) finish(c *exec.Context, out function.Output, groups []uint32, value func(room []byte, group uint32) ([]byte, error)) (arrow.ArrayData, error) {
	room := c.Scratch(32)
	return c.ArrayOfRows(out.Type, len(groups), func(i int) ([]byte, error) {
		switch count := t.all[groups[i]].Count; {
		case out.Form == FormRows:
			types.Store(room, count)
			return room, nil
		case count == 0 && out.Form != FormTally:
			return nil, nil
		}
		return value(room, groups[i])
	})
}

// eachGroup visits each group of another accumulator, and the one that it is merged into.
func eachGroup(c *exec.Context, into []uint32, merge func(from int, to uint32)) error {
	for start := 0; start < len(into); start += exec.VectorRows {
		if err := c.Ctx.Err(); err != nil {
			return err
		}
		for from, to := range into[start:min(start+exec.VectorRows, len(into))] {
			merge(start+from, to)
		}
	}
	return nil
}

// liveWords returns the group of each live row, and its first operand's value in 64 bits.
func liveWords(c *exec.Context, in function.Input, groups []uint32) ([]uint32, []uint64) {
	values := c.Widened(in.Args[0], 0, in.Rows)
	if in.Live == nil {
		return groups, values
	}
	return exec.Filtered(c, groups, in.Live), exec.Filtered(c, values, in.Live)
}

func notFromPartial(state arrow.DataType) error {
	return fmt.Errorf("%w: Partial does not give it as %s", arrow.ErrType, state)
}

// asItIs is the Partial of an aggregate whose result is its state.
func asItIs(b *function.Bound) []function.Output { return []function.Output{b.Final()} }
