package conformance

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/kernels"
)

var numberTypes = []arrow.DataType{
	arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64,
	arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64,
	arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64,
}

var (
	boolean          = arrow.FixedWidthTypes.Boolean
	int64Type        = arrow.PrimitiveTypes.Int64
	float64Type      = arrow.PrimitiveTypes.Float64
	booleanAndNumber = append([]arrow.DataType{boolean}, numberTypes...)
)

// temporalFamilies groups the types that can be compared with each other.
var temporalFamilies = [][]arrow.DataType{
	{
		arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Date64,
		arrow.FixedWidthTypes.Timestamp_s, arrow.FixedWidthTypes.Timestamp_ms, arrow.FixedWidthTypes.Timestamp_ns,
	},
	{arrow.FixedWidthTypes.Time32s, arrow.FixedWidthTypes.Time32ms, arrow.FixedWidthTypes.Time64us},
	{arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_us, arrow.FixedWidthTypes.Duration_ns},
}

// A model is a column as plain rows: each its bytes, or nil for null. A boolean is one byte.
type model struct {
	dtype arrow.DataType
	rows  [][]byte
}

func widthOf(dtype arrow.DataType) int {
	if extension, ok := dtype.(arrow.ExtensionType); ok {
		dtype = extension.StorageType()
	}
	return (dtype.(arrow.FixedWidthDataType).BitWidth() + 7) / 8
}

// kindOf returns how a boolean, numeric or temporal type is stored in a model.
func kindOf(dtype arrow.DataType) kernels.Kind {
	for kind, number := range numberTypes {
		if dtype.ID() == number.ID() {
			return kernels.Kind(kind)
		}
	}
	return map[int]kernels.Kind{1: kernels.Uint8, 4: kernels.Int32, 8: kernels.Int64}[widthOf(dtype)]
}

// tickOf returns the nanoseconds in a temporal type's unit, and 1 for other types.
func tickOf(dtype arrow.DataType) *big.Float {
	tick := time.Nanosecond
	switch t := dtype.(type) {
	case *arrow.Date32Type:
		tick = 24 * time.Hour
	case *arrow.Date64Type:
		tick = time.Millisecond
	case arrow.TemporalWithUnit:
		tick = t.TimeUnit().Multiplier()
	}
	return exact().SetInt64(int64(tick))
}

// exact returns a number with room for any sum or product in these tests.
func exact() *big.Float { return new(big.Float).SetPrec(2400) }

// decode returns a row's true value, or nil for NaN.
func decode(dtype arrow.DataType, row []byte) *big.Float {
	kind := kindOf(dtype)
	var word [8]byte
	copy(word[:], row)
	bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*kind.Size()
	switch {
	case kind.IsSigned():
		return exact().SetInt64(int64(bits) << spare >> spare)
	case !kind.IsFloat():
		return exact().SetUint64(bits)
	}
	if v := floatOf(row); !math.IsNaN(v) {
		return exact().SetFloat64(v)
	}
	return nil
}

func floatOf(row []byte) float64 {
	if len(row) == 4 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(row)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(row))
}

func floatRow(dtype arrow.DataType, v float64) []byte {
	if dtype.ID() == arrow.FLOAT32 {
		return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(v)))
	}
	return binary.LittleEndian.AppendUint64(nil, math.Float64bits(v))
}

func boolRow(v bool) []byte {
	if v {
		return []byte{1}
	}
	return []byte{0}
}

// encode returns v as a row, rounded as a cast rounds, and whether that kept its
// value. The row is nil if v is out of range.
func encode(dtype arrow.DataType, v *big.Float) (row []byte, unchanged bool) {
	kind := kindOf(dtype)
	switch {
	case kind.IsFloat() && v == nil:
		return floatRow(dtype, math.NaN()), true
	case kind.IsFloat():
		nearest, accuracy := v.Float64()
		if kind == kernels.Float32 {
			var narrow float32
			narrow, accuracy = v.Float32()
			nearest = float64(narrow)
		}
		if math.IsInf(nearest, 0) && !v.IsInf() {
			return nil, false
		}
		return floatRow(dtype, nearest), accuracy == big.Exact
	case v == nil || v.IsInf():
		return nil, false
	}
	whole, _ := v.Int(nil)
	magnitude := whole
	if whole.Sign() < 0 {
		magnitude = new(big.Int).Not(whole)
	}
	if magnitude.BitLen() > kind.MagnitudeBits() || whole.Sign() < 0 && !kind.IsSigned() {
		return nil, false
	}
	bits := whole.Uint64()
	if whole.Sign() < 0 {
		bits = uint64(whole.Int64())
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:kind.Size()], v.IsInt()
}

func sameRow(dtype arrow.DataType, a, b []byte) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	isFloat := dtype.ID() == arrow.FLOAT32 || dtype.ID() == arrow.FLOAT64
	return bytes.Equal(a, b) || isFloat && math.IsNaN(floatOf(a)) && math.IsNaN(floatOf(b))
}

func show(row []byte) string {
	if row == nil {
		return "null"
	}
	return fmt.Sprintf("%x", row)
}

// repeat returns a model of one row, many times.
func repeat(dtype arrow.DataType, row []byte, rows int) model {
	m := model{dtype, make([][]byte, rows)}
	for i := range m.rows {
		m.rows[i] = row
	}
	return m
}
