package dispatch

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/volley/volley/internal/sample"
	"github.com/volley/volley/kernels"
)

var update = flag.Bool("update", false, "rewrite this architecture's columns of the table in docs/backends.md")

// An entry is a kernel of the table, less its type.
type entry struct {
	name   string
	served [tierCount]tier
}

func entryOf[F any](k *kernel[F]) entry { return entry{k.name, k.served} }

// catalog lists every kernel of the table.
func catalog() (all []entry) {
	for kind := range kernels.KindCount {
		k := &byKind[kind]
		all = append(all, entryOf(&k.sumInts), entryOf(&k.sumFloats), entryOf(&k.min), entryOf(&k.max),
			entryOf(&k.equal), entryOf(&k.greater), entryOf(&k.greaterEqual))
		for op := range k.arithmetic {
			all = append(all, entryOf(&k.arithmetic[op]))
		}
		for to := range k.cast {
			all = append(all, entryOf(&k.cast[to][0]))
		}
	}
	for i := range byWidth {
		k := &byWidth[i]
		all = append(all, entryOf(&k.filter), entryOf(&k.take[0]), entryOf(&k.take[1]), entryOf(&k.fill))
	}
	b := &bitmaps
	all = append(all, entryOf(&copyRanges[0]), entryOf(&copyRanges[1]), entryOf(&narrow128), entryOf(&texts.checkViews), entryOf(&texts.viewKeys))
	all = append(all, entryOf(&b.filter), entryOf(&b.take[0]), entryOf(&b.take[1]),
		entryOf(&b.and), entryOf(&b.or), entryOf(&b.xor), entryOf(&b.andNot), entryOf(&b.shift), entryOf(&b.count))
	return slices.DeleteFunc(all, func(e entry) bool { return e.name == "" })
}

// TestExpectedKernels holds a run to VOLLEY_EXPECT_KERNELS: a list such as
// "filter/8@avx2,sum/int8@avx512" of what the default backend must use.
func TestExpectedKernels(t *testing.T) {
	expected := os.Getenv("VOLLEY_EXPECT_KERNELS")
	if expected == "" {
		sample.NotApplicable(t, "VOLLEY_EXPECT_KERNELS is not set")
	}
	for want := range strings.SplitSeq(expected, ",") {
		if !slices.ContainsFunc(catalog(), func(e entry) bool { return Kernel{e.name, backends[e.served[fastestCPU()]].name}.String() == want }) {
			t.Errorf("the default backend does not use %s", want)
		}
	}
}

// rowOf returns the row of the docs' table that a kernel belongs to.
func rowOf(name string) string {
	parts := strings.Split(name, "/")
	class := func(kind string) string {
		switch {
		case strings.HasPrefix(kind, "float"):
			return "floats"
		case strings.HasSuffix(kind, "64"):
			return "64-bit integers"
		case strings.HasSuffix(kind, "32") && parts[0] == "cast":
			return "32-bit integers"
		}
		return "narrower integers"
	}
	switch family := parts[0]; family {
	case "add", "subtract", "multiply":
		if class(parts[1]) == "floats" {
			return family + ", floats"
		}
		return family + ", integers"
	case "cast":
		switch from, to := class(parts[1]), class(parts[2]); {
		case from == "floats" && to == "floats":
			return "cast, float to float"
		case from == "floats":
			return "cast, float to integer"
		case to != "floats":
			return "cast, integer to integer"
		case from == "64-bit integers" || from == "32-bit integers" && parts[2] == "float32":
			return "cast, integer to a float that may not hold it"
		}
		return "cast, integer to a float that holds it"
	case "filter", "take":
		return family + ", " + parts[1] + "-bit values"
	default:
		return family
	}
}

// The table in the docs is made from the dispatch table. Each architecture checks,
// and with -update rewrites, the columns of the backends that it has.
func TestTheDocsTableIsCurrent(t *testing.T) {
	const header = "| Kernel | `neon` | `avx2` | `avx512` |\n|---|---|---|---|\n"
	path := sample.ProjectFile(t, "docs/backends.md")
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before, rest, _ := strings.Cut(string(contents), header)
	old, after, _ := strings.Cut(rest, "\n\n")
	cells := map[string][]string{}
	for line := range strings.SplitSeq(old, "\n") {
		if parts := strings.Split(strings.Trim(line, "| "), " | "); len(parts) == int(tierCUDA) {
			cells[parts[0]] = parts
		}
	}

	var order []string
	served := map[string][tierCount]tier{}
	for _, e := range catalog() {
		if known, ok := served[rowOf(e.name)]; !ok {
			order, served[rowOf(e.name)] = append(order, rowOf(e.name)), e.served
		} else if known != e.served {
			t.Errorf("%s is served unlike the rest of %q: give it a row in rowOf", e.name, rowOf(e.name))
		}
	}
	slices.SortStableFunc(order, func(a, b string) int { return strings.Compare(strings.Split(a, ",")[0], strings.Split(b, ",")[0]) })

	var table strings.Builder
	for _, row := range order {
		line := slices.Clone(cells[row])
		if line == nil {
			line = []string{row, "?", "?", "?"}
		}
		for column := tierGo + 1; column < tierCUDA; column++ {
			if backends[column].missing != notBuilt && hasEveryExtension() {
				line[column] = string(backends[served[row][column]].name)
			}
		}
		if !*update && line[tierNEON] == "go" && line[tierAVX2] == "avx2" {
			t.Errorf("NEON lacks %s, which AVX2 has", row)
		}
		fmt.Fprintf(&table, "| %s |\n", strings.Join(line, " | "))
	}
	if fresh := before + header + table.String() + "\n" + after; *update {
		if err := os.WriteFile(path, []byte(fresh), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if fresh != string(contents) {
		t.Errorf("%s is stale: run tools/backend-table", path)
	}
	if !hasEveryExtension() {
		sample.Lacks(t, "avx512-vbmi2", "the x86 columns need a CPU with every extension that the kernels use")
	}
}

// hasEveryExtension is false on a CPU that leaves some kernel of its backends unregistered.
func hasEveryExtension() bool {
	return backends[tierAVX2].missing == notBuilt ||
		byWidth[0].filter.served[tierAVX512] == tierAVX512 && bitmaps.count.served[tierAVX512] == tierAVX512 && bitmaps.filter.served[tierAVX2] == tierAVX2
}
