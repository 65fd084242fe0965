// Package function is the table of functions: what an entry holds, and how a call
// binds one and runs it on the CPU. The entries are in the packages under internal/ops.
package function

import "github.com/volley/volley/internal/exec"

// A Function is an entry of the table. Every way of calling Volley finds it there.
type Function struct {
	// Name is the same in Go, in expressions, in C and in Python.
	Name string
	Kind Kind
	// Operands names the columns and scalars that it takes. Settings names what follows
	// them, which is never computed: a type, a pattern, a set of values. In each, a name in
	// [brackets] is optional and a last "name..." stands for any number. Only one has such names.
	Operands, Settings []string

	// Doc is one sentence that goes on from the name: "returns ...". Rules may say more.
	Doc, Rules string
	Examples   []Example

	Nulls NullRule
	// TakesNil lets Go's nil stand for a null in one call, as in any expression, unless all operands after the first are nil.
	TakesNil bool
	// Bind is the type rule. It sees types and the values of scalars, never rows. It sets the
	// result's type and the CPU's kernel, whose loops have a version for each instruction set.
	Bind func(c *exec.Context, b *Bound) error
	// GPU names the operator of package cuda that computes it, or is CPUOnly.
	GPU string
	// ArrowGo lists the functions of arrow-go's registry that mean the same.
	ArrowGo []string

	// Skips, if set, tells which rows do not need an operand. Neither its expression nor its conversion fails in those.
	Skips func(operand int) []Skip

	// Partial returns the columns in which an aggregate's state is stored. It is nil if that
	// depends on the order of rows.
	Partial func(b *Bound) []Output
	// Roles names those columns, the first as the function.
	Roles []string
	// BindMerge is Bind for operands that are those columns. detail is the first one's Output.Detail.
	BindMerge func(b *Bound, detail string) error

	// Custom marks a user's function, which needs no examples.
	Custom bool

	least, most int // operands and settings together
}

// A Kind is how a function's rows relate to its operands'.
type Kind uint8

// The kinds.
const (
	RowWise   Kind = iota + 1 // each row from the same row of the operands
	Aggregate                 // one value from all rows, or from each group's
	Selection                 // some rows of its first operand, which may be a batch or a table
)

func (k Kind) String() string { return [...]string{"", "row-wise", "aggregate", "selection"}[k] }

// A NullRule is what a function makes of a null operand.
type NullRule uint8

// The rules.
const (
	PropagatesNulls NullRule = iota + 1 // the row is null; the caller sees to that
	SkipsNulls                          // an aggregate is not given the row
	HandlesNulls                        // the kernel decides, as Doc or Rules says
)

// CPUOnly is the GPU of a function that has no operator there.
const CPUOnly = "none"

// An Example is a line of the docs, and a test. A column is written as its type and its rows
// in JSON, such as `int8 [-3, null]`. Any other operand or setting is a literal of an expression.
type Example struct {
	Operands []string
	Want     string // a column; an aggregate's has one row
	Err      string // or part of the error's text
}

// A Skip says that an operand is not needed in the rows where an earlier one, a boolean, has some values.
type Skip struct {
	Operand int
	Where   Truth
}

// Truth is a set of the values of three-valued logic.
type Truth uint8

// The values.
const (
	False Truth = 1 << iota
	True
	Null
)
