package arrowgo

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	table "github.com/volley/volley/internal/function"
)

// A rowwise is one of arrow-go's scalar functions, and any entry that means the same.
type rowwise struct {
	original compute.Function
	entry    *table.Function
	exception
}

// resolving is shared by the rules for result types, which only read it.
var resolving = &exec.KernelCtx{Ctx: context.Background()}

// serve lets the original choose the operands' common type, since Volley's
// own rules are more exact than arrow-go's.
func (r rowwise) serve(ctx context.Context, options compute.FunctionOptions, args []compute.Datum) (compute.Datum, error) {
	types := typesOf(args)
	hasRows := func(d compute.Datum) bool { return d.Kind() != compute.KindScalar && d.Len() > 0 }
	if r.entry == nil || slices.Contains(types, nil) || !slices.ContainsFunc(args, hasRows) || !isDefault(options) || !keepsRowsTogether(ctx) {
		return nil, errPassOn
	}
	if types[0].ID() == types[len(types)-1].ID() && !r.covers(types[0]) {
		return nil, errPassOn
	}
	kernel, err := r.original.DispatchBest(types...)
	if err != nil || !r.coversAll(types) || slices.ContainsFunc(args, isChunked) && !joinsSpans(kernel.(*exec.ScalarKernel)) {
		return nil, errPassOn
	}
	promised, err := kernel.GetSig().OutType.Resolve(resolving, types)
	if err != nil { // where Volley would keep fewer of a decimal's digits, arrow-go refuses
		return nil, errPassOn
	}
	operands := make([]any, 0, fewOperands)
	defer func() { releaseColumns(operands) }()
	for i, arg := range args {
		if arg, err = convert(ctx, arg, types[i]); err != nil {
			return nil, err
		} else if arg != args[i] {
			defer arg.Release()
		}
		operands = append(operands, operandOf(arg))
	}
	if r.declines != nil && r.declines(ctx, operands[len(operands)-1]) {
		return nil, errPassOn
	}
	result, err := datumOf(dispatch.Call(ctx, r.entry, operands...))
	if err == nil && !arrow.TypeEqual(typeOf(result), promised) {
		result.Release()
		return nil, errPassOn
	}
	return orPassOn(result, err)
}

// coversAll is false for types that differ only in a unit or a scale.
func (r rowwise) coversAll(types []arrow.DataType) bool {
	for i, t := range types {
		if !r.covers(t) || slices.ContainsFunc(types[:i], func(u arrow.DataType) bool { return u.ID() == t.ID() && !arrow.TypeEqual(u, t) }) {
			return false
		}
	}
	return true
}

// hasZeroFloatDivisor reports what arrow-go's checked division refuses, and IEEE 754 allows.
func hasZeroFloatDivisor(ctx context.Context, divisor any) bool {
	switch divisor := divisor.(type) {
	case *scalar.Float32:
		return divisor.Value == 0
	case *scalar.Float64:
		return divisor.Value == 0
	case volley.Column:
		return isFloat(divisor.DataType()) && hasZeros(ctx, divisor)
	}
	return false
}

func hasZeros(ctx context.Context, col volley.Column) bool {
	zeros, err := volley.Equal(ctx, col, 0)
	if err != nil {
		return true
	}
	defer zeros.Release()
	count, err := volley.Sum(ctx, zeros)
	return err != nil || count.(*scalar.Uint64).Value > 0
}

// isDefault is true unless the options of a rowwise function could change its answer.
func isDefault(options compute.FunctionOptions) bool {
	switch options := options.(type) {
	case nil, *compute.ArithmeticOptions: // those choose the function's name, before the call
		return true
	case *compute.NullOptions:
		return options != nil && !options.NanIsNull
	}
	return false
}
