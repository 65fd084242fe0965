package cuda

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/ptx"
)

// A fusion generates the kernel of a pass. Each node is computed where it is first needed, on the rows that are live there.
type fusion struct {
	*generator
	pass   *pass
	values map[*program.Node]value
	places map[*program.Node]ptx.Reg // of each dictionary column's row in its lookups
}

// fuse starts a kernel.
func (p *pass) fuse(name string) *fusion {
	f := &fusion{newGenerator(p.Context, name, p.inputs.Rows), p, map[*program.Node]value{}, map[*program.Node]ptx.Reg{}}
	f.sets = p.worker.sets
	return f
}

func (f *fusion) applyFilters() {
	for _, n := range f.pass.worker.program.Filters {
		v := f.value(n)
		f.Keep(f.And(v.regs[0], v.valid))
	}
}

func (f *fusion) value(n *program.Node) value {
	v, known := f.values[n]
	switch {
	case known:
	case f.pass.worker.isLookedUp(n):
		v = f.lookUp(n, nil)
	case n.Op == program.Input:
		v = f.load(n.Type, residentOf(f.pass.input(n)))
	case n.Op == program.Constant:
		v = f.constant(n)
	default:
		v = f.compute(n)
	}
	f.values[n] = v
	return v
}

func (f *fusion) constant(n *program.Node) value {
	col, err := f.c.Reopen(n.Detail.(arrow.Array).Data(), nil)
	if f.c.Work.Fail(err); err != nil {
		return f.literal(n.Type, nil)
	}
	rows, err := f.c.RowBytes(0, col, 0, 1)
	if f.c.Work.Fail(err); err != nil {
		return f.literal(n.Type, nil)
	}
	return f.literal(n.Type, rows[0])
}

func (f *fusion) compute(n *program.Node) value {
	var b function.Bound
	if err := n.Bind(f.c, &b, nil); err != nil {
		f.c.Work.Fail(err)
		return f.literal(n.Type, nil)
	}
	args := make([]value, len(n.Args))
	for i, arg := range n.Args {
		if !arg.IsScalar() {
			args[i] = f.value(arg)
		}
	}
	return f.call(&b, args, f.needed(n.Guard))
}

// needed returns whether a row is within a guard, which may be nil.
func (f *fusion) needed(guard *program.Node) ptx.Reg {
	if guard == nil {
		return ptx.True
	}
	if _, known := f.values[guard]; !known {
		own := f.isOutside(f.value(guard.Args[0]), guard.Detail.(function.Truth))
		f.values[guard] = valueOf(f.And(own, f.needed(guard.Outer())))
	}
	return f.values[guard].regs[0]
}
