package conformance

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/internal/view"
)

// largeRows is enough for every operation on 8-byte values to use several goroutines.
const largeRows = 3<<17 + 12345

func onLargeInputs(t *testing.T, test func(s *suite)) {
	sample.Long(t, "large inputs")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	onEachBackend(t, func(s *suite) { s.rounds(1, func() { test(s) }) })
}

func TestLargeInputs(t *testing.T) {
	onLargeInputs(t, func(s *suite) {
		m, mask := s.model(int64Type, largeRows), s.model(boolean, largeRows)
		for i := range largeRows {
			m.rows[i], mask.rows[i] = s.Junk(8), boolRow(s.IntN(3) == 0)
			if i%7 == 3 {
				m.rows[i], mask.rows[i-1] = nil, nil
			}
		}
		s.checkIntegerSum(m, s.column(m))
		s.checkExtremes(m, s.column(m))
		s.checkFloatSum(s.roughen(s.model(float64Type, 2*largeRows)))
		s.checkFilter(m, mask)
		s.checkFilter(mask, mask)
		s.checkTake(m, s.indices(arrow.PrimitiveTypes.Uint32, largeRows, largeRows, false))
		s.checkTake(mask, s.indices(int64Type, largeRows, largeRows, false))
		s.checkCast(m, float64Type, castRow)
		s.checkComparison(int64Type, arrow.PrimitiveTypes.Int32, largeRows)
		s.checkArithmetic(int64Type, arrow.PrimitiveTypes.Int16, largeRows)
		s.checkLogic(largeRows)
	})
}

func int64Array(values []int64) arrow.Array {
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(view.Bytes(values))}
	return array.MakeFromData(array.NewData(int64Type, len(values), buffers, nil, 0, 0))
}

func TestTheFirstFaultIsReportedWhicheverGoroutineFindsIt(t *testing.T) {
	onLargeInputs(t, func(s *suite) {
		const first = 2<<17 - 1 // the end of one task; every later task fails at once
		values := make([]int64, 2*largeRows)
		for i := first; i < len(values); i++ {
			values[i] = 1 << 62
		}
		col, row := int64Array(values), fmt.Sprintf("row %d:", first)
		s.fails(errorOf(volley.Cast(s.ctx, col, arrow.PrimitiveTypes.Int32)), arrow.ErrInvalid, row)
		s.fails(errorOf(volley.Add(s.ctx, col, col)), arrow.ErrInvalid, row)
		s.fails(errorOf(volley.Take(s.ctx, col, col)), arrow.ErrIndex, row)
	})
}

// cancelling is a context that is cancelled once it has been asked a few times.
type cancelling struct {
	context.Context
	mu   sync.Mutex
	left int
}

func (c *cancelling) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationStopsACallUnderWay(t *testing.T) {
	onLargeInputs(t, func(s *suite) {
		col := int64Array(make([]int64, 2*largeRows))
		mask, err := volley.Equal(s.ctx, col, 0)
		s.ok(err)
		hold(s, mask)
		for _, threads := range []int{1, 4} {
			for checks := range 2 {
				soon := func() context.Context { return &cancelling{Context: volley.WithThreads(s.ctx, threads), left: checks} }
				s.fails(errorOf(volley.Sum(soon(), col)), context.Canceled)
				s.fails(errorOf(volley.Max(soon(), col)), context.Canceled)
				s.fails(errorOf(volley.Filter(soon(), col, mask)), context.Canceled)
				s.fails(errorOf(volley.Take(soon(), col, col)), context.Canceled)
				s.fails(errorOf(volley.Cast(soon(), col, float64Type)), context.Canceled)
				s.fails(errorOf(volley.Less(soon(), col, 1)), context.Canceled)
				s.fails(errorOf(volley.Add(soon(), col, 1)), context.Canceled)
				s.fails(errorOf(volley.And(soon(), mask, mask)), context.Canceled)
			}
		}
	})
}
