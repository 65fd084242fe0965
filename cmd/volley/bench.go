package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/volley/volley/bench"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/chart"
	"github.com/volley/volley/internal/sink"
)

// maxRows keeps the largest generated case, with every contestant's result, near 16 GB.
const maxRows = 1 << 28

var formats = map[string]func(*bench.Report, io.Writer) error{
	"table": (*bench.Report).WriteTable, "json": (*bench.Report).WriteJSON, "benchstat": (*bench.Report).WriteBenchstat, "svg": chart.WriteSVG,
}

const formatNames = "table, json, benchstat or svg"

func unknownFormat(name string) error { return fmt.Errorf("--format: %q is not %s", name, formatNames) }

type benchOptions struct {
	race                                     bench.Race
	rows                                     []int
	ops                                      []string
	onGPU, layouts, pipelines, dropIn, wide  bool
	targets                                  bool
	match, allocator, python, format, folder string
	save                                     string
}

func newBenchCommand() *cobra.Command {
	var o benchOptions
	cmd := &cobra.Command{
		Use:   "bench [FILE]",
		Short: "Race Volley against arrow-go, pyarrow and Polars",
		Long: "Race Volley against its peers, on generated data or on the numeric columns of a file.\n" +
			"Answers are compared before anything is timed; a difference or a failure makes the exit status 1.\n" +
			"Each case is printed to standard error as it ends, and the race goes on after a failure.",
		Example: "  volley bench --ops sum,filter\n  volley bench --rows 16777216 --threads 0 --peers python3\n  volley bench data.arrow",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) > 0 && cmd.Flags().Changed("rows") {
				return errors.New("--rows is for generated data; a file is raced at its own length")
			}
			if len(files) > 0 && (o.layouts || o.wide || o.pipelines || o.folder != "") {
				return errors.New("--layouts, --wide, --pipelines and --files are for generated data")
			}
			if o.pipelines && !cmd.Flags().Changed("rows") {
				o.rows = []int{50_000_000}
			}
			if o.folder != "" && !cmd.Flags().Changed("rows") {
				o.rows = []int{20_000_000}
			}
			if o.racesQueries() && !cmd.Flags().Changed("threads") {
				o.race.Threads = 0
			}
			if o.dropIn && !cmd.Flags().Changed("allocator") {
				o.allocator = "default"
			}
			if o.onGPU && !cmd.Flags().Changed("rows") {
				o.rows = []int{maxRows}
			}
			return o.run(cmd.Context(), files, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.AddCommand(newCompareCommand(), newShowCommand())
	flags := cmd.Flags()
	flags.IntSliceVar(&o.rows, "rows", []int{65536, 65521}, "lengths of the generated data")
	flags.StringSliceVar(&o.ops, "ops", nil, fmt.Sprint("operations to race (default all): ", bench.Ops))
	flags.StringVar(&o.match, "match", "", "race only the cases whose name matches this `regexp`")
	flags.IntVar(&o.race.Threads, "threads", 1, "threads for each contestant; 0 means all cores")
	flags.StringVar(&o.allocator, "allocator", "pool", "where Go contestants allocate: pool or default")
	flags.StringVar(&o.python, "peers", "", "also race pyarrow and Polars, in this `PYTHON` interpreter")
	flags.BoolVar(&o.onGPU, "gpu", false, "race on data that is on the first GPU, by default 2^28 rows; --peers then means CuPy and PyTorch")
	flags.BoolVar(&o.layouts, "layouts", false, "race on strings, decimals and nested types, and casts of text, in place of numbers")
	flags.BoolVar(&o.pipelines, "pipelines", false, "race four queries, by default on 50 million rows and all cores; --peers then means Polars and DuckDB")
	flags.StringVar(&o.folder, "files", "", "race queries on files, about 4 GB, that are written under this `FOLDER` and removed afterwards")
	cmd.MarkFlagsMutuallyExclusive("layouts", "pipelines", "files")
	flags.BoolVar(&o.dropIn, "drop-in", false, "race arrow-go's own calls with and without Volley behind them, by default on the default allocator")
	cmd.MarkFlagsMutuallyExclusive("gpu", "files", "drop-in")
	cmd.MarkFlagsMutuallyExclusive("pipelines", "drop-in")
	flags.BoolVar(&o.wide, "wide", false, "race every type, and awkward inputs, through every way into Volley; with --pipelines, awkward keys; with --gpu, a GPU's hard cases")
	for _, other := range []string{"files", "layouts", "drop-in"} {
		cmd.MarkFlagsMutuallyExclusive("wide", other)
	}
	flags.BoolVar(&o.targets, "targets", false, "with --gpu, print each figure beside its target; every input is then as large as --rows of int32")
	cmd.MarkFlagsMutuallyExclusive("targets", "wide")
	flags.StringVar(&o.format, "format", "table", formatNames)
	flags.StringVar(&o.save, "save", "", "also keep the run in this `FILE`, as JSON that is whole after each case")
	flags.BoolVar(&o.race.CheckOnly, "check", false, "compare the answers, and time nothing")
	flags.IntVar(&o.race.Samples, "samples", 9, "turns for each contestant in each case")
	flags.DurationVar(&o.race.SampleTime, "sample-time", 2*time.Millisecond, "least length of a turn")
	return cmd
}

func (o *benchOptions) racesQueries() bool { return o.pipelines || o.folder != "" }

func (o *benchOptions) check() error {
	for _, op := range o.ops {
		if !slices.Contains(bench.Ops, bench.Op(op)) {
			return fmt.Errorf("--ops: %q is not one of %v", op, bench.Ops)
		}
	}
	switch {
	case formats[o.format] == nil:
		return unknownFormat(o.format)
	case o.allocator != "pool" && o.allocator != "default":
		return fmt.Errorf("--allocator: %q is not pool or default", o.allocator)
	case slices.ContainsFunc(o.rows, func(rows int) bool { return rows < 1 || rows > maxRows }):
		return fmt.Errorf("--rows: each length must be from 1 to %d", maxRows)
	case o.layouts && (o.onGPU || slices.Max(o.rows) > bench.MaxLayoutRows):
		return fmt.Errorf("--layouts races on the CPU, on up to %d rows", bench.MaxLayoutRows)
	case o.targets && !o.onGPU:
		return errors.New("--targets needs --gpu")
	case o.folder != "" && (len(o.rows) != 1 || o.rows[0] > math.MaxInt/100):
		return errors.New("--files takes one length in --rows")
	case o.race.Threads < 0:
		return errors.New("--threads must not be negative")
	case o.race.Samples < 1 || o.race.SampleTime <= 0:
		return errors.New("--samples and --sample-time must be positive")
	}
	return nil
}

func (o *benchOptions) cases(ctx context.Context, files []string) (cases []bench.Case, err error) {
	match, err := regexp.Compile(o.match)
	if err != nil {
		return nil, fmt.Errorf("--match: %w", err)
	}
	if len(files) > 0 {
		if cases, err = bench.FromFile(ctx, files[0]); err != nil {
			return nil, err
		}
	} else if o.folder != "" {
		if cases, err = bench.GeneratedFiles(ctx, o.folder, o.rows[0]); err != nil {
			return nil, err
		}
	} else {
		generate := bench.Generated
		switch {
		case o.targets && o.pipelines:
			generate = bench.GeneratedPipelineTargetsForGPU
		case o.targets:
			generate = bench.GeneratedTargetsForGPU
		case o.onGPU && o.wide && o.pipelines:
			generate = bench.GeneratedWidePipelinesForGPU
		case o.onGPU && o.wide:
			generate = bench.GeneratedWideForGPU
		case o.onGPU && o.pipelines:
			generate = bench.GeneratedPipelinesForGPU
		case o.wide && o.pipelines:
			generate = bench.GeneratedWidePipelines
		case o.wide:
			generate = bench.GeneratedWide
		case o.pipelines:
			generate = bench.GeneratedPipelines
		case o.onGPU:
			generate = bench.GeneratedForGPU
		case o.layouts:
			generate = bench.GeneratedLayouts
		}
		for _, rows := range o.rows {
			cases = append(cases, generate(rows)...)
		}
	}
	cases = slices.DeleteFunc(cases, func(c bench.Case) bool {
		return len(o.ops) > 0 && !slices.Contains(o.ops, string(c.Op)) || !match.MatchString(c.Name)
	})
	if len(cases) == 0 {
		return nil, errors.New("--ops and --match leave no case to race; --wide has every function")
	}
	return cases, nil
}

// newRace enters every contestant but Python's.
func (o *benchOptions) newRace() (bench.Race, error) {
	race := o.race
	race.Pool = o.allocator == "pool"
	chosen, err := dispatch.Backend("").Resolve()
	if err != nil {
		return race, err
	}
	if o.dropIn {
		race.Subject, race.Peers = bench.DropIn(), []bench.Contestant{bench.ArrowGo()}
	} else if o.onGPU {
		devices, err := gpu.Devices()
		if err != nil {
			return race, err
		}
		race.Device, race.Subject = devices[0], bench.VolleyGPU(devices[0])
		race.Threads, race.Others = 0, []bench.Contestant{bench.Volley(fastestCPU())}
	} else {
		if race.Subject = bench.Volley(chosen); !o.racesQueries() {
			race.Peers = []bench.Contestant{bench.ArrowGo(), bench.ArrowGoMath()}
		}
		for _, other := range slices.Backward(dispatch.CPUBackends()) {
			if other != chosen && !o.wide {
				race.Others = append(race.Others, bench.Volley(other))
			}
		}
		if o.pipelines {
			race.Others = append(race.Others, bench.Prepared(), bench.ArrowGoSteps())
		}
		if o.wide && !o.pipelines {
			self, err := os.Executable()
			if err != nil {
				return race, err
			}
			race.Others = []bench.Contestant{bench.Slices(), bench.OneStage(), bench.Prepared(), bench.DropIn(), bench.Command(self)}
		}
	}
	if o.onGPU || chosen == dispatch.CUDA {
		devices, _ := gpu.Devices()
		race.CheckOnly = race.CheckOnly || devices[0].Name() == emulatorName
	}
	return race, nil
}

// emulatorName is the device of the test driver, whose speed means nothing.
const emulatorName = "Volley emulator"

func fastestCPU() dispatch.Backend {
	backends := dispatch.CPUBackends()
	return backends[len(backends)-1]
}

func (o *benchOptions) startPython(ctx context.Context) (*bench.Python, error) {
	if o.onGPU {
		return bench.StartGPUPython(ctx, o.python)
	}
	if o.folder != "" {
		return bench.StartFilePython(ctx, o.python, o.race.Threads)
	}
	if o.pipelines {
		return bench.StartPipelinePython(ctx, o.python, o.race.Threads)
	}
	return bench.StartPython(ctx, o.python, o.race.Threads)
}

func (o *benchOptions) run(ctx context.Context, files []string, out, progress io.Writer) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	race, err := o.newRace()
	if err != nil {
		return err
	}
	if o.folder != "" {
		if o.folder, err = os.MkdirTemp(o.folder, "volley-bench-"); err != nil {
			return fmt.Errorf("--files: %w", err)
		}
		defer func() { err = errors.Join(err, os.RemoveAll(o.folder)) }()
		defer context.AfterFunc(ctx, func() { _ = os.RemoveAll(o.folder) })() // Ctrl-C does not wait for a long case
	}
	cases, err := o.cases(ctx, files)
	if err != nil {
		return err
	}

	if o.targets && o.pipelines { // so that a first run compiles only what is new to its pipeline
		if err := compileKernels(io.Discard); err != nil {
			return err
		}
	}

	var saved *savedRun
	if o.save != "" {
		if saved, err = createSavedRun(o.save); err != nil {
			return fmt.Errorf("--save: %w", err)
		}
		defer func() { err = errors.Join(err, saved.Close()) }()
	}
	if o.python != "" {
		if python, startErr := o.startPython(ctx); startErr != nil {
			race.Peers = append(race.Peers, bench.Broken("python", fmt.Errorf("--peers: %w", startErr)))
		} else {
			defer func() { err = errors.Join(err, python.Close()) }()
			race.Peers, race.Versions = append(race.Peers, python.Contestants()...), python.Versions
			if o.wide {
				race.Others = append(race.Others, python.Bindings()...)
			}
		}
	}

	lines := progressLines{progress, len(cases)}
	race.Progress = lines.begin
	race.Finished = func(sofar *bench.Report) error {
		if lines.end(sofar); saved != nil {
			return saved.addLastCase(sofar)
		}
		return nil
	}
	report, err := race.Run(ctx, cases)
	if lines.clear(); report == nil || len(report.Cases) == 0 {
		return err
	}
	return errors.Join(err, formats[o.format](report, out), report.Err())
}

// progressLines prints each case as it ends, so that no result is lost with the process.
// A terminal also shows the case that is running.
type progressLines struct {
	to    io.Writer
	cases int
}

func (p progressLines) begin(done, total int, next bench.Case) {
	if isTerminal(p.to) {
		_, _ = fmt.Fprintf(p.to, "[%d/%d] %s %s", done+1, total, next.Op, sink.Printable(next.Name))
	}
}

func (p progressLines) clear() {
	if isTerminal(p.to) {
		_, _ = io.WriteString(p.to, clearLine)
	}
}

func (p progressLines) end(sofar *bench.Report) {
	done := len(sofar.Cases)
	if p.clear(); done == 1 {
		_, _ = fmt.Fprintln(p.to, sink.Printable(sofar.Setting()))
	}
	_, _ = fmt.Fprintf(p.to, "[%d/%d] %s\n", done, p.cases, sofar.Line(sofar.Cases[done-1]))
}
