package exec

import (
	"fmt"
	"math/big"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// An Operand is a column or a scalar.
type Operand struct {
	Type arrow.DataType // in which the kernel gets it
	types.Info

	Col    *Column        // nil for a scalar
	Given  arrow.DataType // the type in which a column comes. If Type is another, the caller converts it
	Rounds bool           // that conversion may round

	Value   types.Number  // a scalar's, in ticks; for a boolean, 0 or 1
	Bytes   []byte        // or its string, or its digits as 32 bytes
	Nested  scalar.Scalar // or, if its family is Other, the scalar itself
	Null    bool
	Literal bool // a Go value, whose type yields to the column's

	// StageAs sets how loops get the operand: a column through Conversion, a scalar as Bits.
	Conversion Conversion
	Bits       types.ScalarBits
}

// SetType changes an operand's type, and nothing else.
func (o *Operand) SetType(dtype arrow.DataType) { o.Type, o.Info = dtype, types.InfoOf(dtype) }

// IsUntyped reports an operand of type null.
func (o *Operand) IsUntyped() bool { return o.Family == types.Other && o.Type.ID() == arrow.NULL }

// SetColumn makes the operand a column, in the type that it has.
func (o *Operand) SetColumn(col *Column) {
	*o = Operand{}
	o.Col, o.Type, o.Given, o.Info = col, col.Type, col.Type, col.Info
}

// SetRow makes the operand a scalar, from what RowBytes gives.
func (o *Operand) SetRow(dtype arrow.DataType, row []byte) {
	*o = Operand{Type: dtype, Info: types.InfoOf(dtype), Bytes: row, Null: row == nil}
	if o.HasKind() && row != nil {
		o.Value = types.LoadNumber(o.Kind, row, 0)
	} else if o.Family == types.Boolean && row != nil {
		o.Value = types.BoolNumber(row[0] != 0)
	}
}

func (c *Context) OpenOperand(o *Operand, source any) error {
	if *o = (Operand{}); data.IsNil(source) {
		return fmt.Errorf("%w: an operand is nil", arrow.ErrType)
	}
	switch source := source.(type) {
	case data.Column:
		col, err := c.Open(source)
		o.Col, o.Type, o.Given, o.Info = col, col.Type, col.Type, col.Info
		return err
	case scalar.Scalar:
		if err := o.setScalar(source); err != nil {
			return err
		}
	case string:
		o.Type, o.Bytes, o.Literal = arrow.BinaryTypes.String, []byte(source), true
	case []byte:
		o.Type, o.Bytes, o.Literal = arrow.BinaryTypes.Binary, source, true
	default:
		if o.Type, o.Value = types.LiteralValue(source); o.Type == nil {
			if plain := types.Underlying(source); reflect.TypeOf(plain) != reflect.TypeOf(source) {
				return c.OpenOperand(o, plain)
			}
			return fmt.Errorf("%w: %T is not a column, a scalar, a number, a bool, a string or a time", arrow.ErrType, source)
		}
		o.Literal = true
	}
	o.Info = types.InfoOf(o.Type)
	return nil
}

func (o *Operand) setScalar(source scalar.Scalar) error {
	if o.Type, o.Null = source.DataType(), !source.IsValid(); types.InfoOf(o.Type).Family == types.Other {
		o.Nested = source
	}
	var digits *big.Int
	switch s := source.(type) {
	case *scalar.Dictionary:
		value, err := s.GetEncodedValue()
		if err != nil {
			return fmt.Errorf("%w: %w", arrow.ErrInvalid, err)
		}
		if owned, ok := value.(scalar.Releasable); ok {
			defer owned.Release() // the dictionary keeps its bytes
		}
		return o.setScalar(value)
	case *scalar.Boolean:
		o.Value = types.BoolNumber(s.Value)
	case *scalar.Float16:
		o.Type, o.Value = arrow.PrimitiveTypes.Float32, types.FloatNumber(float64(kernels.FromFloat16(s.Value.Uint16())))
	case *scalar.Decimal32:
		digits = big.NewInt(int64(s.Value))
	case *scalar.Decimal64:
		digits = big.NewInt(int64(s.Value))
	case *scalar.Decimal128:
		digits = s.Value.BigInt()
	case *scalar.Decimal256:
		digits = s.Value.BigInt()
	case scalar.BinaryScalar:
		if !o.Null && s.Buffer() != nil {
			o.Bytes = s.Buffer().Bytes()
		}
	case scalar.PrimitiveScalar:
		if info := types.InfoOf(o.Type); info.HasKind() && !o.Null {
			o.Value = types.LoadNumber(info.Kind, s.Data(), 0)
		}
	}
	if digits != nil {
		value, _ := kernels.Int256FromBig(digits)
		o.setDigits(value)
	}
	return nil
}

func (o *Operand) setDigits(digits kernels.Int256) {
	o.Bytes = make([]byte, 32)
	digits.Store(o.Bytes)
}

func (o *Operand) Nullable() bool { return o.Null || o.Col != nil && o.Col.Nullable }

// OperandValidity is Validity for an operand.
func (c *Context) OperandValidity(o *Operand, start, end int) []byte {
	if o.Null {
		return ConstantBits(false, end-start)
	}
	return c.Validity(o.Col, start, end)
}

// OperandBits is Bits for a boolean operand.
func (c *Context) OperandBits(o *Operand, start, end int) []byte {
	if o.Col == nil {
		return ConstantBits(o.Value != types.Number{}, end-start)
	}
	return c.Bits(o.Col, start, end)
}

// IntersectValidity returns which of rows [start, end) are valid in every operand,
// or nil if all are. Unless dst is nil, it stores that there and returns it.
func (c *Context) IntersectValidity(dst []byte, operands []Operand, start, end int) (valid []byte) {
	for i := range operands {
		if !operands[i].Nullable() {
			continue
		}
		switch own := c.OperandValidity(&operands[i], start, end); {
		case dst == nil || valid == nil:
			valid = c.Both(valid, own)
		default:
			isa.Bitmaps.And.For(c.ISA)(dst, valid, own)
			valid = dst
		}
	}
	switch {
	case dst == nil:
		return valid
	case valid == nil:
		copy(dst, AllSet)
	default:
		copy(dst, valid)
	}
	return dst
}

// ScalarRow returns a scalar operand as RowBytes would. A number is in scratch.
func (c *Context) ScalarRow(o *Operand) []byte {
	switch {
	case o.Null || o.Col != nil:
		return nil
	case o.HasKind():
		row := c.Scratch(8)
		types.Store(row, types.Nearest(o.Kind, o.Value))
		return row[:o.Kind.Size()]
	case o.Family == types.Boolean:
		return BoolRows[types.BitOf(o.Value != types.Number{})]
	case o.Bytes == nil:
		return EmptyRow
	}
	return o.Bytes
}

// Digits returns a numeric scalar as a decimal, unless it is NaN or infinite.
func (o *Operand) Digits() (text.Decimal, bool) {
	if o.Family == types.Decimal {
		return types.DecimalLoaderOf(o.Type)(o.Bytes)
	}
	value := types.Nearest(o.Kind, o.Value)
	return types.DecimalLoaderOf(o.Type)(value.Bytes()[:o.Kind.Size()])
}

// SetNumber makes an operand a scalar.
func SetNumber[T kernels.Number](o *Operand, value T) {
	kind := kernels.KindOf[T]()
	*o = Operand{Value: types.NumberOf(kind, types.Pack(value))}
	o.SetType(types.OfKind[kind])
}

func (o *Operand) IsFloat() bool { return o.Family == types.Numeric && o.Kind.IsFloat() }

func (o *Operand) NumberAt(row int) types.Number {
	if o.Col == nil {
		return o.Value
	}
	return o.Col.NumberAt(row)
}

func CheckComparable(l, r *Operand) error {
	isNumeric := func(o *Operand) bool { return o.Family == types.Numeric || o.Family == types.Decimal }
	if l.Family == types.Other || l.Family != r.Family && (!isNumeric(l) || !isNumeric(r)) {
		return Mismatch(l, r)
	}
	return CheckZones(l, r)
}

func Mismatch(left, right *Operand) error {
	for _, o := range [...]*Operand{left, right} {
		if o.Family == types.Other {
			return types.Unsupported(o.Type)
		}
	}
	return fmt.Errorf("%w: not defined for %s and %s", arrow.ErrType, left.Type, right.Type)
}

// CheckZones refuses a timestamp with a time zone beside one without: the second
// names no instant.
func CheckZones(left, right *Operand) error {
	l, lok := left.Type.(*arrow.TimestampType)
	r, rok := right.Type.(*arrow.TimestampType)
	if lok && rok && !left.Literal && !right.Literal && (l.TimeZone == "") != (r.TimeZone == "") {
		return fmt.Errorf("%w: only one of %s and %s has a time zone", arrow.ErrType, l, r)
	}
	return nil
}
