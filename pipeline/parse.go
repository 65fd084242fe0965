package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/scanner"
	"go/token"
	"math"
	"strconv"
	"strings"

	"github.com/volley/volley/internal/data"
)

// MaxText is the most bytes that [Parse] and [ParseList] take.
const MaxText = 1 << 20

// Parse reads an expression in Go's syntax, such as
//
//	price*(1-discount) > 100 && shipped >= date("2024-01-01")
//
// docs/pipelines.md lists the functions. A fault in the text is the result's [Expr.Err].
func Parse(text string) Expr {
	exprs := ParseList(text)
	if len(exprs) != 1 {
		return Expr{err: data.Invalid("%s is %d expressions, not one", quoted(text), len(exprs))}
	}
	return exprs[0]
}

// ParseList reads expressions that commas separate. Each may have a name before a colon:
//
//	region, revenue: sum(price*quantity), "mean price": mean(price)
//
// A fault in the text gives one expression, whose [Expr.Err] it is.
func ParseList(text string) []Expr {
	exprs, err := parseList(text)
	if err != nil {
		return []Expr{{err: fmt.Errorf("%s: %w", quoted(text), err)}}
	}
	return exprs
}

func quoted(text string) string {
	const longest = 200
	if len(text) > longest {
		text = text[:longest] + "..."
	}
	if strconv.CanBackquote(text) && strings.IndexFunc(text, func(c rune) bool { return !strconv.IsPrint(c) }) < 0 {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}

func parseList(text string) ([]Expr, error) {
	if len(text) > MaxText {
		return nil, data.Invalid("the text is longer than %d bytes", MaxText)
	}
	source, hint, err := tidy(text)
	if err != nil {
		return nil, err
	}
	const opening = "_{" // a composite literal is Go's list with names
	tree, err := parser.ParseExpr(opening + source + ",}")
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		at := faults[0].Pos.Offset - len(opening)
		if at >= len(strings.TrimRight(source, " ")) {
			return nil, data.Invalid("%s", cmp.Or(hint, "the expression is incomplete"))
		}
		return nil, data.Invalid("%s", cmp.Or(hint, "unexpected "+quoted(source[max(at, 0):])))
	}
	list, ok := tree.(*ast.CompositeLit)
	if !ok || int(list.Lbrace-list.Pos()) != len(opening)-1 {
		return nil, data.Invalid("the braces do not match")
	}
	ast.Inspect(list, func(node ast.Node) bool { // to put the leading zeros back, and the $
		if ident, ok := node.(*ast.Ident); ok && ident.Pos() > list.Lbrace && text[int(ident.Pos()-list.Pos())-len(opening)] == '$' {
			ident.Name = "$" + ident.Name[1:]
		}
		if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.INT {
			start := int(literal.Pos()-list.Pos()) - len(opening)
			literal.Value = text[len(strings.TrimRight(text[:start], "0_")):start] + literal.Value
		}
		return true
	})
	exprs := mapped(list.Elts, convertNamed)
	for _, e := range exprs {
		if e.err != nil {
			return nil, e.err
		}
	}
	return exprs, nil
}

// hints are for what people carry over from SQL and Python.
var hints = map[string]string{
	"and": "write && for and", "or": "write || for or", "not": "write ! for not", "=": "write == to compare",
	"<>": "write != for <>", "as": "to name a result, write name: expression", "is": "write x == nil or x != nil to test for null",
	"between": "write x >= a && x <= b for between", "in": "write in(x, a, b) for in", "like": "there is no like: text compares with ==, < and in",
	"(*": "write count() to count rows", "<-": "put a space between < and -",
}

// tidy returns the text without line breaks, leading zeros (so that 0123 is not
// octal) and the $ of parameters; and a hint to give if it does not parse.
func tidy(text string) (source, hint string, err error) {
	var s scanner.Scanner
	file, tidied := token.NewFileSet().AddFile("", -1, len(text)), []byte(text)
	s.Init(file, []byte(text), nil, scanner.ScanComments)
	previous, operators, depth := token.COMMA, 0, 0
	for {
		position, tok, word := s.Scan()
		at, follows := file.Offset(position), previous.IsLiteral() || previous == token.RPAREN
		if (tok == token.INT || tok == token.FLOAT) && previous != token.QUO {
			if err := checkBareDate(text[at:]); err != nil {
				return "", "", err
			}
		}
		switch {
		case tok == token.EOF:
			return string(tidied), hint, nil
		case tok == token.SEMICOLON && word == "\n":
			if at < len(tidied) {
				tidied[at] = ' '
			}
			continue
		case tok == token.ILLEGAL && word == "$":
			tidied[at] = '_'
		case previous == token.ILLEGAL: // the name of a parameter may be a keyword or a number
			tok = token.IDENT
		case tok == token.COMMENT:
			return "", "", data.Invalid("an expression has no comments; divide with /")
		case tok == token.CHAR:
			return "", "", data.Invalid(`write text in double quotes: "text", not 'text'`)
		case tok == token.INT:
			for i := range leadingZeros(word) {
				tidied[at+i] = ' '
			}
		case tok.IsKeyword():
			return "", "", data.Invalid("%s is a keyword of Go: write col(%q) for the column", word, word)
		case tok == token.IDENT && (follows || strings.EqualFold(word, "not")):
			hint = cmp.Or(hint, hints[strings.ToLower(word)], "a column whose name has spaces is written col(\"its name\")")
		case tok.IsOperator():
			hint = cmp.Or(hint, hints[previous.String()+tok.String()], hints[tok.String()])
			switch tok {
			case token.LPAREN:
				depth++
			case token.RPAREN:
				depth--
			}
			// This bounds the parser's recursion. A list's commas, and its values' signs, do not count.
			if tok == token.COMMA && depth == 0 {
				operators = 0
			} else if tok != token.COMMA && previous != token.COMMA {
				operators++
			}
			if operators > 16*MaxTerms || depth > MaxTerms {
				return "", "", errTooLong
			}
		}
		previous = tok
	}
}

