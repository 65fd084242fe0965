package tools_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/volley/volley/internal/sample"
)

func readProjectFile(t *testing.T, name string) string {
	contents, err := os.ReadFile(sample.ProjectFile(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(contents)
}

func TestThePagesForDevelopersNameFilesThatExist(t *testing.T) {
	pages := readProjectFile(t, "docs/architecture.md") + readProjectFile(t, "docs/adding-a-kernel.md") + readProjectFile(t, "docs/testing.md")
	for _, name := range regexp.MustCompile("`((?:dispatch|gpu|internal|kernels|tools)/[\\w/.-]*\\w)`").FindAllStringSubmatch(pages, -1) {
		if _, err := os.Stat(sample.ProjectFile(t, name[1])); err != nil {
			t.Error(err)
		}
	}
}

func TestTheWalkThroughQuotesTheRealFunction(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	source := words(readProjectFile(t, "internal/ops/arith/abs.go"))
	quotes := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(readProjectFile(t, "docs/adding-a-kernel.md"), -1)
	for _, quote := range quotes {
		if !strings.Contains(source, words(quote[1])) {
			t.Errorf("abs.go does not have:\n%s", quote[1])
		}
	}
	if len(quotes) == 0 {
		t.Error("the page quotes nothing")
	}
}
