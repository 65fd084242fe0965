package bench

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/volley/volley/gpu"
)

// ReportFormat is the version of a Report's JSON form.
const ReportFormat = 1

// A Report is the outcome of a race.
type Report struct {
	Format   int               `json:"format"`
	CPU      string            `json:"cpu"`
	Threads  int               `json:"threads"`
	Pool     bool              `json:"pool"`
	Versions map[string]string `json:"versions"`
	GPU      *GPUReport        `json:"gpu,omitempty"`
	// Bandwidth is the bytes a second at which host memory is read, or a GPU's is
	// copied. It is zero if it was not measured.
	Bandwidth float64      `json:"bandwidth"`
	Cases     []CaseResult `json:"cases"`
}

// A GPUReport describes the device of a race.
type GPUReport struct {
	Name  string    `json:"name"`
	Rates gpu.Rates `json:"bytesPerSecond"`
	// CacheDisabled says that the driver took no compiled kernel from the disk.
	CacheDisabled bool `json:"cacheDisabled,omitempty"`
	// Failed says why the rates could not be measured.
	Failed string `json:"failed,omitempty"`
}

// A CaseResult has one Timing for each contestant, the subject's first.
type CaseResult struct {
	Op      Op       `json:"op"`
	Name    string   `json:"name"`
	Rows    int      `json:"rows"`
	Bytes   int64    `json:"bytes"` // in the inputs and the result
	Timings []Timing `json:"timings"`

	// Only a case with a target has these.
	Target     *Target `json:"target,omitempty"`
	InputBytes int64   `json:"inputBytes,omitempty"`
}

// A Timing is one contestant's showing in one case.
type Timing struct {
	Contestant string    `json:"contestant"`
	Peer       bool      `json:"peer,omitempty"`
	Median     float64   `json:"medianNsPerCall,omitempty"`   // zero if it was not timed
	Overhead   float64   `json:"overheadNsPerCall,omitempty"` // what was taken off each call
	First      float64   `json:"firstCallNs,omitempty"`       // in a case with a target for compiling
	FromPython bool      `json:"fromPython,omitempty"`
	Spread     float64   `json:"spread,omitempty"` // the interquartile range over the median
	Calls      int       `json:"callsPerSample,omitempty"`
	Samples    []float64 `json:"nsPerCall,omitempty"`
	Kernels    []string  `json:"kernels,omitempty"`
	LessWork   string    `json:"lessWork,omitempty"`
	Skipped    string    `json:"skipped,omitempty"`
	Checked    bool      `json:"checked,omitempty"` // its answer was compared
	Disagrees  string    `json:"disagrees,omitempty"`
	Failed     string    `json:"failed,omitempty"` // the error that ended its turns
}

// NsPerRow returns a timing's median per input row.
func (c CaseResult) NsPerRow(t Timing) float64 { return t.Median / float64(c.Rows) }

// BytesPerSecond returns the rate at which a timing got through the case's bytes.
func (c CaseResult) BytesPerSecond(t Timing) float64 { return float64(c.Bytes) / t.Median * 1e9 }

// Speedup returns the time of the fastest peer that counts over the subject's,
// or zero if there is none.
func (c CaseResult) Speedup(counts func(Timing) bool) float64 {
	if c.Timings[0].Median == 0 {
		return 0
	}
	return c.fastestPeer(counts).Median / c.Timings[0].Median
}

func (c CaseResult) fastestPeer(counts func(Timing) bool) (fastest Timing) {
	for _, t := range c.Timings[1:] {
		if t.Peer && t.Median > 0 && counts(t) && (fastest.Median == 0 || t.Median < fastest.Median) {
			fastest = t
		}
	}
	return fastest
}

// AnyPeer is a Speedup filter that counts every peer.
func AnyPeer(Timing) bool { return true }

// SameWork is a Speedup filter that leaves out peers that do less work.
func SameWork(t Timing) bool { return t.LessWork == "" }

// Geomean returns the geometric mean of the speedups in the cases of ops, with
// equal weight for each operation, or zero if there are none.
func (r *Report) Geomean(counts func(Timing) bool, ops ...Op) float64 {
	var perOp []float64
	for _, op := range ops {
		var speedups []float64
		for _, c := range r.Cases {
			if speedup := c.Speedup(counts); c.Op == op && speedup > 0 {
				speedups = append(speedups, speedup)
			}
		}
		if len(speedups) > 0 {
			perOp = append(perOp, stat.GeometricMean(speedups, nil))
		}
	}
	if len(perOp) == 0 {
		return 0
	}
	return stat.GeometricMean(perOp, nil)
}

// Worst returns the case of ops with the least speedup over peers that do the
// same work, or nil.
func (r *Report) Worst(ops ...Op) (worst *CaseResult) {
	for i, c := range r.Cases {
		if speedup := c.Speedup(SameWork); slices.Contains(ops, c.Op) && speedup > 0 && (worst == nil || speedup < worst.Speedup(SameWork)) {
			worst = &r.Cases[i]
		}
	}
	return worst
}

// isTimed reports a race that did more than compare answers.
func (r *Report) isTimed() bool { return r.Bandwidth > 0 || r.GPU != nil && r.GPU.Failed != "" }

// failures describes each way in which a contestant failed, once.
func (r *Report) failures() (lines []string) {
	type failure struct{ contestant, why string }
	var order []failure
	cases := map[failure][]CaseResult{}
	for _, c := range r.Cases {
		for _, t := range c.Timings {
			if f := (failure{t.Contestant, t.Failed}); t.Failed != "" {
				if cases[f] = append(cases[f], c); len(cases[f]) == 1 {
					order = append(order, f)
				}
			}
		}
	}
	for _, f := range order {
		where := fmt.Sprintf("%s %q", cases[f][0].Op, cases[f][0].Name)
		if more := len(cases[f]) - 1; more > 0 {
			where += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, fmt.Sprintf("%s failed in %s: %s", f.contestant, where, f.why))
	}
	return lines
}

// Err lists the failures, and the answers that differed from the subject's, from
// contestants that claim to do the same work.
func (r *Report) Err() error {
	var errs []error
	if r.GPU != nil && r.GPU.Failed != "" {
		errs = append(errs, errors.New(r.Setting()))
	}
	for _, failure := range r.failures() {
		errs = append(errs, errors.New(failure))
	}
	for _, c := range r.Cases {
		for _, t := range c.Timings {
			if t.Disagrees != "" && SameWork(t) {
				errs = append(errs, fmt.Errorf("%s %q: %s disagrees with %s: %s", c.Op, c.Name, t.Contestant, c.Timings[0].Contestant, t.Disagrees))
			}
		}
	}
	return errors.Join(errs...)
}
