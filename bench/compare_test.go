package bench_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/volley/volley/bench"
)

// saved reads a run of format 1 in which the subject's samples span ±5%.
func saved(t *testing.T, subject, peer float64) *bench.Report {
	report, err := bench.ReadReport(strings.NewReader(fmt.Sprintf(`{"format": 1, "cpu": "c", "threads": 1, "pool": true, "cases": [
		{"op": "sum", "name": "int8", "rows": 64, "timings": [
			{"contestant": "volley", "medianNsPerCall": %[1]v, "nsPerCall": [%[2]v, %[1]v, %[3]v]},
			{"contestant": "arrow-go", "peer": true, "medianNsPerCall": %[4]v, "nsPerCall": [%[4]v]}]}]}`, subject, subject*0.95, subject*1.05, peer)))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestCompareTellsChangesFromNoise(t *testing.T) {
	for name, c := range map[string]struct {
		subject, peer  float64
		slower, faster bool
	}{
		"within the noise":   {130, 1000, false, false},
		"slower":             {140, 1000, true, false},
		"faster":             {70, 1000, false, true},
		"a busy machine":     {200, 2000, false, false},
		"an idle machine":    {50, 500, false, false},
		"only a faster peer": {100, 100, false, false},
	} {
		changes, err := bench.Compare(saved(t, 100, 1000), saved(t, c.subject, c.peer), 0.2)
		if err != nil || changes[0].Ratio != c.subject/100 || changes[0].Slower != c.slower || changes[0].Faster != c.faster {
			t.Errorf("%s: %+v, %v", name, changes, err)
		}
	}
}

func TestRunsThatCannotBeCompared(t *testing.T) {
	for name, change := range map[string]func(*bench.Report){
		"threads": func(r *bench.Report) { r.Threads = 2 },
		"cases":   func(r *bench.Report) { r.Cases[0].Rows = 65 },
	} {
		later := saved(t, 100, 1000)
		change(later)
		if _, err := bench.Compare(saved(t, 100, 1000), later, 0.2); err == nil {
			t.Errorf("runs with other %s were compared", name)
		}
	}
	for _, text := range []string{"", "op case rows", "{}", `{"format": 2}`, `{"format": 1, "cases": [{}]}`, `{"format": 1, "cases": [{"timings": [{"medianNsPerCall": 1}]}]}`} {
		if _, err := bench.ReadReport(strings.NewReader(text)); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func TestARunOfFormatOneStillOpens(t *testing.T) {
	saved, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, mark := range []string{"", "\ufeff"} {
		report, err := bench.ReadReport(strings.NewReader(mark + string(saved)))
		if err != nil {
			t.Fatal(err)
		}
		var again strings.Builder
		if err := report.WriteJSON(&again); err != nil || again.String() != string(saved) {
			t.Errorf("it was not read whole: %v\n%s", err, &again)
		}
	}
}
