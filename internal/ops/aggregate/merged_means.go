package aggregate

import (
	"cmp"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
)

var mergingMeans = function.Accumulation{Name: "merge of means", New: func(b *function.Bound) function.Accumulator {
	return &mergedMeans{newSums(&b.Args[0]), newSums(&b.Args[1])}
}}

// mergedMeans adds up the sums and the rows of partial means.
type mergedMeans [2]*sums

func (a *mergedMeans) Grow(groups int) { a[0].Grow(groups); a[1].Grow(groups) }
func (a *mergedMeans) Bytes() int64    { return a[0].Bytes() + a[1].Bytes() }
func (a *mergedMeans) Close()          { a[0].Close(); a[1].Close() }

var errNoRows = data.Invalid("a partial sum has no rows, or too many")

// rowsOf returns the input of the second sum.
func rowsOf(c *exec.Context, in function.Input) (function.Input, error) {
	if in.Args = in.Args[1:]; c.CountValid(in.Args[0]) < in.Rows {
		return in, errNoRows
	}
	return in, nil
}

func (a *mergedMeans) Update(c *exec.Context, in function.Input, group uint32) error {
	rows, err := rowsOf(c, in)
	return cmp.Or(err, a[0].Update(c, in, group), a[1].Update(c, rows, group))
}

func (a *mergedMeans) UpdateGroups(c *exec.Context, in function.Input, groups []uint32) error {
	rows, err := rowsOf(c, in)
	return cmp.Or(err, a[0].UpdateGroups(c, in, groups), a[1].UpdateGroups(c, rows, groups))
}

func (a *mergedMeans) Merge(c *exec.Context, other function.Accumulator, into []uint32) error {
	theirs := other.(*mergedMeans)
	return cmp.Or(a[0].Merge(c, theirs[0], into), a[1].Merge(c, theirs[1], into))
}

func (a *mergedMeans) Finish(c *exec.Context, out function.Output, groups []uint32) (arrow.ArrayData, error) {
	switch out.Form {
	case FormValue:
		return a[0].Finish(c, out, groups)
	case FormRows:
		out.Form = FormTally
		return a[1].Finish(c, out, groups)
	}
	return a[0].finish(c, out, groups, func(room []byte, group uint32) ([]byte, error) {
		count, fits := a[1].all[group].Integer().Int64()
		if !fits || count <= 0 {
			return nil, errNoRows
		}
		return room, a[0].storeMean(room, group, count)
	})
}
