package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/volley/volley/internal/sample"
)

func write(t *testing.T, name, contents string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func prints(t *testing.T, want string, args ...string) {
	t.Helper()
	if got, err := execute(args...); got != want || err != nil {
		t.Errorf("%q gave %v and\n%s\nwant\n%s", args, err, got, want)
	}
}

func pretendTerminal(t *testing.T) {
	realTerminal, realPatience := isTerminal, patience
	isTerminal, patience = func(io.Writer) bool { return true }, 0
	t.Cleanup(func() { isTerminal, patience = realTerminal, realPatience })
}

const pets = "name,type,kg,born\nRex,dog,30.5,2020-05-01\n豆,cat,4,\nNA,dog,nan,2019-01-31\n"

func TestFormats(t *testing.T) {
	path := write(t, "pets", pets)
	prints(t, "name  type    kg  born\nRex   dog   30.5  2020-05-01\n豆    cat      4  null\nNA    dog    nan  2019-01-31\n", "query", path, "--limit", "9")
	prints(t, "type,max(kg),count()\ndog,30.5,2\ncat,4.0,1\n", "query", path, "--group-by", `col("type")`, "--agg", "max(kg), count()", "--format", "csv")
	prints(t, "[\n{\"name\":\"豆\",\"kg\":4.0,\"born\":null},\n{\"name\":\"NA\",\"kg\":\"nan\",\"born\":\"2019-01-31\"}\n]\n",
		"query", path, "--where", "kg != 030.5", "--select", "name, kg", "--select", "born", "--format", "json")
	prints(t, "[]\n", "query", path, "--where", "kg > 010", "--where", "kg < 20", "--format", "json")
	prints(t, "twice\n6\n", "query", path, "--agg", "n: count()", "--select", "twice: 2*n", "--format", "csv")
	if got, _ := execute("query", path); !strings.Contains(got, "CSV") || !strings.Contains(got, "born  date32") || !strings.Contains(got, "Rex") {
		t.Errorf("the preview is\n%s", got)
	}
	if got, _ := execute("query", path, "--agg", "sum(kg)", "--explain"); !strings.Contains(got, "read kg\n") || !strings.Contains(got, "rows") {
		t.Errorf("the explanation is\n%s", got)
	}
}

func TestParametersAreStrings(t *testing.T) {
	query := func(args ...string) []string {
		return append([]string{"query", write(t, "pets", pets), "--format", "json"}, args...)
	}
	for _, text := range []string{`" || $p == 'a=b', \`, "007", "name", "nil", ""} {
		quoted, _ := json.Marshal(text)
		prints(t, "[\n{\"p\":"+string(quoted)+"}\n]\n", query("--select", "p: $p", "--limit", "1", "--param", "p="+text)...)
	}
	prints(t, "[\n{\"name\":\"Rex\"}\n]\n", query("--where", "born > date32($day) && kg > float64($kg)", "--select", "name", "--param", "day=2020-01-01", "--param", "kg=5")...)
	for want, args := range map[string][]string{
		"$p has no value":  {"--where", "name == $p"},
		`no parameter "p"`: {"--format", "table", "--param", "p=1"},
		"not name=text":    {"--param", "p"},
		"given twice":      {"--where", "name == $p", "--param", "p=", "--param", "p=b"},
	} {
		if _, err := execute(query(args...)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", args, err, want)
		}
	}
}

// The first command of the README, and what it says that prints.
func TestReadme(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, block, _ := strings.Cut(string(readme), "```console\n$ go run ./cmd/volley ")
	command, rest, _ := strings.Cut(block, "\n")
	want, _, _ := strings.Cut(rest, "```")
	var args []string
	for i, part := range strings.Split(command, "'") {
		if args = append(args, part); i%2 == 0 {
			args = append(args[:len(args)-1], strings.Fields(part)...)
		}
	}
	t.Chdir("../..")
	if prints(t, want, args...); want == "" {
		t.Error("the README shows no query")
	}
}

func TestOutputFilesReadBack(t *testing.T) {
	folder := t.TempDir()
	want, _ := execute("gen", "-", "--rows", "70000", "--format", "csv")
	from := filepath.Join(folder, "orders.feather")
	prints(t, "", "gen", from, "--rows", "70000", "--compression", "zstd")
	for _, name := range []string{"a.parquet", "b.CSV", "c.arrows", "d.arrow", "d.arrow"} { // the last reads what it replaces
		prints(t, "", "query", from, "-o", filepath.Join(folder, name))
		from = filepath.Join(folder, name)
		prints(t, want, "query", from, "--format", "csv")
	}
	nulls := filepath.Join(folder, "nulls.csv")
	prints(t, "", "query", write(t, "pets", pets), "--select", "born, again: born", "-o", nulls)
	prints(t, "count(),count(born)\n3,2\n", "query", nulls, "--agg", "count(), count(born)", "--format", "csv")
}

func TestAFailedQueryLeavesTheOutputAlone(t *testing.T) {
	input, kept := filepath.Join(t.TempDir(), "orders.arrow"), write(t, "kept.csv", "old")
	prints(t, "", "gen", input, "--rows", "300000", "--columns", "id")
	for _, output := range []string{kept, filepath.Join(filepath.Dir(kept), "new.parquet")} {
		_, err := execute("query", input, "--select", "divide(1, id-299999)", "-o", output)
		entries, _ := os.ReadDir(filepath.Dir(kept))
		if contents, _ := os.ReadFile(kept); err == nil || string(contents) != "old" || len(entries) != 1 {
			t.Errorf("got %v, and the folder has %v", err, entries)
		}
	}
}

func TestALateFractionGivesTheRightAnswer(t *testing.T) {
	path := write(t, "late.csv", "x,y\n"+strings.Repeat("1,\n", 600_000)+"0.5,text\n")
	prints(t, "sum(x / 2)\n300000.25\n", "query", path, "--agg", "sum(x/2)", "--format", "csv")
	prints(t, "max(y)\ntext\n", "query", path, "--agg", "max(y)", "--format", "csv")
	prints(t, "x / 2\n0.5\n", "query", path, "--select", "x/2", "--limit", "1", "--format", "csv")
}

func TestCSVFlags(t *testing.T) {
	path := write(t, "export", "Title\n01.03.2024:1.234,5:?:07\nend\n")
	prints(t, "c1,c2,c3,c4\n2024-03-01,1234.5,,7\n", "query", path, "--format", "csv", "--header-line", "2", "--no-header", "--delimiter", ":",
		"--footer-lines", "1", "--decimal-comma", "--thousands", ".", "--null", "?", "--date-layout", "02.01.2006", "--type", "c4=int8")
}

func TestTextCannotSteerATerminalOrASpreadsheet(t *testing.T) {
	const evil = "\x1b]0;x\a\u009b2J\u202e\r"
	path := write(t, "evil", "\"a"+evil+"b\",n\n\""+evil+"\",\"1"+evil+"\"\nx,2\n")
	pretendTerminal(t)
	for _, args := range [][]string{{}, {"--limit", "5", "--explain"}, {"--format", "csv"}, {"--format", "json"}, {"--agg", "sum(n)"}, {"--select", "a0x2Jb"}} {
		got, err := execute(append([]string{"query", path}, args...)...)
		if err != nil {
			got = messageOf(err)
		}
		if strings.ContainsFunc(got, func(c rune) bool { return c != '\n' && !unicode.IsGraphic(c) }) || !strings.Contains(got, "2J") {
			t.Errorf("%q printed %q", args, got)
		}
		var rows []map[string]string
		if slices.Contains(args, "json") && (json.Unmarshal([]byte(got), &rows) != nil || rows[0]["n"] != "1"+evil) {
			t.Errorf("the JSON is %s", got)
		}
	}
	const texts = "x\n=1+1\n@SUM(A1)\n\"-2+3+cmd|' /C calc'!A0\"\n+49 (30) 123\n-\n@handle\n"
	path = write(t, "formulas", texts)
	prints(t, "x\n\"'=1+1\"\n\"'@SUM(A1)\"\n\"'-2+3+cmd|' /C calc'!A0\"\n+49 (30) 123\n-\n@handle\n", "query", path, "--format", "csv", "--delimiter", ",")
	prints(t, texts, "query", path, "--format", "csv", "--delimiter", ",", "--verbatim")
}

func TestProgressIsShownOnATerminalAndThenCleared(t *testing.T) {
	path := write(t, "pets", pets)
	for _, onTerminal := range []bool{false, true} {
		if patience = 0; onTerminal {
			pretendTerminal(t)
		}
		var stderr strings.Builder
		cmd := newCommand()
		cmd.SetArgs([]string{"query", path, "--agg", "count()"})
		cmd.SetOut(io.Discard)
		cmd.SetErr(&stderr)
		err := cmd.Execute()
		if got := stderr.String(); err != nil || onTerminal != (strings.Contains(got, "%)") && strings.HasSuffix(got, clearLine)) || !onTerminal && got != "" {
			t.Errorf("on a terminal: %t; got %q and %v", onTerminal, got, err)
		}
	}
	patience = time.Second
}

func TestErrorsGoToStandardError(t *testing.T) {
	sample.Long(t, "starts processes")
	stream, _ := execute("gen", "-", "--rows", "5", "--format", "arrows")
	for want, args := range map[string][]string{
		"":                     {"--agg", "sum(id)", "--format", "csv"},
		"write && for and":     {"--where", "id > 1 and id < 3"},
		`did you mean "price"`: {"--select", "prize"},
		"--format":             {"--format", "xml"},
		"no such file":         {"missing.csv"},
	} {
		var stdout, stderr strings.Builder
		process := exec.Command(os.Args[0], append([]string{"query", "-"}, args...)...)
		process.Env, process.Stdin, process.Stdout, process.Stderr = append(os.Environ(), "VOLLEY_TEST_RUN_MAIN=1"), strings.NewReader(stream), &stdout, &stderr
		failed := process.Run() != nil
		if failed != (want != "") || !strings.Contains(stderr.String(), want) || !failed && !strings.HasPrefix(stdout.String(), "sum(id)\n10\n") || failed && stdout.Len() > 0 {
			t.Errorf("%q: failed: %t, with %q and %q", args, failed, stdout.String(), stderr.String())
		}
	}
}
