package aggregate

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/pool"
	"github.com/volley/volley/internal/types"
	"github.com/volley/volley/internal/view"
	"github.com/volley/volley/kernels"
)

// Sum and Mean share their accumulator.
var (
	Sum = function.Register(function.Function{
		Name: "sum", Kind: function.Aggregate, Operands: []string{"x"}, Nulls: function.SkipsNulls, GPU: "sum", ArrowGo: []string{"sum"},
		Doc: "adds the valid values of a column of numbers, decimals, booleans or durations.",
		Rules: "With none, the result is null. Signed integers give int64; unsigned integers and booleans give uint64; decimals give 38 digits, " +
			"or 76 if they have 38 or more. The sum is exact, and an error only if the true total does not fit. Floats give float64. " +
			"In one call their bits depend only on the values and their order: not on chunks, offsets, threads or the CPU. A GPU adds in another order.",
		Examples: []function.Example{
			{Operands: []string{"int8 [100, null, 100]"}, Want: "int64 [200]"},
			{Operands: []string{"float64 [null]"}, Want: "float64 [null]"},
		},
		Bind: bindSum, Roles: []string{"sum"},
		Partial: func(b *function.Bound) []function.Output {
			return []function.Output{{Form: FormValue, Type: partOfSum(b), Detail: b.Result.String()}}
		},
		BindMerge: func(b *function.Bound, result string) (err error) {
			if b.Result, err = types.ParseType(result); err != nil {
				return err
			}
			b.Accumulation, b.Form, b.State = &Summing, FormValue, b.Args[0].Type
			sum := types.SumType(b.Result)
			if sum == nil || !arrow.TypeEqual(sum, b.Result) && b.Result.ID() != arrow.DECIMAL128 || !arrow.TypeEqual(b.Args[0].Given, stateType(b.Result)) {
				return notFromPartial(b.Args[0].Given)
			}
			return nil
		},
	})
	Mean = function.Register(function.Function{
		Name: "mean", Kind: function.Aggregate, Operands: []string{"x"}, Nulls: function.SkipsNulls, GPU: "sum", ArrowGo: []string{"mean"},
		Doc:   "returns the average of the valid values as float64, or null if there are none.",
		Rules: "It takes the types that sum takes. For integers it comes from the exact total, so it never overflows.",
		Examples: []function.Example{
			{Operands: []string{"int64 [1, null, 2]"}, Want: "float64 [1.5]"},
		},
		Bind: func(c *exec.Context, b *function.Bound) error {
			err := bindSum(c, b)
			b.Result, b.Form = arrow.PrimitiveTypes.Float64, FormMean
			return err
		},
		Roles: []string{"mean", "rows"},
		Partial: func(b *function.Bound) []function.Output {
			return []function.Output{{Form: FormValue, Type: partOfSum(b)}, {Form: FormRows, Type: arrow.PrimitiveTypes.Int64, NeverNull: true}}
		},
		BindMerge: func(b *function.Bound, _ string) error {
			b.Result, b.Accumulation, b.Form, b.State = arrow.PrimitiveTypes.Float64, &mergingMeans, FormMean, b.Args[0].Type
			if id := b.Args[0].Given.ID(); id != arrow.FLOAT64 && !arrow.IsDecimal(id) {
				return notFromPartial(b.Args[0].Given)
			} else if b.Args[1].Given.ID() != arrow.INT64 {
				return data.Invalid("the int64 column of its rows does not follow it")
			}
			return nil
		},
	})
)

func bindSum(_ *exec.Context, b *function.Bound) error {
	function.TypeNulls(b.Args, arrow.PrimitiveTypes.Float64)
	if b.Result = types.SumType(b.Args[0].Type); b.Result == nil {
		return types.Unsupported(b.Args[0].Type)
	}
	b.Accumulation, b.Form, b.Reduce = &Summing, FormValue, reduceOnCPU
	return nil
}

// partOfSum returns the type of a partial sum. A merge has its input's as its State.
func partOfSum(b *function.Bound) arrow.DataType {
	if merged, ok := b.State.(arrow.DataType); ok {
		return merged
	}
	return stateType(types.SumType(b.Args[0].Type))
}

// partialIntegers is the type in which a partial sum of integers travels.
var partialIntegers = types.DecimalType(types.NarrowDigits, 0)

// stateType returns the type that holds any part of a sum, even one that overflows.
func stateType(sum arrow.DataType) arrow.DataType {
	switch t := sum.(type) {
	case arrow.DecimalType:
		return &arrow.Decimal256Type{Precision: kernels.MaxDigits, Scale: t.GetScale()}
	case *arrow.Float64Type:
		return t
	}
	return partialIntegers
}

// Summing accumulates a sum, and the number of its rows.
var Summing = function.Accumulation{Name: "sum", New: func(b *function.Bound) function.Accumulator { return newSums(&b.Args[0]) }}

// sums are exact, but for floats, whose sums are compensated.
type sums struct {
	totals
	dtype     arrow.DataType
	isFloat   bool
	isDecimal bool
	decimals  []kernels.DecimalSum
}

func newSums(x *exec.Operand) *sums {
	return &sums{dtype: x.Type, isFloat: x.IsFloat(), isDecimal: x.Family == types.Decimal}
}

