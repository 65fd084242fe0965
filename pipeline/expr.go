package pipeline

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/ops/aggregate"
	"github.com/volley/volley/internal/ops/arith"
	"github.com/volley/volley/internal/ops/compare"
	"github.com/volley/volley/internal/ops/convert"
	"github.com/volley/volley/internal/ops/logic"
	"github.com/volley/volley/internal/types"
)

// MaxTerms is the most columns, literals and operations that one expression can have.
const MaxTerms = 4096

// An Expr computes a value for each row, by the rules of package volley, or
// aggregates such values. It never changes, and holds any error made in building it.
//
// A method's operand is an Expr or else a literal, as for [Lit].
type Expr struct {
	kind  exprKind
	name  string // of a column or a parameter, or of the function that a call or a literal is written with
	value any    // of a literal

	function *function.Function
	token    token.Token // of a call that is written as an operator
	args     []Expr
	settings []any // values of literals, and expressions that have no column

	alias string
	terms int
	err   error

	varies    bool     // it has a column, a parameter or an aggregate in it
	spellings []string // of a parsed constant; see checkConstants
}

type exprKind uint8

const (
	columnExpr exprKind = iota + 1
	literalExpr
	parameterExpr
	callExpr
)

var errTooLong = data.Invalid("an expression has more than %d terms", MaxTerms)

func (e Expr) of(args ...Expr) Expr {
	e.args, e.terms, e.varies = args, 1, e.kind == columnExpr || e.kind == parameterExpr || e.isAggregate()
	for _, arg := range args {
		e.terms, e.varies, e.err = e.terms+arg.terms, e.varies || arg.varies, cmp.Or(e.err, arg.Err())
	}
	if e.terms > MaxTerms {
		e.err = cmp.Or(e.err, errTooLong)
	}
	if e.err != nil {
		return Expr{err: e.err}
	}
	return e
}

// Err returns why an expression could not be built or parsed. A pipeline that uses it fails with the same.
func (e Expr) Err() error {
	if e.kind == 0 && e.err == nil {
		return data.Invalid("an expression is empty")
	}
	return e.err
}

// Col is the column that has a name.
func Col(name string) Expr { return Expr{kind: columnExpr, name: name}.of() }

// Cols is [Col] for each name.
func Cols(names ...string) []Expr {
	exprs := make([]Expr, len(names))
	for i, name := range names {
		exprs[i] = Col(name)
	}
	return exprs
}

// Lit is a literal: nil for null, a scalar.Scalar, or a Go number, bool, string,
// []byte, time.Time, time.Duration, arrow.Date32 or arrow.Date64. A value of a named
// type, such as time.Month, counts as one of its underlying type.
func Lit(value any) Expr {
	switch value := value.(type) {
	case Expr:
		return value
	case data.Column:
		return Expr{err: fmt.Errorf("%w: a column is not a literal; name it with Col", arrow.ErrType)}
	}
	return Expr{kind: literalExpr, value: types.Underlying(value)}.of()
}

// Param is a value that is given for each run, and written $name in text.
func Param(name string) Expr {
	if !token.IsIdentifier("_"+name) || name == "" {
		return failed("the name of a parameter is a word, unlike %s", quoted(name))
	}
	return Expr{kind: parameterExpr, name: name}.of()
}

// Call is the function that has a name, as for volley.Call. Each operand is an Expr or
// else a literal, as for [Lit]. Settings, such as the type of a cast, have no column in them.
func Call(name string, operands ...any) Expr {
	f, err := function.Lookup(name)
	if err != nil {
		return Expr{err: err}
	}
	return call(f, operands...)
}

func call(f *function.Function, operands ...any) Expr {
	count, err := f.Split(len(operands))
	if f.Kind == function.Selection {
		err = data.Invalid("%s is a stage, and cannot be part of an expression", f.Name)
	}
	if err != nil {
		return Expr{err: err}
	}
	e := Expr{kind: callExpr, function: f, name: f.Name, settings: slices.Clone(operands[count:])}
	for i, setting := range e.settings {
		switch given, isExpr := setting.(Expr); {
		case !isExpr:
		case given.kind == literalExpr:
			e.settings[i] = given.value
		case given.Err() != nil || len(given.Columns()) > 0:
			return Expr{err: cmp.Or(given.err, data.Invalid("the %s of %s must be literals, unlike %s", strings.Trim(f.Settings[min(i, len(f.Settings)-1)], "[.]"), f.Name, given))}
		}
	}
	return e.of(mapped(operands[:count], Lit)...)
}

// writtenAs gives a call the name that it has in text.
func (e Expr) writtenAs(name string) Expr {
	e.name = name
	return e
}

func (e Expr) isAggregate() bool { return e.function != nil && e.function.Kind == function.Aggregate }

