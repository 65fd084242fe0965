package pipeline

import (
	"cmp"
	"go/ast"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ops/convert"
	"github.com/volley/volley/internal/ops/logic"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/kernels"
	"github.com/volley/volley/kernels/text"
)

// litFunction marks a constant as meant, even if it spells a column's name.
const litFunction = "lit"

func explicitLiteral(e Expr) Expr {
	if e.kind != literalExpr {
		return Expr{err: cmp.Or(e.err, data.Invalid("%s takes a literal, unlike %s", litFunction, e))}
	}
	e.name, e.spellings = litFunction, nil
	return e
}

// literalFunctions read one piece of text.
var literalFunctions = map[string]func(string) Expr{
	"col": Col, "date": Date, "timestamp": Timestamp, "time": Time, "decimal": Decimal, "duration": duration,
}

// spellings are the names that some functions also have in text.
var spellings = map[string]*function.Function{"in": compare.IsIn, "isnull": logic.IsNull}

func convertCall(tree *ast.CallExpr) Expr {
	callee, ok := tree.Fun.(*ast.Ident)
	if !ok || tree.Ellipsis.IsValid() {
		return failed("only a function's name can be called")
	}
	name, args := callee.Name, tree.Args
	dtype, literal := types.ByName[name], literalFunctions[name]
	switch {
	case dtype == nil && literal == nil && name != litFunction:
		return convertFunction(name, mapped(args, func(arg ast.Expr) any { return exprOf(arg) }))
	case len(args) != 1:
		return failed("%s takes one argument, not %d", name, len(args))
	case dtype != nil:
		return exprOf(args[0]).Cast(dtype)
	case literal == nil:
		return explicitLiteral(exprOf(args[0]))
	}
	if spelling, ok := stringOf(args[0]); ok {
		return literal(spelling)
	}
	return failed(`%s takes text in quotes; to convert a column, write cast(x, "type")`, name)
}

func convertFunction(name string, operands []any) Expr {
	f, err := spellings[name], error(nil)
	if f == nil {
		f, err = function.Lookup(name, slices.Concat(slices.Sorted(maps.Keys(literalFunctions)), []string{litFunction, "in", "isnull"})...)
	}
	if err != nil {
		return Expr{err: err}
	}
	e := call(f, operands...).writtenAs(name)
	if e.function != convert.Cast {
		return e
	}
	to, options, err := convert.ReadSettings(e.settings)
	if e.settings = convert.Settings(nil, to, options); err != nil {
		return Expr{err: err}
	}
	return e
}

// A spelled literal prints as the call that made it.
type spelled struct {
	value          any
	function, text string
}

// operandOf returns a literal as package volley takes it.
func operandOf(literal any) any {
	switch literal := literal.(type) {
	case nil:
		return scalar.ScalarNull
	case spelled:
		return literal.value
	case longNumber:
		return literal.nearest
	}
	return literal
}

// Date is the literal for a date written YYYY-MM-DD.
func Date(spelling string) Expr {
	day, err := time.Parse(time.DateOnly, spelling)
	if err != nil {
		return failed("%q is not a date written YYYY-MM-DD", spelling)
	}
	return Lit(arrow.Date32FromTime(day))
}

// Timestamp is the literal for an instant in ISO 8601. Without an offset it is in UTC.
func Timestamp(spelling string) Expr {
	t, ok := text.ParseTimestamp([]byte(spelling))
	if !ok || t.Truncated {
		return failed("%q is not a timestamp such as 2024-03-01T09:30:00Z", spelling)
	}
	return Lit(time.Unix(t.Seconds, t.Nanoseconds).UTC())
}

// Time is the literal for a time of day, written hh:mm or hh:mm:ss, with any fraction.
func Time(spelling string) Expr {
	t, ok := text.ParseClock([]byte(spelling))
	if !ok || t.Truncated {
		return failed("%q is not a time such as 09:30:00", spelling)
	}
	value := scalar.NewTime64Scalar(arrow.Time64(t.Seconds*int64(time.Second)+t.Nanoseconds), arrow.FixedWidthTypes.Time64ns)
	return Lit(spelled{value, "time", spelling})
}

func duration(spelling string) Expr {
	d, err := time.ParseDuration(spelling)
	if err != nil {
		return failed("%q is not a duration such as 1h30m", spelling)
	}
	return Lit(d)
}

// Decimal is the literal for an exact number of up to 76 digits, at the scale that it is written in.
func Decimal(spelling string) Expr {
	d, ok := text.ParseDecimal([]byte(spelling))
	scale := max(d.Scale, 0)
	if !ok || d.Truncated || max(d.Scale, -d.Scale) > kernels.MaxDigits {
		return failed("%q is not a decimal of up to %d digits", spelling, kernels.MaxDigits)
	}
	digits, _, fits := d.At(scale)
	precision := max(len(digits.Abs().Big().String()), scale)
	if !fits || precision > kernels.MaxDigits {
		return failed("%q has more than %d digits", spelling, kernels.MaxDigits)
	}
	dtype, _ := ParseType("decimal(" + strconv.Itoa(precision) + "," + strconv.Itoa(scale) + ")")
	var value scalar.Scalar = scalar.NewDecimal256Scalar(decimal256.FromBigInt(digits.Big()), dtype)
	if dtype.ID() == arrow.DECIMAL128 {
		value = scalar.NewDecimal128Scalar(decimal128.FromBigInt(digits.Big()), dtype)
	}
	return Lit(spelled{value, "decimal", spelling})
}

// ParseType reads the name of a type that is not nested, as arrow-go prints it: such
// as int32, utf8 (or string), decimal(12, 2) or timestamp[ms, tz=UTC].
func ParseType(name string) (arrow.DataType, error) { return types.ParseType(name) }
