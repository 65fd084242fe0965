package arrowgo

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
)

// cast tries Volley's checked cast whatever the options allow: a value that passes
// the checks is the same under looser rules.
func cast(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	given, ok := optionsOf(options, compute.CastOptions{})
	from, to := typeOf(args[0]), given.ToType
	if !ok || !isColumnOf(args[0], isAny) || to == nil || !castsAlike(from, to) {
		return nil, errPassOn
	}
	if !keepsRowsTogether(ctx) && !isBoolean(from) && !isBoolean(to) { // arrow-go loses its place among booleans
		return nil, errPassOn
	}
	values := columnOf(args[0])
	defer values.Release()
	if !given.AllowFloatTruncate && isInteger(from) && isFloat(to) && !fitsMantissa(ctx, values, to) {
		return nil, errPassOn
	}
	var how []volley.CastOption
	if given.AllowFloatTruncate && isNumber(from) {
		how = []volley.CastOption{volley.AllowRounding()}
	}
	if isChunked(args[0]) && arrow.IsBaseBinary(to.ID()) {
		parts := chunksOf(values)
		return orPassOn(chunkwise(to, len(parts), func(part int) (volley.Column, error) { return volley.Cast(ctx, parts[part], to, how...) }))
	}
	return orPassOn(datumOf(volley.Cast(ctx, values, to, how...)))
}

// castsAlike leaves out the casts that arrow-go does without a copy, and those
// where its rules differ: it reads "010" as octal, for one.
func castsAlike(from, to arrow.DataType) bool {
	switch {
	case isTemporal(from):
		source, hasUnit := from.(arrow.TemporalWithUnit)
		return hasUnit && from.ID() == to.ID() && source.TimeUnit() != to.(arrow.TemporalWithUnit).TimeUnit()
	case isInteger(from) && (to.ID() == arrow.STRING || to.ID() == arrow.LARGE_STRING), isBoolean(from) && to.ID() == arrow.FLOAT16:
		return true
	}
	return from.ID() != to.ID() && (isNumber(from) || isBoolean(from)) && (isNumber(to) || isBoolean(to))
}

// fitsMantissa reports whether all the integers lie in the range where a float type
// has every integer. arrow-go refuses the others, even those that it holds exactly.
func fitsMantissa(ctx context.Context, integers volley.Column, float arrow.DataType) bool {
	bits := 53
	if float.ID() == arrow.FLOAT32 {
		bits = 24
	}
	if integers.DataType().(arrow.FixedWidthDataType).BitWidth() < bits {
		return true
	}
	for _, extreme := range [...]func(context.Context, volley.Column) (scalar.Scalar, error){volley.Max, volley.Min} {
		value, err := extreme(ctx, integers)
		if err != nil {
			return false
		}
		var magnitude uint64
		switch value := value.(type) {
		case *scalar.Int32:
			magnitude = uint64(max(int64(value.Value), -int64(value.Value)))
		case *scalar.Int64:
			magnitude = uint64(max(value.Value, -value.Value)) // the least int64 becomes 2^63
		case *scalar.Uint32:
			return value.Value <= 1<<24
		case *scalar.Uint64:
			return value.Value <= 1<<bits
		}
		if magnitude > 1<<bits {
			return false
		}
	}
	return true
}