// As names the column that the expression makes. By default that is its text.
func (e Expr) As(name string) Expr {
	e.alias = name
	return e
}

// Name returns the name of the column that the expression makes.
func (e Expr) Name() string {
	switch {
	case e.alias != "":
		return e.alias
	case e.kind == columnExpr:
		return e.name
	}
	return e.String()
}

// Columns returns the name of each column that the expression uses.
func (e Expr) Columns() []string {
	if e.kind == columnExpr {
		return []string{e.name}
	}
	return slices.Concat(mapped(e.args, Expr.Columns)...)
}

// operators has the function of each. As in go/constant, token.QUO is true division.
var operators = map[token.Token]*function.Function{
	token.ADD: arith.Add, token.SUB: arith.Subtract, token.MUL: arith.Multiply, token.QUO: arith.TrueDivide,
	token.EQL: compare.Equal, token.NEQ: compare.NotEqual, token.LSS: compare.Less,
	token.LEQ: compare.LessEqual, token.GTR: compare.Greater, token.GEQ: compare.GreaterEqual,
	token.LAND: logic.And, token.LOR: logic.Or, token.NOT: logic.Not,
}

func operator(op token.Token, operands ...Expr) Expr {
	return Expr{kind: callExpr, function: operators[op], token: op}.of(operands...)
}

func (e Expr) binary(op token.Token, other any) Expr { return operator(op, e, Lit(other)) }

// Add is e + other.
func (e Expr) Add(other any) Expr { return e.binary(token.ADD, other) }

// Subtract is e - other.
func (e Expr) Subtract(other any) Expr { return e.binary(token.SUB, other) }

// Multiply is e * other.
func (e Expr) Multiply(other any) Expr { return e.binary(token.MUL, other) }

// Divide is volley.Divide, and divide(e, other) in text: the quotient of two integers is truncated.
func (e Expr) Divide(other any) Expr { return call(arith.Divide, e, other) }

// TrueDivide is e / other: the quotient of two integers is float64. Of other types it is [Expr.Divide].
func (e Expr) TrueDivide(other any) Expr { return e.binary(token.QUO, other) }

// Negate is -e.
func (e Expr) Negate() Expr { return operator(token.SUB, e) }

// Equal is e == other. With nil, it is [Expr.IsNull].
func (e Expr) Equal(other any) Expr { return e.binary(token.EQL, other) }

// NotEqual is e != other. With nil, it is the opposite of [Expr.IsNull].
func (e Expr) NotEqual(other any) Expr { return e.binary(token.NEQ, other) }

// Less is e < other.
func (e Expr) Less(other any) Expr { return e.binary(token.LSS, other) }

// LessEqual is e <= other.
func (e Expr) LessEqual(other any) Expr { return e.binary(token.LEQ, other) }

// Greater is e > other.
func (e Expr) Greater(other any) Expr { return e.binary(token.GTR, other) }

// GreaterEqual is e >= other.
func (e Expr) GreaterEqual(other any) Expr { return e.binary(token.GEQ, other) }

// And is e && other. As in Go, other raises no error on a row where e is false.
func (e Expr) And(other any) Expr { return e.binary(token.LAND, other) }

// Or is e || other. As in Go, other raises no error on a row where e is true.
func (e Expr) Or(other any) Expr { return e.binary(token.LOR, other) }

// Not is !e.
func (e Expr) Not() Expr { return operator(token.NOT, e) }

// IsNull is volley.IsNull.
func (e Expr) IsNull() Expr { return call(logic.IsNull, e).writtenAs("isnull") }

// In is volley.IsIn.
func (e Expr) In(values ...any) Expr {
	return call(compare.IsIn, append([]any{e}, values...)...).writtenAs("in")
}

// Cast is volley.Cast.
func (e Expr) Cast(to arrow.DataType, opts ...volley.CastOption) Expr {
	var options exec.CastOptions
	for _, option := range opts {
		options = option(options)
	}
	operands := convert.Settings([]any{e}, to, options)
	if _, _, err := convert.ReadSettings(operands[1:]); err != nil {
		return Expr{err: err}
	}
	return call(convert.Cast, operands...)
}

// Sum is volley.Sum over each group.
func Sum(e Expr) Expr { return call(aggregate.Sum, e) }

// Mean is volley.Mean over each group.
func Mean(e Expr) Expr { return call(aggregate.Mean, e) }

// Min is volley.Min over each group.
func Min(e Expr) Expr { return call(aggregate.Min, e) }

// Max is volley.Max over each group.
func Max(e Expr) Expr { return call(aggregate.Max, e) }

// Count is volley.Count over each group: its rows where e is not null.
func Count(e Expr) Expr { return call(aggregate.Count, e) }

// CountRows is the number of rows in each group.
func CountRows() Expr { return call(aggregate.Count) }
