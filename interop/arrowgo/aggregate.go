package arrowgo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	table "github.com/volley/volley/internal/function"
)

var sumEntry = table.Named("sum")

// sum leaves out floats, whose last bits depend on the order of the additions.
func sum(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	given, ok := optionsOf(options, *compute.DefaultScalarAggregateOptions())
	if !ok || !isColumnOf(args[0], isInteger) && !isColumnOf(args[0], isBoolean) {
		return nil, errPassOn
	}
	values := columnOf(args[0])
	defer values.Release()
	total, err := reduce(ctx, sumEntry, given, values)
	if err != nil || !total.IsValid() && given.MinCount == 0 { // arrow-go's sum of nothing is then zero
		return nil, errPassOn
	}
	return &compute.ScalarDatum{Value: total}, nil
}

func count(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	given, ok := optionsOf(options, *compute.DefaultCountOptions())
	if !ok || given.Mode != compute.CountOnlyValid || !isColumnOf(args[0], isPlain) {
		return nil, errPassOn
	}
	values := columnOf(args[0])
	defer values.Release()
	valid, err := volley.Count(ctx, values)
	return orPassOn(&compute.ScalarDatum{Value: valid}, err)
}

// serveAggregates serves a function by Volley's own rules. Two entries give a struct with a field for each.
func serveAggregates(entries ...*table.Function) server {
	return func(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
		given, ok := optionsOf(options, *compute.DefaultScalarAggregateOptions())
		if !ok {
			return nil, fmt.Errorf("%w: the options must be a *compute.ScalarAggregateOptions, not a %T", arrow.ErrInvalid, options)
		}
		if slices.Contains(typesOf(args), nil) || len(args) > 1 && !isLenient(given) { // reduce counts one operand's nulls
			return nil, errPassOn
		}
		operands, err := columnsOf(ctx, args)
		if err != nil {
			return nil, err
		}
		defer releaseColumns(operands)
		results := make([]scalar.Scalar, len(entries))
		for i, entry := range entries {
			if results[i], err = reduce(ctx, entry, given, operands...); errors.Is(err, arrow.ErrType) {
				return nil, errPassOn
			} else if err != nil {
				return nil, err
			}
		}
		if len(results) == 1 {
			return &compute.ScalarDatum{Value: results[0]}, nil
		}
		both, err := scalar.NewStructScalarWithNames(results, []string{entries[0].Name, entries[1].Name})
		return &compute.ScalarDatum{Value: both}, err
	}
}

func isLenient(options compute.ScalarAggregateOptions) bool {
	return options.SkipNulls && options.MinCount <= 1
}

// reduce gives null where the options ask for more valid rows than there are.
func reduce(ctx context.Context, entry *table.Function, options compute.ScalarAggregateOptions, operands ...any) (scalar.Scalar, error) {
	answer, err := dispatch.Call(ctx, entry, operands...)
	result, _ := answer.(scalar.Scalar)
	if err != nil || isLenient(options) {
		return result, err
	}
	values := operands[0].(volley.Column)
	counted, err := volley.Count(ctx, values)
	if err == nil {
		valid := counted.(*scalar.Int64).Value
		if valid >= int64(options.MinCount) && (options.SkipNulls || valid == int64(values.Len())) {
			return result, nil
		}
	}
	if owned, ok := result.(scalar.Releasable); ok {
		owned.Release()
	}
	return scalar.MakeNullScalar(result.DataType()), err
}
