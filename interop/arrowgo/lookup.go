package arrowgo

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"

	"github.com/volley/volley"
)

// largestSet is the most members for which Volley's comparisons beat arrow-go's hash table.
const largestSet = 32

// isIn leaves out floats, since arrow-go matches those by their bits, and the calls in
// which a null could give anything but null.
func isIn(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	given, ok := optionsOf(options, compute.SetOptions{})
	matchesAlike := func(t arrow.DataType) bool { return isInteger(t) || arrow.IsBaseBinary(t.ID()) }
	if !ok || !keepsRowsTogether(ctx) || given.ValueSet == nil || args[0].Kind() != compute.KindArray || !matchesAlike(typeOf(args[0])) ||
		!isColumnOf(given.ValueSet, func(t arrow.DataType) bool { return arrow.TypeEqual(t, typeOf(args[0])) }) || given.ValueSet.Len() > largestSet {
		return nil, errPassOn
	}
	values, set := columnOf(args[0]), columnOf(given.ValueSet)
	defer values.Release()
	defer set.Release()
	if given.NullBehavior != compute.NullMatchingEmitNull && (hasNulls(ctx, values) || hasNulls(ctx, set)) {
		return nil, errPassOn
	}
	return orPassOn(datumOf(volley.IsIn(ctx, values, set)))
}
