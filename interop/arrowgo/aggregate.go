package arrowgo

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	table "github.com/volley/volley/internal/function"
)

var (
	sumEntry           = table.Named("sum")
	serveMin, serveMax = serveAdded(table.Named("min")), serveAdded(table.Named("max"))
)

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
	return orPassOn(scalarDatumOf(volley.Count(ctx, values)))
}

func minMax(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	least, err := serveMin(ctx, options, args)
	if err != nil {
		return nil, err
	}
	greatest, err := serveMax(ctx, options, args)
	if err != nil {
		least.Release()
		return nil, err
	}
	return scalarDatumOf(scalar.NewStructScalarWithNames([]scalar.Scalar{least.(*compute.ScalarDatum).Value, greatest.(*compute.ScalarDatum).Value}, []string{"min", "max"}))
}

// VarianceOptions are those of the function variance. The zero value has Arrow C++'s defaults.
type VarianceOptions struct {
	// DDof is taken from the number of valid rows to give the divisor: 0 for a population, 1 for a sample.
	// The result is null unless the divisor is positive.
	DDof uint32
	// MinCount is the number of valid rows below which the result is null.
	MinCount uint32
	// PropagateNulls makes the result null if any row is.
	PropagateNulls bool
}

// TypeName makes them a compute.FunctionOptions.
func (*VarianceOptions) TypeName() string { return "VarianceOptions" }

// variance restates Volley's, which is that of a sample, for the options' divisor.
func variance(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	given, ok := optionsOf(options, VarianceOptions{})
	if !ok {
		return nil, fmt.Errorf("%w: the options must be an *arrowgo.VarianceOptions, not a %T", arrow.ErrInvalid, options)
	}
	operands, err := appendOperands(ctx, make([]any, 0, fewOperands), args)
	if err != nil {
		return nil, err
	}
	defer releaseColumns(operands)
	values := operands[0].(volley.Column)
	valid, err := countValid(ctx, values)
	if err != nil {
		return nil, err
	}
	isNull := valid <= int64(given.DDof) || !hasEnough(values, valid, compute.ScalarAggregateOptions{SkipNulls: !given.PropagateNulls, MinCount: given.MinCount})
	if valid == 1 { // which is no sample; taken twice it gives 0, or NaN if it is not finite
		values, valid = arrow.NewChunked(values.DataType(), slices.Repeat(chunksOf(values), 2)), 2
		defer values.Release()
	}
	result, err := volley.Variance(ctx, values)
	if err != nil {
		return nil, passOnTypeErrors(err)
	} else if isNull {
		return compute.NewDatum(scalar.MakeNullScalar(result.DataType())), nil
	}
	return compute.NewDatum(result.(*scalar.Float64).Value * (float64(valid-1) / float64(valid-int64(given.DDof)))), nil
}

func hasEnough(values volley.Column, valid int64, options compute.ScalarAggregateOptions) bool {
	return valid >= int64(options.MinCount) && (options.SkipNulls || valid == int64(values.Len()))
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
	valid, err := countValid(ctx, values)
	if err == nil && hasEnough(values, valid, options) {
		return result, nil
	}
	if owned, ok := result.(scalar.Releasable); ok {
		owned.Release()
	}
	return scalar.MakeNullScalar(result.DataType()), err
}
