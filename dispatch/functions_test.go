package dispatch

import (
	"errors"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley/internal/cuda"
	"github.com/volley/volley/internal/exec"
	"github.com/volley/volley/internal/function"
)

func TestEachEntryNamesAGPUOperatorOrNone(t *testing.T) {
	for _, f := range function.All() {
		if cuda.HasOperator(f) == (f.GPU == function.CPUOnly) {
			t.Errorf("%s names the GPU operator %q, and there is no such %s one", f.Name, f.GPU, f.Kind)
		}
	}
}

func TestAnEntryThatLacksAPartIsRefused(t *testing.T) {
	type entry = function.Function
	for part, remove := range map[string]func(*entry){
		"name": func(f *entry) { f.Name = "" }, "kind": func(f *entry) { f.Kind = 0 }, "operands": func(f *entry) { f.Operands = nil },
		"doc": func(f *entry) { f.Doc = "" }, "examples": func(f *entry) { f.Examples = nil }, "null rule": func(f *entry) { f.Nulls = 0 },
		"type rule": func(f *entry) { f.Bind = nil }, "GPU": func(f *entry) { f.GPU = "" }, "merge": func(f *entry) { f.BindMerge = nil },
	} {
		f := *function.Named("sum")
		if remove(&f); f.Check() == nil {
			t.Errorf("an entry with no %s passes", part)
		}
	}
	for _, whole := range function.All() {
		f := *whole
		f.Bind = func(_ *exec.Context, b *function.Bound) error { b.Result = arrow.Null; return nil }
		operands := make([]any, len(f.Operands)+len(f.Settings))
		for i := range operands {
			operands[i] = arrow.Null
		}
		if _, err := f.ResultType(operands...); !errors.Is(err, arrow.ErrNotImplemented) {
			t.Errorf("%s, with no kernel: got %v", f.Name, err)
		}
	}
}