func (a *sums) Grow(groups int) {
	if a.totals.Grow(groups); a.isDecimal {
		a.decimals = pool.Grown(a.decimals, groups)
	}
}

func (a *sums) Bytes() int64 {
	return a.totals.Bytes() + int64(cap(a.decimals))*int64(types.SizeOf[kernels.DecimalSum]())
}

func (a *sums) Close() {
	a.totals.Close()
	pool.Recycle(a.decimals)
}

func (a *sums) Update(c *exec.Context, in function.Input, group uint32) error {
	total, col := &a.all[group], in.Args[0]
	switch total.Count += int64(in.Count); {
	case a.isDecimal:
		addDecimals(c, &a.decimals[group], col, in.Live)
	case a.isFloat:
		total.JoinFloats(kernels.Total{Low: math.Float64bits(sumFloats(c, col, 0, in.Rows, in.Live))})
	default:
		sum := sumOf(c, col, 0, in.Rows, in.Live).Integer
		total.JoinIntegers(kernels.Total{Low: sum.Lo, High: uint64(sum.Hi)})
	}
	return nil
}

func (a *sums) UpdateGroups(c *exec.Context, in function.Input, groups []uint32) error {
	col := in.Args[0]
	if a.isDecimal {
		for row, group := range groups {
			if in.Live == nil || kernels.Bit(in.Live, row) {
				a.decimals[group].Add(col.Chunks[0].Values[row*col.Width:][:col.Width], nil, col.Width)
				a.all[group].Count++
			}
		}
		return nil
	}
	groups, values := liveWords(c, in, groups)
	a.inCache(groups, func(start, end int) {
		switch groups, values := groups[start:end], view.Bytes(values[start:end]); {
		case a.isFloat:
			kernels.SumEachFloat(a.all, groups, view.As[float64](values))
		case col.Width <= 4 && 8*len(a.all) <= len(groups):
			kernels.SumEachSmall(a.all, groups, view.As[int64](values), view.As[int64](c.Scratch(8*len(a.all))))
		case col.WideKind() == kernels.Int64:
			kernels.SumEachInteger(a.all, groups, view.As[int64](values))
		default:
			kernels.SumEachInteger(a.all, groups, view.As[uint64](values))
		}
	})
	return nil
}

func (a *sums) Merge(c *exec.Context, other function.Accumulator, into []uint32) error {
	theirs := other.(*sums)
	return eachGroup(c, into, func(from int, to uint32) {
		if a.isFloat {
			a.all[to].JoinFloats(theirs.all[from])
		} else if a.all[to].JoinIntegers(theirs.all[from]); a.isDecimal {
			a.decimals[to].Join(theirs.decimals[from])
		}
	})
}

func (a *sums) Finish(c *exec.Context, out function.Output, groups []uint32) (arrow.ArrayData, error) {
	to := types.InfoOf(out.Type)
	return a.finish(c, out, groups, func(room []byte, group uint32) ([]byte, error) { return room, a.store(room, out, to, group) })
}

func (a *sums) Row(room []byte, out function.Output, group uint32) ([]byte, error) {
	if a.all[group].Count == 0 {
		return nil, nil
	}
	return room, a.store(room, out, types.InfoOf(out.Type), group)
}

func (a *sums) store(dst []byte, out function.Output, to types.Info, group uint32) error {
	if out.Form == FormMean {
		return a.storeMean(dst, group, a.all[group].Count)
	}
	return a.storeSum(dst, group, out.Type, to)
}

func (a *sums) storeMean(dst []byte, group uint32, count int64) (err error) {
	var mean float64
	switch total := &a.all[group]; {
	case a.isFloat:
		mean = total.Float() / float64(count)
	case a.isDecimal:
		mean, err = decimalMean(&a.decimals[group], count, a.dtype)
	default:
		mean = total.Integer().Ratio(uint64(count))
	}
	types.Store(dst, mean)
	return err
}

// storeSum also stores integers as decimals and back, which is how partial sums travel.
func (a *sums) storeSum(dst []byte, group uint32, dtype arrow.DataType, to types.Info) error {
	total := a.all[group].Integer()
	switch {
	case a.isFloat:
		types.Store(dst, a.all[group].Float())
		return nil
	case a.isDecimal && to.Family == types.Decimal:
		digits, err := digitsOf(&a.decimals[group], dtype)
		digits.Store(dst)
		return err
	case a.isDecimal:
		digits, err := digitsOf(&a.decimals[group], partialIntegers)
		if total, _ = digits.Int128(); err != nil {
			return err
		}
	}
	types.Store(dst, total.Lo)
	if types.Store(dst[8:], total.Hi); to.Family == types.Decimal {
		return nil
	}
	return CheckTotal(total, dtype, to.Kind)
}

// CheckTotal refuses a sum of integers that a type, of a 64-bit kind, does not hold.
func CheckTotal(total kernels.Int128, dtype arrow.DataType, kind kernels.Kind) error {
	_, fits := total.Int64()
	if kind == kernels.Uint64 {
		_, fits = total.Uint64()
	}
	if !fits {
		return IntegerOverflow(total.Big(), dtype)
	}
	return nil
}
