package aggregate

import (
	"math/bits"

	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
)

// A partial is one morsel's share of an aggregate.
type partial struct {
	types.Number
	found bool
}

// partialsFor returns scratch for each morsel's.
func partialsFor(c *exec.Context, rows int) []partial {
	return view.As[partial](c.Scratch(exec.MorselCount(rows) * types.SizeOf[partial]()))
}

// CPU is the Reducer of the CPU's backends.
type CPU struct{}

// CountValid implements Reducer.
func (CPU) CountValid(c *exec.Context, col *exec.Column) (int, error) { return c.CountValid(col), nil }

// Sum implements Reducer.
func (CPU) Sum(c *exec.Context, col *exec.Column) (total types.Number, err error) {
	partials := partialsFor(c, col.Rows)
	if err := exec.RunRows(c, sumJob{col, partials}, col.Rows, col.Width); err != nil {
		return total, err
	}
	if col.Family == types.Numeric && col.Kind.IsFloat() {
		return types.FloatNumber(sumPairwise(partials)), nil
	}
	for _, p := range partials {
		total.Integer = total.Integer.Add(p.Integer)
	}
	return total, nil
}

type sumJob struct {
	col      *exec.Column
	partials []partial
}

func (j sumJob) Run(c *exec.Context, morsel int) error {
	start, end := exec.MorselRange(morsel, j.col.Rows)
	j.partials[morsel].Number = sumOf(c, j.col, start, end, c.Validity(j.col, start, end))
	return nil
}

// sumOf adds rows [start, end), at most a morsel.
func sumOf(c *exec.Context, col *exec.Column, start, end int, valid []byte) (total types.Number) {
	switch {
	case col.Family == types.Boolean:
		trues := c.Both(c.Bits(col, start, end), valid)
		total = types.IntNumber(int64(c.CountBits(exec.Bitmap{Bytes: trues}, end-start)))
	case col.Kind.IsFloat():
		total = types.FloatNumber(sumFloats(c, col, start, end, valid))
	default:
		sum := isa.ByKind[col.Kind].SumInts.For(c.ISA)
		for p := c.Spans(start, end, exec.InPlace, col, nil); p.Next(); {
			total.Integer = total.Integer.Add(sum(c.Values(col, p.Start, p.End), exec.BitRange(valid, p.Start-start, p.End-start)))
		}
	}
	return total
}

// A float sum is a fixed tree over the logical rows, so its bits do not depend on
// chunks, offsets, threads or the CPU: each leaf of leafRows rows is summed in 32
// lanes, and the leaves are summed pairwise. A morsel is a whole subtree.
const (
	morselLeavesLog2 = 5
	leafRows         = exec.MorselRows >> morselLeavesLog2
)

func sumFloats(c *exec.Context, col *exec.Column, start, end int, valid []byte) float64 {
	sum := isa.ByKind[col.Kind].SumFloats.For(c.ISA)
	var pending [morselLeavesLog2 + 1]float64 // a subtree of 1<<i leaves, if bit i of leaves is set
	leaves := uint(0)
	for p := c.Spans(start, end, leafRows, col, nil); p.Next(); {
		sum(&c.Lanes, c.Values(col, p.Start, p.End), exec.BitRange(valid, p.Start-start, p.End-start))
		if p.End%leafRows == 0 || p.End == end {
			subtree, height := c.Lanes.Drain(), bits.TrailingZeros(^leaves)
			for _, sibling := range pending[:height] {
				subtree += sibling
			}
			pending[height] = subtree
			leaves++
		}
	}
	total := 0.0
	for ; leaves != 0; leaves &= leaves - 1 {
		total += pending[bits.TrailingZeros(leaves)]
	}
	return total
}

func sumPairwise(partials []partial) float64 {
	switch len(partials) {
	case 0:
		return 0
	case 1:
		return partials[0].Float
	}
	half := 1 << (bits.Len(uint(len(partials)-1)) - 1)
	return sumPairwise(partials[:half]) + sumPairwise(partials[half:])
}

// MinOrMax implements Reducer.
func (CPU) MinOrMax(c *exec.Context, col *exec.Column, greatest bool) (best types.Number, found bool, err error) {
	partials := partialsFor(c, col.Rows)
	if err := exec.RunRows(c, minOrMaxJob{col, partials, greatest}, col.Rows, col.Width); err != nil {
		return best, false, err
	}
	for _, p := range partials {
		if p.found && (!found || p.Compare(best) > 0 == greatest) {
			best, found = p.Number, true
		}
	}
	return best, found, nil
}

type minOrMaxJob struct {
	col      *exec.Column
	partials []partial
	greatest bool
}

func (j minOrMaxJob) Run(c *exec.Context, morsel int) error {
	start, end := exec.MorselRange(morsel, j.col.Rows)
	j.partials[morsel] = minOrMaxOf(c, j.col, start, end, c.Validity(j.col, start, end), j.greatest)
	return nil
}

// minOrMaxOf takes rows [start, end), at most a morsel.
func minOrMaxOf(c *exec.Context, col *exec.Column, start, end int, morselValid []byte, greatest bool) partial {
	k := &isa.ByKind[col.Kind]
	var best types.ScalarBits
	found := false
	for p := c.Spans(start, end, exec.InPlace, col, nil); p.Next(); {
		values, valid := c.Values(col, p.Start, p.End), exec.BitRange(morselValid, p.Start-start, p.End-start)
		if !found {
			// Starting from a real value means that no placeholder can leak into the result.
			row := k.FirstNumber(values, valid)
			if found = row >= 0; !found {
				continue
			}
			best = types.LoadBits(col.Kind, values, row)
		}
		best = k.MinOrMax(greatest).For(c.ISA)(best, values, valid)
	}
	return partial{types.NumberOf(col.Kind, best), found}
}
