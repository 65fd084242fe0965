// Command functions writes what follows from the table of functions: the typed wrappers in Go
// and Python, the list in volley.h, and docs/functions.md. Run `go generate` in the module's root.
//
// It imports neither package volley nor pipeline, so it runs whatever state their wrappers are in.
package main

import (
	"cmp"
	"embed"
	"fmt"
	"go/doc/comment"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	_ "github.com/volley/volley/dispatch" // fills the table
	"github.com/volley/volley/internal/function"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"wrap": wrap}).ParseFS(templateFiles, "templates/*"))

// outputs maps each file to its template.
var outputs = map[string]string{
	"functions.go":                "volley.tmpl",
	"pipeline/functions.go":       "pipeline.tmpl",
	"python/volley/_functions.py": "python.tmpl",
	"cmd/libvolley/volley.h":      "header.tmpl",
	"docs/functions.md":           "docs.tmpl",
}

// headerList is the only part of volley.h that is generated.
var headerList = regexp.MustCompile(`(?s)/\* The functions, as tools/functions.*?\*/\n`)

func main() {
	for path := range outputs {
		contents, err := generate(".", path, function.All())
		if err == nil {
			err = os.WriteFile(path, contents, 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}

// generate returns what one of the outputs should hold, in the module at root.
func generate(root, path string, functions []*function.Function) ([]byte, error) {
	var entries []entry
	for _, f := range functions {
		entries = append(entries, entry{f})
	}
	var out strings.Builder
	if err := templates.ExecuteTemplate(&out, outputs[path], entries); err != nil {
		return nil, err
	}
	switch text := []byte(out.String()); filepath.Ext(path) {
	case ".go":
		return format.Source(text)
	case ".h":
		header, err := os.ReadFile(filepath.Join(root, path))
		if !headerList.Match(header) {
			return nil, cmp.Or(err, fmt.Errorf("no comment matches %s", headerList))
		}
		return headerList.ReplaceAllLiteral(header, text), nil
	default:
		return text, nil
	}
}

// wrap joins paragraphs, and fills them into lines that start with a prefix.
func wrap(prefix string, paragraphs ...string) string {
	printer := comment.Printer{TextPrefix: prefix, TextWidth: 96}
	return strings.TrimRight(string(printer.Text(new(comment.Parser).Parse(strings.Join(paragraphs, "\n\n")))), "\n")
}
