package dispatch

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// extremeRow is Min and Max for text and decimals.
func (c *call) extremeRow(col *column, greatest bool) (scalar.Scalar, error) {
	if err := c.onHost(col.Type); err != nil {
		return nil, err
	}
	order, better := ordererOf(col.Type, col.Type), Less<<(2*bitOf(greatest))
	bestOf := func(best []byte, rows [][]byte) []byte {
		for _, row := range rows {
			if row != nil && (best == nil || order(row, best) == better) {
				best = row
			}
		}
		return best
	}
	bests := make([][]byte, taskCount(col.Rows))
	if err := c.eachTask(col.Rows, func(c *call, task, start, end int) error {
		return c.eachContender(col, start, end, greatest, func(_ int, rows [][]byte) error {
			bests[task] = bestOf(bests[task], rows)
			return nil
		})
	}); err != nil {
		return nil, err
	}

	dtype := cmp.Or(col.logical, col.Type)
	switch best := bestOf(nil, bests); {
	case best == nil:
		return scalar.MakeNullScalar(dtype), nil
	case col.class == classDecimal:
		return decimalScalar(dtype, kernels.LoadInt256(best)), nil
	default:
		return textScalar(dtype, memory.NewBufferBytes(bytes.Clone(best))), nil
	}
}

// textScalar takes collected memory, so that the scalar needs no release.
func textScalar(dtype arrow.DataType, value *memory.Buffer) scalar.Scalar {
	switch dtype.ID() {
	case arrow.STRING:
		return scalar.NewStringScalarFromBuffer(value)
	case arrow.LARGE_STRING:
		return scalar.NewLargeStringScalarFromBuffer(value)
	case arrow.STRING_VIEW:
		return scalar.NewStringViewScalarFromBuffer(value)
	case arrow.LARGE_BINARY:
		return scalar.NewLargeBinaryScalar(value)
	case arrow.BINARY_VIEW:
		return scalar.NewBinaryViewScalar(value)
	case arrow.FIXED_SIZE_BINARY:
		return scalar.NewFixedSizeBinaryScalar(value, dtype)
	}
	return scalar.NewBinaryScalar(value, dtype)
}

// eachContender visits some of rows [start, end), at most a task, of a column of texts
// or decimals: enough that the least, or the greatest, is among them.
func (c *call) eachContender(col *column, start, end int, greatest bool, visit func(first int, rows [][]byte) error) (err error) {
	taskValid, k := c.validity(col, start, end), kernels.OrderKeying(prefixOf(col.Type))
	for p := c.pieces(start, end, shortcutRows, col, nil); p.next() && err == nil; {
		var keys []byte
		var hasKeys bool
		kind := kernels.Int64
		if col.class == classText {
			keys, kind = view.Bytes(c.textKeys(col, p.start, p.end, k)), kernels.Uint64
			hasKeys = len(keys) > 0
		} else {
			keys, hasKeys = c.words(col, p.start, p.end, 0)
		}
		if !hasKeys {
			err = c.eachRows(col, p.start, p.end, visit)
			continue
		}
		tied := c.extremeKeys(keys, bitRange(taskValid, p.start-start, p.end-start), kind, greatest)
		if len(tied) > 0 && (col.class != classText || k.IsWhole(view.As[uint64](keys)[tied[0]])) {
			err = c.eachRows(col, p.start+int(tied[0]), p.start+int(tied[0])+1, visit)
			continue
		}
		for picks := range slices.Chunk(tied, rowsAtOnce) {
			err = cmp.Or(err, visit(p.start, c.pickedTexts(0, col, p.start, picks)))
		}
	}
	return err
}

// extremeKeys returns the valid rows of a piece that have the least, or the greatest, of its 64-bit keys.
func (c *call) extremeKeys(keys, valid []byte, kind kernels.Kind, greatest bool) []uint32 {
	k, rows := &byKind[kind], len(keys)/8
	first := k.firstNumber(keys, valid)
	if first < 0 {
		return nil
	}
	ties, best := c.scratch(kernels.BitmapBytes(rows)), k.extreme(greatest).pick(c)(k.load(keys, first), keys, valid)
	c.compareValues(ties, Equal, kind, keys, c.repeated(best, 8), rows)
	return c.setRows(c.both(ties, valid), rows)
}
