package arrowgo

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
)

type aggregate func(context.Context, volley.Column) (scalar.Scalar, error)

func aggregateOffers() []offer {
	offers := []offer{{original: stock("sum"), serve: sum}, {original: stock("count"), serve: count}}
	for name, serve := range map[string]server{"mean": added(volley.Mean), "min": added(volley.Min), "max": added(volley.Max), "min_max": added(volley.Min, volley.Max)} {
		if _, present := compute.GetFunctionRegistry().GetFunction(name); !present {
			offers = append(offers, offer{original: missing(name), serve: serve})
		}
	}
	return offers
}

// sum leaves out floats, whose last bits depend on the order of the additions.
func sum(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	given, ok := optionsOf(options, *compute.DefaultScalarAggregateOptions())
	if !ok || !isColumnOf(args[0], isInteger) && !isColumnOf(args[0], isBoolean) {
		return nil, errPassOn
	}
	values := columnOf(args[0])
	defer values.Release()
	total, err := reduce(ctx, volley.Sum, values, given)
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

// added serves a function that arrow-go lacks. Two aggregates give a struct of min and max.
func added(aggregates ...aggregate) server {
	return func(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
		given, ok := optionsOf(options, *compute.DefaultScalarAggregateOptions())
		if !ok {
			return nil, fmt.Errorf("%w: the options must be a *compute.ScalarAggregateOptions, not a %T", arrow.ErrInvalid, options)
		}
		values, err := rowsOf(ctx, args[0])
		if err != nil {
			return nil, err
		}
		defer values.Release()
		results := make([]scalar.Scalar, len(aggregates))
		for i, operation := range aggregates {
			if results[i], err = reduce(ctx, operation, values, given); errors.Is(err, arrow.ErrType) {
				return nil, errPassOn
			} else if err != nil {
				return nil, err
			}
		}
		if len(results) == 1 {
			return &compute.ScalarDatum{Value: results[0]}, nil
		}
		both, err := scalar.NewStructScalarWithNames(results, []string{"min", "max"})
		return &compute.ScalarDatum{Value: both}, err
	}
}

// rowsOf is columnOf, with a scalar as one row.
func rowsOf(ctx context.Context, d compute.Datum) (volley.Column, error) {
	if one, ok := d.(*compute.ScalarDatum); ok {
		return data.OneRow(one.Value, compute.GetAllocator(ctx))
	}
	if col := columnOf(d); col != nil {
		return col, nil
	}
	return nil, errPassOn
}

// reduce gives null where the options ask for more valid rows than there are.
func reduce(ctx context.Context, operation aggregate, values volley.Column, options compute.ScalarAggregateOptions) (scalar.Scalar, error) {
	result, err := operation(ctx, values)
	if err != nil || options.SkipNulls && options.MinCount <= 1 {
		return result, err
	}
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