// leadingZeros returns how many bytes at the start of an integer do not change its decimal value.
func leadingZeros(word string) (i int) {
	for i+1 < len(word) && word[i] == '0' && (word[i+1] == '_' || word[i+1]-'0' < 10) || i > 0 && i < len(word) && word[i] == '_' {
		i++
	}
	return i
}

func convertNamed(tree ast.Expr) Expr {
	named, ok := tree.(*ast.KeyValueExpr)
	if !ok {
		return exprOf(tree)
	}
	name, ok := stringOf(named.Key)
	if ident, isIdent := named.Key.(*ast.Ident); isIdent {
		name, ok = ident.Name, ident.Name[0] != '$'
	}
	if !ok {
		return failed("the name before a colon must be a word, or text in quotes")
	}
	return exprOf(named.Value).As(name)
}

func failed(format string, args ...any) Expr { return Expr{err: data.Invalid(format, args...)} }

func stringOf(tree ast.Expr) (string, bool) {
	literal, ok := tree.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

var namedLiterals = map[string]any{"true": true, "false": false, "nil": nil}

var operatorHints = map[token.Token]string{token.AND: "; write &&", token.OR: "; write ||"}

func exprOf(tree ast.Expr) Expr { return rounded(convertExactly(tree)) }

// convertExactly leaves arithmetic on numbers alone as a constant.Value, which is
// exact as in Go: 0.06 - 0.01 is 0.05.
func convertExactly(tree ast.Expr) Expr {
	switch t := tree.(type) {
	case *ast.ParenExpr:
		return convertExactly(t.X)
	case *ast.Ident:
		if value, ok := namedLiterals[t.Name]; ok {
			return Lit(value).spelledAs(t.Name)
		}
		if name, isParameter := strings.CutPrefix(t.Name, "$"); isParameter {
			return Param(name)
		}
		return Col(t.Name)
	case *ast.BasicLit:
		if text, ok := stringOf(t); ok {
			return Lit(text).spelledAs(text)
		}
		if t.Kind == token.IMAG || len(t.Value) > longestNumber {
			return failed("%s is not a number that a column can hold", quoted(t.Value))
		}
		return exactly(constant.MakeFromLiteral(t.Value[leadingZeros(t.Value):], t.Kind, 0)).spelledAs(t.Value)
	case *ast.UnaryExpr:
		return convertUnary(t.Op, convertExactly(t.X))
	case *ast.BinaryExpr:
		return convertBinary(t.Op, convertExactly(t.X), convertExactly(t.Y))
	case *ast.CallExpr:
		return convertCall(t)
	case *ast.SelectorExpr:
		return failed(`a column whose name has a dot is written col("its.name")`)
	}
	return failed("only columns, literals, operators and calls are allowed")
}

const longestNumber = 1000

// exactly is Lit for a number that rounded has yet to see.
func exactly(number constant.Value) Expr { return Expr{kind: literalExpr, value: number}.of() }

func convertUnary(op token.Token, operand Expr) Expr {
	switch exact, isNumber := operand.value.(constant.Value); {
	case op == token.NOT:
		return rounded(operand).Not()
	case op == token.ADD:
		return operand
	case op != token.SUB:
		return failed("there is no operator %s", op)
	case isNumber:
		return exactly(constant.UnaryOp(op, exact, 0)).spelledAs("-"+operand.spelling(), operand)
	}
	return operand.Negate()
}

func convertBinary(op token.Token, left, right Expr) Expr {
	x, leftIsNumber := left.value.(constant.Value)
	y, rightIsNumber := right.value.(constant.Value)
	switch isArithmetic := op.Precedence() >= token.ADD.Precedence(); {
	case operators[op] == nil:
		return failed("there is no operator %s%s", op, operatorHints[op])
	case !isArithmetic || !leftIsNumber || !rightIsNumber:
		return rounded(left).binary(op, rounded(right))
	case op == token.QUO && constant.Sign(y) == 0:
		return failed("a number is divided by zero")
	}
	exact := exactly(constant.BinaryOp(x, op, y)).spelledAs(left.spelling()+op.String()+right.spelling(), left, right)
	if err := rounded(exact).err; err != nil { // or each product could double the digits
		return Expr{err: err}
	}
	return exact
}

// rounded turns an exact number into an int64, a uint64, a float64 or a longNumber.
func rounded(e Expr) Expr {
	exact, ok := e.value.(constant.Value)
	if !ok {
		return e
	}
	as := func(value any) Expr {
		e.value = value
		return e
	}
	if exact.Kind() == constant.Int {
		if v, fits := constant.Int64Val(exact); fits {
			return as(v)
		}
		if v, fits := constant.Uint64Val(exact); fits {
			return as(v)
		}
		return failed(`an integer does not fit in 64 bits: write it as decimal("...") or with a point`)
	}
	if v, _ := constant.Float64Val(exact); exact.Kind() == constant.Float && !math.IsInf(v, 0) {
		return as(floatOrLongNumber(exact, v))
	}
	return failed("a number is too large for float64")
}
