package tools_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/volley/volley/internal/sample"
)

const module = "github.com/volley/volley"

// layers has the patterns of each row of the table in docs/architecture.md, from the top.
type layers [][]string

func readLayers(t *testing.T) (rows layers) {
	_, section, _ := strings.Cut(readProjectFile(t, "docs/architecture.md"), "## Layers")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, row := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(section, -1) {
		rows = append(rows, strings.Split(row[1], "`, `"))
	}
	return rows
}

// of returns a package's row, or -1.
func (rows layers) of(pkg string) int {
	return slices.IndexFunc(rows, func(patterns []string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			tree, isTree := strings.CutSuffix(pattern, "...")
			return pkg == pattern || isTree && strings.HasPrefix(pkg+"/", tree)
		})
	})
}

func (rows layers) allows(from, to string) bool {
	areFamilies := strings.HasPrefix(from, "internal/ops/") && strings.HasPrefix(to, "internal/ops/")
	return rows.of(from) >= 0 && rows.of(to) >= rows.of(from) && !areFamilies
}

func TestImportsFollowTheLayers(t *testing.T) {
	rows, root := readLayers(t), sample.ProjectFile(t, ".")
	if rows.allows("internal/exec", "dispatch") || rows.allows("internal/ops/arith", "internal/ops/logic") || rows.allows("unlisted", "kernels") {
		t.Fatal("the table allows what it must not")
	}
	checked := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (name == "examples" || name == ".git") {
			return fs.SkipDir
		} else if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, name), nil, parser.ImportsOnly)
		for i := 0; err == nil && i < len(file.Imports); i++ {
			if pkg, isOurs := strings.CutPrefix(strings.Trim(file.Imports[i].Path.Value, `"`), module); isOurs {
				if checked++; !rows.allows(path.Dir(name), path.Join(".", pkg)) {
					t.Errorf("%s imports %s, which docs/architecture.md does not put below it", name, path.Join(".", pkg))
				}
			}
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d imports: %v", checked, err)
	}
}

// A family enters its functions in the table only if something imports it.
func TestDispatchImportsEveryFamily(t *testing.T) {
	families, err := os.ReadDir(sample.ProjectFile(t, "internal/ops"))
	if err != nil || len(families) == 0 {
		t.Fatalf("found no family: %v", err)
	}
	for _, family := range families {
		if pkg := module + "/internal/ops/" + family.Name(); family.Name() != "custom" && !strings.Contains(readProjectFile(t, "dispatch/families.go"), strconv.Quote(pkg)) {
			t.Errorf("dispatch/families.go does not import %s", pkg)
		}
	}
}
