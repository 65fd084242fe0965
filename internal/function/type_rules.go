package function

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/types"
)

// These are the parts that type rules are made of.

// Keep has the kernel get a column in the type that it is given, even an encoded one.
func Keep(o *exec.Operand) {
	if o.Col != nil && o.Type != o.Given {
		o.SetType(o.Given)
	}
}

// Convert has the kernel get an operand in another type, by a cast.
func Convert(o *exec.Operand, to arrow.DataType, options exec.CastOptions) error {
	switch {
	case arrow.TypeEqual(o.Type, to) && (!o.Literal || !o.IsTemporal()): // a time.Time may be out of its own type's range
	case o.Col == nil:
		return cast.Scalar(o, to, options)
	default:
		o.SetType(to)
		o.Rounds = options.AllowRounding
	}
	return nil
}

// TypeNulls gives each operand of type null the type of the first that has another, or else the fallback.
func TypeNulls(operands []exec.Operand, fallback arrow.DataType) {
	for i := len(operands) - 1; i >= 0; i-- {
		if !operands[i].IsUntyped() {
			fallback = operands[i].Type
		}
	}
	for i := range operands {
		if operands[i].IsUntyped() {
			operands[i].SetType(fallback)
		}
	}
}

// Expect refuses an operand that is of none of some families. One of type null gets the fallback.
func Expect(o *exec.Operand, fallback arrow.DataType, families ...types.Family) error {
	if o.IsUntyped() {
		o.SetType(fallback)
	}
	if !slices.Contains(families, o.Family) {
		return types.Unsupported(o.Type)
	}
	return nil
}

// CommonType returns the type in which the values of some operands can share a column. A Go value
// takes the others' type if it fits, and a null any type. The caller converts the operands.
func CommonType(operands []exec.Operand) (arrow.DataType, error) {
	common := exec.Operand{Type: arrow.Null}
	for _, literal := range [...]bool{false, true} {
		for i := range operands {
			switch o := &operands[i]; {
			case o.Literal != literal || o.IsUntyped():
			case common.IsUntyped():
				common = *o
			default:
				dtype, err := typeOfBoth(&common, o)
				if err != nil {
					return nil, err
				}
				common.SetType(dtype)
			}
		}
	}
	TypeNulls(operands, common.Type)
	return common.Type, nil
}

// typeOfBoth takes a Go value on the left only if there is one on the right.
func typeOfBoth(a, b *exec.Operand) (arrow.DataType, error) {
	switch {
	case a.Family == types.String && b.Family == types.String:
		return typeOfStrings(a, b), nil
	case arrow.TypeEqual(a.Type, b.Type):
		return a.Type, nil
	case exec.CheckComparable(a, b) != nil:
		return nil, fmt.Errorf("%w: no type holds both %s and %s", arrow.ErrType, a.Type, b.Type)
	case a.IsTemporal():
		return typeOfTimes(a, b)
	case a.Family == types.Decimal || b.Family == types.Decimal:
		return typeOfDecimals(a, b)
	case !a.Literal:
		b.AdoptIfFits(a)
	}
	return types.OfKind[types.Promote(a.Kind, b.Kind)], nil
}

func typeOfDecimals(a, b *exec.Operand) (arrow.DataType, error) {
	if b.SpellLiteral(); a.IsFloat() || b.IsFloat() {
		return arrow.PrimitiveTypes.Float64, nil
	}
	aWhole, aScale := a.Shape()
	bWhole, bScale := b.Shape()
	scale := max(aScale, bScale)
	precision := max(aWhole, bWhole) + scale
	for _, o := range [...]*exec.Operand{a, b} {
		if o.Family == types.Decimal && types.ScaleOf(o.Type) == scale && types.PrecisionOf(o.Type) == precision {
			return o.Type, nil
		}
	}
	if scale > types.WideDigits {
		return nil, data.Invalid("a type for both %s and %s would need %d digits after the point", a.Type, b.Type, scale)
	}
	return types.DecimalType(min(precision, types.WideDigits), scale), nil
}

func typeOfTimes(a, b *exec.Operand) (arrow.DataType, error) {
	unit, aZone, bZone := exec.CommonUnit(a, b), types.ZoneOf(a.Type), types.ZoneOf(b.Type)
	switch isTimestamp := a.Type.ID() == arrow.TIMESTAMP; {
	case a.Family == types.Duration:
		return types.Durations[unit], nil
	case a.Family == types.TimeOfDay:
		return types.TimesOfDay[unit], nil
	case !isTimestamp && b.Type.ID() != arrow.TIMESTAMP:
		return arrow.FixedWidthTypes.Date64, nil
	case isTimestamp && b.Literal:
		bZone = aZone
	case aZone != "" && bZone != "" && aZone != bZone:
		return nil, fmt.Errorf("%w: %s and %s have different time zones; cast one to the other's", arrow.ErrType, a.Type, b.Type)
	}
	return &arrow.TimestampType{Unit: unit, TimeZone: cmp.Or(aZone, bZone)}, nil
}

// typeOfStrings gives text if both are, in the layout that holds the most.
func typeOfStrings(a, b *exec.Operand) arrow.DataType {
	isText := func(o *exec.Operand) bool { return types.IsUTF8(o.Type) && (!o.Literal || utf8.Valid(o.Bytes)) }
	t := arrow.BinaryTypes
	layouts := [...]arrow.DataType{t.Binary, t.BinaryView, t.LargeBinary}
	fixed, isFixed := a.Type.(*arrow.FixedSizeBinaryType)
	switch {
	case isFixed && (arrow.TypeEqual(fixed, b.Type) || b.Literal && len(b.Bytes) == fixed.ByteWidth):
		return fixed
	case isText(a) && isText(b):
		layouts = [...]arrow.DataType{t.String, t.StringView, t.LargeString}
	}
	switch {
	case arrow.IsLargeBinaryLike(a.Type.ID()) || arrow.IsLargeBinaryLike(b.Type.ID()):
		return layouts[2]
	case types.IsView(a.Type) || types.IsView(b.Type):
		return layouts[1]
	}
	return layouts[0]
}
