package bench

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/volley/volley/gpu"
	"github.com/volley/volley/internal/sample"
)

func allTargets(rows int) []Case {
	return slices.Concat(GeneratedTargetsForGPU(rows), GeneratedPipelineTargetsForGPU(rows))
}

func TestEachFigureIsJudgedAgainstItsTarget(t *testing.T) {
	const ms = 1e6
	target := &Target{CopyShare: 0.8, LiveBytes: 799e6, Speedup: 4, Compile: 200 * time.Millisecond}
	result := func(name string, inputBytes int64, timings ...Timing) CaseResult {
		for i := range timings {
			timings[i].Samples = []float64{timings[i].Median}
		}
		return CaseResult{Op: Pipeline, Name: name, Rows: 1, Bytes: inputBytes, InputBytes: inputBytes, Target: target, Timings: timings}
	}
	peer := func(name string, median float64) Timing { return Timing{Contestant: name, Peer: true, Median: median} }
	report := &Report{Format: ReportFormat, Bandwidth: 1e12, GPU: &GPUReport{CacheDisabled: true, Rates: gpu.Rates{Upload: 8, PinnedUpload: 10}}, Cases: []CaseResult{
		result("fast", 2e9, Timing{Median: 1 * ms, First: 200 * ms}, peer("cupy", 9*ms), peer("torch", 4*ms)),
		result("slow", 2e9, Timing{Median: 4 * ms, First: 204 * ms}, peer("cupy", 9*ms), peer("torch", 0)),
		result("small", 9e8, Timing{Median: 1 * ms}, peer("cupy", 0), peer("torch", 0)),
		result("broken", 2e9, Timing{Failed: "it broke"}, peer("cupy", 0), peer("torch", 0)),
	}}
	shows := func(patterns ...string) {
		t.Helper()
		var saved, table strings.Builder
		err := report.WriteJSON(&saved)
		if err = errors.Join(err, sample.Must(ReadReport(strings.NewReader(saved.String()))).WriteTable(&table)); err != nil {
			t.Fatal(err)
		}
		for _, pattern := range patterns {
			if !regexp.MustCompile(strings.ReplaceAll(pattern, " | ", "  +")).MatchString(table.String()) {
				t.Errorf("no line matches %s in\n%s", pattern, &table)
			}
		}
	}
	shows("fast | share of a copy | 200% | 80% | met", "fast | share of a copy, in live sectors only | 79% | 80% | MISSED",
		"fast | speedup over torch | 4.00x | 4x | met", "fast | first run less a later one | 199ms | under 200ms | met",
		"slow | share of a copy | 50% | 80% | MISSED", "slow | speedup over cupy | 2.25x | 4x | MISSED", "slow | first run.* | 200ms | under 200ms | MISSED",
		"small | share of a copy | 90% | 80% | not judged: the input is under 1 GB", "small | speedup | - | 4x | not judged: no peer",
		"broken | first run.* | - | under 200ms | not judged: it was not timed", "upload | share of a pinned copy | 80% | 90% | MISSED")
	if line := report.Line(report.Cases[1]); !strings.Contains(line, "share of a copy 50%, target 80%: MISSED") {
		t.Error(line)
	}
	report.GPU.CacheDisabled, report.Bandwidth = false, 0
	shows("fast | first run.* | 199ms | under 200ms | not judged: CUDA_CACHE_DISABLE", "fast | share of a copy | - | 80% | not judged: the device's rates")
}

func TestEveryTargetHasAnInputOfTheSizeAskedFor(t *testing.T) {
	const rows = 10_001
	for _, c := range allTargets(rows) {
		if in := c.Make(); *in.Target == (Target{}) || in.bytes() < 4*rows || in.bytes() > 5*rows {
			t.Errorf("%s %s has %d bytes and the target %+v", c.Op, c.Name, in.bytes(), in.Target)
		}
	}
}

func TestLiveBytesAreTheSectorsWithAKeptRow(t *testing.T) {
	numbers := func(t arrow.DataType) func(draw) arrow.Array {
		return func(d draw) arrow.Array { return build(t, d.rows, func(row int) float64 { return float64(row) }, nil) }
	}
	// The rows span several of the pipeline's batches.
	table := drawTable(300_000, []string{"a", "b", "c"}, map[string]func(draw) arrow.Array{"a": numbers(i32), "b": numbers(f64), "c": numbers(i32)})
	steps := []queryStep{{"a", "in(a, 1, 3, 4, 131073, 299999)"}, {"b", "b < 5"}, {"c", ""}}
	if got := liveBytes(table, steps); got != 4*300_000+32*4+32*1 {
		t.Errorf("got %d", got)
	}
}

func TestDecimalQueriesAgreeWithThoseOnFloats(t *testing.T) {
	answer := func(c Case) (Input, arrow.Array) {
		in := c.Make()
		return in, sample.Must(Volley("").Prepare(t.Context(), in)).Answer
	}
	for i, c := range GeneratedDecimalPipelines(5000) {
		in, decimals := answer(c)
		_, floats := answer(GeneratedPipelinesForGPU(5000)[i])
		firstSum := decimals.(*array.Struct).Field(len(in.Query.keys()))
		if err := agree(in, floats, decimals); err != nil || !arrow.IsDecimal(firstSum.DataType().ID()) || firstSum.IsNull(0) {
			t.Errorf("%s gave %s: %v", c.Name, decimals, err)
		}
	}
}

func TestTheScriptForCuPyAndPyTorchAgreesOnMocksOfThem(t *testing.T) {
	t.Setenv("PYTHONPATH", sample.Must(filepath.Abs("testdata/mocks")))
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	python, err := StartGPUPython(t.Context(), sample.Python(t))
	if err != nil {
		t.Fatal(err)
	}
	race := Race{Subject: Volley(""), Peers: python.Contestants()}
	report, wide := run(t, race, allTargets(50_001)), run(t, race, GeneratedWideForGPU(1000))
	if err := errors.Join(report.Err(), wide.Err(), python.Close()); err != nil {
		t.Fatal(err)
	}
	for _, c := range report.Cases {
		for _, peer := range c.Timings[1:] {
			sitsOut := strings.HasPrefix(c.Name, "q1") || c.Name == millionKeys && peer.Contestant == "cupy"
			if (peer.Median == 0) != sitsOut || peer.Disagrees != "" && peer.LessWork != "sums in 32 bits" {
				t.Errorf("%s %s: %+v", c.Op, c.Name, peer)
			}
		}
	}
}

func TestARaceOnAGPUTimesEachPipelinesFirstRun(t *testing.T) {
	device := sample.GPU(t)
	t.Setenv("CUDA_CACHE_DISABLE", "1")
	race := Race{Subject: VolleyGPU(device), Others: []Contestant{Volley("go")}, Device: device}
	report := run(t, race, GeneratedPipelineTargetsForGPU(20_001))
	for _, c := range report.Cases {
		if figures := report.figures(c); c.Timings[0].First == 0 || strings.HasPrefix(figures[len(figures)-1].verdict, "not judged") {
			t.Errorf("%s: %v", c.Name, figures)
		}
	}
	if err := report.Err(); err != nil || device.Counters().BytesInUse != 0 {
		t.Errorf("error %v, %+v", err, device.Counters())
	}
}
