package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/volley/volley/bench"
	"github.com/volley/volley/dispatch"
	"github.com/volley/volley/internal/sample"
)

// TestMain lets a test run the command in a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv("VOLLEY_TEST_RUN_MAIN") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func execute(args ...string) (string, error) {
	var out strings.Builder
	cmd := newCommand()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	err := cmd.Execute()
	return out.String(), err
}

func TestTheEnvironmentForcesABackend(t *testing.T) {
	sample.Long(t, "starts processes")
	for backend, want := range map[string]string{"go": "chosen:   go\n", "abacus": `"abacus" is not available (unknown name); this machine has: go`} {
		cmd := exec.Command(os.Args[0], "info")
		cmd.Env = append(os.Environ(), "VOLLEY_TEST_RUN_MAIN=1", "VOLLEY_BACKEND="+backend)
		if out, err := cmd.CombinedOutput(); !strings.Contains(string(out), want) || (err == nil) != (backend == "go") {
			t.Errorf("VOLLEY_BACKEND=%s: %v\n%s", backend, err, out)
		}
	}
}

func TestBenchOnARealFile(t *testing.T) {
	out, err := execute("bench", sample.PublicFile(t, "penguins.arrow"), "--format", "json", "--samples", "1", "--sample-time", "1us")
	var report bench.Report
	if err != nil || json.Unmarshal([]byte(out), &report) != nil || len(report.Cases) != 5*4 {
		t.Fatalf("%v\n%s", err, out)
	}
	chosen, _ := dispatch.Backend("").Resolve()
	for _, c := range report.Cases {
		subject := c.Timings[0]
		onVectors := !strings.Contains(strings.Join(subject.Kernels, " "), "@go")
		if c.Rows != 344 || subject.Median == 0 || c.Timings[1].Median == 0 || len(subject.Kernels) == 0 || chosen == dispatch.AVX2 && !onVectors {
			t.Errorf("%+v", c)
		}
	}
}

func TestBenchOnTheEmulatorChecksAnswersAndTimesNothing(t *testing.T) {
	sample.Emulator(t)
	out, err := execute("bench", "--gpu", "--rows", "20001")
	if err != nil || strings.Count(out, "agrees") != 28 || strings.Contains(out, "GB/s;") || !strings.Contains(out, "nothing was timed") {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestBenchRefusesBadInput(t *testing.T) {
	file := func(contents string) string {
		path := filepath.Join(t.TempDir(), "data.arrow")
		if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for _, c := range []struct {
		mention string
		args    []string
	}{
		{"missing.arrow", []string{"missing.arrow"}},
		{"empty", []string{file("")}},
		{"no rows of an integer", []string{file("a,b\nx,y\n")}},
		{"damaged", []string{file("ARROW1\x00\x00" + strings.Repeat("\x01", 40) + "\x10\x00\x00\x00ARROW1")}},
		{"--rows", []string{file(""), "--rows", "5"}},
		{"--rows", []string{"--rows", "0"}},
		{"--ops", []string{"--ops", "sort"}},
		{"--match", []string{"--match", "("}},
		{"no case", []string{"--match", "nothing"}},
		{"--format", []string{"--format", "xml"}},
		{"--allocator", []string{"--allocator", "arena"}},
	} {
		if _, err := execute(append([]string{"bench"}, c.args...)...); err == nil || !strings.Contains(err.Error(), c.mention) {
			t.Errorf("%q: got %v, want an error that mentions %q", c.args, err, c.mention)
		}
	}
}

func TestBenchComparesSavedRuns(t *testing.T) {
	run, err := execute("bench", "--ops", "count", "--rows", "100", "--samples", "1", "--format", "json")
	if err != nil {
		t.Fatal(err)
	}
	report, err := bench.ReadReport(strings.NewReader(run[strings.Index(run, "{"):]))
	if err != nil {
		t.Fatal(err)
	}
	saved := func() string {
		var text strings.Builder
		if err := report.WriteJSON(&text); err != nil {
			t.Fatal(err)
		}
		return write(t, "run.json", text.String())
	}
	earlier, subject := saved(), &report.Cases[0].Timings[0]
	subject.Median, subject.Samples[0] = 3*subject.Median, 3*subject.Samples[0]
	if out, err := execute("bench", "compare", earlier, saved()); err == nil || !strings.Contains(out, "slower   3.00x the time  count") {
		t.Errorf("a regression gave %v and %q", err, out)
	}
	if out, err := execute("bench", "compare", saved(), earlier); err != nil || !strings.Contains(out, "faster   0.33x") {
		t.Errorf("an improvement gave %v and %q", err, out)
	}
}

func TestBenchDrawsASavedRunWithItsTextAsText(t *testing.T) {
	t.Setenv("VOLLEY_TEST_RUN_MAIN", "1") // for the command that races
	run, err := execute("bench", "--wide", "--ops", "sum,filter", "--match", "^int8 (keep=50% )?nulls=0", "--rows", "100", "--samples", "1", "--sample-time", "1us", "--format", "json")
	if err != nil {
		t.Fatal(err)
	}
	saved := write(t, "run.json", strings.ReplaceAll(run, "volley-command", "<script>&"))
	svg, err := execute("bench", "show", saved, "--format", "svg", "--subject", "<script>&")
	var picture struct {
		Texts []string `xml:"g>text"`
	}
	if err = errors.Join(err, xml.Unmarshal([]byte(svg), &picture)); err != nil {
		t.Fatal(err)
	}
	if shown := strings.Join(picture.Texts, "\n"); !strings.Contains(shown, "<script>& over the fastest peer") || strings.Count(shown, "wins 0 of 1") != 2 {
		t.Errorf("the chart says %q", shown)
	}
	if _, err := execute("bench", "show", saved, "--subject", "nobody"); err == nil {
		t.Error("an unknown subject was shown")
	}
	if _, err := execute("bench", "show", saved, "--rows", "101"); err == nil {
		t.Error("a length that did not race was shown")
	}
}
