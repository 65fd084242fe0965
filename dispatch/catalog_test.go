package dispatch

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/volley/volley/internal/isa"
	"github.com/volley/volley/internal/sample"
)

var update = flag.Bool("update", false, "rewrite this architecture's columns of the table in docs/backends.md")

// TestExpectedKernels holds a run to VOLLEY_EXPECT_KERNELS: a list such as
// "filter/8@avx2,sum/int8@avx512" of what the default backend must use.
func TestExpectedKernels(t *testing.T) {
	expected := os.Getenv("VOLLEY_EXPECT_KERNELS")
	if expected == "" {
		sample.NotApplicable(t, "VOLLEY_EXPECT_KERNELS is not set")
	}
	for want := range strings.SplitSeq(expected, ",") {
		if !slices.ContainsFunc(isa.Slots, func(e *isa.Slot) bool { return Kernel{e.Name, backends[e.Served[fastestCPU()]].name}.String() == want }) {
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
		if parts := strings.Split(strings.Trim(line, "| "), " | "); len(parts) == int(isa.CUDA) {
			cells[parts[0]] = parts
		}
	}

	var order []string
	served := map[string][isa.SetCount]isa.Set{}
	for _, e := range isa.Slots {
		if known, ok := served[rowOf(e.Name)]; !ok {
			order, served[rowOf(e.Name)] = append(order, rowOf(e.Name)), e.Served
		} else if known != e.Served {
			t.Errorf("%s is served unlike the rest of %q: give it a row in rowOf", e.Name, rowOf(e.Name))
		}
	}
	slices.SortStableFunc(order, func(a, b string) int { return strings.Compare(strings.Split(a, ",")[0], strings.Split(b, ",")[0]) })

	var table strings.Builder
	for _, row := range order {
		line := slices.Clone(cells[row])
		if line == nil {
			line = []string{row, "?", "?", "?"}
		}
		for column := isa.Portable + 1; column < isa.CUDA; column++ {
			if backends[column].missing != notBuilt && hasEveryExtension() {
				line[column] = string(backends[served[row][column]].name)
			}
		}
		if !*update && line[isa.NEON] == "go" && line[isa.AVX2] == "avx2" {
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
	return backends[isa.AVX2].missing == notBuilt ||
		isa.ByWidth[0].Filter.Served[isa.AVX512] == isa.AVX512 && isa.Bitmaps.Count.Served[isa.AVX512] == isa.AVX512 && isa.Bitmaps.Filter.Served[isa.AVX2] == isa.AVX2
}
