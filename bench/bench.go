// Package bench races Volley against other implementations on the same data.
//
// A [Race] takes cases, from [Generated] or [FromFile], and contestants. It checks
// that their answers agree, then times them in alternation, so that a noisy
// machine slows all of them alike. To race a kernel of your own, wrap it in
// [Func], or implement [Contestant].
package bench

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/function"
)

// Op names an operation.
type Op string

// The operations that have cases of their own. The name of any function of package volley is an Op.
const (
	Sum      Op = "sum"
	Filter   Op = "filter"
	Take     Op = "take"
	Cast     Op = "cast"
	Mean     Op = "mean"
	Min      Op = "min"
	Max      Op = "max"
	Count    Op = "count"
	Equal    Op = "equal"
	Greater  Op = "greater"
	And      Op = "and"
	Or       Op = "or"
	Not      Op = "not"
	IsNull   Op = "is_null"
	Add      Op = "add"
	Subtract Op = "subtract"
	Multiply Op = "multiply"
	Divide   Op = "divide"
	IsIn     Op = "is_in"

	Pipeline Op = "pipeline" // a [Query]
)

// Ops lists every operation. The first four are the headline ones.
var Ops = func() []Op {
	ops := []Op{Sum, Filter, Take, Cast}
	for _, f := range function.All() {
		if !slices.Contains(ops, Op(f.Name)) {
			ops = append(ops, Op(f.Name))
		}
	}
	return append(ops, Pipeline)
}()

const headlineOps = 4

// A Case is one operation on one input.
type Case struct {
	Op   Op
	Name string // what sets it apart from the operation's other cases
	Rows int
	// Make builds the input, in memory that the collector frees. It is called when
	// the case's turn comes, so only one input is in memory at a time.
	Make func() Input
}

// Input holds an operation's arguments.
type Input struct {
	Op     Op
	Values arrow.Array
	Other  arrow.Array    // the mask, the indices, the right operand or the set, if any
	Scalar scalar.Scalar  // the right operand, if Other is nil
	To     arrow.DataType // a cast's target
	Rest   []any          // any further operands, as arrays that are always whole; then settings
	Query  *Query         // a pipeline's, in place of all the others
	Shape  Shape          // see [Input.Operands]
	Target *Target        // if it has one

	shaped *shapedOperands
}

// A Contestant is one implementation of the operations.
type Contestant interface {
	Name() string
	// Prepare does whatever should not be timed. It returns an error that wraps
	// errors.ErrUnsupported to sit a case out. The context carries the race's
	// allocator and thread limit.
	Prepare(ctx context.Context, in Input) (*Entry, error)
}

// An Entry is a contestant made ready for one input.
type Entry struct {
	// Answer is the result, with an aggregate as one row and a table as structs. The race releases it.
	Answer arrow.Array
	// Time returns how long that many calls take, with the release of their results.
	Time func(calls int) (time.Duration, error)
	// First, if set, is how long the call that gave the Answer took.
	First time.Duration
	// LessWork, if not empty, says how the contestant's job is easier than Volley's.
	LessWork string
	// Overhead, if set, returns the time of one call that Time has been leaving out.
	Overhead func() time.Duration
	// FromPython says that Time includes Python's overhead.
	FromPython bool
	// Kernels optionally names the code that serves the call.
	Kernels []string
	// Close, if set, is called when the case is over.
	Close func()
}

// Call does an operation once. Its result is an arrow.Array, an *arrow.Chunked, an
// arrow.RecordBatch, an arrow.Table or a *gpu.Array, which the race releases, or a scalar.Scalar.
type Call func() (result any, err error)

// Func returns a contestant that runs in this process. prepare returns nil to sit
// a case out.
func Func(name string, prepare func(ctx context.Context, in Input) Call) Contestant {
	return funcContestant{name, prepare}
}

// Broken returns a contestant that fails every case, to stand for one that did not start.
func Broken(name string, why error) Contestant {
	return Func(name, func(context.Context, Input) Call { return func() (any, error) { return nil, why } })
}

type funcContestant struct {
	name    string
	prepare func(context.Context, Input) Call
}

func (f funcContestant) Name() string { return f.name }

func (f funcContestant) Prepare(ctx context.Context, in Input) (*Entry, error) {
	return f.prepare(ctx, in).prepare(ctx)
}

func (call Call) prepare(ctx context.Context) (*Entry, error) {
	if call == nil {
		return nil, errors.ErrUnsupported
	}
	start := time.Now()
	result, err := call()
	if err != nil {
		return nil, err
	}
	entry := &Entry{Time: call.time, First: time.Since(start)}
	switch result := result.(type) {
	case arrow.Array:
		entry.Answer = result
	case *gpu.Array:
		defer result.Release()
		entry.Answer, err = result.Download(ctx)
	case *arrow.Chunked:
		defer result.Release()
		entry.Answer, err = flattened(result)
	case arrow.RecordBatch:
		defer result.Release()
		entry.Answer = array.RecordToStructArray(result)
	case arrow.Table:
		defer result.Release()
		entry.Answer, err = structOf(result)
	case scalar.Scalar:
		entry.Answer, err = data.OneRow(result, memory.DefaultAllocator)
	default:
		err = errors.New("the result is neither Arrow data nor a scalar.Scalar")
	}
	return entry, err
}

func (call Call) time(calls int) (time.Duration, error) {
	start := time.Now()
	for range calls {
		result, err := call()
		if err != nil {
			return 0, err
		}
		if owned, ok := result.(interface{ Release() }); ok {
			owned.Release()
		}
	}
	return time.Since(start), nil
}
