//go:build cgo

package foreign

import (
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/interop/cabi"
)

type callerFunc func() bool

func (callerFunc) MayCancel() bool { return true }
func (f callerFunc) Cancels() bool { return f() }

func oneNumber(mem memory.Allocator) arrow.Array {
	builder := array.NewInt64Builder(mem)
	defer builder.Release()
	builder.Append(1)
	return builder.NewArray()
}

func TestACancelledCallLeavesABlockedStreamAndClosesItLater(t *testing.T) {
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	blocked, resumed, closed := make(chan struct{}), make(chan struct{}), make(chan struct{})
	v := ofStream(cabi.Stream{Field: arrow.Field{Type: arrow.PrimitiveTypes.Int64}, Close: func() { close(closed) }, Next: func() (volley.Data, error) {
		close(blocked)
		<-resumed
		return oneNumber(mem), nil
	}}, unknownWork, nil)
	ctx := WithCaller(t.Context(), callerFunc(func() bool { <-blocked; return true }))
	if _, err := Call(ctx, "sum", []*Value{v}); !errors.Is(err, ErrCancelled) || v.Describe().Rows != -1 {
		t.Fatal(err, v.Describe())
	}
	close(resumed)
	<-closed
	if _, err := Call(t.Context(), "sum", []*Value{v}); err == nil {
		t.Error("the rows that had been read were taken for all")
	}
	v.Release()
	mem.AssertSize(t, 0)
}

func TestOnlyLongCallsAskTheCaller(t *testing.T) {
	ctx := WithCaller(t.Context(), callerFunc(func() bool { return true }))
	for rows, want := range map[int]error{1000: nil, briefWork + 1: ErrCancelled} {
		v, _ := Of(array.NewNull(rows), nil)
		if _, err := Call(ctx, "count", []*Value{v}); !errors.Is(err, want) {
			t.Errorf("%d rows: %v", rows, err)
		}
	}
}
