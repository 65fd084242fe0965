package main

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/volley/volley/internal/sample"
)

// piped runs a query on standard input, and returns its rows as CSV, its notes and its error.
func piped(input string, args ...string) (rows, notes, fault string) {
	var out, stderr strings.Builder
	cmd := newCommand()
	cmd.SetArgs(append([]string{"query", "--format", "csv"}, args...))
	cmd.SetIn(strings.NewReader(input))
	cmd.SetOut(&out)
	cmd.SetErr(&stderr)
	if err := cmd.Execute(); err != nil {
		fault = messageOf(err)
	}
	return out.String(), stderr.String(), fault
}

func TestTheAnswerDoesNotDependOnTheOrderOfRows(t *testing.T) {
	for _, c := range []struct{ usual, odd, aggregate, want string }{
		{"NA,1\n", "other,1\n", "count(x) - count()", "0"},
		{"9000000000000000000,1\n", "0.5,1\n", "max(x*2) > 0", "true"},
		{"1,1\n", "1.5,1\n", "max(x)", "1.5"},
		{"1,1\n", "one,1\n", "count(x) - count()", "0"},
		{",1\n", "7,1\n", "sum(x)", "7"},
		{"1,1\n", "one,1\n", "max(x)", ""}, // which is refused
		{"n.a.,1\n", strings.Repeat("25,1\n", 400_000), "max(x)", ""},
	} {
		usual := strings.Repeat(c.usual, 3<<19/len(c.usual))
		for _, contents := range []string{"x,y\n" + c.odd + usual, "x,y\n" + usual + c.odd} {
			for _, path := range []string{"-", write(t, "rows.csv", contents)} {
				rows, _, fault := piped(contents, path, "--agg", "v: "+c.aggregate)
				if c.want == "" && (rows != "" || !strings.Contains(fault, "--type")) || c.want != "" && rows != "v\n"+c.want+"\n" {
					t.Errorf("%s of %.30q in %s gave %q and %q", c.aggregate, contents, path, rows, fault)
				}
			}
		}
	}
}

func TestTheTypesDoNotDependOnTheQuestion(t *testing.T) {
	late := "x\n" + strings.Repeat("1\n", 600_000) + "0.5\n"
	if got, err := execute("query", write(t, "late.csv", late)); !strings.Contains(got, "x  float64") {
		t.Errorf("the preview is %q (%v)", got, err)
	}
	path := filepath.Join(t.TempDir(), "out.csv.gz")
	if _, _, fault := piped(late, "-", "--where", "x < 1", "-o", path); fault != "" {
		t.Error(fault)
	}
	if contents, _ := os.ReadFile(path); !strings.HasPrefix(string(contents), "\x1f\x8b") {
		t.Errorf("%q is not compressed", contents)
	}
	prints(t, "x\n0.5\n", "query", path, "--format", "csv")
	if _, _, fault := piped(late, "-", "--where", "x < 1"); !strings.Contains(fault, "--type x=") {
		t.Errorf("rows that stream out end with %q", fault)
	}
}

func TestAFolderIsFilteredByItsNames(t *testing.T) {
	folder := t.TempDir()
	for name, rows := range map[string]string{"year=2022": "", "year=2023": "a,b\n1,2\n", "year=2024": "a\n3\n"} {
		path := filepath.Join(folder, name, "0.parquet")
		if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil || rows == "" && os.WriteFile(path, []byte("damaged"), 0o600) != nil {
			t.Fatal(err)
		} else if rows != "" {
			prints(t, "", "query", write(t, "rows.csv", rows), "-o", path)
		}
	}
	if err := os.WriteFile(filepath.Join(folder, "README.md"), []byte("# Sales\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	rows, notes, fault := piped("", folder, "--where", "year == 2024", "--select", "a, b, year") // only another file has b
	if rows != "a,b,year\n3,,2024\n" || strings.Count(notes, "README.md") != 1 {
		t.Errorf("got %q, with %q and %q", rows, notes, fault)
	}
	if rows, _, fault := piped("", folder, "--agg", "count()"); rows != "" || !strings.Contains(fault, "year=2022") {
		t.Errorf("got %q and %q", rows, fault)
	}
}

// process returns the command, to be run in a process of its own.
func process(t *testing.T, args ...string) *exec.Cmd {
	sample.Long(t, "starts processes")
	if runtime.GOOS == "windows" {
		sample.Lacks(t, "unix", "it uses signals and /dev")
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), "VOLLEY_TEST_RUN_MAIN=1")
	return cmd
}

// Each pipe here stays open for good, so a run that waited for it would never end.
func TestAnInterruptEndsAWaitForAPipe(t *testing.T) {
	rows, folder := "x\n"+strings.Repeat("12345\n", 500_000), t.TempDir()
	for i, args := range [][]string{
		{"-", "--agg", "count()"}, {"/dev/stdin", "--where", "x < 0"}, {"-", "--limit", "999999", "-o", filepath.Join(folder, "out.csv")},
		{write(t, "rows.csv", rows), "--format", "csv"}, {"-", "--limit", "999999", "-o", filepath.Join(folder, "hung-up.csv")},
	} {
		sent := os.Interrupt
		if i == 4 && !signal.Ignored(syscall.SIGHUP) {
			sent = syscall.SIGHUP
		}
		cmd := process(t, slices.Concat([]string{"query"}, args)...)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		err := cmd.Start()
		if slices.Contains(args, "csv") {
			_, err = out.Read(make([]byte, 1))
		} else if err == nil {
			_, err = io.WriteString(in, rows)
		}
		if err != nil || cmd.Process.Signal(sent) != nil {
			t.Fatal(args, err)
		}
		_ = cmd.Wait()
		if left, _ := os.ReadDir(folder); cmd.ProcessState.ExitCode() != 1 || len(left) > 0 {
			t.Errorf("%q: %v, and it left %v", args, cmd.ProcessState, left)
		}
	}
}

func TestOutputToAnOpenDescriptorKeepsWhatItHad(t *testing.T) {
	for _, name := range []string{"/dev/stdout", "/dev/stderr", "/dev/fd/3"} {
		log, err := os.Create(filepath.Join(t.TempDir(), "log"))
		if err != nil {
			t.Fatal(err)
		}
		cmd := process(t, "query", write(t, "rows", "x\n1\n"), "--format", "csv", "-o", name)
		cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{log}
		_, _ = log.WriteString("before\n")
		err = cmd.Run()
		_, _ = log.WriteString("after\n")
		_ = log.Close()
		if got, _ := os.ReadFile(log.Name()); string(got) != "before\nx\n1\nafter\n" || err != nil {
			t.Errorf("with %s the log holds %q (%v)", name, got, err)
		}
	}
}

func TestOutputFollowsALinkToANewFile(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link.csv")
	if err := os.Symlink("target.csv", link); err != nil {
		sample.Lacks(t, "symlinks", err)
	}
	prints(t, "", "query", write(t, "rows", "x\n1\n"), "-o", link)
	prints(t, "x\n1\n", "query", filepath.Join(filepath.Dir(link), "target.csv"), "--format", "csv")
}
