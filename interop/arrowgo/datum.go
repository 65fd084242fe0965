package arrowgo

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
)

// columnOf returns an array or chunked datum as a column that the caller
// releases, and nil for any other kind.
func columnOf(d compute.Datum) volley.Column {
	switch d := d.(type) {
	case *compute.ArrayDatum:
		return d.MakeArray()
	case *compute.ChunkedDatum:
		d.Value.Retain()
		return d.Value
	}
	return nil
}

// operandOf returns an array, chunks or a scalar as Volley takes it. The caller releases a column.
func operandOf(d compute.Datum) any {
	if one, isScalar := d.(*compute.ScalarDatum); isScalar {
		return one.Value
	}
	return columnOf(d)
}

func releaseColumns(operands []any) {
	for _, operand := range operands {
		if col, ok := operand.(volley.Column); ok {
			col.Release()
		}
	}
}

// fewOperands is the room that a call keeps for them on its stack.
const fewOperands = 4

// appendOperands gives the first as a column of one row if all are scalars. It passes a batch or a table on.
func appendOperands(ctx context.Context, operands []any, args []compute.Datum) (_ []any, err error) {
	if slices.ContainsFunc(args, func(d compute.Datum) bool { return typeOf(d) == nil }) {
		return nil, errPassOn
	}
	for _, arg := range args {
		operands = append(operands, operandOf(arg))
	}
	if areScalars(args) {
		operands[0], err = data.OneRow(operands[0].(scalar.Scalar), compute.GetAllocator(ctx))
	}
	return operands, err
}

func areScalars(args []compute.Datum) bool {
	return !slices.ContainsFunc(args, func(d compute.Datum) bool { return d.Kind() != compute.KindScalar })
}

func isColumnOf(d compute.Datum, test typeTest) bool {
	return (d.Kind() == compute.KindArray || isChunked(d)) && test(typeOf(d))
}

func isChunked(d compute.Datum) bool { return d.Kind() == compute.KindChunked }

// typeOf returns nil for a record batch or a table.
func typeOf(d compute.Datum) arrow.DataType {
	if value, ok := d.(compute.ArrayLikeDatum); ok {
		return value.Type()
	}
	return nil
}

func typesOf(args []compute.Datum) []arrow.DataType {
	types := make([]arrow.DataType, len(args))
	for i, arg := range args {
		types[i] = typeOf(arg)
	}
	return types
}

// convert returns a datum itself if it has the type, and else a new one.
func convert(ctx context.Context, d compute.Datum, to arrow.DataType) (compute.Datum, error) {
	if arrow.TypeEqual(typeOf(d), to) {
		return d, nil
	}
	return compute.CastDatum(ctx, d, compute.SafeCastOptions(to))
}

// datumOf takes over a result of Volley's.
func datumOf(result any, err error) (compute.Datum, error) {
	if err != nil {
		return nil, err
	}
	defer result.(volley.Data).Release()
	return compute.NewDatum(result), nil
}

func scalarDatumOf(result scalar.Scalar, err error) (compute.Datum, error) {
	if err != nil {
		return nil, passOnTypeErrors(err)
	}
	return &compute.ScalarDatum{Value: result}, nil
}

// orPassOn turns any refusal into errPassOn: arrow-go then gives its own error,
// or the answer that its looser rules allow.
func orPassOn(result compute.Datum, err error) (compute.Datum, error) {
	if err != nil {
		return nil, errPassOn
	}
	return result, nil
}

// passOnTypeErrors lets a function that is added refuse a type as arrow-go's own do.
func passOnTypeErrors(err error) error {
	if errors.Is(err, arrow.ErrType) {
		return errPassOn
	}
	return err
}

// optionsOf returns a call's options, or the defaults if it has none. It is false
// for options of another type.
func optionsOf[T any](options compute.FunctionOptions, defaults T) (T, bool) {
	if given, ok := any(options).(*T); ok && given != nil {
		return *given, true
	}
	return defaults, options == nil
}

// chunkwise applies an operation to each part, and returns the results that have rows.
func chunkwise(dtype arrow.DataType, parts int, operation func(part int) (volley.Column, error)) (compute.Datum, error) {
	chunks := make([]arrow.Array, 0, parts)
	for part := range parts {
		result, err := operation(part)
		if err != nil {
			return nil, err
		}
		defer result.Release()
		if result.Len() > 0 {
			chunks = append(chunks, chunksOf(result)...)
		}
	}
	return &compute.ChunkedDatum{Value: arrow.NewChunked(dtype, chunks)}, nil
}

func chunksOf(col volley.Column) []arrow.Array {
	if chunked, ok := col.(*arrow.Chunked); ok {
		return chunked.Chunks()
	}
	return []arrow.Array{col.(arrow.Array)}
}

// countValid does not write a column's null count, which its owner may be sharing.
func countValid(ctx context.Context, col volley.Column) (int64, error) {
	valid, err := volley.Count(ctx, col)
	if err != nil {
		return 0, err
	}
	return valid.(*scalar.Int64).Value, nil
}

func hasNulls(ctx context.Context, col volley.Column) bool {
	valid, err := countValid(ctx, col)
	return err != nil || valid < int64(col.Len())
}

// A typeTest says whether Volley's answer is arrow-go's, for operands of a type.
type typeTest func(arrow.DataType) bool

func isAny(arrow.DataType) bool       { return true }
func isInteger(t arrow.DataType) bool { return arrow.IsInteger(t.ID()) }
func isFloat(t arrow.DataType) bool   { return t.ID() == arrow.FLOAT32 || t.ID() == arrow.FLOAT64 }
func isNumber(t arrow.DataType) bool  { return isInteger(t) || isFloat(t) }
func isBoolean(t arrow.DataType) bool { return t.ID() == arrow.BOOL }

func isDecimal(t arrow.DataType) bool {
	return t.ID() == arrow.DECIMAL128 || t.ID() == arrow.DECIMAL256
}
func isNumberOrDecimal(t arrow.DataType) bool { return isNumber(t) || isDecimal(t) }

func isTemporal(t arrow.DataType) bool {
	switch t.ID() {
	case arrow.DATE32, arrow.DATE64, arrow.TIME32, arrow.TIME64, arrow.TIMESTAMP, arrow.DURATION:
		return true
	}
	return false
}

// isPlain reports the types whose nulls are all in their own validity bitmap, and
// that both libraries put in the same order.
func isPlain(t arrow.DataType) bool {
	return isNumberOrDecimal(t) || isBoolean(t) || isTemporal(t) || arrow.IsBaseBinary(t.ID())
}
