package bench

import (
	"context"
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/volley/volley"
	"github.com/volley/volley/internal/sample"
)

func run(t *testing.T, race Race, cases []Case) *Report {
	t.Helper()
	race.Samples, race.SampleTime, race.BandwidthBytes = 3, time.Nanosecond, 1<<20
	report, err := race.Run(t.Context(), cases)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func checkEveryoneAgrees(t *testing.T, peers ...Contestant) {
	report := run(t, Race{Subject: Volley(""), Peers: peers, Others: []Contestant{Volley("go")}, Pool: true}, Generated(333))
	if err := report.Err(); err != nil {
		t.Fatal(err)
	}
	for _, op := range Ops[:headlineOps] {
		if report.Geomean(SameWork, op) == 0 {
			t.Errorf("no peer raced %s", op)
		}
	}
	for _, c := range report.Cases {
		for _, timing := range c.Timings {
			if timing.Disagrees != "" && timing.LessWork != "sums in 32 bits" || timing.Median == 0 && !strings.HasPrefix(timing.Contestant, "arrow-go") {
				t.Errorf("%s %s: %+v", c.Op, c.Name, timing)
			}
		}
	}
}

func TestArrowGoAgreesOnGeneratedCases(t *testing.T) {
	checkEveryoneAgrees(t, ArrowGo(), ArrowGoMath())
}

// arrow-go also allocates from the pool here, and grows its buffers as it goes.
func TestArrowGoAgreesOnOtherLayouts(t *testing.T) {
	report := run(t, Race{Subject: Volley(""), Peers: []Contestant{ArrowGo()}, Pool: true}, GeneratedLayouts(1500))
	if err := report.Err(); err != nil || report.Geomean(SameWork, Filter) == 0 {
		t.Fatalf("the answers differ, or none was compared: %v", err)
	}
}

func TestPythonPeersAgreeOnGeneratedCases(t *testing.T) {
	python, err := StartPython(t.Context(), sample.Python(t), 1)
	if err != nil {
		t.Fatal(err)
	}
	checkEveryoneAgrees(t, python.Contestants()...)
	if err := run(t, Race{Subject: Volley(""), Peers: python.Contestants(), CheckOnly: true}, GeneratedWide(701)).Err(); err != nil {
		t.Error(err)
	}
	if err := python.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestEveryWayInAgreesOnTheWideCases(t *testing.T) {
	race := Race{Subject: Volley(""), Peers: []Contestant{ArrowGo()}, Others: []Contestant{Slices(), OneStage(), Prepared(), DropIn()}, CheckOnly: true}
	checked := map[string]int{}
	cases := slices.Concat(GeneratedWide(1), GeneratedWide(701))
	report := run(t, race, cases)
	for _, c := range report.Cases {
		for _, timing := range c.Timings {
			if timing.Checked {
				checked[timing.Contestant]++
			}
		}
	}
	if err := report.Err(); err != nil || checked["volley"] != len(cases) || checked["volley-pipeline"] != len(cases) || checked["volley-prepared"] < len(cases)/2 || checked["volley-slices"] < 150 || checked["volley-drop-in"] < 450 {
		t.Errorf("of %d cases, these were checked: %v; %v", len(cases), checked, err)
	}
}

func TestEveryFunctionHasAWideCase(t *testing.T) {
	cases := GeneratedWide(1)
	for _, f := range volley.Functions() {
		if !slices.Contains(Ops, Op(f.Name)) || !slices.ContainsFunc(cases, func(c Case) bool { return c.Op == Op(f.Name) }) {
			t.Errorf("%s has no case", f.Name)
		}
	}
}

func TestAnotherSubjectIsRankedByWholeCallsIfItIsCalledFromPython(t *testing.T) {
	report := &Report{Bandwidth: 1, Cases: []CaseResult{{Op: Sum, Name: "case", Rows: 1, Timings: []Timing{
		{Contestant: "go", Median: 20}, {Contestant: "peer", Peer: true, Median: 10, Overhead: 90}, {Contestant: "python", Median: 50, FromPython: true},
	}}}}
	var table strings.Builder
	if err := report.WriteTable(&table); err != nil || report.As("python").Cases[0].Speedup(AnyPeer) != 2 || report.Cases[0].Speedup(AnyPeer) != 0.5 {
		t.Fatal(err, report)
	}
	for _, line := range []string{`0\.50x +sum case +1 +0\.0 +peer +5\.00x`, `go +0\.50x \(1 of 1\)`, `python +2\.00x \(0 of 1\)`} {
		if !regexp.MustCompile(line).MatchString(table.String()) {
			t.Errorf("no line matches %s in\n%s", line, &table)
		}
	}
}

func TestPipelinesAgreeWithDuckDBAndPolars(t *testing.T) {
	python, err := StartPipelinePython(t.Context(), sample.Python(t), 0)
	if err != nil {
		t.Fatal(err)
	}
	race := Race{Subject: Volley(""), Peers: python.Contestants(), CheckOnly: true}
	report, err := race.Run(t.Context(), slices.Concat(GeneratedPipelines(300_001), GeneratedPipelinesForGPU(5000), GeneratedWidePipelines(5000)))
	if err = errors.Join(err, python.Close()); err != nil {
		t.Fatal(err)
	}
	for _, c := range report.Cases {
		for _, timing := range c.Timings {
			if !timing.Checked || timing.Disagrees != "" {
				t.Errorf("%s: %+v", c.Name, timing)
			}
		}
	}
}

func TestAWrongGroupIsCaught(t *testing.T) {
	in := GeneratedPipelines(1000)[2].Make()
	answer := func(filter, aggregates string) arrow.Array {
		q := *in.Query
		q.Filter, q.Aggregates = filter, aggregates
		entry, err := Volley("").Prepare(t.Context(), Input{Op: Pipeline, Query: &q})
		if err != nil {
			t.Fatal(err)
		}
		return entry.Answer
	}
	want := answer("store != 7", "mean(price)")
	if agree(in, answer("store != 7", "sum(price)/count()"), want) != nil ||
		agree(in, answer("store != 8", "mean(price)"), want) == nil || agree(in, answer("store != 7", "mean(price+0.01)"), want) == nil {
		t.Error("only the same groups, with the same values, should agree")
	}
}

// scripted gives a fixed answer in a fixed time, and logs its turns.
type scripted struct {
	name, lessWork string
	answer         float64
	each           time.Duration
	turns          *[]string
}

func (s scripted) Name() string { return s.name }

func (s scripted) Prepare(context.Context, Input) (*Entry, error) {
	return &Entry{
		Answer:   build(f64, 1, func(int) float64 { return s.answer }, nil),
		LessWork: s.lessWork,
		Time: func(calls int) (time.Duration, error) {
			*s.turns = append(*s.turns, s.name)
			return time.Duration(calls) * s.each, nil
		},
	}, nil
}

func TestRaceChecksAlternatesAndCompares(t *testing.T) {
	var turns []string
	values := build(f64, 100, func(int) float64 { return 1 }, nil)
	one := Case{Sum, "name\x1b[2J", 100, func() Input { return Input{Op: Sum, Values: values} }}
	report := run(t, Race{
		Subject: scripted{"subject", "", 100, 100, &turns},
		Peers: []Contestant{
			scripted{"slow", "", 100 + 1e-12, 400, &turns},
			scripted{"wrong", "", 100.001, 1, &turns},
			scripted{"lazy", "rounds", 99, 200, &turns},
		},
	}, []Case{one})

	if err := report.Err(); err == nil || !strings.Contains(err.Error(), "wrong disagrees") || strings.Contains(err.Error(), "lazy") {
		t.Errorf("the disagreements are: %v", err)
	}
	if turns = slices.Compact(turns); slices.Contains(turns, "wrong") || len(turns) < 10 {
		t.Errorf("the turns were %v", turns)
	}
	c := report.Cases[0]
	if c.Speedup(AnyPeer) != 2 || c.Speedup(SameWork) != 4 || c.NsPerRow(c.Timings[0]) != 1 || c.Bytes != 808 {
		t.Errorf("the result is %+v", c)
	}

	var table, lines strings.Builder
	if report.WriteTable(&table) != nil || report.WriteBenchstat(&lines) != nil || strings.Contains(table.String()+lines.String(), "\x1b") {
		t.Error("a case's name reached the terminal unquoted")
	}
	if !strings.Contains(table.String(), "differs") || !strings.Contains(lines.String(), "/rows=100/impl=slow 1 400.0 ns/op") {
		t.Errorf("the output is\n%s\n%s", &table, &lines)
	}
}

func TestARaceOnAGPUReportsItsRatesAndFreesItsInputs(t *testing.T) {
	device := sample.GPU(t)
	report := run(t, Race{Subject: VolleyGPU(device), Peers: []Contestant{Volley("go")}, Device: device}, GeneratedForGPU(5000))
	var table strings.Builder
	if err := errors.Join(report.Err(), report.WriteTable(&table)); err != nil || report.Geomean(AnyPeer, Filter) == 0 ||
		!strings.Contains(table.String(), "plain pinned copy") || device.Counters().BytesInUse != 0 {
		t.Fatalf("error %v, %+v\n%s", err, device.Counters(), &table)
	}
}

func TestGeomeanWeighsOperationsEqually(t *testing.T) {
	result := func(op Op, speedup float64) CaseResult {
		return CaseResult{Op: op, Timings: []Timing{{Median: 1}, {Peer: true, Median: speedup}}}
	}
	report := Report{Cases: []CaseResult{result(Sum, 2), result(Sum, 8), result(Sum, 4), result(Take, 16), result(Add, 0.5)}}
	if got := report.Geomean(AnyPeer, Sum, Filter, Take); math.Abs(got-8) > 1e-9 || report.Worst(Sum, Take) != &report.Cases[0] {
		t.Fatalf("the geomean is %v, want 8", got)
	}
}

func TestAgreeSeesEveryKindOfDifference(t *testing.T) {
	column := func(dtype arrow.DataType, rows int, last float64, valid func(int) bool) arrow.Array {
		return build(dtype, rows, func(row int) float64 { return []float64{math.NaN(), 1, last}[row] }, valid)
	}
	want := column(f64, 3, 2, nil)
	if err := agree(Input{Op: Filter}, column(f64, 3, 2, nil), want); err != nil {
		t.Error(err)
	}
	for _, got := range []arrow.Array{
		column(f64, 2, 2, nil), column(f32, 3, 2, nil), column(f64, 3, math.Nextafter(2, 3), nil), column(f64, 3, 2, func(row int) bool { return row != 1 }),
	} {
		if agree(Input{Op: Filter}, got, want) == nil {
			t.Errorf("%v agrees with %v", got, want)
		}
	}
}

func TestFileQueriesAgreeWithThePeers(t *testing.T) {
	python, err := StartFilePython(t.Context(), sample.Python(t), 0)
	if err != nil {
		t.Fatal(err)
	}
	cases, err := GeneratedFiles(t.Context(), t.TempDir(), 5000)
	if err != nil {
		t.Fatal(err)
	}
	report, err := Race{Subject: Volley(""), Peers: python.Contestants(), CheckOnly: true}.Run(t.Context(), cases)
	if err = errors.Join(err, python.Close()); err != nil || report.Err() != nil {
		t.Fatal(err, report.Err())
	}
	for _, c := range report.Cases {
		if checked := slices.DeleteFunc(c.Timings, func(t Timing) bool { return !t.Checked }); len(checked) < 3 {
			t.Errorf("%s: only %+v", c.Name, checked)
		}
	}
}
