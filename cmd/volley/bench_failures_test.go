package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/volley/volley/gpu/cuda"
	"github.com/volley/volley/internal/sample"
)

var briefRace = []string{"bench", "--ops", "max", "--rows", "100", "--samples", "1", "--sample-time", "1us"}

func TestBenchGoesOnWithoutAPeerThatDoesNotStart(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "run.json")
	table, err := execute(append(briefRace, "--peers", filepath.Join(t.TempDir(), "python"), "--save", saved)...)
	if err == nil || strings.Count(err.Error(), "pyarrow and polars") != 1 || strings.Count(table, "  failed  ") != 8 {
		t.Fatalf("%v\n%s", err, table)
	}
	if shown, err := execute("bench", "show", saved); err != nil || shown != table {
		t.Errorf("the saved run shows as (%v)\n%s\nand not as\n%s", err, shown, table)
	}
}

type writerFunc func(text string)

func (f writerFunc) Write(text []byte) (int, error) { f(string(text)); return len(text), nil }

func TestBenchPrintsAndSavesEachCaseAsItEnds(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	saved := filepath.Join(t.TempDir(), "run.json")
	var table, printed strings.Builder
	cmd := newCommand()
	cmd.SetArgs(append(briefRace, "--save", saved))
	cmd.SetOut(&table)
	cmd.SetErr(writerFunc(func(line string) {
		if printed.WriteString(line); strings.HasPrefix(line, "[3/8] max") {
			// This is what a kill would leave.
			if report, err := readReport(saved); err != nil || len(report.Cases) != 2 || report.Cases[1].Timings[0].Median == 0 {
				t.Errorf("as the third case ends, the saved run is %+v (%v)", report, err)
			}
			interrupt()
		}
	}))
	if err := cmd.ExecuteContext(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if strings.Count(printed.String(), "GB/s, ") != 3 || strings.Count(table.String(), "\nmax  int") != 3 {
		t.Errorf("it printed\n%s\nand then\n%s", &printed, &table)
	}
}

func TestBenchHasHardCasesForAGPU(t *testing.T) {
	sample.GPU(t)
	for extra, cases := range map[string]int{"--wide": 20, "--pipelines": 14} {
		if out, err := execute("bench", "--gpu", "--check", "--rows", "3001", "--wide", extra); err != nil || strings.Count(out, "agrees") != 2*cases {
			t.Errorf("%v\n%s", err, out)
		}
	}
}

func TestBenchJudgesNoTargetThatItHasNotTimed(t *testing.T) {
	if _, err := execute("bench", "--targets"); err == nil || !strings.Contains(err.Error(), "needs --gpu") {
		t.Errorf("without --gpu: %v", err)
	}
	sample.GPU(t)
	for extra, figures := range map[string]int{"--gpu": 20, "--pipelines": 15} {
		if out, err := execute("bench", "--gpu", "--check", "--rows", "3001", "--targets", extra); err != nil || strings.Count(out, "  not judged: ") != figures {
			t.Errorf("%v\n%s", err, out)
		}
	}
}

func TestInfoShowsTheCompilersLogOfEachFamily(t *testing.T) {
	sample.Emulator(t)
	if out, err := execute("info", "--compile"); err != nil || strings.Count(out, "s\nemulator info: ") != len(cuda.Families()) {
		t.Errorf("%v\n%s", err, out)
	}
}
