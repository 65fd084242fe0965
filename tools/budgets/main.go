// Budgets holds the GPU kernels' machine code to its limits. tools/gpu-budgets runs it on the emulator,
// which saves the PTX that the benchmark's cases load.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/volley/volley/bench"
	"github.com/volley/volley/gpu"
)

// A budget is for one kernel of one case, on every assembler.
type budget struct {
	op        bench.Op
	name      string
	kernel    string
	rows      int // that a thread takes in a turn, if the kernel is not generated
	registers int
	perRow    float64 // instructions
	wideLoads int     // of 128 bits in a turn, at least
}

// The limits are a tenth above what was last counted. Q6's must never pass 30 instructions a row.
var budgets = []budget{
	{bench.Sum, "float64 nulls=0%", "sum_float64", 8, 36, 16, 4},
	{bench.Filter, "float64 keep=50% nulls=0%", "filter_64", 8, 53, 58, 4},
	{bench.Cast, "int64 to int32 nulls=0%", "rows", 0, 40, 17.5, 4},
	{bench.Greater, "float32 scalar nulls=0%", "rows", 0, 32, 7.7, 2},
	{bench.Add, "int32 column nulls=0%", "rows", 0, 40, 11, 4},
	{bench.Multiply, "float64 column nulls=0%", "rows", 0, 38, 5.1, 8},
	{bench.Pipeline, "q6", "totals", 0, 53, 25, 14},
	{bench.Pipeline, "q6 decimal", "totals", 0, 71, 207, 13},
	{bench.Pipeline, "q1", "groups", 0, 92, 1110, 11},
	{bench.Pipeline, "q1 decimal", "groups", 0, 99, 1995, 12},
	{bench.Pipeline, "sum by a million keys", "groups", 0, 56, 720, 2},
}

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: budgets NVDISASM PTXAS...")
		os.Exit(2)
	}
	c := checker{table: tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	for _, ptxas := range os.Args[2:] {
		c.assemblers = append(c.assemblers, assembler{ptxas, os.Args[1], "sm_80"}, assembler{ptxas, os.Args[1], "sm_90"})
	}
	if err := errors.Join(c.checkAll(context.Background()), c.table.Flush(), errors.Join(c.faults...)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type checker struct {
	assemblers []assembler
	table      *tabwriter.Writer
	faults     []error
	modules    map[string]*module // by their PTX
}

// A module has each assembler's listings.
type module struct {
	rows     int
	listings []listing
	took     time.Duration // the longest
}

var rowsInTurn = regexp.MustCompile(`A thread takes (\d+) rows`)

func (c *checker) checkAll(ctx context.Context) error {
	devices, err := gpu.Devices()
	folder := os.Getenv("VOLLEY_EMULATOR_KEEP")
	if err != nil || folder == "" {
		return errors.Join(err, errors.New("this needs the emulator, and VOLLEY_EMULATOR_KEEP"))
	}
	const rows = 20_000
	cases := slices.Concat(bench.GeneratedForGPU(rows), bench.GeneratedPipelinesForGPU(rows), bench.GeneratedDecimalPipelines(rows))
	c.modules = map[string]*module{}
	_, _ = fmt.Fprintln(c.table, "case\tkernel\tregisters\tinstructions a row\t128-bit loads\tptxas, for its new modules") // Flush has the error
	for _, b := range budgets {
		i := slices.IndexFunc(cases, func(c bench.Case) bool { return c.Op == b.op && c.Name == b.name })
		if i < 0 {
			return fmt.Errorf("the benchmark has no case %s %s", b.op, b.name)
		}
		entry, err := bench.VolleyGPU(devices[0]).Prepare(ctx, cases[i].Make())
		if err != nil {
			return err
		}
		entry.Close()
		added, err := c.assembleNew(ctx, filepath.Join(folder, "*.ptx"))
		if err != nil {
			return err
		}
		c.check(b, added)
	}
	_, err = c.assembleNew(ctx, "gpu/cuda/ptx/*.ptx")
	return err
}

// assembleNew checks the modules that it has not seen for what no kernel may have.
func (c *checker) assembleNew(ctx context.Context, pattern string) (added []*module, err error) {
	files, _ := filepath.Glob(pattern) // which is well formed
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		} else if c.modules[string(text)] != nil {
			continue
		}
		m := new(module)
		if found := rowsInTurn.FindSubmatch(text); found != nil {
			m.rows, _ = strconv.Atoi(string(found[1])) // it has only digits
		}
		for _, a := range c.assemblers {
			listings, took, err := a.assemble(ctx, file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			m.listings, m.took = append(m.listings, listings...), max(m.took, took)
			for _, l := range listings {
				for _, fault := range l.faults() {
					c.faults = append(c.faults, fmt.Errorf("%s, for %s, has %s", l.name, a.arch, fault))
				}
			}
		}
		c.modules[string(text)], added = m, append(added, m)
	}
	return added, nil
}

// check prints the worst figures of a case's kernel, which is in one of the modules that the case has added.
func (c *checker) check(b budget, added []*module) {
	worst, took := budget{wideLoads: -1}, time.Duration(0)
	for _, m := range added {
		if m.rows > 0 {
			took += m.took
		}
		for _, l := range m.listings {
			if l.name != b.kernel {
				continue
			}
			perRow, wideLoads := l.cost(max(m.rows, b.rows), b.kernel == "groups")
			if worst.registers, worst.perRow = max(worst.registers, l.registers), max(worst.perRow, perRow); worst.wideLoads < 0 || wideLoads < worst.wideLoads {
				worst.wideLoads = wideLoads
			}
		}
	}
	_, _ = fmt.Fprintf(c.table, "%s %s\t%s\t%d\t%.1f\t%d\t%v\n", b.op, b.name, b.kernel, worst.registers, worst.perRow, worst.wideLoads, took.Round(time.Millisecond))
	if worst.registers > b.registers || worst.perRow > b.perRow || worst.wideLoads < b.wideLoads {
		c.faults = append(c.faults, fmt.Errorf("%s of %s %s may have %d registers and %g instructions a row, and must have %d loads of 128 bits",
			b.kernel, b.op, b.name, b.registers, b.perRow, b.wideLoads))
	}
}
