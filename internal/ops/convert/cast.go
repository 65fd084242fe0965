// Package convert holds the entry of cast.
package convert

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/types"
)

// The options of Cast.
const (
	Round = "round"
	Null  = "null"
)

// Cast converts to another type.
var Cast = function.Register(function.Function{
	Name: "cast", Kind: function.RowWise, Operands: []string{"x"}, Settings: []string{"type", "options..."}, Nulls: function.PropagatesNulls, GPU: "cast",
	Doc: "converts each row to another type, and fails on the first whose value would change.",
	Rules: `With the option "round", a float or decimal may lose digits, an integer become the nearest float, and a time round down. ` +
		`With "null", a value that does not convert gives null. docs/casts.md has every rule.`,
	Examples: []function.Example{
		{Operands: []string{`utf8 ["12", null]`, `"int32"`}, Want: "int32 [12, null]"},
		{Operands: []string{"float64 [1.5]", `"int64"`}, Err: "cannot be held exactly"},
		{Operands: []string{"float64 [1.5, 1e30]", `"int64"`, `"round"`, `"null"`}, Want: "int64 [1, null]"},
	},
	Bind: bind,
})

// Settings returns those of a cast, appended to some arguments.
func Settings(arguments []any, to arrow.DataType, options exec.CastOptions) []any {
	if arguments = append(arguments, to); options.AllowRounding {
		arguments = append(arguments, Round)
	}
	if options.NullOnError {
		arguments = append(arguments, Null)
	}
	return arguments
}

// ReadSettings is the inverse of Settings. The type may also be given by its name.
func ReadSettings(settings []any) (to arrow.DataType, options exec.CastOptions, err error) {
	for _, option := range settings[1:] {
		switch name, _ := option.(string); name {
		case Round:
			options.AllowRounding = true
		case Null:
			options.NullOnError = true
		default:
			return nil, options, data.Invalid("the options of cast are %q and %q", Round, Null)
		}
	}
	if name, ok := settings[0].(string); ok {
		to, err = types.ParseType(name)
		return to, options, err
	}
	if to, _ = settings[0].(arrow.DataType); data.IsNil(to) {
		return nil, options, fmt.Errorf("%w: the target must be a type or the name of one, not nil or %T", arrow.ErrType, settings[0])
	}
	return to, options, data.CheckDepth(to)
}

// bind leaves the options as those of the operand's Conversion.
func bind(_ *exec.Context, b *function.Bound) error {
	to, options, err := ReadSettings(b.Settings)
	if err != nil {
		return err
	}
	x := &b.Args[0]
	if x.Col == nil {
		return fmt.Errorf("%w: the first operand must be a column", arrow.ErrType)
	}
	b.Result, b.CanFail = to, !options.NullOnError
	onlyDecodes := !x.HasKind() && x.Type.ID() == to.ID() && arrow.TypeEqual(x.Type, to) // which no conversion does
	if b.IsIdentity = x.Given.ID() == to.ID() && arrow.TypeEqual(x.Given, to); !b.IsIdentity && !onlyDecodes && (x.Type == x.Given || types.IsPlainDictionary(x.Given)) {
		if cast.IsNumberCast(x.Type, to) {
			x.Conversion = exec.ConversionTo(x.Info, to, options)
			b.Kernel, b.AddsNulls, b.CanFail = castNumbers, options.NullOnError, b.CanFail && x.Conversion.CanFail()
			return nil
		}
		if plan, ok := cast.PlanDecimals(x.Type, to); ok {
			b.Kernel, b.AddsNulls, b.RowBytes = castDecimals(plan, options), options.NullOnError, exec.SlowRowBytes
			return nil
		}
	}
	function.Keep(x)
	if b.Whole, x.Conversion.CastOptions = castWhole, options; !b.IsIdentity {
		_, err = cast.NewPlan(x.Type, to)
	}
	return err
}

func castNumbers(c *exec.Context, b *function.Bound, r function.Rows) error {
	if b.AddsNulls {
		r.Live = r.Valid
	}
	return c.ConvertRows(&b.Args[0].Conversion, r.Values, b.Args[0].Col, r.Live, r.Start, r.End)
}

func castDecimals(plan cast.RowPlan, options exec.CastOptions) function.Kernel {
	return func(c *exec.Context, b *function.Bound, r function.Rows) error {
		if b.AddsNulls {
			r.Live = r.Valid
		}
		return plan.ConvertRows(c, r.Values, b.Args[0].Col, r.Live, r.Start, r.End, options)
	}
}

// castWhole plans afresh, since a plan keeps what it has made in one call.
func castWhole(c *exec.Context, b *function.Bound) (data.Column, error) {
	plan, err := cast.NewPlan(b.Args[0].Type, b.Result)
	if err != nil {
		return nil, err
	}
	return plan.Run(c, b.Args[0].Col, b.Args[0].Conversion.CastOptions)
}
