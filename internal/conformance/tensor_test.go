package conformance

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/volley/volley"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/interop/tensor"
)

// tensors returns a sliced column whose elements count up to 99, but are misfit in null rows and in faultyRow.
func (s *suite) tensors(dtype *tensor.FixedShapeType, valid []byte, offset, rows, faultyRow int, misfit string) arrow.Array {
	size := int(dtype.StorageType().(*arrow.FixedSizeListType).Len())
	elements := make([]string, (offset+rows)*size)
	for i := range elements {
		if elements[i] = fmt.Sprint(i % 100); valid != nil && bitutil.BitIsNotSet(valid, i/size) || i == (offset+faultyRow+1)*size-1 && faultyRow >= 0 {
			elements[i] = misfit
		}
	}
	child, buffers, nulls := s.json(dtype.Element(), "["+strings.Join(elements, ",")+"]"), []*memory.Buffer{nil}, 0
	if valid != nil {
		buffers[0], nulls = memory.NewBufferBytes(valid), array.UnknownNullCount
	}
	return array.MakeFromData(array.NewData(dtype, rows, buffers, []arrow.ArrayData{child.Data()}, nulls, offset))
}

func TestTensorsAreSelectedAndCast(t *testing.T) {
	onEachBackend(t, func(s *suite) {
		s.rounds(40, func() {
			from, err := tensor.NewFixedShapeType(arrow.PrimitiveTypes.Float64, []int64{sample.Pick[int64](s.Source, 1, 3), sample.Pick[int64](s.Source, 1, 4)}, tensor.Dims{})
			s.ok(err)
			to, offset, rows := from.WithElement(arrow.PrimitiveTypes.Int8), s.IntN(10), 1+s.Rows(100)
			valid := sample.Pick(s.Source, nil, s.Bits(offset+rows))
			placed := func(host arrow.Array) volley.Column {
				if s.device == nil || s.IntN(3) == 0 {
					return host
				}
				resident, err := gpu.Upload(s.ctx, host)
				s.ok(err)
				return hold(s, resident)
			}
			source := s.tensors(from, valid, offset, rows, -1, "0.5")
			s.picks(source)

			ctx, trace := volley.WithTrace(s.ctx)
			got, err := volley.Cast(ctx, placed(source), to)
			s.ok(err)
			if resident, ok := hold(s, got).(*gpu.Array); ok {
				got, err = resident.Download(s.ctx)
				s.ok(err)
				hold(s, got)
			}
			s.hasRows(got, err, to, s.rowsOf(s.tensors(to, valid, offset, rows, -1, "0")))
			if s.device != nil && !strings.Contains(fmt.Sprint(trace.Kernels()), "@cuda") {
				s.Fatal("the cast did not run on the GPU: ", trace.Kernels())
			}

			faulty := s.IntN(rows)
			_, err = volley.Cast(s.ctx, placed(s.tensors(from, nil, offset, rows, faulty, "0.5")), to)
			if !errors.Is(err, arrow.ErrInvalid) || !strings.Contains(err.Error(), fmt.Sprintf("row %d: value 0.5", faulty)) {
				s.Fatalf("a fraction in row %d gave %v", faulty, err)
			}
		})
	})
}
