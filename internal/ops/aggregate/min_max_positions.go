package aggregate

import (
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/selection"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
)

// bestPositions is the minimum or maximum of an ordered dictionary. Each group's Total has the code of its best value.
type bestPositions struct {
	totals
	order    *selection.Order
	greatest bool
	// postponed has the group and code of each value that could not yet be compared with the group's best.
	postponed map[[2]uint32]struct{}
	decided   func() error
}

func newPositions(b *function.Bound) function.Accumulator {
	a := &bestPositions{order: selection.NewOrder(types.Ordered(b.Args[0].Type), cast.To), greatest: b.State.(bool), postponed: map[[2]uint32]struct{}{}}
	a.decided = sync.OnceValue(func() error {
		_, err := a.order.Total()
		for pair := range a.postponed {
			a.offer(pair[0], pair[1])
		}
		return err
	})
	return a
}

func (a *bestPositions) Bytes() int64 {
	const postponedBytes = 24
	return a.totals.Bytes() + postponedBytes*int64(len(a.postponed))
}

func (a *bestPositions) Update(c *exec.Context, in function.Input, group uint32) error {
	return a.add(c, in, func(int) uint32 { return group })
}

func (a *bestPositions) UpdateGroups(c *exec.Context, in function.Input, groups []uint32) error {
	return a.add(c, in, func(row int) uint32 { return groups[row] })
}

func (a *bestPositions) add(c *exec.Context, in function.Input, groupOf func(row int) uint32) error {
	inner := c.Inner()
	defer inner.End()
	codes, err := a.order.CodesOf(inner, in.Args[0])
	if err == nil {
		_, err = a.order.Ranked()
	}
	for row := 0; row < in.Rows && err == nil; row++ {
		if codes[row] != selection.NoCode && (in.Live == nil || kernels.Bit(in.Live, row)) {
			a.offer(groupOf(row), codes[row])
		}
	}
	return err
}

func (a *bestPositions) offer(group, code uint32) {
	total, positions := &a.all[group], a.order.Certain
	switch best := uint32(total.Low); {
	case total.Count == 0:
		total.Low, total.Count = uint64(code), 1
	case code == best:
	case max(code, best) >= uint32(len(positions)):
		a.postponed[[2]uint32{group, code}] = struct{}{}
	case positions[code] > positions[best] == a.greatest:
		total.Low = uint64(code)
	}
}

func (a *bestPositions) Merge(c *exec.Context, other function.Accumulator, into []uint32) error {
	theirs := other.(*bestPositions)
	codes := a.order.Merge(theirs.order)
	if _, err := a.order.Ranked(); err != nil {
		return err
	}
	for pair := range theirs.postponed {
		a.offer(into[pair[0]], codes[pair[1]])
	}
	return eachGroup(c, into, func(from int, to uint32) {
		if theirs.all[from].Count > 0 {
			a.offer(to, codes[theirs.all[from].Low])
		}
	})
}

// Finish gives a dictionary of all the values that are known, or else plain values.
func (a *bestPositions) Finish(c *exec.Context, out function.Output, groups []uint32) (arrow.ArrayData, error) {
	if err := a.decided(); err != nil {
		return nil, err
	}
	if out.Type.ID() != arrow.DICTIONARY {
		return a.finish(c, out, groups, func(_ []byte, group uint32) ([]byte, error) {
			return append(exec.EmptyRow, a.order.Values[a.all[group].Low]...), nil
		})
	}
	codes := make([]uint32, len(groups))
	for i, group := range groups {
		if codes[i] = selection.NoCode; a.all[group].Count > 0 {
			codes[i] = uint32(a.all[group].Low)
		}
	}
	return a.order.Encode(c, codes, out.Type)
}
