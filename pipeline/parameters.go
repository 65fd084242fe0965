package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cast"
	"github.com/volley/volley/internal/data"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/program"
	"github.com/volley/volley/internal/types"
)

// Params holds the values of parameters, by their names without the $. A value is what [Lit] takes,
// or a literal such as [Date] gives. One that stands for the values of In may be a slice or a column.
type Params map[string]any

// Types declares the type of each parameter of a [Prepared] pipeline: that of a boolean, a number, a decimal,
// a string or a time; or for the values of In, an arrow.ListOf one of those.
type Types map[string]arrow.DataType

// Bind gives values to parameters, of earlier stages and of later ones. Each then acts as a literal.
// When the pipeline is run, every parameter must have a value, and every value a parameter.
func (p *Pipeline) Bind(params Params) *Pipeline {
	bound := p.clone()
	bound.params = Params{}
	maps.Copy(bound.params, p.params)
	maps.Copy(bound.params, params)
	return bound
}

// valueOf returns a parameter's value as package volley takes it.
func valueOf(given any) (any, error) {
	switch given := given.(type) {
	case Expr:
		if given.kind != literalExpr {
			return nil, cmp.Or(given.Err(), data.Invalid("%s is not a literal", brief(given)))
		}
		return operandOf(given.value), nil
	case []any:
		values, err := make([]any, len(given)), error(nil)
		for i := 0; i < len(given) && err == nil; i++ {
			values[i], err = valueOf(given[i])
		}
		return values, err
	}
	return operandOf(given), nil
}

// eachParameter visits each use of a parameter, as an operand or else as a setting.
func (e *Expr) eachParameter(visit func(name string, isOperand bool)) {
	if e.kind == parameterExpr {
		visit(e.name, true)
	}
	for i := range e.args {
		e.args[i].eachParameter(visit)
	}
	for _, setting := range e.settings {
		if given, ok := setting.(Expr); given.kind == parameterExpr {
			visit(given.name, false)
		} else if ok {
			given.eachParameter(visit)
		}
	}
}

