package bench

import (
	"math/rand/v2"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// A draw makes the arrays of one case.
type draw struct {
	*rand.Rand
	rows, nulls int
	longText    bool
}

// values are below 100, so that no contestant's sum or cast overflows.
func (d draw) values(t arrow.DataType) arrow.Array {
	switch {
	case arrow.IsFloating(t.ID()):
		return build(t, d.rows, func(int) float64 { return 100 * d.Float64() }, d.validity())
	case t == boolean || numberBuilders[t.ID()] != nil:
		return d.wholeNumbers(t, 0, 100)
	}
	return d.built(t, d.appendValue)
}

func (d draw) wholeNumbers(t arrow.DataType, least, limit int) arrow.Array {
	if t == boolean {
		least, limit = 0, 2
	}
	return build(t, d.rows, func(int) float64 { return float64(least + d.IntN(limit-least)) }, d.validity())
}

func (d draw) validity() func(int) bool {
	if d.nulls == 0 {
		return nil
	}
	return func(int) bool { return d.IntN(100) >= d.nulls }
}

func (d draw) mask(percent float64) arrow.Array {
	return build(boolean, d.rows, func(int) float64 { return max(percent-100*d.Float64(), 0) }, nil)
}

func (d draw) randomIndices() arrow.Array {
	return build(i32, d.rows, func(int) float64 { return float64(d.IntN(d.rows)) }, nil)
}

// ascendingIndices repeat some rows and skip others, as a join's do.
func (d draw) ascendingIndices() arrow.Array {
	return build(i64, d.rows, func(row int) float64 { return float64(min(row+d.IntN(2), d.rows-1)) }, nil)
}

// scalar lies in the middle of the values.
func (d draw) scalar(t arrow.DataType) scalar.Scalar {
	var row arrow.Array
	switch d.rows, d.nulls = 1, 0; t {
	case text, textView:
		return scalar.NewStringScalar("middle")
	case money:
		row = d.values(t)
	default:
		row = d.wholeNumbers(t, 50, 51)
	}
	s, err := scalar.GetScalar(row, 0)
	if err != nil {
		panic(err) // each of these types has scalars
	}
	return s
}

// build makes an array of booleans or numbers. valid is nil if there are no nulls.
func build(t arrow.DataType, rows int, value func(row int) float64, valid func(row int) bool) arrow.Array {
	buffers, nulls := make([]*memory.Buffer, 2), 0
	if valid != nil {
		buffers[0] = buildBits(rows, valid)
		nulls = rows - bitutil.CountSetBits(buffers[0].Bytes(), 0, rows)
	}
	if t == boolean {
		buffers[1] = buildBits(rows, func(row int) bool { return value(row) != 0 })
	} else {
		buffers[1] = numberBuilders[t.ID()](rows, value)
	}
	return array.MakeFromData(array.NewData(t, rows, buffers, nil, nulls, 0))
}

var numberBuilders = map[arrow.Type]func(int, func(int) float64) *memory.Buffer{
	arrow.INT8: buildNumbers[int8], arrow.INT16: buildNumbers[int16], arrow.INT32: buildNumbers[int32], arrow.INT64: buildNumbers[int64],
	arrow.UINT8: buildNumbers[uint8], arrow.UINT16: buildNumbers[uint16], arrow.UINT32: buildNumbers[uint32], arrow.UINT64: buildNumbers[uint64],
	arrow.FLOAT32: buildNumbers[float32], arrow.FLOAT64: buildNumbers[float64], arrow.DATE32: buildNumbers[int32], arrow.TIMESTAMP: buildNumbers[int64],
}

func buildNumbers[T kernels.Number](rows int, value func(int) float64) *memory.Buffer {
	bytes := inputs.Allocate(rows * kernels.KindOf[T]().Size())
	for row, values := 0, view.As[T](bytes); row < rows; row++ {
		values[row] = T(value(row))
	}
	return memory.NewBufferBytes(bytes)
}

func buildBits(rows int, set func(int) bool) *memory.Buffer {
	bytes := inputs.Allocate(kernels.BitmapBytes(rows))
	for row := range rows {
		bitutil.SetBitTo(bytes, row, set(row))
	}
	return memory.NewBufferBytes(bytes)
}

// clusteredMask keeps and drops runs of about 500 rows in turn.
func (d draw) clusteredMask() arrow.Array {
	keeping := 1
	return build(boolean, d.rows, func(int) float64 {
		if d.IntN(500) == 0 {
			keeping ^= 1
		}
		return float64(keeping)
	}, nil)
}

// skewed returns numbers below limit that follow Zipf's law. The common ones are scattered.
func (d draw) skewed(t arrow.DataType, limit uint64) arrow.Array {
	ranks := rand.NewZipf(d.Rand, 1.2, 1, limit-1)
	return build(t, d.rows, func(int) float64 { return float64(ranks.Uint64() * 2654435761 % limit) }, d.validity())
}

// scatteredKeys returns so many different keys, far enough apart that they must be hashed.
// The first of them also gets a share of all the rows.
func (d draw) scatteredKeys(count int, hotShare float64) arrow.Array {
	return build(i64, d.rows, func(int) float64 {
		if hotShare > 0 && d.Float64() < hotShare {
			return 0
		}
		return scatteredKey(d.IntN(count))
	}, nil)
}

// scatteredKey differs for each number.
func scatteredKey(number int) float64 {
	return float64(uint64(number) * 0x9E3779B97F4A7C15 % (1 << 52))
}
