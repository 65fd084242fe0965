package cuda

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/ptx"
	"github.com/volley/volley/internal/types"
)

// An operator is what the GPU field of a function's entry names.
type operator struct {
	// takes reports operands that it has kernels for.
	takes func(b *function.Bound) bool

	// emit adds a row-wise function to a kernel. It is given the values of the operands that are columns, and returns
	// its result and whether that is right. The result needs a validity only if the function HandlesNulls.
	emit func(g *generator, b *function.Bound, args []value) (result value, ok ptx.Reg)
	// rowWise, if set, makes the one call in place of a kernel with just that.
	rowWise   func(c *exec.Context, b *function.Bound) (data.Column, error)
	selection func(c *exec.Context, b *function.Bound) ([]data.Column, int, error)
}

var operators map[string]operator

func init() { // since emit leads back to the table
	anything := func(*function.Bound) bool { return true }
	operators = map[string]operator{
		"arithmetic": {takes: calculates, emit: (*generator).arithmetic},
		"abs":        {takes: computes, emit: (*generator).abs},
		"compare":    {takes: compares, emit: (*generator).comparison},
		"is_in":      {takes: computes, emit: (*generator).isIn},
		"if_else":    {takes: chooses, emit: (*generator).ifElse},
		"and":        {takes: computes, emit: connective(and).emit, rowWise: connective(and).call},
		"or":         {takes: computes, emit: connective(or).emit, rowWise: connective(or).call},
		"not":        {takes: computes, emit: (*generator).not, rowWise: not},
		"is_null":    {takes: showsNulls, emit: (*generator).isNull, rowWise: isNull},
		"cast":       {takes: casts, emit: (*generator).castCall, rowWise: castColumn},
		"count":      {takes: showsNulls},
		"sum":        {takes: aggregates},
		"min_max":    {takes: aggregates},
		"filter": {takes: anything, selection: func(c *exec.Context, b *function.Bound) ([]data.Column, int, error) {
			return filter(c, b.Table, b.Args[0].Col, b.State.(bool))
		}},
		"take": {takes: anything, selection: func(c *exec.Context, b *function.Bound) ([]data.Column, int, error) {
			columns, err := take(c, b.Table, b.Rows, b.Args[0].Col)
			return columns, b.Args[0].Col.Rows, err
		}},
	}
}

// computes reports operands that all fit in registers.
func computes(b *function.Bound) bool {
	return !slices.ContainsFunc(b.Args, func(o exec.Operand) bool { return !isComputable(o.Type) })
}

// showsNulls reports operands whose nulls are all in their validity.
func showsNulls(b *function.Bound) bool {
	return !slices.ContainsFunc(b.Args, func(o exec.Operand) bool {
		return types.MayHideNulls(o.Type) && (o.Col.Device == nil || o.Col.Device.HasIndirectNulls())
	})
}

func casts(b *function.Bound) bool {
	return b.Kernel != nil && canCast(b.Args[0].Type, b.Result) || isElementCast(b.Args[0].Type, b.Result)
}

// HasOperator reports whether a function's GPU names an operator of its kind.
func HasOperator(f *function.Function) bool {
	op, ok := operators[f.GPU]
	return ok && (op.emit != nil) == (f.Kind == function.RowWise) && (op.selection != nil) == (f.Kind == function.Selection)
}

// Check returns why a GPU cannot run a call, or nil.
func Check(b *function.Bound) error {
	for _, o := range b.Args {
		if o.Col != nil && o.Type != o.Given && (b.Function.Kind != function.RowWise || !canCast(o.Given, o.Type)) {
			return device.Unsupported(o.Given)
		}
	}
	if HasOperator(b.Function) && operators[b.Function.GPU].takes(b) {
		return nil
	}
	if i := slices.IndexFunc(b.Args, func(o exec.Operand) bool { return o.Col != nil && !o.IsWord() }); i >= 0 {
		return device.Unsupported(b.Args[i].Given)
	} else if HasOperator(b.Function) || len(b.Args) == 0 {
		return device.Unsupported(b.Result)
	}
	return device.Unsupported(b.Args[max(slices.IndexFunc(b.Args, func(o exec.Operand) bool { return o.Col != nil }), 0)].Given)
}

// ChangesBits reports a call whose result on a GPU may differ from the CPU's: a sum of floats.
func ChangesBits(b *function.Bound) bool {
	return b.Accumulation == &aggregate.Summing && b.Args[0].IsFloat()
}

// Begin starts the context's work on its device, or else on that of its Ctx.
func Begin(c *exec.Context) {
	if c.Work = device.Begin(c.Ctx, c.Device); c.ISA.Record != nil {
		record := c.ISA.Record
		c.Work.Launched = func(name string) { record(name, isa.CUDA) }
	}
}

// Offload replaces the kernels of a call that Check accepts by the GPU's. Results come down unless an operand is there.
func Offload(c *exec.Context, b *function.Bound) {
	Begin(c)
	op, onCPU, wanted := operators[b.Function.GPU], b.Whole, slices.Clone(b.Args)
	if op.rowWise == nil {
		op.rowWise = callRowWise
	}
	for i := range b.Args { // or the CPU would convert them first
		function.Keep(&b.Args[i])
	}
	b.Reduce = func(c *exec.Context, b *function.Bound) (scalar.Scalar, error) {
		if hasDecimals(b) && b.Accumulation != &aggregate.Counting {
			return reduceDecimals(c, b)
		}
		return aggregate.Reduce(c, b, reducer{})
	}
	b.Whole = func(c *exec.Context, b *function.Bound) (data.Column, error) {
		b.Whole = onCPU
		copy(b.Args, wanted)
		result, err := op.rowWise(c, b)
		results := []data.Column{result}
		if err == nil {
			err = toPlace(c, results)
		}
		return results[0], err
	}
	b.Select = func(c *exec.Context, b *function.Bound) ([]data.Column, int, error) {
		results, rows, err := op.selection(c, b)
		if err == nil {
			err = toPlace(c, results)
		}
		return results, rows, err
	}
}

// toPlace brings the results of a call on host operands down.
func toPlace(c *exec.Context, results []data.Column) error {
	if c.Device != nil {
		return nil
	}
	arrays := make([]*device.Array, len(results))
	for i, result := range results {
		arrays[i] = (*device.Array)(result.(*gpu.Array))
	}
	downloaded, err := c.Work.DownloadAll(arrays, c.Mem)
	for i, a := range downloaded {
		c.Own(a)
		results[i] = a
	}
	return err
}