// parameterNodes returns a Literal for each parameter that has a value, and a Parameter for each that is declared.
func (p *Pipeline) parameterNodes(declared []parameter) (map[string]*program.Node, error) {
	if len(p.params)+len(declared) == 0 {
		return nil, nil
	}
	isOperand := map[string]bool{} // anywhere
	for _, s := range p.stages {
		for i := range s.exprs {
			if err := s.exprs[i].Err(); err != nil { // it has lost its parameters
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			s.exprs[i].eachParameter(func(name string, here bool) { isOperand[name] = isOperand[name] || here })
		}
	}
	nodes := map[string]*program.Node{}
	add := func(name string, n *program.Node, isList bool, err error) error {
		switch _, isUsed := isOperand[name]; {
		case !isUsed:
			return unknownParameter(name, slices.Sorted(maps.Keys(isOperand)))
		case nodes[name] != nil:
			err = data.Invalid("Bind has given it a value already")
		case isList && isOperand[name]:
			err = fmt.Errorf("%w: a list can only stand for the values of in", arrow.ErrType)
		}
		n.Text, nodes[name] = Param(name), n
		return wrapParameter(name, err)
	}
	for _, name := range slices.Sorted(maps.Keys(p.params)) {
		value, err := valueOf(p.params[name])
		_, isColumn := value.(data.Column)
		if err := add(name, &program.Node{Op: program.Literal, Detail: types.Underlying(value)}, isColumn || types.IsList(reflect.ValueOf(value)), err); err != nil {
			return nil, err
		}
	}
	for i, d := range declared {
		if err := add(d.name, &program.Node{Op: program.Parameter, Detail: i, Type: d.Type}, d.isList, nil); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func unknownParameter(name string, known []string) error {
	if len(known) == 0 {
		return data.Invalid("there is no parameter %q, nor any other", name)
	}
	return data.Invalid("there is no parameter %q; did you mean %q?", name, data.Nearest(name, known))
}

func wrapParameter(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the parameter $%s: %w", name, err)
}

// A parameter is one that has been declared. Its operand has its type, or that of a list's values.
type parameter struct {
	name   string
	isList bool
	exec.Operand
}

func newParameter(name string, dtype arrow.DataType) (parameter, error) {
	p := parameter{name: name}
	if list, ok := dtype.(*arrow.ListType); ok && list != nil {
		p.isList, dtype = true, list.Elem()
	}
	if data.IsNil(dtype) {
		return p, fmt.Errorf("%w: its type is nil", arrow.ErrType)
	}
	p.SetType(dtype)
	if _, isView := dtype.(arrow.BinaryViewDataType); isView || p.Family == types.Other { // which no scalar has
		return p, cmp.Or(data.CheckDepth(dtype), fmt.Errorf("%w: its type cannot be %s", arrow.ErrType, dtype.Name()))
	}
	return p, nil
}

// open checks that a value converts exactly to the declared type.
func (p *parameter) open(argument *program.Argument, given any) (err error) {
	if argument.Setting, err = valueOf(given); err != nil {
		return err
	}
	column, isColumn := argument.Setting.(data.Column)
	switch list := reflect.ValueOf(argument.Setting); {
	case p.isList && isColumn:
		return p.checkColumn(column)
	case p.isList && list.Kind() == reflect.Slice:
		for i := range list.Len() {
			if err := p.openValue(&argument.Operand, list.Index(i).Interface()); err != nil {
				return fmt.Errorf("value %d: %w", i, err)
			}
		}
		return nil
	case p.isList && given != nil:
		return p.refuse(fmt.Sprintf("%T", given))
	}
	return p.openValue(&argument.Operand, argument.Setting)
}

func (p *parameter) refuse(given any) error {
	declared := p.Type
	if p.isList {
		declared = arrow.ListOf(p.Type)
	}
	return fmt.Errorf("%w: it is declared as %s, and given as %s", arrow.ErrType, declared, given)
}

func (p *parameter) checkColumn(values data.Column) error {
	c := exec.New(exec.Planning)
	defer c.End()
	col := c.NewColumn()
	err := col.OpenHost(values)
	if err == nil {
		col, err = cast.To(c, col, types.Decoded(col.Type))
	}
	if err != nil {
		return err
	} else if col.Family == types.Other {
		return p.refuse(col.Type)
	}
	var o exec.Operand
	return c.EachRows(col, 0, col.Rows, func(_ int, rows [][]byte) (err error) {
		for i := 0; i < len(rows) && err == nil; i++ {
			o.SetRow(col.Type, rows[i])
			err = p.convert(&o)
		}
		return err
	})
}

// scalarsOnly is shared, since opening a scalar does not change a context.
var scalarsOnly exec.Context

func (p *parameter) openValue(o *exec.Operand, value any) error {
	if text, ok := value.(string); ok && p.Family == types.String {
		// It need not be copied, since no kernel writes to an operand. As bytes, it is checked for UTF-8.
		*o = exec.Operand{Bytes: unsafe.Slice(unsafe.StringData(text), len(text))}
		o.SetType(arrow.BinaryTypes.Binary)
	} else if _, isColumn := value.(data.Column); isColumn {
		return p.refuse("a column")
	} else if err := scalarsOnly.OpenOperand(o, value); err != nil {
		return err
	}
	return p.convert(o)
}

// convert is stricter than a cast, which parses text and rounds to a float.
func (p *parameter) convert(o *exec.Operand) error {
	switch {
	case o.IsUntyped():
	case exec.CheckComparable(&p.Operand, o) != nil || o.Family == types.Decimal && p.IsFloat():
		return p.refuse(o.Type)
	case !o.Literal && arrow.TypeEqual(o.Type, p.Type):
		return nil
	case p.IsFloat() && o.IsFloat() && !o.Value.IsNaN() && types.NumberOf(p.Kind, types.Nearest(p.Kind, o.Value)) != o.Value:
		return data.Invalid("%s is not exactly a %s", o.Value, p.Type)
	}
	return cast.Scalar(o, p.Type, exec.CastOptions{})
}

// literal returns an argument as a value that keeps the declared type.
func (p *parameter) literal(argument *program.Argument) (any, error) {
	if p.isList {
		return argument.Setting, nil
	}
	row, err := cast.OneRow(&argument.Operand)
	if err != nil {
		return nil, err
	}
	c := exec.New(exec.Planning)
	defer c.End()
	col, err := c.Open(row)
	if err != nil {
		return nil, err
	}
	return c.ScalarOf(col)
}
