package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gonum.org/v1/gonum/stat"
)

// ReadReport reads what [Report.WriteJSON] wrote.
func ReadReport(r io.Reader) (*Report, error) {
	report := new(Report)
	if err := json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop))).Decode(report); err != nil {
		return nil, fmt.Errorf("not a run that was saved with --format json: %w", err)
	}
	if report.Format < 1 || report.Format > ReportFormat {
		return nil, fmt.Errorf("its format is %d, and this version reads runs of format %d", report.Format, ReportFormat)
	}
	for _, c := range report.Cases {
		if len(c.Timings) == 0 || slices.ContainsFunc(c.Timings, func(t Timing) bool { return t.Median < 0 || t.Median > 0 && len(t.Samples) == 0 }) {
			return nil, fmt.Errorf("the case %s %q lacks its timings", c.Op, c.Name)
		}
	}
	return report, nil
}

// A Change is how one case's time differs between two runs.
type Change struct {
	Case CaseResult // from the later run
	// Ratio is the subject's later median over its earlier one.
	Ratio float64
	// Slower and Faster say that the difference is beyond the noise.
	Slower, Faster bool
}

// Compare returns the change in each case that both runs timed, the worst first.
//
// A change is beyond the noise if every sample of one run is more than the tolerance,
// such as 0.2, above every sample of the other. That must hold even after allowing for
// how the peers in that case changed, which shows a machine that was busy.
func Compare(earlier, later *Report, tolerance float64) ([]Change, error) {
	if earlier.CPU != later.CPU || earlier.Threads != later.Threads || earlier.Pool != later.Pool || earlier.gpuName() != later.gpuName() {
		return nil, errors.New("the runs differ in their hardware, threads or allocator")
	}
	type key struct {
		op   Op
		name string
		rows int
	}
	before := map[key]CaseResult{}
	for _, c := range earlier.Cases {
		before[key{c.Op, c.Name, c.Rows}] = c
	}
	var changes []Change
	for _, c := range later.Cases {
		old, ok := before[key{c.Op, c.Name, c.Rows}]
		if !ok || old.Timings[0].Median == 0 || c.Timings[0].Median == 0 {
			continue
		}
		was, is, drift := old.Timings[0], c.Timings[0], peersDrift(old, c)
		changes = append(changes, Change{
			Case: c, Ratio: is.Median / was.Median,
			Slower: slices.Min(is.Samples) > slices.Max(was.Samples)*(1+tolerance)*max(drift, 1),
			Faster: slices.Max(is.Samples)*(1+tolerance) < slices.Min(was.Samples)*min(drift, 1),
		})
	}
	if len(changes) == 0 {
		return nil, errors.New("the runs have no timed case in common")
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Ratio, a.Ratio) })
	return changes, nil
}

func (r *Report) gpuName() string {
	if r.GPU == nil {
		return ""
	}
	return r.GPU.Name
}

// peersDrift returns how the peers' times changed, or 1 if the runs share none.
func peersDrift(earlier, later CaseResult) float64 {
	var ratios []float64
	for _, was := range earlier.Timings {
		for _, is := range later.Timings {
			if was.Peer && was.Contestant == is.Contestant && was.Median > 0 && is.Median > 0 {
				ratios = append(ratios, is.Median/was.Median)
			}
		}
	}
	if len(ratios) == 0 {
		return 1
	}
	return stat.GeometricMean(ratios, nil)
}
