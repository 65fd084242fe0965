package arrowgo

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/compute/exec"

	"github.com/volley/volley"
	"github.com/volley/volley/dispatch"
	table "github.com/volley/volley/internal/function"
)

// faults are those of an arithmetic function of arrow-go's. One that has any also overwrites its operands' units.
type faults uint8

const (
	checksNulls     faults = 1 << iota // some of its kernels fail on the bytes under a null
	missesOverflows                    // see mendedArithmetic.missesOverflow
)

// mendedArithmetic is an arithmetic function of arrow-go's, kept clear of its faults.
type mendedArithmetic struct {
	compute.Function
	faults faults
	entry  *table.Function // finds the overflows that it misses
}

var checkedSubtract, _ = compute.GetFunctionRegistry().GetFunction("subtract")

// DispatchBest gives the original copies of the types, whose units it overwrites.
func (f mendedArithmetic) DispatchBest(types ...arrow.DataType) (exec.Kernel, error) {
	for i, dtype := range types {
		types[i] = withOwnUnit(dtype)
	}
	return f.Function.DispatchBest(types...)
}

func withOwnUnit(dtype arrow.DataType) arrow.DataType {
	switch t := dtype.(type) {
	case *arrow.TimestampType:
		return &arrow.TimestampType{Unit: t.Unit, TimeZone: t.TimeZone}
	case *arrow.DurationType:
		return &arrow.DurationType{Unit: t.Unit}
	case *arrow.DictionaryType:
		return &arrow.DictionaryType{IndexType: t.IndexType, ValueType: withOwnUnit(t.ValueType), Ordered: t.Ordered}
	}
	return dtype
}

// Execute converts the operands first, which leaves the original no unit to choose.
func (f mendedArithmetic) Execute(ctx context.Context, options compute.FunctionOptions, args ...compute.Datum) (compute.Datum, error) {
	types := typesOf(args)
	if len(args) != f.Arity().NArgs || slices.Contains(types, nil) {
		return f.Function.Execute(ctx, options, args...)
	}
	if _, err := f.DispatchBest(types...); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(types, isDecimal) { // whose digits the original would shift a second time
		args = slices.Clone(args)
		for i, arg := range args {
			var err error
			if args[i], err = convert(ctx, arg, types[i]); err != nil {
				return nil, err
			} else if args[i] != arg {
				defer args[i].Release()
			}
		}
	}
	if types[0].ID() == arrow.TIME32 && types[len(types)-1].ID() == arrow.TIME32 { // it widens each chunk's differences over the first's
		settings := compute.GetExecCtx(ctx)
		settings.PreallocContiguous = false
		ctx = compute.SetExecCtx(ctx, settings)
	}
	if types[0].ID() == arrow.DATE32 && types[len(types)-1].ID() == arrow.DATE32 { // the unchecked difference counts its seconds in 32 bits
		return checkedSubtract.Execute(ctx, options, args...)
	}
	result, err := f.Function.Execute(ctx, options, args...)
	if f.faults&checksNulls != 0 && errors.Is(err, arrow.ErrInvalid) {
		result, err = f.onValidRows(ctx, options, args, err)
	}
	if err == nil && f.missesOverflow(types) {
		if err := f.overflowIn(ctx, args); err != nil {
			result.Release()
			return nil, err
		}
	}
	return result, err
}

// missesOverflow reports operands for which the original promises an error that it may not give. It sees no
// signed sum that is too low, nor the least integer over -1, and cuts a duration beside a time32 to 32 bits.
func (f mendedArithmetic) missesOverflow(types []arrow.DataType) bool {
	switch {
	case f.faults&missesOverflows == 0:
		return false
	case strings.HasSuffix(f.Name(), uncheckedSuffix):
		return types[0].ID() == arrow.TIME32 && types[1].ID() == arrow.DURATION
	}
	return arrow.IsSignedInteger(types[0].ID()) || isTemporal(types[0])
}

// overflowIn returns Volley's error for the first row whose result is out of range.
func (f mendedArithmetic) overflowIn(ctx context.Context, args []compute.Datum) error {
	operands, err := appendOperands(ctx, nil, args)
	if err != nil {
		return err
	}
	defer releaseColumns(operands)
	result, err := dispatch.Call(ctx, f.entry, operands...)
	if err == nil {
		result.(volley.Column).Release()
	} else if errors.Is(err, arrow.ErrType) { // a pair that only arrow-go has
		return nil
	}
	return err
}

// onValidRows repeats a call that has failed without the rows whose result is null.
func (f mendedArithmetic) onValidRows(ctx context.Context, options compute.FunctionOptions, args []compute.Datum, failure error) (compute.Datum, error) {
	valid, places := validRows(ctx, args)
	if valid == nil {
		return nil, failure
	}
	defer valid.Release()
	defer places.Release()
	fewer := slices.Clone(args)
	for i, arg := range args {
		if col := columnOf(arg); col != nil {
			defer col.Release()
			var err error
			if fewer[i], err = datumOf(volley.Take(ctx, col, valid)); err != nil {
				return nil, failure
			}
			defer fewer[i].Release()
		}
	}
	result, err := f.Function.Execute(ctx, options, fewer...)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	values := columnOf(result)
	defer values.Release()
	spread, err := volley.Take(ctx, values, places)
	return datumLike(args, spread, err)
}

// validRows returns the rows where no operand is null, and each row's place among those.
// Both are nil if there is no null, or if the operands are not columns of one length.
func validRows(ctx context.Context, args []compute.Datum) (valid, places arrow.Array) {
	var isNull []bool
	hasNullScalar := false
	for _, arg := range args {
		col := columnOf(arg)
		if col == nil {
			hasNullScalar = hasNullScalar || !arg.(*compute.ScalarDatum).Value.IsValid()
			continue
		}
		defer col.Release()
		if isNull == nil {
			isNull = make([]bool, col.Len())
		} else if len(isNull) != col.Len() {
			return nil, nil
		}
		rest := isNull
		for _, chunk := range chunksOf(col) {
			for row := range chunk.Len() {
				rest[row] = rest[row] || chunk.IsNull(row)
			}
			rest = rest[chunk.Len():]
		}
	}
	if len(isNull) == 0 || !hasNullScalar && !slices.Contains(isNull, true) {
		return nil, nil
	}
	rows, among := array.NewInt64Builder(compute.GetAllocator(ctx)), array.NewInt64Builder(compute.GetAllocator(ctx))
	defer rows.Release()
	defer among.Release()
	for row, null := range isNull {
		if null || hasNullScalar {
			among.AppendNull()
		} else {
			among.Append(int64(rows.Len()))
			rows.Append(int64(row))
		}
	}
	return rows.NewArray(), among.NewArray()
}
