package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/volley/volley/internal/function"
	"github.com/volley/volley/internal/sample"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	root := sample.ProjectFile(t, ".")
	for path := range outputs {
		want, err := generate(root, path, function.All())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(filepath.Join(root, path)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale (%v); run go generate in the module's root", path, err)
		}
	}
}

func TestWrappersOfEveryShapeOfSignature(t *testing.T) {
	functions := []*function.Function{
		{Name: "if_else", Kind: function.RowWise, Operands: []string{"if", "then", "else"}, Doc: "picks."},
		{Name: "least", Kind: function.RowWise, Operands: []string{"values..."}, Doc: `escapes \.`},
		{Name: "pad", Kind: function.RowWise, Operands: []string{"s"}, Settings: []string{"width", "[fill]", "[side]"}, Doc: "pads."},
		{Name: "covar", Kind: function.Aggregate, Operands: []string{"x", "y"}, Doc: "relates."},
	}
	for path, lines := range map[string][]string{
		"functions.go": {
			"// IfElse picks.\nfunc IfElse(ctx context.Context, ifValue, then, elseValue any) (Column, error)",
			"(ctx, leastFunction, values...)", "s Column, width any, more ...any)", "append([]any{s, width}, more...)...)", "x, y Column) (scalar.Scalar, error)",
		},
		"pipeline/functions.go":       {`func Covar(x, y Expr) Expr { return Call("covar", x, y) }`},
		"python/volley/_functions.py": {"def if_else(if_: Operand, then: Operand, else_: Operand)", "Picks.", `Escapes \\.`, `call("pad", column, width, *more)`},
	} {
		text, err := generate("", path, functions)
		for _, line := range lines {
			if !strings.Contains(string(text), line) {
				t.Errorf("%s lacks %s (%v):\n%s", path, line, err, text)
			}
		}
	}
}
