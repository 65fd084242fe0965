package sample

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// An outcome keeps the first way in which a test was ended.
type outcome struct {
	testing.TB
	text string
}

func (o *outcome) Fatalf(format string, args ...any) { o.end("failed: "+format, args) }
func (o *outcome) Skipf(format string, args ...any)  { o.end("skipped: "+format, args) }

func (o *outcome) end(format string, args []any) {
	if o.text == "" {
		o.text = fmt.Sprintf(format, args...)
	}
}

func TestAStrictRunFailsForWhatItDoesNotExcuse(t *testing.T) {
	for excused, want := range map[string]string{"unset": "skipped", "cuda avx512": "skipped", "": "failed", "avx512-vbmi2": "failed"} {
		if t.Setenv("VOLLEY_TEST_MAY_LACK", excused); excused == "unset" {
			_ = os.Unsetenv("VOLLEY_TEST_MAY_LACK")
		}
		got := &outcome{TB: t}
		if Lacks(got, "avx512", "an old CPU"); !strings.HasPrefix(got.text, want+": lacks avx512") || !strings.HasSuffix(got.text, "an old CPU") {
			t.Errorf("with %q, want it %s, got %q", excused, want, got.text)
		}
	}
}

// Other types have a method Skip too, but they are called for its result.
func TestNothingElseSkipsATest(t *testing.T) {
	root, files, own := ProjectFile(t, "."), token.NewFileSet(), 0
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		source, err := os.ReadFile(path)
		if err != nil || !strings.Contains(string(source), `"testing"`) && !strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if !isSkip(node) {
				continue
			}
			if path == filepath.Join(root, "internal/sample/skip.go") {
				own++
			} else {
				t.Errorf("%s: use sample.Lacks, Long or NotApplicable", files.Position(node.Pos()))
			}
		}
		return nil
	})
	if err != nil || own == 0 {
		t.Fatalf("found %d skips in skip.go: %v", own, err)
	}
}

func isSkip(node ast.Node) bool {
	if statement, ok := node.(*ast.ExprStmt); ok {
		if call, ok := statement.X.(*ast.CallExpr); ok {
			method, ok := call.Fun.(*ast.SelectorExpr)
			return ok && (method.Sel.Name == "Skip" || method.Sel.Name == "Skipf" || method.Sel.Name == "SkipNow")
		}
	}
	return false
}
