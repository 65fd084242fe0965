package pipeline

import (
	"fmt"
	"go/token"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/scalar"
)

// String returns the expression in the syntax of [Parse], without its name.
func (e Expr) String() string {
	var out strings.Builder
	e.format(&out, token.LowestPrec)
	return out.String()
}

func (e Expr) format(out *strings.Builder, binding int) {
	call := func(name string, more ...string) {
		out.WriteString(name + "(")
		for _, arg := range e.args {
			arg.format(out, token.LowestPrec)
		}
		out.WriteString(strings.Join(append([]string{""}, more...), ", ") + ")")
	}
	switch e.kind {
	case columnExpr:
		out.WriteString(formatColumn(e.name))
	case literalExpr:
		out.WriteString(formatLiteral(e.value))
	case operatorExpr:
		e.formatOperator(out, binding)
	case isNullExpr:
		call("isnull")
	case inExpr:
		call("in", mapped(e.value.([]any), formatLiteral)...)
	case castExpr:
		cast := e.value.(castTo)
		more := []string{strconv.Quote(cast.dtype.String())}
		if cast.options.AllowRounding {
			more = append(more, strconv.Quote(roundOption))
		}
		if cast.options.NullOnError {
			more = append(more, strconv.Quote(nullOption))
		}
		call("cast", more...)
	case aggregateExpr:
		call(e.name)
	default:
		out.WriteString("?")
	}
}

func (e Expr) formatOperator(out *strings.Builder, binding int) {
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
		if !strings.ContainsAny(text, ".eIN") {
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
	case spelled:
		return fmt.Sprintf("%s(%q)", v.function, v.text)
	case scalar.Scalar:
		return fmt.Sprintf("cast(%q, %q)", v, v.DataType())
	case arrow.Array:
		return fmt.Sprintf("%d values", v.Len())
	}
	return strings.Trim(strconv.Quote(fmt.Sprint(value)), `"`)
}

// formatList writes expressions as [ParseList] reads them.
func formatList(exprs []Expr) string {
	return strings.Join(mapped(exprs, func(e Expr) string {
		switch {
		case e.alias == "":
			return e.String()
		case token.IsIdentifier(e.alias):
			return e.alias + ": " + e.String()
		}
		return strconv.Quote(e.alias) + ": " + e.String()
	}), ", ")
}

func mapped[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
