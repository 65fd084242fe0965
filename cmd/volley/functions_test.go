package main

import (
	"strings"
	"testing"

	"github.com/volley/volley"
)

func TestFunctionsListsAndDescribesEach(t *testing.T) {
	list, err := execute("functions")
	if err != nil || strings.Count(list, "\n") != len(volley.Functions()) {
		t.Fatalf("%v\n%s", err, list)
	}
	for _, f := range volley.Functions() {
		page, err := execute("functions", f.Name)
		if err != nil || !strings.Contains(list, f.Signature) || !strings.Contains(page, f.Doc) || !strings.Contains(page, f.Name+"("+strings.Join(f.Examples[0].Operands, ", ")) {
			t.Errorf("%s: %v\n%s", f.Name, err, page)
		}
	}
	if _, err := execute("functions", "summ"); err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), "summ", ""), "sum") {
		t.Errorf("an unknown name gave %v", err)
	}
}
