package cuda

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/device"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// An operator is what the GPU field of a function's entry names.
type operator struct {
	// takes reports operands that it has kernels for. If nil, those are numbers, times and booleans.
	takes func(b *function.Bound) bool

	// The one call, by the function's kind.
	rowWise   func(c *exec.Context, b *function.Bound) (data.Column, error)
	selection func(c *exec.Context, b *function.Bound) ([]data.Column, int, error)
	// emit adds a row-wise call to a fused pass.
	emit func(a *assembler, n *program.Node, b *function.Bound)
}

var operators map[string]operator

func init() { // since emit leads back to the table
	anything := func(*function.Bound) bool { return true }
	operators = map[string]operator{
		"arithmetic": {rowWise: arithmetic, emit: (*assembler).arithmetic},
		"compare":    {rowWise: comparison, emit: (*assembler).comparison},
		"and":        {rowWise: connective(and).call, emit: connective(and).emit},
		"or":         {rowWise: connective(or).call, emit: connective(or).emit},
		"not":        {rowWise: not, emit: (*assembler).not},
		"is_null":    {takes: showsNulls, rowWise: isNull, emit: (*assembler).isNull},
		"cast":       {takes: castsNumbers, rowWise: castCall, emit: (*assembler).cast},
		"count":      {takes: showsNulls},
		"sum":        {},
		"min_max":    {},
		"filter": {takes: anything, selection: func(c *exec.Context, b *function.Bound) ([]data.Column, int, error) {
			return filter(c, b.Table, b.Args[0].Col, b.State.(bool))
		}},
		"take": {takes: anything, selection: func(c *exec.Context, b *function.Bound) ([]data.Column, int, error) {
			columns, err := take(c, b.Table, b.Rows, b.Args[0].Col)
			return columns, b.Args[0].Col.Rows, err
		}},
	}
}

// showsNulls reports operands whose nulls are all in their validity.
func showsNulls(b *function.Bound) bool {
	return !slices.ContainsFunc(b.Args, func(o exec.Operand) bool {
		return types.MayHideNulls(o.Type) && (o.Col.Device == nil || o.Col.Device.HasIndirectNulls())
	})
}

func castsNumbers(b *function.Bound) bool {
	return b.Kernel != nil && cast.IsNumberCast(b.Args[0].Type, b.Result) || isElementCast(b.Args[0].Type, b.Result)
}

// HasOperator reports whether a function's GPU names an operator of its kind.
func HasOperator(f *function.Function) bool {
	op, ok := operators[f.GPU]
	return ok && (op.rowWise != nil) == (f.Kind == function.RowWise) && (op.selection != nil) == (f.Kind == function.Selection)
}

// Check returns why a GPU cannot run a call, or nil.
func Check(b *function.Bound) error {
	if !HasOperator(b.Function) {
		return device.Unsupported(b.Args[max(slices.IndexFunc(b.Args, func(o exec.Operand) bool { return o.Col != nil }), 0)].Given)
	}
	takes := operators[b.Function.GPU].takes
	for _, o := range b.Args {
		if o.Col != nil && o.Type != o.Given || !o.IsWord() && (takes == nil || !takes(b)) {
			return device.Unsupported(cmp.Or(o.Given, o.Type))
		}
	}
	if takes != nil && !takes(b) {
		return device.Unsupported(b.Result)
	}
	return nil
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
	op := operators[b.Function.GPU]
	b.Reduce = func(c *exec.Context, b *function.Bound) (scalar.Scalar, error) {
		return aggregate.Reduce(c, b, reducer{})
	}
	b.Whole = func(c *exec.Context, b *function.Bound) (data.Column, error) {
		result, err := op.rowWise(c, b)
		if err != nil {
			return nil, err
		}
		return inPlace(c, result)
	}
	b.Select = func(c *exec.Context, b *function.Bound) ([]data.Column, int, error) {
		results, rows, err := op.selection(c, b)
		for i := 0; i < len(results) && err == nil; i++ {
			results[i], err = inPlace(c, results[i])
		}
		return results, rows, err
	}
}

func inPlace(c *exec.Context, result data.Column) (data.Column, error) {
	if c.Device != nil {
		return result, nil
	}
	downloaded, err := c.Work.Download((*device.Array)(result.(*gpu.Array)), c.Mem)
	if err != nil {
		return nil, err
	}
	c.Own(downloaded)
	return downloaded, nil
}

// Lacks returns what a GPU lacks to run a program, or nothing.
func Lacks(p *program.Program) (lacks string) {
	c := exec.New(exec.Planning)
	defer c.End()
	need := func(has bool, what string, n *program.Node) {
		if !has && lacks == "" {
			lacks = what + n.Text.String()
		}
	}
	isWord := func(n *program.Node) bool { return types.InfoOf(n.Type).IsWord() }
	p.Walk(func(n *program.Node) {
		var b function.Bound
		switch {
		case n.Op == program.Parameter:
			need(false, "", n)
		case n.Op == program.Constant:
			need(isWord(n), "", n)
		case n.Op != program.Call:
		case n.Function.Kind == function.RowWise:
			need(n.Bind(c, &b, nil) == nil && Check(&b) == nil && isWord(n), "", n)
		default:
			_, has := tallyOf(c, n)
			need(has, "", n)
		}
	})
	for _, n := range p.Filters {
		need(isWord(n), "filtering by ", n)
	}
	for _, n := range p.Keys {
		need(isWord(n) || types.IsPlainDictionary(n.Type) && types.Ordered(n.Type) == nil, "grouping by ", n)
	}
	return lacks
}
