package pipeline

import (
	"fmt"
	"go/token"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"

	"github.com/volley/volley/internal/types"
)

// String returns the expression in the syntax of [Parse], without its name.
func (e Expr) String() string { return e.text(math.MaxInt) }

// A brief expression is written for people, with only the first values of a long in.
type brief Expr

func (b brief) String() string {
	const mostMembers = 20
	return Expr(b).text(mostMembers)
}

func (e Expr) text(mostMembers int) string {
	out := &formatter{mostMembers: mostMembers}
	e.format(out, token.LowestPrec)
	return out.String()
}

type formatter struct {
	strings.Builder
	mostMembers int
}

// appendMembers appends the settings of a call, with slices opened. It stops once there are too many.
func (f *formatter) appendMembers(texts []string, list reflect.Value) []string {
	for i := 0; i < list.Len() && len(texts) <= f.mostMembers; i++ {
		switch value := list.Index(i).Interface(); {
		case types.IsList(reflect.ValueOf(value)):
			texts = f.appendMembers(texts, reflect.ValueOf(value))
		case len(texts) == f.mostMembers:
			texts = append(texts, "...")
		default:
			texts = append(texts, formatLiteral(types.Underlying(value)))
		}
	}
	return texts
}

func (e Expr) format(out *formatter, binding int) {
	switch {
	case e.kind == columnExpr:
		out.WriteString(formatColumn(e.name))
	case e.kind == parameterExpr:
		out.WriteString("$" + e.name)
	case e.kind == literalExpr && e.name != "":
		out.WriteString(e.name + "(" + formatLiteral(e.value) + ")")
	case e.kind == literalExpr:
		out.WriteString(formatLiteral(e.value))
	case e.kind != callExpr:
		out.WriteString("?")
	case e.token.IsOperator():
		e.formatOperator(out, binding)
	default:
		out.WriteString(e.name + "(")
		for i, arg := range e.args {
			if i > 0 {
				out.WriteString(", ")
			}
			arg.format(out, token.LowestPrec)
		}
		out.WriteString(strings.Join(append([]string{""}, out.appendMembers(nil, reflect.ValueOf(e.settings))...), ", ") + ")")
	}
}

func (e Expr) formatOperator(out *formatter, binding int) {
	own := e.token.Precedence()
	if len(e.args) == 1 {
		own = token.UnaryPrec
	}
	if own < binding {
		out.WriteByte('(')
		defer out.WriteByte(')')
	}
	if len(e.args) == 1 {
		out.WriteString(e.token.String())
	} else {
		e.args[0].format(out, own)
		out.WriteString(" " + e.token.String() + " ")
	}
	e.args[len(e.args)-1].format(out, own+1)
}

func formatColumn(name string) string {
	if _, reserved := namedLiterals[name]; reserved || !token.IsIdentifier(name) {
		return "col(" + strconv.Quote(name) + ")"
	}
	return name
}

func formatLiteral(value any) string {
	switch v := value.(type) {
	case nil:
		return "nil"
	case string:
		return strconv.Quote(v)
	case []byte:
		return strconv.Quote(string(v))
	case float32, float64:
		text := fmt.Sprint(v)
		if strings.ContainsAny(text, "IN") {
			return fmt.Sprintf(`cast(%q, "%T")`, text, v)
		}
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	case time.Time:
		return fmt.Sprintf("timestamp(%q)", v.Format(time.RFC3339Nano))
	case time.Duration:
		return fmt.Sprintf("duration(%q)", v)
	case arrow.Date32:
		return fmt.Sprintf("date(%q)", v.FormattedString())
	case arrow.Date64:
		return fmt.Sprintf("date(%q)", v.FormattedString())
	case Expr:
		return v.String()
	case longNumber:
		return v.decimal.text
	case spelled:
		return fmt.Sprintf("%s(%q)", v.function, v.text)
	case scalar.Scalar:
		if !v.IsValid() {
			return fmt.Sprintf("cast(nil, %q)", v.DataType())
		}
		return fmt.Sprintf("cast(%q, %q)", v, v.DataType())
	case arrow.DataType:
		return strconv.Quote(v.String())
	case arrow.Array:
		return fmt.Sprintf("%d values", v.Len())
	}
	return strings.Trim(strconv.Quote(fmt.Sprint(value)), `"`)
}

// formatList writes expressions briefly, in the syntax of [ParseList].
func formatList(exprs []Expr) string {
	return strings.Join(mapped(exprs, func(e Expr) string {
		switch {
		case e.alias == "":
			return brief(e).String()
		case token.IsIdentifier(e.alias):
			return e.alias + ": " + brief(e).String()
		}
		return strconv.Quote(e.alias) + ": " + brief(e).String()
	}), ", ")
}

func mapped[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
