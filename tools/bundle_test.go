//go:build linux

// Package tools_test runs the hardware bundle's script over mocks of its programs.
package tools_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/volley/volley/internal/sample"
)

// mock prints what the script looks for, and then runs the case of FAULTS that matches its command line.
const mock = `#!/usr/bin/env bash
line="${0##*/} $*"
echo "ran $line"
eval "case \$line in $FAULTS esac"
printf -- '--- PASS: TestEveryKernel\n--- PASS: TestSum/cuda\ndram__bytes_read.sum Mbyte 1\n'
`

type bundle struct {
	*testing.T
	folder string
	cmd    *exec.Cmd
}

// start runs the script with a PATH that has its utilities and, of the optional tools, only those named.
func start(t *testing.T, tools string, environment []string, steps ...string) bundle {
	b := bundle{T: t, folder: t.TempDir()}
	script, err := os.ReadFile("bundle-run")
	b.ok(err)
	b.ok(os.WriteFile(b.path("run"), script, 0o700))
	b.ok(os.WriteFile(b.path("version"), []byte("v1"), 0o600))
	for _, name := range strings.Fields("volley gpu.test conformance.test pipeline.test " + tools) {
		b.ok(os.WriteFile(b.path(name), []byte(mock), 0o700))
	}
	for _, name := range strings.Fields("bash env timeout realpath dirname basename touch date cat tee stat tail grep awk seq sleep") {
		path, err := exec.LookPath(name)
		if err != nil {
			sample.Lacks(t, name, err)
		}
		b.ok(os.Symlink(path, b.path(name)))
	}
	b.cmd = exec.Command(b.path("run"), append([]string{b.path("report.txt")}, steps...)...)
	b.cmd.Env = append([]string{"PATH=" + b.folder, "TIME_PERCENT=10000"}, environment...)
	b.ok(b.cmd.Start())
	return b
}

const allTools = "nvidia-smi compute-sanitizer ncu python3"

func (b bundle) ok(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b bundle) path(name string) string { return filepath.Join(b.folder, name) }

func (b bundle) read(name string) string {
	text, _ := os.ReadFile(b.path(name)) // it may not be there yet
	return string(text)
}

// ends waits for the script, and checks its status and that the report matches the patterns, in order.
func (b bundle) ends(status int, patterns ...string) {
	b.Helper()
	_ = b.cmd.Wait()
	report := b.read("report.txt")
	if got := b.cmd.ProcessState.ExitCode(); got != status || !regexp.MustCompile("(?s)"+strings.Join(patterns, ".*")).MatchString(report) {
		b.Errorf("want status %d and %q; got status %d and\n%s", status, patterns, got, report)
	}
}

func TestTheBundleRunsItsStepsInOrder(t *testing.T) {
	start(t, allTools, nil).ends(0, "compile: passed", "first sum: passed", "conformance: passed", "two blocks: passed", "pipelines: passed",
		"memcheck: passed", "racecheck: passed", "initcheck: passed", "synccheck: passed", "pipeline tests: passed", "sharing: passed",
		"--peers python3", "target-operations: passed", "groups: passed", "ncu million groups: passed", "finished")
}

func TestOnlyTheFirstRunsOfPipelinesGoWithoutTheDriversCache(t *testing.T) {
	start(t, allTools, []string{`FAULTS=volley*) echo "cache disabled: $CUDA_CACHE_DISABLE.";;`}, "targets").
		ends(0, `disabled: 1\.`, "target-pipelines: passed", `disabled: \.`, "target-operations: passed")
}

// The last check may use whatever the others have left, so its limit is at most that of the whole run.
func TestTheBundlesLimitsAddUpToUnderTenMinutes(t *testing.T) {
	start(t, allTools, []string{"TIME_PERCENT=100"}).ends(0, `\nncu million groups, for up to (\d?\d|[1-4]\d\d|5[0-8]\d|59[0-6])s`)
}

func TestTheBundleSkipsToolsThatAreMissingOrRefused(t *testing.T) {
	start(t, "", nil).ends(0, "nvidia-smi: skipped", "memcheck: skipped", "sharing: skipped", "peers: skipped", "target-pipelines: passed", "ncu million groups: skipped")
	refusals := `FAULTS=compute-sanitizer*) echo "========= Error: Device not supported."; exit 1;; ncu*) echo "==ERROR== ERR_NVGPUCTRPERM"; exit 1;;`
	start(t, allTools, []string{refusals}, "sanitizers", "ncu").ends(0, `\A== Volley v1[^\n]*\n\nmemcheck`, "memcheck: skipped", "ncu sum: skipped")
}

func TestAStrictBundleFailsForAToolThatIsNotExcused(t *testing.T) {
	start(t, "", []string{"VOLLEY_TEST_MAY_LACK=ncu"}, "sanitizers", "ncu").ends(1, "memcheck: FAILED: there is no compute-sanitizer", "ncu million groups: skipped")
}

func TestTheBundleKeepsASanitizersFirstErrorAndGoesOn(t *testing.T) {
	b := start(t, allTools, []string{`FAULTS=*racecheck*) seq -f "error %g." 1000; exit 1;; ncu*filter*) exit 0;;`})
	b.ends(1, "memcheck: passed", `error 1\.`, "801 more lines", `error 1000\.`, "racecheck: FAILED", "initcheck: passed", "ncu filter: FAILED", "finished")
	if !strings.Contains(b.read("report.log"), "error 500.") {
		t.Error("the log is not whole")
	}
}

func TestTheBundleStopsIfTheKernelsDoNotCompile(t *testing.T) {
	start(t, allTools, []string{`FAULTS=*--compile) echo "ptxas fatal"; exit 1;;`}).ends(1, "ptxas fatal", "compile: FAILED", `== stopped[^\n]*\n\z`)
}

func TestTheBundleKeepsWhatAStepPrintedBeforeItsLimit(t *testing.T) {
	b := start(t, allTools, []string{"TIME_PERCENT=10", `FAULTS=*.operations.json*) echo "one timing"; exec sleep 600;;`}, "speed")
	b.ends(1, "one timing", "operations: OUT OF TIME", "== pipelines: ", "finished")
}

func TestAKilledBundleLeavesItsResultsSoFar(t *testing.T) {
	for signal, want := range map[syscall.Signal]struct {
		status int
		ending string
	}{syscall.SIGKILL: {-1, "\npipelines, for up to"}, syscall.SIGTERM: {1, `one timing\n== pipelines: INTERRUPTED[^\n]*\n\z`}} {
		// The mock lasts until the test has cleared its folder.
		b := start(t, allTools, []string{`FAULTS=*.pipelines.json*) echo "one timing"; while [ -e "$PATH" ]; do sleep 0.1; done; exit;;`})
		for deadline := time.Now().Add(time.Minute); !strings.Contains(b.read("report.log"), "one timing"); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the log has only\n%s", b.read("report.log"))
			}
		}
		b.ok(b.cmd.Process.Signal(signal))
		b.ends(want.status, "conformance: passed", "operations: passed", want.ending)
	}
}
