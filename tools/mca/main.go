// Command mca estimates each assembly kernel's inner loops with llvm-mca, beside
// the time that their loads and stores alone would take. From its folder:
//
//	go run .        a summary by family, as a Markdown table
//	go run . -all   every loop
//
// It needs llvm-objdump-19 and llvm-mca-19. The estimates assume that all data is
// in the first-level cache and that every branch is predicted.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A model is a CPU that llvm-mca knows, and the kernels to run on it.
type model struct {
	cpu, arch string
	kernels   *regexp.Regexp
	backend   string
}

var (
	neon, avx2, avx512 = regexp.MustCompile(`NEON$`), regexp.MustCompile(`(AVX2|[^V]BMI2)$`), regexp.MustCompile(`AVX512`)

	models = []model{
		{"neoverse-n1", "arm64", neon, "neon"}, {"neoverse-v2", "arm64", neon, "neon"},
		{"icelake-server", "amd64", avx512, "avx512"}, {"znver4", "amd64", avx512, "avx512"},
		{"icelake-server", "amd64", avx2, "avx2"}, {"znver4", "amd64", avx2, "avx2"},
	}
)

// target is the most that a loop should take, over its load and store bound.
const target = 1.25

func main() {
	all := flag.Bool("all", false, "list every loop")
	flag.Parse()

	byFamily := map[string][][]*loop{} // by family, then model
	for column, m := range models {
		loops, err := loopsOf(m)
		if err == nil {
			err = estimate(m, loops)
		}
		if err != nil {
			log.Fatal(err)
		}
		for _, l := range loops {
			if *all {
				fmt.Printf("%-15s %-32s %-6s %4d instructions %6.1f cycles, bound %5.1f: %.2f; busiest unit %5.1f\n", m.cpu, l.kernel, l.label, len(l.body), l.cycles, l.bound, l.cycles/l.bound, l.busiest)
			}
			family := familyOf(l)
			if byFamily[family] == nil {
				byFamily[family] = make([][]*loop, len(models))
			}
			byFamily[family][column] = append(byFamily[family][column], l)
		}
	}
	if !*all {
		printSummary(byFamily)
	}
}

var families = []struct {
	name    string
	kernels *regexp.Regexp
}{
	{"sum", regexp.MustCompile(`^Sum`)},
	{"min, max", regexp.MustCompile(`^M(in|ax)`)},
	{"compare", regexp.MustCompile(`^(Equal|Greater)`)},
	{"add, subtract", regexp.MustCompile(`^(Add|Subtract)`)},
	{"multiply", regexp.MustCompile(`^Multiply`)},
	{"divide", regexp.MustCompile(`^[Dd]ivide`)},
	{"cast with floats", regexp.MustCompile(`^cast.*Float`)},
	{"cast between integers", regexp.MustCompile(`^cast`)},
	{"filter and take of bits", regexp.MustCompile(`^(Filter|Take)Bits`)},
	{"filter", regexp.MustCompile(`^Filter`)},
	{"take", regexp.MustCompile(`^Take`)},
	{"copy text", regexp.MustCompile(`^CopyRanges`)},
	{"fill nulls", regexp.MustCompile(`^Fill`)},
	{"bitmaps", regexp.MustCompile(``)},
}

func familyOf(l *loop) string {
	for _, f := range families {
		if f.kernels.MatchString(l.kernel) {
			return strings.TrimSpace(f.name + " " + map[string]string{"nulls": "with nulls"}[l.label])
		}
	}
	return ""
}

func printSummary(byFamily map[string][][]*loop) {
	header, all := "| Loops |", make([][]*loop, len(models))
	for _, m := range models {
		header += fmt.Sprintf(" `%s` on %s |", m.backend, m.cpu)
	}
	fmt.Printf("%s\n|---|%s\n", header, strings.Repeat("---|", len(models)))
	for _, family := range slices.Sorted(maps.Keys(byFamily)) {
		line := "| " + family + " |"
		for column, loops := range byFamily[family] {
			all[column] = append(all[column], loops...)
			slices.SortFunc(loops, func(a, b *loop) int { return cmp.Compare(a.cycles/a.bound, b.cycles/b.bound) })
			if len(loops) > 0 {
				median := loops[len(loops)/2]
				line += fmt.Sprintf(" %.1f", median.cycles/median.bound)
			}
			line += " |"
		}
		fmt.Println(line)
	}
	printCounts("its loads and stores", all, func(l *loop) float64 { return l.bound })
	printCounts("its busiest unit", all, func(l *loop) float64 { return max(l.bound, l.busiest) })
}

func printCounts(name string, all [][]*loop, limit func(*loop) float64) {
	line := "| **Within 25% of " + name + "** |"
	for _, loops := range all {
		near := 0
		for _, l := range loops {
			if l.cycles <= target*limit(l) {
				near++
			}
		}
		line += fmt.Sprintf(" %d of %d |", near, len(loops))
	}
	fmt.Println(line)
}
