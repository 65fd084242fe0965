package main

import (
	"go/token"
	"slices"
	"strings"

	"github.com/volley/volley/internal/function"
)

var (
	// handWritten have typed options, or take tables, in Go and in Python.
	handWritten = strings.Fields("cast filter is_in take")
	// inExpr need no constructor, as pipeline/expr.go has one, or a method of Expr.
	inExpr = strings.Fields(`add subtract multiply divide true_divide equal not_equal less less_equal greater greater_equal
		and or not is_null sum mean min max count`)

	pythonKeywords = strings.Fields(`and as assert async await break class continue def del elif else except finally
		for from global if import in is lambda nonlocal not or pass raise return try while with yield`)
)

// An entry is a function as the templates see it.
type entry struct{ *function.Function }

func (e entry) IsAggregate() bool { return e.Kind == function.Aggregate }
func (e entry) HasGPU() bool      { return e.GPU != function.CPUOnly }
func (e entry) NeedsWrapper() bool {
	return !slices.Contains(handWritten, e.Name)
}

func (e entry) NeedsConstructor() bool {
	return e.NeedsWrapper() && e.Kind != function.Selection && !slices.Contains(inExpr, e.Name)
}

// GoName returns the name of a function's wrapper in Go, such as IsNull.
func (e entry) GoName() string {
	var name string
	for word := range strings.SplitSeq(e.Name, "_") {
		if word != "" {
			name += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return name
}

func (e entry) GoResult() string {
	if e.IsAggregate() {
		return "scalar.Scalar"
	}
	return "Column"
}

// Variable names the entry in package volley.
func (e entry) Variable() string { return e.Name[:1] + e.GoName()[1:] + "Function" }

// A parameter is one of a wrapper's.
type parameter struct {
	name       string
	isColumn   bool // it cannot be a scalar
	isVariadic bool
}

// parameters gathers the names from the first optional one on into one variadic parameter.
// A wrapper always takes the first operand, unless that stands for any number.
func (e entry) parameters() (all []parameter) {
	names := slices.Concat(e.Operands, e.Settings)
	for i, name := range names {
		p := parameter{name: strings.Trim(name, "[].")}
		if strings.HasSuffix(name, "...") || p.name != name && i > 0 {
			if p.isVariadic = true; i < len(names)-1 {
				p.name = "more"
			}
			return append(all, p)
		}
		p.isColumn = i < len(e.Operands) && (len(e.Operands) == 1 || e.IsAggregate())
		all = append(all, p)
	}
	return all
}

// A wrapper is the text of a typed function's parameters, and of the arguments that it passes on.
type wrapper struct{ Parameters, Arguments string }

// Go returns the wrapper in a package where columns have the given type.
func (e entry) Go(column string) wrapper {
	var declared, passed []string
	parameters := e.parameters()
	for i, p := range parameters {
		if token.IsKeyword(p.name) {
			p.name += "Value"
		}
		switch {
		case p.isVariadic && i == 0:
			declared, passed = []string{p.name + " ...any"}, []string{p.name + "..."}
		case p.isVariadic:
			declared, passed = append(declared, p.name+" ...any"), []string{"append([]any{" + strings.Join(passed, ", ") + "}, " + p.name + "...)..."}
		case i+1 < len(parameters) && !parameters[i+1].isVariadic && parameters[i+1].isColumn == p.isColumn:
			declared, passed = append(declared, p.name), append(passed, p.name)
		case p.isColumn:
			declared, passed = append(declared, p.name+" "+column), append(passed, p.name)
		default:
			declared, passed = append(declared, p.name+" any"), append(passed, p.name)
		}
	}
	return wrapper{strings.Join(declared, ", "), strings.Join(passed, ", ")}
}

func pythonName(name string) string {
	if slices.Contains(pythonKeywords, name) {
		return name + "_"
	}
	return name
}

func (e entry) PythonName() string { return pythonName(e.Name) }

func (e entry) Python() wrapper {
	var declared, passed []string
	for _, p := range e.parameters() {
		name, annotation := pythonName(p.name), "Operand"
		switch {
		case p.isVariadic:
			name = "*" + name
		case p.isColumn && len(e.Operands) == 1:
			name, annotation = "column", "Source"
		case p.isColumn:
			annotation = "Source"
		}
		declared, passed = append(declared, name+": "+annotation), append(passed, name)
	}
	return wrapper{strings.Join(declared, ", "), strings.Join(passed, ", ")}
}

// Docstring returns the documentation, escaped for Python's triple quotes.
func (e entry) Docstring() string {
	text := wrap("    ", strings.ToUpper(e.Doc[:1])+e.Doc[1:], e.Rules)
	return strings.NewReplacer(`\`, `\\`, `"""`, `\"\"\"`).Replace(strings.TrimSpace(text))
}
